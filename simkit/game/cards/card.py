"""A card, whose attributes are the columns of its table.

Its names and text are compiled in. Its numbers are rules, so they are read from the game's state.
"""

import contextvars
import functools
from collections.abc import Mapping
from typing import Any, ClassVar, NamedTuple

import numpy as np

from simkit.jit.handle import Handle
from simkit.jit.primitives import at, shared
from simkit.jit.scratch import is_compiled
from simkit.jit.struct import Field, Ints, Struct

KIND_BITS = 14
KIND = (1 << KIND_BITS) - 1
"""The bits of a card's code that are its kind. Above them, `knowledge` numbers single cards."""


class _InPlay:
    """In plain Python, the state whose rules or strategies are running."""

    def __init__(self) -> None:
        state = contextvars.ContextVar[Any]("in_play", default=None)
        self.get, self.set, self.reset = state.get, state.set, state.reset

    def _fingerprinted_(self) -> list[Any]:
        return []


in_play = _InPlay()


class Shape(NamedTuple):
    """A table without its numbers."""

    texts: tuple[tuple[str, tuple[str, ...]], ...]
    """Columns and their cells. The first has the names."""
    numbers: tuple[tuple[str, type], ...]


class _Number(Struct):
    whole: Any = Field(int, offset=0)
    real: Any = Field(float, offset=0)


class Card(Handle):
    """It equals any card of its kind, and its own name. Cards sort in the table's order."""

    __slots__ = ("_code_", "_numbers_", "_is_constant_")
    _fields = ("_code_",)
    _shape_: ClassVar[Shape]
    _index_: ClassVar[Mapping[str, int]]
    _size_: ClassVar[int]
    name: str
    count: int

    def __init__(self, code: int, numbers: Any = None, is_constant: bool = False) -> None:
        """A constant one is the declaration's, and has the numbers of any game `in_play`."""
        self._code_, self._numbers_, self._is_constant_ = code, numbers, is_constant

    @classmethod
    def _kind_of_(cls, item: object) -> int:
        """Of a card or a name; -1 if it is none of this table's."""
        if isinstance(item, cls):
            return item._code_ & KIND
        name = item.name if isinstance(item, Card) else item
        return cls._index_[name] if isinstance(name, str) and name in cls._index_ else -1

    def _place_(self) -> int:
        if (kind := self._code_ & KIND) >= self._size_:
            raise LookupError("this card is of a pile that is gone")
        return kind

    def _table_(self) -> Ints:
        state: Any = in_play.get() if self._is_constant_ else None
        is_played = state is not None and type(self) in state._tables_
        return state._raw[state._tables_[type(self)] :] if is_played else self._numbers_

    @property
    def _key_(self) -> str:
        return self.name

    def __eq__(self, other: object) -> bool:
        return self._kind_of_(other) == self._code_ & KIND

    def __hash__(self) -> int:
        return hash(self.name)

    def __bool__(self) -> bool:
        return True

    def __lt__(self, other: object) -> bool:
        return self._place_() < other._place_() if isinstance(other, type(self)) else NotImplemented

    def __le__(self, other: object) -> bool:
        return (
            self._place_() <= other._place_() if isinstance(other, type(self)) else NotImplemented
        )

    def __repr__(self) -> str:
        return self.name

    def __format__(self, layout: str) -> str:
        return format(self.name, layout)

    def __getattr__(self, name: str) -> Any:
        columns = ", ".join(column for part in self._shape_ for column, _ in part)
        raise AttributeError(f"a card has no '{name}'; the columns of its table are {columns}")

    def __deepcopy__(self, memo: object) -> "Card":
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        numbers = self._numbers_[: self._size_ * len(self._shape_.numbers)].copy()
        return _unpickled, (self._shape_, self._code_ & KIND, numbers, self._is_constant_)

    def _fingerprinted_(self) -> list[Any]:
        return [type(self), self.name]


def _unpickled(shape: Shape, *given: Any) -> Card:
    return card_type(shape)(*given)


def _text_column(cells: tuple[str, ...]) -> property:
    listed = list(cells)  # which compiles to one table, however short it is
    return property(lambda card: listed[card._place_()])


def _number_column(column: int, width: int, kind: type) -> property:
    def read(card: Card) -> Any:
        place = card._place_() * width + column
        if is_compiled():
            number = at(_Number, shared(type(card)) + 8 * place)
            return number.real if kind is float else kind(number.whole)
        table = card._table_()
        return table.view(np.float64).item(place) if kind is float else kind(table.item(place))

    return property(read)


@functools.cache
def card_type(shape: Shape) -> type[Card]:
    """The same for each load of a file, so that its cards stay equal."""
    names = shape.texts[0][1]
    body: dict[str, Any] = {name: _text_column(cells) for name, cells in shape.texts}
    for column, (name, kind) in enumerate(shape.numbers):
        body[name] = _number_column(column, len(shape.numbers), kind)
    index = {name: kind for kind, name in enumerate(names)}
    body |= {"__slots__": (), "_shape_": shape, "_index_": index, "_size_": len(names)}
    return type("Card", (Card,), body)
