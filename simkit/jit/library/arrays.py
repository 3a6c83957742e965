"""Making, copying and indexing arrays. What is left of NumPy goes to numba, which takes longer."""

import math
import operator
from typing import Any

import numpy as np

from simkit.jit.compiler.special_forms import LeftToPython, fixed, leaves, new_array
from simkit.jit.library.matrix_products import product
from simkit.jit.library.registry import methods_of, stands_for
from simkit.jit.primitives import address


def depth_of(nest: Any) -> Any:
    return leaves(nest)[2]


def _shape(nest: Any) -> Any:
    if isinstance(nest, np.ndarray):
        return nest.shape
    if depth_of(nest) == 1:
        return (len(nest),)
    if len(nest) == 0:
        raise LeftToPython("it makes a table of no rows")
    return len(nest), *_shape(nest[0])


def flat(nest: Any) -> Any:
    """An array's items are NumPy's numbers here, whatever it is a part of."""
    if depth_of(nest) == 1:
        return nest.T if isinstance(nest, np.ndarray) else nest
    return (item for row in nest for item in flat(row))


def _copy(target: Any, source: Any) -> Any:
    if len(source) != len(target) or depth_of(source) != target.ndim:
        raise LeftToPython("it assigns to an array what has another shape")
    for index, item in enumerate(source):
        if target.ndim == 1:
            target[index] = item
        else:
            _copy(target[index], item)
    return target


def assign(target: Any, source: Any) -> None:
    if depth_of(source) < target.ndim:
        for index in range(len(target)):
            target[index] = source
    else:
        _copy(target, source.copy() if isinstance(source, np.ndarray) else source)


def rebind(field: Any, new: Any, is_aliased: bool) -> None:
    """Python would make `self.field` another array. A copy means the same, unless both are used."""
    if isinstance(new, np.ndarray) and address(new) == address(field):
        if new.shape == field.shape and (len(new) < 2 or address(new[1:]) == address(field[1:])):
            return
    if is_aliased or leaves(new)[1] != field.dtype or depth_of(new) != field.ndim:
        raise LeftToPython(
            "it replaces an array in its memory; fill it instead, as in self.name[:] = ..."
        )
    assign(field, new)


def check_not_negative(numbers: Any) -> None:
    if any(number < 0 for number in flat(numbers)):
        raise ValueError


def check_counts(counts: Any) -> None:
    for count in flat(counts) if depth_of(counts) else (counts,):
        if not 0 <= count < 64:
            raise LeftToPython("an array is shifted by, or raised to, a negative or huge count")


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
    if whole != widest and not any(isinstance(item, (float, np.floating)) for item in flat(nest)):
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
        raise LeftToPython("np.fromiter is given a count that is not the length")
    return _array(row, dtype)


@stands_for(np.arange)
def _arange(first: Any, *more: Any, dtype: Any = None) -> Any:
    if leaves((first, *more))[1].kind == "f":
        return NotImplemented
    return _array(range(first, *more), dtype)


@stands_for(np.dot, np.matmul)
def _dot(a: Any, b: Any) -> Any:
    return product(np.asarray(a), np.asarray(b)) if depth_of(a) and depth_of(b) else NotImplemented


@stands_for(np.argsort)
def _argsort(a: Any, kind: Any = None, *, stable: Any = None) -> Any:
    keys = np.asarray(a)
    if keys.ndim != 1:
        raise LeftToPython("np.argsort is given a table; sort its rows one by one")
    order = sorted(range(len(keys)), key=lambda index: keys[index])
    if not (stable or kind in ("stable", "mergesort")):
        if any(keys[order[index - 1]] == keys[order[index]] for index in range(1, len(order))):
            raise LeftToPython("np.argsort orders ties differently on each CPU; pass kind='stable'")
    return np.array(order, np.int64)


@stands_for(np.lexsort)
def _lexsort(keys: Any) -> Any:
    order = list(range(len(keys[0])))
    for key in keys:
        order.sort(key=lambda index, key=key: key[index])  # type: ignore[misc]
    return np.array(order, np.int64)


