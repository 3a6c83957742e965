"""A balance study's plots. A variant has the same colour in all of them."""

import re
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from simkit.analysis.balance import PODIUM, Tables
from simkit.analysis.metrics import MATTERS
from simkit.core.study import EDGE, NUMBER, Metric
from simkit.reporting import balance_findings as words
from simkit.reporting.chart import INK, PALETTE, Chart, inches
from simkit.reporting.wording import shortened

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MARKERS = "os^Dv<>P"
_VALUES = ["value", "ci_low", "ci_high"]
_MOST_SERIES = len(PALETTE)


def _scale(metric: Metric) -> int:
    return 1 if metric.unit == NUMBER else 100


def _axis(metric: Metric) -> str:
    unit = {NUMBER: "", EDGE: " (points of win rate)"}.get(metric.unit, " (%)")
    return f"{metric.title}{unit}"


def _variants(tables: Tables) -> list[str]:
    return [variant["label"] for variant in tables._setup["variants"]][:_MOST_SERIES]


def _legend(ax: "Axes", labels: list[str]) -> None:
    handles = ax.containers[: len(labels)]
    legend = ax.legend(
        handles,
        map(shortened, labels),
        fontsize=9,
        frameon=False,
        loc="upper left",
        bbox_to_anchor=(1, 1),
    )
    for text in legend.get_texts():
        text.set_parse_math(False)


def by_variant(tables: Tables, name: str) -> Chart:
    """One metric: a row for each player count and skill, with a mark for each variant."""
    metric, frame = tables._metrics[name], tables.metrics[tables.metrics.metric == name]
    several = len(tables._setup["player_counts"]) > 1
    frame = frame.sort_values("players", kind="stable") if several else frame
    rows = [
        f"{r.players} players, {shortened(r.skill, 24)}" if several else shortened(r.skill)
        for r in frame.itertuples()
    ]
    order, variants = list(dict.fromkeys(rows)), _variants(tables)
    labels = [words.name(tables, variant) for variant in variants]

    def draw(ax: "Axes") -> None:
        for index, variant in enumerate(variants):
            chosen = (frame.variant == variant).to_numpy()
            value, low, high = _scale(metric) * frame[_VALUES].to_numpy(float)[chosen].T
            place = np.array([order.index(row) for row in rows])[chosen]
            place = place + 0.7 * ((index + 0.5) / len(variants) - 0.5)
            ax.errorbar(
                value,
                place,
                None,
                (value - low, high - value),
                _MARKERS[index],
                color=PALETTE[index],
            )
        if metric.unit == EDGE:
            ax.axvline(0, color=INK, linestyle="--", linewidth=0.9)
        for boundary in range(1, len(order)):
            ax.axhline(boundary - 0.5, color="#e2e2e2", linewidth=0.8, zorder=0)
        ax.set_yticks(range(len(order)), order, parse_math=False)
        fair = "; dashed: fair share" if metric.unit == EDGE else ""
        ax.set(ylim=(len(order) - 0.5, -0.5), xlabel=f"{_axis(metric)}\nwith 95% intervals{fair}")
        _legend(ax, labels)

    verdicts = tables.differences.verdict[tables.differences.metric == name]
    title = words.capital(metric.title)
    if len(verdicts):
        big = (verdicts == MATTERS).sum()
        title += f" differs enough to matter in {big} of {len(verdicts)} comparisons"
    height = max(1.6, len(order) * (0.2 + 0.12 * len(variants)))
    return Chart(name, title, draw, (4.2, height), inches(order) + 0.35, 0.8, inches(labels) + 0.8)


def family(tables: Tables, name: str) -> Chart:
    """A family of metrics, for the best skill at the largest table."""
    members = [metric for metric in tables._metrics.values() if metric.family == name]
    frame = words.top_rows(tables, tables.metrics)
    first = frame[frame.variant == _variants(tables)[0]]
    frame = frame[
        frame.metric.isin([m.name for m in members]) & (frame.players == first.players.max())
    ]
    frame = frame.assign(x=[int(re.findall(r"\d+", metric)[0]) for metric in frame.metric])
    variants = [variant for variant in _variants(tables) if variant in set(frame.variant)]
    labels = [words.name(tables, variant) for variant in variants]

    def draw(ax: "Axes") -> None:
        for variant in variants:
            rows, index = frame[frame.variant == variant], _variants(tables).index(variant)
            value, low, high = _scale(members[0]) * rows[_VALUES].to_numpy(float).T
            ax.errorbar(
                rows.x,
                value,
                (value - low, high - value),
                fmt=f"{_MARKERS[index]}-",
                color=PALETTE[index],
                lw=1,
            )
        if members[0].unit == "rate":
            ax.axhline(100 / frame.players.iloc[0], color=INK, linestyle="--", linewidth=0.9)
        ax.set(xticks=frame.x.unique(), xlabel=name)
        ax.set_ylabel(f"{'points' if members[0].unit == NUMBER else '%'}, with 95% intervals")
        _legend(ax, labels)

    title = words.capital(name)
    if len(frame):
        peak = frame[frame.variant == variants[0]].sort_values("value").iloc[-1]
        metric = tables._metrics[peak.metric]
        title = (
            f"In {labels[0]}, {metric.title} is the highest: {words.amount(metric, peak.value)} "
            f"({peak.players} {shortened(peak.skill)} players)"
        )
    return Chart(f"by_{name.split()[0]}", title, draw, (5.0, 2.4), right=inches(labels) + 0.8)


