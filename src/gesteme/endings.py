"""The ending of a file's name chooses the format that is written."""

import os
from pathlib import Path

from gesteme.errors import GestemeError

PICTURES = (".png", ".svg", ".pdf")
EVENTS = (".csv", ".eaf", ".txt")


def checked_ending(path: str | os.PathLike[str], *endings: str) -> str:
    """The ending in lower case. Under any but these, a file might replace one of another kind."""
    ending = Path(path).suffix.lower()
    if ending not in endings:
        raise GestemeError(f"{path}: cannot be written in this format; end the name with {' or '.join(endings)}")
    return ending
