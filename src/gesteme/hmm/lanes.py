"""Vectors of doubles as values inside kernels, lowered by LLVM to whatever registers the processor has.

numba vectorises only simple loops, and keeps no block of sums in registers. With these few operations the kernels say
what goes in each lane. Arithmetic operators work, and a plain number stands for that number in every lane. Indices
count elements from the start of a C-ordered array of any shape, and are not checked.
"""

import operator
from collections.abc import Callable
from typing import Any

import llvmlite.binding
from llvmlite import ir
from numba import config, types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

Lanes = Any  # What these values are to a type checker.

LANES = 8
_FEATURES = llvmlite.binding.get_host_cpu_features().flatten() if config.CPU_FEATURES is None else config.CPU_FEATURES
# A tile is as wide as lets four running sums and their operands stay in registers.
TILE = 32 if "+avx512f" in _FEATURES else LANES

_DOUBLE, _LONG, _INT = ir.DoubleType(), ir.IntType(64), ir.IntType(32)
_FRACTION_BITS, _EXPONENT_BIAS = 52, 1023
_SMALLEST_SCALE = -500.0  # Far below rounding, yet high enough that products never become slow subnormal numbers.


class _Vector(types.Type):
    def __init__(self, width: int) -> None:
        self.width = width
        super().__init__(name=f"Lanes{width}")  # type: ignore[no-untyped-call]


@register_model(_Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: _Vector) -> None:
        super().__init__(manager, vector, ir.VectorType(_DOUBLE, vector.width))


def _repeat(builder: Any, value: Any, width: int) -> Any:
    single = builder.insert_element(ir.Constant(ir.VectorType(value.type, width), None), value, _INT(0))
    return builder.shuffle_vector(single, single, ir.Constant(ir.VectorType(_INT, width), None))


def _call(builder: Any, name: str, returns: Any, *arguments: Any) -> Any:
    signature = ir.FunctionType(returns, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), arguments)


def _widest(*kinds: Any) -> Any:
    return next((kind for kind in kinds if isinstance(kind, _Vector)), None)


def _lane_by_lane(emit: Callable[..., Any]) -> Callable[..., Any]:
    """Code generation for `emit(builder, *vectors)`, with plain numbers first repeated across the lanes."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        width = _widest(*signature.args).width
        vectors = [
            value
            if isinstance(kind, _Vector)
            else _repeat(builder, context.cast(builder, value, kind, types.float64), width)
            for kind, value in zip(signature.args, arguments, strict=True)
        ]
        return emit(builder, *vectors)

    return generate


def _define_operator(function: Any, instruction: str) -> None:
    type_callable(function)(lambda context: lambda left, right: _widest(left, right))
    generate = _lane_by_lane(lambda builder, left, right: getattr(builder, instruction)(left, right))
    for kinds in (_Vector, _Vector), (_Vector, types.Number), (types.Number, _Vector):
        lower_builtin(function, *kinds)(generate)


for _name, _instruction in {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}.items():
    _define_operator(getattr(operator, _name), _instruction)
    _define_operator(getattr(operator, f"i{_name}"), _instruction)


def _operation(typer: Callable[..., Any]) -> Callable[..., Any]:
    """A function that exists only inside kernels. `typer` gives its signature and the code to generate."""
    return intrinsic(typer)  # type: ignore[no-any-return]


def _address(context: Any, builder: Any, signature: Any, arguments: Any, width: int) -> Any:
    array, index = signature.args[:2]
    if array.layout != "C" or array.dtype != types.float64:
        raise TypeError("lanes are read from and written to C-ordered float64 arrays")
    data = context.make_array(array)(context, builder, arguments[0]).data
    element = builder.gep(data, [context.cast(builder, arguments[1], index, types.intp)])
    return builder.bitcast(element, ir.VectorType(_DOUBLE, width).as_pointer())


def _first_lanes(builder: Any, count: Any) -> Any:
    numbers = ir.Constant(ir.VectorType(_LONG, LANES), list(range(LANES)))
    return builder.icmp_signed("<", numbers, _repeat(builder, count, LANES))


def _loader(width: int) -> Callable[..., Any]:
    def load(typing: Any, array: Any, index: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            address = _address(context, builder, signature, arguments, width)
            return builder.load(address, align=8, typ=ir.VectorType(_DOUBLE, width))

        return _Vector(width)(array, index), generate

    return _operation(load)


def _filler(width: int) -> Callable[..., Any]:
    def fill(typing: Any, value: Any) -> Any:
        return _Vector(width)(types.float64), lambda _, builder, __, values: _repeat(builder, values[0], width)

    return _operation(fill)


load, load_tile = _loader(LANES), _loader(TILE)
fill, fill_tile = _filler(LANES), _filler(TILE)


@_operation
def store(typing: Any, array: Any, index: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, signature, arguments, value.width), align=8)

    return types.void(array, index, value), generate


@_operation
def load_each(typing: Any, array: Any, index: Any) -> Any:
    """A tuple of `LANES` plain numbers."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        first = builder.bitcast(_address(context, builder, signature, arguments, LANES), _DOUBLE.as_pointer())
        values = [builder.load(builder.gep(first, [_LONG(lane)]), typ=_DOUBLE) for lane in range(LANES)]
        return context.make_tuple(builder, signature.return_type, values)

    return types.UniTuple(types.float64, LANES)(array, index), generate


