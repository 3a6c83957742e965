"""Plays batches of games between entrants, and turns a strategy's fault into a clear error."""

import collections
import functools
import warnings
from concurrent.futures import CancelledError
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from simkit.core.entrant import Entrant
from simkit.core.game import Game
from simkit.core.options import GameRules
from simkit.core.player import Callback, Fault, Player
from simkit.core.seat import FAULT, NO_TRACE, STOPPED, Batch, Seat, noisy_entry
from simkit.core.watchdog import watch
from simkit.errors import SlowStrategyWarning, StrategyError
from simkit.jit.kernel import Constant, compile_entry
from simkit.jit.machine import PRINTS
from simkit.jit.struct import Ints

DEFAULT_MOVE_TIMEOUT = 60.0

_PADDING = 16  # words, so that no two threads write to one cache line
_MANY, _RARE = 100, 2000  # games that Python finishes, and how seldom one must come not to matter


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
            sitting.run()
            if sitting.batch.traced <= room:
                return Played(sitting.results, sitting.trace[: sitting.batch.traced])
            room = sitting.batch.traced

    def play_through(self, player: Player, seed: int, number: int) -> None:
        """One game, with a player in Python in place of the first entrant in every seat."""
        sitting = _Sitting(
            self, seed, number, np.zeros((1, self.players), np.int64), 1, NO_TRACE, 0
        )
        sitting.seat(0, player)
        sitting.run()

    def note_help(self, player: Player, number: int) -> None:
        """Warn once if plain Python has to finish so many games that the run is slowed."""
        entrant, failure = player.entrant, player.failure
        self._helped[entrant.label] += 1
        is_often = self._helped[entrant.label] == _MANY and number < _MANY * _RARE
        if is_often and failure and failure.reason != PRINTS:
            what = f"{entrant.label} often leaves a game to plain Python, which slows the run."
            warnings.warn(
                what + entrant.program.point_at(*failure), SlowStrategyWarning, stacklevel=2
            )

    @functools.cached_property
    def _helped(self) -> collections.Counter[str]:
        return collections.Counter()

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
    return compile_entry(noisy_entry, "noisy players").address


class _Sitting:
    """A batch of games, with all the memory that the engine works on."""

    def __init__(
        self,
        match: Match,
        seed: int,
        first_game: int,
        tables: Ints,
        per_deal: int,
        detail: int,
        room: int,
    ) -> None:
        game, players = match.game, match.players
        self.match, self.tables = match, np.ascontiguousarray(tables, np.int64)
        self.state = game.new_state(match.rules, players)
        self.batch = batch = Batch(np.zeros(Batch._size + _PADDING, np.int64))
        batch.seed, batch.first_game, batch.end = seed, first_game, len(tables)
        batch.per_deal, batch.detail = per_deal, detail
        self.results = np.empty((1 + len(game.figures), len(tables), players), np.int32)
        self.trace = np.empty((room, game.trace_width), np.int64)
        self._seats = np.zeros((players, match.roster.shape[1]), np.int64)
        self._roster = match.roster.copy()
        self._callbacks: dict[int, Callback] = {}
        for index, entrant in enumerate(match.entrants):
            self.seat(index, Player(entrant, game) if entrant.plain else None)
        self._engine = game.engine.bind(
            self.state,
            batch,
            self._roster,
            self.tables,
            self._seats,
            self.results,
            self.trace,
            Constant(players),
        )

    def seat(self, index: int, player: Player | None) -> None:
        """Have an entrant's moves made by a player in Python, or else by its machine code."""
        match, seat = self.match, Seat(self._roster[index])
        entrant, view_type = match.entrants[index], match.game.view_type
        if player:
            self._callbacks[index] = Callback(player, self.state, self._seats)
            seat.entry = self._callbacks[index].address
        else:
            self._callbacks.pop(index, None)
            seat.entry = entrant.program.code(view_type).address
        if entrant.noise and match.careless:
            seat.careful, seat.careless = seat.entry, match.careless.program.code(view_type).address
            seat.entry = _noisy()

    def run(self) -> None:
        """A game in which machine code finds no legal move is played again through a `Player`."""
        batch, helped = self.batch, dict[int, Player]()
        while True:
            if self._go() == FAULT:
                if callback := self._callbacks.get(culprit := self._culprit):
                    assert callback.raised
                    is_fault = isinstance(callback.raised, Fault)
                    raise self._blame(callback.raised) if is_fault else callback.raised
                helped[culprit] = Player(self.match.entrants[culprit], self.match.game)
                self.seat(culprit, helped[culprit])
                batch.end, batch.traced = batch.game + 1, batch.traced_before
                continue
            while helped:
                index, player = helped.popitem()
                self.seat(index, None)
                self.match.note_help(player, batch.first_game + batch.game)
            if batch.end == len(self.tables):
                return
            batch.game, batch.end = batch.end, len(self.tables)

    def _go(self) -> int:
        engine, timeout = self._engine, self.match.move_timeout
        self.batch.stop = 0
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

    def _blame(self, fault: Any) -> StrategyError:
        label, view_type = self.match.entrants[self._culprit].label, self.match.game.view_type
        number = self.batch.first_game + self.batch.game
        error: StrategyError = fault.error(label, number, view_type(self.state._raw))
        return error
