"""From a player's edge at some amounts of a handicap, to the amount that makes it even."""

from collections.abc import Mapping

import numpy as np

from simkit.stats.estimates import Interval

Curve = Mapping[int, Interval]
"""By rising amount, the win rate less the fair share."""
LAST_LOOK, CHECK = 2, 3
"""Two looks scout, the last gives the interval, and then the rounded amount is checked."""


def bracket(curve: Curve) -> tuple[int, int]:
    """The amounts to look between: around the first crossing, or else around the peak."""
    amounts, (value, low, high) = list(curve), np.transpose(list(curve.values()))
    peak = int(np.argmax(low > 0) if (low > 0).any() else np.argmax(value))
    before = np.flatnonzero(high[:peak] < 0)
    after = peak + 1 + np.flatnonzero(high[peak + 1 :] < 0)
    last = peak if low[peak] > 0 else after[0] if len(after) else -1
    return amounts[before[-1] if len(before) else 0], amounts[last]


def even_at(curve: Curve) -> Interval:
    """Where the edge first reaches zero, and where its bounds do, by straight lines between.

    NaN is never. So with no `ci_low`, none of these amounts can be enough.
    """
    amounts, (value, low, high) = np.array(list(curve)), np.transpose(list(curve.values()))

    def crossing(edges: np.ndarray) -> float:
        if not (edges >= 0).any():
            return float("nan")
        pair = slice(max((after := int(np.argmax(edges >= 0))) - 1, 0), after + 1)
        return float(np.interp(0, edges[pair], amounts[pair]))

    return Interval(crossing(value), crossing(high), crossing(low))
