"""Finds games: bundled ones by name, and users' in a file or as a class."""

import functools
import importlib
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from types import ModuleType
from typing import Any, TypeGuard

from simkit.core import bundled, text
from simkit.core.adapter import GameAdapter
from simkit.core.bundled import game_names, packaged_games
from simkit.core.strategy import BaseStrategy
from simkit.core.text import Record
from simkit.core.user_code import files
from simkit.engine.adapter import TurnBasedGame
from simkit.errors import InputError, unknown
from simkit.game.base import Game

DEFAULT = "petir"

Choice = str | os.PathLike[str] | type[Game] | GameAdapter | None
"""How a user names a game."""

_FILE = re.compile(r"\s*(?P<file>.+?\.py)(?:::(?P<cls>\w+))?\s*", re.IGNORECASE | re.DOTALL)


def get(choice: Choice) -> GameAdapter:
    """A user's game is read afresh each time, so that edits take effect."""
    return _get(choice, {})


def get_all(choices: Iterable[Choice]) -> list[GameAdapter]:
    """A file that is named twice is run once, or its enums would exist twice."""
    modules: dict[Path, ModuleType] = {}
    return [_get(choice, modules) for choice in choices]


def _get(choice: Choice, modules: dict[Path, ModuleType]) -> GameAdapter:
    if isinstance(choice, GameAdapter):
        return choice
    if isinstance(choice, type) and issubclass(choice, Game):
        return _adapter(choice)
    if isinstance(choice, str) and choice in game_names():
        return _bundled(choice)
    if not isinstance(choice, (str, os.PathLike, type(None))):
        raise InputError(
            f"{text.brief(choice)} is not a game. Give a bundled name, FILE.py, or a "
            "subclass of simkit.Game."
        )
    if parts := _FILE.fullmatch(str(choice)):
        found = _in_file(parts["file"], parts["cls"], modules, insist=True)
        if len(found) != 1:
            many = f"has several games. Pick one: {', '.join(game.source for game in found)}."
            none = "defines no game. `simkit new NAME --kind game` writes one."
            raise InputError(f"{parts['file']} {many if found else none}")
        return found[0]
    name = bundled_name(choice or DEFAULT)
    if name is None:
        raise InputError(f"{unknown('game', choice, game_names())} Name your own as FILE.py.")
    return _bundled(name)


def bundled_name(written: object) -> str | None:
    """In any case, with or without spaces and the like."""
    by_letters = {name.replace("_", ""): name for name in game_names()}
    return by_letters.get(re.sub(r"[\s_'’-]", "", str(written).lower()))


@functools.cache
def _bundled(name: str) -> GameAdapter:
    if name in packaged_games():
        return importlib.import_module(f"simkit.{name}.adapter").bundled()
    (cls,) = _defined_in(importlib.import_module(f"{bundled.GAMES}.{name}")).values()
    return _adapter(cls)


def _adapter(
    cls: type[Game],
    source: str | None = None,
    beside: Mapping[str, type[BaseStrategy]] | None = None,
) -> TurnBasedGame:
    """`beside` holds the strategies of its file, by entry."""
    family = [bundled.game_name(parent) for parent in cls.__mro__]
    return _adapter_type(family, is_bundled=bool(family[0])).of(cls, source, beside)


def _adapter_type(family: Sequence[str | None], is_bundled: bool) -> type[TurnBasedGame]:
    """A game that is a package has adapters of its own, for itself and for its house rules."""
    for name in family:
        if name in bundled.packaged_games():
            package = importlib.import_module(f"simkit.{name}.adapter")
            return package.Standard if is_bundled else package.HouseRules
    return TurnBasedGame


def of_record(record: Record) -> GameAdapter:
    """Of a run or a transcript. A user's game comes without its code, so it cannot be played."""
    definition = record.get("definition")
    if not definition or (definition["bundled"] and record["game"] in bundled.game_names()):
        return get(record["game"])
    return _adapter_type(definition["family"], False)(record["game"], definition, None)


def named(written: object) -> list[GameAdapter]:
    """The games of FILE.py, or the one that FILE.py::Class is. Anything else names none."""
    parts = _FILE.fullmatch(str(written))
    is_file = parts and Path(parts["file"]).expanduser().is_file()
    return _in_file(parts["file"], parts["cls"], {}, insist=False) if parts and is_file else []


def _in_file(
    file: str, class_name: str | None, modules: dict[Path, ModuleType], insist: bool
) -> list[GameAdapter]:
    if (path := Path(file).expanduser().resolve()) not in modules:
        modules[path] = files.run_file(path, file)
    found = _defined_in(module := modules[path])
    if class_name is not None:
        if not _is_game(cls := getattr(module, class_name, None)) and insist:
            raise unknown(f"game class in {file}:", class_name, found)
        found = {class_name: cls} if _is_game(cls) else {}
    beside = {f"{file}::{n}": cls for n, cls in files.strategies_of(module).items()}
    games: list[GameAdapter] = [_adapter(c, f"{file}::{n}", beside) for n, c in found.items()]
    for game in games:
        game.module = module
    return games


def _is_game(cls: object) -> TypeGuard[type[Game]]:
    return isinstance(cls, type) and issubclass(cls, Game)


def _defined_in(module: ModuleType) -> dict[str, Any]:
    """Without those that are only there to be extended, unless there are no others."""
    own = {
        cls.__name__: cls
        for name, cls in vars(module).items()
        if _is_game(cls) and cls.__module__ == module.__name__ and not name.startswith("_")
    }
    return {name: cls for name, cls in own.items() if not cls._lacks_()} or own


def written_for(cls: type[BaseStrategy]) -> GameAdapter:
    """A strategy for any turn-based game counts as one for the default game."""
    return get(cls.__game__)


def turn_based(choice: Choice, so: str = "it cannot be stepped through") -> TurnBasedGame:
    if not isinstance(game := get(choice), TurnBasedGame):
        raise InputError(f"{game.title} has no turns, so {so}.")
    return game
