"""The parts of NumPy that numba lacks or does differently, and those too common to wait for it."""

import functools
import math
import operator
from typing import Any

import numpy as np

from simkit.jit.compiler.forms import Unsure, inexact, leaves, new_array
from simkit.jit.library.products import product
from simkit.jit.library.registry import methods_of, stands_for
from simkit.jit.primitives import address


def _depth(nest: Any) -> Any:
    return leaves(nest)[2]


def _shape(nest: Any) -> Any:
    if isinstance(nest, np.ndarray):
        return nest.shape
    if _depth(nest) == 1:
        return (len(nest),)
    if len(nest) == 0:
        raise Unsure("it makes a table of no rows")
    return len(nest), *_shape(nest[0])


def _flat(nest: Any) -> Any:
    """An array's items are NumPy's numbers here, whatever it is a part of."""
    if _depth(nest) == 1:
        return nest.T if isinstance(nest, np.ndarray) else nest
    return (item for row in nest for item in _flat(row))


def _copy(target: Any, source: Any) -> Any:
    if len(source) != len(target) or _depth(source) != target.ndim:
        raise Unsure("it assigns to an array what has another shape")
    for index, item in enumerate(source):
        if target.ndim == 1:
            target[index] = item
        else:
            _copy(target[index], item)
    return target


def assign(target: Any, source: Any) -> None:
    if _depth(source) < target.ndim:
        for index in range(len(target)):
            target[index] = source
    else:
        _copy(target, source.copy() if isinstance(source, np.ndarray) else source)


def rebind(field: Any, new: Any, is_aliased: bool) -> None:
    """Python would make `self.field` another array. A copy means the same, unless both are used."""
    if isinstance(new, np.ndarray) and address(new) == address(field):
        if new.shape == field.shape and (len(new) < 2 or address(new[1:]) == address(field[1:])):
            return
    if is_aliased or leaves(new)[1] != field.dtype or _depth(new) != field.ndim:
        raise Unsure(
            "it replaces an array in its memory; fill it instead, as in self.name[:] = ..."
        )
    assign(field, new)


def check_counts(counts: Any) -> None:
    for count in _flat(counts) if _depth(counts) else (counts,):
        if not 0 <= count < 64:
            raise Unsure("an array is shifted by, or raised to, a negative or huge count")


@stands_for(np.zeros, np.empty)
def _zeros(shape: Any, dtype: Any = None) -> Any:
    return new_array(shape, float if dtype is None else dtype)


@stands_for(np.full)
def _full(shape: Any, fill_value: Any, dtype: Any = None) -> Any:
    made = new_array(shape, leaves(fill_value)[1] if dtype is None else dtype)
    assign(made, fill_value)
    return made


@stands_for(np.ones)
def _ones(shape: Any, dtype: Any = None) -> Any:
    return _full(shape, 1.0, dtype)


@stands_for(np.full_like)
def _full_like(a: Any, fill_value: Any, dtype: Any = None) -> Any:
    like = np.asarray(a)
    return _full(like.shape, fill_value, like.dtype if dtype is None else dtype)


stands_for(np.zeros_like, np.empty_like)(lambda a, dtype=None: _full_like(a, 0, dtype))
stands_for(np.ones_like)(lambda a, dtype=None: _full_like(a, 1, dtype))


@stands_for(np.array, np.copy)
def _array(nest: Any, dtype: Any = None) -> Any:
    whole, widest, depth = leaves(nest)
    if depth == 0:
        return NotImplemented
    if dtype is not None:
        return _copy(new_array(_shape(nest), dtype), nest)
    if whole != widest and not any(isinstance(item, (float, np.floating)) for item in _flat(nest)):
        return _array(nest, whole)
    return _array(nest, widest)


@stands_for(np.asarray)
def _as_array(a: Any, dtype: Any = None) -> Any:
    if isinstance(a, np.ndarray) and (dtype is None or a.dtype == dtype):
        return a.T if a.ndim == 1 else a
    return _array(a, dtype)


@stands_for(np.fromiter)
def _from_iterator(items: Any, dtype: Any, count: int = -1) -> Any:
    row = list(items)
    if count >= 0 and count != len(row):
        raise Unsure("np.fromiter is given a count that is not the length")
    return _array(row, dtype)


@stands_for(np.arange)
def _arange(first: Any, *more: Any, dtype: Any = None) -> Any:
    if leaves((first, *more))[1].kind == "f":
        return NotImplemented
    return _array(range(first, *more), dtype)


@stands_for(np.concatenate)
def _concatenate(rows: Any) -> Any:
    return np.array([item for row in rows for item in np.asarray(row)], leaves(rows)[1])


@stands_for(np.stack, np.vstack)
def _stack(rows: Any) -> Any:
    return np.array(rows) if _depth(rows) == 2 else NotImplemented


@stands_for(np.dot, np.matmul)
def _dot(a: Any, b: Any) -> Any:
    return product(np.asarray(a), np.asarray(b)) if _depth(a) and _depth(b) else NotImplemented


