"""The operations that are written in LLVM. All that can be said in Python is in `library`."""

import importlib


def load() -> None:
    """Register them, in the order in which they are tried."""
    for (
        name
    ) in "words numbers tuples lists arrays loops functions attributes objects foreign".split():
        importlib.import_module(f"{__name__}.{name}")
