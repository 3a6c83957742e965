"""What a strategy finds around it in plain Python, made the same as what the compiler finds."""

import contextlib
import sys
import threading
from collections.abc import Iterable, Iterator, Sequence
from types import FunctionType
from typing import Any, NamedTuple

import numpy as np

from simkit.jit import reach

_ZEROED = ((np.empty, np.zeros), (np.empty_like, np.zeros_like))
_lock = threading.RLock()


class StandIn(NamedTuple):
    names: dict[str, Any]
    name: str
    value: Any


def pin_imports(cls: type) -> None:
    """Keep the modules that a class's functions import, while its file's folder is on the path."""
    if not cls.__module__.startswith("simkit."):
        cls.__imports__ = reach.Survey(cls).imported  # type: ignore[attr-defined]


def stand_ins(functions: Iterable[FunctionType]) -> list[StandIn]:
    """A helper with `@njit` is its Python function, and `np.empty` is `np.zeros`."""
    found = {}
    for function in functions:
        for chain, value in reach.references(function).items():
            new = next((b for a, b in _ZEROED if value is a), reach.undecorated(value))
            names = function.__globals__
            for link in chain[:-1] if new is not value else ():
                names = getattr(names.get(link), "__dict__", {})
            if new is not value and isinstance(names, dict) and names.get(chain[-1]) is value:
                found[id(names), chain[-1]] = StandIn(names, chain[-1], new)
    return list(found.values())


def plain_members(strategy: Any) -> dict[str, Any]:
    """Its static methods that have `@njit`, without it."""
    held = (item for cls in reversed(type(strategy).__mro__) for item in vars(cls).items())
    static = {n: m.__func__ for n, m in dict(held).items() if isinstance(m, staticmethod)}
    return {n: reach.undecorated(f) for n, f in static.items() if reach.undecorated(f) is not f}


def _imports(strategy: Any) -> list[StandIn]:
    pinned = getattr(type(strategy), "__imports__", {})
    return [StandIn(sys.modules, name, module) for name, module in pinned.items()]


def importing(strategy: Any) -> contextlib.AbstractContextManager[None]:
    return _in_place(imports) if (imports := _imports(strategy)) else contextlib.nullcontext()


def around(owner: Any, others: Sequence[StandIn]) -> contextlib.AbstractContextManager[None]:
    """For the code of a game's state, or of a strategy."""
    changes = [*_imports(owner), *others]
    return _in_place(changes) if changes else contextlib.nullcontext()


def are_needed(owner: Any, others: Sequence[StandIn]) -> bool:
    return bool(others or _imports(owner))


@contextlib.contextmanager
def _in_place(changes: Sequence[StandIn]) -> Iterator[None]:
    with _lock:
        before = [names.get(name) for names, name, _ in changes]
        for names, name, value in changes:
            names[name] = value
        try:
            yield
        finally:
            for (names, name, _), value in zip(changes, before, strict=True):
                names[name] = value
                if value is None:
                    del names[name]
