"""Writing recordings, tables, events and data sets. Every file appears whole or not at all."""

import io
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import IO, Any

import numpy as np
import polars as pl

from gesteme.endings import EVENTS, checked_ending
from gesteme.errors import GestemeError
from gesteme.formats.clock import guess_unit
from gesteme.formats.escaping import escape
from gesteme.formats.files import refuse_after_fork, shown
from gesteme.formats.header import understand_header
from gesteme.formats.headerless import columns_of
from gesteme.formats.heading import LITERAL_MARK, find_heading
from gesteme.formats.options import ReadOptions
from gesteme.formats.points import distinct, name_points
from gesteme.formats.registry import VIDEOS
from gesteme.formats.tracks import audacity_text, elan_text
from gesteme.motion import Clip, Dataset, Event, Recording
from gesteme.storage import PathLike, replacing


def write_table(target: PathLike | IO[Any], columns: Mapping[str, Any]) -> None:
    """Write columns of equal length as CSV, to a path or an open stream. NaN and None become empty cells."""
    place = target if isinstance(target, str | os.PathLike) else "the output"
    refuse_after_fork(place)
    try:
        table = pl.DataFrame([_series(name, cells) for name, cells in columns.items()])
    except UnicodeEncodeError as error:
        raise GestemeError(f"{place}: cannot hold {shown(error.object)}, which is not UTF-8; rename it") from error
    if isinstance(target, str | os.PathLike):
        with replacing(target) as file:
            table.write_csv(file)
    else:
        text = table.write_csv()
        target.write(text.encode() if isinstance(target, io.RawIOBase | io.BufferedIOBase) else text)


def write_recording(path: PathLike, recording: Recording) -> None:
    """Write a recording as CSV that `load` reads back the same, but for a clock that starts at zero."""
    checked_ending(path, ".csv")
    names = columns_of(recording.names, "xyz"[: recording.values.shape[2]]) if recording.has_points else recording.names
    header = distinct([*names, "time"])[-1], *names
    cells = np.column_stack([recording.times, recording.values.reshape(len(recording), -1)])
    with replacing(path) as file:
        if not _speaks_for_itself(header, recording):
            file.write(f"{LITERAL_MARK}{'points' if recording.has_points else 'channels'}\n".encode())
        write_table(file, dict(zip(header, cells.T, strict=True)))


def write_events(path: PathLike, events: Mapping[Any, Sequence[Event]]) -> None:
    """Write the events of each recording, by its path.

    A `.csv` is a labels file for `load_dataset`. ELAN's `.eaf` and Audacity's `.txt` take one recording.
    """
    suffix = checked_ending(path, *EVENTS)
    rows = [(_relative(file, path), event) for file, found in events.items() for event in found]
    if suffix == ".csv":
        columns: dict[str, Any] = {"file": [file for file, _ in rows], "label": [str(e.label) for _, e in rows]}
        numbers = np.array([event[1:] for _, event in rows]).reshape(-1, 3)
        columns |= {
            "start": numbers[:, 0].round(7),
            "end": numbers[:, 1].round(7),
            "confidence": numbers[:, 2].round(4),
        }
        write_table(path, columns)
        return
    if len(events) != 1:
        raise GestemeError(f"{path}: a label track is for one recording, not {len(events)}; write a .csv instead")
    ((source, found),) = events.items()
    media = _relative(source, path) if Path(source).suffix.lower() in VIDEOS else None
    with replacing(path) as file:
        file.write((elan_text(found, media) if suffix == ".eaf" else audacity_text(found)).encode())


def write_dataset(folder: PathLike, dataset: Dataset) -> None:
    """Write a data set of recordings into a new or empty folder: a CSV for each, and `labels.csv`."""
    folder = Path(folder)
    wholes = [clip.excerpt.whole if clip.excerpt else clip for clip in dataset]
    recordings = {id(whole): _as_recording(whole) for whole in wholes}
    stems = distinct(["labels", *(Path(whole.source).stem.lower() for whole in recordings.values())])[1:]
    names = {key: f"{stem}.csv" for key, stem in zip(recordings, stems, strict=True)}
    try:
        folder.mkdir(parents=True, exist_ok=True)
        if any(folder.iterdir()):
            raise GestemeError(f"{folder}: is not empty; choose a new folder")
    except OSError as error:
        raise GestemeError(f"{folder}: cannot be made a folder ({error.strerror}); choose another place") from error
    for key, recording in recordings.items():
        write_recording(folder / names[key], recording)
    write_labels(folder / "labels.csv", dataset, [names[id(whole)] for whole in wholes])


def write_labels(path: PathLike, dataset: Dataset, files: Sequence[str]) -> None:
    """Write the labels file of a data set whose rows now lie in these files."""
    spans = np.array([(c.excerpt.start, c.excerpt.end) if c.excerpt else (0, c.duration) for c in dataset]).round(7)
    columns = {"file": files, "label": dataset.labels, "start": spans[:, 0], "end": spans[:, 1]}
    write_table(path, columns | {name: cells for name, cells in dataset.columns.items() if name not in columns})


def _as_recording(clip: Clip) -> Recording:
    if not isinstance(clip, Recording):
        raise GestemeError(f"{clip.source}: pictures cannot be written as CSV; track the joints with `gesteme pose`")
    return clip


def _series(name: str, cells: Any) -> pl.Series:
    array = np.asarray(cells)
    if array.dtype.kind in "biuf":
        return pl.Series(escape(name), array, nan_to_null=True)
    texts = [None if cell is None or cell != cell else escape(str(cell)) or None for cell in cells]
    return pl.Series(escape(name), texts, dtype=pl.String)


def _relative(file: PathLike, labels: PathLike) -> str:
    target = Path(file).parent.resolve() / Path(file).name
    try:
        return Path(os.path.relpath(target, Path(labels).parent.resolve())).as_posix()
    except ValueError:  # On Windows, no path leads to another drive.
        return target.as_posix()


def _speaks_for_itself(header: tuple[str, ...], recording: Recording) -> bool:
    """Whether a reader that goes by the names and numbers alone gets this recording, and need assume nothing."""
    options, values = ReadOptions(), recording.values
    try:
        columns = understand_header(header, options)
    except GestemeError:
        return False
    sample = f"{','.join(header)}\n{','.join(['0.5'] * len(header))}\n".encode()
    return (
        (columns.time, columns.time_unit, columns.names) == (0, None, recording.names)
        and (columns.shape, columns.order) == (values.shape[1:], tuple(range(1, len(header))))
        and find_heading(sample).names == header
        and guess_unit(recording.times) == ("s", False)
        and bool(np.diff(recording.times).all())
        and not (recording.has_points and name_points(recording.names, values, options)[1])
        and np.array_equal(columns.frames(values.reshape(len(values), -1).copy(), options), values, equal_nan=True)
    )
