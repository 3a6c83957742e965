from typing import Any

import simkit


class Random(simkit.Game.Strategy):
    """Make any legal move, each as likely as the others."""

    def choose(self, view: Any, rng: simkit.Rng) -> int:
        return int(rng.choice(view.legal_moves()))
