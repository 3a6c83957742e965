"""The plots of a study's answers, of its search ladders, and of its races."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from simkit.commands.balance.answers import KINDS, Answers
from simkit.commands.balance.contest import FAIRNESS, METRICS, SKILL, SWING, Contest
from simkit.commands.balance.ladders import MANY
from simkit.commands.balance.report import findings
from simkit.commands.balance.report import phrases as words
from simkit.commands.balance.report.metric_charts import MARKERS, legend, shown_variants
from simkit.commands.balance.tables import StudyTables
from simkit.report.chart import GREY, INK, PALETTE, Axes, Chart, inches
from simkit.report.wording import short_labels

_AXES = {
    FAIRNESS: "Fairness: first mover's edge (%; 0 is fair)",
    SKILL: "Skill: better player's gain (% of the most)",
    SWING: "Swing: spread of round scores (points)",
}
_PICTURED = 3


def _points(contest: Contest, variants: Sequence[str]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The values, how far their intervals reach either way, and which are contenders."""
    scale = 1 if contest.question == SWING else 100
    value, low, high = scale * np.array([contest.signed(variant) for variant in variants]).T
    return value, np.array([value - low, high - value]), np.isin(variants, contest.race.running)


def _by_count(ax: Axes, tables: StudyTables, contests: dict[int, Contest]) -> None:
    variants = list(tables.variants)
    for row, contest in enumerate(contests.values()):
        value, reach, is_in = _points(contest, variants)
        for index in range(len(variants)):
            place, colour = row + 0.7 * ((index + 0.5) / len(variants) - 0.5), PALETTE[index]
            look: Any = {"color": colour, "mfc": colour if is_in[index] else "none"}
            ax.errorbar(value[index], place, None, reach[:, [index]], MARKERS[index], **look)
    is_mixed = len(set(contest.field.values())) > 1
    ax.set_yticks(range(len(contests)), ["" if is_mixed else f"{n} players" for n in contests])
    ax.set_ylim(len(contests) - 0.5, -0.5)
    ax.tick_params("y", length=0)
    if contest.question == FAIRNESS:
        ax.axvline(0, color=INK, linestyle="--", linewidth=0.9)


def _rule_axis(tables: StudyTables) -> tuple[str, list[Any]]:
    """The one rule that varies and its values, or else the variants' names."""
    settings = [
        variant["rules"] | {"players": variant["players"]} for variant in tables.variants.values()
    ]
    varied = [key for key in settings[0] if any(s.get(key) != settings[0][key] for s in settings)]
    labels = [label.removeprefix(f"{varied[0]}=") if varied else label for label in tables.variants]
    return (varied[0], labels) if len(varied) == 1 else ("", list(tables.variants))


def _by_rule(ax: Axes, tables: StudyTables, contests: dict[int, Contest], is_last: bool) -> None:
    rule, labels = _rule_axis(tables)
    places = np.arange(len(labels))
    for index, contest in enumerate(contests.values()):
        (value, reach, is_in), colour = _points(contest, list(tables.variants)), PALETTE[index]
        line = "-" if rule else ""
        ax.errorbar(places, value, reach, fmt=MARKERS[index] + line, c=colour, mfc="none", lw=0.8)
        ax.plot(places[is_in], value[is_in], MARKERS[index], color=colour)
    is_long = sum(map(len, labels)) > 40
    ticks = short_labels(labels, 28) if is_last else [""] * len(labels)
    ax.set_xticks(places, ticks, rotation=90 if is_long else 0, size=8 if len(labels) > 24 else 10)
    ax.set_xlabel(rule if is_last else "")
    if contest.question == FAIRNESS:
        ax.axhline(0, color=INK, linestyle="--", linewidth=0.9)


def picture(answers: Answers) -> Chart:
    """A panel for each question."""
    tables, asked = answers.tables, {q: each for q, each in answers.contests.items() if each}
    is_many, rows = len(tables.variants) > MANY, len(tables.counts) * len(tables.variants)
    panel, gap = (1.2, 0.45) if is_many else (0.16 * rows + 0.15, 0.62)
    height = len(asked) * (panel + gap) - gap + 0.25
    counts = [f"{n} players" for n in tables.counts]
    names = counts if is_many else [words.name(tables, v) for v in tables.variants]

    def draw(ax: Axes) -> None:
        ax.set_axis_off()
        for index, (question, contests) in enumerate(asked.items()):
            below = (len(asked) - 1 - index) * (panel + gap)
            part = ax.inset_axes((0, below / height, 1, panel / height))
            part.spines[["top", "right"]].set_visible(False)
            part.set_title(_AXES[question], loc="left", size=10, pad=4)
            if is_many:
                _by_rule(part, tables, contests, index == len(asked) - 1)
            else:
                _by_count(part, tables, contests)
        legend(ax, names)

    labels = _rule_axis(tables)[1]
    bottom = 0.6 + (
        min(inches(labels), 2.3) if is_many and sum(map(len, labels)) > 40 else -0.2 * (not is_many)
    )
    title = "The answers, with 95% intervals" + (
        ". Hollow marks are ruled out" if len(tables.variants) > 1 else ""
    )
    return Chart("answers", title, draw, (5.0, height), bottom=bottom, right=inches(names) + 0.8)


