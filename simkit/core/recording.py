"""Records one game as machine code plays it, and plays each compiled part again in plain Python.

The parts are the rules and the entrants, and each is checked alone against the record. So code
that is not compiled never runs twice, and may print, learn or take its chance from elsewhere.
"""

import ctypes
import random
import textwrap
import time
from typing import Any, NamedTuple

import numpy as np

from simkit.core.adapter import EngineArrays, GameAdapter, RulesFault
from simkit.core.entrant import Entrant
from simkit.core.plain_twin import Decision, PlainTwin
from simkit.core.seat import BaseView, Batch, Seat, Status
from simkit.jit.primitives import ENTRY, RAISED, address
from simkit.jit.rng import Rng
from simkit.jit.struct import Ints

_MOST_WORDS = 1 << 23  # of a record; the rest of a longer game goes unchecked
_TO_FIND_THE_FIRST = 5.0  # seconds


class OutOfTime(Exception):
    """A check reached its deadline before it had anything to say."""


class _Move(NamedTuple):
    state: Ints
    seat: int
    before: Ints
    answer: int
    after: Ints


def _pointer(entry: Any) -> int:
    return ctypes.cast(entry, ctypes.c_void_p).value or 0


class Recording:
    """Stands between the engine and the seats, from now until `stop`, for the batch's next game."""

    def __init__(
        self, game: GameAdapter, state: BaseView, batch: Batch, arrays: EngineArrays
    ) -> None:
        self._game, self._state, self._arrays = game, state, arrays
        self._batch, self._index = type(batch)(batch._raw.copy()), batch.game
        self._lineup: list[int] = arrays.tables[batch.game].tolist()
        self._entries = {entrant: Seat(arrays.roster[entrant]).entry for entrant in self._lineup}
        self._seats = {
            address(row): (seat, row, ENTRY(self._entries[self._lineup[seat]]))
            for seat, row in enumerate(arrays.seats)
        }
        self._start, self._moves = state._raw.copy(), list[_Move]()
        self._room = _MOST_WORDS
        self._ending: tuple[Ints, Ints] | None = None
        self._entry = ENTRY(self._record)
        for entrant in self._entries:
            Seat(arrays.roster[entrant]).entry = _pointer(self._entry)

    def _record(self, view_address: int, seat_address: int) -> int:
        try:
            seat, row, entry = self._seats[seat_address]
            if self._room <= 0:
                return int(entry(view_address, seat_address))
            state, before = self._state._packed_(), row.copy()
            self._room -= len(state) + 2 * len(row)
            answer: int = entry(view_address, seat_address)
            self._moves.append(_Move(state, seat, before, answer, row.copy()))
            return answer
        except BaseException:  # ctypes would swallow it and answer 0, which is a move
            return RAISED

    def stop(self, batch: Batch, is_finished: bool) -> None:
        for entrant, entry in self._entries.items():
            Seat(self._arrays.roster[entrant]).entry = entry
        if is_finished and self._room > 0 and batch.traced <= len(self._arrays.trace):
            trace = self._arrays.trace[self._batch.traced : batch.traced]
            self._ending = self._state._packed_(), trace

    def entrants_differ(self, entrants: dict[int, Entrant], deadline: float) -> str:
        """Where one first does. With little time, a stretch that starts anywhere is checked."""
        twins = {index: PlainTwin(entrant, self._game) for index, entrant in entrants.items()}
        movers = (self._lineup[move.seat] for move in self._moves)
        own = [(number, index) for number, index in enumerate(movers) if index in entrants]

        def first_in(moves: list[tuple[int, int]], deadline: float) -> tuple[int, str]:
            for place, (number, index) in enumerate(moves):
                if found := self._move_differs(twins[index], entrants[index], number):
                    return place, found
                if time.monotonic() > deadline:
                    break
            return 0, ""

        start = random.SystemRandom().randrange(len(own) or 1)
        place, found = first_in(own[start:] + own[:start], deadline)
        if found and start + place < len(own):  # the moves before the stretch are still to do
            return first_in(own[:start], deadline + _TO_FIND_THE_FIRST)[1] or found
        return found

    def _move_differs(self, twin: PlainTwin, entrant: Entrant, number: int) -> str:
        state, seat, before, answer, after = self._moves[number]
        if entrant.noise and Rng(before := before.copy()).random() < entrant.noise:
            return ""
        view = self._game.view_of(self._unpacked(state))
        if not view._allows_(answer):  # plain Python took over
            return ""
        decision = Decision(view, before, answer, after)
        found = twin.difference(decision, twin.redo(decision))
        return found and f"at move {number + 1}, in seat {seat}. {found}"

    def rules_differ(self, state: BaseView, deadline: float) -> str:
        """Where they first do, given a new state and the same moves. Raises `OutOfTime`."""
        if self._ending is None:  # plain Python has played it already, or it is very long
            return ""
        (last, trace), made = self._ending, 0

        def replay(view_address: int, seat_address: int) -> int:
            nonlocal made
            now = state._packed_().tobytes()
            is_alike = made < len(self._moves) and now == self._moves[made].state.tobytes()
            if not is_alike or time.monotonic() > deadline:
                return RAISED
            made += 1
            return self._moves[made - 1].answer

        entry = ENTRY(replay)
        given = self._arrays
        batch = type(self._batch)(self._batch._raw.copy())
        roster, index = given.roster.copy(), self._index
        for row in roster:
            Seat(row).entry = _pointer(entry)
        batch.end, batch.traced, batch.stop, batch.tally = index + 1, 0, 0, 0
        seats, results = np.zeros_like(given.seats), np.zeros(given.results.shape, np.int32)
        again = EngineArrays(roster, given.tables, seats, results, trace.copy(), given.roles.copy())
        engine = self._game.engine(state, batch, again, True)
        state._raw[:] = self._start  # an engine may leave words that it no longer reads
        try:
            status = engine()
        except RulesFault as fault:
            return f"{self._after(made)}. In plain Python {fault}"
        ours = self._moves[made].state if made < len(self._moves) else last
        is_alike = np.array_equal(ours, state._packed_())
        if not is_alike or (status == Status.FINISHED) != (made == len(self._moves)):
            return f"{self._after(made)}.\n{self._both(ours, state)}"
        if status != Status.FINISHED:
            raise OutOfTime
        ends_alike = np.array_equal(results[:, index], given.results[:, index])
        if not (ends_alike and self._is_alike(trace, again.trace, batch)):
            return f"{self._after(made)}, in the results or the metrics of the game."
        return ""

    def _unpacked(self, words: Ints) -> BaseView:
        (state := type(self._state)())._unpack_(words)
        return state

    def _is_alike(self, ours: Ints, theirs: Ints, batch: Batch) -> bool:
        """Two traces. Metrics are floats."""
        a, b = (trace[ours != theirs].view(np.float64) for trace in (ours, theirs))
        slack = 1e-4 if self._game.fingerprint and self._game.code().is_inexact else 0.0
        is_near = np.isclose(a, b, slack, 0) | np.isnan(a) & np.isnan(b)
        return batch.traced == len(ours) and bool(is_near.all())

    def _after(self, made: int) -> str:
        if not made:
            return "before the first move"
        move = self._moves[made - 1]
        return f"at move {made}, where seat {move.seat} plays {self._game.move_name(move.answer)}"

    def _both(self, ours: Ints, state: BaseView) -> str:
        compiled = textwrap.indent(self._game.show_state(self._unpacked(ours)), "  ")
        plain = textwrap.indent(self._game.show_state(state), "  ")
        return f"Compiled, that leads to:\n{compiled}\nIn plain Python, to:\n{plain}"
