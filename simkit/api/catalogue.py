"""The bundled strategies, and the start of a new one."""

import inspect
import keyword
import re
from pathlib import Path

import pandas as pd

from simkit import games
from simkit.core import loading
from simkit.core.text import shown
from simkit.errors import InputError
from simkit.runner.store import Place, write_atomically


def list_strategies(game: str = games.DEFAULT) -> pd.DataFrame:
    """The bundled strategies: `name`, `description`, `slow`, and `parameters` by name."""
    rows, key = [], games.get(game).name
    for name in loading.bundled_names(key):
        cls = loading.bundled(key, name)
        parameters = {n: {"default": p.default, "help": p.help} for n, p in cls._parameters.items()}
        summary = (inspect.getdoc(cls) or "").partition("\n")[0]
        rows.append((name, summary, getattr(cls, "slow", False), parameters))
    return pd.DataFrame(rows, columns=["name", "description", "slow", "parameters"])


def new_strategy(name: Place, game: str = games.DEFAULT) -> Path:
    """Write a short working strategy to NAME.py, and return the path."""
    template = (games.get(game).templates / "strategy.py.txt").read_text("utf-8")
    path = Path(f"{str(name).removesuffix('.py')}.py").expanduser()
    class_name = "".join(word[:1].upper() + word[1:] for word in re.split(r"[-_ ]+", path.stem))
    if not class_name.isidentifier() or keyword.iskeyword(class_name):
        raise InputError(f"{shown(str(name))} cannot name a class. Use letters, as in my_bot.")
    if path.exists():
        raise InputError(f"{path} already exists. Choose another name.")
    write_atomically(path, template.replace("NAME", class_name).encode())
    return path
