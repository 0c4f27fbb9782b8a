"""Numbers over time: the points of a skeleton, or the channels of a sensor."""

from collections import Counter
from collections.abc import Sequence
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from gesteme.arrays import Floats
from gesteme.errors import GestemeError
from gesteme.motion.excerpt import Excerpt
from gesteme.motion.layout import Layout, layout_of

DEFAULT_RATE = 30.0
# Times are often written to the millisecond or summed in floating point; a frame on a boundary must not hop over it.
_TIME_SLACK = 1e-7


class Recording:
    """Frames of `(points, 2 or 3)` coordinates or of `(channels,)` values, with NaN where a value is missing.

    `times` are seconds and never fall; without them frames are `1 / rate` apart. `names` name the points or channels.
    """

    def __init__(
        self,
        values: ArrayLike,
        times: ArrayLike | None = None,
        names: Sequence[str] | None = None,
        *,
        rate: float = DEFAULT_RATE,
        source: str = "",
        excerpt: Excerpt | None = None,
    ) -> None:
        self.source = source
        self.excerpt = excerpt
        self.values = self._checked_values(values)
        if not 0 < rate < np.inf:
            raise self.error(f"the rate must be a positive number of frames a second, not {rate}")
        self.times = np.arange(len(self.values)) / rate if times is None else self._checked_times(times)
        self.names = numbered_names(self.values.shape[1]) if names is None else self._checked_names(names)

    def __len__(self) -> int:
        return len(self.values)

    def __repr__(self) -> str:
        parts = "points" if self.has_points else "channels"
        return f"<Recording of {len(self.names)} {parts}, {len(self)} frames, {self.duration:.3g} s>"

    @property
    def has_points(self) -> bool:
        return self.values.ndim == 3

    @property
    def layout(self) -> Layout:
        """The roles of the points."""
        return layout_of(self.names)

    @property
    def kind(self) -> str:
        """One of "body", "hand", "points" and "channels"."""
        return self.layout.kind if self.has_points else "channels"

    @property
    def rate(self) -> float:
        """Frames a second, from the median interval."""
        intervals = np.diff(self.times)
        intervals = intervals[intervals > 0]
        return 1 / float(np.median(intervals)) if len(intervals) else DEFAULT_RATE

    @property
    def duration(self) -> float:
        """Seconds from the first frame to the end of the last."""
        return float(self.times[-1] - self.times[0]) + 1 / self.rate

    @property
    def missing_share(self) -> float:
        return float(np.isnan(self.values).mean())

    def cut(self, start: float, end: float, excerpt: Excerpt | None = None) -> Self:
        """The frames with `start <= time < end`, in seconds from the first frame, on a clock that starts at zero."""
        first, stop = np.searchsorted(self.times, self.times[0] + np.array([start, end]) - _TIME_SLACK)
        if first >= stop:
            raise self.error(f"no frame lies between {start:g} s and {end:g} s; it lasts {self.duration:g} s")
        # A part of checked frames needs no second check, and shares their memory.
        part = object.__new__(type(self))
        part.source, part.names, part.excerpt = self.source, self.names, excerpt
        part.values, part.times = self.values[first:stop], self.times[first:stop] - self.times[first]
        return part

    def error(self, message: str) -> GestemeError:
        """An error that names this recording's file."""
        return GestemeError(f"{self.source}: {message}" if self.source else message)

    def _checked_values(self, values: ArrayLike) -> Floats:
        try:
            array = np.asarray(values, dtype=np.float64)
        except (TypeError, ValueError) as error:
            raise self.error(f"values must be a regular array of numbers ({error})") from error
        if not (array.ndim == 2 or (array.ndim == 3 and array.shape[2] in (2, 3))):
            raise self.error(f"values must be (frames, channels) or (frames, points, 2 or 3), not {array.shape}")
        if array.size == 0:
            raise self.error(f"there are no values: the shape is {array.shape}")
        if np.isinf(array).any():
            frame = np.argwhere(np.isinf(array))[0, 0]
            raise self.error(f"frame {frame} holds an infinite value; leave it empty (NaN) if it is missing")
        return array

    def _checked_times(self, times: ArrayLike) -> Floats:
        array = np.asarray(times, dtype=np.float64)
        if array.shape != (len(self.values),):
            raise self.error(f"{len(self.values)} frames need as many times, not an array of shape {array.shape}")
        if not np.isfinite(array).all():
            raise self.error(f"frame {np.argmin(np.isfinite(array))} has no time; give every frame one")
        falls = np.flatnonzero(array[1:] < array[:-1])
        if len(falls):
            raise self.error(f"time goes back at frame {falls[0] + 1}; sort the frames, or split the recording there")
        return array

    def _checked_names(self, names: Sequence[str]) -> tuple[str, ...]:
        checked = tuple(map(str, names))
        if len(checked) != self.values.shape[1]:
            raise self.error(f"{self.values.shape[1]} points or channels need as many names, not {len(checked)}")
        if len(set(checked)) < len(checked):
            raise self.error(f"the name {Counter(checked).most_common(1)[0][0]!r} is used twice; rename one")
        return checked


def numbered_names(count: int) -> tuple[str, ...]:
    """The names of points or channels that were given none."""
    return tuple(map(str, range(count)))
