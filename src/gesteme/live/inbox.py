"""A bounded queue between a source, which is read on a thread of its own, and the model."""

import threading
from collections import deque
from collections.abc import Iterable
from typing import Generic, TypeVar

Item = TypeVar("Item")


class Inbox(Generic[Item]):
    """When it is full, the source is made to wait, or, with `lossy`, the oldest item is dropped."""

    def __init__(self, source: Iterable[Item], capacity: int, *, lossy: bool) -> None:
        self.dropped = 0
        self._capacity, self._lossy = capacity, lossy
        self._items: deque[Item] = deque()
        self._change = threading.Condition()
        self._open = True
        self._failure: BaseException | None = None
        # A daemon, since nothing can interrupt a read from a pipe on every system.
        threading.Thread(target=self._fill, args=(source,), daemon=True).start()

    def take(self, timeout: float) -> Item | None:
        """The oldest item, or None if none comes in time. After the last, the source's error or EOFError."""
        with self._change:
            self._change.wait_for(lambda: self._items or not self._open, timeout)
            if self._items:
                self._change.notify_all()
                return self._items.popleft()
            if self._open:
                return None
        raise self._failure or EOFError

    def close(self) -> None:
        """Read no more. What has arrived can still be taken."""
        with self._change:
            self._open = False
            self._change.notify_all()

    def _fill(self, source: Iterable[Item]) -> None:
        try:
            for item in source:
                with self._change:
                    self._change.wait_for(lambda: self._lossy or len(self._items) < self._capacity or not self._open)
                    if not self._open:
                        return
                    if len(self._items) == self._capacity:
                        self._items.popleft()
                        self.dropped += 1
                    self._items.append(item)
                    self._change.notify_all()
        except BaseException as error:  # It is raised again on the thread that takes.
            self._failure = error
        finally:
            self.close()
