"""Training the default classifier, on any features that give one vector a frame."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.linalg import solve
from scipy.sparse import csr_array
from scipy.spatial.distance import pdist, squareform
from sklearn.utils.extmath import randomized_svd

from gesteme.arrays import Flags, Floats, Integers
from gesteme.features import Affine, Pipeline
from gesteme.features.sketch import FRAMES, ChannelSketcher, PoseSketcher, Sketcher, StillSketcher
from gesteme.features.summary import Summarizer
from gesteme.hmm import viterbi
from gesteme.model.chains import chain
from gesteme.model.ensemble import CHAIN_STATES, Ensemble
from gesteme.recipes.lesson import Lesson
from gesteme.recipes.ridge import fit_class_ridge

_DIMENSIONS = 64
_SAMPLE = 600
_WIDEST_EXACT = 2000  # All the eigenvectors take a time that grows with the cube of the columns.
_SHRINKAGE = 0.3
_ALIGNMENTS = 2
# In mean bones. Without these, what hardly moves would have its jitter blown up into movement.
_LEAST_SPEED = 0.02
_LEAST_SPREAD = 0.1
_STILL_VARIANCE = 0.02
_STILLS_TOLD_APART = 0.85


class PoseColumns(NamedTuple):
    """Says that features end in `NormalPose`, whose triples swap places as `opposites` says in a mirror, if known."""

    bones: int
    opposites: Integers | None


def fit_ensemble(lesson: Lesson, features: Pipeline, pose: PoseColumns | None = None) -> Ensemble:
    """`features` give one vector a frame, in columns of comparable scale."""
    vectors = [features(example) for example in lesson.examples]
    summarizer = fit_summarizer(vectors, lesson.targets, lesson.intake.rate, pose)
    sketches = summarizer.sketches(vectors)
    del vectors  # They are the largest thing held, and the regression needs the room.
    ridge = fit_class_ridge(summarizer.summaries(sketches), lesson.targets)
    return Ensemble(features, summarizer, ridge, _fit_chains(sketches, lesson.targets))


def fit_summarizer(
    vectors: Sequence[Floats], targets: Integers, rate: float, pose: PoseColumns | None = None
) -> Summarizer:
    """Give each block of the sketches the same weight per column, and keep the directions in which they vary most."""
    rows = np.random.default_rng(0).permutation(len(vectors))[:_SAMPLE]
    sample = [vectors[row] for row in rows.tolist()]
    sketcher: Sketcher = ChannelSketcher(rate)
    if _are_still(sample, targets[rows], pose):
        sketcher = StillSketcher(rate, pose.bones if pose else None)
    elif pose:
        raw = PoseSketcher(rate, pose.bones, 1.0)
        speed = float(np.sqrt(np.mean(raw.velocities(sample[::4]) ** 2)))
        sketcher = replace(raw, speed=max(speed, _LEAST_SPEED if pose.bones else 0) or 1.0)
    blocks = [block.reshape(-1, block.shape[2]) for block in sketcher(sample) if block.size]
    least = _LEAST_SPREAD if pose and pose.bones else 0.0
    spreads = [np.full(block.shape[1], max(np.sqrt(block.var(axis=0).mean()), least) or 1.0) for block in blocks]
    frames, spread = np.concatenate(blocks, axis=1), np.concatenate(spreads)
    mirror = _mirror_matrix(pose.opposites) if pose and pose.opposites is not None else None
    mean = frames.mean(axis=0)
    if mirror is not None:
        mirror = mirror[: len(mean), : len(mean)]
        mean = (mean + mean @ mirror) / 2
    frames = ((frames - mean) / spread).astype(np.float32)
    axes, odd = _main_axes(frames, mirror)
    matrix = axes / spread[:, None]
    return Summarizer(sketcher, Affine(matrix.astype(np.float32), (-mean @ matrix).astype(np.float32)), odd)


def _are_still(clips: Sequence[Floats], targets: Integers, pose: PoseColumns | None) -> bool:
    """Whether hardly any clip moves, and the clips' mean poses are enough to tell the classes apart."""
    paths = [np.nan_to_num(clip) for clip in clips]
    if pose:
        paths = [np.concatenate([path[:, :-3], np.cumsum(path[:, -3:], axis=0)], axis=1) for path in paths]
    means = np.array([path.mean(axis=0) for path in paths])
    within = np.quantile([path.var(axis=0).mean() for path in paths], 0.95)
    if not within or within > _STILL_VARIANCE * means.var(axis=0).mean():
        return not within
    distances = squareform(pdist(means)) + np.diag(np.full(len(means), np.inf))
    return bool(np.mean(targets[distances.argmin(axis=1)] == targets) >= _STILLS_TOLD_APART)


