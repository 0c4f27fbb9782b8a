"""What every tracker provides."""

from abc import ABC, abstractmethod
from typing import Self

from numpy.typing import ArrayLike

from gesteme.arrays import Floats
from gesteme.errors import GestemeError

TRACKERS = ("body", "hands")


class Tracker(ABC):
    """Follows one person through consecutive pictures of one video or camera. Get one from `open_tracker`."""

    names: tuple[str, ...]

    @abstractmethod
    def __call__(self, picture: ArrayLike) -> Floats:
        """`(len(names), 3)` points in the next RGB or grey picture, with NaN for those that are not seen.

        The unit is the picture's height on all axes: x runs from the left edge, y up from the bottom edge, and z
        towards the camera. Left and right are the person's own, in a picture that is not mirrored.
        """

    @abstractmethod
    def close(self) -> None:
        """Free its threads and memory."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def check_tracker(name: str) -> None:
    if name not in TRACKERS:
        raise GestemeError(f"there is no tracker {name!r}; choose from {', '.join(TRACKERS)}")
