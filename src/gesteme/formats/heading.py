"""Where in a text its table starts, what separates the cells, and what the columns are called."""

import csv
import re
from bisect import bisect
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import accumulate, takewhile

from gesteme.formats.vocabulary import axis_of, purposes_of

LITERAL_MARK = "# gesteme: "
"""With `points` or `channels`, a first line that says: time in seconds, then columns to be taken as they are."""

MISSING = ("", "nan", "-nan", "na", "n/a", "#n/a", "<na>", "null", "none", "-", "?")
_SEPARATORS = ("\t", ";", ",", "|", " ")
_HEAD_BYTES, _HEAD_LINES, LONGEST_LINE = 2**17, 200, 2**20
# Numbers in any notation, clock times and dates.
_NUMERIC = re.compile(r"[-+\u2212(]?[.,]?\d(?:[-+.,:/\deTZ)]|E(?=[-+\d])| (?=\d+:|[AP]M)|[AP]M)*")
_UNIT = re.compile(r"[(\[].*[)\]]|[mnuµμck]?(s|m|g|t|v|n|pa)|sec\w*|deg|rad|dps|hz|px|units?|-|°|%|\S+/s\S*", re.I)
_TIMED = re.compile(r"(?i)t|(time|start|end|duration)\w*")
_FILE = re.compile(r"(?i)\W*(file[ _]?(name|path)?|files|path|recording|video|clip)")
_TWO_LINES = re.compile(rb"([^\r\n]*)\r?\n?([^\r\n]*)")
_AXES = {"x", "y", "z", "likelihood"}


@dataclass(frozen=True)
class Heading:
    """`lines` is how many lines lie above the first row of data. `names` is None for a table with no header."""

    separator: str
    lines: int
    width: int
    names: tuple[str, ...] | None
    individuals: tuple[str, ...] = ()
    literal: str | None = None


def split(line: str, separator: str) -> list[str]:
    """The cells of one line. A space stands for any run of spaces and tabs."""
    if separator != " " and '"' in line and len(line) < csv.field_size_limit():
        return [cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True))]
    return line.split() if separator == " " else [cell.strip() for cell in line.split(separator)]


def trimmed(cells: list[str]) -> list[str]:
    """A row without the empty cells at its end."""
    end = len(cells)
    while end and not cells[end - 1].strip():
        end -= 1
    return cells[:end]


def head_of(data: bytes) -> list[str]:
    """The first lines of a text."""
    lines = data[: 4 * LONGEST_LINE].splitlines()[:_HEAD_LINES]
    # A very wide table shows its form in a few lines.
    enough = max(8, bisect(list(accumulate(map(len, lines))), _HEAD_BYTES))
    return [line[:LONGEST_LINE].decode(errors="ignore") for line in lines[:enough]]


def find_heading(data: bytes) -> Heading:
    """The heading of a table that is mostly numbers."""
    first, second = (line.decode(errors="ignore") for line in next(_TWO_LINES.finditer(data)).groups())
    if first.startswith(LITERAL_MARK):
        names = tuple(split(second, ","))
        return Heading(",", 2, len(names), names, literal=first.removeprefix(LITERAL_MARK).strip(", "))
    tidy = _tidy_heading(first)
    if tidy and second.count(",") == tidy.width - 1 and re.fullmatch(r"-?\.?\d[-+.,\de]*", second):
        return tidy
    lines = head_of(data)
    separator = max(_SEPARATORS, key=lambda separator: _fit(lines, separator))
    rows = [split(line.lstrip("#%"), separator) for line in lines]
    return _heading_of(rows, separator)


def find_labels_heading(data: bytes) -> Heading | None:
    """The heading of a table of text that has a column of files."""
    lines = head_of(data)
    found = [
        Heading(separator, number, len(cells), tuple(cells))
        for separator in _SEPARATORS[:-1]
        for number, line in enumerate(lines, 1)
        if any(map(_FILE.fullmatch, cells := trimmed(split(line, separator))))
    ]
    # A line such as "File,gym" above the table is narrower than the header.
    best = max(found, key=lambda heading: (sum(map(bool, heading.names or ())), -heading.lines), default=None)
    if best and best.names and lines[best.lines :] and is_units(units := split(lines[best.lines], best.separator)):
        return replace(best, lines=best.lines + 1, names=tuple(_with_time_units(best.names, units)))
    return best


def is_labels_table(data: bytes) -> bool:
    """Whether a table that starts so lists files and says something of each, rather than frames."""
    heading = find_labels_heading(data) if re.search(rb"file|path|recording|video|clip", data[:2048].lower()) else None
    names = dict(enumerate(heading.names or ())) if heading else {}
    has_frames = len(axis_of(names)) > 1 or any(
        name.lower() in ("time", "timestamp", "frame") for name in names.values()
    )
    return not has_frames and not purposes_of(names)[0].keys().isdisjoint({"label", "subject"})


