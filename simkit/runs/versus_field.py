"""One entrant's games against a field. Any other gets the same deals, seats and opponents."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from simkit.core.match import Match
from simkit.core.wins import WIN
from simkit.runs.schedule import against_field, first_place
from simkit.stats.estimates import Interval
from simkit.stats.intervals import Estimate, ratio


class BlockResults(NamedTuple):
    """How the one entrant fared, by block. It fills all the seats of its team."""

    win_rate: np.ndarray
    lead: np.ndarray
    """Its mean score less the table's."""
    unfinished: np.ndarray
    score: np.ndarray
    fair_share: np.ndarray
    """The table's mean win rate."""


def play(
    match: Match, seed: int, one: int, field: Sequence[int], first: int, count: int
) -> BlockResults:
    sides = match.sides.count
    tables = against_field(seed, first, count, sides, one, np.array(field, np.int64))
    played = match.play(seed, first * sides, match.sides.by_seat(tables), sides)
    return BlockResults(
        first_place(played.wins).sum(axis=1) / (WIN * sides),
        first_place(played.leads).mean(axis=1) * (sides - 1) / sides,
        played.is_cut.reshape(count, sides).sum(axis=1),
        first_place(played.totals).mean(axis=1),
        played.wins.reshape(count, sides * sides).sum(axis=1) / (WIN * sides * sides),
    )


def measure(match: Match, seed: int, first: int, count: int) -> BlockResults:
    """Entrant 0 against the others. With no opponent, entrant 1 sets the mark on the same deals."""
    own = play(match, seed, 0, range(1, len(match.entrants)), first, count)
    if match.sides.has_opponents:
        return own
    other = play(match, seed, 1, (), first, count)
    return own._replace(lead=own.score - other.score, fair_share=other.win_rate)


def intervals_of(blocks: BlockResults) -> tuple[Interval, Interval, Interval]:
    """Its win rate, its lead in points, and its win rate less the fair share."""
    wins, lead, fair = (
        ratio(x, np.ones(1)) for x in (blocks.win_rate, blocks.lead, blocks.fair_share)
    )
    rate = Interval(float(wins.value), *map(float, wins.rate_interval(len(blocks.win_rate))))
    if np.ptp(blocks.fair_share) > 1e-9:
        return rate, _figure(lead), _figure(wins - fair)
    return rate, _figure(lead), Interval(*(x - float(fair.value) for x in rate))


def _figure(estimate: Estimate) -> Interval:
    return Interval(float(estimate.value), *map(float, estimate.interval()))
