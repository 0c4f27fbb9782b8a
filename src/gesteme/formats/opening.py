"""Opening a table of frames: its cells, and what its columns mean once the cells have been seen."""

import re
from pathlib import Path

from gesteme.errors import GestemeError
from gesteme.formats.cells import Table, table_text
from gesteme.formats.escaping import unescape
from gesteme.formats.files import assume, listed, shown
from gesteme.formats.header import Columns, literal_columns, understand_header
from gesteme.formats.headerless import invent_header
from gesteme.formats.heading import LONGEST_LINE, find_heading, is_labels_table
from gesteme.formats.options import ReadOptions
from gesteme.formats.people import chosen_person
from gesteme.formats.vocabulary import spelled_columns

_SOURCE = re.compile(r"(?i)(sensor|device)([ _]?(type|name|id))?|type|side|hand|location|placement")


def open_table(path: Path, options: ReadOptions) -> tuple[Table, Columns]:
    """A table with at least one row, and the meaning of its columns."""
    data = table_text(path, options)
    if re.match(rb"[^\r\n]{%d}" % LONGEST_LINE, data):
        raise GestemeError(
            f"{path}, line 1: is over the limit of {LONGEST_LINE >> 20} MiB; give each frame a row of its own"
        )
    if is_labels_table(data):
        raise GestemeError(f"{path}: lists labelled files, and is not a recording; give it as a data set")
    heading = find_heading(data)
    table = Table.parse(path, options, heading, data, spelled_columns(heading.names or ()))
    if not len(table):
        table.problems.raise_any()
        raise GestemeError(f"{path}: holds no rows of numbers; check that it is a recording, and export it again")
    header = list(map(unescape, heading.names)) if heading.names else _invented_header(table)
    if heading.individuals:
        header = _one_individual(table, header)
    try:
        columns = literal_columns(header, heading.literal) if heading.literal else _understand(table, header)
    except GestemeError as error:
        place = f"{path}, line {heading.lines}" if heading.names else path
        raise GestemeError(f"{place}: {error}") from None
    for assumption in columns.assumptions:
        assume(path, assumption)
    return table, columns


def _understand(table: Table, header: list[str]) -> Columns:
    """`understand_header`, corrected where the cells show that a name misleads."""
    columns = understand_header(header, table.options)
    # pandas saves its index without a name, and that may be the time.
    is_index = table.heading.names and header[0] in ("", "Unnamed: 0") and not table.holds_text(0)
    if is_index and columns.time is None and not table.strings(0).str.contains(r"^\d*$").all():
        header[0] = "time"
    # An "id" or a "name" is a point's only if several rows share each frame.
    if (point := columns.purposes.get("point")) is not None:
        clock = columns.purposes.get("frame", columns.time)
        alone = (
            header[point].lower() in ("id", "name")
            if clock is None
            else table.strings(clock).n_unique() > 0.75 * len(table)
        )
        header[point] = "" if alone else header[point]
    columns = understand_header(header, table.options)
    if len(columns.shape) == 2:
        return columns
    for at in (at for at in columns.order if _SOURCE.fullmatch(header[at])):
        sources = table.strings(at)
        if sources.n_unique() < 20 and 4 * (sources != sources.shift()).sum() > len(table) + 4:
            raise GestemeError(f"rows alternate between values of {shown(header[at])}; put each in columns of its own")
    if words := [at for at in columns.order if table.holds_text(at)]:
        assume(table.path, f"left out columns of text: {listed([header[at] for at in words])}")
    return understand_header(["" if at in words else name for at, name in enumerate(header)], table.options)


def _invented_header(table: Table) -> list[str]:
    """Names for a table with no header. Its first column of words is the label."""
    width = table.heading.width
    # Rows may end in separators.
    filled = next((at + 1 for at in reversed(range(width)) if (table.strings(at) != "").any()), 0)
    words = [at for at in range(width) if table.holds_text(at)]
    clock = [] if table.was_parsed(0) or not table.strings(0).str.contains(r"\d:\d").any() else [0]
    numeric = [at for at in range(filled) if at not in {*words, *clock}]
    if not numeric:
        raise GestemeError(f"{table.path}: holds no columns of numbers; check that it is a recording")
    cells = table.numbers(numeric)
    table.problems.raise_any()
    invented = invent_header(table.path, table.options, cells, may_have_clock=not clock)
    names = dict(zip(numeric, invented, strict=True)) | dict.fromkeys(words[:1], "label") | dict.fromkeys(clock, "time")
    table.names = tuple(names.get(at, "") for at in range(width))
    return list(table.names)


def _one_individual(table: Table, header: list[str]) -> list[str]:
    """The header of a multi-animal DeepLabCut table, with only the chosen animal's columns named."""
    owners: dict[str, list[int]] = {}
    for at, owner in enumerate(table.heading.individuals[: len(header)]):
        if header[at] and owner not in ("", "single"):
            owners.setdefault(owner, []).append(at)
    ranked = sorted(owners.values(), key=lambda columns: -sum((table.strings(at) != "").sum() for at in columns))
    chosen = ranked[chosen_person(table.path, table.options, len(ranked))]
    return [name if at in chosen else "" for at, name in enumerate(header)]
