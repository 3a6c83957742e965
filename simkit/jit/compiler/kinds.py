"""What the compiler knows about a value. Kinds only ever widen, so inference comes to an end."""

import enum
import functools
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from types import BuiltinMethodType, FunctionType, MethodType, ModuleType
from typing import Any, ClassVar, cast

import numpy as np

from simkit.jit import fingerprints, ownership
from simkit.jit.compiler.special_forms import SpecialForm
from simkit.jit.handle import Handle
from simkit.jit.library.registry import CONSTANTS
from simkit.jit.struct import Struct

ITEM = "item"
_SHORT_TUPLE = 4
_MAX_TEXTS = 24
_MAX_MEMBERS = 120


class Refusal(Exception):
    """Code that does not compile. Without `firm`, plain Python may stand in for a rare branch."""

    def __init__(self, reason: str, firm: bool = False) -> None:
        self.reason, self.firm = reason, firm


class Kind:
    pass


class _Never(Kind):
    """The result of what always raises, and the items of a list that stays empty."""


NEVER = _Never()


@dataclass(frozen=True)
class Number(Kind):
    """A Python or NumPy scalar. NumPy's have their own arithmetic, so they are kept apart."""

    cls: type

    @property
    def letter(self) -> str:
        return np.dtype(self.cls).kind.replace("u", "i")

    @property
    def is_numpy(self) -> bool:
        return issubclass(self.cls, np.generic)


BOOL, INT, FLOAT = Number(bool), Number(int), Number(float)


class _Text(Kind):
    """A string that is made while the code runs."""


TEXT = _Text()


class Constant(Kind):
    """One particular object, which takes no room when the code runs."""

    def __init__(self, value: Any) -> None:
        self.value, self._key = value, _key(value)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Constant) and self._key == other._key

    def __hash__(self) -> int:
        return hash(self._key)


def _key(value: Any) -> Any:
    if isinstance(value, tuple):
        return type(value), tuple(map(_key, value))
    if isinstance(value, slice):
        return _key((slice, value.start, value.stop, value.step))
    if isinstance(value, MethodType):
        return id(value.__func__), id(value.__self__)
    if isinstance(value, BuiltinMethodType):
        return value.__name__, id(value.__self__)
    if isinstance(value, (int, str)):
        return type(value), value
    if isinstance(value, (float, np.generic, range, np.dtype)):
        return type(value), repr(value)
    return id(value)


NONE = Constant(None)


@dataclass(frozen=True)
class ValueRow(Kind):
    """A fixed row of values that is copied whole: a tuple, a range, a closure, a generator."""

    tag: Any
    items: tuple[Kind, ...]

    @property
    def is_tuple(self) -> bool:
        return isinstance(self.tag, type) and issubclass(self.tag, tuple)


@dataclass(frozen=True)
class OneOf(Kind):
    """One of several kinds, told apart when the code runs."""

    members: tuple[Kind, ...]


class Cell:
    """What the objects made at one place hold. Cells merge when their objects meet."""

    changes: ClassVar[int] = 0

    def __init__(self, origin: tuple[Any, ...] = ()) -> None:
        self.origin, self._parent = origin, self
        self._fields: dict[str, Kind] = {}

    @property
    def root(self) -> "Cell":
        while self._parent is not self:
            self = self._parent
        return self

    @property
    def fields(self) -> dict[str, Kind]:
        return self.root._fields

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Cell) and self.root is other.root

    def __hash__(self) -> int:
        return 0

    def __getitem__(self, name: str) -> Kind:
        return self.fields.get(name, NEVER)

    def widen(self, name: str, kind: Kind) -> None:
        while (wider := join(before := self[name], general(kind))) != self[name]:
            if before is self[name]:  # joining may have merged this cell with another
                self.fields[name] = wider
                Cell.changes += 1

    def merge(self, other: "Cell") -> None:
        if self != other:
            fields, other.root._parent = other.fields, self.root
            Cell.changes += 1
            for name, kind in fields.items():
                self.widen(name, kind)


@dataclass(frozen=True)
class HeapObject(Kind):
    """A list, a tuple of any length, a shared `Iterator` or an instance. `frozen` is a constant."""

    cls: type
    cell: Cell
    frozen: bool = False

    @property
    def is_row(self) -> bool:
        return self.cls in (list, tuple)


@dataclass(frozen=True)
class Mask(Kind):
    """The list that `members` returns, as its bits. If it is ever changed it becomes a real one."""

    cell: Cell
    words: int = 1


@dataclass(frozen=True)
class Array(Kind):
    dtype: np.dtype
    ndim: int
    readonly: bool = False
    plain: bool = False
    """Whether its items are Python's numbers, as in a struct's field, or NumPy's."""
    packed: bool = field(default=True)
    """Whether it is known to be C-contiguous."""
    members: Constant | None = None
    """As `Field.members`, if it is `plain`."""

    @property
    def item(self) -> Number:
        return Number(type(self.dtype.type(0).item()) if self.plain else self.dtype.type)


CODES = Array(np.dtype(np.int32), 1, readonly=True, plain=True)
"""What `TEXT` is made of."""


@dataclass(frozen=True)
class Pointer(Kind):
    cls: type[Struct]


def members(kind: Kind) -> tuple[Kind, ...]:
    return kind.members if isinstance(kind, OneOf) else () if kind is NEVER else (kind,)


def family(kind: Kind) -> Hashable:
    """Kinds of one family join into one, and others into an `OneOf`."""
    match kind:
        case ValueRow():
            return kind.tag, len(kind.items)
        case HeapObject():
            return kind.cls, "frozen" * kind.frozen
        case Mask():
            return Mask, kind.words
        case Array():
            return replace(kind, packed=True)
    return kind


