"""One entrant's games against a field. Any other gets the same deals, seats and opponents."""

from collections.abc import Sequence

import numpy as np

from simkit.core.match import Match
from simkit.runner.schedule import against_field


def scores(
    match: Match, seed: int, one: int, field: Sequence[int], first: int, count: int
) -> tuple[np.ndarray, np.ndarray]:
    """Scores by game and seat, and which of those games are unfinished.

    `schedule.first_place` picks out the seats of `one`.
    """
    players = match.players
    tables = against_field(seed, first, count, players, one, np.array(field, np.int64))
    played = match.play(seed, first * players, tables, players)
    return played.results[0], match.game.unfinished(played.results)
