"""A network with two hidden layers, and how it chooses a move.

Choosing uses only sums in a fixed order and + - * /, so it gives the same bits on every CPU.
"""

import itertools
from typing import NamedTuple

import numpy as np
from numba import njit

from simkit.core.features import Features
from simkit.jit.backend import cached

WIDTH, NARROW = 128, 64
WIN, SCORE, HEADS = range(3)
"""The first outputs say what the mover can expect. Those for its moves' features follow."""

BLOCK = 64  # layers are a multiple of this wide, so vector loops have no remainder


class Network(NamedTuple):
    """A row for each unit of the layer before, and a last one that is always added."""

    first: np.ndarray
    second: np.ndarray
    last: np.ndarray


def shapes(features: Features, width: int = WIDTH) -> list[tuple[int, int]]:
    outputs = -(-(HEADS + features.move.size) // BLOCK) * BLOCK
    return [(features.position.size + 1, width), (width + 1, width), (width + 1, outputs)]


def over(numbers: np.ndarray, sizes: list[tuple[int, int]]) -> Network:
    """The layers as views of one flat array."""
    ends = list(itertools.accumulate(rows * columns for rows, columns in sizes))
    return Network(*map(np.reshape, np.split(numbers, ends[:-1]), sizes))


def untrained(features: Features, seed: int, width: int = WIDTH) -> np.ndarray:
    """Flat. It starts by choosing at random."""
    rng, sizes = np.random.default_rng(seed), shapes(features, width)
    numbers = np.zeros(sum(rows * columns for rows, columns in sizes), np.float32)
    first, second, _ = over(numbers, sizes)
    first[:-1] = rng.uniform(-1, 1, first[:-1].shape) * np.sqrt(3 / min(features.position.size, 64))
    second[:-1] = rng.uniform(-1, 1, second[:-1].shape) * np.sqrt(3 / width)
    return numbers


@cached
@njit
def add_rows(
    total: np.ndarray,
    matrix: np.ndarray,
    places: np.ndarray,
    factors: np.ndarray,
    start: int,
    stop: int,
) -> None:
    """Add a stretch of scaled rows to `total`, whose length is a multiple of `BLOCK`.

    They are added in order, but four in one pass, which saves loads and stores.
    """
    for index in range(start, stop):
        if not 0 <= places[index] < len(matrix):
            raise IndexError("the weights do not fit the game's features")
    split, width = stop - (stop - start) % 4, len(total) // BLOCK * BLOCK
    for index in range(start, split, 4):
        a, b, c, d = places[index], places[index + 1], places[index + 2], places[index + 3]
        p, q, r, s = factors[index], factors[index + 1], factors[index + 2], factors[index + 3]
        for unit in range(width):
            half = total[unit] + matrix[a, unit] * p + matrix[b, unit] * q
            total[unit] = half + matrix[c, unit] * r + matrix[d, unit] * s
    for index in range(split, stop):
        a, p = places[index], factors[index]
        for unit in range(width):
            total[unit] += matrix[a, unit] * p


@cached
@njit
def layer(
    weights: np.ndarray, places: np.ndarray, values: np.ndarray, start: int, stop: int
) -> np.ndarray:
    if len(weights) == 0:
        raise IndexError("a layer has no weights")
    total = weights[-1].copy()
    add_rows(total, weights, places, values, start, stop)
    return total


@cached
@njit
def _next_layer(weights: np.ndarray, hidden: np.ndarray) -> np.ndarray:
    """Only the units above zero count."""
    places, values, count = np.empty(len(hidden), np.int32), np.empty(len(hidden), np.float32), 0
    for unit in range(len(hidden)):
        places[count], values[count] = unit, hidden[unit]
        count += hidden[unit] > 0
    return layer(weights, places, values, 0, count)


@cached
@njit
def outputs_of(hidden: np.ndarray, second: np.ndarray, last: np.ndarray) -> np.ndarray:
    return _next_layer(last, _next_layer(second, hidden))


@cached
@njit
def logit(
    outputs: np.ndarray, places: np.ndarray, values: np.ndarray, start: int, stop: int
) -> float:
    """For the move with these features."""
    total = 0.0
    for index in range(start, stop):
        place = HEADS + places[index]
        if not 0 <= place < len(outputs):
            raise IndexError("the weights do not fit the game's features")
        total += np.float64(outputs[place]) * np.float64(values[index])
    return total


def to_chances(likings: list[float]) -> None:
    """The softmax, in place."""
    best, total = max(likings), 0.0
    for index in range(len(likings)):
        likings[index] = _exp(likings[index] - best)
        total += likings[index]
    for index in range(len(likings)):
        likings[index] /= total


@cached
@njit
def _exp(x: float) -> float:
    """For x up to 0. Libraries differ in the last bit."""
    x = max(x, -40.0) / 256
    power = 1 + x * (1 + x * (1 / 2 + x * (1 / 6 + x * (1 / 24 + x * (1 / 120)))))
    for _ in range(8):
        power *= power
    return power
