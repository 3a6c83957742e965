"""Views as rows of numbers for outside models, with masks of the legal moves."""

import functools
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from simkit.jit.kernel import Kernel
from simkit.jit.primitives import address, at
from simkit.jit.struct import Ints
from simkit.learning import encoding

Writer = Callable[[Any, np.ndarray], None]


def _nothing(view: Any, numbers: np.ndarray) -> None:
    pass


class _Row(NamedTuple):
    """Takes the place of `SparseVector`."""

    numbers: np.ndarray

    def add(self, place: int, value: float = 1.0) -> None:
        self.numbers[place] += value


class Observer:
    """A game's `own` numbers, if it writes any, and then those of the plan."""

    def __init__(
        self,
        game: Any,
        steps: Sequence[encoding.EncodingStep],
        own: Writer = _nothing,
        own_size: int = 0,
        largest: float = encoding.LARGEST,
    ) -> None:
        self.size, self.largest = own_size + encoding.size(steps), largest
        self._moves, self._kernel = game.move_count, _kernel(own, own_size)
        self._given = game.view_type(), encoding.as_array(steps)

    def many(self, rows: Ints, start: int, picked: Ints) -> tuple[np.ndarray, np.ndarray]:
        """Of the views that lie `start` words into some rows. The arrays are new."""
        numbers = np.empty((len(picked), self.size), np.float32)
        masks = np.zeros((len(picked), self._moves), bool)
        self._kernel(*self._given, rows, start, picked, numbers, masks)
        return numbers, masks

    def watching(self, rows: Ints, start: int) -> Callable[[], tuple[np.ndarray, np.ndarray]]:
        """`many` for all the rows as they then are. For a single one, that is much quicker."""
        picked = np.arange(len(rows))
        numbers, masks = self.many(rows, start, picked)
        fill = self._kernel.bind(*self._given, rows, start, picked, numbers, masks)

        def observe() -> tuple[np.ndarray, np.ndarray]:
            masks.fill(False)
            fill()
            return numbers.copy(), masks.copy()

        return observe

    def one(self, view: Any) -> tuple[np.ndarray, np.ndarray]:
        return self.many(view._raw[None], 0, np.zeros(1, np.int64))


@functools.cache
def _kernel(own: Writer, own_size: int) -> Kernel:
    def fill(
        like: Any, plan: Ints, rows: Ints, start: int, picked: Ints, to: Any, masks: Any
    ) -> int:
        for index in range(len(picked)):
            view, numbers = at(type(like), address(rows[picked[index]]) + 8 * start), to[index]
            for place in range(len(numbers)):
                numbers[place] = 0
            own(view, numbers)
            encoding.write(view, plan, _Row(numbers), own_size)
            for move in view.legal_moves():
                masks[index, move] = True
        return 0

    return Kernel(fill, "the observations")
