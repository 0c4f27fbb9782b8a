"""From the repertoire to recordings: single signals, routines and standing still."""

import zlib
from collections.abc import Sequence

import numpy as np

from gesteme.arrays import Floats
from gesteme.errors import GestemeError
from gesteme.motion import Event, Recording
from gesteme.synthetic.moves import ARMS, OTHER_MOVES, REST, RIGHT_FOREARM_AND_HAND, SEGMENTS, SIGNAL_MOVES, SIGNALS
from gesteme.synthetic.person import RATE, Person, ease

# At the usual speed.
_RAISE_SECONDS = 0.6
_STROKE_SECONDS = 0.8

# How far the arms stray from the book, in degrees: a person's habit for each move, and one take from the next.
_HABIT, _TAKE = 7.0, 3.5
_FIDGET_CHANCE = 0.6
_MOVES = SIGNAL_MOVES | OTHER_MOVES

_Passage = tuple[Floats, Floats]
"""Poses and nudges, as `Person.track` takes them."""


def perform(signal: str, person: Person | None = None, seed: int = 0) -> Recording:
    """One take of a signal, trimmed: from the arms leaving rest until they are back."""
    _check([signal])
    person = person or Person()
    random = _random(person, "take", signal, seed)
    return _track([_act(signal, person, random)], person, random)


def stand_still(seconds: float, person: Person | None = None, seed: int = 0) -> Recording:
    """A person at rest, who sways a little."""
    if not 0 < seconds < np.inf:
        raise GestemeError(f"standing still takes a positive number of seconds, not {seconds}")
    person = person or Person()
    return _track([_rest(seconds)], person, _random(person, "still", seed))


def make_routine(
    signals: Sequence[str] = SIGNALS, person: Person | None = None, seed: int = 0, *, fidget: bool = True
) -> tuple[Recording, list[Event]]:
    """A continuous recording of `signals` in order, and when each happened.

    Between them the person rests and, with `fidget`, often does something else, such as checking a watch.
    """
    _check(signals)
    person = person or Person()
    random = _random(person, "routine", seed)
    passages, events = [_rest(random.uniform(1, 2))], []
    for signal in signals:
        if fidget and random.random() < _FIDGET_CHANCE:
            passages += [_act(random.choice(list(OTHER_MOVES)), person, random), _rest(random.uniform(0.3, 1.2))]
        first = sum(len(poses) for poses, _ in passages)
        passages.append(_act(signal, person, random))
        events.append(Event(str(signal), first / RATE, (first + len(passages[-1][0])) / RATE))
        passages.append(_rest(random.uniform(0.6, 2)))
    return _track(passages, person, random), events


def _check(signals: Sequence[str]) -> None:
    for signal in signals:
        if signal not in SIGNALS:
            raise GestemeError(f"there is no signal {signal!r}; choose from {', '.join(SIGNALS)}")


def _random(person: Person, *purpose: object) -> np.random.Generator:
    """A generator of its own for each person and purpose, the same in every process."""
    return np.random.default_rng([person.seed, zlib.crc32(" ".join(map(str, purpose)).encode())])


def _track(passages: list[_Passage], person: Person, random: np.random.Generator) -> Recording:
    poses, nudges = map(np.concatenate, zip(*passages, strict=True))
    poses[:, ARMS] += 2 * _random(person, "posture").standard_normal(poses[0, ARMS].shape)
    return person.track(poses, nudges, random)


def _rest(seconds: float) -> _Passage:
    frames = max(1, round(seconds * RATE))
    return np.tile(REST, (frames, 1, 1)), np.zeros((frames, SEGMENTS, 3))


def _act(name: str, person: Person, random: np.random.Generator) -> _Passage:
    move, habits = _MOVES[name], _random(person, "habit", name)
    keys = np.stack([move.ready, move.ready if move.reach is None else move.reach])
    busy = (keys != REST).any(axis=(0, 2))[ARMS, None]
    for size, source in ((_HABIT, habits), (_TAKE, random)):
        keys[:, ARMS] += size * busy * source.standard_normal(keys[0, ARMS].shape)
    vigour = person.vigour * random.uniform(0.9, 1.1)

    strokes = 2 + (random.random() < habits.random())
    usual = np.array([_RAISE_SECONDS, *[_STROKE_SECONDS] * strokes, _RAISE_SECONDS])
    ends = np.cumsum(usual / person.speed * random.uniform(0.9, 1.1) * random.uniform(0.88, 1.12, len(usual)))
    # The phase is -1 at rest, 0 when ready, and one more for each stroke and for coming back to rest.
    phase = np.interp(np.arange(0.5 / RATE, ends[-1], 1 / RATE), [0, *ends], np.arange(-1, strokes + 2))
    raised = ease(phase + 1) - ease(phase - strokes)
    # A stroke goes out faster than it comes back.
    reached = vigour * np.sin(np.pi * (phase.clip(0, strokes) % 1) ** 0.8) ** 2
    poses = REST + raised[:, None, None] * (keys[0] - REST + reached[:, None, None] * (keys[1] - keys[0]))

    angle = 2 * np.pi * phase * habits.choice([-1, 1])
    radius = move.circle * vigour * (ease(2 * phase + 1) - ease(2 * (phase - strokes)))
    nudges = np.zeros((len(phase), SEGMENTS, 3))
    nudges[:, RIGHT_FOREARM_AND_HAND, ::2] = (radius * [np.cos(angle), np.sin(angle)]).T[:, None]
    return poses, nudges
