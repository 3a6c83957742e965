"""Which of several figures can be ruled out as the best."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from simkit.stats.estimates import TINY
from simkit.stats.intervals import Estimate, t_quantile

LEADERS = 3
_LEVEL = 0.01  # a gap on one of several measures that does not count against a rival


def margins(figures: Sequence[Estimate], alpha: float) -> np.ndarray:
    """By `i` and `j`, how much higher `j` is at least. The figures come from the same groups."""
    value = np.array([float(figure.value) for figure in figures])
    pulls = np.array([figure.pulls for figure in figures])
    groups = pulls.shape[1]
    shared = pulls @ pulls.T * groups / (groups - 1)
    own = np.add.outer(shared.diagonal(), shared.diagonal())
    reach = t_quantile(groups - 1, alpha) * np.sqrt(np.maximum(own - 2 * shared, 0))
    return np.asarray(-np.subtract.outer(value, value) - reach)


def nearer_zero(figures: Sequence[Sequence[Estimate]], alpha: float) -> np.ndarray:
    """By `i` and `j`, how much nearer to zero the farthest of `j`'s figures is at least.

    One figure of `i`, or its negative, must be above all those of `j` and their negatives. Only
    the choice of that one needs a correction for the number of figures.
    """
    signed = [each / sign for own in figures for each in own for sign in (1, -1)]
    starts = np.cumsum([0, *(2 * len(own) for own in figures[:-1])])
    above = margins(signed, alpha / max(map(len, figures))).T
    return np.maximum.reduceat(np.minimum.reduceat(above, starts, axis=1), starts, axis=0)


@dataclass
class Race:
    """Heats, each on fresh deals, among those that are still `running`.

    The best is ruled out with a chance of at most `alpha / 2`, and among equals, all but one are
    with a chance of at most `alpha`. After the first heat, each is set only against the `leaders`
    of the heat before, which makes the test sharper.

    A contender may have several measures. It is then ruled out only by one that is surely ahead on
    one of them, and at least level on all. In a race to be `nearest_zero`, its farthest counts.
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
        values = [[float(each.value) for each in self.latest[name]] for name in names]
        return np.array([[-max(map(abs, own))] for own in values] if self.nearest_zero else values)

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
        alpha = self.alpha / (self.most_heats * rivals.sum(axis=1).max())
        if self.nearest_zero:
            by_measure = nearer_zero(figures, alpha)[None]
        else:
            measures = list(zip(*figures, strict=True))
            by_measure = np.array([margins(each, alpha / len(measures)) for each in measures])
        merits, least = self._merits(names), by_measure.mean(axis=0)
        gaps, is_sure = merits[None] - merits[:, None], (by_measure > TINY).any(axis=0)
        is_level = (gaps.mean(axis=2) > 0) & (gaps > -_LEVEL).all(axis=2) & ~is_sure.T
        lows = np.where(rivals, least, -np.inf).max(axis=1)
        highs = np.where(others, -least.T, -np.inf).max(axis=1)
        self.behind |= dict(
            zip(names, zip(lows.tolist(), highs.tolist(), strict=True), strict=True)
        )
        return np.asarray((rivals & is_sure & is_level).any(axis=1))
