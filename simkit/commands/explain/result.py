"""What `explain` found."""

import functools
import re
import zlib
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from simkit.commands.explain import report
from simkit.core import text
from simkit.core.text import Record
from simkit.errors import InputError
from simkit.replay.transcript import Transcript
from simkit.report import document
from simkit.report.chart import Axes, Figure
from simkit.runs.result import REPORT
from simkit.runs.store import PathName, write_file
from simkit.stats.estimates import Interval

_POSITIONS = {"round_points": "cost", "points_low": "ci_low", "points_high": "ci_high"}


class ReviewedChoices(NamedTuple):
    label: str
    games: int
    choices: int
    cost: Interval
    real_cost: Interval
    """What the same picks gain on the deals as they really were."""
    surplus: Interval
    """The second less the first."""
    situations: pd.DataFrame
    habit: tuple[str, str] | None
    """In the costliest situation, the move that it makes and the better one."""
    spotlights: list[Transcript]
    method: str
    """How the imagined games went on."""


class Explanation:
    """What `Result.explain` returns. It prints as its findings.

    Points are a seat's own, less the mean of its table; the report says where that differs.
    """

    def __init__(self, found: ReviewedChoices, setup: Record, home: Path, command: str) -> None:
        self._found, self._setup, self._command = found, setup, command
        self.label, self.games = found.label, found.games
        self.cost, self.ci_low, self.ci_high = found.cost
        self.situations = found.situations
        """The costliest first. `cost` is beyond the average for so many decisions, `total` not."""
        rows = [{"game_id": game["game_id"], **game["review"][0]} for game in found.spotlights]
        dropped = ["cost", "ci_low", "ci_high", "mistake", "verdict"]
        frame = pd.DataFrame(rows).drop(columns=dropped, errors="ignore")
        self.positions = frame.rename(columns=_POSITIONS)
        """A few of the costliest, in the first situation that stands out, if any does."""
        name = re.sub(r"[^\w.-]+", "-", found.label, flags=re.ASCII)[:40]
        mark = f"-{zlib.crc32(found.label.encode()):08x}" if name != found.label else ""
        self._home = home / f"explain-{name}{mark}"

    def replay(self, position: int = 0) -> Transcript:
        """The game of a row of `positions`. Its page opens at that move, with the better one."""
        if not (games := self._found.spotlights):
            raise InputError("No position is shown to be costly, so there is none to replay.")
        return games[text.integer("position", position, 0, len(games) - 1)]

    @property
    def findings(self) -> list[str]:
        """In plain words."""
        return report.findings(self)

    @functools.cached_property
    def _document(self) -> document.Document:
        return report.page(self)

    def plot(self, ax: "Axes | None" = None) -> Figure:
        """The costliest situations."""
        return report.chart(self).figure(ax)

    def report(self, path: PathName | None = None) -> list[Path]:
        """Write the report, a replay of each position and a CSV file into a folder."""
        folder = Path(path or self._home).expanduser()
        files = {REPORT: self._document.html().encode()}
        files["situations.csv"] = document.csv_bytes(self.situations)
        for index, game in enumerate(self._found.spotlights):
            files[f"position-{index}.html"] = game.html().encode()
        return [write_file(folder / name, data) for name, data in files.items()]

    def __repr__(self) -> str:
        return "\n".join([report.title(self), *self.findings])

    def _repr_html_(self) -> str:
        return document.snippet(
            report.title(self), self.findings, [report.table(self, self.situations[:5])]
        )
