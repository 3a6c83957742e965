"""The set bits of a mask, as a list. The front end keeps such a list as its mask; see `masks`."""

import numpy as np
from numba import njit

import simkit.jit.instructions  # noqa: F401 (teaches numba the primitives)
from simkit.jit.backend import cached
from simkit.jit.primitives import lowest, popcount, wrap


@cached
@njit
def members(mask: int) -> list[int]:
    """What a set holds, lowest first: the indices of the mask's set bits."""
    rest, found = wrap(mask), [0] * popcount(mask)
    for place in range(len(found)):
        found[place] = lowest(rest)
        rest ^= 1 << found[place]
    return found


def members_in(words: np.ndarray, count: int) -> list[int]:
    """The `members` of a mask of several words. Their `count` must be a constant, and small."""
    return [64 * index + bit for index in range(count) for bit in members(words[index])]


def kept_bits(items: object, words: int) -> tuple[int, ...] | None:
    """What machine code may know of a list's numbers without a loop: see `rows.bits`.

    `words` must be a constant.
    """
    return None
