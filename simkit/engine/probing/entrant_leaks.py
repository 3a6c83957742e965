"""Hunts for leaks in an entrant's own games, which may go where random games never do."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from simkit.core import bundled
from simkit.core.entrant import Entrant
from simkit.core.match import Match
from simkit.core.options import GameRules
from simkit.core.seat import MOVES
from simkit.core.strategy import parameter_values
from simkit.core.user_code import context
from simkit.engine.plain_table import PlainTable
from simkit.engine.playable_game import playable
from simkit.engine.probing import leaks
from simkit.engine.probing.random_games import Conclusions, GameStep, RandomGames
from simkit.errors import RunError
from simkit.game.base import Game

_GAMES, _SLOW_GAMES, _TURNS = 60, 6, 300
_MOST_BUDGET = 10  # of a bundled searcher, whose games would otherwise take minutes


def find(conclusions: Conclusions, match: Match, entrant: Entrant) -> str:
    """As `leaks.hunt`. A bundled strategy is tried with only one set of parameters."""
    game = playable(match.game)

    def hunt() -> str:
        games = _moves(match, entrant)
        blank = game.new_state(match.rules, match.players, looks_ahead=True)

        def ask(probe: RandomGames) -> str:
            return leaks.hunt(_Replays(probe, match.rules, games))

        return str(conclusions.hold(ask, blank, ""))

    values = {} if entrant.bundled else parameter_values(entrant.strategy)
    question = f"leaks among {entrant.fingerprint.digest} {values}"
    return str(conclusions.remembered(hunt, match.rules, match.players, question))


def _moves(match: Match, entrant: Entrant) -> list[list[int]]:
    """By game: in turn among its like, and alone among random players."""
    game = playable(match.game)
    games = np.arange(_SLOW_GAMES if entrant.is_slow or entrant.plain else _GAMES)[:, None]
    tables = (games % 2 == 1) & (np.arange(match.players) != games // 2 % match.players)
    random = bundled.random_entrant(game, entrant.plain)
    entrant = entrant.with_budget(_MOST_BUDGET) if entrant.budget > _MOST_BUDGET else entrant
    seated = replace(entrant, handicap={}, noise=0.0), random
    trial = replace(match, entrants=seated, spot_checks=None, most_turns=_TURNS)
    try:
        with context.silenced():
            trace = trial.play(0, 0, tables.astype(int), 1, MOVES, 2 * _TURNS * len(games)).trace
    except RunError as error:
        if hasattr(error, "is_loop"):  # not after another wait
            raise
        return []  # the run itself will report it
    numbers, moves = game.moves_in(trace, match.players)
    return [moves[numbers == number].tolist() for number in range(len(games))]


class _Replays(RandomGames):
    def __init__(self, watched: RandomGames, rules: GameRules, games: list[list[int]]) -> None:
        super().__init__(watched.game, watched.blank)
        self._watched, self._rules, self._games = watched, rules, games

    def take(self, state: Game, step: GameStep) -> None:
        self._watched.take(state, step)

    def games(
        self, most_games: int, most_moves: int, first: int = 0
    ) -> Iterator[tuple[Game, GameStep | None]]:
        last = self._watched.moves + most_moves
        for deal, moves in enumerate(self._games):
            table = PlainTable(self.game, self.blank.players, self._rules, 0, deal, (), True)
            for move in moves:
                if self._watched.moves >= last or move not in table.legal:  # by outside chance
                    return
                yield table._state, GameStep(move, table._state.round, self._watched.moves)
                self._watched.moves += 1
                table.play(move)
            yield table._state, None
