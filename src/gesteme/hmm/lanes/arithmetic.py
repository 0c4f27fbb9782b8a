"""Arithmetic on lanes beyond the four operators."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from gesteme.hmm.lanes.vector import (
    INT,
    LANES,
    LONG,
    call_llvm,
    lane_by_lane,
    operation,
    repeat,
    widest,
)

_FRACTION_BITS, _EXPONENT_BIAS = 52, 1023
_SMALLEST_SCALE = -500.0  # Far below rounding, yet high enough that products never become slow subnormal numbers.


def _multiply_add(builder: Any, *vectors: Any) -> Any:
    return call_llvm(builder, f"llvm.fmuladd.v{vectors[0].type.count}f64", vectors[0].type, *vectors)


@operation
def multiply_add(typing: Any, left: Any, right: Any, addend: Any) -> Any:
    """`left * right + addend`, in one instruction where there is one."""
    return widest(left, right, addend)(left, right, addend), lane_by_lane(_multiply_add)


@operation
def if_above(typing: Any, value: Any, bound: Any, then: Any, otherwise: Any) -> Any:
    """`then` where `value > bound`, and `otherwise` elsewhere, which includes NaN."""

    def emit(builder: Any, value: Any, bound: Any, then: Any, otherwise: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">", value, bound), then, otherwise)

    return widest(value, bound)(value, bound, then, otherwise), lane_by_lane(emit)


@operation
def any_above(typing: Any, value: Any, bound: Any) -> Any:
    def emit(builder: Any, value: Any, bound: Any) -> Any:
        bits = builder.bitcast(builder.fcmp_ordered(">", value, bound), ir.IntType(value.type.count))
        return builder.icmp_unsigned("!=", bits, bits.type(0))

    return types.boolean(value, bound), lane_by_lane(emit)


def _reduction(combine: Callable[..., Any]) -> Callable[..., Any]:
    def emit(builder: Any, vector: Any) -> Any:
        width = vector.type.count
        for shift in range(1, width.bit_length()):
            partners = ir.Constant(ir.VectorType(INT, width), [lane ^ (width >> shift) for lane in range(width)])
            vector = combine(builder, vector, builder.shuffle_vector(vector, vector, partners))
        return builder.extract_element(vector, INT(0))

    return operation(lambda typing, value: (types.float64(value), lane_by_lane(emit)))


total = _reduction(lambda builder, left, right: builder.fadd(left, right))
largest = _reduction(lambda builder, left, right: builder.select(builder.fcmp_ordered(">", left, right), left, right))


def _longs(vector: Any, value: int) -> Any:
    return ir.Constant(ir.VectorType(LONG, vector.type.count), [value] * vector.type.count)


def _doubles(vector: Any, value: float) -> Any:
    return ir.Constant(vector.type, [value] * vector.type.count)


@operation
def nearest_whole(typing: Any, value: Any) -> Any:
    def emit(builder: Any, value: Any) -> Any:
        return call_llvm(builder, f"llvm.rint.v{value.type.count}f64", value.type, value)

    return value(value), lane_by_lane(emit)


@operation
def scaled(typing: Any, value: Any, exponent: Any) -> Any:
    """`value * 2**exponent` for a whole exponent up to 1023. Zero, whatever the value, if it is very low or NaN."""

    def emit(builder: Any, value: Any, exponent: Any) -> Any:
        # Adding 2**52 leaves a whole number in the low bits, from where it is shifted into the exponent field.
        biased = builder.fadd(exponent, _doubles(value, 2.0**_FRACTION_BITS + _EXPONENT_BIAS))
        shift = _longs(value, _FRACTION_BITS)
        power = builder.bitcast(builder.shl(builder.bitcast(biased, shift.type), shift), value.type)
        matters = builder.fcmp_ordered(">", exponent, _doubles(value, _SMALLEST_SCALE))
        return builder.select(matters, builder.fmul(value, power), _doubles(value, 0.0))

    return exponent(value, exponent), lane_by_lane(emit)


@operation
def exponent_of(typing: Any, value: Any) -> Any:
    """`floor(log2(value))` of a positive number."""

    def emit(builder: Any, value: Any) -> Any:
        shift = _longs(value, _FRACTION_BITS)
        field = builder.lshr(builder.bitcast(value, shift.type), shift)
        biased = builder.or_(field, _longs(value, (_EXPONENT_BIAS + _FRACTION_BITS) << _FRACTION_BITS))
        return builder.fsub(builder.bitcast(biased, value.type), _doubles(value, 2.0**_FRACTION_BITS + _EXPONENT_BIAS))

    return value(value), lane_by_lane(emit)


@operation
def mantissa_of(typing: Any, value: Any) -> Any:
    """`value / 2**exponent_of(value)`, which lies in [1, 2)."""

    def emit(builder: Any, value: Any) -> Any:
        mask = _longs(value, (1 << _FRACTION_BITS) - 1)
        fraction = builder.and_(builder.bitcast(value, mask.type), mask)
        return builder.bitcast(builder.or_(fraction, _longs(value, _EXPONENT_BIAS << _FRACTION_BITS)), value.type)

    return value(value), lane_by_lane(emit)


@operation
def polynomial(typing: Any, value: Any, coefficients: Any) -> Any:
    """The polynomial with this tuple of coefficients, lowest power first. Estrin's scheme keeps the wait short."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        terms = [repeat(builder, term, value.width) for term in cgutils.unpack_tuple(builder, arguments[1])]
        power = arguments[0]
        while len(terms) > 1:
            pairs = zip(terms[::2], terms[1::2], strict=False)
            left_over = terms[-1:] if len(terms) % 2 else []
            terms = [_multiply_add(builder, high, power, low) for low, high in pairs] + left_over
            power = builder.fmul(power, power)
        return terms[0]

    return value(value, coefficients), generate


@operation
def transposed(typing: Any, square: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        rows = cgutils.unpack_tuple(builder, arguments[0])
        for bit in (1 << power for power in range(LANES.bit_length() - 1)):
            # Exchange this bit of the row number with the same bit of the lane number.
            before, rows = rows, []
            for row in range(LANES):
                picks = [(lane & ~bit | row & bit) + LANES * bool(lane & bit) for lane in range(LANES)]
                order = ir.Constant(ir.VectorType(INT, LANES), picks)
                rows.append(builder.shuffle_vector(before[row & ~bit], before[row | bit], order))
        return context.make_tuple(builder, square, rows)

    return square(square), generate


@operation
def add_outer(typing: Any, square: Any, column: Any, row: Any) -> Any:
    """`square` plus the outer product of a tuple of `LANES` plain numbers and a row of lanes."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        sums, factors = (cgutils.unpack_tuple(builder, argument) for argument in arguments[:2])
        rows = [
            _multiply_add(builder, repeat(builder, factor, LANES), arguments[2], addend)
            for factor, addend in zip(factors, sums, strict=True)
        ]
        return context.make_tuple(builder, square, rows)

    return square(square, column, row), generate
