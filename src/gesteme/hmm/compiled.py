"""The decorators that compile loops: on first use, cached on disk, and without the GIL."""

import logging
from collections.abc import Callable
from typing import Any, TypeVar, overload

import numba
from numba.core import event

Function = TypeVar("Function", bound=Callable[..., Any])


class _Announcer(event.Listener):
    """Explains the pause when a kernel is not yet in the cache, to whoever listens to the "gesteme" logger."""

    said = False
    fate = "is kept"

    def on_start(self, compiling: Any) -> None:
        if not self.said and compiling.data["dispatcher"].py_func.__module__.startswith("gesteme."):
            self.said = True
            logging.getLogger("gesteme").info("compiling for this machine; it takes some seconds, and %s", self.fate)

    def on_end(self, compiling: Any) -> None:
        pass


_announcer = _Announcer()
event.register("numba:compile", _announcer)


@overload
def kernel(function: Function, /) -> Function: ...
@overload
def kernel(**options: Any) -> Callable[[Function], Function]: ...
def kernel(function: Any = None, /, **options: Any) -> Any:
    """`numba.njit(cache=True, nogil=True)` that keeps the function's type. Use it bare or with numba's options."""
    settings = {"cache": True, "nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True, **options}

    def compile_lazily(function: Any) -> Any:
        try:
            return numba.njit(**settings)(function)
        except RuntimeError:  # A read-only installation with no home folder has nowhere to keep a cache.
            _announcer.fate = "is done every time unless NUMBA_CACHE_DIR names a folder that can be written"
            return numba.njit(**{**settings, "cache": False})(function)

    return compile_lazily if function is None else compile_lazily(function)


def borrowing_kernel(function: Function) -> Function:
    """A kernel that makes no arrays, and so need not count references each time it takes a row of one."""
    return kernel(_nrt=False)(function)


def inlined(function: Function) -> Function:
    """A piece of a borrowing kernel. Calling it from Python would crash the interpreter."""
    return kernel(_nrt=False, cache=False, forceinline=True, no_cpython_wrapper=True)(function)
