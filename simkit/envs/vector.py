"""Many tables in step, for training outside simkit."""

import numpy as np
from numpy.typing import ArrayLike

from simkit.core import text
from simkit.core.match import Match
from simkit.core.seat import Status
from simkit.core.sides import BY_SCORE
from simkit.engine import batch_strategies
from simkit.engine.table_batch import TableBatch
from simkit.errors import InputError
from simkit.jit.struct import Ints

MAX_TABLES, _MOST_NUMBERS = 1 << 20, 1 << 30


class VectorEnv:
    """What `vector_env` returns. Each array has a row for each table, and is new after a step.

    A game that opponents end before you have a move still gets one step, which pays its reward.
    Only move 0 is in its mask, and whichever you make does nothing.
    """

    observations: np.ndarray
    masks: np.ndarray
    """True for the legal moves."""
    seats: np.ndarray
    """The seat to move."""

    def __init__(
        self, match: Match, tables: int, seed: int, reward: str | None, lineup: Ints
    ) -> None:
        one, self._lineup = TableBatch(match, 1, 1), lineup
        numbers = one.rows.size + one.seats.size + one.observer.size
        most = min(MAX_TABLES, _MOST_NUMBERS // numbers)
        self._all = np.arange(text.integer("The number of tables", tables, 1, most))
        self._batch = TableBatch(match, len(self._all), match.players)
        self._reward, self.seed = match.sides.objective(reward, "reward"), seed
        self.skipped = 0
        """Games so far that opponents ended before you had a move."""
        self.unfinished = np.zeros(len(self._all), bool)
        """Of the games that the last step ended, those that a limit cut short."""
        self._paid = np.zeros_like(self._batch.scores)
        self._begin()
        self._deal(self._all)
        self._observe()

    def _begin(self) -> None:
        self._next_deal = 0

    def step(self, moves: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
        """Make a move at each table. Gives rewards by table and seat, and which games ended.

        Those tables start the next deals. An illegal move raises, and changes nothing.
        """
        rewards, done = self._play(moves)
        self._deal(np.flatnonzero(done))
        self._observe()
        return rewards, done

    @property
    def _is_over(self) -> np.ndarray:
        return np.asarray(self._batch.column("status") != Status.GOING)

    def _play(self, given: object) -> tuple[np.ndarray, np.ndarray]:
        (batch := self._batch).require_sound()
        try:
            moves = np.asarray(given)
        except ValueError:  # it is ragged
            moves = np.asarray(given, object)
        if moves.shape != self._all.shape or moves.dtype.kind not in "iu":
            raise InputError(
                f"step needs {len(self._all)} whole numbers, one move for each table, not "
                f"{moves.dtype} in the shape {moves.shape}."
            )
        is_going = ~self._is_over
        for table in batch_strategies.illegal(moves * is_going, self._legal)[:1]:
            view = batch.game.view_of(batch.state(table))
            illegal = batch.game.why_illegal(view, int(moves[table]))
            raise InputError(f"Table {table} played {illegal}.")
        batch.play(self._all[is_going], moves[is_going])
        done, self.unfinished = self._is_over, batch.column("status") == Status.CUT
        rewards = np.zeros(self._paid.shape, np.float32)
        if self._reward == BY_SCORE:
            points = self._points()
            rewards[:], self._paid = points - self._paid, points
        elif done.any():
            rewards[done] = batch.results(done).seats_wins
        return rewards, done

    def _points(self) -> Ints:
        return self._batch.scores.copy()

    def _next_deals(self, tables: Ints) -> tuple[Ints | int, Ints, Ints]:
        """The seeds, the numbers of the deals, and their line-ups."""
        deals = self._next_deal + np.arange(len(tables))
        self._next_deal += len(tables)
        return self.seed, deals, self._lineup

    def _deal(self, tables: Ints) -> None:
        if len(tables):
            (seeds, deals, lineups), batch = self._next_deals(tables), self._batch
            batch.deal(tables, seeds, 0, deals * batch.match.players, lineups)
            self._paid[tables] = 0
            self.skipped += int(self._is_over[tables].sum())

    def _observe(self) -> None:
        """Where a game is over, a learner's seat looks, whoever moved last."""
        batch, ended = self._batch, np.flatnonzero(self._is_over)
        batch.movers[ended] = (batch.lineups[ended] == batch.free).argmax(axis=1)
        self.observations, self.masks = batch.observe(self._all)
        self.masks[ended] = np.arange(self.masks.shape[1]) == 0
        self.seats, self._legal = batch.movers.copy(), self.masks.copy()
