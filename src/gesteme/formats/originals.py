"""Public data sets as their makers published them: UTKinect, MSRC-12 and MSR-Action3D.

Each gets the customary split: odd-numbered subjects for training, even-numbered for testing.
"""

import re
from collections.abc import Callable
from pathlib import Path

import numpy as np

from gesteme.errors import GestemeError
from gesteme.formats import trackers
from gesteme.formats.cells import read_numbers
from gesteme.formats.examples import Example, Reading
from gesteme.formats.files import assume, entries, first_bytes, read_lines, shown
from gesteme.formats.headerless import columns_of
from gesteme.formats.options import ReadOptions
from gesteme.formats.points import drop_unseen
from gesteme.formats.registry import MSR_ACTION, finished, read_clip
from gesteme.motion import Recording
from gesteme.motion.roles import plain_name

_UTKINECT_RATE = 30
_MSRC_GESTURES = (
    "start_system duck push_right goggles wind_it_up shoot bow throw had_enough change_weapon beat_both kick"
)
_MSRC_NAME = re.compile(r"(?i)p\d_\d_(1[0-2]|[1-9])a?_p(\d+)")
_MSRC_REACH = 1.5  # The makers mark one instant of each gesture; an example is this many seconds either side.
_MSR_ACTIONS = (
    "high_wave horizontal_wave hammer hand_catch forward_punch high_throw draw_x draw_tick draw_circle hand_clap "
    "two_hand_wave side_boxing bend forward_kick side_kick jogging tennis_swing tennis_serve golf_swing "
    "pick_up_and_throw"
)


def original_reader(folder: Path) -> Callable[[Path, Reading], list[Example]] | None:
    """The reader of the data set that was unpacked into this folder, if it is one of them."""
    names = [path.name.lower() for path in entries(folder)]
    if "actionlabel.txt" in names:
        return _read_utkinect
    if any(path.suffix == ".tagstream" for path in _files(folder, "data")):
        return _read_msrc12
    return _read_msr_action if any(re.fullmatch(rf"{MSR_ACTION}\.txt", name) for name in names) else None


def _files(folder: Path, inner: str) -> list[Path]:
    return entries(folder) + (entries(folder / inner) if (folder / inner).is_dir() else [])


def _columns(folder: Path, file: Path, subject: int, **numbers: float) -> dict[str, str]:
    named = {"file": file.relative_to(folder).as_posix(), "subject": f"s{subject:02}"}
    return named | {name: f"{n:.3f}" for name, n in numbers.items()} | {"split": "train" if subject % 2 else "test"}


def _read_utkinect(folder: Path, reading: Reading) -> list[Example]:
    files = {path.name.lower(): path for path in _files(folder, "joints")}
    labels = files["actionlabel.txt"]
    takes: list[tuple[int, re.Match[str], list[tuple[int, str, int, int]]]] = []
    for number, line in read_lines(labels, reading.options):
        if take := re.fullmatch(r"s(\d\d)_e\d\d", line.strip()):
            takes.append((number, take, []))
        elif takes and (action := re.fullmatch(r"(\w+):\s*(\d{1,9})\s+(\d{1,9})", line.strip())):
            takes[-1][2].append((number, plain_name(action[1]), int(action[2]), int(action[3])))
        elif "NaN" not in line:
            reading.problems.add(labels, number, f"{shown(line)} is neither a take nor an action; copy the file again")
    examples = []
    for number, take, actions in reading.each(takes):
        file = files.get(f"joints_{take[0]}.txt")
        if file is None:
            reading.problems.add(
                labels, number, f"there is no joints_{take[0]}.txt; unpack joints.zip beside this file"
            )
        elif read := reading.attempt(_utkinect_take, file):
            whole, origin = read
            for line_number, label, first, last in actions:
                start, end = (first - origin) / _UTKINECT_RATE, (last + 1 - origin) / _UTKINECT_RATE
                columns = _columns(folder, file, int(take[1]), start=start, end=end)
                examples.append(Example(whole, label, (labels, line_number), columns, start, end))
    return examples


def _utkinect_take(path: Path, options: ReadOptions) -> tuple[Recording, float]:
    """A take, with the first row of each frame number, and the number that it starts at."""
    rows = ((number, line.split()) for number, line in read_lines(path, options))
    cells = read_numbers(path, options, ["frame", *columns_of(trackers.KINECT_1)], rows)
    frames, firsts = np.unique(cells[:, 0], return_index=True)
    if not len(frames):
        raise GestemeError(f"{path}: holds no frames; copy it again")
    points = drop_unseen(cells[firsts, 1:].reshape(len(frames), -1, 3), trackers.KINECT_1, None, options)
    recording = Recording(points, (frames - frames[0]) / _UTKINECT_RATE, trackers.KINECT_1, source=str(path))
    return finished(path, recording, options), float(frames[0])


def _read_msrc12(folder: Path, reading: Reading) -> list[Example]:
    files = {path.name.lower(): path for path in _files(folder, "data")}
    examples = []
    for file in reading.each([path for path in files.values() if path.suffix == ".csv"]):
        name, tags = _MSRC_NAME.fullmatch(file.stem), files.get(f"{file.stem.lower()}.tagstream")
        if name is None or tags is None:
            assume(file, "left out, as it has no .tagstream file or is not named like the others")
            continue
        whole, marks = reading.attempt(read_clip, file), reading.attempt(_msrc_marks, tags)
        if not isinstance(whole, Recording) or marks is None:
            continue
        origin = first_bytes(file).partition(b" ")[0]
        points = np.sort(marks - (float(origin) if origin.isdigit() else 0)) / 1e6
        middles = np.concatenate([[0], (points[1:] + points[:-1]) / 2, [whole.duration]]).clip(0, whole.duration)
        seen = whole.times[np.isfinite(whole.values).reshape(len(whole), -1).any(axis=1)]
        gesture = int(name[1])
        for point, before, after in zip(points.tolist(), middles.tolist(), middles[1:].tolist(), strict=False):
            start, end = max(point - _MSRC_REACH, before), min(point + _MSRC_REACH, after)
            if not ((seen >= start) & (seen < end)).any():
                assume(file, "left out gestures during which nobody was tracked")
                continue
            columns = _columns(folder, file, int(name[2]), start=start, end=end, point=point)
            columns["kind"] = "metaphoric" if gesture % 2 else "iconic"
            examples.append(Example(whole, _MSRC_GESTURES.split()[gesture - 1], (tags, None), columns, start, end))
    return examples


def _msrc_marks(path: Path, options: ReadOptions) -> np.ndarray:
    """The instants in a tag stream, in microseconds."""
    rows = [(number, line.split(";")[:1]) for number, line in read_lines(path, options)[1:]]
    return np.asarray(read_numbers(path, options, ["XQPCTick"], rows)[:, 0] * 1000 / 49875)


def _read_msr_action(folder: Path, reading: Reading) -> list[Example]:
    examples, actions = [], dict(enumerate(_MSR_ACTIONS.split(), 1))
    for file in reading.each(entries(folder)):
        name = re.fullmatch(rf"{MSR_ACTION}\.txt", file.name.lower())
        whole = reading.attempt(read_clip, file) if name else None
        if name and isinstance(whole, Recording):
            if whole.missing_share == 1:
                assume(file, "left out, as nobody was tracked in it")
            else:
                label = actions.get(int(name[1]), f"a{name[1]}")
                examples.append(Example(whole, label, (file, None), _columns(folder, file, int(name[2]))))
    return examples
