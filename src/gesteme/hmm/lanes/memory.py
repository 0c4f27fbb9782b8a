"""Moving lanes to and from arrays."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from gesteme.hmm.lanes.vector import (
    DOUBLE,
    INT,
    LANES,
    LONG,
    TILE,
    Vector,
    call_llvm,
    operation,
    repeat,
)


def _address(context: Any, builder: Any, signature: Any, arguments: Any, width: int) -> Any:
    array, index = signature.args[:2]
    if array.layout != "C" or array.dtype != types.float64:
        raise TypeError("lanes are read from and written to C-ordered float64 arrays")
    data = context.make_array(array)(context, builder, arguments[0]).data
    element = builder.gep(data, [context.cast(builder, arguments[1], index, types.intp)])
    return builder.bitcast(element, ir.VectorType(DOUBLE, width).as_pointer())


def _first_lanes(builder: Any, count: Any) -> Any:
    numbers = ir.Constant(ir.VectorType(LONG, LANES), list(range(LANES)))
    return builder.icmp_signed("<", numbers, repeat(builder, count, LANES))


def _loader(width: int) -> Callable[..., Any]:
    def load(typing: Any, array: Any, index: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            address = _address(context, builder, signature, arguments, width)
            return builder.load(address, align=8, typ=ir.VectorType(DOUBLE, width))

        return Vector(width)(array, index), generate

    return operation(load)


def _filler(width: int) -> Callable[..., Any]:
    def fill(typing: Any, value: Any) -> Any:
        return Vector(width)(types.float64), lambda _, builder, __, values: repeat(builder, values[0], width)

    return operation(fill)


load, load_tile = _loader(LANES), _loader(TILE)
fill, fill_tile = _filler(LANES), _filler(TILE)


@operation
def store(typing: Any, array: Any, index: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, signature, arguments, value.width), align=8)

    return types.void(array, index, value), generate


@operation
def load_each(typing: Any, array: Any, index: Any) -> Any:
    """A tuple of `LANES` plain numbers."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        first = builder.bitcast(_address(context, builder, signature, arguments, LANES), DOUBLE.as_pointer())
        values = [builder.load(builder.gep(first, [LONG(lane)]), typ=DOUBLE) for lane in range(LANES)]
        return context.make_tuple(builder, signature.return_type, values)

    return types.UniTuple(types.float64, LANES)(array, index), generate


def _load_first(builder: Any, address: Any, count: Any) -> Any:
    zeros = ir.Constant(ir.VectorType(DOUBLE, LANES), None)
    mask = _first_lanes(builder, count)
    return call_llvm(builder, f"llvm.masked.load.v{LANES}f64.p0", zeros.type, address, INT(8), mask, zeros)


def _store_first(builder: Any, address: Any, count: Any, value: Any) -> None:
    mask = _first_lanes(builder, count)
    call_llvm(builder, f"llvm.masked.store.v{LANES}f64.p0", ir.VoidType(), value, address, INT(8), mask)


@operation
def load_first(typing: Any, array: Any, index: Any, count: Any) -> Any:
    """At most `count` elements, then zeros. Memory past them is not touched."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _load_first(builder, _address(context, builder, signature, arguments, LANES), arguments[2])

    return Vector(LANES)(array, index, types.int64), generate


@operation
def store_first(typing: Any, array: Any, index: Any, count: Any, value: Any) -> Any:
    """Write at most `count` lanes."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        _store_first(builder, _address(context, builder, signature, arguments, LANES), *arguments[2:])

    return types.void(array, index, types.int64, value), generate


def _row_address(context: Any, builder: Any, signature: Any, arguments: Any, row: int) -> Any:
    index = builder.add(arguments[1], builder.mul(arguments[2], LONG(row)))
    return _address(context, builder, signature, (arguments[0], index), LANES)


def _row_length(builder: Any, arguments: Any, row: int) -> Any:
    return builder.select(builder.icmp_signed("<", LONG(row), arguments[3]), arguments[4], LONG(0))


@operation
def load_rows(typing: Any, array: Any, index: Any, stride: Any, rows: Any, columns: Any) -> Any:
    """A square: a tuple of `LANES` rows that lie `stride` apart, with zeros beyond `rows` and `columns`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        addresses = [_row_address(context, builder, signature, arguments, row) for row in range(LANES)]
        square = [_load_first(builder, at, _row_length(builder, arguments, row)) for row, at in enumerate(addresses)]
        return context.make_tuple(builder, signature.return_type, square)

    return types.UniTuple(Vector(LANES), LANES)(array, *[types.int64] * 4), generate


@operation
def store_rows(typing: Any, array: Any, index: Any, stride: Any, rows: Any, columns: Any, square: Any) -> Any:
    """Write a square as rows `stride` apart, as far as `rows` and `columns`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        for row, value in enumerate(cgutils.unpack_tuple(builder, arguments[5])):
            address = _row_address(context, builder, signature, arguments, row)
            _store_first(builder, address, _row_length(builder, arguments, row), value)

    return types.void(array, *[types.int64] * 4, square), generate


@operation
def to_boundary(typing: Any, array: Any) -> Any:
    """The first index, below `LANES`, at which lanes do not straddle two cache lines."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = builder.ptrtoint(context.make_array(array)(context, builder, arguments[0]).data, LONG)
        return builder.and_(builder.lshr(builder.neg(address), LONG(3)), LONG(LANES - 1))

    return types.int64(array), generate
