"""A random stream as users meet it: in Python, in compiled code and in their `@njit` functions."""

import math
from collections.abc import MutableSequence, Sequence
from typing import Any, TypeVar

import numpy as np
from numba import extending, njit, types

from simkit.jit.backend import cached
from simkit.jit.primitives import new, shift_right, wrap
from simkit.jit.scratch import is_compiled
from simkit.jit.streams import SEAT, next_below, next_bits, stream
from simkit.jit.struct import Ints, Struct, word

T = TypeVar("T")

_LARGEST = 2**63 - 1
_METHODS = "random, below, randint, randrange, uniform, gauss, choice, choices, sample and shuffle"
_INSTEAD = {
    "integers": "randrange(low, high)",
    "getrandbits": "below(2**k)",
    "permutation": "sample(items, len(items))",
    "rand": "random()",
    **dict.fromkeys(("normal", "normalvariate", "randn"), "gauss(mu, sigma)"),
}


class Rng(Struct):
    """A seeded random stream (wyrand). The engine gives each seat its own for each game."""

    _state: int = word()

    def _bits(self) -> int:
        return next_bits(self._raw)

    def random(self) -> float:
        """A float from 0 up to, but not including, 1."""
        return shift_right(next_bits(self._raw), 11) * 2.0**-53

    def below(self, n: int) -> int:
        """A whole number from 0 to `n - 1`."""
        if n < 1:
            raise ValueError("rng.below(n) needs n of at least 1")
        limit = int(n)
        if limit <= _LARGEST:
            return next_below(self._raw, limit)
        bits = next_bits(self._raw)  # only plain Python gets here; the bits count as unsigned
        return (bits * limit >> 64) + (limit if bits < 0 else 0)

    def choice(self, items: Sequence[T]) -> T:
        """One of the items of a list, tuple, range or array, each as likely as the others."""
        if len(items) == 0:
            raise IndexError("rng.choice(items) needs at least one item")
        return items[next_below(self._raw, len(items))]

    def shuffle(self, items: MutableSequence[Any]) -> None:
        """Put a list, or an array of one dimension, in a random order."""
        if isinstance(items, np.ndarray) and items.ndim > 1:
            raise TypeError("rng.shuffle takes one dimension; shuffle a row, or array.reshape(-1)")
        if not is_compiled() and isinstance(items, list):
            list.__setitem__(items, slice(None), [items[n] for n in _order(self._raw, len(items))])
        else:
            shuffle(items, len(items), self)

    def randint(self, low: int, high: int) -> int:
        """A whole number from `low` to `high`, both included."""
        if high < low:
            raise ValueError("rng.randint(low, high) needs a high that is at least low")
        return low + self.below(high - low + 1)

    def randrange(self, start: int, stop: int | None = None, step: int = 1) -> int:
        """One of the numbers of that `range`."""
        numbers = range(0, start, step) if stop is None else range(start, stop, step)
        if len(numbers) == 0:
            raise ValueError("rng.randrange needs a range that is not empty")
        return numbers[self.below(len(numbers))]

    def uniform(self, low: float, high: float) -> float:
        """A float from `low` to `high`."""
        return low + (high - low) * self.random()

    def gauss(self, mu: float = 0.0, sigma: float = 1.0) -> float:
        """From the normal distribution with this mean and standard deviation."""
        radius = math.sqrt(-2 * math.log(1 - self.random()))
        return mu + sigma * radius * math.cos(2 * math.pi * self.random())

    def sample(self, items: Sequence[T], k: int) -> list[T]:
        """A new list of `k` of the items, each taken at most once."""
        if not 0 <= k <= len(items):
            raise ValueError("rng.sample(items, k) needs a k from 0 to the number of items")
        pool = list(items)
        self.shuffle(pool)
        return pool[:k]

    def choices(
        self, items: Sequence[T], weights: Sequence[float] | None = None, k: int = 1
    ) -> list[T]:
        """A list of `k` picks, each from all the items, and as likely as its weight."""
        if weights is None:
            return [self.choice(items) for _ in range(k)]
        if len(weights) != len(items) or min(weights) < 0 or not sum(weights) > 0:
            raise ValueError("rng.choices needs a weight for each item: none below 0, not all 0")
        return [items[self._weighted(weights)] for _ in range(k)]

    def _weighted(self, weights: Sequence[float]) -> int:
        left, found = self.random() * sum(weights), 0
        for index in range(len(weights)):
            if weights[index] > 0 and left >= 0:
                left, found = left - weights[index], index
        return found

    def __getattr__(self, name: str) -> Any:
        instead = f"; use rng.{_INSTEAD[name]}" if name in _INSTEAD else f". It has {_METHODS}"
        why = ", since the run's seed sets it" if name == "seed" else instead
        raise AttributeError(f"rng has no '{name}'{why}")

    @staticmethod
    def seeded(seed: int) -> "Rng":
        """A stream for use outside the engine, such as calling `choose` by hand."""
        rng = new(Rng)
        rng._state = stream(wrap(seed), SEAT, 0)
        return rng


@extending.register_jitable
def shuffle(items: Any, size: int, rng: Rng) -> None:
    """Shuffle the first `size` items in place."""
    for last in range(size - 1, 0, -1):
        other = next_below(rng._raw, last + 1)
        items[last], items[other] = items[other], items[last]


@cached
@njit
def _order(state: Ints, size: int) -> list[int]:
    """Where `shuffle` takes each item from, which spares plain Python a call for each."""
    places = list(range(size))
    for last in range(size - 1, 0, -1):
        other = next_below(state, last + 1)
        places[last], places[other] = places[other], places[last]
    return places


class _RngType(types.Type):
    state = types.int64[::1]


RNG = _RngType("Rng")
"""What numba takes an `Rng` for."""


@extending.register_model(_RngType)
class _RngModel(extending.models.StructModel):
    def __init__(self, manager: Any, rng_type: _RngType) -> None:
        super().__init__(manager, rng_type, [("state", rng_type.state)])


@extending.unbox(_RngType)
def _unbox(rng_type: _RngType, rng: Any, c: Any) -> Any:
    raw = c.pyapi.object_getattr_string(rng, "_raw")
    state = c.unbox(rng_type.state, raw)
    c.pyapi.decref(raw)
    value = c.context.make_tuple(c.builder, rng_type, [state.value])
    return extending.NativeValue(value, state.is_error)


@extending.overload_method(_RngType, "shuffle", strict=False)
def _shuffle(rng: Any, items: Any) -> Any:
    if getattr(items, "ndim", 1) > 1:
        return None
    return lambda rng, items: shuffle(items, len(items), rng)


@extending.overload_method(_RngType, "below", strict=False)
def _below(rng: Any, n: Any) -> Any:
    def below(rng: Rng, n: int) -> int:
        if not 1 <= n <= _LARGEST:
            raise ValueError("rng.below(n) needs n of at least 1, and in @njit code below 2**63")
        return next_below(rng._raw, int(np.int64(n)))

    return below


extending.typeof_impl.register(Rng)(lambda rng, context: RNG)
extending.make_attribute_wrapper(_RngType, "state", "_raw")
extending.overload_method(_RngType, "random", strict=False)(lambda self: Rng.random)
extending.overload_method(_RngType, "choice", strict=False)(lambda self, items: Rng.choice)
extending.overload_method(_RngType, "randint", strict=False)(lambda self, low, high: Rng.randint)
extending.overload_method(_RngType, "uniform", strict=False)(lambda self, low, high: Rng.uniform)
