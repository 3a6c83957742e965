"""The operations that are written in LLVM. All that can be said in Python is in `library`."""

import importlib

_MODULES = """words scratch numbers tuples lists arrays functions loops attributes objects jitted
    foreign"""


def load() -> None:
    """Register them, in the order in which they are tried."""
    for name in _MODULES.split():
        importlib.import_module(f"{__name__}.{name}")
