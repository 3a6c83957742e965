"""A tournament's result, from a run that has just been played or from its directory."""

import dataclasses
import functools
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Unpack

import pandas as pd
import psutil
import pyarrow as pa
import pyarrow.parquet as pq

from simkit.commands.explain.result import Explanation
from simkit.commands.explain.run import explain
from simkit.commands.tournament import charts, highlights, report
from simkit.commands.tournament.summary import Summary
from simkit.commands.tournament.tally import Tally
from simkit.core import text
from simkit.core.adapter import GameAdapter
from simkit.core.entrant import Entrant
from simkit.core.sides import BY_SCORE, BY_WIN
from simkit.errors import RunError
from simkit.lookup.catalogue import Choice
from simkit.lookup.entries import Entries
from simkit.replay import decisions
from simkit.replay.rerun import StoredTournament, schedule_of, stored_results
from simkit.replay.transcript import Transcript
from simkit.report import document
from simkit.report import wording as w
from simkit.report.chart import Axes, Figure
from simkit.runs import command_lines, manifests, store
from simkit.runs.pool import Pool
from simkit.runs.result import REPORT, RunResult
from simkit.runs.run import Execution
from simkit.runs.schedule import LINEUP, MIXED
from simkit.runs.store import PathName, Store
from simkit.stats.intervals import require

SUMMARIES = ("standings.csv", "win_rates.png", "head_to_head.png", REPORT)
_LONGEST_CHANGES = 60  # characters of changed rules in a heading


