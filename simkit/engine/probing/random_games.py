"""Random games in plain Python, which tell what a game's declarations leave unsaid.

They have fixed seeds and are counted in moves, so every machine draws the same conclusions.
"""

import collections
import functools
import json
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from simkit.core.options import GameRules
from simkit.core.python_player import PlayerFault
from simkit.core.seat import Batch, open_stream
from simkit.core.user_code import context
from simkit.core.watchdog import watch
from simkit.engine.loop import MAX_ROUNDS, MAX_TURNS, GameProgress, make_move, open_round
from simkit.engine.playable_game import PlayableGame
from simkit.game.base import Game
from simkit.jit import cache
from simkit.jit.fingerprints import CodeFingerprint
from simkit.jit.rng import Rng
from simkit.jit.streams import DEAL, TIMING, WEATHER

T = TypeVar("T")

_PATIENCE = 5.0  # seconds for one move
_HABITUAL_MOVES = 100
_USUAL_CARDS, _CARDS_A_MOVE = 120, 8
"""A deal of more cards counts as more moves, since it takes as long."""


class GameStep(NamedTuple):
    """A move, or the deal of a round."""

    move: int | None
    round: int
    luck: int


class RandomGames:
    def __init__(self, game: PlayableGame, blank: Game) -> None:
        self.game, self.layout, self.blank = game, game.layout, blank
        self.moves = 0
        """So far, in all its games and tries."""
        self.has_habits = True
        self.has_failed = False

    def is_habitual(self, seed: int) -> bool:
        """In such a game each seat first keeps to favourite moves, to go where chance would not."""
        return self.has_habits and seed % 3 == 2

    def legal(self, state: Game) -> list[int]:
        state._turn_()
        return list(self.layout.view(state._raw).legal_moves())

    def take(self, state: Game, step: GameStep) -> None:
        self.moves += 1 + max(getattr(state, "_cursor_", 0), 0) // 4  # a long turn is played again
        if step.move is not None:
            make_move(state, step.move, Rng.seeded(step.luck))
            return
        progress = GameProgress()
        progress.seed, progress.per_deal, progress.rounds = step.luck, 1, step.round
        for purpose in DEAL, WEATHER, TIMING:
            open_stream(progress, purpose, 0)
        open_round(state, progress, state.players)
        state._advance_()
        piles = (region for region in self.layout.regions if region.is_pile and not region.reader)
        cards = sum(int(state._raw[pile.start]) for pile in piles)
        self.moves += max(cards - _USUAL_CARDS, 0) // _CARDS_A_MOVE

    def steps(self, state: Game, seed: int) -> Iterator[GameStep]:
        """Of one random game. Each comes while the state is still as it was before it."""
        rng, left = Rng.seeded(seed), _HABITUAL_MOVES if self.is_habitual(seed) else 0
        liking: dict[tuple[int, int], float] = collections.defaultdict(rng.random)
        for number in range(MAX_ROUNDS):
            yield (step := GameStep(None, number, rng.below(1 << 62)))
            self.take(state, step)
            for _ in range(MAX_TURNS):
                if state.over or state._is_stalled_:
                    break
                legal, left = self.legal(state), left - 1
                if left >= 0:
                    legal = [max(legal, key=lambda move: liking[state.seat, move])]
                yield (step := GameStep(rng.choice(legal), number, rng.below(1 << 62)))
                self.take(state, step)
            if not state.over or state._is_last_():
                return

    def games(
        self, most_games: int, most_moves: int, first: int = 0
    ) -> Iterator[tuple[Game, GameStep | None]]:
        """A state with each of its `steps`, and with None once its game has ended."""
        last = self.moves + most_moves
        for seed in range(first, first + most_games):
            state = self.blank.copy()
            try:
                for step in self.steps(state, seed):
                    if self.moves >= last:
                        return
                    yield state, step
                yield state, None
            except Exception:  # which the run itself will report
                self.has_failed = True

    def imagined(self, state: Game, viewer: int, seed: int) -> Game | None:
        """A seat's sample, as a whole state. None if there is none."""
        try:
            sample = self.game.view_of(state, viewer).sample(Rng.seeded(seed))
        except Exception:  # `resample` may count on being asked in its seat's turn
            return None
        (whole := state.copy())._raw[: len(sample._raw)] = sample._raw
        return whole


class Conclusions:
    """What has been concluded about a game, by question and setting. It is kept in the cache."""

    def __init__(self, game: PlayableGame) -> None:
        self.game, self._known = game, dict[Any, Any]()
        self._is_stuck = False
        self.stand_ins: dict[GameRules, GameRules] = {}
        """For rules that are only tried out: others, whose conclusions will do."""

    def conclude(
        self, ask: Callable[[RandomGames], T], rules: GameRules, players: int, otherwise: T
    ) -> T:
        """`ask` must give JSON. If the game hangs, `otherwise` stands, for a run will say where."""

        def find() -> T:
            return self.hold(ask, self.game.blank_state(rules, players), otherwise)

        return self.remembered(find, rules, players, ask.__qualname__)

    def remembered(self, find: Callable[[], T], rules: GameRules, players: int, question: str) -> T:
        if (borrowed := (question, self.stand_ins.get(rules), players)) in self._known:
            return self._known[borrowed]
        if (question, rules, players) not in self._known:
            fingerprint = self._fingerprint
            key = CodeFingerprint(fingerprint.digest, question, vars(rules), players).digest
            if stored := fingerprint.is_complete and cache.read(key):
                found = json.loads(stored)
            else:
                found = json.loads(json.dumps(find()))
                if fingerprint.is_complete and not self._is_stuck:
                    cache.write(key, json.dumps(found).encode())
            self._known[question, rules, players] = found
        return self._known[question, rules, players]

    @functools.cached_property
    def _fingerprint(self) -> CodeFingerprint:
        folders = (Path(__file__).parents[2] / package for package in ("game", "engine"))
        ours = tuple(path.read_bytes() for each in folders for path in sorted(each.rglob("*.py")))
        with context.importing(self.game.layout.state()):
            return CodeFingerprint(ours, sys.version, self.game.layout.cls)

    def hold(self, ask: Callable[[RandomGames], T], blank: Any, otherwise: T) -> T:
        """Ask of random games that start from this state."""
        game, found = self.game, [otherwise]
        probe = RandomGames(game, blank)

        def run() -> int:
            with context.entered(probe.blank, game.fingerprint):
                found[0] = ask(probe)
            return 0

        try:
            with context.silenced():
                if not self._is_stuck:
                    watch(run, Batch(), lambda: probe.moves, _PATIENCE)
        except (PlayerFault, SystemExit):
            self._is_stuck = True
        return found[0]
