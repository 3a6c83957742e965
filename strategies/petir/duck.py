import simkit
from simkit import petir


class Duck(petir.Strategy):
    """Play the card farthest from the disc, whatever the scoring."""

    def choose(self, view: petir.View, rng: simkit.Rng) -> int:
        best, latest = -1, 0
        for card in petir.cards(view.legal):
            order = petir.strike_order(petir.number(card), view.disc)
            if order > latest:
                best, latest = card, order
        return best
