import simkit
from simkit import petir
from simkit.strategies.petir.greedy import exposed, rough_points


class Voider(petir.Strategy):
    """Empty the short colours early, at some cost, to be free to play anything later."""

    zeal: float = simkit.parameter(1.0, 0, 20, help="points it gives up to empty a colour")

    def choose(self, view: petir.View, rng: simkit.Rng) -> int:
        at_risk = exposed(view)

        def worth(card: int) -> float:
            value = self.zeal / petir.count(view.hand & petir.colour_mask(petir.colour(card)))
            return value + rough_points(view, at_risk, card)

        return max(petir.cards(view.legal), key=worth)
