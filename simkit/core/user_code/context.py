"""What users' code finds around it in plain Python, made the same as what the compiler finds."""

import contextlib
import io
import logging
import sys
import threading
import warnings
from collections.abc import Iterator
from types import ModuleType
from typing import Any

from simkit.core.user_code import zeroed_arrays
from simkit.jit import fingerprints

_lock = threading.RLock()


def pin_imports(cls: type) -> None:
    """Keep the modules that a class's functions import, while its file's folder is on the path."""
    if not cls.__module__.startswith("simkit."):
        cls.__imports__ = fingerprints.CodeFingerprint(cls).imported  # type: ignore[attr-defined]


def _imports(owner: object) -> dict[str, ModuleType]:
    return getattr(owner if isinstance(owner, type) else type(owner), "__imports__", {})


def importing(owner: object) -> contextlib.AbstractContextManager[None]:
    return _in_place(modules) if (modules := _imports(owner)) else contextlib.nullcontext()


@contextlib.contextmanager
def entered(owner: object, *fingerprints: fingerprints.CodeFingerprint | None) -> Iterator[None]:
    """For the code of a game's state, or of a strategy, and all that it may call."""
    is_zeroed = any(map(zeroed_arrays.is_needed, fingerprints))
    with importing(owner), zeroed_arrays.zeroed() if is_zeroed else contextlib.nullcontext():
        yield


def is_needed(owner: object, *fingerprints: fingerprints.CodeFingerprint | None) -> bool:
    return bool(_imports(owner)) or any(map(zeroed_arrays.is_needed, fingerprints))


@contextlib.contextmanager
def _in_place(modules: dict[str, ModuleType]) -> Iterator[None]:
    with _lock:
        before = {name: sys.modules[name] for name in modules.keys() & sys.modules.keys()}
        sys.modules.update(modules)
        try:
            yield
        finally:
            for name in modules:
                del sys.modules[name]
            sys.modules.update(before)


@contextlib.contextmanager
def silenced() -> Iterator[None]:
    """For games that are not the user's own: they print, log and break nowhere."""
    hook, recorded, sink = sys.breakpointhook, logging.getLogRecordFactory(), io.StringIO()

    def unheard(*given: Any, **named: Any) -> logging.LogRecord:
        """The loggers keep their levels, which machine code follows."""
        (record := recorded(*given, **named)).levelno = logging.NOTSET - 1
        return record

    sys.breakpointhook = lambda *_, **__: None
    logging.setLogRecordFactory(unheard)
    try:
        with (
            contextlib.redirect_stdout(sink),
            contextlib.redirect_stderr(sink),
            warnings.catch_warnings(action="ignore"),
        ):
            yield
    finally:
        sys.breakpointhook = hook
        logging.setLogRecordFactory(recorded)
