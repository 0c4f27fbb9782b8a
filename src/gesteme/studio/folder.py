"""The data-set folder. The files are the only state, so the command line and other tabs see every change."""

import os
import re
import shutil
import threading
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from itertools import count
from pathlib import Path

from gesteme import formats
from gesteme.errors import GestemeError
from gesteme.formats.files import entries, shown
from gesteme.formats.originals import original_reader
from gesteme.formats.registry import format_of
from gesteme.formats.tracks import track_beside
from gesteme.motion import Recording
from gesteme.motion.video import Video
from gesteme.storage import replacing
from gesteme.studio.sheet import Change, Segment, Sheet, checked_name, tidy

_DEPTH = 3
_NOT_A_RECORDING = re.compile(r"(?i)labels|read_?me|licen[cs]e|notes?")
_RESERVED = re.compile(rf"{_NOT_A_RECORDING.pattern}|con|prn|aux|nul|com\d|lpt\d")  # The rest are Windows's devices.


class Folder:
    """Hold `lock` over any steps that must not be interleaved with another request's."""

    def __init__(self, path: Path) -> None:
        try:
            path.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise GestemeError(f"{path}: cannot be used as a folder ({error.strerror}); give a folder") from error
        self.path = path.resolve()
        self.private = self.path / ".studio"
        self.lock = threading.RLock()
        self._labels = self.path / "labels.csv"
        self._sheet, self._converted = Sheet(), False
        self._read_from: object = None

    def inside(self, name: str) -> Path:
        """The path of something that the page names. Links are followed first, so none leads out."""
        path = Path(os.path.realpath(self.path / name)) if "\0" not in name else self.path
        if self.path not in path.parents or any(part.startswith(".") for part in path.relative_to(self.path).parts):
            raise GestemeError(f"{shown(name)}: is not in the studio's folder; copy it there")
        return self.path / name

    def clip(self, name: str) -> Recording | Video:
        path = self.inside(name)
        if not os.path.exists(path):  # noqa: PTH110
            raise GestemeError(f"{shown(name)}: is not in the folder any more; put it back, or delete its labels")
        for frame in entries(path) if path.is_dir() else ():
            self.inside(f"{name}/{frame.name}")
        return _load(path, _stamp(path))

    def recordings(self) -> list[str]:
        """What the labels name, and whatever else looks like a recording."""
        labelled = dict.fromkeys(segment.file for segment in self.sheet().segments)
        return [*labelled, *(name for name in self._found(self.path) if tidy(name) not in labelled)]

    def segments(self, name: str) -> list[Segment]:
        return [segment for segment in self.sheet().segments if segment.file == tidy(name)]

    def sheet(self) -> Sheet:
        """The labels as they are on disk now."""
        with self.lock:
            state = _stamp(self._labels) if self._labels.exists() else self._other_labels()
            if state != self._read_from:
                self._sheet, self._converted = self._read()
                self._read_from = state
            return self._sheet

    def edit(self, changes: list[Change]) -> None:
        """Like `write`, for changes that come from the page and so must be checked."""
        for after in (change.after for change in changes if change.after):
            after.label, after.subject = checked_name(after.label), checked_name(after.subject)
            if not after.label:
                raise GestemeError("a segment needs a label; type the gesture's name")
            clip = self.clip(after.file)
            if after.start is not None or after.end is not None:
                if after.start is None or after.end is None or not 0 <= after.start < after.end <= clip.duration + 0.5:
                    raise GestemeError(f"{after.file}: a segment must lie within its {clip.duration:.4g} s; move it")
                clip.cut(after.start, after.end)
        self.write(changes)

    def write(self, changes: list[Change]) -> None:
        """Make all the changes or none. Labels that were in another form become a plain `labels.csv`."""
        with self.lock:
            sheet = self.sheet().changed(changes)
            if self._converted and self._labels.exists():
                self.private.mkdir(exist_ok=True)
                shutil.copy2(self._labels, unused(self.private, "original-labels", ".csv"))
            with replacing(self._labels) as file:
                file.write(sheet.text())
            self._sheet, self._converted, self._read_from = sheet, False, _stamp(self._labels)

    @contextmanager
    def draft(self, name: str) -> Iterator[Path]:
        """A hidden place to write a file of this name, before `adopt` takes it in."""
        place = self.private / "drafts" / uuid.uuid4().hex
        place.mkdir(parents=True)
        try:
            yield place / safe_name(name)
        finally:
            shutil.rmtree(place)

    def adopt(self, draft: Path, segments: list[Segment]) -> str:
        """Move a finished file in under an unused name, and then label it: a crash in between loses no recording."""
        with self.lock:
            self.write([])  # Without a labels file, one more recording could change how the folder is read.
            target = unused(self.path, draft.stem, draft.suffix)
            draft.rename(target)
            self.write([Change(after=segment.model_copy(update={"file": target.name})) for segment in segments])
        return target.name

    def _read(self) -> tuple[Sheet, bool]:
        """The sheet, and whether it was converted from another form."""
        sheet = Sheet.read(self._labels) if self._labels.exists() else None
        names = {segment.file for segment in sheet.segments} if sheet else set()
        if sheet and all(os.path.exists(self.path / name) for name in names):  # noqa: PTH110
            return sheet, False
        has_table = any(path.stem.lower() == "labels" for path in entries(self.path))
        if not has_table and original_reader(self.path):
            raise GestemeError(f"{self.path}: is in its makers' own layout; make a plain copy with gesteme convert")
        if not has_table and not any(map(self._is_labelled, self._found(self.path))):
            return Sheet(), False
        try:
            return Sheet.of(formats.load_dataset(self.path), self.path), True
        except GestemeError:
            if sheet is None:
                raise
            return sheet, False  # A recording has gone, and its rows can be deleted in the page.

    def _other_labels(self) -> object:
        """Changes whenever labels that are kept in any other form may have."""
        return [*self._found(self.path)], [_stamp(path) for path in entries(self.path) if path.exists()]

    def _is_labelled(self, name: str) -> bool:
        path = self.path / name
        in_subfolder = name.count("/") == 1 or path.is_dir()
        return in_subfolder or bool(track_beside(path)) or formats.has_label_column(path)

    def _found(self, folder: Path, depth: int = _DEPTH) -> Iterator[str]:
        for path in entries(folder):
            # At the top, a folder of images is a class of still pictures, as it is to the library.
            if path.is_dir() and (folder == self.path or not format_of(path)):
                yield from self._found(path, depth - 1) if depth and not path.is_symlink() else ()
            elif format_of(path) and not _NOT_A_RECORDING.fullmatch(path.stem) and not formats.is_track(path):
                yield path.relative_to(self.path).as_posix()


def safe_name(name: str) -> str:
    """A file name that any system accepts, that is not hidden, and that the library takes for a recording."""
    stem, dot, suffix = re.sub(r"[^\w.-]+", "_", tidy(name)).rpartition(".")
    stem = stem.strip("._-")[:50] or "recording"
    return f"{stem}{'_1' if _RESERVED.fullmatch(stem) else ''}{dot}{suffix[:10]}"


def unused(folder: Path, stem: str, suffix: str) -> Path:
    names = (f"{stem}{f'-{number}' if number > 1 else ''}{suffix}" for number in count(1))
    return next(folder / name for name in names if not os.path.lexists(folder / name))


def _stamp(path: Path) -> tuple[int, int, int]:
    status = path.stat()
    return status.st_ino, status.st_mtime_ns, status.st_size


@lru_cache(maxsize=8)
def _load(path: Path, stamp: object) -> Recording | Video:
    clip = formats.load(path)
    assert isinstance(clip, Recording | Video)
    return clip
