"""Gives a bundled strategy the weights that lie beside its file."""

import inspect
from pathlib import Path
from typing import Any

from simkit.core.strategy import BaseStrategy
from simkit.jit.ownership import is_bundled
from simkit.learning.trained import TrainedPlayer
from simkit.lookup import catalogue


class WithBundledWeights(BaseStrategy):
    """In the strategy's own file, this code would keep what it compiles to out of the cache."""

    def __init__(self, /, **values: Any) -> None:
        super().__init__(**values)
        own = next(cls for cls in type(self).__mro__ if is_bundled(cls.__module__))
        trained = TrainedPlayer.read(Path(inspect.getfile(own)).with_name("learned-1"), "learned")
        vars(self).update(vars(trained.fit(self, catalogue.written_for(type(self)))))
