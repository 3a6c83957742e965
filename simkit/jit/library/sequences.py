"""Lists, tuples, ranges and deques, and sorting."""

import collections
import operator
from typing import Any

from simkit.jit.compiler import special_forms
from simkit.jit.compiler.special_forms import (
    LeftToPython,
    append,
    attempt,
    fixed,
    freeze,
    holds_ints,
    shrink,
)
from simkit.jit.library import lanes
from simkit.jit.library.registry import methods_of, stands_for
from simkit.jit.library.syntax import bounds, check_findable, extend
from simkit.jit.primitives import lowest, select, times

_NEIGHBOURS = 64  # that each sorted key is compared with
_FEW = 24  # items, for which insertion is the quickest sort
_FEW_RANKED = 64


@stands_for(list)
def _list(items: Any = ()) -> Any:
    row: Any = []
    extend(row, items)
    return row


@stands_for(tuple)
def _tuple(items: Any = ()) -> Any:
    return items if type(items) is tuple else freeze([*items])


@stands_for(sorted)
def _sorted(items: Any, *, key: Any = None, reverse: Any = False) -> Any:
    is_orderless = key is None and isinstance(items, (set, frozenset))
    row = list(items.members() if is_orderless else items)
    row.sort(key=key, reverse=reverse)
    return row


def first_sorted(items: Any, *, key: Any = None, reverse: Any = False) -> Any:
    """`sorted(items)[0]`, which needs no sorting if the keys are sure to have an order."""
    if isinstance(items, (set, frozenset)):
        return sorted(items, key=key, reverse=reverse).pop(0)
    row = items if key is None and isinstance(items, list) else list(items)
    keys = row if key is None else [key(item) for item in row]
    if not special_forms.holds_whole(keys):
        return _in_order(list(row), list(keys), reverse)[0]
    best, found = keys[0], 0
    for index in range(1, len(keys)):
        is_ahead = best < keys[index] if reverse else keys[index] < best
        best, found = _either(is_ahead, keys[index], best), _either(is_ahead, index, found)
    return row[found]


def _either(test: Any, a: Any, b: Any) -> Any:
    """With no branch, for two values alike that are `is_whole`."""
    if fixed(a):
        return () if len(a) == 0 else (_either(test, a[0], b[0]), *_either(test, a[1:], b[1:]))
    return select(test, a, b)


def _in_order(row: Any, keys: Any, reverse: Any) -> Any:
    """Sorts both lists, and gives the first."""
    for each in keys:
        _check_ordered(each)
    if reverse:
        keys.reverse()
        row.reverse()
    _sort(keys, row, 0, len(row))
    if any(_has_own_order(each) for each in keys):
        _check_consistent(keys)
    if reverse:
        row.reverse()
    return row


def _rank(row: Any, keys: Any, reverse: Any) -> None:
    """Sorts a short list by counting the keys that go before each, which takes no branch."""
    items, size = list(row), len(keys)
    for index in range(size):
        key, before = keys[index], operator.gt if reverse else operator.lt
        ties = lanes.tally(operator.eq, keys, index, key)
        row[lanes.tally(before, keys, size, key) + ties] = items[index]


def _sort(keys: Any, items: Any, start: int, stop: int) -> None:
    """Stable. `items` follow their `keys`."""
    if stop - start <= _FEW:
        for index in range(start + 1, stop):
            key, item = keys[index], items[index]
            while index > start and key < keys[index - 1]:
                keys[index], items[index] = keys[index - 1], items[index - 1]
                index -= 1
            keys[index], items[index] = key, item
        return
    middle = right = (start + stop) // 2
    _sort(keys, items, start, middle)
    _sort(keys, items, middle, stop)
    for key, item in [(keys[index], items[index]) for index in range(start, middle)]:
        while right < stop and keys[right] < key:
            keys[start], items[start] = keys[right], items[right]
            start, right = start + 1, right + 1
        keys[start], items[start] = key, item
        start += 1


def _check_ordered(key: Any) -> None:
    if isinstance(key, tuple):
        for part in key:
            _check_ordered(part)
    elif isinstance(key, (set, frozenset)) or (isinstance(key, float) and key != key):
        raise LeftToPython("it sorts by NaN or by sets, which have no order")


def _has_own_order(key: Any) -> bool:
    if special_forms.defines(key, "__lt__") or special_forms.defines(key, "__gt__"):
        return True
    if isinstance(key, (tuple, list)):
        for part in key:
            if _has_own_order(part):
                return True
    return False


