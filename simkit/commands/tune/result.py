"""The result of a tuning run."""

import functools
import json
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from simkit.commands.tune import report
from simkit.core.entrant import Entrant
from simkit.core.sides import BY_SCORE, BY_WIN
from simkit.report.document import Document
from simkit.runs import manifests
from simkit.runs.command_lines import resume_command
from simkit.runs.result import SingleChartResult
from simkit.runs.store import Store
from simkit.stats.intervals import Estimate, ratio, require


def read_steps(run: Store) -> dict[Any, dict[str, Any]]:
    """The generations by number, and the final "check"."""
    return {part["step"]: json.loads(run.read(part)) for part in run.parts}


class Tuning(SingleChartResult):
    """What `tune` returns. Rates are fractions, measured on deals that the search never saw."""

    def __init__(self, run: Store, entrant: Entrant | None = None) -> None:
        setup, steps = run.manifest, read_steps(run)
        unfinished = f"This tuning run is unfinished. Resume it:\n  {resume_command(run)}"
        require("check" in steps, unfinished)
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
        columns = {"worst": rates.min(1), "mean": rates.mean(1), "best": rates.max(1)}
        self.history = pd.DataFrame({"generation": np.arange(len(rates)) + 1} | columns)
        """The candidates' win rates, or scores, in each generation."""
        self._fair = np.nan if self._is_by_score or sides.has_outcome else 1 / sides.count

    def __repr__(self) -> str:
        return report.sentence(self)

    @functools.cached_property
    def _document(self) -> Document:
        return report.page(self)

    def _summaries(self) -> Iterator[tuple[str, bytes]]:
        yield "tuning.png", self._document.charts[0].render("png")
