"""Dicts, as keys and values in the order of insertion. Only larger ones get an index."""

import collections
import operator
import types
from typing import Any

from simkit.jit.compiler.special_forms import UNSET, LeftToPython
from simkit.jit.library.hashing import hash_of
from simkit.jit.library.registry import stands_for
from simkit.jit.library.syntax import is_mapping

_FEW = 10  # keys, which are simply searched


@stands_for(dict)
class Dict:
    def __init__(self, items: Any = ()) -> None:
        self._keys: list[Any] = []
        self._values: list[Any] = []
        self._index: list[int] = []
        self.update(items)

    @classmethod
    def of_constant(cls, real: Any) -> Any:
        twin: Any = cls.__new__(cls)
        twin._keys, twin._values, twin._index = list(real), list(real.values()), []
        if hasattr(real, "default_factory"):
            twin.default_factory = real.default_factory
        if all(isinstance(key, (int, float, str, tuple)) for key in real):
            twin._reindex()
        return twin

    @staticmethod
    def fromkeys(keys: Any, value: Any = None) -> Any:
        return {key: value for key in keys}  # noqa: C420

    def _find(self, key: Any) -> int:
        code = hash_of(key)
        if not self._index:
            for place in range(len(self._keys)):
                if self._keys[place] == key:
                    return place
            return -1
        slot = code % len(self._index)
        while (place := self._index[slot]) >= 0 and not self._keys[place] == key:
            slot = slot + 1 if slot + 1 < len(self._index) else 0
        return place

    def _reindex(self) -> None:
        self._index.clear()
        if len(self._keys) > _FEW:
            self._index.extend([-1] * (4 * len(self._keys) + 1))
            for place in range(len(self._keys)):
                self._enter(place)

    def _enter(self, place: int) -> None:
        slot = hash_of(self._keys[place]) % len(self._index)
        while self._index[slot] >= 0:
            slot = (slot + 1) % len(self._index)
        self._index[slot] = place

    def _missing(self, key: Any) -> Any:
        raise KeyError

    def __getitem__(self, key: Any) -> Any:
        place = self._find(key)
        return self._missing(key) if place < 0 else self._values[place]

    def __setitem__(self, key: Any, value: Any) -> None:
        if (place := self._find(key)) >= 0:
            self._values[place] = value
            return
        self._keys.append(key)
        self._values.append(value)
        if 2 * len(self._keys) > len(self._index):
            self._reindex()
        else:
            self._enter(len(self._keys) - 1)

    def __delitem__(self, key: Any) -> None:
        self.pop(key)

    def __contains__(self, key: Any) -> bool:
        return self._find(key) >= 0

    def __len__(self) -> int:
        return len(self._keys)

    def _places(self) -> Any:
        size = len(self._keys)
        for place in range(size):
            yield place
            if len(self._keys) != size:
                raise LeftToPython("it changes a dict's size while it loops over it")

    def __iter__(self) -> Any:
        for place in self._places():
            yield self._keys[place]

    def __reversed__(self) -> Any:
        return reversed(self._keys)

    def __eq__(self, other: Any) -> Any:
        if not is_mapping(other):
            return NotImplemented
        if type(self) is type(other) and type(self) in (
            collections.Counter,
            collections.OrderedDict,
        ):
            raise LeftToPython("it compares Counters or OrderedDicts; compare dict(...) of them")
        return len(self) == len(other) and all(
            k in other and other[k] == v for k, v in self.items()
        )

    def __or__(self, other: Any) -> Any:
        return {**self, **other} if type(self) is dict and is_mapping(other) else NotImplemented

    def __ior__(self, other: Any) -> Any:
        Dict.update(self, other)
        return self

    def get(self, key: Any, default: Any = None) -> Any:
        place = self._find(key)
        return default if place < 0 else self._values[place]

    def setdefault(self, key: Any, default: Any = None) -> Any:
        if key not in self:
            self[key] = default
        return self[key]

    def pop(self, key: Any, default: Any = UNSET) -> Any:
        if (place := self._find(key)) < 0:
            if default is UNSET:
                raise KeyError
            return default
        self._keys.pop(place)
        self._reindex()
        return self._values.pop(place)

    def popitem(self) -> Any:
        if not self._keys:
            raise KeyError
        return self._keys[-1], self.pop(self._keys[-1])

    def update(self, items: Any = ()) -> None:
        for key, value in items.items() if is_mapping(items) else items:
            self[key] = value

    def clear(self) -> None:
        self._keys.clear()
        self._values.clear()
        self._index.clear()

    def copy(self) -> Any:
        return type(self)(self)

    def keys(self) -> Any:
        return Keys(self)

    def values(self) -> Any:
        return Values(self)

    def items(self) -> Any:
        return Items(self)


