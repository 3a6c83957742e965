"""What pieces of syntax come down to."""

import operator
from collections.abc import Sequence
from types import MappingProxyType
from typing import Any

from simkit.jit.bits import kept_bits
from simkit.jit.compiler.special_forms import LeftToPython, append, append_span, freeze, holds_ints
from simkit.jit.library import lanes
from simkit.jit.primitives import select


class Box:
    """A variable that a function shares with its closures."""

    def __init__(self, value: Any) -> None:
        self.value = value


def extend(row: Any, more: Any) -> None:
    if isinstance(more, list):
        for index in range(len(more)):  # it may be the same list
            append(row, more[index])
    elif isinstance(more, range) and more.step == 1:
        append_span(row, more.start, len(more))
    else:
        for item in more:
            append(row, item)


def exactly(items: Any, count: int) -> Any:
    if isinstance(items, (list, tuple)):
        row = items
    else:
        row = []
        for item in items:
            append(row, item)
            if len(row) > count:
                break
    if len(row) != count:
        raise ValueError
    return row


def at_least(items: Any, count: int) -> Any:
    row = list(items)
    if len(row) < count:
        raise ValueError
    return row


def check_findable(wanted: Any) -> None:
    if isinstance(wanted, float) and wanted != wanted:
        raise LeftToPython("it looks for NaN, which Python finds only by identity")


def is_among(items: Any, wanted: Any) -> bool:
    if holds_ints(items) and type(wanted) is int:
        if (kept := kept_bits(items, 2)) is not None and (kept[0] | wanted) >> 7 == 0:
            return select(wanted < 64, kept[1], kept[2]) >> (wanted & 63) & 1 == 1
        return lanes.find(items, len(items), wanted) >= 0
    check_findable(wanted)
    for item in items:
        if item == wanted:
            return True
    return False


def answered(result: Any) -> Any:
    """Of an operator's method that declines only some values."""
    if result is NotImplemented:
        raise LeftToPython("an operator's method gives NotImplemented")
    return result


def is_sequence(subject: Any) -> bool:
    return isinstance(subject, Sequence) and not isinstance(subject, (str, bytes))


def is_mapping(subject: Any) -> bool:
    return isinstance(subject, (dict, MappingProxyType))


def values_at(table: Any, keys: Any) -> Any:
    """For a dict pattern."""
    return freeze([table[key] for key in keys]) if all(key in table for key in keys) else None


def member(members: Any, value: Any) -> Any:
    for each in members:
        if each.value == value or each is value:
            return each
    raise LeftToPython("it looks up a value that its enum does not have")


def check_step(step: int) -> None:
    if step == 0:
        raise ValueError


def bounds(cut: Any, length: int) -> tuple[int, int, int]:
    """A slice's start, step and count."""
    step = 1 if cut.step is None else operator.index(cut.step)
    check_step(step)
    low, high = (0, length) if step > 0 else (-1, length - 1)
    start = _clamp(cut.start, length, low, high, low if step > 0 else high)
    stop = _clamp(cut.stop, length, low, high, high if step > 0 else low)
    return start, step, len(range(start, stop, step))


def _clamp(index: Any, length: int, low: int, high: int, default: int) -> int:
    if index is None:
        return default
    place = operator.index(index)
    return max(place + length, low) if place < 0 else min(place, high)
