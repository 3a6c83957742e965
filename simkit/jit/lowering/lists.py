"""Lists, tuples of any length and masks: the few operations that the rest is built from."""

import operator
from typing import Any

from simkit.jit.bits import kept_bits
from simkit.jit.compiler import kinds, refusals, rows, special_forms
from simkit.jit.compiler.calls import kept
from simkit.jit.compiler.inference import is_unstarted
from simkit.jit.compiler.ir_builder import IRBuilder
from simkit.jit.compiler.kinds import BOOL, INT, ITEM, NONE, Constant, HeapObject, Kind, Mask
from simkit.jit.compiler.layout import BIT_WORDS, WORD, llvm
from simkit.jit.compiler.plans import CallSite, Plan, PlanBuilder, Value, known, lowers, raises
from simkit.jit.handle import Handle
from simkit.jit.lowering import masks
from simkit.jit.lowering.numbers import is_whole, word
from simkit.jit.lowering.tuples import position


def as_row(kind: Kind) -> HeapObject | None:
    if isinstance(kind, Constant) and type(kind.value) in (list, tuple):
        return kinds.table(kind.value)
    return kind if isinstance(kind, HeapObject) and kind.is_row else None


def _changeable(kind: Kind) -> HeapObject | Plan | None:
    if isinstance(kind, Mask):
        kind.cell.widen(masks.CHANGED, NONE)  # the next pass finds a real list here
        return raises(None, "it changes a list of cards")
    if (row := as_row(kind)) is None or row.cls is tuple:
        return None
    if row.frozen:
        raise refusals.constant_changed(row)
    return row


@lowers(special_forms.new_list, whole=True)
def _new(site: CallSite, *items: Kind) -> Plan:
    script = PlanBuilder(site, *items)
    row = script.apply(masks.new_list(site, site.cell("list")))
    for item in script.args:
        script.call(special_forms.append, row, item)
    return script.done(row)


@lowers(special_forms.freeze)
def _freeze(site: CallSite, row: HeapObject) -> Plan:
    return Plan(HeapObject(tuple, row.cell), lambda out, value: value, lent=True)


@lowers(len)
def _length(site: CallSite, kind: Kind) -> Plan | None:
    if isinstance(kind, Mask):
        return Plan(INT, masks.size)
    if not (row := as_row(kind)):
        return None
    return Plan(INT, lambda out, value: rows.length(out, row, out.cast(value, kind, row)))


@lowers(bool)
def _has_members(site: CallSite, kind: Kind) -> Plan | None:
    return Plan(BOOL, masks.has_members) if isinstance(kind, Mask) else None


@lowers(operator.getitem)
def _item(site: CallSite, kind: Kind, index: Kind) -> Plan | None:
    if not is_whole(index):
        return None

    def member(out: IRBuilder, mask: Any, at: Any) -> Any:
        place = position(out, word(out, at, index), masks.size(out, mask))
        return masks.first(out, mask) if index == Constant(0) else masks.nth(out, mask, place)

    if isinstance(kind, Mask):
        return Plan(INT, member)
    if (row := as_row(kind)) is None:
        return None
    row.cell.widen(rows.READ, NONE)
    item = row.cell[ITEM]

    def emit(out: IRBuilder, value: Any, at: Any) -> Any:
        value = out.cast(value, kind, row)
        place = position(out, word(out, at, index), rows.length(out, row, value))
        return out.hold(item, out.load(llvm(item), rows.item_place(out, row, value, place)))

    return Plan(item, emit)


@lowers(operator.setitem, special_forms.append)
def _put(site: CallSite, kind: Kind, *rest: Kind, function: Any) -> Plan | None:
    *index, item = rest
    if not all(map(is_whole, index)):
        return None
    if not isinstance(row := _changeable(kind), HeapObject):
        return row
    if is_unstarted(item):
        script = PlanBuilder(site, kind, *rest)
        return script.finish(function, *script.args[:-1], kept(script, script.args[-1]))
    row.cell.widen(ITEM, item)
    if index:
        row.cell.widen(rows.REWRITTEN, NONE)
        row.cell.widen(rows.READ, NONE)

    def emit(out: IRBuilder, value: Any, *given: Any) -> None:
        new = out.cast(given[-1], item, held := row.cell[ITEM])
        if not index:
            return rows.append(out, row, value, new)
        place = position(out, word(out, given[0], index[0]), rows.length(out, row, value))
        return out.put(held, rows.item_place(out, row, value, place), out.hold(held, new))

    return Plan(NONE, emit)


