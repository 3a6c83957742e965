"""Finds games: bundled ones by name, and users' in a file or as a class."""

import functools
import importlib
import os
import pkgutil
import re
from pathlib import Path
from typing import Any

from simkit.core import bundled, text
from simkit.core.adapter import Declared, GameAdapter
from simkit.core.strategy import BaseStrategy
from simkit.errors import InputError, unknown

DEFAULT = "petir"

Choice = str | os.PathLike[str] | type[Declared] | GameAdapter | None
"""How a user names a game."""

_FILE = re.compile(r"\s*(?P<file>.+?\.py)(?:::(?P<cls>\w+))?\s*", re.IGNORECASE | re.DOTALL)


@functools.cache
def packaged() -> tuple[str, ...]:
    """The games that are a package of simkit, each with a folder of strategies."""
    folders = importlib.import_module(bundled.STRATEGIES).__path__
    return tuple(module.name for module in pkgutil.iter_modules(folders) if module.ispkg)


@functools.cache
def names() -> tuple[str, ...]:
    return (*packaged(), *bundled.modules_in(bundled.GAMES))


def get(choice: Choice) -> GameAdapter:
    """A user's game is read afresh each time, so that edits take effect."""
    if isinstance(choice, GameAdapter):
        return choice
    if isinstance(choice, type) and issubclass(choice, Declared):
        return choice._adapter_()
    if not isinstance(choice, (str, os.PathLike, type(None))):
        raise InputError(
            f"{text.short_repr(choice)} is not a game. Give a bundled name, FILE.py, or a subclass of "
            "simkit.Game."
        )
    if parts := _FILE.fullmatch(str(choice)):
        found = _in_file(parts["file"], parts["cls"], insist=True)
        if len(found) != 1:
            many = f"has several games. Pick one: {', '.join(game.source for game in found)}."
            none = "defines no game. `simkit new NAME --kind game` writes one."
            raise InputError(f"{parts['file']} {many if found else none}")
        return found[0]
    name = bundled_name(choice or DEFAULT)
    if name is None:
        raise InputError(f"{unknown('game', choice, names())} Name your own as FILE.py.")
    return _bundled(name)


def bundled_name(written: object) -> str | None:
    """In any case, with or without spaces and the like."""
    by_letters = {name.replace("_", ""): name for name in names()}
    return by_letters.get(re.sub(r"[\s_'’-]", "", str(written).lower()))


@functools.cache
def _bundled(name: str) -> GameAdapter:
    if name in packaged():
        game: GameAdapter = importlib.import_module(f"simkit.{name}.adapter").bundled()
        return game
    (cls,) = _defined_in(importlib.import_module(f"{bundled.GAMES}.{name}")).values()
    return get(cls)


def named(written: object) -> list[GameAdapter]:
    """The games of FILE.py, or the one that FILE.py::Class is. Anything else names none."""
    parts = _FILE.fullmatch(str(written))
    is_file = parts and Path(parts["file"]).expanduser().is_file()
    return _in_file(parts["file"], parts["cls"], insist=False) if parts and is_file else []


def _in_file(file: str, class_name: str | None, insist: bool) -> list[GameAdapter]:
    module = bundled.run_file(Path(file).expanduser().resolve(), file)
    found = _defined_in(module)
    if class_name is not None:
        if not _is_game(cls := getattr(module, class_name, None)) and insist:
            raise unknown(f"game class in {file}:", class_name, found)
        found = {class_name: cls} if _is_game(cls) else {}
    beside = {f"{file}::{n}": cls for n, cls in bundled.strategies_of(module).items()}
    return [cls._adapter_(f"{file}::{name}", beside) for name, cls in found.items()]


def _is_game(cls: Any) -> bool:
    return isinstance(cls, type) and issubclass(cls, Declared)


def _defined_in(module: Any) -> dict[str, Any]:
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