def _mirror_matrix(opposites: Integers) -> Floats:
    """Mirrors a pose sketch: the pose's triples, then the root's path."""
    return np.kron(np.eye(len(opposites) + 1)[[*opposites, len(opposites)]], np.diag([-1.0, 1.0, 1.0]))


def _main_axes(frames: Floats, mirror: Floats | None) -> tuple[Floats, Flags]:
    """Principal axes, scaled to a mean variance of one. A mirror leaves each as it is, or negates the odd ones."""
    if mirror is None and frames.shape[1] > _WIDEST_EXACT:
        _, sizes, rows = randomized_svd(frames, _DIMENSIONS, n_iter=4, random_state=0)
        variances, axes = sizes**2 / len(frames), rows.T
    else:
        covariance = (frames.T @ frames / len(frames)).astype(float)
        if mirror is not None:
            # The last term parts even from odd axes where their variances are equal.
            covariance = (covariance + mirror @ covariance @ mirror) / 2 + 1e-6 * mirror
        variances, axes = (part[..., -_DIMENSIONS:] for part in np.linalg.eigh(covariance))
    odd = np.zeros(len(variances), bool) if mirror is None else (axes * (mirror @ axes)).sum(axis=0) < 0
    return axes / np.sqrt(max(variances.mean(), 0.25)), odd


def _fit_chains(sketches: Floats, targets: Integers) -> Affine:
    """Segmental k-means for all classes' chains at once, with one shrunk covariance."""
    frames = sketches.reshape(-1, sketches.shape[2])
    moments = (frames.T @ frames).astype(float)
    first_state = np.repeat(targets * CHAIN_STATES, FRAMES)
    count = (targets.max() + 1) * CHAIN_STATES

    def estimate(steps: Integers) -> Affine:
        members = csr_array(
            (np.ones(len(frames), np.float32), (first_state + steps, np.arange(len(frames)))), (count, len(frames))
        )
        sizes = members.sum(axis=1)
        means = (members @ frames).astype(float) / np.maximum(sizes, 1)[:, None]
        within = (moments - (means.T * sizes) @ means) / len(frames)
        shrunk = (1 - _SHRINKAGE) * within + _SHRINKAGE * max(within.diagonal().mean(), 0.05) * np.eye(len(within))
        matrix = solve(shrunk, means.T, assume_a="pos")
        return Affine(matrix.astype(np.float32), -0.5 * (means.T * matrix).sum(axis=0))

    states = estimate(np.tile(np.arange(FRAMES) * CHAIN_STATES // FRAMES, len(sketches)))
    for _ in range(_ALIGNMENTS):
        own = np.empty((len(sketches), FRAMES, CHAIN_STATES))
        for target in range(targets.max() + 1):
            columns = slice(target * CHAIN_STATES, (target + 1) * CHAIN_STATES)
            own[targets == target] = sketches[targets == target] @ states.matrix[:, columns] + states.offset[columns]
        table = own.reshape(-1, CHAIN_STATES)
        states = estimate(viterbi(chain(CHAIN_STATES, FRAMES), table, np.full(len(sketches), FRAMES))[0])
    return states
