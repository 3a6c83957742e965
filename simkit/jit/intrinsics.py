"""The compiled twins of `primitives`, under the same names."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.errors import TypingError
from numba.extending import intrinsic

from simkit.jit import machine
from simkit.jit.numba_types import MEMBERS, WORD, StructType, make_struct, struct_data

_WIDE = ir.IntType(128)


def _on_words(result: Any, given: tuple[Any, ...], emit: Callable[..., Any]) -> Any:
    """The signature and code of an operation whose arguments are all whole numbers."""
    if not all(isinstance(kind, (types.Integer, types.Boolean)) for kind in given):
        return None
    return result(*[types.int64] * len(given)), lambda _, builder, __, args: emit(builder, *args)


@intrinsic
def wrap(typing: Any, value: Any) -> Any:
    return _on_words(types.int64, (value,), lambda builder, value: value)


@intrinsic
def shift_right(typing: Any, value: Any, places: Any) -> Any:
    return _on_words(types.int64, (value, places), lambda builder, a, b: builder.lshr(a, b))


@intrinsic
def multiply_high(typing: Any, a: Any, b: Any) -> Any:
    def emit(builder: Any, a: Any, b: Any) -> Any:
        product = builder.mul(builder.zext(a, _WIDE), builder.zext(b, _WIDE))
        return builder.trunc(builder.lshr(product, _WIDE(64)), WORD)

    return _on_words(types.int64, (a, b), emit)


@intrinsic
def popcount(typing: Any, mask: Any) -> Any:
    return _on_words(types.int64, (mask,), lambda builder, mask: builder.ctpop(mask))


@intrinsic
def lowest(typing: Any, mask: Any) -> Any:
    return _on_words(types.int64, (mask,), lambda builder, m: builder.cttz(m, cgutils.false_bit))


@intrinsic
def nth_bit(typing: Any, mask: Any, n: Any) -> Any:
    def deposit(builder: Any, mask: Any, n: Any) -> Any:
        kind = ir.FunctionType(WORD, [WORD, WORD])
        pdep = cgutils.get_or_insert_function(builder.module, kind, "llvm.x86.bmi.pdep.64")
        return builder.call(pdep, [builder.shl(WORD(1), n), mask])

    def strip(builder: Any, mask: Any, n: Any) -> Any:
        rest = cgutils.alloca_once_value(builder, mask)
        with cgutils.for_range(builder, n):
            bits = builder.load(rest)
            builder.store(builder.and_(bits, builder.sub(bits, WORD(1))), rest)
        bits = builder.load(rest)
        return builder.and_(bits, builder.neg(bits))

    return _on_words(types.int64, (mask, n), deposit if machine.has_fast_pdep() else strip)


@intrinsic
def members(typing: Any, mask: Any) -> Any:
    return _on_words(MEMBERS, (mask,), lambda builder, mask: mask)


@intrinsic
def select(typing: Any, condition: Any, if_true: Any, if_false: Any) -> Any:
    def emit(builder: Any, condition: Any, if_true: Any, if_false: Any) -> Any:
        choice = builder.select(cgutils.is_not_null(builder, condition), if_true, if_false)
        choice.set_metadata("unpredictable", builder.module.add_metadata([]))
        return choice

    return _on_words(types.int64, (condition, if_true, if_false), emit)


@intrinsic
def call(typing: Any, entry: Any, a: Any, b: Any) -> Any:
    def emit(builder: Any, entry: Any, a: Any, b: Any) -> Any:
        kind = ir.FunctionType(WORD, [WORD, WORD])
        return builder.call(builder.inttoptr(entry, kind.as_pointer()), [a, b])

    return _on_words(types.int64, (entry, a, b), emit)


@intrinsic
def new(typing: Any, cls: Any) -> Any:
    kind = cls.instance_type

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        size = WORD(8 * kind.cls._size)
        owner = context.nrt.meminfo_alloc(builder, size)
        data = context.nrt.meminfo_data(builder, owner)
        cgutils.memset(builder, data, size, 0)
        return make_struct(context, builder, kind, data, owner)

    return kind(cls), emit


@intrinsic
def at(typing: Any, cls: Any, location: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        data = builder.inttoptr(args[1], WORD.as_pointer())
        return make_struct(context, builder, cls.instance_type, data)

    return cls.instance_type(cls, types.int64), emit


@intrinsic
def address(typing: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        if isinstance(value, StructType):
            return builder.ptrtoint(struct_data(builder, args[0]), WORD)
        return builder.ptrtoint(context.make_array(value)(context, builder, args[0]).data, WORD)

    return types.int64(value), emit


@intrinsic
def overwrite(typing: Any, target: Any, source: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        shared = min(target.cls._size, source.cls._size)
        to, origin = (struct_data(builder, struct) for struct in args)
        cgutils.raw_memmove(builder, to, origin, WORD(shared), 8)
        return context.get_dummy_value()

    related = issubclass(target.cls, source.cls) or issubclass(source.cls, target.cls)
    return (types.none(target, source), emit) if related else None


@intrinsic
def as_move(typing: Any, answer: Any) -> Any:
    optional = isinstance(answer, types.Optional)
    kind = answer.type if optional else answer
    if not isinstance(kind, types.Integer):
        raise TypingError(f"choose returns {kind}, where a whole number is needed")

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        if not optional:
            return context.cast(builder, args[0], kind, types.int64)
        maybe = context.make_helper(builder, answer, args[0])
        move = context.cast(builder, maybe.data, kind, types.int64)
        return builder.select(cgutils.as_bool_bit(builder, maybe.valid), move, WORD(-1))

    return types.int64(answer), emit
