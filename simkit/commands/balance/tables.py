"""A balance study's tables, from the totals of its trials."""

import math
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from simkit.commands.balance import roles
from simkit.commands.balance.ladders import Ladders
from simkit.commands.balance.metrics import COMMON, HALF_TIME
from simkit.commands.balance.plan import HANDICAP, LADDER, MAIN, READING, SWEEP, TrialKey
from simkit.core.adapter import GameAdapter
from simkit.core.study import DEAL_SHARE, DEALT, Metric, Sums
from simkit.core.text import Record
from simkit.lookup import catalogue
from simkit.runs import manifests
from simkit.stats import estimates
from simkit.stats.intervals import ALPHA, Estimate, ratio

HOLDS, DEPENDS, UNSETTLED = "holds under all", "depends on the reading", "unsettled"

_CELL = ["players", "skill", "metric"]
_DIFFERENCE = "value_a value_b difference ci_low ci_high threshold real verdict".split()


def metrics_of(game_list: Sequence[GameAdapter]) -> dict[str, Metric]:
    """By name: the headlines, then single metrics, then families."""
    found = {m.name: m for game in game_list for m in game.study().metrics}
    study = game_list[0].study()
    found |= {metric.name: metric for metric in COMMON if metric.name not in found}
    order = sorted(found, key=lambda name: bool(found[name].family))
    return {name: found[name] for name in (*study.headlines, *order)}


