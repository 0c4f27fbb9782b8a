"""Training the gate: what a gesture is not, and what its scores are worth on clips that it has not seen."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gesteme.arrays import Flags, Floats, Integers
from gesteme.features import Affine
from gesteme.features.summary import Summarizer
from gesteme.model.gate import Gate
from gesteme.recipes.calibration import calibrated_gate
from gesteme.recipes.lesson import NOTHING, Scene
from gesteme.recipes.repertoire import Repertoire
from gesteme.recipes.ridge import RIDGE, KernelRidge, balancing_weights

_MOST_EXAMPLES = 1500
_MOST_SPOILED = 700
_MOST_BACKGROUND = 200
_COUNTER_WEIGHT = 0.3
_DISTINCT = 0.3


class Summaries(NamedTuple):
    """Summaries of clips, each with its class or NOTHING, and the group that it is held out with."""

    values: Floats
    targets: Integers
    groups: Integers

    def where(self, kept: Flags | Integers) -> "Summaries":
        return Summaries(self.values[kept], self.targets[kept], self.groups[kept])


class HeldOut(NamedTuple):
    """The gate's `scores` for these `examples` of the lesson, had it not seen their group."""

    examples: Integers
    scores: Floats


class GateTrainer:
    """Holds the summaries of the examples and counterexamples, which every gate for one lesson learns from."""

    def __init__(
        self, summarizer: Summarizer, repertoire: Repertoire, scenes: Sequence[Scene], rng: np.random.Generator
    ) -> None:
        self._summarizer, self._repertoire, self._rng = summarizer, repertoire, rng
        shortest = np.array([lengths.min() for lengths in repertoire.lengths], dtype=float)
        self._shortest = np.minimum(shortest, np.maximum(0.3 * shortest, 3))
        self._chosen = _balanced_sample(repertoire.targets, _MOST_EXAMPLES, rng)
        clips = [repertoire.examples[number] for number in self._chosen]
        targets, groups = repertoire.targets[self._chosen], repertoire.groups[self._chosen]
        shared = np.median(_groups_per_class(targets, groups)) >= 2
        self._strangers = bool(shared and repertoire.people)
        if not shared:
            groups = -1 - self._chosen  # Holding a group out would take most classes away, so hold out examples.
        self._taught = self.summarize(clips, targets, groups)
        self._counter = _joined(self._unlike_examples(self._spoiled(clips)), self._background(scenes))

    def summarize(self, clips: Sequence[Floats], targets: Integers, groups: Integers) -> Summaries:
        return Summaries(self._summarizer.summaries(self._summarizer.sketches(clips)), targets, groups)

    def fit(self, found: Summaries | None = None) -> tuple[Gate, HeldOut]:
        """`found` are further clips, cut from the lesson's recordings."""
        ridge, scores = self._regress(found)
        targets = self._taught.targets
        # A score says nothing where holding the group out took the whole class away.
        telling = np.flatnonzero(_groups_per_class(targets, self._taught.groups)[targets] > 1)
        gate = calibrated_gate(ridge, self._shortest, scores[telling], targets[telling], self._strangers)
        return gate, HeldOut(self._chosen[telling], scores[telling])

    def held_out_scores(self, found: Summaries) -> Floats:
        """What a gate that learned from these too would say of each, had it not seen its group."""
        alone = np.ptp(found.groups) == 0
        groups = len(self._repertoire.groups) + np.arange(len(found.groups)) if alone else found.groups
        return self._regress(found._replace(groups=groups))[1][-len(groups) :]

    def _regress(self, found: Summaries | None) -> tuple[Affine, Floats]:
        rows, taught = _joined(self._taught, self._counter, found), len(self._chosen)
        weights = np.ones(len(rows.targets))
        weights[:taught] = balancing_weights(self._taught.targets)
        weights[taught : taught + len(self._counter.targets)] = _COUNTER_WEIGHT
        wanted = (rows.targets[:, None] == np.arange(self._repertoire.classes)).astype(float)
        return KernelRidge(rows.values, taught).fit(wanted, RIDGE / weights, rows.groups)

    def _spoiled(self, clips: Sequence[Floats]) -> Summaries:
        """Halves, stills, noise and mirror images of the examples."""
        rng, taught = self._rng, self._taught
        count = min(_MOST_SPOILED, max(2 * len(clips), 10 * self._repertoire.classes, 40))
        sources = np.resize(_balanced_sample(taught.targets, count, rng), count)
        spoiled = [self._spoil(clips[source]) for source in sources.tolist()]
        rows = self.summarize(spoiled, np.full(count, NOTHING), taught.groups[sources])
        if not self._summarizer.odd.any():
            return rows
        some = taught.where(_balanced_sample(taught.targets, _MOST_SPOILED // 3, rng))
        mirrored = some.values * self._summarizer.mirror_signs
        return _joined(rows, Summaries(mirrored, np.full(len(mirrored), NOTHING), some.groups))

    def _spoil(self, clip: Floats) -> Floats:
        rng, sample = self._rng, self._repertoire.sample
        kind, half = rng.integers(5), max(1, round(len(clip) * rng.uniform(0.35, 0.55)))
        if kind < 2:
            return clip[-half:] if kind else clip[:half]
        noise = rng.standard_normal(clip.shape)
        if kind == 4:
            some = sample[rng.integers(len(sample), size=20)]
            spread = np.maximum(some.std(axis=0), 0.1)
            return np.asarray(clip[0] if rng.random() < 0.5 else some.mean(axis=0)) + noise * spread * rng.uniform(
                0.3, 3
            )
        still = clip[[0 if kind == 2 else int(rng.integers(len(clip)))] * len(clip)]
        still[:, still.shape[1] - self._repertoire.moves :] = 0
        return still + noise * self._repertoire.jitter * rng.uniform(0, 2)

    def _background(self, scenes: Sequence[Scene]) -> Summaries | None:
        """Clips that the user labelled as background, whole and in stretches as long as gestures."""
        given = [scene for scene in scenes if not scene.spans]
        if not given:
            return None
        rng, lengths = self._rng, np.concatenate(self._repertoire.lengths)
        count = min(_MOST_BACKGROUND, len(given) + 2 * sum(len(scene.frames) for scene in given) // int(lengths.mean()))
        chosen = [given[number % len(given)] for number in range(count)]
        clips = [scene.frames for scene in chosen]
        for number in range(len(given), count):
            size = min(rng.choice(lengths), len(clips[number]))
            clips[number] = clips[number][rng.integers(len(clips[number]) - size + 1) :][:size]
        return self.summarize(clips, np.full(count, NOTHING), np.array([scene.group for scene in chosen]))

    def _unlike_examples(self, rows: Summaries) -> Summaries:
        """Half of a held pose is that pose, and must not count against it."""
        centre = np.concatenate([self._taught.values, rows.values]).mean(axis=0)
        real, made = self._taught.values - centre, rows.values - centre
        sizes = (real**2).sum(axis=1)
        nearest = (sizes - 2 * made @ real.T).min(axis=1) + (made**2).sum(axis=1)
        return rows.where(nearest > _DISTINCT * np.median(sizes))


def _joined(*parts: Summaries | None) -> Summaries:
    return Summaries(*map(np.concatenate, zip(*filter(None, parts), strict=True)))


def _groups_per_class(targets: Integers, groups: Integers) -> Integers:
    return np.bincount(np.unique([targets, groups], axis=1)[0])


def _balanced_sample(targets: Integers, count: int, rng: np.random.Generator) -> Integers:
    """At most `count` examples, or three of each class if that is more, taking the classes in turn."""
    shuffled = rng.permutation(len(targets))
    by_class = shuffled[np.argsort(targets[shuffled], kind="stable")]
    turns = np.arange(len(targets)) - np.searchsorted(targets[by_class], targets[by_class])
    return np.sort(by_class[np.argsort(turns, kind="stable")[: max(count, 3 * (targets.max() + 1))]])
