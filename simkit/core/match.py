"""A game with its rules and entrants, ready to play batches of games."""

import collections
import copy
import warnings
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from typing import Any

import numpy as np

from simkit.core import bundled, text
from simkit.core.adapter import GameAdapter
from simkit.core.batch_player import PADDING, BatchPlayer
from simkit.core.entrant import Entrant
from simkit.core.options import GameRules
from simkit.core.python_player import PythonPlayer
from simkit.core.results import TracedResults
from simkit.core.seat import NO_LIMIT, NO_TRACE, BaseView, Seat, noisy_entry
from simkit.core.sides import DECLARE_TEAMS, Sides
from simkit.core.spot_checks import SpotChecks
from simkit.core.user_code.tracebacks import point_at
from simkit.errors import InputError, SlowStrategyWarning
from simkit.jit.failures import PRINTS, Failure
from simkit.jit.kernel import compile_entry
from simkit.jit.primitives import address
from simkit.jit.struct import Ints

DEFAULT_MOVE_TIMEOUT = 60.0

_ROOM_FOR_A_CHECK = 10_000  # rows of trace
_TRIAL_GAMES, _TRIAL_TURNS = 64, 2000
_MANY, _RARE = 100, 2000  # games that Python finishes, and how seldom one must come not to matter


@dataclass(frozen=True, eq=False)
class Match:
    game: GameAdapter
    rules: GameRules
    players: int
    entrants: tuple[Entrant, ...]
    move_timeout: float | None = DEFAULT_MOVE_TIMEOUT
    """Seconds that one move may take. With None, games run unwatched on the calling thread."""
    careless: Entrant | None = None
    """Who makes the random moves of entrants that have `noise`."""
    plain_rules: bool = False
    """Whether the game's own code runs in plain Python."""
    most_turns: int = NO_LIMIT
    spot_checks: SpotChecks | None = None
    faulty_rules: bool = False
    """Whether the rules were miscompiled. Strategies can call them, so none is then compiled."""
    is_judged: bool = False
    """Whether its positions will be sampled, even if no entrant looks ahead."""
    is_by_score: bool = False
    ban: int | None = None
    """A move that seat `n % players` of game `n` makes only if it has no other."""
    is_tallied: bool = False
    numbers: Ints | None = None
    """Of the games that `play` gets tables for, in place of consecutive ones."""

    @cached_property
    def sides(self) -> Sides:
        return self.game.sides(self.rules, self.players)

    @cached_property
    def looks_ahead(self) -> bool:
        is_asked = self.is_judged or any(entrant.looks_ahead for entrant in self.entrants)
        return is_asked or self.game.looks_ahead or any(map(self.game.is_informed, self.entrants))

    @cached_property
    def at_random(self) -> set[int]:
        """The entrants that are the bundled `random`."""
        cls = type(bundled.random_entrant(self.game).strategy)
        return {n for n, entrant in enumerate(self.entrants) if type(entrant.strategy) is cls}

    def watched(
        self, ban: int | None = None, is_tallied: bool = False, numbers: Ints | None = None
    ) -> "Match":
        """For an experiment."""
        return self._twin(ban=ban, is_tallied=is_tallied, numbers=numbers)

    def _twin(self, **changes: Any) -> "Match":
        """Unlike `replace`, it keeps all that this one has worked out."""
        twin = copy.copy(self)
        vars(twin).update(vars(self), **changes)
        return twin

    @property
    def is_all_ours(self) -> bool:
        """Whether none of a user's code plays, so that nothing can hang."""
        return self.game.is_bundled and all(entrant.bundled for entrant in self.entrants)

    def untimed(self) -> "Match":
        """A twin that starts no thread to be watched, which saves a millisecond for each batch."""
        return self._twin(move_timeout=None)

    def experiment(self, games: int) -> tuple[dict[str, int], Ints]:
        """The words of a `Batch` that set it up, and the tally that they point to."""
        width = 2 * self.game.move_count + len(self.game.dealt) if self.is_tallied else 0
        tally = np.zeros((games, self.players, width), np.int64)
        words = {"tally": address(tally) if tally.size else 0, "tally_width": width}
        words["numbers"] = 0 if self.numbers is None else address(self.numbers)
        return words | {"ban": 0 if self.ban is None else self.ban + 1}, tally

    def new_state(self) -> BaseView:
        return self.game.new_state(self.rules, self.players, self.looks_ahead)

    @property
    def head_starts(self) -> Ints:
        """By entrant."""
        return self._handicaps[:, 0]

    @cached_property
    def adds_head_starts(self) -> bool:
        """Whether there are any that count only at the end."""
        is_given = bool(self.head_starts.any())
        return is_given and not self.game.keeps_head_starts(self.rules, self.players)

    def play(
        self,
        seed: int,
        first_game: int,
        tables: Ints,
        per_deal: int = 1,
        detail: int = NO_TRACE,
        room: int = 0,
    ) -> TracedResults:
        """Play a game for each row of `tables`, which holds the entrant in each seat.

        Game number `n` gets deal number `n // per_deal`. `room` is a guess at the rows of trace;
        if it is too small, the games are played again.
        """
        is_batched = any(entrant.is_batched for entrant in self.entrants)
        play = partial(self.game.play_in_batches, self) if is_batched else self._sit
        played: TracedResults = play(seed, first_game, tables, per_deal, detail, room)
        if is_batched and self.spot_checks and not self.plain_rules:
            self._check_without_batches(seed, first_game, tables, per_deal, detail)
        if self.sides.is_guessed:
            self._require_partners_alike(played, first_game, tables)
        if self.adds_head_starts:
            totals = played.scores + self.head_starts[tables]
            played.scores[:] = totals.clip(max=np.iinfo(np.int32).max)
        if (self.is_by_score or not self.sides.has_winners) and played.is_cut.any():
            lowest = played.scores[played.is_cut].min(axis=1, keepdims=True)
            played.scores[played.is_cut] = lowest.clip(max=self._cut_score)
        return played

    @cached_property
    def _cut_score(self) -> int:
        """The most that a game which is cut can score: less than random players finish with."""
        random = bundled.random_entrant(self.game, self.entrants[0].plain)
        trial = replace(
            self.watched(), entrants=(random,), spot_checks=None, most_turns=_TRIAL_TURNS
        )
        played = trial._sit(0, 0, np.zeros((_TRIAL_GAMES, self.players), np.int64), 1, 0, 0)
        finished = played.scores[~played.is_cut]
        return int(finished.min()) - 1 if finished.size else 0

    def _require_partners_alike(self, played: TracedResults, first_game: int, tables: Ints) -> None:
        def is_uneven(values: np.ndarray) -> np.ndarray:
            return np.asarray((values != self.sides.by_seat(self.sides.best(values))).any(axis=1))

        differs = is_uneven(played.scores) & ~played.is_cut & ~is_uneven(self.head_starts[tables])
        for game in np.flatnonzero(differs)[:1]:
            raise InputError(
                f"Some seats of {self.game.title} scored alike in all trial games, so they were "
                f"taken as partners. But game {first_game + game} ends with the scores "
                f"{played.scores[game].tolist()}. {DECLARE_TEAMS.format('seat')}"
            )

    def _check_without_batches(
        self, seed: int, first_game: int, tables: Ints, per_deal: int, detail: int
    ) -> None:
        """A `BatchStrategy` cannot sit at one table alone, so `random` takes its place."""
        stand_in = bundled.random_entrant(self.game)
        seated = tuple(stand_in if each.is_batched else each for each in self.entrants)
        room = _ROOM_FOR_A_CHECK if detail else 0
        given = seed, first_game, tables, per_deal, detail, room
        BatchPlayer(replace(self, entrants=seated), *given).run(is_sample_only=True)

    @cached_property
    def compiled_parts(self) -> dict[str, list[int]]:
        """By name, what a spot check can play again: the rules, and entrants by their indices."""
        found: dict[str, list[int]] = {} if self.plain_rules else {self.game.rules_name: []}
        for index, entrant in enumerate(self.entrants):
            if not (entrant.plain or entrant.strategy._writes_arrays):
                found.setdefault(entrant.name, []).append(index)
        return found

    def _sit(
        self, seed: int, first_game: int, tables: Ints, per_deal: int, detail: int, room: int
    ) -> TracedResults:
        while True:
            batch_player = BatchPlayer(self, seed, first_game, tables, per_deal, detail, room)
            batch_player.run()
            if batch_player.batch.traced <= room:
                return batch_player.played()
            room = batch_player.batch.traced

    def play_through(self, player: PythonPlayer, seed: int, number: int) -> None:
        """One game, with a player in Python in place of the first entrant in every seat."""
        batch_player = BatchPlayer(
            self, seed, number, np.zeros((1, self.players), np.int64), 1, NO_TRACE, 0
        )
        batch_player.seat(0, player)
        batch_player.run()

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

    @cached_property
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
            BatchPlayer(self, 0, 0, none, 1, NO_TRACE, 0)

    @cached_property
    def roster(self) -> Ints:
        rows = [entrant.row() for entrant in self.entrants]
        roster = np.zeros((len(rows), max(map(len, rows)) + PADDING), np.int64)
        for target, row, (points, *amounts) in zip(roster, rows, self._handicaps, strict=True):
            target[: len(row)] = row
            Seat(target).handicap[: len(amounts)] = amounts
            setattr(Seat(target), "late_start" if self.adds_head_starts else "head_start", points)
        return roster

    @cached_property
    def _handicaps(self) -> Ints:
        """By entrant and kind. The first is the head start."""
        kinds = self.game.handicaps(self.rules)
        amounts = np.zeros((len(self.entrants), len(kinds)), np.int64)
        for row, entrant in zip(amounts, self.entrants, strict=True):
            for given, amount in entrant.handicap.items():
                kind = text.choice(f"handicap in {self.game.title}", given, kinds)
                row[[*kinds].index(kind)] = text.integer(
                    f"handicap.{kind}", amount, 0, kinds[kind].most
                )
        return amounts


@cache
def _noisy() -> int:
    return compile_entry(noisy_entry, "noisy players").address
