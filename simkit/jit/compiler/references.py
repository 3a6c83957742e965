"""Counts the references to an object, and frees it after the last."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from llvmlite import ir

from simkit.jit.compiler import heap, layout, rows
from simkit.jit.compiler.heap import VOID
from simkit.jit.compiler.kinds import ITEM, HeapObject
from simkit.jit.compiler.layout import NULL, POINTER, WORD, body

if TYPE_CHECKING:
    from simkit.jit.compiler.ir_builder import IRBuilder


def holder(out: "IRBuilder") -> Any:
    def write(out: "IRBuilder", pointer: Any) -> None:
        out.function.attributes.add("alwaysinline")
        with out.b.if_then(out.b.icmp_unsigned("!=", pointer, NULL)):
            count = out.load(WORD, pointer := heap.count_place(out, pointer))
            count.set_metadata("range", out.within(range(1, 1 << 62)))
            out.b.store(out.b.add(count, WORD(1)), pointer)

    return out.helper(("hold",), VOID, [POINTER], write)


def dropper(out: "IRBuilder", kind: HeapObject | None) -> Any:
    def write(out: "IRBuilder", pointer: Any) -> None:
        out.function.attributes.add("alwaysinline")
        with out.b.if_then(out.b.icmp_unsigned("!=", pointer, NULL)):
            place = heap.count_place(out, pointer)
            out.b.store(count := out.b.sub(out.load(WORD, place), WORD(1)), place)
            with out.b.if_then(out.b.icmp_unsigned("==", count, WORD(0))):
                is_alone = kind and kind.is_row and not layout.owners(kind.cell[ITEM])
                only = [rows.region(out, kind)] if kind and is_alone else ()
                out.b.tagged(out.b.call(destroyer(out, kind), [pointer]), only)

    return out.helper(("drop", kind), VOID, [POINTER], write)


def destroyer(out: "IRBuilder", kind: HeapObject | None) -> Any:
    def write(out: "IRBuilder", pointer: Any) -> None:
        out.function.attributes.add("noinline")
        if kind is None:
            if out.unit.uses_numba:
                mark = out.load(WORD, out.offset(WORD, pointer, WORD(1)))
                with out.b.if_then(out.b.icmp_unsigned("!=", mark, WORD(heap.OURS))):
                    out.native("NRT_MemInfo_call_dtor", VOID, pointer)
                    out.b.ret_void()
        elif kind.is_row:
            rows.shrink(out, kind, pointer, WORD(0))
            rows.free_items(out, kind, pointer)
        elif kind.cls is Iterator:
            destroy = out.load(POINTER, out.field(body(kind), pointer, layout.DESTROY))
            heap.call_pointer(out, destroy, VOID, pointer)
        else:
            out.b.call(heap.clearer(out, kind), [pointer])
        out.native("free", VOID, pointer)

    return out.helper(("destroy", kind), VOID, [POINTER], write)


def count_for_numba(out: "IRBuilder") -> None:
    """Have the linked code count references as ours does: inlined, and not atomically."""
    for name, ours in ("NRT_incref", holder(out)), ("NRT_decref", dropper(out, None)):
        function = out.unit.declare(name, VOID, POINTER)
        function.attributes.add("alwaysinline")
        builder = ir.IRBuilder(function.append_basic_block())
        builder.call(ours, function.args)
        builder.ret_void()
