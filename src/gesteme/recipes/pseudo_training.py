"""Training a pseudo-3D model: an even start, then segmental k-means or Baum-Welch."""

from collections.abc import Iterator, Sequence
from functools import reduce

import numpy as np

from gesteme.arrays import Floats, Integers
from gesteme.hmm import Emission, Gaussian, GaussianMixture, Streams, kmeans
from gesteme.hmm.emissions.base import Statistics, add
from gesteme.model.pseudo_hmm import PseudoHMM, flat_blocks

# Two takes cannot show that a state never lasts longer, or is never left.
_LEAST_PROBABILITY = 0.01
_BATCH_BLOCKS = 2**13
_EVERYTHING = frozenset({"weights", "means", "covariances"})


def even_start(
    clips: Sequence[Floats],
    shape: tuple[int, int, int],
    weights: Sequence[float],
    components: int,
    floor: float,
    seed: int,
) -> PseudoHMM:
    """The model that cutting each clip into equal parts gives, with one stream of equal width for each weight."""
    labels = np.concatenate([_even_states(clip.shape[:3], shape) for clip in clips])
    streams = np.split(flat_blocks(clips), len(weights), axis=1)
    emissions = [_first_emission(stream, labels, int(np.prod(shape)), components, floor, seed) for stream in streams]
    sizes = np.mean([clip.shape[:3] for clip in clips], axis=0)
    stays = (np.full(shape[: level + 1], _bounded(1 - shape[level] / sizes[level])) for level in range(3))
    return PseudoHMM(Streams(emissions, weights), tuple(stays))


def reestimate(hmm: PseudoHMM, clips: Sequence[Floats], floor: float, *, best: bool) -> tuple[PseudoHMM, float]:
    """One round of segmental k-means (`best`) or Baum-Welch, and the clips' log-likelihood before it."""

    def statistics(batch: list[Floats]) -> Statistics:
        table, accumulate = hmm.emission.expect(flat_blocks(batch))
        expected = hmm.expect(batch, table, best=best)
        return expected.scores.sum(), expected.visits, accumulate(expected.shares)

    score, visits, emitted = reduce(add, map(statistics, _batches(clips)))
    # Each state is left once whenever its chain is walked, and the level above says how often that is.
    walks = (np.array(len(clips)), *visits[:2])
    stays = tuple(_bounded(1 - walked[..., None] / steps) for walked, steps in zip(walks, visits, strict=True))
    emission = hmm.emission.update(emitted, np.full(hmm.emission.dimensions, floor), _EVERYTHING)
    return PseudoHMM(emission, stays), float(score)


def _even_states(sizes: tuple[int, ...], shape: tuple[int, int, int]) -> Integers:
    parts = [(2 * np.arange(size) + 1) * states // (2 * size) for size, states in zip(sizes, shape, strict=True)]
    return np.ravel_multi_index(np.ix_(*parts), shape).ravel()


def _first_emission(
    blocks: Floats, labels: Integers, states: int, components: int, floor: float, seed: int
) -> Emission:
    floors = np.full(blocks.shape[1], floor)
    if components > 1:
        labels = labels.copy()
        for state, members in enumerate([np.flatnonzero(labels == state) for state in range(states)]):
            labels[members] = kmeans(blocks[members], components, seed) * states + state
    gaussians = Gaussian.from_labels(blocks, labels, states=states * components, covariance="diagonal", floor=floors)
    if components == 1:
        return gaussians
    counts = np.bincount(labels, minlength=states * components).reshape(components, states).T + 1.0
    return GaussianMixture.from_gaussians(counts / counts.sum(axis=1, keepdims=True), gaussians)


def _bounded(stay: Floats) -> Floats:
    return np.clip(stay, _LEAST_PROBABILITY, 1 - _LEAST_PROBABILITY)


def _batches(clips: Sequence[Floats]) -> Iterator[list[Floats]]:
    """Runs of clips that are worth one call, yet whose score table stays small."""
    batch: list[Floats] = []
    for number, clip in enumerate(clips, 1):
        batch.append(clip)
        if number == len(clips) or sum(member[..., 0].size for member in batch) >= _BATCH_BLOCKS:
            yield batch
            batch = []
