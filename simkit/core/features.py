"""How a game describes a decision to a learner: the position, and each legal move."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from simkit.core.wins import lead_of
from simkit.jit.struct import Ints

UNCHECKED = True
"""`SparseVector.add` tests its one index itself, as it is called hundreds of times for a move."""


class SparseVector:
    """Numbers that are mostly zero, as the places and values of the others."""

    _compiles = True

    def __init__(self, places: np.ndarray, values: np.ndarray, count: int) -> None:
        self.places, self.values, self.count = places, values, count

    def add(self, place: int, value: float = 1.0) -> None:
        if not 0 <= (count := self.count) < len(self.places):
            raise IndexError("there is no room for more features")
        self.places[count], self.values[count] = place, value
        self.count += value != 0

    def one_of(self, first: int, index: int, count: int, value: float = 1.0) -> None:
        """Use one of `count` places; the last stands for all beyond it."""
        self.add(first + max(0, min(index, count - 1)), value)


def offsets(*sizes: int) -> list[int]:
    """Where groups of places of these sizes start, and then their total."""
    return np.cumsum([0, *sizes]).tolist()


def movers_lead(view: Any) -> float:
    return lead_of(view, view.seat)


@dataclass(frozen=True)
class Features:
    """The network weighs a move's numbers, with weights that it works out from the position's."""

    of_position: Callable[[Any, Ints, SparseVector], None]
    inputs: int
    of_move: Callable[[Any, Ints, int, SparseVector], None]
    outputs: int
    most: int
    """How often a position and all its moves may `add`, at most."""
    plan: Ints
    """Data for those two."""
    lead: Callable[[Any], float] = movers_lead
    """In points so far."""
    hides_nothing: bool = False
    bluffs: bool = True
    """Whether a good player may need to mix its moves."""
