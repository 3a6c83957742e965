"""The page of an impact run."""

import dataclasses
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import pandas as pd

from simkit.commands.impact import charts, findings
from simkit.commands.impact.experiment import MUST_HAVE, TRAP
from simkit.core.text import quoted
from simkit.report import wording as w
from simkit.report.chart import Chart
from simkit.report.document import Document, Section, TextTable
from simkit.runs import command_lines

if TYPE_CHECKING:
    from simkit.commands.impact.result import Impact

_OPEN_ROWS = 40  # of a table that is shown without a click
_METHOD = (
    "One seat is barred from an option, unless it has no other, and plays the same deals again. "
    "An option is too strong (must have) if the wins that it so loses in 100 games are surely "
    "over {margin:g}, a trap if the seat surely gains over 1, dead (never taken) if it is taken "
    "under 1% of the times that it is on offer, and else ordinary if it is surely under "
    "{margin:g}. The 95% intervals hold for all options together."
)


def _axis(result: "Impact") -> str:
    return f"{'wins' if result._has_winners else 'better scores'} lost without it, in 100 games"


def _sorted_chart(name: str, result: "Impact", rows: pd.DataFrame, start: str = "") -> list[Chart]:
    if not len(rows.dropna(subset="ban_cost")):
        return []
    strong, traps = (list(rows.option[rows.verdict == verdict]) for verdict in (MUST_HAVE, TRAP))
    if strong:
        title = f"a seat cannot afford to go without {w.listed(strong, 3).replace(' and ', ' or ')}"
    elif traps:
        title = f"a seat does better without {w.listed(traps[::-1], 3)}"
    else:
        title = "no option is shown to be too strong, or a trap"
    title = start + title if start else title[0].upper() + title[1:]
    return [charts.options(name, title, rows, result.margin, _axis(result))]


def _verdict(row: Any) -> str:
    first, second = getattr(row, "first_verdict", ""), getattr(row, "second_verdict", "")
    if first and first != row.verdict:
        return f"{row.verdict} (the weaker player: {first})"
    return (
        f"{row.verdict} (the stronger player: {second})"
        if second not in ("", first)
        else row.verdict
    )


def _table(rows: pd.DataFrame, question: str, is_open: bool) -> TextTable:
    cells = [
        [
            row.option,
            _verdict(row),
            w.number(100 * row.ban_cost),
            f"{w.number(100 * row.ci_low)} to {w.number(100 * row.ci_high)}"
            if row.games
            else w.NONE,
            f"{row.offered:.2g}" if row.offered < 10 else w.number(row.offered, 0),
            w.percent(row.taken),
            f"{row.games:,}",
        ]
        for row in rows.itertuples()
    ]
    headers = [
        question,
        "verdict",
        "wins lost in 100",
        "interval",
        "offers a game",
        "taken",
        "games",
    ]
    caption = f"The {len(rows)} option{'s' if len(rows) > 1 else ''} at '{question}'"
    return TextTable(headers, cells, (0, 1), "" if is_open and len(rows) <= _OPEN_ROWS else caption)


def _cost(result: "Impact", rows: pd.DataFrame) -> Iterator[Section]:
    cost = result._found["cost"]
    if cost and len(priced := rows[rows.option.isin(cost["of"])].dropna(subset="ban_cost")):
        column, top = cost["column"].replace("_", " "), priced.iloc[0]
        title = f"No card is shown to be missed, whatever its {column}"
        if top.ci_low > 0:
            how = "among those " if (priced.ci_high.iloc[1:] >= top.ci_low).any() else ""
            title = (
                f"{top.option}, with {column} {cost['of'][top.option]:g}, is {how}missed the most"
            )
        names = column, _axis(result)
        text = (
            f"A card's worth is what its ban costs. One that stands far above others of its "
            f"{column} gives too much for it. One that has a good substitute is near zero, however "
            "good it is."
        )
        chart = charts.against_cost(title, rows, cost["of"], names, result.margin)
        yield Section(f"Worth against {column}", text, [chart])


def _proof(result: "Impact") -> Iterator[Section]:
    if len(result.proof):
        flags = " ".join(f"--set {quoted(f'{k}={v}')}" for k, v in result.changes.items())
        text = f"The bans again, on fresh deals. To try the changes in any command, add: {flags}"
        chart = _sorted_chart("proof", result, result.proof, "After the changes, ")
        yield Section(
            "After the changes", text, chart, [_table(result.proof, result.question, False)]
        )


def _dealt(result: "Impact") -> Iterator[Section]:
    if not len(cards := result.dealt.dropna(subset="ci_low")):
        return
    scale, unit = (100, "wins gained in 100 games") if result._has_winners else (1, "points gained")
    good, bad = cards[cards.ci_low > 0], cards[cards.ci_high < 0]
    said = [f"{good.card.iloc[0]} helps"] if len(good) else []
    said += [f"{bad.card.iloc[-1]} hurts"] if len(bad) else []
    title = f"In a first hand, {w.listed(said) or 'no card is shown to help or to hurt'}"
    cells = [
        [r.card, *(w.number(scale * x, 2) for x in (r.gain, r.ci_low, r.ci_high)), f"{r.dealt:.2g}"]
        for r in cards.itertuples()
    ]
    table = TextTable(["card", "gain", "from", "to", "copies a hand"], cells, folded="Every card")
    text = (
        "What a seat gains for each copy in its first hand, against the cards that it would have "
        "had instead. The shuffle makes that a fair test. The 95% intervals hold for all together."
    )
    yield Section("Being dealt a card", text, [charts.dealt(title, cards, scale, unit)], [table])


def page(result: "Impact") -> Document:
    setup, rows = result._run.manifest, result.options
    chief = rows[rows.question == result.question]
    tables = [
        _table(own, name, name == result.question)
        for name, own in rows.groupby("question", sort=False)
    ]
    every = Section("Every option", _METHOD.format(margin=100 * result.margin), tables=tables)
    flags = [
        word
        for key in ("games", "adjust", "question")
        if setup[key]
        for word in (f"--{key}", setup[key])
    ]
    flags += [word for card in setup["keep"] or () for word in ("--keep", card)]
    named = command_lines.entry_flags(setup, range(setup["is_named"]))
    played = setup["progress"]["games_done"]
    made = result._page(
        f": the impact of {findings.subject(result)}",
        f"{w.players(setup['players'])}, {played:,} games, seed {result.seed}",
        findings.facts(result),
        [*_cost(result, chief), every, *_proof(result), *_dealt(result)],
        [*named, "--margin", f"{result.margin:g}", *flags],
        result._found["cut"] + int(result._rows.cut.sum()),
    )
    return dataclasses.replace(
        made,
        answers=list(findings.answers(result)),
        picture=next(iter(_sorted_chart("options", result, chief)), None),
        warnings=[*made.warnings, *findings.warnings(result)],
        cast=[(result.player, said) for said in [result._found["summary"]] if said],
    )
