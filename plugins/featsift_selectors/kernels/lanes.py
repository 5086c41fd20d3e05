"""Thirty-two numbers that a kernel treats as one value, for loops that the compiler would not vectorise by itself.

They are LLVM's own vectors, which it maps to whatever registers the processor has. Operators work lane by lane, on
float32 or int32; a comparison gives 0 or 1 in each lane. Nothing checks an array's bounds.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

WIDTH = 32


class Lanes(types.Type):  # type: ignore[misc]
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(f"Lanes({dtype})")


class _LanesModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        super().__init__(manager, lanes, ir.VectorType(manager.lookup(lanes.dtype).get_value_type(), WIDTH))


register_model(Lanes)(_LanesModel)


def _address(context: Any, builder: Any, array_type: Any, array: Any, at: Any) -> Any:
    first = builder.gep(context.make_array(array_type)(context, builder, array).data, [at])
    return builder.bitcast(first, context.get_value_type(Lanes(array_type.dtype)).as_pointer())


def _call(builder: Any, name: str, result: Any, *values: Any) -> Any:
    signature = ir.FunctionType(result, [value.type for value in values])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, f"llvm.{name}"), values)


def _load(typing: Any, array: Any, at: Any) -> Any:
    """The cells of a contiguous array from the flat index `at`."""

    def build(context: Any, builder: Any, _: Any, given: Any) -> Any:
        return builder.load(_address(context, builder, array, *given), align=4)

    return Lanes(array.dtype)(array, types.intp), build


def _store(typing: Any, array: Any, at: Any, lanes: Any) -> Any:
    def build(context: Any, builder: Any, _: Any, given: Any) -> Any:
        builder.store(given[2], _address(context, builder, array, *given[:2]), align=4)

    return types.void(array, types.intp, Lanes(array.dtype)), build


def _spread(typing: Any, number: Any) -> Any:
    """One number in every lane."""
    dtype = types.float32 if isinstance(number, types.Float) else types.int32

    def build(context: Any, builder: Any, _: Any, given: Any) -> Any:
        one = builder.insert_element(context.get_value_type(Lanes(dtype))(None), given[0], ir.IntType(32)(0))
        return builder.shuffle_vector(one, one, ir.VectorType(ir.IntType(32), WIDTH)(None))

    return Lanes(dtype)(dtype), build


def _as_bits(typing: Any, lanes: Any) -> Any:
    """Bit i is set where lane i of a comparison is."""

    def build(context: Any, builder: Any, _: Any, given: Any) -> Any:
        flags = builder.trunc(given[0], ir.VectorType(ir.IntType(1), WIDTH))
        return builder.zext(builder.bitcast(flags, ir.IntType(WIDTH)), ir.IntType(64))

    return types.int64(lanes), build


def _of_one(name: str, reduces: bool = False) -> Any:
    def define(typing: Any, lanes: Any) -> Any:
        result = lanes.dtype if reduces else lanes

        def build(context: Any, builder: Any, _: Any, given: Any) -> Any:
            return _call(builder, name, context.get_value_type(result), given[0])

        return result(lanes), build

    return intrinsic(define)


def _of_two(function: Any, on_ints: Callable[..., Any] | None, on_floats: Callable[..., Any] | None = None) -> None:
    builds: Any = {types.int32: on_ints, types.float32: on_floats}
    type_callable(function)(lambda _: lambda a, b: a if isinstance(a, Lanes) and a == b and builds[a.dtype] else None)
    lower_builtin(function, Lanes, Lanes)(
        lambda _, builder, call, given: builds[call.return_type.dtype](builder, *given)
    )


def lesser(a: Any, b: Any) -> Any:
    """The smaller of each pair of lanes."""


load: Any = intrinsic(_load)
store: Any = intrinsic(_store)
spread: Any = intrinsic(_spread)
as_bits: Any = intrinsic(_as_bits)
magnitude = _of_one(f"fabs.v{WIDTH}f32")
root = _of_one(f"sqrt.v{WIDTH}f32")
bit_count = _of_one("ctpop.i64")  # of what `as_bits` gives
largest = _of_one(f"vector.reduce.smax.v{WIDTH}i32", reduces=True)

_FUSED = ("contract",)
_of_two(operator.add, ir.IRBuilder.add, lambda builder, a, b: builder.fadd(a, b, flags=_FUSED))
_of_two(operator.sub, ir.IRBuilder.sub, ir.IRBuilder.fsub)
_of_two(operator.mul, ir.IRBuilder.mul, lambda builder, a, b: builder.fmul(a, b, flags=_FUSED))
_of_two(operator.and_, ir.IRBuilder.and_)
_of_two(operator.lt, lambda builder, a, b: builder.zext(builder.icmp_signed("<", a, b), a.type))
_of_two(
    lesser,
    lambda builder, a, b: builder.select(builder.icmp_signed("<", a, b), a, b),
    lambda builder, a, b: builder.select(builder.fcmp_ordered("<", a, b), a, b),
)
