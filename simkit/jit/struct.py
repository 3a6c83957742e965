"""Named fields over a flat run of 64-bit words: the same memory in Python and in compiled code."""

import math
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]


@dataclass(frozen=True)
class Field:
    """A scalar (no `shape`) or an array within a struct."""

    kind: type = int
    shape: tuple[int, ...] = ()
    length: str | None = None
    """The field that says how much of the array is in use."""
    readonly: bool = False
    offset: int = 0

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    def __get__(self, struct: "Struct | None", owner: type) -> Any:
        if struct is None:
            return self
        if self.shape:
            return self._array(struct)
        if self.kind is float:
            return float(struct._raw.view(np.float64)[self.offset])
        value = struct._raw.item(self.offset)
        return value if self.kind is int else bool(value)

    def __set__(self, struct: "Struct", value: Any) -> None:
        if self.readonly or struct._frozen:
            raise AttributeError(f"a {type(struct).__name__} is read-only")
        if self.kind is int and not self.shape:
            struct._raw[self.offset] = value
        else:
            self.store(struct._raw, value)

    def store(self, raw: Ints, value: Any) -> None:
        cells = raw[self.offset : self.offset + self.size]
        (cells.view(np.float64) if self.kind is float else cells)[:] = np.ravel(value)

    def _array(self, struct: "Struct") -> np.ndarray:
        size = getattr(struct, self.length) if self.length else self.size
        cells: np.ndarray = struct._raw[self.offset : self.offset + size]
        if self.kind is float:
            cells = cells.view(np.float64)
        if struct._frozen:
            cells.flags.writeable = False
        return cells.reshape(self.shape) if len(self.shape) > 1 else cells


def word(kind: type = int) -> Any:
    """Declare a scalar field."""
    return Field(kind)


def words(*shape: int, length: str | None = None) -> Any:
    """Declare an array of integers."""
    return Field(int, shape, length)


class Struct:
    """Subclasses declare fields with `word` and `words`; their methods and properties compile.

    A subclass's fields follow its parent's, so a pointer to the one is a pointer to the other.
    """

    _fields: ClassVar[dict[str, Field]] = {}
    _size: ClassVar[int] = 0
    _frozen: ClassVar[bool] = False

    def __init_subclass__(cls, frozen: bool = False) -> None:
        cls._frozen = frozen
        cls._fields = dict(cls._fields)
        for name, field in list(vars(cls).items()):
            if isinstance(field, Field):
                cls._fields[name] = replace(field, offset=cls._size)
                setattr(cls, name, cls._fields[name])
                cls._size += field.size

    def __init__(self, raw: Ints | None = None) -> None:
        self._raw = np.zeros(self._size, np.int64) if raw is None else raw

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and all(
            np.array_equal(getattr(self, name), getattr(other, name)) for name in self._fields
        )


def class_members(cls: type, root: type) -> dict[str, Any]:
    """What `cls` and its parents below `root` define, apart from fields and special names."""
    found: dict[str, Any] = {}
    for parent in reversed(cls.__mro__):
        if parent not in root.__mro__:
            found.update(vars(parent))
    hidden = {"_fields", "_size", "_frozen"} if root is Struct else set()
    return {
        name: value
        for name, value in found.items()
        if not (name.startswith(("__", "_repr_")) or name in hidden or isinstance(value, Field))
    }
