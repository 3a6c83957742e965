"""Lists in memory: where a new one lies, and how it grows."""

from typing import TYPE_CHECKING, Any

from simkit.jit.compiler import heap, kinds, layout
from simkit.jit.compiler.heap import VOID
from simkit.jit.compiler.kinds import ITEM, HeapObject
from simkit.jit.compiler.layout import BIT, NULL, POINTER, WORD, body, llvm

if TYPE_CHECKING:
    from simkit.jit.compiler.ir_builder import IRBuilder

READ, REWRITTEN = "read", "rewritten"
"""Fields of a list's cell: whether any code reads an item, or does more to it than append."""
WORDS_OF_BITS = "one word of bits", "two words of bits"
"""And whether any wants its `bits`."""

_ROOM = 128  # words for the items of a list on the stack
_SPARE_WORDS = 12_288  # for all spare lists
_MAX_ITEMS = 10_000_000
_LINE = 64  # bytes; a vector that straddles two pages is very slow to store


def region(out: "IRBuilder", kind: HeapObject) -> str:
    """Lists that never meet in one variable are never the same."""
    return out.unit.cells.setdefault(id(kind.cell.root), f"list {len(out.unit.cells)}")


def _head(out: "IRBuilder", kind: HeapObject, row: Any, part: int) -> Any:
    return layout.region(out.field(body(kind), row, part), region(out, kind), f"part {part}")


def length(out: "IRBuilder", kind: HeapObject, row: Any) -> Any:
    size = out.load(WORD, _head(out, kind, row, layout.LENGTH))
    size.set_metadata("range", out.within(range(heap.MAX_BYTES)))
    return size


def item_place(out: "IRBuilder", kind: HeapObject, row: Any, index: Any) -> Any:
    items = out.load(POINTER, _head(out, kind, row, layout.ITEMS))
    return layout.region(out.offset(llvm(kind.cell[ITEM]), items, index), region(out, kind), "item")


def new_row(out: "IRBuilder", kind: HeapObject) -> Any:
    row = out.home(kind) if layout.is_framed(kind) else _counted(out, kind)
    # After the ways to get a list have met, so that LLVM can follow these values.
    for part in (layout.LENGTH, *_bit_parts(kind)):
        out.b.store(WORD(0), _head(out, kind, row, part))
    return row


def in_frame(out: "IRBuilder", kind: HeapObject) -> Any:
    """A list on this function's stack; see `homes`. Its head lies apart, to become registers."""
    room = layout.FIRST_ROOM if out.may_recurse else _room(kind)
    row = out.alloca(layout.struct(*body(kind).elements[: layout.FIRST_ITEMS]))
    first = out.alloca(layout.array(llvm(kind.cell[ITEM]), room))
    row.type, row.align, first.align = POINTER, _LINE, _LINE
    out.start_with(NULL, row, 8 * layout.GROWN)
    out.framed.append((kind, row))
    free_items(out, kind, row)
    _make_empty(out, kind, row, room, first)
    return row


def _counted(out: "IRBuilder", kind: HeapObject) -> Any:
    """Each place that makes lists of numbers has a spare one in the context, on the stack.

    The context holds a reference to it, so it is never freed, and is used again once no other is
    left. Most lists are gone before their place is reached again, and so allocate nothing.
    """

    def emptied(row: Any, room: int) -> Any:
        _make_empty(out, kind, row, room, out.field(body(kind), row, layout.FIRST_ITEMS))
        return row

    def allocated() -> Any:
        return emptied(heap.allocate(out, heap.size_of(out, body(kind))), layout.FIRST_ROOM)

    if kind.cell in (k.cell for k in kinds.reachable(kind.cell[ITEM]) if isinstance(k, HeapObject)):
        heap.count_nested(out)
    if layout.owners(kind.cell[ITEM]) or out.unit.context_size > _SPARE_WORDS:
        return allocated()
    index = out.unit.reserve(layout.FIRST_ITEMS + _room(kind) * _words(llvm(kind.cell[ITEM])))
    out.unit.spares.append((index, kind))
    count = out.load(WORD, spare := heap.count_place(out, heap.context_word(out, index)))

    def reused() -> Any:
        with out.b.if_then(out.b.icmp_unsigned("==", count, WORD(0)), likely=False):
            emptied(spare, _room(kind))
        out.b.store(WORD(2), spare)
        return spare

    is_free = out.native("llvm.expect.i1", BIT, out.b.icmp_unsigned("<=", count, WORD(1)), BIT(1))
    return out.choose(is_free, reused, allocated, kind)


