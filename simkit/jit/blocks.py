"""For `@njit` functions: `BLOCK` floats as one value, which stays in the CPU's vector registers.

Nothing here checks an index, and matrices must be contiguous.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

BLOCK = 64
_LINE = 64  # bytes


class _Block(types.Type):
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(f"Block({dtype})")


@register_model(_Block)
class _BlockModel(models.PrimitiveModel):
    def __init__(self, manager: Any, block: _Block) -> None:
        number = manager.lookup(block.dtype).get_value_type()
        super().__init__(manager, block, ir.VectorType(number, BLOCK))


def _pointer(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    matrix = signature.args[0]
    array = context.make_array(matrix)(context, builder, args[0])
    place = [context.cast(builder, args[n], signature.args[n], types.intp) for n in (1, 2)]
    first = cgutils.get_item_pointer(context, builder, matrix, array, place)
    return builder.bitcast(first, context.get_value_type(_Block(matrix.dtype)).as_pointer())


def _pick(builder: Any, vector: Any, places: Any) -> Any:
    mask = ir.Constant(ir.VectorType(ir.IntType(32), len(places)), list(places))
    return builder.shuffle_vector(vector, vector, mask)


@intrinsic
def load(typing: Any, matrix: Any, row: Any, column: Any) -> Any:
    def write(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_pointer(context, builder, signature, args), align=1)

    return (_Block(matrix.dtype)(matrix, row, column), write) if matrix.layout == "C" else None


@intrinsic
def store(typing: Any, matrix: Any, row: Any, column: Any, block: Any) -> Any:
    def write(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        builder.store(args[3], _pointer(context, builder, signature, args), align=1)
        return context.get_dummy_value()

    return (types.none(matrix, row, column, block), write) if matrix.layout == "C" else None


@intrinsic
def plus_times(typing: Any, total: Any, block: Any, factor: Any) -> Any:
    """`total + block * factor`, rounded twice, as every CPU can do it."""

    def write(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        one = builder.insert_element(args[1], args[2], ir.IntType(32)(0))
        return builder.fadd(args[0], builder.fmul(args[1], _pick(builder, one, [0] * BLOCK)))

    return total(total, block, total.dtype), write


@intrinsic
def dot(typing: Any, left: Any, right: Any) -> Any:
    def write(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        terms = builder.fmul(*args)
        while half := terms.type.count // 2:
            halves = (_pick(builder, terms, range(start, start + half)) for start in (0, half))
            terms = builder.fadd(*halves)
        return builder.extract_element(terms, ir.IntType(32)(0))

    return left.dtype(left, right), write


def aligned(numbers: np.ndarray) -> np.ndarray:
    """A contiguous copy that starts on a cache line. A load across two lines is slower."""
    room = np.empty(numbers.nbytes + _LINE, np.uint8)
    start = -room.ctypes.data % _LINE
    copy = room[start : start + numbers.nbytes].view(numbers.dtype).reshape(numbers.shape)
    copy[...] = numbers
    return copy
