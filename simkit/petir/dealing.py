"""Deals the hands, and imagines the hidden ones."""

import math
from typing import Any

import numpy as np
from numba import njit

from simkit.jit.backend import cached
from simkit.jit.primitives import popcount
from simkit.jit.rng import Rng
from simkit.jit.streams import draw, next_below
from simkit.jit.struct import Ints
from simkit.petir.deck import TRICKS, count

_MOST_UNSEEN = 3 * TRICKS
_ALL = 1 << 62  # more than there are deals
_SIZES = range(_MOST_UNSEEN + 1)
_CHOOSE = np.array([[math.comb(n, k) for k in _SIZES] for n in _SIZES], np.int64)


@cached
@njit
def deal_hands(deck: int, size: int, stream: Ints) -> tuple[int, int, int, int]:
    """Three hands from a deck of `size` cards, and what is left."""
    first = draw(deck, size, TRICKS, stream)
    second = draw(deck ^ first, size - TRICKS, TRICKS, stream)
    third = draw(deck ^ first ^ second, size - 2 * TRICKS, TRICKS, stream)
    return first, second, third, deck ^ first ^ second ^ third


def deal_unseen(state: Any, rng: Rng) -> None:
    """Give a state hands that fit what its seat to move knows."""
    players, unseen, played = state.players, state.unseen, state.played
    a, b, c = (state.seat + 1) % players, (state.seat + 2) % players, (state.seat + 3) % players
    may_a, may_b = unseen & ~state.voids[a], unseen & ~state.voids[b]
    may_c = unseen & ~state.voids[c] if players == 4 else 0
    size_a, size_b = TRICKS - count(played[a]), TRICKS - count(played[b])
    hand_a, hand_b = _imagine_hands(may_a, may_b, may_c, size_a, size_b, rng._raw)
    state._dealt[c] = unseen & ~(hand_a | hand_b) | played[c]  # with three, c is the viewer
    state._dealt[a], state._dealt[b] = hand_a | played[a], hand_b | played[b]
    state._dealt[state.seat] = state.hand | played[state.seat]


@cached
@njit
def _imagine_hands(
    may_a: int, may_b: int, may_c: int, size_a: int, size_b: int, stream: Ints
) -> tuple[int, int]:
    """The hands of A and B, given the cards that each may hold. All deals are equally likely.

    Call the opponents A, B and C. Voids sort the unseen cards into those that only one of them can
    hold, those shared by a pair (`ab`, `ac`, `bc`) and those `free` to go anywhere. Once we fix how
    each pair splits its cards, the rest follows, and the deals of that split can be counted. So we
    draw a split by its count, then its cards. Nothing is ever rejected.
    """
    free = may_a & may_b & may_c
    ab, ac, bc = may_a & may_b & ~free, may_a & may_c & ~free, may_b & may_c & ~free
    hand_a, hand_b = may_a & ~(may_b | may_c), may_b & ~(may_a | may_c)
    need_a, need_b = size_a - popcount(hand_a), size_b - popcount(hand_b)

    sizes = popcount(ab), popcount(ac), popcount(bc), popcount(free)
    fits = popcount(may_a | may_b | may_c) <= _MOST_UNSEEN
    total = _walk_splits(sizes, need_a, need_b, _ALL)[0] if fits else 0
    if total == 0:
        raise ValueError("no deal fits this view")
    _, a_of_ab, a_of_ac, b_of_bc = _walk_splits(sizes, need_a, need_b, next_below(stream, total))

    part = _some(ab, a_of_ab, stream)
    hand_a |= part | _some(ac, a_of_ac, stream)
    hand_b |= ab ^ part | _some(bc, b_of_bc, stream)
    hand_a |= _some(free, size_a - popcount(hand_a), stream)
    hand_b |= _some(free & ~hand_a, size_b - popcount(hand_b), stream)
    return hand_a, hand_b


@cached
@njit
def _some(cards: int, how_many: int, stream: Ints) -> int:
    return draw(cards, popcount(cards), how_many, stream)


@cached
@njit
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
