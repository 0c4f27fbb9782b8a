"""Gaussians with each kind of covariance: how it scores, accumulates, is estimated and is held above a floor."""

from functools import cached_property

import numpy as np

from gesteme.errors import GestemeError
from gesteme.hmm import checks
from gesteme.hmm.checks import Floats, Indices
from gesteme.hmm.counts import LEAST_COUNT
from gesteme.hmm.emissions import distances
from gesteme.hmm.emissions.cholesky import inverse_roots
from gesteme.hmm.emissions.distances import ROWS, by_lanes
from gesteme.hmm.emissions.gaps import LOG_2_PI, complete, rows_by_pattern
from gesteme.hmm.emissions.moments import NEGLIGIBLE, diagonal_moments, full_moments
from gesteme.hmm.threads import single_threaded_blas

Moments = tuple[Floats, Floats, Floats]

_NO_FRAMES, _UNIT_PRECISIONS = np.empty((0, 0)), np.empty((0, 0, 0))
_SMALLEST_VARIANCE = 1e-250
_ASYMMETRY = 1e-6
_CONDITION = 1e13  # The widest range of eigenvalues that survives being multiplied out and factored again.


class Diagonal:
    """`covariances` are (states, d) variances."""

    def __init__(self, means: Floats, covariances: Floats) -> None:
        if covariances.min() < _SMALLEST_VARIANCE:
            state = covariances.min(axis=1).argmin()
            raise GestemeError(f"covariances: number {state} has a variance of zero or less; give positive variances")
        self.means, self.covariances = means.copy(), covariances
        self._log_peaks = -(LOG_2_PI + np.log(covariances)) / 2
        self._lanes = by_lanes(means), by_lanes(1 / covariances)
        self._peaks = by_lanes(self._log_peaks.sum(axis=1, keepdims=True))

    def score(self, frames: Floats) -> tuple[Floats, bool]:
        """The log densities, and whether the frames are known to be complete."""
        table = np.empty((len(frames), len(self.means)))
        if distances.diagonal_scores(frames, *self._lanes, self._peaks, table):
            return table, True
        checks.refuse_infinite(frames)
        rows = np.flatnonzero(np.isnan(table[:, 0]))
        marginal = np.empty((len(rows), len(self.means)))
        distances.diagonal_scores_with_gaps(frames[rows], *self._lanes, self._peaks_by_dimension, marginal)
        table[rows] = marginal
        return table, False

    def moments(self, frames: Floats, whole: bool, posteriors: Floats) -> Moments:
        return diagonal_moments(frames, posteriors, self.means)

    def estimate(self, counts: Floats, shifts: Floats, second: Floats) -> Floats:
        """The likeliest covariances, given that the means move by `shifts` (zero, or their likeliest)."""
        return np.where(counts > LEAST_COUNT, second / np.maximum(counts, LEAST_COUNT) - shifts**2, self.covariances)

    @staticmethod
    def floored(covariances: Floats, floor: Floats) -> Floats:
        return np.maximum(covariances, floor)

    def colour(self, noise: Floats, states: Indices) -> Floats:
        """Turn standard normal noise into that of `states`."""
        return noise * np.sqrt(self.covariances[states])

    @property
    def free_parameters(self) -> int:
        return self.covariances.size

    @cached_property
    def _peaks_by_dimension(self) -> Floats:
        return by_lanes(self._log_peaks)


