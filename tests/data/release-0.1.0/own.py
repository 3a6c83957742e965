import enum

import simkit
from simkit import petir


class End(enum.IntEnum):
    LOW = 0
    HIGH = -1


class Own(petir.Strategy):
    patience: int = simkit.parameter(3, 0, 9)
    struck = simkit.memory(0)

    def choose(self, view, rng):
        if view.trick and view.leader == view.seat:
            self.struck += 1
        if self.struck < self.patience:
            return petir.random_card(view.legal, rng)
        return petir.cards(view.legal)[End.LOW.value if view.disc > 4 else End.HIGH.value]
