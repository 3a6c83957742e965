"""Python's built-ins and standard library, written in Python for the compiler to compile.

A function here is compiled anew for each kind of argument, so tests such as `isinstance` and
`is None` cost nothing, and the branch that is not taken need not compile. To return
`NotImplemented` is to decline. Each must act as its namesake does, down to the order among ties.
"""

import importlib

_MODULES = """arithmetic iterators sequences dicts sets text functools_heapq_bisect arrays
    array_joining array_reductions"""


def load() -> None:
    for name in _MODULES.split():
        importlib.import_module(f"{__name__}.{name}")
