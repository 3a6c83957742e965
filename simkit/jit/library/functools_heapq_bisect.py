"""`functools`, `heapq` and `bisect`."""

import bisect
import functools
import heapq
import operator
from typing import Any

from simkit.jit.compiler.special_forms import END, UNSET, LeftToPython, cursor, memo, take
from simkit.jit.library.registry import stands_for

_TINY = 32  # entries; a cache so small may be meant to forget


@stands_for(functools.reduce)
def _reduce(function: Any, items: Any, initial: Any = UNSET) -> Any:
    rest = cursor(items)
    total = take(rest) if initial is UNSET else initial
    if total is END:
        raise TypeError
    while (item := take(rest)) is not END:
        total = function(total, item)
    return total


def recall(function: Any, *args: Any) -> Any:
    """A cached function remembers for the length of one decision."""
    kept = memo(function)
    if not kept:
        kept.append({})
    return _look_up(kept[0], function, args)


def _look_up(table: Any, function: Any, args: Any) -> Any:
    key = len(args) == 1 and type(args[0]) in (int, str), args  # so 1 and 1.0 are kept apart
    if key not in table:
        table[key] = function(*args)
    return table[key]


def _cached(function: Any, most: Any) -> Any:
    table: Any = {}

    def call(*args: Any) -> Any:
        if most is not None and most < _TINY and len(table) > most:
            raise LeftToPython("it overfills a small lru_cache; use functools.cache")
        return _look_up(table, function, args)

    return call


stands_for(functools.cache)(lambda function: _cached(function, None))


@stands_for(functools.lru_cache)
def _lru_cache(maxsize: Any = None) -> Any:
    return _cached(maxsize, None) if callable(maxsize) else lambda f: _cached(f, maxsize)


class _Compared:
    def __init__(self, compare: Any, item: Any) -> None:
        self.compare, self.item = compare, item

    def __lt__(self, other: Any) -> Any:
        return self.compare(self.item, other.item) < 0

    def __gt__(self, other: Any) -> Any:
        return self.compare(self.item, other.item) > 0

    def __eq__(self, other: Any) -> Any:
        return self.compare(self.item, other.item) == 0


@stands_for(functools.cmp_to_key)
def _as_key(compare: Any) -> Any:
    return lambda item: _Compared(compare, item)


@stands_for(heapq.nsmallest)
def _smallest(n: int, items: Any, key: Any = None) -> Any:
    """Asked for none, Python takes nothing from an iterator, and calls no key."""
    return sorted(items, key=key)[:n] if operator.index(n) > 0 else []


@stands_for(heapq.nlargest)
def _largest(n: int, items: Any, key: Any = None) -> Any:
    return sorted(items, key=key, reverse=True)[:n] if operator.index(n) > 0 else []


def _rise(heap: Any, top: int, place: int) -> None:
    while place > top and heap[place] < heap[(parent := (place - 1) >> 1)]:
        heap[place], heap[parent] = heap[parent], heap[place]
        place = parent


def _sink(heap: Any, top: int) -> None:
    """To the bottom along the smaller children, and up again. That decides among ties."""
    place = top
    while (child := 2 * place + 1) < len(heap):
        if child + 1 < len(heap) and not heap[child] < heap[child + 1]:
            child += 1
        heap[place], heap[child] = heap[child], heap[place]
        place = child
    _rise(heap, top, place)


@stands_for(heapq.heapify)
def _heapify(heap: Any) -> None:
    for top in reversed(range(len(heap) // 2)):
        _sink(heap, top)


@stands_for(heapq.heappush)
def _push(heap: Any, item: Any) -> None:
    heap.append(item)
    _rise(heap, 0, len(heap) - 1)


@stands_for(heapq.heapreplace)
def _replace(heap: Any, item: Any) -> Any:
    least, heap[0] = heap[0], item
    _sink(heap, 0)
    return least


@stands_for(heapq.heappop)
def _pop(heap: Any) -> Any:
    last = heap.pop()
    return _replace(heap, last) if heap else last


@stands_for(heapq.heappushpop)
def _push_pop(heap: Any, item: Any) -> Any:
    return _replace(heap, item) if heap and heap[0] < item else item


def _search(row: Any, low: int, high: Any, key: Any, is_before: Any) -> int:
    high = len(row) if high is None else high
    if low < 0:
        raise ValueError
    while low < high:
        middle = (low + high) // 2
        if is_before(row[middle] if key is None else key(row[middle])):
            low = middle + 1
        else:
            high = middle
    return low


@stands_for(bisect.bisect_left)
def _left(a: Any, x: Any, lo: int = 0, hi: Any = None, *, key: Any = None) -> int:
    return _search(a, lo, hi, key, lambda value: value < x)


@stands_for(bisect.bisect_right)
def _right(a: Any, x: Any, lo: int = 0, hi: Any = None, *, key: Any = None) -> int:
    return _search(a, lo, hi, key, lambda value: not x < value)


@stands_for(bisect.insort_right)
def _insort(a: Any, x: Any, *, key: Any = None) -> None:
    a.insert(_right(a, x if key is None else key(x), key=key), x)
