"""A data set of videos as a data set of landmarks. Tracking is slow, so finished files are never done again."""

import json
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from gesteme.cluster import parallel_map
from gesteme.errors import GestemeError, GestemeWarning
from gesteme.formats.export import write_labels, write_recording
from gesteme.formats.points import distinct
from gesteme.motion import Dataset, Recording
from gesteme.motion.recording import DEFAULT_RATE
from gesteme.motion.video import Video, as_video
from gesteme.storage import PathLike, replacing
from gesteme.tracking.clips import nobody_in, open_tracker, track

_LEDGER = ".tracked.json"


def track_dataset(
    data: Dataset,
    folder: PathLike,
    tracker: str = "body",
    *,
    jobs: int | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> int:
    """Write a CSV for each video, then `labels.csv`, and return how many videos had to be tracked.

    `folder` is new, empty, or left by an earlier run. A video in which nobody is seen is left out, with a warning.
    """
    wholes = [as_video(clip.excerpt.whole if clip.excerpt else clip, DEFAULT_RATE) for clip in data]
    videos = list(dict.fromkeys(wholes))
    stems = distinct(["labels", *(Path(video.source).stem.lower().lstrip("._") or "video" for video in videos)])[1:]
    paths = {video: Path(folder) / f"{stem}.csv" for video, stem in zip(videos, stems, strict=True)}
    open_tracker(tracker).close()  # A missing extra is reported before anything is written.
    _prepare(Path(folder), {path.name: _origin(video, tracker) for video, path in paths.items()})
    waiting = [video for video in videos if not paths[video].exists()]
    results = parallel_map(partial(_track_numbered, tracker), enumerate(waiting), jobs, ordered=False)
    for done, (number, recording) in enumerate(results, len(videos) - len(waiting) + 1):
        if recording.missing_share < 1:  # Written here, as a worker may have another current folder, or other disks.
            write_recording(paths[waiting[number]], recording)
        if progress:
            progress(done, len(videos))
    empty = [video for video in videos if not paths[video].exists()]
    if len(empty) == len(videos):
        raise nobody_in(f"{videos[0].source} and all others", tracker)
    for video in empty:
        warnings.warn(f"{video.source}: left out, as the {tracker} tracker sees nobody", GestemeWarning, stacklevel=2)
    kept = [row for row, whole in enumerate(wholes) if whole not in empty]
    write_labels(Path(folder) / "labels.csv", data[kept], [paths[wholes[row]].name for row in kept])
    return len(waiting)


def _track_numbered(tracker: str, numbered: tuple[int, Video]) -> tuple[int, Recording]:
    return numbered[0], track(numbered[1], tracker)


def _origin(video: Video, tracker: str) -> list[Any] | None:
    """What a file of landmarks is made from, or None if a later run could not tell."""
    if not video.source:
        return None
    source = Path(video.source)
    files = [path.stat() for path in (source.iterdir() if source.is_dir() else [source])]
    changed = sum(file.st_size + file.st_mtime_ns for file in files)
    return [tracker, source.name, changed, video.first, video.stop, video.duration]


def _prepare(folder: Path, origins: dict[str, list[Any] | None]) -> None:
    """Remove the files that earlier runs made from something else, and note what this run's will be made from."""
    ledger = folder / _LEDGER
    try:
        folder.mkdir(parents=True, exist_ok=True)
        present = {path.name.lower() for path in folder.iterdir() if not path.name.startswith(".")}
        earlier = dict(json.loads(ledger.read_bytes())) if ledger.exists() else {}
    except (OSError, ValueError, TypeError) as error:
        raise GestemeError(f"{folder}: cannot be used ({error}); choose a new folder") from error
    if (present and not earlier) or present & (origins.keys() - earlier.keys()):
        raise GestemeError(f"{folder}: holds files that gesteme pose did not write; choose a new folder")
    stale = [name for name, origin in origins.items() if name in present and (not origin or earlier[name] != origin)]
    # Until all is done there are no labels, so that half a data set is never taken for a whole one.
    for name in ("labels.csv", *stale):
        (folder / name).unlink(missing_ok=True)
    with replacing(ledger) as file:
        file.write(json.dumps(earlier | origins).encode())
