"""A study's three questions: which variant is fairer, rewards skill more, and is swingier."""

import itertools
import math
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import product
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from simkit.commands.balance import plan, roles, trained_trials
from simkit.commands.balance.contest import (
    FAIRNESS,
    FIRST_METRICS,
    HEATS,
    METRICS,
    SKILL,
    SWING,
    Contest,
    MeanOfTrials,
    seat_edges,
)
from simkit.commands.balance.ladders import MANY
from simkit.commands.balance.tables import StudyTables
from simkit.core.study import per
from simkit.stats.estimates import Interval
from simkit.stats.intervals import ALPHA

KINDS = {FAIRNESS: "fairest", SKILL: "most skill-rewarding", SWING: "swingiest"}
_PODIUM = 3
_ROLE_GAP = 0.01  # in win rate, from which it matters
_SEAT_ALPHA, _SEAT_GAP = 0.01, 0.002  # for saying that seats differ: how surely, and by how much


class Case(NamedTuple):
    """A question as it is asked of some players, perhaps under another guess at the rules."""

    contest: Contest
    players: int
    level: str = ""
    """For skill, who plays whom; empty for all the tests together."""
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
        self.metrics = FIRST_METRICS if tables.is_old else METRICS
        self._alpha = ALPHA / len(METRICS) / len(tables.counts)

    def _value(self, question: str) -> Any:
        return self.tables.defined[self.metrics[question]].value

    @cached_property
    def by_seat(self) -> bool:
        """Whether fairness goes by whole games, and not by the first mover's single rounds.

        It does if any seat is shown to be off its share, or if the two come to the same.
        """
        played = [self.tables.totals[key] for key in self.tables.keys(plan.MAIN)]
        edges = [edge for sums in played for edge in seat_edges(sums).values()]
        if self.tables.is_old or not edges:
            return False
        bounds = (edge.interval(_SEAT_ALPHA / len(edges)) for edge in edges)
        return self.seat_0_opens or any(max(low, -high) > _SEAT_GAP for low, high in bounds)

    @cached_property
    def seat_0_opens(self) -> bool:
        """Whether the first mover's wins are always those of seat 0."""
        played = (self.tables.totals[key] for key in self.tables.keys(plan.MAIN))
        return all(np.allclose(s.get("place_0_wins", -1), s.get("seat_0_wins", -2)) for s in played)

    def _level(
        self, question: str, level: str, role: str = plan.MAIN, reading: str = ""
    ) -> MeanOfTrials:
        below = dict(itertools.pairwise(self.tables.levels[::-1])).get(level, self.tables.top)
        among = f"{level} among {below}" if question == SKILL else ""
        key = plan.TrialKey(role, "", 0, level, reading)
        is_by_seat = question == FAIRNESS and role != plan.SWEEP and self.by_seat
        return MeanOfTrials([key], None if is_by_seat else self._value(question), among)

    def _contest(
        self,
        question: str,
        players: int,
        measures: Sequence[MeanOfTrials],
        alpha: float,
        heats: int = 1,
    ) -> Contest:
        tables, least = self.tables, self.tables.threshold(self.metrics[question])
        field = tables.field(players)
        if question == SWING:
            field = {label: count for label, count in field.items() if label not in self.unled}
        measures = measures if len(field) >= min(2, len(tables.variants)) else ()
        return Contest(question, field, measures, tables.totals, least, alpha, heats)

    @cached_property
    def unled(self) -> list[str]:
        """The variants that have no swing, for want of a leader at half time."""
        tables = self.tables
        keys = (key for key in tables.keys(plan.MAIN) if key.skill == tables.strongest)
        lacking = (k.variant for k in keys if not tables.measured(k).estimate(self.metrics[SWING]))
        return list(dict.fromkeys(lacking))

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
    def uneven_seats(self) -> list[str]:
        """In an old study, which judged single rounds, the variants whose seats differ anyway."""
        frame = self.tables.metrics.query("metric == 'seat_gap' and ci_low > @_ROLE_GAP")
        is_telling = self.tables.is_old and "rounds" in set(self.tables.metrics.metric)
        long = self.tables.metrics.query("metric == 'rounds' and value > 1").variant
        return list(frame.variant[frame.variant.isin(long)].unique()) if is_telling else []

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
        for question, players in product(self.questions, self.tables.counts):
            measures = [self._level(question, self.tables.strongest)]
            if question == SKILL:
                measures = self.untuned or self._steps
            heats = self.heats if self.is_raced else 1
            if contest := self._contest(question, players, measures, self._alpha, heats):
                found[question][players] = contest
        return found

    @property
    def questions(self) -> list[str]:
        asked = {} if self.tables.only else self.metrics
        return [question for question, metric in asked.items() if metric in self.tables.defined]

    def main(self, question: str) -> Contest | None:
        """The contest that gives the verdict."""
        return self.contests[question].get(self.tables.count)

    def cases(self, question: str) -> list[Case]:
        """All in which it was asked, the `main` one first.

        For each size of table, the chance that any of the further ones has a winner by luck is
        no greater than for the first.
        """
        tables, asked = self.tables, list[tuple[list[MeanOfTrials], str, str]]()
        readings = dict.fromkeys(str(key.detail) for key in tables.keys(plan.READING))
        if question == SKILL:
            tests = [*self.untuned, *self._steps]
            asked += [([test], test.among, "") for test in tests if tests[1:]]
            asked += [(list(self._searches(r)), "", r) for r in readings if self._can_search]
        else:
            levels = (*tables.levels, tables.ladders.trained)
            others = [level for level in levels if level and level != tables.strongest]
            asked += [([self._level(question, level)], level, "") for level in others]
            asked += [
                ([self._level(question, tables.top, plan.READING, r)], tables.top, r)
                for r in readings
            ]
        found, own = [], self.contests[question]
        for players in sorted(own, key=lambda count: count != tables.count):
            found.append(Case(own[players], players, "" if question == SKILL else tables.strongest))
            found += [
                Case(contest, players, level, reading)
                for each, level, reading in asked
                if (contest := self._contest(question, players, each, self._alpha / len(asked)))
            ]
        return found

    @cached_property
    def sweeps(self) -> dict[tuple[str, int], Contest]:
        """By question and player count, the contests among the values of the swept option."""
        tables, found = self.tables, {}
        values = tables.study.sweep.values(tables.rules) if tables.study.sweep else ()
        for question, players in product(self.questions if values else [], tables.counts):
            given = dict.fromkeys(values, players), [self._level(question, tables.top, plan.SWEEP)]
            least, heats = tables.threshold(self.metrics[question]), self.heats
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
        old = FIRST_METRICS | {FAIRNESS: "seat_gap"}
        for question, metric in ({} if self.can_race else old).items():
            frame = self.tables.layouts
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
                    yield question, self.metrics[question], key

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