def _load_first(builder: Any, address: Any, count: Any) -> Any:
    zeros = ir.Constant(ir.VectorType(_DOUBLE, LANES), None)
    mask = _first_lanes(builder, count)
    return _call(builder, f"llvm.masked.load.v{LANES}f64.p0", zeros.type, address, _INT(8), mask, zeros)


def _store_first(builder: Any, address: Any, count: Any, value: Any) -> None:
    mask = _first_lanes(builder, count)
    _call(builder, f"llvm.masked.store.v{LANES}f64.p0", ir.VoidType(), value, address, _INT(8), mask)


@_operation
def load_first(typing: Any, array: Any, index: Any, count: Any) -> Any:
    """At most `count` elements, then zeros. Memory past them is not touched."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _load_first(builder, _address(context, builder, signature, arguments, LANES), arguments[2])

    return _Vector(LANES)(array, index, types.int64), generate


@_operation
def store_first(typing: Any, array: Any, index: Any, count: Any, value: Any) -> Any:
    """Write at most `count` lanes."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        _store_first(builder, _address(context, builder, signature, arguments, LANES), *arguments[2:])

    return types.void(array, index, types.int64, value), generate


def _row_address(context: Any, builder: Any, signature: Any, arguments: Any, row: int) -> Any:
    index = builder.add(arguments[1], builder.mul(arguments[2], _LONG(row)))
    return _address(context, builder, signature, (arguments[0], index), LANES)


def _row_length(builder: Any, arguments: Any, row: int) -> Any:
    return builder.select(builder.icmp_signed("<", _LONG(row), arguments[3]), arguments[4], _LONG(0))


@_operation
def load_columns(typing: Any, array: Any, index: Any, stride: Any, rows: Any, columns: Any) -> Any:
    """The columns of a square of `LANES` rows, `stride` apart, with zeros beyond `rows` and `columns`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        square = [
            _load_first(
                builder, _row_address(context, builder, signature, arguments, row), _row_length(builder, arguments, row)
            )
            for row in range(LANES)
        ]
        for bit in (1 << power for power in range(LANES.bit_length() - 1)):
            # Exchange this bit of the row number with the same bit of the lane number.
            square = [
                builder.shuffle_vector(
                    square[row & ~bit],
                    square[row | bit],
                    ir.Constant(
                        ir.VectorType(_INT, LANES),
                        [(n & ~bit | row & bit) + LANES * bool(n & bit) for n in range(LANES)],
                    ),
                )
                for row in range(LANES)
            ]
        return context.make_tuple(builder, signature.return_type, square)

    return types.UniTuple(_Vector(LANES), LANES)(array, *[types.int64] * 4), generate


@_operation
def store_rows(typing: Any, array: Any, index: Any, stride: Any, rows: Any, columns: Any, square: Any) -> Any:
    """Write a tuple of lanes as rows `stride` apart, as far as `rows` and `columns`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        for row, value in enumerate(cgutils.unpack_tuple(builder, arguments[5])):
            address = _row_address(context, builder, signature, arguments, row)
            _store_first(builder, address, _row_length(builder, arguments, row), value)

    return types.void(array, *[types.int64] * 4, square), generate