@lowers(special_forms.append_span)
def _append_span(site: CallSite, kind: Kind, *numbers: Kind) -> Plan | None:
    if not isinstance(row := _changeable(kind), HeapObject):
        return row
    row.cell.widen(ITEM, INT)

    def emit(out: IRBuilder, value: Any, *given: Any) -> None:
        start, count = (word(out, *each) for each in zip(given, numbers, strict=True))
        rows.append_span(out, row, value, start, count)

    return Plan(NONE, emit)


def _is_cheap(kind: Kind) -> bool:
    """Whether it is one number, as a card is."""
    is_row = isinstance(kind, kinds.ValueRow) and kind.items == (INT,)
    return kind == INT or (is_row and issubclass(refusals.class_of(kind), Handle))


@lowers(special_forms.keep, whole=True)
def _keep(site: CallSite, row: Kind, offered: Kind, item: Kind) -> Plan:
    script = PlanBuilder(site, row, offered, item)
    if not _is_cheap(offered):
        script.call(special_forms.append, script.args[0], script.args[2])
    return script.done(Value(Constant(_is_cheap(offered))))


@lowers(special_forms.new_filtered, whole=True)
def _new_filtered(site: CallSite, cursor: Kind) -> Plan:
    cell = site.cell("members")
    source = cursor.items[0] if isinstance(cursor, kinds.ValueRow) and cursor.items else None
    is_over_bits = isinstance(source, Mask) and getattr(cursor, "tag", 0) == ("bits", source.words)
    if isinstance(source, Mask) and is_over_bits and masks.CHANGED not in cell.fields:
        return Plan(Mask(cell, source.words))
    empty = masks.new_list(site, cell)
    return Plan(empty.result, lambda out, _: out.run(empty))


@lowers(special_forms.append_if, whole=True)
def _append_if(site: CallSite, row: Kind, offered: Kind, wanted: Kind) -> Plan:
    if not _is_cheap(offered) or wanted == Constant(False):
        return Plan(row, lambda out, value, *_: value, lent=True)

    def emit(out: IRBuilder, value: Any, item: Any, flag: Any) -> Any:
        if not isinstance(row, HeapObject):
            return masks.added(out, value, item, word(out, flag, wanted))
        item = out.cast(item, offered, row.cell[ITEM])
        rows.append(out, row, value, item, word(out, flag, wanted))
        return value

    if isinstance(row, HeapObject):
        row.cell.widen(ITEM, offered)
    return Plan(row, emit, lent=True)


@lowers(special_forms.shrink)
def _shrink(site: CallSite, kind: Kind, size: Kind) -> Plan | None:
    if not isinstance(row := _changeable(kind), HeapObject):
        return row
    row.cell.widen(rows.REWRITTEN, NONE)
    return Plan(NONE, lambda out, value, n: rows.shrink(out, row, value, word(out, n, size)))


@lowers(special_forms.holds_ints)
def _holds_ints(site: CallSite, kind: Kind) -> Plan:
    return known(isinstance(kind, HeapObject) and kind.is_row and kind.cell[ITEM] == INT)


@lowers(special_forms.holds_whole)
def _holds_whole(site: CallSite, kind: Kind) -> Plan:
    return known(isinstance(kind, HeapObject) and kind.is_row and _is_whole(kind.cell[ITEM]))


@lowers(special_forms.is_whole, whole=True)
def _is_sure_to_be_whole(site: CallSite, kind: Kind) -> Plan:
    return known(_is_whole(kinds.general(kind)))


def _is_whole(kind: Kind) -> bool:
    if isinstance(kind, kinds.ValueRow):
        return kind.tag is tuple and all(map(_is_whole, kind.items))
    return kind in (INT, BOOL)


@lowers(kept_bits)
def _kept_bits(site: CallSite, kind: Kind, words: Constant) -> Plan:
    result = kinds.ValueRow(tuple, (INT,) * (1 + BIT_WORDS))

    def filled(out: IRBuilder, found: list[Any]) -> Any:
        return out.group(result, found + [WORD(0)] * (1 + BIT_WORDS - len(found)))

    if words.value > BIT_WORDS:
        return known(None)
    if isinstance(kind, Mask):
        return Plan(result, lambda out, bits, _: filled(out, [WORD(0), *masks.words(out, bits)]))
    row = as_row(kind)
    if not (row and rows.can_keep_bits(row)):
        return known(None)
    row.cell.widen(rows.WORDS_OF_BITS[words.value], NONE)
    return Plan(result, lambda out, value, _: filled(out, rows.bits(out, row, value)))
