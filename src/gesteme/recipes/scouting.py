"""Searching the training recordings with a spotter that has never seen their background.

It finds the very false alarms that the gate must learn to refuse, and the repetitions that nobody labelled.
"""

from bisect import bisect_left
from collections.abc import Sequence
from functools import partial

import numpy as np

from gesteme.arrays import Flags, Floats, Integers
from gesteme.model.spotter import Candidate, Search, Spotter
from gesteme.recipes.lesson import NOTHING, WITHHELD, Scene
from gesteme.recipes.rejection import GateTrainer, Summaries

_EAGERNESS = 1.0
_MOST_ALARMS, _MOST_HITS = 800, 400
_SUSPECT = 0.8
_PLAIN_QUANTILE = 0.25


def scout(
    scenes: Sequence[Scene], spotter: Spotter, gates: GateTrainer, rng: np.random.Generator
) -> tuple[list[Scene], Summaries | None]:
    """The scenes with unlabelled repetitions withheld from their background, and more clips for the gate."""
    places = [
        (number, candidate, target)
        for number, scene in enumerate(scenes)
        for candidate in candidates_in(spotter, scene.frames, -_EAGERNESS)
        if (target := _truth_of(candidate, scene)) != WITHHELD
    ]
    if not places:
        return list(scenes), None
    numbers, candidates, targets = zip(*places, strict=True)
    clips = [scenes[number].frames[first:stop] for number, (_, first, stop, *_), _ in places]
    found = gates.summarize(clips, np.array(targets), np.array([scenes[number].group for number in numbers]))
    gate = gates.fit()[0]
    labels, evidence = gate.best(gate.scores(found.values))

    alarms = np.flatnonzero(found.targets == NOTHING)
    alarms = alarms[np.argsort(-evidence[alarms])]
    hits = rng.permutation(np.flatnonzero(found.targets >= 0))[:_MOST_HITS]
    # What the user called background is background, whatever it looks like.
    suspect = (found.targets == NOTHING) & (evidence > _SUSPECT) & [bool(scenes[number].spans) for number in numbers]
    plain = _plainly_gestures(gates, found, labels, suspect, np.concatenate([alarms[:_MOST_ALARMS], hits]))
    cleared = [scene._replace(targets=scene.targets.copy()) for scene in scenes]
    for row in np.flatnonzero(plain):
        cleared[numbers[row]].targets[candidates[row].first : candidates[row].stop] = WITHHELD
    return cleared, found.where(np.concatenate([alarms[~plain[alarms]][:_MOST_ALARMS], hits]))


def candidates_in(spotter: Spotter, vectors: Floats, bias: float = 0.0) -> list[Candidate]:
    search = Search(spotter, bias)
    return search.advance(spotter.scoring(vectors)) + search.finish()


def _plainly_gestures(gates: GateTrainer, found: Summaries, labels: Integers, suspect: Flags, tried: Integers) -> Flags:
    """Suspects that a gate, taught to refuse others like them, still cannot tell from labelled gestures."""
    if not suspect.any():
        return suspect
    held_out = np.full(len(labels), np.nan)
    held_out[tried] = gates.held_out_scores(found.where(tried))[np.arange(len(tried)), labels[tried]]
    plain = suspect.copy()
    for label in np.unique(labels[suspect]):
        real = held_out[(found.targets == label) & (labels == label) & ~np.isnan(held_out)]
        doubted = suspect & (labels == label) & ~np.isnan(held_out)
        bar = np.quantile(real, _PLAIN_QUANTILE) if len(real) >= 3 and doubted.any() else None
        if bar is not None and np.quantile(held_out[doubted], 1 - _PLAIN_QUANTILE) < bar:
            plain[labels == label] &= held_out[labels == label] >= bar
    return plain


def _truth_of(candidate: Candidate, scene: Scene) -> int:
    """The class of the gesture that a candidate covers, NOTHING if it is background, or WITHHELD if it is neither."""
    # Only a span that starts this near can cover more than half of their union.
    at = partial(bisect_left, scene.spans, key=lambda span: span.first)
    for span in scene.spans[at(2 * candidate.first - candidate.stop) : at(candidate.stop)]:
        shared = min(span.stop, candidate.stop) - max(span.first, candidate.first)
        if shared > 0.5 * (max(span.stop, candidate.stop) - min(span.first, candidate.first)):
            return span.target
    return NOTHING if np.mean(scene.targets[candidate.first : candidate.stop] == NOTHING) > 0.8 else WITHHELD
