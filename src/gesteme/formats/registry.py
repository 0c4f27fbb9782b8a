"""Which reader opens which file. A reader is imported only when it is needed."""

import re
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from gesteme.errors import GestemeError
from gesteme.formats.files import MAX_MAGNITUDE, check_size, entries
from gesteme.formats.options import MAX_RATE, MIN_RATE, ReadOptions
from gesteme.motion import Clip, Recording
from gesteme.storage import PathLike


class Format(NamedTuple):
    """`reader` is `module.function` in this package. It takes a path and `ReadOptions`, and returns a clip."""

    reader: str
    suffixes: tuple[str, ...]
    stem: str = ".*"
    """What the file's name must match."""
    of_frames: bool = False
    """Whether it reads a folder of such files, rather than one."""


MSR_ACTION = r"a(\d\d)_s(\d\d)_e\d\d_skeleton(3d)?"
TABLES = (".csv", ".tsv", ".txt", ".dat", ".xlsx", ".xlsm")
IMAGES = (".png", ".jpg", ".jpeg", ".bmp", ".pgm", ".ppm", ".pbm", ".tif", ".tiff", ".webp")
VIDEOS = (".mp4", ".avi", ".mov", ".mkv", ".webm", ".m4v", ".mpg", ".mpeg", ".wmv", ".ogv", ".gif", ".mts", ".3gp")

FORMATS = (
    Format("kinect.read_msr_action", (".txt",), stem=MSR_ACTION),
    Format("table.read_table", TABLES),
    Format("bvh.read_bvh", (".bvh",)),
    Format("markers.read_c3d", (".c3d",)),
    Format("markers.read_trc", (".trc",)),
    Format("kinect.read_skl", (".skl",)),
    Format("kinect.read_ntu", (".skeleton",)),
    Format("openpose.read_openpose", (".json",)),
    Format("numpy_files.read_npy", (".npy",)),
    Format("numpy_files.read_npz", (".npz",)),
    Format("video.read_video", VIDEOS + IMAGES),
    Format("openpose.read_openpose", (".json",), of_frames=True),
    Format("numpy_files.read_npy_frames", (".npy",), of_frames=True),
    Format("video.read_video", IMAGES, of_frames=True),
)


def load(path: PathLike, **options: Any) -> Clip:
    """Read a recording or a video from a file, or from a folder of frames. The keywords are those of `ReadOptions`.

    Coordinates stay as the file has them, times are seconds from the first frame, and lost points are NaN.
    """
    return read_clip(Path(path), ReadOptions.of(options))


def load_recording(path: PathLike, **options: Any) -> Recording:
    """Like `load`, but only for points or channels."""
    clip = load(path, **options)
    if not isinstance(clip, Recording):
        raise GestemeError(f"{path}: holds pictures, not points or channels; track the joints with `gesteme pose`")
    return clip


def format_of(path: Path) -> Format | None:
    """The format of a file, or of the frames that make up most of a folder, going by names alone."""
    if path.is_dir():
        suffixes = [entry.suffix.lower() for entry in entries(path)]
        return next(
            (f for f in FORMATS if f.of_frames and 2 * sum(map(f.suffixes.count, suffixes)) > len(suffixes)), None
        )
    suffix, stem = path.suffix.lower(), path.stem.lower()
    return next((f for f in FORMATS if suffix in f.suffixes and re.fullmatch(f.stem, stem, re.S)), None)


def check_exists(path: Path) -> None:
    """Refuse a path that is neither a file nor a folder."""
    try:
        found = path.is_file() or path.is_dir()
    except OSError as error:
        raise GestemeError(f"{path}: cannot be opened ({error.strerror}); check the path") from error
    if not found:
        raise GestemeError(f"{path}: no such file or folder; check the path")


def read_clip(path: Path, options: ReadOptions) -> Clip:
    """`load`, with its options checked."""
    check_exists(path)
    found = format_of(path)
    if found is None and path.is_dir():
        raise GestemeError(
            f"{path}: is not a folder of numbered frames; name a recording in it, or use it as a data set"
        )
    if path.suffix.lower() in (".grt", ".eaf", ".txt") and (holds := _other_than_recording(path)):
        raise GestemeError(f"{path}: holds {holds}, not one recording; give it as a data set")
    if found is None:
        known = " ".join(
            dict.fromkeys(suffix for f in FORMATS for suffix in f.suffixes if suffix not in IMAGES + VIDEOS)
        )
        raise GestemeError(f"{path}: the format is not known by its ending; use a video, or one of {known}")
    module, _, function = found.reader.partition(".")
    with np.errstate(all="ignore"):  # Absurd numbers overflow on their way to being refused.
        clip: Clip = getattr(import_module(f"gesteme.formats.{module}"), function)(path, options)
    return finished(path, clip, options) if isinstance(clip, Recording) else clip


def _other_than_recording(path: Path) -> str | None:
    from gesteme.formats.grt import is_grt
    from gesteme.formats.tracks import is_track

    return "many examples" if is_grt(path) else "labels" if is_track(path) else None


def finished(path: Path, recording: Recording, options: ReadOptions) -> Recording:
    """A reader's recording, held to the limits, with the options that apply to every format."""
    rate = recording.rate
    if not MIN_RATE <= rate <= MAX_RATE:
        raise GestemeError(
            f"{path}: {rate:.3g} frames a second is outside the limits of {MIN_RATE:g} to {MAX_RATE:,.0f}; "
            "say what its times mean with --read time_unit= or --read rate="
        )
    values, names = recording.values, recording.names
    check_size(path, (float(recording.times[-1]) * rate + 1) * values[0].size)
    if np.fmax.reduce(values, axis=None) > MAX_MAGNITUDE or np.fmin.reduce(values, axis=None) < -MAX_MAGNITUDE:
        frame = np.argwhere(np.abs(values) > MAX_MAGNITUDE)[0, 0]
        raise GestemeError(
            f"{path}: frame {frame} holds a number beyond {MAX_MAGNITUDE:g}; leave it empty if it is missing"
        )
    if options.ignore:
        kept = [at for at, name in enumerate(names) if not options.ignores(name)]
        if not kept:
            raise GestemeError(f"{path}: nothing is left to read; narrow --read ignore=")
        values, names = values[:, kept], tuple(names[at] for at in kept)
    if options.kind == "channels" and values.ndim == 3:
        names = tuple(f"{name}_{axis}" for name in names for axis in "xyz"[: values.shape[2]])
        values = values.reshape(len(values), -1)
    return recording if values is recording.values else Recording(values, recording.times, names, source=str(path))
