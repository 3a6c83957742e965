"""The vector twins of `library/lanes.py`. Lanes beyond the end are masked, and touch no memory."""

from typing import Any

import numpy as np
from llvmlite import ir

from simkit.jit import backend
from simkit.jit.compiler import heap, refusals, rows
from simkit.jit.compiler.ir_builder import IRBuilder
from simkit.jit.compiler.kinds import INT, ITEM, NONE, Array, Constant, HeapObject, Kind, general
from simkit.jit.compiler.layout import DATA, STATUS, WORD, region
from simkit.jit.compiler.plans import CallSite, Plan, lowers
from simkit.jit.library import lanes
from simkit.jit.lowering.numbers import word

_ROW, _BITS = ir.VectorType(WORD, lanes.LANES), ir.IntType(lanes.LANES)
_SUFFIX = f"v{lanes.LANES}i64.p0"


def _has_lanes(items: Kind, *numbers: Kind) -> bool:
    """Other CPUs have no masked loads, and are better off with the loops."""
    is_row = isinstance(items, HeapObject) and items.is_row and items.cell[ITEM] == INT
    is_array = isinstance(items, Array) and (items.dtype, items.ndim) == (np.int64, 1)
    is_fit = is_row or (isinstance(items, Array) and is_array and items.packed)
    return is_fit and all(general(n) == INT for n in numbers) and "+avx2" in backend.cpu()[2]


def _place(out: IRBuilder, kind: Kind, items: Any, index: Any) -> Any:
    if isinstance(kind, HeapObject):
        return rows.item_place(out, kind, items, index)
    return region(out.offset(WORD, out.b.extract_value(items, DATA), index))


def _spread(out: IRBuilder, value: Any) -> Any:
    first = out.b.insert_element(_ROW(ir.Undefined), value, STATUS(0))
    return out.b.shuffle_vector(first, first, ir.VectorType(STATUS, lanes.LANES)(None))


def _in_use(out: IRBuilder, start: Any, stop: Any) -> Any:
    count = _spread(out, out.b.sub(stop, start))
    return out.b.icmp_signed("<", _ROW(list(range(lanes.LANES))), count)


def _load(out: IRBuilder, place: Any, mask: Any) -> Any:
    loaded = out.native(f"llvm.masked.load.{_SUFFIX}", _ROW, place, STATUS(8), mask, _ROW(None))
    return out.b.tagged(loaded, place.region)


@lowers(lanes.tested)
def _tested(site: CallSite, test: Constant, items: Kind, *numbers: Kind) -> Plan | None:
    def emit(out: IRBuilder, _: Any, row: Any, *given: Any) -> Any:
        start, stop, other = (word(out, *each) for each in zip(given, numbers, strict=True))
        values = _load(out, _place(out, items, row, start), mask := _in_use(out, start, stop))
        hits = out.b.icmp_signed(refusals.SYMBOLS[test.value], values, _spread(out, other))
        return out.b.zext(out.b.bitcast(out.b.and_(hits, mask), _BITS), WORD)

    if isinstance(items, HeapObject):
        items.cell.widen(rows.READ, NONE)
    return Plan(INT, emit) if _has_lanes(items, *numbers) else None


@lowers(lanes.pull)
def _pull(site: CallSite, items: Kind, *numbers: Kind) -> Plan | None:
    def emit(out: IRBuilder, row: Any, *given: Any) -> None:
        start, stop = (word(out, *each) for each in zip(given, numbers, strict=True))
        after, mask = _place(out, items, row, out.b.add(start, WORD(1))), _in_use(out, start, stop)
        moved = _load(out, after, mask), _place(out, items, row, start), STATUS(8), mask
        out.b.tagged(out.native(f"llvm.masked.store.{_SUFFIX}", heap.VOID, *moved), after.region)

    is_pile = isinstance(items, Array) and not items.readonly
    return Plan(NONE, emit) if is_pile and _has_lanes(items, *numbers) else None
