import numpy as np

import simkit
from simkit import petir
from simkit.strategies.petir.greedy import NEARNESS, exposed, rough_chance


class Daredevil(petir.Strategy):
    """Shrug off small stakes, and spend those tricks getting ready for the next pile."""

    nerve: float = simkit.parameter(3.0, 0, 50, help="the largest stake that it ignores")

    def choose(self, view: petir.View, rng: simkit.Rng) -> int:
        coming = view.trick + 1
        while coming < petir.TRICKS and view.icon_at(coming) == petir.OWN:
            coming += 1
        wanted = view.points(view.deck) > 0
        at_risk = exposed(view)
        best, most = -1, -np.inf
        for card in petir.cards(view.legal):
            nearness = NEARNESS[view.disc_at(coming) - 1, petir.number(card) - 1]
            value = 0.1 * (-nearness if wanted else nearness) if coming < petir.TRICKS else 0.0
            if at_risk >> card & 1:
                stake = view.stake(card)
                weight = 1.0 if abs(stake) > self.nerve else 0.001
                value += weight * rough_chance(view, card) * stake
            if value > most:
                best, most = card, value
        return best
