from pathlib import Path

import simkit
from simkit import petir
from simkit.learning import strategies


class Learned(strategies.Bundled):
    """Play by a network that taught itself both sides, both player counts and every preset."""

    __game__ = petir.Game
    __folder__ = Path(__file__).with_name("learned-1")
    named_only = True

    def choose(self, view: petir.View, rng: simkit.Rng) -> int:
        return super().choose(view, rng)