@lru_cache(maxsize=64)
def _tidy_heading(line: str) -> Heading | None:
    names = split(line, ",")
    plain = len(names) > 1 and all(names) and not _numbers_in(names) and not line.startswith(("#", "%"))
    return Heading(",", 1, len(names), tuple(names)) if plain else None


def _numbers_in(row: list[str]) -> int:
    return sum(bool(_NUMERIC.fullmatch(cell)) for cell in row)


def _words_in(row: list[str]) -> int:
    return sum(cell.lower() not in MISSING for cell in row) - _numbers_in(row)


def _fit(lines: list[str], separator: str) -> float:
    """The share of numbers among the cells, if this separator splits most rows of data at all."""
    filled = [line for line in lines if re.search(r"\d", line)]
    rows = [split(line, separator) for line in filled[len(filled) // 2 :][-20:]] or [
        split("".join(lines[:1]), separator)
    ]
    if 2 * sum(len(row) > 1 for row in rows) < len(rows):
        return 0
    numbers = sum(map(_numbers_in, rows))
    return (numbers + 0.5) / (numbers + sum(map(_words_in, rows)) + 0.5)


def _heading_of(rows: list[list[str]], separator: str) -> Heading:
    numbers = list(map(_numbers_in, rows))
    filled = [at for at, row in enumerate(rows) if any(row)]
    if not filled:
        return Heading(separator, len(rows), 0, None)
    fullest = max(filled[len(filled) // 2 :], key=numbers.__getitem__)
    start = next((at for at in filled if 2 * numbers[at] > numbers[fullest]), len(rows))
    if start < len(rows) and _counts_columns(rows[start], rows[fullest]):
        return Heading(separator, start + 1, len(rows[start]), tuple(rows[start]))
    full = [row for row, count in zip(rows, numbers, strict=True) if 2 * count > numbers[fullest]] or [[""]]
    width = Counter(map(len, full)).most_common(1)[0][0]

    def is_heading(at: int) -> bool:
        return _words_in(rows[at]) >= min(2, len(trimmed(full[0])) or 1) and 4 * numbers[at] < _words_in(rows[at])

    above = [at for at in filled if at < start]
    last = next((at for at in reversed(above) if is_heading(at)), None)
    if last is None or (separator == " " and 2 * len(rows[last]) < width):
        # Rows above the first full one are a title, unless they are frames in which little was seen.
        frames = takewhile(lambda at: len(rows[at]) >= width and not _words_in(rows[at]), reversed(above))
        start = min(frames, default=start)
        return Heading(separator, start, width, None)
    last = next((at for at in above[above.index(last) + 1 :][:1] if is_units(rows[at])), last)
    upward = reversed(above[: above.index(last)])
    block = [rows[at] for at in (last, *takewhile(lambda at: _words_in(rows[at]), upward))][::-1]
    names, individuals = _names_of(block)
    return Heading(separator, last + 1, len(names), tuple(names), individuals)


def _counts_columns(row: list[str], data: list[str]) -> bool:
    """Whether a row is a header such as `label,0,1,2`, as pandas writes for an array."""
    numbers = [cell for cell in row if _NUMERIC.fullmatch(cell)]
    counts = any(numbers == [str(first + at) for at in range(len(numbers))] for first in (0, 1))
    return counts and len(numbers) >= (2 if "." in "".join(data) else 6)


def _names_of(block: list[list[str]]) -> tuple[list[str], tuple[str, ...]]:
    """From the rows of a header, a name for each column, and which individual each column shows."""
    units: list[str] = []
    if len(block) > 1 and len(block[-2]) >= len(trimmed(block[-1])) and is_units(block[-1]):
        *block, units = block
    names = trimmed(block[-1])
    individuals = next((tuple(row) for row in block if row[0] == "individuals"), ())
    axes = [name.lower() for name in names if name.lower() in _AXES]
    if len(block) > 1 and (len(axes) > len(set(axes)) or names[0] == "coords"):
        # DeepLabCut and Vicon name each point in the row above its x, y and z.
        point, points = "", []
        for above, name in zip(block[-2] + [""] * len(names), names, strict=False):
            point = above or point
            points.append(f"{point}_{name}" if name.lower() in _AXES else "" if name == "coords" else name or above)
        names = points
    return _with_time_units(names, units), individuals


def _with_time_units(names: Sequence[str], units: list[str]) -> list[str]:
    return [
        f"{name} ({unit.strip('()[]')})" if unit and _TIMED.fullmatch(name) else name
        for name, unit in zip(names, units + [""] * len(names), strict=False)
    ]


def is_units(row: list[str]) -> bool:
    """Whether a row gives the units of the columns above it."""
    cells = [cell for cell in row if cell]
    return 3 * sum(bool(_UNIT.fullmatch(cell)) for cell in cells) > 2 * len(cells)
