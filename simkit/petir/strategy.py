"""The class that Petir strategies extend."""

from simkit.jit.rng import Rng
from simkit.petir.view import View
from simkit.turns import base


class Strategy(base.Strategy):
    """Subclass this and write `choose`. Annotated fields are parameters."""

    def choose(self, view: View, rng: Rng) -> int:
        """Return one of the cards in `view.legal`."""
        raise NotImplementedError
