import simkit
from simkit import ratuki
from simkit.lookup.bundled_networks import WithBundledWeights
from simkit.ratuki import features


class Learned(features.Learned, WithBundledWeights):
    """Play by a network that taught itself the usual rules, with two to five players."""

    named_only = True

    def choose(self, view: ratuki.View, rng: simkit.Rng) -> int:
        return super().choose(view, rng)
