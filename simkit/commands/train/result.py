"""The result of a training, and what is stored of one that is under way."""

import atexit
import functools
import io
import json
import shutil
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from simkit.commands.compare import report
from simkit.core import text
from simkit.core.sides import BY_SCORE
from simkit.learning import network, trained
from simkit.learning.ppo import Optimizer
from simkit.report import document
from simkit.report import wording as w
from simkit.report.chart import Chart
from simkit.runs import manifests
from simkit.runs.result import RunResult, resume_command
from simkit.runs.store import Store
from simkit.stats.intervals import require

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

FOLDER = "checkpoint"
_ARRAYS = ("weights", "settled", "mean", "square")
_COLUMNS = "games win_rate ci_low ci_high lead lead_low lead_high tested unfinished".split()
_COLUMNS += "fair_share edge_low edge_high score".split()
_METHOD = (
    "Each point is a test on deals that the training never saw, with the player alone among its "
    "opponents and in every seat in turn."
)


@dataclass
class Checkpoint:
    optimizer: Optimizer
    scales: list[float]
    """By setting, a typical lead in points."""
    steps_a_game: float
    games: int = 0
    seconds: float = 0.0
    history: list[list[float]] = field(default_factory=list)
    digest: int = 0
    is_final: bool = False

    def encode(self) -> bytes:
        facts = vars(self) | {"student": self.optimizer.steps}
        del facts["optimizer"]
        arrays = {name: getattr(self.optimizer, name) for name in _ARRAYS}
        np.savez(buffer := io.BytesIO(), facts=json.dumps(facts), **arrays)
        return buffer.getvalue()

    @classmethod
    def read(cls, run: Store) -> "Checkpoint":
        with np.load(io.BytesIO(run.read(run.parts[-1]))) as stored:
            facts = json.loads(str(stored["facts"]))
            optimizer = Optimizer(
                **{name: stored[name] for name in _ARRAYS}, steps=facts.pop("student")
            )
        return cls(optimizer, **facts)


