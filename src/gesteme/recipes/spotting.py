"""Training the spotter: a chain of states for each class, scored by one network, in a loop through background."""

from collections.abc import Sequence

import numpy as np

from gesteme.arrays import Flags, Floats, Integers
from gesteme.features import Affine, Pipeline
from gesteme.features.history import Changes
from gesteme.features.network import NetworkScores
from gesteme.model.chains import chain, looped
from gesteme.model.spotter import Spotter
from gesteme.recipes.lesson import NOTHING, Scene
from gesteme.recipes.network import fit_network
from gesteme.recipes.projections import principal_components
from gesteme.recipes.repertoire import Repertoire

_DELAY_SECONDS = 0.1
_LAG_SECONDS = (0.13, 0.27, 0.53, 1.07, 2.0, 4.0)
_STATE_SECONDS = 0.2
_STATES = 3, 15
_PENALTY = 4.0
# The rest just after a gesture looks much like its end. Unless it is stressed, events end and arrive late.
_AFTERMATH_SECONDS, _AFTERMATH_STRESS = 0.5, 13.0
_STILL_AXES, _MOVING_AXES = 32, 20
_MOST_FRAMES = 120_000


class SpotterTrainer:
    """Holds what all spotters for one lesson share: the features in front of the network, and the graph behind it."""

    def __init__(self, repertoire: Repertoire, open_ended: Flags) -> None:
        self._rate, self._lengths, self._open_ended = repertoire.rate, repertoire.lengths, open_ended
        self._durations = repertoire.durations
        seconds = np.array([np.median(lengths) for lengths in self._lengths]) / self._rate
        self._sizes = np.clip(np.round(seconds / _STATE_SECONDS), *_STATES).astype(int)
        self._first_columns = 1 + np.cumsum(self._sizes) - self._sizes
        compress, still = _compression(repertoire)
        # Gestures far slower than a person's usual ones get a slower clock.
        pace = max(1.0, float(np.median(seconds)) / 5)
        lags = tuple(max(1, round(lag * pace * self._rate)) for lag in _LAG_SECONDS)
        self._changes = Changes(still, repertoire.moves, lags)
        self._context = Pipeline((compress, self._changes))

    def fit(self, scenes: Sequence[Scene], steps: int, rng: np.random.Generator) -> Spotter:
        """`scenes` hold the classifier's vectors."""
        share = _MOST_FRAMES / sum(len(scene.frames) for scene in scenes)
        inputs, states, stresses = [], [], []
        for scene in scenes:
            columns = self._columns_of(scene)
            kept = (columns >= 0) & (rng.random(len(columns)) < share)
            inputs.append(self._context(scene.frames)[kept])
            states.append(columns[kept])
            stresses.append(self._stress_of(scene)[kept])
        frames = np.concatenate(inputs)
        mean, spread = frames.mean(axis=0), self._block_spreads(frames[::4])
        frames -= mean
        frames /= spread
        network = fit_network(
            frames, np.concatenate(states), np.concatenate(stresses), 1 + self._sizes.sum(), steps, rng
        )
        matrix = network.hidden.matrix / spread[:, None]
        return self._spotter(NetworkScores(Affine(matrix, network.hidden.offset - mean @ matrix), network.output))

    def _columns_of(self, scene: Scene) -> Integers:
        """Each frame's column of the table, dividing gestures evenly among their states; -1 to learn nothing."""
        columns = np.where(scene.targets == NOTHING, 0, -1)
        for first, stop, target, _ in scene.spans:
            columns[first:stop] = self._first_columns[target] + np.arange(stop - first) * self._sizes[target] // (
                stop - first
            )
        return columns

    def _stress_of(self, scene: Scene) -> Floats:
        stress = np.ones(len(scene.targets))
        for span in scene.spans:
            stress[span.stop : span.stop + round(_AFTERMATH_SECONDS * self._rate)] = _AFTERMATH_STRESS
        return np.where(scene.targets == NOTHING, stress, 1)

    def _block_spreads(self, frames: Floats) -> Floats:
        """One spread for the pose and one for each lag, so that minor directions stay minor."""
        width = (frames.shape[1] - self._changes.still) // (len(self._changes.lags) + 1)
        blocks = np.split(frames.var(axis=0), range(self._changes.still, frames.shape[1], width))
        return np.concatenate([np.full_like(block, np.sqrt(block.mean()) or 1) for block in blocks if len(block)])

    def _spotter(self, network: NetworkScores) -> Spotter:
        graph = looped(
            [chain(size, each.mean()) for size, each in zip(self._sizes, self._lengths, strict=True)],
            _PENALTY,
        )
        columns, owners, progress = [0], [-1], [0.0]
        for target, (first, size) in enumerate(zip(self._first_columns, self._sizes, strict=True)):
            columns += [*range(first, first + size), first + size - 1]
            owners += [target] * (size + 1)
            progress += [*((np.arange(size) + 0.5) / size), 1.0]
        arrays = np.array(columns), np.array(owners), np.array(progress), self._durations, self._open_ended
        return Spotter(self._context.then(network), graph, *arrays, max(1, int(_DELAY_SECONDS * self._rate)))


def _compression(repertoire: Repertoire) -> tuple[Affine, int]:
    """A map to a few axes of posture, a few of position and the root's move; and how many are of posture."""
    vectors, bones, moves = repertoire.sample, repertoire.bones, repertoire.moves
    width = vectors.shape[1]
    posture, position = (slice(0, width),) * 2 if bones is None else (slice(0, 3 * bones), slice(3 * bones, width - 3))
    blocks = [_main_axes(vectors, posture, _STILL_AXES), _main_axes(vectors, position, _MOVING_AXES)]
    travel = 2.0 if bones else 1 / (10 * vectors[:, -3:].std() or 1)
    matrix = np.concatenate([*blocks, travel * np.eye(width)[:, width - moves :]], axis=1)
    offset = -vectors.mean(axis=0) @ matrix
    offset[len(offset) - moves :] = 0
    return Affine(matrix, offset), blocks[0].shape[1]


def _main_axes(vectors: Floats, columns: slice, count: int) -> Floats:
    """Principal axes of some columns, a little whitened, with a mean variance of one."""
    part = vectors[:, columns]
    if not part.size or not part.var(axis=0).any():
        return np.eye(vectors.shape[1])[:, columns][:, :count]
    components = principal_components(part)
    axes = components.axes[:, :count] / (components.shares[:count] + 1e-4) ** 0.2
    matrix = np.zeros((vectors.shape[1], axes.shape[1]))
    matrix[columns] = axes / np.sqrt((part @ axes).var(axis=0).mean())
    return matrix
