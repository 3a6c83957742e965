"""How a game turns positions and moves into numbers, for trained players and outside models."""

import functools
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from simkit.core.seat import BaseView
from simkit.core.wins import lead_of
from simkit.jit.struct import Ints

NO_PLAN = np.zeros(1, np.int64)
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


class DenseVector(NamedTuple):
    """Takes the place of a `SparseVector`, where every number is wanted."""

    numbers: np.ndarray

    def add(self, place: int, value: float = 1.0) -> None:
        self.numbers[place] += value


Vector = SparseVector | DenseVector


class Encoding(NamedTuple):
    """How a position, or a move in it, becomes `size` numbers."""

    write: Callable[..., None]
    """Of `(view, plan, vector)`, or for a move `(view, plan, move, vector)`."""
    size: int

    def followed_by(self, other: "Encoding") -> "Encoding":
        """The other's `write` takes the place at which to start, as one more argument."""
        return Encoding(_both(self.write, self.size, other.write), self.size + other.size)


@functools.cache
def _both(
    first: Callable[..., None], size: int, second: Callable[..., None]
) -> Callable[..., None]:
    def write(*given: object) -> None:
        first(*given)
        second(*given, size)

    return write


def offsets(*sizes: int) -> list[int]:
    """Where groups of places of these sizes start, and then their total."""
    return np.cumsum([0, *sizes]).tolist()


def movers_lead(view: BaseView) -> float:
    return lead_of(view, view.seat)


@dataclass(frozen=True)
class Features:
    """The network weighs a move's numbers, with weights that it works out from the position's."""

    position: Encoding
    move: Encoding
    most: int
    """How often a position and all its moves may `add`, at most."""
    plan: Ints = field(default_factory=lambda: NO_PLAN)
    """Data for those two."""
    lead: Callable[[Any], float] = movers_lead
    """In points so far."""
    hides_nothing: bool = False
    bluffs: bool = True
    """Whether a good player may need to mix its moves."""
    patience_ms: int = 0
    """In real time: how long the table may be idle before the player must act. 0 is for ever."""
