"""Who plays with whom. A *side* is a team, or a seat that has no partner."""

from collections.abc import Hashable, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from simkit.core import text
from simkit.core.text import Record
from simkit.errors import InputError

BY_WIN, BY_SCORE = OBJECTIVES = "win", "score"

DECLARE_TEAMS = """Say who plays with whom, by a method of the game:
    @simkit.team
    def side(self, seat):
        return {}"""


@dataclass(frozen=True)
class Sides:
    of_seat: tuple[int, ...]
    """Sides are numbered in the order of their first seats."""
    has_outcome: bool = False
    is_guessed: bool = False
    """Whether partners were told by their scores, as the game declares none."""

    @classmethod
    def each_alone(cls, players: int) -> "Sides":
        return cls(tuple(range(players)))

    @classmethod
    def named(cls, names: Sequence[Hashable], has_outcome: bool, is_guessed: bool) -> "Sides":
        """Seats with the same name are partners."""
        order = list(dict.fromkeys(names))
        is_shared = len(order) < len(names)
        return cls(tuple(map(order.index, names)), has_outcome, is_guessed and is_shared)

    @classmethod
    def read(cls, stored: Record) -> "Sides":
        return cls(tuple(stored["of_seat"]), stored["has_outcome"], stored["is_guessed"])

    def to_dict(self) -> dict[str, Any]:
        return asdict(self) | {"of_seat": list(self.of_seat)}

    @property
    def count(self) -> int:
        return max(self.of_seat) + 1

    @property
    def members(self) -> list[list[int]]:
        seats = range(len(self.of_seat))
        return [[seat for seat in seats if self.of_seat[seat] == s] for s in range(self.count)]

    @property
    def has_teams(self) -> bool:
        return self.count < len(self.of_seat)

    @property
    def has_opponents(self) -> bool:
        """False for a solo or co-operative game."""
        return self.count > 1

    @property
    def has_winners(self) -> bool:
        """False for a game that is judged by score alone."""
        return self.has_opponents or self.has_outcome

    @property
    def is_usual(self) -> bool:
        """Whether each seat plays for itself, and the best total wins."""
        return self.has_opponents and not (self.has_teams or self.has_outcome)

    def best(self, by_seat: np.ndarray) -> np.ndarray:
        """From values by game and seat, each side's best."""
        if not self.has_teams:
            return by_seat
        return np.stack([by_seat[:, seats].max(axis=1) for seats in self.members], axis=1)

    def by_seat(self, by_side: np.ndarray) -> np.ndarray:
        """From values by game and side."""
        return np.take(by_side, self.of_seat, axis=1) if self.has_teams else by_side

    def objective(self, given: str | None, name: str = "objective") -> str:
        """What a user asked to judge by, or else what the game is judged by."""
        if given is None:
            return BY_WIN if self.has_winners else BY_SCORE
        if (chosen := text.choice(name, given, OBJECTIVES)) == BY_WIN:
            if not self.has_winners:
                raise InputError(
                    "This game has no opponents and no @simkit.outcome, so nobody wins it. Go by "
                    "score, or mark a method of (self, seat) that says whether that seat has won."
                )
        return chosen

    @property
    def guess(self) -> str:
        """What is said if partners were told by their scores."""
        if not self.is_guessed:
            return ""
        fare = "win and score" if self.has_outcome else "score"
        if not self.has_opponents:
            taken = f"All seats always {fare} alike, so the game is taken as co-operative."
        else:
            teams = (" and ".join(map(str, seats)) for seats in self.members if seats[1:])
            taken = f"Seats {', and seats '.join(teams)} always {fare} alike, so they are partners."
        return f"{taken} To say otherwise, mark a method of (self, seat) with @simkit.team."
