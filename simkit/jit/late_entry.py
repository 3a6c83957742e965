"""A function that is compiled by itself, and only once it is needed."""

import ctypes
from collections.abc import Callable
from typing import Any

import llvmlite.binding as llvm

from simkit.jit.failures import GaveUp
from simkit.jit.kernel import Code, compile_entry
from simkit.jit.primitives import ENTRY


class LateEntry:
    """Of two integers. Its callers compile without it, so a run that never calls it pays nothing.

    Machine code finds it through a word in this process. While that is zero, the caller gives up,
    and plain Python makes the call.
    """

    def __init__(self, function: Callable[[int, int], int], what: str) -> None:
        self._function, self._what = function, what
        self._word, self._loaded = ctypes.c_int64(0), None
        self.symbol = f"simkit_late_{function.__name__}"
        llvm.add_symbol(self.symbol, ctypes.addressof(self._word))

    _loaded: tuple[Code, Callable[[int, int], int]] | None

    def _fingerprinted_(self) -> list[Any]:
        return [self.symbol]

    def load(self) -> tuple[Code, Callable[[int, int], int]]:
        if self._loaded is None:
            code = compile_entry(self._function, self._what)
            self._loaded, self._word.value = (code, ENTRY(code.address)), code.address
        return self._loaded

    def __call__(self, a: int, b: int) -> int:
        """It must give no number that stands for a failure."""
        code, entry = self.load()
        if failure := code.failure(result := entry(a, b)):
            raise GaveUp(self._what, failure)
        return result
