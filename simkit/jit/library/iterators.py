"""The built-ins that take or make iterators, and `itertools`."""

import itertools
import math
import operator
import sys
from types import GeneratorType
from typing import Any

from simkit.jit.compiler.special_forms import END, UNSET, LeftToPython, cursor, fixed, freeze, take
from simkit.jit.library.arithmetic import compensated
from simkit.jit.library.registry import stands_for

_SINCE = {float: (3, 12), int: (3, 14), bool: (3, 14)}
_COMPENSATED = tuple(kind for kind, version in _SINCE.items() if sys.version_info >= version)


@stands_for(iter)
def _iter(items: Any) -> Any:
    return items if isinstance(items, GeneratorType) else (item for item in items)


@stands_for(next)
def _next(items: Any, default: Any = UNSET) -> Any:
    if not isinstance(items, GeneratorType):
        return NotImplemented
    for item in items:
        return item
    if default is UNSET:
        raise StopIteration
    return default


@stands_for(any)
def _any(items: Any) -> bool:
    for item in items:
        if item:
            return True
    return False


@stands_for(all)
def _all(items: Any) -> bool:
    for item in items:
        if not item:
            return False
    return True


@stands_for(sum)
def _sum(items: Any, start: Any = 0) -> Any:
    """Since 3.12, Python keeps track of what rounding loses while it adds its own floats."""
    lost = 0.0
    for item in items:
        if type(start) is float and type(item) in _COMPENSATED:
            start, lost = compensated(float(start), lost, float(item))
        else:
            if _COMPENSATED and type(start) is float and not isinstance(item, int):
                start, lost = _restored(start, lost), 0.0
            start = start + item
    return _restored(start, lost) if _COMPENSATED else start


def _restored(total: Any, lost: float) -> Any:
    return total + lost if type(total) is float and lost and math.isfinite(lost) else total


def _extreme(beats: Any, items: Any, key: Any, default: Any) -> Any:
    best = END
    for item in items:
        value = item if key is None else key(item)  # called in one place, so that it is inlined
        if best is END and isinstance(value, float):
            best = item, value  # so that the test below is one comparison, which needs no branch
        if best is END or beats(value, best[1]):
            best = item, value
    if best is not END:
        return best[0]
    if default is UNSET:
        raise ValueError
    return default


@stands_for(max)
def _max(first: Any, second: Any = UNSET, *more: Any, key: Any = None, default: Any = UNSET) -> Any:
    if second is UNSET:
        return _extreme(operator.gt, first, key, default)
    if key is None and not more:
        return second if second > first else first
    return _extreme(operator.gt, (first, second, *more), key, default)


@stands_for(min)
def _min(first: Any, second: Any = UNSET, *more: Any, key: Any = None, default: Any = UNSET) -> Any:
    if second is UNSET:
        return _extreme(operator.lt, first, key, default)
    if key is None and not more:
        return second if second < first else first
    return _extreme(operator.lt, (first, second, *more), key, default)


def of_starred(extreme: Any, items: Any, **options: Any) -> Any:
    """`max(*items)` or `min(*items)`."""
    if len(row := [*items]) < 2:
        raise LeftToPython("max(*items) or min(*items) is given fewer than two items; drop the `*`")
    return extreme(row, **options)


@stands_for(enumerate)
def _enumerate(items: Any, start: int = 0) -> Any:
    index = operator.index(start)
    for item in items:
        yield index, item
        index += 1


@stands_for(zip)
def _zip(first: Any, second: Any = UNSET, *more: Any, strict: bool = False) -> Any:
    if second is UNSET:
        return ((item,) for item in first)
    if not more:
        return _pairs(first, second, strict)
    return (
        (item, *rest) for item, rest in _pairs(first, zip(second, *more, strict=strict), strict)
    )


def _pairs(first: Any, second: Any, strict: bool) -> Any:
    others = cursor(second)
    for item in first:
        other = take(others)
        if other is END:
            if strict:
                raise ValueError
            return
        yield item, other
    if strict and take(others) is not END:
        raise ValueError


def transposed(rows: Any) -> Any:
    """`zip(*rows)`."""
    table = list(rows)
    if not table:
        raise LeftToPython("zip(*rows) is given no rows")
    if fixed(table[0]):
        return iter(_columns(table))
    columns = range(min(len(row) for row in table))
    return (freeze([row[index] for row in table]) for index in columns)


def _columns(table: Any) -> Any:
    if len(table[0]) == 0:
        return ()
    first, rest = freeze([row[0] for row in table]), _columns([row[1:] for row in table])
    return first, *rest


@stands_for(map)
def _map(function: Any, first: Any, *more: Any) -> Any:
    if not more:
        return (function(item) for item in first)
    return itertools.starmap(function, zip(first, *more, strict=False))


@stands_for(itertools.starmap)
def _starmap(function: Any, rows: Any) -> Any:
    for row in rows:
        yield function(*row)


@stands_for(filter)
def _filter(test: Any, items: Any) -> Any:
    for item in items:
        if item if test is None else test(item):
            yield item


@stands_for(itertools.filterfalse)
def _filterfalse(test: Any, items: Any) -> Any:
    return filter(lambda item: not (item if test is None else test(item)), items)


@stands_for(itertools.compress)
def _compress(items: Any, wanted: Any) -> Any:
    return (item for item, is_wanted in zip(items, wanted, strict=False) if is_wanted)


