"""Searches in short rows of whole numbers, several at a time.

A loop over a hand ends where no CPU can guess, and a wrong guess costs as much as ten of its turns.
Where the CPU has vectors, `lowering/lanes.py` makes each of the first two a few instructions.
"""

import operator
from typing import Any

from simkit.jit.primitives import lowest, popcount

LANES = 16


def tested(test: Any, items: Any, start: int, stop: int, other: int) -> int:
    """A mask of the next `LANES` items before `stop` for which `test(item, other)` holds."""
    found = 0
    for lane in range(min(stop - start, LANES)):
        found |= int(test(items[start + lane], other)) << lane
    return found


def pull(items: Any, start: int, stop: int) -> None:
    """Each place before `stop`, which is under `LANES`, gets the item after it."""
    for place in range(start, stop):
        items[place] = items[place + 1]


def find(items: Any, stop: int, wanted: int) -> int:
    """The first place before `stop` that has it, or -1."""
    start, hits = 0, tested(operator.eq, items, 0, stop, wanted)
    while not hits:
        if (start := start + LANES) >= stop:
            return -1
        hits = tested(operator.eq, items, start, stop, wanted)
    return start + lowest(hits)


def tally(test: Any, items: Any, stop: int, other: int) -> int:
    """Of the items before `stop`."""
    start, found = LANES, popcount(tested(test, items, 0, stop, other))
    while start < stop:
        start, found = start + LANES, found + popcount(tested(test, items, start, stop, other))
    return found


def close_gap(items: Any, place: int, last: int) -> None:
    """Move the items after a place, up to the one at `last`, down by one."""
    if last < LANES:
        pull(items, place, last)
    else:
        for each in range(place, last):
            items[each] = items[each + 1]
