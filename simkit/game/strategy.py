"""The classes that strategies for turn-based games extend."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from simkit.core.strategy import BaseStrategy
from simkit.jit.rng import Rng


class Strategy(BaseStrategy):
    """Subclass a game's `Strategy` and write `choose`. Annotated fields are parameters."""

    def choose(self, view: Any, rng: Rng) -> int:
        """Return one of `view.legal_moves()`.

        In a game with questions, write a method for each instead, of `(self, view, options, rng)`.
        """
        return int(view._answer_by_(self, rng))


class BatchStrategy(Strategy):
    """For a model of another library, in any turn-based game: write `choose_many`."""

    _is_batched = True

    def choose_many(self, observations: np.ndarray, masks: np.ndarray) -> ArrayLike:
        """A row of each for a decision, as in `simkit.vector_env`. Return a legal move for each.

        To mix, return weights in the shape of `masks`; a legal move is drawn by them.
        """
        raise NotImplementedError
