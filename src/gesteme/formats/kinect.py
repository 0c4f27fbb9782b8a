"""Kinect skeletons in formats of their own: GDL Studio's SKL, NTU RGB+D and MSR-Action3D."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from gesteme.errors import GestemeError
from gesteme.formats import trackers
from gesteme.formats.cells import read_numbers
from gesteme.formats.clock import assumed_rate
from gesteme.formats.files import Problems, read_lines, shown
from gesteme.formats.headerless import columns_of
from gesteme.formats.options import ReadOptions
from gesteme.formats.people import follow
from gesteme.formats.points import drop_unseen
from gesteme.motion import Recording


class _SklFields(NamedTuple):
    joints: tuple[str, ...]
    lengths: tuple[int, ...]
    milliseconds: int
    first_position: int


_SKL = (_SklFields(trackers.KINECT_1, (254, 255), 247, 161), _SklFields(trackers.KINECT_2, (212,), 1, 112))
_NTU_RATE, _MSR_RATE = 30, 15
_MSR_LINES = (7, 4, 3, 20, 1, 8, 10, 12, 2, 9, 11, 13, 5, 14, 16, 18, 6, 15, 17, 19)


def read_skl(path: Path, options: ReadOptions) -> Recording:
    """One body from an SKL file. Each line is a body, and the bodies of a frame share its number."""
    rows = [(number, line.split()) for number, line in read_lines(path, options)]
    fields = next((fields for _, row in rows for fields in _SKL if len(row) in fields.lengths), None)
    if fields is None:
        raise GestemeError(f"{path}: not SKL (no line has 212, 254 or 255 fields); save it again from GDL Studio")
    problems, joints = Problems(), fields.joints
    for number, row in rows:
        if len(row) not in fields.lengths:
            problems.add(path, number, f"{len(row)} fields where {fields.lengths[-1]} are expected; delete the line")
    problems.raise_any()
    wanted = [0, fields.milliseconds, *range(fields.first_position, fields.first_position + 4 * len(joints))]
    header = ["frame", "milliseconds", *columns_of(joints), *columns_of(joints, ["state"])]
    cells = read_numbers(path, options, header, [(number, [row[at] for at in wanted]) for number, row in rows])
    bodies = cells[:, 2 : -len(joints)].reshape(len(cells), -1, 3)
    bodies = drop_unseen(bodies, joints, cells[:, -len(joints) :], options)
    opens_frame = np.append(True, np.diff(cells[:, 0]) != 0)
    intervals = cells[opens_frame, 1][1:] / 1000
    if options.rate or not intervals.any():
        intervals[:] = 1 / assumed_rate(path, options)
    points = follow(path, options, bodies, opens_frame.cumsum() - 1, len(intervals) + 1)
    return Recording(points, np.append(0, intervals.cumsum()), joints, source=str(path))


def read_ntu(path: Path, options: ReadOptions) -> Recording:
    """One body from an NTU RGB+D `.skeleton` file."""
    lines, joints = iter(read_lines(path, options)), trackers.KINECT_2

    def next_line() -> tuple[int, list[str]]:
        for number, line in lines:
            return number, line.split()
        raise GestemeError(f"{path}: ends in the middle of its frames; copy it again")

    def count(what: str, expected: int | None = None) -> int:
        number, words = next_line()
        if len(words) > 1 or not words[0].isdecimal() or len(words[0]) > 9 or expected not in (None, int(words[0])):
            raise GestemeError(f"{path}, line {number}: {shown(' '.join(words))} is not {what}; copy the file again")
        return int(words[0])

    length = count("the number of frames")
    frames, ids, rows = [], [], []
    for frame in range(length):
        for _ in range(count("the number of bodies")):
            frames.append(frame)
            ids.append(next_line()[1][0])
            rows += [next_line() for _ in range(count(f"the number of joints, {len(joints)}", len(joints)))]
    if not rows:
        raise GestemeError(f"{path}: nobody was seen in any frame; leave this file out")
    cells = read_numbers(path, options, [*"xyz", *["field"] * 8, "state"], rows).reshape(len(frames), len(joints), -1)
    bodies = drop_unseen(cells[..., :3], joints, cells[..., -1], options)
    points = follow(path, options, bodies, np.array(frames), length, np.unique(ids, return_inverse=True)[1])
    return Recording(points, names=joints, rate=options.rate or _NTU_RATE, source=str(path))


def read_msr_action(path: Path, options: ReadOptions) -> Recording:
    """A skeleton file of MSR-Action3D, in Kinect order. Its confidences mean little, and are not used."""
    rows = [(number, line.split()) for number, line in read_lines(path, options)]
    if not rows or len(rows) % len(_MSR_LINES):
        raise GestemeError(f"{path}: {len(rows)} lines are not whole frames of 20 joints; copy the file again")
    cells = read_numbers(path, options, [*"xyz", "confidence"], rows).reshape(-1, len(_MSR_LINES), 4)
    points = drop_unseen(cells[:, np.array(_MSR_LINES) - 1, :3], trackers.KINECT_1, None, options)
    return Recording(points, names=trackers.KINECT_1, rate=options.rate or _MSR_RATE, source=str(path))
