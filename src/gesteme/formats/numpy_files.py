"""NumPy's `.npy` and `.npz`, and folders of one `.npy` for each frame. Pickled objects are never loaded."""

import io
from pathlib import Path
from typing import Any

import numpy as np

from gesteme.arrays import Floats
from gesteme.errors import GestemeError
from gesteme.formats import trackers
from gesteme.formats.clock import assumed_rate, stated_rate, to_seconds
from gesteme.formats.files import assume, check_size, check_unzipped_size, library_reading, listed, read_bytes
from gesteme.formats.frame_files import numbered_files
from gesteme.formats.header import understand_header
from gesteme.formats.headerless import ends_in_confidence, invent_header
from gesteme.formats.options import ReadOptions
from gesteme.formats.people import MAX_PEOPLE, follow
from gesteme.formats.points import drop_unseen, name_points
from gesteme.motion import Recording
from gesteme.motion.recording import numbered_names

# What the arrays of an archive are called, best first.
_KEYS = {
    "values": "values keypoints keypoint landmarks points joints positions poses pose skeleton data x",
    "times": "times time timestamps timestamp t",
    "names": "names joint_names keypoint_names columns channels",
    "rate": "rate fps frame_rate framerate sample_rate",
    "scores": "keypoint_scores keypoint_score scores confidence confidences conf visibility",
}
_PLAIN = "a NumPy file of plain numbers"


def read_npy(path: Path, options: ReadOptions) -> Recording:
    """An array with frames first."""
    return _recording(path, options, {"values": _array(path)})


def read_npz(path: Path, options: ReadOptions) -> Recording:
    """An archive of values and, if it has them, times or a rate, names and confidences."""
    with library_reading(path, _PLAIN):
        check_unzipped_size(path)
        with np.load(path, allow_pickle=False) as archive:
            keys = {key.lower(): key for key in archive.files}
            found = {use: keys[k] for use, known in _KEYS.items() for k in reversed(known.split()) if k in keys}
            others = [key for key in archive.files if key not in found.values()]
            if "values" not in found and len(others) != 1:
                raise GestemeError(
                    f"{path}: cannot tell which array of {listed(others)} is the motion; name it 'values'"
                )
            if "values" in found and others:
                assume(path, f"read the array {found['values']!r}, and left out {listed(others)}")
            arrays = {use: np.asarray(archive[key]) for use, key in ({"values": "".join(others)} | found).items()}
    return _recording(path, options, arrays)


def read_npy_frames(folder: Path, options: ReadOptions) -> Recording:
    """A folder in which each file is a frame. An empty array is a frame in which nothing was seen."""
    files, frames = numbered_files(folder, ".npy")
    arrays = {file: array for file in files if (array := _numbers(file, _array(file)).squeeze()).size}
    shape = next(iter(arrays.values()), np.zeros(0)).shape
    check_size(folder, (frames[-1] + 1) * np.prod(shape))
    values = np.full((frames[-1] + 1, *shape), np.nan)
    for file, frame in zip(files, frames, strict=True):
        if file in arrays and arrays[file].shape != shape:
            raise GestemeError(
                f"{file}: its shape is {arrays[file].shape} and the first frame's {shape}; "
                "if each file is a whole recording, open it by itself, or list it in labels.csv"
            )
        values[frame] = arrays.get(file, np.nan)
    return _recording(folder, options, {"values": values})


def _array(path: Path) -> np.ndarray:
    with library_reading(path, _PLAIN):
        return np.lib.format.read_array(io.BytesIO(read_bytes(path)), allow_pickle=False)


def _numbers(path: Path, array: np.ndarray) -> Floats:
    if array.dtype.kind not in "biuf":
        raise GestemeError(f"{path}: holds {array.dtype} where numbers are expected; save an array of floats")
    check_size(path, array.size)
    if np.isinf(array).any():
        raise GestemeError(f"{path}: holds an infinite value; make it NaN if it is missing")
    return array.astype(float)


