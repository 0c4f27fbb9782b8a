"""Optical motion capture: C3D and TRC."""

import io
import re
from pathlib import Path

import numpy as np

from gesteme.arrays import Floats
from gesteme.errors import GestemeError
from gesteme.formats.cells import read_numbers
from gesteme.formats.clock import stated_rate
from gesteme.formats.files import assume, library_reading, read_bytes, read_lines
from gesteme.formats.heading import trimmed
from gesteme.formats.options import ReadOptions
from gesteme.formats.people import chosen_person
from gesteme.formats.points import distinct
from gesteme.motion import Recording

# Vicon stores what its models compute among the markers.
_NOT_MARKERS = ("ANGLES", "FORCES", "MOMENTS", "POWERS", "SCALARS", "REACTIONS")


def read_c3d(path: Path, options: ReadOptions) -> Recording:
    """The markers of a C3D file, without its analogue channels and model outputs."""
    import c3d

    with library_reading(path, "C3D"):
        reader = c3d.Reader(io.BytesIO(read_bytes(path)))

        def texts(*keys: str) -> list[str]:
            found = (reader.get(f"POINT:{key}") for key in keys)
            return [text.strip(" \0") for each in found if each and each.bytes for text in each.string_array.flat]

        count, promised, rate = int(reader.point_used), int(reader.frame_count), float(reader.point_rate)
        frames = np.array([points[:, :4] for _, points, _ in reader.read_frames()] if count else [], dtype=float)
        labels = (texts("LABELS", *(f"LABELS{more}" for more in range(2, 10))) + [""] * count)[:count]
        outputs = set(texts(*_NOT_MARKERS)) - {""}
    markers = [at for at, label in enumerate(labels) if label not in outputs]
    if not len(frames) or not markers:
        raise GestemeError(f"{path}: holds no frames of markers; export it with its trajectories")
    if len(frames) < promised:
        assume(path, f"says it has {promised} frames but holds {len(frames)}, which were read")
    points = np.where(frames[..., 3:] < 0, np.nan, frames[..., :3])[:, markers]
    times = np.arange(len(points)) / stated_rate(path, options, rate)
    return _recording(path, options, points, times, [labels[at] for at in markers])


def read_trc(path: Path, options: ReadOptions) -> Recording:
    """The markers of a TRC file. Cells are counted by tabs, since a marker that was not seen leaves them empty."""
    lines = read_lines(path, options)
    at = next((at for at, (_, line) in enumerate(lines[:9]) if line.lower().startswith("frame#")), 0)
    if at < 2 or len(lines) < at + 3:
        raise GestemeError(f"{path}: not TRC, or cut short (no frames below a 'Frame#' line); export it again")
    separator = "\t" if "\t" in lines[at][1] else None
    names = [name.strip() for name in lines[at][1].split(separator)[2:] if name.strip()]
    names += [""] * (len(lines[at + 1][1].split()) // 3 - len(names))
    header = ["Frame#", "Time", *(f"{name} {axis}" for name in names for axis in "XYZ")]

    def padded(line: str) -> list[str]:
        cells = trimmed(line.split(separator))
        # Rows stop after the last marker seen, or go on with markers that were never identified.
        return (cells + [""] * len(header))[: len(header)] if len(cells) % 3 == 2 else cells

    if not names:
        raise GestemeError(f"{path}: holds no frames of markers; export it with its trajectories")
    cells = read_numbers(path, options, header, ((number, padded(line)) for number, line in lines[at + 2 :]))
    settings = dict(zip(lines[at - 2][1].split(), lines[at - 1][1].replace(",", ".").split(), strict=False))
    rate = float(stated) if re.fullmatch(r"\d+\.?\d*", stated := settings.get("DataRate", ""), re.ASCII) else 0
    numbers, times = (cells[:, :2] - cells[0, :2]).T
    # Times are rounded to the millisecond, so frame numbers are better where the two agree.
    if options.rate or not times.any() or (rate and np.allclose(numbers / rate, times, rtol=0, atol=2e-3)):
        times = numbers / stated_rate(path, options, rate)
    return _recording(path, options, cells[:, 2:].reshape(len(cells), -1, 3), times, names)


def _recording(path: Path, options: ReadOptions, points: Floats, times: Floats, labels: list[str]) -> Recording:
    points[~points.any(axis=2)] = np.nan  # Many systems put a marker that they lost at the origin.
    subjects: dict[str, list[int]] = {}
    for at, label in enumerate(labels):
        subjects.setdefault(label.rpartition(":")[0], []).append(at)
    loose = subjects.pop("", [])
    ranked = sorted(subjects.values(), key=lambda markers: -np.isfinite(points[:, markers]).sum()) or [[]]
    kept = sorted(ranked[chosen_person(path, options, len(ranked))] + loose)
    names = distinct([labels[at].rpartition(":")[2] for at in kept])
    return Recording(points[:, kept], times, names, source=str(path))
