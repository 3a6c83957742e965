"""Games in plain Python against the same games in OpenSpiel's C++. Needs the `bench` extra.

python benchmarks/own_games.py [speed] [compiling]
"""

import functools
import sys
from pathlib import Path
from typing import Any

import numpy as np
import pyspiel
from listed_games import ConnectFour, Hearts
from measuring import ROOT, SCRATCH, SIMKIT, first_release, process, seconds, versus

from simkit.core.seat import MOVES
from simkit.games.pig import HOLD, ROLL, Pig
from simkit.lookup import catalogue, entries
from simkit.runs.pool import Pool


class TheirPig(Pig):
    """OpenSpiel lets a player hold with an empty pot, and not roll on with a winning one."""

    def legal_moves(self) -> list[int]:
        return [HOLD] if self.scores[self.seat] + self.pot >= self.goal else [HOLD, ROLL]


BUNDLED, LISTED = "10, aim 30", "3, aim 10"
PAIRS: list[tuple[Any, dict[str, Any], str, str]] = [
    ("oh_hell", {}, "oh_hell(players=4,num_tricks_fixed=10)", BUNDLED),
    (TheirPig, {}, "pig", BUNDLED),
    ("liars_dice", {"one_round": True}, "liars_dice(numdice=5)", BUNDLED),
    ("crazy_eights", {}, "crazy_eights(players=4)", BUNDLED),
    (Hearts, {}, "hearts", LISTED),
    (ConnectFour, {}, "connect_four", LISTED),
]


def against(choice: Any, rules: dict[str, Any], name: str, targets: str) -> None:
    theirs, game, pool = pyspiel.load_game(name), catalogue.get(choice), Pool(1)
    players = theirs.num_players()
    bots = [pyspiel.make_uniform_random_bot(seat, seat) for seat in range(players)]
    random = pool.prepare(game, entries.resolve(game, "random"))
    ours = pool.match(game, game.rules_type(**rules), players, random)

    def play_theirs(count: int) -> None:
        for seed in range(count):
            pyspiel.evaluate_bots(theirs.new_initial_state(), bots, seed)

    def their_moves(seed: int) -> int:
        pyspiel.evaluate_bots(state := theirs.new_initial_state(), bots, seed)
        return sum(step.player >= 0 for step in state.full_history())

    tables = np.zeros((100_000, players), int)
    moves = len(ours.play(1, 0, tables[:3000], 1, MOVES, 10**6).trace) / 3000 - 1
    assert np.isclose(moves, np.mean([*map(their_moves, range(3000))]), 0.04), "not the same game"
    versus(
        f"{game.title} games/s, against OpenSpiel",
        lambda: len(tables) / seconds(lambda: ours.play(1, 0, tables)),
        lambda: 5000 / seconds(functools.partial(play_theirs, 5000)),
        targets,
        9,
    )


def speed() -> None:
    for pair in PAIRS:
        against(*pair)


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
    for chosen in sys.argv[1:] or ("speed", "compiling"):
        {"speed": speed, "compiling": compiling}[chosen]()
