"""A view as numbers for a learner, from the declared fields and piles that its seat can see.

In order: the viewer's seat, the round, the scores, and each field and pile as declared. Whatever is
by seat starts with the viewer's and goes on clockwise. A number is scaled to its range, and is one-
hot as well if that range is small; an array also has a tally of its values. A pile is its length
and, if it is seen, how many of each value it holds and one-hot its first and last item. Where
values have `names`, all that is done for their parts too, such as rank and suit. Ranges come from
`values=`, or else from random games with a fixed seed.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from simkit.core.features import Vector
from simkit.core.seat import BaseView
from simkit.game.declarations import FieldOrPile
from simkit.game.layout import Layout
from simkit.game.state import BaseState
from simkit.game.visibility import NOBODY, OTHERS, OWNER, PARTNERS
from simkit.jit.primitives import address, at
from simkit.jit.struct import Ints, Struct, word

VERSION = 1
"""Raised whenever the same game would get other numbers."""

LARGEST = 1e6
SCALED, ONE_HOT, TALLY, COUNTS, FIRST, LAST = range(6)
"""The last three are for piles."""

_MOST_HOT, _MOST_COUNTED, _MOST_INPUTS = 64, 256, 20_000
_MOST_PARTS, _FEW = 4, 8  # of a name; of a pile's lengths, those that are one-hot
_MANY = 0.25  # what an item counts in a tally, which may have many

Ranges = Mapping[str, Sequence[int]]
"""By field or pile, its lowest value and how many there are."""


class EncodingStep(NamedTuple):
    kind: int
    start: int
    low: int
    values: int
    words: int = 1
    """How many are treated alike, from `start`. For a pile, its capacity."""
    place: int = 0
    stride: int = 0
    """For what is by seat: the place after the viewer, and the words from one seat to the next."""
    groups: Sequence[int] = ()
    """By value, the group that counts in its place, or -1."""

    @property
    def width(self) -> int:
        """Of one word."""
        return 1 if self.kind == SCALED else max(self.groups, default=self.values - 1) + 1

    @property
    def size(self) -> int:
        return self.width * (self.words if self.kind in (SCALED, ONE_HOT) else 1)


class Word(Struct):
    value: int = word()


def ranges_in(layout: Layout, states: Iterable[BaseState]) -> Ranges:
    seen: dict[str, list[Any]] = {name: [] for name in ("round", "scores", *layout.places)}
    for name, place in layout.places.items():
        if given := place.values or (range(len(place.names)) if place.of else None):
            seen[name] = [given[0], given[-1]]
    regions = [region for region in layout.regions if not seen[region.name]]
    for state in states:
        seen["round"].append(state.round)
        seen["scores"].append(np.array(state.scores))
        for region in (region for region in regions if region.owner < state.players):
            seen[region.name].append(region.read(state._raw).copy())
    return {name: _span(arrays) for name, arrays in seen.items()}


def _span(arrays: Sequence[ArrayLike]) -> list[int]:
    values = np.concatenate([np.ravel(array) for array in arrays])
    low, high = (int(values.min()), int(values.max())) if values.size else (0, 0)
    return [low, min(high - low + 1, 1 << 62)]


def plan(layout: Layout, ranges: Ranges, seats: int) -> list[EncodingStep]:
    """For up to so many seats, and for those fields and piles that have a range."""
    steps = list(_steps(layout, ranges, seats, _MOST_HOT))
    return steps if size(steps) <= _MOST_INPUTS else list(_steps(layout, ranges, seats, 0))


def size(steps: Sequence[EncodingStep]) -> int:
    return sum(step.size for step in steps)


def most_entries(steps: Sequence[EncodingStep]) -> int:
    return sum(step.words for step in steps)


def as_array(steps: Sequence[EncodingStep], more: Sequence[int] = ()) -> Ints:
    """The number of steps, the steps, their groups, and at the very end any `more`."""
    rows, groups = [], list[int]()
    for step in steps:
        start = 1 + Planned._size * len(steps) + len(groups) if step.groups else 0
        rows += [*step[:-1], start, step.width, step.size]
        groups += step.groups
    return np.array([len(steps), *rows, *groups, *more], np.int64)


def name_parts(names: Sequence[str]) -> list[list[int]]:
    """Ways to group values by their names: "KH" is a K and an H, and "3x4" a 3 and a 4."""
    split = [re.findall(r"\d+|[a-z]+|[A-Z][a-z]*|[^\W\d_]+|[^\w\s]", name) for name in names]
    found = []
    for index in range(min(max(map(len, split), default=0), _MOST_PARTS)):
        parts = [each[index] if len(each) > max(index, 1) else None for each in split]
        kinds = {part: n for n, part in enumerate(dict.fromkeys(filter(None, parts)))}
        if 1 < len(kinds) < sum(map(bool, parts)):
            found.append([kinds[part] if part else -1 for part in parts])
    return found


def _steps(layout: Layout, ranges: Ranges, seats: int, most_hot: int) -> Iterator[EncodingStep]:
    def hot(kind: int, name: str, start: int, limit: int, *rest: Any) -> Iterator[EncodingStep]:
        (low, values), place = ranges[name], layout.places.get(name)
        if values <= limit:
            yield EncodingStep(kind, start, low, values, *rest)
        for groups in name_parts(place.names) if place and limit else ():
            yield EncodingStep(kind, start, 0, len(groups), *rest)._replace(groups=groups)

    def numbers(name: str, start: int, words: int, *by_seat: Any) -> Iterator[EncodingStep]:
        low, values = ranges[name]
        yield EncodingStep(SCALED, start, low, values, words, *by_seat)
        if values > 2 and getattr(layout.places.get(name), "per", None) is None:
            yield from hot(ONE_HOT, name, start, most_hot, words, *by_seat)
            yield from hot(TALLY, name, start, _MOST_HOT if words > 1 else 0, words, *by_seat)

    fields = layout.view._fields
    yield EncodingStep(ONE_HOT, fields["seat"].offset, 0, seats)
    yield from numbers("round", fields["round"].offset, 1)
    for seat in range(seats):
        yield from numbers("scores", fields["scores"].offset, 1, seat, 1)
    for name in (name for name in ranges if name in layout.places):
        place = layout.places[name]
        first = next(region for region in layout.regions if region.name == name)
        if first.reader or place.of is float:  # for `card_encoding`
            continue
        for seat in range(seats if place.per_seat else 1):
            is_seen = may_be_seen(place, seat) and not (place.seen_by == PARTNERS and seat)
            start = first.start
            by_seat = seat, place.words if place.per_seat else 0
            if place.is_pile:
                yield EncodingStep(SCALED, start, 0, place.words, 1, *by_seat)
                yield EncodingStep(ONE_HOT, start, 0, min(place.words, _FEW), 1, *by_seat)
                for kind in (COUNTS, FIRST, LAST) if is_seen else ():
                    yield from hot(kind, name, start, _MOST_COUNTED, place.words - 1, *by_seat)
            elif is_seen:
                yield from numbers(name, start, place.words, *by_seat)


def may_be_seen(place: FieldOrPile, seat: int) -> bool:
    """The part of the seat that is so many after the viewer."""
    return place.seen_by not in (NOBODY, OWNER if seat else OTHERS)


class Planned(Struct):
    """A step in a plan."""

    kind: int = word()
    start: int = word()
    low: int = word()
    values: int = word()
    words: int = word()
    place: int = word()
    stride: int = word()
    groups: int = word()
    """Where they are in the plan; 0 if there are none."""
    width: int = word()
    size: int = word()


def planned(plan: Ints, index: int) -> Planned:
    return at(Planned, address(plan) + 8 + 8 * Planned._size * index)


def write(view: BaseView, plan: Ints, vector: Vector, first: int = 0) -> None:
    """Add what the plan's steps give to a vector, from the place `first` on."""
    viewer, players = view.seat, view.players
    for index in range(plan[0]):
        step = planned(plan, index)
        if step.place < players and step.kind <= LAST:
            seat = viewer + step.place
            start = step.start + step.stride * (seat - players * (seat >= players))  # % is slower
            _follow(view, plan, step, start, vector, first)
        first += step.size


def _follow(
    view: BaseView, plan: Ints, step: Planned, start: int, vector: Vector, first: int
) -> None:
    kind, low, values, groups = step.kind, step.low, step.values, step.groups

    def count(value: int, place: int, weight: float) -> None:
        if groups:
            if 0 <= value < values and (group := int(plan[groups + value])) >= 0:
                vector.add(place + group, weight)
        elif low <= value < low + values:
            vector.add(place + value - low, weight)

    if kind == SCALED:
        for index in range(step.words):
            scaled = (float(_word(view, start + index)) - low) / max(values - 1, 1)
            vector.add(first + index, max(-LARGEST, min(scaled, LARGEST)))
    elif kind == ONE_HOT:
        for index in range(step.words):
            count(_word(view, start + index), first + index * step.width, 1.0)
    elif kind == TALLY:
        for index in range(step.words):
            count(_word(view, start + index), first, _MANY)
    elif kind == COUNTS:
        for index in range(_word(view, start)):
            count(_word(view, start + 1 + index), first, _MANY if groups else 1.0)
    elif held := _word(view, start):
        count(_word(view, start + (held if kind == LAST else 1)), first, 1.0)


def _word(view: BaseView, index: int) -> int:
    return at(Word, address(view) + 8 * index).value
