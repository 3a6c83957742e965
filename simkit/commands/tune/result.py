"""The result of a tuning run."""

import functools
import json
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from simkit.commands.compare import report
from simkit.core import text
from simkit.core.entrant import Entrant
from simkit.core.sides import BY_SCORE, BY_WIN
from simkit.report import document
from simkit.report import wording as w
from simkit.report.chart import Chart
from simkit.runs import manifests
from simkit.runs.result import RunResult, resume_command
from simkit.runs.store import Store
from simkit.stats.intervals import Estimate, ratio, require

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


def read_steps(run: Store) -> dict[Any, Any]:
    """The generations by number, and the final "check"."""
    return {part["step"]: json.loads(run.read(part)) for part in run.parts}


class Tuning(RunResult):
    """What `tune` returns. Rates are fractions, measured on deals that the search never saw."""

    def __init__(self, run: Store, entrant: Entrant | None = None) -> None:
        setup, steps = run.manifest, read_steps(run)
        require(
            "check" in steps,
            f"This tuning run is unfinished. Resume it:\n  {resume_command(run)}",
        )
        check = steps.pop("check")
        sides, self.objective = manifests.sides_of(setup), str(setup.get("objective", BY_WIN))
        start, tuned, start_score, score = (
            ratio(np.array(check.get(key, [np.nan])), np.ones(1))
            for key in ("start", "tuned", "start_scores", "tuned_scores")
        )
        self._is_by_score = self.objective == BY_SCORE
        gain: Estimate = score - start_score if self._is_by_score else tuned - start
        super().__init__(run, complete=True)
        self.parameters: dict[str, Any] = check["parameters"]
        self.entry: str = check["entry"]
        """The tuned strategy, ready for `-s`."""
        self.strategy = entrant.with_values(self.parameters).strategy if entrant else None
        """The same as an object; None after `load`."""
        self.start_win_rate, self.win_rate = float(start.value), float(tuned.value)
        if not sides.has_winners:
            self.start_win_rate = self.win_rate = np.nan
        self.start_score, self.score = float(start_score.value), float(score.value)
        self.gain = float(gain.value)
        """In win rate, or with the objective "score", in points."""
        self.ci_low, self.ci_high = (float(bound) for bound in gain.interval())
        self.improved = self.ci_low > 0
        self.unfinished: int = check["unfinished"]
        """Games on the fresh deals that a limit of the simulation cut short."""
        rates = np.array(
            [step["scores" if self._is_by_score else "win_rates"] for step in steps.values()]
        )
        columns = {
            "worst": rates.min(axis=1),
            "mean": rates.mean(axis=1),
            "best": rates.max(axis=1),
        }
        self.history = pd.DataFrame({"generation": np.arange(len(rates)) + 1} | columns)
        """The candidates' win rates, or scores, in each generation."""
        self._fair = np.nan if self._is_by_score or sides.has_outcome else 1 / sides.count

    @property
    def _gained(self) -> tuple[str, str]:
        """The gain, and its interval."""
        if not self._is_by_score:
            return f"{w.points(self.gain)} percentage points", w.points_range(
                self.ci_low, self.ci_high
            )
        figures = self.gain, self.ci_low, self.ci_high
        gain, low, high = (w.signed(x, self.ci_high - self.ci_low) for x in figures)
        return f"{gain} points", f"{low} to {high}"

    def __repr__(self) -> str:
        what, ends = "win rate", [w.percent(self.start_win_rate), w.percent(self.win_rate)]
        if self._is_by_score:
            width = self.ci_high - self.ci_low
            what, ends = (
                "mean score",
                [w.significant(x, width) for x in (self.start_score, self.score)],
            )
        change = "from {} to {} on fresh deals: {} (95% interval {}).".format(*ends, *self._gained)
        cut = f" {self.unfinished:,} of those games were cut short." if self.unfinished else ""
        if self.improved:
            return f"Tuning raised the {what} {change}{cut}"
        return f"No gain was shown, so keep the starting values. The {what} went {change}{cut}"

    def _repr_html_(self) -> str:
        return document.snippet(repr(self), [self.entry])

    @property
    def _chart(self) -> Chart:
        gained = f"Tuning gained {self._gained[0].lstrip('+')}"
        title, ends = (
            gained if self.improved else "Tuning showed no gain",
            (self.start_win_rate, self.win_rate),
        )
        if self._is_by_score:
            ends = self.start_score, self.score
        return report.tuning(self.history, *ends, self._fair, title, self.objective)

    def plot(self, ax: "Axes | None" = None) -> "Figure":
        """The candidates' win rates, generation by generation."""
        return self._chart.figure(ax)

    @functools.cached_property
    def _document(self) -> document.Document:
        setup = self._run.manifest
        start = setup["entrants"][0]["parameters"]
        rows = [(name, str(start[name]), str(value)) for name, value in self.parameters.items()]
        method = (
            "All candidates of a generation play the same deals. The best of them flatter the "
            "search, so the gain is measured afterwards, on deals that it never saw."
        )
        sections = [
            document.Section("The search", method, [self._chart]),
            document.Section(
                "Parameters", tables=[document.TextTable(("name", "start", "tuned"), rows)]
            ),
        ]
        opponents = (
            range(1, len(setup["entrants"])) if manifests.sides_of(setup).has_opponents else ()
        )
        words = [
            manifests.entry(setup, 0),
            *manifests.entry_flags(setup, opponents),
        ]
        words += [word for name in setup["tuned"] or () for word in ("--parameter", name)]
        return self._page(
            f": tuning {setup['entrants'][0]['label']}",
            f"{setup['progress']['games_done']:,} games, seed {self.seed}",
            [repr(self), *[f"Enter it with -s {text.quoted(self.entry)}"] * self.improved],
            sections,
            [
                *words,
                *manifests.objective_flags(setup),
                "--games",
                setup["games"],
                "--generations",
                setup["generations"],
            ],
            unfinished=0,  # the finding counts them
        )

    def _summaries(self) -> Iterator[tuple[str, bytes]]:
        yield "tuning.png", self._chart.render("png")