@stands_for(np.argsort)
def _argsort(a: Any, kind: Any = None, *, stable: Any = None) -> Any:
    keys = np.asarray(a)
    if keys.ndim != 1:
        raise Unsure("np.argsort is given a table; sort its rows one by one")
    order = sorted(range(len(keys)), key=lambda index: keys[index])
    if not (stable or kind in ("stable", "mergesort")):
        if any(keys[order[index - 1]] == keys[order[index]] for index in range(1, len(order))):
            raise Unsure("np.argsort orders ties differently on each CPU; pass kind='stable'")
    return np.array(order, np.int64)


@stands_for(np.lexsort)
def _lexsort(keys: Any) -> Any:
    order = list(range(len(keys[0])))
    for key in keys:
        order.sort(key=functools.partial(operator.getitem, key))
    return np.array(order, np.int64)


def _reduction(*originals: Any) -> Any:
    """Register a function of a whole array, for NumPy's function and method, with `axis`."""

    def register(reduce: Any) -> Any:
        @stands_for(*originals)
        def along(a: Any, axis: Any = None) -> Any:
            if _depth(a) == 0:
                return NotImplemented
            array = np.asarray(a)
            if axis is not None and (array.ndim > 2 or not -array.ndim <= axis < array.ndim):
                raise Unsure("it uses `axis` on more than two dimensions")
            if axis is None or array.ndim == 1:
                return reduce(array)
            return np.array([reduce(row) for row in (array if axis & 1 else array.T)])

        setattr(Array, originals[0].__name__, along)
        return reduce

    return register


@methods_of(np.ndarray)
class Array:
    argsort, dot, __matmul__ = _argsort, _dot, _dot

    def __rmatmul__(self, other: Any) -> Any:
        return _dot(other, self)

    @property
    def size(self: Any) -> int:
        return math.prod(self.shape)

    def __bool__(self) -> bool:
        return bool(self.item())

    def __int__(self) -> int:
        raise Unsure("it takes an array for a number; index it")

    __float__ = __int__

    def __contains__(self, wanted: Any) -> Any:
        return NotImplemented if _depth(wanted) else any(item == wanted for item in _flat(self))

    def __reversed__(self: Any) -> Any:
        return iter(self[::-1])

    def __getitem__(self: Any, index: Any) -> Any:
        if not _is_picker(index):
            return NotImplemented
        places = _places(self, index)
        picked = new_array((len(places), *self.shape[1:]), self.dtype)
        for place, source in enumerate(places):
            picked[place] = self[source]
        return picked

    def __setitem__(self: Any, index: Any, source: Any) -> Any:
        if not _is_picker(index):
            return NotImplemented
        places = _places(self, index)
        values = _full((len(places), *self.shape[1:]), source)
        for place, target in enumerate(places):
            self[target] = values[place]
        return None

    def item(self: Any) -> Any:
        if self.size != 1:
            raise Unsure("it takes an array for one number or truth; use len(), .any() or .all()")
        return next(iter(_flat(self))).item()

    def copy(self) -> Any:
        return _array(self)

    def astype(self, dtype: Any) -> Any:
        return _array(self, dtype)

    def fill(self, value: Any) -> None:
        assign(self, value)

    def tolist(self: Any) -> Any:
        return [x.item() for x in self.T] if self.ndim == 1 else [row.tolist() for row in self]


def _is_picker(index: Any) -> Any:
    return isinstance(index, (list, range, np.ndarray)) and _depth(index) == 1


def _places(array: Any, index: Any) -> Any:
    if leaves(index)[1].kind != "b":
        return [operator.index(place) for place in index]
    if len(index) != len(array):
        raise IndexError
    return [place for place, is_picked in enumerate(index) if is_picked]


def _zero(dtype: Any) -> Any:
    return (
        dtype.type(0) if dtype.kind == "f" else np.uint64(0) if dtype.kind == "u" else np.int64(0)
    )


@_reduction(np.sum)
def _sum(array: Any) -> Any:
    total = _zero(array.dtype)
    for item in _flat(array):
        total += item
    return inexact(total) if array.dtype.kind == "f" else total


@_reduction(np.mean)
def _mean(array: Any) -> Any:
    return _sum(array) / array.size


def _extreme(array: Any, beats: Any) -> Any:
    """The first place and its item. NaN beats all."""
    if array.size == 0:
        raise ValueError
    best, record = -1, array.dtype.type(0)
    for place, item in enumerate(_flat(array)):
        if best < 0 or beats(item, record) or (item != item and record == record):
            best, record = place, item
    return np.int64(best), record


_reduction(np.max, np.amax)(lambda array: _extreme(array, operator.gt)[1])
_reduction(np.min, np.amin)(lambda array: _extreme(array, operator.lt)[1])
_reduction(np.argmax)(lambda array: _extreme(array, operator.gt)[0])
_reduction(np.argmin)(lambda array: _extreme(array, operator.lt)[0])
_reduction(np.any)(lambda array: np.bool_(any(_flat(array))))
_reduction(np.all)(lambda array: np.bool_(all(_flat(array))))