def _room(kind: HeapObject) -> int:
    return max(_ROOM // max(_words(llvm(kind.cell[ITEM])), 1), layout.FIRST_ROOM)


def _words(llvm_type: Any) -> int:
    """At least as many as a value takes."""
    return sum(map(_words, llvm_type.elements)) if hasattr(llvm_type, "elements") else 1


def _make_empty(out: "IRBuilder", kind: HeapObject, row: Any, room: int, first: Any) -> None:
    first.type = POINTER
    for index, value in enumerate((WORD(0), WORD(room), first, NULL), layout.LENGTH):
        out.b.store(value, _head(out, kind, row, index))


def can_keep_bits(kind: HeapObject) -> bool:
    """Whether such lists can keep the set of their items as they grow, which saves a loop later."""
    is_whole = kind.cell[ITEM] in (kinds.INT, kinds.NEVER)
    return is_whole and not kind.frozen and REWRITTEN not in kind.cell.fields


def _bit_parts(kind: HeapObject) -> tuple[int, ...]:
    one, two = (name in kind.cell.fields for name in WORDS_OF_BITS)
    parts = layout.STRAY_BITS, layout.LOW_BITS, layout.HIGH_BITS
    return parts[: 2 + two] if (one or two) and can_keep_bits(kind) else ()


def bits(out: "IRBuilder", kind: HeapObject, row: Any) -> list[Any]:
    """All items or-ed, to show any that has no bit, and then the words with the bit of each."""
    return [out.load(WORD, _head(out, kind, row, part)) for part in _bit_parts(kind)]


def _add_bit(out: "IRBuilder", kind: HeapObject, row: Any, item: Any, count: Any) -> None:
    b, parts = out.b, _bit_parts(kind)
    added = [b.and_(item, b.neg(count)), bit := b.shl(count, b.and_(item, WORD(63)))]
    if layout.HIGH_BITS in parts:
        is_high = b.icmp_unsigned(">", item, WORD(63))
        added[1:] = b.select(is_high, WORD(0), bit), b.select(is_high, bit, WORD(0))
    for part, before, more in zip(parts, bits(out, kind, row), added, strict=True):
        b.store(b.or_(before, more), _head(out, kind, row, part))


def append(out: "IRBuilder", kind: HeapObject, row: Any, item: Any, count: Any = None) -> None:
    """`item` is borrowed. A number may come with a `count` of 0 or 1."""
    size, count = length(out, kind, row), count or WORD(1)
    if READ in kind.cell.fields or layout.owners(kind.cell[ITEM]):
        _make_room(out, kind, row, size)
        out.b.store(out.hold(kind.cell[ITEM], item), item_place(out, kind, row, size))
    if _bit_parts(kind):
        _add_bit(out, kind, row, item, count)
    out.b.store(out.b.add(size, count, flags=["nsw", "nuw"]), _head(out, kind, row, layout.LENGTH))


def _make_room(out: "IRBuilder", kind: HeapObject, row: Any, size: Any) -> None:
    """No call is given the list's head, which could otherwise not stay in registers."""
    b, parts = out.b, (layout.ROOM, layout.ITEMS, layout.GROWN)
    room, items, grown = (_head(out, kind, row, part) for part in parts)
    (limit := out.load(WORD, room)).set_metadata(
        "range", out.within(range(layout.FIRST_ROOM, heap.MAX_BYTES))
    )
    with b.if_then(b.icmp_unsigned("==", size, limit), likely=False):
        mover = out.helper(("grow",), POINTER, [POINTER, POINTER, WORD, WORD], _move)
        given = (out.load(POINTER, items), out.load(POINTER, grown), size)
        new = b.call(mover, [*given, heap.size_of(out, llvm(kind.cell[ITEM]))])
        b.tagged(new, [region(out, kind), "item"])
        out.fail(b.icmp_unsigned("==", new, NULL), None, "a list grows very long")
        for value, place in (b.mul(size, WORD(4)), room), (new, items), (new, grown):
            b.store(value, place)


def _move(out: "IRBuilder", items: Any, grown: Any, size: Any, width: Any) -> None:
    """To a block with four times the room, if there can be one."""
    b = out.b
    out.function.attributes.add("noinline")
    out.function.attributes.add("cold")
    with b.if_then(b.icmp_signed("<=", size, WORD(_MAX_ITEMS))):
        used = b.mul(size, width)
        new = out.native("malloc", POINTER, b.add(b.mul(used, WORD(4)), WORD(8)))
        with b.if_then(b.icmp_unsigned("!=", new, NULL)):
            out.native("llvm.memmove.p0.p0.i64", VOID, new, items, used, BIT(0))
            out.native("free", VOID, grown)
            b.ret(new)


def shrink(out: "IRBuilder", kind: HeapObject, row: Any, size: Any) -> None:
    if layout.owners(item := kind.cell[ITEM]):
        with out.count(size, length(out, kind, row)) as index:
            out.drop(item, out.load(llvm(item), item_place(out, kind, row, index)))
    out.b.store(size, _head(out, kind, row, layout.LENGTH))


def free_items(out: "IRBuilder", kind: HeapObject, row: Any) -> None:
    """What a list took when it outgrew its first room."""
    grown = out.load(POINTER, _head(out, kind, row, layout.GROWN))
    with out.b.if_then(out.b.icmp_unsigned("!=", grown, NULL), likely=False):
        out.b.tagged(out.native("free", VOID, grown), [region(out, kind), "item"])


def free_spares(out: "IRBuilder") -> None:
    for index, kind in out.unit.spares:
        spare = heap.context_word(out, index)
        with out.b.if_then(out.b.icmp_unsigned("!=", out.load(WORD, spare), WORD(0))):
            free_items(out, kind, spare)
