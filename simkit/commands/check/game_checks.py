"""Tells a designer whether a game's code keeps the promises that simkit relies on."""

import contextlib
import io
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from simkit.commands.check import position_checks
from simkit.commands.check.report import FAIL, INFO, PASS, WARN, Finding, compilation, speed
from simkit.commands.check.result import Checkup
from simkit.core import bundled, compile_modes, text
from simkit.core.adapter import GameAdapter
from simkit.core.match import Match
from simkit.core.options import GameRules
from simkit.core.results import Results
from simkit.core.seat import ROUNDS
from simkit.core.user_code.global_state import unrepeatable
from simkit.engine.adapter import TurnBasedGame
from simkit.engine.loop import MAX_ROUNDS, MAX_TURNS
from simkit.engine.plain_table import PlainTable
from simkit.errors import GameError, InputError
from simkit.jit.rng import Rng
from simkit.replay.endings import how_it_is_won
from simkit.report import wording as w
from simkit.runs import command_lines

_GAMES, _PLAIN_GAMES = 1000, 4  # for each setting, at most
_SECONDS = 0.2  # for each setting, after which no more games are begun
_PROBED_TURNS, _PROBES = 4000, 400  # in all settings together
_KEPT = {
    position_checks.STEADY: "legal_moves changes nothing.",
    position_checks.FAIR: "The legal moves depend only on what the mover can see.",
    position_checks.RESAMPLE: "Look-ahead keeps all that the mover can see.",
}


def check_game(
    game: GameAdapter, rules: GameRules, players: int | None, seed: int, timeout: float
) -> Checkup:
    if not (isinstance(game, TurnBasedGame) and game.fingerprint):
        raise InputError(f"{game.title} is part of simkit. Check a strategy or a game of your own.")
    base, usual = game.rules(rules), game.players(players)
    counts = [usual, *(count for count in game.player_counts if count != usual)]
    variants = [base, *(GameRules.replace(base, **changes) for changes in game.variants)]
    random = (bundled.random_entrant(game),)
    settings = [Match(game, each, n, random, timeout) for each in variants for n in counts]
    with contextlib.redirect_stdout(io.StringIO()):
        return Checkup(game.title, pd.DataFrame(_GameChecks(game, settings, seed).findings()))


