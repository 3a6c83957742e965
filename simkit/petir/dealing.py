"""Imagines the hidden hands."""

import math
from typing import Any

import numpy as np

from simkit.jit.rng import Rng, draw
from simkit.petir.deck import TRICKS, count

_CHOOSE = np.array([[math.comb(n, k) for k in range(32)] for n in range(32)], np.int64)


def deal_unseen(state: Any, rng: Rng) -> None:
    """Give a state hands that fit what its seat to move knows, all such deals being equally likely.

    Call the opponents A, B and C. Voids sort the unseen cards into those that only one of them can
    hold, those shared by a pair (`ab`, `ac`, `bc`) and those `free` to go anywhere. Once we fix how
    each pair splits its cards, the rest follows, and the deals of that split can be counted. So we
    draw a split by its count, then its cards. Nothing is ever rejected.
    """
    players, unseen = state.players, state.unseen
    a, b, c = (state.seat + 1) % players, (state.seat + 2) % players, (state.seat + 3) % players
    may_a, may_b = unseen & ~state.voids[a], unseen & ~state.voids[b]
    may_c = unseen & ~state.voids[c] if players == 4 else 0
    free = may_a & may_b & may_c
    ab, ac, bc = may_a & may_b & ~free, may_a & may_c & ~free, may_b & may_c & ~free
    hand_a, hand_b = may_a & ~(may_b | may_c), may_b & ~(may_a | may_c)
    need_a = TRICKS - count(state.played[a] | hand_a)
    need_b = TRICKS - count(state.played[b] | hand_b)

    sizes = count(ab), count(ac), count(bc), count(free)
    total = _walk_splits(sizes, need_a, need_b, 1 << 62)[0]
    if total == 0:
        raise ValueError("no deal fits this view")
    _, a_of_ab, a_of_ac, b_of_bc = _walk_splits(sizes, need_a, need_b, rng.below(total))

    part = _some(ab, a_of_ab, rng)
    hand_a |= part | _some(ac, a_of_ac, rng)
    hand_b |= ab ^ part | _some(bc, b_of_bc, rng)
    hand_a |= _some(free, TRICKS - count(state.played[a] | hand_a), rng)
    hand_b |= _some(free & ~hand_a, TRICKS - count(state.played[b] | hand_b), rng)

    state._dealt[c] = unseen & ~(hand_a | hand_b) | state.played[c]  # with three, c is the viewer
    state._dealt[a], state._dealt[b] = hand_a | state.played[a], hand_b | state.played[b]
    state._dealt[state.seat] = state.hand | state.played[state.seat]


def _some(cards: int, how_many: int, rng: Rng) -> int:
    return draw(cards, count(cards), how_many, rng)


def _walk_splits(
    sizes: tuple[int, int, int, int], need_a: int, need_b: int, wanted: int
) -> tuple[int, int, int, int]:
    """Count deals split by split. Stop at the split that holds deal number `wanted`."""
    ab, ac, bc, free = sizes
    deals = 0
    for a_of_ab in range(max(0, ab - need_b), min(ab, need_a) + 1):
        for a_of_ac in range(min(ac, need_a - a_of_ab) + 1):
            for b_of_bc in range(min(bc, need_b - (ab - a_of_ab)) + 1):
                a_of_free = need_a - a_of_ab - a_of_ac
                b_of_free = need_b - (ab - a_of_ab) - b_of_bc
                if a_of_free + b_of_free <= free:
                    shared = _CHOOSE[ab, a_of_ab] * _CHOOSE[ac, a_of_ac] * _CHOOSE[bc, b_of_bc]
                    deals += (
                        shared * _CHOOSE[free, a_of_free] * _CHOOSE[free - a_of_free, b_of_free]
                    )
                    if deals > wanted:
                        return deals, a_of_ab, a_of_ac, b_of_bc
    return deals, 0, 0, 0
