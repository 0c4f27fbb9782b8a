"""Files that hold fitted objects: a zip of one JSON document and `.npy` arrays. Loading never runs code."""

import dataclasses
import json
import os
import uuid
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO, TypeVar

import numpy as np

from gesteme.errors import GestemeError

FORMAT_VERSION = 1
MAX_UNZIPPED_BYTES = 2**30
MAX_DOCUMENT_BYTES = 2**26
_DOCUMENT = "contents.json"

PathLike = str | os.PathLike[str]
_parts: dict[str, type["Storable"]] = {}


class Storable:
    """An object that can be rebuilt by passing `stored_fields()` to its constructor, which checks them.

    Class and field names are part of the file format. Fields hold None, numbers, strings, numeric arrays, tuples,
    dictionaries with string keys, and other storable objects.
    """

    def __init_subclass__(cls) -> None:
        # Only gesteme's own classes: a file must open in a program that defines nothing else.
        if cls.__module__.startswith("gesteme."):
            if _parts.get(cls.__name__, cls).__module__ != cls.__module__:
                raise TypeError(f"two storable classes are named {cls.__name__}")
            _parts[cls.__name__] = cls

    def stored_fields(self) -> dict[str, Any]:
        """The constructor's arguments. Dataclasses need not override this."""
        fields = dataclasses.fields(self)  # type: ignore[arg-type]
        return {field.name: getattr(self, field.name) for field in fields if field.init}


Stored = TypeVar("Stored", bound=Storable)


@contextmanager
def replacing(path: PathLike) -> Iterator[BinaryIO]:
    """Open a file that takes the place of `path` only once it is written whole."""
    target = Path(path).resolve()
    if target.exists() and not target.is_file():  # A device or a pipe would be removed, not written to.
        raise GestemeError(f"{path}: is not an ordinary file; choose another name")
    draft = target.with_name(f".{uuid.uuid4().hex}.part")
    try:
        with draft.open("xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        if target.is_file():
            draft.chmod(target.stat().st_mode)
        draft.replace(target)
    except OSError as error:
        raise GestemeError(f"{path}: cannot be written ({error.strerror or error}); choose another place") from error
    finally:
        if draft.exists():
            draft.unlink()


def save(path: PathLike, stored: Storable) -> None:
    """Write `stored` atomically."""
    arrays: list[np.ndarray] = []
    document = json.dumps({"format": "gesteme", "version": FORMAT_VERSION, "contents": _flatten(stored, arrays)})
    if sum(array.nbytes + 256 for array in arrays) + len(document) > MAX_UNZIPPED_BYTES:
        raise GestemeError(f"{path}: the model is over the limit of {MAX_UNZIPPED_BYTES >> 20} MiB; use fewer channels")
    with replacing(path) as file, zipfile.ZipFile(file, "w") as archive:
        archive.writestr(zipfile.ZipInfo(_DOCUMENT), document)
        for number, array in enumerate(arrays):
            with archive.open(f"{number}.npy", "w") as member:
                np.save(member, array, allow_pickle=False)


def load(path: PathLike, expected: type[Stored]) -> Stored:
    """Read what `save` wrote, which must be an `expected`."""
    try:
        file = Path(path).open("rb")  # noqa: SIM115
    except OSError as error:
        raise GestemeError(f"{path}: cannot be opened ({error.strerror}); check the path") from error
    try:
        with file, zipfile.ZipFile(file) as archive:
            unzipped = sum(member.file_size for member in archive.infolist())
            if unzipped > MAX_UNZIPPED_BYTES or archive.getinfo(_DOCUMENT).file_size > MAX_DOCUMENT_BYTES:
                raise ValueError("it is far larger than any model when unzipped")
            document = json.loads(archive.read(_DOCUMENT))
            newer = document["version"] > FORMAT_VERSION
            stored = None if newer else _rebuild(document["contents"], archive, set())
    except Exception as error:  # Damage can surface as any error of zipfile, json, numpy or a constructor.
        raise GestemeError(f"{path}: not a gesteme model, or damaged ({error}); copy or train it again") from error
    if newer:
        raise GestemeError(f"{path}: saved by a newer gesteme (format {document['version']}); upgrade gesteme")
    if not isinstance(stored, expected):
        raise GestemeError(f"{path}: holds a {type(stored).__name__}, not a {expected.__name__}; check the path")
    return stored


def _flatten(value: Any, arrays: list[np.ndarray]) -> Any:
    if isinstance(value, np.generic):
        value = value.item()
    if value is None or isinstance(value, bool | int | float | str):
        return value
    if isinstance(value, tuple | list):
        return [_flatten(item, arrays) for item in value]
    if isinstance(value, dict) and all(isinstance(key, str) for key in value):
        return {"fields": {key: _flatten(item, arrays) for key, item in value.items()}}
    if isinstance(value, np.ndarray) and value.dtype.kind in "biuf":
        arrays.append(value)
        return {"array": len(arrays) - 1}
    if isinstance(value, Storable) and _parts.get(type(value).__name__) is type(value):
        return {"part": type(value).__name__, **_flatten(value.stored_fields(), arrays)}
    raise GestemeError(f"a {type(value).__name__} cannot be saved as plain data; use only gesteme's own parts")


def _rebuild(value: Any, archive: zipfile.ZipFile, seen: set[int]) -> Any:
    if isinstance(value, list):
        return tuple(_rebuild(item, archive, seen) for item in value)
    if not isinstance(value, dict):
        return value
    if "array" in value:
        number = int(value["array"])
        if number in seen:  # Reading one array many times would get round the limit on size.
            raise ValueError("an array is used twice")
        seen.add(number)
        with archive.open(f"{number}.npy") as member:
            return np.lib.format.read_array(member, allow_pickle=False)
    fields = {key: _rebuild(item, archive, seen) for key, item in value["fields"].items()}
    return _parts[value["part"]](**fields) if "part" in value else fields
