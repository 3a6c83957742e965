"""Random streams. They are part of the stored format: replays depend on every bit here.

A stream is an array whose first word is the state of wyrand. `mix` and `draw` are only for other
kernels, which spares numba making them callable from Python.
"""

import numpy as np
from numba import njit
from numba.extending import register_jitable

import simkit.jit.instructions  # noqa: F401 (teaches numba the primitives)
from simkit.jit.backend import cached
from simkit.jit.primitives import lowest, multiply_high, nth_bit, popcount, wrap
from simkit.jit.struct import Ints

STREAMS_VERSION = 1

DEAL, WEATHER, TIMING, FIELD, SEAT = range(5)
"""What a stream is for. Seat `s` uses `SEAT + s`."""

# Unsigned, since numba lets only unsigned sums wrap around.
_STEP, _TWIST = np.uint64(0xA0761D6478BD642F), wrap(0xE7037ED1A0B428DB)
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
_MIX_1, _MIX_2 = np.uint64(0xBF58476D1CE4E5B9), np.uint64(0x94D049BB133111EB)


@register_jitable
def mix(value: np.uint64) -> np.uint64:
    """SplitMix64's finaliser: a one-to-one scramble of a word."""
    value = (value ^ value >> np.uint64(30)) * _MIX_1
    value = (value ^ value >> np.uint64(27)) * _MIX_2
    return value ^ value >> np.uint64(31)


@cached
@njit
def stream(seed: int, purpose: int, index: int) -> int:
    """Where the stream starts that serves `purpose` in deal or game number `index`."""
    family = mix(mix(np.uint64(seed)) + np.uint64(purpose + 1) * _GOLDEN)
    return int(np.int64(mix(family + np.uint64(index) * _GOLDEN)))


@cached
@njit
def next_bits(state: Ints) -> int:
    state[0] = np.uint64(state[0]) + _STEP
    word, twisted = state[0], state[0] ^ _TWIST
    return multiply_high(word, twisted) ^ int(word * twisted)


@cached
@njit
def next_below(state: Ints, limit: int) -> int:
    """A whole number from 0 to `limit - 1`."""
    return multiply_high(next_bits(state), limit)


@cached
@njit
def random_member(mask: int, state: Ints) -> int:
    """The index of one of the set bits of a mask that is not empty."""
    return lowest(nth_bit(mask, multiply_high(next_bits(state), popcount(mask))))


@register_jitable
def draw(mask: int, size: int, count: int, state: Ints) -> int:
    """A uniform choice of `count` of the `size` set bits of `mask`.

    One random word serves five draws, which leaves a bias below one in 10**10.
    """
    rest, bits = mask, 0
    for drawn in range(count):
        if drawn % 5 == 0:
            bits = next_bits(state)
        rest ^= nth_bit(rest, multiply_high(bits, size - drawn))
        bits *= size - drawn
    return mask ^ rest
