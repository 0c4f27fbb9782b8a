"""The recent frames of a stream, kept so that a gesture can be judged whole once it has ended."""

from collections import deque
from itertools import islice

import numpy as np

from gesteme.arrays import Floats
from gesteme.motion.resampling import bridge_gaps

_LONGEST = 768, 200_000


class FrameMemory:
    """Its size is bounded. Of a gesture that outlasts it, such as a pose held for minutes, it keeps the two ends."""

    def __init__(self, usual: float) -> None:
        """`usual` is the number of frames that the longest class takes."""
        self._longest = int(np.clip(3 * usual, *_LONGEST))
        self._ends = self._longest // 6
        self._recent: deque[Floats] = deque()
        self._forgotten = 0
        self._opening: dict[int, Floats] = {}

    def extend(self, frames: Floats) -> None:
        self._recent.extend(frames)

    def forget(self, now: int, began: int) -> None:
        """Drop what is long before frame `now`, but for the opening of the gesture that `began` there."""
        # An event is settled some time after its end.
        while self._forgotten < now - self._longest - 2 * self._ends:
            frame = self._recent.popleft()
            if began <= self._forgotten < began + self._ends:
                self._opening = {number: kept for number, kept in self._opening.items() if number >= began}
                self._opening[self._forgotten] = frame.copy()
            self._forgotten += 1

    def clip(self, first: int, stop: int) -> Floats:
        """Frames `first` up to `stop`, as far as they are kept, with their gaps bridged."""
        ranges = (
            [(first, stop)]
            if stop - first <= self._longest
            else [(first, first + self._ends), (stop - self._ends, stop)]
        )
        frames: list[Floats] = []
        for start, end in ranges:
            frames += (frame for number, frame in self._opening.items() if start <= number < end)
            frames += islice(self._recent, max(0, start - self._forgotten), max(0, end - self._forgotten))
        return bridge_gaps(np.stack(frames or [self._recent[0]]))
