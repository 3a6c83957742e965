"""Networks as strategies for turn-based games."""

from pathlib import Path
from typing import Any, ClassVar

from simkit.game import base
from simkit.learning import player
from simkit.learning.trained import TrainedPlayer
from simkit.lookup import catalogue


class Learned(player.NetworkPlayer, base.Strategy):
    """Play by a network from `simkit train`."""


class Bundled(Learned):
    """A subclass names its game, and a folder from `simkit train`."""

    __folder__: ClassVar[Path]

    def __init__(self, /, **values: Any) -> None:
        super().__init__(**values)
        trained = TrainedPlayer.read(self.__folder__, type(self).__name__.lower())
        vars(self).update(vars(trained.fit(self, catalogue.get(self.__game__))))


class Learner(player.RecordingPlayer, base.Strategy):
    pass
