"""Calls from machine code to users' `@njit` functions, which are not linked into it.

Each process has numba compile them, and fills in their addresses. So machine code calls what plain
Python calls, with the same options and the same frozen globals.
"""

import functools
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from simkit.jit.backend import Compiled


class NjitLink(NamedTuple):
    source: str
    """Of a function `call`. In it, `f0` is the first of `CodeFingerprint.jitted`, and so on."""
    types: tuple[Any, ...]
    returns: Any

    def fits(self, jitted: Sequence[Any]) -> bool:
        found = compiled(self.source, self.types, tuple(jitted))
        return found is not None and found.returns == self.returns

    def word(self, jitted: Sequence[Any]) -> int:
        found = compiled(self.source, self.types, tuple(jitted))
        assert found
        return found.address


@functools.cache
def compiled(source: str, types: tuple[Any, ...], jitted: tuple[Any, ...]) -> Compiled | None:
    """None if numba rejects it."""
    names = {"__name__": __name__, "np": np} | {f"f{i}": each for i, each in enumerate(jitted)}
    exec(source, names)
    try:
        return Compiled.of(names["call"], types)
    except Exception:  # numba has no common base class for what it rejects
        return None
