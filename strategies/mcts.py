"""A tree search for any game that has look-ahead."""

from typing import Any

import simkit
from simkit.lookup.guides import TakesGuide
from simkit.search.race import best_move


class Mcts(TakesGuide):
    """Grow a tree of what each seat could know and do, and play for the win of the whole game."""

    iterations: int = simkit.parameter(1000, 1, 10_000_000, help="games for a decision", tune=False)
    guide: str = simkit.parameter("", help="a strategy that plays the rollouts", tune=False)
    for_score: bool = simkit.parameter(
        False, help="play for points; --objective sets it", tune=False
    )
    slow = True

    def choose(self, view: Any, rng: simkit.Rng) -> int:
        if self.guide and self._guide is None:
            raise ValueError("a guide needs a game to be found in, so enter mcts in a run")
        if len(moves := view.legal_moves()) == 1:
            return int(moves[0])
        try:
            sample = view.sample(rng)
        except simkit.NoSampleFound:
            return int(rng.choice(moves))
        return best_move(view, sample, self.iterations, self._guide, self.for_score, rng)
