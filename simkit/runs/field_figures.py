"""How one entrant fared in a `duel`, with intervals."""

import numpy as np

from simkit.runs.versus_field import BlockResults
from simkit.stats.estimates import Interval
from simkit.stats.intervals import Estimate, ratio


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
