"""A check's findings, and the wording of those that strategies and games share."""

import time
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from simkit.core.compile_modes import CompileMode
from simkit.core.match import Match
from simkit.report import wording

PASS, WARN, FAIL, INFO = "pass", "warn", "fail", "info"


class Finding(NamedTuple):
    check: str
    status: str
    detail: str


def compilation(verdict: CompileMode, noun: str) -> Iterator[Finding]:
    if (outcome := verdict.outcome) is None:
        why = "It plays in plain Python, since it prints or its game does not compile faithfully."
        yield Finding("compiles", WARN, verdict.message or why)
        return
    yield Finding("compiles", PASS, "It compiles to machine code.")
    ties = f", but for {outcome.near_ties} near-ties between floats" if outcome.near_ties else ""
    if outcome.difference:
        yield Finding("audit", WARN, verdict.message)
    elif outcome.compared:
        more = f", and on a sample from {outcome.games:,} more games" if outcome.games else ""
        agreed = f"Plain Python agrees on {outcome.compared:,} {noun}{ties}{more}."
        yield Finding("audit", PASS, agreed)
    else:
        yield Finding("audit", WARN, f"No {noun} could be made again in plain Python.")


def speed(match: Match, seed: int, how: str) -> tuple[float, Finding]:
    """With the seconds that a game takes."""
    games, seconds = 1, 0.0
    while seconds < 0.05:
        games, began = 4 * games if seconds else 1, time.perf_counter()
        match.play(seed, 0, np.zeros((games, match.players), int), match.players)
        seconds = time.perf_counter() - began
    rate = wording.number(games / seconds, 0 if games > 10 * seconds else 1)
    return seconds / games, Finding("speed", INFO, f"{rate} games a second on one core, {how}.")
