"""Tuples of a known length, ranges and slices. All are copied whole, and never allocate."""

import operator
from typing import Any

from simkit.jit.compiler import kinds, special_forms
from simkit.jit.compiler.calls import kept
from simkit.jit.compiler.ir_builder import IRBuilder
from simkit.jit.compiler.kinds import INT, NONE, Constant, Kind, Refusal, ValueRow
from simkit.jit.compiler.layout import WORD
from simkit.jit.compiler.plans import CallSite, Plan, PlanBuilder, Value, known, lowers, raises
from simkit.jit.library import syntax
from simkit.jit.lowering.numbers import is_whole, word


def size(kind: Kind) -> int | None:
    """A tuple's length, if that is known."""
    if isinstance(kind, Constant) and isinstance(kind.value, tuple):
        return len(kind.value)
    return len(kind.items) if isinstance(kind, ValueRow) and kind.is_tuple else None


def position(out: IRBuilder, index: Any, length: Any, checked: bool = True) -> Any:
    """Where an index leads, counting negative ones from the end."""
    b = out.b
    if not checked:
        return b.select(b.icmp_signed("<", index, WORD(0)), b.add(index, length), index)
    b.store(index, place := out.alloca(WORD))
    with b.if_then(b.icmp_unsigned(">=", index, length), likely=False):
        b.store(wrapped := b.add(index, length), place)
        out.fail(b.icmp_unsigned(">=", wrapped, length), IndexError, "an index is out of range")
    return b.load(place)


@lowers(special_forms.pack, whole=True)
def _pack(site: CallSite, *items: Kind) -> Plan:
    script = PlanBuilder(site, *items)
    return script.done(script.group(tuple, *(kept(script, item) for item in script.args)))


@lowers(special_forms.splice)
def _splice(site: CallSite, row: Kind, more: Kind, is_starred: Constant) -> Plan:
    script = PlanBuilder(site, row, more, is_starred)
    first, second, _ = script.args
    if not is_starred.value:
        second = script.call(special_forms.pack, second)
    if size(row) is None or size(second.kind) is None:
        return script.finish(operator.add, first, script.call(tuple, second))
    return script.finish(special_forms.pack, *script.parts(first), *script.parts(second))


@lowers(special_forms.unpack)
def _unpack(site: CallSite, row: Kind, count: Constant) -> Plan:
    script = PlanBuilder(site, row, count)
    if size(row) == count.value:
        return script.done(script.group(tuple, *script.parts(script.args[0])))
    if size(row) is not None:
        return raises(ValueError, "it unpacks the wrong number of values")
    items = script.call(syntax.exactly, *script.args)
    return script.finish(
        special_forms.pack, *(script.call(operator.getitem, items, i) for i in range(count.value))
    )


@lowers(len)
def _length(site: CallSite, row: Kind) -> Plan | None:
    return None if size(row) is None else known(size(row))


@lowers(operator.getitem)
def _item(site: CallSite, row: Kind, index: Kind) -> Plan | None:
    if not (isinstance(row, ValueRow) and row.is_tuple):
        return None
    script = PlanBuilder(site, row, index)
    if isinstance(index, Constant) and isinstance(index.value, slice):
        return script.done(script.group(tuple, *script.parts(script.args[0])[index.value]))
    if not is_whole(index):
        return None
    if isinstance(index, Constant) and -len(row.items) <= index.value < len(row.items):
        return script.done(script.parts(script.args[0])[index.value])
    if not row.items or isinstance(index, Constant):
        return raises(IndexError, "an index is out of range")
    result = kinds.either(row.items)

    def emit(out: IRBuilder, values: Any, at: Any) -> Any:
        def case(number: int) -> Any:
            return out.cast(out.b.extract_value(values, number), row.items[number], result)

        place = position(out, word(out, at, index), WORD(len(row.items)))
        return out.switch(place, len(row.items), case, result)

    return Plan(result, emit, lent=True)


@lowers(slice)
def _slice(site: CallSite, *args: Kind) -> Plan:
    script = PlanBuilder(site, *args)
    given = [Value(NONE), *script.args] if len(args) == 1 else script.args
    return script.done(script.group(slice, *[*given, Value(NONE)][:3]))


@lowers(range)
def _range(site: CallSite, first: Kind, *more: Kind) -> Plan:
    script = PlanBuilder(site, first, *more)
    if len(more) > 2:
        raise Refusal("range() takes at most three arguments")
    given = [script.call(operator.index, arg) for arg in script.args]
    if len(given) == 3:
        script.call(syntax.check_step, given[2])
    bounds = [*([] if more else [Value(Constant(0))]), *given, Value(Constant(1))][:3]
    return script.done(script.group(range, *(script.cast(bound, INT) for bound in bounds)))
