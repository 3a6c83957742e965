"""PPO's loss and its gradient. Only the middle layer is dense, and is left to BLAS."""

import math

import numpy as np
from numba import njit
from numba.extending import register_jitable

from simkit.jit.backend import cached
from simkit.learning import network
from simkit.learning.experience import CHANCE, CHOSEN, GAIN, OPTIONS, ROW, Experience
from simkit.learning.network import HEADS, Network

_CLIP = 0.2  # how far a move's chance may stray, as a ratio, from what it was in play
_BARRIER = 0.004  # the weight of a loss that keeps every move in reach, so that habits can change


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
    for index in range(len(steps)):
        start, stop, own = ends[steps[index, ROW]], ends[steps[index, ROW] + 1], hidden[index]
        for unit in range(len(own)):
            own[unit] = weights[len(weights) - 1, unit]
        network.add_rows(own, weights, places, values, start, stop)
        for unit in range(len(own)):
            own[unit] = max(own[unit], np.float32(0))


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
    width = slopes.shape[1] // network.BLOCK * network.BLOCK
    for index in range(len(steps)):
        own = slopes[index]
        for note in range(ends[steps[index, ROW]], ends[steps[index, ROW] + 1]):
            row, value = into[np.uint32(places[note])], values[note]
            for unit in range(width):
                row[unit] += own[unit] * value


@cached
@njit(nogil=True)
def _through_units(slopes: np.ndarray, active: np.ndarray, total: np.ndarray) -> None:
    """No slope passes a unit that is at zero. `total` gets the sum of those that do."""
    total[:] = 0
    for index in range(len(slopes)):
        for unit in range(len(total)):
            slope = slopes[index, unit] if active[index, unit] > 0 else np.float32(0)
            slopes[index, unit] = slope
            total[unit] += slope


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
def _last_layer(
    places: np.ndarray,
    values: np.ndarray,
    ends: np.ndarray,
    steps: np.ndarray,
    figures: np.ndarray,
    advantages: np.ndarray,
    curiosity: float,
    hidden: np.ndarray,
    weights: np.ndarray,
    always: np.ndarray,
    into: np.ndarray,
    into_always: np.ndarray,
    back: np.ndarray,
) -> float:
    """Forth and back, for only those outputs that a decision's moves use. Gives the total loss.

    `weights` and `into` have a row for each output. `back` gets the slopes in `hidden`.
    """
    width, count, loss = hidden.shape[1] // network.BLOCK * network.BLOCK, len(weights), 0.0
    outputs, slopes = np.empty(count, weights.dtype), np.zeros(count, weights.dtype)
    used, last_use = np.arange(count + 1).astype(np.uint32), np.full(count, -1)
    most = steps[:, OPTIONS].max() if len(steps) else 0
    likings, pulls = np.empty(most), np.empty(most)
    for index in range(len(steps)):
        first, options, size = steps[index, ROW] + 1, steps[index, OPTIONS], HEADS
        for note in range(ends[first], ends[first + options]):
            used[size] = place = np.uint32(HEADS + places[note])
            size, last_use[place] = size + (last_use[place] != index), index
        for slot in range(size):
            place = used[slot]
            total = always[place]
            for unit in range(width):
                total += hidden[index, unit] * weights[place, unit]
            outputs[place], slopes[place] = total, 0
        for option in range(options):
            liking = 0.0
            for note in range(ends[first + option], ends[first + option + 1]):
                liking += outputs[np.uint32(HEADS + places[note])] * values[note]
            likings[option] = liking
        made = steps[index, CHOSEN], figures[index, CHANCE], advantages[index], curiosity
        loss += _policy_loss(likings[:options], pulls, *made)
        for option in range(options):
            for note in range(ends[first + option], ends[first + option + 1]):
                slopes[np.uint32(HEADS + places[note])] += pulls[option] * values[note]
        for head in range(HEADS):
            slopes[head] = outputs[head] - (figures[index, head] + figures[index, GAIN + head])
            loss += slopes[head] * slopes[head] / 2
        for slot in range(size):
            place = used[slot]
            slope = slopes[place]
            into_always[place] += slope
            for unit in range(width):
                into[place, unit] += slope * hidden[index, unit]
            for unit in range(width):
                back[index, unit] += slope * weights[place, unit]
    return loss


def gradient(
    weights: Network, tape: Experience, advantages: np.ndarray, curiosity: float, into: Network
) -> float:
    """The total loss of the tape's steps. Its gradient is written `into` a network."""
    notes, (first, second, last) = (tape.places, tape.values, tape.ends, tape.steps), weights
    one = np.empty((len(tape.steps), first.shape[1]), first.dtype)
    _first_layer(*notes, first, one)
    two = one @ second[:-1]
    two += second[-1]
    np.maximum(two, 0, out=two)
    by_output, slopes = np.ascontiguousarray(last[:-1].T), np.zeros_like(two)
    found, into.last[-1], into.first[:-1] = np.zeros_like(by_output), 0, 0
    layer = two, by_output, last[-1], found, into.last[-1], slopes
    loss = _last_layer(*notes, tape.figures, advantages, curiosity, *layer)
    into.last[:-1] = found.T
    _through_units(slopes, two, into.second[-1])
    np.matmul(one.T, slopes, out=into.second[:-1])
    _through_units(slopes := slopes @ second[:-1].T, one, into.first[-1])
    _first_layer_back(*notes, into.first, slopes)
    return float(loss)
