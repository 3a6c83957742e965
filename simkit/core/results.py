"""How a batch of games ended."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simkit.core import wins
from simkit.core.sides import Sides
from simkit.jit.failures import Failure
from simkit.jit.kernel import CompiledIn, Kernel
from simkit.jit.struct import Ints
from simkit.jit.style import CompileStyle

Planes = NDArray[np.int32]


def _fill(totals: np.ndarray, shares: np.ndarray, count: int) -> int:
    for game in range(len(totals)):
        top = wins.winners(totals[game], count)
        for side in range(count):
            shares[game, side] = wins.share(top, side)
    return 0


_FILL = Kernel(_fill, "the win shares", CompileStyle.UNCHECKED)


def win_shares(totals: np.ndarray) -> Planes:
    """From totals by game and side, each side's share of a `WIN`."""
    shares = np.empty(totals.shape, np.int32)
    _FILL(np.ascontiguousarray(totals, np.int32), shares, CompiledIn(totals.shape[1]))
    return shares


@dataclass(eq=False)
class Results:
    """Arrays are by game, and then by seat or by side."""

    planes: Planes
    """The scores, and then each of the game's `figures`."""
    sides: Sides
    is_cut: np.ndarray
    """A game that a limit cut short has no winner."""
    outcomes: Planes | None = None
    """By seat, the wins that the game declared or a run stored."""
    roles: np.ndarray | None = None

    @staticmethod
    def joined(pieces: Sequence["Results"]) -> "Results":
        def whole(name: str) -> Any:
            parts = [getattr(piece, name) for piece in pieces]
            return None if parts[0] is None else np.concatenate(parts)

        planes = np.concatenate([piece.planes for piece in pieces], axis=1)
        return Results(planes, pieces[0].sides, *map(whole, ("is_cut", "outcomes", "roles")))

    def __len__(self) -> int:
        return len(self.is_cut)

    @property
    def scores(self) -> Planes:
        return self.planes[0]

    @functools.cached_property
    def totals(self) -> Planes:
        """By side."""
        return self.sides.best(self.scores)

    @functools.cached_property
    def wins(self) -> Planes:
        """By side, in units of `WIN`. They are zero in a game that is judged by score."""
        if not self.sides.has_winners:
            return np.zeros_like(self.totals)
        found = win_shares(self.totals) if self.outcomes is None else self.sides.best(self.outcomes)
        return self._unless_cut(found)

    @property
    def win_rates(self) -> np.ndarray:
        """`wins` from 0 to 1."""
        return self.wins / wins.WIN

    @property
    def seats_wins(self) -> np.ndarray:
        """As users get them: by seat, and NaN in a finished game that is judged by score."""
        rates = self.sides.by_seat(self.win_rates)
        return rates if self.sides.has_winners else np.where(self.is_cut[:, None], rates, np.nan)

    def ending(self) -> dict[str, Any]:
        """For a transcript of the first game, what its scores do not tell."""
        found: dict[str, Any] = {} if self.roles is None else {"roles": self.roles[0].tolist()}
        if not self.sides.is_usual:
            found["sides"] = self.sides.to_dict()
            found["wins"] = self.sides.by_seat(self.win_rates)[0].tolist()
        return found

    @property
    def standing(self) -> Planes:
        """By side, what finishing ahead goes by. Nobody is ahead in a game that was cut."""
        if not self.sides.has_winners:
            return self.totals
        return self.wins if self.sides.has_outcome else self._unless_cut(self.totals)

    @property
    def leads(self) -> np.ndarray:
        """By side, as `wins.lead_of`. A lead counts for nothing in a game that was cut."""
        found = wins.lead(self.totals, self.totals.sum(axis=1, keepdims=True), self.sides.count)
        is_void = self.is_cut[:, None] & self.sides.has_opponents
        return np.where(is_void, np.minimum(found, 0), found)

    def _unless_cut(self, values: Planes) -> Planes:
        return np.where(self.is_cut[:, None], 0, values) if self.is_cut.any() else values


@dataclass(eq=False)
class TracedResults(Results):
    trace: Ints = field(kw_only=True)
    given_up: list[Failure] = field(kw_only=True)
    """Why the game's compiled rules left games to plain Python."""
    tally: Ints = field(kw_only=True)
    has_insisted: bool = field(kw_only=True)
    """See `game/experiments.py`."""
