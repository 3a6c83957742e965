"""Memory: objects count their references, and those that can form a cycle are swept at the end.

Nothing on the heap outlives a call of the entry or is seen by another thread.
"""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

from llvmlite import ir

from simkit.jit.compiler import kinds, layout
from simkit.jit.compiler.kinds import ITEM, HeapObject
from simkit.jit.compiler.layout import BIT, BYTE, NULL, POINTER, WORD, body, llvm, zero

if TYPE_CHECKING:
    from simkit.jit.compiler.ir_builder import IRBuilder

VOID = ir.VoidType()
DEPTH, CYCLIC, NESTED, SCRATCH = FIRST_WORDS = range(4)
"""The first words of the context."""

_MAX_DEPTH = 800  # of recursion; beyond it Python decides, with a limit of its own
_MAX_NESTED = 20_000
_SPARE_ROOM, _SPARE_WORDS = 40, 4096  # items in a spare list, and stack for all of them

_HEADER = 16  # bytes before an array's data: the count of references, and `_OURS`
_OURS = 1  # where numba's own blocks have a destructor
_MAX_BYTES, _MAX_ITEMS = 1 << 32, 10_000_000  # a runaway goes to plain Python, which can be stopped


def context_word(out: "IRBuilder", index: int) -> Any:
    return out.offset(WORD, out.context, WORD(index))


def go_deeper(out: "IRBuilder") -> Callable[[], Any]:
    """Count a call that may recurse. What this returns writes the way back."""
    depth = out.load(WORD, counter := context_word(out, DEPTH))
    out.b.store(out.b.add(depth, WORD(1)), counter)
    is_deep = out.b.icmp_signed(">", depth, WORD(_MAX_DEPTH))
    out.fail(is_deep, None, f"it recurses more than {_MAX_DEPTH} calls deep")
    return lambda: out.b.store(depth, counter)


def size_of(out: "IRBuilder", llvm_type: Any) -> Any:
    return out.b.ptrtoint(out.b.gep(NULL, [WORD(1)], source_etype=llvm_type), WORD)


def allocate(out: "IRBuilder", size: Any, zeroed: bool = False) -> Any:
    """A block whose count of references is 1."""
    block = (
        out.native("calloc", POINTER, size, WORD(1))
        if zeroed
        else out.native("malloc", POINTER, size)
    )
    out.fail(out.b.icmp_unsigned("==", block, NULL), None, "it runs out of memory")
    out.b.store(WORD(1), block)
    return block


def allocate_data(out: "IRBuilder", size: Any, zeroed: bool = True) -> tuple[Any, Any]:
    """The owner and the data of an array or a struct."""
    out.fail(out.b.icmp_unsigned(">", size, WORD(_MAX_BYTES)), None, "it runs out of memory")
    owner = allocate(out, out.b.add(size, WORD(_HEADER)))
    out.b.store(WORD(_OURS), out.offset(WORD, owner, WORD(1)))
    data = out.offset(BYTE, owner, WORD(_HEADER))
    if zeroed:
        out.native("llvm.memset.p0.i64", VOID, data, BYTE(0), size, layout.BIT(0))
    return owner, data


def take_scratch(out: "IRBuilder", words: Any) -> Any:
    """The address of so many words. The word before them has that of the block before."""
    out.unit.has_scratch, head = True, context_word(out, SCRATCH)
    block = allocate(out, out.b.mul(out.b.add(words, WORD(1)), WORD(8)))
    out.b.store(out.load(WORD, head), block)
    out.b.store(location := out.b.ptrtoint(block, WORD), head)
    return out.b.add(location, WORD(8))


def free_scratch(out: "IRBuilder", mark: Any) -> None:
    head = context_word(out, SCRATCH)
    test, turn, end = (out.function.append_basic_block() for _ in range(3))
    out.b.branch(test)
    out.b.position_at_end(test)
    out.b.cbranch(out.b.icmp_unsigned("!=", last := out.load(WORD, head), mark), turn, end)
    out.b.position_at_end(turn)
    out.b.store(out.load(WORD, block := out.b.inttoptr(last, POINTER)), head)
    out.native("free", VOID, block)
    out.b.branch(test)
    out.b.position_at_end(end)


def callable_as(pointer: Any, result: Any, *args: Any) -> Any:
    pointer.type = ir.FunctionType(result, args).as_pointer()
    return pointer


def call_pointer(out: "IRBuilder", pointer: Any, result: Any, *args: Any) -> Any:
    return out.b.call(callable_as(pointer, result, *(arg.type for arg in args)), args)


def holder(out: "IRBuilder") -> Any:
    def write(out: "IRBuilder", pointer: Any) -> None:
        out.function.attributes.add("alwaysinline")
        with out.b.if_then(out.b.icmp_unsigned("!=", pointer, NULL)):
            count = out.load(WORD, pointer := _count(out, pointer))
            count.set_metadata("range", out.within(range(1, 1 << 62)))
            out.b.store(out.b.add(count, WORD(1)), pointer)

    return out.helper(("hold",), VOID, [POINTER], write)


