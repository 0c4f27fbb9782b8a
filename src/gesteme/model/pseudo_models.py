"""One pseudo-3D model for each class, all scored in one sweep."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gesteme.arrays import Floats, Integers
from gesteme.errors import GestemeError
from gesteme.features import Standardize
from gesteme.features.block_dct import BlockDCT
from gesteme.features.crops import Crop
from gesteme.hmm import Gaussian, Streams, kernel, map_blocks, thread_count
from gesteme.model.class_models import lengthened
from gesteme.model.classifier import Classifier
from gesteme.model.pseudo_hmm import PseudoHMM, flat_blocks

# Blocks overlap and frames repeat each other, so a clip counts as only so many independent blocks.
_INDEPENDENT_BLOCKS = 4.0


@dataclass(frozen=True, eq=False)
class PseudoModels(Classifier):
    """Scores a clip by nested Viterbi. `features` serve rejection and spotting only."""

    crop: Crop
    transform: BlockDCT
    scale: Standardize
    hmms: tuple[PseudoHMM, ...]

    def __post_init__(self) -> None:
        if len({hmm.shape for hmm in self.hmms}) != 1:
            raise GestemeError("the classes' models differ in shape; train them together")

    def blocks(self, frames: Floats) -> Floats:
        """What the models see of the intake's frames: `(frames, columns, blocks, d)`, long enough to have a path."""
        return scaled_blocks(self.transform(self.crop(frames)), self.scale, self.hmms[0].shape[0])

    def scores(self, clips: Sequence[Floats]) -> Floats:
        scores = np.empty((len(clips), len(self.hmms)))
        for row, frames in enumerate(clips):
            blocks = self.blocks(frames)
            scores[row] = self.log_likelihoods(blocks) * (_INDEPENDENT_BLOCKS / blocks[..., 0].size)
        return scores

    def align(self, frames: Floats, target: int) -> Integers:
        """The best alignment of the intake's frames with one class's model, as `PseudoHMM.align` gives it."""
        return self.hmms[target].align(self.blocks(frames))

    def log_likelihoods(self, blocks: Floats) -> Floats:
        """What each model's `score` gives, in single precision, with all classes and superstates side by side."""
        superstates, across, down = self.hmms[0].shape
        in_time, sideways, downward = self._transitions

        def score_frame(frame: Floats) -> Floats:
            columns = _best_walks(self._emissions(frame).reshape(*frame.shape[:2], down, -1), downward)
            return _best_walks(columns.reshape(1, len(frame), across, -1), sideways).reshape(superstates, -1)

        runs = map_blocks(lambda run: [score_frame(frame) for frame in run], np.array_split(blocks, thread_count()))
        frames = np.array([[frame for run in runs for frame in run]], np.float64)
        return np.asarray(_best_walks(frames, in_time)[0])

    def _emissions(self, frame: Floats) -> Floats:
        """`(blocks, down * across * superstates * classes)` log densities."""
        if self._quadratic is None:
            return self._side_by_side([hmm.emission.score(flat_blocks([frame])) for hmm in self.hmms])
        flat = frame.reshape(-1, frame.shape[-1])
        return np.concatenate([flat, flat**2, np.ones_like(flat[:, :1])], axis=1, dtype=np.float32) @ self._quadratic

    @cached_property
    def _quadratic(self) -> Floats | None:
        """Without mixtures, every log density is linear in `[x, x^2, 1]`: this is the matrix."""
        matrices = []
        for streams in (hmm.emission for hmm in self.hmms):
            if not isinstance(streams, Streams):
                return None
            matrix = np.zeros((2 * streams.dimensions + 1, streams.states))
            for part, weight, (first, stop) in zip(streams.emissions, streams.weights, streams.columns, strict=True):
                if not isinstance(part, Gaussian) or part.covariances.ndim != 2:
                    return None
                means, variances = part.means.T, part.covariances.T
                matrix[first:stop] += weight * means / variances
                matrix[streams.dimensions :][first:stop] -= weight / 2 / variances
                matrix[-1] -= weight / 2 * (means**2 / variances + np.log(2 * np.pi * variances)).sum(axis=0)
            matrices.append(matrix)
        return self._side_by_side(matrices)

    def _side_by_side(self, tables: Sequence[Floats]) -> Floats:
        """Each class's `(rows, states)` as one table, ordered so that the chains of a level are neighbours."""
        stacked = np.stack(tables).reshape(len(tables), -1, *self.hmms[0].shape).transpose(1, 4, 3, 2, 0)
        return np.ascontiguousarray(stacked, np.float32).reshape(len(stacked), -1)

    @cached_property
    def _transitions(self) -> list[Floats]:
        """For each level, `(2, states, chains)` log probabilities of staying and of leaving."""
        levels = []
        for level, precision in enumerate((np.float64, np.float32, np.float32)):
            stay = np.stack([hmm.stays[level] for hmm in self.hmms]).T
            levels.append(np.ascontiguousarray(np.log([stay, 1 - stay]), precision).reshape(2, len(stay), -1))
        return levels


def scaled_blocks(blocks: Floats, scale: Standardize, superstates: int) -> Floats:
    """Blocks as z-scores. A clip with fewer frames than `superstates` is slowed down."""
    return lengthened(scale(blocks.reshape(-1, blocks.shape[-1])).reshape(blocks.shape), superstates)


def _best_walks(table: Floats, transitions: Floats) -> Floats:
    """From `(sequences, steps, states, chains)` scores, each chain's best walk from end to end through each."""
    best = np.empty((len(table), *table.shape[2:]), table.dtype)
    _walk(table, transitions[0], transitions[1], best)
    return np.asarray(best[:, -1] + transitions[1, -1])


@kernel(_nrt=False, fastmath={"nnan", "nsz"})
def _walk(table: Floats, stay: Floats, leave: Floats, best: Floats) -> None:
    """The engine's Viterbi walks one graph at a time; this one walks hundreds of like chains in vector lanes."""
    sequences, steps, states, chains = table.shape
    for sequence in range(sequences):
        for state in range(states):
            for chain in range(chains):
                best[sequence, state, chain] = -np.inf if state else table[sequence, 0, 0, chain]
        first = best[sequence, 0]
        for step in range(1, steps):
            # Only states that have been reached, and from which the end can still be.
            for state in range(min(step, states - 1), max(0, states - 1 - steps + step), -1):
                here, before, emitted = best[sequence, state], best[sequence, state - 1], table[sequence, step, state]
                staying, entering = stay[state], leave[state - 1]
                for chain in range(chains):
                    here[chain] = max(here[chain] + staying[chain], before[chain] + entering[chain]) + emitted[chain]
            for chain in range(chains):
                first[chain] += stay[0, chain] + table[sequence, step, 0, chain]
