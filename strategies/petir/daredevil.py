import numpy as np

import simkit
from simkit import petir
from simkit.strategies.petir.greedy import NEARNESS, YES, exposed, rough_chance

# These only set an order: a small stake counts least, then the next pile, and a large stake most.
WEIGHTS, READINESS = np.array([0.001, 1.0]), 0.1


class Daredevil(petir.Strategy):
    """Shrug off small stakes, and spend those tricks getting ready for the next pile."""

    nerve: float = simkit.parameter(3.0, 0, 50, help="the largest stake that it ignores")

    def choose(self, view: petir.View, rng: simkit.Rng) -> int:
        later = range(view.trick + 1, petir.TRICKS)
        coming = next((trick for trick in later if view.icon_at(trick) != petir.OWN), None)
        readiness, at_risk = -READINESS if view.points(view.deck) > 0 else READINESS, exposed(view)

        def worth(card: int) -> float:
            value = 0.0
            if coming is not None:
                nearness = NEARNESS[view.disc_at(coming) - 1, petir.number(card) - 1]
                value = nearness * readiness
            stake = view.stake(card)
            weight = WEIGHTS[int(abs(stake) > self.nerve)] * YES[at_risk >> card & 1]
            return float(value + weight * rough_chance(view, card) * stake)

        return max(petir.cards(view.legal), key=worth)
