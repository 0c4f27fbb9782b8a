"""What every source of live frames has in common."""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from typing import Any

from numpy.typing import NDArray

LOOPBACK = "127.0.0.1"

TimedFrame = tuple[NDArray[Any], float]
Report = Callable[[str], None]


class Source(ABC):
    """An iterable of `(frame, time)`."""

    lossy = False
    """Whether frames come whether or not they are wanted, so that a model that falls behind must skip some."""

    backlog = 256
    """How many frames may wait for the model."""

    @property
    def names(self) -> tuple[str, ...] | None:
        """The frames' points or channels, final once the first frame is out; None for pictures."""
        return None

    @abstractmethod
    def __iter__(self) -> Iterator[TimedFrame]: ...


class Complaints:
    """Passes on the first few reports of bad input, then one every few seconds, and counts the rest."""

    def __init__(self, say: Report, *, first: int = 5, seconds_apart: float = 10.0) -> None:
        self._say, self._first, self._seconds_apart = say, first, seconds_apart
        self._count = self._unsaid = 0
        self._next_turn = 0.0

    def __call__(self, message: str) -> None:
        self._count += 1
        if self._count > self._first and time.monotonic() < self._next_turn:
            self._unsaid += 1
            return
        self.flush()
        self._say(message)
        self._next_turn = time.monotonic() + self._seconds_apart

    def flush(self) -> None:
        """Say how many reports were held back."""
        if self._unsaid:
            self._say(f"{self._unsaid} more problems were not shown")
            self._unsaid = 0
