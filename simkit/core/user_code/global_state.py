"""What users' code keeps outside a game's state, such as a random generator of its own.

A copy of it in another process, or a fresh one when a run is resumed, would repeat its numbers.
"""

import contextlib
import hashlib
import logging
import pickle
import random
import secrets
from types import FunctionType, SimpleNamespace
from typing import Any

import numpy as np

from simkit.jit import source
from simkit.jit.fingerprints import CodeFingerprint

_GENERATORS = random.Random, np.random.RandomState, np.random.Generator, np.random.BitGenerator
_UNSEEDED = ("random.", "_random.", "numpy.random.", "secrets.", "uuid.", "posix.urandom")
_SEEDABLE = (".default_rng", ".Random")  # fine if seeded from `rng`
_CLOCKS = ("time.", "datetime.")
_FILES = ("open", "load", "loadtxt", "genfromtxt", "environ", "getenv")


class _Contents(pickle.Pickler):
    """Goes through the library objects that some code reaches, as pickling does."""

    def __init__(self, fingerprint: CodeFingerprint) -> None:
        self.generators: dict[int, Any] = {}
        self.rest = hashlib.sha256()
        super().__init__(SimpleNamespace(write=self.rest.update))
        for each in fingerprint.objects:
            with contextlib.suppress(Exception):  # then it cannot be sent to a worker either
                self.dump(each)

    def persistent_id(self, value: Any) -> str | None:
        if isinstance(value, _GENERATORS):
            self.generators[id(value)] = value
        return "" if isinstance(value, (*_GENERATORS, type, FunctionType)) else None


def generators(fingerprint: CodeFingerprint) -> dict[int, Any]:
    """By their `id`."""
    return _Contents(fingerprint).generators


def state_digest(fingerprint: CodeFingerprint) -> str:
    """Of the code's globals and objects as they are now, but for its generators."""
    return fingerprint.digest + _Contents(fingerprint).rest.hexdigest()


def reseed(fingerprint: CodeFingerprint) -> None:
    """Make each generator go on in a way of its own."""
    for generator in generators(fingerprint).values():
        if isinstance(generator, random.Random):
            generator.seed(secrets.randbits(128))
        else:
            bits = getattr(
                generator, "bit_generator", getattr(generator, "_bit_generator", generator)
            )
            bits.state = type(bits)().state


def unrepeatable(fingerprint: CodeFingerprint) -> str:
    """What some code uses that a seed cannot repeat; empty if nothing."""
    for name in sorted(fingerprint.libraries):
        if name.startswith(_UNSEEDED + _CLOCKS) and not name.endswith(_SEEDABLE):
            what = "the clock" if name.startswith(_CLOCKS) else "unseeded randomness"
            return f"{what} ({name.lstrip('_')})"
    is_drawing = any(isinstance(each, _GENERATORS) for each in fingerprint.objects)
    return "a random generator of its own" if is_drawing else ""


def has_unseen_inputs(fingerprint: CodeFingerprint) -> bool:
    """Whether a file or an object, such as a model, could change its play but not its digest."""
    codes = (code for f in fingerprint.functions for code in source.nested(f.__code__))
    names = (name for code in codes for name in code.co_names)
    reads = any(name in _FILES or name.startswith("read_") for name in names)
    return reads or any(not isinstance(each, logging.Logger) for each in fingerprint.objects)