def is_text(kind: Kind) -> bool:
    return kind is TEXT or (isinstance(kind, Constant) and type(kind.value) is str)


def either(kinds: Iterable[Kind]) -> Kind:
    return functools.reduce(join, kinds, cast(Kind, NEVER))


def join(a: Kind, b: Kind) -> Kind:
    if a == b or b is NEVER:
        return a
    if a is NEVER:
        return b
    found: dict[Hashable, Kind] = {}
    for kind in map(general, (*members(a), *members(b))):
        key = family(kind)
        found[key] = _join_alike(found[key], kind) if key in found else kind
    kinds = list(found.values())
    if TEXT in kinds or sum(map(is_text, kinds)) > _MAX_TEXTS:
        kinds = [TEXT, *(kind for kind in kinds if not is_text(kind))]
    if len(kinds) > _MAX_MEMBERS:
        raise Refusal(f"a value here can be any of more than {_MAX_MEMBERS} different things")
    kinds.sort(key=lambda kind: _ranks.setdefault(family(kind), len(_ranks)))
    return OneOf(tuple(kinds)) if len(kinds) > 1 else kinds[0]


def _join_alike(a: Any, b: Any) -> Kind:
    if isinstance(a, ValueRow):
        return ValueRow(a.tag, tuple(map(join, a.items, b.items)))
    if isinstance(a, Array):
        return replace(a, packed=a.packed and b.packed)
    if isinstance(a, (HeapObject, Mask)):
        a.cell.merge(b.cell)
    return a


def without(kind: Kind, unwanted: Kind) -> Kind:
    return either(member for member in members(kind) if member != unwanted)


def reachable(kind: Kind, seen: set[int] | None = None) -> Iterator[Kind]:
    """A kind and all that is inside it."""
    seen = set() if seen is None else seen
    yield kind
    inside: Iterable[Kind] = ()
    if isinstance(kind, (ValueRow, OneOf)):
        inside = kind.items if isinstance(kind, ValueRow) else kind.members
    elif isinstance(kind, HeapObject) and id(kind.cell.root) not in seen:
        seen.add(id(kind.cell.root))
        inside = list(kind.cell.fields.values())
    for part in inside:
        yield from reachable(part, seen)


def loosened(kind: Kind) -> Kind:
    """What a function is compiled for: any number in place of this one, but this very constant."""
    if isinstance(kind, ValueRow):
        return ValueRow(kind.tag, tuple(map(loosened, kind.items)))
    if isinstance(kind, Constant) and not isinstance(kind.value, bool):
        is_data = isinstance(kind.value, (int, float, np.generic, np.ndarray, range, slice))
        return general(kind) if is_data else kind
    return kind


def general(kind: Kind) -> Kind:
    """The kind under which a constant exists while the code runs."""
    if isinstance(kind, ValueRow):
        return ValueRow(kind.tag, tuple(map(general, kind.items)))
    if not isinstance(kind, Constant):
        return kind
    value = kind.value
    if isinstance(value, (enum.Enum, str, type, FunctionType, ModuleType, SpecialForm)):
        return kind
    if type(value) in (bool, int, float) or (isinstance(value, np.generic) and _fits(value.dtype)):
        if isinstance(value, (int, np.integer)) and not -(2**63) <= value < 2**63:
            raise Refusal("whole numbers must fit in 64 bits; for 'very large', write math.inf")
        return Number(type(value))
    if isinstance(value, np.ndarray) and value.ndim and _fits(value.dtype):
        return Array(value.dtype, value.ndim, readonly=True)
    if (items := fixed_items(value)) is not None:
        if type(value) is not tuple or len(value) <= _SHORT_TUPLE:
            return ValueRow(type(value), tuple(general(Constant(item)) for item in items))
    return table(value) or kind


def _fits(dtype: np.dtype) -> bool:
    return dtype.isnative and (dtype.kind in "biu" or dtype in (np.float32, np.float64))


def fixed_items(value: Any) -> tuple[Any, ...] | None:
    if isinstance(value, (range, slice)):
        return value.start, value.stop, value.step
    if isinstance(value, Handle):
        return tuple(getattr(value, name) for name in value._fields)
    return value if isinstance(value, tuple) else None


def table(value: Any) -> HeapObject | None:
    """A container or an instance as constant data, if it can be that."""
    if (key := _key(value)) not in _tables:
        cls = type(value)
        if cls not in (list, tuple, *CONSTANTS) and not is_users_class(cls):
            return None
        data = CONSTANTS[cls](value) if cls in CONSTANTS else value
        kind = HeapObject(type(data), Cell(), frozen=True)
        _tables[key] = kind, value, data
        for name, item in contents(value):
            kind.cell.widen(name, Constant(item))
    return _tables[key][0]


def contents(value: Any) -> list[tuple[str, Any]]:
    """What a `table` holds, by field."""
    data = _tables[_key(value)][2]
    if isinstance(data, (list, tuple)):
        return [(ITEM, item) for item in data]
    return list(fingerprints.attributes(data).items())


def is_users_class(cls: type) -> bool:
    """Whether a class is written in plain Python from the ground up."""
    parents = [parent.__module__ for parent in cls.__mro__[:-1]]
    return (
        bool(parents)
        and not issubclass(cls, (Struct, SpecialForm, Handle))
        and not any(m not in ("abc", "typing") and ownership.is_installed(m) for m in parents)
        and ("_compiles" in vars(cls) or not any(map(ownership.is_internal, parents)))
    )


_tables: dict[Any, tuple[HeapObject, Any, Any]] = {}
_ranks: dict[Hashable, int] = {}


def forget() -> None:
    """Between compilations, constants may change."""
    _tables.clear()
    _ranks.clear()
