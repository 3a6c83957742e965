"""A balance study's tables, from the totals of its trials."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from simkit.analysis.intervals import ALPHA
from simkit.analysis.metrics import MATTERS, UNCLEAR, Figure, Measured, crossing, judge
from simkit.core.game import Game
from simkit.core.metrics import COMMON
from simkit.core.study import Metric, Sums
from simkit.runner import records
from simkit.runner.study_plan import FRESH, HANDICAP, MAIN, READING, SWEEP, Key

HOLDS, DEPENDS, UNSETTLED = "holds under all", "depends on the reading", "unsettled"
PODIUM = 3

_CELL = ["players", "skill", "metric"]
_DIFFERENCE = [
    "value_a",
    "value_b",
    "difference",
    "ci_low",
    "ci_high",
    "threshold",
    "real",
    "verdict",
]


def metrics_of(games: Sequence[Game]) -> dict[str, Metric]:
    """By name: the headlines, then single metrics, then families."""
    found, study = {m.name: m for game in games for m in game.study().metrics}, games[0].study()
    found |= {metric.name: metric for metric in COMMON if metric.name not in found}
    order = sorted(found, key=lambda name: bool(found[name].family))
    return {name: found[name] for name in (*study.headlines, *order)}


class Tables:
    """Rates are fractions. Intervals are 95%: each alone, but for differences all together."""

    def __init__(self, setup: Mapping[str, Any], totals: Mapping[Key, Sums]) -> None:
        self._game, self.rules = records.game_and_rules(setup)
        self._setup, self._totals, self._study = setup, totals, self._game.study()
        self._metrics = metrics_of([*map(records.game_of, records.each_game(setup))])
        self._top: str = setup["entrants"][setup["top_skill"]]["label"]

    def _keys(self, role: str) -> list[Key]:
        return [key for key in self._totals if key.role == role]

    def _measured(self, key: Key) -> Measured:
        return Measured(self._totals[key], self._metrics)

    def _figures(self, role: str, column: str, names: Sequence[str]) -> pd.DataFrame:
        rows = [
            (key.variant, key.players, key.skill, name, *figure)
            for key in self._keys(role)
            for measured in [self._measured(key)]
            for name in names
            if (figure := measured.figure(name))
        ]
        return pd.DataFrame(rows, columns=[column, *_CELL, *Figure._fields])

    @cached_property
    def metrics(self) -> pd.DataFrame:
        """Every metric of every variant, player count and skill."""
        return self._figures(MAIN, "variant", list(self._metrics))

    def _pairs(self, role: str) -> Iterator[tuple[Key, Key]]:
        """The first variant with each of the others, at the same skill and player count."""
        first, fixed = (
            self._setup["variants"][0],
            {v["label"]: v["players"] for v in self._setup["variants"]},
        )
        for key in self._keys(role):
            players = self._setup["player_counts"][0] if fixed[key.variant] else key.players
            base = key._replace(variant=first["label"], players=first["players"] or players)
            if key.variant != first["label"] and base in self._totals:
                yield base, key

    def _differences(self, role: str, names: Sequence[str]) -> pd.DataFrame:
        found = []
        for a, b in self._pairs(role):
            sides = self._measured(a), self._measured(b)
            for name in names:
                x, y = (side.estimate(name) for side in sides)
                if x and y and not (self._metrics[name].family and a.players != b.players):
                    found.append(((a.variant, b.variant, b.players, b.skill, name, b.detail), x, y))
        thresholds = self._setup["thresholds"]
        rows = [
            (*row, *judge(x, y, thresholds.get(row[4], "5%"), ALPHA / len(found)).values())
            for row, x, y in found
        ]
        return pd.DataFrame(rows, columns=["a", "b", *_CELL, "reading", *_DIFFERENCE])

    @cached_property
    def differences(self) -> pd.DataFrame:
        """Each metric of the first variant, `a`, less that of each other variant, `b`."""
        return self._differences(MAIN, list(self._metrics)).drop(columns="reading")

    @cached_property
    def readings(self) -> pd.DataFrame:
        """The headline differences under other readings of the rulebook.

        `agrees` is "yes", "no" or "unclear"; `finding` sums that up over the readings.
        """
        frame = self._differences(READING, self._study.headlines)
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
        """Every value of the option that the game's study sweeps; empty if it has none."""
        sweep = self._study.sweep
        return self._figures(
            SWEEP, sweep.option if sweep else "layout", sweep.metrics if sweep else ()
        )

    def _podiums(self) -> Iterator[tuple[str, pd.Series]]:
        for extreme in self._study.sweep.extremes if self._study.sweep else ():
            for _, rows in self.layouts[self.layouts.metric == extreme.metric].groupby("players"):
                ranked = rows.sort_values("value", ascending=not extreme.largest, kind="stable")
                yield from ((extreme.title, row) for _, row in ranked.head(PODIUM).iterrows())

    @cached_property
    def extremes(self) -> pd.DataFrame:
        """The most extreme layouts. `screened` chose them; `value` is from fresh deals."""
        rows = []
        for title, row in self._podiums():
            key = Key(FRESH, row.iloc[0], row.players, row.skill)
            if key in self._totals and (figure := self._measured(key).figure(row.metric)):
                rows.append((title, *row.iloc[:5], *figure))
        return pd.DataFrame(
            rows, columns=["kind", *self.layouts.columns[:4], "screened", *Figure._fields]
        )

    @cached_property
    def handicaps(self) -> pd.DataFrame:
        """A skill's edge among the second-best skill, when it is slowed by `amount`."""
        keys = sorted(self._keys(HANDICAP))
        rows = [(k.skill, k.detail, *(self._measured(k).figure("skill_edge") or ())) for k in keys]
        return pd.DataFrame(rows, columns=["skill", "amount", *Figure._fields])

    @cached_property
    def exchange_rate(self) -> Figure | None:
        """The handicap that cancels the best skill's edge; None if the study has not found one."""
        points = {
            int(k.detail): self._totals[k] for k in self._keys(HANDICAP) if k.skill == self._top
        }
        edge = self._metrics["skill_edge"].value
        return crossing(points, edge) if points and edge else None

    def _finer_handicaps(self) -> list[int]:
        """Amounts between the two steps that the exchange rate lies between."""
        if not (self.exchange_rate and self._study.handicap):
            return []
        steps = self._study.handicap.steps
        after = int(np.searchsorted(steps, self.exchange_rate.value))
        return np.linspace(steps[after - 1], steps[after], 6, dtype=int)[1:-1].tolist()


def _agreement(stated: Any, other: Any) -> str:
    """A finding is that `a` is higher, or lower, by enough to matter; or that it is neither."""
    if stated.verdict == UNCLEAR:
        return "unclear"
    if stated.verdict == MATTERS:
        side = np.sign(stated.difference)
        if other.real and side * other.difference >= other.threshold:
            return "yes"
        return (
            "no" if max(side * other.ci_low, side * other.ci_high) < other.threshold else "unclear"
        )
    if other.verdict == UNCLEAR:
        return "unclear"
    return "no" if other.verdict == MATTERS else "yes"
