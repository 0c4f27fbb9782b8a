"""`labels.csv` as cells, so that an edit leaves every other row and column as the user wrote it."""

import codecs
import csv
import io
import os
import re
import unicodedata
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Annotated, Self

from pydantic import AfterValidator, BaseModel, FiniteFloat

from gesteme.errors import GestemeError
from gesteme.formats.escaping import escape, unescape
from gesteme.formats.files import read_bytes, shown
from gesteme.formats.heading import Heading
from gesteme.formats.labels import label_columns
from gesteme.formats.vocabulary import time_unit_of
from gesteme.motion import Dataset

MAX_NAME_LENGTH = 80
_SECONDS = re.compile(r"(\d+\.?\d*|\.\d+)?")
_FIELDS = ("file", "label", "subject", "start", "end")


class ConflictError(GestemeError):
    """The folder is not as the page believed."""


def tidy(text: str) -> str:
    """Text as the library reads it from a cell."""
    return unicodedata.normalize("NFC", text).strip()


def checked_name(text: str) -> str:
    """A gesture's or a person's name."""
    if len(text) > MAX_NAME_LENGTH or any(unicodedata.category(letter) in ("Cc", "Cs") for letter in text):
        raise GestemeError(f"{shown(text)} is not a name; use one line of up to {MAX_NAME_LENGTH} characters")
    return tidy(text)


Name = Annotated[str, AfterValidator(checked_name)]


class Segment(BaseModel):
    """A row. Without `start` and `end` it is the whole file. `extra` holds the user's own columns."""

    file: str
    label: str
    subject: str = ""
    start: FiniteFloat | None = None
    end: FiniteFloat | None = None
    extra: dict[str, str] = {}

    @property
    def key(self) -> tuple[str, str, float | None, float | None]:
        return self.file, self.label, self.start, self.end


class Change(BaseModel):
    """Without `before` it adds a row, and without `after` it deletes one. Swapping the two undoes it."""

    before: Segment | None = None
    after: Segment | None = None


