"""Operations that compile to a few instructions, written here as they behave in plain Python.

Each has a twin in `instructions` or `lowering`. Integers are signed 64-bit words in both.
"""

import ctypes
import functools
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

import numpy as np

from simkit.jit.struct import Numbers, Struct

S = TypeVar("S", bound=Struct)

_WORD = (1 << 64) - 1
_SIGN = 1 << 63

ENTRY = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_int64, ctypes.c_int64)
"""The one C signature of all compiled code."""

_UNTYPED = ctypes.CFUNCTYPE(ctypes.c_int64)

RAISED = -_SIGN
"""An entry whose code failed returns this plus the number of the failure."""


def wrap(value: int) -> int:
    """Overflow as a 64-bit word does."""
    return ((int(value) + _SIGN) & _WORD) - _SIGN


def times(a: int, b: int, plus: int) -> int:
    """`a * b + plus`, wrapped even in code whose arithmetic is checked."""
    return wrap(int(a) * int(b) + int(plus))


def shift_right(value: int, places: int) -> int:
    """Shift without dragging the sign along."""
    return wrap((int(value) & _WORD) >> places)


def multiply_high(a: int, b: int) -> int:
    """The upper half of the unsigned 128-bit product."""
    return (((int(a) & _WORD) * (int(b) & _WORD) >> 64) + _SIGN & _WORD) - _SIGN


def popcount(mask: int) -> int:
    return (int(mask) & _WORD).bit_count()


def lowest(mask: int) -> int:
    """The index of the lowest set bit, or 64 if there is none."""
    mask = int(mask)
    return (mask & -mask).bit_length() - 1 if mask else 64


def width(mask: int) -> int:
    """The index of the highest set bit, plus one."""
    return (int(mask) & _WORD).bit_length()


def nth_bit(mask: int, n: int) -> int:
    """The mask of the `n`-th set bit alone, counting from 0."""
    while n > 0:
        mask, n = mask & mask - 1, n - 1
    return int(mask & -mask)


def by_index(items: Any) -> Iterator[Any]:
    """For an `__iter__`. Compiled, a loop over it is as plain as one over a list."""
    index = 0
    while index < len(items):
        yield items[index]
        index += 1


def select(condition: bool, if_true: int, if_false: int) -> int:
    """A choice that never becomes a branch, for conditions that a CPU cannot predict."""
    return if_true if condition else if_false


def new(cls: type[S]) -> S:
    """A zeroed struct."""
    return cls()


def empty(cls: type[S]) -> S:
    """A struct whose words are undefined."""
    return cls()


def at(cls: type[S], location: int) -> S:
    """The struct that lies at an address. The caller keeps that memory alive."""
    words = (ctypes.c_int64 * cls._size).from_address(int(location))
    return cls(np.frombuffer(memoryview(words), np.int64))


def part(cls: type[S], whole: Struct, offset: int) -> S:
    """The struct that lies `offset` words into another."""
    return cls(whole._raw[offset : offset + cls._size])


def bound(entry: int, first: int, second: int) -> Callable[[], int]:
    """A call of an `ENTRY`. Its arguments are converted once, which halves the time of each."""
    given = map(ctypes.c_void_p.from_param, (first, second))
    return functools.partial(_UNTYPED(entry), *given)


def address(value: Struct | np.ndarray) -> int:
    array = value._raw if isinstance(value, Struct) else value
    try:  # much the quicker way
        return ctypes.addressof(ctypes.c_char.from_buffer(array))  # type: ignore[arg-type]
    except (TypeError, ValueError):  # it is read-only, empty or has gaps
        return int(array.ctypes.data)


def overwrite(target: Struct, source: Struct) -> None:
    """Copy the fields that the two structs share: one must extend the other, or be its like."""
    shared = min(target._size, source._size)
    target._raw[:shared] = source._raw[:shared]


def copy_words(target: Struct, to: int, source: Struct, start: int, count: int) -> None:
    """Nothing is checked."""
    target._raw[to : to + count] = source._raw[start : start + count]


def rows_at(location: int, rows: int, columns: int) -> np.ndarray:
    """The table of 32-bit numbers that lies at an address."""
    cells = (ctypes.c_int32 * (rows * columns)).from_address(int(location))
    return Numbers.over(np.frombuffer(memoryview(cells), np.int32).reshape(rows, columns))


def share(key: type, location: int) -> None:
    """Only compiled: note an address for the rest of the entry's call. The first one stands."""
    raise NotImplementedError


def shared(key: type) -> int:
    """Only compiled: what `share` noted."""
    raise NotImplementedError


def call(entry: int, a: int, b: int) -> int:
    """Call the `ENTRY` function at an address."""
    return int(ENTRY(int(entry))(a, b))


def as_move(answer: int) -> int:
    """Compiled: `answer` as a word, or -1 if it is no whole number."""
    return answer
