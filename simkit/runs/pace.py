"""How long searchers will take, and default budgets that fit the time."""

import time
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from simkit.core.entrant import Entrant
from simkit.core.match import Match
from simkit.core.user_code import context
from simkit.errors import GameError, StrategyError

_TIMED = 0.2  # seconds of play that are enough to go by
_SPEEDING_UP = 0.6
"""A searcher's mean time for a move, as a share of that for its first ones."""

_MOST_WORK, _MOST_SECONDS = 3e8, 180
"""Imagined moves in a default run, which are about a minute on two cores; and its time."""


class Budget(NamedTuple):
    iterations: int
    games: int


_ITERATIONS = 1000, 300, 100, 100, 100, 30, 30, 10, 10
STEPS = tuple(map(Budget, _ITERATIONS, (1200, 1200, 1200, 400, 150, 150, 48, 48, 1)))
"""What a default tournament gives `mcts`, from the most to the least."""


def seconds_a_game(match: Match) -> float:
    """On one core, of its bundled searchers, if all its entrants sit equally often."""
    searchers = [e for e in match.entrants if e.budget and not e.plain]
    if match.plain_rules or not searchers:
        return 0.0
    try:
        with context.silenced():
            seats = sum(_seconds_a_seat(match, entrant) for entrant in searchers)
    except (StrategyError, GameError):  # which the run itself will report
        return 0.0
    return seats * match.players / len(match.entrants)


def _seconds_a_seat(match: Match, searcher: Entrant) -> float:
    """It times ever more of a game at ever more of the budget, and stops once that is telling."""
    whole, length = searcher.budget, match.game.length(match.rules, match.players)
    budget, turns, table = min(whole, 4), match.players, np.zeros((1, match.players), np.int64)
    while True:
        seated = (searcher.with_budget(budget),)
        trial = replace(match, entrants=seated, most_turns=turns, spot_checks=None)
        trial.warm_up()
        began = time.perf_counter()
        is_cut = trial.play(0, 0, table).is_cut.any()
        took = time.perf_counter() - began
        if took > _TIMED or (budget == whole and (not is_cut or turns >= length)):
            rest = max(_SPEEDING_UP * length / turns, 1) if is_cut else 1
            return float(took * rest * whole / budget / match.players)
        budget, turns = min(4 * budget, whole), turns * (1 if budget < whole else 3)


def fitted(match: Match, workers: int, is_default: Sequence[bool]) -> tuple[Budget, float]:
    """For a tournament whose `is_default` entrant is `mcts`; and the seconds that a game takes.

    The length of the game decides, so that a seed gives the same run on any machine. Only where
    that would still take long does the clock have a say.
    """
    length = match.game.length(match.rules, match.players)
    work = length * length / 2 / len(match.entrants)
    steps = [s for s in STEPS if s.iterations * s.games * work <= _MOST_WORK] or [STEPS[-1]]
    if match.entrants[is_default.index(True)].plain:
        return STEPS[-2], 0.0
    seated = zip(match.entrants, is_default, strict=True)
    timed = tuple(e.with_budget(steps[0].iterations) if is_own else e for e, is_own in seated)
    each = seconds_a_game(replace(match, entrants=timed)) / steps[0].iterations
    quick = (s for s in steps if s.iterations * s.games * each / workers <= _MOST_SECONDS)
    return (step := next(quick, steps[-1])), each * step.iterations


def affordable_games(seconds: float, workers: int) -> int:
    """The default games for named entrants, with whom one game takes so long."""
    quick = (step.games for step in STEPS if step.games * seconds / workers <= _MOST_SECONDS)
    return next(quick, STEPS[-1].games)