def _recording(path: Path, options: ReadOptions, arrays: dict[str, Any]) -> Recording:
    values = _numbers(path, arrays["values"])
    if values.ndim == 1:
        values = values[None] if len(values) in trackers.HOLISTIC else values[:, None]
    if not values.size or not (values.ndim == 2 or (values.ndim in (3, 4) and 2 <= values.shape[-1] <= 4)):
        raise GestemeError(
            f"{path}: an array of shape {values.shape} is not a recording; "
            "save (frames, channels) or (frames, points, 2 or 3), frames first"
        )
    given = arrays.get("names", np.zeros(0))
    names = tuple(given.ravel().astype(str).tolist()) if given.dtype.kind in "SU" else ()
    if names and len(names) != values.shape[-1 if values.ndim == 2 else -2]:
        raise GestemeError(f"{path}: {len(names)} names do not fit values of shape {values.shape}; give one for each")
    if values.ndim == 2:
        values, names, clock = _flat(path, options, values, names)
        arrays = clock | arrays
    else:
        if "scores" in arrays and arrays["scores"].shape == values.shape[:-1] and values.shape[-1] < 4:
            scores: Floats | None = _numbers(path, arrays["scores"])
        else:
            values, scores = _without_confidence(path, options, values)
        values, names = _points(path, options, values, scores, names)
    return Recording(values, _times(path, options, arrays, len(values)), names, source=str(path))


def _flat(
    path: Path, options: ReadOptions, cells: Floats, names: tuple[str, ...]
) -> tuple[Floats, tuple[str, ...], dict[str, Floats]]:
    """The values, names and clock of an array that is laid out like a table."""
    header = names or invent_header(path, options, cells, may_have_clock=False)
    try:
        columns = understand_header(header, options)
    except GestemeError as error:
        raise GestemeError(f"{path}: {error}") from None
    clock = {use: cells[:, at] for use, at in columns.purposes.items() if use in ("time", "frame")}
    if "time" in clock:
        clock["seconds"] = to_seconds(path, options, clock["time"], "time", columns.time_unit)
    return columns.frames(cells[:, columns.used], options), columns.names, clock


def _without_confidence(path: Path, options: ReadOptions, values: Floats) -> tuple[Floats, Floats | None]:
    if values.shape[-1] == 3 and options.kind is None and ends_in_confidence(values.reshape(-1, *values.shape[-2:])):
        assume(path, "the third number of each point was taken to be a confidence; if it is z, use --read kind=points")
    elif values.shape[-1] < 4:
        return values, None
    return values[..., :-1], values[..., -1]


def _points(
    path: Path, options: ReadOptions, values: Floats, scores: Floats | None, names: tuple[str, ...]
) -> tuple[Floats, tuple[str, ...]]:
    bodies = values.reshape(-1, *values.shape[-2:])
    names = names or numbered_names(bodies.shape[1])
    bodies = drop_unseen(bodies, names, None if scores is None else scores.reshape(bodies.shape[:2]), options)
    if values.ndim == 4:
        if min(values.shape[:2]) > MAX_PEOPLE // 10:
            raise GestemeError(f"{path}: shape {values.shape} looks like many recordings; save each in its own file")
        time_axis = int(np.argmax(values.shape[:2]))  # There are more frames than people.
        places = np.indices(values.shape[:2]).reshape(2, -1)
        bodies = follow(path, options, bodies, places[time_axis], values.shape[time_axis], places[1 - time_axis])
    names, assumptions = name_points(names, bodies, options)
    for assumption in assumptions:
        assume(path, assumption)
    return drop_unseen(bodies, names, None, options), names


def _times(path: Path, options: ReadOptions, arrays: dict[str, Any], length: int) -> Floats:
    if "times" in arrays:
        times = _numbers(path, arrays["times"]).ravel()
        if len(times) != length:
            raise GestemeError(f"{path}: {length} frames need as many times, not {len(times)}; save one for each")
        return to_seconds(path, options, times, "times", None)
    if "seconds" in arrays:
        return np.asarray(arrays["seconds"])
    frames = arrays.get("frame", np.arange(length))
    rates = _numbers(path, arrays["rate"]).ravel() if "rate" in arrays else np.zeros(0)
    rate = stated_rate(path, options, rates[0]) if rates.size == 1 else assumed_rate(path, options)
    return np.asarray((frames - frames[0]) / rate)
