"""What is stored of a training that is under way."""

import io
import json
from dataclasses import dataclass, field

import numpy as np

from simkit.learning.ppo import FOR_LATE_POINTS, USUAL, Optimizer, Recipe
from simkit.runs.store import Store

FOLDER = "checkpoint"
_ARRAYS = ("weights", "settled", "mean", "square")


@dataclass
class Checkpoint:
    optimizer: Optimizer
    playing: np.ndarray
    """The weights that play the next batch. They are one update behind, so that the two overlap."""
    scales: list[float]
    """By setting, a typical lead in points."""
    steps_a_game: float
    games: int = 0
    seconds: float = 0.0
    history: list[list[float]] = field(default_factory=list)
    digest: int = 0
    is_final: bool = False
    has_late_points: bool = False

    @property
    def recipe(self) -> Recipe:
        return FOR_LATE_POINTS if self.has_late_points else USUAL

    def encode(self) -> bytes:
        facts = vars(self) | {"student": self.optimizer.steps}
        del facts["optimizer"], facts["playing"]
        arrays = {name: getattr(self.optimizer, name) for name in _ARRAYS}
        np.savez(buffer := io.BytesIO(), facts=json.dumps(facts), playing=self.playing, **arrays)
        return buffer.getvalue()

    @classmethod
    def read(cls, run: Store) -> "Checkpoint":
        with np.load(io.BytesIO(run.read(run.parts[-1]))) as stored:
            facts = json.loads(str(stored["facts"]))
            optimizer = Optimizer(
                **{name: stored[name] for name in _ARRAYS}, steps=facts.pop("student")
            )
            return cls(optimizer, stored.get("playing", stored["weights"]), **facts)
