"""How strong `mcts` and the trained players are, with 95% intervals. Needs the `bench` extra.

python benchmarks/players.py [PART ...]    the parts are in PARTS
"""

import os
import subprocess
import sys
import time
from typing import Any

import numpy as np
from board_games import Hex, Noughts, Perfect
from listed_games import ConnectFour
from measuring import LAST_RELEASE, ROOT, release, seconds, versus

import simkit
from simkit.games.tideport import Money, Tideport
from simkit.jit.primitives import address, call
from simkit.lookup import catalogue, entries
from simkit.runs.pool import Pool

SEED = 2027


class Drawer(Money):
    """The money bot, with a card that draws three for every eleven that it owns."""

    def liking(self, view: Tideport, card: simkit.Card) -> float:
        owned = view.owned[view.seat]
        if card.draw >= 3 and owned[card] < max(sum(owned) // 11, 1):
            return card.cost + 0.5
        return super().liking(view, card)


def alone(name: str, entry: Any, others: Any, game: Any, games: int, targets: str) -> None:
    table = {"it": entry} | {str(n): others for n in range(1, catalogue.get(game).default_players)}
    given: Any = {"games": games, "seed": SEED, "report": False, "progress": False}
    row = simkit.run_tournament(table, game=game, lineup=True, **given).standings
    row = row.set_index("strategy").loc["it"]
    print(f"{name:<52} {row.win_rate:.1%} ({row.ci_low:.1%} to {row.ci_high:.1%})  [{targets}]")


def seconds_a_seat(entry: str, game: Any, games: int) -> float:
    """In a game among its like."""
    played, pool = catalogue.get(game), Pool(1)
    ready = pool.prepare(played, entries.resolve(played, entry))
    match = pool.match(played, played.rules(None), played.default_players, ready)
    tables = np.zeros((games, match.players), np.int64)
    return seconds(lambda: match.play(SEED, 0, tables)) / tables.size


def noughts() -> None:
    alone(
        "mcts against perfect noughts and crosses", "mcts", Perfect, Noughts, 1000, "49%, aim 50%"
    )


def hexes() -> None:
    alone("mcts against search at Hex", "mcts", "search", Hex, 60, "60%, aim 85%")
    ours, theirs = (seconds_a_seat(e, Hex, 4) for e in ("mcts:iterations=300", "search:samples=20"))
    equal = f"mcts:iterations={round(300 * theirs / ours)}"
    alone(f"{equal} against search:samples=20", equal, "search:samples=20", Hex, 100, "the same")


def connect_four() -> None:
    """OpenSpiel's bot has its usual settings, and its simulations follow our time for a move."""
    import pyspiel

    theirs, game = pyspiel.load_game("connect_four"), catalogue.get(ConnectFour)
    (ours,) = entries.resolve(game, "mcts")
    code, row = ours.program.code(game.view_type), ours.row()
    simulations, so_far, wins, spent = 600, 0, list[float](), np.zeros(2)
    for number in range(200):
        simulations = round(so_far / number * spent[0] / spent[1]) if number else simulations
        so_far += simulations
        judge = pyspiel.RandomRolloutEvaluator(1, SEED + number)
        bot = pyspiel.MCTSBot(theirs, judge, 2.0, simulations, 1000, True, SEED + number, False)
        table, state, row[0] = simkit.Table(ConnectFour), theirs.new_initial_state(), SEED + number
        while not state.is_terminal():
            is_theirs, view, began = table.seat != number % 2, table.view(), time.perf_counter()
            move = bot.step(state) if is_theirs else call(code.address, address(view), address(row))
            spent[int(is_theirs)] += time.perf_counter() - began
            table.play(move)
            state.apply_action(move)
        wins.append((1 + state.returns()[number % 2]) / 2)
    found = f"{np.mean(wins):.1%} ± {1.96 * np.std(wins) / len(wins) ** 0.5:.1%}"
    budgets = f"{spent[0]:.1f} s against {spent[1]:.1f} s, with {simulations} simulations"
    print(f"{'mcts against OpenSpiel at Connect Four':<52} {found}, {budgets}  [55%, aim 75%]")


def draft() -> None:
    alone("mcts among greedy in picnic", "mcts", "greedy", "picnic", 60, "60%, aim 75%")


def guided() -> None:
    alone(
        "mcts:guide=money against money", "mcts:guide=money", "money", Tideport, 60, "58%, aim 70%"
    )


def trained_tideport() -> None:
    player = simkit.train("tideport", minutes=2, seed=SEED, progress=False)
    alone("trained, against money that draws", player.entry, Drawer, Tideport, 4000, "50%, aim 65%")


def trained_picnic() -> None:
    player = simkit.train("picnic", minutes=2, seed=SEED, progress=False)
    alone("trained, among greedy in picnic", player.entry, "greedy", "picnic", 3000, "60%, aim 75%")


def petir() -> None:
    alone("closer among planners", "closer", "planner", "petir", 12_000, "40%, aim 45%")
    each = 1000 * seconds_a_seat("closer", "petir", 200) / 4
    print(f"{'its milliseconds for a round':<52} {each:.2f}  [under 1]")


def ratuki() -> None:
    alone("learned among planners in Ratuki", "learned", "planner", "ratuki", 1000, "over 42%")
    games = simkit.run_tournament(
        ["learned"], game="ratuki", games=1000, seed=SEED, progress=False
    ).games
    print(f"{'its games among its like that are cut':<52} {games.unfinished.mean():.1%}  [none]")


def training() -> None:
    def rounds(tree: os.PathLike[str]) -> float:
        trained = "t = simkit.train(minutes=0.3, seed=1, progress=False)"
        script = f"import simkit; {trained}; print(4 * t.games / t.seconds)"
        return float(subprocess.check_output([sys.executable, "-c", script], cwd=tree))

    name = f"Petir rounds a second in training, against {LAST_RELEASE}"
    versus(name, lambda: rounds(ROOT), lambda: rounds(release(LAST_RELEASE)), "2, aim 5", 2)


PARTS = (
    noughts,
    hexes,
    connect_four,
    draft,
    guided,
    trained_tideport,
    trained_picnic,
    petir,
    ratuki,
    training,
)

if __name__ == "__main__":
    for part in sys.argv[1:] or [each.__name__ for each in PARTS]:
        globals()[part]()
        sys.stdout.flush()
