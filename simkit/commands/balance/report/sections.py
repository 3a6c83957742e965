"""The sections of a balance report."""

import re
from collections.abc import Iterator

import pandas as pd

from simkit.commands.balance import trained_trials
from simkit.commands.balance.answers import KINDS, Answers
from simkit.commands.balance.contest import METRICS, SKILL, Contest
from simkit.commands.balance.ladders import WEAK_SEARCH
from simkit.commands.balance.report import answer_charts, findings
from simkit.commands.balance.report import metric_charts as charts
from simkit.commands.balance.report import phrases as words
from simkit.commands.balance.tables import StudyTables
from simkit.core.study import NUMBER
from simkit.report import wording as w
from simkit.report.document import Section, TextTable

_RACES = (
    "After a first look at all, further heats on fresh deals go to those still in the running. "
    "Each figure is from its last heat. The true best is among those left at least 95% of the time."
)


def _differences_table(tables: StudyTables, rows: pd.DataFrame, folded: bool) -> TextTable:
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
        for metric in [tables.defined[row.metric]]
    ]
    caption = f"{first.players} {first.skill} players"
    headers = [caption, a, b, "first less second", "interval", "matters from", "verdict"]
    return TextTable(headers, cells, (0, 6), f"All metrics for {b}, {caption}" if folded else "")


def _differences(tables: StudyTables) -> Section:
    frame = tables.differences
    top = frame[frame.skill == tables.strongest]
    top = top[[not tables.defined[name].family for name in top.metric]]
    cases = top.groupby(["b", "players"], sort=False)
    shown = [_differences_table(tables, rows, False) for _, rows in cases]
    cells = frame.groupby(["b", "players", "skill"], sort=False)
    text = (
        "Each difference is the first column less the second; for shares and win rates it is in "
        "percentage points. It is real if its interval excludes zero. It matters if all of the "
        "interval is past the threshold, and is small if none of it is. The intervals hold for "
        f"all {len(frame):,} differences together, "
        "so there is at most a 5% chance that any is called real by luck. Set your own "
        "threshold with --threshold METRIC=SIZE."
    )
    every = [_differences_table(tables, rows, True) for _, rows in cells]
    return Section("Every difference", text, tables=shown[:8] + every)


def _figures(tables: StudyTables) -> Section:
    """In place of the differences, where there is only one variant."""
    made = []
    for (players, skill), rows in tables.metrics.groupby(["players", "skill"], sort=False):
        cells = [
            [metric.title, words.amount(metric, row.value), f"{low} to {high}"]
            for row in rows.itertuples()
            for metric in [tables.defined[row.metric]]
            for low, high in [(words.amount(metric, end) for end in (row.ci_low, row.ci_high))]
        ]
        caption = f"{players} {skill} players"
        folded = "" if skill == tables.strongest else f"All metrics for {caption}"
        made.append(TextTable([caption, "value", "95% interval"], cells, folded=folded))
    text = "To compare rules, add --vary KEY=V1,V2, or a second --game."
    return Section("Every figure", text, tables=sorted(made, key=lambda table: bool(table.folded)))


def _readings(tables: StudyTables) -> Section:
    frame, made = tables.readings, []
    stated = tables.differences.set_index(["b", "players", "skill", "metric"]).difference
    marks = {"yes": "", "no": " ✗", "unclear": " ?"}
    for (b, players, skill), rows in frame.groupby(["b", "players", "skill"], sort=False):
        metrics = [tables.defined[name] for name in rows.metric.unique()]
        cells = [
            ["as assumed", *(words.change(m, stated[b, players, skill, m.name]) for m in metrics)]
        ]
        for reading, found in rows.groupby("reading", sort=False):
            written = {
                r.metric: words.change(tables.defined[r.metric], r.difference) + marks[r.agrees]
                for r in found.itertuples()
            }
            cells.append([reading, *(written.get(metric.name, "n/a") for metric in metrics)])
        cells.append(["the finding", *rows.drop_duplicates("metric").finding])
        made.append(TextTable([f"{players} {skill} players", *(m.title for m in metrics)], cells))
    a, b = (words.name(tables, frame[side].iloc[0]) for side in "ab")
    text = (
        f"The headline differences, {a} less {b}, among {tables.top} players under other "
        "readings. ✗ marks one that gives another finding, and ? one with too few games to tell. "
        "Intervals are in readings.csv."
    )
    return Section("Do the findings survive our assumptions?", text, tables=made)


