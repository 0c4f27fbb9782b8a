"""From time columns and frame numbers to seconds."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import polars as pl

from gesteme.arrays import Floats
from gesteme.errors import GestemeError
from gesteme.formats.cells import Table
from gesteme.formats.files import assume, shown
from gesteme.formats.options import SECONDS_PER, ReadOptions
from gesteme.motion.recording import DEFAULT_RATE

_CLOCK = (
    r"(?i)^(?:(?<day>.+?)[T ]+)?(?:(?<hours>\d+):)??(?<minutes>\d+):(?<seconds>\d+)(?:[.,](?<part>\d+)|:(?<ms>\d{3}))?"
    r" ?(?<half>[AP]M)? ?(?<zone>Z|UTC|[-+]\d\d:?\d\d)?$"
)
# The largest step between frames at which each unit is the likeliest: sensors run at 2 to 1,000 frames a second.
_LARGEST_STEPS = {"s": 1.5, "ms": 500, "us": 2.5e5, "ticks": 9e5, "ns": 5e8}
_UNIT_NAMES = {"s": "seconds", "ms": "milliseconds", "us": "microseconds", "ticks": "100 ns ticks", "ns": "nanoseconds"}


def assumed_rate(path: Path, options: ReadOptions) -> float:
    """Frames a second, for a file that does not say."""
    if options.rate is None:
        assume(path, f"holds no times, so {DEFAULT_RATE:g} frames a second was assumed; set it with --read rate=N")
    return options.rate or DEFAULT_RATE


def stated_rate(path: Path, options: ReadOptions, stated: float) -> float:
    """Frames a second, for a file whose header has a place for them."""
    return stated if options.rate is None and 0 < stated < np.inf else assumed_rate(path, options)


def read_times(table: Table, columns: Sequence[int]) -> tuple[Floats, bool]:
    """The `(rows, columns)` numbers in time columns, and whether any was written as a clock, which gives seconds."""
    if all(map(table.was_parsed, columns)):
        return table.numbers(columns), False
    cells = pl.concat([table.strings(column) for column in columns])
    parts = cells.str.extract_groups(_CLOCK).struct.unnest()
    on_clock = parts["minutes"].is_not_null()
    if not on_clock.any():
        return table.numbers(columns), False
    hours, minutes, seconds = (parts[name].cast(pl.Float64, strict=False) for name in ("hours", "minutes", "seconds"))
    half = parts["half"].str.to_lowercase().replace_strict({"am": 0, "pm": 12}, default=None, return_dtype=pl.Int8)
    hours = (hours % 12 + half).fill_null(hours).fill_null(0)
    fraction = ("0." + parts["part"].fill_null(parts["ms"]).fill_null("0")).cast(pl.Float64, strict=False)
    clock = (_days(table, parts["day"]) * 24 + hours) * 3600 + minutes * 60 + seconds + fraction
    plain = table.convert(cells.set(on_clock, None), columns)
    return np.where(on_clock.to_numpy(), clock.to_numpy(), plain).reshape(len(columns), -1).T, True


def _days(table: Table, dates: pl.Series) -> pl.Series | int:
    """Whole days since the earliest date. While the date stays the same, how it is written does not matter."""
    if dates.n_unique() == 1:
        return 0
    iso = dates.str.replace_all("[./]", "-").str.extract(r"^(\d{4}-\d\d?-\d\d?)$")
    days = iso.str.to_date("%Y-%m-%d", strict=False).cast(pl.Int64)
    if days.null_count():
        line = table.lines[(dates.ne_missing(dates[0])).arg_true()[0] % len(table)]
        raise GestemeError(f"{table.path}, line {line}: the date changes, and its order is unclear; write 2024-12-31")
    return days - days.min()


def guess_unit(times: Floats) -> tuple[str | None, bool]:
    """The unit of times that name none, from their step, and whether there can be any doubt about it."""
    steps = np.diff(times)
    steps = steps[steps > 0]
    step = float(np.median(steps)) if len(steps) else 0
    for unit, seconds in SECONDS_PER.items():
        # A count since 1970 shows its unit by its size.
        if unit in _LARGEST_STEPS and 1e9 < times[0] * seconds < 4e9 and 1e-4 < step * seconds <= 1:
            return unit, False
    return next((unit for unit, largest in _LARGEST_STEPS.items() if step <= largest), None), step > 0.25


def to_seconds(path: Path, options: ReadOptions, times: Floats, name: str, unit: str | None) -> Floats:
    """A column of times, in the unit that its header gave if any, as seconds since the first."""
    elapsed: Floats = times - times[0]
    unit = unit if unit == "frames" else options.time_unit or unit
    if unit is None and options.rate and (np.diff(times) == 1).all():
        unit = "frames"
    if unit == "frames":
        return elapsed / assumed_rate(path, options)
    if unit is None:
        unit, doubtful = guess_unit(times)
        if unit is None:
            raise GestemeError(f"{path}: the unit of {shown(name)} is unclear; give it, such as --read time_unit=ns")
        if doubtful:
            remedy = f"if not, use --read time_unit= with one of {', '.join(SECONDS_PER)} or frames"
            assume(path, f"{shown(name)} was taken to be in {_UNIT_NAMES[unit]}; {remedy}")
    if options.rate:
        assume(path, f"the rate given was not used, as it has times; to drop those, add --read ignore={shown(name)}")
    # Division keeps whole milliseconds equal to the same times written in seconds.
    return elapsed / (1 / SECONDS_PER[unit])
