import simkit
from simkit import petir


class Duck(petir.Strategy):
    """Play the card farthest from the disc, whatever the scoring."""

    def choose(self, view: petir.View, rng: simkit.Rng) -> int:
        return max(
            petir.cards(view.legal),
            key=lambda card: petir.strike_order(petir.number(card), view.disc),
        )
