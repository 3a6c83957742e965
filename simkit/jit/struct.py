"""Named fields over a flat run of 64-bit words: the same memory in Python and in compiled code."""

import math
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]


def as_member(members: tuple[Any, ...], number: Any) -> Any:
    """The one that equals a number, or else that number."""
    for member in members:
        if member == number:
            return member
    return number


def _as_lists_read(index: Any) -> Any:
    if type(index) is tuple:
        return tuple(map(_as_lists_read, index))
    return int(index) if isinstance(index, (bool, np.bool_)) else index


class Numbers(np.ndarray):
    """A struct's array, whose items are Python's numbers: with NumPy's, `True + True` is `True`.

    A bool is the index 0 or 1, as in a list. NumPy would take it for a mask of all or nothing.
    Arrays that are worked out from one behave like any others.
    """

    _plain = False
    _members: tuple[Any, ...] = ()

    @classmethod
    def over(cls, array: np.ndarray, plain: bool = True) -> "Numbers":
        numbers = array.view(cls)
        numbers._plain = plain
        return numbers

    def __getitem__(self, index: Any) -> Any:
        if type(index) is int and self._plain and self.ndim == 1:
            return as_member(self._members, self.item(index)) if self._members else self.item(index)
        if type(index) is tuple and self._plain and self.ndim == len(index) == 2:
            if type(index[0]) is type(index[1]) is int and not self._members:
                return self.item(index)
        found = super().__getitem__(_as_lists_read(index) if self._plain else index)
        if self._plain and isinstance(found, np.generic):
            return as_member(self._members, found.item())
        if self._plain and np.may_share_memory(found, self):
            found._plain, found._members = True, self._members
        return found

    def __setitem__(self, index: Any, value: Any) -> None:
        if self._plain and type(value) is not int and self.dtype.kind != "f":
            if (given := np.asarray(value)).dtype.kind == "f" and (given != given.round()).any():
                raise TypeError(
                    f"this array holds whole numbers, but is given {value}; "
                    "round it (only a strategy's memory can hold floats: simkit.memory([0.0] * 4))"
                )
        is_ready = type(index) is int or not self._plain
        super().__setitem__(index if is_ready else _as_lists_read(index), value)

    def __getattr__(self, name: str) -> Any:
        hint = "; it is a NumPy array, so take list(...) of it first" if hasattr(list, name) else ""
        raise AttributeError(f"this array has no '{name}'{hint}")

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        return array[()] if return_scalar else array

    def __reduce_ex__(self, protocol: Any) -> Any:
        return Numbers.over, (np.array(self), self._plain)

    def __deepcopy__(self, memo: Any) -> "Numbers":
        return Numbers.over(np.array(self), self._plain)

    def __repr__(self) -> str:
        return repr(np.asarray(self))


