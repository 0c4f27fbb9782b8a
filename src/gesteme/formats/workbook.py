"""Excel workbooks."""

import csv
import datetime
import io
from pathlib import Path

import openpyxl

from gesteme.errors import GestemeError
from gesteme.formats.files import assume, check_size, check_unzipped_size, library_reading, shown

_VALUES_A_CELL = 8  # A cell, as a Python string, takes the memory of this many numbers.


def workbook_text(path: Path) -> bytes:
    """The first sheet that is more than a cover, as tab-separated text whose line numbers are its row numbers."""
    with library_reading(path, "an Excel workbook"), path.open("rb") as file:
        check_unzipped_size(path)
        sheets: dict[str, list[list[str]]] = {}
        cells = 0
        for sheet in openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets:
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
    if len(sizes) > 1:
        assume(path, f"read only the sheet {shown(title)}; to read another, save it by itself")
    text, width = io.StringIO(), max(map(len, sheets[title]))
    check_size(path, width * len(sheets[title]))
    csv.writer(text, delimiter="\t").writerows(row + [""] * (width - len(row)) for row in sheets[title])
    return text.getvalue().encode()


def _text_of(cell: object) -> str:
    if isinstance(cell, datetime.timedelta):
        return repr(cell.total_seconds())
    return "" if cell is None else str(cell).replace("\n", " ")
