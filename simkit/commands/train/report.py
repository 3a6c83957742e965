"""A training in words, and the plot of its strength."""

from typing import TYPE_CHECKING

from simkit.core import text
from simkit.core.sides import BY_SCORE
from simkit.report import document
from simkit.report import wording as w
from simkit.report.chart import INK, PALETTE, Axes, Chart
from simkit.runs import command_lines

if TYPE_CHECKING:
    from simkit.commands.train.result import Training
_METHOD = (
    "Each point is a test on deals that the training never saw, with the player alone among its "
    "opponents and in every seat in turn."
)


def _verdict(result: "Training") -> str:
    last, names = result.history.iloc[-1], w.listed(result.opponents)
    is_ahead, is_behind = last.edge_low > 0, last.edge_high < 0
    if result.objective == BY_SCORE:
        is_ahead, is_behind = last.lead_low > 0, last.lead_high < 0
    if not result._setup["self_play"]:
        return f"{names} can be exploited" if is_ahead else f"No way to beat {names} was found"
    if is_ahead or is_behind:
        verbs = (
            ("beats", "loses to") if result._sides.has_opponents else ("outdoes", "falls short of")
        )
        return f"The trained player {verbs[bool(is_behind)]} {names}"
    return f"The trained player cannot be told apart from {names}"


def sentence(result: "Training") -> str:
    last, who = result.history.iloc[-1], "it" if result._setup["self_play"] else "a challenger"
    fair, over = f"a fair share is {w.percent(last.fair_share)}", "the table's mean"
    if not result._sides.has_opponents:
        fair, over = f"{result.opponents[0]} wins {w.percent(last.fair_share)}", result.opponents[0]
    does = (
        f"wins {w.percent(result.win_rate)} on fresh deals, where {fair}: "
        f"{w.points(result.win_rate - last.fair_share)} percentage points "
        f"(95% interval {w.points_range(last.edge_low, last.edge_high)})"
    )
    if result.objective == BY_SCORE:
        own = "" if result._sides.has_opponents else f"{result.score:z,.2f} points, which is "
        does = (
            f"scores {own}{last.lead:+z,.2f} a game over {over} on fresh deals "
            f"(95% interval {last.lead_low:+z,.2f} to {last.lead_high:+z,.2f})"
        )
    cut = f" {last.unfinished:,.0f} of those games were cut short." if last.unfinished else ""
    return f"{_verdict(result)}. After {result.games:,} games, {who} {does}.{cut}"


def page(result: "Training") -> document.Document:
    setup = result._setup
    words: list[object] = (
        ["--games", result.games] if setup["games"] else ["--minutes", setup["minutes"]]
    )
    words += ["--objective", setup["objective"]]
    words += [word for axis in setup["vary"] or () for word in ("--vary", axis)]
    for index in range(0 if setup["self_play"] else len(result.opponents)):
        words += ["--against", command_lines.entry(setup, index)]
    method = _METHOD if result._sides.has_opponents else _METHOD.partition(",")[0] + "."
    method += " Tests use the first of the varied settings." if setup["vary"] else ""
    method += "" if setup["self_play"] else " A longer training may find more."
    sections = [document.Section("Strength", method, [_chart(result)])]
    said, command = next_step(result)
    sections.append(document.Section("What next", said, command=command))
    return result._page(
        ": training",
        f"{result.games:,} games, seed {result.seed}",
        [sentence(result)],
        sections,
        words,
        unfinished=0,  # the finding counts them
    )


def next_step(result: "Training") -> tuple[str, str]:
    """A sentence and its command."""
    setup = result._setup
    axes = (axis.partition("=") for axis in setup["vary"] or ())
    tested = {key: text.split_commas(values)[0] for key, _, values in axes}
    flags = command_lines.setup_flags(setup | {"players": tested.pop("players", setup["players"])})
    flags += [word for key, value in tested.items() for word in ("--set", f"{key}={value}")]
    del flags[flags.index("--seed") : flags.index("--seed") + 2]
    rivals = command_lines.entry_flags(setup, range(len(result.opponents)))
    command = text.command("tournament", *flags, "-s", result._run.path, *rivals)
    return (
        "Enter the trained player in a tournament. Any command takes it after -s in this way.",
        command,
    )


def _chart(result: "Training") -> Chart:
    names, history = w.shortened(w.listed(result.opponents)), result.history
    mark, among, over = "fair share", f"\namong {names}", "the table's mean"
    if not result._sides.has_opponents:
        mark, among, over = names, "", names
    curve = history[["win_rate", "ci_low", "ci_high"]] * 100
    level = 100 * history.fair_share.iloc[-1]
    axis = f"win rate (%){among}"
    if result.objective == BY_SCORE:
        curve = history[["lead", "lead_low", "lead_high"]]
        level = 0
        axis = f"points over {over}{among}"

    def draw(ax: Axes) -> None:
        rate, low, high = curve.to_numpy().T
        ax.fill_between(
            history.games, low, high, color=PALETTE[0], alpha=0.25, lw=0, label="95% interval"
        )
        ax.plot(history.games, rate, ".-", color=PALETTE[0], label="on fresh deals")
        ax.axhline(level, color=INK, linestyle="--", linewidth=0.9, label=mark)
        ax.set(xlabel="games of training", ylabel=axis)
        ax.xaxis.set_major_formatter("{x:,.0f}")
        ax.locator_params("x", nbins=5)
        ax.legend(fontsize=9, frameon=False, loc="lower right")

    return Chart("training", _verdict(result), draw)
