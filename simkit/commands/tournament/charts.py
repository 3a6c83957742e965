"""A tournament's plots. A strategy has the same colour in all of them."""

from collections.abc import Callable, Iterable

import numpy as np
import pandas as pd

from simkit.commands.tournament.summary import Summary
from simkit.report.chart import PALETTE, Chart, grid_chart, intervals_chart
from simkit.report.wording import listed, percent, short_labels, shortened, significant
from simkit.stats.intervals import require


def _colours(summary: Summary, labels: Iterable[str]) -> list[str]:
    return [PALETTE[summary._tally.labels.index(label) % len(PALETTE)] for label in labels]


def _estimates(frame: pd.DataFrame, column: str) -> np.ndarray:
    return np.asarray(frame[[column, "ci_low", "ci_high"]], float)


def _percent(value: float) -> str:
    return f"{value:.1f}%"


def leaders(summary: Summary) -> list[str]:
    """The first, and all that it does not clearly beat. None if the run is too small to tell."""
    if summary.standings.tier.isna().any():
        return []
    best, pairs = summary.standings.strategy[0], summary.differences
    beaten = set(pairs.opponent[(pairs.strategy == best) & pairs.significant])
    return [label for label in summary.standings.strategy if label not in beaten]


def _short(summary: Summary, labels: Iterable[str]) -> list[str]:
    """As the axes have them."""
    every = list(summary.standings.strategy)
    short = dict(zip(every, short_labels(every), strict=True))
    return [short[label] for label in labels]


def _mean_scores(summary: Summary) -> Chart:
    frame, top = summary.standings, _short(summary, leaders(summary))
    estimates = np.asarray(frame[["mean_score", "score_ci_low", "score_ci_high"]], float)
    width = float(np.nan_to_num(estimates[0, 2] - estimates[0, 1]))
    title, best = f"No clear winner among {listed(top, 3)}", significant(estimates[0, 0], width)
    if len(frame) == 1:
        title = f"{shortened(frame.strategy[0])} scores {best} points a game"
    elif not top:
        title = "Too few games to rank these strategies"
    elif len(top) == 1:
        title = f"{top[0]} scores most: {best} points a game"
    colours, axis = _colours(summary, frame.strategy), "mean score, with 95% interval"
    names, written = list(frame.strategy), lambda x: significant(x, width)
    return intervals_chart("win_rates", title, names, estimates, colours, axis, written)


def win_rates(summary: Summary) -> Chart:
    """Or mean scores, if the ranking goes by those."""
    if summary._tally.is_by_score:
        return _mean_scores(summary)
    frame = summary.standings
    top, fair = _short(summary, leaders(summary)), frame.fair_share[0]
    if len(frame) == 1 and (np.isnan(fair) or summary._tally.unfinished):
        title = f"{shortened(frame.strategy[0])} wins {percent(frame.win_rate[0])} of its games"
    elif len(frame) == 1:
        title = f"{shortened(frame.strategy[0])} plays itself, so it wins its fair share"
    elif not top:
        title = "Too few games to rank these strategies"
    elif len(top) == 1:
        title = f"{top[0]} wins most: {percent(frame.win_rate[0])} of its games"
    else:
        title = f"No clear winner among {listed(top, 3)}"
    return intervals_chart(
        "win_rates",
        title,
        list(frame.strategy),
        100 * _estimates(frame, "win_rate"),
        _colours(summary, frame.strategy),
        "win rate (%), with 95% interval",
        _percent,
        None if np.isnan(fair) else (100 * fair, f"fair share, {percent(fair, 0)}"),
        bars=True,
        ceilings=100 * frame.ceiling.to_numpy() if (frame.ceiling < 1).any() else None,
    )


def matrix(summary: Summary, frame: pd.DataFrame, across: str, value: str) -> pd.DataFrame:
    order = list(summary.standings.strategy)
    return frame.pivot(index="strategy", columns=across, values=value).reindex(order, columns=order)


def head_to_head(summary: Summary) -> Chart:
    frame, order = summary.head_to_head, list(summary.standings.strategy)
    require(len(frame), "Head-to-head results need two strategies that have met.")
    wins = (frame.ci_low[frame.strategy == order[0]] > 0.5).sum()
    title = f"{_short(summary, order)[0]} clearly finishes ahead of {wins} of {len(order) - 1}"
    rival = "opponent" if summary._tally.sides.has_opponents else "other"
    title += f" {rival}s" if len(order) > 2 else f" {rival}"
    values = 100 * matrix(summary, frame, "opponent", "ahead").to_numpy(float)
    across = "how often the row finishes ahead of this one (%)"
    return grid_chart("head_to_head", title, order, values, 50, across)


def ratings(summary: Summary) -> Chart:
    frame = summary.ratings
    gap = frame.rating[0] - frame.rating[1]
    title = f"{_short(summary, frame.strategy)[0]} is rated {gap:.0f} above the next"
    if frame.ci_low[0] <= frame.ci_high[1]:
        title += ", but their intervals overlap"
    labels, colours = list(frame.strategy), _colours(summary, frame.strategy)
    estimates, axis = _estimates(frame, "rating"), "rating, with 95% interval"
    return intervals_chart("ratings", title, labels, estimates, colours, axis, "{:.0f}".format)


def uninvadable(summary: Summary) -> list[str]:
    """The strategies among whose copies every newcomer clearly wins less than its share."""
    best = summary.invasion.groupby("resident").ci_high.max()
    return list(best.index[best < summary.standings.fair_share[0]])


def invasion(summary: Summary) -> Chart:
    safe, fair = _short(summary, uninvadable(summary)), summary.standings.fair_share[0]
    title = f"No newcomer can invade {listed(safe, 3)}" if safe else "No strategy is clearly safe"
    values = 100 * matrix(summary, summary.invasion, "resident", "win_rate").to_numpy(float)
    across = f"the row's win rate alone among these (fair: {percent(fair, 0)})"
    names = list(summary.standings.strategy)
    return grid_chart("invasion", title, names, values, 100 * fair, across)


def survivors(summary: Summary) -> pd.DataFrame:
    return summary.mix[summary.mix.share >= 0.05]


def mix(summary: Summary) -> Chart:
    frame, left = summary.mix, _short(summary, survivors(summary).strategy)
    title = f"When winners are copied, {listed(left, 3)} survive{'s' if len(left) == 1 else ''}"
    labels, colours = list(frame.strategy), _colours(summary, frame.strategy)
    estimates, axis = 100 * _estimates(frame, "share"), "long-run share (%), with 95% interval"
    return intervals_chart("mix", title, labels, estimates, colours, axis, _percent, bars=True)


CHARTS: dict[str, Callable[[Summary], Chart]] = {
    chart.__name__: chart for chart in (win_rates, head_to_head, ratings, invasion, mix)
}
