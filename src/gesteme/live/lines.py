"""Frames from lines of CSV or JSON."""

import json
import time
from collections.abc import Iterator
from typing import BinaryIO

import numpy as np

from gesteme.errors import GestemeError
from gesteme.formats.escaping import unescape
from gesteme.formats.files import shown
from gesteme.formats.header import Columns, literal_columns
from gesteme.formats.heading import LITERAL_MARK, MISSING, split, trimmed
from gesteme.live.clock import Clock
from gesteme.live.decoder import Decoder, Reading
from gesteme.live.source import Report, Source, TimedFrame

MAX_LINE_BYTES = 2**20
_CHUNK_BYTES = 2**16


class _UnusableHeaderError(GestemeError):
    """No line below such a header can be used, so there is no point in going on."""


class Lines(Source):
    """One frame to a line of `file`, which should be unbuffered, so that each line is seen as it arrives."""

    def __init__(self, file: BinaryIO, decoder: Decoder, report: Report) -> None:
        self._file, self._decoder, self._report = file, decoder, report
        self._clock = Clock(decoder.options, decoder.intake.array_rate if decoder.intake else None)
        self._number = self._frames = self._faults = 0
        self._columns: Columns | None = None
        self._width = 0
        self._literal: str | None = None
        self._refused_header: tuple[int, str] | None = None

    @property
    def names(self) -> tuple[str, ...] | None:
        return self._decoder.names

    def __iter__(self) -> Iterator[TimedFrame]:
        for lines, waited in _batches(self._file):
            for line in lines:
                self._number += 1
                try:
                    if reading := self._read(line):
                        self._clock.add(reading)
                        self._frames += 1
                except _UnusableHeaderError:
                    raise
                except GestemeError as error:
                    self._faults += 1
                    self._report(f"skipped line {self._number}: {error}")
            yield from self._clock.take(waited)
        yield from self._clock.take(last=True)
        if self._faults and not self._frames:
            raise GestemeError("no line of the input was a frame; see gesteme live --help for the forms that are read")

    def _read(self, line: bytes) -> Reading | None:
        if len(line) > MAX_LINE_BYTES:
            raise GestemeError(f"over the limit of {MAX_LINE_BYTES >> 20} MiB; end each frame with a line feed")
        text = line.decode(self._decoder.options.encoding or "utf-8-sig", "replace").strip(" \r")
        if text.startswith(LITERAL_MARK):
            self._literal = text.removeprefix(LITERAL_MARK).strip(", ")
        if not text.strip() or text.startswith("#"):
            return None
        if "\r" in text:
            raise GestemeError("holds a carriage return; end each frame with a line feed")
        return self._json(text) if text[0] in "[{" else self._csv(text)

    def _json(self, text: str) -> Reading | None:
        try:
            fields = json.loads(text)
        except (ValueError, RecursionError) as error:
            raise GestemeError(f"not JSON ({error}); write one whole object or list to a line") from error
        if isinstance(fields, list):
            return self._decoder.bare(fields)
        if "values" not in fields:
            return self._decoder.named(fields)[0]
        reading = self._decoder.bare(fields.pop("values"))
        return Reading(reading.frame, *self._decoder.time_in(fields)) if np.isnan(reading.time) else reading

    def _csv(self, text: str) -> Reading | None:
        cells = split(text, next((separator for separator in "\t;," if separator in text), " "))
        numbers = [_number(cell, self._decoder.options.decimal) for cell in cells]
        words = [at for at, number in enumerate(numbers) if number is None]
        if 2 * len(words) > len(cells) or (words and not (self._frames or self._columns)):
            self._take_header(trimmed(cells))
            return None
        if self._columns is None:
            if self._refused_header and self._refused_header[0] in (len(cells), len(trimmed(cells))):
                raise _UnusableHeaderError(self._refused_header[1])
            needed = set(words)
        else:
            if not len(trimmed(cells)) <= self._width <= len(cells):
                raise GestemeError(f"{len(cells)} cells where the header has {self._width}; send every column")
            needed = set(words) & {*self._columns.used, self._columns.time}
        if needed:
            raise GestemeError(f"{shown(cells[min(needed)])} is not a number; correct it, or leave the cell empty")
        return self._decoder.row(self._columns, numbers) if self._columns else self._decoder.bare(numbers)

    def _take_header(self, cells: list[str]) -> None:
        header = [unescape(cell) for cell in cells]
        try:
            columns = literal_columns(header, self._literal) if self._literal else self._decoder.header(header)
            self._columns, self._width = self._decoder.admit(columns, whole=True), len(header)
        except GestemeError as error:
            # It may be a device's greeting. It was a header only if rows of its width follow.
            if not self._frames and 2 * sum(_number(cell, None) is None for cell in cells) > len(cells):
                self._refused_header = len(header), f"the header on line {self._number}: {error}"
            raise GestemeError(f"{shown(','.join(cells))} is neither a frame nor a header that can be used") from error


def _number(cell: str, decimal: str | None) -> float | None:
    try:
        return float(cell.replace(decimal or ".", "."))
    except ValueError:
        return np.nan if cell.lower() in MISSING else None


def _batches(file: BinaryIO) -> Iterator[tuple[list[bytes], float]]:
    """The lines that each read completes, and the seconds spent waiting for them. Over-long lines are cut short."""
    rest, waited = b"", 0.0
    while True:
        began = time.perf_counter()
        chunk = file.read(_CHUNK_BYTES)
        waited += time.perf_counter() - began
        if not chunk:
            yield [rest], waited
            return
        *lines, tail = chunk.split(b"\n")
        if lines:
            lines[0], rest = rest + lines[0], b""
            yield lines, waited
            waited = 0.0
        if len(rest) <= MAX_LINE_BYTES:
            rest += tail
