"""The compiled twins of `primitives`."""

from typing import Any

from simkit.jit import instructions, primitives
from simkit.jit.compiler import heap
from simkit.jit.compiler.ir_builder import IRBuilder
from simkit.jit.compiler.kinds import INT, NONE, Array, Constant, Kind, Pointer
from simkit.jit.compiler.layout import BIT, DATA, NULL, POINTER, WORD
from simkit.jit.compiler.plans import CallSite, Plan, known, lowers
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


@lowers(primitives.new)
def _new(site: CallSite, cls: Constant) -> Plan:
    kind = Pointer(cls.value)
    return Plan(
        kind, lambda out, _: out.group(kind, heap.allocate_data(out, WORD(8 * kind.cls._size)))
    )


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
        return out.hold(whole, out.b.insert_value(struct, data, DATA))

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
