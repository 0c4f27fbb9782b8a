"""Cholesky factors and their inverses, with the same digits whatever BLAS is installed and however it is threaded."""

import math

import numpy as np

from gesteme.hmm.checks import Floats
from gesteme.hmm.compiled import borrowing_kernel, inlined
from gesteme.hmm.lanes import LANES, load_first, multiply_add, store_first


def inverse_roots(matrices: Floats) -> tuple[Floats, Floats]:
    """`invert_root` for each of a stack of matrices: the inverse factors and the log determinants."""
    matrices, inverses = matrices.copy(), np.zeros(matrices.shape)
    size = matrices.shape[-1]
    return inverses, np.array([invert_root(m, size, inverse) for m, inverse in zip(matrices, inverses, strict=True)])


@borrowing_kernel
def invert_root(matrix: Floats, size: int, inverse: Floats) -> float:
    """Fill `inverse` with the inverse of the Cholesky factor of `matrix[:size, :size]`, whose lower half is read.

    Returns the log determinant of the matrix, or NaN if it is not positive definite. The matrix is overwritten.
    """
    log_determinant = 0.0
    for row in range(size):
        factor, result = matrix[row], inverse[row]
        for column in range(size):
            result[column] = 0.0
        pivot = factor[row]
        # Once row `earlier` is done, its upper half holds its column of the factor, which makes every loop contiguous.
        for earlier in range(row):
            done, done_inverse = matrix[earlier], inverse[earlier]
            value = done[row] = factor[earlier] / done[earlier]
            pivot -= value * value
            _subtract(factor, value, done, earlier + 1, row)
            _subtract(result, value, done_inverse, 0, earlier + 1)
        if not pivot > 0:
            return np.nan
        log_determinant += math.log(pivot)
        root = factor[row] = math.sqrt(pivot)
        result[row] = 1.0
        for column in range(row + 1):
            result[column] /= root
    return log_determinant


@inlined
def _subtract(target: Floats, factor: float, source: Floats, start: int, stop: int) -> None:
    for at in range(start, stop, LANES):
        rest = multiply_add(load_first(source, at, stop - at), -factor, load_first(target, at, stop - at))
        store_first(target, at, stop - at, rest)
