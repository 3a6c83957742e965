"""Whom the lightning strikes."""

from typing import Any

import numpy as np
from numba import njit, types
from numba.extending import overload, register_jitable
from numpy.typing import ArrayLike, NDArray

from simkit.errors import InputError
from simkit.jit.backend import cached

_SHAPES = "judge needs tricks of shape (n, 3) or (n, 4) and one disc or n of them"
_RANGES = "judge needs cards from 0 to 39 and discs from 1 to 8."


@cached
@njit
def strike_order(number: int, disc: int) -> int:
    """How early a number is struck, from 1: the closest first, and at equal distance the lower.

    With the disc on 5, the numbers 5, 4, 6, 3, 7, 2, 8, 1 have the orders 1 to 8.
    """
    gap = np.int64(number) - np.int64(disc)
    return int(2 * abs(gap) + (gap >= 0))


ORDERS = np.array([[strike_order.py_func(n, disc) for n in range(8)] for disc in range(8)])
"""By disc and number, both from 0."""
_PACKED = (ORDERS << 8 * np.arange(8)).sum(axis=1)  # by disc, a byte for each number


@cached
@njit
def card_order(card: int, disc: int) -> int:
    """The `strike_order` of a card's number."""
    return int(_PACKED[(disc - 1) & 7] >> 8 * (card & 7) & 15)


@cached
@njit
def strike_key(order: int, card: int, position: int) -> int:
    """The lowest key in a trick is struck. At equal order that is the later card.

    | order | 3 - position (2 bits) | card (6 bits) |
    """
    return order << 8 | (3 - position) << 6 | card


def key_position(key: int) -> int:
    return 3 - (key >> 6 & 3)


@register_jitable(inline="always")
def _judge_rows(cards: np.ndarray, discs: np.ndarray, struck: np.ndarray, players: int) -> bool:
    """No value needs more than a byte, which lets the CPU judge 32 tricks with one instruction."""
    wrong = False
    for trick in range(len(discs)):
        disc, nearest = discs[trick], np.uint8(127)
        wrong |= (disc < 1) | (disc > 8)
        for position in range(players):
            card = cards[np.uint64(trick * players + position)]
            wrong |= (card < 0) | (card > 39)
            twice = 2 * ((np.int8(card) & 7) + 1 - np.int8(disc))
            order = max(np.int8(twice + 1), np.int8(-twice))  # `strike_order`, on bytes
            nearest = min(nearest, np.uint8(order << 2 | 3 - position))
        struck[trick] = 3 - (nearest & 3)
    return wrong


@cached
@njit(nogil=True)
def _judge_all(cards: np.ndarray, discs: np.ndarray, struck: np.ndarray, players: int) -> bool:
    """Returns whether any card or disc was out of range. Each count gets its own unrolled loop."""
    if players == 4:
        return _judge_rows(cards, discs, struck, 4)
    return _judge_rows(cards, discs, struck, 3)


def judge(tricks: ArrayLike, discs: ArrayLike) -> NDArray[np.int8]:
    """For each trick, the position (0 for the lead) of the card that lightning strikes.

    `tricks` has a row of 3 or 4 cards for each trick, in the order played. `discs` is the disc's
    position, 1 to 8, for each trick or for all. Arrays of `int8` are the fastest.

    >>> judge([[parse_card(name) for name in ("R6", "R4", "B4", "R8")]], 5)
    array([2], dtype=int8)
    """
    cards, places = np.asarray(tricks), np.asarray(discs)
    if cards.ndim != 2 or cards.shape[1] not in (3, 4) or places.shape not in ((), cards.shape[:1]):
        raise InputError(f"{_SHAPES}, not the shapes {cards.shape} and {places.shape}.")
    struck = np.empty(len(cards), np.int8)
    places = np.broadcast_to(places, struck.shape)
    if _judge_all(_native(cards).ravel(), _native(places), struck, cards.shape[1]):
        raise InputError(_RANGES)
    return struck


def _native(array: np.ndarray) -> np.ndarray:
    if array.dtype.kind not in "iu":
        raise InputError(f"judge needs whole numbers, not {array.dtype}.")
    return np.ascontiguousarray(array, array.dtype.newbyteorder("="))


@overload(judge, strict=False)
def _judge_in_numba(tricks: Any, discs: np.ndarray) -> Any:
    given = (getattr(each, "dtype", each) for each in (tricks, discs))
    if getattr(tricks, "ndim", 0) != 2 or not all(isinstance(t, types.Integer) for t in given):
        return None

    def in_numba(tricks: Any, discs: np.ndarray) -> Any:
        count, players = tricks.shape
        places = np.asarray(discs)
        if players not in (3, 4) or places.ndim > 1 or (places.ndim and places.size != count):
            raise InputError(_SHAPES)
        struck = np.empty(count, np.int8)
        if _judge_all(tricks.ravel(), np.broadcast_to(places, (count,)).copy(), struck, players):
            raise InputError(_RANGES)
        return struck

    return in_numba
