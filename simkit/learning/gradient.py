"""PPO's loss and its gradient, as one kernel, so that threads need not wait for each other."""

import math

import numpy as np
from numba import njit
from numba.extending import register_jitable

from simkit.jit.backend import cached
from simkit.jit.blocks import BLOCK, dot, load, plus_times, store
from simkit.learning.experience import CHANCE, CHOSEN, GAIN, OPTIONS, ROW, Experience
from simkit.learning.network import HEADS, Network, active_units, sum_rows

_CLIP = 0.2  # how far a move's chance may stray, as a ratio, from what it was in play
_BARRIER = 0.004  # the weight of a loss that keeps every move in reach, so that habits can change
_FIRST, _SECOND = range(2)  # the hidden layers


@register_jitable
def _notes(tape: Experience, row: int, rows: int = 1) -> range:
    """Unsigned, which spares each look-up the test for an index from the end."""
    return range(np.uint64(tape.ends[row]), np.uint64(tape.ends[row + rows]))


@register_jitable
def _add_to_rows(
    into: np.ndarray, places: np.ndarray, factors: np.ndarray, slopes: np.ndarray, row: int
) -> None:
    """The way back through `sum_rows`."""
    last = len(into) - 1
    for column in range(0, into.shape[1], BLOCK):
        slope = load(slopes, row, column)
        store(into, last, column, plus_times(load(into, last, column), slope, 1))
        for index in range(len(places)):
            at = places[index]
            store(into, at, column, plus_times(load(into, at, column), slope, factors[index]))


@register_jitable
def _product(left: np.ndarray, row: int, right: np.ndarray, other: int) -> float:
    total = dot(load(left, row, 0), load(right, other, 0))
    for column in range(BLOCK, left.shape[1], BLOCK):
        total += dot(load(left, row, column), load(right, other, column))
    return total


@register_jitable
def _transpose(matrix: np.ndarray, into: np.ndarray) -> None:
    for row in range(matrix.shape[0]):
        for column in range(matrix.shape[1]):
            into[column, row] = matrix[row, column]


@register_jitable
def _policy_loss(
    likings: np.ndarray, pulls: np.ndarray, chosen: int, was: float, gain: float, curiosity: float
) -> float:
    """Of one decision, whose move had the chance `was`. `pulls` gets its slope in each liking."""
    count, best, total, entropy, mean = len(likings), likings.max(), 0.0, 0.0, 0.0
    for option in range(count):
        pulls[option] = math.exp(likings[option] - best)
        total, mean = total + pulls[option], mean + likings[option] / count
    base = best + math.log(total)
    for option in range(count):
        pulls[option] /= total
        entropy -= pulls[option] * (likings[option] - base)
    ratio = pulls[chosen] / was
    hoped, capped = ratio * gain, min(max(ratio, 1 - _CLIP), 1 + _CLIP) * gain
    pull = hoped if hoped <= capped else 0.0
    for option in range(count):
        chance = pulls[option]
        pulls[option] = pull * (chance - (option == chosen)) + _BARRIER * (chance - 1 / count)
        pulls[option] += curiosity * chance * (likings[option] - base + entropy)
    return float(_BARRIER * (base - mean) - min(hoped, capped) - curiosity * entropy)


@cached
@njit(nogil=True, fastmath={"reassoc", "contract"}, error_model="numpy")
def gradient(
    weights: Network,
    tape: Experience,
    picked: np.ndarray,
    advantages: np.ndarray,
    curiosity: float,
    into: Network,
) -> float:
    """The total loss of the `picked` steps. Its gradient is written `into` a network.

    Only active units count, and only the outputs that a decision's moves use.
    """
    first, second, last = weights
    kind, width, count, loss = first.dtype, first.shape[1], last.shape[1], 0.0
    by_output, found = np.empty((count, width), kind), np.zeros((count, width), kind)
    hidden, back = np.empty((2, width), kind), np.empty((2, width), kind)
    units, levels = np.empty(width, np.int32), np.empty(width, kind)
    outputs, slopes = np.empty(count, kind), np.empty(count, kind)
    used, last_use = np.arange(count + 1).astype(np.uint32), np.full(count, -1)
    most = 0
    for index in picked:
        most = max(most, tape.steps[index, OPTIONS])
    likings, pulls = np.empty(most), np.empty(most)
    for layer in into:
        layer.fill(0)
    _transpose(last[:-1], by_output)
    for index in picked:
        row, options, size = tape.steps[index, ROW], tape.steps[index, OPTIONS], HEADS
        start, stop, figures = tape.ends[row], tape.ends[row + 1], tape.figures[index]
        places, values = tape.places[start:stop], tape.values[start:stop]
        sum_rows(hidden, _FIRST, first, places, values)
        active = active_units(hidden[_FIRST], units, levels)
        sum_rows(hidden, _SECOND, second, units[:active], levels[:active])
        for unit in range(width):
            hidden[_SECOND, unit] = max(hidden[_SECOND, unit], np.float32(0))
            back[_FIRST, unit], back[_SECOND, unit] = 0, 0

        for note in _notes(tape, row + 1, options):
            used[size] = place = np.uint32(HEADS + tape.places[note])
            size, last_use[place] = size + (last_use[place] != index), index
        for slot in range(size):
            place = used[slot]
            outputs[place] = last[width, place] + _product(hidden, _SECOND, by_output, place)
            slopes[place] = 0
        for option in range(options):
            liking = 0.0
            for note in _notes(tape, row + 1 + option):
                liking += outputs[np.uint32(HEADS + tape.places[note])] * tape.values[note]
            likings[option] = liking
        made = tape.steps[index, CHOSEN], figures[CHANCE], advantages[index], curiosity
        loss += _policy_loss(likings[:options], pulls, *made)
        for option in range(options):
            for note in _notes(tape, row + 1 + option):
                slopes[np.uint32(HEADS + tape.places[note])] += pulls[option] * tape.values[note]
        for head in range(HEADS):
            slopes[head] = outputs[head] - (figures[head] + figures[GAIN + head])
            loss += slopes[head] * slopes[head] / 2

        for slot in range(size):
            into.last[width, used[slot]] += slopes[used[slot]]
        for column in range(0, width, BLOCK):
            own, total = load(hidden, _SECOND, column), load(back, _SECOND, column)
            for slot in range(size):
                place, slope = used[slot], slopes[used[slot]]
                store(found, place, column, plus_times(load(found, place, column), own, slope))
                total = plus_times(total, load(by_output, place, column), slope)
            store(back, _SECOND, column, total)
        for unit in range(width):
            back[_SECOND, unit] *= np.float32(hidden[_SECOND, unit] > 0)
        _add_to_rows(into.second, units[:active], levels[:active], back, _SECOND)
        for unit in units[:active]:
            back[_FIRST, unit] = _product(back, _SECOND, second, unit)
        _add_to_rows(into.first, places, values, back, _FIRST)
    _transpose(found, into.last)
    return loss
