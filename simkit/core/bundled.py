"""Finds strategy classes, bundled or in a user's file, and runs such files."""

import atexit
import collections
import contextlib
import functools
import gc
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

from simkit.core.adapter import Declared, GameAdapter
from simkit.core.strategy import BaseStrategy
from simkit.core.user_code import context
from simkit.errors import InputError, unknown
from simkit.jit.ownership import is_bundled, is_installed, is_internal

STRATEGIES, GAMES = "simkit.strategies", "simkit.games"

_serial = itertools.count()


def modules_in(package: str) -> list[str]:
    found = pkgutil.iter_modules(importlib.import_module(package).__path__)
    return sorted(m.name for m in found if not (m.ispkg or m.name.startswith("_")))


def _homes(game: GameAdapter) -> dict[str, str]:
    """By name, each bundled strategy's module: one of its own in a folder, or its game's."""
    found: dict[str, str] = {}
    for shelf in game.strategy_modules:
        if shelf.startswith(GAMES):
            found |= {bundled_name(c): shelf for c in _defined_in(importlib.import_module(shelf))}
        else:
            found |= {name: f"{shelf}.{name}" for name in modules_in(shelf)}
    return {name: home for name, home in found.items() if name not in game.unavailable}


def bundled_names(game: GameAdapter) -> list[str]:
    return list(_homes(game))


def bundled(game: GameAdapter, entry: str) -> type[BaseStrategy]:
    """`NAME` is the newest version. A retired one, `NAME@N`, is in the file `_NAME_vN.py`."""
    (name, _, wanted), homes = entry.lower().partition("@"), _homes(game)
    if name not in homes:
        error = unknown(f"{game.title} strategy", name, homes)
        own = " or ".join(map(str, game.own_entries[:2])) or "FILE.py or FILE.py::Class"
        raise InputError(game.unavailable.get(name) or f"{error} Name your own as {own}.")
    (cls,) = (
        c for c in _defined_in(importlib.import_module(homes[name])) if bundled_name(c) == name
    )
    number = int(wanted or version(cls))
    if not 1 <= number <= version(cls):
        raise InputError(
            f"This simkit has no {name}@{number}: the newest is {name}@{version(cls)}. "
            "If a run names it, install a newer simkit."
        )
    if number < version(cls):
        folder = homes[name].rpartition(".")[0]
        (cls,) = _defined_in(importlib.import_module(f"{folder}._{name}_v{number}"))
    return cls


def version(cls: type[BaseStrategy]) -> int:
    """A bundled strategy's, which is raised whenever its play changes."""
    return int(vars(cls).get("version", 1))


def bundled_name(cls: type[BaseStrategy]) -> str:
    last = cls.__module__.rpartition(".")[2]
    if retired := re.fullmatch(r"_(\w+)_v(\d+)", last):
        return f"{retired[1]}@{retired[2]}"
    return cls.__name__.lower() if cls.__module__.startswith(GAMES) else last


def is_playable(cls: object) -> bool:
    """Whether this is a strategy class with a `choose` of its own."""
    if not (isinstance(cls, type) and issubclass(cls, BaseStrategy) and hasattr(cls, "choose")):
        return False
    method = "choose_many" if cls._is_batched else "choose"
    author = next(parent for parent in cls.__mro__ if method in vars(parent))
    return not (is_internal(author.__module__) or inspect.isabstract(cls))


def strategies_of(module: ModuleType | None) -> dict[str, type[BaseStrategy]]:
    """The user's own that it defines or imports, by name."""
    return {
        name: cls
        for name, cls in list(getattr(module, "__dict__", {}).items())
        if is_playable(cls)
        and name == cls.__name__
        and not (name[0] == "_" or is_bundled(cls.__module__))
    }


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
        self._run = functools.cache(run_file)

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


def run_file(path: Path, as_typed: str) -> ModuleType:
    try:
        source = path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read the file {as_typed} ({error.strerror}).") from None
    module = ModuleType(f"simkit_user_{next(_serial)}")
    module.__file__ = str(path)
    linecache.checkcache()
    linecache.cache.pop(str(path), None)
    atexit.unregister(gc.freeze)  # the command's quick exit would not close files that it opens
    try:
        with _importing_beside(path, module):
            exec(compile(source, str(path), "exec"), vars(module))
            for cls in list(vars(module).values()):
                if is_playable(cls) or (isinstance(cls, type) and issubclass(cls, Declared)):
                    context.pin_imports(cls)
    except (Exception, SystemExit) as error:
        frames = [f for f in traceback.extract_tb(error.__traceback__) if f.filename == str(path)]
        where = f", line {frames[-1].lineno}" if frames else ""
        kind = "" if isinstance(error, InputError) else f"{type(error).__name__}: "
        raise InputError(f"{as_typed}{where}: {kind}{error}") from None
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
