"""What each choice of one entrant cost it, over many games."""

from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from simkit.core.match import Match
from simkit.core.python_player import PlayerFault
from simkit.core.seat import Seat
from simkit.core.text import Record
from simkit.engine import rollouts
from simkit.engine.adapter import TurnBasedGame
from simkit.engine.rollouts import NONE, Positions, Rollouts, RolloutSums, choices, rollouts_for
from simkit.engine.situations import AHEAD
from simkit.errors import RunError
from simkit.jit.struct import Ints
from simkit.lookup import catalogue
from simkit.replay import review
from simkit.replay.decision_columns import Columns
from simkit.replay.stored_games import ReplayedGames, StoredGames

NUMBER, BETTER, COST, REAL_COST = "#number", "#better", "#cost", "#real cost"
"""Columns that no field can be named like. The last is what the pick gains on the real deal."""

_HEATS = (32, 32, 64, 128)  # deals, for the moves that are still in the race
_FRESH, _REAL, _CLOSER = 64, 2, 1000  # deals that value a pick; the same for a costly position
_IN_RACE, _TO_SWITCH = 1.0, 0.5  # standard errors behind the best, and ahead of the move made
_AT_ONCE = 1 << 16  # moves of all decisions


class Choices(NamedTuple):
    """Decisions that were a choice."""

    frame: pd.DataFrame
    positions: Positions
    moves: Ints
    """The one that was made comes first."""


