"""Tournament simulation and strategy analytics for card, dice and board games.

Names are imported on first use, so that `import simkit` and `simkit --help` are instant.
"""

import importlib
import pkgutil
from typing import TYPE_CHECKING, Any

from simkit._version import __version__ as __version__
from simkit.errors import (
    GameError,
    InputError,
    Interrupted,
    NotEnoughData,
    RunError,
    SimkitError,
    SlowStrategyWarning,
    StrategyError,
)

if TYPE_CHECKING:
    from simkit.api.balance import balance
    from simkit.api.catalogue import list_games, list_strategies, new_game, new_strategy
    from simkit.api.check import check
    from simkit.api.checkup import Checkup
    from simkit.api.compare import compare
    from simkit.api.comparison import Comparison
    from simkit.api.explanation import Explanation
    from simkit.api.handicap import handicap
    from simkit.api.handicaps import Handicaps
    from simkit.api.loading import load
    from simkit.api.play import play
    from simkit.api.result import Result
    from simkit.api.study import Balance
    from simkit.api.tournament import run_tournament
    from simkit.api.train import train
    from simkit.api.training import Training
    from simkit.api.transcript import Transcript
    from simkit.api.tune import tune
    from simkit.api.tuning import Tuning
    from simkit.core.strategy import memory, parameter
    from simkit.core.wins import has_outcome, lead_of, win_of
    from simkit.jit.rng import Rng
    from simkit.turns.base import Game, next_round
    from simkit.turns.batches import BatchStrategy
    from simkit.turns.declaring import feature, field, metric, outcome, pile, role, rule, team
    from simkit.turns.outside import env, gym_env, vector_env
    from simkit.turns.table import Table
    from simkit.turns.vector import VectorEnv

_HOMES = {
    "api.balance": ("balance",),
    "api.study": ("Balance",),
    "api.catalogue": ("list_games", "list_strategies", "new_game", "new_strategy"),
    "api.check": ("check",),
    "api.checkup": ("Checkup",),
    "api.compare": ("compare",),
    "api.comparison": ("Comparison",),
    "api.explanation": ("Explanation",),
    "api.handicap": ("handicap",),
    "api.handicaps": ("Handicaps",),
    "api.loading": ("load",),
    "api.play": ("play",),
    "api.result": ("Result",),
    "api.tournament": ("run_tournament",),
    "api.train": ("train",),
    "api.training": ("Training",),
    "api.transcript": ("Transcript",),
    "api.tune": ("tune",),
    "api.tuning": ("Tuning",),
    "core.strategy": ("memory", "parameter"),
    "jit.rng": ("Rng",),
    "core.wins": ("has_outcome", "lead_of", "win_of"),
    "turns.base": ("Game", "next_round"),
    "turns.declaring": ("feature", "field", "metric", "outcome", "pile", "role", "rule", "team"),
    "turns.batches": ("BatchStrategy",),
    "turns.outside": ("env", "gym_env", "vector_env"),
    "turns.vector": ("VectorEnv",),
    "turns.table": ("Table",),
}

__all__ = [
    "Balance",
    "BatchStrategy",
    "Checkup",
    "Comparison",
    "Explanation",
    "Game",
    "GameError",
    "Handicaps",
    "InputError",
    "Interrupted",
    "NotEnoughData",
    "Result",
    "Rng",
    "RunError",
    "SimkitError",
    "SlowStrategyWarning",
    "StrategyError",
    "Table",
    "Training",
    "Transcript",
    "Tuning",
    "VectorEnv",
    "balance",
    "check",
    "compare",
    "env",
    "feature",
    "field",
    "gym_env",
    "handicap",
    "has_outcome",
    "lead_of",
    "next_round",
    "outcome",
    "role",
    "team",
    "win_of",
    "list_games",
    "list_strategies",
    "load",
    "memory",
    "metric",
    "new_game",
    "new_strategy",
    "parameter",
    "pile",
    "play",
    "rule",
    "run_tournament",
    "train",
    "tune",
    "vector_env",
]


def __getattr__(name: str) -> Any:
    for home, names in _HOMES.items():
        if name in names:
            return getattr(importlib.import_module(f"simkit.{home}"), name)
    if name in _games():
        return importlib.import_module(f"simkit.{name}")
    raise AttributeError(f"module 'simkit' has no attribute '{name}'")


def _games() -> list[str]:
    """The packages of bundled games."""
    folders = importlib.import_module("simkit.strategies").__path__
    return ["games", *(module.name for module in pkgutil.iter_modules(folders) if module.ispkg)]


def __dir__() -> list[str]:
    return sorted([*__all__, *_games()])
