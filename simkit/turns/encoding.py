"""A view as numbers for a learner, from the declared fields and piles that its seat can see.

In order: the viewer's seat, the round, the scores, and each field and pile as declared. Whatever is
by seat starts with the viewer's and goes on clockwise. A number is scaled to its range, and is
one-hot as well if that range is small. A pile is its length and, if it is seen, how many of each
value it holds and one-hot its first and last item. Ranges come from `values=`, or else from random
games with a fixed seed.
"""

from collections.abc import Iterator
from typing import Any, Protocol

import numpy as np

from simkit.jit.kernel import Kernel
from simkit.jit.rng import Rng
from simkit.jit.struct import Ints
from simkit.turns.declaring import NOBODY, OWNER
from simkit.turns.layout import Layout, Spot
from simkit.turns.table import Table

VERSION = 1
"""Raised whenever the same game would get other numbers."""
LARGEST = 1e6

SCALED, ONE_HOT, COUNTS, FIRST, LAST = range(5)
_MOST_HOT, _MOST_COUNTED, _MOST_INPUTS = 64, 256, 20_000
_SURVEYED = 3000  # moves

Step = tuple[int, int, int, int]
"""What to do, with which word, and the lowest of how many values."""


class Observer(Protocol):
    size: int
    largest: float

    def __call__(self, view: Any) -> np.ndarray: ...


class Encoder:
    largest = LARGEST

    def __init__(self, layout: Layout, table: Table) -> None:
        self._layout, self._players = layout, table.players
        self._states = _survey(table)
        self._ranges = {name: self._range(name) for name in layout.places}
        hot = sum(_width(step) for step in self._steps(0, _MOST_HOT)) <= _MOST_INPUTS
        plans = [list(self._steps(seat, _MOST_HOT * hot)) for seat in range(table.players)]
        self.plans = np.array(plans, np.int64)
        self.size = sum(map(_width, plans[0]))
        del self._states, self._layout

    def __call__(self, view: Any) -> np.ndarray:
        numbers = np.zeros(self.size, np.float32)
        _FILL(view._raw, self.plans[view.seat], numbers)
        return numbers

    def _range(self, name: str) -> tuple[int, int]:
        if values := self._layout.places[name].values:
            return _span(np.array([values[0], values[-1]]))
        spots = self._spots(name)
        return _span(np.concatenate([s.read(raw).ravel() for raw in self._states for s in spots]))

    def _spots(self, name: str) -> list[Spot]:
        return [s for s in self._layout.spots if s.name == name and s.owner < self._players]

    def _steps(self, viewer: int, most_hot: int) -> Iterator[Step]:
        fields, players = self._layout.view._fields, self._players
        order = [(viewer + place) % players for place in range(players)]
        scores, number = fields["scores"].offset, fields["round"].offset
        yield ONE_HOT, fields["seat"].offset, 0, players
        yield SCALED, number, *_span(self._states[:, number])
        for seat in order:
            yield SCALED, scores + seat, *_span(self._states[:, scores : scores + players])
        for name, place in self._layout.places.items():
            spots, (low, count) = self._spots(name), self._ranges[name]
            for index, spot in enumerate(
                [spots[seat] for seat in order] if place.per_seat else spots
            ):
                is_seen = place.seen_by != NOBODY and not (place.seen_by == OWNER and index)
                if place.is_pile:
                    yield SCALED, spot.start, 0, place.words
                    kinds = (COUNTS, FIRST, LAST) * (is_seen and count <= _MOST_COUNTED)
                    yield from ((kind, spot.start, low, count) for kind in kinds)
                elif is_seen:
                    for word in range(spot.start, spot.start + place.words):
                        kinds = (SCALED, ONE_HOT) if 2 < count <= most_hot else (SCALED,)
                        yield from ((kind, word, low, count) for kind in kinds)


def _span(values: np.ndarray) -> tuple[int, int]:
    low, high = (int(values.min()), int(values.max())) if values.size else (0, 0)
    return low, min(high - low + 1, 1 << 62)


def _width(step: Step) -> int:
    return 1 if step[0] == SCALED else step[3]


def _survey(like: Table) -> Ints:
    """The words of the states of some random games."""
    states, rng, deal = list[Ints](), Rng.seeded(0), 0
    while len(states) < _SURVEYED:
        table, deal = Table(like._game, like.players, like.rules, 0, deal), deal + 1
        states.append(table._state._raw.copy())
        while not table.over and len(states) < _SURVEYED:
            table.play(rng.choice(table.legal))
            states.append(table._state._raw.copy())
    return np.array(states)


def inputs(words: Ints, plan: Ints) -> Iterator[tuple[int, float]]:
    """The places of the numbers that may not be zero, and what to add to each."""
    start = 0
    for row in range(len(plan)):
        kind, at, low, count = plan[row, 0], plan[row, 1], plan[row, 2], plan[row, 3]
        if kind == SCALED:
            yield start, max(-LARGEST, min((float(words[at]) - low) / max(count - 1, 1), LARGEST))
            start += 1
            continue
        first = at if kind == ONE_HOT else at + (max(words[at], 1) if kind == LAST else 1)
        items = 1 if kind == ONE_HOT else words[at] if kind == COUNTS else min(words[at], 1)
        for word in range(first, first + items):
            if low <= words[word] < low + count:
                yield start + words[word] - low, 1.0
        start += count


def _fill(words: Ints, plan: Ints, numbers: np.ndarray) -> int:
    for place, value in inputs(words, plan):
        numbers[place] += value
    return 0


_FILL = Kernel(_fill, "the observations")
