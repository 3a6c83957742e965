"""Judges moves by search, from what the mover could know."""

from collections.abc import Sequence
from types import ModuleType
from typing import TYPE_CHECKING, Any

import numpy as np

from simkit.core import surroundings
from simkit.jit.kernel import GaveUp, Kernel
from simkit.jit.machine import CompileError
from simkit.jit.rng import Rng
from simkit.turns.referee import Referee

if TYPE_CHECKING:
    from simkit.turns.game import TurnGame

COSTLY = 0.03
"""The loss of win chance from which a move is a mistake."""

_SURE = 3.0  # standard errors, allowing for the best of several noisy moves
_PLAIN_SAMPLES = 50  # at most, for a game that does not compile


class Judge:
    """It plays on as the game's `search` does, whose module has `outlook` and `play_out`."""

    def __init__(self, game: "TurnGame", searcher: ModuleType) -> None:
        outlook, play_out = searcher.outlook, searcher.play_out

        def try_moves(view: Any, rng: Rng, chances: np.ndarray, points: np.ndarray) -> int:
            seen = outlook(view)
            for deal in range(len(chances)):
                imagined = view.sample(rng)
                for index, move in enumerate(view.legal_moves()):
                    state, luck = imagined.copy(), Rng.seeded(deal)
                    state.step(move, luck)
                    chances[deal, index] = play_out(state, view.seat, luck, seen)
                    points[deal, index] = state.scores[view.seat]
            return 0

        self._game, self._plain = game, try_moves
        self._kernel: Kernel | None = Kernel(try_moves, "the move review")

    def estimates(self, view: Any, samples: int) -> tuple[np.ndarray, np.ndarray]:
        """By imagined deal and legal move: the chance to win, and the total after the round."""
        shape = 2, samples, len(view.legal_moves())
        chances, points = np.zeros(shape)
        try:
            if self._kernel:
                with surroundings.importing(view):
                    self._kernel(view, Rng.seeded(0), chances, points)
                return chances, points
        except CompileError:
            self._kernel = None
        except GaveUp:
            pass
        chances, points = chances[:_PLAIN_SAMPLES], points[:_PLAIN_SAMPLES]
        referee = Referee(self._game, self._game.layout.rules(view._raw))
        referee.blaming(0, self._plain, view, Rng.seeded(0), chances, points)
        return chances, points

    def verdict(self, view: Any, move: int, samples: int, names: Sequence[str]) -> dict[str, Any]:
        (chances, points), legal = self.estimates(view, samples), view.legal_moves()
        means, made = chances.mean(axis=0), legal.index(move)
        best = max([made, *range(len(legal))], key=means.__getitem__)
        losses = chances[:, best] - chances[:, made]
        cost, error = float(losses.mean()), float(losses.std(ddof=1) / np.sqrt(len(losses)))
        return {
            "seat": view.seat,
            "played": names[move],
            "best": names[legal[best]],
            "cost": cost,
            "ci_low": cost - 1.96 * error,
            "ci_high": cost + 1.96 * error,
            "round_points": float((points[:, best] - points[:, made]).mean()),
            "mistake": cost >= COSTLY and cost > _SURE * error,
            "win_chances": {
                names[each]: float(mean) for each, mean in zip(legal, means, strict=True)
            },
        }
