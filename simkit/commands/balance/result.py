"""The result of a balance study."""

import dataclasses
import functools
from collections.abc import Iterator, Mapping

import pandas as pd

from simkit.commands.balance.answers import Answers
from simkit.commands.balance.plan import TrialKey
from simkit.commands.balance.report import (
    answer_charts,
    findings,
    metric_charts,
    opening,
    own_metrics,
    sections,
)
from simkit.commands.balance.report.introduction import introduction
from simkit.commands.balance.tables import StudyTables
from simkit.commands.balance.trial_run import count_cuts, read_totals
from simkit.core import text
from simkit.core.study import Sums
from simkit.report import document
from simkit.report.chart import Axes, Figure
from simkit.runs.command_lines import resume_command
from simkit.runs.result import AnsweringResult
from simkit.runs.store import Store
from simkit.stats.estimates import Interval
from simkit.stats.intervals import require

_TABLES = "answers metrics differences readings curves layouts extremes handicaps roles".split()


class Balance(AnsweringResult):
    """What `balance` returns. It prints as its findings. Rates are fractions."""

    def __init__(self, run: Store, totals: Mapping[TrialKey, Sums] | None = None) -> None:
        super().__init__(run, run.manifest["progress"]["complete"])
        self._tables = StudyTables(run.manifest, totals or read_totals(run))
        self._answers, self.rules = Answers(self._tables), self._tables.rules

    @property
    def answers(self) -> pd.DataFrame:
        """Each variant's fairness, skill and swing. A `contender` may have the most of it."""
        return self._answers.table

    @property
    def metrics(self) -> pd.DataFrame:
        """Every metric of every variant, player count and skill."""
        return self._tables.metrics

    @property
    def differences(self) -> pd.DataFrame:
        """Each metric of the first variant, `a`, less that of each other variant, `b`."""
        return self._tables.differences

    @property
    def roles(self) -> pd.DataFrame:
        """Each role's win rate `against` another, and against all opponents where that is empty."""
        return self._tables.roles

    @property
    def readings(self) -> pd.DataFrame:
        """The main differences under other guesses at the rules, each of which is a `reading`.

        `agrees` is "yes", "no" or "unclear"; `finding` sums that up over the readings.
        """
        return self._tables.readings

    @property
    def curves(self) -> pd.DataFrame:
        """The edge of a search with so many `samples`, alone `among` weaker players."""
        return self._tables.curves

    @property
    def layouts(self) -> pd.DataFrame:
        """Every value of the option that the game's study sweeps; empty if it has none."""
        return self._tables.layouts

    @property
    def extremes(self) -> pd.DataFrame:
        """The layouts that lasted longest. `screened` is the first look; `value` is the last."""
        return self._answers.extremes

    @property
    def handicaps(self) -> pd.DataFrame:
        """A skill's edge among the second-best skill, when it is slowed by `amount`."""
        return self._tables.handicaps

    @property
    def exchange_rate(self) -> Interval | None:
        """The slowing that cancels the best skill's edge; None if the study has not found one."""
        return self._tables.exchange_rate

    def plot(self, kind: str | None = None, ax: "Axes | None" = None) -> Figure:
        """Draw a figure of the report by its name, or any metric; by default the answers."""
        charts, tables = {chart.name: chart for chart in self._document.charts}, self._tables
        if own := [answer.chart for answer in self._document.answers if answer.chart]:
            charts = {"answers": answer_charts.together(own)} | charts
        for metric, players in tables.layouts.groupby(["metric", "players"]).groups:
            chart = metric_charts.screened(tables, metric, players)
            charts.setdefault(chart.name, chart)
        known = [*charts, *self.metrics.metric.unique()]
        name = text.choice("plot", kind or known[0], known)
        return (charts.get(name) or metric_charts.by_variant(tables, name)).figure(ax)

    @functools.cached_property
    def _document(self) -> document.Document:
        setup, resume, answers = self._run.manifest, resume_command(self._run), self._answers
        tables = self._tables
        require(len(self.metrics), f"This study has finished no games yet. Run:\n  {resume}")
        page = self._page(
            f": {self._tables.study.title if setup['standard'] else 'rule variants'}",
            f"{setup['progress']['games_done']:,} games in all, seed {self.seed}",
            findings.facts(answers),
            sections.sections(answers),
            setup["flags"],
            count_cuts(self._tables.totals),
        )
        said = own_metrics.answered(tables) if tables.only else list(opening.answered(answers))
        warnings = [*page.warnings, *([opening.OLD_MEANINGS] if tables.is_old else [])]
        return dataclasses.replace(
            page, intro=introduction(tables), answers=said, warnings=warnings
        )

    def _summaries(self) -> Iterator[tuple[str, bytes]]:
        for name in _TABLES:
            if len(frame := getattr(self, name)):
                yield f"{name}.csv", document.csv_bytes(frame)
