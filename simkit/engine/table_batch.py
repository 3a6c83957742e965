"""Many tables at once, for environments and for strategies that decide in batches."""

import functools
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from simkit.core.adapter import RulesFault
from simkit.core.batch_player import rules_error
from simkit.core.match import Match
from simkit.core.python_player import PlayerFault, PythonPlayer
from simkit.core.results import Results
from simkit.core.seat import HEADER, NO_TRACE, BaseView, Batch, Seat, Status
from simkit.core.user_code import context
from simkit.engine import batch_strategies, rollouts, stepping
from simkit.engine.loop import GameProgress
from simkit.engine.observations import Observer, observer_of
from simkit.engine.playable_game import playable
from simkit.errors import InputError, StrategyError
from simkit.game.base import Game
from simkit.jit.failures import GaveUp
from simkit.jit.struct import Ints

_ENTRY = Seat._fields["entry"].offset


class TableBatch:
    """In a line-up, the number after the last entrant's leaves a seat `free` for the caller.

    If it `is_manual`, the caller moves for the entrants too.
    """

    def __init__(
        self,
        match: Match,
        count: int,
        per_deal: int,
        detail: int = NO_TRACE,
        room: int = 0,
        is_manual: bool = False,
    ) -> None:
        self.match, self.free = match, len(match.entrants)
        self._is_manual = is_manual or not match.entrants
        self.game = playable(match.game)
        self.control = Batch()
        self.rows = np.zeros((count, GameProgress._size + self.game.layout.state._size), np.int64)
        self.seats = np.zeros((count, match.players, self._roster.shape[1]), np.int64)
        self.lineups = np.zeros((count, match.players), np.int64)
        self.trace = np.empty((room, self.game.trace_width), np.int64)
        self.column("per_deal")[:], self.column("detail")[:] = per_deal, detail
        self.column("most_turns")[:] = match.most_turns
        self.asked: tuple[int, int] | None = None
        """The table and the entrant, while Python chooses a move."""
        self._in_python, self.is_midway = 0, False
        self._players: dict[tuple[int, int], PythonPlayer] = {}

    def __getstate__(self) -> dict[str, Any]:
        """Addresses do not travel, so Python answers for the games in play."""
        (seats := self.seats.copy())[..., _ENTRY] = 0
        made = "_roster", "_blank", "_call", "observer", "observe_all"
        return {k: v for k, v in vars(self).items() if k not in made} | {"seats": seats}

    def column(self, name: str) -> Ints:
        """By table, a word of its `GameProgress`."""
        return self.rows[:, GameProgress._fields[name].offset]

    @property
    def states(self) -> Ints:
        return self.rows[:, GameProgress._size :]

    @property
    def movers(self) -> Ints:
        return self.rows[:, GameProgress._size]

    @property
    def scores(self) -> Ints:
        first = GameProgress._size + self.game.layout.state._fields["scores"].offset
        return self.rows[:, first : first + self.match.players]

    def state(self, table: int) -> Game:
        return self.game.layout.state(self.states[table])

    def packed(self, tables: Ints) -> Ints:
        """Their states, for `rollouts`."""
        if self.game.has_cards:
            return rollouts.packed(map(self.state, tables))
        return self.states[tables]

    def results(self, tables: np.ndarray | slice) -> Results:
        """Without roles, and as far as they have got."""
        return stepping.results_of(self.rows[tables], self.scores[tables], self.match.sides)

    def roles(self, table: int) -> list[str]:
        state = self.state(table)
        return self.game.referee(state).blaming(
            self.number(table), lambda: [state._role_(seat) for seat in range(state.players)]
        )

    def number(self, table: int) -> int:
        return int(self.column("first_game")[table] + self.column("game")[table])

    @functools.cached_property
    def observer(self) -> Observer:
        return observer_of(self.game, self.match.rules, self.match.players)

    @functools.cached_property
    def observe_all(self) -> Callable[[], tuple[np.ndarray, np.ndarray]]:
        return self.observer.watching(self.rows, GameProgress._size)

    def observe(self, tables: Ints) -> tuple[np.ndarray, np.ndarray]:
        """What the movers see, and masks of their legal moves."""
        return self.observer.many(self.rows, GameProgress._size, tables)

    def deal(self, tables: Ints, seed: Ints | int, first: int, games: Ints, lineups: Ints) -> None:
        """Start the games numbered `first + games`, and play until a free seat is to move."""
        self.column("seed")[tables], self.column("first_game")[tables] = seed, first
        self.column("game")[tables], self.lineups[tables] = games, lineups
        self._step(tables, stepping.NEW_GAME)
        self.play(tables, stepping.NEW_ROUND)

    def play(self, tables: Ints, moves: Ints | int) -> None:
        """Make legal moves, and play on until a free seat is to move or the game ends."""
        self.is_midway = True
        while len(tables) and not self.control.stop:
            self._step(tables, moves)
            if self._is_manual:
                break
            tables = tables[self.column("status")[tables] == Status.GOING]
            entrants = self.lineups[tables, self.movers[tables]]
            tables, entrants = tables[entrants != self.free], entrants[entrants != self.free]
            moves = np.empty(len(tables), np.int64)
            for entrant in set(entrants.tolist()):
                moves[entrants == entrant] = self._ask(entrant, tables[entrants == entrant])
            self.asked = None
        self.is_midway = False

    def require_sound(self) -> None:
        if self.is_midway:
            raise InputError("An error left the last step half done. Reset, or make a new env.")

    def _ask(self, index: int, tables: Ints) -> Ints | list[int]:
        entrant, self.asked = self.match.entrants[index], (int(tables[0]), index)
        try:
            if entrant.is_batched:
                return batch_strategies.choose(
                    entrant, *self.observe(tables), self._streams(tables)
                )
            return [self._ask_one(index, table) for table in tables.tolist()]
        except PlayerFault as fault:
            self.asked = int(tables[fault.row]) if entrant.is_batched else self.asked[0], index
            raise self.blame(fault) from fault.__cause__

    def _ask_one(self, index: int, table: int) -> int:
        self.asked, state = (table, index), self.state(table)
        if self.asked not in self._players:
            self._players[self.asked] = PythonPlayer(self.match.entrants[index], self.game)
        row = self.seats[table, state.seat]
        return self._players[self.asked].move(self.game.view_of(state), row)

    def _streams(self, tables: Ints) -> Callable[[], np.ndarray]:
        return lambda: batch_strategies.lots(self.seats, tables, self.movers[tables])

    def warm_up(self) -> None:
        """Compile now, on this thread."""
        self._step(none := np.zeros(0, np.int64), stepping.NEW_ROUND)
        self.observe(none), batch_strategies.lots(self.seats, none, none)

    def progress(self) -> object:
        return self.asked, self.column("turns").sum(), self.column("game")[0]

    def in_hand(self) -> int:
        """The table that is being stepped."""
        return (
            self._in_python if self.match.plain_rules else int(self._call[1][self.control.game, 0])
        )

    def blame(self, fault: PlayerFault) -> StrategyError:
        assert self.asked
        table, label = self.asked[0], self.match.entrants[self.asked[1]].label
        shown = self.game.show_view(self.game.view_of(self.state(table)))
        return fault.error(label, self.number(table), shown)

    @functools.cached_property
    def _roster(self) -> Ints:
        match = self.match
        rows = match.roster if match.entrants else np.zeros((0, HEADER), np.int64)
        roster = np.concatenate([rows, np.zeros((1, rows.shape[1]), np.int64)])
        Seat(roster[-1]).size = HEADER
        seated = () if self._is_manual else match.entrants
        for entrant, seat in zip(seated, map(Seat, roster), strict=False):
            seat.entry = 0 if entrant.plain else entrant.program.code(self.game.view_type).address
            match.add_noise(entrant, seat)
        return roster

    @functools.cached_property
    def _blank(self) -> BaseView:
        return replace(
            self.match, is_judged=self.match.is_judged or self.game.has_cards
        ).new_state()

    @functools.cached_property
    def _call(self) -> tuple[Callable[[], int], Ints, Ints, Ints]:
        """With its orders, and the places where it saves a table."""
        orders = np.zeros((len(self.rows), 2), np.int64)
        row, seats = np.zeros_like(self.rows[0]), np.zeros_like(self.seats[0])
        arrays = self.rows, row, self.seats, seats, self._roster, self.lineups, orders, self.trace
        with context.importing(self._blank):
            return self.game.stepper.bind(self._blank, self.control, *arrays), orders, row, seats

    def _step(self, tables: Ints, moves: Ints | int) -> None:
        if self.match.plain_rules:
            for table, move in zip(tables, np.broadcast_to(moves, tables.shape), strict=True):
                self._step_in_python(int(table), int(move))
            return
        (call, orders, row, seats), control = self._call, self.control
        orders[: len(tables), 0], orders[: len(tables), 1] = tables, moves
        control.game, control.end = 0, len(tables)
        while True:
            try:
                if call() != Status.FAULT:
                    return
            except GaveUp:
                pass
            table, move = orders[control.game].tolist()
            self.rows[table], self.seats[table] = row, seats
            self._step_in_python(table, move)
            control.game += 1

    def _step_in_python(self, table: int, move: int) -> None:
        """From here to the end of its game, `PythonPlayer`s answer for the table's strategies."""
        self._in_python = table
        progress = GameProgress(self.rows[table])
        state = self.state(table)
        seats = self.seats[table]
        progress.traced, seats[:, _ENTRY] = self.control.traced, 0
        given = self._blank, progress, self._roster, self.lineups[table], seats, move, self.trace
        try:
            self.game.referee(state).run(stepping.step, state, *given)
        except RulesFault as fault:
            raise rules_error(self.game, self.number(table), str(fault)) from fault.__cause__
        self.control.traced = progress.traced
