"""Training the gate: what a gesture is not, and what its scores are worth on clips that it has not seen."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from gesteme.arrays import Flags, Floats, Integers
from gesteme.features.geometry import length
from gesteme.features.summary import Summarizer
from gesteme.model.gate import Gate
from gesteme.recipes.calibration import calibrated
from gesteme.recipes.counterexamples import halves, labelled_background, stills
from gesteme.recipes.lesson import NOTHING, Scene
from gesteme.recipes.repertoire import Repertoire
from gesteme.recipes.ridge import RIDGE, KernelRidge, balancing_weights

_MOST_EXAMPLES = 1500
_MOST_HALVES, _MOST_STILLS, _MOST_IMAGES = 500, 200, 230
_UNFINISHED = -3
_WIDER = 1.1
_DISTINCT_HALF = 0.2
_COUNTER_WEIGHT = 0.3
_DISTINCT = 0.3


class Summaries(NamedTuple):
    """Summaries of clips, each with its class or NOTHING, and the group that it is held out with."""

    values: Floats
    targets: Integers
    groups: Integers
    origins: Integers
    """The class of the example that each clip was made from, if any."""

    def where(self, kept: Flags | Integers) -> "Summaries":
        return Summaries(self.values[kept], self.targets[kept], self.groups[kept], self.origins[kept])


class HeldOut(NamedTuple):
    """The gate's `scores` for these `examples` of the lesson, had it not seen their group."""

    examples: Integers
    scores: Floats


class GateTrainer:
    """Holds the summaries of the examples and counterexamples, which every gate for one lesson learns from."""

    def __init__(
        self,
        summarizer: Summarizer,
        repertoire: Repertoire,
        noise: list[Floats],
        scenes: Sequence[Scene],
        rng: np.random.Generator,
    ) -> None:
        self._summarizer, self._repertoire, self._rng = summarizer, repertoire, rng
        shortest = np.array([lengths.min() for lengths in repertoire.lengths], dtype=float)
        self._shortest = np.minimum(shortest, np.maximum(0.3 * shortest, 3))
        self._chosen = _balanced_sample(repertoire.targets, _MOST_EXAMPLES, rng)
        targets, groups = repertoire.targets[self._chosen], repertoire.groups[self._chosen]
        shared = np.median(_groups_per_class(targets, groups)) >= 2
        self._strangers = bool(shared and repertoire.people)
        if not shared:
            groups = -1 - self._chosen  # Holding a group out would take most classes away, so hold out examples.
        self._taught = self.summarize([repertoire.examples[number] for number in self._chosen], targets, groups)
        background = labelled_background(repertoire, scenes, rng)
        given = self.summarize(background.vectors, NOTHING, background.groups) if background.vectors else None
        nobodys = np.full(len(noise), len(repertoire.groups))
        made = _joined(self._spoiled(stills, _MOST_STILLS), self.summarize(noise, NOTHING, nobodys), self._images())
        self._counter = _joined(made.where(self._unlike_examples(made)), self._halves(), given)

    def summarize(self, clips: Sequence[Floats], targets: Integers | int, groups: Integers) -> Summaries:
        values = self._summarizer.summaries(self._summarizer.sketches(clips))
        each = np.broadcast_to(targets, len(clips))
        return Summaries(values, each, groups, each)

    def fit(self, found: Summaries | None = None) -> tuple[Gate, HeldOut]:
        """`found` are further clips, cut from the lesson's recordings."""
        rows, regression = self._regress(found)
        targets = self._taught.targets
        # A score says nothing where holding the group out took the whole class away.
        telling = np.flatnonzero(_groups_per_class(targets, self._taught.groups)[targets] > 1)
        taught = regression.held_out(rows.groups)[telling]
        untaught = regression.held_out(np.where(rows.origins >= 0, rows.origins, -1 - np.arange(len(rows.origins))))
        widest = _WIDER * float(length(self._taught.values).max()) or 1.0
        gate = Gate(None, regression.map, np.zeros(len(self._shortest)), self._shortest, widest, 0.0, 1.0, 0.0)
        gate = calibrated(gate, taught, targets[telling], untaught[telling], self._strangers)
        return gate, HeldOut(self._chosen[telling], taught[:, :-1])

    def held_out_scores(self, found: Summaries) -> Floats:
        """What a gate that learned from these too would say of each, had it not seen its group."""
        alone = np.ptp(found.groups) == 0
        groups = 1 + len(self._repertoire.groups) + np.arange(len(found.groups)) if alone else found.groups
        rows, regression = self._regress(found._replace(groups=groups))
        return regression.held_out(rows.groups)[-len(groups) :]

    def _regress(self, found: Summaries | None) -> tuple[Summaries, KernelRidge]:
        rows, taught = _joined(self._taught, self._counter, found), len(self._chosen)
        weights = np.ones(len(rows.targets))
        weights[:taught] = balancing_weights(self._taught.targets)
        weights[taught : taught + len(self._counter.targets)] = _COUNTER_WEIGHT
        wanted = rows.targets[:, None] == [*range(self._repertoire.classes), _UNFINISHED]
        return rows, KernelRidge(rows.values, wanted.astype(float), RIDGE / weights, taught)

    def _spoiled(
        self, spoil: Callable[[Repertoire, Integers, np.random.Generator], list[Floats]], most: int
    ) -> Summaries:
        count = min(most, max(len(self._chosen), 4 * self._repertoire.classes, 16))
        sources = np.resize(_balanced_sample(self._taught.targets, count, self._rng), count)
        clips = spoil(self._repertoire, self._chosen[sources], self._rng)
        rows = self.summarize(clips, NOTHING, self._taught.groups[sources])
        return rows._replace(origins=self._taught.targets[sources])

    def _halves(self) -> Summaries:
        """Half of a held pose, or of a long wave, is still that gesture."""
        rows = self._spoiled(halves, _MOST_HALVES)
        kept = ~self._repertoire.open_ended[rows.origins] & self._unlike_examples(rows, _DISTINCT_HALF)
        return rows._replace(targets=np.full(len(kept), _UNFINISHED)).where(kept)

    def _images(self) -> Summaries | None:
        """Gestures done on the other side."""
        if not self._summarizer.odd.any():
            return None
        some = self._taught.where(_balanced_sample(self._taught.targets, _MOST_IMAGES, self._rng))
        return some._replace(
            values=some.values * self._summarizer.mirror_signs, targets=np.full(len(some.values), NOTHING)
        )

    def _unlike_examples(self, rows: Summaries, share: float = _DISTINCT) -> Flags:
        """The still of a held pose, or the image of a symmetrical gesture, must not count against it."""
        centre = np.concatenate([self._taught.values, rows.values]).mean(axis=0)
        real, made = self._taught.values - centre, rows.values - centre
        sizes = (real**2).sum(axis=1)
        nearest = (sizes - 2 * made @ real.T).min(axis=1) + (made**2).sum(axis=1)
        return np.asarray(nearest > share * np.median(sizes))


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
