"""Finds strategy classes: the bundled ones, and those in a user's file."""

import collections
import contextlib
import functools
import importlib
import inspect
import itertools
import linecache
import pkgutil
import re
import sys
import traceback
from collections.abc import Callable, Iterator
from importlib.machinery import ExtensionFileLoader
from pathlib import Path
from types import ModuleType

import psutil

from simkit import games
from simkit.core import surroundings
from simkit.core.game import Game
from simkit.core.strategy import BaseStrategy
from simkit.errors import InputError, unknown
from simkit.jit.reach import is_installed

_serial = itertools.count()


def bundled_names(game: str) -> list[str]:
    package = importlib.import_module(f"simkit.strategies.{game}")
    names = (module.name for module in pkgutil.iter_modules(package.__path__))
    return sorted(name for name in names if not name.startswith("_"))


def bundled(game: str, entry: str) -> type[BaseStrategy]:
    """`NAME` is the newest version. A retired one, `NAME@N`, is in the file `_NAME_vN.py`."""
    name, _, wanted = entry.lower().partition("@")
    if name not in bundled_names(game):
        error = unknown(f"{game.capitalize()} strategy", name, bundled_names(game))
        raise InputError(f"{error} Name your own as FILE.py or FILE.py::Class.")
    (cls,) = _defined_in(importlib.import_module(f"simkit.strategies.{game}.{name}"))
    number = int(wanted or version(cls))
    if not 1 <= number <= version(cls):
        raise InputError(
            f"This simkit has no {name}@{number}: the newest is {name}@{version(cls)}. "
            "If a run names it, install a newer simkit."
        )
    if number < version(cls):
        (cls,) = _defined_in(importlib.import_module(f"simkit.strategies.{game}._{name}_v{number}"))
    return cls


def version(cls: type[BaseStrategy]) -> int:
    """A bundled strategy's, which is raised whenever its play changes."""
    return int(vars(cls).get("version", 1))


def bundled_name(cls: type[BaseStrategy]) -> str:
    return re.sub(r"^_(\w+)_v(\d+)$", r"\1@\2", cls.__module__.rpartition(".")[2])


def game_of(cls: type[BaseStrategy]) -> Game:
    return next(g for g in map(games.get, games.NAMES) if issubclass(cls, g.strategy_type))


def is_playable(cls: object) -> bool:
    """Whether this is a strategy class with a `choose` of its own."""
    if not (isinstance(cls, type) and issubclass(cls, BaseStrategy) and hasattr(cls, "choose")):
        return False
    inherited = game_of(cls).strategy_type.choose  # type: ignore[attr-defined]
    return cls.choose is not inherited and not inspect.isabstract(cls)


def _defined_in(module: ModuleType) -> list[type[BaseStrategy]]:
    found = [
        cls
        for name, cls in vars(module).items()
        if is_playable(cls) and cls.__module__ == module.__name__ and not name.startswith("_")
    ]
    return list(dict.fromkeys(found))


class Files:
    """Runs each named file once, and afresh for each tournament, so that edits take effect."""

    def __init__(self) -> None:
        self._run = functools.cache(_run)

    def strategies(self, file: str, class_name: str | None) -> dict[str, type[BaseStrategy]]:
        module = self._run(Path(file).expanduser().resolve(), file)
        playable = {name: cls for name, cls in vars(module).items() if is_playable(cls)}
        if class_name is not None:
            if class_name not in playable:
                raise unknown(f"strategy class in {file}:", class_name, playable)
            return {class_name: playable[class_name]}
        if not (defined := _defined_in(module)):
            raise InputError(
                f"{file} defines no strategy: a subclass of a game's Strategy with a `choose` "
                "method. `simkit new NAME` writes one."
            )
        names = {cls: name for name, cls in reversed(playable.items())}
        return {names[cls]: cls for cls in defined}


def _run(path: Path, as_typed: str) -> ModuleType:
    try:
        source = path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read the strategy file {as_typed} ({error.strerror}).") from None
    module = ModuleType(f"simkit_user_{next(_serial)}")
    module.__file__ = str(path)
    linecache.clearcache()
    try:
        with _importing_beside(path, module):
            exec(compile(source, str(path), "exec"), vars(module))
            for cls in filter(is_playable, list(vars(module).values())):
                surroundings.pin_imports(cls)
    except (Exception, SystemExit) as error:
        frames = [f for f in traceback.extract_tb(error.__traceback__) if f.filename == str(path)]
        where = f", line {frames[-1].lineno}" if frames else ""
        raise InputError(f"{as_typed}{where}: {type(error).__name__}: {error}") from None
    return module


@contextlib.contextmanager
def _importing_beside(path: Path, module: ModuleType) -> Iterator[None]:
    """Let a file import its helpers, then forget them, so that the next load reads them anew.

    No bytecode is written, as Python takes two edits within one second for the same file.
    """
    beside = {item.name.removesuffix(".py") for item in path.parent.iterdir()}
    began = psutil.Process().create_time()

    def is_stale(name: str) -> bool:
        file = Path(getattr(sys.modules[name], "__file__", None) or "")
        return name.partition(".")[0] in beside or (file.is_file() and file.stat().st_mtime > began)

    earlier, wrote_bytecode = _take_out(is_stale), sys.dont_write_bytecode
    kept = set(sys.modules)
    sys.modules[module.__name__], sys.dont_write_bytecode = module, True
    sys.path.insert(0, str(path.parent))
    importlib.invalidate_caches()
    try:
        yield
    finally:
        sys.path.remove(str(path.parent))
        sys.dont_write_bytecode = wrote_bytecode
        sys.modules.pop(module.__name__)
        _take_out(lambda name: name.partition(".")[0] not in kept)
        sys.modules.update(earlier)


def _take_out(is_picked: Callable[[str], bool]) -> dict[str, ModuleType]:
    """Remove from `sys.modules` the users' packages of which any module is picked."""
    packages = collections.defaultdict(list)
    for name in list(sys.modules):
        packages[name.partition(".")[0]].append(name)
    taken: dict[str, ModuleType] = {}
    for package, names in packages.items():
        if package not in ("simkit", "__main__", "__mp_main__") and not is_installed(package):
            loaders = (getattr(sys.modules[name], "__loader__", None) for name in names)
            is_native = any(isinstance(loader, ExtensionFileLoader) for loader in loaders)
            if any(map(is_picked, names)) and not is_native:  # those load only once
                taken |= {name: sys.modules.pop(name) for name in names}
    return taken
