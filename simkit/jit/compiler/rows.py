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
WORDS_OF_BITS = {words: f"{words} words of bits" for words in range(1, layout.BIT_WORDS + 1)}
"""And whether any wants its `bits`."""

_ROOM = 128  # words for the items of a list on the stack
_SPARE_WORDS = 12_288  # for all spare lists
_MAX_ITEMS, _TOO_LONG = 10_000_000, "a list grows very long"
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


def _bit_parts(kind: HeapObject) -> range:
    """It has 64, 128 or 256 bits: only then do all items or-ed show that each has its own."""
    wanted = [words for words, name in WORDS_OF_BITS.items() if name in kind.cell.fields]
    if not (wanted and can_keep_bits(kind)):
        return range(0)
    return range(layout.STRAY_BITS, layout.FIRST_BITS + 2 ** (max(wanted) - 1).bit_length())


def bits(out: "IRBuilder", kind: HeapObject, row: Any) -> list[Any]:
    """All items or-ed, to show any that has no bit, and then the words with the bit of each."""
    return [out.load(WORD, _head(out, kind, row, part)) for part in _bit_parts(kind)]


def _add_bits(out: "IRBuilder", kind: HeapObject, row: Any, added: list[Any]) -> None:
    for part, before, more in zip(_bit_parts(kind), bits(out, kind, row), added, strict=True):
        out.b.store(out.b.or_(before, more), _head(out, kind, row, part))


def _bits_of_item(out: "IRBuilder", item: Any, count: Any, words: int) -> list[Any]:
    b, added = out.b, [out.b.and_(item, out.b.neg(count))]
    bit = b.shl(count, b.and_(item, WORD(63)))
    for later in range(1, words):
        is_later = b.icmp_unsigned(">=", item, WORD(64 * later))
        added.append(b.select(is_later, WORD(0), bit))
        bit = b.select(is_later, bit, WORD(0))
    return [*added, bit]


def _bits_of_span(out: "IRBuilder", start: Any, count: Any, words: int) -> list[Any]:
    """Of a span that is not empty."""
    b, last = out.b, out.b.add(start, out.b.sub(count, WORD(1)))

    def below(stop: Any, word: int) -> Any:
        places = out.native("llvm.smax.i64", WORD, b.sub(stop, WORD(64 * word)), WORD(0))
        some = b.sub(b.shl(WORD(1), b.and_(places, WORD(63))), WORD(1))
        return b.select(b.icmp_signed(">", places, WORD(63)), WORD(-1), some)

    spans = (b.xor(below(start, n), below(b.add(start, count), n)) for n in range(words))
    return [b.or_(start, last), *spans]


def append(out: "IRBuilder", kind: HeapObject, row: Any, item: Any, count: Any = None) -> None:
    """`item` is borrowed. A number may come with a `count` of 0 or 1."""
    size, count = length(out, kind, row), count or WORD(1)
    if READ in kind.cell.fields or layout.owners(kind.cell[ITEM]):
        _make_room(out, kind, row, size)
        out.b.store(out.hold(kind.cell[ITEM], item), item_place(out, kind, row, size))
    if parts := _bit_parts(kind):
        _add_bits(out, kind, row, _bits_of_item(out, item, count, len(parts) - 1))
    out.b.store(out.b.add(size, count, flags=["nsw", "nuw"]), _head(out, kind, row, layout.LENGTH))


def append_span(out: "IRBuilder", kind: HeapObject, row: Any, start: Any, count: Any) -> None:
    """So many numbers from `start` on. A list that nobody reads takes them all at once."""
    b, size, item = out.b, length(out, kind, row), kind.cell[ITEM]
    if READ in kind.cell.fields or item != kinds.INT:
        with out.count(WORD(0), count) as index:
            append(out, kind, row, out.cast(b.add(start, index), kinds.INT, item))
        return
    is_long = b.icmp_signed(">", count, b.sub(WORD(_MAX_ITEMS), size))
    out.fail(is_long, None, _TOO_LONG)
    if parts := _bit_parts(kind):
        with b.if_then(b.icmp_signed(">", count, WORD(0))):
            _add_bits(out, kind, row, _bits_of_span(out, start, count, len(parts) - 1))
    b.store(b.add(size, count, flags=["nsw", "nuw"]), _head(out, kind, row, layout.LENGTH))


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
        out.fail(b.icmp_unsigned("==", new, NULL), None, _TOO_LONG)
        for value, place in (b.mul(size, WORD(4)), room), (new, items), (new, grown):
            b.store(value, place)


def _move(out: "IRBuilder", items: Any, grown: Any, size: Any, width: Any) -> None:
    """To a block with four times the room, if there can be one."""
    b = out.b
    heap.set_aside(out.function)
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
        release = out.helper(("release",), VOID, [POINTER], _release)
        out.b.tagged(out.b.call(release, [grown]), [region(out, kind), "item"])


def _release(out: "IRBuilder", grown: Any) -> None:
    heap.set_aside(out.function)
    out.native("free", VOID, grown)


def free_spares(out: "IRBuilder") -> None:
    for index, kind in out.unit.spares:
        spare = heap.context_word(out, index)
        with out.b.if_then(out.b.icmp_unsigned("!=", out.load(WORD, spare), WORD(0))):
            free_items(out, kind, spare)
