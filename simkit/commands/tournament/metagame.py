"""What happens when strategies meet copies of each other, and when winners are copied."""

import collections
import math

import numpy as np
import pandas as pd

from simkit.commands.tournament import standings
from simkit.commands.tournament import tally as t
from simkit.commands.tournament.standings import MIN_BLOCKS
from simkit.commands.tournament.tally import MAX_MIX_ENTRANTS, Tally
from simkit.core.wins import WIN
from simkit.runs.schedule import MIXED
from simkit.stats.intervals import ratio, require

MUTATION = 0.002
GENERATIONS = 1000
_RESAMPLES = 100


def _require_mixed(tally: Tally, what: str) -> None:
    require(len(tally.labels) > 1, f"{what} needs at least two strategies.")
    why = f"{what} needs tables with repeated entrants. Run the tournament with --schedule mixed."
    require(tally.schedule.kind == MIXED, why)


def invasion(tally: Tally) -> pd.DataFrame:
    """The win rate of one strategy at a table where all others are one resident strategy."""
    _require_mixed(tally, "The invasion matrix")
    pair = np.nonzero(~np.eye(len(tally.labels), dtype=bool))
    games = tally.pairs[..., t.ALONE].sum(axis=0)[pair]
    too_few = f"The invasion matrix needs {MIN_BLOCKS} deals for each pair. Play more games."
    require(games >= MIN_BLOCKS * tally.places, too_few)
    wins = ratio(tally.pairs[..., t.ALONE_WINS] / WIN, tally.pairs[..., t.ALONE])[pair]
    low, high = wins.rate_interval(games / tally.places)
    columns = {"games": games, "win_rate": wins.value, "ci_low": low, "ci_high": high}
    return pd.DataFrame(standings.named(tally, pair[0], pair[1], "resident") | columns)


def evolve(payoffs: np.ndarray, companies: list[tuple[int, ...]]) -> np.ndarray:
    """Long-run shares under replicator dynamics, for payoffs by case, strategy and company.

    From equal shares, each generation copies strategies in step with their win rate at tables drawn
    from the population, and a few players switch at random. The shares are averaged over the second
    half, because they may circle for ever.
    """
    cases, size, _ = payoffs.shape
    members = np.array(companies)
    orders = np.array([_orderings(company) for company in companies])
    shares, total = np.full((cases, size), 1 / size), np.zeros((cases, size))
    for generation in range(GENERATIONS):
        chances = orders * shares[:, members].prod(axis=2)
        shares = shares * (1 + (payoffs @ chances[..., None])[..., 0])
        shares = (1 - MUTATION) * shares / shares.sum(axis=1, keepdims=True) + MUTATION / size
        total += shares * (generation >= GENERATIONS // 2)
    return np.asarray(total / total.sum(axis=1, keepdims=True))


def _orderings(company: tuple[int, ...]) -> int:
    repeats = collections.Counter(company).values()
    return math.factorial(len(company)) // math.prod(map(math.factorial, repeats))


def mix(tally: Tally) -> pd.DataFrame:
    """Each strategy's surviving share, with a bootstrap interval over groups of blocks."""
    _require_mixed(tally, "The surviving mix")
    require(bool(tally.companies), f"The surviving mix is for up to {MAX_MIX_ENTRANTS} strategies.")
    sums = tally.mix
    require(
        sums[..., 0].sum(axis=0) >= MIN_BLOCKS * tally.places,
        f"The surviving mix needs {MIN_BLOCKS} deals for each possible table. Play more games.",
    )
    weights = np.random.default_rng(0).exponential(size=(1 + _RESAMPLES, len(sums)))
    weights[0] = 1
    resampled = np.tensordot(weights, sums, 1)
    shares = evolve(resampled[..., 1] / WIN / resampled[..., 0], tally.companies)
    low, high = np.quantile(shares, [0.025, 0.975], axis=0)
    columns = {"ci_low": np.minimum(low, shares[0]), "ci_high": np.maximum(high, shares[0])}
    frame = pd.DataFrame({"strategy": tally.labels, "share": shares[0]} | columns)
    return frame.sort_values("share", ascending=False, ignore_index=True)