@dataclass
class Sheet:
    """`places` gives the column that serves each purpose, and `segments` says what each of `rows` means."""

    header: list[str] = field(default_factory=lambda: ["file", "label"])
    places: dict[str, int] = field(default_factory=lambda: {"file": 0, "label": 1})
    rows: list[list[str]] = field(default_factory=list)
    segments: list[Segment] = field(default_factory=list)
    encoding: str = "utf-8"
    newline: str = "\n"

    @classmethod
    def read(cls, path: Path) -> Self | None:
        """None unless it has commas, a header on its first line, and times in seconds."""
        data = read_bytes(path)
        encoding = "utf-8-sig" if data.startswith(codecs.BOM_UTF8) else "utf-8"
        try:
            header, *lines = csv.reader(io.StringIO(data.decode(encoding), newline=""), skipinitialspace=True)
            places = label_columns(path, Heading(",", 1, len(header), tuple(header)))
        except (ValueError, csv.Error):
            return None
        rows = [line for line in lines if any(line)]
        if "label" not in places or "duration" in places or any(len(row) != len(header) for row in rows):
            return None
        for at in (places[name] for name in ("start", "end") if name in places):
            if time_unit_of(header[at]) not in (None, "s") or not all(_SECONDS.fullmatch(row[at]) for row in rows):
                return None
        sheet = cls(header, places, rows, [], encoding, "\r\n" if b"\r\n" in data else "\n")
        sheet.segments = list(map(sheet._segment, rows))
        return sheet

    @classmethod
    def of(cls, data: Dataset, folder: Path) -> Self:
        """The sheet that means the same as a data set that is labelled in any other way."""
        sheet, wholes = cls(), {clip.excerpt.whole for clip in data if clip.excerpt}
        if len({whole.source for whole in wholes}) < len(wholes):
            raise GestemeError(f"{folder}: has several takes in one file; split them with gesteme convert")
        for row, clip in enumerate(data):
            cells = {name: str(column[row]) for name, column in data.columns.items()}
            assert clip.excerpt is not None
            segment = Segment(
                file=Path(os.path.relpath(clip.excerpt.whole.source, folder)).as_posix(),
                label=str(data.labels[row]),
                subject=cells.get("subject", ""),
                start=clip.excerpt.start,
                end=clip.excerpt.end,
                extra={name: escape(cell) for name, cell in cells.items() if name not in _FIELDS},
            )
            sheet._insert(row, segment)
        return sheet

    def text(self) -> bytes:
        text = io.StringIO()
        csv.writer(text, lineterminator=self.newline).writerows([self.header, *map(self._padded, self.rows)])
        return text.getvalue().encode(self.encoding)

    def changed(self, changes: list[Change]) -> Self:
        """A copy with these changes. Rows are found by what they say, so edits from two tabs merge."""
        header, places, rows, segments = [*self.header], {**self.places}, [*self.rows], [*self.segments]
        sheet = type(self)(header, places, rows, segments, self.encoding, self.newline)
        for change in changes:
            before, after = change.before, change.after
            if before and after:
                at = sheet._row_of(before)
                rows[at] = sheet._filled(rows[at], before, after)
                segments[at] = sheet._segment(rows[at])
            elif before:
                at = sheet._row_of(before)
                del rows[at], segments[at]
            elif after:
                at = next((at for at in range(len(rows), 0, -1) if segments[at - 1].file == after.file), len(rows))
                added = sheet._inheriting(after, segments[at - 1]) if at else after
                if added not in self.segments:
                    sheet._insert(at, added)
        return sheet

    def _row_of(self, wanted: Segment) -> int:
        key = wanted.key
        alike = [at for at, segment in enumerate(self.segments) if segment.label == key[1] and segment.key == key]
        if not alike:
            raise ConflictError(f"{wanted.file}: that segment was changed elsewhere; look again and retry")
        # Two rows may differ only in the user's own columns.
        return next((at for at in alike if self.segments[at] == wanted), alike[0])

    def _inheriting(self, segment: Segment, neighbour: Segment) -> Segment:
        """A recording has one person and one side of the split, or a test could see what was trained on."""
        if neighbour.file != segment.file:
            return segment
        split = self.header[self.places["split"]] if "split" in self.places else None
        extra = {name: cell for name, cell in neighbour.extra.items() if name == split} | segment.extra
        return segment.model_copy(update={"subject": segment.subject or neighbour.subject, "extra": extra})

    def _insert(self, at: int, segment: Segment) -> None:
        self.header += [name for name in segment.extra if name not in self.header]
        cells = [segment.extra.get(name, "") for name in self.header]
        self.rows.insert(at, self._filled(cells, Segment(file="", label=""), segment))
        self.segments.insert(at, self._segment(self.rows[at]))

    def _filled(self, row: list[str], before: Segment, after: Segment) -> list[str]:
        """The row with the fields that differ written in. A column is added when it is first needed."""
        differing = [name for name in _FIELDS if getattr(before, name) != getattr(after, name)]
        for name in differing + ["start", "end"] * ("end" in differing):
            if name not in self.places:
                self.places[name] = len(self.header)
                self.header.append(name)
        cells = self._padded(row)
        for name in differing:
            value = getattr(after, name)
            text = f"{value:.7f}".rstrip("0").rstrip(".") if isinstance(value, float) else escape(value or "")
            cells[self.places[name]] = text
        return cells

    def _padded(self, row: list[str]) -> list[str]:
        return row + [""] * (len(self.header) - len(row))

    def _segment(self, row: list[str]) -> Segment:
        known = {self.places[name]: name for name in _FIELDS if name in self.places}
        cells = {name: unescape(tidy(row[at])) for at, name in known.items()}
        return Segment(
            file=PurePosixPath(cells["file"].replace("\\", "/")).as_posix(),
            label=cells["label"],
            subject=cells.get("subject", ""),
            start=float(cells["start"]) if cells.get("start") else None,
            end=float(cells["end"]) if cells.get("end") else None,
            extra={self.header[at]: cell for at, cell in enumerate(row) if at not in known and cell},
        )