def dropper(out: "IRBuilder", kind: HeapObject | None) -> Any:
    def write(out: "IRBuilder", pointer: Any) -> None:
        out.function.attributes.add("alwaysinline")
        with out.b.if_then(out.b.icmp_unsigned("!=", pointer, NULL)):
            place = _count(out, pointer)
            out.b.store(count := out.b.sub(out.load(WORD, place), WORD(1)), place)
            with out.b.if_then(out.b.icmp_unsigned("==", count, WORD(0))):
                out.b.call(destroyer(out, kind), [pointer])

    return out.helper(("drop", kind), VOID, [POINTER], write)


def destroyer(out: "IRBuilder", kind: HeapObject | None) -> Any:
    def write(out: "IRBuilder", pointer: Any) -> None:
        out.function.attributes.add("noinline")
        if kind is None:
            if out.unit.uses_numba:
                mark = out.load(WORD, out.offset(WORD, pointer, WORD(1)))
                with out.b.if_then(out.b.icmp_unsigned("!=", mark, WORD(_OURS))):
                    out.native("NRT_MemInfo_call_dtor", VOID, pointer)
                    out.b.ret_void()
        elif kind.is_row:
            shrink(out, kind, pointer, WORD(0))
            _free_items(out, kind, pointer)
        elif kind.cls is Iterator:
            destroy = out.load(POINTER, out.field(body(kind), pointer, layout.DESTROY))
            call_pointer(out, destroy, VOID, pointer)
        else:
            out.b.call(_clearer(out, kind), [pointer])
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


def _head(out: "IRBuilder", kind: HeapObject, row: Any, part: int) -> Any:
    return layout.region(out.field(body(kind), row, part), f"part {part} of a list")


def _count(out: "IRBuilder", block: Any) -> Any:
    return layout.region(out.offset(WORD, block, WORD(0)), "a count of references")


def length(out: "IRBuilder", kind: HeapObject, row: Any) -> Any:
    size = out.load(WORD, _head(out, kind, row, layout.LENGTH))
    size.set_metadata("range", out.within(range(_MAX_BYTES)))
    return size


def item_place(out: "IRBuilder", kind: HeapObject, row: Any, index: Any) -> Any:
    items = out.load(POINTER, _head(out, kind, row, layout.ITEMS))
    return layout.region(out.offset(llvm(kind.cell[ITEM]), items, index), "an item of a list")


def new_row(out: "IRBuilder", kind: HeapObject) -> Any:
    """Each place that makes lists of numbers has a spare one in the context, on the stack.

    The context holds a reference to it, so it is never freed, and is used again once no other is
    left. Most lists are gone before their place is reached again, and so allocate nothing.
    """

    def allocated() -> Any:
        row = allocate(out, size_of(out, body(kind)))
        _make_empty(out, kind, row, layout.FIRST_ROOM)
        return row

    if kind.cell in (k.cell for k in kinds.reachable(kind.cell[ITEM]) if isinstance(k, HeapObject)):
        count_nested(out)
    if layout.owners(kind.cell[ITEM]) or out.unit.context_size > _SPARE_WORDS:
        return allocated()
    index = out.unit.reserve(layout.FIRST_ITEMS + _SPARE_ROOM * _words(llvm(kind.cell[ITEM])))
    out.unit.spares.append((index, kind))
    count = out.load(WORD, spare := _count(out, context_word(out, index)))

    def reused() -> Any:
        with out.b.if_then(out.b.icmp_unsigned("==", count, WORD(0)), likely=False):
            _make_empty(out, kind, spare, _SPARE_ROOM)
        out.b.store(WORD(2), spare)
        return spare

    is_free = out.native("llvm.expect.i1", BIT, out.b.icmp_unsigned("<=", count, WORD(1)), BIT(1))
    row = out.choose(is_free, reused, allocated, kind)
    out.b.store(WORD(0), _head(out, kind, row, layout.LENGTH))  # here, where LLVM can follow it
    return row


def count_nested(out: "IRBuilder") -> None:
    """What can hold its like is freed by recursion, which must not run out of stack."""
    made = out.b.add(out.load(WORD, place := context_word(out, NESTED)), WORD(1))
    out.b.store(made, place)
    is_too_deep = out.b.icmp_signed(">", made, WORD(_MAX_NESTED))
    out.fail(is_too_deep, None, "it nests very many lists or generators")


def _words(llvm_type: Any) -> int:
    """At least as many as a value takes."""
    return sum(map(_words, llvm_type.elements)) if hasattr(llvm_type, "elements") else 1


def _make_empty(out: "IRBuilder", kind: HeapObject, row: Any, room: int) -> None:
    first = out.field(body(kind), row, layout.FIRST_ITEMS)
    for index, value in enumerate((WORD(0), WORD(room), first), layout.LENGTH):
        out.b.store(value, _head(out, kind, row, index))


def free_spares(out: "IRBuilder") -> None:
    """What they took when they outgrew their room."""
    for index, kind in out.unit.spares:
        spare = context_word(out, index)
        with out.b.if_then(out.b.icmp_unsigned("!=", out.load(WORD, spare), WORD(0))):
            _free_items(out, kind, spare)


