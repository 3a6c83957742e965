"""A comparison in words, and the plot of how its interval narrowed."""

from typing import TYPE_CHECKING

from simkit.core.sides import BY_SCORE
from simkit.report import wording as w
from simkit.report.chart import INK, PALETTE, Axes, Chart
from simkit.report.document import Document, Section
from simkit.runs import command_lines, manifests

if TYPE_CHECKING:
    from simkit.commands.compare.result import Comparison
_METHOD = (
    "The interval holds at every look at once, so it was fair to stop as soon as it gave an "
    "answer. A gap that is found early tends to be overstated: trust the interval."
)


def _headline(result: "Comparison", a: str, b: str) -> str:
    margin = f"{100 * result.margin:g} percentage points"
    if result.objective == BY_SCORE:
        margin = f"{result.margin:g} points"
    return {
        "a": f"{a} is better than {b}",
        "b": f"{b} is better than {a}",
        "equivalent": f"{a} and {b} are equivalent to within {margin}",
        "undecided": f"It is undecided whether {a} or {b} is better",
    }[result.verdict]


def sentence(result: "Comparison") -> str:
    sign = -1 if result.verdict == "b" else 1
    figures = sign * result.difference, *sorted((sign * result.ci_low, sign * result.ci_high))
    if result.objective == BY_SCORE:
        gap, low, high = (w.signed(x, result.ci_high - result.ci_low) for x in figures)
        size = f"mean score is {gap} points"
    else:
        digits = w.digits_for(abs(result.ci_low), abs(result.ci_high))
        gap, low, high = (w.points(x, digits) for x in figures)
        size = f"win rate is {gap} percentage points"
    cut = f", though {result.unfinished:,} games were cut short" if result.unfinished else ""
    return (
        f"{_headline(result, result.a, result.b)}: the gap in {size} "
        f"(95% interval {low} to {high}) after {result.games:,} games{cut}."
    )


def short_page(result: "Comparison") -> Document:
    """Of a comparison whose games were not stored."""
    sections = [Section("How the answer narrowed", _METHOD, [_chart(result)])]
    subtitle = f"{result.games:,} games, seed {result.seed}"
    return Document(f"{result.a} against {result.b}", subtitle, [sentence(result)], sections)


def page(result: "Comparison") -> Document:
    setup = result._run.manifest
    field = command_lines.entry_flags(setup, range(2, len(setup["entrants"])))
    limits = "--margin", result.margin, "--games", setup["progress"]["games_wanted"]
    opponents = [entrant["label"] for entrant in setup["entrants"][2:] or setup["entrants"]]
    method = (
        "A and B took the same seat on the same deals, against the same opponents, drawn from "
        f"{w.listed(opponents)}. {_METHOD}"
    )
    if not manifests.sides_of(setup).has_opponents:
        method = f"There is no opponent, so A and B each played the same deals. {_METHOD}"
    return result._page(
        f": {result.a} against {result.b}",
        f"{w.players(setup['players'])}, {result.games:,} games, seed {result.seed}",
        [sentence(result)],
        [Section("How the answer narrowed", method, [_chart(result)])],
        [
            command_lines.entry(setup, 0),
            command_lines.entry(setup, 1),
            *field,
            *command_lines.objective_flags(setup),
            *limits,
        ],
        unfinished=0,  # the finding counts them
    )


def _chart(result: "Comparison") -> Chart:
    history, margin, objective = result.history, result.margin, result.objective
    scale, axis = 100, "A's win rate less B's\n(percentage points)"
    if objective == BY_SCORE:
        scale, axis = 1, "A's mean score less B's\n(points)"

    def draw(ax: Axes) -> None:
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

    a, b = w.short_labels([result.a, result.b])
    return Chart("comparison", _headline(result, f"{a} (A)", f"{b} (B)"), draw)
