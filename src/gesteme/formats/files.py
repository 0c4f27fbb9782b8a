"""What every reader shares: opening files within limits, and telling the user what is wrong or was assumed."""

import codecs
import os
import re
import sys
import unicodedata
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path

from gesteme.errors import GestemeError, GestemeWarning
from gesteme.formats.options import ReadOptions

MAX_FILE_BYTES = 2**31
MAX_VALUES = 2**28
MAX_COLUMNS = 20_000
MAX_MAGNITUDE = 1e30
MAX_PROBLEMS = 200

_assumed: ContextVar[dict[str, list[str]] | None] = ContextVar("assumed", default=None)


def read_bytes(path: Path) -> bytes:
    """The contents of a file that is neither empty nor over the limit."""
    try:
        size = path.stat().st_size
        if not 0 < size <= MAX_FILE_BYTES:
            cause = f"is over the limit of {MAX_FILE_BYTES >> 30} GiB; split it" if size else "is empty; save it again"
            raise GestemeError(f"{path}: the file {cause}")
        return path.read_bytes()
    except OSError as error:
        raise GestemeError(f"{path}: cannot be opened ({error.strerror}); check the path") from error


def first_bytes(path: Path) -> bytes:
    """Enough of a file to tell its format; nothing if it cannot be opened, which its reader will report."""
    try:
        with path.open("rb") as file:
            return file.read(2**16).removeprefix(codecs.BOM_UTF8)
    except OSError:
        return b""


def read_utf8(path: Path, options: ReadOptions) -> bytes:
    """The text of a file as UTF-8, with no byte-order mark."""
    data = read_bytes(path)
    if options.encoding is None and data.isascii():
        return data
    try:
        return data.decode(options.encoding or "utf-8-sig").encode()
    except UnicodeError as error:
        raise GestemeError(
            f"{path}: not {options.encoding or 'UTF-8'} text; save it as UTF-8, or name its encoding, "
            "such as --read encoding=cp1252 or encoding=utf-16"
        ) from error


def read_lines(path: Path, options: ReadOptions) -> list[tuple[int, str]]:
    """The lines that are not blank, each with its number."""
    lines = enumerate(read_utf8(path, options).splitlines(), 1)
    return [(number, text) for number, line in lines if (text := line.decode()).strip()]


def check_size(path: Path, values: float) -> None:
    """Refuse a recording that would hold too many numbers, before memory is taken for it."""
    if values > MAX_VALUES:
        raise GestemeError(
            f"{path}: from its first frame to its last it spans {values:.3g} values, over the limit of "
            f"{MAX_VALUES:,}; correct any stray time or frame number, or split the file"
        )


def check_unzipped_size(path: Path) -> None:
    """Refuse a zip archive that unpacks to more than a file may hold."""
    with zipfile.ZipFile(path) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_FILE_BYTES:
            raise GestemeError(f"{path}: unzipped, it is over the limit of {MAX_FILE_BYTES >> 30} GiB; split it")


def refuse_after_fork(path: object) -> None:
    """Call before using polars, which waits for ever in the fork of a process that has used it."""
    if _first_to_use_tables() != os.getpid():
        raise GestemeError(
            f"{path}: no table can be read or written in the fork of a process that has used one; "
            'start workers with multiprocessing.get_context("spawn"), or with joblib'
        )


@cache
def _first_to_use_tables() -> int:
    return os.getpid()


def entries(folder: Path) -> list[Path]:
    """What a folder holds, less hidden and lock files, with `2` before `10`."""
    try:
        found = [path for path in folder.iterdir() if not path.name.startswith((".", "~$", "__"))]
    except OSError as error:
        raise GestemeError(f"{folder}: cannot be listed ({error.strerror}); check the path") from error
    return sorted(found, key=lambda path: (re.sub(r"\d+", lambda n: n[0].zfill(20), path.name.lower()), path.name))


@contextmanager
def library_reading(path: Path, kind: str) -> Iterator[None]:
    """Turn whatever a library raises on a damaged file into one clear error, and keep its warnings from the user."""
    # Not catch_warnings: threads that overlap in it would leave one another's filters in place for good.
    warnings.filterwarnings("ignore", module=r"(c3d|openpyxl|pympi)\b")
    try:
        yield
    except GestemeError:
        raise
    except Exception as error:
        cause = " ".join(str(error).split())[:120] or type(error).__name__
        raise GestemeError(f"{path}: not {kind}, or damaged ({cause}); export it again") from error


def folded(text: str) -> str:
    """One form for spellings that differ only in letter case, width or the kind of space."""
    return unicodedata.normalize("NFKC", text).casefold()


def shown(text: str) -> str:
    """A user's text, quoted and short enough for a message."""
    return repr(text if len(text) <= 40 else text[:37] + "...")


def listed(names: list[str]) -> str:
    """The first few names, for a message."""
    return ", ".join(map(shown, names[:4])) + (f" and {len(names) - 4} more" if len(names) > 4 else "")


class Problems:
    """Faults that are reported together, one a line, so that they can be mended in one go."""

    def __init__(self) -> None:
        self._found: list[tuple[int, str]] = []

    @property
    def count(self) -> int:
        """How many have been noted."""
        return len(self._found)

    def add(self, path: Path, line: int | None, fault: str) -> None:
        """Note a fault at a line of a file."""
        self.add_message(f"{path}, line {line}: {fault}" if line else f"{path}: {fault}", line or 0)

    def add_message(self, message: str, line: int = 0) -> None:
        """Note a fault whose message names its place. With too many, reading on is no use, and they are raised."""
        if self.count == MAX_PROBLEMS:
            self._found.append((sys.maxsize, f"stopped after {MAX_PROBLEMS} faults; mend these, and try again"))
            self.raise_any()
        self._found.append((line, message))

    def raise_any(self) -> None:
        """Raise one error with all the faults, if there are any."""
        if self._found:
            raise GestemeError("\n".join(message for _, message in sorted(self._found, key=lambda found: found[0])))


def assume(path: Path, assumption: str) -> None:
    """Tell the user what was assumed about a file."""
    gathered = _assumed.get()
    if gathered is None:
        warnings.warn(f"{path}: {assumption}", GestemeWarning, stacklevel=2)
    else:
        gathered.setdefault(assumption, []).append(str(path))


@contextmanager
def assumptions_once(*, silent: bool = False) -> Iterator[None]:
    """Say each assumption once, at the end, however many files it is made about."""
    gathered: dict[str, list[str]] = {}
    token = _assumed.set(gathered)
    try:
        yield
    finally:
        _assumed.reset(token)
    for assumption, (first, *others) in () if silent else gathered.items():
        more = len(set(others) - {first})
        warnings.warn(f"{first}{f' and {more} more' if more else ''}: {assumption}", GestemeWarning, stacklevel=4)
