"""The decorators that compile loops: on first use, cached on disk, and without the GIL."""

from collections.abc import Callable
from typing import Any, TypeVar, overload

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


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
            return numba.njit(**{**settings, "cache": False})(function)

    return compile_lazily if function is None else compile_lazily(function)


def borrowing_kernel(function: Function) -> Function:
    """A kernel that makes no arrays, and so need not count references each time it takes a row of one."""
    return kernel(_nrt=False)(function)


def inlined(function: Function) -> Function:
    """A piece of a borrowing kernel. Calling it from Python would crash the interpreter."""
    return kernel(_nrt=False, cache=False, forceinline=True, no_cpython_wrapper=True)(function)
