"""The registry of games. A game is imported only when it is asked for."""

import functools
import importlib
from typing import TYPE_CHECKING

from simkit.errors import unknown

if TYPE_CHECKING:
    from simkit.core.game import Game

NAMES = ("petir", "ratuki")
DEFAULT = NAMES[0]


@functools.cache
def get(name: str) -> "Game":
    key = str(name).strip().lower()
    if key not in NAMES:
        raise unknown("game", name, NAMES)
    game: Game = getattr(importlib.import_module(f"simkit.{key}.game"), key.capitalize())()
    return game
