"""The class that Ratuki strategies extend."""

from simkit.core.strategy import BaseStrategy
from simkit.jit.rng import Rng
from simkit.ratuki.reflexes import Reflexes
from simkit.ratuki.state import View


class Strategy(BaseStrategy):
    """Subclass this and write `choose`. Annotated fields are parameters.

    Every Ratuki strategy also takes `reflexes=`: a `Reflexes` object or the name of a preset.
    """

    __game__ = "ratuki"
    _trait_kinds = {"reflexes": Reflexes}

    def choose(self, view: View, rng: Rng) -> int:
        """Return one of the moves in `view.legal`: a play, a discard or `WAIT`."""
        raise NotImplementedError
