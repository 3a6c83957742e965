"""The bundled games and strategies, and the start of a new one."""

import keyword
import re
from pathlib import Path

import pandas as pd

from simkit.core import bundled
from simkit.core.options import rows_of
from simkit.core.text import brief
from simkit.engine.stored_game import StoredGame
from simkit.errors import InputError
from simkit.lookup import catalogue
from simkit.runs import manifests
from simkit.runs.store import PathName, write_atomically


def list_games() -> pd.DataFrame:
    """The bundled games: `name`, `description`, `players`, and the names of their `rules`."""
    rows = [
        (
            game.name,
            game.summary,
            sorted(game.player_counts),
            [row[0] for row in rows_of(game.rules_type())],
        )
        for game in map(catalogue.get, bundled.game_names())
    ]
    return pd.DataFrame(rows, columns=["name", "description", "players", "rules"])


def list_strategies(game: catalogue.Choice = catalogue.DEFAULT) -> pd.DataFrame:
    """The bundled strategies: `name`, `description`, `slow`, and `parameters` by name."""
    rows, played = [], catalogue.get(game)
    for name in bundled.strategy_names(played):
        cls = bundled.strategy(played, name)
        parameters = {n: {"default": p.default, "help": p.help} for n, p in cls._parameters.items()}
        rows.append((name, manifests.summary(cls), getattr(cls, "slow", False), parameters))
    return pd.DataFrame(rows, columns=["name", "description", "slow", "parameters"])


def new_strategy(name: PathName, game: catalogue.Choice = catalogue.DEFAULT) -> Path:
    """Write a short working strategy to NAME.py, and return the path."""
    return _write(name, catalogue.get(game).templates / "strategy.py.txt")


def new_game(name: PathName) -> Path:
    """Write a short working game and a strategy for it to NAME.py, and return the path."""
    return _write(name, StoredGame.templates / "game.py.txt")


def _write(name: PathName, template: Path) -> Path:
    path = Path(f"{str(name).removesuffix('.py')}.py").expanduser()
    class_name = "".join(word[:1].upper() + word[1:] for word in re.split(r"[-_ ]+", path.stem))
    if not class_name.isidentifier() or keyword.iskeyword(class_name):
        raise InputError(f"{brief(str(name))} cannot name a class. Use letters, as in my_bot.")
    if path.exists():
        raise InputError(f"{path} already exists. Choose another name.")
    write_atomically(path, template.read_text("utf-8").replace("NAME", class_name).encode())
    return path
