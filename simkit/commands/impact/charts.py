"""The plots of an impact run."""

import itertools
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from simkit.commands.impact.experiment import DEAD, MUST_HAVE, ORDINARY, TRAP, UNCLEAR
from simkit.report import wording as w
from simkit.report.chart import GREY, INK, PALETTE, Axes, Chart, inches

LOOKS = {
    MUST_HAVE: ("too strong", PALETTE[5], "^"),
    TRAP: ("trap", PALETTE[3], "v"),
    DEAD: ("dead", PALETTE[6], "x"),
    UNCLEAR: ("unclear", PALETTE[1], "D"),
    ORDINARY: ("ordinary", PALETTE[0], "o"),
}
_MOST_ROWS, _MOST_LABELS = 32, 8
_FIGURES = ["ban_cost", "ci_low", "ci_high"]


def _shown(rows: pd.DataFrame, is_wanted: pd.Series) -> pd.DataFrame:
    """From sorted rows: those wanted, and both ends."""
    from_an_end = np.minimum(np.arange(len(rows)), np.arange(len(rows))[::-1])
    places = np.lexsort((from_an_end, ~is_wanted.to_numpy()))[:_MOST_ROWS]
    return rows.iloc[np.sort(places)]


def _axis(label: str, shown: int, total: int) -> str:
    return label + (f"; {shown} of {total} are shown" if shown < total else "")


def _rows(ax: Axes, labels: list[str], figures: np.ndarray, axis: str, top: float) -> None:
    ax.hlines(range(len(labels)), figures[:, 1], figures[:, 2], INK, linewidth=1.1)
    ax.axvline(0, color=GREY, linewidth=0.9, zorder=0)
    ax.set_yticks(range(len(labels)), w.short_labels(labels), parse_math=False)
    ax.set(xlabel=axis, ylim=(len(labels) - 0.4, top))
    ax.grid(axis="y", color="#eeeeee")
    ax.set_axisbelow(True)
    ax.locator_params("x", nbins=6)


def _marks(ax: Axes, x: np.ndarray, y: np.ndarray, verdicts: pd.Series) -> None:
    for verdict, (label, colour, marker) in LOOKS.items():
        if (own := (verdicts == verdict).to_numpy()).any():
            ax.scatter(x[own], y[own], 36, colour, marker=marker, label=label, zorder=3)


def options(name: str, title: str, rows: pd.DataFrame, margin: float, axis: str) -> Chart:
    """Rows of one question, sorted."""
    rows = rows.dropna(subset="ban_cost")
    shown = _shown(rows, rows.verdict.isin([MUST_HAVE, TRAP]))
    labels, figures = list(shown.option), 100 * shown[_FIGURES].to_numpy(float)

    def draw(ax: Axes) -> None:
        _rows(ax, labels, figures, _axis(axis, len(shown), len(rows)), -2.6)
        ax.vlines(100 * margin, -0.6, len(labels), INK, "--", linewidth=0.9, label="threshold")
        _marks(ax, figures[:, 0], np.arange(len(shown)), shown.verdict)
        tight = {
            "borderaxespad": 0,
            "columnspacing": 0.8,
            "handletextpad": 0.2,
            "handlelength": 1.4,
        }
        ax.legend(loc="upper left", ncols=3, fontsize=8, framealpha=1, edgecolor="white", **tight)

    return Chart(name, title, draw, (5.6, 0.23 * len(shown) + 0.7), left=inches(labels) + 0.35)


def _label(ax: Axes, names: list[str], x: np.ndarray, y: np.ndarray) -> None:
    """Each on the first side of its point that is inside the plot and free of the others."""
    ax.autoscale_view()
    spots = ax.transData.transform(np.column_stack([x, y])) * 72 / ax.figure.dpi  # in points
    low, high = ax.bbox.intervalx * 72 / ax.figure.dpi
    taken = [(across - 3, across + 3, up) for across, up in spots]
    for name, point, (across, up) in zip(
        w.short_labels(names, 18), zip(x, y, strict=True), spots, strict=True
    ):
        width = 60 * inches([name])
        for start, rise in itertools.product((5, -5 - width), (0, -5, 5)):
            a, b, level = across + start, across + start + width, up + rise
            if (
                low < a
                and b < high + 10
                and not any(a < to and at < b and abs(level - u) < 7 for at, to, u in taken)
            ):
                place: Any = {
                    "xytext": (5 if start > 0 else -5, rise),
                    "ha": "left" if start > 0 else "right",
                }
                ax.annotate(name, point, textcoords="offset points", va="center", size=8, **place)
                taken.append((a, b, level))
                break


def against_cost(
    title: str,
    rows: pd.DataFrame,
    costs: Mapping[str, float],
    names: tuple[str, str],
    margin: float,
) -> Chart:
    """`names` are those of the axes."""
    rows = rows[rows.option.isin(costs)].dropna(subset="ban_cost")
    cost, (value, low, high) = rows.option.map(costs), 100 * rows[_FIGURES].to_numpy(float).T
    alike = cost.groupby(cost)
    step = np.diff(np.unique(cost)).min() if cost.nunique() > 1 else 1
    x = (cost + 0.5 * step * ((alike.cumcount() + 0.5) / alike.transform("size") - 0.5)).to_numpy()

    def draw(ax: Axes) -> None:
        ax.vlines(x, low, high, GREY, linewidth=0.8)
        ax.axhline(0, color=GREY, linewidth=0.9, zorder=0)
        ax.axhline(100 * margin, color=INK, linestyle="--", linewidth=0.9, label="threshold")
        _marks(ax, x, value, rows.verdict)
        ax.set(xlabel=names[0], ylabel=names[1])
        ax.margins(x=0.1)
        ax.locator_params("x", integer=True)
        ax.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False, fontsize=9)
        is_flagged = rows.verdict.isin([MUST_HAVE, TRAP]).to_numpy()
        first = np.lexsort((-np.abs(value), ~is_flagged))[:_MOST_LABELS]
        _label(ax, list(rows.option.iloc[first]), x[first], value[first])

    return Chart("cost", title, draw, (5.0, 3.2), right=1.4)


def dealt(title: str, cards: pd.DataFrame, scale: float, axis: str) -> Chart:
    cards = cards.dropna(subset="ci_low")
    shown = _shown(cards, cards.gain.isna())
    labels, figures = list(shown.card), scale * shown[["gain", "ci_low", "ci_high"]].to_numpy(float)

    def draw(ax: Axes) -> None:
        _rows(ax, labels, figures, _axis(axis, len(shown), len(cards)), -0.6)
        ax.scatter(figures[:, 0], range(len(shown)), 30, PALETTE[0], zorder=3)

    return Chart("dealt", title, draw, (5.6, 0.23 * len(shown) + 0.3), left=inches(labels) + 0.35)
