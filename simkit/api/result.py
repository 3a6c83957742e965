"""A tournament's result, from a run that has just been played or from its directory."""

import functools
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from simkit.analysis import highlights
from simkit.analysis.intervals import require
from simkit.analysis.summary import Summary
from simkit.analysis.tally import Tally
from simkit.api import running
from simkit.api.transcript import Transcript, transcribe
from simkit.core import text
from simkit.core.entrant import Entrant
from simkit.core.entries import Entries
from simkit.errors import RunError
from simkit.reporting import document, tournament_charts, tournament_report
from simkit.runner import parts, records, store
from simkit.runner.pool import Pool
from simkit.runner.schedule import LINEUP, MIXED, Schedule
from simkit.runner.store import Part, Place, Store

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_SUMMARIES = ("standings.csv", "win_rates.png", "head_to_head.png", "report.html")


def schedule_of(run: Store) -> Schedule:
    setup = run.manifest
    return Schedule(
        setup["schedule"], len(setup["entrants"]), setup["players"], (*setup["lineup"],)
    )


def replay_command(run: Store, game_id: object) -> str:
    return text.command("replay", run.path, game_id, *records.own_strategy_flags(run.manifest))


def _results(run: Store, part: Part, figures: Sequence[str] = ()) -> np.ndarray:
    return parts.decode(run.read(part), figures, run.manifest["players"])


