"""The lists of cards in a state. They share one run of cells, and grow as they need.

A pile's name is bound to a block as a variable is to a list. So an assignment copies nothing, and a
local variable keeps its cards, even across a question. When the turn is over, `settle` gives each
name the block of its own number again, and drops the others.
"""

from simkit.game.card_state.state import CardState
from simkit.game.errors import RuleError
from simkit.game.knowledge import requests
from simkit.game.ledger import (
    BLOCK_COLUMNS,
    BLOCKS,
    CAPACITY,
    CELLS,
    IS_BAG,
    IS_UNMIXED,
    LENGTH,
    ROOM,
    SEERS,
    SLOT,
    START,
)
from simkit.game.pile_assignment import require_unchanged
from simkit.jit.scratch import is_compiled

UNCHECKED = True
SELDOM = "grow", "_compact", "_renumber", "offer"

SPARE = 1000
"""Lists that one turn may assign to piles."""
LINGERING = 16
"""Blocks that no name needs any more, and that may wait to be dropped."""
FIRST_ROOM = 24


def say(state: CardState, block: int, words: str) -> str:
    """For an error. `words` has a place for the pile's name, and one for its capacity."""
    if is_compiled():
        return ""
    name = state._slot_names_[state._blocks_[block, SLOT]]
    return words.format(name=name, capacity=state._blocks_[block, CAPACITY])


def _compact(state: CardState, slack: int) -> None:
    blocks, cells, kept = state._blocks_, state._cells_, [0] * 0
    for block in range(state._used_[BLOCKS]):
        for index in range(blocks[block, LENGTH]):
            kept.append(cells[blocks[block, START] + index])
    if len(kept) + slack * state._used_[BLOCKS] > len(cells):
        slack = 0
    top = done = 0
    for block in range(state._used_[BLOCKS]):
        size = blocks[block, LENGTH]
        blocks[block, START], blocks[block, ROOM] = top, min(size + slack, blocks[block, CAPACITY])
        for index in range(size):
            cells[top + index] = kept[done + index]
        top, done = top + blocks[block, ROOM], done + size
    state._used_[CELLS] = top


def grow(state: CardState, block: int) -> None:
    blocks, cells = state._blocks_, state._cells_
    if (size := blocks[block, LENGTH]) >= blocks[block, CAPACITY]:
        raise IndexError(say(state, block, "the pile '{name}' is full: its capacity is {capacity}"))
    room = min(max(FIRST_ROOM, 2 * size), blocks[block, CAPACITY])
    if state._used_[CELLS] + room > len(cells):
        _compact(state, 0)
    if (top := state._used_[CELLS]) + room > len(cells):
        raise RuleError("one turn assigns more cards to piles than there is room for")
    for index in range(size):
        cells[top + index] = cells[blocks[block, START] + index]
    blocks[block, START], blocks[block, ROOM], state._used_[CELLS] = top, room, top + room


def push(state: CardState, block: int, cell: int) -> None:
    """Unnoticed by `knowledge`."""
    blocks = state._blocks_
    if (size := blocks[block, LENGTH]) >= blocks[block, ROOM]:
        grow(state, block)
    state._cells_[blocks[block, START] + size], blocks[block, LENGTH] = cell, size + 1


def put(state: CardState, block: int, cell: int) -> None:
    if state._is_tracked_:
        cell = max(requests.send(state, requests.PUT, block, cell), cell)
    push(state, block, cell)


def put_all(state: CardState, block: int, source: int) -> None:
    blocks, cells, count = state._blocks_, state._cells_, length(state, source)
    if state._is_tracked_ or blocks[block, LENGTH] + count > blocks[block, ROOM]:
        for index in range(count):
            put(state, block, cell_at(state, source, index))
        return
    first, end = blocks[source, START], blocks[block, START] + blocks[block, LENGTH]
    for index in range(count):
        cells[end + index] = cells[first + index]
    blocks[block, LENGTH] += count


def cell_at(state: CardState, block: int, index: int) -> int:
    return int(state._cells_[state._blocks_[block, START] + index])


