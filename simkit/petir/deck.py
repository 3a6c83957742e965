"""Cards and sets of cards.

A card is `8 * colour + number - 1`, and a set of cards is a mask with that bit set for each:

    bit  39 ... 32   31 ... 24   23 ... 16   15 ... 8   7 ... 0
         G8 ... G1   P8 ... P1   Y8 ... Y1   B8 ... B1  R8 ... R1
"""

import re

from numba import njit
from numba.extending import register_jitable

from simkit.core.text import brief
from simkit.errors import InputError
from simkit.jit.backend import cached
from simkit.jit.bits import members
from simkit.jit.primitives import popcount
from simkit.jit.rng import Rng
from simkit.jit.streams import random_member

COLOURS = ("red", "blue", "yellow", "purple", "green")
LETTERS = "RBYPG"
LIGHTNING = (4, 3, 2, 1, 1, 2, 3, 4)
"""The lightning icons on the numbers 1 to 8."""

TRICKS = 10

ONES = 0x0101010101
"""The set of all cards with the number 1."""


@cached
@njit
def number(card: int) -> int:
    """A card's number, 1 to 8."""
    return (card & 7) + 1


@cached
@njit
def colour(card: int) -> int:
    """A card's colour, 0 to 4: red, blue, yellow, purple, green."""
    return card >> 3


cards = members
"""The cards in a set, lowest first."""


@cached
@njit
def count(mask: int) -> int:
    """How many cards a set holds."""
    return popcount(mask)


@cached
@njit
def colour_mask(colour: int) -> int:
    """The set of all cards of a colour."""
    return 0xFF << 8 * (colour & 7)


@cached
@njit
def number_mask(number: int) -> int:
    """The set of all cards with a number."""
    return ONES << ((number - 1) & 7)


@register_jitable
def random_card(mask: int, rng: Rng) -> int:
    """One card of a set, each as likely as the others."""
    if mask == 0:
        raise ValueError("random_card needs a set that is not empty")
    return random_member(mask, rng._raw)


def card_name(card: int) -> str:
    """A card's short name, such as "R5"."""
    return f"{LETTERS[card >> 3]}{(card & 7) + 1}"


def card_names(mask: int) -> list[str]:
    """The names of the cards in a set."""
    return [card_name(card) for card in cards(mask)]


def parse_card(name: str) -> int:
    """The card called "R5", "r5" or "red 5"."""
    match = re.fullmatch(r"([a-z]+)[\s-]*([1-8])", name.strip().lower())
    for index, word in enumerate(COLOURS):
        if match and word.startswith(match[1]):
            return 8 * index + int(match[2]) - 1
    raise InputError(
        f"{brief(name)} is not a card. Give a colour (R, B, Y, P or G) and a number "
        "from 1 to 8, as in R5 or red 5."
    )
