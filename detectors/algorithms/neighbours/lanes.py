"""Arithmetic on 64 float32 values at once, for use inside numba kernels.

Left to itself the compiler keeps running sums in memory; as one LLVM vector they stay in registers, on any processor.
Arrays must be C-contiguous, and `start` counts elements from their beginning. Nothing is checked.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.extending import models, register_model

LANES = 64
VECTOR = ir.VectorType(ir.FloatType(), LANES)
# Callers leave out the first argument, which numba's own annotations do not say.
intrinsic: Callable[[Callable[..., Any]], Callable[..., Any]] = extending.intrinsic


class Lanes(types.Type):
    def __init__(self) -> None:
        super().__init__("Lanes")


@register_model(Lanes)
class LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Lanes) -> None:
        super().__init__(manager, numba_type, VECTOR)


def pointer(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, values[0]).data
    return builder.bitcast(builder.gep(data, [values[1]]), VECTOR.as_pointer())


@intrinsic
def load(typing: Any, array: Any, start: Any) -> Any:
    return Lanes()(array, types.intp), lambda *given: given[1].load(pointer(*given), align=4)


@intrinsic
def store(typing: Any, array: Any, start: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], pointer(context, builder, signature, values), align=4)

    return types.none(array, types.intp, lanes), emit


def instruction(signature: Any, emit: Callable[..., Any]) -> Any:
    return signature, lambda context, builder, signature, values: emit(builder, *values)


@intrinsic
def spread(typing: Any, value: Any) -> Any:
    """The value in every lane."""

    def emit(builder: Any, value: Any) -> Any:
        first = builder.insert_element(VECTOR(None), value, ir.IntType(32)(0))
        return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))

    return instruction(Lanes()(types.float32), emit)


@intrinsic
def add_squared_gap(typing: Any, total: Any, a: Any, b: Any) -> Any:
    """total + (a - b)²"""

    def emit(builder: Any, total: Any, a: Any, b: Any) -> Any:
        gap = builder.fsub(a, b)
        return builder.fadd(total, builder.fmul(gap, gap, flags=["contract"]), flags=["contract"])

    return instruction(total(total, a, b), emit)


@intrinsic
def clamp(typing: Any, lanes: Any, low: Any, high: Any) -> Any:
    def emit(builder: Any, lanes: Any, low: Any, high: Any) -> Any:
        raised = builder.select(builder.fcmp_ordered(">", lanes, low), lanes, low)
        return builder.select(builder.fcmp_ordered("<", raised, high), raised, high)

    return instruction(lanes(lanes, low, high), emit)


@intrinsic
def at_most(typing: Any, a: Any, b: Any) -> Any:
    """A mask with a bit for each lane in which a ≤ b."""
    return instruction(
        types.int64(a, b), lambda builder, a, b: builder.bitcast(builder.fcmp_ordered("<=", a, b), ir.IntType(LANES))
    )


@intrinsic
def first_lane(typing: Any, mask: Any) -> Any:
    """The lowest bit that is set. `mask &= mask - 1` then clears it."""
    return instruction(types.int64(mask), lambda builder, mask: builder.cttz(mask, ir.IntType(1)(1)))
