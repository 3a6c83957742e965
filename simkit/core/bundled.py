"""The games and strategies that come with simkit, by name."""

import functools
import importlib
import pkgutil

from simkit.core.adapter import GameAdapter
from simkit.core.entrant import Entrant
from simkit.core.strategy import BaseStrategy
from simkit.core.user_code.files import defined_in
from simkit.errors import InputError, unknown

STRATEGIES, GAMES = "simkit.strategies", "simkit.games"


def modules_in(package: str) -> list[str]:
    found = pkgutil.iter_modules(importlib.import_module(package).__path__)
    return sorted(m.name for m in found if not (m.ispkg or m.name.startswith("_")))


def _homes(game: GameAdapter) -> dict[str, str]:
    """By name, each bundled strategy's module: one of its own in a folder, or its game's."""
    found: dict[str, str] = {}
    for module in game.strategy_modules:
        if module.startswith(GAMES):
            found |= {strategy_name(c): module for c in defined_in(importlib.import_module(module))}
        else:
            found |= {name: f"{module}.{name}" for name in modules_in(module)}
    return {name: home for name, home in found.items() if name not in game.unavailable}


def strategy_names(game: GameAdapter) -> list[str]:
    return list(_homes(game))


def strategy(game: GameAdapter, entry: str) -> type[BaseStrategy]:
    """`NAME@1` is `NAME`. A bundled strategy keeps its moves, and a better one gets a new name."""
    (name, _, wanted), homes = entry.lower().partition("@"), _homes(game)
    if name not in homes:
        error = unknown(f"{game.title} strategy", name, homes)
        own = " or ".join(map(str, game.own_entries[:2])) or "FILE.py or FILE.py::Class"
        raise InputError(game.unavailable.get(name) or f"{error} Name your own as {own}.")
    module = importlib.import_module(homes[name])
    (cls,) = (c for c in defined_in(module) if strategy_name(c) == name)
    if wanted and int(wanted) != 1:
        raise InputError(f"There is no {entry}. Write {name}.")
    return cls


def strategy_name(cls: type[BaseStrategy]) -> str:
    last = cls.__module__.rpartition(".")[2]
    return cls.__name__.lower() if cls.__module__.startswith(GAMES) else last


@functools.cache
def packaged_games() -> tuple[str, ...]:
    """The games that are a package of simkit, each with a folder of strategies."""
    folders = importlib.import_module(STRATEGIES).__path__
    return tuple(module.name for module in pkgutil.iter_modules(folders) if module.ispkg)


@functools.cache
def game_names() -> tuple[str, ...]:
    return (*packaged_games(), *modules_in(GAMES))


def game_name(cls: type) -> str | None:
    """Of a bundled game's class. None for any other."""
    match cls.__module__.split("."):
        case ["simkit", "games", name]:
            return name
        case ["simkit", name, "game"] if name in packaged_games():
            return name
    return None


def random_entrant(game: GameAdapter, plain: bool = False) -> Entrant:
    return Entrant("random", strategy(game, "random")(), "random", plain)