class Full:
    """`covariances` are (states, d, d)."""

    def __init__(self, means: Floats, covariances: Floats) -> None:
        roots, log_determinants = inverse_roots(covariances)
        variances = covariances.diagonal(axis1=1, axis2=2)
        usable = np.isfinite(log_determinants) & (variances.min(axis=1) >= _SMALLEST_VARIANCE)
        if usable.all():
            sizes = np.sqrt(variances)
            asymmetry = np.abs(covariances - covariances.mT) > _ASYMMETRY * sizes[:, :, None] * sizes[:, None, :]
            usable = ~asymmetry.any(axis=(1, 2))
        if not usable.all():
            raise GestemeError(
                f"covariances: number {usable.argmin()} is not symmetric and positive definite; "
                "symmetrise it, or add a little to its diagonal"
            )
        self.means, self.covariances = means.copy(), covariances
        size = means.shape[1]
        padding = -size % ROWS
        self._whiteners = np.zeros((len(roots), padding + size, padding + size))
        self._roots = self._whiteners[:, padding:, padding:]
        self._roots[:] = roots
        self._peaks = -(size * LOG_2_PI + log_determinants) / 2

    def score(self, frames: Floats) -> tuple[Floats, bool]:
        """The log densities, and whether the frames are known to be complete."""
        table, ordinary = self._score_whole(frames)
        if not ordinary:
            checks.refuse_infinite(frames)
            rows, runs = rows_by_pattern(frames)
            if len(rows):
                table[rows] = self._score_gaps(frames[rows], runs)
                table[np.isnan(frames).all(axis=1)] = 0.0
            table[np.isnan(table)] = -np.inf  # A distance that overflowed.
        return table, ordinary

    def moments(self, frames: Floats, whole: bool, posteriors: Floats) -> Moments:
        """A missing value counts with its conditional mean and covariance, as EM prescribes."""
        shared = len(self.covariances) < len(self.means)
        if whole:
            return full_moments(frames, posteriors, self.means, shared)
        observed = ~np.isnan(frames)
        rows = rows_by_pattern(frames)[0]
        rows = rows[observed[rows].any(axis=1)]  # An empty frame says nothing, and would only slow convergence.
        counts, first, second = full_moments(
            frames, posteriors * observed.all(axis=1, keepdims=True), self.means, shared
        )
        matters = posteriors[rows] > NEGLIGIBLE
        for state in np.flatnonzero(matters.any(axis=0)):
            chosen, matrix = rows[matters[:, state]], 0 if shared else state
            weights = posteriors[chosen, state]
            filled = complete(frames[chosen], self.means[state], self._precisions[matrix], weights)
            added = full_moments(filled.frames, weights[:, None], self.means[state : state + 1], shared)
            counts[state] += added[0][0]
            first[state] += added[1][0]
            second[matrix] += added[2][0] + filled.uncertainty
        return counts, first, second

    def estimate(self, counts: Floats, shifts: Floats, second: Floats) -> Floats:
        """The likeliest covariances, given that the means move by `shifts` (zero, or their likeliest)."""
        counts = counts[:, :, None]
        likeliest = second / np.maximum(counts, LEAST_COUNT) - shifts[:, :, None] * shifts[:, None, :]
        return np.where(counts > LEAST_COUNT, _mirrored(likeliest), self.covariances)

    @staticmethod
    def floored(covariances: Floats, floor: Floats) -> Floats:
        """Raise eigenvalues to one in units of the floor: the likeliest matrix that is nowhere narrower than it."""
        room = covariances - np.diag(floor)
        np.einsum("sii->si", room)[:] *= 1 - 1 / _CONDITION
        narrow = np.isnan(inverse_roots(room)[1])
        if not narrow.any():
            return covariances
        units = np.outer(np.sqrt(floor), np.sqrt(floor))
        with single_threaded_blas():
            values, vectors = np.linalg.eigh(covariances[narrow] / units)
            values = np.maximum(values, np.maximum(values[:, -1:] / _CONDITION, 1))
            covariances = covariances.copy()
            covariances[narrow] = _mirrored(vectors * values[:, None, :] @ vectors.mT) * units
        return covariances

    def colour(self, noise: Floats, states: Indices) -> Floats:
        """Turn standard normal noise into that of `states`."""
        matrices = states % len(self.covariances)
        for matrix in np.unique(matrices):
            chosen = matrices == matrix
            noise[chosen] = noise[chosen] @ np.linalg.cholesky(self.covariances[matrix]).T
        return noise

    @property
    def free_parameters(self) -> int:
        count, size, _ = self.covariances.shape
        return int(count * size * (size + 1) // 2)

    @cached_property
    def _precisions(self) -> Floats:
        with single_threaded_blas():
            return self._roots.mT @ self._roots

    def _score_under(
        self, frames: Floats, means: Floats, matrices: slice, whitened: Floats = _NO_FRAMES
    ) -> tuple[Floats, bool]:
        table, work = np.empty((len(frames), len(means))), distances.tile_work(self._whiteners)
        whiteners, peaks = self._whiteners[matrices], self._peaks[matrices]
        return table, distances.full_scores(frames, means, whiteners, peaks, work, table, whitened)

    def _score_whole(self, frames: Floats) -> tuple[Floats, bool]:
        return self._score_under(frames, self.means, slice(None))

    def _score_gaps(self, frames: Floats, runs: Indices) -> Floats:
        table = np.empty((len(frames), len(self.means)))
        for state, mean in enumerate(self.means):
            filled = complete(frames, mean, self._precisions[state])
            scores = self._score_under(filled.frames, mean[None], slice(state, state + 1))[0]
            table[:, state] = scores[:, 0] + filled.corrections
        return table


class Tied(Full):
    """`covariances` is (1, d, d). A frame is whitened once, and then each state costs only a plain distance."""

    def __init__(self, means: Floats, covariances: Floats) -> None:
        super().__init__(means, covariances)
        # The median, because a state that has run off after an outlier must not cost the others their digits.
        self._centre = np.sort(means, axis=0)[None, len(means) // 2].copy()
        self._white_means = by_lanes(self._whiten(self.means))
        self._state_peaks = by_lanes(np.full((len(means), 1), self._peaks[0]))

    def estimate(self, counts: Floats, shifts: Floats, second: Floats) -> Floats:
        if counts.sum() <= LEAST_COUNT:
            return self.covariances
        return _mirrored((second - np.einsum("si,sj->ij", counts * shifts, shifts)) / counts.sum())

    def _whiten(self, frames: Floats) -> Floats:
        whitened = np.empty(frames.shape)
        self._score_under(frames, self._centre, slice(None), whitened)
        return whitened

    def _score_white(self, whitened: Floats, white_means: Floats) -> tuple[Floats, bool]:
        table = np.empty((len(whitened), len(self.means)))
        return table, distances.diagonal_scores(whitened, white_means, _UNIT_PRECISIONS, self._state_peaks, table)

    def _score_whole(self, frames: Floats) -> tuple[Floats, bool]:
        return self._score_white(self._whiten(frames), self._white_means)

    def _score_gaps(self, frames: Floats, runs: Indices) -> Floats:
        # Completion is linear, so the frames and the means can each be completed about the centre.
        tables, states = [], len(self.means)
        for run in np.split(frames, runs[1:]):
            means = np.where(np.isnan(run[0]), np.nan, self.means)
            filled = complete(np.concatenate([means, run]), self._centre[0], self._precisions[0])
            whitened = self._whiten(filled.frames)
            tables.append(self._score_white(whitened[states:], by_lanes(whitened[:states]))[0] + filled.corrections[0])
        return np.concatenate(tables)


def _mirrored(matrices: Floats) -> Floats:
    """Symmetric matrices from their lower halves."""
    return np.where(np.tri(matrices.shape[-1], dtype=bool), matrices, matrices.mT)