def read_tally(run: Store) -> Tally:
    """Stream through the stored games, one part at a time."""
    game, _ = manifests.game_and_rules(run.manifest)
    labels = [entrant["label"] for entrant in run.manifest["entrants"]]
    schedule = schedule_of(run)
    tally = Tally(labels, schedule, game.figures, run.manifest.get("objective", BY_WIN))
    for part in run.parts:
        tally.add(part["first_game"] // schedule.block, stored_results(run, part))
    return tally


class Result(Summary, RunResult):
    """What `run_tournament` and `load` return."""

    def __init__(
        self,
        run: Store,
        tally: Tally,
        entrants: Sequence[Entrant] | None = None,
        played: GameAdapter | None = None,
    ) -> None:
        self.games_played = tally.blocks * tally.schedule.block
        Summary.__init__(self, tally)
        RunResult.__init__(self, run, self.games_played >= run.manifest["progress"]["games_wanted"])
        self._entrants, self._played = entrants, played
        self._game, self.rules = manifests.game_and_rules(run.manifest)
        self.game: str = self._game.name
        self.players: int = run.manifest["players"]
        self.objective = BY_SCORE if tally.is_by_score else BY_WIN
        """What the standings go by."""
        self._files = Store(self.path, run.manifest)  # still found after a change of directory

    @functools.cached_property
    def games(self) -> pd.DataFrame:
        """A row for each seat of each game."""
        needed = 2 * self.games_played * self.players * (31 + 4 * len(self._game.figures))
        if needed > (free := psutil.virtual_memory().available):
            raise RunError(
                f"Loading {self.games_played:,} games takes about {needed / 1e9:.1f} GB and "
                f"{free / 1e9:.1f} GB is free. Go through them in pieces instead:\n"
                "  for frame in result.iter_games(): ..."
            )
        self._require_games()
        whole = pa.concat_tables(self._tables(), promote_options="default")  # old parts allow nulls
        return whole.to_pandas(self_destruct=True)

    def _require_games(self) -> None:
        require(self.games_played, "This run has no finished game yet. Resume it.")

    def iter_games(self) -> Iterator[pd.DataFrame]:
        """`games` in order, in pieces of whole blocks that each fit easily in memory."""
        return (table.to_pandas() for table in self._tables())

    def _tables(self) -> Iterator[pa.Table]:
        for part in self._files.parts:
            yield pq.ParquetFile(pa.BufferReader(self._files.read(part))).read()

    def plot(self, kind: str = "win_rates", ax: "Axes | None" = None) -> Figure:
        """Draw "win_rates", "head_to_head", "ratings", "invasion" or "mix"."""
        self._require_games()
        return charts.CHARTS[text.choice("plot", kind, charts.CHARTS)](self).figure(ax)

    def save(self, path: PathName) -> Path:
        """Copy the run to a new directory, which `load` opens."""
        target = Path(path).expanduser()
        store.refuse_existing(target)
        shutil.copytree(self.path, target, dirs_exist_ok=True, copy_function=shutil.copyfile)
        Result(Store.open(target), self._tally)._write_summaries(report=True)
        return target

    def find(self, kind: str) -> int:
        """The number of the "closest" game, the biggest "blowout" or the biggest "upset"."""
        self._require_games()
        merit = "mean_score" if self._tally.is_by_score else "win_rate"
        strengths = self.standings.set_index("strategy")[merit][self._tally.labels].to_numpy()
        pieces = (
            (part["first_game"], stored_results(self._files, part), strengths[games.tables])
            for part, games in zip(self._files.parts, self._rerun(None, None).games(), strict=True)
        )
        return highlights.find(text.choice("kind of game", kind, highlights.KINDS), pieces)

    def replay(
        self,
        game_id: int,
        strategies: Entries | None = None,
        *,
        compiled: bool = True,
        game: Choice = None,
    ) -> Transcript:
        """Play one game again. After `load`, pass your own `strategies` and `game` again."""
        return self._rerun(game, strategies).replay(game_id, Pool(1, compiled=compiled))

    def decisions(
        self,
        games: int | float | str | None = None,
        strategies: Entries | None = None,
        *,
        observations: bool = False,
        game: Choice = None,
        **execution: Unpack[Execution],
    ) -> pd.DataFrame:
        """A row for each decision of the first so many games, by default all, with the view.

        `observations` adds the arrays that a `BatchStrategy` would get. After `load`, pass your
        own `strategies` and `game` again.
        """
        pieces = self.iter_decisions(
            games, strategies, observations=observations, game=game, **execution
        )
        return decisions.joined(pieces, self._first(games))

    def iter_decisions(
        self,
        games: int | float | str | None = None,
        strategies: Entries | None = None,
        *,
        observations: bool = False,
        game: Choice = None,
        **execution: Unpack[Execution],
    ) -> Iterator[pd.DataFrame]:
        """`decisions` in order, in pieces of whole games that each fit easily in memory."""
        rerun, observed = self._rerun(game, strategies), text.boolean("observations", observations)
        return decisions.frames(rerun, self._first(games), observed, execution)

    def explain(
        self,
        label: str,
        games: int | float | str | None = None,
        strategies: Entries | None = None,
        *,
        game: Choice = None,
        progress: bool = True,
        **execution: Unpack[Execution],
    ) -> Explanation:
        """Say where an entrant loses its points, from the first so many games that it played.

        By default it reviews as many as half a minute allows. After `load`, pass your own
        `strategies` and `game` again.
        """
        wanted = None if games is None else self._first(games)
        self._require_games()
        rerun = self._rerun(game, strategies)
        return explain(rerun, label, wanted, self._home, progress, execution)

    def _rerun(self, game: Choice, strategies: Entries | None) -> StoredTournament:
        return StoredTournament(self._files, game or self._played, strategies, self._entrants)

    def _first(self, games: int | float | str | None) -> int:
        self._require_games()
        wanted = self.games_played if games is None else games
        return min(text.count("games", wanted, manifests.MAX_GAMES), self.games_played)

    @property
    def _title(self) -> str:
        size = f"{w.players(self.players)}, {self.games_played:,} games"
        settings = command_lines.rule_settings(self.rules)
        if len(changes := ", ".join(settings)) > _LONGEST_CHANGES:
            changes = "changed rules"
        game = f"{self._game.title} with {changes}" if changes else self._game.title
        return f"{game}, {size}, seed {self.seed}"

    @property
    def _warnings(self) -> list[str]:
        return self._notes(self._tally.unfinished, report.whose_unfinished(self))

    @functools.cached_property
    def _document(self) -> document.Document:
        self._require_games()
        setup = self._run.manifest
        mode = {LINEUP: ["--lineup"], MIXED: ["--schedule", MIXED]}.get(setup["schedule"], [])
        named = command_lines.entry_flags(setup, setup["lineup"] or range(len(setup["entrants"])))
        sections, lacks = report.sections(self)
        page = self._page(
            " tournament",
            self._title,
            report.findings(self),
            sections,
            [*named, *mode, *command_lines.objective_flags(setup), "--games", self.games_played],
            0,
        )
        return dataclasses.replace(page, lacks=lacks, warnings=self._warnings)

    def _summaries(self) -> Iterator[tuple[str, bytes]]:
        yield "standings.csv", document.csv_bytes(self.standings)
        for chart in self._document.charts:
            if f"{chart.name}.png" in SUMMARIES:
                yield f"{chart.name}.png", chart.render("png")

    def __repr__(self) -> str:
        shown = ["strategy", "games", "win_rate", "ci_low", "ci_high", "fair_share", "mean_score"]
        if self._tally.is_by_score:
            shown = ["strategy", "games", "mean_score", "score_ci_low", "score_ci_high", "win_rate"]
        table = self.standings[shown].dropna(axis=1, how="all")
        table = table.rename(columns={"games": "games (seats)"})
        return "\n".join([self._title, *self._warnings, table.to_string()])

    def _repr_html_(self) -> str:
        lines = [*self._warnings, *report.findings(self)[:2]]
        return document.snippet(self._title, lines, [report.standings_table(self)])
