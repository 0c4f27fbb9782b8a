"""Biovision hierarchy files: joint angles, turned into positions."""

import re
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from gesteme.arrays import Floats
from gesteme.errors import GestemeError
from gesteme.formats.cells import Table
from gesteme.formats.clock import stated_rate
from gesteme.formats.files import assume, check_size, read_utf8, shown
from gesteme.formats.heading import Heading
from gesteme.formats.options import ReadOptions
from gesteme.formats.points import distinct
from gesteme.motion import Recording

_MOTION = re.compile(
    rb"(?i)MOTION\s+Frames *:\s*(\d{1,12})\s+Frame\s+Time *:\s*(\d*[.,]?\d+(?:e[-+]?\d+)?)\.?[ \t]*\r?\n?"
)
_CHANNEL = re.compile("[xyz](position|rotation)")


@dataclass
class _Joint:
    name: str
    parent: int | None
    offset: list[float] = field(default_factory=lambda: [0.0] * 3)
    channels: list[str] = field(default_factory=list)


def read_bvh(path: Path, options: ReadOptions) -> Recording:
    """The position of every joint and end site. Any joint may have any channels, in any order."""
    data = read_utf8(path, options)
    motion = _MOTION.search(data)
    if motion is None:
        raise GestemeError(f"{path}: not BVH, or cut short (no MOTION, Frames and Frame Time lines); export it again")
    joints = _hierarchy(path, data[: motion.start()].decode())
    width = sum(len(joint.channels) for joint in joints)
    table = Table.parse(path, options, Heading(" ", len(data[: motion.end()].splitlines()), width, None), data)
    channels = table.numbers(range(width)) if width and len(table) else np.zeros((0, 0))
    for row in np.flatnonzero(np.isnan(channels).any(axis=1)) if not table.problems.count else ():
        table.fault(row, "the frame lacks values; complete it, or delete the line")
    table.problems.raise_any()
    if not len(channels):
        raise GestemeError(f"{path}: holds a skeleton but no motion; export it with its animation")
    if len(channels) != int(motion[1]):
        assume(path, f"says it has {int(motion[1])} frames but holds {len(channels)}, which were read")
    check_size(path, len(channels) * len(joints) * 12)
    interval = float(motion[2].replace(b",", b"."))
    rate = stated_rate(path, options, 1 / interval if interval else 0)
    names = distinct([joint.name for joint in joints])
    return Recording(_positions(joints, channels), names=names, rate=rate, source=str(path))


def _hierarchy(path: Path, text: str) -> list[_Joint]:
    joints: list[_Joint] = []
    nested: list[int] = []
    for number, line in enumerate(text.splitlines(), 1):
        for statement in re.split(r"(?=\}|\b(?:OFFSET|CHANNELS|JOINT|End Site)\b)|(?<=\})|\{", line):
            try:
                _apply(statement.split(), joints, nested)
            except (ValueError, IndexError):
                fault = f"{shown(statement.strip())} does not belong in a BVH hierarchy here; export the file again"
                raise GestemeError(f"{path}, line {number}: {fault}") from None
    if nested or not joints:
        raise GestemeError(f"{path}: its hierarchy is missing or lacks a closing brace; export it again")
    return joints


def _apply(words: list[str], joints: list[_Joint], nested: list[int]) -> None:
    match [word.lower() for word in words]:
        case [] | ["hierarchy"]:
            pass
        case ["root" | "joint" | "end" as kind, *_]:
            parent = None if kind == "root" else nested[-1]
            name = f"{joints[nested[-1]].name}_end" if kind == "end" else " ".join(words[1:])
            nested.append(len(joints))
            joints.append(_Joint(name, parent))
        case ["}"]:
            nested.pop()
        case ["offset", x, y, z]:
            joints[nested[-1]].offset = [float(number.replace(",", ".")) for number in (x, y, z)]
        case ["channels", count, *channels] if int(count) == len(channels) and all(map(_CHANNEL.fullmatch, channels)):
            joints[nested[-1]].channels = channels
        case _:
            raise ValueError


def _positions(joints: list[_Joint], channels: Floats) -> Floats:
    """Frames go last while this works, so that each step is on long rows of numbers."""
    positions = np.zeros((len(joints), 3, len(channels)))
    bases = np.empty((len(joints), 3, 3, len(channels)))  # Where each joint's own x, y and z axes point.
    columns = iter(channels.T)
    for joint, position, basis in zip(joints, positions, bases, strict=True):
        shift = np.tile(np.array(joint.offset)[:, None], len(channels))
        outer = np.eye(3)[..., None] if joint.parent is None else bases[joint.parent]
        basis[:] = outer
        for channel, values in zip(joint.channels, columns, strict=False):
            axis = "xyz".index(channel[0])
            if channel.endswith("position"):
                shift[axis] = values  # In place of the offset, as Blender reads and writes it.
            else:
                angles, first, second = np.radians(values % 360), basis[(axis + 1) % 3], basis[(axis + 2) % 3]
                cos, sin = np.cos(angles), np.sin(angles)
                first[:], second[:] = cos * first + sin * second, cos * second - sin * first
        position[:] = (shift[:, None] * outer).sum(axis=0) + (0 if joint.parent is None else positions[joint.parent])
    return np.ascontiguousarray(positions.transpose(2, 0, 1))
