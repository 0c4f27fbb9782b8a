"""Made-up continuous recordings, so that spotting can be learned from trimmed clips and at other speeds."""

from collections.abc import Sequence

import numpy as np

from gesteme.arrays import Floats, Integers
from gesteme.recipes.lesson import NOTHING, Scene, Span

_CLIPS_IN_A_ROW = 8
_SPEEDS = 0.3


def retimed(vectors: Floats, count: int, moves: int) -> Floats:
    """The same movement in `count` frames. The last `moves` columns are steps, which grow as they get fewer."""
    positions = np.linspace(0, len(vectors) - 1, count)
    before = positions.astype(int)
    result = vectors[before]
    result += (positions - before)[:, None] * (vectors[np.minimum(before + 1, len(vectors) - 1)] - result)
    result[:, result.shape[1] - moves :] *= len(vectors) / count
    return result


def at_another_speed(scene: Scene, moves: int, rng: np.random.Generator) -> Scene:
    stretch = np.exp(rng.uniform(-_SPEEDS, _SPEEDS))
    count = max(1, round(len(scene.frames) * stretch))
    targets = scene.targets[np.linspace(0, len(scene.frames) - 1, count).round().astype(int)]
    spans = [
        span._replace(first=int(span.first * stretch), stop=min(count, int(span.stop * stretch) + 1))
        for span in scene.spans
    ]
    return Scene(retimed(scene.frames, count, moves), targets, tuple(spans), scene.group)


class Rehearsal:
    """Joins examples with pauses, wanderings and broken-off attempts between them, or with nothing between them."""

    def __init__(
        self, examples: Sequence[Floats], targets: Integers, groups: Integers, rate: float, moves: int, seed: int
    ) -> None:
        self._examples, self._targets, self._groups = examples, targets, groups
        self._rate, self._moves = rate, moves
        self._rng = np.random.default_rng(seed)
        sample = [examples[row] for row in self._rng.permutation(len(examples))[:200]]
        spread = np.concatenate(sample).std(axis=0)
        wobble = np.concatenate([np.abs(np.diff(clip, 2, axis=0)) for clip in sample] + [0 * spread[None]])
        self._jitter = np.percentile(wobble, 30, axis=0)
        self._posed = slice(0, len(spread) - moves)
        ranges = np.array([np.linalg.norm(clip[:, self._posed].std(axis=0)) for clip in examples])
        self.held = np.array(
            [np.median(ranges[targets == target]) for target in range(targets.max() + 1)]
        ) < 0.2 * np.linalg.norm(spread[self._posed])
        """Which classes are poses held still."""
        self._lively = np.flatnonzero(~self.held[targets])

    def scenes(self, frames: int) -> list[Scene]:
        """About this many frames, in which every class is about as frequent as any other."""
        scenes: list[Scene] = []
        chances = 1 / np.bincount(self._targets)[self._targets]
        while sum(len(scene.frames) for scene in scenes) < frames:
            numbers = [int(self._rng.choice(len(chances), p=chances / chances.sum()))]
            peers = chances * (self._groups == self._groups[numbers[0]])
            peers = peers if len(set(self._targets[peers > 0])) > 1 else chances
            for other in self._rng.choice(len(peers), _CLIPS_IN_A_ROW - 1, p=peers / peers.sum()):
                numbers.append(numbers[-1] if self._rng.random() < 0.25 else int(other))
            scenes.append(self._joined(numbers))
        return scenes

    def _joined(self, numbers: list[int]) -> Scene:
        rng, parts, spans = self._rng, [], []
        previous = -1
        for number in numbers:
            example, target = self._examples[number], int(self._targets[number])
            clip = retimed(example, max(2, round(len(example) * np.exp(rng.uniform(-_SPEEDS, _SPEEDS)))), self._moves)
            if parts:
                parts += self._gap(parts[-1][0][-1], clip[0], previous, target)
            first = sum(len(part) for part, _ in parts)
            spans.append(Span(first, first + len(clip), target, number))
            parts.append((clip, target))
            previous = target
        targets = np.concatenate([np.full(len(part), target) for part, target in parts])
        return Scene(np.concatenate([part for part, _ in parts]), targets, tuple(spans), int(self._groups[numbers[0]]))

    def _gap(self, left: Floats, right: Floats, before: int, after: int) -> list[tuple[Floats, int]]:
        """What happens between one example's last frame and the next one's first."""
        rng = self._rng
        if rng.random() < 0.2 and not (before == after and self.held[after]):
            return [(self._glide(left, right, rng.uniform(0.05, 0.3)), NOTHING)]
        parts, here = [], left
        if not self.held[before] and rng.random() < 0.5:
            parts.append((self._glide(left, left, rng.uniform(0.2, 3)), NOTHING))
        for _ in range(rng.integers(before == after and self.held[after], 3)):
            other = self._other_movement()
            parts += [(self._glide(here, other[0], rng.uniform(0.2, 1)), NOTHING), (other, NOTHING)]
            here = other[-1]
        parts.append((self._glide(here, right, rng.uniform(0.2, 0.8)), NOTHING))
        if not self.held[after] and rng.random() < 0.5:
            parts.append((self._glide(right, right, rng.uniform(0.2, 3)), NOTHING))
        return parts

    def _other_movement(self) -> Floats:
        """Stillness in some pose that is no gesture, or a faint and slow echo of a gesture about that pose."""
        rng = self._rng
        pool = self._lively if len(self._lively) else np.arange(len(self._examples))
        first, second = (self._examples[number] for number in rng.choice(pool, 2))
        share = rng.random() if len(self._lively) else rng.uniform(0.4, 0.6)
        pose = share * first[rng.choice([0, -1, rng.integers(len(first))])] + (1 - share) * second[rng.choice([0, -1])]
        still = self._glide(pose, pose, rng.uniform(0.3, 3))
        if rng.random() < 0.4:
            return still
        echo = retimed(self._examples[rng.choice(pool)], len(still), self._moves)
        echo[:, self._posed] -= echo[0, self._posed]
        return still + echo * rng.uniform(-0.3, 0.3)

    def _glide(self, start: Floats, end: Floats, seconds: float) -> Floats:
        """An eased move between two poses on the spot, with a tracker's jitter."""
        count = max(1, round(seconds * self._rate))
        eased = 0.5 - 0.5 * np.cos(np.pi * np.arange(1, count + 1) / (count + 1))
        frames = start + eased[:, None] * (end - start)
        frames[:, self._posed.stop :] = 0
        return frames + self._rng.standard_normal(frames.shape) * self._jitter * self._rng.uniform(0, 1.5)
