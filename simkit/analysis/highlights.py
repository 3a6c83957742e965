"""Picks games worth watching."""

from collections.abc import Iterable

import numpy as np

from simkit.analysis.intervals import require

KINDS = ("closest", "blowout", "upset")


def find(kind: str, pieces: Iterable[tuple[int, np.ndarray, np.ndarray]]) -> int:
    """Each piece is a first game's number, then scores and overall win rates by game and seat.

    The closest game has the smallest winning margin, then the smallest gap from first to last; a
    blowout has the largest. In an upset, the sole winner's win rate is furthest below a loser's.
    """
    best, found = (-np.inf, -np.inf), -1
    for first, scores, strengths in pieces:
        ordered = np.sort(scores, axis=1).astype(np.int64)
        margin, spread = ordered[:, -1] - ordered[:, -2], ordered[:, -1] - ordered[:, 0]
        if kind == "upset":
            winner = strengths[np.arange(len(scores)), scores.argmax(axis=1)]
            keys = (strengths.max(axis=1) - winner) * (margin > 0), margin
        else:
            keys = (-margin, -spread) if kind == "closest" else (margin, spread)
        index = np.where(keys[0] == keys[0].max(), keys[1], -np.inf).argmax()
        if (keys[0][index], keys[1][index]) > best:
            best, found = (keys[0][index], keys[1][index]), first + int(index)
    require(kind != "upset" or best[0] > 0, "This run has no upset: no weaker strategy won a game.")
    return found
