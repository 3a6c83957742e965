"""Piles and private fields as a game's code meets them: windows onto the words of its state.

`layout` makes a subclass for each declaration, with its size, its name and what may be done to it.
"""

import enum
import operator
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, ClassVar

import numpy as np

from simkit.game import pile_assignment
from simkit.game.errors import UnseenError
from simkit.jit.library import lanes
from simkit.jit.primitives import by_index, part
from simkit.jit.scratch import is_compiled
from simkit.jit.struct import Ints, Struct

CHECKED = True
"""Its numbers come from users, and must not wrap."""


@Sequence.register  # for `match`
class Pile(Struct):
    """Behaves as a list. Its errors are written beforehand, so that they cost no compiling."""

    _length_: int
    _items_: Ints
    _cards_: Ints
    """The same words, read as what was put in."""
    _name_: ClassVar[str]
    _capacity_: ClassVar[int]
    _unseen_: ClassVar[str]
    _read_only_: ClassVar[str]
    """These two are empty where they do not apply."""
    _fixed_: ClassVar[str]
    _full_: ClassVar[str]
    _empty_: ClassVar[str]
    _beyond_: ClassVar[str]
    _lacking_: ClassVar[str]
    _not_whole_: ClassVar[str]

    def _look_(self) -> None:
        if self._unseen_:
            raise UnseenError(self._unseen_)

    def _touch_(self) -> None:
        if self._read_only_:
            raise TypeError(self._read_only_)

    def _place_(self, index: int) -> int:
        place = operator.index(index)
        place += self._length_ if place < 0 else 0
        if not 0 <= place < self._length_:
            raise IndexError(self._beyond_ if self._length_ else self._empty_)
        return place

    def _whole_(self, item: int) -> int:
        if not isinstance(item, (int, np.integer)):
            raise TypeError(self._not_whole_)
        return int(item)

    def _become_(self, items: Iterable[int]) -> None:
        raise TypeError(self._fixed_)

    def _refill_(self, items: list[int]) -> None:
        self.clear()
        for item in items:
            self.append(item)

    def _wanted_(self, item: object) -> object:
        if isinstance(item, (str, enum.Enum)) and not isinstance(item, int):
            raise TypeError(self._not_whole_)
        return item

    def __len__(self) -> int:
        return self._length_

    def __iter__(self) -> Iterator[int]:
        self._look_()
        if not is_compiled() and self._read_only_ and not self._fields["_cards_"].members:
            return iter(self._raw[1 : 1 + self._length_].tolist())
        return by_index(self)

    def __reversed__(self) -> Iterator[int]:
        return reversed(list(self))

    def __getitem__(self, index: int | slice) -> Any:
        self._look_()
        if isinstance(index, slice):
            return [self._cards_[place] for place in range(self._length_)[index]]
        return self._cards_[self._place_(index)]

    def __setitem__(self, index: Any, item: Any) -> None:
        self._touch_()
        if isinstance(index, slice):
            items = list(self)
            items[index] = item
            self._refill_(items)
        else:
            self._items_[self._place_(index)] = self._whole_(item)

    def __delitem__(self, index: int | slice) -> None:
        items = list(self)
        del items[index]
        self._refill_(items)

    def __eq__(self, other: object) -> bool:
        if isinstance(other, (int, tuple)):
            raise TypeError("a pile never equals a number or a tuple; compare it with a list")
        return isinstance(other, (list, Pile)) and list(self) == list(other)

    def __add__(self, other: Iterable[int]) -> list[int]:
        return [*self, *other]

    def __radd__(self, other: Iterable[int]) -> list[int]:
        return [*other, *self]

    def __mul__(self, times: int) -> list[int]:
        return list(self) * times

    __rmul__ = __mul__

    def __iadd__(self, more: Iterable[int]) -> "Pile":
        self.extend(more)
        return self

    def __repr__(self) -> str:
        return repr(list(self))

    def append(self, item: int) -> None:
        self._touch_()
        if (size := self._length_) >= self._capacity_:
            raise IndexError(self._full_)
        self._items_[size], self._length_ = self._whole_(item), size + 1

    def extend(self, more: Iterable[int]) -> None:
        if isinstance(more, Pile):
            more._look_()
            for place in range(len(more)):  # it may be this very pile
                self.append(more._items_[place])
        else:
            for item in more:
                self.append(item)

    def insert(self, index: int, item: int) -> None:
        size, items = self._length_, self._items_
        place = max(index + size, 0) if index < 0 else min(index, size)
        self.append(item)
        for later in range(size, place, -1):
            items[later] = items[later - 1]
        items[place] = int(item)

    def pop(self, index: int = -1) -> int:
        self._touch_()
        place, last = self._place_(index), self._length_ - 1
        item = self._cards_[place]
        if place < last:
            lanes.close_gap(self._items_, place, last)
        self._length_ = last
        return item

    def remove(self, item: int) -> None:
        self._touch_()
        if (place := self._find_(item)) < 0:
            raise ValueError(self._lacking_)
        self._length_ -= 1
        lanes.close_gap(self._items_, place, self._length_)

    def _find_(self, wanted: Any) -> int:
        if is_compiled() and type(wanted) is int:
            return lanes.find(self._items_, self._length_, wanted)
        for place in range(self._length_):
            if self._items_[place] == wanted:
                return place
        return -1

    def clear(self) -> None:
        self._touch_()
        self._length_ = 0

    def __contains__(self, wanted: object) -> bool:
        self._look_()
        return self._find_(self._wanted_(wanted)) >= 0

    def count(self, wanted: object) -> int:
        self._look_()
        wanted = self._wanted_(wanted)
        if is_compiled() and type(wanted) is int:
            return lanes.tally(operator.eq, self._items_, self._length_, wanted)
        return sum(1 for place in range(self._length_) if self._items_[place] == wanted)

    def index(self, wanted: int, start: int = 0) -> int:
        self._look_()
        for place in range(max(start + self._length_, 0) if start < 0 else start, self._length_):
            if self._items_[place] == wanted:
                return place
        raise ValueError(self._lacking_)

    def copy(self) -> list[int]:
        return list(self)

    __copy__ = copy

    def __deepcopy__(self, memo: object) -> list[int]:
        return list(self)

    def sort(self, *, key: Any = None, reverse: bool = False) -> None:
        self._refill_(sorted(self, key=key, reverse=reverse))

    def reverse(self) -> None:
        self._refill_(list(self)[::-1])


