"""Many tables in step, for training outside simkit."""

from collections.abc import Callable
from typing import Any

import numpy as np

from simkit.core import text
from simkit.core.match import Match
from simkit.core.wins import WIN, win_shares
from simkit.errors import InputError
from simkit.jit.struct import Ints
from simkit.turns import batches
from simkit.turns.hall import Hall
from simkit.turns.stepping import CUT, GOING

MAX_TABLES, _MOST_NUMBERS = 1 << 20, 1 << 30
_TRIES = 1000  # deals in a row in which no learner gets to move


class VectorEnv:
    """What `vector_env` returns. Each array has a row for each table, and is new after a step."""

    observations: np.ndarray
    masks: np.ndarray
    """True for the legal moves."""
    seats: np.ndarray
    """The seat to move."""

    def __init__(
        self, match: Match, tables: int, seed: int, reward: str, seating: Callable[[Ints], Any]
    ) -> None:
        """`seating` gives the line-ups of some deals."""
        one, self._seating = Hall(match, 1, 1), seating
        most = min(
            MAX_TABLES, _MOST_NUMBERS // (one.rows.size + one.seats.size + one.observer.size)
        )
        self._all = np.arange(text.whole("The number of tables", tables, 1, most))
        self._hall = Hall(match, len(self._all), match.players)
        self._reward = text.choice("reward", reward, ("win", "score"))
        self._restart(seed)

    def _restart(self, seed: int) -> None:
        self.seed, self._next_deal = seed, 0
        self.skipped = 0
        """Games so far that opponents ended before you had a move. They give no reward."""
        self.unfinished = np.zeros(len(self._all), bool)
        """Of the games that the last step ended, those that a limit cut short."""
        self._paid = np.zeros_like(self._hall.scores)
        self._deal(self._all)

    def step(self, moves: Any) -> tuple[np.ndarray, np.ndarray]:
        """Make a move at each table. Gives rewards by table and seat, and which games ended.

        Those tables start the next deals. An illegal move raises, and changes nothing.
        """
        rewards, done = self._play(moves)
        self._deal(np.flatnonzero(done))
        return rewards, done

    def _play(self, given: Any) -> tuple[np.ndarray, np.ndarray]:
        (hall := self._hall).require_sound()
        try:
            moves = np.asarray(given)
        except ValueError:  # it is ragged
            moves = np.asarray(given, object)
        if moves.shape != self._all.shape or moves.dtype.kind not in "iu":
            raise InputError(
                f"step needs {len(self._all)} whole numbers, one move for each table, not "
                f"{moves.dtype} in the shape {moves.shape}."
            )
        for table in batches.illegal(moves, self._legal)[:1]:
            view = hall.game.view_of(hall.state(table))
            raise InputError(
                f"Table {table} played {hall.game.objection(view, int(moves[table]))}."
            )
        hall.play(self._all, moves)
        done, self.unfinished = hall.column("stage") != GOING, hall.column("stage") == CUT
        rewards = np.zeros(self._paid.shape, np.float32)
        if self._reward == "score":
            rewards[:], self._paid = hall.scores - self._paid, hall.scores * ~done[:, None]
        elif done.any():
            rewards[done] = win_shares(hall.scores[done]) / WIN
        return rewards, done

    def _deal(self, tables: Ints) -> None:
        hall = self._hall
        for _ in range(_TRIES):
            if not len(tables):
                self.observations, self.masks = hall.observe(self._all)
                self.seats, self._legal = hall.movers.copy(), self.masks.copy()
                return
            deals = self._next_deal + np.arange(len(tables))
            self._next_deal += len(tables)
            hall.deal(tables, self.seed, 0, deals * hall.match.players, self._seating(deals))
            tables = tables[hall.column("stage")[tables] != GOING]
            self.skipped += len(tables)
        raise InputError(f"In {_TRIES:,} games in a row, no learner's seat had a move.")
