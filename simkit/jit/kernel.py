"""Compiles a function, or finds it in the cache, and calls it without the GIL."""

import importlib.metadata
import json
import logging
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from simkit.jit import cache, machine
from simkit.jit.machine import CompileError, Failure
from simkit.jit.primitives import ENTRY, RAISED, address
from simkit.jit.reach import Survey
from simkit.jit.struct import Struct

log = logging.getLogger("simkit")

_COMPILER = tuple(path.read_bytes() for path in sorted(Path(__file__).parent.rglob("*.py")))
_TOOLCHAIN = Survey(
    _COMPILER, sys.version, np.__version__, importlib.metadata.version("numba"), machine.cpu()
).digest

OUR_FAULT = "something here trips up simkit's compiler"

_lock = threading.RLock()
_loaded: dict[str, "Code"] = {}


class Code(NamedTuple):
    """Machine code in this process."""

    address: int
    """Of an `ENTRY`."""
    key: str | None
    """What it is cached under; None if it cannot be told whether it is out of date."""
    failures: list[Failure]
    is_inexact: bool
    """Whether some of its floats may differ from plain Python's in their last bits."""

    def failure(self, answer: int) -> Failure | None:
        number = answer - RAISED
        return self.failures[number - 1] if 0 < number <= len(self.failures) else None


def compile_entry(
    function: Any, what: str, kinds: tuple[Any, ...] | None = None, shaken: bool = False
) -> Code:
    """Raises `CompileError`. With `shaken`, inexact floats get random last bits."""
    survey = Survey(_TOOLCHAIN, function, kinds, shaken)
    key = survey.digest if survey.is_complete else None
    with _lock:
        if key in _loaded:
            return _loaded[key]
        stored = key and cache.read(key)
        if not stored:
            log.info("Compiling %s", what)
            stored = _build(function, kinds, survey, shaken)
            if key:
                cache.write(key, stored)
        notes_read, _, machine_code = stored.partition(b"\n")
        places, is_inexact, uses_numba = json.loads(notes_read)
        if uses_numba or sys.platform == "win32":
            _load_numba()
        failures = [Failure(reason, survey.where(place)) for reason, place in places]
        code = Code(machine.load(machine_code), key, failures, is_inexact)
        return _loaded.setdefault(key, code) if key else code


def _build(function: Any, kinds: tuple[Any, ...] | None, survey: Survey, shaken: bool) -> bytes:
    from simkit.jit.compiler.build import lower

    try:
        lowered = lower(function, kinds, survey.modules, shaken)
        machine_code = machine.link(lowered)
    except CompileError:
        raise
    except Exception as error:  # compiling is only an optimisation, so play goes on
        raise CompileError(f"{OUR_FAULT} ({type(error).__name__}); please report it") from error
    places = [(failure.reason, survey.place(failure.where)) for failure in lowered.failures]
    notes = json.dumps([places, lowered.is_inexact, bool(lowered.foreign)])
    return notes.encode() + b"\n" + machine_code


def _load_numba() -> None:
    """Make its allocator and helpers visible to machine code, and on Windows the C library."""
    from numba.core.registry import cpu_target

    cpu_target.target_context.refresh()


class GaveUp(RuntimeError):
    """A kernel met what only plain Python can decide. Without users' code in it, that is a bug."""

    @property
    def failure(self) -> Failure:
        found: Failure = self.args[1]
        return found


class Constant(int):
    """A kernel argument that is compiled in, so that loops over it unroll."""


def _kind(argument: Any) -> Any:
    if isinstance(argument, np.ndarray):
        assert argument.flags.c_contiguous and argument.dtype.isnative
        return argument.dtype.str, argument.ndim
    if isinstance(argument, Struct):
        return type(argument)
    return int(argument) if isinstance(argument, Constant) else None


class Kernel:
    """A function of integers, structs and C-ordered arrays that returns an integer."""

    def __init__(self, function: Callable[..., int], what: str) -> None:
        self._function, self._what = function, what
        self._codes: dict[tuple[Any, ...], Code] = {}

    def code(self, *arguments: Any) -> Code:
        """Raises `CompileError`."""
        kinds = tuple(map(_kind, arguments))
        if kinds not in self._codes:
            self._codes[kinds] = compile_entry(self._function, self._what, kinds)
        return self._codes[kinds]

    def bind(self, *arguments: Any) -> Callable[[], int]:
        """Compile now if need be, and return the call for later, perhaps on another thread."""
        code, packed = self.code(*arguments), list[int]()
        for argument in arguments:
            in_memory = isinstance(argument, (np.ndarray, Struct))
            packed.append(address(argument) if in_memory else argument)
            packed.extend(argument.shape if isinstance(argument, np.ndarray) else ())
        block = np.array(packed, np.int64)
        entry, location = ENTRY(code.address), address(block)

        def run(kept_alive: Any = (arguments, block)) -> int:
            if failure := code.failure(result := entry(location, 0)):
                raise GaveUp(self._what, failure)
            return int(result)

        return run

    def __call__(self, *arguments: Any) -> int:
        return self.bind(*arguments)()