def _check_consistent(keys: Any) -> None:
    """Of sorted keys. If `<` contradicts itself, each way of sorting has its own result."""
    ties = 0  # where the run of equal keys began
    for later in range(1, len(keys)):
        ties = later if keys[later - 1] < keys[later] else ties
        for earlier in range(max(0, later - _NEIGHBOURS), later):
            if keys[later] < keys[earlier] or bool(keys[earlier] < keys[later]) != (earlier < ties):
                raise LeftToPython("it sorts by a `<` that is no consistent order; sort with key=")


def _equal(a: Any, b: Any) -> bool:
    if len(a) != len(b):
        return False
    if fixed(a) and fixed(b):
        return len(a) == 0 or (bool(a[0] == b[0]) and _equal(a[1:], b[1:]))
    for index in range(len(a)):
        if not a[index] == b[index]:
            return False
    return True


def _compare(test: Any, a: Any, b: Any) -> Any:
    """Later items need no order, as long as earlier ones always differ."""
    if not (
        isinstance(a, list) and isinstance(b, list) or isinstance(a, tuple) and isinstance(b, tuple)
    ):
        return NotImplemented
    if fixed(a) and fixed(b):
        if len(a) == 0 or len(b) == 0:
            return test(len(a), len(b))
        if special_forms.is_whole((a, b)) and type(a[0]) is type(b[0]) is int:
            return _compare_whole(test, a, b)
        return _compare(test, a[1:], b[1:]) if a[0] == b[0] else attempt(test, a[0], b[0])
    for index in range(min(len(a), len(b))):
        if not a[index] == b[index]:
            return attempt(test, a[index], b[index])
    return test(len(a), len(b))


def _compare_whole(test: Any, a: Any, b: Any) -> Any:
    """With no branch."""
    if len(a) == 0 or len(b) == 0:
        return test(len(a), len(b))
    is_tie = a[0] == b[0]
    return is_tie & _compare_whole(test, a[1:], b[1:]) | (not is_tie) & attempt(test, a[0], b[0])


def _cut(row: Any, cut: Any) -> Any:
    start, step, count = bounds(cut, len(row))
    return [row[start + index * step] for index in range(count)]


class Sequence:
    def index(self: Any, wanted: Any, start: int = 0, stop: Any = None) -> int:
        if special_forms.holds_whole(self) and stop is None and start == 0 and len(self) <= _FEW:
            hits, bit = 0, 1
            for item in self:  # a CPU cannot guess where to stop
                hits, bit = hits | select(bool(item == wanted), bit, 0), times(bit, 2, 0)
            if not hits:
                raise ValueError
            return lowest(hits)
        check_findable(wanted)
        for index in range(len(self))[start:stop]:
            if self[index] == wanted:
                return index
        raise ValueError

    def count(self: Any, wanted: Any) -> int:
        if holds_ints(self) and type(wanted) is int:
            return lanes.tally(operator.eq, self, len(self), wanted)
        check_findable(wanted)
        return sum(1 for item in self if item == wanted)

    def __reversed__(self: Any) -> Any:
        index = len(self) - 1
        while 0 <= index < len(self):
            yield self[index]
            index -= 1

    def __lt__(self, other: Any) -> Any:
        return _compare(operator.lt, self, other)

    def __le__(self, other: Any) -> Any:
        return _compare(operator.le, self, other)

    def __gt__(self, other: Any) -> Any:
        return _compare(operator.gt, self, other)

    def __ge__(self, other: Any) -> Any:
        return _compare(operator.ge, self, other)


def _is_count(value: Any) -> bool:
    return hasattr(value, "__index__") and not hasattr(value, "__len__")


@methods_of(tuple)
class Tuple(Sequence):
    def __getitem__(self, cut: Any) -> Any:
        return freeze(_cut(self, cut)) if isinstance(cut, slice) else NotImplemented

    def __eq__(self, other: Any) -> Any:
        return _equal(self, other) if isinstance(other, tuple) else NotImplemented

    def __add__(self: Any, other: Any) -> Any:
        return freeze([*self, *other]) if isinstance(other, tuple) else NotImplemented

    def __mul__(self: Any, times: Any) -> Any:
        return freeze(list(self) * times) if _is_count(times) else NotImplemented

    __rmul__ = __mul__


@methods_of(range)
class Range(Sequence):
    def __len__(self: Any) -> Any:
        if self.step > 0:
            return (self.stop - self.start - 1) // self.step + 1 if self.start < self.stop else 0
        return (self.start - self.stop - 1) // -self.step + 1 if self.start > self.stop else 0

    def __getitem__(self: Any, index: Any) -> Any:
        if isinstance(index, slice):
            start, step, count = bounds(index, len(self))
            first, stride = self.start + start * self.step, step * self.step
            return range(first, first + count * stride, stride)
        if not -len(self) <= operator.index(index) < len(self):
            raise IndexError
        return self.start + int(index) % len(self) * self.step

    def __eq__(self, other: Any) -> Any:
        return _equal(self, other) if isinstance(other, range) else NotImplemented


