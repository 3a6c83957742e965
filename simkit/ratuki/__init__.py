"""Ratuki: a real-time race to build and take stacks of 1 to 5."""

from simkit.ratuki.move import (
    WAIT,
    WILD,
    card_of,
    discard,
    move_name,
    moves,
    play,
    random_move,
    stack_of,
    value_of,
)
from simkit.ratuki.options import Rules
from simkit.ratuki.reflexes import Reflexes
from simkit.ratuki.state import View
from simkit.ratuki.strategy import Strategy

__all__ = [
    "WAIT",
    "WILD",
    "Reflexes",
    "Rules",
    "Strategy",
    "View",
    "card_of",
    "discard",
    "move_name",
    "moves",
    "play",
    "random_move",
    "stack_of",
    "value_of",
]
