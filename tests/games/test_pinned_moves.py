"""A bundled strategy keeps its moves, since stored runs are replayed with it."""

import hashlib
import json

import numpy as np
import pytest
from helpers import ROOT, match

from simkit.core import bundled
from simkit.core.seat import MOVES
from simkit.lookup import catalogue

PINNED = dict(
    line.rsplit(" ", 1) for line in (ROOT / "tests/bundled_moves.txt").read_text().splitlines()
)


def moves_digest(game, name):
    """Over every player count and rule option, alone and beside `random`."""
    played, hasher = catalogue.get(game), hashlib.sha256()
    count = 2 if getattr(bundled.strategy(catalogue.get(game), name), "slow", False) else 16
    counts = played.player_counts
    if name == "mcts":
        name, counts = "mcts:iterations=12", counts[:2]
    elif count == 2 and game not in bundled.packaged_games():  # their rules' limits make long games
        name, counts = f"{name}:samples=6", counts[:2]
    for players in counts:
        tables = (np.arange(count)[:, None] % 2) * (np.arange(players) % 2)
        for rules in ({}, *played.variants):
            seated = match([name, "random"], game, players, **rules)
            assert not (seated.plain_rules or any(entrant.plain for entrant in seated.entrants))
            trace = seated.play(1, 0, tables, 1, MOVES, 50_000).trace
            hasher.update(json.dumps(played.transcribe(trace, players)).encode())
    return hasher.hexdigest()[:16]


def marked(entry):
    is_long = entry.split()[0] in ("tideport", "picnic", "masks") or entry.endswith("mcts")
    return pytest.param(entry, marks=[pytest.mark.long] if is_long else [])


@pytest.mark.parametrize("entry", [*map(marked, PINNED)])
def test_a_strategy_plays_as_it_always_has(entry):
    """If this fails, give the new play a new name."""
    assert moves_digest(*entry.split()) == PINNED[entry]


def test_every_strategy_is_pinned():
    games = {name: catalogue.get(name) for name in bundled.game_names()}
    assert set(PINNED) == {
        f"{g} {name}" for g in games for name in bundled.strategy_names(games[g])
    }
