"""This checkout against the last release, and the cost of spot checks. Needs the `bench` extra.

python benchmarks/last_release.py [engines] [commands] [balance] [first_run] [plain] [spot_checks]
"""

import functools
import itertools
import sys
import time
from pathlib import Path

from measuring import LAST_RELEASE, ROOT, SCRATCH, SIMKIT, asked_in, process, release, versus
from waits import timed

import simkit
from simkit.core.spot_checks import SpotChecks

HEARTS = "__import__('listed_games').Hearts"


def _side_by_side(pairs: dict[str, tuple[str, int]], targets: str) -> None:
    """By name, the arguments of `speed.match` and a number of games."""
    with asked_in(ROOT) as now, asked_in(release(LAST_RELEASE)) as then:
        for name, (seated, count) in pairs.items():
            play = f"match({seated}).play(1, 0, np.zeros(({count}, 4), int))"
            rate = f"{count} / seconds(lambda: {play})"
            now(rate), then(rate)  # compile
            ours, theirs = functools.partial(now, rate), functools.partial(then, rate)
            versus(f"{name} games/s, against the last release", ours, theirs, targets, 41)


def engines() -> None:
    pairs = {
        "Petir": ("'petir', 'random'", 50_000),
        "Crazy Eights": ("'crazy_eights', 'random'", 10_000),
        "Hearts": (f"{HEARTS}, 'random'", 10_000),
        "Ratuki": ("'ratuki', 'random'", 1000),
        "Petir's search": ("'petir', 'search'", 1),
        "Petir's learned": ("'petir', 'learned'", 100),
    }
    _side_by_side(pairs, "0.95, aim 1.1")


def plain() -> None:
    pairs = {
        "plain random": ("'petir', 'random', compiled=False", 50),
        "plain Far": ("'petir', Far, compiled=False", 50),
    }
    _side_by_side(pairs, "1, aim 2")


def commands() -> None:
    then = release(LAST_RELEASE)

    def short(tree: Path) -> float:
        return timed(tree, "--games", 1000)

    def importing(module: str) -> float:
        return process([sys.executable, "-c", f"import {module}"]).seconds

    short(ROOT), short(then)
    versus(
        "default tournaments/s, against the last release",
        lambda: 1 / timed(ROOT),
        lambda: 1 / timed(then),
        "1.3, aim 2",
        11,
    )
    versus(
        "seconds for 1,000 games, against it and numba's import",
        lambda: short(ROOT),
        lambda: short(then) + importing("numba") - importing("numpy"),
        "at most 1",
        21,
    )


def balance() -> None:
    """Every trial has at least the games that it had then, so no figure is less precise."""

    def study(tree: Path, *words: object) -> float:
        env = {"PYTHONPATH": str(tree), "SIMKIT_CACHE_DIR": f"{SCRATCH.name}/{tree.name}-warm"}
        command = [*SIMKIT, "balance", "--effort", "quick", "--seed", 1, *words]
        return process(command, False, **env).seconds

    then = release(LAST_RELEASE)
    for tree in ROOT, then:
        study(tree, "--vary", "side=A,B", "--games", 122)
    name = "quick studies/s, against the last release"
    versus(name, lambda: 1 / study(ROOT), lambda: 1 / study(then), "1.5, aim 3", 3)


def first_run() -> None:
    then, caches = release(LAST_RELEASE), itertools.count()

    def first(tree: Path) -> float:
        return timed(tree, "--games", 1000, cache=next(caches))

    versus(
        "first runs/s, against the last release",
        lambda: 1 / first(ROOT),
        lambda: 1 / first(then),
        "0.75, aim 1",
        9,
    )


def spot_checks() -> None:
    """By their own count, in runs of code that has been played before."""
    runs: list[SpotChecks] = []
    closed = SpotChecks.close

    def close(checks: SpotChecks, games: int) -> None:
        runs.append(checks)
        closed(checks, games)

    SpotChecks.close = close  # type: ignore[assignment]
    for game in "petir", "ratuki", "crazy_eights", "pig":
        simkit.run_tournament(game=game, games=1000, progress=False)
        began = time.perf_counter()
        simkit.run_tournament(game=game, progress=False, out=f"{SCRATCH.name}/{game}")
        taken, last = time.perf_counter() - began, runs[-1]
        print(f"{game}: {last.games} games checked in {last.seconds / taken:.1%} of {taken:.0f} s")


if __name__ == "__main__":
    parts = {f.__name__: f for f in (engines, commands, balance, first_run, plain, spot_checks)}
    for chosen in sys.argv[1:] or parts:
        parts[chosen]()
