"""Excel workbooks."""

import csv
import datetime
import io
from functools import lru_cache
from pathlib import Path

import openpyxl

from gesteme.errors import GestemeError
from gesteme.formats.files import assume, check_size, check_unzipped_size, library_reading, read_bytes, shown

_VALUES_A_CELL = 8  # A cell, as a Python string, takes the memory of this many numbers.


def workbook_text(path: Path) -> bytes:
    """The first sheet that is more than a cover, as tab-separated text whose line numbers are its row numbers."""
    text, chosen = _text_in(path, read_bytes(path))
    if chosen is not None:
        assume(path, f"read only the sheet {shown(chosen)}; to read another, save it by itself")
    return text


@lru_cache(maxsize=1)  # Commands look at what a table holds before they read it, and a workbook is slow to parse.
def _text_in(path: Path, contents: bytes) -> tuple[bytes, str | None]:
    """The text, and its sheet's title if there were others."""
    with library_reading(path, "an Excel workbook"):
        check_unzipped_size(path)
        sheets: dict[str, list[list[str]]] = {}
        cells = 0
        for sheet in openpyxl.load_workbook(io.BytesIO(contents), read_only=True, data_only=True).worksheets:
            sheet.reset_dimensions()  # Some writers state a wrong extent.
            sheets[sheet.title] = []
            for row in sheet.iter_rows(values_only=True):
                cells += 1 + len(row)
                check_size(path, _VALUES_A_CELL * cells)
                sheets[sheet.title].append([_text_of(cell) for cell in row])
    sizes = {title: size for title, rows in sheets.items() if (size := sum(bool(cell) for row in rows for cell in row))}
    if not sizes:
        raise GestemeError(f"{path}: the workbook is empty; save it again")
    title = next(title for title, size in sizes.items() if 4 * size >= max(sizes.values()))
    text, width = io.StringIO(), max(map(len, sheets[title]))
    check_size(path, width * len(sheets[title]))
    csv.writer(text, delimiter="\t").writerows(row + [""] * (width - len(row)) for row in sheets[title])
    return text.getvalue().encode(), title if len(sizes) > 1 else None


def _text_of(cell: object) -> str:
    if isinstance(cell, datetime.timedelta):
        return repr(cell.total_seconds())
    return "" if cell is None else str(cell).replace("\n", " ")
