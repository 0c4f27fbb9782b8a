"""Teaching a classifier to listen to real input: to refuse what it does not know, and to find what it does."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from gesteme.features.sketch import PoseSketcher
from gesteme.model import Classifier
from gesteme.model.ensemble import Ensemble
from gesteme.model.gate import Gate
from gesteme.model.spotter import Candidate, Spotter
from gesteme.recipes.ensemble import fit_summarizer
from gesteme.recipes.lesson import NOTHING, WITHHELD, Lesson, Scene
from gesteme.recipes.rehearsal import Rehearsal, at_another_speed
from gesteme.recipes.rejection import GateTrainer, HeldOut, Summaries
from gesteme.recipes.spotting import SpotterTrainer, candidates_in

_MOST_SCENE_FRAMES = 250_000
_MOST_FOUND = 800
_SCOUT_STEPS = 300
_STEPS = 1000
_PLAIN = 1.0
_REHEARSED = 0.5
_SCOUT_BIAS = -1.0


class Listening(NamedTuple):
    gate: Gate
    spotter: Spotter | None
    held_out: HeldOut


def fit_listening(lesson: Lesson, classifier: Classifier) -> Listening:
    """The gate and the spotter, both learned on the classifier's own features."""
    rng, rate = np.random.default_rng(lesson.seed), lesson.intake.rate
    examples = [np.nan_to_num(classifier.features(example)) for example in lesson.examples]
    shared = isinstance(classifier, Ensemble)
    summarizer = classifier.summarizer if isinstance(classifier, Ensemble) else fit_summarizer(examples, rate)
    bones = summarizer.sketcher.bones if isinstance(summarizer.sketcher, PoseSketcher) else None
    moves = 0 if bones is None else 3
    gates = GateTrainer(summarizer, examples, lesson.targets, lesson.groups, moves, lesson.seed)
    gate, held_out = gates.fit()
    spotter = None
    if not classifier.features.needs_whole_clip:
        spotters = SpotterTrainer(examples, lesson.targets, rate, bones)
        scenes = _real_scenes(lesson, classifier, rng)
        real = sum(len(scene.frames) for scene in scenes)
        amount = np.clip(4 * sum(map(len, examples)), 10_000, 60_000)
        rehearsed = Rehearsal(examples, lesson.targets, lesson.groups, rate, moves, lesson.seed).scenes(amount)
        if scenes:
            scout = spotters.fit(rehearsed, _SCOUT_STEPS, lesson.seed)
            scenes, found = _scouted(scenes, scout, gates, gate, rng)
            gate, held_out = gates.fit(*found)
            scenes += [at_another_speed(scene, moves, rng) for scene in scenes for _ in range(min(2, 100_000 // real))]
            rehearsed = rehearsed[: max(1, round(len(rehearsed) * _REHEARSED))]
        spotter = spotters.fit(scenes + rehearsed, _STEPS, lesson.seed)
    return Listening(replace(gate, summarizer=None if shared else summarizer), spotter, held_out)


def _real_scenes(lesson: Lesson, classifier: Classifier, rng: np.random.Generator) -> list[Scene]:
    """The recordings that hold background, as the classifier's vectors; a sample of them if they are very many."""
    scenes, frames = [], 0
    for number in rng.permutation(len(lesson.scenes)):
        scene = lesson.scenes[number]
        if frames < _MOST_SCENE_FRAMES and (scene.targets == NOTHING).any():
            scenes.append(scene._replace(frames=np.nan_to_num(classifier.features(scene.frames))))
            frames += len(scene.frames)
    return scenes


def _scouted(
    scenes: Sequence[Scene], scout: Spotter, gates: GateTrainer, gate: Gate, rng: np.random.Generator
) -> tuple[list[Scene], list[Summaries]]:
    """See what a spotter that has never seen the background finds in it.

    What plainly matches a class is a repetition that nobody labelled, and is withheld from the background. The rest
    are the very false alarms that the gate must learn to refuse.
    """
    places: list[tuple[int, Candidate, int]] = []
    for number, scene in enumerate(scenes):
        for candidate in candidates_in(scout, scene.frames, _SCOUT_BIAS):
            target = _truth_of(candidate, scene)
            if target != WITHHELD:
                places.append((number, candidate, target))
    if not places:
        return list(scenes), []
    clips = [scenes[number].frames[candidate.first : candidate.stop] for number, candidate, _ in places]
    groups = np.array([scenes[number].group for number, _, _ in places])
    found = gates.summarize(clips, np.array([target for _, _, target in places]), groups)
    scores = gate.ridge(found.values)
    evidence = gate.evidence(scores, scores.argmax(axis=1), np.array([len(clip) for clip in clips]))
    unlabelled = np.array([bool(scenes[number].spans) for number, _, _ in places])
    plain = (found.targets == NOTHING) & (evidence > _PLAIN) & unlabelled
    cleared = [scene._replace(targets=scene.targets.copy()) for scene in scenes]
    for number, candidate, _ in (places[row] for row in np.flatnonzero(plain)):
        cleared[number].targets[candidate.first : candidate.stop] = WITHHELD
    alarms = np.flatnonzero((found.targets == NOTHING) & ~plain)
    alarms = alarms[np.argsort(-evidence[alarms])[:_MOST_FOUND]]
    hits = rng.permutation(np.flatnonzero(found.targets >= 0))[: _MOST_FOUND // 2]
    return cleared, [found.where(np.concatenate([alarms, hits]))]


def _truth_of(candidate: Candidate, scene: Scene) -> int:
    """The class of the gesture that a candidate covers, NOTHING if it is background, or WITHHELD if it is neither."""
    for span in scene.spans:
        shared = min(span.stop, candidate.stop) - max(span.first, candidate.first)
        if shared > 0.5 * (max(span.stop, candidate.stop) - min(span.first, candidate.first)):
            return span.target
    return NOTHING if np.mean(scene.targets[candidate.first : candidate.stop] == NOTHING) > 0.8 else WITHHELD
