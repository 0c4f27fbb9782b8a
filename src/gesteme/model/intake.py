"""The door of a model: whatever comes in leaves it with the model's own columns, axes and rate."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gesteme.arrays import Floats, Integers
from gesteme.errors import GestemeError
from gesteme.model.clips import ClipLike, as_recording
from gesteme.motion import Recording, layout_of
from gesteme.motion.axes import ever_upright, up_axis, upright
from gesteme.motion.recording import numbered_names
from gesteme.motion.resampling import Resampler, bridge_gaps
from gesteme.storage import Storable

MAX_CLIP_SECONDS = 3600.0
MAX_RATE = 1000.0
_PIECE_FRAMES = 4096

__all__ = ["MAX_CLIP_SECONDS", "ClipLike", "Intake", "SignalIntake"]


@dataclass(frozen=True, eq=False)
class Intake(Storable, ABC):
    """Turns clips and live frames into frames at `rate`."""

    rate: float

    def __post_init__(self) -> None:
        if not 0 < self.rate <= MAX_RATE:
            raise GestemeError(f"a model cannot work at {self.rate:g} frames a second; check the unit of the times")

    @property
    @abstractmethod
    def shape(self) -> tuple[int, ...]:
        """The shape of one frame that leaves the intake."""

    @abstractmethod
    def describe(self) -> dict[str, Any]:
        """What it expects, as plain data with at least a "kind"."""

    @abstractmethod
    def pieces(self, clip: ClipLike) -> Iterator[tuple[Floats, Floats]]:
        """A clip as consecutive `(frames, *shape)` values and their times, not yet resampled."""

    @abstractmethod
    def door(self, names: Sequence[str] | None) -> Callable[[ArrayLike], Floats]:
        """A function from one live frame, whose columns have these names, to `(1, *shape)` values."""

    @property
    def signals(self) -> "SignalIntake | None":
        """What takes points or channels; None if only pictures will do."""
        return None

    def resampler(self) -> Resampler:
        return Resampler(self.rate, int(np.prod(self.shape)))

    def frames(self, clip: ClipLike, longest: float = MAX_CLIP_SECONDS) -> Floats:
        """A whole clip at `rate`, with its gaps bridged. What it never shows stays missing."""
        resampler, done = self.resampler(), []
        for values, times in self.pieces(clip):
            if times[-1] - np.fmin(resampler.origin, times[0]) > longest:
                place = getattr(clip, "source", "") or "a clip"
                raise GestemeError(f"{place}: lasts over {longest:g} s; check its times' unit, or cut it into examples")
            done.append(resampler.push(values.reshape(len(values), -1), times))
        return bridge_gaps(np.concatenate([*done, resampler.finish()])).reshape(-1, *self.shape)


@dataclass(frozen=True, eq=False)
class SignalIntake(Intake):
    """The intake of skeletons and sensors. Points leave it as `(len(wanted), 3)` with y up."""

    names: tuple[str, ...]
    """The training data's points or channels, which plain arrays and live frames are taken to have."""
    axes: int
    """2 or 3 for points, 0 for channels."""
    wanted: tuple[str, ...]
    """The roles or names that the model reads."""
    optional: tuple[str, ...]
    """Those of `wanted` that count as missing when a recording lacks them."""
    up: str
    array_rate: float
    always_upright: bool = False
    """Whether every training clip shows the person upright at some point."""

    @property
    def shape(self) -> tuple[int, ...]:
        return (len(self.wanted), 3) if self.axes else (len(self.wanted),)

    @property
    def signals(self) -> "SignalIntake":
        return self

    def describe(self) -> dict[str, Any]:
        kind = layout_of(self.names).kind if self.axes else "channels"
        return {"kind": kind, "names": list(self.names), "axes": self.axes, "uses": list(self.wanted), "up": self.up}

    def pieces(self, clip: ClipLike) -> Iterator[tuple[Floats, Floats]]:
        recording = self._named(as_recording(clip, self.array_rate))
        up = self._up_of(recording)[0]
        for first in range(0, len(recording), _PIECE_FRAMES):
            piece = slice(first, first + _PIECE_FRAMES)
            try:
                yield self._conform(recording.values[piece], recording.names, up), recording.times[piece]
            except GestemeError as error:
                raise recording.error(str(error)) from None

    def door(self, names: Sequence[str] | None) -> Callable[[ArrayLike], Floats]:
        given = self.names if names is None else tuple(names)
        shape = (1, len(given), self.axes) if self.axes else (1, len(given))
        _mixture(given, self.wanted, self.optional, bool(self.axes))
        up, settled = self.up, not self.axes

        def conform(frame: ArrayLike) -> Floats:
            nonlocal up, settled
            try:
                values = np.array(frame, dtype=np.float64)
                if values.squeeze().ndim > 1 and values.shape not in (shape, shape[1:]):
                    raise ValueError(f"this one is {values.shape}")
                values = values.reshape(shape)
            except (TypeError, ValueError) as error:
                raise GestemeError(f"a frame must be numbers of shape {shape[1:]} ({error})") from error
            values[np.isinf(values)] = np.nan
            if not settled and not np.isnan(values).all():
                up, settled = self._up_of(Recording(values, names=given))
            return self._conform(values, given, up)

        return conform

    def _named(self, recording: Recording) -> Recording:
        """Columns that have no names are the training data's."""
        shape = (len(self.names), self.axes) if self.axes else (len(self.names),)
        found = recording.values.shape[1:]
        unnamed = recording.names == numbered_names(found[0]) or self.names == numbered_names(shape[0])
        if unnamed and found in (shape, (np.prod(shape),)) and (recording.names, found) != (self.names, shape):
            values = recording.values.reshape(-1, *shape)
            return Recording(values, recording.times, self.names, source=recording.source)
        if found[1:] != shape[1:] or (unnamed and found != shape):
            raise recording.error(f"holds {_in_words(found)}, but the model is for {_in_words(shape)}; use like input")
        return recording

    def _up_of(self, recording: Recording) -> tuple[str, bool]:
        """The axis that is up in a recording, and whether later frames need no second look."""
        if recording.names != self.names and sorted(recording.names) != sorted(self.names):
            return up_axis(recording), True
        # The same tracker has the same axes, and people may lie down. But if they never do in what was taught, and
        # never stand here, the axes were changed.
        if not self.always_upright or ever_upright(recording, self.up):
            return self.up, True
        return up_axis(recording), False

    def _conform(self, values: Floats, names: tuple[str, ...], up: str) -> Floats:
        if names != self.wanted:
            sources, weights = _mixture(names, self.wanted, self.optional, bool(self.axes))
            values = (values[:, sources] * (weights[..., None] if self.axes else weights)).sum(axis=2)
        return upright(values, up) if self.axes else values


@lru_cache(maxsize=64)
def _mixture(
    names: tuple[str, ...], wanted: tuple[str, ...], optional: tuple[str, ...], points: bool
) -> tuple[Integers, Floats]:
    """For each wanted name, the indices and weights of the given columns that make it up."""
    found = [layout_of(names).sources(name) for name in wanted]
    lacking = [name for name, sources in zip(wanted, found, strict=True) if not sources and name not in optional]
    if lacking:
        what = "joints" if points else "channels"
        raise GestemeError(f"lacks the {what} {', '.join(lacking)}; record them too, or name their columns so")
    width = max(1, *map(len, found))
    # Padding repeats a source, since zero times another point's missing value would be missing too.
    indices = [[*sources, *[next(iter(sources), 0)] * width][:width] for sources in found]
    weights = [[*sources.values(), *[0.0 if sources else np.nan] * width][:width] for sources in found]
    return np.array(indices), np.array(weights)


def _in_words(shape: tuple[int, ...]) -> str:
    return f"{shape[0]} points in {shape[1]}-D" if len(shape) == 2 else f"{shape[0]} channels"