def assign(kind: Any, whole: Any, slot: int, items: Any) -> None:
    whole._slots_[slot] = pile_assignment.location_for(kind, whole, items, isinstance(items, Pile))


class BySeat(Struct):
    """Lies over the whole state, so that it knows the players and who is looking."""

    players: int
    _viewer_: int
    _no_seat_: ClassVar[str]

    def _seat_(self, index: int) -> int:
        seat = operator.index(index)
        seat += len(self) if seat < 0 else 0
        if not 0 <= seat < len(self):
            raise IndexError(self._no_seat_)
        return seat

    def __getitem__(self, index: int | slice) -> Any:
        raise NotImplementedError

    def __len__(self) -> int:
        return self.players

    def __iter__(self) -> Iterator[Iterable[int]]:
        return by_index(self)

    def __eq__(self, other: Any) -> bool:
        return list(self) == list(other)

    def __repr__(self) -> str:
        return repr(list(self))


@Sequence.register
class SeenPiles(BySeat):
    """One pile for each seat, none of which can be assigned."""

    _start_: ClassVar[int]
    _own_: ClassVar[type[Pile]]
    _other_: ClassVar[type[Pile]]

    def __getitem__(self, index: int | slice) -> Any:
        if isinstance(index, slice):
            return [self._of_(seat) for seat in range(len(self))[index]]
        return self._of_(self._seat_(index))

    def _of_(self, seat: int) -> Pile:
        offset = self._start_ + seat * self._own_._size
        if self._other_ is not self._own_ and seat != self._viewer_:
            return part(self._other_, self, offset)
        return part(self._own_, self, offset)

    def __setitem__(self, index: int | slice, items: Iterable[int]) -> None:
        raise TypeError(self._own_._fixed_)

    def _become_(self, piles: Any) -> None:
        raise TypeError(self._own_._fixed_)

    def __reversed__(self) -> Iterator[Iterable[int]]:
        return reversed(list(self))

    def __add__(self, other: Iterable[Iterable[int]]) -> list[Iterable[int]]:
        return [*self, *other]

    def __radd__(self, other: Iterable[Iterable[int]]) -> list[Iterable[int]]:
        return [*other, *self]

    def copy(self) -> list[Iterable[int]]:
        return list(self)

    __copy__ = copy

    def __deepcopy__(self, memo: object) -> list[list[int]]:
        return [list(pile) for pile in self]


