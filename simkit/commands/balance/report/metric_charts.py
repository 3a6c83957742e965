"""A balance study's plots. A variant has the same colour in all of them."""

import re
from typing import Any

import numpy as np

from simkit.commands.balance.report import phrases as words
from simkit.commands.balance.tables import StudyTables
from simkit.core.study import EDGE, NUMBER, Metric
from simkit.report.chart import GREY, INK, PALETTE, Axes, Chart, inches
from simkit.report.wording import short_labels, shortened
from simkit.runs import manifests
from simkit.stats.estimates import MATTERS

MARKERS = "os^Dv<>P"
_VALUES = ["value", "ci_low", "ci_high"]
_MOST_SERIES = len(PALETTE)


def _scale(metric: Metric) -> int:
    return 1 if metric.unit == NUMBER else 100


def _axis(metric: Metric) -> str:
    unit = {NUMBER: "", EDGE: " (percentage points)"}.get(metric.unit, " (%)")
    return f"{metric.title}{unit}"


def shown_variants(tables: StudyTables) -> list[str]:
    return list(tables.variants)[:_MOST_SERIES]


def legend(ax: Axes, labels: list[str]) -> None:
    """Of the first so many marks and colours."""
    from matplotlib.lines import Line2D

    marks = [Line2D([], [], lw=0, marker=m, color=c) for m, c in zip(MARKERS, PALETTE, strict=True)]
    place: Any = {"loc": "upper left", "bbox_to_anchor": (1, 1)}
    ax.legend(marks[: len(labels)], short_labels(labels), fontsize=9, frameon=False, **place)


def by_variant(tables: StudyTables, name: str) -> Chart:
    """One metric: a row for each player count and skill, with a mark for each variant."""
    metric, frame = tables.defined[name], tables.metrics[tables.metrics.metric == name]
    several = len(tables.counts) > 1
    frame = frame.sort_values("players", kind="stable") if several else frame
    skills = list(frame.skill.unique())
    short = dict(zip(skills, short_labels(skills, 24 if several else 36), strict=True))
    rows = [
        (f"{r.players} players, " if several else "") + short[r.skill] for r in frame.itertuples()
    ]
    order, variants = list(dict.fromkeys(rows)), shown_variants(tables)
    labels = [words.name(tables, variant) for variant in variants]

    def draw(ax: Axes) -> None:
        for index, variant in enumerate(variants):
            chosen = (frame.variant == variant).to_numpy()
            value, low, high = _scale(metric) * frame[_VALUES].to_numpy(float)[chosen].T
            place = np.array([order.index(row) for row in rows])[chosen]
            place = place + 0.7 * ((index + 0.5) / len(variants) - 0.5)
            reach = value - low, high - value
            ax.errorbar(value, place, None, reach, MARKERS[index], color=PALETTE[index])
        if metric.unit == EDGE:
            ax.axvline(0, color=INK, linestyle="--", linewidth=0.9)
        for boundary in range(1, len(order)):
            ax.axhline(boundary - 0.5, color="#e2e2e2", linewidth=0.8, zorder=0)
        ax.set_yticks(range(len(order)), order, parse_math=False)
        fair = "; dashed: fair share" if metric.unit == EDGE else ""
        ax.set(ylim=(len(order) - 0.5, -0.5), xlabel=f"{_axis(metric)}\nwith 95% intervals{fair}")
        legend(ax, labels)

    verdicts = tables.differences.verdict[tables.differences.metric == name]
    title = words.capital(metric.title)
    if len(verdicts):
        big = (verdicts == MATTERS).sum()
        title += f" differs enough to matter in {big} of {len(verdicts)} comparisons"
    height = max(1.6, len(order) * (0.2 + 0.12 * len(variants)))
    return Chart(name, title, draw, (4.2, height), inches(order) + 0.35, 0.8, inches(labels) + 0.8)


