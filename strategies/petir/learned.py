import simkit
from simkit import petir
from simkit.learning import strategies
from simkit.lookup.bundled_networks import WithBundledWeights


class Learned(strategies.Learned, WithBundledWeights):
    """Play by a network that taught itself both sides, both player counts and every preset."""

    __game__ = petir.Game
    named_only = True

    def choose(self, view: petir.View, rng: simkit.Rng) -> int:
        return super().choose(view, rng)