class StudyTables:
    """Rates are fractions. Intervals are 95%: each alone, but for differences all together."""

    def __init__(self, setup: Record, totals: Mapping[TrialKey, Sums]) -> None:
        game, self.rules = manifests.game_and_rules(setup)
        self.setup, self.totals, self.study = setup, totals, game.study()
        self.defined = metrics_of([*map(catalogue.of_record, manifests.each_game(setup))])
        self.is_old = "metrics" not in setup
        """Whether it was begun before version 0.3, when fairness and swing had other meanings."""
        self.only: list[str] = setup.get("metrics", [])
        """The metrics that it measures in place of answering the three questions, if any."""
        if self.is_old:  # or only the trials since an upgrade would have them
            kept = (m for m in self.defined.values() if m.name not in (DEAL_SHARE, HALF_TIME))
            self.defined = {metric.name: metric for metric in kept if metric.family != DEALT}
        self.variants = {variant["label"]: variant for variant in setup["variants"]}
        self.counts: list[int] = setup["player_counts"]
        self.count = (
            game.default_players if game.default_players in self.counts else self.counts[-1]
        )
        """The size of table for which the verdicts are given."""
        self.levels: list[str] = [entrant["label"] for entrant in setup["entrants"]]
        self.top = self.levels[setup["top_skill"]]
        """The last level that does not search."""
        self.ladders = Ladders.of(setup)

    def keys(self, role: str) -> list[TrialKey]:
        return [key for key in self.totals if key.role == role and not key.heat]

    def field(self, players: int) -> dict[str, int]:
        """The variants that are compared at one of the `counts`, each with its own players."""
        return {label: variant["players"] or players for label, variant in self.variants.items()}

    def measured(self, key: TrialKey) -> estimates.Measured:
        return estimates.Measured(self.totals[key], self.defined)

    def _figures(self, role: str, column: str, names: Sequence[str]) -> pd.DataFrame:
        rows = [
            (key.variant, key.players, key.skill, name, *figure)
            for key in self.keys(role)
            for name, figure in zip(names, map(self.measured(key).figure, names), strict=True)
            if figure
        ]
        return pd.DataFrame(rows, columns=[column, *_CELL, *estimates.Interval._fields])

    @cached_property
    def metrics(self) -> pd.DataFrame:
        return self._figures(MAIN, "variant", list(self.defined))

    @cached_property
    def roles(self) -> pd.DataFrame:
        rows = [
            (key.variant, key.players, key.skill, role, against, *self._role_rate(key, pair))
            for key in self.keys(MAIN)
            for role, against, pair in roles.pairs_in(self.totals[key])
        ]
        return pd.DataFrame(
            rows, columns=["variant", *_CELL[:2], "role", "against", *estimates.Interval._fields]
        )

    def role_estimate(self, key: TrialKey, pair: str) -> Estimate:
        return ratio(self.totals[key][roles.WINS + pair], self.totals[key][roles.SEATS + pair])

    def _role_rate(self, key: TrialKey, pair: str) -> estimates.Interval:
        """A game may have a role in several seats, which then count as one toss at worst."""
        sums, rate = self.totals[key], self.role_estimate(key, pair)
        tosses = max(1, sums[roles.SEATS + pair].sum() / key.players)
        return estimates.Interval(float(rate.value), *map(float, rate.rate_interval(tosses)))

    @cached_property
    def has_opponents(self) -> bool:
        """In any variant."""
        return any("unopposed" not in self.totals[key] for key in self.keys(MAIN))

    @cached_property
    def strongest(self) -> str:
        """A level is passed over if it is shown to lose to the one below it.

        One that plays few games, as searchers and trained players do, must be shown to win.
        """
        if self.only:
            return [self.levels[0], *(k.skill for k in self.keys(MAIN))][-1]
        if not self.has_opponents and len(self.metrics):
            return self._best_by_itself
        edges, found = self.metrics[self.metrics.metric == "skill_edge"], self.levels[0]
        seatings = {pair for count in self.counts for pair in self.field(count).items()}
        levels = zip([*self.levels, self.ladders.trained], [*self.setup["slow"], True], strict=True)
        for level, is_slow in levels:
            own = edges[edges.skill == level]
            is_stronger = (own.ci_low > 0 if is_slow else own.ci_high >= 0).all()
            found = level if len(own) == len(seatings) and is_stronger else found
        return found

    @property
    def result_metric(self) -> str:
        """Where there is no opponent, the one that says how well a level does."""
        return "win_rate" if "win_rate" in set(self.metrics.metric) else "mean_score"

    @property
    def _best_by_itself(self) -> str:
        rows = self.metrics[self.metrics.metric == self.result_metric].groupby("skill", sort=False)
        is_whole = rows.size() == rows.size().max()
        return str(rows.ci_low.mean()[is_whole].idxmax())

    def _pairs(self, role: str) -> Iterator[tuple[TrialKey, TrialKey]]:
        """The first variant with each of the others, at the same skill and player count."""
        first = self.setup["variants"][0]
        for key in self.keys(role):
            players = self.counts[0] if self.variants[key.variant]["players"] else key.players
            base = key._replace(variant=first["label"], players=first["players"] or players)
            if key.variant != first["label"] and base in self.totals:
                yield base, key

    def _differences(self, role: str, names: Sequence[str]) -> pd.DataFrame:
        """What has another ceiling at another size of table is not compared across sizes."""
        found = []
        for a, b in self._pairs(role):
            for name in names:
                x, y = (self.measured(side).estimate(name) for side in (a, b))
                has_ceiling = self.defined[name].family or name == "skill_edge"
                if x and y and not (has_ceiling and a.players != b.players):
                    found.append(((a.variant, b.variant, b.players, b.skill, name, b.detail), x, y))
        alpha = ALPHA / max(len(found), 1)
        rows = [
            (*row, *estimates.weigh_difference(x, y, self.threshold(row[4]), alpha).values())
            for row, x, y in found
        ]
        return pd.DataFrame(rows, columns=["a", "b", *_CELL, "reading", *_DIFFERENCE])

    def threshold(self, metric: str) -> str:
        return str(self.setup["thresholds"].get(metric, "5%"))

    @cached_property
    def differences(self) -> pd.DataFrame:
        return self._differences(MAIN, self.only or list(self.defined)).drop(columns="reading")

    @cached_property
    def readings(self) -> pd.DataFrame:
        frame = self._differences(READING, [n for n in self.study.headlines if n in self.defined])
        stated = self.differences.set_index(["b", *_CELL])
        frame["agrees"] = [
            _agreement(stated.loc[row.b, row.players, row.skill, row.metric], row)
            for row in frame.itertuples()
        ]
        frame["finding"] = frame.groupby(["b", *_CELL]).agrees.transform(
            lambda agrees: (
                DEPENDS if "no" in set(agrees) else HOLDS if set(agrees) == {"yes"} else UNSETTLED
            )
        )
        return frame

    @cached_property
    def layouts(self) -> pd.DataFrame:
        sweep = self.study.sweep
        option, metrics = (sweep.option, sweep.metrics) if sweep else ("layout", ())
        return self._figures(SWEEP, option, [name for name in metrics if name in self.defined])

    @cached_property
    def curves(self) -> pd.DataFrame:
        budgets = {self.ladders.label(budget): budget for budget in self.ladders.budgets}
        rows = [
            (key.variant, key.players, key.among, budgets[key.skill], *figure)
            for key in self.keys(LADDER)
            if not key.detail and (figure := self.measured(key).figure("skill_edge"))
        ]
        columns = ["variant", "players", "among", "samples", *estimates.Interval._fields]
        return pd.DataFrame(rows, columns=columns)

    @cached_property
    def twins(self) -> list[tuple[str, str]]:
        """The pairs of variants under which every game of the study's levels went alike."""

        def games(label: str) -> list[object]:
            keys = (k for k in self.keys(MAIN) if k.variant == label and k.skill in self.levels)
            return [
                (key.players, key.skill, name, values.tobytes())
                for key in keys
                for name, values in self.totals[key].items()
            ]

        marks = [(label, games(label)) for label in self.variants]
        return [(a, b) for i, (a, x) in enumerate(marks) for b, y in marks[i + 1 :] if x and x == y]

    @property
    def are_twins(self) -> bool:
        """All of them."""
        return len(self.twins) == math.comb(len(self.variants), 2)

    @cached_property
    def varied(self) -> list[str]:
        """The rules in which the variants differ, and perhaps "players"."""
        first, *rest = (v["rules"] | {"players": v["players"]} for v in self.variants.values())
        return [key for key in first if any(other.get(key) != first[key] for other in rest)]

    @property
    def is_scripted(self) -> bool:
        """Whether the strongest players' games all had the same length and score."""
        frame = self.metrics.query("skill == @self.strongest and metric in ('moves', 'mean_score')")
        return bool((frame.ci_high - frame.ci_low < estimates.TINY).all())

    @cached_property
    def handicaps(self) -> pd.DataFrame:
        keys = sorted(self.keys(HANDICAP))
        rows = [(k.skill, k.detail, *(self.measured(k).figure("skill_edge") or ())) for k in keys]
        return pd.DataFrame(rows, columns=["skill", "amount", *estimates.Interval._fields])

    @cached_property
    def exchange_rate(self) -> estimates.Interval | None:
        points = {int(k.detail): self.totals[k] for k in self.keys(HANDICAP) if k.skill == self.top}
        edge = self.defined["skill_edge"].value
        return estimates.crossing(points, edge) if points and edge else None

    def finer_handicaps(self) -> list[int]:
        """Amounts between the two steps that the exchange rate lies between."""
        if not (self.exchange_rate and self.study.slowing):
            return []
        steps = self.study.slowing.steps
        after = int(np.searchsorted(steps, self.exchange_rate.value))
        return np.linspace(steps[after - 1], steps[after], 6, dtype=int)[1:-1].tolist()


def _agreement(stated: Any, other: Any) -> str:
    """A finding is that `a` is higher, or lower, by enough to matter; or that it is neither."""
    if stated.verdict in (estimates.UNCLEAR, estimates.UNSIZED):
        return "unclear"
    if stated.verdict == estimates.MATTERS:
        side = np.sign(stated.difference)
        if other.verdict == estimates.MATTERS and side * other.difference > 0:
            return "yes"
        furthest = max(side * other.ci_low, side * other.ci_high)
        return "no" if furthest < other.threshold else "unclear"
    if other.verdict in (estimates.UNCLEAR, estimates.UNSIZED):
        return "unclear"
    return "no" if other.verdict == estimates.MATTERS else "yes"
