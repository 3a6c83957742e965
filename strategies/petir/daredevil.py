import simkit
from simkit import petir
from simkit.strategies.petir.greedy import NEARNESS, exposed, rough_chance


class Daredevil(petir.Strategy):
    """Shrug off small stakes, and spend those tricks getting ready for the next pile."""

    nerve: float = simkit.parameter(3.0, 0, 50, help="the largest stake that it ignores")

    def choose(self, view: petir.View, rng: simkit.Rng) -> int:
        later = range(view.trick + 1, petir.TRICKS)
        coming = next((trick for trick in later if view.icon_at(trick) != petir.OWN), None)
        wanted, at_risk = view.points(view.deck) > 0, exposed(view)

        def worth(card: int) -> float:
            value = 0.0
            if coming is not None:
                nearness = NEARNESS[view.disc_at(coming) - 1, petir.number(card) - 1]
                value = 0.1 * (-nearness if wanted else nearness)
            if at_risk >> card & 1:
                stake = view.stake(card)
                weight = 1.0 if abs(stake) > self.nerve else 0.001
                value += weight * rough_chance(view, card) * stake
            return value

        return max(petir.cards(view.legal), key=worth)
