"""The bundled strategies: one file each, written against the public API like any other.

Two marks keep one out of a default tournament: `slow`, which also shortens the runs that name
it, and `named_only`. Only `learned` uses anything internal, to find its weights.
"""
