"""The sections of a balance report."""

import re
from collections.abc import Iterator

import pandas as pd

from simkit.commands.balance import trained_trials
from simkit.commands.balance.answers import KINDS, Answers
from simkit.commands.balance.contest import SKILL
from simkit.commands.balance.ladders import WEAK_SEARCH
from simkit.commands.balance.plan import READING
from simkit.commands.balance.report import answer_charts, findings, own_metrics, verdicts
from simkit.commands.balance.report import metric_charts as charts
from simkit.commands.balance.report import phrases as words
from simkit.commands.balance.report.scales import scale
from simkit.commands.balance.tables import StudyTables
from simkit.core.study import NUMBER
from simkit.report import wording as w
from simkit.report.document import Section, TextTable

_RACES = (
    "All get a first look. Those that are not ruled out then play again, on fresh deals, once or "
    "twice. Each figure is from its last look, so many are rough. The true best is among "
    "those left 95% of the time."
)
_COLUMNS = 4  # variants that get one each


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


def _differences(answers: Answers) -> Section:
    tables, asked = answers.tables, [] if answers.tables.only else [*answers.metrics.values()]
    frame = tables.differences[~tables.differences.metric.isin(asked)]
    top = frame[frame.skill == tables.strongest]
    top = top[[not tables.defined[name].family for name in top.metric]]
    top = top[top.players == top.b.map(tables.field(tables.count))]
    cases = top.groupby(["b", "players"], sort=False)
    shown = [_differences_table(tables, rows, False) for _, rows in cases]
    cells = frame.groupby(["b", "players", "skill"], sort=False)
    text = (
        "Each difference is the first column less the second; for shares and win rates it is in "
        "percentage points. It is real if its interval excludes zero. It matters if all of the "
        "interval is past the threshold, and is small if none of it is. The intervals hold for "
        f"all {len(tables.differences):,} differences together, "
        "so there is at most a 5% chance that any is called real by luck. Set your own "
        "threshold with --threshold METRIC=SIZE."
    )
    every = [_differences_table(tables, rows, True) for _, rows in cells]
    return Section("Other differences", text, tables=shown[:8] + every)


def _figures(tables: StudyTables) -> Section:
    """In place of the differences, where there are none."""
    made, is_alone = [], len(tables.variants) == 1
    cells = tables.metrics.groupby(["variant", "players", "skill"], sort=False)
    for (variant, players, skill), rows in cells:
        lines = [
            [metric.title, words.amount(metric, row.value), f"{low} to {high}"]
            for row in rows.itertuples()
            for metric in [tables.defined[row.metric]]
            for low, high in [(words.amount(metric, end) for end in (row.ci_low, row.ci_high))]
        ]
        caption = f"{players} {skill} players" + f" {words.under(tables, variant)}" * (not is_alone)
        folded = "" if skill == tables.strongest else f"All metrics for {caption}"
        made.append(TextTable([caption, "value", "95% interval"], lines, folded=folded))
    text = "To compare rules, add --vary KEY=V1,V2, or a second --game." * is_alone
    return Section("Every figure", text, tables=sorted(made, key=lambda table: bool(table.folded)))


def _cases(answers: Answers, question: str) -> TextTable:
    """The question's figure, wherever it was measured."""
    tables, cases = answers.tables, answers.cases(question)
    main, rows = cases[0].contest, []
    shown = [v for v in main.field if v in main.ranked[:_COLUMNS]]
    for case in cases:
        own, where = scale(answers, case.contest), verdicts.place(tables, case)
        where = words.capital(where) + (" (the answer above)" if case is cases[0] else "")
        figures = [own.with_error(v) if v in case.contest.ran else w.NONE for v in shown]
        said = [verdicts.outcome(tables, case.contest)] if len(main.field) > 1 else []
        rows.append([where, *figures, *([own.write(own.fair)] if own.fair else []), *said])
    own = scale(answers, main, is_one_case=False)
    headers = [words.capital(own.axis), *(words.name(tables, variant) for variant in shown)]
    headers += ["fair share"] * bool(own.fair) + ["verdict"] * (len(main.field) > 1)
    rows = [row for row in rows if len(row) == len(headers)]
    return TextTable(headers, rows, (0, len(headers) - 1) if len(main.field) > 1 else (0,))


def _skill_tests(answers: Answers) -> str:
    ladders = answers.tables.ladders
    text = (
        "Skill is tested with pairs of a better and a weaker player: one of the first sits among "
        "copies of the second."
    )
    if answers.untuned:
        tests = w.listed([test.among for test in answers.untuned])
        text += (
            f" The answer goes by {tests}, since nobody tuned those for one variant. Its figure is "
            "their average, and a variant is named only if it is clearly ahead in one of them and "
            "behind in none. Strategies that someone wrote may suit one variant, so they are only "
            "shown."
        )
    if ladders.budgets:
        text += (
            " A search is a player that knows only the rules, and tries each move in imagined "
            f"games. A weak searcher imagines about {WEAK_SEARCH} for each move, and the figures "
            "of the better one are averaged over several larger numbers."
        )
    if ladders.trained:
        text += (
            f" For each variant, {trained_trials.PLAYERS} players taught themselves from "
            f"{ladders.decisions:,} decisions each, and the intervals allow for the luck of that."
        )
    return text


def _dependence(answers: Answers) -> Iterator[Section]:
    tables = answers.tables
    for question in answers.questions:
        if not (contest := answers.main(question)):
            continue
        text, charts = "The same figure with other players.", []
        if question == SKILL:
            text = _skill_tests(answers)
            charts = [answer_charts.curves(answers, contest)] if len(tables.curves) else []
        if tables.keys(READING):
            text += " Where the rulebook leaves a gap, other guesses at the rules are tried too."
        yield Section(f"What {question} depends on", text, charts, [_cases(answers, question)])


def _ranking(answers: Answers) -> Iterator[Section]:
    tables, made = answers.tables, []
    for question, each in answers.contests.items() if answers.is_raced else ():
        for players, contest in each.items():
            own = scale(answers, contest)
            rows = [
                [
                    words.name(tables, variant),
                    own.with_error(variant),
                    "no"
                    if variant in contest.race.running
                    else f"at look {contest.ran[variant] + 1}",
                ]
                for variant in contest.ranked
            ]
            caption = f"The {KINDS[question]}" + (
                f" with {players} players" if len(each) > 1 else ""
            )
            made.append(TextTable(["variant", own.axis, "ruled out"], rows, (0, 2), caption))
    if made:
        yield Section("All variants in order", _RACES, tables=made)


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
    made = [*own_metrics.sections(tables), *_roles(tables), *_ranking(answers)]
    made += _dependence(answers)
    for text in findings.exchange(tables):
        made.append(Section("Speed against strategy", text, [charts.handicaps(tables)]))
    made += _sweep(answers)
    families = {m.family: m.meaning for m in measured if m.family not in ("", "seat")}
    for family, meaning in () if tables.only else families.items():
        made.append(Section(f"By {family}", meaning, [charts.family(tables, family)]))
    detail = _differences(answers) if len(tables.differences) else _figures(tables)
    return [*made, detail, _definitions(tables)]
