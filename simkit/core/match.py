"""Plays batches of games between entrants, and turns a strategy's fault into a clear error."""

import functools
from collections.abc import Mapping
from concurrent.futures import CancelledError
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from simkit.core.entrant import Entrant
from simkit.core.game import Game
from simkit.core.options import GameRules
from simkit.core.player import Callback, Fault, Player
from simkit.core.seat import FAULT, NO_TRACE, STOPPED, Batch, Seat, noisy_entry
from simkit.core.watchdog import watch
from simkit.errors import StrategyError
from simkit.jit.kernel import Constant, compile_entry
from simkit.jit.struct import Ints

DEFAULT_MOVE_TIMEOUT = 60.0

_PADDING = 16  # words, so that no two threads write to one cache line


class Played(NamedTuple):
    results: NDArray[np.int32]
    """By figure, game and seat. Figure 0 is the score."""
    trace: Ints


@dataclass(frozen=True, eq=False)
class Match:
    game: Game
    rules: GameRules
    players: int
    entrants: tuple[Entrant, ...]
    move_timeout: float | None = DEFAULT_MOVE_TIMEOUT
    """Seconds that one move may take. With None, games run unwatched on the calling thread."""
    careless: Entrant | None = None
    """Who makes the random moves of entrants that have `noise`."""

    def play(
        self,
        seed: int,
        first_game: int,
        tables: Ints,
        per_deal: int = 1,
        detail: int = NO_TRACE,
        room: int = 0,
    ) -> Played:
        """Play a game for each row of `tables`, which holds the entrant in each seat.

        Game number `n` gets deal number `n // per_deal`. `room` is a guess at the rows of trace;
        if it is too small, the games are played again.
        """
        while True:
            sitting = _Sitting(self, seed, first_game, tables, per_deal, detail, room)
            if sitting.run() == FAULT:
                raise sitting.error()
            if sitting.batch.traced <= room:
                return Played(sitting.results, sitting.trace[: sitting.batch.traced])
            room = sitting.batch.traced

    def warm_up(self) -> None:
        """Compile now, on this thread, where Ctrl-C can interrupt it."""
        _Sitting(self, 0, 0, np.zeros((0, self.players), np.int64), 1, NO_TRACE, 0)

    @functools.cached_property
    def roster(self) -> Ints:
        rows = [entrant.row() for entrant in self.entrants]
        roster = np.zeros((len(rows), max(map(len, rows)) + _PADDING), np.int64)
        for target, row in zip(roster, rows, strict=True):
            target[: len(row)] = row
        return roster


@functools.cache
def _noisy() -> int:
    return compile_entry(noisy_entry, "noisy players")


class _Sitting:
    """One call of the engine, with all the memory that it works on."""

    def __init__(
        self,
        match: Match,
        seed: int,
        first_game: int,
        tables: Ints,
        per_deal: int,
        detail: int,
        room: int,
        witnesses: Mapping[int, Player] | None = None,
    ) -> None:
        """Entrants that have `witnesses`, or are not compiled, are asked from Python."""
        game, players = match.game, match.players
        self.match, self.tables = match, np.ascontiguousarray(tables, np.int64)
        self.state = game.new_state(match.rules, players)
        self.batch = batch = Batch(np.zeros(Batch._size + _PADDING, np.int64))
        batch.seed, batch.first_game = seed, first_game
        batch.per_deal, batch.detail = per_deal, detail
        self.results = np.empty((1 + len(game.figures), len(tables), players), np.int32)
        self.trace = np.empty((room, game.trace_width), np.int64)
        seats = np.zeros((players, match.roster.shape[1]), np.int64)
        plain = {i: Player(e, game) for i, e in enumerate(match.entrants) if e.plain}
        self._callbacks = {
            index: Callback(player, self.state, seats)
            for index, player in {**plain, **(witnesses or {})}.items()
        }
        self._engine = game.engine.bind(
            self.state,
            batch,
            self._roster(),
            self.tables,
            seats,
            self.results,
            self.trace,
            Constant(players),
        )

    def _roster(self) -> Ints:
        match, view_type = self.match, self.match.game.view_type
        roster = match.roster.copy()
        for index, entrant in enumerate(match.entrants):
            seat, callback = Seat(roster[index]), self._callbacks.get(index)
            seat.entry = callback.address if callback else entrant.program.entry(view_type)
            if entrant.noise and match.careless:
                seat.careful, seat.careless = seat.entry, match.careless.program.entry(view_type)
                seat.entry = _noisy()
        return roster

    def run(self) -> int:
        engine, timeout = self._engine, self.match.move_timeout
        try:
            status = engine() if timeout is None else watch(engine, self.batch, self.state, timeout)
        except Fault as fault:
            raise self._blame(fault) from None
        if status == STOPPED:
            raise CancelledError
        return status

    @property
    def _culprit(self) -> int:
        return int(self.tables[self.batch.game, self.state.seat])

    def error(self) -> BaseException:
        """The error for the fault that ended this sitting."""
        if callback := self._callbacks.get(self._culprit):
            raised = callback.raised
            assert raised
            return self._blame(raised) if isinstance(raised, Fault) else raised
        match, batch = self.match, self.batch
        number, table = batch.first_game + batch.game, self.tables[batch.game : batch.game + 1]
        witness = {self._culprit: Player(match.entrants[self._culprit], match.game)}
        again = _Sitting(match, batch.seed, number, table, batch.per_deal, NO_TRACE, 0, witness)
        if again.run() == FAULT and again._culprit == self._culprit:
            return again.error()
        advice = "Look for randomness that does not come from `rng`."
        return self._blame(Fault("failed, but not when the game was played again", advice))

    def _blame(self, fault: Fault) -> StrategyError:
        label, view_type = self.match.entrants[self._culprit].label, self.match.game.view_type
        number = self.batch.first_game + self.batch.game
        return fault.error(label, number, view_type(self.state._raw))
