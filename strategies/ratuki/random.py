import simkit
from simkit import ratuki


class Random(ratuki.Strategy):
    """Make any legal play or discard, each as likely as the others, and never wait."""

    def choose(self, view: ratuki.View, rng: simkit.Rng) -> int:
        return ratuki.random_move(view.plays | view.discards, rng)
