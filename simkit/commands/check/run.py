"""Checks a strategy or a game."""

import os
from typing import Any

import pandas as pd

from simkit.commands.check.game_checks import check_game
from simkit.commands.check.result import Checkup
from simkit.commands.check.strategy_checks import StrategyChecks
from simkit.core import text
from simkit.core.adapter import GameAdapter
from simkit.game.base import Game
from simkit.lookup import catalogue, entries
from simkit.report.progress import Progress


def check(
    strategy: entries.Entry | catalogue.Choice,
    *,
    game: catalogue.Choice = None,
    players: int | None = None,
    games: int | float | str | None = None,
    seed: int = 0,
    rules: Any = None,
    move_timeout: float = 10.0,
    progress: bool = True,
) -> Checkup:
    """Try a strategy under every player count and rule option, and against the bundled ladder.

    `games` is how many it plays against each bundled strategy; by default, half a second's worth.
    Given a game, or a file that has one, it checks that game's rules instead.
    """
    timeout = text.number("move_timeout", move_timeout, 0.1)
    if found := games_named(strategy):
        checked = catalogue.get(strategy) if found[1:] else found[0]  # type: ignore[arg-type]
        with Progress(progress):
            return check_game(checked, rules, players, text.choose_seed(seed), timeout)
    entry: Any = strategy
    played = entries.game_written_for(game, entry)
    examiner = StrategyChecks(
        played,
        played.rules(rules),
        played.players(players),
        entries.resolve_one(played, entry),
        text.choose_seed(seed),
        timeout,
    )
    ladder_games = None if games is None else text.count("games", games, 10**7)
    with Progress(progress):
        findings = list(examiner.findings(ladder_games))
    return Checkup(examiner.entrant.label, pd.DataFrame(findings))


def games_named(subject: object) -> list[GameAdapter]:
    """The games that something to be checked stands for. None, if it is a strategy."""
    if isinstance(subject, GameAdapter) or (
        isinstance(subject, type) and issubclass(subject, Game)
    ):
        return [catalogue.get(subject)]
    if not isinstance(subject, (str, os.PathLike)):
        return []
    return [catalogue.get(subject)] if catalogue.bundled_name(subject) else catalogue.named(subject)
