"""A tuning run in words, and the plot of its generations."""

from typing import TYPE_CHECKING

import pandas as pd

from simkit.core import text
from simkit.report import wording as w
from simkit.report.chart import INK, PALETTE, Axes, Chart
from simkit.report.document import Document, Section, TextTable
from simkit.runs import command_lines, manifests

if TYPE_CHECKING:
    from simkit.commands.tune.result import Tuning


def _gained(result: "Tuning") -> tuple[str, str]:
    """The gain, and its interval."""
    if not result._is_by_score:
        return f"{w.points(result.gain)} percentage points", w.points_range(
            result.ci_low, result.ci_high
        )
    figures = result.gain, result.ci_low, result.ci_high
    gain, low, high = (w.signed(x, result.ci_high - result.ci_low) for x in figures)
    return f"{gain} points", f"{low} to {high}"


def sentence(result: "Tuning") -> str:
    what, ends = "win rate", [w.percent(result.start_win_rate), w.percent(result.win_rate)]
    if result._is_by_score:
        width = result.ci_high - result.ci_low
        what = "mean score"
        ends = [w.significant(x, width) for x in (result.start_score, result.score)]
    change = "from {} to {} on fresh deals: {} (95% interval {}).".format(*ends, *_gained(result))
    cut = f" {result.unfinished:,} of those games were cut short." if result.unfinished else ""
    if result.improved:
        return f"Tuning raised the {what} {change}{cut}"
    return f"No gain was shown, so keep the starting values. The {what} went {change}{cut}"


def page(result: "Tuning") -> Document:
    setup = result._run.manifest
    start = setup["entrants"][0]["parameters"]
    rows = [(name, str(start[name]), str(value)) for name, value in result.parameters.items()]
    method = (
        "All candidates of a generation play the same deals. The best of them flatter the "
        "search, so the gain is measured afterwards, on deals that it never saw."
    )
    sections = [
        Section("The search", method, [_chart(result)]),
        Section("Parameters", tables=[TextTable(("name", "start", "tuned"), rows)]),
    ]
    opponents = range(1, len(setup["entrants"])) if manifests.sides_of(setup).has_opponents else ()
    words = [command_lines.entry(setup, 0), *command_lines.entry_flags(setup, opponents)]
    words += [word for name in setup["tuned"] or () for word in ("--parameter", name)]
    return result._page(
        f": tuning {setup['entrants'][0]['label']}",
        f"{setup['progress']['games_done']:,} games, seed {result.seed}",
        [
            sentence(result),
            *([f"Enter it with -s {text.quoted(result.entry)}"] if result.improved else []),
        ],
        sections,
        [
            *words,
            *command_lines.objective_flags(setup),
            "--games",
            setup["games"],
            "--generations",
            setup["generations"],
        ],
        unfinished=0,  # the finding counts them
    )


def _chart(result: "Tuning") -> Chart:
    history, fair = result.history, result._fair
    scale, axis, start, tuned = 100, "win rate (%)", result.start_win_rate, result.win_rate
    if result._is_by_score:
        scale, axis, start, tuned = 1, "mean score", result.start_score, result.score

    def draw(ax: Axes) -> None:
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

    gained = f"Tuning gained {_gained(result)[0].lstrip('+')}"
    title = gained if result.improved else "Tuning showed no gain"
    return Chart("tuning", title, draw, (5.2, 3.2), right=2.1)