@dataclass(frozen=True)
class Field:
    """A scalar (no `shape`) or an array within a struct."""

    kind: type = int
    """`int`, `float` or `bool`, or for an array any NumPy type."""
    shape: tuple[int, ...] = ()
    length: str | None = None
    """The field that says how much of the array's first axis is in use."""
    readonly: bool = False
    offset: int = -1
    """By default it follows the fields before it."""
    limits: range | None = None
    """What a whole number is sure to be within, which saves checks in the code that reads it."""

    members: tuple[Any, ...] = ()
    """Of an `IntEnum`, or the two bools. They are read in place of the numbers that they equal."""
    is_elsewhere: bool = False
    """Whether the struct holds only an array's address and shape. That is for compiled code."""

    name: str = ""

    @property
    def size(self) -> int:
        """In words."""
        if self.is_elsewhere:
            return 1 + len(self.shape)
        return -(-math.prod(self.shape) * np.dtype(self.kind).itemsize // 8)

    def __get__(self, struct: "Struct | None", owner: type) -> Any:
        if struct is None:
            return self
        if self.shape:
            return self._array(struct)
        if self.members:
            return as_member(self.members, struct._raw.item(self.offset))
        if self.kind is int:
            return struct._raw.item(self.offset)
        if self.kind is float:
            return float(struct._raw.view(np.float64)[self.offset])
        return bool(struct._raw.item(self.offset))

    def __set__(self, struct: "Struct", value: Any) -> None:
        if self.readonly:
            raise AttributeError(f"'{self.name}' cannot be assigned to: it is read-only")
        if self.shape:
            self._array(struct)[...] = value
        elif self.kind is not int:
            self.store(struct._raw, value)
        elif not isinstance(value, (int, np.integer, np.bool_)):
            raise TypeError(f"'{self.name}' holds whole numbers, but is given {value!r}")
        elif self.limits and not self.limits.start <= value < self.limits.stop:
            raise ValueError(f"'{self.name}' is {self.limits[0]} to {self.limits[-1]}, not {value}")
        else:
            struct._raw[self.offset] = value

    def store(self, raw: Ints, value: Any) -> None:
        if self.is_elsewhere:
            raw[self.offset :][: self.size] = value.ctypes.data, *value.shape
        else:
            self._cells(raw)[:] = np.ravel(value)

    def _cells(self, raw: Ints) -> np.ndarray:
        cells = raw[self.offset : self.offset + self.size]
        is_words = self.kind is int or (self.kind is bool and not self.shape)
        return cells if is_words else cells.view(self.kind)[: math.prod(self.shape)]

    def _array(self, struct: "Struct") -> np.ndarray:
        """The struct keeps it for next time, under the field's name."""
        length = getattr(struct, self.length) if self.length else self.shape[0]
        if (kept := struct.__dict__.get(self.name)) is None or len(kept) != length:
            shape = min(length, self.shape[0]), *self.shape[1:]
            kept = struct.__dict__[self.name] = Numbers(
                shape, self.kind, struct._raw, 8 * self.offset
            )
            kept._plain, kept._members = True, self.members
            if struct._frozen:
                kept.setflags(write=False)
        return kept


class _ReadOnce:
    """A field of a frozen struct. From its second use, Python finds it among the attributes."""

    def __init__(self, field: Field) -> None:
        self._field = field
        self._is_word = field.kind is int and not (field.shape or field.members)

    def __get__(self, struct: "Struct | None", owner: type) -> Any:
        field = self._field
        if struct is None:
            return field
        value = struct._raw.item(field.offset) if self._is_word else field.__get__(struct, owner)
        struct.__dict__[field.name] = value
        return value


def set_unless_frozen(struct: "Struct", name: str, value: Any) -> None:
    if struct._frozen and name in struct._fields:
        raise AttributeError(f"'{name}' cannot be assigned to: a view is read-only")
    object.__setattr__(struct, name, value)


def word(kind: type = int, limits: range | None = None) -> Any:
    """Declare a scalar field."""
    return Field(kind, limits=limits)


def words(*shape: int, length: str | None = None) -> Any:
    """Declare an array of integers."""
    return Field(int, shape, length)


class Struct:
    """Subclasses declare fields with `word` and `words`; their methods and properties compile.

    A subclass's fields follow its parent's, so a pointer to the one is a pointer to the other.
    In Python a frozen struct remembers what it has read, so its words must not change after that.
    """

    _fields: ClassVar[dict[str, Field]] = {}
    _size: ClassVar[int] = 0
    _frozen: ClassVar[bool] = False
    _is_lent_: ClassVar[bool] = False
    """Whether another always keeps its memory alive, so that machine code counts no references."""
    _raw: Ints

    def __init_subclass__(cls, frozen: bool = False) -> None:
        has_thawed, cls._frozen = cls._frozen and not frozen, frozen
        cls._fields = dict(cls._fields)
        for name, field in list(vars(cls).items()):
            if isinstance(field, Field):
                offset = cls._size if field.offset < 0 else field.offset
                cls._fields[name] = replace(field, offset=offset, name=name)
                setattr(cls, name, cls._fields[name])
                cls._size = max(cls._size, offset + field.size)
            else:
                cls._fields.pop(name, None)
        if frozen or has_thawed:
            for name, field in cls._fields.items():
                setattr(cls, name, _ReadOnce(field) if frozen else field)
            setter = set_unless_frozen if frozen else object.__setattr__
            cls.__setattr__ = vars(cls).get("__setattr__", setter)  # type: ignore[method-assign]

    def __init__(self, raw: Ints | None = None) -> None:
        self.__dict__["_raw"] = np.zeros(self._size, np.int64) if raw is None else raw

    def __getstate__(self) -> dict[str, Any]:
        """Without what it keeps of `_raw`."""
        return {"_raw": self._raw}

    @classmethod
    def _can_change(cls) -> bool:
        return any(not field.readonly for field in cls._fields.values())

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
        if not (name.startswith(("__", "_repr_")) or name in hidden)
        and not isinstance(value, (Field, _ReadOnce))
    }
