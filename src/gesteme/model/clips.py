"""The things that people pass as clips."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gesteme.errors import GestemeError
from gesteme.motion import Clip, Recording

ClipLike = Clip | ArrayLike


def checked_clips(clips: Iterable[ClipLike]) -> Iterable[ClipLike]:
    """Refuse one clip in place of several, whose frames would be taken for clips."""
    one = hasattr(clips, "excerpt") or len(getattr(clips, "shape", ())) == 2
    if one or isinstance(clips, str) or not isinstance(clips, Iterable):
        raise GestemeError(f"expected a list of clips, not one {type(clips).__name__}; write [clip] for a single one")
    return clips


def as_recording(clip: ClipLike, rate: float) -> Recording:
    """A recording as it is, a data frame by its columns' names, or a frames-first array at `rate`."""
    if isinstance(clip, Recording):
        return clip
    if hasattr(clip, "excerpt"):
        place = getattr(clip, "source", "") or "a clip"
        raise GestemeError(f"{place}: is video, but skeletons or sensors are needed; track it with `gesteme pose`")
    if isinstance(clip, str) or hasattr(clip, "__fspath__"):
        raise GestemeError(f"{clip}: a path is not a clip; read it with gesteme.load first")
    if any(isinstance(name, str) for name in getattr(clip, "columns", ())):
        return _from_data_frame(clip, rate)
    return Recording(clip, rate=rate)


def _from_data_frame(table: Any, rate: float) -> Recording:
    """Columns mean what they would in a file, but times are seconds unless their name gives a unit."""
    from gesteme.formats.header import understand_header
    from gesteme.formats.options import SECONDS_PER, ReadOptions

    header = list(table.columns)
    columns = understand_header(list(map(str, header)))

    def numbers(column: int) -> np.ndarray:
        cells = np.asarray(table[header[column]])
        if cells.dtype.kind not in "biuf":
            raise GestemeError(f"the column {header[column]!r} holds {cells.dtype}, not numbers; convert or drop it")
        return cells.astype(float)

    values = columns.frames(np.column_stack([numbers(column) for column in columns.used]), ReadOptions())
    unit = SECONDS_PER.get(columns.time_unit or "s", 1 / rate)
    return Recording(values, None if columns.time is None else numbers(columns.time) * unit, columns.names, rate=rate)
