"""Proximal policy optimisation: its settings, and steps of Adam down the gradient."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from simkit.jit.blocks import aligned
from simkit.learning import network
from simkit.learning.experience import GAIN, Experience, Joiner, steps_between_points
from simkit.learning.gradient import gradient
from simkit.learning.network import SCORE, WIN, Network

_SETTLING = 0.1  # how far the settled weights follow the others after each batch
_SHARDS = 4
"""A step's decisions come in so many pieces, however many cores there are."""
_RUN = 4  # decisions that stay together, since memory is slow to jump about in
_LATE = 25  # decisions of a seat, for each time that its lead changes


class Recipe(NamedTuple):
    batch: int
    """Decisions between updates of the players."""
    step: int
    """Decisions for a step of Adam."""
    rate: float
    fade: float
    """λ: how much of a later surprise is put down to a decision, for each turn between."""


USUAL = Recipe(16_384, 2048, 0.005, 0.8)
FOR_LATE_POINTS = Recipe(4096, 512, 0.003, 0.95)
"""Such a game needs a long reach, and many updates in which values can work their way back."""


def has_late_points(tape: Experience) -> bool:
    return steps_between_points(tape) > _LATE


class StepSettings(NamedTuple):
    size: int
    rate: float
    curiosity: float
    """The bonus for entropy."""
    points: float
    """How much the score counts, from 0 to 1; the win counts for the rest."""
    damping: float
    """The pull back to the settled weights, which keeps bluffing from swinging to extremes."""


def settings_at(done: float, objective: str, recipe: Recipe) -> StepSettings:
    """Given the share of the training that is done. Points give a hint long before wins do."""
    points = 1.0 if objective == "score" else max(0.0, 1 - done / 0.7)
    rate = recipe.rate * min(1, (1.005 - done) / 0.4)
    return StepSettings(recipe.step, rate, 0.022 - 0.02 * done, points, 0.5 * done)


@dataclass
class Optimizer:
    """The flat weights, with running means of them, of their gradient and of its square."""

    weights: np.ndarray
    settled: np.ndarray
    mean: np.ndarray
    square: np.ndarray
    steps: int = 0

    def __post_init__(self) -> None:
        self.weights, self._join = aligned(self.weights), Joiner()

    def update(
        self,
        sizes: list[tuple[int, int]],
        tapes: Sequence[Experience],
        now: StepSettings,
        rng: np.random.Generator,
        spread: Callable[..., Iterable[Any]],
    ) -> None:
        """Go through the tapes once, in random order. `spread` is a `map`, perhaps on threads."""
        if not len((tape := self._join(tapes)).steps):
            return
        gains = tape.figures[:, GAIN:].astype(float)
        gains /= np.sqrt(np.mean(gains**2, axis=0)) + 1e-3
        advantages = now.points * gains[:, SCORE] + (1 - now.points) * gains[:, WIN]
        slopes = aligned(np.empty((_SHARDS, len(self.weights)), np.float32))
        weights = network.over(self.weights, sizes)
        shards = [network.over(s, sizes) for s in slopes]

        def work(picked: np.ndarray, into: Network) -> float:
            return gradient(weights, tape, picked, advantages, now.curiosity, into)

        total = len(advantages)
        order = (_RUN * rng.permutation(-(-total // _RUN))[:, None] + np.arange(_RUN)).ravel()
        for picked in np.array_split(order[order < total], max(1, round(total / now.size))):
            list(spread(work, np.array_split(np.sort(picked), _SHARDS), shards))
            self._step(slopes.sum(axis=0) / np.float32(len(picked)), now.rate)
        self.settled += _SETTLING * (self.weights - self.settled)
        self.weights += now.damping * (self.settled - self.weights)

    def _step(self, slope: np.ndarray, rate: float) -> None:
        self.steps += 1
        self.mean += 0.1 * (slope - self.mean)
        self.square += 0.01 * (slope * slope + 1e-20 - self.square)  # tiny floats are slow
        self.mean += 1e-20
        size = rate * math.sqrt(1 - 0.99**self.steps) / (1 - 0.9**self.steps)
        self.weights -= size * self.mean / (np.sqrt(self.square) + 1e-6)