def _skill(answers: Answers) -> Iterator[Section]:
    tables, ladders, made = answers.tables, answers.tables.ladders, []
    for players, contest in answers.contests[SKILL].items():
        alone = answers.by_ladder(players)
        rows = [
            [words.name(tables, variant), *(_gain(each, variant) for each in alone)]
            for variant in contest.field
        ]
        size = f"{players} players" if len(set(contest.field.values())) == 1 else ""
        made.append(TextTable([size, *(each.measures[0].among for each in alone)], rows))
    text = (
        "One better player sits among weaker ones. Its gain is how far it gets from a fair share "
        "of the games towards winning them all, so that tables of any size can be compared. A "
        "variant is ruled out only by one that is surely ahead on one ladder and level on all."
    )
    if ladders.budgets:
        text += (
            " The search knows only the rules. Its figures are means over the budgets, and a weak "
            f"searcher is {ladders.label(WEAK_SEARCH)}."
        )
    if ladders.trained:
        text += (
            f" For each variant, {trained_trials.PLAYERS} players taught themselves from "
            f"{ladders.decisions:,} decisions each, and the intervals allow for the luck of that."
        )
    counts = list(answers.contests[SKILL]) if len(tables.curves) else []
    if made:
        curves = [answer_charts.curves(tables, n, answers.contests[SKILL][n]) for n in counts]
        yield Section("Skill", text, curves, made)


def _gain(contest: Contest, variant: str) -> str:
    value, _, high = contest.signed(variant)
    return f"{w.percent(value)} ±{100 * (high - value):.1f}"


def _ranking(answers: Answers) -> Iterator[Section]:
    tables, made = answers.tables, []
    for question, each in answers.contests.items() if answers.is_raced else ():
        metric = tables.defined[METRICS[question]]
        for players, contest in each.items():
            rows = [
                [
                    words.name(tables, variant),
                    words.amount(metric, figure.value),
                    words.bounds(metric, figure),
                    "still in"
                    if variant in contest.race.running
                    else f"out in heat {contest.ran[variant] + 1}",
                ]
                for variant in contest.ranked
                for figure in [contest.signed(variant)]
            ]
            caption = f"The {KINDS[question]}" + (
                f" with {players} players" if len(each) > 1 else ""
            )
            headers = ["variant", "figure", "95% interval", "race"]
            made.append(TextTable(headers, rows, (0, 3), caption))
    if made:
        yield Section("The races", _RACES, tables=made)


def _sweep(answers: Answers) -> Iterator[Section]:
    if (sweep := answers.tables.study.sweep) and answers.sweeps:
        most = max(players for _, players in answers.sweeps)
        races = [answer_charts.race(answers, q, n) for q, n in answers.sweeps if n == most]
        counts = sorted(set(answers.extremes.players), reverse=True)
        cards = [answer_charts.extremes(answers, count) for count in counts]
        racing = _RACES if answers.can_race else ""
        text = f"{sweep.text} All are played by {answers.tables.top}. {racing}"
        yield Section(sweep.title, text, races + cards)


def _roles(tables: StudyTables) -> Iterator[Section]:
    made, frame = [], tables.roles[tables.roles.skill == tables.strongest]
    for (variant, players), rows in frame.groupby(["variant", "players"], sort=False):
        caption = f"{words.name(tables, variant)}, {players} players"
        cells = [
            [r.role, r.against or "all", w.percent(r.value), w.percent_range(r.ci_low, r.ci_high)]
            for r in rows.itertuples()
        ]
        overall = [row for row, against in zip(cells, rows.against, strict=True) if not against]
        headers = [caption, "against", "win rate", "95% interval"]
        made.append(TextTable(headers, overall, (0, 1)))
        if len(overall) < len(cells):
            made.append(TextTable(headers, cells, (0, 1), f"Each role against each, {caption}"))
    if made:
        text = f"How often a seat wins in each role, among {tables.strongest} players."
        yield Section("Roles", f"{text} The other levels are in roles.csv.", tables=made)


def _definitions(tables: StudyTables) -> Section:
    rows: dict[str, list[str]] = {}
    for name in tables.metrics.metric.unique():
        metric, threshold = tables.defined[name], tables.threshold(name)
        if threshold.endswith("%"):
            threshold += " of its value"
        elif metric.unit != NUMBER:
            threshold = f"{100 * float(threshold):g} in 100"
        generic = re.sub(r"\d+", "N", name) if metric.family else name
        rows.setdefault(
            generic, [generic, metric.meaning, "not compared" if metric.gap_of else threshold]
        )
    table = TextTable(["metric", "meaning", "matters from"], list(rows.values()), (0, 1, 2))
    return Section("What the metrics mean", tables=[table])


def sections(answers: Answers) -> list[Section]:
    tables = answers.tables
    measured = [tables.defined[name] for name in tables.metrics.metric.unique()]
    made = [*_roles(tables), *_ranking(answers), *_skill(answers)]
    for metric in (metric for metric in measured if metric.name in tables.study.headlines):
        chart = charts.by_variant(tables, metric.name)
        made.append(Section(words.capital(metric.title), metric.meaning, [chart]))
    for text in findings.exchange(tables):
        made.append(Section("Speed against strategy", text, [charts.handicaps(tables)]))
    if len(tables.readings):
        made.append(_readings(tables))
    made += _sweep(answers)
    families = {m.family: m.meaning for m in measured if m.family not in ("", "seat")}
    for family, meaning in families.items():
        made.append(Section(f"By {family}", meaning, [charts.family(tables, family)]))
    detail = _differences(tables) if len(tables.differences) else _figures(tables)
    return [*made, detail, _definitions(tables)]
