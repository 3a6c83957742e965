"""Iteration. A cursor lives in its loop's variable, so a loop over a generator allocates nothing.

Only an iterator that is used twice, or stored in something, moves to the heap.
"""

import operator
from collections.abc import Iterator
from typing import Any

from simkit.jit.compiler import emit, heap, kinds, layout, refusals, special_forms
from simkit.jit.compiler.inference import Closure, TypedFunction, UnstartedGenerator, is_unstarted
from simkit.jit.compiler.ir_builder import IRBuilder
from simkit.jit.compiler.layout import POINTER, STATUS, WORD, llvm, struct
from simkit.jit.compiler.plans import CallSite, Plan, PlanBuilder, Value, lowers
from simkit.jit.lowering import masks
from simkit.jit.lowering.arrays import as_array
from simkit.jit.lowering.lists import as_row
from simkit.jit.lowering.objects import special
from simkit.jit.primitives import by_index, times

_END, _ZERO = kinds.Constant(special_forms.END), Value(kinds.Constant(0))


def _is_shared(kind: kinds.Kind) -> bool:
    return isinstance(kind, kinds.HeapObject) and kind.cls is Iterator


def _routine(site: CallSite, generator: kinds.ValueRow) -> TypedFunction:
    return site.routine.program.routine(
        generator.tag.source, generator.items, site.path, site.where
    )


def _start(out: IRBuilder, routine: TypedFunction, generator: kinds.ValueRow, value: Any) -> Any:
    """A frame that holds the generator's arguments."""
    given = {
        name: out.cast(
            out.cast(out.b.extract_value(value, i), generator.items[i], routine.args[i]),
            routine.args[i],
            routine.starts[0][name],
        )
        for i, name in enumerate(routine.graph.parameters)
        if name in routine.starts[0]
    }
    slots = [
        given[name]
        if name in given and routine.starts[0][name] == kind
        else layout.zero(llvm(kind))
        for name, kind in emit.frame_slots(routine)
    ]
    return out.hold(frame := emit.frame(routine), out.group(frame, [WORD(0), *slots]))


@lowers(special_forms.cursor)
def _cursor(site: CallSite, kind: kinds.Kind) -> Plan:
    script = PlanBuilder(site, kind)
    (whole,) = script.args
    if _is_shared(kind):
        return script.done(whole)
    if isinstance(kind, kinds.ValueRow) and kind.tag == "index":
        return script.done(whole)
    if isinstance(kind, kinds.Mask):
        return script.done(script.group(("bits", kind.words), whole))
    if isinstance(kind, kinds.ValueRow) and isinstance(kind.tag, UnstartedGenerator):
        if (routine := _routine(site, kind)).is_open:  # a frame cannot hold itself
            return site.call(special_forms.share, kind)
        return Plan(emit.frame(routine), lambda out, value: _start(out, routine, kind, value))
    if refusals.class_of(kind) is range:
        start, _, step = script.parts(whole)
        before = script.call(times, step, -1, start)
        parts = (script.cast(part, kinds.INT) for part in (before, script.call(len, whole), step))
        return script.done(script.group("steps", *parts))
    if (
        isinstance(kind, kinds.Constant)
        and isinstance(kind.value, type)
        and hasattr(kind.value, "__members__")
    ):
        return script.finish(special_forms.cursor, site.routine.program.members_of(kind.value))
    if found := special(script, whole, "__iter__"):
        return script.finish(special_forms.cursor, script.call(found))
    if isinstance(kind, kinds.Constant) and type(kind.value) is str:
        if len(kind.value) < 9:
            return script.finish(special_forms.cursor, tuple(kind.value))
        return _indexed(script, kinds.TEXT)
    if held := as_row(kind) or as_array(kind):
        return _indexed(script, held)
    if kind is kinds.TEXT or issubclass(refusals.class_of(kind), tuple):
        return _indexed(script, kinds.general(kind))
    raise kinds.Refusal(f"{refusals.describe(kind)} cannot be looped over; use a list or a range")


@lowers(by_index)
def _start_by_index(site: CallSite, kind: kinds.Kind) -> Plan:
    return _indexed(PlanBuilder(site, kind), kind)


def _indexed(script: PlanBuilder, held: kinds.Kind) -> Plan:
    return script.done(
        script.group("index", script.cast(script.args[0], held), script.cast(_ZERO, kinds.INT))
    )


@lowers(special_forms.take, whole=True)
def _take(site: CallSite, kind: kinds.Kind) -> Plan:
    if isinstance(kind, kinds.OneOf):
        plans = [_take(site, member) for member in kind.members]
        result = kinds.either(plan.result for plan in plans)

        def any_member(out: IRBuilder, place: Any) -> Any:
            def case(index: int) -> Any:
                part = out.field(llvm(kind), place, layout.place(kind, index))
                return out.cast(out.run(plans[index], part), plans[index].result, result)

            return out.switch(out.load(layout.BYTE, place), len(plans), case, result)

        return Plan(result, any_member, in_place=True)
    if isinstance(kind, kinds.HeapObject):
        return _from_heap(kind)
    assert isinstance(kind, kinds.ValueRow)
    if isinstance(routine := kind.tag, TypedFunction):
        produced = emit.produced(routine)
        return Plan(
            produced,
            lambda out, at: out.invoke(out.unit.function_of(routine), llvm(produced), at),
            in_place=True,
        )
    if kind.tag == "index":
        return _by_index(site, kind)
    return _by_steps(kind) if kind.tag == "steps" else _by_bits(kind.items[0])


