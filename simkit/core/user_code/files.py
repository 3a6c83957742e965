"""Runs the files that users name, and finds the strategies in them."""

import collections
import contextlib
import functools
import importlib
import itertools
import linecache
import sys
import traceback
from collections.abc import Callable, Iterator
from importlib.machinery import ExtensionFileLoader
from pathlib import Path
from types import ModuleType

import psutil

from simkit.core.seat import BaseView
from simkit.core.strategy import BaseStrategy, is_playable
from simkit.core.user_code import context
from simkit.errors import InputError, unknown
from simkit.jit.ownership import is_bundled, is_installed

_serial = itertools.count()


def strategies_of(module: ModuleType | None) -> dict[str, type[BaseStrategy]]:
    """The user's own that it defines or imports, by name."""
    return {
        name: cls
        for name, cls in list(getattr(module, "__dict__", {}).items())
        if is_playable(cls)
        and name == cls.__name__
        and not (name[0] == "_" or is_bundled(cls.__module__))
    }


def defined_in(module: ModuleType) -> list[type[BaseStrategy]]:
    found = [
        cls
        for name, cls in vars(module).items()
        if is_playable(cls) and cls.__module__ == module.__name__ and not name.startswith("_")
    ]
    return list(dict.fromkeys(found))


class Files:
    """Runs each named file once, and afresh for each tournament, so that edits take effect."""

    def __init__(self, game: ModuleType | None = None) -> None:
        """The `game`'s own file is not run again, or its enums would exist twice."""
        self._game, self._run = game, functools.cache(self._load)

    def _load(self, path: Path, as_typed: str) -> ModuleType:
        if self._game and self._game.__file__ == str(path):
            return self._game
        return run_file(path, as_typed, self._game)

    def strategies(self, file: str, class_name: str | None) -> dict[str, type[BaseStrategy]]:
        module = self._run(Path(file).expanduser().resolve(), file)
        playable = {name: cls for name, cls in vars(module).items() if is_playable(cls)}
        if class_name is not None:
            if class_name not in playable:
                raise unknown(f"strategy class in {file}:", class_name, playable)
            return {class_name: playable[class_name]}
        if not (defined := defined_in(module)):
            raise InputError(
                f"{file} defines no strategy: a subclass of a game's Strategy with a `choose` "
                "method. `simkit new NAME` writes one."
            )
        names = {cls: name for name, cls in reversed(playable.items())}
        return {names[cls]: cls for cls in defined}


def run_file(path: Path, as_typed: str, game: ModuleType | None = None) -> ModuleType:
    """If it imports the file of the `game` from beside itself, it gets that very module."""
    try:
        source = path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read the file {as_typed} ({error.strerror}).") from None
    module = ModuleType(f"simkit_user_{next(_serial)}")
    module.__file__ = str(path)
    linecache.checkcache()
    linecache.cache.pop(str(path), None)
    try:
        with _importing_beside(path, module):
            if game and (beside := Path(game.__file__ or "")).parent == path.parent:
                sys.modules.setdefault(beside.stem, game)
            exec(compile(source, str(path), "exec"), vars(module))
            for cls in list(vars(module).values()):
                if is_playable(cls) or (isinstance(cls, type) and issubclass(cls, BaseView)):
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
