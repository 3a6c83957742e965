from pathlib import Path
from typing import Any

import simkit
from simkit import petir
from simkit.learning import strategies
from simkit.learning.trained import TrainedPlayer
from simkit.lookup import catalogue


class Learned(strategies.Learned):
    """Play by a network that taught itself both sides, both player counts and every preset."""

    __game__ = petir.Game
    named_only = True

    def __init__(self, /, **values: Any) -> None:
        super().__init__(**values)
        trained = TrainedPlayer.read(Path(__file__).with_name("learned-1"), "learned")
        vars(self).update(vars(trained.fit(self, catalogue.get("petir"))))

    def choose(self, view: petir.View, rng: simkit.Rng) -> int:
        return super().choose(view, rng)
