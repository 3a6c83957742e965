"""Plays batches of games between entrants, and turns a fault into a clear error."""

import collections
import contextlib
import functools
import textwrap
import time
import warnings
from collections.abc import Callable
from concurrent.futures import CancelledError
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from simkit.core import text
from simkit.core.entrant import Entrant
from simkit.core.entries import resolve_one
from simkit.core.game import Arrays, Game, RulesFault
from simkit.core.options import GameRules
from simkit.core.player import Callback, Fault, Player
from simkit.core.recording import Recording
from simkit.core.seat import FAULT, FINISHED, NO_TRACE, STOPPED, Seat, noisy_entry
from simkit.core.spot_checks import Check, Sample, SpotChecks
from simkit.core.tracing import point_at
from simkit.core.watchdog import watch
from simkit.errors import GameError, RunError, SlowStrategyWarning, StrategyError
from simkit.jit.failures import PRINTS, Failure, GaveUp
from simkit.jit.kernel import compile_entry
from simkit.jit.struct import Ints

DEFAULT_MOVE_TIMEOUT = 60.0

_ROOM_FOR_A_CHECK = 10_000  # rows of trace
_PADDING = 16  # words, so that no two threads write to one cache line
_MANY, _RARE = 100, 2000  # games that Python finishes, and how seldom one must come not to matter


