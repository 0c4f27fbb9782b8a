"""Labels files: one row for each example."""

import os
import re
from functools import cache
from pathlib import Path

import numpy as np

from gesteme.arrays import Floats
from gesteme.errors import GestemeError
from gesteme.formats.cells import Table, table_text
from gesteme.formats.clock import read_times
from gesteme.formats.escaping import unescape
from gesteme.formats.examples import Example, Reading
from gesteme.formats.files import assume, entries, folded, shown
from gesteme.formats.heading import Heading, find_labels_heading
from gesteme.formats.options import SECONDS_PER, ReadOptions
from gesteme.formats.registry import format_of, read_clip
from gesteme.formats.self_labelled import own_examples
from gesteme.formats.vocabulary import time_unit_of
from gesteme.motion import Clip, Recording
from gesteme.motion.roles import plain_name

_UNIT = r"(_?time)?(_in)?(_?(s|secs?|seconds|ms|milliseconds|us|ns|min|minutes|frames?|samples?))?"
# The names that each column goes by, best first.
_COLUMNS = {
    "file": ("file", r"file_?(name|path)|files|path", r"recording|video|clip"),
    "label": ("label", r"labels|(gesture|class|action|activity|exercise|sign|category|annotation|label)(_?name)?"),
    "subject": ("subject", r"(subject|participant|person|user|performer|signer|actor)(_?(id|name|no))?"),
    "start": (rf"start{_UNIT}", rf"(begin|onset|from|t_?start|time_start|frame_start|first_frame){_UNIT}"),
    "end": (rf"end{_UNIT}", rf"(stop|offset|to|finish|until|t_?end|time_end|frame_end){_UNIT}"),
    "duration": (rf"duration{_UNIT}",),
    "split": ("split",),
}


def read_labels(path: Path, reading: Reading) -> list[Example]:
    """The examples that a labels file lists. With no label column, each file must bring its own labels."""
    table, places = _open(path, reading)
    names = {at: name for name, at in places.items()}
    cells = {
        names.get(at, unescape(name)): list(map(unescape, table.text(at)))
        for at, name in enumerate(table.names)
        if name and (at in names or name not in places)
    }
    _tidy(cells)
    labels = cells.pop("label", None)
    spans, in_frames = _spans(table, places)
    rows_of: dict[Path, list[int]] = {}
    for row, file in enumerate(_files(table, cells["file"])):
        if labels is not None and not labels[row]:
            table.fault(row, "the label is empty; fill it in, or delete the row")
        if file is not None:
            rows_of.setdefault(file, []).append(row)

    examples: dict[int, list[Example]] = {}
    for file, rows in reading.each(list(rows_of.items())):
        if labels is None:
            columns = {name: column[rows[0]] for name, column in cells.items()}
            examples[rows[0]] = own_examples(file, reading, columns)
            if not examples[rows[0]] and not table.problems.count:
                raise GestemeError(f"{path}, line {table.heading.lines}: has no 'label' column; add one")
        elif (whole := reading.attempt(read_clip, file)) is not None:
            times = _frame_times(path, whole, spans[rows], reading.options) if in_frames else spans[rows]
            for row, (start, end) in zip(rows, times.tolist(), strict=True):
                columns = {name: column[row] for name, column in cells.items()}
                place = path, int(table.lines[row])
                examples[row] = [Example(whole, labels[row], place, columns, start, None if np.isnan(end) else end)]
    return [example for row in sorted(examples) for example in examples[row]]


def _open(path: Path, reading: Reading) -> tuple[Table, dict[str, int]]:
    data = table_text(path, reading.options)
    heading = find_labels_heading(data)
    if heading is None:
        raise GestemeError(f"{path}: no header names a 'file' column; make the first line file,label")
    places = label_columns(path, heading)
    table = Table.parse(path, reading.options, heading, data, range(heading.width), reading.problems)
    table.keep(~table.empty_rows())
    return table, places


