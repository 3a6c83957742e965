"""Words that each process fills in for machine code, beside the addresses of `njit_links`."""

import ctypes
import functools
import logging
import pickle
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from simkit.jit.library import python_calls
from simkit.jit.njit_links import NjitLink
from simkit.jit.primitives import ENTRY


class LogLink(NamedTuple):
    """1 while a logger passes on messages of a level."""

    logger: str
    level: int

    def word(self, jitted: Sequence[Any] = ()) -> int:
        return int(logging.getLogger(self.logger).isEnabledFor(self.level))


class PythonLink(NamedTuple):
    """The address of an entry that makes one call in Python. `library/python_calls` calls it."""

    what: str
    """For people; empty if it only makes text."""
    function: bytes
    constants: bytes
    """Both pickled. The constants are by their place among the arguments."""
    names: tuple[str, ...]
    results: tuple[type, ...]

    def word(self, jitted: Sequence[Any] = ()) -> int:
        return ctypes.cast(_entry(self), ctypes.c_void_p).value or 0


Link = LogLink | NjitLink | PythonLink


@functools.cache
def _entry(link: PythonLink) -> Any:
    function, constants = pickle.loads(link.function), pickle.loads(link.constants)

    def answer(question: int, room: int) -> int:
        """The place of the result's class among the link's. Anything else is left to Python."""
        try:
            given = python_calls.read(question)
            for place, value in constants.items():
                given.insert(place, value)
            cut = len(given) - len(link.names)
            with np.errstate(all="raise"):
                result = function(*given[:cut], **dict(zip(link.names, given[cut:], strict=True)))
            python_calls.write_result(result, room)
            return link.results.index(type(result))
        except BaseException:  # ctypes would swallow it and answer 0
            return -1

    return ENTRY(answer)