def curves(tables: StudyTables, players: int, contest: Contest) -> Chart:
    field, frame = tables.field(players), tables.curves
    frame, variants = frame[frame.players == frame.variant.map(field)], shown_variants(tables)
    names = [words.name(tables, variant) for variant in variants]

    def draw(ax: Axes) -> None:
        shown = frame[frame.variant.isin(variants)]
        for (variant, among), rows in shown.groupby(["variant", "among"]):
            figures = rows[["value", "ci_low", "ci_high"]].to_numpy(float).T
            value, low, high = 100 * figures / (1 - contest.fair_share(variant))
            index, line = variants.index(variant), "-" if among == "random" else "--"
            look: Any = {"fmt": MARKERS[index] + line, "color": PALETTE[index], "lw": 1, "ms": 4}
            ax.errorbar(rows.samples, value, (value - low, high - value), **look)
        ax.axhline(0, color=INK, linestyle=":", linewidth=0.9)
        ax.set_xscale("log", base=2)
        ax.set_xticks(budgets := tables.ladders.budgets, map(str, budgets))
        ax.set(
            xlabel="deals imagined for each move, roughly",
            ylabel="gain (% of the most), 95% intervals",
        )
        legend(ax, names)

    size = f" with {players} players" if len(set(field.values())) == 1 else ""
    title = (
        f"What more search gains{size}, among random players (solid) and weak searchers (dashed)"
    )
    return Chart(f"search_{players}", title, draw, (5.0, 2.8), right=inches(names) + 0.8)


def race(answers: Answers, question: str, players: int) -> Chart:
    """Every value of the swept option, by its last figure."""
    tables, contest = answers.tables, answers.sweeps[question, players]
    assert tables.study.sweep
    option, metric = tables.study.sweep.option, tables.defined[METRICS[question]]
    values = sorted(contest.field, key=lambda value: contest.signed(value).value)
    own = tables.metrics.query(
        "metric == @metric.name and players == @players and skill == @tables.top"
    )

    def draw(ax: Axes) -> None:
        value, reach, is_in = _points(contest, values)
        ceiling, places = 1 - (question == SKILL) / players, np.arange(1, len(values) + 1)
        for chosen, colour, label in (~is_in, GREY, "ruled out"), (is_in, PALETTE[2], "still in"):
            given = places[chosen], ceiling * value[chosen], ceiling * reach[:, chosen]
            ax.errorbar(*given, fmt=".", color=colour, ms=4, elinewidth=0.3, label=label)
        for row in own[:1].itertuples():
            level = row.value * (1 if question == SWING else 100)
            label = words.name(tables, row.variant)
            ax.axhline(level, color=PALETTE[0], linewidth=1.2, label=label)
        ax.set_xlabel(f"{option}s in order, with 95% intervals")
        unit = " (%)" if question != SWING else ""
        ax.set_ylabel(metric.title.removeprefix("the ") + unit, size=9)
        ax.legend(fontsize=9, frameon=False)

    title = findings.swept(answers, question, players)
    return Chart(f"{option}s_{metric.name}_{players}", title, draw, (6.0, 2.4))


def extremes(answers: Answers, players: int) -> Chart:
    tables, frame = answers.tables, answers.extremes
    assert (swept := tables.study.sweep)
    kinds = list(frame[frame.players == players].groupby("kind", sort=False))
    left = {KINDS[q]: len(c.contenders) for (q, n), c in answers.sweeps.items() if n == players}
    step = 2.1 * _PICTURED + 1.2

    def draw(ax: Axes) -> None:
        for line, (kind, rows) in enumerate(kinds):
            metric, heading = tables.defined[rows.metric.iloc[0]], words.capital(kind)
            some = f"{_PICTURED} of the " if left.get(kind, 0) > _PICTURED else ""
            heading += f": {some}{left[kind]} still in the running" if kind in left else ""
            ax.text(0, step * line - 0.3, heading, weight="bold", size=9.5)
            for place, (_, row) in enumerate(rows[:_PICTURED].iterrows()):
                swept.draw(ax, row[swept.option], tables.rules, 0, y := step * line + 2.1 * place)
                figure = f"{words.amount(metric, row.value)} ({words.bounds(metric, row)})"
                caption = f"{metric.title.removeprefix('the ')}: {figure}"
                caption += "" if row.contender else ", ruled out"
                ax.text(0, y + 1.12, caption, va="top", size=8)
        ax.set(xlim=(-0.1, 8.1), ylim=(step * len(kinds) - 1.5, -1.1))
        ax.set_axis_off()

    title = f"The leading {swept.option}s with {players} players"
    return Chart(f"extremes_{players}", title, draw, (3.7, 2.4 * len(kinds)), 0.12, 0.05, 0.05)
