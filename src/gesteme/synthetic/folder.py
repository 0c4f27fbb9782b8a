"""A folder in which the demo may run again and again, without ever replacing anybody else's file."""

import hashlib
import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from gesteme.errors import GestemeError
from gesteme.storage import replacing

_LEDGER = ".gesteme-demo.json"


class DemoFolder:
    """Keeps a digest of each file that it writes. One that no longer matches has become the user's."""

    def __init__(self, path: Path, names: Iterable[str]) -> None:
        """Check, before any work is done, that each of `names` may be written."""
        self.path = path
        self._digests = self._read_ledger()
        for name in names:
            file = path / name
            if file.is_symlink() or (file.exists() and _digest(file) != self._digests.get(name)):
                raise GestemeError(f"{file}: is not as the demo left it; move it away, or give the demo another folder")

    @contextmanager
    def writing(self, name: str) -> Iterator[Path]:
        """The path of one of the names, which is entered in the ledger once it has been written."""
        file = self.path / name
        file.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield file
        finally:
            self._digests[name] = _digest(file)
            with replacing(self.path / _LEDGER) as ledger:
                ledger.write(json.dumps(self._digests, indent=2).encode())

    def _read_ledger(self) -> dict[str, str | None]:
        if not self.path.exists() or (self.path.is_dir() and not any(self.path.iterdir())):
            return {}
        try:
            return dict(json.loads((self.path / _LEDGER).read_bytes()))
        except (OSError, TypeError, ValueError) as error:
            raise GestemeError(f"{self.path}: is not the demo's own folder; give a new or empty one") from error


def _digest(file: Path) -> str | None:
    return hashlib.sha256(file.read_bytes()).hexdigest() if file.is_file() else None
