"""What `explain` found."""

import functools
import re
import zlib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import pandas as pd

from simkit.commands.explain.losses import standing_out
from simkit.core import text
from simkit.errors import InputError
from simkit.replay.transcript import Transcript
from simkit.report import document
from simkit.report import wording as w
from simkit.report.chart import GREY, PALETTE, Chart, intervals_chart
from simkit.report.document import Section, TextTable
from simkit.runs import manifests
from simkit.runs.result import REPORT
from simkit.runs.store import PathName, write_file
from simkit.stats.estimates import Interval
from simkit.stats.intervals import require

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_SHOWN = 10  # situations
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


def _points(figure: Any, interval: str = "") -> str:
    """`figure` has a value and its bounds, in that order."""
    value, low, high = (w.significant(x, figure[2] - figure[1]) for x in figure)
    return f"{value} points a game ({interval}{low} to {high})"


class Explanation:
    """What `Result.explain` returns. It prints as its findings.

    Points are a seat's own, less the mean of its table; the report says where that differs.
    """

    def __init__(
        self, found: ReviewedChoices, setup: Mapping[str, Any], home: Path, command: str
    ) -> None:
        self._found, self._setup, self._command = found, setup, command
        self.label, self.games = found.label, found.games
        self.cost, self.ci_low, self.ci_high = found.cost
        self.situations = found.situations
        """The costliest first. `cost` is beyond the average for so many decisions, `total` not."""
        rows = [{"game_id": game["game_id"], **game["review"][0]} for game in found.spotlights]
        dropped = ["cost", "ci_low", "ci_high", "mistake"]
        frame = pd.DataFrame(rows).drop(columns=dropped, errors="ignore")
        self.positions = frame.rename(columns=_POSITIONS)
        """A few of the costliest, in the first situation that stands out, if any does."""
        name = re.sub(r"[^\w.-]+", "-", found.label, flags=re.ASCII)[:40]
        mark = f"-{zlib.crc32(found.label.encode()):08x}" * (name != found.label)
        self._home = home / f"explain-{name}{mark}"

    def replay(self, position: int = 0) -> Transcript:
        """The game of a row of `positions`. Its page opens at that move, with the better one."""
        if not (games := self._found.spotlights):
            raise InputError("No position is shown to be costly, so there is none to replay.")
        return games[text.integer("position", position, 0, len(games) - 1)]

    @property
    def _clear(self) -> pd.DataFrame:
        return standing_out(self.situations, self.cost)

    def _headline(self, label: str) -> str:
        """A row above the first clear one may be costlier, but is not shown to be."""
        place, name = next(iter(self._clear.situation.items()))
        return f"{label} {'most clearly loses' if place else 'loses most'} where {name}"

    def _sentences(self) -> Iterator[str]:
        found, clear = self._found, self._clear
        for row in clear[:1].itertuples():
            yield (
                f"{self._headline(self.label)}: "
                f"{_points(row[3:6], '95% interval ')} beyond its average for so many choices."
            )
            if found.habit:
                yield "Much of that comes from playing {} where {} is better.".format(*found.habit)
            field = clear.situation.str.partition(" = ")[0]
            for other in clear[field != field.iloc[0]][:1].itertuples():
                next_one = "Perhaps as costly is" if other.ci_high > row.ci_low else "Next comes"
                yield (
                    f"{next_one} {other.situation}, with {_points(other[3:6])}. Situations "
                    "overlap, so some of that may be the same moves."
                )
        if clear.empty:
            yield f"No kind of situation is shown to cost {self.label} notably more than others."
        if self.ci_low > 0:
            yield f"In all, its moves lose {_points(found.cost)} against the judge's."
        else:
            yield f"The judge's moves are not shown to be better: they gain {_points(found.cost)}."

    @property
    def _doubts(self) -> list[str]:
        _, low, high = self._found.surplus
        doubt = (
            f"On the real deals, the judge's moves gain {_points(self._found.real_cost)}. So its "
            "imagined deals miss something that the moves so far give away: take this as a hint."
        )
        return [doubt] * (max(low, -high) > abs(self.cost) / 4 + 1e-9)

    @property
    def findings(self) -> list[str]:
        """In plain words."""
        is_usual = manifests.sides_of(self._setup).is_usual
        return [*self._sentences(), *self._doubts, *([] if is_usual else [self._meaning])]

    @property
    def _meaning(self) -> str:
        sides = manifests.sides_of(self._setup)
        if sides.has_outcome:
            return "The game says who wins, so points here are percentage points of win chance."
        whose = "a team's" if sides.has_teams else "a seat's"
        mean = ", less the table's mean" if sides.has_opponents else ""
        return f"Points are {whose} own{mean}."

    @functools.cached_property
    def _chart(self) -> Chart:
        frame, clear = self.situations[:_SHOWN], self._clear
        require(len(frame), "All of its choices were of one kind, so there is nothing to draw.")
        title = f"No situation stands out for {w.shortened(self.label)}"
        if len(clear):
            title = self._headline(w.shortened(self.label))
        width = (frame.ci_high - frame.ci_low).median()
        return intervals_chart(
            "situations",
            title,
            list(frame.situation),
            frame[["cost", "ci_low", "ci_high"]].to_numpy(float),
            [PALETTE[5] if index in clear.index else GREY for index in frame.index],
            "points lost a game beyond its average, with 95% intervals",
            lambda value: w.significant(value, width),
            (0, "its average"),
        )

    def plot(self, ax: "Axes | None" = None) -> "Figure":
        """The costliest situations."""
        return self._chart.figure(ax)

    def _table(self, frame: pd.DataFrame, folded: str = "") -> TextTable:
        width, headers = (frame.ci_high - frame.ci_low).median(), ["beyond average", "95% interval"]
        rows = [
            [name, f"{count:,}", cost, f"{low} to {high}", total]
            for name, count, *figures in frame.itertuples(index=False)
            for cost, low, high, total in [(w.significant(x, width) for x in figures)]
        ]
        return TextTable(["situation", "choices", *headers, "in all"], rows, folded=folded)

    @property
    def _positions(self) -> TextTable:
        places = [name for name in self.positions if name not in _POSITIONS.values()][:-2]
        rows = [
            [
                ", ".join(f"{name.removesuffix('_id')} {row[name]}" for name in places),
                row.played,
                row.best,
                f"{row.cost:.1f} ({row.ci_low:.1f} to {row.ci_high:.1f})",
            ]
            for _, row in self.positions.iterrows()
        ]
        links = [f"position-{index}.html" for index in range(len(rows))]
        return TextTable(
            ["position", "played", "better", "points lost"], rows, (0, 1, 2), links=links
        )

    @property
    def _title(self) -> str:
        return f"Where {self.label} loses points: {self._size}"

    @property
    def _size(self) -> str:
        return f"{self._found.choices:,} choices in {self.games:,} games"

    @property
    def _document(self) -> document.Document:
        game, rules = manifests.game_and_rules(self._setup)
        method = (
            f"At each choice, a judge tried every legal move on deals that fit the view, and "
            f"{self._found.method}. Its pick was then valued on fresh deals. {self._meaning} "
            "A better judge may find more. Situations overlap, and their intervals hold for all "
            "together."
        )
        tables = [self._table(self.situations[:_SHOWN])]
        tables += [self._table(self.situations, "All situations")] * (len(self.situations) > _SHOWN)
        sections = [Section("By situation", method, tables=tables)] * bool(len(self.situations))
        if len(self.positions):
            words = "Each opens in the replay, as that seat saw it. They count from 0."
            sections.append(Section("Costly positions", words, tables=[self._positions]))
        return document.Document(
            f"{game.title}: why {self.label} loses points",
            f"{self._size}, seed {self._setup['seed']}",
            self.findings,
            sections,
            game,
            rules,
            self._command,
            cast=manifests.cast(self._setup),
            picture=self._chart if len(self.situations) else None,
        )

    def report(self, path: PathName | None = None) -> list[Path]:
        """Write the report, a replay of each position and a CSV file into a folder."""
        folder = Path(path or self._home).expanduser()
        files = {REPORT: self._document.html().encode()}
        files["situations.csv"] = document.csv_bytes(self.situations)
        for index, game in enumerate(self._found.spotlights):
            files[f"position-{index}.html"] = game.html().encode()
        return [write_file(folder / name, data) for name, data in files.items()]

    def __repr__(self) -> str:
        return "\n".join([self._title, *self.findings])

    def _repr_html_(self) -> str:
        return document.snippet(self._title, self.findings, [self._table(self.situations[:5])])
