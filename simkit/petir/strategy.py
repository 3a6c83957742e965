"""The class that Petir strategies extend."""

from simkit.core.strategy import BaseStrategy
from simkit.jit.rng import Rng
from simkit.petir.state import View


class Strategy(BaseStrategy):
    """Subclass this and write `choose`. Annotated fields are parameters."""

    def choose(self, view: View, rng: Rng) -> int:
        """Return one of the cards in `view.legal`."""
        raise NotImplementedError
