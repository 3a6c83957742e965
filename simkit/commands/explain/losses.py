"""From what each decision cost, to what each situation did."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from simkit.stats.estimates import Interval, LeftOut, jackknife
from simkit.stats.intervals import ALPHA, Estimate, ratio

MIN_DEALS = 5
_GROUPS = 101
_TRIFLE = 0.01  # of all that is lost


class Losses:
    """The games of a deal are not independent, so errors come from groups of whole deals."""

    def __init__(self, deals: np.ndarray, seats: np.ndarray) -> None:
        """The deal of each decision, and of each seat that was reviewed."""
        known = np.unique(seats)
        self._count = min(len(known), _GROUPS)
        self._groups = np.searchsorted(known, deals) % _GROUPS
        self._seats = np.bincount(np.searchsorted(known, seats) % _GROUPS)

    def _total(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self._groups, values, self._count)

    def a_game(self, costs: np.ndarray) -> Interval:
        return _figure(ratio(self._total(costs), self._seats), ALPHA)

    def by_situation(
        self, costs: np.ndarray, situations: Iterable[tuple[str, np.ndarray]]
    ) -> pd.DataFrame:
        """Beyond the average for so many decisions. The intervals hold for all together."""
        distinct: dict[bytes, tuple[str, np.ndarray]] = {}
        for name, is_in in situations:
            if 0 < is_in.sum() < len(is_in):
                distinct.setdefault(np.packbits(is_in).tobytes(), (name, is_in))
        rows, every = [], {"cost": self._total(costs), "count": self._total(np.ones(len(costs)))}
        for name, is_in in distinct.values():
            own = {"own_cost": self._total(costs * is_in), "own_count": self._total(is_in)}
            sums = LeftOut(every | own | {"seats": self._seats})
            usual = sums["own_count"] * sums["cost"] / np.maximum(sums["count"], 1)
            excess = jackknife((sums["own_cost"] - usual) / sums["seats"])
            whole = own["own_cost"].sum() / self._seats.sum()
            rows.append((name, int(is_in.sum()), *_figure(excess, ALPHA / len(distinct)), whole))
        columns = ["situation", "decisions", "cost", "ci_low", "ci_high", "total"]
        frame = pd.DataFrame(rows, columns=columns)
        return frame.sort_values("cost", ascending=False, kind="stable", ignore_index=True)


def standing_out(situations: pd.DataFrame, lost: float) -> pd.DataFrame:
    """The rows where the judge gains, and surely by more than a trifle beyond the average."""
    return situations[(situations.ci_low > _TRIFLE * max(lost, 0)) & (situations.total > 0)]


def _figure(estimate: Estimate, alpha: float) -> Interval:
    return Interval(float(estimate.value), *map(float, estimate.interval(alpha)))
