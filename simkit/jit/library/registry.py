"""What stands in for what."""

from collections.abc import Callable
from typing import Any, TypeVar

T = TypeVar("T")

FUNCTIONS: dict[Any, Any] = {}
"""By function or class, what is called in its place."""
METHODS: dict[type, type] = {}
"""By built-in class, the class that has its methods."""
CONSTANTS: dict[type, Callable[[Any], Any]] = {}
"""By built-in class, how one of its objects becomes one of ours. That runs in plain Python."""


def stands_for(*originals: Any) -> Callable[[T], T]:
    def register(twin: T) -> T:
        FUNCTIONS.update(dict.fromkeys(originals, twin))
        if isinstance(twin, type):
            METHODS[originals[0]], twin._stands_for = twin, originals[0]  # type: ignore[attr-defined]
            if hasattr(twin, "of_constant"):
                CONSTANTS[originals[0]] = twin.of_constant
        return twin

    return register


def methods_of(cls: type) -> Callable[[type[T]], type[T]]:
    def register(twin: type[T]) -> type[T]:
        METHODS[cls] = twin
        return twin

    return register