def length(state: CardState, block: int) -> int:
    return int(state._blocks_[block, LENGTH])


def delete(state: CardState, block: int, index: int) -> None:
    cells, first, last = state._cells_, state._blocks_[block, START], length(state, block) - 1
    for later in range(first + index, first + last):
        cells[later] = cells[later + 1]
    state._blocks_[block, LENGTH] = last


def offer(state: CardState, cell: int) -> None:
    """Add a card to those that the next request is about."""
    push(state, state._offered_, cell)


def clear_offer(state: CardState) -> None:
    state._blocks_[state._offered_, LENGTH] = 0


def _name(state: CardState, block: int, slot: int) -> None:
    for column in SEERS, IS_BAG, CAPACITY:
        state._blocks_[block, column] = state._slot_table_[slot, column]
    state._blocks_[block, SLOT] = slot


def add(state: CardState, slot: int) -> int:
    """An empty block that is fit for a slot, but not yet bound to it."""
    if (block := state._used_[BLOCKS]) == len(state._blocks_):
        raise RuleError("one turn assigns more than {:,} lists to piles; use pile[:] =", SPARE)
    state._used_[BLOCKS], state._is_rebound_ = block + 1, True
    for column in START, LENGTH, ROOM, IS_UNMIXED:
        state._blocks_[block, column] = 0
    _name(state, block, slot)
    return int(block)


def bind(state: CardState, slot: int, block: int) -> None:
    blocks = state._blocks_
    state._bound_[slot], state._is_rebound_ = block, True
    if blocks[block, SLOT] != slot:
        if state._is_tracked_:
            requests.send(state, requests.TIDY, block)
        _name(state, block, slot)
        if blocks[block, LENGTH] > blocks[block, CAPACITY]:
            raise IndexError(say(state, block, "the pile '{name}' holds at most {capacity}"))
        blocks[block, ROOM] = min(blocks[block, ROOM], blocks[block, CAPACITY])
        if state._is_tracked_:
            requests.send(state, requests.REBOUND, block)


def given_lists(state: CardState) -> list[tuple[list[object], list[object], int]]:
    """Only in plain Python: those assigned to piles in this turn, with a copy and the line."""
    return vars(state).setdefault("given lists", [])


def settle(state: CardState) -> None:
    if not is_compiled():
        require_unchanged(given_lists(state))
    if state._is_rebound_ and (state._is_tracked_ or not _may_wait(state)):
        _renumber(state)
    state._is_rebound_ = False
    if state._is_tracked_:
        clear_offer(state)
        requests.send(state, requests.RENUMBER)


def _may_wait(state: CardState) -> bool:
    """Only `knowledge` needs the numbers to agree. Else it is enough that each name has its own."""
    is_sound = state._used_[BLOCKS] <= state._offered_ + LINGERING
    for slot in range(state._offered_):
        is_sound &= (state._blocks_[state._bound_[slot], SLOT] == slot) & (state._extra_[slot] == 0)
    return bool(is_sound)


def _renumber(state: CardState) -> None:
    blocks, bound, count = state._blocks_, state._bound_, state._offered_
    kept, is_taken, live = [0] * 0, [False] * state._used_[BLOCKS], 0
    for slot in range(count):
        if state._extra_[slot]:
            raise RuleError("the piles of the seats must end a turn as one for each player")
        if is_taken[block := bound[slot]]:
            shared = "two piles are left as one and the same list, '{name}'; assign list(other)"
            raise RuleError("{}", say(state, block, shared))
        is_taken[block], live = True, live + blocks[block, ROOM]
        for column in BLOCK_COLUMNS:
            kept.append(blocks[block, column])
    for slot in range(count):
        for column in BLOCK_COLUMNS:
            blocks[slot, column] = kept[slot * len(BLOCK_COLUMNS) + column]
        bound[slot] = slot
        _name(state, slot, slot)
    state._used_[BLOCKS] = count + 1
    if state._used_[CELLS] > 2 * live + 32 * FIRST_ROOM:
        _compact(state, FIRST_ROOM)
