"""Compiles a function, or finds it in the cache, and calls it without the GIL."""

import importlib.metadata
import logging
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from simkit.jit import cache, machine
from simkit.jit.primitives import ENTRY, RAISED, address
from simkit.jit.reach import Survey
from simkit.jit.struct import Struct

log = logging.getLogger("simkit")

_COMPILER = tuple(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
_TOOLCHAIN = Survey(
    _COMPILER, sys.version, np.__version__, importlib.metadata.version("numba"), machine.cpu()
).digest

_lock = threading.RLock()
_loaded: dict[str, tuple[int, Any]] = {}


def compile_entry(
    function: Callable[..., int], what: str, kinds: tuple[Any, ...] | None = None
) -> int:
    """The address of `function` as an `ENTRY`. Raises `CompileError`."""
    key = Survey(_TOOLCHAIN, function, kinds).digest
    with _lock:
        if key not in _loaded:
            stored, lowered = cache.read(key), None
            if stored is None:
                log.info("Compiling %s", what)
                from simkit.jit.translate import lower

                lowered = lower(function, kinds)
                machine_code, needs_runtime = machine.link(lowered)
                stored = bytes([needs_runtime]) + machine_code
                if lowered.address is None:
                    cache.write(key, stored)
            if stored[0] or sys.platform == "win32":
                from simkit.jit.translate import load_runtime

                load_runtime()
            _loaded[key] = machine.load(stored[1:]), lowered and lowered.keep_alive
        return _loaded[key][0]


class Constant(int):
    """A kernel argument that is compiled in, so that loops over it unroll."""


def _kind(argument: Any) -> Any:
    if isinstance(argument, np.ndarray):
        assert argument.flags.c_contiguous and argument.dtype.isnative
        return argument.dtype.name, argument.ndim
    if isinstance(argument, Struct):
        return type(argument)
    return int(argument) if isinstance(argument, Constant) else None


class Kernel:
    """A function of integers, structs and C-ordered arrays that returns an integer."""

    def __init__(self, function: Callable[..., int], what: str) -> None:
        self._function, self._what = function, what
        self._entries: dict[tuple[Any, ...], Any] = {}

    def bind(self, *arguments: Any) -> Callable[[], int]:
        """Compile now if need be, and return the call for later, perhaps on another thread."""
        kinds = tuple(map(_kind, arguments))
        if kinds not in self._entries:
            self._entries[kinds] = ENTRY(compile_entry(self._function, self._what, kinds))

        def run() -> int:
            packed: list[int] = []
            for argument in arguments:
                in_memory = isinstance(argument, (np.ndarray, Struct))
                packed.append(address(argument) if in_memory else argument)
                packed.extend(argument.shape if isinstance(argument, np.ndarray) else ())
            block = np.array(packed, np.int64)
            result = int(self._entries[kinds](address(block), 0))
            if result == RAISED:
                raise RuntimeError(f"{self._what} raised; this is a bug in simkit")
            return result

        return run

    def __call__(self, *arguments: Any) -> int:
        return self.bind(*arguments)()
