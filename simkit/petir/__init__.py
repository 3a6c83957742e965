"""Petir: a trick-taking game in which lightning strikes the card closest to a moving disc."""

from simkit.petir.deck import (
    TRICKS,
    card_name,
    card_names,
    cards,
    colour,
    colour_mask,
    count,
    number,
    number_mask,
    parse_card,
    random_card,
)
from simkit.petir.encoding import observation
from simkit.petir.game import Game
from simkit.petir.judgment import judge, strike_order
from simkit.petir.look_ahead import roll_out, sample, step
from simkit.petir.mechanics import State
from simkit.petir.options import Rules
from simkit.petir.strategy import Strategy
from simkit.petir.table import Table, env
from simkit.petir.view import CAT, DOG, OWN, View

__all__ = [
    "CAT",
    "DOG",
    "OWN",
    "TRICKS",
    "Game",
    "Rules",
    "State",
    "Strategy",
    "Table",
    "View",
    "card_name",
    "card_names",
    "cards",
    "colour",
    "colour_mask",
    "count",
    "env",
    "judge",
    "number",
    "number_mask",
    "observation",
    "parse_card",
    "random_card",
    "roll_out",
    "sample",
    "step",
    "strike_order",
]
