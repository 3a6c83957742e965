"""From a trial's totals by group to metrics with intervals, and to verdicts on differences."""

import itertools
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np

from simkit.analysis.intervals import ALPHA, Estimate
from simkit.core import text
from simkit.core.study import RATE, SHARE, Metric, Sums
from simkit.errors import InputError, unknown

MATTERS, SMALL, NEGLIGIBLE, UNCLEAR = (
    "real, matters",
    "real, but small",
    "none that matters",
    "unclear",
)


class Figure(NamedTuple):
    value: float
    ci_low: float
    ci_high: float


def leave_one_out(sums: Sums) -> dict[str, np.ndarray]:
    """Entry 0 is each total; entry `g + 1` is that total without group `g`."""
    return {name: values.sum() - np.append(0, values) for name, values in sums.items()}


def jackknife(replicates: np.ndarray) -> Estimate:
    """From a figure worked out on `leave_one_out` totals."""
    rest = replicates[1:]
    pulls = (rest.mean() - rest) * (len(rest) - 1) / len(rest)
    return Estimate(np.asarray(replicates[0]), pulls, np.asarray(len(rest)))


class Measured:
    """One trial's metrics."""

    def __init__(self, sums: Sums, metrics: Mapping[str, Metric]) -> None:
        self._totals, self._metrics = leave_one_out(sums), metrics

    def estimate(self, name: str) -> Estimate | None:
        """None where the metric does not apply, or cannot be compared by subtraction."""
        value = self._metrics[name].value
        try:
            with np.errstate(divide="ignore", invalid="ignore"):
                replicates = value(self._totals) if value else np.array(np.nan)
        except KeyError:
            return None
        return jackknife(replicates) if np.isfinite(replicates).all() else None

    def figure(self, name: str) -> Figure | None:
        metric = self._metrics[name]
        if metric.gap_of:
            return self._largest_gap(metric.gap_of)
        if (estimate := self.estimate(name)) is None:
            return None
        if metric.unit in (RATE, SHARE) and metric.bounded:
            low, high = estimate.rate_interval(self._totals["games"][0])
        else:
            low, high = estimate.interval()
        return Figure(float(estimate.value), float(low), float(high))

    def _largest_gap(self, names: Iterable[str]) -> Figure | None:
        """Noise alone makes a gap, so its bounds come from intervals that hold for all pairs."""
        pairs = list(itertools.combinations(filter(None, map(self.estimate, names)), 2))
        if not pairs:
            return None
        gaps = [a - b if a.value > b.value else b - a for a, b in pairs]
        low, high = np.max([gap.interval(ALPHA / len(gaps)) for gap in gaps], axis=0)
        return Figure(max(float(gap.value) for gap in gaps), max(0.0, float(low)), float(high))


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


def judge(a: Estimate, b: Estimate, threshold: str, alpha: float) -> dict[str, Any]:
    """The paired difference `a - b`: is it real, and is it big enough to matter?"""
    gap = a - b
    value, (low, high) = float(gap.value), map(float, gap.interval(alpha))
    least = float(threshold.removesuffix("%"))
    if threshold.endswith("%"):
        least *= (abs(float(a.value)) + abs(float(b.value))) / 200
    real = min(abs(low), abs(high)) > 1e-9 and low * high > 0
    if real:
        verdict = MATTERS if abs(value) >= least else SMALL
    else:
        verdict = NEGLIGIBLE if max(-low, high) <= least + 1e-9 else UNCLEAR
    sides = {"value_a": float(a.value), "value_b": float(b.value)}
    bounds = {"difference": value, "ci_low": low, "ci_high": high}
    return sides | bounds | {"threshold": least, "real": real, "verdict": verdict}


def crossing(points: Mapping[int, Sums], edge: Callable[[Sums], Any]) -> Figure | None:
    """Where a falling curve first reaches zero, by straight lines between the measured points."""
    amounts = np.array(sorted(points))
    curves = np.array([edge(leave_one_out(points[amount])) for amount in amounts])
    if not ((curves[0] > 0).all() and (curves <= 0).any(axis=0).all()):
        return None
    after, replicate = (curves <= 0).argmax(axis=0), np.arange(curves.shape[1])
    high, low = curves[after - 1, replicate], curves[after, replicate]
    estimate = jackknife(amounts[after - 1] + np.diff(amounts)[after - 1] * high / (high - low))
    return Figure(float(estimate.value), *map(float, estimate.interval()))
