"""Runs store hashes of users' code, so no Python and no release may give the same code another.

If one of these has to change, raise `fingerprints._PORTABLE`: old runs are then checked by a sample.
"""

import pytest
from helpers import write

from simkit.lookup import catalogue, entries

STRATEGY = """
import simkit
from simkit import petir
AT = 0, -1
class Mine(petir.Strategy):
    x: int = 0
    y: float = simkit.parameter(0.5, 0, 1, help="Odds.")
    seen = simkit.memory(3)
    def choose(self, view, rng):
        return petir.cards(view.legal)[AT[self.x]]
"""
GAME = """
import enum, simkit
class Side(enum.IntEnum):
    HEADS = 0
    TAILS = 1
class Coins(simkit.Game):
    seats = range(2, 3)
    moves = "toss", "keep"
    goal: int = simkit.rule(3, 1, 9, help="Tosses.")
    last = simkit.field(names=Side)
    purse = simkit.pile(9, per_seat=True, seen_by="owner")
    def legal_moves(self):
        return [0, 1]
    def play(self, move, rng):
        self.purse[self.seat].append(rng.below(2))
        self.over = len(self.purse[self.seat]) == self.goal
    @simkit.metric
    def tosses(self):
        return len(self.purse[0])
"""
HOUSE_RULE = """
import simkit
from simkit import petir
class Counted(petir.Game):
    plays = simkit.field()
    def play(self, move, rng):
        self.plays += 1
        super().play(move, rng)
"""


def hash_of_game(source):
    return catalogue.get(write("mine.py", source)).definition["source_hash"]


def test_of_a_strategy():
    entrant = entries.resolve_one(catalogue.get("petir"), write("mine.py", STRATEGY))
    assert entrant.fingerprint.digest[:12] == "2-cf327094bd"


@pytest.mark.parametrize(
    ("source", "pinned"),
    [(GAME, "2-ba7e5d7375"), (HOUSE_RULE, "2-59d7f5c774")],
    ids=["game", "house rule"],
)
def test_of_a_game(source, pinned):
    assert hash_of_game(source)[:12] == pinned


@pytest.mark.parametrize(
    ("old", "new"),
    [("rule(3,", "rule(4,"), ("pile(9", "pile(8"), ('"owner"', '"all"'), ("names=Side", "")],
)
def test_each_declaration_counts(old, new):
    assert hash_of_game(GAME.replace(old, new)) != hash_of_game(GAME)