@dataclass
class _GameChecks:
    game: TurnBasedGame
    settings: list[Match]
    """Each player count under each rule's limits. The usual one comes first."""
    seed: int
    is_plain: bool = False

    def findings(self) -> Iterator[Finding]:
        try:
            for match in self.settings:  # only plain Python can be stopped, and show its line
                self.play(replace(match, plain_rules=True, most_turns=100), 0, 1)
            yield from self.compiles()
            yield from self.plays()
            yield from self.promises()
            yield from self.leaks()
            usual = replace(self.settings[0], plain_rules=self.is_plain)
            _, pace = speed(usual, self.seed, "with random players")
        except (GameError, InputError) as error:
            yield Finding("rules", FAIL, str(error))
            return
        yield self.sides()
        yield self.repeats()
        yield pace

    def flags(self, match: Match) -> list[object]:
        return ["--players", match.players, *command_lines.rule_flags(match.rules)]

    @contextlib.contextmanager
    def reproduced(self, match: Match) -> Iterator[None]:
        try:
            yield
        except GameError as error:
            words = "--game", self.game.source, *self.flags(match), "-s", "random"
            limits = "--seed", self.seed, "--games", error.game_id + 1, "--no-compile"
            again = text.command("tournament", *words, *limits)
            error.args = (f"{error}\nTo reproduce it:\n  {again}",)
            raise

    def play(self, match: Match, first: int, games: int) -> Results:
        tables = np.zeros((games, match.players), int)
        with self.reproduced(match):
            return match.play(self.seed, first, tables, match.players, ROUNDS, 50 * games)

    def compiles(self) -> Iterator[Finding]:
        verdict = compile_modes.decide_rules(self.settings[0], afresh=True)
        self.is_plain = verdict.plain
        yield from compilation(verdict, "moves")

    def plays(self) -> Iterator[Finding]:
        total, endless = 0, list[tuple[Match, int, int]]()
        for match in self.settings:
            began, games, cut = time.perf_counter(), 0, 0
            most = _PLAIN_GAMES if self.is_plain else _GAMES
            while not games or (games < most and time.perf_counter() - began < _SECONDS):
                count = min(max(games, 1), most - games)
                results = self.play(replace(match, plain_rules=self.is_plain), games, count)
                games, cut = games + count, cut + int(results.is_cut.sum())
            total += games
            endless += [(match, cut, games)] if cut else []
            if cut == games and match is self.settings[0]:
                break
        else:
            counts = w.listed(sorted(self.game.player_counts))
            limits = ", with each rule at its limits" if self.game.variants else ""
            yield Finding(
                "rules", PASS, f"No fault in {total:,} games of {counts} players{limits}."
            )
        yield self.ends(*endless[0]) if endless else Finding("ends", PASS, "Every game ends.")

    def ends(self, match: Match, cut: int, games: int) -> Finding:
        mover = "take_turn" if self.game.layout.questions else "play"
        detail = (
            f"With {text.quoted(*self.flags(match))}, {cut:,} of {games:,} random games never "
            f"ended, and were cut at {MAX_TURNS:,} moves in a round or at {MAX_ROUNDS:,} rounds. "
            f"See that `{mover}` gets to call self.end_round(), and `finished` to return True."
        )
        return Finding("ends", FAIL if cut == games and match is self.settings[0] else WARN, detail)

    def promises(self) -> Iterator[Finding]:
        broken, rng = dict[str, str](), Rng.seeded(self.seed)
        for match in self.settings:
            # The usual setting gets half of the effort.
            turns = _PROBED_TURNS // 2 // (1 if match is self.settings[0] else len(self.settings))
            for table in self.positions(match, turns, rng):
                for promise, how in position_checks.broken_promises(table, rng):
                    broken.setdefault(promise, f"With {text.quoted(*self.flags(match))}: {how}")
        why = self.game.layout.state._cannot_sample_
        for promise, kept in _KEPT.items():
            if self.game.layout.questions and promise != position_checks.RESAMPLE:
                continue
            if promise in broken:
                yield Finding(promise, FAIL, broken[promise])
            elif promise == position_checks.RESAMPLE and why:
                yield Finding(promise, WARN, f"`search` cannot play, since {why}.")
            else:
                yield Finding(promise, PASS, kept)

    def leaks(self) -> Iterator[Finding]:
        """At each player count, under the usual rules."""
        game, usual = self.game, self.settings[0].rules
        if not game.layout.has_secrets or game.layout.state._cannot_sample_:
            return
        for match in (match for match in self.settings if match.rules is usual):
            if why := game.cannot_sample(usual, match.players) or game.leak(usual, match.players):
                flags = text.quoted(*self.flags(match))
                yield Finding("leaks", FAIL, f"With {flags} there is no look-ahead, since {why}.")
                return
        yield Finding("leaks", PASS, "Games that look alike to a seat give it the same samples.")

    def positions(self, match: Match, turns: int, rng: Rng) -> Iterator[PlainTable]:
        deal = 0
        while turns > 0:
            table = PlainTable(
                self.game,
                match.players,
                match.rules,
                self.seed,
                deal,
                looks_ahead=match.rules is self.settings[0].rules,
            )
            deal = deal + 1
            turns = turns - 1
            while turns > 0 and not table.over:
                if rng.below(_PROBED_TURNS) < _PROBES:
                    yield table
                table.play(rng.choice(table.legal))
                turns -= 1

    def sides(self) -> Finding:
        sides = self.settings[0].sides
        teams = " against ".join(" and ".join(map(str, seats)) for seats in sides.members)
        who = f"Seats {teams}." if sides.has_teams else "Each seat plays for itself."
        how = how_it_is_won({"sides": sides.to_dict()})
        return Finding("sides", INFO, f"{sides.guess or who} {how}")

    def repeats(self) -> Finding:
        assert self.game.fingerprint
        if what := unrepeatable(self.game.fingerprint):
            return Finding("repeats", FAIL, f"It uses {what}. Take all chance from `rng`.")
        if self.game.has_changed():
            remedy = "Keep all state in fields and piles, which are reset for each game."
            return Finding("repeats", FAIL, f"Playing changed a global or class variable. {remedy}")
        return Finding("repeats", PASS, "It uses no clock, outside chance or lasting variable.")
