"""Random streams. They are part of the stored format: replays depend on every bit here."""

from collections.abc import MutableSequence, Sequence
from typing import Any, TypeVar

import numpy as np

from simkit.jit.primitives import (
    multiply_high,
    new,
    next_below,
    next_bits,
    nth_bit,
    shift_right,
    wrap,
)
from simkit.jit.struct import Struct, word

T = TypeVar("T")

STREAMS_VERSION = 1

DEAL, WEATHER, TIMING, FIELD, SEAT = range(5)
"""What a stream is for. Seat `s` uses `SEAT + s`."""

_GOLDEN = wrap(0x9E3779B97F4A7C15)
_MIX_1, _MIX_2 = wrap(0xBF58476D1CE4E5B9), wrap(0x94D049BB133111EB)


def mix(value: int) -> int:
    """SplitMix64's finaliser: a one-to-one scramble of a word."""
    value = wrap((value ^ shift_right(value, 30)) * _MIX_1)
    value = wrap((value ^ shift_right(value, 27)) * _MIX_2)
    return value ^ shift_right(value, 31)


def stream(seed: int, purpose: int, index: int) -> int:
    """Where the stream starts that serves `purpose` in deal or game number `index`."""
    family = mix(wrap(mix(seed) + (purpose + 1) * _GOLDEN))
    return mix(wrap(family + index * _GOLDEN))


class Rng(Struct):
    """A seeded random stream (wyrand). The engine gives each seat its own for each game."""

    _state: int = word()

    def _bits(self) -> int:
        return next_bits(self)

    def random(self) -> float:
        """A float from 0 up to, but not including, 1."""
        return shift_right(self._bits(), 11) * 2.0**-53

    def below(self, n: int) -> int:
        """A whole number from 0 to `n - 1`."""
        if n < 1:
            raise ValueError("rng.below(n) needs n of at least 1")
        return next_below(self, int(n))

    def choice(self, items: Sequence[T]) -> T:
        """One of the items of a list, tuple, range or array, each as likely as the others."""
        if len(items) == 0:
            raise IndexError("rng.choice(items) needs at least one item")
        return items[self.below(len(items))]

    def shuffle(self, items: MutableSequence[Any]) -> None:
        """Put a list, or an array of one dimension, in a random order."""
        if isinstance(items, np.ndarray) and items.ndim > 1:
            raise TypeError("rng.shuffle takes one dimension; shuffle a row, or array.reshape(-1)")
        shuffle(items, len(items), self)

    @staticmethod
    def seeded(seed: int) -> "Rng":
        """A stream for use outside the engine, such as calling `choose` by hand."""
        rng = new(Rng)
        rng._state = stream(wrap(seed), SEAT, 0)
        return rng


def draw(mask: int, size: int, count: int, rng: Rng) -> int:
    """A uniform choice of `count` of the `size` set bits of `mask`.

    One random word serves five draws, which leaves a bias below one in 10**10.
    """
    rest, bits = mask, 0
    for drawn in range(count):
        if drawn % 5 == 0:
            bits = rng._bits()
        rest ^= nth_bit(rest, multiply_high(bits, size - drawn))
        bits = wrap(bits * (size - drawn))
    return mask ^ rest


def shuffle(items: Any, size: int, rng: Rng) -> None:
    """Shuffle the first `size` items in place."""
    for last in range(size - 1, 0, -1):
        other = next_below(rng, last + 1)
        items[last], items[other] = items[other], items[last]
