"""An interval for a mean that stays valid however often one looks: a confidence sequence.

To test whether the mean is `m`, imagine betting a fixed fraction of one's wealth, on each new
observation, that it will exceed `m`. If the mean is `m` the game is fair, and the chance that the
wealth *ever* reaches `1 / a` is at most `a` (Ville's inequality). The interval is the set of `m`
that no such bet, up or down, has refuted. This is exact for independent values from -1 to 1.

Scores have no known bounds, so theirs is the asymptotic sequence of Waudby-Smith and others (2024),
which rests on the central limit theorem as a usual interval does.
"""

import collections
from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np

from simkit.stats.intervals import ALPHA

# The starting wealth is spread over these fractions, since the best one is not known.
_STAKES = 0.9 * 0.5 ** np.arange(11)
_GROWTH = 1.1
_TUNING = 0.008  # ρ², which makes the asymptotic sequence tightest at about 1,000 values
_SMALL, _SURPRISE = 0.01, 3  # in spreads of a score: a gap that is no matter; one that may yet come


def _lower_bound(values: np.ndarray, counts: np.ndarray, alpha: float) -> float:
    low, high = -1.0, float(values @ counts / counts.sum())
    while high - low > 1e-7:
        mean = (low + high) / 2
        growth = np.log1p(np.outer(_STAKES, (values - mean) / (1 + mean))) @ counts
        refuted = np.logaddexp.reduce(growth) >= np.log(len(_STAKES) * 2 / alpha)
        low, high = (mean, high) if refuted else (low, mean)
    return low


def bounds(values: np.ndarray, counts: np.ndarray, alpha: float = ALPHA) -> tuple[float, float]:
    """For the mean of values that were seen so many times each."""
    return _lower_bound(values, counts, alpha), -_lower_bound(-values, counts, alpha)


@dataclass
class ConfidenceSequence:
    """Differences so far. It looks at fixed counts, so the batching does not change the answer."""

    margin: float
    most: int
    """The count at which to give up."""
    verdict: str | None = None
    looks: list[tuple[int, float, float, float]] = field(default_factory=list)
    """The count, mean, lower and upper bound at each look."""
    _seen: collections.Counter[float] = field(default_factory=collections.Counter)
    _first_look: ClassVar[int] = 16

    def add(self, differences: np.ndarray) -> None:
        while len(differences) and self.verdict is None:
            last = self.looks[-1][0] if self.looks else 0
            wanted = (
                min(max(self._first_look, int(last * _GROWTH) + 1), self.most) - self._seen.total()
            )
            values, counts = np.unique(differences[:wanted], return_counts=True)
            self._seen.update(dict(zip(values.tolist(), counts.tolist(), strict=True)))
            if len(differences) >= wanted:
                self._look()
            differences = differences[wanted:]

    def _bounds(self, values: np.ndarray, counts: np.ndarray) -> tuple[float, float]:
        return bounds(values, counts)

    def _look(self) -> None:
        values, counts = np.array(sorted(self._seen.items())).T
        low, high = self._bounds(values, counts)
        self.looks.append((self._seen.total(), float(values @ counts / counts.sum()), low, high))
        if low > 0 or high < 0:
            self.verdict = "a" if low > 0 else "b"
        elif -self.margin < low and high < self.margin:
            self.verdict = "equivalent"
        elif self._seen.total() == self.most:
            self.verdict = "undecided"


@dataclass
class ScoreSequence(ConfidenceSequence):
    """With a `margin` of NaN, it takes a hundredth of the spread of the first scores."""

    _first_scores: list[float] = field(default_factory=list)
    _first_look: ClassVar[int] = 100

    def add_scores(self, a: np.ndarray, b: np.ndarray) -> None:
        room = max(self._first_look - self._seen.total(), 0)
        self._first_scores += np.column_stack([a, b])[:room].ravel().tolist()
        self.add(np.round(a - b, 9))

    def _bounds(self, values: np.ndarray, counts: np.ndarray) -> tuple[float, float]:
        """One imagined surprise keeps it wide while nothing has varied."""
        spread, count = float(np.std(self._first_scores)) or 1.0, counts.sum()
        if np.isnan(self.margin):
            self.margin = float(f"{_SMALL * spread:.2g}")
        mean, mixed = values @ counts / count, count * _TUNING + 1
        variance = ((values - mean) ** 2 @ counts + (_SURPRISE * spread) ** 2) / count
        reach = np.sqrt(variance * 2 * mixed / _TUNING * np.log(np.sqrt(mixed) / ALPHA)) / count
        return float(mean - reach), float(mean + reach)