def family(tables: StudyTables, name: str) -> Chart:
    """A family of metrics, for the best skill at the largest table."""
    members = [metric for metric in tables.defined.values() if metric.family == name]
    frame = tables.metrics[tables.metrics.skill == tables.strongest]
    first = frame[frame.variant == shown_variants(tables)[0]]
    is_member = frame.metric.isin([m.name for m in members])
    frame = frame[is_member & (frame.players == first.players.max())]
    frame = frame.assign(x=[int(re.findall(r"\d+", metric)[0]) for metric in frame.metric])
    variants = [variant for variant in shown_variants(tables) if variant in set(frame.variant)]
    labels = [words.name(tables, variant) for variant in variants]

    def draw(ax: Axes) -> None:
        for variant in variants:
            rows, index = frame[frame.variant == variant], shown_variants(tables).index(variant)
            value, low, high = _scale(members[0]) * rows[_VALUES].to_numpy(float).T
            reach = value - low, high - value
            ax.errorbar(rows.x, value, reach, fmt=f"{MARKERS[index]}-", color=PALETTE[index], lw=1)
        if members[0].unit == "rate" and manifests.sides_of(tables.setup).is_usual:
            ax.axhline(100 / frame.players.iloc[0], color=INK, linestyle="--", linewidth=0.9)
        ax.set(xticks=frame.x.unique(), xlabel=name)
        ax.set_ylabel(f"{'points' if members[0].unit == NUMBER else '%'}, with 95% intervals")
        legend(ax, labels)

    title = words.capital(name)
    if len(frame):
        peak = frame[frame.variant == variants[0]].sort_values("value").iloc[-1]
        metric = tables.defined[peak.metric]
        title = (
            f"{words.capital(words.under(tables, variants[0]))}, {metric.title} is the highest: "
            f"{words.amount(metric, peak.value)} ({peak.players} {shortened(peak.skill)} players)"
        )
    return Chart(f"by_{name.split()[0]}", title, draw, (5.0, 2.4), right=inches(labels) + 0.8)


def screened(tables: StudyTables, name: str, players: int) -> Chart:
    """How a metric is spread over all values of the swept option."""
    metric, frame = tables.defined[name], tables.layouts
    rows, option = frame[(frame.metric == name) & (frame.players == players)], frame.columns[0]
    noise = _scale(metric) * (rows.ci_high - rows.value).median()

    def draw(ax: Axes) -> None:
        ax.hist(_scale(metric) * rows.value, 30, color=GREY)
        ax.set(xlabel=_axis(metric), ylabel=f"{option}s")

    title = f"The screening with {players} players, which knows each {option} to ±{noise:.1f}"
    return Chart(f"{option}s_{name}_{players}", title, draw, (6.2, 2.0))


def handicaps(tables: StudyTables) -> Chart:
    handicap = tables.study.slowing
    rate = tables.exchange_rate
    players = tables.counts[0]
    assert handicap
    rival = shortened(tables.levels[tables.setup["top_skill"] - 1])
    frame = tables.handicaps[tables.handicaps.amount <= (3 * rate.value if rate else np.inf)]
    skills = sorted(frame.skill.unique(), key=lambda skill: skill != tables.top)

    def draw(ax: Axes) -> None:
        for index, skill in enumerate(skills):
            rows = frame[frame.skill == skill]
            value, low, high = 100 * (rows[_VALUES].to_numpy(float).T + 1 / players)
            reach, style = (value - low, high - value), f"{MARKERS[index]}-"
            ax.errorbar(rows.amount, value, reach, fmt=style, color=PALETTE[index], ms=4)
        ax.axhline(100 / players, color=INK, linestyle="--", linewidth=0.9)
        ax.set_xlabel(f"extra {handicap.what} ({handicap.unit}); dashed: fair share")
        ax.set_ylabel(f"win rate among {rival} (%)", parse_math=False)
        legend(ax, skills)

    title = (
        f"{shortened(tables.top)} is worth {rate.value:.0f} {handicap.unit} against {rival}"
        if rate
        else "No exchange rate was found"
    )
    return Chart("handicaps", title, draw, (5.4, 3.0), right=inches(skills) + 0.8)