def read_tally(run: Store) -> Tally:
    """Stream through the stored games, one part at a time."""
    game, _ = records.game_and_rules(run.manifest)
    labels = [entrant["label"] for entrant in run.manifest["entrants"]]
    tally = Tally(labels, schedule_of(run), game.figures)
    for part in run.parts:
        tally.add(part["first_game"] // tally.players, _results(run, part, game.figures))
    return tally


class Result(Summary):
    """What `run_tournament` and `load` return."""

    def __init__(self, run: Store, tally: Tally, entrants: Sequence[Entrant] | None = None) -> None:
        super().__init__(tally)
        self._run, self._entrants = run, entrants
        self._game, self.rules = records.game_and_rules(run.manifest)
        self.path: Path = run.path.absolute()
        self.game: str = self._game.name
        self.players: int = tally.players
        self.seed: int = run.manifest["seed"]
        self.games_played = tally.blocks * tally.players
        self.complete: bool = self.games_played >= run.manifest["progress"]["games_wanted"]
        """False for a run that was stopped early."""
        self._files = Store(self.path, run.manifest)  # still found after a change of directory

    @functools.cached_property
    def games(self) -> pd.DataFrame:
        """A row for each seat of each game."""
        import psutil

        needed = 2 * self.games_played * self.players * (31 + 4 * len(self._game.figures))
        if needed > (free := psutil.virtual_memory().available):
            raise RunError(
                f"Loading {self.games_played:,} games takes about {needed / 1e9:.1f} GB and "
                f"{free / 1e9:.1f} GB is free. Go through them in pieces instead:\n"
                "  for frame in result.iter_games(): ..."
            )
        self._require_games()
        return pa.concat_tables(self._tables()).to_pandas(self_destruct=True)

    def _require_games(self) -> None:
        require(self.games_played, "This run has no finished game yet. Resume it.")

    def iter_games(self) -> Iterator[pd.DataFrame]:
        """`games` in order, in pieces of whole blocks that each fit easily in memory."""
        return (table.to_pandas() for table in self._tables())

    def _tables(self) -> Iterator[Any]:
        for part in self._files.parts:
            yield pq.ParquetFile(pa.BufferReader(self._files.read(part))).read()

    def plot(self, kind: str = "win_rates", ax: "Axes | None" = None) -> "Figure":
        """Draw "win_rates", "head_to_head", "ratings", "invasion" or "mix"."""
        charts = tournament_charts.CHARTS
        self._require_games()
        return charts[text.choice("plot", kind, charts)](self).figure(ax)

    def report(self, path: Place | None = None, format: str = "html") -> list[Path]:
        """Write the report as one HTML file, or its figures into a folder as png, svg or pdf."""
        return running.write_report(self._document, self.path, path, format)

    def save(self, path: Place) -> Path:
        """Copy the run to a new directory, which `load` opens."""
        target = Path(path).expanduser()
        store.refuse_existing(target)
        shutil.copytree(self.path, target, dirs_exist_ok=True, copy_function=shutil.copyfile)
        Result(Store.open(target), self._tally)._write_summaries(report=True)
        return target

    def find(self, kind: str) -> int:
        """The number of the "closest" game, the biggest "blowout" or the biggest "upset"."""
        self._require_games()
        rates = self.standings.set_index("strategy").win_rate[self._tally.labels].to_numpy()
        players, schedule = self.players, self._tally.schedule

        def pieces() -> Iterator[tuple[int, np.ndarray, np.ndarray]]:
            for part in self._files.parts:
                tables = schedule.tables(part["first_game"] // players, part["games"] // players)
                yield part["first_game"], _results(self._files, part)[0], rates[tables]

        return highlights.find(text.choice("kind of game", kind, highlights.KINDS), pieces())

    def replay(
        self, game_id: int, strategies: Entries | None = None, *, compiled: bool = True
    ) -> Transcript:
        """Play one game again. After `load`, pass your own strategies as `strategies`."""
        return replay(self._files, game_id, strategies, Pool(1, compiled=compiled), self._entrants)

    @property
    def _title(self) -> str:
        size = f"{self.players} players, {self.games_played:,} games"
        return f"{self._game.title}, {size}, seed {self.seed}"

    @property
    def _warnings(self) -> list[str]:
        found = []
        if not self.complete:
            wanted = self._run.manifest["progress"]["games_wanted"]
            found.append(
                f"This run is partial: {self.games_played:,} of {wanted:,} games. "
                f"To finish it: {running.resume_command(self._run)}"
            )
        if cut := tournament_report.unfinished_games(self):
            found.append(
                f"{cut:,} of {self.games_played:,} games are unfinished: they reached a limit of "
                "simulated time or rounds, and count as they stood."
            )
        return found

    @functools.cached_property
    def _document(self) -> document.Document:
        self._require_games()
        setup = self._run.manifest
        mode = {LINEUP: ["--lineup"], MIXED: ["--schedule", MIXED]}.get(setup["schedule"], [])
        named = records.entry_flags(setup, setup["lineup"] or range(len(setup["entrants"])))
        flags = *records.setup_flags(setup), *named, *mode, "--games", self.games_played
        return document.Document(
            f"{self._game.title} tournament",
            self._title,
            tournament_report.findings(self),
            tournament_report.sections(self),
            self._game,
            self.rules,
            text.command("tournament", *flags),
            self._warnings,
        )

    def _write_summaries(self, report: bool) -> None:
        running.write_file(self.path / "standings.csv", document.csv_bytes(self.standings))
        for chart in self._document.charts:
            if f"{chart.name}.png" in _SUMMARIES:
                running.write_file(self.path / f"{chart.name}.png", chart.render("png"))
        if report:
            self.report()

    def __repr__(self) -> str:
        shown = ["strategy", "games", "win_rate", "ci_low", "ci_high", "fair_share", "mean_score"]
        return "\n".join([self._title, *self._warnings, self.standings[shown].to_string()])

    def _repr_html_(self) -> str:
        lines = [*self._warnings, *tournament_report.findings(self)[:2]]
        return document.snippet(self._title, lines, [tournament_report.standings_table(self)])


def remove_summaries(run: Store) -> None:
    """They would be out of date as soon as another game is added."""
    for name in _SUMMARIES:
        (run.path / name).unlink(missing_ok=True)


def replay(
    run: Store,
    game_id: int,
    strategies: Entries | None,
    pool: Pool,
    known: Sequence[Entrant] | None = None,
) -> Transcript:
    """Regenerate a game from the seed, and check it against the stored scores."""
    setup, players = run.manifest, run.manifest["players"]
    number = text.whole("The game", game_id, 0, setup["progress"]["games_wanted"] - 1)
    table = schedule_of(run).tables(number // players, 1)[number % players]
    seated, seats = np.unique(table, return_inverse=True)
    command = replay_command(run, number)
    if known is not None and strategies is None:
        entrants = [known[index] for index in seated]
    else:
        entrants = records.restore(setup, strategies, command, seated.tolist())
    game, rules = records.game_and_rules(setup)
    with pool, running.reproduced_by(lambda _: f"{command} --no-compile"):
        match = pool.match(game, rules, players, pool.prepare(game, entrants))
        transcript = transcribe(match, setup["seed"], number, seats)
    for part in run.parts:
        if 0 <= number - part["first_game"] < part["games"]:
            stored = _results(run, part)[0, number - part["first_game"]].tolist()
            if stored != transcript["scores"]:
                raise RunError(
                    f"Game {number} replays with the scores {transcript['scores']}, but the run "
                    f"stored {stored}. A strategy depends on more than its view, its memory and "
                    "`rng`; `simkit check` finds out on what."
                )
    return transcript