@_operation
def to_boundary(typing: Any, array: Any) -> Any:
    """The first index, below `LANES`, at which lanes do not straddle two cache lines."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = builder.ptrtoint(context.make_array(array)(context, builder, arguments[0]).data, _LONG)
        return builder.and_(builder.lshr(builder.neg(address), _LONG(3)), _LONG(LANES - 1))

    return types.int64(array), generate


@_operation
def multiply_add(typing: Any, left: Any, right: Any, addend: Any) -> Any:
    """`left * right + addend`, in one instruction where there is one."""

    def emit(builder: Any, *vectors: Any) -> Any:
        return _call(builder, f"llvm.fmuladd.v{vectors[0].type.count}f64", vectors[0].type, *vectors)

    return _widest(left, right, addend)(left, right, addend), _lane_by_lane(emit)


@_operation
def if_above(typing: Any, value: Any, bound: Any, then: Any, otherwise: Any) -> Any:
    """`then` where `value > bound`, and `otherwise` elsewhere, which includes NaN."""

    def emit(builder: Any, value: Any, bound: Any, then: Any, otherwise: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">", value, bound), then, otherwise)

    return _widest(value, bound)(value, bound, then, otherwise), _lane_by_lane(emit)


@_operation
def any_above(typing: Any, value: Any, bound: Any) -> Any:
    def emit(builder: Any, value: Any, bound: Any) -> Any:
        bits = builder.bitcast(builder.fcmp_ordered(">", value, bound), ir.IntType(value.type.count))
        return builder.icmp_unsigned("!=", bits, bits.type(0))

    return types.boolean(value, bound), _lane_by_lane(emit)


def _reduction(combine: Callable[..., Any]) -> Callable[..., Any]:
    def emit(builder: Any, vector: Any) -> Any:
        width = vector.type.count
        for shift in range(1, width.bit_length()):
            partners = ir.Constant(ir.VectorType(_INT, width), [lane ^ (width >> shift) for lane in range(width)])
            vector = combine(builder, vector, builder.shuffle_vector(vector, vector, partners))
        return builder.extract_element(vector, _INT(0))

    return _operation(lambda typing, value: (types.float64(value), _lane_by_lane(emit)))


total = _reduction(lambda builder, left, right: builder.fadd(left, right))
largest = _reduction(lambda builder, left, right: builder.select(builder.fcmp_ordered(">", left, right), left, right))


def _longs(vector: Any, value: int) -> Any:
    return ir.Constant(ir.VectorType(_LONG, vector.type.count), [value] * vector.type.count)


def _doubles(vector: Any, value: float) -> Any:
    return ir.Constant(vector.type, [value] * vector.type.count)


@_operation
def nearest_whole(typing: Any, value: Any) -> Any:
    def emit(builder: Any, value: Any) -> Any:
        return _call(builder, f"llvm.rint.v{value.type.count}f64", value.type, value)

    return value(value), _lane_by_lane(emit)


@_operation
def scaled(typing: Any, value: Any, exponent: Any) -> Any:
    """`value * 2**exponent` for a whole exponent up to 1023. Zero, whatever the value, if it is very low or NaN."""

    def emit(builder: Any, value: Any, exponent: Any) -> Any:
        # Adding 2**52 leaves a whole number in the low bits, from where it is shifted into the exponent field.
        biased = builder.fadd(exponent, _doubles(value, 2.0**_FRACTION_BITS + _EXPONENT_BIAS))
        shift = _longs(value, _FRACTION_BITS)
        power = builder.bitcast(builder.shl(builder.bitcast(biased, shift.type), shift), value.type)
        matters = builder.fcmp_ordered(">", exponent, _doubles(value, _SMALLEST_SCALE))
        return builder.select(matters, builder.fmul(value, power), _doubles(value, 0.0))

    return exponent(value, exponent), _lane_by_lane(emit)


@_operation
def exponent_of(typing: Any, value: Any) -> Any:
    """`floor(log2(value))` of a positive number."""

    def emit(builder: Any, value: Any) -> Any:
        shift = _longs(value, _FRACTION_BITS)
        field = builder.lshr(builder.bitcast(value, shift.type), shift)
        biased = builder.or_(field, _longs(value, (_EXPONENT_BIAS + _FRACTION_BITS) << _FRACTION_BITS))
        return builder.fsub(builder.bitcast(biased, value.type), _doubles(value, 2.0**_FRACTION_BITS + _EXPONENT_BIAS))

    return value(value), _lane_by_lane(emit)


@_operation
def mantissa_of(typing: Any, value: Any) -> Any:
    """`value / 2**exponent_of(value)`, which lies in [1, 2)."""

    def emit(builder: Any, value: Any) -> Any:
        mask = _longs(value, (1 << _FRACTION_BITS) - 1)
        fraction = builder.and_(builder.bitcast(value, mask.type), mask)
        return builder.bitcast(builder.or_(fraction, _longs(value, _EXPONENT_BIAS << _FRACTION_BITS)), value.type)

    return value(value), _lane_by_lane(emit)


@_operation
def polynomial(typing: Any, value: Any, coefficients: Any) -> Any:
    """The polynomial with this tuple of coefficients, lowest power first. Estrin's scheme keeps the wait short."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        terms = [_repeat(builder, term, value.width) for term in cgutils.unpack_tuple(builder, arguments[1])]
        power, name = arguments[0], f"llvm.fmuladd.v{value.width}f64"
        while len(terms) > 1:
            pairs = zip(terms[::2], terms[1::2], strict=False)
            left_over = terms[-1:] if len(terms) % 2 else []
            terms = [_call(builder, name, power.type, high, power, low) for low, high in pairs] + left_over
            power = builder.fmul(power, power)
        return terms[0]

    return value(value, coefficients), generate
