"""From the numbers in a line or a message to a frame with the same columns as all the others."""

import re
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from gesteme.arrays import Floats
from gesteme.errors import GestemeError, GestemeWarning
from gesteme.formats.files import MAX_COLUMNS, listed, shown
from gesteme.formats.header import Columns, understand_header
from gesteme.formats.options import ReadOptions
from gesteme.formats.vocabulary import purposes_of, time_unit_of
from gesteme.model import SignalIntake
from gesteme.motion.recording import numbered_names


class Reading(NamedTuple):
    """A frame and the time that came with it, which is NaN if none did."""

    frame: Floats
    time: float = np.nan
    time_unit: str | None = None


class Decoder:
    """Settles on the points or channels of the first usable frame, and lays out every later frame like it.

    Bare numbers are the columns that `intake` was trained on; without an intake they are numbered channels.
    """

    def __init__(self, intake: SignalIntake | None = None, options: ReadOptions | None = None) -> None:
        self.intake = intake
        self.options = options or ReadOptions()
        if intake and not intake.axes:
            self.options = replace(self.options, kind="channels")
        self.names: tuple[str, ...] | None = None
        self._axes: tuple[int, ...] = (intake.axes,) if intake and intake.axes else ()

    def bare(self, numbers: Any) -> Reading:
        """A frame's values, flat or nested, or a time followed by them."""
        values = _floats(numbers).ravel()
        if not (self.intake or self.names or len(values)):
            raise GestemeError("no numbers where a frame is expected")
        names = self.intake.names if self.intake else self.names or numbered_names(len(values))
        shape = (len(names), *self._axes)
        width = int(np.prod(shape))
        if len(values) not in (width, width + 1):
            raise GestemeError(f"{len(values)} numbers where a frame has {width}; send those, with any time first")
        self.names = self.names or names
        order = tuple(range(len(values) - width, len(values)))
        return self.row(Columns(names, shape, order, purposes={"time": 0} if order[0] else {}), values)

    def header(self, header: Sequence[str]) -> Columns:
        """What these columns mean to the model."""
        if len(header) > MAX_COLUMNS:
            raise GestemeError(f"has over {MAX_COLUMNS:,} columns; send one frame at a time")
        columns = understand_header(header, self.options)
        if self._axes and len(columns.shape) == 1:
            columns = understand_header(header, replace(self.options, kind="points"))
        if "point" in columns.purposes:
            raise GestemeError("has a row for each point; send a whole frame in each row")
        return columns

    def admit(self, columns: Columns, *, whole: bool) -> Columns:
        """Check that frames can be made of these columns. Unless they are `whole`, the model's others are missing."""
        names, axes, intake = columns.names, columns.shape[1:], self.intake
        if (intake or self.names) and axes != self._axes:
            found, needed = (f"{given[0]}-D points" if given else "channels" for given in (axes, self._axes))
            raise GestemeError(f"holds {found} where {needed} are expected; use input like the training data")
        if intake and whole and intake.names == numbered_names(len(names)):
            columns = replace(columns, names=(names := intake.names))
        if self.names is None:
            self._settle(names, columns.assumptions, whole)
            self._axes = axes
        elif set(names).isdisjoint(self.names):
            raise GestemeError(f"names none of {listed(list(self.names))}; keep to the first frame's names")
        return columns

    def row(self, columns: Columns, cells: Any) -> Reading:
        """The frame in one row of admitted columns. `cells[i]` is a number for each column `i` that they use."""
        values = _floats([[cells[at] for at in columns.used]])
        time = np.nan if columns.time is None else float(_floats(cells[columns.time]))
        frame = columns.frames(values, self.options)[0]
        if self.names and columns.names != self.names:
            given, lost = dict(zip(columns.names, frame, strict=True)), np.full(self._axes, np.nan)
            frame = np.array([given.get(name, lost) for name in self.names])
        return Reading(frame, time, columns.time_unit)

    def named(self, fields: Mapping[str, Any]) -> tuple[Reading | None, set[str]]:
        """The frame in `{name: number or point}`, and which names went into it. None if it shows nobody yet."""
        cells = [(name, *cell) for name, value in fields.items() for cell in self._cells(name, value)]
        header = [column for _, column, _ in cells]
        numbers = _floats([number for _, _, number in cells])
        if numbers.ndim != 1:
            raise GestemeError('holds nested lists; give each point a name, or call them all "values"')
        if len(_purposes(tuple(header))[1]) == len(header):
            lost = np.full((len(self.names or ()), *self._axes), np.nan)
            return Reading(lost, *self.time_in(fields)) if self.names else None, set()
        columns = self.admit(self.header(header), whole=False)
        kept = np.isin(columns.names, self.names or ())
        used = [*np.reshape(columns.order, columns.shape)[kept].ravel(), columns.time]
        return self.row(columns, numbers), {cells[at][0] for at in used if at is not None}

    def time_in(self, fields: Mapping[str, Any]) -> tuple[float, str | None]:
        """The time among these fields, or NaN, and the unit that its name gives."""
        names = [name for name, value in fields.items() if isinstance(value, int | float)]
        at = _purposes(tuple(names))[0].get("time")
        if at is None or self.options.ignores(names[at]):
            return np.nan, None
        return float(_floats(fields[names[at]])), time_unit_of(names[at])

    def _settle(self, names: tuple[str, ...], assumptions: tuple[str, ...], whole: bool) -> None:
        if self.intake and not whole and set(names) <= set(self.intake.names):
            if lacking := [name for name in self.intake.names if name not in names]:
                assumptions += (f"the first frame lacks {listed(lacking)}, which count as missing until they come",)
            names = self.intake.names
        elif self.intake:
            self.intake.door(names)  # Raises if the model cannot do without something that they lack.
        self.names = names
        for assumption in assumptions:
            warnings.warn(f"live input: {assumption}", GestemeWarning, stacklevel=2)

    def _cells(self, name: str, value: Any) -> list[tuple[str, Any]]:
        """One field as columns of a table. Text, such as a device's name, is no measurement."""
        if isinstance(value, dict):
            return [(f"{name}_{part}", cell) for part, cell in value.items() if not isinstance(cell, str)]
        if not isinstance(value, list):
            # A whole point that is null has no columns, but a null coordinate must keep its place.
            skipped = isinstance(value, str) or (value is None and not re.search("[xyzXYZ]$", name))
            return [] if skipped else [(name, value)]
        if len(value) > 4:
            raise GestemeError(f'{shown(name)} holds {len(value)} items; give each point a name, or call them "values"')
        parts = ("x", "y", "z", "w") if self.options.kind == "channels" else (*"xyz"[: sum(self._axes) or 3], "score")
        if len(value) > len(parts):
            raise GestemeError(f"{shown(name)} holds {len(value)} numbers; send {', '.join(parts)}")
        if len(value) == 1:
            return [(name, value[0])]
        return [(f"{name}_{part}", cell) for part, cell in zip(parts, value, strict=False)]


@lru_cache(maxsize=64)
def _purposes(names: tuple[str, ...]) -> tuple[dict[str, int], set[int]]:
    return purposes_of(dict(enumerate(names)))


def _floats(numbers: Any) -> Floats:
    try:
        values = np.array(numbers, dtype=np.float64)
    except (TypeError, ValueError, OverflowError) as error:
        raise GestemeError(f"not a regular list of numbers ({str(error)[:80]})") from error
    if np.isinf(values).any():
        raise GestemeError("a number is infinite; send nan, or nothing, for a missing value")
    return values
