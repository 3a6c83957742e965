"""Plots of how a comparison, a tuning run, a training or a search for a handicap went."""

from typing import TYPE_CHECKING, Any

import pandas as pd

from simkit.core.sides import BY_SCORE
from simkit.report.chart import INK, PALETTE, Chart

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def narrowing(history: pd.DataFrame, margin: float, title: str, objective: str) -> Chart:
    scale, axis = 100, "A's win rate less B's\n(percentage points)"
    if objective == BY_SCORE:
        scale, axis = 1, "A's mean score less B's\n(points)"

    def draw(ax: "Axes") -> None:
        games, last = history.games, history.iloc[-1]
        value, low, high = (scale * history[name] for name in ("difference", "ci_low", "ci_high"))
        ax.axhspan(-scale * margin, scale * margin, color="#dddddd", label="equivalent")
        ax.axhline(0, color=INK, linestyle="--", linewidth=0.9)
        ax.fill_between(games, low, high, color=PALETTE[0], alpha=0.25, lw=0, label="95% interval")
        ax.plot(games, value, ".-", color=PALETTE[0], markersize=4, label="estimate")
        ax.vlines(last.games, scale * last.ci_low, scale * last.ci_high, color=PALETTE[0])
        reach = 3 * scale * max(abs(last.ci_low), abs(last.ci_high), margin)
        reach = reach if objective == BY_SCORE else min(reach, 100)
        ax.set(xscale="log", ylim=(-reach, reach), xlabel="games played")
        ax.set_ylabel(axis)
        steps = [step * 10**power for power in range(11) for step in (1, 3)]
        ticks = [tick for tick in steps if games.min() <= tick <= games.max()] or [games.max()]
        ticks = ticks[:: 1 + len(ticks) // 7]
        ax.set_xticks(ticks, [f"{tick:,}" for tick in ticks])
        ax.minorticks_off()
        ax.legend(fontsize=9, frameon=False)

    return Chart("comparison", title, draw)


def tuning(
    history: pd.DataFrame, start: float, tuned: float, fair: float, title: str, objective: str
) -> Chart:
    """A `fair` share of NaN is not drawn."""
    scale, axis = (1, "mean score") if objective == BY_SCORE else (100, "win rate (%)")

    def draw(ax: "Axes") -> None:
        generation = history.generation
        low, mean, high = (scale * history[name] for name in ("worst", "mean", "best"))
        ax.fill_between(
            generation, low, high, color=PALETTE[0], alpha=0.25, lw=0, label="worst to best"
        )
        ax.plot(generation, mean, ".-", color=PALETTE[0], label="mean candidate")
        ax.axhline(scale * tuned, color=PALETTE[2], label="tuned, on fresh deals")
        ax.axhline(scale * start, color=PALETTE[1], linestyle="-.", label="start, on fresh deals")
        if pd.notna(fair):
            ax.axhline(100 * fair, color=INK, linestyle="--", linewidth=0.9, label="fair share")
        ax.set(xlabel="generation", ylabel=axis)
        ax.locator_params("x", integer=True)
        ax.legend(fontsize=9, frameon=False, loc="upper left", bbox_to_anchor=(1, 1))

    return Chart("tuning", title, draw, (5.2, 3.2), right=2.1)


def training(
    games: pd.Series, curve: pd.DataFrame, mark: tuple[float, str], axis: str, title: str
) -> Chart:
    """`curve` has a value and its interval, and `mark` is a level to beat, with its name."""

    def draw(ax: "Axes") -> None:
        rate, low, high = curve.to_numpy().T
        ax.fill_between(games, low, high, color=PALETTE[0], alpha=0.25, lw=0, label="95% interval")
        ax.plot(games, rate, ".-", color=PALETTE[0], label="on fresh deals")
        ax.axhline(mark[0], color=INK, linestyle="--", linewidth=0.9, label=mark[1])
        ax.set(xlabel="games of training", ylabel=axis)
        ax.xaxis.set_major_formatter("{x:,.0f}")
        ax.locator_params("x", nbins=5)
        ax.legend(fontsize=9, frameon=False, loc="lower right")

    return Chart("training", title, draw)


def handicap(found: Any, tried: pd.DataFrame, fair: float, axis: str, title: str) -> Chart:
    """`found` is a row of a search's `amounts`."""
    shown = tried[~(tried.amount > 2.5 * max(found.amount, 2))]

    def draw(ax: "Axes") -> None:
        rate, low, high = 100 * shown.iloc[:, 2:].to_numpy(float).T
        ax.errorbar(shown.amount, rate, (rate - low, high - rate), fmt=".-", color=PALETTE[0], lw=1)
        ax.axhline(100 * fair, color=INK, linestyle="--", linewidth=0.9, label="fair share")
        ax.set(xlabel=axis, ylabel="its win rate (%), with 95% intervals")
        ax.locator_params("x", integer=True)
        ax.legend(fontsize=9, frameon=False)

    return Chart(found.handicap, title, draw, (5.6, 2.8))
