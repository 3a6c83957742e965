"""The result of an impact run."""

import functools
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from simkit.commands.impact import dealt, report
from simkit.core import text
from simkit.report import document
from simkit.report.chart import Axes, Figure
from simkit.runs import manifests
from simkit.runs.command_lines import resume_command
from simkit.runs.result import AnsweringResult
from simkit.runs.store import Store
from simkit.stats.intervals import require

_ROW = "question option offered taken ban_cost ci_low ci_high verdict games games_offered".split()
_CHECKS, _FAULTS = ["first_verdict", "second_verdict"], ["cut", "insisted", "fault"]
_PRICES = ["card", "old", "new", "old_verdict"]


class Impact(AnsweringResult):
    """What `impact` returns. It prints as its findings. Rates are fractions."""

    def __init__(self, run: Store) -> None:
        setup = run.manifest
        require("found" in setup, f"This run is unfinished. Resume it:\n  {resume_command(run)}")
        super().__init__(run, complete=True)
        self._found = found = setup["found"]
        self.player: str = found["player"]
        self.margin: float = setup["margin"]
        self.question: str = found["question"]
        """The one that the report opens with, and that `adjust` goes by."""
        self._has_winners = manifests.sides_of(setup).has_winners
        rows = pd.DataFrame(found["options"], columns=[*_ROW, "player", *_CHECKS, *_FAULTS])
        rows[_CHECKS] = rows[_CHECKS].astype(object).fillna("").astype(str)
        self._rows = _sorted(rows, self.question)
        self.options = self._rows.drop(columns=_FAULTS)
        """What the ban of each option costs a seat."""
        self.dealt = pd.DataFrame(found["dealt"], columns=dealt.COLUMNS)
        """What a seat gains by each card in its first hand."""
        self.proof = _sorted(pd.DataFrame(found.get("proof", []), columns=_ROW), self.question)
        """With `adjust`: the question's options again, under the new numbers."""
        prices = pd.DataFrame(found.get("prices", []), columns=_PRICES).astype({"new": "Int64"})
        after = self.proof.set_index("option")[["ban_cost", "ci_low", "ci_high", "verdict"]]
        self.prices = prices.join(after, on="card")
        """With `adjust`: each broken card's `old` number, and any `new` one that mends it."""

    @property
    def cards(self) -> Path | None:
        """With `adjust`: the card table with the new numbers."""
        return self.path / self._found["files"][0] if "prices" in self._found else None

    @property
    def changes(self) -> dict[str, int]:
        """The new numbers, as `rules` for another run."""
        mended, column = self.prices.dropna(subset="new"), self._run.manifest["adjust"]
        return {f"{row.card}.{column}": int(row.new) for row in mended.itertuples()}

    @functools.cached_property
    def _document(self) -> document.Document:
        return report.page(self)

    def plot(self, kind: str = "options", ax: "Axes | None" = None) -> Figure:
        """A figure of the report: "options", "cost", "dealt" or "proof"."""
        charts = {chart.name: chart for chart in self._document.charts}
        return charts[text.choice("plot", kind, charts)].figure(ax)

    def _summaries(self) -> Iterator[tuple[str, bytes]]:
        for name in "options", "dealt", "prices", "proof":
            if len(frame := getattr(self, name)):
                yield f"{name}.csv", document.csv_bytes(frame)


def _sorted(rows: pd.DataFrame, first: str) -> pd.DataFrame:
    """By question, and then from the dearest ban down."""
    order = {name: place for place, name in enumerate(dict.fromkeys([first, *rows.question]))}
    keys = pd.DataFrame({"question": rows.question.map(order), "cost": -rows.ban_cost})
    return rows.loc[keys.sort_values(["question", "cost"]).index].reset_index(drop=True)
