"""One entrant's games against a field. Any other gets the same deals, seats and opponents."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from simkit.core.match import Match
from simkit.core.wins import WIN, win_shares
from simkit.runner.schedule import against_field, first_place


class Blocks(NamedTuple):
    """How the one entrant fared, by block."""

    win_rate: np.ndarray
    lead: np.ndarray
    """Its mean score less the table's."""
    unfinished: np.ndarray


def play(match: Match, seed: int, one: int, field: Sequence[int], first: int, count: int) -> Blocks:
    players = match.players
    tables = against_field(seed, first, count, players, one, np.array(field, np.int64))
    results = match.play(seed, first * players, tables, players).results
    scores = results[0]
    return Blocks(
        first_place(win_shares(scores)).sum(axis=1) / (WIN * players),
        first_place(scores).mean(axis=1) - scores.reshape(count, players * players).mean(axis=1),
        match.game.unfinished(results).reshape(count, players).sum(axis=1),
    )