def _by_steps(kind: kinds.ValueRow) -> Plan:
    """A range's cursor starts a step early and moves first, so that LLVM sees a plain count."""
    result = kinds.join(kinds.INT, _END)

    def write(out: IRBuilder, place: Any) -> Any:
        b, places = out.b, [out.field(llvm(kind), place, i) for i in range(3)]
        last, count, step = (out.load(WORD, each) for each in places)
        b.store(found := b.add(last, step), places[0])
        b.store(left := b.sub(count, WORD(1)), places[1])
        item, end = out.cast(found, kinds.INT, result), out.cast(out.nothing, _END, result)
        tags = (b.extract_value(each, 0) for each in (item, end))
        return b.insert_value(item, b.select(b.icmp_signed(">=", left, WORD(0)), *tags), 0)

    return Plan(result, write, in_place=True)


def _by_bits(kind: kinds.Kind) -> Plan:
    result = kinds.join(kinds.INT, _END)

    def write(out: IRBuilder, place: Any) -> Any:
        mask = out.load(llvm(kind), place)

        def advance() -> Any:
            out.b.store(masks.rest(out, mask), out.offset(WORD, place, WORD(0)))
            return out.cast(masks.first(out, mask), kinds.INT, result)

        has_more = masks.has_members(out, mask)
        return out.choose(has_more, advance, lambda: out.cast(out.nothing, _END, result), result)

    return Plan(result, write, in_place=True)


def _by_index(site: CallSite, kind: kinds.ValueRow) -> Plan:
    length = site.call(len, kind.items[0])
    get = site.call(operator.getitem, kind.items[0], kinds.INT)
    item, result = get.result, kinds.join(get.result, _END)

    def write(out: IRBuilder, place: Any) -> Any:
        b, places = out.b, [out.field(llvm(kind), place, i) for i in range(2)]
        whole, index = map(out.load, map(llvm, kind.items), places)

        def advance() -> Any:
            b.store(b.add(index, WORD(1), flags=["nsw", "nuw"]), places[1])
            found = out.run(get, whole, index)
            return out.cast(out.hold(item, found) if get.lent else found, item, result)

        has_more = b.icmp_signed(
            "<", index, out.cast(out.run(length, whole), length.result, kinds.INT)
        )
        return out.choose(has_more, advance, lambda: out.cast(out.nothing, _END, result), result)

    return Plan(result, write, in_place=True)


def _from_heap(kind: kinds.HeapObject) -> Plan:
    result = kinds.join(kind.cell[kinds.ITEM], _END)

    def write(out: IRBuilder, place: Any) -> Any:
        shared = out.load(POINTER, place)
        advance = out.load(POINTER, out.field(layout.body(kind), shared, layout.ADVANCE))
        return out.invoke(heap.callable_as(advance, STATUS, *[POINTER] * 3), llvm(result), shared)

    return Plan(result, write, in_place=True)


def _give_up(out: IRBuilder, *_: Any) -> None:
    out.fail(True, None, "a generator is asked for an item while it is running")


@lowers(special_forms.share)
def _share(site: CallSite, kind: kinds.Kind) -> Plan:
    if not is_unstarted(kind):
        return Plan(kind, lambda out, value: value, lent=True)
    assert isinstance(kind, kinds.ValueRow)
    routine, shared = _routine(site, kind), kinds.HeapObject(Iterator, site.cell("iterator"))
    shared.cell.widen(kinds.ITEM, routine.result)
    site.routine.program.shared.append(kind)
    tags = [part.tag for part in kinds.reachable(kind) if isinstance(part, kinds.ValueRow)]
    if any(
        isinstance(tag, (Closure, UnstartedGenerator)) and tag.source.code.co_freevars
        for tag in tags
    ):
        shared.cell.widen("captures", kinds.NONE)

    def write(out: IRBuilder, value: Any) -> Any:
        frame, produced = emit.frame(routine), emit.produced(routine)
        whole = struct(WORD, POINTER, POINTER, llvm(frame))

        def destroy(out: IRBuilder, block: Any) -> None:
            out.clear(frame, out.field(whole, block, layout.CURSOR))

        def advance(out: IRBuilder, _: Any, result: Any, block: Any) -> None:
            function, place = out.unit.function_of(routine), out.field(whole, block, layout.CURSOR)
            # Until it is back, the iterator's own `advance` is one that gives up.
            busy = out.helper(("busy",), STATUS, [POINTER] * 3, _give_up)
            out.b.store(busy, method := out.field(whole, block, layout.ADVANCE))
            leave = heap.go_deeper(out)
            item = out.invoke(function, llvm(produced), place)
            leave()
            out.b.store(out.function, method)
            out.b.store(out.cast(item, produced, kinds.join(shared.cell[kinds.ITEM], _END)), result)

        if shared in kinds.reachable(kind):
            heap.count_nested(out)
        block = heap.allocate(out, heap.size_of(out, whole))
        parts = (
            out.helper(("end", routine), heap.VOID, [POINTER], destroy),
            out.helper(("advance", routine, shared), STATUS, [POINTER] * 3, advance),
            _start(out, routine, kind, value),
        )
        for index, part in enumerate(parts, layout.DESTROY):
            out.b.store(part, out.field(whole, block, index))
        return block

    return Plan(shared, write)
