"""Who won how often: overall, against each opponent, and from each seat."""

import contextlib
import itertools

import numpy as np
import pandas as pd

from simkit.commands.tournament import tally as t
from simkit.commands.tournament.tally import Tally
from simkit.core.adapter import UNFINISHED
from simkit.core.wins import WIN
from simkit.errors import NotEnoughData
from simkit.stats import intervals
from simkit.stats.intervals import ALPHA, Estimate, ratio, require

MIN_BLOCKS = 30
"""Fewer blocks than this behind a figure, and nothing is inferred from it."""


def _win_rates(tally: Tally) -> Estimate:
    return ratio(tally.own[..., t.WINS] / WIN, tally.own[..., t.SEATS])


def require_rivals(tally: Tally, what: str) -> None:
    require(len(tally.labels) > 1, f"{what} need at least two strategies.")
    require(
        tally.own[..., t.BLOCKS].sum(axis=0) >= MIN_BLOCKS,
        f"{what} need each strategy to have played {MIN_BLOCKS} deals. Play more games.",
    )


def _mean_scores(tally: Tally) -> Estimate:
    return ratio(tally.own[..., t.SCORE], tally.own[..., t.SEATS])


def _fair_share(tally: Tally) -> float:
    """Where all may win or none, it is what the entrants won on average."""
    if not tally.sides.has_opponents:
        return np.nan
    if tally.sides.has_outcome and tally.blocks:
        return float(tally.own[..., t.WINS].sum() / WIN / tally.own[..., t.SEATS].sum())
    return 1 / tally.sides.count


def standings(tally: Tally) -> pd.DataFrame:
    blocks, seats = (tally.own[..., column].sum(axis=0) for column in (t.BLOCKS, t.SEATS))
    sides, wins, score = tally.sides, _win_rates(tally), _mean_scores(tally)
    is_one_win = sides.has_opponents and not sides.has_outcome and tally.places == sides.count
    ceiling = blocks * tally.turns / np.where(seats > 0, seats, np.nan) if is_one_win else 1.0
    is_fixed = len(tally.labels) == 1 and is_one_win and not tally.unfinished  # at a fair share
    low, high = (wins.value, wins.value) if is_fixed else wins.rate_interval(blocks, ceiling)
    frame = pd.DataFrame(
        {
            "strategy": tally.labels,
            "games": seats,
            "win_rate": wins.value,
            "ci_low": low,
            "ci_high": high,
            "mean_score": score.value,
            "score_ci_low": score.interval()[0],
            "score_ci_high": score.interval()[1],
            "fair_share": _fair_share(tally),
            "ceiling": ceiling,
            "tier": pd.array([None] * len(seats), "Int64"),
        }
    )
    if not sides.has_winners:
        frame[["win_rate", "ci_low", "ci_high", "ceiling"]] = np.nan
    for name, total in zip(tally.figure_names, tally.figures, strict=True):
        is_count = name == UNFINISHED
        frame[name if is_count else f"mean_{name}"] = total if is_count else total / frame.games
    order = ["mean_score", "win_rate"] if tally.is_by_score else ["win_rate", "mean_score"]
    frame = frame.sort_values(order, ascending=False, ignore_index=True)
    with contextlib.suppress(NotEnoughData):
        frame["tier"] = pd.array(_tiers(list(frame.strategy), differences(tally)), "Int64")
    return frame


def _tiers(ranked: list[str], pairs: pd.DataFrame) -> list[int]:
    """A new tier starts only where each strategy above clearly beats each one below."""
    clear = pairs[pairs.significant]
    beats = set(zip(clear.strategy, clear.opponent, strict=True))
    starts = (set(itertools.product(ranked[:n], ranked[n:])) <= beats for n in range(len(ranked)))
    return list(itertools.accumulate(map(int, starts)))


