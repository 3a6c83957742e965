"""An explanation in words, tables and a plot."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import pandas as pd

from simkit.commands.explain.losses import standing_out
from simkit.report import wording as w
from simkit.report.chart import GREY, PALETTE, Chart, intervals_chart
from simkit.report.document import Document, Section, TextTable
from simkit.runs import manifests
from simkit.stats.intervals import require

if TYPE_CHECKING:
    from simkit.commands.explain.result import Explanation
_SHOWN = 10  # situations


def _clear(result: "Explanation") -> pd.DataFrame:
    return standing_out(result.situations, result.cost)


def _headline(result: "Explanation", label: str) -> str:
    """A row above the first clear one may be costlier, but is not shown to be."""
    place, words = next(iter(_clear(result).words.items()))
    return f"{label} {'most clearly loses' if place else 'loses most'} when {words}"


def _sentences(result: "Explanation") -> Iterator[str]:
    found, clear = result._found, _clear(result)
    for row in clear[:1].itertuples():
        cost = _points(row[3:6], "95% interval ")
        yield f"{_headline(result, result.label)}. That costs it {cost} beyond its usual losses."
        if found.habit:
            yield 'Much of that comes from choosing "{}" where "{}" is better.'.format(*found.habit)
        field = clear.situation.str.partition(" = ")[0]
        for other in clear[field != field.iloc[0]][:1].itertuples():
            next_one = "It may lose as much" if other.ci_high > row.ci_low else "It also loses"
            yield (
                f"{next_one} when {other.words}: {_points(other[3:6])}. Some of those may be "
                "the same moves."
            )
    if clear.empty:
        yield f"No kind of situation is shown to cost {result.label} notably more than others."
    if result.ci_low > 0:
        yield f"In all, better moves would gain it {_points(found.cost)}."
    else:
        yield f"No better moves are shown: the best that were found gain {_points(found.cost)}."


def _doubts(result: "Explanation") -> list[str]:
    _, low, high = result._found.surplus
    doubt = (
        f"On the real deals, the same moves gain {_points(result._found.real_cost)}. So the deals "
        "that were imagined miss something that earlier moves give away: take this as a hint."
    )
    return [doubt] if max(low, -high) > abs(result.cost) / 4 + 1e-9 else []


def findings(result: "Explanation") -> list[str]:
    is_usual = manifests.sides_of(result._setup).is_usual
    meaning = [] if is_usual else [_meaning(result)]
    return [*_sentences(result), *_doubts(result), *meaning]


def _meaning(result: "Explanation") -> str:
    sides = manifests.sides_of(result._setup)
    if sides.has_outcome:
        return "The game says who wins, so points here are percentage points of win chance."
    whose = "a team's" if sides.has_teams else "a seat's"
    mean = ", less the table's mean" if sides.has_opponents else ""
    return f"Points are {whose} own{mean}."


def chart(result: "Explanation") -> Chart:
    frame, clear = result.situations[:_SHOWN], _clear(result)
    require(len(frame), "All of its choices were of one kind, so there is nothing to draw.")
    heading = f"No situation stands out for {w.shortened(result.label)}"
    if len(clear):
        heading = _headline(result, w.shortened(result.label))
    width = (frame.ci_high - frame.ci_low).median()
    return intervals_chart(
        "situations",
        heading,
        list(frame.words),
        frame[["cost", "ci_low", "ci_high"]].to_numpy(float),
        [PALETTE[5] if index in clear.index else GREY for index in frame.index],
        "points a game beyond its usual losses, with 95% intervals",
        lambda value: w.significant(value, width),
        (0, "usual"),
    )


def table(result: "Explanation", frame: pd.DataFrame, folded: str = "") -> TextTable:
    width, headers = (frame.ci_high - frame.ci_low).median(), ["beyond the usual", "95% interval"]
    rows = [
        [words, f"{count:,}", cost, f"{low} to {high}", total, name]
        for name, count, *figures, words in frame.itertuples(index=False)
        for cost, low, high, total in [(w.significant(x, width) for x in figures)]
    ]
    return TextTable(["when", "choices", *headers, "in all", "in code"], rows, (0, 5), folded)


def _positions(result: "Explanation") -> TextTable:
    figures = "cost", "ci_low", "ci_high", "played", "best"
    places = [name for name in result.positions if name not in figures]
    rows = [
        [
            ", ".join(f"{name.removesuffix('_id')} {row[name]}" for name in places),
            row.played,
            row.best,
            f"{row.cost:.1f} ({row.ci_low:.1f} to {row.ci_high:.1f})",
        ]
        for _, row in result.positions.iterrows()
    ]
    links = [f"position-{index}.html" for index in range(len(rows))]
    return TextTable(["position", "played", "better", "points lost"], rows, (0, 1, 2), links=links)


def title(result: "Explanation") -> str:
    return f"Where {result.label} loses points: {_size(result)}"


def _size(result: "Explanation") -> str:
    return f"{result._found.choices:,} choices in {result.games:,} games"


def page(result: "Explanation") -> Document:
    game, rules = manifests.game_and_rules(result._setup)
    method = (
        "At each choice, a judge who knew only what the player knew tried every legal move on "
        "imagined deals, and "
        f"{result._found.method}. Its pick was then valued on fresh deals. {_meaning(result)} "
        "Its usual losses are what so many of its choices lose on average. "
        "A better judge may find more. Situations overlap, and their intervals hold for all "
        "together."
    )
    tables = [table(result, result.situations[:_SHOWN])]
    if len(result.situations) > _SHOWN:
        tables.append(table(result, result.situations, "All situations"))
    sections = [Section("By situation", method, tables=tables)] if len(result.situations) else []
    if len(result.positions):
        words = "Each opens in the replay, as that seat saw it. They count from 0."
        sections.append(Section("Costly positions", words, tables=[_positions(result)]))
    return Document(
        f"{game.title}: why {result.label} loses points",
        f"{_size(result)}, seed {result._setup['seed']}",
        findings(result),
        sections,
        game,
        rules,
        result._command,
        cast=manifests.cast(result._setup),
        picture=chart(result) if len(result.situations) else None,
    )


def _points(figure: Sequence[float], interval: str = "") -> str:
    """`figure` has a value and its bounds, in that order."""
    value, low, high = (w.significant(x, figure[2] - figure[1]) for x in figure)
    return f"{value} points a game ({interval}{low} to {high})"
