"""Whom the lightning strikes."""

import operator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from simkit.errors import InputError
from simkit.jit.kernel import Constant, Kernel
from simkit.jit.primitives import lesser_byte, select
from simkit.petir.deck import number

LONG_LOOPS = True


def strike_order(number: int, disc: int) -> int:
    """How early a number is struck, from 1: the closest first, and at equal distance the lower.

    With the disc on 5, the numbers 5, 4, 6, 3, 7, 2, 8, 1 have the orders 1 to 8.
    """
    twice = 2 * (number - disc)
    return select(number >= disc, twice + 1, -twice)


# By disc, from 0: the eight numbers' strike orders, a byte each.
_ORDERS = np.array([sum(strike_order(n + 1, d + 1) << 8 * n for n in range(8)) for d in range(8)])


def card_order(card: int, disc: int) -> int:
    """The `strike_order` of a card's number."""
    return int(_ORDERS[(disc - 1) & 7] >> 8 * (card & 7) & 15)


def strike_key(order: int, card: int, position: int) -> int:
    """The lowest key in a trick is struck. At equal order that is the later card.

    | order | 3 - position (2 bits) | card (6 bits) |
    """
    return operator.index(order) << 8 | (3 - position) << 6 | card


def key_position(key: int) -> int:
    return 3 - (key >> 6 & 3)


def _judge_all(cards: Any, discs: Any, struck: Any, players: int) -> int:
    """Returns whether any card or disc was out of range.

    No value needs more than a byte, which lets the CPU judge 32 tricks with one instruction.
    """
    wrong = False
    for trick in range(len(discs)):
        disc, nearest = discs[trick], 127
        wrong |= (disc < 1) | (disc > 8)
        for position in range(players):
            card = cards[trick * players + position]
            wrong |= (card < 0) | (card > 39)
            order = strike_order(number(card), disc & 15)
            nearest = lesser_byte(nearest, order << 2 | 3 - position)
        struck[trick] = 3 - (nearest & 3)
    return 1 if wrong else 0


_KERNEL = Kernel(_judge_all, "the lightning judgment")


def judge(tricks: ArrayLike, discs: ArrayLike) -> NDArray[np.int8]:
    """For each trick, the position (0 for the lead) of the card that lightning strikes.

    `tricks` has a row of 3 or 4 cards for each trick, in the order played. `discs` is the disc's
    position, 1 to 8, for each trick or for all. Arrays of `int8` are the fastest.

    >>> judge([[parse_card(name) for name in ("R6", "R4", "B4", "R8")]], 5)
    array([2], dtype=int8)
    """
    cards, places = np.asarray(tricks), np.asarray(discs)
    if cards.ndim != 2 or cards.shape[1] not in (3, 4) or places.shape not in ((), cards.shape[:1]):
        raise InputError(
            "judge needs tricks of shape (n, 3) or (n, 4) and one disc or n of them, "
            f"not the shapes {cards.shape} and {places.shape}."
        )
    struck = np.empty(len(cards), np.int8)
    places = np.broadcast_to(places, struck.shape)
    if _KERNEL(_native(cards).ravel(), _native(places), struck, Constant(cards.shape[1])):
        raise InputError("judge needs cards from 0 to 39 and discs from 1 to 8.")
    return struck


def _native(array: np.ndarray) -> np.ndarray:
    if array.dtype.kind not in "iu":
        raise InputError(f"judge needs whole numbers, not {array.dtype}.")
    return np.ascontiguousarray(array, array.dtype.newbyteorder("="))
