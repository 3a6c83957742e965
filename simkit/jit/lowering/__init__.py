"""The operations that are written in LLVM. All that can be said in Python is in `library`."""

import importlib

_MODULES = """primitives scratch numbers tuples lists lanes arrays functions loops attributes
    objects njit_calls numpy_calls logs python_calls"""


def load() -> None:
    """Register them, in the order in which they are tried."""
    for name in _MODULES.split():
        importlib.import_module(f"{__name__}.{name}")
