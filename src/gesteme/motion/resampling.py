"""From frames at any, uneven times to frames at one rate, and across the gaps in them."""

import numpy as np

from gesteme.arrays import Floats
from gesteme.errors import GestemeError
from gesteme.hmm.compiled import kernel


class Resampler:
    """Averages a signal over consecutive periods of `1 / rate`, counted from the first time that it is given.

    The signal runs straight from one frame to the next, so a slow input is interpolated and a fast one does not
    alias. A value is missing only where it is missing for a whole period. Input may come in pieces of any size.
    """

    def __init__(self, rate: float, width: int) -> None:
        self.rate = rate
        self.origin = np.nan
        self._position = 0.0  # of the latest frame, in periods since the origin
        self._latest = np.full(width, np.nan)
        self._sums = np.zeros((2, width))  # the integral over the unfinished period, and how much of it was seen

    def push(self, values: Floats, times: Floats) -> Floats:
        """Take `(frames, width)` values at times that never fall, and give the periods that they complete."""
        if values.shape != (len(times), len(self._latest)):
            raise GestemeError(f"expected {len(times)} frames of {len(self._latest)} values, not {values.shape}")
        if np.isnan(self.origin):
            self.origin = float(times[0])
        # Rounding lets a frame that is on a boundary but for floating point complete its period.
        positions = ((times - self.origin) * self.rate).round(6)
        done = np.empty((int(positions[-1]) - int(self._position), values.shape[1]))
        _integrate(
            np.require(values, np.float64, ("C", "W")), positions, self._position, self._latest, self._sums, done
        )
        self._position = float(positions[-1])
        return done

    def finish(self) -> Floats:
        """The unfinished last period, as `(1, width)`."""
        total, seen = self._sums
        return np.asarray(np.divide(total, seen, out=self._latest.copy(), where=seen > 0)[None])


def resample(values: Floats, times: Floats, rate: float) -> Floats:
    """`(frames, ...)` values at `rate`. Frame `k` of the result is the mean from `k / rate` to `(k + 1) / rate`."""
    flat = values.reshape(len(values), -1)
    resampler = Resampler(rate, flat.shape[1])
    return np.concatenate([resampler.push(flat, times), resampler.finish()]).reshape(-1, *values.shape[1:])


def bridge_gaps(values: Floats) -> Floats:
    """Interpolate missing values along the first axis, holding the ends. What was never seen stays missing."""
    missing = np.isnan(values.reshape(len(values), -1))
    if not missing.any():
        return values
    bridged = values.reshape(missing.shape).copy()
    for column in np.flatnonzero(missing.any(axis=0) & ~missing.all(axis=0)):
        lost, seen = np.flatnonzero(missing[:, column]), np.flatnonzero(~missing[:, column])
        bridged[lost, column] = np.interp(lost, seen, bridged[seen, column])
    return bridged.reshape(values.shape)


@kernel
def _integrate(values: Floats, positions: Floats, position: float, latest: Floats, sums: Floats, done: Floats) -> None:
    first_period = int(position)
    for frame in range(len(values)):
        begin, end = position, positions[frame]
        while position < end < first_period + len(done) + 1:
            boundary = int(position) + 1.0
            stop = min(end, boundary)
            share = (0.5 * (position + stop) - begin) / (end - begin)
            for column in range(len(latest)):
                before, after = latest[column], values[frame, column]
                value = before + share * (after - before)
                if np.isnan(value):
                    value = before if np.isnan(after) else after
                if not np.isnan(value):
                    sums[0, column] += (stop - position) * value
                    sums[1, column] += stop - position
            if stop == boundary:
                for column in range(len(latest)):
                    seen = sums[1, column]
                    done[int(position) - first_period, column] = sums[0, column] / seen if seen > 0 else np.nan
                    sums[0, column] = sums[1, column] = 0.0
            position = stop
        for column in range(len(latest)):
            latest[column] = values[frame, column]
