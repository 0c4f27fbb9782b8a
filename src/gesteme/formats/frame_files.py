"""Folders that hold one file for each frame."""

import re
from pathlib import Path

import numpy as np

from gesteme.arrays import Integers
from gesteme.errors import GestemeError
from gesteme.formats.files import entries, shown

_NUMBERED = re.compile(r"(.*?)(\d{1,15})(\D*)")


def numbered_files(folder: Path, suffix: str) -> tuple[list[Path], Integers]:
    """The files of one recording in order, and the frame of each. A number that is skipped is a lost frame."""
    files = [path for path in entries(folder) if path.suffix.lower() == suffix]
    matches = {path: match for path in files if (match := _NUMBERED.fullmatch(path.stem))}
    if not matches:
        raise GestemeError(f"{folder}: its {suffix} files are not numbered frames; open one of them instead")
    first, *_ = matches
    for path, match in matches.items():
        if match.group(1, 3) != matches[first].group(1, 3):
            raise GestemeError(
                f"{folder}: {shown(first.name)} and {shown(path.name)} are not frames of one recording; "
                "give each recording a folder of its own"
            )
    numbers = np.array([int(match[2]) for match in matches.values()])
    steps = np.diff(numbers)
    if len(steps) and steps.min() > 0 and not (steps % steps.min()).any():
        return list(matches), (numbers - numbers[0]) // steps.min()
    return list(matches), np.arange(len(matches))