class _View:
    def __init__(self, table: Any) -> None:
        self._table = table

    def _at(self, place: int) -> Any:
        return self._table._keys[place]

    def __len__(self) -> int:
        return len(self._table)

    def __iter__(self) -> Any:
        for place in self._table._places():
            yield self._at(place)

    def __reversed__(self) -> Any:
        return reversed(list(self))

    def __eq__(self, other: Any) -> bool:
        raise LeftToPython(
            "it compares a dict's keys or items; compare set(...) or list(...) of them"
        )


def _is_set_like(value: Any) -> bool:
    return isinstance(value, (set, frozenset, Keys))


class Keys(_View):
    def __contains__(self, key: Any) -> bool:
        return key in self._table

    def __le__(self, other: Any) -> Any:
        return all(key in other for key in self) if _is_set_like(other) else NotImplemented

    def __ge__(self, other: Any) -> Any:
        return self._holds_all(other) if _is_set_like(other) else NotImplemented

    def __lt__(self, other: Any) -> Any:
        return len(self) < len(other) and self <= other if _is_set_like(other) else NotImplemented

    def __gt__(self, other: Any) -> Any:
        return len(self) > len(other) and self >= other if _is_set_like(other) else NotImplemented

    def _holds_all(self, other: Any) -> bool:
        """Without going through `other`, whose order may be unknown."""
        return sum(key in other for key in self) == len(other)


class Values(_View):
    def _at(self, place: int) -> Any:
        return self._table._values[place]


class Items(_View):
    def _at(self, place: int) -> Any:
        return self._table._keys[place], self._table._values[place]


@stands_for(collections.OrderedDict)
class OrderedDict(Dict):
    pass


@stands_for(types.MappingProxyType)
class Proxy(Dict):
    def __init__(self, items: Any) -> None:
        raise LeftToPython("it makes a MappingProxyType; use the dict itself")


@stands_for(collections.defaultdict)
class DefaultDict(Dict):
    def __init__(self, default_factory: Any = None, items: Any = ()) -> None:
        self.default_factory = default_factory
        Dict.__init__(self, items)

    def _missing(self, key: Any) -> Any:
        if self.default_factory is None:
            raise KeyError
        self[key] = self.default_factory()
        return self._values[self._find(key)]

    def copy(self) -> Any:
        return DefaultDict(self.default_factory, self)


@stands_for(collections.Counter)
class Counter(Dict):
    def _missing(self, key: Any) -> Any:
        return 0

    def __delitem__(self, key: Any) -> None:
        self.pop(key, None)

    def _count(self, items: Any, combine: Any) -> None:
        for key, count in items.items() if is_mapping(items) else ((key, 1) for key in items):
            self[key] = combine(self[key], count)

    def update(self, items: Any = ()) -> None:
        self._count(items, operator.add)

    def subtract(self, items: Any = ()) -> None:
        self._count(items, operator.sub)

    def total(self) -> Any:
        return sum(self._values)

    def most_common(self, n: Any = None) -> Any:
        ranked = sorted(self.items(), key=lambda item: item[1], reverse=True)
        return ranked if n is None else ranked[: max(n, 0)]

    def elements(self) -> Any:
        return (key for key, count in self.items() for _ in range(count))

    def _combined(self, other: Any, combine: Any) -> Any:
        if not isinstance(other, collections.Counter):
            return NotImplemented
        counts = ((key, combine(self[key], other[key])) for key in {**self, **other})
        return Counter({key: count for key, count in counts if count > 0})

    def _become(self, other: Any) -> Any:
        self.clear()
        self.update(other)
        return self

    def __add__(self, other: Any) -> Any:
        return self._combined(other, operator.add)

    def __sub__(self, other: Any) -> Any:
        return self._combined(other, operator.sub)

    def __or__(self, other: Any) -> Any:
        return self._combined(other, max)

    def __and__(self, other: Any) -> Any:
        return self._combined(other, min)

    def __iadd__(self, other: Any) -> Any:
        return self._become(self + other)

    def __isub__(self, other: Any) -> Any:
        return self._become(self - other)

    def __ior__(self, other: Any) -> Any:
        return self._become(self | other)

    def __iand__(self, other: Any) -> Any:
        return self._become(self & other)
