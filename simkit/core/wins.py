"""Who wins: the highest score, and ties share the win."""

from typing import Any

import numpy as np

from simkit.jit.kernel import Constant, Kernel
from simkit.jit.primitives import popcount
from simkit.jit.struct import Ints
from simkit.jit.style import Style

WIN = 840
"""One win, in units that any number of tied seats can share."""


def winners(scores: Any, players: int) -> int:
    """The seats with the highest score, as a mask."""
    best, top = scores[0], 0
    for seat in range(1, players):
        best = max(best, scores[seat])
    for seat in range(players):
        top |= int(scores[seat] == best) << seat
    return top


def share(top: int, seat: int) -> int:
    """A seat's part of the `WIN`, given the `winners`."""
    return (top >> seat & 1) * (WIN // max(popcount(top), 1))


def _fill(scores: Any, shares: Ints, players: int) -> int:
    for game in range(len(scores)):
        top = winners(scores[game], players)
        for seat in range(players):
            shares[game, seat] = share(top, seat)
    return 0


_FILL = Kernel(_fill, "the win shares", Style.UNCHECKED)


def win_shares(scores: np.ndarray) -> Ints:
    """From scores by game and seat, each seat's `share`."""
    shares = np.empty(scores.shape, np.int64)
    _FILL(np.ascontiguousarray(scores, np.int32), shares, Constant(scores.shape[1]))
    return shares
