"""Finding the labelled examples in a folder or a file."""

import re
import unicodedata
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from gesteme.errors import GestemeError
from gesteme.formats.cells import table_text
from gesteme.formats.examples import Example, Progress, Reading, assemble
from gesteme.formats.files import assume, assumptions_once, entries, first_bytes
from gesteme.formats.grt import is_grt, read_grt
from gesteme.formats.heading import find_heading, is_labels_table
from gesteme.formats.labels import read_labels
from gesteme.formats.options import ReadOptions
from gesteme.formats.originals import original_reader
from gesteme.formats.registry import IMAGES, TABLES, VIDEOS, check_exists, format_of, read_clip
from gesteme.formats.self_labelled import own_examples
from gesteme.formats.table import read_takes
from gesteme.formats.tracks import TRACK_ENDINGS, is_track, track_beside
from gesteme.formats.vocabulary import purposes_of
from gesteme.motion import Dataset
from gesteme.storage import PathLike

_Reader = Callable[[Path, Reading], list[Example]]
_NOTES = re.compile(r"(?i)(read_?me|licen[cs]e|notes?|meta_?data|description)")


def load_dataset(path: PathLike, progress: Progress | None = None, **options: Any) -> Dataset:
    """Read labelled examples, each file once. The keywords are those of `ReadOptions`.

    `path` is a folder with a labels file, with a subfolder for each label, or with recordings that have a label
    column or a label track; or one such file. `progress` is called with the number of files done, and their total.
    Every fault that is found is reported in one error.
    """
    path, reading = Path(path), Reading(ReadOptions.of(options), progress)
    check_exists(path)
    with assumptions_once(), np.errstate(all="ignore"):
        read = _folder_reader(path) if path.is_dir() else _file_reader(path, reading.options) or _read_one
        return assemble(path, read(path, reading), reading.problems)


def is_dataset(path: PathLike, **options: Any) -> bool:
    """Whether this is for `load_dataset` rather than `load`. One recording with a label column is not."""
    path, checked = Path(path), ReadOptions.of(options)
    check_exists(path)
    if path.is_dir():
        return format_of(path) is None or _labels_file(path) is not None
    with assumptions_once(silent=True), np.errstate(all="ignore"):
        return bool(_file_reader(path, checked)) or (has_label_column(path) and len(read_takes(path, checked)) > 1)


def has_label_column(path: Path) -> bool:
    """Whether a file is a table of text whose header names a label."""
    names = find_heading(first_bytes(path)).names if path.suffix.lower() in TABLES else None
    return "label" in purposes_of(dict(enumerate(names or ())))[0]


def _file_reader(path: Path, options: ReadOptions) -> _Reader | None:
    if path.name.lower() == "actionlabel.txt" and (original := original_reader(path.parent)):
        return lambda path, reading: original(path.parent, reading)
    if is_track(path):
        return _read_track
    if is_grt(path):
        return read_grt
    if path.suffix.lower() in TABLES:
        start = table_text(path, options) if options.encoding or "xls" in path.suffix.lower() else first_bytes(path)
        if path.stem.lower() == "labels" or is_labels_table(start):
            return read_labels
    return None


def _folder_reader(folder: Path) -> _Reader:
    if labels := _labels_file(folder):
        return lambda _, reading: read_labels(labels, reading)
    return original_reader(folder) or _read_folder


def _labels_file(folder: Path) -> Path | None:
    found = [path for path in entries(folder) if path.stem.lower() == "labels" and path.suffix.lower() in TABLES]
    found = [path for path in found if path.suffix.lower() != ".txt" or is_labels_table(first_bytes(path))]
    return min(found, key=lambda path: TABLES.index(path.suffix.lower()), default=None)


def _recordings(folder: Path) -> list[Path]:
    """The files, and folders of frames, that can be read as clips."""
    found = [path for path in entries(folder) if format_of(path) and not _NOTES.fullmatch(path.stem)]
    tracks = {track_beside(path) for path in found}
    return [path for path in found if path not in tracks and not is_track(path)]


def _read_one(file: Path, reading: Reading) -> list[Example]:
    examples = own_examples(file, reading, {"file": file.name})
    if not examples and not reading.problems.count:
        raise GestemeError(f"{file}: has no label column and no label track; list it in a labels.csv, and give that")
    return examples


def _read_track(track: Path, reading: Reading) -> list[Example]:
    file = recording_beside(track)
    if file is None:
        raise GestemeError(
            f"{track}: labels a recording, but none has its name; put one such as {track.stem}.csv beside it"
        )
    return own_examples(file, reading, {"file": file.name}, track)


def recording_beside(track: Path) -> Path | None:
    """The recording that a track is named after."""
    stems = {track.name[: -len(ending)] for ending in TRACK_ENDINGS if track.name.lower().endswith(ending)}
    found = [path for path in _recordings(track.parent) if path.stem in stems and path != track]
    return min(found, key=_is_pictures, default=None)


def _is_pictures(path: Path) -> bool:
    """A video often lies beside the points tracked in it, which are then the ones to learn from."""
    return path.suffix.lower() in VIDEOS + IMAGES


def _read_folder(folder: Path, reading: Reading) -> list[Example]:
    """Recordings with labels of their own; failing that, a subfolder for each label."""
    files = _recordings(folder)
    best = {file.stem: file for file in sorted(files, key=_is_pictures, reverse=True)}
    files = [file for file in files if file == best[file.stem] or not track_beside(file)]
    if not any(track_beside(file) or has_label_column(file) for file in files):
        classes = [(inner, file) for inner in entries(folder) if inner.is_dir() for file in _recordings(inner)]
        if classes:
            return _read_classes(folder, classes, reading)
    examples, unlabelled = [], []
    for file in reading.each(files):
        found = own_examples(file, reading, {"file": file.name})
        examples += found
        unlabelled += [] if found else [file]
    if not examples and not reading.problems.count:
        raise GestemeError(
            f"{folder}: has no labels; add a labels.csv of file,label rows, or a subfolder for each label"
        )
    for file in unlabelled:
        assume(file, "left out, as it has no labels")
    return examples


def _read_classes(folder: Path, classes: list[tuple[Path, Path]], reading: Reading) -> list[Example]:
    examples = []
    for inner, file in reading.each(classes):
        columns = {"file": file.relative_to(folder).as_posix()}
        if track_beside(file):
            examples += own_examples(file, reading, columns)
        elif (whole := reading.attempt(read_clip, file)) is not None:
            examples.append(Example(whole, unicodedata.normalize("NFC", inner.name), (file, None), columns))
    read = {file for _, file in classes}
    for other in (path for inner in dict(classes) for path in entries(inner) if path not in read):
        if not _NOTES.fullmatch(other.stem) and other.suffix.lower() not in (*TRACK_ENDINGS, ".db", ".ini"):
            assume(other, "left out, as it is not a recording in a known format")
    return examples
