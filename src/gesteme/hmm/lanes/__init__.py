"""Vectors of doubles as values inside kernels, lowered by LLVM to whatever registers the processor has.

numba vectorises only simple loops, and keeps no block of sums in registers. With these few operations the kernels say
what goes in each lane. Arithmetic operators work, and a plain number stands for that number in every lane. Indices
count elements from the start of a C-ordered array of any shape, and are not checked.
"""

from gesteme.hmm.lanes.arithmetic import (
    add_outer,
    any_above,
    exponent_of,
    if_above,
    largest,
    mantissa_of,
    multiply_add,
    nearest_whole,
    polynomial,
    scaled,
    total,
    transposed,
)
from gesteme.hmm.lanes.memory import (
    fill,
    fill_tile,
    load,
    load_each,
    load_first,
    load_rows,
    load_tile,
    store,
    store_first,
    store_rows,
    to_boundary,
)
from gesteme.hmm.lanes.vector import LANES, TILE, Lanes

__all__ = [
    "LANES",
    "TILE",
    "Lanes",
    "add_outer",
    "any_above",
    "exponent_of",
    "fill",
    "fill_tile",
    "if_above",
    "largest",
    "load",
    "load_each",
    "load_first",
    "load_rows",
    "load_tile",
    "mantissa_of",
    "multiply_add",
    "nearest_whole",
    "polynomial",
    "scaled",
    "store",
    "store_first",
    "store_rows",
    "to_boundary",
    "total",
    "transposed",
]
