"""A strategy's parameters as the points that CMA-ES searches."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from simkit.core import text
from simkit.core.strategy import BaseStrategy, Parameter, parameter_values
from simkit.errors import InputError, unknown

_FIRST_STEP = 0.2  # of each parameter's range


class SearchSpace:
    """The origin is the starting values. A unit is a parameter's range, or else its size."""

    def __init__(self, strategy: BaseStrategy, chosen: Sequence[str] | None) -> None:
        numeric = {n: p for n, p in strategy._parameters.items() if p.kind in (int, float)}
        if chosen is None:
            ranges = {name: (p.low, p.high) for name, p in numeric.items() if p.tune}
        else:
            ranges = dict(_range(written, numeric) for written in chosen)
        self._ranges = {name: limits for name, limits in ranges.items() if limits[0] < limits[1]}
        if not self._ranges:
            raise InputError(
                f"{type(strategy).__name__} has no parameter to tune. Give it an annotated number, "
                "as in `weight: float = 1.0`, or name one with --parameter."
            )
        self._whole = {name for name in self._ranges if numeric[name].kind is int}
        values = parameter_values(strategy)
        self._low, self._high = np.array(list(self._ranges.values()), float).T
        self._start = np.clip([values[name] for name in self._ranges], self._low, self._high)
        size = 2.5 * np.maximum(
            np.abs(self._start), [2 if n in self._whole else 1 for n in self._ranges]
        )
        self._unit = np.where(np.isfinite(self._high - self._low), self._high - self._low, size)
        self.population = 8 + int(4 * math.log(len(self._ranges)))  # generous, as trials are noisy
        self.shape = self.population, max(2, len(self._ranges))
        """Of a generation's points. CMA needs two axes."""

    def __str__(self) -> str:
        return ",".join(f"{name}={low:g}:{high:g}" for name, (low, high) in self._ranges.items())

    def optimiser(self, seed: int) -> Any:
        from cmaes import CMA

        bounds = (np.array([self._low, self._high]) - self._start).T / self._unit[:, None]
        bounds = np.resize(bounds.clip(-1e6, 1e6), (self.shape[1], 2))
        start = np.zeros(len(bounds))
        return CMA(start, _FIRST_STEP, bounds, seed=seed % 2**32, population_size=self.population)

    def values(self, point: np.ndarray) -> dict[str, Any]:
        """Rounded, so that what is measured is exactly what gets printed."""
        exact = self._start + self._unit * point[: len(self._start)]
        values = {}
        for (name, (low, high)), value, unit in zip(
            self._ranges.items(), exact, self._unit, strict=True
        ):
            digits = 0 if name in self._whole else 3 - math.floor(math.log10(unit))
            rounded = min(max(round(float(value), digits), low), high)
            values[name] = int(rounded) if name in self._whole else float(rounded)
        return values


def _range(written: str, numeric: dict[str, Parameter]) -> tuple[str, tuple[float, float]]:
    name, equals, limits = (part.strip() for part in written.partition("="))
    if name not in numeric:
        raise unknown("numeric parameter", name, numeric)
    spec = numeric[name]
    if not equals:
        return name, (spec.low, spec.high)
    low, colon, high = limits.partition(":")
    if not colon or not spec.check(name, low) < spec.check(name, high):
        raise InputError(f"Write a range as {name}=LOW:HIGH, not {text.brief(written)}.")
    return name, (spec.check(name, low), spec.check(name, high))
