"""Look-ahead cannot cheat: what the seat to move cannot see is erased before it is invented."""

from typing import Any

from simkit.jit.bits import members
from simkit.jit.primitives import wrap
from simkit.jit.rng import Rng, shuffle

NO_OWNER = -1


def forget(state: Any, rng: Rng) -> None:
    """Zero the unseen fields, and deal the unseen cards of each deck anew in the same numbers."""
    words, fields, piles = state._words_, state._unseen_fields_, state._unseen_piles_
    for row in range(len(fields)):
        start, size, owner = fields[row, 0], fields[row, 1], fields[row, 2]
        if owner != state.seat:
            for index in range(start, start + size):
                words[index] = 0
    for deck in range(state._deck_count_):
        starts = [
            int(piles[row, 0])
            for row in range(len(piles))
            if piles[row, 1] == deck and piles[row, 2] != state.seat
        ]
        cards = _in_order([words[at + 1 + index] for at in starts for index in range(words[at])])
        shuffle(cards, len(cards), rng)
        for at in starts:
            for index in range(words[at]):
                words[at + 1 + index] = cards.pop()


def _in_order(cards: list[int]) -> list[int]:
    """Most decks are distinct small numbers, which a mask sorts in one pass."""
    mask = 0
    for card in cards:
        if not 0 <= card < 64 or mask >> card & 1:
            return sorted(cards)
        mask |= wrap(1 << card)
    return [card for card in members(mask)]  # noqa: C416 (a real list, which can be shuffled)