def label_columns(path: Path, heading: Heading) -> dict[str, int]:
    """The column that serves each purpose."""
    names = [plain_name(name) for name in heading.names or ()]
    places: dict[str, int] = {}
    where = f"{path}, line {heading.lines}"
    for purpose, patterns in _COLUMNS.items():
        found = next(filter(None, ([at for at, n in enumerate(names) if re.fullmatch(p, n)] for p in patterns)), [])
        if len({names[at] for at in found}) < len(found):
            raise GestemeError(f"{where}: two columns are named {shown(purpose)}; rename or delete one")
        if found:
            places[purpose] = min(found, key=lambda at: time_unit_of(names[at]) == "frames")
    if "file" not in places:
        raise GestemeError(f"{where}: no column is named 'file'; rename the one that lists the recordings")
    if "start" not in places or "end" in places:
        places.pop("duration", None)
    if ("start" in places) != ("end" in places or "duration" in places):
        raise GestemeError(f"{where}: has only one of 'start' and 'end'; give both columns, or neither")
    return places


def _tidy(cells: dict[str, list[str]]) -> None:
    """Drop optional columns that are empty, and spell each split one way."""
    for name in ("subject", "split"):
        if name in cells and not any(cells[name]):
            del cells[name]
    if "split" in cells:
        cells["split"] = [folded(cell).rstrip(".") for cell in cells["split"]]


def _spans(table: Table, places: dict[str, int]) -> tuple[Floats, bool]:
    """Each row's start and end, NaN for the end of the file, and whether they are frames rather than seconds."""
    if "start" not in places:
        return np.tile([0, np.nan], (len(table), 1)), False
    columns = [places["start"], places.get("end", places.get("duration", 0))]
    units = [time_unit_of(table.names[at]) for at in columns]
    if all(units) and units[0] != units[1]:
        raise GestemeError(f"{table.path}, line {table.heading.lines}: start and end differ in unit; use one for both")
    unit = units[0] or units[1] or "s"
    noted = table.problems.count
    spans, on_clock = read_times(table, columns)
    for row in np.flatnonzero(np.isnan(spans).sum(axis=1) == 1) if noted == table.problems.count else ():
        table.fault(row, "has only one of start and end; give both, or neither for the whole file")
    spans = np.column_stack([np.nan_to_num(spans[:, 0]), spans[:, 1] if "end" in places else spans.sum(axis=1)])
    return (spans if on_clock else spans / (1 / SECONDS_PER.get(unit, 1))), unit == "frames" and not on_clock


def _frame_times(path: Path, whole: Clip, frames: Floats, options: ReadOptions) -> Floats:
    assume(path, "its frames were counted from 0 at the start of each file, up to but not including the end")
    rate = getattr(whole, "rate", options.rate)
    if rate is None:
        raise GestemeError(f"{path}: counts frames, but {whole.source} has no rate; give it with --read rate=N")
    if not isinstance(whole, Recording):
        return np.asarray(frames / rate)
    inside = np.clip(frames, 0, len(whole) - 1)
    return np.asarray(np.interp(inside, np.arange(len(whole)), whole.times) + (frames - inside) / rate)


def _files(table: Table, names: list[str]) -> list[Path | None]:
    """The file of each row. Names written on Windows or macOS may differ from it in case, accents and slashes."""

    @cache
    def listing(folder: Path) -> dict[str, list[Path]]:
        found: dict[str, list[Path]] = {}
        for entry in entries(folder) if os.path.isdir(folder) else ():  # noqa: PTH112
            for name in {entry.name, entry.stem} if format_of(entry) else {entry.name}:
                found.setdefault(folded(name), []).append(entry)
        return found

    @cache
    def locate(name: str) -> Path | None:
        path = table.path.parent
        for part in Path(name.replace("\\", "/")).parts:
            # Unlike pathlib's, these tests are false for a name that is too long or has a NUL.
            alike = [path / part] if os.path.exists(path / part) else listing(path).get(folded(part), [])  # noqa: PTH110
            if len(alike) != 1:
                return None
            path = alike[0]
        return same.setdefault(path.resolve(), path) if name else None

    same: dict[Path, Path] = {}
    files = list(map(locate, names))
    for row, (name, file) in enumerate(zip(names, files, strict=True)):
        if file is None:
            table.fault(row, f"there is no file {shown(name)}; give its path from the folder of {table.path.name}")
    return files
