"""The class that Petir strategies extend."""

from simkit.game import strategy
from simkit.jit.rng import Rng
from simkit.petir.view import View


class Strategy(strategy.Strategy):
    """Subclass this and write `choose`. Annotated fields are parameters."""

    def choose(self, view: View, rng: Rng) -> int:
        """Return one of the cards in `view.legal`."""
        raise NotImplementedError
