"""The result of a check, and the findings that strategies and games share."""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from simkit.core.compile_modes import CompileMode
from simkit.core.match import Match
from simkit.report import document, wording

PASS, WARN, FAIL, INFO = "pass", "warn", "fail", "info"


class Finding(NamedTuple):
    check: str
    status: str
    detail: str


@dataclass(frozen=True, repr=False, eq=False)
class Checkup:
    """What `check` returns."""

    strategy: str
    """What was checked: a strategy's label, or a game's title."""
    findings: pd.DataFrame
    """`check`, `status` ("pass", "warn", "fail" or "info") and `detail`."""

    @property
    def ok(self) -> bool:
        """Whether nothing failed. Playing in plain Python is slow, but no failure."""
        return not (self.findings.status == FAIL).any()

    def __repr__(self) -> str:
        lines = [
            f"  {status.upper():<4}  {check:<9}  " + detail.replace("\n", "\n" + " " * 19)
            for check, status, detail in self.findings.itertuples(index=False)
        ]
        return "\n".join([self.strategy, *lines])

    def _repr_html_(self) -> str:
        table = document.TextTable(
            list(self.findings), self.findings.to_numpy().tolist(), (0, 1, 2)
        )
        return document.snippet(self.strategy, [], [table])


def compilation(verdict: CompileMode, noun: str) -> Iterator[Finding]:
    if (outcome := verdict.outcome) is None:
        why = "It plays in plain Python, since it prints or its game does not compile faithfully."
        yield Finding("compiles", WARN, verdict.message or why)
        return
    yield Finding("compiles", PASS, "It compiles to machine code.")
    ties = f", but for {outcome.near_ties} near-ties between floats" * bool(outcome.near_ties)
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
