"""Tells a strategy's author whether it is sound, how fast it is and how strong."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from simkit.analysis.intervals import ratio
from simkit.core import entries, modes, text
from simkit.core.entrant import Entrant
from simkit.core.entries import Entry
from simkit.core.game import Game
from simkit.core.match import Match
from simkit.core.options import GameRules
from simkit.core.seat import MOVES
from simkit.errors import StrategyError
from simkit.reporting import document
from simkit.reporting import wording as w
from simkit.reporting.progress import Progress
from simkit.runner import duel, records

PASS, WARN, FAIL, INFO = "pass", "warn", "fail", "info"


class _Finding(NamedTuple):
    check: str
    status: str
    detail: str


@dataclass(frozen=True, repr=False, eq=False)
class Checkup:
    """What `check` returns."""

    strategy: str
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
        table = document.Table(list(self.findings), self.findings.to_numpy().tolist(), (0, 1, 2))
        return document.snippet(self.strategy, [], [table])


def check(
    strategy: Entry,
    *,
    game: str | None = None,
    players: int | None = None,
    games: int | float | str | None = None,
    seed: int = 0,
    rules: Any = None,
    move_timeout: float = 10.0,
    progress: bool = True,
) -> Checkup:
    """Try a strategy under every player count and rule option, and against the bundled ladder.

    `games` is how many it plays against each bundled strategy; by default, half a second's worth.
    """
    played = entries.game_written_for(game, strategy)
    examiner = _Examiner(
        played,
        played.rules_type._from(rules),
        played.players(players),
        entries.resolve_one(played, strategy),
        records.choose_seed(seed),
        text.number("move_timeout", move_timeout, 0.1),
    )
    ladder_games = None if games is None else text.count("games", games, 10**7)
    with Progress(progress):
        findings = list(examiner.findings(ladder_games))
    return Checkup(examiner.entrant.label, pd.DataFrame(findings))


@dataclass
class _Examiner:
    game: Game
    rules: GameRules
    players: int
    entrant: Entrant
    seed: int
    move_timeout: float
    seconds_a_game: float = 1.0

    def findings(self, ladder_games: int | None) -> Iterator[_Finding]:
        before = self.entrant.survey.digest
        yield from self.compiles()
        try:
            speed = self.speed()
            yield self.legal()
            yield self.repeats()
            yield self.stateless(before)
            yield speed
            yield from self.ladder(ladder_games)
        except StrategyError as error:
            yield _Finding("legal", FAIL, str(error))

    def match(self, opponent: str, rules: GameRules | None = None, players: int = 0) -> Match:
        entrants = self.entrant, entries.resolve_one(self.game, opponent)
        match = Match(
            self.game, rules or self.rules, players or self.players, entrants, self.move_timeout
        )
        match.warm_up()
        return match

    def affordable(self, seconds: float, most: int) -> int:
        return max(2, min(most, int(seconds / self.seconds_a_game)))

    def tables(self, games: int, players: int) -> np.ndarray:
        """Every way to share the seats between the strategy (0) and its opponent (1), in turn."""
        return (np.arange(games)[:, None] % (2**players - 1)) >> np.arange(players) & 1

    def compiles(self) -> Iterator[_Finding]:
        setting = Match(self.game, self.rules, self.players, (self.entrant,), self.move_timeout)
        verdict = modes.decide(setting, afresh=True)
        self.entrant, outcome = replace(self.entrant, plain=verdict.plain), verdict.outcome
        if outcome is None:
            why = "It plays in plain Python, since it prints or NUMBA_DISABLE_JIT is set."
            yield _Finding("compiles", WARN, verdict.message or why)
            return
        yield _Finding("compiles", PASS, "It compiles to machine code.")
        if outcome.difference:
            yield _Finding("audit", WARN, verdict.message)
        elif outcome.compared:
            ties = f", but for {outcome.near_ties} near-ties between floats" * bool(
                outcome.near_ties
            )
            yield _Finding(
                "audit", PASS, f"Plain Python agrees on {outcome.compared} decisions{ties}."
            )
        else:
            yield _Finding("audit", WARN, "No decision could be made again in plain Python.")

    def speed(self) -> _Finding:
        match, games, seconds = self.match("random"), 1, 0.0
        while seconds < 0.05:
            games, began = 4 * games if seconds else 1, time.perf_counter()
            match.play(self.seed, 0, np.zeros((games, self.players), int))
            seconds = time.perf_counter() - began
        self.seconds_a_game = seconds / games
        rate = w.number(games / seconds, 0 if games > 10 * seconds else 1)
        detail = f"{rate} games a second on one core, in every seat."
        return _Finding("speed", INFO, detail)

    def legal(self) -> _Finding:
        variants = [
            self.rules,
            *(self.game.rules_type(**changes) for changes in self.game.variants),
        ]
        games = self.affordable(0.1, 2000)
        for players in self.game.player_counts:
            for rules in variants:
                try:
                    self.match("random", rules, players).play(
                        self.seed, 0, self.tables(games, players)
                    )
                except StrategyError as error:
                    flags = text.quoted("--players", players, *records.rule_flags(rules))
                    error.args = (f"With {flags}:\n{error}",)
                    raise
        counts = w.listed(self.game.player_counts)
        total = games * len(variants) * len(self.game.player_counts)
        detail = f"No fault in {total:,} games: {counts} players, {len(variants)} sets of rules."
        return _Finding("legal", PASS, detail)

    def moves(self, match: Match, first: int, games: int) -> list[Any]:
        """Everything that happened in some games."""
        tables = self.tables(first + games, self.players)[first:]
        return self.game.transcribe(
            match.play(self.seed, first, tables, 1, MOVES, 2000 * games).trace, self.players
        )

    def repeats(self) -> _Finding:
        remedy = "Take all chance from `rng`, or its games cannot be replayed."
        if self.entrant.unrepeatable:
            return _Finding("repeats", FAIL, f"It uses {self.entrant.unrepeatable}. {remedy}")
        match, games = self.match("random"), self.affordable(0.2, 40)
        if self.moves(match, 0, games) != self.moves(match, 0, games):
            return _Finding("repeats", FAIL, f"The same seed gave different games. {remedy}")
        return _Finding("repeats", PASS, "The same seed gives the same games.")

    def stateless(self, digest_before: str) -> _Finding:
        remedy = "Keep state in simkit.memory(...) fields, which are reset for each game."
        if replace(self.entrant).survey.digest != digest_before:
            detail = f"Playing changed a global, class or instance variable. {remedy}"
            return _Finding("stateless", FAIL, detail)
        match, games = self.match("random"), self.affordable(0.2, 20)
        backwards = [self.moves(match, game, 1) for game in reversed(range(games))]
        if self.moves(match, 0, games) != [item for game in reversed(backwards) for item in game]:
            detail = f"A game came out differently after other games. {remedy}"
            return _Finding("stateless", FAIL, detail)
        return _Finding("stateless", PASS, "Nothing carries over from game to game.")

    def ladder(self, games: int | None) -> Iterator[_Finding]:
        blocks = -(-games // self.players) if games else max(5, self.affordable(0.5, 2500))
        rows = []
        for name in entries.fast_bundled(self.game):
            rates, _, cut = duel.play(self.match(name), self.seed, 0, [1], 0, blocks)
            wins = ratio(rates, np.ones(1))
            low, high = map(float, wins.rate_interval(blocks))
            verdict = (
                "stronger"
                if low > 1 / self.players
                else "weaker"
                if high < 1 / self.players
                else "no clear gap"
            )
            note = f"; {cut.sum():,} games unfinished" if cut.any() else ""
            rate = f"{w.percent(float(wins.value))} ({w.percent_range(low, high)})"
            rows.append((-wins.value, f"Alone among {name} it wins {rate}: {verdict}{note}."))
        fair = f"A fair share is {1 / self.players:.0%}; {blocks * self.players:,} games each."
        yield _Finding("ladder", INFO, "\n".join([*(line for _, line in sorted(rows)), fair]))
