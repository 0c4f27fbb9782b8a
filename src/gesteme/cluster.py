"""Sending work to other processes and machines. Everything goes through joblib, so it runs unchanged on either."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from gesteme.errors import GestemeError

Item = TypeVar("Item")
Result = TypeVar("Result")

_CONNECT_SECONDS = 10


def parallel_map(
    function: Callable[[Item], Result], items: Iterable[Item], jobs: int | None = None
) -> Iterator[Result]:
    """`map` in `jobs` processes, or by default wherever `on_cluster` or `joblib.parallel_config` says."""
    from joblib import Parallel, delayed

    results: Iterator[Result] = Parallel(jobs, return_as="generator")(map(delayed(function), items))
    return results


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
        raise GestemeError("a cluster needs Dask; install gesteme with its cluster extra: '.[cluster]'") from error
    try:
        client = Client(address, timeout=_CONNECT_SECONDS)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise GestemeError(f"{address}: no Dask scheduler answers there; start one, or check the address") from error
    with client, parallel_config(backend="dask", n_jobs=-1):
        yield
