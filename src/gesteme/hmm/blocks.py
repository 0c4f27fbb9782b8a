"""Sequences in blocks: few enough frames to stay in a core's cache, and cut the same way on any number of threads."""

from collections.abc import Callable, Iterable, Iterator
from operator import attrgetter
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from gesteme.errors import GestemeError
from gesteme.hmm import checks
from gesteme.hmm.checks import Floats, FrameError, Indices

Result = TypeVar("Result")
Sequences = Iterable[ArrayLike]

_BLOCK_VALUES = 2**17
_FEWEST_FRAMES = 1024
_KIND, _DOUBLE = attrgetter("dtype", "ndim", "flags.c_contiguous"), np.dtype(np.float64)


def block_frames(dimensions: int, states: int) -> int:
    """How many frames make a block."""
    return max(_BLOCK_VALUES // (dimensions + states), _FEWEST_FRAMES)


class Block(NamedTuple):
    first: int  # the number of its first sequence
    sequences: list[Any]
    lengths: list[int]

    def apply(self, function: Callable[[Floats, Indices], Result], dimensions: int | None) -> Result:
        """`function(frames, lengths)` of the sequences laid end to end. A bad frame is named by its sequence."""
        lengths = np.array(self.lengths, np.int64)
        try:
            return function(self._joined(dimensions), lengths)
        except FrameError as error:
            index = int(np.searchsorted(np.cumsum(lengths), error.row, side="right"))
            frame = error.row - lengths[:index].sum()
            raise GestemeError(f"sequence {self.first + index}, frame {frame}: {error.problem}") from None

    def _joined(self, dimensions: int | None) -> Floats:
        if len(self.sequences) > 1 and (frames := self._joined_bytes(dimensions)) is not None:
            return frames
        arrays = []
        for number, sequence in enumerate(self.sequences, self.first):
            arrays.append(checks.frames_of(f"sequence {number}", sequence, dimensions))
            dimensions = arrays[0].shape[1]
            if len(arrays[-1]) != self.lengths[number - self.first]:
                raise GestemeError(f"sequence {number}: its length is not its number of frames; pass an array")
        return arrays[0] if len(arrays) == 1 else np.concatenate(arrays)

    def _joined_bytes(self, dimensions: int | None) -> Floats | None:
        """The usual case at once. numpy would hand the GIL back and forth for each array, which stalls every thread."""
        if set(map(type, self.sequences)) != {np.ndarray} or set(map(_KIND, self.sequences)) != {(_DOUBLE, 2, True)}:
            return None
        if {sequence.shape[1] for sequence in self.sequences} != {dimensions}:
            return None
        return np.frombuffer(bytearray().join(self.sequences)).reshape(sum(self.lengths), -1)


def blocks_of(sequences: Sequences, frames: int) -> Iterator[Block]:
    """Whole sequences, drawn as they are needed, in blocks of about this many frames."""
    if getattr(sequences, "ndim", 3) < 3 and getattr(sequences, "dtype", None) != np.dtype(object):
        raise GestemeError("sequences: is one bare array; pass a list of (frames, dimensions) arrays, such as [array]")
    if not hasattr(sequences, "__iter__") and not hasattr(sequences, "__getitem__"):
        raise GestemeError(f"sequences: is a {type(sequences).__name__}; pass a list of (frames, dimensions) arrays")
    first, room = 0, frames
    members: list[Any] = []
    lengths: list[int] = []
    for sequence in sequences:
        try:
            length = len(sequence)  # type: ignore[arg-type]
        except TypeError:
            length = 0
        if not length:
            raise GestemeError(f"sequence {first + len(members)}: has no frames; give a (frames, dimensions) array")
        members.append(sequence)
        lengths.append(length)
        room -= length
        if room <= 0:
            yield Block(first, members, lengths)
            first, room, members, lengths = first + len(members), frames, [], []
    if members:
        yield Block(first, members, lengths)


def split(values: Any, lengths: Indices) -> list[Any]:
    """Each sequence's rows of `values`."""
    stop = 0
    return [values[stop : (stop := stop + length)] for length in lengths.tolist()]
