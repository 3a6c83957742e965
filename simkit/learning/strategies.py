"""Networks as strategies for turn-based games."""

from simkit.game import strategy
from simkit.learning import player


class Learned(player.NetworkPlayer, strategy.Strategy):
    """Play by a network from `simkit train`."""


class Learner(player.RecordingPlayer, strategy.Strategy):
    pass
