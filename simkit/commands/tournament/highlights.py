"""Picks games worth watching."""

from collections.abc import Iterable

import numpy as np

from simkit.core.results import Results
from simkit.stats.intervals import require

KINDS = ("closest", "blowout", "upset")


def find(kind: str, pieces: Iterable[tuple[int, Results, np.ndarray]]) -> int:
    """Each piece is a first game's number, the results, and overall strengths by game and seat.

    The closest game has the smallest winning margin, then the smallest gap from first to last; a
    blowout has the largest. In an upset, the sole winner is furthest below a loser in strength.
    A game that was cut is none of these.
    """
    best, found = (-np.inf, -np.inf), -1
    for first, results, by_seat in pieces:
        require(results.sides.has_opponents, f"With no opponent there is no {kind} game. Name one.")
        ordered = np.sort(results.totals, axis=1).astype(np.int64)
        margin, spread = ordered[:, -1] - ordered[:, -2], ordered[:, -1] - ordered[:, 0]
        if kind == "upset":
            strengths, is_sole = results.sides.best(by_seat), np.count_nonzero(results.wins, 1) == 1
            winner = strengths[np.arange(len(results)), results.wins.argmax(axis=1)]
            keys = (strengths.max(axis=1) - winner) * is_sole, margin
        else:
            keys = (-margin, -spread) if kind == "closest" else (margin, spread)
        main = np.where(results.is_cut, -np.inf, keys[0])
        index = np.where(main == main.max(), keys[1], -np.inf).argmax()
        if (main[index], keys[1][index]) > best:
            best, found = (main[index], keys[1][index]), first + int(index)
    require(best[0] > -np.inf, "No game of this run was finished. Name one by its number.")
    require(kind != "upset" or best[0] > 0, "This run has no upset: no weaker strategy won a game.")
    return found
