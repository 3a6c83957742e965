"""The result of a training."""

import atexit
import functools
import shutil
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from simkit.commands.train import report
from simkit.commands.train.checkpoint import Checkpoint
from simkit.learning import network, trained
from simkit.report import document
from simkit.runs import manifests
from simkit.runs.command_lines import resume_command
from simkit.runs.result import SingleChartResult
from simkit.runs.store import Store
from simkit.stats.intervals import require

_COLUMNS = "games win_rate ci_low ci_high lead lead_low lead_high tested unfinished".split()
_COLUMNS += "fair_share edge_low edge_high score".split()


class Training(SingleChartResult):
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
        self._sides = manifests.sides_of(run.manifest)
        self.objective = str(run.manifest["objective"])
        fair = 1 / self._setup["settings"][0]["players"]  # before version 0.3, rows ended sooner
        rows = [[*r, fair, r[2] - fair, r[3] - fair, np.nan][: len(_COLUMNS)] for r in last.history]
        self.history = pd.DataFrame(rows, columns=_COLUMNS)
        """Its win rate and its lead in points, as the training went on."""
        self.opponents: list[str] = [entrant["label"] for entrant in self._setup["entrants"]]
        if not self._sides.has_winners:
            self.history[_COLUMNS[1:4]] = np.nan
        final = self.history.iloc[-1]
        self.win_rate, self.ci_low, self.ci_high = map(float, final[_COLUMNS[1:4]])
        fair_share = round(float(final.fair_share), 12)
        self.fair_share = fair_share if self._sides.has_opponents else np.nan
        self.score = float(final.score)

    def __repr__(self) -> str:
        return report.sentence(self)

    @functools.cached_property
    def _document(self) -> document.Document:
        return report.page(self)

    def _player_files(self) -> Iterator[tuple[str, bytes]]:
        weights = network.over(self._weights, self._setup["shapes"])
        return trained.files(self._setup["player"], weights)

    def _summaries(self) -> Iterator[tuple[str, bytes]]:
        yield from self._player_files()
        yield "training.csv", document.csv_bytes(self.history)
        yield "training.png", self._document.charts[0].render("png")

    def _make_temporary(self) -> None:
        """Its `entry` may outlive it, so the folder stays until Python exits."""
        for name, data in self._player_files():
            (self.path / name).write_bytes(data)
        self._home = Path()
        atexit.register(shutil.rmtree, self.path, ignore_errors=True)
