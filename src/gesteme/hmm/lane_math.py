"""exp and log across lanes, good to the last digit or two, and arrays laid out for lanes."""

import math

import numpy as np

from gesteme.hmm.checks import Floats
from gesteme.hmm.compiled import inlined
from gesteme.hmm.lanes import LANES, Lanes, exponent_of, if_above, multiply_add, nearest_whole, polynomial, scaled

LOG_2 = math.log(2)
# log(2) in two parts, the first so short that its product with an exponent is exact even without a fused multiply.
_LOG_2_HIGH, _LOG_2_LOW = 0.6931471803691238, 1.9082149292705877e-10
_ROOT_2 = math.sqrt(2)
_EXP_SERIES = tuple(1 / math.factorial(power) for power in range(13))
_ATANH_SERIES = tuple(2 / power for power in range(1, 20, 2))


@inlined
def split_exp(value: Lanes) -> tuple[Lanes, Lanes]:
    """exp(value) as a mantissa near 1 and a whole exponent of two, so that it neither underflows nor overflows."""
    exponent = nearest_whole(value * (1 / LOG_2))
    rest = multiply_add(exponent, -_LOG_2_LOW, multiply_add(exponent, -_LOG_2_HIGH, value))
    # The rest is below 0.35, unless the value is infinite or too large to have digits after the point.
    return polynomial(if_above(1.0, rest * rest, rest, 0.0), _EXP_SERIES), exponent


@inlined
def log(value: Lanes) -> Lanes:
    """The logarithm of a positive number below 2**500."""
    exponent = exponent_of(value * _ROOT_2)
    near_one = scaled(value, 0.0 - exponent)
    ratio = (near_one - 1.0) / (near_one + 1.0)
    return multiply_add(exponent, LOG_2, ratio * polynomial(ratio * ratio, _ATANH_SERIES))


def whole_lanes(count: int) -> int:
    """`count`, rounded up to fill its last group of lanes."""
    return -(-count // LANES) * LANES


def aligned(shape: tuple[int, ...], value: float = 0.0) -> Floats:
    """An array that starts on a cache line: loads that straddle two lines cost twice as much."""
    size = math.prod(shape)
    memory = np.full(size + LANES, value)
    skip = -memory.ctypes.data // memory.itemsize % LANES
    return memory[skip : skip + size].reshape(shape)
