"""Teaching a classifier to listen to real input: to refuse what it does not know, and to find what it does."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from gesteme.arrays import Flags
from gesteme.model import Classifier
from gesteme.model.class_states import ClassStates
from gesteme.model.ensemble import Ensemble
from gesteme.model.gate import Gate
from gesteme.model.judge import Judge
from gesteme.model.mirror import Mirror
from gesteme.model.spotter import CONTINUATION_SECONDS, Spotter
from gesteme.recipes.advice import Advice, advise
from gesteme.recipes.calibration import HIGHEST_FOR_ANYONE
from gesteme.recipes.counterexamples import noise
from gesteme.recipes.ensemble import fit_summarizer
from gesteme.recipes.frame_spotting import frame_label_spotter
from gesteme.recipes.lesson import NOTHING, WITHHELD, Lesson, Scene, people_in
from gesteme.recipes.rehearsal import Rehearsal, at_another_speed
from gesteme.recipes.rejection import GateTrainer, Summaries
from gesteme.recipes.repertoire import Repertoire
from gesteme.recipes.scouting import scout
from gesteme.recipes.sides import natural_mirror
from gesteme.recipes.spotting import SpotterTrainer

_AMPLE_FRAMES, _MOST_SCENE_FRAMES = 60_000, 250_000
_REHEARSED_FRAMES = 10_000, 60_000
_SCOUT_STEPS = 300
_STEPS = 1000
# A spotter that has seen this much real background raises fewer false alarms, so the gate can be kinder to it.
_AMPLE_BACKGROUND_SECONDS = 120
_KINDNESS = 0.33


class Listening(NamedTuple):
    gate: Gate
    spotter: Spotter | None
    advice: list[Advice]


def fit_listening(lesson: Lesson, judge: Judge) -> Listening:
    """The gate and the spotter, both learned on the classifier's own features."""
    classifier = judge.classifier
    rng, rate = np.random.default_rng(lesson.seed), lesson.intake.rate
    examples = [np.nan_to_num(classifier.features(example)) for example in lesson.examples]
    summarizer = (
        classifier.summarizer if isinstance(classifier, Ensemble) else fit_summarizer(examples, lesson.targets, rate)
    )
    bones = getattr(summarizer.sketcher, "bones", None)
    repertoire = Repertoire(examples, lesson.targets, lesson.groups, len(people_in(lesson.excerpts)) > 1, rate, bones)
    mirror = judge.mirror or natural_mirror(lesson, examples, summarizer)
    scenes = _scenes_with_background(lesson, judge, mirror, rng)
    gates = GateTrainer(summarizer, repertoire, noise(lesson.examples, classifier.features, rng), scenes, rng)
    spotter, found = None, None
    if not classifier.features.needs_whole_clip:
        performed = _on_both_sides(repertoire, lesson, classifier, mirror).with_stills_held(rng)
        open_ended = performed.open_ended & ~_repeated_at_once(lesson.scenes, repertoire)
        spotter, found = _fit_spotter(classifier, performed, open_ended, scenes, gates, rng)
    gate, held_out = gates.fit(found)
    if spotter:
        seconds = sum((scene.targets == NOTHING).sum() for scene in scenes) / rate
        thresholds = gate.threshold, min(gate.threshold, HIGHEST_FOR_ANYONE) * (1 - _KINDNESS)
        spotter = replace(spotter, threshold=float(np.interp(seconds, (0, _AMPLE_BACKGROUND_SECONDS), thresholds)))
    gate = gate if isinstance(classifier, Ensemble) else replace(gate, summarizer=summarizer)
    return Listening(gate, spotter, advise(lesson, held_out))


def _fit_spotter(
    classifier: Classifier,
    repertoire: Repertoire,
    open_ended: Flags,
    scenes: list[Scene],
    gates: GateTrainer,
    rng: np.random.Generator,
) -> tuple[Spotter, Summaries | None]:
    amount = int(np.clip(4 * sum(map(len, repertoire.examples)), *_REHEARSED_FRAMES))
    rehearsal = Rehearsal(repertoire, open_ended, rng)
    if isinstance(classifier, ClassStates):
        pauses = [scene.frames[scene.targets == NOTHING] for scene in rehearsal.scenes(_REHEARSED_FRAMES[0])]
        return frame_label_spotter(classifier, np.concatenate(pauses), repertoire), None
    trainer, rehearsed, found = SpotterTrainer(repertoire, open_ended), rehearsal.scenes(amount), None
    if scenes:
        scenes, found = scout(scenes, trainer.fit(rehearsed, _SCOUT_STEPS, rng), gates, rng)
        real = sum(len(scene.frames) for scene in scenes)
        copies = min(2, 100_000 // real)
        scenes += [at_another_speed(scene, repertoire.moves, rng) for scene in scenes for _ in range(copies)]
        rehearsed = rehearsed[: max(1, round(len(rehearsed) * max(0.5, 1 - real / amount)))]
    return trainer.fit(scenes + rehearsed, _STEPS, rng), found


def _scenes_with_background(
    lesson: Lesson, judge: Judge, mirror: Mirror | None, rng: np.random.Generator
) -> list[Scene]:
    """As the classifier's vectors, and only a sample of them if they are very many."""
    given = [lesson.scenes[number] for number in rng.permutation(len(lesson.scenes))]
    given = [scene for scene in given if (scene.targets == NOTHING).any()]
    # Unless either side counts, images only make up for a lack of recordings.
    mirror = mirror if judge.mirror or sum(len(scene.frames) for scene in given) < _AMPLE_FRAMES else None
    scenes: list[Scene] = []
    frames = 0
    for scene in given:
        if frames < _MOST_SCENE_FRAMES:
            # A clip given as background may well be a gesture done on the wrong side.
            twice = scene.spans or judge.mirror
            for seen in [scene, _mirrored(scene, mirror)] if mirror and twice else [scene]:
                scenes.append(seen._replace(frames=np.nan_to_num(judge.classifier.features(seen.frames))))
                frames += len(seen.frames)
    return scenes


def _mirrored(scene: Scene, mirror: Mirror) -> Scene:
    """A gesture whose side matters teaches nothing in a mirror."""
    targets = np.where(np.isin(scene.targets, np.flatnonzero(~mirror.either_side)), WITHHELD, scene.targets)
    spans = tuple(span for span in scene.spans if mirror.either_side[span.target])
    return Scene(mirror(scene.frames), targets, spans, scene.group)


def _on_both_sides(repertoire: Repertoire, lesson: Lesson, classifier: Classifier, mirror: Mirror | None) -> Repertoire:
    if mirror is None:
        return repertoire
    numbers = np.flatnonzero(mirror.either_side[lesson.targets])
    images = [np.nan_to_num(classifier.features(mirror(lesson.examples[number]))) for number in numbers]
    targets, groups = (np.concatenate([values, values[numbers]]) for values in (lesson.targets, lesson.groups))
    return replace(repertoire, examples=repertoire.examples + images, targets=targets, groups=groups)


def _repeated_at_once(scenes: Sequence[Scene], repertoire: Repertoire) -> Flags:
    """The classes that the labels show twice without a pause, which must therefore be counted and never joined."""
    repeated = np.zeros(repertoire.classes, bool)
    for before, after in (pair for scene in scenes for pair in pairwise(scene.spans)):
        if before.target == after.target and after.first - before.stop <= CONTINUATION_SECONDS * repertoire.rate:
            repeated[after.target] = True
    return repeated
