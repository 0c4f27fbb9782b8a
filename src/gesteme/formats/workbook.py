"""Excel workbooks."""

import csv
import datetime
import io
from pathlib import Path

import openpyxl

from gesteme.errors import GestemeError
from gesteme.formats.files import assume, check_size, check_unzipped_size, library_reading, shown


def workbook_text(path: Path) -> bytes:
    """The first sheet that holds anything, as tab-separated text whose line numbers are the sheet's row numbers."""
    with library_reading(path, "an Excel workbook"), path.open("rb") as file:
        check_unzipped_size(path)
        sheets = openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets
        for sheet in sheets:
            sheet.reset_dimensions()  # Some writers state a wrong extent.
            rows, cells = [], 0
            for row in sheet.iter_rows(values_only=True):
                cells += 1 + len(row)
                check_size(path, 8 * cells)
                rows.append([_text_of(cell) for cell in row])
            if any(map(any, rows)):
                break
        else:
            raise GestemeError(f"{path}: the workbook is empty; save it again")
    if len(sheets) > 1:
        assume(path, f"read only the sheet {shown(sheet.title)}; to read another, move it to the front")
    text, width = io.StringIO(), max(map(len, rows))
    csv.writer(text, delimiter="\t").writerows(row + [""] * (width - len(row)) for row in rows)
    return text.getvalue().encode()


def _text_of(cell: object) -> str:
    if isinstance(cell, datetime.timedelta):
        return repr(cell.total_seconds())
    return "" if cell is None else str(cell).replace("\n", " ")
