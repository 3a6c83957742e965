"""Speed ratios, side by side in one run. Needs Linux, a C compiler and the `bench` extra.

python benchmarks/speed.py [engine] [strategies] [command] [judgment] [start] [figures]
"""

import functools
import shutil
import subprocess
import sys
from typing import Any

import numpy as np
import pyspiel
from measuring import ROOT, SCRATCH, SIMKIT, asked_in, first_release, process, seconds, versus

from simkit import Rng, petir
from simkit.core.match import Match
from simkit.lookup import catalogue, entries
from simkit.runs.pool import Pool

RANDOM = ["-s", "random"] * 4


@functools.cache
def match(game: str, *strategies: Any, compiled: bool = True) -> Match:
    played, pool = catalogue.get(game), Pool(1, compiled=compiled)
    entrants = pool.prepare(played, entries.resolve(played, strategies))
    return pool.match(played, played.rules_type(), 4, entrants)


def rounds_a_second(*strategies: Any, count: int = 400_000, compiled: bool = True) -> float:
    """The bare engine on one core. Every round is dealt afresh, as in the C baseline."""
    played, tables = match("petir", *strategies, compiled=compiled), np.zeros((count, 4), np.int64)
    tables[:, 1:] = len(strategies) - 1
    return 4 * count / seconds(lambda: played.play(1, 0, tables))


def ratuki_decisions_a_second() -> float:
    played, results = match("ratuki", "random"), []
    taken = seconds(lambda: results.append(played.play(1, 0, np.zeros((10_000, 4), int)).planes))
    return float(results[0][1 + played.game.figures.index("decisions")].sum() / taken)


@functools.cache
def c_program() -> str:
    program, source = f"{SCRATCH.name}/petir_round", ROOT / "benchmarks/petir_round.c"
    subprocess.run(["cc", "-O3", "-march=native", source, "-o", program], check=True)
    return program


def c_rounds_a_second() -> float:
    return float(subprocess.check_output([c_program(), "2000000"]).split()[0])


def oh_hell_games_a_second(count: int = 10_000) -> float:
    """A similar game, not the same: four players, ten tricks, and a bid each."""
    options = {"players": 4, "num_suits": 4, "num_cards_per_suit": 11, "num_tricks_fixed": 10}
    game = pyspiel.load_game("oh_hell", options)
    bots = [pyspiel.make_uniform_random_bot(seat, seat) for seat in range(4)]

    def play() -> None:
        for seed in range(count):
            pyspiel.evaluate_bots(game.new_initial_state(), bots, seed)

    return count / seconds(play)


def engine() -> None:
    random = functools.partial(rounds_a_second, "random")
    versus("Petir rounds/s, against C", random, c_rounds_a_second, "0.75, aim 0.9", 9)
    versus("Petir rounds/s, against Oh Hell games/s", random, oh_hell_games_a_second, "75, aim 130")
    versus(
        "Ratuki decisions/s, against Oh Hell's",
        ratuki_decisions_a_second,
        lambda: 44 * oh_hell_games_a_second(),
        "16, aim 25",
    )
    for name, count in (("random", 400_000), ("planner", 15_000)):
        copy = shutil.copy(ROOT / f"strategies/petir/{name}.py", f"{SCRATCH.name}/my_{name}.py")
        own, bundled = (functools.partial(rounds_a_second, s, count=count) for s in (copy, name))
        versus(f"a user's copy of {name}, against the bundled one", own, bundled, "0.95, aim 1.0")


class Far(petir.Strategy):
    def choose(self, view: petir.View, rng: Rng) -> int:
        return max(petir.cards(view.legal), key=lambda card: abs(petir.number(card) - view.disc))


class FarByLoop(petir.Strategy):
    def choose(self, view: petir.View, rng: Rng) -> int:
        best, farthest = -1, -1
        for card in petir.cards(view.legal):
            if abs(petir.number(card) - view.disc) > farthest:
                best, farthest = card, abs(petir.number(card) - view.disc)
        return best


