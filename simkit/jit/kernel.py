"""Compiles a function, or finds it in the cache, and calls it without the GIL."""

import ctypes
import functools
import logging
import operator
import pickle
import threading
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from simkit.jit import backend, cache
from simkit.jit.failures import OUR_FAULT, CompileError, Failure, GaveUp
from simkit.jit.fingerprints import CodeFingerprint
from simkit.jit.links import Link, LogLink, PythonLink
from simkit.jit.njit_links import NjitLink
from simkit.jit.primitives import RAISED, address, bound
from simkit.jit.struct import Struct
from simkit.jit.style import CompileStyle

log = logging.getLogger("simkit")

_lock = threading.RLock()
_loaded: dict[tuple[Any, ...], "Code"] = {}


class Code(NamedTuple):
    """Machine code in this process."""

    address: int
    """Of an `ENTRY`."""
    digest: str
    """Of all that it was made from, as far as that could be looked into."""
    is_cached: bool
    """False if it cannot be told whether it is out of date."""
    failures: list[Failure]
    is_inexact: bool
    """Whether some of its floats may differ from plain Python's in their last bits."""
    logs: dict[int, LogLink]
    """By the address of its word."""

    def follow_logging(self) -> list[int]:
        """Tell it which of its logging calls are on by now, and give the same."""
        words = [link.word() for link in self.logs.values()]
        for place, word in zip(self.logs, words, strict=True):
            ctypes.c_int64.from_address(place).value = word
        return words

    def failure(self, answer: int) -> Failure | None:
        number = answer - RAISED
        return self.failures[number - 1] if 0 < number <= len(self.failures) else None


class _Built(NamedTuple):
    """What the cache holds."""

    machine_code: bytes
    places: list[tuple[str, tuple[int, int] | None]]
    """The failures, each with its `CodeFingerprint.place`."""
    is_inexact: bool
    links: list[Link]


def compile_entry(
    function: Any,
    what: str,
    kinds: tuple[Any, ...] | None = None,
    style: CompileStyle = CompileStyle.USUAL,
) -> Code:
    """Raises `CompileError`."""
    fingerprint = CodeFingerprint(backend.toolchain(), function, kinds, style.name)
    key = fingerprint.digest, *fingerprint.jitted
    with _lock:
        if fingerprint.is_complete and key in _loaded:
            return _loaded[key]
        stored = fingerprint.is_complete and cache.read(fingerprint.digest)
        built: _Built | None = pickle.loads(stored) if stored else None
        jitted = [link for link in (built.links if built else ()) if isinstance(link, NjitLink)]
        if built is None or not all(link.fits(fingerprint.jitted) for link in jitted):
            log.info("Compiling %s", what)
            built = _build(function, kinds, fingerprint, style)
            if fingerprint.is_complete:
                cache.write(fingerprint.digest, pickle.dumps(built))
        for name in sorted(
            {link.what for link in built.links if isinstance(link, PythonLink)} - {""}
        ):
            log.info(
                "In %s, each call of %s() goes to Python, which takes microseconds", what, name
            )
        code = _loaded[key] = _load(built, fingerprint)
        return code


def _build(
    function: Any, kinds: tuple[Any, ...] | None, fingerprint: CodeFingerprint, style: CompileStyle
) -> _Built:
    from simkit.jit.compiler.build import lower

    try:
        unit = lower(function, kinds, fingerprint, style)
        machine_code = backend.link(str(unit.module), unit.callees)
    except CompileError:
        raise
    except Exception as error:  # compiling is only an optimisation, so play goes on
        raise CompileError(f"{OUR_FAULT} ({type(error).__name__}); please report it") from error
    places = [(failure.reason, fingerprint.place(failure.where)) for failure in unit.failures]
    return _Built(machine_code, places, unit.is_inexact, list(unit.links))


def _load(built: _Built, fingerprint: CodeFingerprint) -> Code:
    entry, links = backend.load(built.machine_code)
    places = {links + 8 * index: link for index, link in enumerate(built.links)}
    for place, link in places.items():
        ctypes.c_int64.from_address(place).value = link.word(fingerprint.jitted)
    logs = {place: link for place, link in places.items() if isinstance(link, LogLink)}
    failures = [Failure(reason, fingerprint.where(place)) for reason, place in built.places]
    return Code(
        entry, fingerprint.digest, fingerprint.is_complete, failures, built.is_inexact, logs
    )


class CompiledIn(int):
    """A kernel argument that is compiled in, so that loops over it unroll."""


_spelt = functools.cache(operator.attrgetter("str"))


def _kind(argument: Any) -> Any:
    if isinstance(argument, np.ndarray):
        assert argument.flags.c_contiguous and argument.dtype.isnative
        return _spelt(argument.dtype), argument.ndim
    if isinstance(argument, Struct):
        return type(argument)
    return int(argument) if isinstance(argument, CompiledIn) else None


class Kernel:
    """A function of integers, structs and C-ordered arrays that returns an integer."""

    def __init__(
        self, function: Callable[..., int], what: str, style: CompileStyle = CompileStyle.USUAL
    ) -> None:
        self._function, self._what, self._style = function, what, style
        self._codes: dict[tuple[Any, ...], Code] = {}

    def code(self, *arguments: Any) -> Code:
        """Raises `CompileError`."""
        kinds = tuple(map(_kind, arguments))
        if not (code := self._codes.get(kinds)):
            code = compile_entry(self._function, self._what, kinds, self._style)
            self._codes[kinds] = code
        if code.logs:
            code.follow_logging()
        return code

    def bare(self, *arguments: Any) -> Callable[[], int]:
        """As `bind`, but a little quicker: where the code gives up, its result is far below 0."""
        packed = list[int]()
        for argument in arguments:
            if isinstance(argument, np.ndarray):
                packed += address(argument), *argument.shape
            else:
                packed.append(address(argument) if isinstance(argument, Struct) else argument)
        block = np.array(packed, np.int64)
        call = bound(self.code(*arguments).address, address(block), 0)
        vars(call)["kept alive"] = arguments, block
        return call

    def bind(self, *arguments: Any) -> Callable[[], int]:
        """Compile now if need be, and return the call for later, perhaps on another thread."""
        code, call = self.code(*arguments), self.bare(*arguments)

        def run() -> int:
            if failure := code.failure(result := call()):
                raise GaveUp(self._what, failure)
            return result

        return run

    def __call__(self, *arguments: Any) -> int:
        return self.bind(*arguments)()
