"""A network with two hidden layers, and how it chooses a move.

Choosing uses only sums in a fixed order and + - * /, so it gives the same bits on every CPU.
"""

import itertools
from typing import NamedTuple

import numpy as np
from numba import njit
from numba.extending import register_jitable

from simkit.core.features import Features
from simkit.jit.backend import cached
from simkit.jit.blocks import BLOCK, load, plus_times, store

WIDTH, NARROW = 2 * BLOCK, BLOCK
WIN, SCORE, HEADS = range(3)
"""The first outputs say what the mover can expect. Those for its moves' features follow."""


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


@register_jitable
def sum_rows(
    into: np.ndarray, row: int, weights: np.ndarray, places: np.ndarray, factors: np.ndarray
) -> None:
    """A row of `into` gets the last row of `weights`, plus those at `places`, scaled, in order."""
    for column in range(0, weights.shape[1] - BLOCK + 1, BLOCK):
        total = load(weights, len(weights) - 1, column)
        for index in range(len(places)):
            total = plus_times(total, load(weights, places[index], column), factors[index])
        store(into, row, column, total)


@register_jitable
def active_units(layer: np.ndarray, units: np.ndarray, levels: np.ndarray) -> int:
    """List those above zero, and count them."""
    count = np.uint32(0)
    for unit in range(len(layer)):
        units[count], levels[count] = unit, layer[unit]
        count += np.uint32(layer[unit] > 0)
    return int(count)


@cached
@njit
def outputs_of(
    first: np.ndarray, second: np.ndarray, last: np.ndarray, places: np.ndarray, values: np.ndarray
) -> np.ndarray:
    """For the position with these features."""
    width, is_fit = first.shape[1], len(first) > 0
    for place in places:
        is_fit &= (place >= 0) & (place < len(first))
    if not is_fit or second.shape != (width + 1, width) or len(last) != width + 1:
        raise IndexError("the weights do not fit the game's features")
    room = np.empty((3, max(width, last.shape[1])), first.dtype)
    sums, levels, units = room[0], room[1], room[2].view(np.int32)
    sum_rows(room, 0, first, places, values)
    for weights in (second, last):
        active = active_units(sums[:width], units, levels)
        sum_rows(room, 0, weights, units[:active], levels[:active])
    return sums[: last.shape[1]]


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
