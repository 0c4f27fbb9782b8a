"""Training the gate: what a gesture is not, and what its scores are worth on clips that it has not seen."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.linalg import inv, solve

from gesteme.arrays import Flags, Floats, Integers
from gesteme.features import Affine
from gesteme.features.summary import Summarizer
from gesteme.model.gate import Gate
from gesteme.recipes.ensemble import RIDGE, balancing_weights
from gesteme.recipes.lesson import NOTHING

_MOST_EXAMPLES = 1500
_MOST_SPOILED = 700
_SPOILED_WEIGHT = 0.3
_REFUSED_SHARE = 0.08
_THRESHOLDS = 0.45, 0.85
_DISTINCT = 0.3


class Summaries(NamedTuple):
    """Summaries of clips, each with its class or NOTHING, and the group that it is held out with."""

    values: Floats
    targets: Integers
    groups: Integers

    def where(self, kept: Flags | Integers) -> "Summaries":
        return Summaries(*(part[kept] for part in self))


class HeldOut(NamedTuple):
    """The gate's `scores` for these `examples` of the lesson, had it not seen their group."""

    examples: Integers
    scores: Floats


class GateTrainer:
    def __init__(
        self,
        summarizer: Summarizer,
        examples: Sequence[Floats],
        targets: Integers,
        groups: Integers,
        moves: int,
        seed: int,
    ) -> None:
        """`examples` are the classifier's vectors, whose last `moves` columns are zero when nothing moves."""
        self._summarizer, self._rng = summarizer, np.random.default_rng(seed)
        self._shortest = np.full(targets.max() + 1, np.inf)
        np.minimum.at(self._shortest, targets, [len(example) for example in examples])
        self._shortest = np.minimum(self._shortest, np.maximum(0.3 * self._shortest, 3))
        self._chosen = _balanced_sample(targets, _MOST_EXAMPLES, self._rng)
        clips, targets = [examples[number] for number in self._chosen], targets[self._chosen]
        self._taught = self.summarize(clips, targets, _holdable(groups[self._chosen], targets))
        self._groups = dict(zip(groups[self._chosen].tolist(), self._taught.groups.tolist(), strict=True))
        self._spoiled = self._counterexamples(clips, moves)

    def summarize(self, clips: Sequence[Floats], targets: Integers, groups: Integers) -> Summaries:
        return Summaries(self._summarizer.summaries(self._summarizer.sketches(clips)), targets, groups)

    def fit(self, *found: Summaries) -> tuple[Gate, HeldOut]:
        """`found` are further clips, cut from the lesson's recordings."""
        found = tuple(
            part._replace(groups=np.array([self._groups.get(group, -1) for group in part.groups])) for part in found
        )
        rows = Summaries(*map(np.concatenate, zip(self._taught, self._spoiled, *found, strict=True)))
        taught = len(self._chosen)
        weights = np.ones(len(rows.targets))
        weights[:taught] = balancing_weights(self._taught.targets)
        weights[taught : taught + len(self._spoiled.targets)] = _SPOILED_WEIGHT
        wanted = (rows.targets[:, None] == np.arange(len(self._shortest))).astype(np.float32)
        ridge, scores = _ridge_with_held_out_scores(rows, wanted, weights, taught)
        # A score says nothing where holding the group out took the whole class away.
        pairs = np.unique([self._taught.targets, self._taught.groups], axis=1)
        telling = np.flatnonzero((np.bincount(pairs[0]) > 1)[self._taught.targets])
        gate = _calibrated(ridge, self._shortest, scores[telling], self._taught.targets[telling])
        return gate, HeldOut(self._chosen[telling], scores[telling])

    def _counterexamples(self, clips: Sequence[Floats], moves: int) -> Summaries:
        """Halves, stills, noise and mirror images, unless they are much like a real example, as a held pose's are."""
        rng, taught = self._rng, self._taught
        count = min(_MOST_SPOILED, max(2 * len(clips), 10 * len(self._shortest)))
        sources = np.resize(_balanced_sample(taught.targets, count, rng), count)
        kinds = rng.integers(5, size=count)
        everything = np.concatenate(clips[:: 1 + len(clips) // 100])
        spoiled = [
            _spoil(clips[source], kind, everything, moves, rng) for source, kind in zip(sources, kinds, strict=True)
        ]
        rows = self.summarize(spoiled, np.full(count, NOTHING), taught.groups[sources])
        if self._summarizer.odd.any():
            some = taught.where(_balanced_sample(taught.targets, _MOST_SPOILED // 3, rng))
            mirrored = Summaries(some.values * self._summarizer.mirror_signs, 0 * some.targets + NOTHING, some.groups)
            rows = Summaries(*map(np.concatenate, zip(rows, mirrored, strict=True)))
        centre = np.concatenate([taught.values, rows.values]).mean(axis=0)
        real, made = taught.values - centre, rows.values - centre
        sizes = (real**2).sum(axis=1)
        nearest = (sizes - 2 * made @ real.T).min(axis=1) + (made**2).sum(axis=1)
        return rows.where(nearest > _DISTINCT * np.median(sizes))


def _spoil(clip: Floats, kind: int, everything: Floats, moves: int, rng: np.random.Generator) -> Floats:
    half = max(1, round(len(clip) * rng.uniform(0.35, 0.55)))
    if kind < 2:
        return clip[-half:] if kind else clip[:half]
    if kind < 4:
        still = clip[[0 if kind == 2 else rng.integers(len(clip))] * len(clip)]
        still[:, still.shape[1] - moves :] = 0
        jitter = np.median(np.abs(np.diff(clip, 2, axis=0)), axis=0) if len(clip) > 2 else 0
        return still + rng.standard_normal(still.shape) * jitter * rng.random()
    start = clip[0] if rng.random() < 0.5 else everything.mean(axis=0)
    return start + rng.standard_normal(clip.shape) * everything.std(axis=0) * rng.uniform(0.3, 3)


def _balanced_sample(targets: Integers, count: int, rng: np.random.Generator) -> Integers:
    """At most `count` examples, or three of each class if that is more, taking the classes in turn."""
    shuffled = rng.permutation(len(targets))
    by_class = shuffled[np.argsort(targets[shuffled], kind="stable")]
    turns = np.arange(len(targets)) - np.searchsorted(targets[by_class], targets[by_class])
    return np.sort(by_class[np.argsort(turns, kind="stable")[: max(count, 3 * (targets.max() + 1))]])


def _holdable(groups: Integers, targets: Integers) -> Integers:
    """The groups, if most classes occur in several; else each example is a group."""
    spread = np.bincount(np.unique([targets, groups], axis=1)[0])
    return groups if np.median(spread) > 1 else np.arange(len(groups))


def _ridge_with_held_out_scores(rows: Summaries, wanted: Floats, weights: Floats, taught: int) -> tuple[Affine, Floats]:
    """One inverse gives the regression, and exactly what it would say of each group had it not seen it."""
    centre = rows.values.mean(axis=0)
    centred = rows.values - centre
    kernel = (centred @ centred.T).astype(float)
    scale = kernel.diagonal()[:taught].mean() or 1.0
    inverse = inv(kernel / scale + 1 + np.diag(RIDGE / weights), assume_a="pos", check_finite=False)
    duals = inverse @ wanted
    scores = np.empty(wanted.shape)
    for group in np.unique(rows.groups[:taught]):
        members = np.flatnonzero(rows.groups == group)
        scores[members] = wanted[members] - np.linalg.solve(inverse[np.ix_(members, members)], duals[members])
    matrix = centred.T @ (duals / scale).astype(np.float32)
    return Affine(matrix, duals.sum(axis=0) - centre @ matrix), scores[:taught]


def _calibrated(ridge: Affine, shortest: Floats, scores: Floats, targets: Integers) -> Gate:
    """From held-out `scores` of examples of these `targets`. Where there are few, usual values stand in."""
    own = scores[np.arange(len(targets)), targets]
    overall = float(np.median([*own, 0.5]))
    usual = np.array([np.median([*own[targets == target], overall, overall]) for target in range(len(shortest))])
    gate = Gate(None, ridge, usual, shortest, _THRESHOLDS[0], *_LOGISTIC)
    if len(targets) < 4:
        return gate
    labels = scores.argmax(axis=1)
    evidence = gate.evidence(scores, labels, shortest[labels])
    slope, intercept = _logistic(evidence, labels == targets)
    threshold = float(np.clip(np.quantile(evidence, _REFUSED_SHARE), *_THRESHOLDS))
    return replace(gate, threshold=threshold, slope=slope, intercept=intercept)


_LOGISTIC = 7.0, -3.0


def _logistic(evidence: Floats, right: Flags) -> tuple[float, float]:
    """Platt scaling, drawn towards the usual curve: data with no mistakes cannot show where mistakes begin."""
    inputs = np.stack([evidence, np.ones_like(evidence)], axis=1)
    pull = np.diag([0.3, 1.0])
    line = np.array(_LOGISTIC)
    for _ in range(30):
        chances = 0.5 + 0.5 * np.tanh(inputs @ line / 2)
        curvature = (inputs.T * (chances * (1 - chances))) @ inputs + pull
        line += 0.5 * solve(curvature, inputs.T @ (right - chances) - pull @ (line - _LOGISTIC), assume_a="pos")
    return max(float(line[0]), 1.0), float(line[1])
