"""Plays batches of games between entrants, and turns a strategy's fault into a clear error."""

import contextvars
import ctypes
import functools
import textwrap
import threading
import time
import traceback
from concurrent.futures import CancelledError
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from simkit.core import text
from simkit.core.entrant import Entrant, PlainPlayer
from simkit.core.game import Game
from simkit.core.options import GameRules
from simkit.core.seat import FAULT, NO_TRACE, STOPPED, Batch, Seat, noisy_entry
from simkit.errors import StrategyError
from simkit.jit.kernel import Constant, compile_entry
from simkit.jit.primitives import RAISED
from simkit.jit.struct import Ints

DEFAULT_MOVE_TIMEOUT = 60.0

cancelled: contextvars.ContextVar[threading.Event] = contextvars.ContextVar("cancelled")
"""A pool sets this in its threads; once the event is set, `play` gives up."""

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
    ) -> None:
        game, players = match.game, match.players
        self.match, self.tables = match, np.ascontiguousarray(tables, np.int64)
        self.state = game.new_state(match.rules, players)
        self.batch = batch = Batch(np.zeros(Batch._size + _PADDING, np.int64))
        batch.seed, batch.first_game = seed, first_game
        batch.per_deal, batch.detail = per_deal, detail
        self.plain: dict[int, PlainPlayer] = {}
        self.results = np.empty((1 + len(game.figures), len(tables), players), np.int32)
        self.trace = np.empty((room, game.trace_width), np.int64)
        roster = self._roster()
        seats = np.zeros((players, roster.shape[1]), np.int64)
        self._engine = game.engine.bind(
            self.state,
            batch,
            roster,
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
            seat = Seat(roster[index])
            if entrant.plain:
                self.plain[index] = player = PlainPlayer(entrant.strategy, view_type, self.state)
                seat.entry = ctypes.cast(player.entry, ctypes.c_void_p).value or 0
            else:
                seat.entry = entrant.compile(view_type)
            if entrant.noise and match.careless:
                seat.careful, seat.careless = seat.entry, match.careless.compile(view_type)
                seat.entry = _noisy()
        return roster

    def run(self) -> int:
        timeout = self.match.move_timeout
        status = self._engine() if timeout is None else self._watch(timeout)
        if status == STOPPED:
            raise CancelledError
        return status

    def _watch(self, timeout: float) -> int:
        """Run on a daemon thread, which can be abandoned: compiled code cannot be interrupted."""
        status: list[int] = []
        thread = threading.Thread(target=lambda: status.append(self._engine()), daemon=True)
        thread.start()
        cancel, position, waited = cancelled.get(None), b"", 0.0
        try:
            while True:
                began = time.monotonic()
                thread.join(0.05)
                if not thread.is_alive():
                    return status[0]
                if cancel and cancel.is_set():
                    return STOPPED
                now = self.batch._raw.tobytes() + self.state._raw.tobytes()
                # A long gap means that this process was suspended, which is nobody's fault.
                waited = waited + min(time.monotonic() - began, 1.0) if now == position else 0.0
                position = now
                if waited > timeout:
                    raise self._error(
                        f"has not moved for {timeout:g} seconds",
                        "It may be in an endless loop. If it is only slow, raise --move-timeout.",
                    )
        finally:
            self.batch.stop = 1

    @property
    def _culprit(self) -> int:
        return int(self.tables[self.batch.game, self.state.seat])

    def error(self) -> BaseException:
        """The error for the fault that ended this sitting."""
        player, move = self.plain.get(self._culprit), self.batch.move
        if player is None and not 0 <= move < 63:
            player = self._again_in_python()
        if player and player.raised:
            if not isinstance(player.raised, (Exception, SystemExit)):
                return player.raised
            return self._crash(player.raised)
        if move == RAISED:
            return self._error(
                "raised an exception in compiled code",
                "The same game in plain Python does not, so there is no traceback. Look for "
                "integer overflow, or for randomness that does not come from `rng`.",
            )
        if 0 <= move < 63:
            view = self.match.game.view_type(self.state._raw)
            return self._error(f"played {self.match.game.objection(view, move)}")
        answer = text.shown(player.answer if player else move)
        return self._error(f"returned {answer}, which is not a {self.match.game.move_noun}")

    def _again_in_python(self) -> PlainPlayer | None:
        """Compiled code has no traceback: play the game again with the culprit uncompiled."""
        batch, entrants = self.batch, list(self.match.entrants)
        entrants[self._culprit] = replace(entrants[self._culprit], plain=True)
        match = replace(self.match, entrants=tuple(entrants))
        number, table = batch.first_game + batch.game, self.tables[batch.game : batch.game + 1]
        again = _Sitting(match, batch.seed, number, table, batch.per_deal, NO_TRACE, 0)
        if again.run() == FAULT and again.state.seat == self.state.seat:
            self.state = again.state
            return again.plain[self._culprit]
        return None

    def _crash(self, raised: BaseException) -> StrategyError:
        inside = raised.__traceback__ and raised.__traceback__.tb_next
        lines = traceback.format_exception(type(raised), raised, inside)
        return self._error(f"raised {type(raised).__name__}", "".join(lines).rstrip())

    def _error(self, what: str, detail: str = "") -> StrategyError:
        label = self.match.entrants[self._culprit].label
        number = self.batch.first_game + self.batch.game
        position = textwrap.indent(repr(self.match.game.view_type(self.state._raw)), "  ")
        message = f"Strategy '{label}' in game {number} {what}.\n{position}\n{detail}"
        error = StrategyError(message.rstrip())
        error.strategy, error.game_id = label, number
        return error