def append(out: "IRBuilder", kind: HeapObject, row: Any, item: Any, count: Any = None) -> None:
    """`item` is borrowed. A number may come with a `count` of 0 or 1."""

    def grow(out: "IRBuilder", _: Any, __: Any, row: Any) -> None:
        out.function.attributes.add("noinline")
        out.function.attributes.add("cold")
        size = length(out, kind, row)
        out.fail(out.b.icmp_signed(">", size, WORD(_MAX_ITEMS)), None, "a list grows very long")
        used = out.b.mul(size, size_of(out, llvm(kind.cell[ITEM])))
        items = allocate(out, out.b.add(out.b.mul(used, WORD(4)), WORD(8)))
        old = item_place(out, kind, row, WORD(0))
        out.native("llvm.memmove.p0.p0.i64", VOID, items, old, used, layout.BIT(0))
        _free_items(out, kind, row)
        out.b.store(items, out.field(body(kind), row, layout.ITEMS))
        out.b.store(out.b.mul(size, WORD(4)), out.field(body(kind), row, layout.ROOM))

    size, room = length(out, kind, row), out.load(WORD, _head(out, kind, row, layout.ROOM))
    with out.b.if_then(out.b.icmp_unsigned("==", size, room), likely=False):
        grower = out.helper(("grow", str(body(kind))), layout.STATUS, [POINTER] * 3, grow)
        out.invoke(grower, layout.EMPTY, row)
    out.b.store(out.hold(kind.cell[ITEM], item), item_place(out, kind, row, size))
    out.b.store(out.b.add(size, count or WORD(1)), _head(out, kind, row, layout.LENGTH))


def shrink(out: "IRBuilder", kind: HeapObject, row: Any, size: Any) -> None:
    if layout.owners(item := kind.cell[ITEM]):
        with out.count(size, length(out, kind, row)) as index:
            out.drop(item, out.load(llvm(item), item_place(out, kind, row, index)))
    out.b.store(size, _head(out, kind, row, layout.LENGTH))


def _free_items(out: "IRBuilder", kind: HeapObject, row: Any) -> None:
    items = item_place(out, kind, row, WORD(0))
    first = out.field(body(kind), row, layout.FIRST_ITEMS)
    with out.b.if_then(out.b.icmp_unsigned("!=", items, first), likely=False):
        out.native("free", VOID, items)


def attribute_places(
    out: "IRBuilder", kind: HeapObject, instance: Any, name: str
) -> tuple[Any, Any]:
    """Of the flag that says whether it is set, and of its value."""
    index = layout.FIELDS + sorted(kind.cell.fields).index(name)
    flag, value = (out.field(body(kind), instance, index, part) for part in (0, 1))
    return layout.region(flag, f"whether {name} is set"), layout.region(value, f"some {name}")


def new_instance(out: "IRBuilder", kind: HeapObject) -> Any:
    instance = allocate(out, size_of(out, body(kind)))
    for index, field in enumerate(body(kind).elements[layout.FIELDS :], layout.FIELDS):
        out.b.store(zero(field), out.field(body(kind), instance, index))
    inside = [part for field in kind.cell.fields.values() for part in kinds.reachable(field)]
    if any(isinstance(k, HeapObject) and (k == kind or k.cls is Iterator) for k in inside):
        out.unit.has_cycles, head = True, context_word(out, CYCLIC)
        out.b.store(WORD(2), instance)
        out.b.store(out.load(POINTER, head), out.field(body(kind), instance, layout.LINK))
        out.b.store(_clearer(out, kind), out.field(body(kind), instance, layout.CLEAR))
        out.b.store(instance, head)
    return instance


def _clearer(out: "IRBuilder", kind: HeapObject) -> Any:
    def write(out: "IRBuilder", instance: Any) -> None:
        for name, field in kind.cell.fields.items():
            out.clear(field, attribute_places(out, kind, instance, name)[1])

    return out.helper(("clear", kind), VOID, [POINTER], write)


def sweep(out: "IRBuilder") -> None:
    """Empty all instances that can form a cycle, and only then free them."""
    header, place = layout.struct(WORD, POINTER, POINTER), out.alloca(POINTER)
    for is_freeing in (False, True):
        out.b.store(out.load(POINTER, context_word(out, CYCLIC)), place)
        head, turn, end = (out.function.append_basic_block() for _ in range(3))
        out.b.branch(head)
        out.b.position_at_end(head)
        out.b.cbranch(out.b.icmp_unsigned("!=", instance := out.b.load(place), NULL), turn, end)
        out.b.position_at_end(turn)
        out.b.store(out.load(POINTER, out.field(header, instance, layout.LINK)), place)
        if is_freeing:
            out.native("free", VOID, instance)
        else:
            clear = out.load(POINTER, out.field(header, instance, layout.CLEAR))
            call_pointer(out, clear, VOID, instance)
        out.b.branch(head)
        out.b.position_at_end(end)
