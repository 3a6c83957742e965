"""A study's three questions: which variant is fairer, rewards skill more, and is swingier."""

import itertools
import math
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import product
from typing import Any, NamedTuple

import pandas as pd

from simkit.commands.balance import plan, roles, trained_trials
from simkit.commands.balance.contest import (
    FAIRNESS,
    HEATS,
    METRICS,
    SKILL,
    SWING,
    Contest,
    MeanOfTrials,
)
from simkit.commands.balance.ladders import MANY
from simkit.commands.balance.tables import StudyTables
from simkit.core.study import per
from simkit.stats.estimates import Interval, size_of
from simkit.stats.intervals import ALPHA

KINDS = {FAIRNESS: "fairest", SKILL: "most skill-rewarding", SWING: "swingiest"}
_PODIUM = 3
_ROLE_GAP = 0.01  # in win rate, from which it matters
_EDGES = 4  # twice the gap that a steady fall from seat to seat makes, in first movers' edges


class CrossCheck(NamedTuple):
    """A question asked again of other players, or under another reading of the rules."""

    contest: Contest
    players: int
    level: str
    reading: str = ""


class RoleGap(NamedTuple):
    least: float
    variant: str
    best: str
    worst: str
    best_rate: float
    worst_rate: float


class Answers:
    def __init__(self, tables: StudyTables) -> None:
        self.tables = tables
        self.can_race = "ladders" in tables.setup
        """simkit 0.1 knew no races, and its studies are finished as they were begun."""
        self.is_raced = self.can_race and len(tables.variants) > MANY
        self.heats = HEATS - (tables.setup["effort"] == "quick") if self.can_race else 1
        self._alpha = ALPHA / len(METRICS) / len(tables.counts)

    def _value(self, question: str) -> Any:
        return self.tables.defined[METRICS[question]].value

    def _level(
        self, question: str, level: str, role: str = plan.MAIN, reading: str = ""
    ) -> MeanOfTrials:
        below = dict(itertools.pairwise(self.tables.levels[::-1])).get(level, self.tables.top)
        among = f"{level} among {below}" if question == SKILL else ""
        key = plan.TrialKey(role, "", 0, level, reading)
        return MeanOfTrials([key], self._value(question), among)

    def _contest(
        self,
        question: str,
        players: int,
        measures: Sequence[MeanOfTrials],
        alpha: float,
        heats: int = 1,
    ) -> Contest:
        tables, least = self.tables, self.tables.threshold(METRICS[question])
        return Contest(
            question, tables.field(players), measures, tables.totals, least, alpha, heats
        )

    def _searches(self, reading: str = "") -> Iterator[MeanOfTrials]:
        ladders = self.tables.ladders
        for weak, budgets in ladders.rungs.items():
            among, played = ladders.label(weak), [plan.READING_BUDGET] if reading else budgets
            keys = [
                plan.TrialKey(plan.LADDER, "", 0, ladders.label(budget), reading, among)
                for budget in played
            ]
            rivals = "weak searchers" if weak else "random players"
            yield MeanOfTrials(keys, self._value(SKILL), f"a search among {rivals}")

    def _trained(self) -> Iterator[MeanOfTrials]:
        rivals = {
            trained_trials.AMONG_RANDOM: "random players",
            trained_trials.AMONG_YOUNG: "less trained ones",
        }
        for name, words in rivals.items() if (label := self.tables.ladders.trained) else ():
            value = per(f"{name}_edge", "lone_games")
            yield MeanOfTrials(
                [plan.TrialKey(plan.MAIN, "", 0, label)], value, f"a trained player among {words}"
            )

    def _is_upright(self, ladder: MeanOfTrials) -> bool:
        """Where the higher rung loses, a ladder measures its players and not the game."""
        found = (self._contest(SKILL, count, [ladder], ALPHA) for count in self.tables.counts)
        return all(c and all(c.signed(v).ci_high >= 0 for v in c.field) for c in found)

    @cached_property
    def _steps(self) -> list[MeanOfTrials]:
        """The study's own levels, which may have been tuned for one variant."""
        steps = (self._level(SKILL, level) for level in self.tables.levels[1:])
        return list(filter(self._is_upright, steps))

    @cached_property
    def _can_search(self) -> bool:
        """It looks only to the end of a round, so in some games it loses to random players."""
        return all(map(self._is_upright, self._searches()))

    @cached_property
    def untuned(self) -> list[MeanOfTrials]:
        searches = self._searches() if self._can_search else ()
        return [*searches, *filter(self._is_upright, self._trained())]

    @cached_property
    def uneven(self) -> pd.DataFrame:
        """The rows of `seat_gap` that surely matter, beyond what the first move explains."""
        tables = self.tables
        frame = tables.metrics[tables.metrics.skill == tables.strongest]
        edges = frame[frame.metric == METRICS[FAIRNESS]]
        rows = frame[frame.metric == "seat_gap"].merge(
            edges, on=["variant", "players"], suffixes=("", "_edge")
        )
        least = [size_of(tables.threshold("seat_gap"), [gap]) for gap in rows.value]
        explained = _EDGES * rows[["ci_low_edge", "ci_high_edge"]].abs().max(axis=1)
        return rows[rows.ci_low > explained + least]

    @cached_property
    def uneven_roles(self) -> list[RoleGap]:
        """Among the strongest players, each variant's best and worst role, if the gap matters."""
        tables, found = self.tables, []
        keys = [key for key in tables.keys(plan.MAIN) if key.skill == tables.strongest]
        for key in keys:
            pairs = [each for each in roles.pairs_in(tables.totals[key]) if not each[1]]
            rates = {role: tables.role_estimate(key, pair) for role, _, pair in pairs}
            alpha = ALPHA / len(keys) / max(math.comb(len(rates), 2), 1)
            gaps = [
                RoleGap(
                    float((x - y).interval(alpha)[0]),
                    key.variant,
                    a,
                    b,
                    float(x.value),
                    float(y.value),
                )
                for (a, x), (b, y) in itertools.permutations(rates.items(), 2)
            ]
            found += sorted(gap for gap in gaps if gap.least > _ROLE_GAP)[-1:]
        return sorted(found, reverse=True)

    @cached_property
    def contests(self) -> dict[str, dict[int, Contest]]:
        """By question and player count, as far as they apply and have been played."""
        found: dict[str, dict[int, Contest]] = {question: {} for question in METRICS}
        for question, players in product(self._questions, self.tables.counts):
            measures = [self._level(question, self.tables.strongest)]
            if question == SKILL:
                measures = self.untuned or self._steps
            heats = self.heats if self.is_raced else 1
            if contest := self._contest(question, players, measures, self._alpha, heats):
                found[question][players] = contest
        return found

    @property
    def _questions(self) -> list[str]:
        return [question for question, metric in METRICS.items() if metric in self.tables.defined]

    def by_ladder(self, players: int) -> list[Contest]:
        """The first heat of the question of skill, on each of its ladders alone."""
        ladders = self.contests[SKILL][players].measures
        return [self._contest(SKILL, players, [one], self._alpha / len(ladders)) for one in ladders]

    def checks(self, question: str) -> list[CrossCheck]:
        """Those that have a winner. The chance that any has one by luck is at most 5%."""
        tables, asked = self.tables, list[tuple[list[MeanOfTrials], str, str]]()
        readings = dict.fromkeys(str(key.detail) for key in tables.keys(plan.READING))
        if question == SKILL:
            asked += [([step], step.among, "") for step in self._steps if self.untuned]
            asked += [
                (list(self._searches(name)), "", name) for name in readings if self._can_search
            ]
        else:
            levels = (*tables.levels, tables.ladders.trained)
            others = [level for level in levels if level and level != tables.strongest]
            asked += [([self._level(question, level)], level, "") for level in others]
            asked += [
                ([self._level(question, tables.top, plan.READING, r)], tables.top, r)
                for r in readings
            ]
        return [
            CrossCheck(contest, players, level, reading)
            for players in tables.counts
            for measures, level, reading in asked
            if (contest := self._contest(question, players, measures, self._alpha / len(asked)))
            and contest.winner
        ]

    @cached_property
    def sweeps(self) -> dict[tuple[str, int], Contest]:
        """By question and player count, the contests among the values of the swept option."""
        tables, found = self.tables, {}
        values = tables.study.sweep.values(tables.rules) if tables.study.sweep else ()
        for question, players in product(self._questions if values else [], tables.counts):
            given = dict.fromkeys(values, players), [self._level(question, tables.top, plan.SWEEP)]
            least, heats = tables.threshold(METRICS[question]), self.heats
            if contest := Contest(question, *given, tables.totals, least, ALPHA, heats):
                found[question, players] = contest
        return found

    def wanted(self, heat: int) -> dict[plan.TrialKey, list[float]]:
        """The trials of a later heat, with their games alike and alone, as multiples."""
        found: dict[plan.TrialKey, list[float]] = {}
        by_question = (contest for each in self.contests.values() for contest in each.values())
        for contest in (*by_question, *self.sweeps.values()):
            for key, size in contest.wanted[heat].items() if heat < len(contest.wanted) else ():
                sizes, kind = found.setdefault(key, [0.0, 0.0]), int(contest.question == SKILL)
                sizes[kind] = max(sizes[kind], size)
        return found

    @cached_property
    def table(self) -> pd.DataFrame:
        rows = [
            (question, players, variant, *contest.figure(variant), variant in contest.race.running)
            for question, each in self.contests.items()
            for contest in each.values()
            for variant, players in contest.field.items()
        ]
        columns = ["question", "players", "variant", *Interval._fields, "contender"]
        return pd.DataFrame(rows, columns=columns).drop_duplicates(columns[:3], ignore_index=True)

    def podiums(self) -> Iterator[tuple[str, str, plan.TrialKey]]:
        """In place of races: the question, metric and trial of the best few in the screening."""
        frame = self.tables.layouts
        for question, metric in ({} if self.can_race else METRICS | {FAIRNESS: "seat_gap"}).items():
            for players, rows in frame[frame.metric == metric].groupby("players"):
                ranked = rows.sort_values("value", ascending=question == FAIRNESS, kind="stable")
                for value in ranked.iloc[:_PODIUM, 0]:
                    key = plan.TrialKey(plan.FRESH, value, int(players), self.tables.top)
                    yield question, metric, key

    def _finalists(self) -> Iterator[tuple[str, str, plan.TrialKey]]:
        """Those in the last heat that had a field, but at least a few."""
        for (question, _), contest in self.sweeps.items() if self.can_race else ():
            last = contest.ran[contest.ranked[:2][-1]]
            for place, value in enumerate(contest.ranked):
                if place < _PODIUM or contest.ran[value] >= last > 0:
                    (key,) = contest.keys(contest.measures[0], value, contest.ran[value])
                    yield question, METRICS[question], key

    @cached_property
    def extremes(self) -> pd.DataFrame:
        tables, rows = self.tables, []
        names = list(tables.layouts.columns[:4])
        screened = tables.layouts.set_index(names).value.to_dict()
        for question, metric, key in (*self.podiums(), *self._finalists()):
            if key in tables.totals and (figure := tables.measured(key).figure(metric)):
                cell, contest = (*key[1:4], metric), self.sweeps.get((question, key.players))
                is_in = not contest or key.variant in contest.race.running
                rows.append((KINDS[question], *cell, screened[cell], *figure, is_in))
        columns = ["kind", *names, "screened", *Interval._fields, "contender"]
        return pd.DataFrame(rows, columns=columns)