@stands_for(itertools.takewhile)
def _takewhile(test: Any, items: Any) -> Any:
    for item in items:
        if not test(item):
            return
        yield item


@stands_for(itertools.dropwhile)
def _dropwhile(test: Any, items: Any) -> Any:
    is_dropping = True
    for item in items:
        is_dropping = is_dropping and bool(test(item))
        if not is_dropping:
            yield item


@stands_for(itertools.chain)
def _chain(*rows: Any) -> Any:
    return _flatten(rows)


@stands_for(itertools.chain.from_iterable)
def _flatten(rows: Any) -> Any:
    for row in rows:
        yield from row


@stands_for(itertools.count)
def _count(start: Any = 0, step: Any = 1) -> Any:
    while True:
        yield start
        start = start + step


@stands_for(itertools.repeat)
def _repeat(item: Any, times: Any = None) -> Any:
    for _ in itertools.count() if times is None else range(times):
        yield item


@stands_for(itertools.cycle)
def _cycle(items: Any) -> Any:
    seen = []
    for item in items:
        seen.append(item)
        yield item
    while seen:
        yield from seen


@stands_for(itertools.islice)
def _islice(items: Any, first: Any, second: Any = UNSET, step: Any = None) -> Any:
    start, stop = (0, first) if second is UNSET else (first or 0, second)
    step = 1 if step is None else step
    if start < 0 or step < 1 or (stop is not None and stop < 0):
        raise ValueError
    return _sliced(items, start, None if stop is None else max(start, stop), step)


def _sliced(items: Any, start: int, stop: Any, step: int) -> Any:
    rest, index = cursor(items), 0
    while (stop is None or index < stop) and (item := take(rest)) is not END:
        if index >= start and (index - start) % step == 0:
            yield item
        index += 1


@stands_for(itertools.accumulate)
def _accumulate(items: Any, func: Any = None, *, initial: Any = None) -> Any:
    rest = cursor(items)
    total = take(rest) if initial is None else initial
    if total is END:
        return
    yield total
    while (item := take(rest)) is not END:
        total = total + item if func is None else func(total, item)
        yield total


@stands_for(itertools.pairwise)
def _pairwise(items: Any) -> Any:
    rest = cursor(items)
    before = take(rest)
    if before is not END:
        while (item := take(rest)) is not END:
            yield before, item
            before = item


@stands_for(itertools.zip_longest)
def _zip_longest(first: Any, second: Any, *, fillvalue: Any = None) -> Any:
    others = cursor(second)
    for item in first:
        other = take(others)
        yield item, fillvalue if other is END else other
    while (other := take(others)) is not END:
        yield fillvalue, other


class _Groups:
    """The one item that `groupby` has read ahead."""

    def __init__(self, items: Any, key: Any) -> None:
        self.items, self.key, self.ahead, self.turn = iter(items), key, END, 0

    def peek(self) -> Any:
        if self.ahead is END and (item := next(self.items, END)) is not END:
            self.ahead = item if self.key is None else self.key(item), item
        return self.ahead

    def members(self, label: Any, turn: int) -> Any:
        while self.turn == turn and (ahead := self.peek()) is not END and ahead[0] == label:
            self.ahead = END
            yield ahead[1]


@stands_for(itertools.groupby)
def _groupby(items: Any, key: Any = None) -> Any:
    groups = _Groups(items, key)
    while (ahead := groups.peek()) is not END:
        yield ahead[0], groups.members(ahead[0], groups.turn)
        for _ in groups.members(ahead[0], groups.turn):
            pass
        groups.turn += 1


@stands_for(itertools.product)
def _product(first: Any, *more: Any, repeat: Any = None) -> Any:
    pool = list(first)
    if repeat is not None:
        return _powers([pool, *[list(row) for row in more]] * repeat)
    if not more:
        return ((item,) for item in pool)
    tails = list(itertools.product(*more))
    return ((item, *tail) for item in pool for tail in tails)


def _powers(pools: Any) -> Any:
    for number in range(math.prod(len(pool) for pool in pools)):
        row = []
        for pool in reversed(pools):
            number, place = divmod(number, len(pool))
            row.append(pool[place])
        yield freeze(row[::-1])


def _chosen(items: Any, size: int, gap: int) -> Any:
    """Places that rise by at least `gap`."""
    if size < 0:
        raise ValueError
    return _choices(list(items), size, gap)


def _choices(pool: Any, size: int, gap: int) -> Any:
    places = [gap * index for index in range(size)]
    while size == 0 or places[-1] < len(pool):
        yield freeze([pool[place] for place in places])
        moved = size - 1
        while moved >= 0 and places[moved] == len(pool) - 1 - gap * (size - 1 - moved):
            moved -= 1
        if moved < 0:
            return
        places[moved] += 1
        for index in range(moved + 1, size):
            places[index] = places[index - 1] + gap


stands_for(itertools.combinations)(lambda items, r: _chosen(items, r, 1))
stands_for(itertools.combinations_with_replacement)(lambda items, r: _chosen(items, r, 0))


@stands_for(itertools.permutations)
def _permutations(items: Any, r: Any = None) -> Any:
    pool = list(items)
    size = len(pool) if r is None else r
    return _orders(pool, size, math.perm(len(pool), size))


def _orders(pool: Any, size: int, count: int) -> Any:
    for number in range(count):
        left, row, ways = list(pool), [], count
        for _ in range(size):
            ways //= len(left)
            place, number = divmod(number, ways)
            row.append(left.pop(place))
        yield freeze(row)
