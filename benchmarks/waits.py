"""The waits that users feel, most of them against the first release. Needs the `bench` extra.

python benchmarks/waits.py [tournament] [first_run] [search] [plain] [table] [lists]
"""

import functools
import itertools
import random
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pyspiel
from by_hand import PAIRS
from measuring import ROOT, SCRATCH, SIMKIT, asked_in, first_release, process, seconds, versus

import simkit
from simkit.lookup import catalogue, entries
from simkit.runs.pool import Pool

PLAIN = """
from simkit import petir


class Far(petir.Strategy):
    def choose(self, view, rng):
        return max(petir.cards(view.legal), key=lambda card: abs(petir.number(card) - view.disc))
"""


def against_first_release(
    name: str, rate: Callable[[Path], float], targets: str, turns: int
) -> None:
    ours, theirs = (functools.partial(rate, tree) for tree in (ROOT, first_release()))
    versus(f"{name}, against the first release", ours, theirs, targets, turns)


def timed(tree: Path, *words: object, cache: object = "warm") -> float:
    env = {"PYTHONPATH": str(tree), "SIMKIT_CACHE_DIR": f"{SCRATCH.name}/{tree.name}-{cache}"}
    return process([*SIMKIT, "tournament", "--seed", 1, *words], False, **env).seconds


def tournament() -> None:
    for tree in ROOT, first_release():
        timed(tree, "--games", 1000)
    against_first_release("default tournaments/s", lambda tree: 1 / timed(tree), "1.5, aim 3", 11)


def first_run() -> None:
    caches = itertools.count()
    against_first_release(
        "first runs/s",
        lambda tree: 1 / timed(tree, "--games", 1000, cache=next(caches)),
        "1.5, aim 3",
        3,
    )


def search() -> None:
    rate = "160 / seconds(lambda: match('petir', 'search').play(1, 0, np.zeros((1, 4), int)))"
    with asked_in(ROOT) as now, asked_in(first_release()) as then:
        now(rate), then(rate)  # compile
        against_first_release(
            "search decisions/s",
            lambda tree: (now if tree == ROOT else then)(rate),
            "1.5, aim 3",
            31,
        )


def plain() -> None:
    """Less the start-up, which a run of four games stands for."""
    (far := Path(SCRATCH.name, "far.py")).write_text(PLAIN)
    for name in "random", far:

        def rate(tree: Path, name: object = name) -> float:
            words = *["-s", name] * 4, "--no-compile", "--no-report", "--games"
            return 4 * 3000 / (timed(tree, *words, 3004) - timed(tree, *words, 4))

        for tree in ROOT, first_release():
            timed(tree, "-s", name, "--no-compile", "--no-report", "--games", 4)
        against_first_release(f"plain {Path(name).name} rounds/s", rate, "3, aim 6", 7)


def table() -> None:
    """Both loops choose with Python's `random`. OpenSpiel's also deals the cards, uncounted."""
    theirs = pyspiel.load_game("oh_hell(players=4,num_tricks_fixed=10)")

    def their_game() -> int:
        state = theirs.new_initial_state()
        while not state.is_terminal():
            state.apply_action(random.choice(state.legal_actions()))
        return 44  # four bids and forty cards

    def our_game(name: str) -> int:
        ours, moves = simkit.Table(name, seed=random.randrange(10**9)), 0
        while not ours.over:
            moves += 1
            ours.play(random.choice(ours.legal))
        return moves

    def rate(play: Callable[[], int]) -> float:
        counts: list[int] = []
        taken = seconds(lambda: counts.extend(play() for _ in range(500)))
        return sum(counts) / taken

    for name in "oh_hell", "petir":
        our_game(name)
        ours = functools.partial(rate, functools.partial(our_game, name))
        versus(
            f"{name} Table moves/s, against OpenSpiel",
            ours,
            lambda: rate(their_game),
            "0.8, aim 1.5",
            15,
        )


def lists() -> None:
    """Each pair plays the same games."""

    def player(game: Any, strategy: Any) -> Callable[[], Any]:
        played, pool = catalogue.get(game), Pool(1)
        entrants = pool.prepare(played, entries.resolve(played, [strategy]))
        match = pool.match(played, played.rules_type(), played.default_players, entrants)
        assert not (match.plain_rules or entrants[0].plain), "it does not compile"
        return lambda: match.play(1, 0, np.zeros((20_000, match.players), int)).planes

    for name, pair in PAIRS.items():
        listed, looped = (player(*each) for each in pair)
        assert (listed() == looped()).all(), "not the same games"
        ours, theirs = (functools.partial(lambda p: 1 / seconds(p), p) for p in (listed, looped))
        versus(f"{name} with lists, against loops", ours, theirs, "0.5, aim 0.8", 15)


if __name__ == "__main__":
    parts = {f.__name__: f for f in (tournament, first_run, search, plain, table, lists)}
    for chosen in sys.argv[1:] or parts:
        parts[chosen]()
