"""Which reader opens which file."""

from pathlib import Path
from typing import Any

import polars as pl

from gesteme.motion import Clip, Recording
from gesteme.storage import PathLike


def load_recording(path: PathLike, **options: Any) -> Recording:
    """Read a recording of points or channels."""
    table = pl.read_csv(Path(path).read_bytes(), infer_schema_length=None)
    names, cells = table.columns[1:], table.to_numpy(order="c").astype(float)
    times, values = cells[:, 0] - cells[0, 0], cells[:, 1:]
    if all(name[-2:] in ("_x", "_y", "_z") and not name.startswith("acc") for name in names):
        axes = 3 if names[2].endswith("_z") else 2
        names, values = [name[:-2] for name in names[::axes]], values.reshape(len(values), -1, axes)
    return Recording(values, times, names, source=str(path))


def load(path: PathLike, **options: Any) -> Clip:
    """Read a recording or a video."""
    return load_recording(path, **options)
