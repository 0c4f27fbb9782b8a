"""Sending work to other processes and machines. Everything goes through joblib, so it runs unchanged on either."""

import os
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from gesteme.errors import GestemeError, GestemeWarning, missing_extra

Item = TypeVar("Item")
Result = TypeVar("Result")

_CONNECT_SECONDS = 10


def parallel_map(
    function: Callable[[Item], Result], items: Iterable[Item], jobs: int | None = None, *, ordered: bool = True
) -> Iterator[Result]:
    """`map` in `jobs` processes, or by default wherever `on_cluster` or `joblib.parallel_config` says.

    Unless `ordered`, each result comes as soon as it is ready. The workers' warnings are given here.
    """
    from joblib import Parallel, delayed

    calls = (delayed(_call)(function, item, os.getpid()) for item in items)
    for result, notes in Parallel(jobs, return_as="generator" if ordered else "generator_unordered")(calls):
        for note in notes:
            warnings.warn(note, stacklevel=2)
        yield result


def _call(function: Callable[[Item], Result], item: Item, caller: int) -> tuple[Result, list[Warning | str]]:
    """The result, and the warnings that would otherwise end in another process's log."""
    if os.getpid() == caller:
        return function(item), []
    with warnings.catch_warnings(record=True, action="always", category=GestemeWarning) as caught:
        return function(item), [warning.message for warning in caught or ()]


@contextmanager
def on_cluster(address: str | None) -> Iterator[None]:
    """Within this, work that is given no number of `jobs` goes to the Dask scheduler at `address`, if there is one."""
    if address is None:
        yield
        return
    from joblib import parallel_config

    try:
        from distributed import Client
    except ImportError as error:
        raise missing_extra("a cluster", "cluster") from error
    try:
        client = Client(address, timeout=_CONNECT_SECONDS)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise GestemeError(f"{address}: no Dask scheduler answers there; start one, or check the address") from error
    with client:
        try:
            client.wait_for_workers(1, timeout=_CONNECT_SECONDS)
        except TimeoutError as error:
            raise GestemeError(f"{address}: has no workers; start one with dask worker {address}") from error
        with parallel_config(backend="dask", n_jobs=-1), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")  # Advice for those who write Dask code.
            yield