class Played(NamedTuple):
    results: NDArray[np.int32]
    """By figure, game and seat. Figure 0 is the score."""
    trace: Ints
    given_up: list[Failure]
    """Why the game's compiled rules left games to plain Python."""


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
    plain_rules: bool = False
    """Whether the game's own code runs in plain Python."""
    most_turns: int = 1 << 62
    spot_checks: SpotChecks | None = None
    faulty_rules: bool = False
    """Whether the rules were miscompiled. Strategies can call them, so none is then compiled."""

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
        is_batched = any(entrant.is_batched for entrant in self.entrants)
        play = functools.partial(self.game.play_in_batches, self) if is_batched else self._sit
        played: Played = play(seed, first_game, tables, per_deal, detail, room)
        if is_batched and self.spot_checks and not self.plain_rules:
            self._check_without_batches(seed, first_game, tables, per_deal, detail)
        if self._handicaps[:, 0].any():
            totals = played.results[0] + self._handicaps[tables, 0]
            played.results[0] = totals.clip(max=np.iinfo(np.int32).max)
        return played

    def _check_without_batches(
        self, seed: int, first_game: int, tables: Ints, per_deal: int, detail: int
    ) -> None:
        """A `BatchStrategy` cannot sit at one table alone, so `random` takes its place."""
        stand_in = resolve_one(self.game, "random@1")
        seated = tuple(stand_in if each.is_batched else each for each in self.entrants)
        room = _ROOM_FOR_A_CHECK if detail else 0
        given = seed, first_game, tables, per_deal, detail, room
        _Sitting(replace(self, entrants=seated), *given).run(is_sample_only=True)

    @functools.cached_property
    def compiled_parts(self) -> dict[str, list[int]]:
        """By name, what a spot check can play again: the rules, and entrants by their indices."""
        found: dict[str, list[int]] = {} if self.plain_rules else {self.game.rules_name: []}
        for index, entrant in enumerate(self.entrants):
            if not (entrant.plain or entrant.strategy._writes_arrays):
                found.setdefault(entrant.name, []).append(index)
        return found

    def _sit(
        self, seed: int, first_game: int, tables: Ints, per_deal: int, detail: int, room: int
    ) -> Played:
        while True:
            sitting = _Sitting(self, seed, first_game, tables, per_deal, detail, room)
            sitting.run()
            if sitting.batch.traced <= room:
                arrays = sitting.arrays
                return Played(
                    arrays.results, arrays.trace[: sitting.batch.traced], sitting.given_up
                )
            room = sitting.batch.traced

    def play_through(self, player: Player, seed: int, number: int) -> None:
        """One game, with a player in Python in place of the first entrant in every seat."""
        sitting = _Sitting(
            self, seed, number, np.zeros((1, self.players), np.int64), 1, NO_TRACE, 0
        )
        sitting.seat(0, player)
        sitting.run()

    def add_noise(self, entrant: Entrant, seat: Seat) -> None:
        """A seat with no entry keeps none."""
        if entrant.noise and self.careless:
            seat.careless = self.careless.program.code(self.game.view_type).address
            seat.careful, seat.entry = seat.entry, seat.entry and _noisy()

    def note_help(self, who: str, failure: Failure | None, number: int) -> None:
        """Warn once if plain Python has to finish so many games that the run is slowed."""
        self._helped[who] += 1
        is_often = self._helped[who] == _MANY and number < _MANY * _RARE
        if is_often and failure and failure.reason != PRINTS:
            what = f"{who} often leaves a game to plain Python, which slows the run."
            why = (
                point_at(failure.reason, *failure.where) if failure.where else f" {failure.reason}"
            )
            warnings.warn(what + why, SlowStrategyWarning, stacklevel=2)

    @functools.cached_property
    def _helped(self) -> collections.Counter[str]:
        return collections.Counter()

    def __getstate__(self) -> dict[str, Any]:
        """The roster holds addresses in this process."""
        return {name: value for name, value in vars(self).items() if name != "roster"}

    def warm_up(self) -> None:
        """Compile now, on this thread, where Ctrl-C can interrupt it."""
        none = np.zeros((0, self.players), np.int64)
        if any(entrant.is_batched for entrant in self.entrants):
            self.play(0, 0, none)
        else:
            _Sitting(self, 0, 0, none, 1, NO_TRACE, 0)

    @functools.cached_property
    def roster(self) -> Ints:
        rows = [entrant.row() for entrant in self.entrants]
        roster = np.zeros((len(rows), max(map(len, rows)) + _PADDING), np.int64)
        for target, row, amounts in zip(roster, rows, self._handicaps[:, 1:], strict=True):
            target[: len(row)] = row
            Seat(target).handicap[: len(amounts)] = amounts
        return roster

    @functools.cached_property
    def _handicaps(self) -> Ints:
        """By entrant and kind. The first is the head start."""
        kinds = self.game.handicaps(self.rules)
        amounts = np.zeros((len(self.entrants), len(kinds)), np.int64)
        for row, entrant in zip(amounts, self.entrants, strict=True):
            for given, amount in entrant.handicap.items():
                kind = text.choice(f"handicap in {self.game.title}", given, kinds)
                row[[*kinds].index(kind)] = text.whole(
                    f"handicap.{kind}", amount, 0, kinds[kind].most
                )
        return amounts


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
        self.match, self.state = match, game.new_state(match.rules, players)
        self.batch = batch = game.batch_type(np.zeros(game.batch_type._size + _PADDING, np.int64))
        batch.seed, batch.first_game, batch.end = seed, first_game, len(tables)
        batch.per_deal, batch.detail, batch.most_turns = per_deal, detail, match.most_turns
        self.arrays = Arrays(
            match.roster.copy(),
            np.ascontiguousarray(tables, np.int64),
            np.zeros((players, match.roster.shape[1]), np.int64),
            np.empty((1 + len(game.figures), len(tables), players), np.int32),
            np.zeros((room, game.trace_width), np.int64),
        )
        self.given_up: list[Failure] = []
        self._callbacks: dict[int, Callback] = {}
        for index, entrant in enumerate(match.entrants):
            self.seat(index, Player(entrant, game) if entrant.plain else None)
        self._engine = game.engine(self.state, batch, self.arrays, match.plain_rules)
        self._plain_engine = game.survey and game.engine(self.state, batch, self.arrays, True)

    def seat(self, index: int, player: Player | None) -> None:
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
                checks[part] = functools.partial(recording.entrants_differ, seated)
            else:
                state = match.game.new_state(match.rules, match.players)
                checks[part] = functools.partial(recording.rules_differ, state)
        sample.run(checks, number, began)

    def _play_up_to(self, total: int, recording: Recording | None = None) -> None:
        """A game in which machine code gives up is played again, with that part in plain Python."""
        batch, match = self.batch, self.match
        batch.end, engine, helped = total, self._engine, dict[int, Player]()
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
                recording.stop(batch, status == FINISHED)
                recording = None
            if status == FAULT:
                if callback := self._callbacks.get(culprit := self._culprit):
                    problem = callback.problem(batch.move)
                    raise self._blame(problem) if isinstance(problem, Fault) else problem
                helped[culprit] = Player(match.entrants[culprit], match.game)
                self.seat(culprit, helped[culprit])
            if status != FINISHED:
                batch.end, batch.traced = batch.game + 1, batch.traced_before
                continue
            while helped:
                index, player = helped.popitem()
                self.seat(index, None)
                match.note_help(player.entrant.label, player.failure, self._number)
            batch.game, batch.end, engine = batch.end, total, self._engine

    def _go(self, engine: Callable[[], int]) -> int | None:
        timeout, batch = self.match.move_timeout, self.batch
        progress = functools.partial(self.match.game.progress, self.state, batch)
        batch.stop = 0
        try:
            status = engine() if timeout is None else watch(engine, batch, progress, timeout)
        except Fault as fault:
            if batch.ruling:
                raise self._blame_loop(fault, engine is self._engine) from None
            raise self._blame(fault) from None
        except RulesFault as fault:
            raise self._blame_rules(str(fault)) from fault.__cause__
        if status == STOPPED:
            raise CancelledError
        return status

    @property
    def _number(self) -> int:
        return self.batch.first_game + self.batch.game

    @property
    def _culprit(self) -> int:
        return int(self.arrays.tables[self.batch.game, self.state.seat])

    def _blame(self, fault: Any) -> RunError:
        label, game = self.match.entrants[self._culprit].label, self.match.game
        error: RunError = fault.error(label, self._number, game.shown(game.view_of(self.state)))
        return error

    def _blame_loop(self, fault: Fault, is_usual: bool) -> GameError:
        """Only plain Python can show its line, so that has a short try at the same game."""
        match, batch = self.match, self.batch
        if is_usual and self._plain_engine and not match.plain_rules:
            again = replace(match, plain_rules=True, move_timeout=min(match.move_timeout or 2, 2))
            with contextlib.suppress(StrategyError):
                again.play(
                    batch.seed, self._number, self.arrays.tables[[batch.game]], batch.per_deal
                )
        shown = textwrap.indent(match.game.pictured(self.state), "  ")
        error = self._blame_rules(f"it {fault.what}.\n{shown}\n{fault.detail}".rstrip())
        error.__dict__["is_loop"] = True
        return error

    def _blame_rules(self, what: str) -> GameError:
        return rules_error(self.match.game, self._number, what)


def rules_error(game: Game, number: int, what: str) -> GameError:
    error = GameError(f"The rules of {game.title} went wrong in game {number}: {what}")
    error.game_id = number
    return error
