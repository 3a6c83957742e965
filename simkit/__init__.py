"""Tournament simulation and strategy analytics for card games.

Names are imported on first use, so that `import simkit` and `simkit --help` are instant.
"""

import importlib
from typing import TYPE_CHECKING, Any

from simkit._version import __version__ as __version__
from simkit.errors import (
    InputError,
    Interrupted,
    NotEnoughData,
    RunError,
    SimkitError,
    SlowStrategyWarning,
    StrategyError,
)
from simkit.games import NAMES as _GAMES

if TYPE_CHECKING:
    from simkit.api.balance import Balance, balance
    from simkit.api.catalogue import list_strategies, new_strategy
    from simkit.api.check import Checkup, check
    from simkit.api.compare import compare
    from simkit.api.comparison import Comparison
    from simkit.api.loading import load
    from simkit.api.play import play
    from simkit.api.result import Result
    from simkit.api.tournament import run_tournament
    from simkit.api.transcript import Transcript
    from simkit.api.tune import tune
    from simkit.api.tuning import Tuning
    from simkit.core.strategy import memory, parameter
    from simkit.jit.rng import Rng

_HOMES = {
    "api.balance": ("Balance", "balance"),
    "api.catalogue": ("list_strategies", "new_strategy"),
    "api.check": ("Checkup", "check"),
    "api.compare": ("compare",),
    "api.comparison": ("Comparison",),
    "api.loading": ("load",),
    "api.play": ("play",),
    "api.result": ("Result",),
    "api.tournament": ("run_tournament",),
    "api.transcript": ("Transcript",),
    "api.tune": ("tune",),
    "api.tuning": ("Tuning",),
    "core.strategy": ("memory", "parameter"),
    "jit.rng": ("Rng",),
}

__all__ = [
    "Balance",
    "Checkup",
    "Comparison",
    "InputError",
    "Interrupted",
    "NotEnoughData",
    "Result",
    "Rng",
    "RunError",
    "SimkitError",
    "SlowStrategyWarning",
    "StrategyError",
    "Transcript",
    "Tuning",
    "balance",
    "check",
    "compare",
    "list_strategies",
    "load",
    "memory",
    "new_strategy",
    "parameter",
    "play",
    "run_tournament",
    "tune",
]


def __getattr__(name: str) -> Any:
    if name in _GAMES:
        return importlib.import_module(f"simkit.{name}")
    for home, names in _HOMES.items():
        if name in names:
            return getattr(importlib.import_module(f"simkit.{home}"), name)
    raise AttributeError(f"module 'simkit' has no attribute '{name}'")


def __dir__() -> list[str]:
    return sorted([*__all__, *_GAMES])
