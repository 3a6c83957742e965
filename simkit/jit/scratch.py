"""Memory that a struct refers to by address for a short while, as it behaves in plain Python.

Compiled, it is a stack of blocks that lasts until `free`, or at most until the entry returns.
Python keeps it with the struct's own array. The twins are in `lowering/scratch.py`.
"""

import weakref
from typing import Any, TypeVar

import numpy as np

from simkit.jit.primitives import address
from simkit.jit.struct import Ints, Struct

S = TypeVar("S", bound=Struct)

_blocks: dict[int, list[Ints]] = {}
_notes: dict[int, list[Any]] = {}


def _root(whole: Struct) -> np.ndarray:
    return whole._raw.base if isinstance(whole._raw.base, np.ndarray) else whole._raw


def take(whole: Struct, words: int) -> int:
    """The address of a new block. Its words are undefined."""
    if id(root := _root(whole)) not in _blocks:
        for kept in _blocks, _notes:
            kept[id(root)] = []
            weakref.finalize(root, kept.pop, id(root)).atexit = False
    _blocks[id(root)].append(block := np.zeros(words, np.int64))
    return address(block)


def mark(whole: Struct) -> int:
    """What `free` goes back to."""
    return len(_blocks.get(id(_root(whole)), ()))


def free(whole: Struct, since: int) -> None:
    del _blocks.get(id(_root(whole)), [])[since:]


def words_at(whole: Struct, location: int, count: int) -> Ints:
    """They lie in `whole`, or in one of its blocks."""
    for block in (whole._raw, *reversed(_blocks.get(id(_root(whole)), ()))):
        if 0 <= (offset := (location - address(block)) // 8) < len(block):
            return block[offset : offset + count]
    raise LookupError("an error left this state half changed")


def struct_at(cls: type[S], whole: Struct, location: int) -> S:
    """As `words_at`."""
    return cls(words_at(whole, location, cls._size))


def notes(whole: Struct) -> list[Any]:
    """Only in Python: a list that lasts as long as the struct's blocks do."""
    return _notes.get(id(_root(whole)), [])


def is_compiled() -> bool:
    return False