def corrected(gap: Estimate, blocks: np.ndarray, most: float = 1) -> dict[str, np.ndarray]:
    """Columns for a family of differences, with an error rate that holds for all together.

    An error is never taken to be below one block's weight, which matters when no block varied.
    """
    error, freedom = np.maximum(gap.error, 1 / blocks), gap.groups - 1
    reach = intervals.t_quantile(freedom, ALPHA / len(error)) * error
    p_values = intervals.holm(intervals.p_value(gap.value, error, freedom))
    return {
        "difference": gap.value,
        "ci_low": np.maximum(gap.value - reach, -most),
        "ci_high": np.minimum(gap.value + reach, most),
        "p_value": p_values,
        "significant": p_values < ALPHA,
    }


def named(tally: Tally, rows: np.ndarray, columns: np.ndarray, other: str) -> dict[str, np.ndarray]:
    labels = np.array(tally.labels, object)
    return {"strategy": labels[rows], other: labels[columns]}


def differences(tally: Tally) -> pd.DataFrame:
    """Each pair's gap in win rate or in mean score, the better one first."""
    require_rivals(tally, "Differences and tiers")
    merit, most = (_mean_scores(tally), np.inf) if tally.is_by_score else (_win_rates(tally), 1)
    blocks = tally.own[..., t.BLOCKS].sum(axis=0)
    order = np.argsort(-merit.value, kind="stable")
    better, worse = np.array(list(itertools.combinations(order, 2))).T
    fewest = np.minimum(blocks[better], blocks[worse])
    columns = corrected(merit[better] - merit[worse], fewest, most)
    return pd.DataFrame(named(tally, better, worse, "opponent") | columns)


def ahead_rates(tally: Tally) -> Estimate:
    return ratio(tally.pairs[..., t.AHEAD] / 2, tally.pairs[..., t.MET])


def shared_blocks(tally: Tally) -> np.ndarray:
    """By pair, about how many blocks they shared; never more than either has played."""
    blocks = tally.own[..., t.BLOCKS].sum(axis=0)
    meetings = tally.pairs[..., t.MET].sum(axis=0) / tally.turns
    return np.asarray(np.minimum(meetings, np.minimum.outer(blocks, blocks)))


def head_to_head(tally: Tally) -> pd.DataFrame:
    """How often each strategy finished ahead of each opponent at the same table, ties halved."""
    met = tally.pairs[..., t.MET].sum(axis=0)
    pair = np.nonzero((met > 0) & ~np.eye(len(met), dtype=bool))
    ahead = ahead_rates(tally)[pair]
    low, high = ahead.rate_interval(shared_blocks(tally)[pair])
    columns = {"meetings": met[pair], "ahead": ahead.value, "ci_low": low, "ci_high": high}
    return pd.DataFrame(named(tally, pair[0], pair[1], "opponent") | columns)


def _by_seat(tally: Tally) -> tuple[np.ndarray, np.ndarray]:
    """Wins and games, by group, entrant and seat."""
    own, schedule = tally.own, tally.schedule
    wins, games = own[..., t.SEAT_WINS :], own[..., t.SEATS, None] // tally.turns
    if tally.is_lineup:
        sits = schedule.tables(0, 1)[:, None] == np.arange(len(tally.labels))[:, None]
        return wins, own[..., t.BLOCKS, None] * sits.sum(axis=0)
    wins = (own[..., t.WINS, None] if schedule.is_apart else wins)[..., list(tally.sides.of_seat)]
    return wins, np.broadcast_to(games, wins.shape)


def seats(tally: Tally) -> pd.DataFrame:
    """Each strategy's win rate from each seat."""
    (won, games), players = _by_seat(tally), len(tally.sides.of_seat)
    wins = ratio(won / WIN if tally.sides.has_winners else np.full(won.shape, np.nan), games)
    low, high = wins.rate_interval(tally.own[..., t.BLOCKS, None].sum(axis=0))
    return pd.DataFrame(
        {
            "strategy": np.repeat(np.array(tally.labels, object), players),
            "seat": np.tile(np.arange(players), len(tally.labels)),
            "games": games.sum(axis=0).ravel(),
            "win_rate": wins.value.ravel(),
            "ci_low": low.ravel(),
            "ci_high": high.ravel(),
        }
    )