def strategies() -> None:
    short, long = (functools.partial(rounds_a_second, c, count=100_000) for c in (Far, FarByLoop))
    versus("Far in one line, against its loop", short, long, "0.8", 9)
    counts = {"random": 10_000, "search": 1, "ismcts": 1, "planner": 200, "counter": 400}
    with asked_in(ROOT) as now, asked_in(first_release()) as then:
        for game in ("petir", "ratuki"):
            for file in sorted((first_release() / "simkit/strategies" / game).glob("[a-z]*.py")):
                name = file.stem
                count = counts.get(name, 1000) if game == "petir" else 100
                play = f"match({game!r}, {name!r}).play(1, 0, np.zeros(({count}, 4), int))"
                rate = f"{count} / seconds(lambda: {play})"
                now(rate), then(rate)  # compile
                ours, theirs = functools.partial(now, rate), functools.partial(then, rate)
                versus(
                    f"{game} {name} games/s, against the first release", ours, theirs, "0.95", 41
                )


def marginal_games_a_second(workers: int) -> float:
    """The whole command, less its start-up. One worker gets one core for everything."""
    command = [*SIMKIT, "tournament", *RANDOM, "--workers", workers, "--games"]
    count = 4_000_000 * workers
    long, short = (process([*command, n], workers == 1).seconds for n in (count + 100_000, 100_000))
    return count / (long - short)


def command() -> None:
    process([*SIMKIT, "tournament", *RANDOM, "--games", 4])
    one, two = (functools.partial(marginal_games_a_second, workers) for workers in (1, 2))
    bare = functools.partial(rounds_a_second, "random", count=1_500_000)
    versus(
        "the command's games/s, against the bare engine",
        one,
        lambda: bare() / 4,
        "0.85, aim 0.95",
        9,
    )
    versus("two workers, against one", two, one, "1.7, aim 1.95", 3)


def judgment() -> None:
    rng, count = np.random.default_rng(0), 1_000_000
    cards, discs = (
        rng.integers(40, size=(count, 4), dtype=np.int8),
        rng.integers(1, 9, count, np.int8),
    )

    def plain() -> np.ndarray:
        gaps = (cards & 7) + 1 - discs[:, None]
        return np.asarray(3 - (2 * np.abs(gaps) + (gaps > 0))[:, ::-1].argmin(axis=1))

    assert (plain() == petir.judge(cards, discs)).all()
    versus(
        "judged tricks/s, against NumPy",
        lambda: count / seconds(lambda: petir.judge(cards, discs)),
        lambda: count / seconds(plain),
        "10, aim 30",
        9,
    )


def start() -> None:
    def timed(*words: object) -> float:
        return process(words).seconds

    imports = functools.partial(
        timed, sys.executable, "-c", "import numba, pandas, matplotlib.pyplot"
    )
    small = functools.partial(timed, *SIMKIT, "tournament", "--games", 1000)
    small()
    versus("seconds for 1,000 games, against the imports", small, imports, "at most 2, aim 1.2", 21)
    versus(
        "seconds for --help, against the same",
        lambda: timed(*SIMKIT, "--help"),
        imports,
        "at most 0.2, aim 0.1",
    )


def figures() -> None:
    default, cache = [*SIMKIT, "tournament"], f"{SCRATCH.name}/cache"
    cold, warm = (process(default, SIMKIT_CACHE_DIR=cache).seconds for _ in range(2))
    print(f"the default tournament: {cold:.1f} s the first time, then {warm:.1f} s")
    ratuki = [process([*default, "--game", "ratuki"], SIMKIT_CACHE_DIR=cache) for _ in range(2)]
    print(f"the default Ratuki tournament: {ratuki[1].seconds:.1f} s")
    for name in ("search", "ismcts"):
        print(
            f"{name} among planners: "
            f"{1000 / rounds_a_second(name, 'planner', count=100):.1f} ms a round"
        )
    for name in ("random", "planner"):
        plain = rounds_a_second(name, count=30, compiled=False)
        print(
            f"{name} in plain Python: "
            f"{rounds_a_second(name, count=20_000) / plain:,.0f} times slower"
        )


if __name__ == "__main__":
    parts = {
        part.__name__: part for part in (engine, strategies, command, judgment, start, figures)
    }
    for chosen in sys.argv[1:] or parts:
        parts[chosen]()
