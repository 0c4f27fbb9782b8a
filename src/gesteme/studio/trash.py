"""Deleted recordings wait in the folder's hidden part, with their rows, until the user empties it by hand."""

import os
import time

from pydantic import BaseModel

from gesteme.errors import GestemeError
from gesteme.storage import replacing
from gesteme.studio.folder import Folder, unused
from gesteme.studio.sheet import Change, Segment


class Deleted(BaseModel):
    id: str
    file: str
    segments: list[Segment]


class Trash:
    """Each step leaves the folder a valid data set, so the program may be killed between any two."""

    def __init__(self, folder: Folder) -> None:
        self._folder, self._path = folder, folder.private / "trash"

    def contents(self, most: int = 20) -> list[Deleted]:
        """The latest first."""
        notes = sorted(self._path.glob("*/rows.json"), reverse=True)[:most]
        return [Deleted.model_validate_json(note.read_bytes()) for note in notes]

    def delete(self, name: str) -> str:
        """Gives the id by which to restore it."""
        folder = self._folder
        with folder.lock:
            path, segments = folder.inside(name), folder.segments(name)
            if name not in folder.recordings():
                raise GestemeError(f"{name}: is not one of the recordings; reload the page")
            deleted = Deleted(id=str(time.time_ns()), file=name, segments=segments)
            place = self._path / deleted.id
            (place / "file").mkdir(parents=True)
            with replacing(place / "rows.json") as file:
                file.write(deleted.model_dump_json().encode())
            folder.write([Change(before=segment) for segment in segments])
            if os.path.lexists(path):
                path.rename(place / "file" / path.name)
        return deleted.id

    def restore(self, id: str) -> str:
        """Gives its name, which is new if another recording has taken the old one."""
        folder, note = self._folder, self._path / id / "rows.json"
        with folder.lock:
            if not (id.isdecimal() and note.is_file()):
                raise GestemeError("that recording is not in the trash; it may have been restored already")
            deleted = Deleted.model_validate_json(note.read_bytes())
            target = folder.inside(deleted.file)
            kept = note.parent / "file" / target.name
            if os.path.lexists(kept):
                target.parent.mkdir(parents=True, exist_ok=True)
                target = kept.rename(unused(target.parent, target.stem, target.suffix))
            name = target.relative_to(folder.path).as_posix()
            folder.write([Change(after=segment.model_copy(update={"file": name})) for segment in deleted.segments])
            note.unlink()
            kept.parent.rmdir()
            note.parent.rmdir()
        return name
