"""Proximal policy optimisation: the loss, its gradient, and steps of Adam down it."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numba import njit

from simkit.jit.backend import cached
from simkit.jit.kernel import Kernel
from simkit.jit.style import CompileStyle
from simkit.learning import network
from simkit.learning.experience import CHANCE, CHOSEN, GAIN, OPTIONS, ROW, Experience
from simkit.learning.network import HEADS, SCORE, WIN, Network

_CLIP = 0.2  # how far a move's chance may stray, as a ratio, from what it was in play
_BARRIER = 0.004  # the weight of a loss that keeps every move in reach, so that habits can change
_SETTLING = 0.1  # how far the settled weights follow the others after each batch
_SHARDS, _SHARD = 4, 512
"""A step's decisions come in so many pieces of such a size, however many cores there are."""


class StepSettings(NamedTuple):
    rate: float
    curiosity: float
    """The bonus for entropy."""
    points: float
    """How much the score counts, from 0 to 1; the win counts for the rest."""
    damping: float
    """The pull back to the settled weights, which keeps bluffing from swinging to extremes."""


def settings_at(done: float, objective: str) -> StepSettings:
    """Given the share of the training that is done. Points give a hint long before wins do."""
    points = 1.0 if objective == "score" else max(0.0, 1 - done / 0.7)
    return StepSettings(
        0.005 * min(1, (1.005 - done) / 0.4), 0.022 - 0.02 * done, points, 0.5 * done
    )


@cached
@njit(nogil=True)
def _first_layer(
    places: np.ndarray,
    values: np.ndarray,
    ends: np.ndarray,
    steps: np.ndarray,
    weights: np.ndarray,
    hidden: np.ndarray,
) -> None:
    """Its inputs are sparse, so it adds rows where the others use BLAS."""
    for index in range(len(steps)):
        start, stop = ends[steps[index, ROW]], ends[steps[index, ROW] + 1]
        network.add_rows(hidden[index], weights, places, values, start, stop)


@cached
@njit(nogil=True)
def _first_layer_back(
    places: np.ndarray,
    values: np.ndarray,
    ends: np.ndarray,
    steps: np.ndarray,
    into: np.ndarray,
    slopes: np.ndarray,
) -> None:
    for index in range(len(steps)):
        for note in range(ends[steps[index, ROW]], ends[steps[index, ROW] + 1]):
            place, value = places[note], values[note]
            for unit in range(slopes.shape[1]):
                into[place, unit] += slopes[index, unit] * value


def _losses(
    places: np.ndarray,
    values: np.ndarray,
    ends: np.ndarray,
    steps: np.ndarray,
    figures: np.ndarray,
    advantages: np.ndarray,
    curiosity: np.ndarray,
    outputs: np.ndarray,
    slopes: np.ndarray,
    losses: np.ndarray,
) -> int:
    """Each decision's loss, and its slope in each of the network's outputs."""
    for index in range(len(steps)):
        first, chosen, given = steps[index, ROW] + 1, steps[index, CHOSEN], outputs[index]
        rows = range(first, first + steps[index, OPTIONS])
        likings = [network.logit(given, places, values, ends[row], ends[row + 1]) for row in rows]
        chances = list(likings)
        network.to_chances(chances)
        best = chances.index(max(chances))
        base, entropy = likings[best] - math.log(chances[best]), 0.0
        for option in range(len(chances)):
            entropy -= chances[option] * (likings[option] - base)
        ratio, advantage = chances[chosen] / figures[index, CHANCE], advantages[index]
        hoped, capped = ratio * advantage, min(max(ratio, 1 - _CLIP), 1 + _CLIP) * advantage
        losses[index] = -min(hoped, capped) - curiosity[0] * entropy
        losses[index] += _BARRIER * (base - sum(likings) / len(likings))
        pull = hoped if hoped <= capped else 0.0
        for option, row in enumerate(rows):
            slope = pull * (chances[option] - (option == chosen))
            slope += _BARRIER * (chances[option] - 1 / len(chances))
            slope += curiosity[0] * chances[option] * (likings[option] - base + entropy)
            for note in range(ends[row], ends[row + 1]):
                slopes[index, HEADS + places[note]] += slope * values[note]
        for head in range(HEADS):
            error = given[head] - (figures[index, head] + figures[index, GAIN + head])
            losses[index] += error * error / 2
            slopes[index, head] = error
    return 0


_LOSSES = Kernel(_losses, "the training", CompileStyle.UNCHECKED)


def gradient(
    weights: Network, tape: Experience, advantages: np.ndarray, curiosity: float, into: Network
) -> float:
    """The total loss of the tape's steps. Its gradient is written `into` a network."""
    notes, (first, second, last) = (tape.places, tape.values, tape.ends, tape.steps), weights
    one = np.tile(first[-1], (len(tape.steps), 1))
    _first_layer(*notes, first, one)
    two = np.maximum(one, 0, out=one) @ second[:-1]
    two += second[-1]
    outputs = np.maximum(two, 0, out=two) @ last[:-1]
    outputs += last[-1]
    slopes, losses = np.zeros_like(outputs), np.empty(len(outputs))
    _LOSSES(*notes, tape.figures, advantages, np.array([curiosity]), outputs, slopes, losses)
    ones = np.ones(len(outputs), outputs.dtype)
    for layer, found, active in (last, into.last, two), (second, into.second, one):
        np.matmul(active.T, slopes, out=found[:-1])
        found[-1] = ones @ slopes
        slopes = slopes @ layer[:-1].T
        slopes *= active > 0
    into.first[:-1], into.first[-1] = 0, ones @ slopes
    _first_layer_back(*notes, into.first, slopes)
    return float(losses.sum())


@dataclass
class Optimizer:
    """The flat weights, with running means of them, of their gradient and of its square."""

    weights: np.ndarray
    settled: np.ndarray
    mean: np.ndarray
    square: np.ndarray
    steps: int = 0

    def update(
        self,
        sizes: list[tuple[int, int]],
        tape: Experience,
        now: StepSettings,
        rng: np.random.Generator,
        spread: Callable[..., Iterable[Any]],
    ) -> None:
        """Go through the tape once, in random order. `spread` is a `map`, perhaps on threads."""
        if not len(tape.steps):
            return
        gains = tape.figures[:, GAIN:].astype(float)
        gains /= np.sqrt(np.mean(gains**2, axis=0)) + 1e-3
        advantages = now.points * gains[:, SCORE] + (1 - now.points) * gains[:, WIN]
        slopes = np.empty((_SHARDS, len(self.weights)), np.float32)
        weights = network.over(self.weights, sizes)
        shards = [network.over(s, sizes) for s in slopes]

        def work(picked: np.ndarray, into: Network) -> float:
            part = tape._replace(steps=tape.steps[picked], figures=tape.figures[picked])
            return gradient(weights, part, advantages[picked], now.curiosity, into)

        count = max(1, round(len(advantages) / (_SHARDS * _SHARD)))
        for picked in np.array_split(rng.permutation(len(advantages)), count):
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
