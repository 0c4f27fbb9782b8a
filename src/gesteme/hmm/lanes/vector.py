"""The vector type, its operators, and the helpers that generate code for it."""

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
_TARGET = config.CPU_FEATURES  # type: ignore[attr-defined]
_FEATURES = llvmlite.binding.get_host_cpu_features().flatten() if _TARGET is None else _TARGET
# A tile is as wide as lets four running sums and their operands stay in registers.
TILE = 32 if "+avx512f" in _FEATURES else LANES

DOUBLE, LONG, INT = ir.DoubleType(), ir.IntType(64), ir.IntType(32)


class Vector(types.Type):
    def __init__(self, width: int) -> None:
        self.width = width
        super().__init__(name=f"Lanes{width}")


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Vector) -> None:
        super().__init__(manager, vector, ir.VectorType(DOUBLE, vector.width))  # type: ignore[no-untyped-call]


def repeat(builder: Any, value: Any, width: int) -> Any:
    single = builder.insert_element(ir.Constant(ir.VectorType(value.type, width), None), value, INT(0))
    return builder.shuffle_vector(single, single, ir.Constant(ir.VectorType(INT, width), None))


def call_llvm(builder: Any, name: str, returns: Any, *arguments: Any) -> Any:
    signature = ir.FunctionType(returns, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), arguments)


def widest(*kinds: Any) -> Any:
    return next((kind for kind in kinds if isinstance(kind, Vector)), None)


def lane_by_lane(emit: Callable[..., Any]) -> Callable[..., Any]:
    """Code generation for `emit(builder, *vectors)`, with plain numbers first repeated across the lanes."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        width = widest(*signature.args).width
        vectors = [
            value
            if isinstance(kind, Vector)
            else repeat(builder, context.cast(builder, value, kind, types.float64), width)
            for kind, value in zip(signature.args, arguments, strict=True)
        ]
        return emit(builder, *vectors)

    return generate


def _define_operator(function: Any, instruction: str) -> None:
    type_callable(function)(lambda context: lambda left, right: widest(left, right))
    generate = lane_by_lane(lambda builder, left, right: getattr(builder, instruction)(left, right))
    for kinds in (Vector, Vector), (Vector, types.Number), (types.Number, Vector):
        lower_builtin(function, *kinds)(generate)


for _name, _instruction in {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}.items():
    _define_operator(getattr(operator, _name), _instruction)
    _define_operator(getattr(operator, f"i{_name}"), _instruction)


def operation(typer: Callable[..., Any]) -> Callable[..., Any]:
    """A function that exists only inside kernels. `typer` gives its signature and the code to generate."""
    return intrinsic(typer)
