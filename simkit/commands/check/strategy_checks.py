"""Tells a strategy's author whether it is sound, how fast it is and how strong."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from simkit.commands.check.report import FAIL, INFO, PASS, Finding, compilation, speed
from simkit.core import compile_modes, text
from simkit.core.adapter import GameAdapter
from simkit.core.entrant import Entrant
from simkit.core.match import Match
from simkit.core.options import GameRules
from simkit.core.seat import MOVES
from simkit.errors import GameError, StrategyError
from simkit.lookup import entries
from simkit.report import wording as w
from simkit.runs import command_lines, versus_field


@dataclass
class StrategyChecks:
    game: GameAdapter
    rules: GameRules
    players: int
    entrant: Entrant
    seed: int
    move_timeout: float
    seconds_a_game: float = 1.0
    plain_rules: bool = False

    def findings(self, ladder_games: int | None) -> Iterator[Finding]:
        before = self.entrant.fingerprint.digest
        yield from self.compiles()
        try:
            speed = self.speed()
            yield self.legal()
            yield self.repeats()
            yield self.stateless(before)
            yield speed
            yield from self.ladder(ladder_games)
        except StrategyError as error:
            yield Finding("legal", FAIL, str(error))
        except GameError as error:
            yield Finding("rules", FAIL, str(error))

    def match(self, opponent: str, rules: GameRules | None = None, players: int = 0) -> Match:
        entrants = self.entrant, entries.resolve_one(self.game, opponent)
        table = self.game, rules or self.rules, players or self.players
        match = Match(*table, entrants, self.move_timeout, plain_rules=self.plain_rules)
        self.game.require_fit(match)
        match.warm_up()
        return match

    def affordable(self, seconds: float, most: int) -> int:
        return max(2, min(most, int(seconds / self.seconds_a_game)))

    def tables(self, games: int, players: int) -> np.ndarray:
        """Every way to share the seats between the strategy (0) and its opponent (1), in turn."""
        return (np.arange(games)[:, None] % (2**players - 1)) >> np.arange(players) & 1

    def compiles(self) -> Iterator[Finding]:
        setting = compile_modes.random_match(self.game, self.rules, self.players, self.move_timeout)
        self.plain_rules = setting.plain_rules
        verdict = compile_modes.decide(replace(setting, entrants=(self.entrant,)), afresh=True)
        self.entrant = replace(self.entrant, plain=verdict.plain)
        if self.entrant.is_batched:
            yield Finding("compiles", INFO, "It plays in Python, at many tables at once.")
            return
        yield from compilation(verdict, "decisions")

    def speed(self) -> Finding:
        self.seconds_a_game, finding = speed(self.match("random"), self.seed, "in every seat")
        return finding

    def legal(self) -> Finding:
        variants = [self.rules, *map(self.game.rules, self.game.variants)]
        games = self.affordable(0.1, 2000)
        for players in self.game.player_counts:
            for rules in variants:
                try:
                    match = self.match("random", rules, players)
                    match.play(self.seed, 0, self.tables(games, players))
                except (StrategyError, GameError) as error:
                    flags = text.quoted("--players", players, *command_lines.rule_flags(rules))
                    error.args = (f"With {flags}:\n{error}",)
                    raise
        counts = w.listed(sorted(self.game.player_counts))
        total = games * len(variants) * len(self.game.player_counts)
        sets = f"{len(variants)} sets of rules" if variants[1:] else "one set of rules"
        detail = f"No fault in {total:,} games: {counts} players, {sets}."
        return Finding("legal", PASS, detail)

    def moves(self, match: Match, first: int, games: int) -> list[Any]:
        """Everything that happened in some games."""
        tables = self.tables(first + games, self.players)[first:]
        return self.game.transcribe(
            match.play(self.seed, first, tables, 1, MOVES, 2000 * games).trace, self.players
        )

    def repeats(self) -> Finding:
        remedy = "Take all chance from `rng`, or its games cannot be replayed."
        if self.entrant.unrepeatable:
            return Finding("repeats", FAIL, f"It uses {self.entrant.unrepeatable}. {remedy}")
        match, games = self.match("random"), self.affordable(0.2, 40)
        if self.moves(match, 0, games) != self.moves(match, 0, games):
            return Finding("repeats", FAIL, f"The same seed gave different games. {remedy}")
        return Finding("repeats", PASS, "The same seed gives the same games.")

    def stateless(self, digest_before: str) -> Finding:
        remedy = "Keep state in simkit.memory(...) fields, which are reset for each game."
        if replace(self.entrant).fingerprint.digest != digest_before:
            detail = f"Playing changed a global, class or instance variable. {remedy}"
            return Finding("stateless", FAIL, detail)
        match, games = self.match("random"), self.affordable(0.2, 20)
        backwards = [self.moves(match, game, 1) for game in reversed(range(games))]
        if self.moves(match, 0, games) != [item for game in reversed(backwards) for item in game]:
            detail = f"A game came out differently after other games. {remedy}"
            return Finding("stateless", FAIL, detail)
        return Finding("stateless", PASS, "Nothing carries over from game to game.")

    def ladder(self, games: int | None) -> Iterator[Finding]:
        sides, rows = self.game.sides(self.rules, self.players), []
        blocks = -(-games // sides.count) if games else max(5, self.affordable(0.5, 2500))
        for name in entries.fast_bundled(self.game):
            played = versus_field.measure(self.match(name), self.seed, 0, blocks)
            rate, lead, edge = versus_field.intervals_of(played)
            merit = edge if sides.has_winners else lead
            wins = f"wins {w.percent(rate.value)} ({w.percent_range(*rate[1:])})"
            does = f"Alone among {name} it {wins}"
            if not sides.has_winners:
                gap, low, high = (f"{figure:+z,.2f}" for figure in lead)
                does = f"On the same deals as {name} it scores {gap} ({low} to {high})"
            elif not sides.has_opponents:
                does = f"Where {name} wins {w.percent(played.fair_share.mean())}, it {wins}"
            unproven = "weaker" if merit.ci_high < 0 else "no clear gap"
            verdict = "stronger" if merit.ci_low > 0 else unproven
            cut = played.unfinished.sum()
            note = f"; {cut:,} games unfinished" if cut else ""
            rows.append((-merit.value, f"{does}: {verdict}{note}."))
        has_share = sides.has_opponents and not sides.has_outcome
        fair = f"A fair share is {1 / sides.count:.0%}; " if has_share else ""
        size = f"{fair}{blocks * sides.count:,} games each."
        yield Finding("ladder", INFO, "\n".join([*(line for _, line in sorted(rows)), size]))
