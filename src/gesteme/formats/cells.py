"""The cells of a table, as text or as numbers, each traceable to its line."""

import csv
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import islice
from pathlib import Path

import numpy as np
import polars as pl

from gesteme.arrays import Flags, Floats, Integers
from gesteme.errors import GestemeError
from gesteme.formats.files import MAX_COLUMNS, Problems, read_utf8, refuse_after_fork, shown
from gesteme.formats.heading import MISSING, Heading, split, trimmed
from gesteme.formats.options import ReadOptions

Rows = Iterable[tuple[int, list[str]]]
"""The cells of each row, after the number of its line."""

_STATES = {"tracked": "2", "inferred": "1", "nottracked": "0", "true": "1", "false": "0"}
_MAYBE_THOUSANDS = r"^[-+]?[1-9]\d{0,2}([.,]\d{3})+([.,]\d+)?$"
_DECIMAL_POINT = re.compile(rb"\.(?:(?<!\d\.)|(?<=\b0\.)|(?<=\d{4}\.)|(?!\d{3}\b))")
_CELLS_AT_A_TIME = 2**20


def table_text(path: Path, options: ReadOptions) -> bytes:
    """A table in a text file or a workbook, as UTF-8 text."""
    if path.suffix.lower() in (".xlsx", ".xlsm"):
        from gesteme.formats.workbook import workbook_text

        return workbook_text(path)
    return read_utf8(path, options)


