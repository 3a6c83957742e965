"""A network with two hidden layers, and how it chooses a move.

Choosing uses only sums in a fixed order and + - * /, so it gives the same bits on every CPU.
"""

import itertools
from typing import Any, NamedTuple

import numpy as np

from simkit.core.features import Features
from simkit.jit.primitives import BLOCK, add_rows

WIDTH = 128
WIN, SCORE, HEADS = range(3)
"""The first outputs say what the mover can expect. Those for its moves' features follow."""

_WIDTH_PLACES = WIDTH + 1


class Network(NamedTuple):
    """A row for each unit of the layer before, and a last one that is always added."""

    first: np.ndarray
    second: np.ndarray
    last: np.ndarray


def shapes(features: Features) -> list[tuple[int, int]]:
    outputs = -(-(HEADS + features.outputs) // BLOCK) * BLOCK
    return [(features.inputs + 1, WIDTH), (WIDTH + 1, WIDTH), (WIDTH + 1, outputs)]


def over(numbers: np.ndarray, sizes: list[tuple[int, int]]) -> Network:
    """The layers as views of one flat array."""
    ends = list(itertools.accumulate(rows * columns for rows, columns in sizes))
    return Network(*map(np.reshape, np.split(numbers, ends[:-1]), sizes))


def untrained(features: Features, seed: int) -> np.ndarray:
    """Flat. It starts by choosing at random."""
    rng, sizes = np.random.default_rng(seed), shapes(features)
    numbers = np.zeros(sum(rows * columns for rows, columns in sizes), np.float32)
    first, second, _ = over(numbers, sizes)
    first[:-1] = rng.uniform(-1, 1, first[:-1].shape) * np.sqrt(3 / min(features.inputs, 64))
    second[:-1] = rng.uniform(-1, 1, second[:-1].shape) * np.sqrt(3 / WIDTH)
    return numbers


def layer(weights: Any, places: Any, values: Any, start: int, stop: int) -> np.ndarray:
    total = weights[-1].copy()
    add_rows(total, weights, places, values, start, stop)
    return np.asarray(total)


def outputs_of(hidden: np.ndarray, second: np.ndarray, last: np.ndarray) -> np.ndarray:
    places, values = np.zeros(_WIDTH_PLACES, np.int32), np.zeros(_WIDTH_PLACES, np.float32)
    hidden = layer(second, places, values, 0, _active(hidden, places, values))
    return layer(last, places, values, 0, _active(hidden, places, values))


def _active(hidden: np.ndarray, places: np.ndarray, values: np.ndarray) -> int:
    count = 0
    for unit in range(WIDTH):
        places[count], values[count] = unit, hidden[unit]
        count += int(hidden[unit] > 0)
    return count


def liking(outputs: Any, places: Any, values: Any, start: int, stop: int) -> float:
    """For the move with these features."""
    total = 0.0
    for index in range(start, stop):
        total += float(outputs[HEADS + int(places[index])]) * float(values[index])
    return total


def to_chances(likings: list[float]) -> None:
    """The softmax, in place."""
    best, total = max(likings), 0.0
    for index in range(len(likings)):
        likings[index] = _exp(likings[index] - best)
        total += likings[index]
    for index in range(len(likings)):
        likings[index] /= total


def _exp(x: float) -> float:
    """For x up to 0. Libraries differ in the last bit."""
    x = max(x, -40.0) / 256
    power = 1 + x * (1 + x * (1 / 2 + x * (1 / 6 + x * (1 / 24 + x * (1 / 120)))))
    for _ in range(8):
        power *= power
    return power
