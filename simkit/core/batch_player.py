"""Plays one batch of a match's games, and turns a fault into a clear error."""

import contextlib
import textwrap
import time
from collections.abc import Callable
from concurrent.futures import CancelledError
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from simkit.core import roles
from simkit.core.adapter import EngineArrays, GameAdapter, RulesFault
from simkit.core.python_player import Callback, PlayerFault, PythonPlayer
from simkit.core.recording import Recording
from simkit.core.results import TracedResults
from simkit.core.seat import Seat, Status
from simkit.core.spot_checks import Check, Sample
from simkit.core.watchdog import watch
from simkit.errors import GameError, RunError, StrategyError
from simkit.jit.failures import Failure, GaveUp
from simkit.jit.struct import Ints

if TYPE_CHECKING:
    from simkit.core.match import Match

PADDING = 16  # words, so that no two threads write to one cache line


class BatchPlayer:
    """A batch of games, with all the memory that the engine works on."""

    def __init__(
        self,
        match: "Match",
        seed: int,
        first_game: int,
        tables: Ints,
        per_deal: int,
        detail: int,
        room: int,
    ) -> None:
        game, players = match.game, match.players
        self.match, self.state = match, match.new_state()
        self.batch = batch = game.batch_type(np.zeros(game.batch_type._size + PADDING, np.int64))
        batch.seed, batch.first_game, batch.end = seed, first_game, len(tables)
        batch.per_deal, batch.detail, batch.most_turns = per_deal, detail, match.most_turns
        words, self.tally = match.experiment(len(tables))
        for name, value in words.items():
            setattr(batch, name, value)
        planes = 1 + len(game.figures) + match.sides.has_outcome + game.has_roles
        self.arrays = EngineArrays(
            match.roster.copy(),
            np.ascontiguousarray(tables, np.int64),
            np.zeros((players, match.roster.shape[1]), np.int64),
            np.empty((planes, len(tables), players), np.int32),
            np.zeros((room, game.trace_width), np.int64),
            roles.new_list(game.has_roles),
        )
        self.given_up: list[Failure] = []
        self._callbacks: dict[int, Callback] = {}
        for index, entrant in enumerate(match.entrants):
            self.seat(index, PythonPlayer(entrant, game) if entrant.plain else None)
        given = self.state, batch, self.arrays
        if match.plain_rules:
            self._engine = game.uncompiled_engine(*given, match.at_random)
        else:
            self._engine = game.engine(*given, False)
        self._plain_engine = game.fingerprint and game.engine(*given, True)

    def seat(self, index: int, player: PythonPlayer | None) -> None:
        """Have an entrant's moves made by a player in Python, or else by its machine code."""
        match, seat = self.match, Seat(self.arrays.roster[index])
        entrant, view_type = match.entrants[index], match.game.view_type
        if player:
            self._callbacks[index] = Callback(player, self.state, self.arrays.seats)
            seat.entry = self._callbacks[index].address
        else:
            self._callbacks.pop(index, None)
            seat.entry = entrant.program.code(view_type).address
        match.add_noise(entrant, seat)

    def run(self, is_sample_only: bool = False) -> None:
        match, total = self.match, len(self.arrays.tables)
        if match.spot_checks:
            for game in (sample := match.spot_checks.batch([*match.compiled_parts], total)):
                if due := self._due(sample, game):
                    if is_sample_only:
                        self.batch.game, self.batch.traced = game, 0
                    self._play_up_to(game)
                    self._play_and_check(sample, due)
        if not is_sample_only:
            self._play_up_to(total)

    def played(self) -> TracedResults:
        game, sides, arrays = self.match.game, self.match.sides, self.arrays
        planes, declared = np.split(arrays.results, [1 + len(game.figures)])
        return TracedResults(
            planes,
            sides,
            game.is_cut(planes),
            declared[0] if sides.has_outcome else None,
            roles.read(declared[-1], arrays.roles) if game.has_roles else None,
            trace=arrays.trace[: self.batch.traced],
            given_up=self.given_up,
            tally=self.tally,
            has_insisted=bool(self.batch.has_insisted),
        )

    def _due(self, sample: Sample, game: int) -> dict[str, list[int]]:
        """Those of `Match.compiled_parts` that take part in a game, and can afford a check."""
        lineup = set(self.arrays.tables[game].tolist())
        return {
            part: indices
            for part, indices in self.match.compiled_parts.items()
            if sample.is_due(part) and not (indices and lineup.isdisjoint(indices))
        }

    def _play_and_check(self, sample: Sample, due: dict[str, list[int]]) -> None:
        """The next game."""
        match, game, number, began = self.match, self.batch.game, self._number, time.monotonic()
        recording = Recording(match.game, self.state, self.batch, self.arrays)
        self._play_up_to(game + 1, recording)
        checks: dict[str, Check] = {}
        for part, indices in due.items():
            if indices:
                seated = {index: match.entrants[index] for index in indices}
                checks[part] = partial(recording.entrants_differ, seated)
            else:
                state = match.new_state()
                checks[part] = partial(recording.rules_differ, state)
        sample.run(checks, number, began)

    def _play_up_to(self, total: int, recording: Recording | None = None) -> None:
        """A game in which machine code gives up is played again, with that part in plain Python."""
        batch, match = self.batch, self.match
        batch.end, engine, helped = total, self._engine, dict[int, PythonPlayer]()
        while batch.game < total:
            status = None
            try:
                status = self._go(engine)
            except GaveUp as error:
                if not self._plain_engine:
                    raise
                engine = self._plain_engine
                self.given_up.append(error.failure)
                match.note_help(match.game.title, error.failure, self._number)
            if recording:
                recording.stop(batch, status == Status.FINISHED)
                recording = None
            if status == Status.FAULT:
                if callback := self._callbacks.get(culprit := self._culprit):
                    problem = callback.problem(batch.move)
                    raise self._blame(problem) if isinstance(problem, PlayerFault) else problem
                helped[culprit] = PythonPlayer(match.entrants[culprit], match.game)
                self.seat(culprit, helped[culprit])
            if status != Status.FINISHED:
                batch.end, batch.traced = batch.game + 1, batch.traced_before
                continue
            while helped:
                index, player = helped.popitem()
                self.seat(index, None)
                match.note_help(player.entrant.label, player.failure, self._number)
            batch.game, batch.end, engine = batch.end, total, self._engine

    def _go(self, engine: Callable[[], int]) -> int | None:
        timeout, batch = self.match.move_timeout, self.batch
        progress = partial(self.match.game.progress, self.state, batch)
        batch.stop = 0
        try:
            status = engine() if timeout is None else watch(engine, batch, progress, timeout)
        except PlayerFault as fault:
            if batch.ruling:
                raise self._blame_loop(fault, engine is self._engine) from None
            raise self._blame(fault) from None
        except RulesFault as fault:
            raise self._blame_rules(str(fault)) from fault.__cause__
        if status == Status.STOPPED:
            raise CancelledError
        return status

    @property
    def _number(self) -> int:
        return self.batch.first_game + self.batch.game

    @property
    def _culprit(self) -> int:
        return int(self.arrays.tables[self.batch.game, self.state.seat])

    def _blame(self, fault: PlayerFault) -> RunError:
        label, game = self.match.entrants[self._culprit].label, self.match.game
        return fault.error(label, self._number, game.show_view(game.view_of(self.state)))

    def _blame_loop(self, fault: PlayerFault, is_usual: bool) -> GameError:
        """Only plain Python can show its line, so that has a short try at the same game."""
        match, batch = self.match, self.batch
        if is_usual and self._plain_engine and not match.plain_rules:
            timeout = min(match.move_timeout or 2, 2)
            again = replace(match, plain_rules=True, move_timeout=timeout, numbers=None)
            with contextlib.suppress(StrategyError):
                table = self.arrays.tables[[batch.game]]
                again.play(batch.seed, self._number, table, batch.per_deal)
        shown = textwrap.indent(match.game.show_state(self.state), "  ")
        error = self._blame_rules(f"it {fault.what}.\n{shown}\n{fault.detail}".rstrip())
        error.__dict__["is_loop"] = True
        return error

    def _blame_rules(self, what: str) -> GameError:
        return rules_error(self.match.game, self._number, what)


def rules_error(game: GameAdapter, number: int, what: str) -> GameError:
    error = GameError(f"The rules of {game.title} went wrong in game {number}: {what}")
    error.game_id = number
    return error
