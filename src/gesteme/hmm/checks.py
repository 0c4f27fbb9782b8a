"""Checks on what callers pass in. Kernels do not check bounds, so everything reaches them through here."""

import operator
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gesteme.errors import GestemeError

Floats = NDArray[np.float64]
Indices = NDArray[np.int64]
Array = TypeVar("Array", bound=NDArray[Any])

SUM_TOLERANCE = 1e-6  # Lets single-precision probabilities through.
LARGEST_VALUE = 1e100  # Its square, summed over any data set, is still a number.


def frozen(array: Array) -> Array:
    """Make `array` read-only: what was derived from a parameter would not follow a change to it."""
    array.flags.writeable = False
    return array


def numbers(name: str, values: ArrayLike) -> Floats:
    """`values` as a C-ordered, writable float64 array, the one kind that kernels are compiled for."""
    try:
        array = np.asanyarray(values)
        if array.dtype.kind not in "biufO":
            raise TypeError(f"its type is {array.dtype}")
        if type(array) is not np.ndarray and hasattr(array, "filled"):
            array = array.astype(np.float64).filled(np.nan)  # type: ignore[attr-defined]
        array = np.asarray(array, np.float64, order="C")
    except (TypeError, ValueError) as error:
        raise GestemeError(f"{name}: not an array of real numbers ({error}); pass a numeric array") from error
    flags = array.flags
    return array if flags.writeable and flags.aligned else array.copy()


def shaped(name: str, values: ArrayLike, shape: tuple[int | str, ...]) -> Floats:
    """A read-only copy of `values`. A word in `shape` names an axis of any length but zero."""
    array = numbers(name, values)
    if array.ndim != len(shape) or not all(
        size > 0 if isinstance(wanted, str) else size == wanted for size, wanted in zip(array.shape, shape, strict=True)
    ):
        raise GestemeError(f"{name}: has shape {array.shape}; give shape ({', '.join(map(str, shape))})")
    return frozen(array.copy())


def finite(name: str, values: ArrayLike, shape: tuple[int | str, ...]) -> Floats:
    array = shaped(name, values, shape)
    if not np.isfinite(array).all():
        raise GestemeError(f"{name}: holds NaN or infinity; give finite numbers")
    return array


def logarithms(name: str, values: Floats) -> Floats:
    if values.size and not values.max() < LARGEST_VALUE:
        raise GestemeError(f"{name}: holds NaN or plus infinity; give logarithms, with -inf for what cannot happen")
    return values


def probabilities(name: str, values: ArrayLike, shape: tuple[int | str, ...]) -> Floats:
    array = shaped(name, values, shape)
    if array.size and not (array.min() >= 0 and array.max() <= 1 + SUM_TOLERANCE):
        raise GestemeError(f"{name}: holds a value outside 0 to 1; give probabilities")
    return array


def distributions(name: str, values: ArrayLike, shape: tuple[int | str, ...]) -> Floats:
    """Probabilities that sum to one along the last axis."""
    array = probabilities(name, values, shape)
    sums = array.sum(axis=-1).ravel()
    row = int(np.abs(sums - 1).argmax())
    if abs(sums[row] - 1) > SUM_TOLERANCE:
        place = f"row {row} " if array.ndim > 1 else ""
        raise GestemeError(f"{name}: {place}sums to {sums[row]:.7g}; make it sum to 1")
    return array


def indices(name: str, values: ArrayLike, lowest: int, highest: int) -> Indices:
    """A copy of a flat list of whole numbers within these bounds."""
    array = np.asarray(values)
    if array.ndim != 1 or (
        array.size and (array.dtype.kind not in "iu" or array.min() < lowest or array.max() > highest)
    ):
        raise GestemeError(f"{name}: must be a flat list of integers from {lowest} to {highest}; correct it")
    return array.astype(np.int64)


def count(name: str, value: int, lowest: int = 1) -> int:
    if not hasattr(value, "__index__") or value < lowest:
        raise GestemeError(f"{name}={value!r} cannot be used; give a whole number of at least {lowest}")
    return operator.index(value)


def choice(name: str, value: str, options: tuple[str, ...]) -> str:
    if value not in options:
        raise GestemeError(f"{name}={value!r} is not known; choose from {', '.join(options)}")
    return value


def frames_of(name: str, values: ArrayLike, dimensions: int | None) -> Floats:
    """(frames, dimensions). With one dimension, a flat array will do."""
    array = numbers(name, values)
    if array.ndim == 1 and dimensions in (1, None):
        return array[:, None]
    if array.ndim != 2 or not array.shape[1] or dimensions not in (array.shape[1], None):
        raise GestemeError(f"{name}: has shape {array.shape}; give shape (frames, {dimensions or 'dimensions'})")
    return array


class FrameError(GestemeError):
    """A value that no model can score. Whoever knows the frame's sequence says so in place of its row."""

    def __init__(self, row: int, problem: str) -> None:
        super().__init__(row, problem)
        self.row, self.problem = row, problem

    def __str__(self) -> str:
        return f"frame {self.row}: {self.problem}"


def refuse_infinite(frames: Floats) -> None:
    beyond = np.abs(frames) > LARGEST_VALUE
    if beyond.any():
        row, column = np.argwhere(beyond)[0]
        raise FrameError(int(row), f"holds {frames[row, column]:g}, which is no measurement; use NaN for missing")


def log_of(values: Floats) -> Floats:
    """Logarithms of probabilities, some of which may be zero."""
    with np.errstate(divide="ignore"):
        return np.log(values)
