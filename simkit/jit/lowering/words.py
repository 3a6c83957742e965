"""The compiled twins of `primitives`."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir

from simkit.jit import machine, primitives
from simkit.jit.compiler import heap
from simkit.jit.compiler.kinds import INT, NONE, Array, Kind, Known, Pointer
from simkit.jit.compiler.layout import BIT, BYTE, DATA, NULL, POINTER, WORD
from simkit.jit.compiler.out import Out
from simkit.jit.compiler.plans import Plan, Site, known, lowers
from simkit.jit.lowering.numbers import number, word
from simkit.jit.primitives import multiply_high, wrap

_WIDE = ir.IntType(128)


def _on_words(primitive: Any) -> Callable[[Any], Any]:
    def register(write: Callable[..., Any]) -> Callable[..., Any]:
        @lowers(primitive)
        def make(site: Site, *args: Kind) -> Plan | None:
            if not all((found := number(kind)) and found.letter != "f" for kind in args):
                return None
            return Plan(INT, lambda out, *values: write(out, *map(word, [out] * 3, values, args)))

        return write

    return register


@_on_words(primitives.wrap)
def _wrap(out: Out, value: Any) -> Any:
    return value


@_on_words(primitives.lesser_byte)
def _lesser_byte(out: Out, x: Any, y: Any) -> Any:
    x, y = out.b.trunc(x, BYTE), out.b.trunc(y, BYTE)
    return out.b.zext(out.b.select(out.b.icmp_unsigned("<", x, y), x, y), WORD)


@_on_words(primitives.times)
def _times(out: Out, a: Any, b: Any, plus: Any) -> Any:
    return out.b.add(out.b.mul(a, b), plus)


@_on_words(primitives.shift_right)
def _shift_right(out: Out, value: Any, places: Any) -> Any:
    return out.b.lshr(value, places)


@_on_words(primitives.multiply_high)
def _multiply_high(out: Out, x: Any, y: Any) -> Any:
    product = out.b.mul(out.b.zext(x, _WIDE), out.b.zext(y, _WIDE))
    return out.b.trunc(out.b.lshr(product, _WIDE(64)), WORD)


_STEP, _TWIST = wrap(primitives.STEP), wrap(primitives.TWIST)


def _wyrand(stream: Any) -> int:
    state = stream._state = wrap(stream._state + _STEP)
    return multiply_high(state, state ^ _TWIST) ^ wrap(state * (state ^ _TWIST))


@lowers(primitives.next_bits)
def _next_bits(site: Site, stream: Pointer) -> Plan:
    return site.call(_wyrand, stream)


def _below(stream: Any, limit: int) -> int:
    return multiply_high(_wyrand(stream), limit)


@lowers(primitives.next_below)
def _next_below(site: Site, stream: Pointer, limit: Kind) -> Plan:
    return site.call(_below, stream, limit)


def _drawn(mask: int, stream: Any) -> int:
    return primitives.lowest(primitives.nth_bit(mask, _below(stream, primitives.popcount(mask))))


@lowers(primitives.random_member)
def _random_member(site: Site, mask: Kind, stream: Pointer) -> Plan:
    return site.call(_drawn, mask, stream)


@_on_words(primitives.popcount)
def popcount(out: Out, mask: Any) -> Any:
    return out.native("llvm.ctpop.i64", WORD, mask)


@_on_words(primitives.lowest)
def lowest(out: Out, mask: Any) -> Any:
    return out.native("llvm.cttz.i64", WORD, mask, BIT(0))


@_on_words(primitives.width)
def _width(out: Out, mask: Any) -> Any:
    return out.b.sub(WORD(64), out.native("llvm.ctlz.i64", WORD, mask, BIT(0)))


@_on_words(primitives.nth_bit)
def nth_bit(out: Out, mask: Any, n: Any) -> Any:
    b = out.b
    if machine.has_fast_pdep():
        return out.native("llvm.x86.bmi.pdep.64", WORD, b.shl(WORD(1), n), mask)
    b.store(mask, rest := out.alloca(WORD))
    with out.count(WORD(0), n):
        b.store(b.and_(bits := b.load(rest), b.sub(bits, WORD(1))), rest)
    return b.and_(bits := b.load(rest), b.neg(bits))


@_on_words(primitives.select)
def _select(out: Out, condition: Any, if_true: Any, if_false: Any) -> Any:
    choice = out.b.select(out.b.icmp_signed("!=", condition, WORD(0)), if_true, if_false)
    choice.set_metadata("unpredictable", out.unit.module.add_metadata([]))
    return choice


@_on_words(primitives.call)
def _call(out: Out, entry: Any, a: Any, b: Any) -> Any:
    return heap.call_pointer(out, out.b.inttoptr(entry, POINTER), WORD, a, b)


@lowers(primitives.new)
def _new(site: Site, cls: Known) -> Plan:
    kind = Pointer(cls.value)
    return Plan(
        kind, lambda out, _: out.group(kind, heap.allocate_data(out, WORD(8 * kind.cls._size)))
    )


@lowers(primitives.at)
def _at(site: Site, cls: Known, location: Kind) -> Plan:
    def emit(out: Out, _: Any, value: Any) -> Any:
        data = out.b.inttoptr(word(out, value, location), POINTER)
        size = out.unit.module.add_metadata([WORD(8 * cls.value._size)])
        data.set_metadata("dereferenceable", size)  # lets LLVM move reads out of loops
        return out.group(Pointer(cls.value), [NULL, data])

    return Plan(Pointer(cls.value), emit)


@lowers(primitives.part)
def _part(site: Site, cls: Known, whole: Pointer, offset: Kind) -> Plan:
    def emit(out: Out, _: Any, struct: Any, at: Any) -> Any:
        data = out.offset(WORD, out.b.extract_value(struct, DATA), word(out, at, offset))
        return out.hold(whole, out.b.insert_value(struct, data, DATA))

    return Plan(Pointer(cls.value), emit)


@lowers(primitives.address)
def _address(site: Site, kind: Kind) -> Plan | None:
    if not isinstance(kind, (Array, Pointer)):
        return None
    return Plan(INT, lambda out, value: out.b.ptrtoint(out.b.extract_value(value, DATA), WORD))


@lowers(primitives.overwrite)
def _overwrite(site: Site, target: Kind, source: Kind) -> Plan | None:
    if not (isinstance(target, Pointer) and isinstance(source, Pointer)):
        return None
    if not (issubclass(target.cls, source.cls) or issubclass(source.cls, target.cls)):
        return None
    size = WORD(8 * min(target.cls._size, source.cls._size))

    def emit(out: Out, *structs: Any) -> None:
        places = (out.b.extract_value(struct, DATA) for struct in structs)
        out.native("llvm.memmove.p0.p0.i64", heap.VOID, *places, size, BIT(0))

    return Plan(NONE, emit)


@lowers(primitives.as_move)
def _as_move(site: Site, answer: Kind) -> Plan:
    found = number(answer)
    return site.call(int, answer) if found and found.letter == "i" else known(-1)
