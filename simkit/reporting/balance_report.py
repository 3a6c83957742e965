"""The sections of a balance report."""

import re
from collections.abc import Iterator

import pandas as pd

from simkit.analysis.balance import Tables
from simkit.core.study import NUMBER
from simkit.reporting import balance_charts as charts
from simkit.reporting import balance_findings as words
from simkit.reporting.document import Section, Table


def _differences_table(tables: Tables, rows: pd.DataFrame, folded: bool) -> Table:
    first = rows.iloc[0]
    a, b = words.name(tables, first.a), words.name(tables, first.b)
    cells = [
        [
            metric.title,
            words.amount(metric, row.value_a),
            words.amount(metric, row.value_b),
            words.change(metric, row.difference),
            words.bounds(metric, row),
            words.change(metric, row.threshold).lstrip("+"),
            row.verdict,
        ]
        for row in rows.itertuples()
        for metric in [tables._metrics[row.metric]]
    ]
    caption = f"{first.players} {first.skill} players"
    headers = [caption, a, b, "difference", "interval", "matters from", "verdict"]
    return Table(headers, cells, (0, 6), f"All metrics for {b}, {caption}" if folded else "")


def _differences(tables: Tables) -> Section:
    frame = tables.differences
    top = words.top_rows(tables, frame)
    top = top[[not tables._metrics[name].family for name in top.metric]]
    shown = [
        _differences_table(tables, rows, False)
        for _, rows in top.groupby(["b", "players"], sort=False)
    ]
    cells = frame.groupby(["b", "players", "skill"], sort=False)
    text = (
        "Each difference is the first column less the second; for shares and win rates it is in "
        "points. It is real if its interval excludes zero, and it matters if it also "
        f"reaches the threshold. The intervals hold for all {len(frame):,} differences together, "
        "so there is at most a 5% chance that any is called real by luck. Set your own "
        "threshold with --threshold METRIC=SIZE."
    )
    return Section(
        "Every difference",
        text,
        tables=shown[:8] + [_differences_table(tables, rows, True) for _, rows in cells],
    )


def _figures(tables: Tables) -> Section:
    """In place of the differences, where there is only one variant."""
    made = []
    for (players, skill), rows in tables.metrics.groupby(["players", "skill"], sort=False):
        cells = [
            [metric.title, words.amount(metric, row.value), f"{low} to {high}"]
            for row in rows.itertuples()
            for metric in [tables._metrics[row.metric]]
            for low, high in [(words.amount(metric, end) for end in (row.ci_low, row.ci_high))]
        ]
        caption = f"{players} {skill} players"
        folded = "" if skill == tables._top else f"All metrics for {caption}"
        made.append(Table([caption, "value", "95% interval"], cells, folded=folded))
    text = "To compare rules, add --vary KEY=V1,V2, or a second --game."
    return Section("Every figure", text, tables=sorted(made, key=lambda table: bool(table.folded)))


def _readings(tables: Tables) -> Section:
    frame, made = tables.readings, []
    stated = tables.differences.set_index(["b", "players", "skill", "metric"]).difference
    marks = {"yes": "", "no": " ✗", "unclear": " ?"}
    for (b, players, skill), rows in frame.groupby(["b", "players", "skill"], sort=False):
        metrics = [tables._metrics[name] for name in rows.metric.unique()]
        cells = [
            ["as assumed", *(words.change(m, stated[b, players, skill, m.name]) for m in metrics)]
        ]
        for reading, found in rows.groupby("reading", sort=False):
            written = {
                r.metric: words.change(tables._metrics[r.metric], r.difference) + marks[r.agrees]
                for r in found.itertuples()
            }
            cells.append([reading, *(written.get(metric.name, "n/a") for metric in metrics)])
        cells.append(["the finding", *rows.drop_duplicates("metric").finding])
        made.append(Table([f"{players} {skill} players", *(m.title for m in metrics)], cells))
    a, b = (words.name(tables, frame[side].iloc[0]) for side in "ab")
    text = (
        f"The headline differences, {a} less {b}, under other readings of the rulebook. ✗ marks a "
        "reading that gives another finding, and ? one with too few games to tell. Intervals are "
        "in readings.csv."
    )
    return Section("Do the findings survive our assumptions?", text, tables=made)


def _sweep(tables: Tables) -> Iterator[Section]:
    sweep, frame = tables._study.sweep, tables.layouts
    if sweep and len(frame):
        players = frame.players.max()
        measured = set(frame.metric[frame.players == players])
        shown = tables._study.headlines[0], *(extreme.metric for extreme in sweep.extremes)
        spreads = [charts.sweep(tables, name, players) for name in shown if name in measured]
        cards = [
            charts.extremes(tables, count)
            for count in sorted(set(tables.extremes.players), reverse=True)
        ]
        text = (
            f"{sweep.text} The best of many noisy figures flatters, so trust the figures from "
            "fresh deals over those that picked the extremes."
        )
        yield Section(sweep.title, text, spreads + cards)


def _definitions(tables: Tables) -> Section:
    rows: dict[str, list[str]] = {}
    for name in tables.metrics.metric.unique():
        metric, threshold = tables._metrics[name], tables._setup["thresholds"].get(name, "5%")
        if threshold.endswith("%"):
            threshold += " of its value"
        elif metric.unit != NUMBER:
            threshold = f"{100 * float(threshold):g} in 100"
        generic = re.sub(r"\d+", "N", name) if metric.family else name
        rows.setdefault(
            generic, [generic, metric.meaning, "not compared" if metric.gap_of else threshold]
        )
    return Section(
        "What the metrics mean",
        tables=[Table(["metric", "meaning", "matters from"], list(rows.values()), (0, 1, 2))],
    )


def sections(tables: Tables) -> list[Section]:
    measured = [tables._metrics[name] for name in tables.metrics.metric.unique()]
    made = [
        Section(
            words.capital(metric.title), metric.meaning, [charts.by_variant(tables, metric.name)]
        )
        for metric in measured
        if metric.name in tables._study.headlines
    ]
    if len(tables.handicaps):
        made.insert(
            0,
            Section(
                "Speed against strategy", next(words.exchange(tables)), [charts.handicaps(tables)]
            ),
        )
    if len(tables.readings):
        made.append(_readings(tables))
    made += _sweep(tables)
    for family, meaning in {
        m.family: m.meaning for m in measured if m.family not in ("", "seat")
    }.items():
        made.append(Section(f"By {family}", meaning, [charts.family(tables, family)]))
    detail = _differences(tables) if len(tables.differences) else _figures(tables)
    return [*made, detail, _definitions(tables)]
