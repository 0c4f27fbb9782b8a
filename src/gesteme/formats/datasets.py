"""Folders of labelled recordings."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import polars as pl

from gesteme.formats.registry import load
from gesteme.motion import Dataset, Event, Excerpt
from gesteme.storage import PathLike


def load_dataset(path: PathLike, progress: Callable[[int, int], None] | None = None, **options: Any) -> Dataset:
    """Read a labelled data set."""
    labels = Path(path) / "labels.csv" if Path(path).is_dir() else Path(path)
    table = pl.read_csv(labels, infer_schema=False)
    files = table.with_row_index("row").partition_by("file", as_dict=True)
    clips = {}
    for done, ((file,), part) in enumerate(files.items(), 1):
        whole = load(labels.parent / file, **options)
        rows = part.to_dicts()
        events = tuple(Event(r["label"], float(r.get("start", 0)), float(r.get("end", whole.duration))) for r in rows)
        for row, (_, start, end, _) in zip(rows, events, strict=True):
            clips[row["row"]] = whole.cut(start, end, Excerpt(whole, start, end, events, row.get("subject")))
        if progress:
            progress(done, len(files))
    columns = {name: table[name].to_list() for name in table.columns if name != "label"}
    return Dataset([clips[row] for row in range(len(table))], table["label"].to_list(), columns)