@dataclass(frozen=True)
class MoveReviewer:
    """Points are relative to the table's mean, so that those given to others count too."""

    match: Match
    seed: int
    entrant: int
    tables: Ints
    """Those that it may be sitting at, from its own seat on. It is never told which."""
    costly: float = 1.0
    """The points that weigh as much as `COSTLY` does in win chance."""

    @property
    def _game(self) -> TurnBasedGame:
        return catalogue.turn_based(self.match.game)

    @property
    def judge(self) -> Rollouts:
        return rollouts_for(self._game, self.match.rules, self.match.players)

    @property
    def stand_ins(self) -> Ints:
        """By entrant, who plays its seat on imagined deals: itself, this entrant, or `NONE`."""
        entrants = self.match.entrants
        is_fit = [not (e.plain or e.is_slow or e.strategy._memory) for e in entrants]
        if self.judge.has_own_rollouts or self.match.plain_rules or not is_fit[self.entrant]:
            return np.full(len(entrants), NONE)
        return np.where(is_fit, np.arange(len(entrants)), self.entrant)

    def _roster(self) -> Ints:
        roster, view_type = self.match.roster.copy(), self._game.view_type
        for index in set(self.stand_ins.tolist()) - {NONE}:
            Seat(roster[index]).entry = self.match.entrants[index].program.code(view_type).address
        return roster

    def chosen(self, games: StoredGames) -> Choices | None:
        """None if it had no choice in these games."""
        followed = ReplayedGames(self.match, self.seed, games)
        columns = Columns(self.match)
        found, pieces = [], []
        for batch, tables, rows in followed.decisions():
            is_own = games.tables[followed.games[rows], batch.movers[tables]] == self.entrant
            if (wanted := is_own & (batch.column("choices")[tables] > 1)).any():
                own = tables[wanted]
                found.append((rows[wanted], batch.scores[own], columns.read(batch, own)))
                pieces.append(batch.packed(own))
        if not found:
            return None
        order = np.argsort(np.concatenate([rows for rows, *_ in found]))
        rows, scores, numbers = (np.concatenate(p)[order] for p in zip(*found, strict=True))
        states = rollouts.joined(pieces)[order]
        frame, played = pd.DataFrame(numbers, columns=columns.names), followed.games[rows]
        frame[AHEAD] = self._ahead(scores, frame.seat.to_numpy())
        frame["game_id"], frame["move"] = games.numbers[played], followed.moves[rows]
        frame[NUMBER] = rows - np.searchsorted(followed.games, played)
        keys = frame.game_id.to_numpy() << 20 ^ frame[NUMBER].to_numpy() ^ self.seed
        positions = Positions(states, keys, self.stand_ins[self.tables], self._roster())
        legal = [self._game.view_type(state).legal_moves() for state in states]
        return Choices(frame, positions, choices(legal, frame.move))

    def _ahead(self, scores: Ints, movers: Ints) -> Ints:
        """The total of the mover's side, less the best of the others. Zero where there are none."""
        sides, totals = self.match.sides, self.match.sides.best(scores)
        is_own = np.take(sides.of_seat, movers)[:, None] == np.arange(sides.count)
        best = np.where(is_own, totals.min(axis=1, keepdims=True), totals).max(axis=1)
        return np.asarray(totals[is_own] - best)

    def costs(self, games: StoredGames, start: int, count: int) -> pd.DataFrame | None:
        """A worker's job: the choices, with the `BETTER` move and what that would have gained."""
        if not (chosen := self.chosen(games.only(slice(start, start + count)))):
            return None
        (frame, positions, moves), found = chosen, []
        for rows in np.array_split(np.arange(len(moves)), -(-moves.size // _AT_ONCE)):
            better = self._picks(some := positions.only(rows), moves[rows])
            pairs = np.where(better[:, None] == NONE, NONE, np.c_[moves[rows, 0], better])
            fresh = self._tries(some, pairs, _FRESH, len(_HEATS))
            real = self._tries(some, pairs, _REAL, real=True)
            found.append((better, *(tries.gap(points=1)[0][:, 1] for tries in (fresh, real))))
        better, cost, real_cost = map(np.concatenate, zip(*found, strict=True))
        return frame.assign(**{BETTER: better, COST: cost, REAL_COST: real_cost})

    def _picks(self, positions: Positions, moves: Ints) -> Ints:
        """By a race. `NONE` where the move that was made stands."""
        sums, racing = np.zeros(1), moves.copy()
        for look, deals in enumerate(_HEATS):
            racing[:, 0] = np.where((racing[:, 1:] != NONE).any(axis=1), moves[:, 0], NONE)
            sums = sums + self._tries(positions, racing, deals, look).sums
            gap, error = RolloutSums(sums).gap(chance=1, points=rollouts.COSTLY / self.costly)
            gap[racing == NONE] = -np.inf
            best = np.maximum(gap.max(axis=1, keepdims=True), 0)
            racing[(gap + _IN_RACE * error < best) | (gap + error < 1e-9)] = NONE
        gap[(racing == NONE) | (gap <= _TO_SWITCH * error)] = -np.inf
        picks = moves[np.arange(len(moves)), gap.argmax(axis=1)]
        return np.where(np.isfinite(gap.max(axis=1)), picks, NONE)

    def _tries(self, *given: Any, real: bool = False) -> RolloutSums:
        match = self.match
        tries = partial(self.judge.tries, real=real, relative=True)
        try:
            found: RolloutSums = tries(*given, plain=match.plain_rules, timeout=match.move_timeout)
        except PlayerFault as fault:
            what = f"On an imagined deal, the game or a strategy {fault.what}.\n{fault.detail}"
            raise RunError(what.rstrip()) from None
        return found

    def costliest(self, games: StoredGames, suspects: pd.DataFrame, count: int) -> list[Record]:
        """Of some rows of `costs`, those that a closer look bears out, with a third look's loss."""
        suspects = suspects.sort_values(["game_id", NUMBER], ignore_index=True)
        if not len(suspects):
            return []
        chosen = self.chosen(games.only(np.isin(games.numbers, suspects.game_id)))
        assert chosen
        rows = chosen.frame.reset_index().merge(suspects[["game_id", NUMBER]])["index"].to_numpy()
        positions, pairs = chosen.positions.only(rows), suspects[["move", BETTER]].to_numpy().copy()
        closer = self._tries(positions, pairs, _CLOSER, len(_HEATS) + 1).gap(points=1)[0][:, 1]
        top = np.argsort(-closer, kind="stable")[:count]
        last = self._tries(positions.only(top), pairs[top], _CLOSER, len(_HEATS) + 2)
        found = zip(suspects.iloc[top].to_dict("records"), review.losses(last, 0), strict=True)
        sure = [{**loss, "row": row} for row, loss in found if loss["points_low"] > 0]
        return sorted(sure, key=lambda each: -each["round_points"])
