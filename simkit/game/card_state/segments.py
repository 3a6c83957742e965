"""How much room a game's segments get, and how they are when a game starts."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from simkit.game import ledger
from simkit.game.card_state import blocks
from simkit.game.knowledge import pools, tokens
from simkit.game.ledger import ANSWERS, BLOCKS, CELLS, MAX_ANSWERS, SEGMENTS, SNAPSHOT, Ledger
from simkit.jit.struct import Field

_PUBLIC_REGIONS = 3  # the scores, the round, and whose turn it is
_ALIASES = "used request is_tracked is_guided shuffles newest shown named is_unsure".split()


class Sizes(NamedTuple):
    capacities: Sequence[int]
    """Of the slots that are not spare."""
    slots: int
    regions: int
    seats: int
    capacity: int
    """Of a pile that declares none; 0 if there are no piles."""
    asks: bool

    def shapes(self, head: int) -> list[tuple[int, int]]:
        """By segment, its rows and columns."""
        most = max([self.capacity, *self.capacities])
        spare = blocks.SPARE + blocks.LINGERING if most else 0
        cells = sum(self.capacities) + 3 * most + 2
        found = [
            (self.slots + 1 + spare, len(ledger.BLOCK_COLUMNS)),
            (cells, 1),
            (2 * self.capacity + 1, tokens.SYMBOLS + self.seats + 1),
            (self.capacity + 1, len(pools.POOL_COLUMNS)),
            (2 * self.capacity * (self.seats + 1) + 1, len(pools.ENTRY_COLUMNS)),
            (MAX_ANSWERS if self.asks else 1, len(ledger.ANSWER_COLUMNS)),
            (self.capacity * (self.seats + 1) + 1, len(pools.PIN_COLUMNS)),
        ]
        saved = (
            head
            + SEGMENTS
            + 4 * (self.slots + 1 + blocks.LINGERING)
            + cells // 2
            + (self.seats + 4) * self.capacity
        )
        return [*found, (saved if self.asks else 1, 2)]


def _table(shape: tuple[int, ...], take: Callable[[int], int]) -> Field:
    field = Field(np.int32, shape)
    return replace(field, offset=take(field.size))


def fixed_fields(sizes: Sizes, take: Callable[[int], int]) -> dict[str, Any]:
    start = take(Ledger._size)
    found: dict[str, Any] = {"_ledger_": start}
    for name in _ALIASES:
        found[f"_{name}_"] = replace(
            Ledger._fields[name], offset=start + Ledger._fields[name].offset
        )
    found["_slot_table_"] = _table((sizes.slots + 1, ledger.SLOT_COLUMNS), take)
    return found | {"_regions_": _table((sizes.regions + _PUBLIC_REGIONS, 3), take)}


def segment_fields(sizes: Sizes, head: int, take: Callable[[int], int]) -> dict[str, Any]:
    shapes = sizes.shapes(head)
    made = [_table(shape, take) for shape in shapes]
    rows = [
        (field.offset, columns, rows) for field, (rows, columns) in zip(made, shapes, strict=True)
    ]
    cells = replace(made[CELLS], shape=made[CELLS].shape[:1])
    found = {"_blocks_": made[BLOCKS], "_cells_": cells, "_answers_": made[ANSWERS]}
    return found | {"_segments_": np.array(rows), "_snapshot_": made[SNAPSHOT]}


def set_up(state: Any, sizes: Sizes, capacities: Sequence[int], in_use: Sequence[bool]) -> None:
    """Of a new state, given the capacity of each slot. Who sees what is still to be filled in."""
    book, fields = Ledger(state._raw[state._ledger_ :]), state._fields
    book.starts[:SEGMENTS], book.columns[:SEGMENTS], book.rooms[:SEGMENTS] = state._segments_.T
    for which, name in enumerate(("_slot_table_", "_bound_", "_regions_"), SEGMENTS):
        book.starts[which] = fields[name].offset
        book.rooms[which], book.columns[which] = (*fields[name].shape, 1)[:2]
    book.offset, book.viewers = state._ledger_, state.players + 1
    book.legal, book.legal_words = fields["_legal_"].offset, state._legal_words_
    count, most = sizes.slots + 1, max([sizes.capacity, *sizes.capacities])
    state._bound_[:] = state._blocks_[:count, ledger.SLOT] = np.arange(count)
    for table in state._blocks_, state._slot_table_:
        table[:count, ledger.CAPACITY] = *capacities, most
    rooms = np.minimum([*capacities, 0], blocks.FIRST_ROOM) * np.array([*in_use, False])
    state._blocks_[:count, ledger.ROOM], book.used[CELLS] = rooms, rooms.sum()
    state._blocks_[:count, ledger.START] = rooms.cumsum() - rooms
    book.used[BLOCKS], book.used[ledger.TOKENS] = count, 1
