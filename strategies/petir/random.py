import simkit
from simkit import petir


class Random(petir.Strategy):
    """Play any legal card, each as likely as the others."""

    def choose(self, view: petir.View, rng: simkit.Rng) -> int:
        return petir.random_card(view.legal, rng)