def sweep(tables: Tables, name: str, players: int) -> Chart:
    """Where the first variant falls among all values of the swept option."""
    assert tables._study.sweep
    metric, option = tables._metrics[name], tables._study.sweep.option

    def rows(frame: pd.DataFrame) -> pd.DataFrame:
        return frame[
            (frame.metric == name) & (frame.players == players) & (frame.skill == tables._top)
        ]

    swept, own = rows(tables.layouts), rows(tables.metrics).iloc[0]
    label, noise = words.name(tables, own.variant), (swept.ci_high - swept.value).median()
    twin = swept[swept[option] == tables._setup["variants"][0]["rules"][option]]
    if metric.gap_of and len(twin):  # noise inflates a gap, so compare equally noisy ones
        own = twin.iloc[0]

    def draw(ax: "Axes") -> None:
        scale = _scale(metric)
        ax.hist(scale * swept.value, 30, color="#bbbbbb")
        ax.axvspan(scale * own.ci_low, scale * own.ci_high, color=PALETTE[0], alpha=0.25, lw=0)
        ax.axvline(scale * own.value, color=PALETTE[0], label=f"{label}, with 95% interval")
        ax.set_xlabel(f"{_axis(metric)}; each {option} is known to about ±{scale * noise:.1f}")
        ax.set(ylabel=f"{option}s", ylim=(0, 1.2 * ax.get_ylim()[1]))
        ax.legend(fontsize=9, framealpha=1, edgecolor="white")

    title = (
        f"With {players} players, {metric.title} is higher in {label} than in "
        f"{(swept.value < own.value).mean():.0%} of the {len(swept)} {option}s"
    )
    return Chart(f"{option}s_{name}_{players}", title, draw, (6.2, 2.0))


def extremes(tables: Tables, players: int) -> Chart:
    swept = tables._study.sweep
    assert swept
    kinds = list(tables.extremes[tables.extremes.players == players].groupby("kind", sort=False))

    def draw(ax: "Axes") -> None:
        for line, (kind, rows) in enumerate(kinds):
            metric, y = tables._metrics[rows.metric.iloc[0]], 3.3 * line
            ax.text(
                0, y - 0.25, f"{words.capital(kind)}, by {metric.title}", weight="bold", size=9.5
            )
            for place, (_, row) in enumerate(rows.iterrows()):
                swept.draw(ax, row[swept.option], tables.rules, 8.7 * place, y)
                fresh = (
                    f"fresh deals: {words.amount(metric, row.value)} ({words.bounds(metric, row)})"
                )
                caption = (
                    f"{row[swept.option]}, screened: {words.amount(metric, row.screened)}\n{fresh}"
                )
                ax.text(8.7 * place, y + 1.15, caption, va="top", size=8)
        ax.set(xlim=(-0.1, 8.7 * PODIUM), ylim=(3.3 * len(kinds) - 1, -0.9))
        ax.set_axis_off()

    title = (
        f"The most extreme {swept.option}s with {players} players, measured again on fresh deals"
    )
    return Chart(f"extremes_{players}", title, draw, (8.0, 1.15 * len(kinds)), 0.12, 0.05, 0.05)


def handicaps(tables: Tables) -> Chart:
    handicap, rate, players = (
        tables._study.handicap,
        tables.exchange_rate,
        tables._setup["player_counts"][0],
    )
    assert handicap
    rival = shortened(tables._setup["entrants"][tables._setup["top_skill"] - 1]["label"])
    frame = tables.handicaps[tables.handicaps.amount <= (3 * rate.value if rate else np.inf)]
    skills = sorted(frame.skill.unique(), key=lambda skill: skill != tables._top)

    def draw(ax: "Axes") -> None:
        for index, skill in enumerate(skills):
            rows = frame[frame.skill == skill]
            value, low, high = 100 * (rows[_VALUES].to_numpy(float).T + 1 / players)
            ax.errorbar(
                rows.amount,
                value,
                (value - low, high - value),
                fmt=f"{_MARKERS[index]}-",
                color=PALETTE[index],
                ms=4,
            )
        ax.axhline(100 / players, color=INK, linestyle="--", linewidth=0.9)
        ax.set_xlabel(f"extra {handicap.what} ({handicap.unit}); dashed: fair share")
        ax.set_ylabel(f"win rate among {rival} (%)", parse_math=False)
        _legend(ax, skills)

    title = (
        f"{shortened(tables._top)} is worth {rate.value:.0f} {handicap.unit} against {rival}"
        if rate
        else "No exchange rate was found"
    )
    return Chart("handicaps", title, draw, (5.4, 3.0), right=inches(skills) + 0.8)
