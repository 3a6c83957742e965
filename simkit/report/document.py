"""A report's contents, and their rendering as a page, for a terminal, or as CSV."""

import base64
import functools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from simkit._version import __version__
from simkit.core.adapter import GameAdapter
from simkit.core.options import GameRules, guesses_in, rows_of
from simkit.report.chart import Chart


@dataclass(frozen=True)
class TextTable:
    """Cells are finished text. Columns are right-aligned, apart from those in `text_columns`."""

    headers: Sequence[str]
    rows: Sequence[Sequence[str]]
    text_columns: Sequence[int] = (0,)
    folded: str = ""
    """If set, the page shows this caption and opens the table on a click."""
    links: Sequence[str] = ()
    """By row, where its first cell leads."""

    @property
    def is_wide(self) -> bool:
        """Whether a phone must show each row as a paragraph."""
        return len(self.headers) > 3 or len(self.text_columns) > 2

    def print(self, console: Any) -> None:
        from rich import box, table
        from rich.text import Text

        shown = table.Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
        for index, header in enumerate(self.headers):
            is_text = index in self.text_columns
            side: Any = "left" if is_text else "right"
            shown.add_column(Text(header), justify=side, overflow="fold", no_wrap=not is_text)
        for row in self.rows:
            shown.add_row(*map(Text, row))
        console.print(shown)


@dataclass(frozen=True)
class Section:
    title: str
    text: str = ""
    charts: Sequence[Chart] = ()
    tables: Sequence[TextTable] = ()
    command: str = ""


class Answer(NamedTuple):
    question: str
    short: str
    detail: str
    chart: Chart | None = None
    next_step: str = ""
    command: str = ""
    """For that step."""

    def __str__(self) -> str:
        said = self.question, self.short, self.detail, self.next_step, self.command
        return " ".join(filter(None, said))


@dataclass(frozen=True)
class Document:
    title: str
    subtitle: str
    findings: Sequence[str]
    sections: Sequence[Section]
    game: GameAdapter | None = None
    rules: GameRules | None = None
    command: str = ""
    """These three are missing if the run did not record them."""
    warnings: Sequence[str] = ()
    intro: Section = Section("")
    """What a reader needs before the answers."""
    answers: Sequence[Answer] = ()
    picture: Chart | None = None
    """A page shows this after the answers if there are any, and else after the findings."""
    cast: Sequence[tuple[str, str]] = ()
    """The strategies that it speaks of, with what each does."""
    lacks: Sequence[str] = ()
    """Why some analyses are left out."""

    @property
    def lines(self) -> list[str]:
        return [*map(str, self.answers), *self.findings]

    @property
    def charts(self) -> list[Chart]:
        own = (chart for section in self.sections for chart in section.charts)
        first = [*(answer.chart for answer in self.answers), self.picture, *self.intro.charts]
        return [*filter(None, first), *own]

    @property
    def options(self) -> list[tuple[str, str, str, str]]:
        return rows_of(self.rules) if self.rules else []

    @property
    def rules_table(self) -> TextTable:
        return TextTable(
            ["option", "value", "meaning"], [row[:3] for row in self.options], (0, 1, 2)
        )

    @property
    def assumptions(self) -> list[str]:
        guesses = [f"{name} = {value}: {why}" for name, value, _, why in self.options if why]
        return [*guesses, *(self.game.readings if self.game else ())]

    def html(self) -> str:
        return render("report.html", doc=self, version=__version__)


def assumed_line(rules: GameRules) -> str:
    names = guesses_in(rules)
    return f"Assumed, not from the rulebook: {', '.join(names)}." if names else ""


@functools.cache
def _templates() -> Any:
    import jinja2

    loader = jinja2.FileSystemLoader(Path(__file__).with_name("templates"))
    templates = jinja2.Environment(loader=loader, autoescape=True, undefined=jinja2.StrictUndefined)
    templates.filters["base64"] = lambda data: base64.b64encode(data).decode()
    return templates


def render(template: str, **values: object) -> str:
    return str(_templates().get_template(template).render(values))


def snippet(heading: str, lines: Iterable[str], tables: Iterable[TextTable] = ()) -> str:
    """A result as a notebook shows it."""
    return render("snippet.html", heading=heading, lines=lines, tables=tables)


def csv_bytes(frame: pd.DataFrame) -> bytes:
    """A leading apostrophe stops a spreadsheet from running text such as =1+1 as a formula."""

    def guarded(cell: object) -> Any:
        return f"'{cell}" if isinstance(cell, str) and cell.lstrip()[:1] in tuple("=+-@") else cell

    texts = [name for name in frame if not pd.api.types.is_numeric_dtype(frame[name])]
    text: str = frame.assign(**{name: frame[name].map(guarded) for name in texts}).to_csv(
        index=False
    )
    return text.encode("utf-8" if text.isascii() else "utf-8-sig")
