"""An ordered map over a persistent pool of threads, in which the caller works too."""

import os
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from itertools import chain, islice
from queue import SimpleQueue
from typing import Any, Generic, TypeVar

from numba import config

from gesteme.hmm import checks

Item = TypeVar("Item")
Result = TypeVar("Result")

_AHEAD_PER_THREAD = 3


class _Task(Generic[Result]):
    """A call made by whichever thread claims it first. Nobody waits for an unclaimed one, so nesting cannot hang."""

    def __init__(self, function: Callable[[Any], Result], item: Any) -> None:
        self._call = [(function, item)]
        self._results: list[Result] = []
        self._error: BaseException | None = None
        self.unfinished = threading.Lock()
        self.unfinished.acquire()

    def claim(self) -> Any:
        try:
            return self._call.pop()
        except IndexError:
            return None

    def run(self, catching: type[BaseException]) -> bool:
        """Make the call, unless another thread has claimed it."""
        call = self.claim()
        if call is None:
            return False
        try:
            self._results.append(call[0](call[1]))
        except catching as error:
            self._error = error
        finally:
            self.unfinished.release()
        return True

    def result(self) -> Result:
        with self.unfinished:
            if self._error is not None:
                raise self._error
            return self._results.pop()


class _Pool:
    def __init__(self) -> None:
        self.threads: int | None = None
        self.reset()

    def reset(self) -> None:
        """Start afresh, as a forked process must: it has none of its parent's threads."""
        self.lock = threading.Lock()
        self.queue: SimpleQueue[_Task[Any] | None] = SimpleQueue()
        self.workers = 0
        self.blas_users = 0
        self.blas_threads: list[tuple[Any, int]] = []

    def resize(self, workers: int) -> None:
        with self.lock:
            for _ in range(workers, self.workers):
                self.queue.put(None)
            for _ in range(self.workers, workers):
                threading.Thread(target=self._work, name="gesteme", daemon=True).start()
            self.workers = workers

    def _work(self) -> None:
        while (task := self.queue.get()) is not None:
            task.run(catching=BaseException)


_pool = _Pool()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool.reset)


def thread_count() -> int:
    """How many threads share the work: by default `NUMBA_NUM_THREADS`, or else the cores this process may use."""
    return _pool.threads or int(config.NUMBA_NUM_THREADS)  # type: ignore[attr-defined]


def set_threads(count: int | None) -> None:
    """Use this many threads from now on, or the default for None. No result depends on it."""
    _pool.threads = None if count is None else checks.count("count", count)


def stream_blocks(function: Callable[[Item], Result], blocks: Iterable[Item]) -> Iterator[Result]:
    """`map(function, blocks)` on all threads. Blocks are drawn in the caller's thread, only a few ahead."""
    blocks = iter(blocks)
    first = list(islice(blocks, 2))
    threads = thread_count()
    alone = len(first) < 2 or threads == 1
    blocks = chain(iter(first), blocks)
    del first
    if alone:
        yield from map(function, blocks)
        return
    _pool.resize(threads - 1)
    tasks: deque[_Task[Result]] = deque()
    try:
        while True:
            for block in islice(blocks, _AHEAD_PER_THREAD * threads - len(tasks)):
                tasks.append(_Task(function, block))
                _pool.queue.put(tasks[-1])
            if not tasks:
                return
            if not (tasks[0].unfinished.locked() and any(task.run(catching=Exception) for task in tasks)):
                yield tasks.popleft().result()
    finally:
        for task in tasks:
            if task.claim() is None:
                with task.unfinished:
                    pass


def map_blocks(function: Callable[[Item], Result], blocks: Iterable[Item]) -> list[Result]:
    """`[function(block) for block in blocks]` on all threads, with BLAS held to one. It may be nested."""
    with single_threaded_blas():
        return list(stream_blocks(function, blocks))


@contextmanager
def single_threaded_blas() -> Iterator[None]:
    """BLAS's own threads would compete with ours, and their number changes the last digits of a result."""
    with _pool.lock:
        if not _pool.blas_users:
            libraries = _blas_libraries("scipy.linalg" in sys.modules)
            _pool.blas_threads = [(library, library.num_threads) for library in libraries]
            _set_blas_threads((library, 1) for library in libraries)
        _pool.blas_users += 1
    try:
        yield
    finally:
        with _pool.lock:
            _pool.blas_users = max(_pool.blas_users - 1, 0)
            if not _pool.blas_users:
                _set_blas_threads(_pool.blas_threads)


def _set_blas_threads(counts: Iterable[tuple[Any, int]]) -> None:
    for library, count in counts:
        library.set_num_threads(count)
        if library.internal_api == "openblas":
            # Until this thread lets go, threadpoolctl silently ignores all others.
            library.clear_controlling_thread()


@lru_cache(maxsize=1)
def _blas_libraries(scipy_is_loaded: bool) -> Any:
    """The search is slow, so it is repeated only once scipy has brought its own BLAS."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas").lib_controllers
