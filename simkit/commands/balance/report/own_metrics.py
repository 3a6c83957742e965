"""Single metrics across the variants: those that a study was asked for, or the game's own."""

from collections.abc import Iterator

from simkit.commands.balance.report import metric_charts
from simkit.commands.balance.report.phrases import amount, capital, reach, under
from simkit.commands.balance.tables import StudyTables
from simkit.report import wording as w
from simkit.report.document import Answer, Section

_LISTED = 6  # variants


def _trend(tables: StudyTables, name: str) -> str:
    """The variants are all compared with the first, so that is all that can be claimed."""
    frame = tables.differences
    rows = frame[(frame.metric == name) & (frame.skill == tables.strongest)]
    rows = rows[rows.players == rows.b.map(tables.field(tables.count))]
    if rows.empty:
        return ""
    real = rows[rows.real]
    ways = ("higher", real[real.difference < 0]), ("lower", real[real.difference > 0])
    said = [
        f"{way} {w.listed([under(tables, b) for b in own.b], 3)}" for way, own in ways if len(own)
    ]
    if not said:
        return "It is not shown to differ."
    return (
        f"It is {', and '.join(said)}{',' * (len(said) > 1)} than {under(tables, rows.a.iloc[0])}."
    )


def _answer(tables: StudyTables, name: str) -> Answer:
    metric, frame, field = tables.defined[name], tables.metrics, tables.field(tables.count)
    asked = f"{capital(metric.title.removeprefix('the '))}:"
    rows = frame[(frame.metric == name) & (frame.players == frame.variant.map(field))]
    if (rows := rows[rows.skill == tables.strongest]).empty:
        return Answer(asked, "It had no value in these games.", metric.meaning)
    shown = rows if len(rows) <= _LISTED else rows.sort_values("value").iloc[[0, -1]]
    parts = [
        amount(metric, row.value) + (f" {under(tables, row.variant)}" if len(field) > 1 else "")
        for row in shown.itertuples()
    ]
    said = w.listed(parts) if len(rows) <= _LISTED else "from {} to {}".format(*parts)
    error = reach(metric, max(shown.itertuples(), key=lambda row: row.ci_high - row.value))
    among = f"That is among {tables.strongest} players, give or take {error}."
    if lacking := [under(tables, v) for v in field if v not in set(rows.variant)]:
        among += f" It has no value {w.listed(lacking)}."
    detail = " ".join(filter(None, (among, _trend(tables, name), metric.meaning)))
    return Answer(asked, f"{said}.", detail, metric_charts.by_variant(tables, name))


def answered(tables: StudyTables) -> list[Answer]:
    return [_answer(tables, name) for name in tables.only]


def sections(tables: StudyTables) -> Iterator[Section]:
    """In a whole study."""
    for name in () if tables.only else tables.metrics.metric.unique():
        if tables.defined[name].is_own or name in tables.study.shown:
            asked, short, detail, chart, *_ = _answer(tables, name)
            text = f"{capital(short)} {detail} To measure only this, add --metric {name}."
            yield Section(asked.removesuffix(":"), text, [chart] if chart else [])
