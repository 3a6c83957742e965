"""Plots of how a comparison, a tuning run, a training or a search for a handicap went."""

from typing import TYPE_CHECKING, Any

import pandas as pd

from simkit.reporting.chart import INK, PALETTE, Chart

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def narrowing(history: pd.DataFrame, margin: float, title: str) -> Chart:
    def draw(ax: "Axes") -> None:
        games, last = history.games, history.iloc[-1]
        value, low, high = (100 * history[name] for name in ("difference", "ci_low", "ci_high"))
        ax.axhspan(-100 * margin, 100 * margin, color="#dddddd", label="equivalent")
        ax.axhline(0, color=INK, linestyle="--", linewidth=0.9)
        ax.fill_between(games, low, high, color=PALETTE[0], alpha=0.25, lw=0, label="95% interval")
        ax.plot(games, value, ".-", color=PALETTE[0], markersize=4, label="estimate")
        reach = min(100, 300 * max(abs(last.ci_low), abs(last.ci_high), margin))
        ax.set(xscale="log", ylim=(-reach, reach), xlabel="games played")
        ax.set_ylabel("A's win rate less B's\n(percentage points)")
        steps = [step * 10**power for power in range(11) for step in (1, 3)]
        ticks = [tick for tick in steps if games.min() <= tick <= games.max()] or [games.max()]
        ticks = ticks[:: 1 + len(ticks) // 7]
        ax.set_xticks(ticks, [f"{tick:,}" for tick in ticks])
        ax.minorticks_off()
        ax.legend(fontsize=9, frameon=False)

    return Chart("comparison", title, draw)


def tuning(history: pd.DataFrame, start: float, tuned: float, fair: float, title: str) -> Chart:
    def draw(ax: "Axes") -> None:
        generation = history.generation
        low, mean, high = (100 * history[name] for name in ("worst", "mean", "best"))
        ax.fill_between(
            generation, low, high, color=PALETTE[0], alpha=0.25, lw=0, label="worst to best"
        )
        ax.plot(generation, mean, ".-", color=PALETTE[0], label="mean candidate")
        ax.axhline(100 * tuned, color=PALETTE[2], label="tuned, on fresh deals")
        ax.axhline(100 * start, color=PALETTE[1], linestyle="-.", label="start, on fresh deals")
        ax.axhline(100 * fair, color=INK, linestyle="--", linewidth=0.9, label="fair share")
        ax.set(xlabel="generation", ylabel="win rate against the field (%)")
        ax.locator_params("x", integer=True)
        ax.legend(fontsize=9, frameon=False, loc="upper left", bbox_to_anchor=(1, 1))

    return Chart("tuning", title, draw, (5.2, 3.2), right=2.1)


def training(
    games: pd.Series, curve: pd.DataFrame, fair: float, measure: str, among: str, title: str
) -> Chart:
    """`curve` has a value and its interval."""

    def draw(ax: "Axes") -> None:
        rate, low, high = curve.to_numpy().T
        ax.fill_between(games, low, high, color=PALETTE[0], alpha=0.25, lw=0, label="95% interval")
        ax.plot(games, rate, ".-", color=PALETTE[0], label="on fresh deals")
        ax.axhline(fair, color=INK, linestyle="--", linewidth=0.9, label="fair share")
        ax.set(xlabel="games of training", ylabel=f"{measure}\namong {among}")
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
