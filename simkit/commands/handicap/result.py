"""The result of a search for handicaps."""

import functools
import math
from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from simkit.commands.balance.plan import TrialKey
from simkit.commands.balance.trial_run import read_totals
from simkit.commands.handicap import break_even, report
from simkit.commands.handicap.break_even import CHECK, LAST_LOOK
from simkit.core import text
from simkit.core.handicap import AT_THE_END, POINTS
from simkit.core.study import Sums
from simkit.report import document
from simkit.report.chart import Axes, Figure
from simkit.runs import manifests
from simkit.runs.command_lines import resume_command
from simkit.runs.result import RunResult
from simkit.runs.store import Store
from simkit.stats.estimates import Interval, LeftOut, estimated
from simkit.stats.intervals import require

_RATES = ["win_rate", "rate_low", "rate_high"]


def _fair_share(sums: Sums, players: int) -> float:
    """What the table's sides won on average. Runs before version 0.3 did not count that."""
    if "lone_fair" not in sums:
        return 1 / players
    return round(float(sums["lone_fair"].sum() / sums["lone_games"].sum()), 12)


def rates(totals: Mapping[TrialKey, Sums], like: TrialKey) -> dict[int, tuple[Interval, float]]:
    """By amount, the win rate and the fair share of the trials that are otherwise like this one."""
    found = {}
    for key in sorted(key for key in totals if key._replace(detail=like.detail) == like):
        sums, fair = totals[key], _fair_share(totals[key], like.players)
        edge = estimated(lambda s: s["lone_edge"] / s["lone_games"], LeftOut(sums))
        assert edge
        rate = replace(edge, value=np.clip(edge.value + fair, 0, 1))
        bounds = rate.rate_interval(sums["lone_games"].sum())
        found[int(key.detail)] = Interval(*map(float, (rate.value, *bounds))), fair
    return found


def curve(totals: Mapping[TrialKey, Sums], like: TrialKey) -> break_even.Curve:
    found = rates(totals, like).items()
    return {amount: Interval(*(x - fair for x in rate)) for amount, (rate, fair) in found}


class Handicaps(RunResult):
    """What `handicap` returns. It prints as its findings. Rates are fractions."""

    def __init__(self, run: Store) -> None:
        is_complete = run.manifest["progress"]["complete"]
        require(is_complete, f"This search is unfinished. Resume it:\n  {resume_command(run)}")
        super().__init__(run, complete=True)
        setup, self._totals = run.manifest, read_totals(run)
        self._game, rules = manifests.game_and_rules(setup)
        self._sides = manifests.sides_of(setup)
        self._helps, self._last = self._game.handicaps(rules), list(self._totals)[-1]
        if not setup.get("head_starts_seen"):
            self._helps[POINTS] = AT_THE_END
        self.weaker: str = self._last.skill
        """The label of the one that gets the help."""
        labels = [str(entrant["label"]) for entrant in setup["entrants"]]
        self.stronger = next(label for label in labels if label != self.weaker)
        self._unaided, self.fair_share = self._rates("", 0)[0]
        kinds = [kind for kind in self._helps if self._curve(kind, LAST_LOOK)]
        self.amounts = pd.DataFrame(
            map(self._row, kinds), columns=["handicap", "amount", "ci_low", "ci_high", *_RATES]
        )
        """For each handicap, what makes them even (NaN if nothing does), and the win rate then."""
        self.curves = pd.DataFrame(
            [
                (kind, amount, *rate)
                for kind in kinds
                for look in [{n: f for i in range(CHECK) for n, f in self._rates(kind, i).items()}]
                for amount, (rate, _) in sorted(look.items())
            ],
            columns=["handicap", "amount", *_RATES],
        )
        """The weaker one's win rate at each amount that was tried."""

    def _rates(self, kind: str, look: int) -> dict[int, tuple[Interval, float]]:
        return rates(self._totals, self._last._replace(variant=kind, heat=look))

    def _curve(self, kind: str, look: int) -> break_even.Curve:
        return curve(self._totals, self._last._replace(variant=kind, heat=look))

    def _row(self, kind: str) -> tuple[object, ...]:
        _, low, high = break_even.even_at(self._curve(kind, LAST_LOOK))
        for amount, (rate, _) in self._rates(kind, CHECK).items():
            return kind, amount, np.floor(low), np.ceil(high), *rate
        return kind, math.nan, np.floor(low), np.ceil(high), *[math.nan] * 3

    @property
    def findings(self) -> list[str]:
        """In plain words."""
        return report.findings(self)

    @functools.cached_property
    def _document(self) -> document.Document:
        return report.page(self)

    def plot(self, kind: str = POINTS, ax: "Axes | None" = None) -> Figure:
        """The weaker one's win rate against the amount of a handicap."""
        charts = {chart.name: chart for chart in self._document.charts}
        require(len(charts), "Neither needs a handicap, so there is nothing to draw.")
        return charts[text.choice("plot", kind, charts)].figure(ax)

    def _summaries(self) -> Iterator[tuple[str, bytes]]:
        yield "amounts.csv", document.csv_bytes(self.amounts)
        yield "curves.csv", document.csv_bytes(self.curves)

    def __repr__(self) -> str:
        return "\n".join([*self._document.warnings, *self.findings])

    def _repr_html_(self) -> str:
        return document.snippet(self._document.title, repr(self).splitlines())