@stands_for(np.take)
def _take(a: Any, indices: Any) -> Any:
    is_usual = depth_of(a) == 1 and leaves(indices)[1].kind == "i"
    return (
        np.asarray(a).T[indices] if is_usual and not isinstance(indices, tuple) else NotImplemented
    )


@stands_for(np.unravel_index)
def _unravel(indices: Any, shape: Any) -> Any:
    if depth_of(indices) or len(shape) != 2:
        return NotImplemented
    if not 0 <= operator.index(indices) < math.prod(shape):
        raise ValueError
    return divmod(np.int64(indices), shape[1])


@methods_of(np.ndarray)
class Array:
    argsort, take, dot, __matmul__ = _argsort, _take, _dot, _dot

    def __rmatmul__(self, other: Any) -> Any:
        return _dot(other, self)

    @property
    def size(self: Any) -> int:
        return math.prod(self.shape)

    def __bool__(self) -> bool:
        return bool(self.item())

    def __int__(self) -> int:
        raise LeftToPython("it takes an array for a number; index it")

    __float__ = __int__

    def __contains__(self, wanted: Any) -> Any:
        return NotImplemented if depth_of(wanted) else any(item == wanted for item in flat(self))

    def __reversed__(self: Any) -> Any:
        return iter(self[::-1])

    def __getitem__(self: Any, index: Any) -> Any:
        if _is_stencil(self, index):
            return np.array([self[place] for place in _spots(self, index)], self.dtype)
        if not _is_picker(index):
            return NotImplemented
        places = _places(self, index)
        picked = new_array((len(places), *self.shape[1:]), self.dtype)
        for place, source in enumerate(places):
            picked[place] = self[source]
        return picked

    def __setitem__(self: Any, index: Any, source: Any) -> Any:
        if _is_stencil(self, index):
            regions = _spots(self, index)
            for region, value in zip(regions, _full(len(regions), source), strict=True):
                self[region] = value
            return None
        if not _is_picker(index):
            return NotImplemented
        places = _places(self, index)
        values = _full((len(places), *self.shape[1:]), source)
        for place, target in enumerate(places):
            self[target] = values[place]
        return None

    def item(self: Any) -> Any:
        if self.size != 1:
            raise LeftToPython(
                "it takes an array for one number or truth; use len(), .any() or .all()"
            )
        return next(iter(flat(self))).item()

    def copy(self) -> Any:
        return _array(self)

    def astype(self, dtype: Any) -> Any:
        return _array(self, dtype)

    def fill(self, value: Any) -> None:
        assign(self, value)

    def tolist(self: Any) -> Any:
        return [x.item() for x in self.T] if self.ndim == 1 else [row.tolist() for row in self]


def _is_picker(index: Any) -> Any:
    return isinstance(index, (list, range, np.ndarray)) and depth_of(index) == 1


def _is_stencil(array: Any, index: Any) -> Any:
    """Whether an index picks single items out of a table: by a mask, or by rows and columns."""
    if isinstance(index, np.ndarray):
        return array.ndim == 2 and index.ndim == 2 and index.dtype.kind == "b"
    if isinstance(index, tuple) and fixed(index) and len(index) == 2 and array.ndim == 2:
        return _is_numbered(index[0]) and _is_numbered(index[1])
    return False


def _is_numbered(index: Any) -> Any:
    return _is_picker(index) and leaves(index)[1].kind == "i"


def _spots(array: Any, index: Any) -> Any:
    if isinstance(index, tuple) and len(index[0]) == len(index[1]):
        return list(zip(index[0], index[1], strict=True))
    if isinstance(index, tuple) or index.shape != array.shape:
        raise LeftToPython("it indexes an array with others whose shapes do not fit")
    return [(r, c) for r, row in enumerate(index) for c, is_picked in enumerate(row) if is_picked]


def _places(array: Any, index: Any) -> Any:
    if leaves(index)[1].kind != "b":
        return [operator.index(place) for place in index]
    if len(index) != len(array):
        raise IndexError
    return [place for place, is_picked in enumerate(index) if is_picked]
