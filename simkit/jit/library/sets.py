"""Sets. To be walked in CPython's order, they are probed, grown and merged just as its are."""

import itertools
from typing import Any

from simkit.jit.compiler.special_forms import LeftToPython
from simkit.jit.library.hashing import hash_of, is_exact
from simkit.jit.library.registry import stands_for
from simkit.jit.primitives import shift_right

_EMPTY, _GONE = -1, -2
_SMALLEST, _NEIGHBOURS = 8, 9


def _is_set(value: Any) -> bool:
    return isinstance(value, (set, frozenset, _HashTable))


class _HashTable:
    """`_slots` holds places in `_keys` and `_hashes`, which only ever grow."""

    def __init__(self, items: Any = ()) -> None:
        self._keys: list[Any] = []
        self._hashes: list[int] = []
        self._slots = [_EMPTY] * _SMALLEST
        self._used = self._filled = self._finger = 0
        self._is_in_order = True
        self._update(items)

    @classmethod
    def of_constant(cls, real: Any) -> Any:
        """Python hides a set's slots, so look for an order of insertion that gives its order."""
        size = (real.__sizeof__() - set().__sizeof__()) // 16 or _SMALLEST
        exact = all(map(is_exact, real))
        shuffles = itertools.islice(itertools.permutations(real), 720 if len(real) < 20 else 0)
        for keys in (list(real), *([sorted(real, key=hash)] + [*shuffles] if exact else ())):
            twin = cls()
            twin._slots = [_EMPTY] * size
            for key in keys:
                twin._append(twin._probe(key, hash_of(key))[1], key, hash_of(key))
            twin._is_in_order = exact and list(twin.members()) == list(real)
            if twin._is_in_order:
                break
        return twin

    def _probe(self, key: Any, code: int) -> tuple[bool, int]:
        """Whether a key is there, and its slot or else the one that it would get."""
        mask, spare, rest = len(self._slots) - 1, -1, code
        first = code & mask
        while True:
            for slot in range(
                first, first + 1 + (_NEIGHBOURS if first + _NEIGHBOURS <= mask else 0)
            ):
                place = self._slots[slot]
                if place == _EMPTY:
                    return False, slot if spare < 0 else spare
                if place == _GONE:
                    spare = slot
                elif self._hashes[place] == code and self._keys[place] == key:
                    return True, slot
            rest = shift_right(rest, 5)
            first = (5 * first + 1 + rest) & mask

    def _append(self, slot: int, key: Any, code: int) -> None:
        self._used += 1
        self._filled += self._slots[slot] == _EMPTY
        self._slots[slot] = len(self._keys)
        self._keys.append(key)
        self._hashes.append(code)
        self._is_in_order = self._is_in_order and is_exact(key)

    def _add(self, key: Any) -> None:
        is_there, slot = self._probe(key, code := hash_of(key))
        if not is_there:
            is_new = self._slots[slot] == _EMPTY
            self._append(slot, key, code)
            if is_new and self._filled * 5 >= (len(self._slots) - 1) * 3:
                self._spread()

    def _spread(self) -> None:
        self._resize(self._used * (2 if self._used > 50000 else 4))

    def _resize(self, room: int) -> None:
        places = [place for place in self._slots if place >= 0]
        self._slots, self._filled = [_EMPTY] * max(_SMALLEST, 1 << room.bit_length()), self._used
        for place in places:
            self._slots[self._probe(self._keys[place], self._hashes[place])[1]] = place

    def _discard(self, key: Any) -> bool:
        is_there, slot = self._probe(key, hash_of(key))
        if is_there:
            self._slots[slot] = _GONE
            self._used -= 1
        return is_there

    def _update(self, items: Any) -> None:
        if _is_set(items) or type(items) is dict:
            if (
                items is not self
                and (self._filled + len(items)) * 5 >= (len(self._slots) - 1) * 3
                and (items or not _is_set(items))
            ):
                self._resize((self._used + len(items)) * 2)
        if not _is_set(items):
            for key in items:
                self._add(key)
            return
        self._is_in_order = self._is_in_order and items._is_in_order
        is_copy = (
            not self._filled
            and items._filled == len(items)
            and len(self._slots) == len(items._slots)
        )
        for slot, place in enumerate(items._slots):
            if place >= 0 and is_copy:
                self._append(slot, items._keys[place], items._hashes[place])
            elif place >= 0:
                self._add(items._keys[place])

    def _remove_all(self, items: Any) -> None:
        for key in list(_keys_of(items)):
            self._discard(key)
        if self._filled - self._used > (len(self._slots) - 1) // 4:
            self._spread()

    def _toggle(self, items: Any) -> None:
        other: Any = items if _is_set(items) or type(items) is dict else set(items)
        for key in list(_keys_of(other)):
            if not self._discard(key):
                self._add(key)
        self._is_in_order = self._is_in_order and (not _is_set(other) or other._is_in_order)

    def members(self) -> Any:
        """In an order that need not be Python's."""
        size, slot = self._used, 0
        while slot < len(self._slots):
            if self._slots[slot] >= 0:
                yield self._keys[self._slots[slot]]
                if self._used != size:
                    raise LeftToPython("it changes a set's size while it loops over it")
            slot += 1

    def __iter__(self) -> Any:
        if not self._is_in_order and self._used > 1:
            raise LeftToPython(
                "it loops over a set of more than whole numbers; loop over sorted(...) of it"
            )
        return self.members()

    def __len__(self) -> int:
        return self._used

    def __contains__(self, key: Any) -> bool:
        return self._probe(key, hash_of(key))[0]

    def copy(self) -> Any:
        return self if isinstance(self, frozenset) else type(self)(self)

    def union(self, *others: Any) -> Any:
        result = type(self)(self)
        for other in others:
            if other is not self:
                result._update(other)
        return result

    def _picked(self, source: Any, test: Any, wanted: bool) -> Any:
        result = type(self)(key for key in _keys_of(source) if (key in test) == wanted)
        result._is_in_order = result._is_in_order and (not _is_set(source) or source._is_in_order)
        return result

    def intersection(self, other: Any, *more: Any) -> Any:
        if _is_set(other) and other is self:
            result = type(self)(self)
        elif _is_set(other) and len(other) > len(self):
            result = self._picked(self, other, True)
        else:
            result = self._picked(other, self, True)
        return result.intersection(*more) if more else result

    def difference(self, other: Any, *more: Any) -> Any:
        if (_is_set(other) or type(other) is dict) and len(self) >> 2 <= len(other):
            result = self._picked(self, other, False)
        else:
            result = type(self)(self)
            result._remove_all(other)
        for each in more:
            result._remove_all(each)
        return result

    def symmetric_difference(self, other: Any) -> Any:
        result = type(self)(other)
        result._toggle(self)
        return result

    def issubset(self, other: Any) -> bool:
        table = other if _is_set(other) else set(other)
        return all(key in table for key in self.members())

    def issuperset(self, other: Any) -> bool:
        return all(key in self for key in _keys_of(other))

    def isdisjoint(self, other: Any) -> bool:
        return not any(key in self for key in _keys_of(other))

    def __or__(self, other: Any) -> Any:
        return self.union(other) if _is_set(other) else NotImplemented

    def __and__(self, other: Any) -> Any:
        return self.intersection(other) if _is_set(other) else NotImplemented

    def __sub__(self, other: Any) -> Any:
        return self.difference(other) if _is_set(other) else NotImplemented

    def __xor__(self, other: Any) -> Any:
        return self.symmetric_difference(other) if _is_set(other) else NotImplemented

    def __le__(self, other: Any) -> Any:
        return self.issubset(other) if _is_set(other) else NotImplemented

    def __lt__(self, other: Any) -> Any:
        return len(self) < len(other) and self <= other if _is_set(other) else NotImplemented

    def __eq__(self, other: Any) -> Any:
        return len(self) == len(other) and self <= other if _is_set(other) else NotImplemented


