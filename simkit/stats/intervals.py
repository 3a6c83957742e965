"""Estimates with errors taken over independent groups, which are axis 0 of every array here."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from simkit.errors import NotEnoughData

ALPHA = 0.05


def t_quantile(freedom: ArrayLike, alpha: float = ALPHA) -> np.ndarray:
    """The multiple of a standard error that gives a two-sided interval."""
    from scipy.special import stdtrit

    return stdtrit(np.maximum(freedom, 1), 1 - alpha / 2)


def p_value(size: ArrayLike, error: ArrayLike, freedom: ArrayLike) -> np.ndarray:
    from scipy.special import stdtr

    return 2 * stdtr(np.maximum(freedom, 1), -np.abs(size) / error)


def holm(p_values: np.ndarray) -> np.ndarray:
    """p-values adjusted so that the chance of any false finding among them is as stated."""
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1)


@dataclass(frozen=True)
class Estimate:
    """Arrays of values. `pulls` is how far each group moves each value."""

    value: np.ndarray
    pulls: np.ndarray
    groups: np.ndarray

    def __getitem__(self, index: Any) -> "Estimate":
        index = index if isinstance(index, tuple) else (index,)
        return Estimate(self.value[index], self.pulls[:, *index], self.groups[index])

    def __add__(self, other: "Estimate") -> "Estimate":
        return self - other / -1

    def __truediv__(self, divisor: float) -> "Estimate":
        return Estimate(self.value / divisor, self.pulls / divisor, self.groups)

    def __sub__(self, other: "Estimate") -> "Estimate":
        """A paired difference: both must come from the same groups."""
        groups = np.minimum(self.groups, other.groups)
        return Estimate(self.value - other.value, self.pulls - other.pulls, groups)

    @property
    def error(self) -> np.ndarray:
        """The standard error; NaN from fewer than two groups."""
        correction = self.groups / np.where(self.groups > 1, self.groups - 1, np.nan)
        return np.asarray(np.sqrt((self.pulls**2).sum(axis=0) * correction))

    def interval(self, alpha: float = ALPHA) -> tuple[np.ndarray, np.ndarray]:
        reach = t_quantile(self.groups - 1, alpha) * self.error
        return self.value - reach, self.value + reach

    def rate_interval(
        self, blocks: ArrayLike, ceiling: np.ndarray | float = 1.0
    ) -> tuple[np.ndarray, np.ndarray]:
        """Wilson's interval at the effective sample size, for a rate from 0 to `ceiling`.

        With few groups, or no variation at all (a sweep, all ties), the spread cannot be trusted,
        and each block counts as one coin toss: no rate can vary more than that.
        """
        rate, error = self.value / ceiling, self.error / ceiling
        trusted = (error > 1e-12) & (self.groups >= 5)
        with np.errstate(divide="ignore", invalid="ignore"):
            size = np.where(trusted, rate * (1 - rate) / error**2, blocks)
            pull = np.where(trusted, t_quantile(self.groups - 1), 1.96) ** 2 / size
            middle = (rate + pull / 2) / (1 + pull)
            reach = np.sqrt(np.maximum(pull * rate * (1 - rate), 0) + pull**2 / 4) / (1 + pull)
        low, high = np.maximum(middle - reach, 0), np.minimum(middle + reach, 1)
        return np.minimum(low * ceiling, self.value), np.maximum(high * ceiling, self.value)


def ratio(amounts: np.ndarray, counts: np.ndarray) -> Estimate:
    """Total amount over total count; NaN where nothing was counted."""
    counts = np.broadcast_to(counts, amounts.shape)
    total = counts.sum(axis=0)
    divisor = np.where(total > 0, total, np.nan)
    value = amounts.sum(axis=0) / divisor
    return Estimate(value, (amounts - value * counts) / divisor, (counts > 0).sum(axis=0))


def require(enough: ArrayLike, message: str) -> None:
    if not np.all(enough):
        raise NotEnoughData(message)
