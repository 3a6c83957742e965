"""The `primitives` that are a CPU instruction or two, in LLVM, for the front end and for numba."""

import functools
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import lower_builtin, type_callable

from simkit.jit import backend, primitives

Writer = Callable[..., Any]
"""Takes a builder and a word for each argument, and gives a word."""

WRITERS: dict[Callable[..., int], Writer] = {}

_BIT, _WORD, _WIDE = (ir.IntType(bits) for bits in (1, 64, 128))
_SLOW_PDEP = ("znver1", "znver2", "bdver4")  # these have the instruction, in slow microcode


def _instruction(primitive: Callable[..., int]) -> Callable[[Writer], Writer]:
    @functools.wraps(primitive)  # numba reads its signature
    def typer(*args: Any) -> Any:
        is_whole = all(isinstance(arg, (types.Integer, types.Boolean)) for arg in args)
        return types.int64(*[types.int64] * len(args)) if is_whole else None

    def register(write: Writer) -> Writer:
        WRITERS[primitive] = write
        type_callable(primitive)(lambda context: typer)
        lower_builtin(primitive, types.VarArg(types.int64))(
            lambda context, builder, signature, args: write(builder, *args)
        )
        return write

    return register


@_instruction(primitives.wrap)
def _wrap(b: Any, value: Any) -> Any:
    return value


@_instruction(primitives.times)
def _times(b: Any, x: Any, y: Any, plus: Any) -> Any:
    return b.add(b.mul(x, y), plus)


@_instruction(primitives.shift_right)
def _shift_right(b: Any, value: Any, places: Any) -> Any:
    return b.lshr(value, places)


@_instruction(primitives.multiply_high)
def _multiply_high(b: Any, x: Any, y: Any) -> Any:
    return b.trunc(b.lshr(b.mul(b.zext(x, _WIDE), b.zext(y, _WIDE)), _WIDE(64)), _WORD)


@_instruction(primitives.popcount)
def popcount(b: Any, mask: Any) -> Any:
    return b.ctpop(mask)


@_instruction(primitives.lowest)
def lowest(b: Any, mask: Any) -> Any:
    return b.cttz(mask, _BIT(0))


@_instruction(primitives.width)
def _width(b: Any, mask: Any) -> Any:
    return b.sub(_WORD(64), b.ctlz(mask, _BIT(0)))


@_instruction(primitives.nth_bit)
def nth_bit(b: Any, mask: Any, n: Any) -> Any:
    _, name, features = backend.cpu()
    if "+bmi2" in features and name not in _SLOW_PDEP:
        shape = ir.FunctionType(_WORD, [_WORD, _WORD])
        deposit = b.module.declare_intrinsic("llvm.x86.bmi.pdep.64", fnty=shape)
        return b.call(deposit, [b.shl(_WORD(1), n), mask])
    before, loop, after = b.block, b.append_basic_block(), b.append_basic_block()
    b.branch(loop)
    b.position_at_end(loop)
    rest, left = b.phi(_WORD), b.phi(_WORD)
    rest.add_incoming(mask, before)
    left.add_incoming(n, before)
    rest.add_incoming(b.and_(rest, b.sub(rest, _WORD(1))), loop)
    left.add_incoming(b.sub(left, _WORD(1)), loop)
    b.cbranch(b.icmp_signed(">", left, _WORD(0)), loop, after)
    b.position_at_end(after)
    return b.and_(rest, b.neg(rest))


@_instruction(primitives.select)
def _select(b: Any, condition: Any, if_true: Any, if_false: Any) -> Any:
    choice = b.select(b.icmp_signed("!=", condition, _WORD(0)), if_true, if_false)
    choice.set_metadata("unpredictable", b.module.add_metadata([]))
    return choice