def _keys_of(items: Any) -> Any:
    return items.members() if _is_set(items) else items


@stands_for(frozenset)
class FrozenSet(_HashTable):
    pass


@stands_for(set)
class Set(_HashTable):
    def add(self, key: Any) -> None:
        self._add(key)

    def discard(self, key: Any) -> None:
        self._discard(key)

    def remove(self, key: Any) -> None:
        if not self._discard(key):
            raise KeyError

    def pop(self) -> Any:
        if not self._used:
            raise KeyError
        self.__iter__()  # which checks that the order is known
        slot = self._finger % len(self._slots)
        while self._slots[slot] < 0:
            slot = (slot + 1) % len(self._slots)
        key, self._slots[slot] = self._keys[self._slots[slot]], _GONE
        self._used, self._finger = self._used - 1, slot + 1
        return key

    def clear(self) -> None:
        self._slots, self._used, self._filled = [_EMPTY] * _SMALLEST, 0, 0

    def update(self, *others: Any) -> None:
        for other in others:
            self._update(other)

    def difference_update(self, *others: Any) -> None:
        for other in others:
            self.clear() if other is self else self._remove_all(other)

    def symmetric_difference_update(self, other: Any) -> None:
        self.clear() if other is self else self._toggle(other)

    def intersection_update(self, other: Any) -> None:
        kept = self.intersection(other)
        self._keys, self._hashes, self._slots = kept._keys, kept._hashes, kept._slots
        self._used, self._filled, self._is_in_order = kept._used, kept._filled, kept._is_in_order

    def _in_place(self, change: Any, other: Any) -> Any:
        if not _is_set(other):
            return NotImplemented
        change(other)
        return self

    def __ior__(self, other: Any) -> Any:
        return self._in_place(self.update, other)

    def __iand__(self, other: Any) -> Any:
        return self._in_place(self.intersection_update, other)

    def __isub__(self, other: Any) -> Any:
        return self._in_place(self.difference_update, other)

    def __ixor__(self, other: Any) -> Any:
        return self._in_place(self.symmetric_difference_update, other)
