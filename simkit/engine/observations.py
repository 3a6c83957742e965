"""Views as rows of numbers for outside models, with masks of the legal moves."""

import functools
from collections.abc import Callable

import numpy as np

from simkit.core.features import DenseVector, Encoding
from simkit.core.options import GameRules
from simkit.core.seat import BaseView
from simkit.engine.plain_table import random_states
from simkit.engine.playable_game import PlayableGame
from simkit.jit.kernel import Kernel
from simkit.jit.primitives import address, at
from simkit.jit.struct import Ints
from simkit.learning import card_encoding, encoding


class Observer:
    def __init__(self, game: PlayableGame, numbers: Encoding, plan: Ints) -> None:
        self.size, self.largest = numbers.size, game.largest_observed
        self._moves, self._kernel = game.move_count, _kernel(numbers.write)
        self._given = game.view_type(), plan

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

    def one(self, view: BaseView) -> tuple[np.ndarray, np.ndarray]:
        return self.many(view._raw[None], 0, np.zeros(1, np.int64))


@functools.lru_cache(32)
def observer_of(game: PlayableGame, rules: GameRules, players: int) -> Observer:
    """A game's own numbers, if it has any, and then those of its declared fields and piles."""
    own, steps = game.own_observation, []
    if game.layout.places or not own:
        ranges = encoding.ranges_in(game.layout, random_states(game, [(rules, players)]))
        steps = card_encoding.plan(game.layout, ranges, players)
    declared = Encoding(card_encoding.write, encoding.size(steps))
    return Observer(game, own.followed_by(declared) if own else declared, encoding.as_array(steps))


@functools.cache
def _kernel(write: Callable[..., None]) -> Kernel:
    def fill(
        like: BaseView,
        plan: Ints,
        rows: Ints,
        start: int,
        picked: Ints,
        to: np.ndarray,
        masks: np.ndarray,
    ) -> int:
        for index in range(len(picked)):
            view, numbers = at(type(like), address(rows[picked[index]]) + 8 * start), to[index]
            for place in range(len(numbers)):
                numbers[place] = 0
            write(view, plan, DenseVector(numbers))
            for move in view.legal_moves():
                masks[index, move] = True
        return 0

    return Kernel(fill, "the observations")
