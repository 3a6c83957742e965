"""The compiled twins of `primitives`."""

from typing import Any

import numpy as np
from llvmlite import ir

from simkit.jit import instructions, primitives
from simkit.jit.compiler import heap
from simkit.jit.compiler.calls import FALLBACKS
from simkit.jit.compiler.ir_builder import IRBuilder
from simkit.jit.compiler.kinds import INT, NONE, Array, Constant, Kind, Pointer
from simkit.jit.compiler.layout import BIT, DATA, NULL, OWNER, POINTER, WORD, region
from simkit.jit.compiler.plans import CallSite, Plan, known, lowers
from simkit.jit.failures import OUR_FAULT
from simkit.jit.late_entry import LateEntry
from simkit.jit.lowering.arrays import make_array
from simkit.jit.lowering.numbers import number, word


def _call(builder: Any, entry: Any, a: Any, b: Any) -> Any:
    function = heap.callable_as(builder.inttoptr(entry, POINTER), WORD, WORD, WORD)
    return builder.call(function, [a, b])


_WRITERS = instructions.WRITERS | {primitives.call: _call}


@lowers(*_WRITERS)
def _on_words(site: CallSite, *args: Kind, function: Any) -> Plan | None:
    def emit(out: IRBuilder, *values: Any) -> Any:
        words = (word(out, *each) for each in zip(values, args, strict=True))
        return _WRITERS[function](out.b, *words)

    is_whole = all((found := number(kind)) and found.letter != "f" for kind in args)
    return Plan(INT, emit) if is_whole else None


@lowers(primitives.new, primitives.empty)
def _new(site: CallSite, cls: Constant, *, function: Any) -> Plan:
    kind, size, zeroed = Pointer(cls.value), WORD(8 * cls.value._size), function is primitives.new
    assert not cls.value._is_lent_
    return Plan(kind, lambda out, _: out.group(kind, heap.allocate_data(out, size, zeroed)))


@lowers(primitives.copy_words)
def _copy_words(
    site: CallSite, target: Pointer, to: Kind, source: Pointer, start: Kind, count: Kind
) -> Plan:
    def emit(out: IRBuilder, *values: Any) -> None:
        places = (
            out.offset(WORD, out.b.extract_value(struct, DATA), word(out, offset, kind))
            for struct, offset, kind in ((*values[:2], to), (*values[2:4], start))
        )
        size = out.b.mul(word(out, values[4], count), WORD(8))
        out.native("llvm.memmove.p0.p0.i64", heap.VOID, *places, size, BIT(0))

    return Plan(NONE, emit)


@lowers(primitives.rows_at)
def _rows_at(site: CallSite, *args: Kind) -> Plan:
    array = Array(np.dtype(np.int32), 2, plain=True)

    def emit(out: IRBuilder, *values: Any) -> Any:
        location, *shape = (word(out, *each) for each in zip(values, args, strict=True))
        return make_array(out, array, NULL, out.b.inttoptr(location, POINTER), shape)

    return Plan(array, emit)


def _shared_word(out: IRBuilder, key: Constant) -> Any:
    if key not in out.unit.shared:
        out.unit.shared[key] = out.unit.reserve(1)
    return region(heap.context_word(out, out.unit.shared[key]), "a shared address")


@lowers(primitives.share)
def _share(site: CallSite, key: Constant, location: Kind) -> Plan:
    def emit(out: IRBuilder, _: Any, value: Any) -> None:
        before = out.load(WORD, place := _shared_word(out, key))
        is_unset = out.b.icmp_unsigned("==", before, WORD(0))
        out.b.store(out.b.select(is_unset, word(out, value, location), before), place)

    return Plan(NONE, emit)


@lowers(primitives.shared)
def _shared(site: CallSite, key: Constant) -> Plan:
    def emit(out: IRBuilder, _: Any) -> Any:
        location = out.load(WORD, _shared_word(out, key))
        out.fail(
            out.b.icmp_unsigned("==", location, WORD(0)), None, "it reads another game's cards"
        )
        return location

    return Plan(INT, emit)


def _call_late(site: CallSite, entry: Any, args: tuple[Kind, ...], names: Any) -> Plan | None:
    def emit(out: IRBuilder, *values: Any) -> Any:
        module = out.unit.module
        slot = module.globals.get(entry.symbol) or ir.GlobalVariable(module, WORD, entry.symbol)
        location = out.load(WORD, slot)
        out.fail(out.b.icmp_unsigned("==", location, WORD(0)), None, "a part is not loaded yet")
        result = _call(
            out.b, location, *(word(out, *each) for each in zip(values, args, strict=True))
        )
        out.fail(out.b.icmp_signed("<", result, WORD(primitives.RAISED // 2)), None, OUR_FAULT)
        return result

    return Plan(INT, emit) if isinstance(entry, LateEntry) else None


FALLBACKS.append(_call_late)


@lowers(primitives.at)
def _at(site: CallSite, cls: Constant, location: Kind) -> Plan:
    def emit(out: IRBuilder, _: Any, value: Any) -> Any:
        data = out.b.inttoptr(word(out, value, location), POINTER)
        size = out.unit.module.add_metadata([WORD(8 * cls.value._size)])
        data.set_metadata("dereferenceable", size)  # lets LLVM move reads out of loops
        return out.group(Pointer(cls.value), [NULL, data])

    return Plan(Pointer(cls.value), emit)


@lowers(primitives.part)
def _part(site: CallSite, cls: Constant, whole: Pointer, offset: Kind) -> Plan:
    def emit(out: IRBuilder, _: Any, struct: Any, at: Any) -> Any:
        data = out.offset(WORD, out.b.extract_value(struct, DATA), word(out, at, offset))
        is_lent = cls.value._is_lent_ or whole.cls._is_lent_
        owner = NULL if is_lent else out.b.extract_value(struct, OWNER)
        return out.hold(Pointer(cls.value), out.group(Pointer(cls.value), [owner, data]))

    return Plan(Pointer(cls.value), emit)


@lowers(primitives.address)
def _address(site: CallSite, kind: Kind) -> Plan | None:
    if not isinstance(kind, (Array, Pointer)):
        return None
    return Plan(INT, lambda out, value: out.b.ptrtoint(out.b.extract_value(value, DATA), WORD))


@lowers(primitives.overwrite)
def _overwrite(site: CallSite, target: Kind, source: Kind) -> Plan | None:
    if not (isinstance(target, Pointer) and isinstance(source, Pointer)):
        return None
    if not (issubclass(target.cls, source.cls) or issubclass(source.cls, target.cls)):
        return None
    size = WORD(8 * min(target.cls._size, source.cls._size))

    def emit(out: IRBuilder, *structs: Any) -> None:
        places = (out.b.extract_value(struct, DATA) for struct in structs)
        out.native("llvm.memmove.p0.p0.i64", heap.VOID, *places, size, BIT(0))

    return Plan(NONE, emit)


@lowers(primitives.as_move)
def _as_move(site: CallSite, answer: Kind) -> Plan:
    found = number(answer)
    return site.call(int, answer) if found and found.letter == "i" else known(-1)