class Training(RunResult):
    """What `train` returns. Rates are fractions, measured on deals that the training never saw."""

    def __init__(self, run: Store) -> None:
        last = Checkpoint.read(run) if run.parts else None
        unfinished = f"This training is unfinished. Resume it:\n  {resume_command(run)}"
        require(bool(last and last.is_final), unfinished)
        assert last
        super().__init__(run, complete=True)
        self._weights, self._setup = last.optimizer.weights, run.manifest
        self.entry = str(self.path)
        """The player, ready for `-s`."""
        self.games, self.seconds = last.games, last.seconds
        self._sides, self.objective = (
            manifests.sides_of(run.manifest),
            str(run.manifest["objective"]),
        )
        fair = 1 / self._setup["settings"][0]["players"]  # before version 0.3, rows ended sooner
        rows = [[*r, fair, r[2] - fair, r[3] - fair, np.nan][: len(_COLUMNS)] for r in last.history]
        self.history = pd.DataFrame(rows, columns=_COLUMNS)
        """Its win rate and its lead in points, as the training went on."""
        self.opponents: list[str] = [entrant["label"] for entrant in self._setup["entrants"]]
        if not self._sides.has_winners:
            self.history[_COLUMNS[1:4]] = np.nan
        final = self.history.iloc[-1]
        self.win_rate, self.ci_low, self.ci_high = map(float, final[_COLUMNS[1:4]])
        self.fair_share = (
            round(float(final.fair_share), 12) if self._sides.has_opponents else np.nan
        )
        self.score = float(final.score)

    @property
    def _verdict(self) -> str:
        last, names = self.history.iloc[-1], w.listed(self.opponents)
        is_ahead, is_behind = last.edge_low > 0, last.edge_high < 0
        if self.objective == BY_SCORE:
            is_ahead, is_behind = last.lead_low > 0, last.lead_high < 0
        if not self._setup["self_play"]:
            return f"{names} can be exploited" if is_ahead else f"No way to beat {names} was found"
        if is_ahead or is_behind:
            verbs = (
                ("beats", "loses to")
                if self._sides.has_opponents
                else ("outdoes", "falls short of")
            )
            return f"The trained player {verbs[bool(is_behind)]} {names}"
        return f"The trained player cannot be told apart from {names}"

    def __repr__(self) -> str:
        last, who = self.history.iloc[-1], "it" if self._setup["self_play"] else "a challenger"
        fair, over = f"a fair share is {w.percent(last.fair_share)}", "the table's mean"
        if not self._sides.has_opponents:
            fair, over = f"{self.opponents[0]} wins {w.percent(last.fair_share)}", self.opponents[0]
        does = (
            f"wins {w.percent(self.win_rate)} on fresh deals, where {fair}: "
            f"{w.points(self.win_rate - last.fair_share)} percentage points "
            f"(95% interval {w.points_range(last.edge_low, last.edge_high)})"
        )
        if self.objective == BY_SCORE:
            own = "" if self._sides.has_opponents else f"{self.score:z,.2f} points, which is "
            does = (
                f"scores {own}{last.lead:+z,.2f} a game over {over} on fresh deals "
                f"(95% interval {last.lead_low:+z,.2f} to {last.lead_high:+z,.2f})"
            )
        cut = f" {last.unfinished:,.0f} of those games were cut short." * bool(last.unfinished)
        return f"{self._verdict}. After {self.games:,} games, {who} {does}.{cut}"

    def _repr_html_(self) -> str:
        return document.snippet(repr(self), [])

    @property
    def _chart(self) -> Chart:
        names, history = w.shortened(w.listed(self.opponents)), self.history
        mark, among, over = "fair share", f"\namong {names}", "the table's mean"
        if not self._sides.has_opponents:
            mark, among, over = names, "", names
        curve, level = history[_COLUMNS[1:4]] * 100, 100 * history.fair_share.iloc[-1]
        axis = f"win rate (%){among}"
        if self.objective == BY_SCORE:
            curve, level, axis = history[_COLUMNS[4:7]], 0, f"points over {over}{among}"
        return report.training(history.games, curve, (level, mark), axis, self._verdict)

    def plot(self, ax: "Axes | None" = None) -> "Figure":
        """Its strength against the games played."""
        return self._chart.figure(ax)

    @functools.cached_property
    def _document(self) -> document.Document:
        setup = self._setup
        words: list[Any] = (
            ["--games", self.games] if setup["games"] else ["--minutes", setup["minutes"]]
        )
        words += ["--objective", setup["objective"]]
        words += [word for axis in setup["vary"] or () for word in ("--vary", axis)]
        for index in range(len(self.opponents) * (not setup["self_play"])):
            words += ["--against", manifests.entry(setup, index)]
        method = _METHOD if self._sides.has_opponents else _METHOD.partition(",")[0] + "."
        method += " Tests use the first of the varied settings." * bool(setup["vary"])
        method += " A longer training may find more." * (not setup["self_play"])
        return self._page(
            ": training",
            f"{self.games:,} games, seed {self.seed}",
            [repr(self), f"Enter it with -s {text.quoted(self._run.path)}"],
            [document.Section("Strength", method, [self._chart])],
            words,
            unfinished=0,  # the finding counts them
        )

    def _player_files(self) -> Iterator[tuple[str, bytes]]:
        weights = network.over(self._weights, self._setup["shapes"])
        return trained.files(self._setup["player"], weights)

    def _summaries(self) -> Iterator[tuple[str, bytes]]:
        yield from self._player_files()
        yield "training.csv", document.csv_bytes(self.history)
        yield "training.png", self._chart.render("png")

    def _make_temporary(self) -> None:
        """Its `entry` may outlive it, so the folder stays until Python exits."""
        for name, data in self._player_files():
            (self.path / name).write_bytes(data)
        self._home = Path()
        atexit.register(shutil.rmtree, self.path, ignore_errors=True)
