"""A digest of what the seat to move sees, by which a search knows a position again."""

from typing import Any

from simkit.game.card_state import blocks
from simkit.game.cards.card import KIND
from simkit.game.ledger import HEARD, IS_BAG, MOVE, SEERS
from simkit.jit.digests import mixed
from simkit.jit.primitives import times

UNCHECKED = True

_EVERYONE = (1 << 8) - 1


def sight(state: Any) -> int:
    """Once the legal moves are known. The order of the cards in a hand does not count."""
    digest = state._header_sight_()
    if not hasattr(state, "_words_"):  # a packaged game, which declares nothing
        return digest
    words, regions, seat = state._words_, state._regions_, state.seat
    for row in range(len(regions)):
        start, size, seers = regions[row, 0], regions[row, 1], regions[row, 2]
        is_seen, is_hand = seers >> seat & 1, not size and seers != _EVERYONE
        if not size:  # a pile, whose first word is its length
            digest, start, size = mixed(digest, words[start]), start + 1, words[start]
        for place in range(start, start + size * is_seen):
            digest = _with(digest, words[place], is_hand)
    return _with_cards(digest, state) if state._has_blocks_ else digest


def _with(digest: int, value: int, is_unordered: bool) -> int:
    return times(mixed(1, value), 1, digest) if is_unordered else mixed(digest, value)


def _with_cards(digest: int, state: Any) -> int:
    digest = mixed(digest, state._glimpses_[state.seat])
    for slot in range(state._offered_):
        size = blocks.length(state, block := state._bound_[slot])
        digest, is_hand = mixed(digest, size), state._blocks_[block, IS_BAG] != 0
        for index in range(size * (state._blocks_[block, SEERS] >> state.seat & 1)):
            digest = _with(digest, blocks.cell_at(state, block, index) & KIND, is_hand)
    for row in range(state._cursor_ if state._asks_ else 0):
        if state._answers_[row, HEARD] >> state.seat & 1:
            digest = mixed(digest, state._answers_[row, MOVE])
    return digest
