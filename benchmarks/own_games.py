"""Games in plain Python against the same games in OpenSpiel's C++. Needs the `bench` extra.

python benchmarks/own_games.py [speed] [later] [uncompiled] [logged] [compiling]
"""

import functools
import sys
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pyspiel
from bare_lists import Bare
from board_games import Hex
from later_games import LoggedHearts, Mancala, Othello, Spades
from listed_games import ConnectFour, Hearts
from measuring import ROOT, SCRATCH, SIMKIT, first_release, process, seconds, versus

from simkit.core.match import Match
from simkit.core.seat import MOVES
from simkit.engine.playable_game import playable
from simkit.games.pig import HOLD, ROLL, Pig
from simkit.lookup import catalogue, entries
from simkit.runs.pool import Pool


class TheirPig(Pig):
    """OpenSpiel lets a player hold with an empty pot, and not roll on with a winning one."""

    def legal_moves(self) -> list[int]:
        return [HOLD] if self.scores[self.seat] + self.pot >= self.goal else [HOLD, ROLL]


BUNDLED, CARDS, BOARDS = "20, aim 30", "15, aim 25", "5, aim 10"
PAIRS: list[tuple[Any, dict[str, Any], str, str]] = [
    ("oh_hell", {}, "oh_hell(players=4,num_tricks_fixed=10)", BUNDLED),
    (TheirPig, {}, "pig", BUNDLED),
    ("liars_dice", {"one_round": True}, "liars_dice(numdice=5)", BUNDLED),
    ("crazy_eights", {}, "crazy_eights(players=4)", BUNDLED),
    (Hearts, {}, "hearts", CARDS),
    (ConnectFour, {}, "connect_four", BOARDS),
    (Hex, {}, "hex(board_size=9)", BOARDS),
]
LATER: list[tuple[Any, dict[str, Any], str, str]] = [
    (Spades, {}, "spades", CARDS),
    (Mancala, {}, "mancala", BOARDS),
    (Othello, {}, "othello", BOARDS),
]
UNCOMPILED: dict[Any, str] = {
    "oh_hell": "bidder",
    "pig": "steady",
    "crazy_eights": "saver",
    "tideport": "money",
    **dict.fromkeys((Hearts, ConnectFour, Hex, Spades, Mancala), ""),
}


def _match(choice: Any, strategy: str = "random", **rules: Any) -> Match:
    game, pool = catalogue.get(choice), Pool(1)
    entrants = pool.prepare(game, entries.resolve(game, strategy))
    match = pool.match(game, game.rules_type(**rules), game.default_players, entrants)
    assert not (match.plain_rules or entrants[0].plain), "it does not compile"
    return match


def _rate(play: Callable[[int], object], span: float = 0.2) -> Callable[[], float]:
    """Of games a second, given what plays so many."""
    count = 4
    while (taken := seconds(functools.partial(play, count))) < span / 4:
        count *= 4
    count = round(count * span / taken) + 1
    return lambda: count / seconds(functools.partial(play, count))


def _rate_of(match: Match) -> Callable[[], float]:
    return _rate(lambda count: match.play(1, 1, np.zeros((count, match.players), int)))


def against(choice: Any, rules: dict[str, Any], name: str, targets: str) -> None:
    theirs, ours = pyspiel.load_game(name), _match(choice, **rules)
    bots = [pyspiel.make_uniform_random_bot(seat, seat) for seat in range(ours.players)]

    def play_theirs(count: int) -> None:
        for seed in range(count):
            pyspiel.evaluate_bots(theirs.new_initial_state(), bots, seed)

    def their_moves(seed: int) -> int:
        pyspiel.evaluate_bots(state := theirs.new_initial_state(), bots, seed)
        return sum(step.player >= 0 for step in state.full_history())

    tables = np.zeros((3000, ours.players), int)
    moves = len(ours.play(1, 0, tables, 1, MOVES, 10**6).trace) / 3000 - 1
    assert np.isclose(moves, np.mean([*map(their_moves, range(3000))]), 0.04), "not the same game"
    name = f"{ours.game.title} games/s, against OpenSpiel"
    versus(name, _rate_of(ours), _rate(play_theirs), targets, 9)


def speed() -> None:
    for pair in PAIRS:
        against(*pair)


def later() -> None:
    for pair in LATER:
        against(*pair)


def uncompiled() -> None:
    """The rules in plain Python and the players compiled, as when a game has a line that is not."""
    for choice, heuristic in UNCOMPILED.items():
        match = replace(_match(choice), plain_rules=True)
        bare = Bare(playable(match.game).layout, match.players)
        theirs = _rate(lambda count, bare=bare: [bare.play() for _ in range(count)])  # type: ignore[misc]
        name = f"{match.game.title} uncompiled, against plain lists"
        versus(name, _rate_of(match), theirs, "0.5, aim 0.8", 9)
        if heuristic:
            reading = replace(match, entrants=_match(choice, heuristic).entrants)
            name = f"  moves/s among {heuristic}s, against random players"
            versus(name, _moves_rate(reading), _moves_rate(match), "none", 5)


def _moves_rate(match: Match) -> Callable[[], float]:
    compiled, tables = replace(match, plain_rules=False), np.zeros((300, match.players), int)
    moves, rate = len(compiled.play(1, 0, tables, 1, MOVES, 10**6).trace) / 300, _rate_of(match)
    return lambda: moves * rate()


def logged() -> None:
    ours, theirs = (_rate_of(_match(game)) for game in (LoggedHearts, Hearts))
    versus("Hearts with logging that is off, against none", ours, theirs, "0.8, aim 1", 15)


def compiling() -> None:
    caches = (f"{SCRATCH.name}/cache-{number}" for number in range(1000))

    def first_run(game: str, tree: Path = ROOT) -> float:
        command = *SIMKIT, "tournament", "--game", game, "--games", 8, "--no-report"
        return process(command, SIMKIT_CACHE_DIR=next(caches), PYTHONPATH=str(tree)).seconds

    for game in "oh_hell", "pig", "liars_dice", "crazy_eights":
        for whose, tree in ("Petir's", ROOT), ("its first release", first_release()):
            ours, petir = (functools.partial(first_run, *a) for a in ([game], ["petir", tree]))
            versus(f"seconds for a first {game} run, against {whose}", ours, petir, "about 1", 3)


if __name__ == "__main__":
    parts = {f.__name__: f for f in (speed, later, uncompiled, logged, compiling)}
    for chosen in sys.argv[1:] or parts:
        parts[chosen]()
