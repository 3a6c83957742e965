import numpy as np

import simkit
from simkit import petir
from simkit.strategies.petir.greedy import exposed, rough_chance


class Voider(petir.Strategy):
    """Empty the short colours early, at some cost, to be free to play anything later."""

    zeal: float = simkit.parameter(1.0, 0, 20, help="points it gives up to empty a colour")

    def choose(self, view: petir.View, rng: simkit.Rng) -> int:
        at_risk = exposed(view)
        best, most = -1, -np.inf
        for card in petir.cards(view.legal):
            value = self.zeal / petir.count(view.hand & petir.colour_mask(petir.colour(card)))
            if at_risk >> card & 1:
                value += rough_chance(view, card) * view.stake(card)
            if value > most:
                best, most = card, value
        return best
