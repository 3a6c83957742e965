"""Networks as strategies for turn-based games."""

from simkit.learning import player
from simkit.turns import base


class Learned(player.Learned, base.Strategy):
    pass


class Pupil(player.Pupil, base.Strategy):
    pass
