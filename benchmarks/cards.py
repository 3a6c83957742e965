"""Games with cards and questions. Needs the `bench` extra.

python benchmarks/cards.py [pyminion] [questions] [moves] [first_run] [kinds]
"""

import logging
import statistics
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from measuring import SCRATCH, SIMKIT, process, seconds, versus
from money_games import Asking, Money, Moving, MovingMoney, table

import simkit
from simkit.core.match import Match
from simkit.core.seat import ROUNDS
from simkit.engine.loop import TraceRow
from simkit.lookup import catalogue, entries
from simkit.runs.pool import Pool


def seated(choice: Any, strategies: list[Any]) -> Match:
    game, pool = catalogue.get(choice), Pool(1)
    entrants = pool.prepare(game, entries.distinct(entries.resolve(game, strategies)))
    match = pool.match(game, game.rules(None), game.default_players, entrants)
    assert not (match.plain_rules or any(entrant.plain for entrant in entrants))
    return match


def pace(match: Match, games: int) -> Callable[[], float]:
    """Games a second, with the entrants in turn in each seat."""
    tables = (np.arange(games)[:, None] + np.arange(match.players)) % len(match.entrants)
    return lambda: games / seconds(lambda: match.play(1, 0, tables))


def pyminion() -> None:
    from pyminion.bots.examples import BigMoney, BigMoneySmithy
    from pyminion.expansions.base import base_set, smithy
    from pyminion.game import Game

    logging.disable()
    bots = [BigMoneySmithy(), BigMoney()]
    game = Game(bots, [base_set], [smithy], log_stdout=False)
    theirs: list[list[float]] = []

    def play_theirs(games: int) -> None:
        for _ in range(games):
            winners = game.play().winners
            points = [bot.get_victory_points() for bot in named]
            theirs.append([(named[0] in winners) / len(winners), *points])

    named, field = bots.copy(), {"smithy": Money(smithy=True), "money": Money()}
    ours = pace(seated(Asking, [*field.values()]), 200_000)
    name = "games/s, against pyminion"
    versus(name, ours, lambda: 1000 / seconds(partial(play_theirs, 1000)), "150, aim 1,000")
    rows = simkit.run_tournament(field, game=Asking, games=400_000, seed=1, progress=False).games
    own = {label: rows[rows.strategy == label] for label in field}
    figures = own["smithy"].win, own["smithy"].score, own["money"].score
    names = "Smithy's win rate", "Smithy's score", "money's score"
    for name, *sides in zip(names, figures, np.transpose(theirs), strict=True):
        a, b = (f"{np.mean(x):.3f} ± {1.96 * np.std(x) / len(x) ** 0.5:.3f}" for x in sides)
        print(f"{name:<52} {a} against {b}  [equal]")


def questions() -> None:
    asking = seated(Asking, [Money(smithy=True), Money()])
    moving = seated(Moving, [MovingMoney(smithy=True), MovingMoney()])
    name = "games/s with questions, against moves and play"
    versus(name, pace(asking, 100_000), pace(moving, 100_000), "0.7, aim 1", 7)


def moves() -> None:
    for name in "tideport", "picnic", "masks":
        match, games = seated(name, ["random"]), 20_000
        tables = np.zeros((games, match.players), int)
        trace = match.play(1, 0, tables, 1, ROUNDS, 30 * games).trace
        each = trace[:, TraceRow._fields["moves"].offset].sum() / games
        rate = statistics.median(pace(match, games)() for _ in range(5)) * each / 1e6
        print(f"{f'million random moves/s in {name}':<52} {rate:6.1f}  [3, aim 8]")


def first_run() -> None:
    words = "tournament --game tideport -s money -s trader --games 1000".split()
    runs = (process([*SIMKIT, *words], True, SIMKIT_CACHE_DIR=f"{SCRATCH.name}/{n}") for n in "abc")
    took = statistics.median(run.seconds for run in runs)
    print(f"{'seconds for the first run of tideport':<52} {took:6.1f}  [at most 30, aim 10]")


def with_kinds(count: int) -> Match:
    return seated(type("Large", (Asking,), {"cards": table(count)}), [Money(smithy=True), Money()])


def kinds() -> None:
    small, large = with_kinds(50), with_kinds(500)
    name = "time for a game with 500 kinds, against 50"
    versus(name, pace(small, 20_000), pace(large, 4000), "at most 10")

    def peak(count: int) -> float:
        """By the child's own count, since the system's would start from this process's size."""
        script = f"import cards; cards.pace(cards.with_kinds({count}), 2000)()"
        command = [sys.executable, "-c", f"{script}; print(open('/proc/self/status').read())"]
        status = subprocess.check_output(command, cwd=Path(__file__).parent, text=True)
        return int(status.partition("VmHWM:")[2].split()[0]) / 1024

    versus("peak memory, likewise", partial(peak, 500), partial(peak, 50), "at most 10", 1)


if __name__ == "__main__":
    for part in sys.argv[1:] or ["pyminion", "questions", "moves", "first_run", "kinds"]:
        globals()[part]()
