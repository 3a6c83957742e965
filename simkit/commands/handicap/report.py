"""A search for handicaps in words, and a plot for each kind of help."""

import math
from typing import TYPE_CHECKING, Any

import pandas as pd

from simkit.commands.balance.trial_run import count_cuts
from simkit.commands.handicap.break_even import CHECK
from simkit.core.handicap import POINTS
from simkit.report import document
from simkit.report import wording as w
from simkit.report.chart import INK, PALETTE, Axes, Chart
from simkit.runs import command_lines

if TYPE_CHECKING:
    from simkit.commands.handicap.result import Handicaps
_NEAR = 0.03  # of games, from the fair share to the interval of a win rate
_METHOD = (
    "Two short looks find the range, and a last one on fresh deals gives the interval. Then the "
    "rounded amount is played once more."
)


def _finding(result: "Handicaps", row: Any) -> str:
    help, tried = result._helps[row.handicap], result.curves[result.curves.handicap == row.handicap]
    if math.isnan(row.amount):
        verdict = "not enough" if math.isnan(row.ci_low) else "not shown to be enough"
        what, best = help.words.format("any number of", s="s"), tried.win_rate.max()
        is_declared = result._sides.has_outcome and row.handicap == POINTS
        doubt = " This game declares its outcome, so points may not help." if is_declared else ""
        return f"Having {what} is {verdict}. At best it won {w.percent(best)}.{doubt}"
    high = "and up" if math.isnan(row.ci_high) else f"to {row.ci_high:,.0f}"
    (edge,) = result._curve(row.handicap, CHECK).values()
    miss = max(edge.ci_low, -edge.ci_high)
    does = "wins" if result._sides.has_opponents else "does better on"
    wins = f"{does} {w.percent(row.win_rate)} ({w.percent_range(row.rate_low, row.rate_high)})"
    entry = f" Enter that as handicap.{row.handicap}={row.amount:.0f}." if row.amount > 0 else ""
    if miss > _NEAR:
        return (
            f"No whole amount is found to make them even. With {help.of(int(row.amount))} it "
            f"comes closest, and {wins}.{entry}"
        )
    return (
        f"With {help.of(int(row.amount))} they are {'nearly ' if miss > 0 else ''}even "
        f"(95% interval {row.ci_low:,.0f} {high}): it then {wins}.{entry}"
    )


def findings(result: "Handicaps") -> list[str]:
    (rate, low, high), others = result._unaided, result._sides.count - 1
    rivals = f"{others} copies of {result.stronger}" if others > 1 else result.stronger
    start = (
        f"{result.weaker} wins {w.percent(rate)} of games against {rivals} (95% interval "
        f"{w.percent_range(low, high)}), where a fair share is {w.percent(result.fair_share)}."
    )
    if not others:
        start = (
            f"{result.weaker} does better than {result.stronger} on {w.percent(rate)} of deals "
            f"(95% interval {w.percent_range(low, high)}), a tie counting half."
        )
    found = [_finding(result, row) for row in result.amounts.itertuples()]
    return [start, *(found or ["Neither is shown to need any help."]), *result._game.caveats]


def page(result: "Handicaps") -> document.Document:
    setup, charts = result._run.manifest, []
    for row in result.amounts.itertuples():
        help, tried = result._helps[row.handicap], result.curves.query("handicap == @row.handicap")
        title = _finding(result, row).split(" (")[0].split(". ")[0]
        axis = help.words.format("this many", s="s")
        charts.append(_chart(row, tried, result.fair_share, axis, title))
    return result._page(
        f": a handicap for {result.weaker}",
        f"{setup['progress']['games_done']:,} games, seed {result.seed}",
        findings(result),
        [document.Section("The search", _METHOD, charts)] if charts else [],
        [
            command_lines.entry(setup, 0),
            command_lines.entry(setup, 1),
            "--games",
            setup["games"],
        ],
        count_cuts(result._totals),
    )


def _chart(found: Any, tried: pd.DataFrame, fair: float, axis: str, title: str) -> Chart:
    """`found` is a row of a search's `amounts`."""
    shown = tried[~(tried.amount > 2.5 * max(found.amount, 2))]

    def draw(ax: Axes) -> None:
        rate, low, high = 100 * shown.iloc[:, 2:].to_numpy(float).T
        ax.errorbar(shown.amount, rate, (rate - low, high - rate), fmt=".-", color=PALETTE[0], lw=1)
        ax.axhline(100 * fair, color=INK, linestyle="--", linewidth=0.9, label="fair share")
        ax.set(xlabel=axis, ylabel="its win rate (%), with 95% intervals")
        ax.locator_params("x", integer=True)
        ax.legend(fontsize=9, frameon=False)

    return Chart(found.handicap, title, draw, (5.6, 2.8))
