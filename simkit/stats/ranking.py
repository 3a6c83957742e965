"""Which of several figures can be ruled out as the best."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from simkit.stats.estimates import TINY
from simkit.stats.intervals import Estimate, t_quantile

LEADERS = 3
_LEVEL = 0.01  # a gap on one of several measures that does not count against a rival


def margins(figures: Sequence[Estimate], nearest_zero: bool, alpha: float) -> np.ndarray:
    """By `i` and `j`, how much better `j` is at least. The figures come from the same groups."""
    value = np.array([float(figure.value) for figure in figures])
    pulls = np.array([figure.pulls for figure in figures])
    groups = pulls.shape[1]
    shared = pulls @ pulls.T * groups / (groups - 1)
    own = np.add.outer(shared.diagonal(), shared.diagonal())
    apart, together = (
        t_quantile(groups - 1, alpha) * np.sqrt(np.maximum(own + sign * 2 * shared, 0))
        for sign in (-1, 1)
    )
    gap, total = -np.subtract.outer(value, value), np.add.outer(value, value)
    if not nearest_zero:
        return np.asarray(gap - apart)
    above = np.minimum(-gap - apart, total - together)  # `i` is above both `j` and its negative
    return np.asarray(np.maximum(above, np.minimum(gap - apart, -total - together)))


@dataclass
class Race:
    """Heats, each on fresh deals, among those that are still `running`.

    The best is ruled out with a chance of at most `alpha / 2`, and among equals, all but one are
    with a chance of at most `alpha`. After the first heat, each is set only against the `leaders`
    of the heat before, which makes the test sharper.

    A contender may have several measures. It is then ruled out only by one that is surely ahead on
    one of them, and at least level on all.
    """

    running: list[str]
    nearest_zero: bool
    alpha: float
    most_heats: int = 1
    heats: int = 0
    leaders: list[str] = field(default_factory=list)
    latest: dict[str, Sequence[Estimate]] = field(default_factory=dict)
    """By contender, its measures in the last heat that it ran."""
    behind: dict[str, tuple[float, float]] = field(default_factory=dict)
    """By contender, the least and the most by which it trails the best of the others."""

    def score(self, name: str) -> float:
        return float(self._merits([name]).mean())

    def _merits(self, names: Sequence[str]) -> np.ndarray:
        values = np.array([[float(each.value) for each in self.latest[name]] for name in names])
        return -np.abs(values) if self.nearest_zero else values

    def add(self, figures: Sequence[Sequence[Estimate]]) -> None:
        """A heat: the measures of each that is `running`."""
        names = self.running
        self.latest |= dict(zip(names, figures, strict=True))
        self.heats += 1
        if len(names) > 1:
            is_out = self._beaten(names, figures)
            self.running = [name for name, out in zip(names, is_out, strict=True) if not out]
        self.leaders = sorted(self.running, key=self.score, reverse=True)[:LEADERS]

    def _beaten(self, names: list[str], figures: Sequence[Sequence[Estimate]]) -> np.ndarray:
        others = ~np.eye(len(names), dtype=bool)
        rivals = others & np.isin(names, self.leaders or names)
        tests = self.most_heats * len(figures[0]) * rivals.sum(axis=1).max()
        measures, alpha = zip(*figures, strict=True), self.alpha / tests
        by_measure = np.array([margins(each, self.nearest_zero, alpha) for each in measures])
        merits, least = self._merits(names), by_measure.mean(axis=0)
        gaps, is_sure = merits[None] - merits[:, None], (by_measure > TINY).any(axis=0)
        is_level = (gaps.mean(axis=2) > 0) & (gaps > -_LEVEL).all(axis=2) & ~is_sure.T
        lows = np.where(rivals, least, -np.inf).max(axis=1)
        highs = np.where(others, -least.T, -np.inf).max(axis=1)
        self.behind |= dict(
            zip(names, zip(lows.tolist(), highs.tolist(), strict=True), strict=True)
        )
        return np.asarray((rivals & is_sure & is_level).any(axis=1))
