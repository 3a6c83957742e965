"""The result of a check."""

from dataclasses import dataclass

import pandas as pd

from simkit.commands.check.report import FAIL
from simkit.report import document


@dataclass(frozen=True, repr=False, eq=False)
class Checkup:
    """What `check` returns."""

    strategy: str
    """What was checked: a strategy's label, or a game's title."""
    findings: pd.DataFrame
    """`check`, `status` ("pass", "warn", "fail" or "info") and `detail`."""

    @property
    def ok(self) -> bool:
        """Whether nothing failed. Playing in plain Python is slow, but no failure."""
        return not (self.findings.status == FAIL).any()

    def __repr__(self) -> str:
        lines = [
            f"  {status.upper():<4}  {check:<9}  " + detail.replace("\n", "\n" + " " * 19)
            for check, status, detail in self.findings.itertuples(index=False)
        ]
        return "\n".join([self.strategy, *lines])

    def _repr_html_(self) -> str:
        rows = self.findings.to_numpy().tolist()
        table = document.TextTable(list(self.findings), rows, (0, 1, 2))
        return document.snippet(self.strategy, [], [table])
