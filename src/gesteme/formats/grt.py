"""Labelled time series of the Gesture Recognition Toolkit: a whole data set in one file."""

import re
from itertools import pairwise
from pathlib import Path

from gesteme.errors import GestemeError
from gesteme.formats.cells import read_numbers
from gesteme.formats.clock import assumed_rate
from gesteme.formats.examples import Example, Reading
from gesteme.formats.files import MAX_COLUMNS, first_bytes, read_lines
from gesteme.formats.registry import finished
from gesteme.motion import Recording
from gesteme.motion.recording import numbered_names

_FIRST_LINE = "GRT_LABELLED_TIME_SERIES_CLASSIFICATION_DATA_FILE"


def is_grt(path: Path) -> bool:
    """Whether a file is the toolkit's."""
    return path.suffix.lower() == ".grt" or first_bytes(path).startswith(b"GRT_")


def read_grt(path: Path, reading: Reading) -> list[Example]:
    """Each series as an example, labelled with its class number."""
    options, lines = reading.options, read_lines(path, reading.options)
    starts = [at for at, (_, line) in enumerate(lines) if line.startswith("*") and "TIME_SERIES" in line]
    if not starts or not lines[0][1].startswith(_FIRST_LINE):
        raise GestemeError(f"{path}: not a GRT file of time series; save it from TimeSeriesClassificationData")
    width = _setting(path, lines[: starts[0] + 1], "NumDimensions")
    if not 0 < width <= MAX_COLUMNS:
        raise GestemeError(f"{path}: NumDimensions must be from 1 to {MAX_COLUMNS:,}, not {width}; save it again")
    if (promised := _setting(path, lines[: starts[0] + 1], "TotalNumTrainingExamples")) != len(starts):
        raise GestemeError(f"{path}: says it has {promised} examples but holds {len(starts)}; copy it again")
    rate, examples = assumed_rate(path, options), []
    for first, stop in reading.each(list(pairwise([*starts, len(lines)]))):
        settings, rows = lines[first:stop][:4], [(number, line.split()) for number, line in lines[first + 4 : stop]]
        label, length = (_setting(path, settings, name) for name in ("ClassID", "TimeSeriesLength"))
        place = path, lines[first][0]
        if length != len(rows) or not rows:
            reading.problems.add(*place, f"this series should have {length} rows, and has {len(rows)}; save it again")
            continue
        recording = Recording(read_numbers(path, options, numbered_names(width), rows), rate=rate, source=str(path))
        examples.append(Example(finished(path, recording, options), str(label), place, {"file": path.name}))
    return examples


def _setting(path: Path, lines: list[tuple[int, str]], name: str) -> int:
    for _, line in lines:
        if match := re.fullmatch(rf"{name}:\s*(\d{{1,12}})\s*", line):
            return int(match[1])
    raise GestemeError(f"{path}, line {lines[0][0]}: no whole number is given for {name} below here; save it again")
