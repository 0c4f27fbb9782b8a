"""Made-up continuous recordings, so that spotting can be learned from trimmed clips and at other speeds."""

import numpy as np

from gesteme.arrays import Flags, Floats
from gesteme.recipes.lesson import NOTHING, Scene, Span
from gesteme.recipes.repertoire import Repertoire

_CLIPS_IN_A_ROW = 8
_LOG_SPEEDS = 0.3


def at_another_speed(scene: Scene, moves: int, rng: np.random.Generator) -> Scene:
    """The last `moves` columns of the scene's frames are steps."""
    stretch = np.exp(rng.uniform(-_LOG_SPEEDS, _LOG_SPEEDS))
    count = max(1, round(len(scene.frames) * stretch))
    targets = scene.targets[np.linspace(0, len(scene.frames) - 1, count).round().astype(int)]
    spans = tuple(
        span._replace(first=min(count - 1, int(span.first * stretch)), stop=min(count, int(span.stop * stretch) + 1))
        for span in scene.spans
    )
    return Scene(_retimed(scene.frames, count, moves), targets, spans, scene.group)


class Rehearsal:
    """Joins examples with pauses and wanderings between them, or with nothing between them."""

    def __init__(self, repertoire: Repertoire, open_ended: Flags, rng: np.random.Generator) -> None:
        self._repertoire, self._open_ended, self._rng = repertoire, open_ended, rng
        self._posed = slice(0, repertoire.sample.shape[1] - repertoire.moves)
        self._lively = np.flatnonzero(~repertoire.held[repertoire.targets])

    def scenes(self, frames: int) -> list[Scene]:
        """About this many frames, in which every class is about as frequent as any other."""
        rng, targets, groups = self._rng, self._repertoire.targets, self._repertoire.groups
        scenes: list[Scene] = []
        chances = 1 / np.bincount(targets)[targets]
        while frames > 0:
            numbers = [int(rng.choice(len(chances), p=chances / chances.sum()))]
            # One person's examples join more smoothly than several people's.
            peers = chances * (groups == groups[numbers[0]])
            peers = peers if np.ptp(targets[peers > 0]) else chances
            for other in rng.choice(len(peers), _CLIPS_IN_A_ROW - 1, p=peers / peers.sum()):
                numbers.append(numbers[-1] if rng.random() < 0.25 else int(other))
            scenes.append(self._joined(numbers))
            frames -= len(scenes[-1].frames)
        return scenes

    def _joined(self, numbers: list[int]) -> Scene:
        parts: list[Floats] = []
        spans: list[Span] = []
        for number in numbers:
            example, target = self._repertoire.examples[number], int(self._repertoire.targets[number])
            count = max(2, round(len(example) * np.exp(self._rng.uniform(-_LOG_SPEEDS, _LOG_SPEEDS))))
            clip = _retimed(example, count, self._repertoire.moves)
            if parts:
                parts += self._gap(parts[-1][-1], clip[0], spans[-1].target, target)
            first = sum(map(len, parts))
            spans.append(Span(first, first + count, target, number))
            parts.append(clip)
        targets = np.full(spans[-1].stop, NOTHING)
        for span in spans:
            targets[span.first : span.stop] = span.target
        return Scene(np.concatenate(parts), targets, tuple(spans), int(self._repertoire.groups[numbers[0]]))

    def _gap(self, left: Floats, right: Floats, before: int, after: int) -> list[Floats]:
        """What happens between one example's last frame and the next one's first."""
        rng, held = self._rng, self._repertoire.held
        must_part = before == after and bool(self._open_ended[after])
        if rng.random() < 0.2 and not must_part:
            return [self._glide(left, right, rng.uniform(0.05, 0.3))]
        parts, here = [], left
        if not held[before] and rng.random() < 0.5:
            parts.append(self._glide(left, left, rng.uniform(0.2, 3)))
        for _ in range(rng.integers(int(must_part), 3)):
            other = self._other_movement()
            parts += [self._glide(here, other[0], rng.uniform(0.2, 1)), other]
            here = other[-1]
        parts.append(self._glide(here, right, rng.uniform(0.2, 0.8)))
        if not held[after] and rng.random() < 0.5:
            parts.append(self._glide(right, right, rng.uniform(0.2, 3)))
        return parts

    def _other_movement(self) -> Floats:
        """Stillness in some pose that is no gesture, or a faint echo of a gesture about that pose."""
        rng, examples = self._rng, self._repertoire.examples
        pool = self._lively if len(self._lively) else np.arange(len(examples))
        first, second, third = (examples[number] for number in rng.choice(pool, 3))
        if len(self._lively):
            share = rng.random()
            pose = (
                share * first[rng.choice([0, -1, int(rng.integers(len(first)))])]
                + (1 - share) * second[rng.choice([0, -1])]
            )
        else:
            # Every pose that was shown is a gesture, so stray from them.
            spread = np.maximum(self._repertoire.sample.std(axis=0), 0.2)
            pose = (first[0] + second[0]) / 2 + rng.standard_normal(len(spread)) * spread * rng.uniform(0.7, 2)
        still = self._glide(pose, pose, rng.uniform(0.3, 3))
        if rng.random() < 0.4:
            return still
        echo = _retimed(third, len(still), self._repertoire.moves)
        echo[:, self._posed] -= echo[0, self._posed]
        return still + echo * rng.uniform(-0.3, 0.3)

    def _glide(self, start: Floats, end: Floats, seconds: float) -> Floats:
        """An eased move between two poses on the spot, with a tracker's jitter."""
        count = max(1, round(seconds * self._repertoire.rate))
        eased = 0.5 - 0.5 * np.cos(np.pi * np.arange(1, count + 1) / (count + 1))
        frames: Floats = start + eased[:, None] * (end - start)
        frames[:, self._posed.stop :] = 0
        return frames + self._rng.standard_normal(frames.shape) * self._repertoire.jitter * self._rng.uniform(0, 1.5)


def _retimed(vectors: Floats, count: int, moves: int) -> Floats:
    """The same movement in `count` frames. Steps grow as they get fewer."""
    positions = np.linspace(0, len(vectors) - 1, count)
    before = positions.astype(int)
    result: Floats = vectors[before]
    result += (positions - before)[:, None] * (vectors[np.minimum(before + 1, len(vectors) - 1)] - result)
    result[:, result.shape[1] - moves :] *= len(vectors) / count
    return result
