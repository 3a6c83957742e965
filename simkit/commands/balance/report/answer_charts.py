"""The plots of a study's answers, of its searches, and of its races."""

import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np

from simkit.commands.balance.answers import KINDS, Answers
from simkit.commands.balance.contest import Contest
from simkit.commands.balance.report import findings
from simkit.commands.balance.report import phrases as words
from simkit.commands.balance.report.metric_charts import MARKERS, legend, shown_variants
from simkit.commands.balance.report.scales import Scale, scale
from simkit.commands.balance.tables import StudyTables
from simkit.report.chart import GREY, INK, PALETTE, Axes, Chart, inches, intervals_chart
from simkit.report.wording import short_labels

_PICTURED = 3
_ROWS = 16  # variants that get one each


def _points(own: Scale, variants: Sequence[str]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The values, how far their intervals reach either way, and which are contenders."""
    value, low, high = np.array([own.of(variant) for variant in variants]).T
    return value, np.array([value - low, high - value]), np.isin(variants, own.contest.race.running)


def _by_rule(tables: StudyTables, own: Scale, title: str) -> Chart:
    """Many variants side by side, as a curve if one rule varies."""
    variants, rule = list(own.contest.field), tables.varied[0] if len(tables.varied) == 1 else ""
    labels = short_labels([variant.removeprefix(f"{rule}=") for variant in variants], 28)
    is_long = sum(map(len, labels)) > 40

    def draw(ax: Axes) -> None:
        (value, reach, is_in), places = _points(own, variants), np.arange(len(labels))
        ax.errorbar(places, value, reach, fmt="o-" if rule else "o", c=PALETTE[0], mfc="w", lw=0.8)
        ax.plot(places[is_in], value[is_in], "o", color=PALETTE[0], zorder=3)
        ax.set_xticks(places, labels, rotation=90 if is_long else 0, size=8)
        ax.set(xlabel=f"{rule or 'variant'}; hollow marks are ruled out")
        ax.set_ylabel(textwrap.fill(own.axis, 30), size=9)
        if own.fair is not None:
            ax.axhline(own.fair, color=INK, linestyle="--", linewidth=0.9)

    bottom = 0.6 + is_long * min(inches(labels), 2.3)
    return Chart(own.contest.question, title, draw, (6.0, 2.2), 1.1, bottom)


def answer(answers: Answers, contest: Contest, verdict: str) -> Chart:
    tables, own = answers.tables, scale(answers, contest)
    if len(contest.field) > _ROWS:
        return _by_rule(tables, own, verdict)
    order = list(tables.variants)
    colours = [PALETTE[order.index(v) if len(order) <= len(PALETTE) else 0] for v in contest.field]
    seats = {variant: f", seat {seat}" for variant, seat in own.seats.items()}
    labels = [words.name(tables, variant) + seats.get(variant, "") for variant in contest.field]
    figures = np.array([own.of(variant) for variant in contest.field])
    fair = None if own.fair is None else (own.fair, "fair share")
    axis = f"{own.axis}, with 95% intervals"
    return intervals_chart(
        contest.question, verdict, labels, figures, colours, axis, own.write, fair
    )


def together(charts: Sequence[Chart]) -> Chart:
    """A panel for each answer."""
    height = sum(chart.size[1] + chart.bottom + 0.4 for chart in charts) - charts[-1].bottom

    def draw(ax: Axes) -> None:
        top = height
        ax.set_axis_off()
        for chart in charts:
            top -= 0.4 + chart.size[1]
            part = ax.inset_axes((0, top / height, 1, chart.size[1] / height))
            part.spines[["top", "right"]].set_visible(False)
            part.set_title(textwrap.fill(chart.title, 70), loc="left", size=10)
            chart.draw(part)
            top -= chart.bottom

    margins = max(c.left for c in charts), charts[-1].bottom, max(c.right for c in charts)
    return Chart("answers", "The answers", draw, (5.6, height), *margins)


def curves(answers: Answers, contest: Contest) -> Chart:
    tables, own = answers.tables, scale(answers, contest)
    field, frame, players = contest.field, tables.curves, tables.count
    frame, variants = frame[frame.players == frame.variant.map(field)], shown_variants(tables)
    names = [words.name(tables, variant) for variant in variants]

    def draw(ax: Axes) -> None:
        shown = frame[frame.variant.isin(variants)]
        for (variant, among), rows in shown.groupby(["variant", "among"]):
            figures = rows[["value", "ci_low", "ci_high"]].to_numpy(float).T
            gains = figures / (1 - contest.fair_share(variant))
            value, low, high = (own.fair or 0) + own.factor * gains
            index, line = variants.index(variant), "-" if among == "random" else "--"
            look: Any = {"fmt": MARKERS[index] + line, "color": PALETTE[index], "lw": 1, "ms": 4}
            ax.errorbar(rows.samples, value, (value - low, high - value), **look)
        ax.axhline(own.fair or 0, color=INK, linestyle=":", linewidth=0.9)
        ax.set_xscale("log", base=2)
        ax.set_xticks(budgets := tables.ladders.budgets, map(str, budgets))
        ax.set_xlabel("how much it searches: deals imagined for each move, roughly")
        ax.set_ylabel(textwrap.fill(own.axis, 32), size=9)
        legend(ax, names)

    title = "One searcher among random players (solid), and among weak searchers (dashed)"
    return Chart(f"search_{players}", title, draw, (5.0, 2.8), right=inches(names) + 0.8)


def race(answers: Answers, question: str, players: int) -> Chart:
    """Every value of the swept option, by its last figure."""
    tables, contest = answers.tables, answers.sweeps[question, players]
    assert tables.study.sweep
    option, metric = tables.study.sweep.option, answers.metrics[question]
    values = sorted(contest.field, key=lambda value: contest.signed(value).value)
    own, default = scale(answers, contest), getattr(tables.rules, option)

    def draw(ax: Axes) -> None:
        (value, reach, is_in), places = _points(own, values), np.arange(1, len(values) + 1)
        kinds = [(~is_in, GREY, "ruled out"), (is_in, PALETTE[2], "not ruled out")]
        for chosen, colour, label in kinds:
            given = places[chosen], value[chosen], reach[:, chosen]
            ax.errorbar(*given, fmt=".", color=colour, ms=4, elinewidth=0.3, label=label)
        if default in values:
            place = values.index(default)
            ax.plot(place + 1, value[place], "D", color=PALETTE[0], label="as assumed", zorder=3)
            ax.errorbar(place + 1, value[place], reach[:, [place]], color=PALETTE[0], zorder=3)
        if own.fair is not None:
            ax.axhline(own.fair, color=INK, linestyle="--", linewidth=0.9)
        ax.set_xlabel(f"{option}s in order, with 95% intervals")
        ax.set_ylabel(textwrap.fill(own.axis, 30), size=9)
        ax.legend(fontsize=9, frameon=False)

    title = findings.swept(answers, question, players)
    return Chart(f"{option}s_{metric}_{players}", title, draw, (6.0, 2.4))


def extremes(answers: Answers, players: int) -> Chart:
    tables, frame = answers.tables, answers.extremes
    assert (swept := tables.study.sweep)
    left = {KINDS[q]: len(c.contenders) for (q, n), c in answers.sweeps.items() if n == players}
    kinds = list(frame[frame.players == players].groupby("kind", sort=False))
    step = 2.1 * _PICTURED + 1.2

    def draw(ax: Axes) -> None:
        for line, (kind, rows) in enumerate(kinds):
            metric, heading = tables.defined[rows.metric.iloc[0]], words.capital(kind)
            some = f"any {_PICTURED} of the " if left.get(kind, 0) > _PICTURED else ""
            heading += f": {some}{left[kind]} not ruled out" if kind in left else ""
            ax.text(0, step * line - 0.3, heading, weight="bold", size=9.5)
            for place, (_, row) in enumerate(rows[:_PICTURED].iterrows()):
                swept.draw(ax, row[swept.option], tables.rules, 0, y := step * line + 2.1 * place)
                figure = f"{words.amount(metric, row.value)} ±{words.reach(metric, row)}"
                caption = f"{metric.title.removeprefix('the ')}: {figure}"
                caption += "" if row.contender else ", ruled out"
                ax.text(0, y + 1.12, caption, va="top", size=8)
        ax.set(xlim=(-0.1, 8.1), ylim=(step * len(kinds) - 1.5, -1.1))
        ax.set_axis_off()

    title = f"The leading {swept.option}s with {players} players"
    return Chart(f"extremes_{players}", title, draw, (3.7, 2.4 * len(kinds)), 0.12, 0.05, 0.05)
