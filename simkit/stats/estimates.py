"""From a trial's totals by group to metrics with intervals, and to verdicts on differences."""

import itertools
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from simkit.core import text
from simkit.core.study import RATE, SHARE, Metric, Sums
from simkit.errors import InputError, unknown
from simkit.stats.intervals import ALPHA, Estimate

MATTERS, SMALL, UNSIZED = "real, matters", "real, but small", "real, size unclear"
NEGLIGIBLE, UNCLEAR = "none that matters", "unclear"
TINY = 1e-9
"""What rounding alone can make of equal figures."""


class Interval(NamedTuple):
    value: float
    ci_low: float
    ci_high: float


class LeftOut(Mapping[str, np.ndarray]):
    """Entry 0 is each total; entry `g + 1` is that total without group `g`."""

    def __init__(self, sums: Sums) -> None:
        self._sums, self._found = sums, dict[str, np.ndarray]()

    def __getitem__(self, name: str) -> np.ndarray:
        if name not in self._found:
            self._found[name] = self._sums[name].sum() - np.concatenate(([0], self._sums[name]))
        return self._found[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._sums)

    def __len__(self) -> int:
        return len(self._sums)


def jackknife(replicates: np.ndarray) -> Estimate:
    """From a figure worked out on `LeftOut` totals."""
    rest = replicates[1:]
    pulls = (rest.mean() - rest) * (len(rest) - 1) / len(rest)
    return Estimate(np.asarray(replicates[0]), pulls, np.asarray(len(rest)))


def estimated(value: Callable[[Sums], np.ndarray], totals: LeftOut) -> Estimate | None:
    """None where the figure does not apply."""
    try:
        with np.errstate(divide="ignore", invalid="ignore"):
            replicates = value(totals)
    except KeyError:
        return None
    return jackknife(replicates) if np.isfinite(replicates).all() else None


class Measured:
    """One trial's metrics."""

    def __init__(self, sums: Sums, metrics: Mapping[str, Metric]) -> None:
        self._totals, self._metrics = LeftOut(sums), metrics

    def estimate(self, name: str) -> Estimate | None:
        """None where the metric does not apply, or cannot be compared by subtraction."""
        value = self._metrics[name].value
        return estimated(value, self._totals) if value else None

    def figure(self, name: str) -> Interval | None:
        metric = self._metrics[name]
        if metric.gap_of:
            return self._largest_gap(metric.gap_of)
        if (estimate := self.estimate(name)) is None:
            return None
        if metric.unit in (RATE, SHARE) and metric.bounded:
            low, high = estimate.rate_interval(self._totals["games"][0])
        else:
            low, high = estimate.interval()
        return Interval(float(estimate.value), float(low), float(high))

    def _largest_gap(self, names: Iterable[str]) -> Interval | None:
        """Noise alone makes a gap, so its bounds come from intervals that hold for all pairs."""
        pairs = list(itertools.combinations(filter(None, map(self.estimate, names)), 2))
        if not pairs:
            return None
        gaps = [a - b if a.value > b.value else b - a for a, b in pairs]
        low, high = np.max([gap.interval(ALPHA / len(gaps)) for gap in gaps], axis=0)
        return Interval(max(float(gap.value) for gap in gaps), max(0.0, float(low)), float(high))


def check_thresholds(given: Mapping[str, Any], metrics: Mapping[str, Metric]) -> dict[str, str]:
    """Each metric's threshold: a size in its own units, or a share of its value such as "5%"."""
    thresholds = {name: metric.default_threshold for name, metric in metrics.items()}
    for name, size in text.by_key("--threshold", given).items():
        if name not in metrics:
            raise unknown("metric", name, metrics)
        written = str(size).strip()
        amount = text.number(f"The threshold of {name}", written.removesuffix("%"), 0)
        if metrics[name].unit != "number" and amount >= 1 and not written.endswith("%"):
            raise InputError(f"{name} is a fraction, so write a threshold of one point as 0.01.")
        thresholds[name] = written
    return thresholds


def size_of(threshold: str, values: Iterable[float]) -> float:
    """The least difference that matters between figures like these."""
    size = float(threshold.removesuffix("%"))
    return size * float(np.mean(np.abs([*values]))) / 100 if threshold.endswith("%") else size


def verdict_on(low: float, high: float, least: float) -> str:
    """Of a difference, by its interval alone."""
    nearest, is_small = max(low, -high), max(-low, high) <= least + TINY
    if nearest <= TINY:
        return NEGLIGIBLE if is_small else UNCLEAR
    return MATTERS if nearest >= least else SMALL if is_small else UNSIZED


def weigh_difference(a: Estimate, b: Estimate, threshold: str, alpha: float) -> dict[str, Any]:
    """The paired difference `a - b`: is it real, and is it big enough to matter?"""
    gap = a - b
    value, (low, high) = float(gap.value), map(float, gap.interval(alpha))
    least = size_of(threshold, [float(a.value), float(b.value)])
    verdict = verdict_on(low, high, least)
    real = verdict not in (NEGLIGIBLE, UNCLEAR)
    sides = {"value_a": float(a.value), "value_b": float(b.value)}
    bounds = {"difference": value, "ci_low": low, "ci_high": high}
    return sides | bounds | {"threshold": least, "real": real, "verdict": verdict}


def crossing(points: Mapping[int, Sums], edge: Callable[[Sums], np.ndarray]) -> Interval | None:
    """Where a falling curve first reaches zero, by straight lines between the measured points."""
    amounts = np.array(sorted(points))
    curves = np.array([edge(LeftOut(points[amount])) for amount in amounts])
    if not ((curves[0] > 0).all() and (curves <= 0).any(axis=0).all()):
        return None
    after, replicate = (curves <= 0).argmax(axis=0), np.arange(curves.shape[1])
    high, low = curves[after - 1, replicate], curves[after, replicate]
    estimate = jackknife(amounts[after - 1] + np.diff(amounts)[after - 1] * high / (high - low))
    return Interval(float(estimate.value), *map(float, estimate.interval()))