class Table:
    """The rows below a heading. Faults are gathered in `problems`, and the faulty rows left out or made missing."""

    def __init__(self, path: Path, options: ReadOptions, heading: Heading, problems: Problems | None = None) -> None:
        refuse_after_fork(path)
        if heading.width > MAX_COLUMNS:
            raise GestemeError(f"{path}: has over {MAX_COLUMNS:,} columns; give each frame a row of its own")
        self.path, self.options, self.heading = path, options, heading
        self.names = heading.names or tuple(f"column {at + 1}" for at in range(heading.width))
        self.problems = problems or Problems()
        self.lines: Integers = np.zeros(0, dtype=int)
        self._cells = pl.DataFrame()
        self._is_numeric = self._points_may_group = False

    def __len__(self) -> int:
        return len(self.lines)

    @classmethod
    def parse(
        cls,
        path: Path,
        options: ReadOptions,
        heading: Heading,
        data: bytes,
        text: Iterable[int] = (),
        problems: Problems | None = None,
    ) -> "Table":
        """Split a text into cells. The columns in `text` keep their spelling, even if they hold numbers."""
        table = cls(path, options, heading, problems)
        # Where spreadsheets separate cells with semicolons, they may write a thousand as 1.000.
        if heading.separator == ";" and not options.decimal:
            table._points_may_group = b"." in data and not _DECIMAL_POINT.search(data)
        if table._points_may_group or not table._parse_clean(data, set(text)):
            table.take(_rows_of(path, heading, data))
        return table

    def fault(self, row: int | np.intp, fault: str) -> None:
        """Note what is wrong with a row."""
        self.problems.add(self.path, int(self.lines[row]), fault)

    def empty_rows(self) -> Flags:
        """Which rows are nothing but separators."""
        empty = np.ones(len(self), dtype=bool)
        for at in range(self.heading.width):
            column = self._cells.to_series(at)
            empty &= column.is_null().to_numpy() if column.null_count() else False
            if not empty.any():
                break
        return empty

    def keep(self, rows: Flags) -> None:
        """Drop the other rows."""
        if not rows.all():
            self._cells, self.lines = self._cells.filter(rows), self.lines[rows]

    def strings(self, column: int) -> pl.Series:
        """A column as text, with "" for an empty cell."""
        cells = self._cells.to_series(column)
        cells = cells if cells.dtype == pl.String else cells.cast(pl.String).str.strip_suffix(".0")
        return cells.fill_null("").str.strip_chars(" \t\r\n\0\u00a0\u3000")

    def text(self, column: int) -> list[str]:
        """A column as text, with accents in one form."""
        return [unicodedata.normalize("NFC", cell) for cell in self.strings(column)]

    def was_parsed(self, column: int) -> bool:
        """Whether a column is known to hold plain numbers only."""
        return self._is_numeric or self._cells.to_series(column).dtype != pl.String

    def holds_text(self, column: int) -> bool:
        """Whether a column is mostly words, rather than numbers with a few faults."""
        if self.was_parsed(column):
            return False
        cells = self.strings(column).gather_every(1 + len(self) // 500)
        filled = cells.filter(~cells.str.to_lowercase().is_in(MISSING))
        return 2 * filled.str.contains(r"^\W*\d").sum() < len(filled)

    def numbers(self, columns: Sequence[int]) -> Floats:
        """`(rows, columns)` values, with NaN for what is missing."""
        if all(map(self.was_parsed, columns)):
            every = self._cells.get_columns()
            values: Floats = pl.DataFrame([every[column] for column in columns]).to_numpy(order="c", writable=True)
        else:
            cells = pl.concat([self._cells.to_series(column).cast(pl.String) for column in columns])
            values = self.convert(cells, columns).reshape(len(columns), len(self)).T.copy()
        if np.isinf(values).any():
            for row, at in np.argwhere(np.isinf(values)):
                self.fault(row, f"{shown(self.names[columns[at]])} is infinite; leave the cell empty if it is missing")
            values[np.isinf(values)] = np.nan
        return values

    def convert(self, cells: pl.Series, columns: Sequence[int]) -> Floats:
        """The numbers in these cells, which are those of the columns, one column after another."""
        values = cells.cast(pl.Float64, strict=False)
        if (
            values.null_count() == cells.null_count()
            and self.options.decimal != ","
            and "." not in self._doubtful_marks
        ):
            return values.to_numpy(writable=True)

        def fault(at: int, cause: str) -> None:
            column, row = divmod(at, len(self))
            self.fault(row, f"{shown(cells[at])} under {shown(self.names[columns[column]])} {cause}")

        plain = cells.fill_null("").str.strip_chars().str.to_lowercase().str.replace("\u2212", "-").replace(_STATES)
        if self.options.decimal:
            thousands = "." if self.options.decimal == "," else ","
            grouped = plain.str.contains(rf"^[-+]?[1-9]\d{{0,2}}([{thousands}]\d{{3}})+([{self.options.decimal}]\d*)?$")
            plain = plain.str.replace_all(thousands, "", literal=True).zip_with(grouped, plain)
        else:
            marked = "|".join([r"[.,].*[.,]", *map(re.escape, self._doubtful_marks)])
            doubtful = plain.str.contains(_MAYBE_THOUSANDS) & plain.str.contains(marked)
            for at in doubtful.arg_true().head(1):
                fault(at, "may have a decimal mark or a thousands mark; say --read decimal=, or --read decimal=.")
            plain = plain.set(doubtful, "")
        values = plain.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
        for at in (values.is_null() & ~plain.is_in(MISSING)).arg_true():
            fault(at, "is not a number; correct it, or leave the cell empty")
        return values.to_numpy(writable=True)

    @cached_property
    def _doubtful_marks(self) -> str:
        """The marks whose meaning in a cell like `1,234` the rest of the table does not show."""
        texts = [column for column in self._cells.get_columns() if column.dtype == pl.String]
        cells = pl.concat(texts).str.strip_chars() if texts else pl.Series([""])
        if not cells.str.contains(r"^[-+]?[\d.]*,[\d.,]+$").any():
            return "." if self._points_may_group else ""
        cells = cells.filter(cells.str.contains(r"^[-+]?[\d.,]*\d[\d.,]*([eE][-+]?\d+)?$"))
        used = [mark for mark in ".," if cells.str.contains(mark, literal=True).any()]
        # A spreadsheet separates cells with semicolons because its decimal mark is the comma.
        if used == [","] and self.heading.separator == ";":
            return ""
        plain = cells.filter(~cells.str.contains(_MAYBE_THOUSANDS))
        return "".join(mark for mark in used if not plain.str.contains(mark, literal=True).any())

    def _parse_clean(self, data: bytes, text: set[int]) -> bool:
        """Let polars read a table that is regular throughout, many times faster than row by row."""
        heading = self.heading
        top = re.match(rb"(?:[^\r\n]*\r?\n){%d}([^\r\n]*)" % heading.lines, data)
        if top is None or self.options.decimal == "," or not heading.width:
            return False
        body, first = data[top.start(1) :], top[1].decode().split(heading.separator)
        text |= {at for at, cell in enumerate(first) if cell.strip("0123456789.-+eEnaN")}
        # A stray quote can make polars panic, and a decimal comma bears on how every column is read.
        if len(first) < heading.width or b'"' in body or (heading.separator != "," and b"," in body):
            return False
        schema = {str(at): pl.String if at in text else pl.Float64 for at in range(len(first))}
        try:
            cells = pl.read_csv(body, has_header=False, separator=heading.separator, schema=schema)
        except pl.exceptions.PolarsError:
            return False
        # Polars fills a short row with nulls, and that would hide fused cells.
        ends_empty = cells.to_series(-1).null_count()
        if ends_empty and body.count(heading.separator.encode()) != len(cells) * (len(first) - 1):
            return False
        if len(first) > heading.width:
            if any(column.null_count() < len(cells) for column in cells.get_columns()[heading.width :]):
                return False
            cells = cells[:, : heading.width]
        if heading.separator == " " and any(cells.null_count().row(0)):
            return False
        self._cells, self._is_numeric = cells, not text
        self.lines = np.arange(len(cells)) + heading.lines + 1
        return True

    def take(self, rows: Rows, *, lenient: bool = True) -> None:
        """Fill the table with rows that are already split. If `lenient`, comments and bare times are no faults."""
        width, remaining = self.heading.width, iter(rows)
        parts, lines = [pl.Series([], dtype=pl.String)], []
        while batch := list(islice(remaining, 1 + _CELLS_AT_A_TIME // max(width, 1))):
            # Where every row ends in a separator, a row with fused cells is as long as the header.
            usual = max(width, Counter(len(row) for _, row in batch).most_common(1)[0][0])
            cells: list[str] = []
            for line, row in batch:
                filled = trimmed(row)
                is_whole = len(filled) == width or (len(filled) < width and len(row) >= usual)
                if is_whole or (lenient and self._is_bare(filled)):
                    cells += filled + [""] * (width - len(filled))
                    lines.append(line)
                elif not lenient or (filled and not filled[0].startswith(("#", "```"))):
                    self.problems.add(self.path, line, self._miscount(len(filled)))
            parts.append(pl.Series(cells, dtype=pl.String))
        flat = pl.concat(parts, rechunk=True).replace("", None)
        self._cells = pl.DataFrame({str(at): flat.gather_every(width, at) for at in range(width)})
        self.lines = np.array(lines, dtype=int)

    def _is_bare(self, filled: list[str]) -> bool:
        """Whether a row is only a time or a frame number, as scripts write when they see nobody."""
        return len(filled) == 1 and self.heading.width > 6 and filled[0].replace(".", "", 1).isdigit()

    def _miscount(self, count: int) -> str:
        cause = "cells that are fused or left out"
        if count > self.heading.width:
            cause = "two rows on one line" + (" or decimal commas" if self.heading.separator == "," else "")
        return f"{count} cells where {self.heading.width} are expected; look for {cause}"


def read_numbers(path: Path, options: ReadOptions, names: Sequence[str], rows: Rows) -> Floats:
    """`(rows, len(names))` numbers, from a format in which every row is whole and a comma can only be decimal."""
    table = Table(path, options, Heading(";", 0, len(names), tuple(names)))
    table.take(rows, lenient=False)
    values = table.numbers(range(len(names)))
    table.problems.raise_any()
    return values


def _rows_of(path: Path, heading: Heading, data: bytes) -> Iterator[tuple[int, list[str]]]:
    lines = islice(io.TextIOWrapper(io.BytesIO(data), encoding="utf-8", newline=""), heading.lines, None)
    number = heading.lines + 1
    if heading.separator == " ":
        yield from enumerate((split(line, " ") for line in lines), number)
        return
    reader = csv.reader(lines, delimiter=heading.separator, skipinitialspace=True, strict=True)
    try:
        for row in reader:
            yield number, row
            number = heading.lines + reader.line_num + 1
    except csv.Error as error:
        raise GestemeError(f"{path}, line {number}: cannot be split into cells ({error}); check its quotes") from error