@methods_of(list)
class List(Sequence):
    def __getitem__(self, cut: Any) -> Any:
        return _cut(self, cut) if isinstance(cut, slice) else NotImplemented

    def __setitem__(self: Any, cut: Any, items: Any) -> Any:
        if not isinstance(cut, slice):
            return NotImplemented
        new = list(items)
        start, step, count = bounds(cut, len(self))
        if step == 1:
            tail = self[start + count :]
            shrink(self, start)
            extend(self, new + tail)
        elif len(new) != count:
            raise ValueError
        else:
            for index in range(count):
                self[start + index * step] = new[index]
        return None

    def __delitem__(self: Any, cut: Any) -> None:
        if isinstance(cut, slice):
            for index in sorted(range(len(self))[cut], reverse=True):
                self.pop(index)
        else:
            self.pop(cut)

    def __eq__(self, other: Any) -> Any:
        return _equal(self, other) if isinstance(other, list) else NotImplemented

    def __add__(self: Any, other: Any) -> Any:
        return [*self, *other] if isinstance(other, list) else NotImplemented

    def __iadd__(self, more: Any) -> Any:
        extend(self, more)
        return self

    def __mul__(self: Any, times: Any) -> Any:
        if not _is_count(times):
            return NotImplemented
        row: Any = []
        if len(self) == 1:  # as in [0] * 8
            only = self[0]
            for _ in range(times):
                append(row, only)
        else:
            for _ in range(times):
                extend(row, self)
        return row

    __rmul__ = __mul__

    def __imul__(self: Any, times: Any) -> Any:
        self[:] = self * times
        return self

    def append(self, item: Any) -> None:
        append(self, item)

    def extend(self, more: Any) -> None:
        extend(self, more)

    def copy(self: Any) -> Any:
        return list(self)

    def clear(self) -> None:
        shrink(self, 0)

    def insert(self: Any, index: int, item: Any) -> None:
        place = max(index + len(self), 0) if index < 0 else min(index, len(self))
        append(self, item)
        for later in range(len(self) - 1, place, -1):
            self[later] = self[later - 1]
        self[place] = item

    def pop(self: Any, index: int = -1) -> Any:
        item = self[operator.index(index)]
        for later in range(index + len(self) if index < 0 else index, len(self) - 1):
            self[later] = self[later + 1]
        shrink(self, len(self) - 1)
        return item

    def remove(self: Any, item: Any) -> None:
        self.pop(self.index(item))

    def reverse(self: Any) -> None:
        for index in range(len(self) // 2):
            self[index], self[~index] = self[~index], self[index]

    def sort(self: Any, *, key: Any = None, reverse: Any = False) -> None:
        keys = [item if key is None else key(item) for item in self]
        if holds_ints(keys) and len(keys) <= _FEW_RANKED:
            _rank(self, keys, reverse)
        else:
            _in_order(self, keys, reverse)


@stands_for(collections.deque)
class Deque(Sequence):
    def __init__(self, iterable: Any = (), maxlen: Any = None) -> None:
        self._items: list[Any] = []
        self.maxlen = maxlen
        self.extend(iterable)

    @staticmethod
    def of_constant(real: Any) -> "Deque":
        return Deque(real, real.maxlen)

    def __len__(self) -> int:
        return len(self._items)

    def __iter__(self) -> Any:
        size = len(self)
        for item in self._items:
            yield item
            if len(self) != size:
                raise LeftToPython("it changes a deque while it loops over it")

    def __getitem__(self, index: int) -> Any:
        return self._items[operator.index(index)]

    def __setitem__(self, index: int, item: Any) -> None:
        self._items[operator.index(index)] = item

    def __eq__(self, other: Any) -> Any:
        return _equal(self, other) if isinstance(other, collections.deque) else NotImplemented

    def append(self, item: Any) -> None:
        self._items.append(item)
        if self.maxlen is not None and len(self) > self.maxlen:
            self.popleft()

    def appendleft(self, item: Any) -> None:
        self._items.insert(0, item)
        if self.maxlen is not None and len(self) > self.maxlen:
            self.pop()

    def extend(self, items: Any) -> None:
        for item in list(items):
            self.append(item)

    def extendleft(self, items: Any) -> None:
        for item in list(items):
            self.appendleft(item)

    def pop(self) -> Any:
        return self._items.pop()

    def popleft(self) -> Any:
        return self._items.pop(0)

    def remove(self, item: Any) -> None:
        self._items.remove(item)

    def clear(self) -> None:
        self._items.clear()

    def rotate(self, steps: int = 1) -> None:
        cut = -steps % max(len(self), 1)
        self._items[:] = self._items[cut:] + self._items[:cut]
