"""Moves. A move is a small number, and a set of moves is a mask with those bits set.

    0 to 49   plays: 10 * stack + value - 1, plus 5 if the card is a wild
    50 to 55  discards: 50 + card
    56        wait

A card is its number, 1 to 5, or 0 for a wild.
"""

from simkit.jit.bits import members
from simkit.jit.primitives import select
from simkit.jit.rng import Rng
from simkit.jit.streams import random_member

WILD = 0
FIRST_DISCARD = 50
WAIT = 56
DISCARDS = (1 << WAIT) - (1 << FIRST_DISCARD)

EACH_STACK = sum(1 << 10 * stack for stack in range(5))
"""Multiplying the ten bits of one stack by this repeats them for all stacks."""


def play(card: int, stack: int, value: int = 0) -> int:
    """The move that plays a card on a stack. A wild also needs the `value` that it stands for."""
    if card != WILD and value == 0:
        value = card
    if not (1 <= value <= 5 and 0 <= stack <= 4 and (card == WILD or card == value)):
        raise ValueError("play needs a card from 0 to 5, a stack from 0 to 4 and a wild's value")
    return 10 * stack + value - 1 + (5 if card == WILD else 0)


def discard(card: int) -> int:
    """The move that discards a card and draws another."""
    if not 0 <= card <= 5:
        raise ValueError("discard needs a card from 0 to 5")
    return FIRST_DISCARD + card


def moves(mask: int) -> list[int]:
    """The moves in a set, such as `view.plays`."""
    return members(mask)


def random_move(mask: int, rng: Rng) -> int:
    """One move of a set, each as likely as the others."""
    if mask == 0:
        raise ValueError("random_move needs a set that is not empty")
    return random_member(mask, rng._raw)


def card_of(move: int) -> int:
    """The card that a play or a discard uses."""
    played = select(move % 10 < 5, move % 10 + 1, WILD)
    return select(move < FIRST_DISCARD, played, move - FIRST_DISCARD)


def stack_of(move: int) -> int:
    """The stack that a play goes to."""
    return move // 10


def value_of(move: int) -> int:
    """The number that a play counts as. A 5 takes the stack."""
    return move % 5 + 1


def card_name(card: int) -> str:
    return "wild" if card == WILD else str(card)


def move_name(move: int) -> str:
    """A move in words."""
    if move == WAIT:
        return "wait"
    if move >= FIRST_DISCARD:
        return f"discard a {card_name(card_of(move))}"
    card = f"wild as a {value_of(move)}" if card_of(move) == WILD else card_of(move)
    return f"a {card} on stack {stack_of(move)}"