class Piles(SeenPiles):
    """In a state, they behave as a list of lists. For a moment there may be more, or fewer."""

    _slots_: Ints
    _surplus_: Ints
    _first_slot_: ClassVar[int]
    _room_: ClassVar[int]
    _number_: ClassVar[int]

    def __len__(self) -> int:
        return int(self.players + self._surplus_[self._number_])

    def _of_(self, seat: int) -> Any:
        home = self._start_ + seat * self._own_._size
        return pile_assignment.pile_in(self._own_, self, self._first_slot_ + seat, home)

    def __setitem__(self, index: Any, items: Any) -> None:
        if isinstance(index, slice):
            piles = list(self)
            piles[index] = items
            self._rebind_(piles)
        else:
            assign(self._own_, self, self._first_slot_ + self._seat_(index), items)

    def _become_(self, piles: Iterable[Iterable[int]]) -> None:
        if len(listed := list(piles)) != self.players:
            raise IndexError(self._no_seat_)
        self._rebind_(listed)

    def _rebind_(self, piles: list[Any]) -> None:
        if len(piles) > self._room_:
            raise IndexError(self._no_seat_)
        for seat in range(self._room_):
            if seat < len(piles):
                assign(self._own_, self, self._first_slot_ + seat, piles[seat])
            else:
                self._slots_[self._first_slot_ + seat] = 0
        self._surplus_[self._number_], self._is_moved_ = len(piles) - self.players, True

    def __delitem__(self, index: int | slice) -> None:
        piles = list(self)
        del piles[index]
        self._rebind_(piles)

    def pop(self, index: int = -1) -> Any:
        pile = self[index]
        del self[index]
        return pile

    def insert(self, index: int, pile: Iterable[int]) -> None:
        self._rebind_([*self[:index], pile, *self[index:]])

    def append(self, pile: Iterable[int]) -> None:
        self._rebind_([*self, pile])

    def extend(self, piles: Iterable[Iterable[int]]) -> None:
        self._rebind_([*self, *piles])

    def clear(self) -> None:
        del self[:]

    def reverse(self) -> None:
        self._rebind_(self[::-1])


class Private(BySeat):
    """In a view, a field of which each seat sees only its own part."""

    _values_: Ints
    _unseen_: ClassVar[str]

    def __getitem__(self, index: int | slice) -> Any:
        seat = index[0] if isinstance(index, tuple) else index
        if isinstance(seat, slice) or self._seat_(seat) != self._viewer_:
            raise UnseenError(self._unseen_)
        return self._values_[index]

    def __getattr__(self, name: str) -> Any:
        """Such as `sum` or `tolist`, which would read every seat's part."""
        raise (AttributeError if name.startswith("_") else UnseenError)(self._unseen_)
