"""Who wins, from one state of a game. `results` says the same of whole batches of games.

Unless a game declares an outcome, the best total wins and ties share the win. A team's total is its
best member's, and each member gets the team's whole win.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from simkit.core.seat import BaseView
from simkit.jit.primitives import popcount

WIN = 840 * 10**5
"""One win, in units that any number of tied seats can share, and that hold decimal outcomes."""


def winners(scores: Sequence[int] | np.ndarray, players: int) -> int:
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


def has_outcome(state: BaseView) -> bool:
    """Whether the game says who wins with `@simkit.outcome`. Its points may then mean anything."""
    return bool(state._has_outcome_)


def has_winners(state: Any) -> bool:
    """Not if it is solo or co-operative, and declares no outcome."""
    return bool(state._has_outcome_ or not _has_teams(state) or state._side_count_ > 1)


def win_of(state: Any, seat: int) -> float:
    """A seat's win from 0 to 1, if the game ends in this state. It is 0 where only score counts."""
    if state._has_outcome_:
        side = state._sides_[seat]
        return float(
            max(state._outcome_(s) for s in range(state.players) if state._sides_[s] == side) / WIN
        )
    if not _has_teams(state):
        top = winners(state.scores, state.players)
        return (top >> seat & 1) / popcount(top)
    top = winners(_totals(state), state._side_count_)
    return (top >> state._sides_[seat] & 1) / popcount(top) if state._side_count_ > 1 else 0.0


def lead_of(state: Any, seat: int) -> float:
    """A seat's or its team's total, less the mean of its opponents', if it has any."""
    if not _has_teams(state):
        return lead(state.scores[seat], sum(state.scores), state.players)
    totals = _totals(state)
    return lead(totals[state._sides_[seat]], sum(totals), len(totals))


def total_of(state: Any, seat: int) -> int:
    """A seat's or its team's."""
    return int(_totals(state)[state._sides_[seat]] if _has_teams(state) else state.scores[seat])


def lead(own: Any, total: Any, count: int) -> Any:
    """Of one among so many, over the mean of the others."""
    return own - (total - own) / max(count - 1, 1)


def _has_teams(state: BaseView) -> bool:
    """A solo game counts as one team."""
    if not state._has_sides_:
        return False
    return bool(state._side_count_ < state.players or state.players == 1)


def _totals(state: Any) -> list[int]:
    totals = [-(1 << 40)] * state._side_count_
    for seat in range(state.players):
        side = state._sides_[seat]
        totals[side] = max(totals[side], state.scores[seat])
    return totals
