"""A list of set bits that stays a mask, of one word or a few, unless some code changes it."""

import functools
from typing import Any

from simkit.jit.bits import members, members_in
from simkit.jit.compiler import rows
from simkit.jit.compiler.ir_builder import IRBuilder
from simkit.jit.compiler.kinds import INT, ITEM, Array, Cell, Constant, HeapObject, Kind, Mask
from simkit.jit.compiler.layout import DATA, WORD, llvm
from simkit.jit.compiler.plans import CallSite, Plan, PlanBuilder, lowers
from simkit.jit.instructions import lowest, nth_bit, popcount
from simkit.jit.library import syntax
from simkit.jit.lowering.numbers import is_whole, word

CHANGED = "changed"
"""The field of a `Mask`'s cell that says that some code changes the list."""


def words(out: IRBuilder, mask: Any) -> list[Any]:
    if mask.type == WORD:
        return [mask]
    return [out.b.extract_value(mask, index) for index in range(mask.type.count)]


def size(out: IRBuilder, mask: Any) -> Any:
    return functools.reduce(out.b.add, (popcount(out.b, each) for each in words(out, mask)))


def has_members(out: IRBuilder, mask: Any) -> Any:
    return out.b.icmp_signed("!=", functools.reduce(out.b.or_, words(out, mask)), WORD(0))


def first(out: IRBuilder, mask: Any) -> Any:
    b, (*lower, last) = out.b, words(out, mask)
    found = lowest(b, last)
    for each in reversed(lower):
        is_empty = b.icmp_signed("==", each, WORD(0))
        found = b.select(is_empty, b.add(found, WORD(64)), lowest(b, each))
    return found


def rest(out: IRBuilder, mask: Any) -> Any:
    """Without its first member."""
    b, borrow = out.b, WORD(1)
    for index, each in enumerate(words(out, mask)):
        kept = b.and_(each, b.sub(each, borrow))
        borrow = b.select(b.icmp_signed("==", each, WORD(0)), borrow, WORD(0))
        mask = kept if mask.type == WORD else b.insert_value(mask, kept, index)
    return mask


def added(out: IRBuilder, mask: Any, member: Any, count: Any) -> Any:
    """With this member too, if `count` is 1."""
    b, bit = out.b, out.b.shl(count, out.b.and_(member, WORD(63)))
    if mask.type == WORD:
        return b.or_(mask, bit)
    for index, each in enumerate(words(out, mask)):
        is_here = b.icmp_unsigned("==", b.lshr(member, WORD(6)), WORD(index))
        mask = b.insert_value(mask, b.or_(each, b.select(is_here, bit, WORD(0))), index)
    return mask


def nth(out: IRBuilder, mask: Any, place: Any) -> Any:
    b, start, (found, *higher) = out.b, WORD(0), words(out, mask)
    for index, each in enumerate(higher, 1):
        is_later = b.icmp_signed(">=", place, count := popcount(out.b, found))
        place = b.select(is_later, b.sub(place, count), place)
        found, start = b.select(is_later, each, found), b.select(is_later, WORD(64 * index), start)
    return b.add(start, lowest(b, nth_bit(b, found, place)))


def new_list(site: CallSite, cell: Cell) -> Plan:
    site.routine.made.append(kind := HeapObject(list, cell))
    return Plan(kind, lambda out: rows.new_row(out, kind))


def _listed(script: PlanBuilder, bits: Plan) -> Plan:
    assert isinstance(bits.result, Mask)
    if CHANGED not in (cell := bits.result.cell).fields:
        return bits
    cell.widen(ITEM, INT)
    row = script.apply(new_list(script.site, cell))
    script.call(syntax.extend, row, script.apply(bits, *script.args))
    return script.done(row)


@lowers(members)
def _members(site: CallSite, kind: Kind, *, names: tuple[str, ...]) -> Plan | None:
    if names not in ((), ("mask",)):
        return None
    bits = Plan(Mask(site.cell("members")), lambda out, value: word(out, value, kind))
    return _listed(PlanBuilder(site, kind), bits) if is_whole(kind) else None


@lowers(list)
def _copy(site: CallSite, kind: Kind) -> Plan | None:
    if not isinstance(kind, Mask):
        return None
    bits = Plan(Mask(site.cell("members"), kind.words), lambda out, value: value)
    return _listed(PlanBuilder(site, kind), bits)


@lowers(members_in)
def _members_in(site: CallSite, array: Array, count: Constant) -> Plan:
    mask = Mask(site.cell("members"), count.value)
    bits = Plan(mask, lambda out, value, _: out.load(llvm(mask), out.b.extract_value(value, DATA)))
    return _listed(PlanBuilder(site, array, count), bits)
