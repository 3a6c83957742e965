"""The vector twins of `library/lanes.py`. Lanes beyond the end are masked, and touch no memory.

An array is masked by its own size, not by how much is in use. That of a pile is a constant, so
LLVM drops the masks, which some CPUs handle in slow microcode.
"""

from typing import Any

import numpy as np
from llvmlite import ir

from simkit.jit import backend
from simkit.jit.compiler import heap, refusals, rows
from simkit.jit.compiler.ir_builder import IRBuilder
from simkit.jit.compiler.kinds import INT, ITEM, NONE, Array, Constant, HeapObject, Kind, general
from simkit.jit.compiler.layout import DATA, POINTER, SHAPE, STATUS, WORD, region
from simkit.jit.compiler.plans import CallSite, Plan, lowers
from simkit.jit.library import lanes
from simkit.jit.lowering.numbers import word

_WIDTH = 4  # words in a vector register
_ROW, _ORDER = ir.VectorType(WORD, _WIDTH), ir.VectorType(STATUS, _WIDTH)
_FIRSTS, _SUFFIX = range(0, lanes.LANES, _WIDTH), f"v{_WIDTH}i64.p0"


def _has_lanes(items: Kind, *numbers: Kind) -> bool:
    """Other CPUs have no masked loads, and are better off with the loops."""
    is_row = isinstance(items, HeapObject) and items.is_row and items.cell[ITEM] == INT
    is_array = isinstance(items, Array) and (items.dtype, items.ndim) == (np.int64, 1)
    is_fit = is_row or (isinstance(items, Array) and is_array and items.packed)
    return is_fit and all(general(n) == INT for n in numbers) and "+avx2" in backend.cpu()[2]


def _places(out: IRBuilder, kind: Kind, items: Any, start: Any) -> list[Any]:
    """Of each register. The later ones may lie beyond the row, so LLVM is promised nothing."""
    if isinstance(kind, HeapObject):
        begin = rows.item_place(out, kind, items, start)
    else:
        begin = region(out.offset(WORD, out.b.extract_value(items, DATA), start))
    places = [out.b.gep(begin, [WORD(first)], source_etype=WORD) for first in _FIRSTS]
    for place in places:
        place.type, place.region = POINTER, begin.region
    return places


def _spread(out: IRBuilder, value: Any) -> Any:
    first = out.b.insert_element(_ROW(ir.Undefined), value, STATUS(0))
    return out.b.shuffle_vector(first, first, _ORDER(None))


def _before(out: IRBuilder, first: int, stop: Any) -> Any:
    """Which lanes of the register that begins at `first` are before `stop`."""
    return out.b.icmp_signed("<", _ROW(list(range(first, first + _WIDTH))), _spread(out, stop))


def _low_bits(out: IRBuilder, count: Any) -> Any:
    """For a count that is not negative."""
    is_all = out.b.icmp_signed(">", count, WORD(lanes.LANES))
    return out.b.sub(out.b.shl(WORD(1), out.b.select(is_all, WORD(lanes.LANES), count)), WORD(1))


def _load(out: IRBuilder, place: Any, mask: Any) -> Any:
    loaded = out.native(f"llvm.masked.load.{_SUFFIX}", _ROW, place, STATUS(8), mask, _ROW(None))
    return out.b.tagged(loaded, place.region)


@lowers(lanes.tested)
def _tested(site: CallSite, test: Constant, items: Kind, *numbers: Kind) -> Plan | None:
    def emit(out: IRBuilder, _: Any, row: Any, *given: Any) -> Any:
        start, stop, other = (word(out, *each) for each in zip(given, numbers, strict=True))
        end, found = out.b.extract_value(row, SHAPE) if isinstance(items, Array) else stop, WORD(0)
        for first, place in zip(_FIRSTS, _places(out, items, row, start), strict=True):
            values = _load(out, place, _before(out, first, out.b.sub(end, start)))
            hits = out.b.icmp_signed(refusals.SYMBOLS[test.value], values, _spread(out, other))
            bits = out.b.zext(out.b.bitcast(hits, ir.IntType(_WIDTH)), WORD)
            found = out.b.or_(found, out.b.shl(bits, WORD(first)))
        return out.b.and_(found, _low_bits(out, out.b.sub(stop, start)))

    if isinstance(items, HeapObject):
        items.cell.widen(rows.READ, NONE)
    return Plan(INT, emit) if _has_lanes(items, *numbers) else None


@lowers(lanes.pull)
def _pull(site: CallSite, items: Kind, *numbers: Kind) -> Plan | None:
    def emit(out: IRBuilder, row: Any, *given: Any) -> None:
        start, stop = (word(out, *each) for each in zip(given, numbers, strict=True))
        places = _places(out, items, row, WORD(0))
        masks = [_before(out, first, out.b.extract_value(row, SHAPE)) for first in _FIRSTS]
        old = [*(_load(out, *each) for each in zip(places, masks, strict=True)), _ROW(None)]
        for n, first in enumerate(_FIRSTS):
            after = out.b.shuffle_vector(old[n], old[n + 1], _ORDER(list(range(1, _WIDTH + 1))))
            moves = out.b.and_(_before(out, first, stop), out.b.not_(_before(out, first, start)))
            new = out.b.select(moves, after, old[n]), places[n], STATUS(8), masks[n]
            stored = out.native(f"llvm.masked.store.{_SUFFIX}", heap.VOID, *new)
            out.b.tagged(stored, places[n].region)

    is_pile = isinstance(items, Array) and not items.readonly
    return Plan(NONE, emit) if is_pile and _has_lanes(items, *numbers) else None
