"""Work on videos that is worth keeping, because folds fit again and again from the same ones."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

from gesteme.motion.video import Video

Result = TypeVar("Result")


class VideoCache(Generic[Result]):
    """The results most recently asked for, up to `room` bytes in all."""

    def __init__(self, room: int, bytes_of: Callable[[Result], int]) -> None:
        self._free, self._bytes_of = room, bytes_of
        self._kept: OrderedDict[Hashable, Result] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, video: Video, settings: Hashable, work: Callable[[], Result]) -> Result:
        """What `work` gives, or gave before for the same frames and settings."""
        if video.frames.token is None:
            return work()
        key = video.frames.token, video.first, video.stop, settings
        with self._lock:
            if key in self._kept:
                self._kept.move_to_end(key)
                return self._kept[key]
        result = work()
        with self._lock:
            if key not in self._kept:
                self._kept[key] = result
                self._free -= self._bytes_of(result)
            while self._free < 0:
                self._free += self._bytes_of(self._kept.popitem(last=False)[1])
        return result
