"""How an example remembers the recording that it was cut from."""

from dataclasses import dataclass
from typing import Protocol, Self

from gesteme.motion.event import Event


class Clip(Protocol):
    """What recordings and videos have in common."""

    @property
    def source(self) -> str:
        """The file that it was read from, for messages; empty if none."""

    @property
    def excerpt(self) -> "Excerpt | None":
        """Where in a labelled recording it lies, if it is a row of a data set."""

    @property
    def duration(self) -> float:
        """Seconds from the first frame to the end of the last."""

    def cut(self, start: float, end: float, excerpt: "Excerpt | None" = None) -> Self:
        """The frames with `start <= time < end`, in seconds from the first frame, on a clock that starts at zero."""


@dataclass(frozen=True, eq=False)
class Excerpt:
    """A row's place in its recording. It travels with the clip, so it survives any indexing of a data set.

    `rows` are all the labelled stretches of `whole`, this one included: what none of them covers is background.
    """

    whole: Clip
    start: float
    end: float
    rows: tuple[Event, ...]
    subject: str | None = None
