"""NumPy's functions that make one number of an array, or of each of its rows or columns."""

import math
import operator
from typing import Any

import numpy as np

from simkit.jit.compiler.special_forms import LeftToPython, inexact
from simkit.jit.library.arrays import Array, depth_of, flat
from simkit.jit.library.registry import stands_for


def _reduction(*originals: Any) -> Any:
    """Register a function of a whole array, for NumPy's function and method, with `axis`."""

    def register(reduce: Any) -> Any:
        @stands_for(*originals)
        def along(a: Any, axis: Any = None, *, keepdims: bool = False) -> Any:
            if depth_of(a) == 0 or (keepdims and depth_of(a) > 2):
                return NotImplemented
            array = np.asarray(a)
            if axis is not None and (array.ndim > 2 or not -array.ndim <= axis < array.ndim):
                raise LeftToPython("it uses `axis` on more than two dimensions")
            if axis is None or array.ndim == 1:
                one = reduce(array)
                return np.array([one] if array.ndim == 1 else [[one]]) if keepdims else one
            each = np.array([reduce(row) for row in (array if axis & 1 else array.T)])
            if not len(each):
                raise LeftToPython("it uses `axis` on an empty table")
            return (np.array([each]).T if axis & 1 else np.array([each])) if keepdims else each

        if hasattr(np.ndarray, originals[0].__name__):
            setattr(Array, originals[0].__name__, along)
        return reduce

    return register


def _fold(array: Any, start: int, combine: Any) -> Any:
    kind = array.dtype.kind
    total = (array.dtype.type if kind == "f" else np.uint64 if kind == "u" else np.int64)(start)
    for item in flat(array):
        total = combine(total, item)
    return inexact(total) if kind == "f" else total


@_reduction(np.sum)
def _sum(array: Any) -> Any:
    return _fold(array, 0, operator.add)


@_reduction(np.mean)
def _mean(array: Any) -> Any:
    return _sum(array) / array.size


@_reduction(np.var)
def _variance(array: Any) -> Any:
    mean = _mean(array)
    return _mean(np.array([(item - mean) * (item - mean) for item in flat(array)]))


def _root(value: Any) -> Any:
    return type(value)(math.sqrt(value))


@_reduction(np.median)
def _median(array: Any) -> Any:
    items = sorted(item * 1.0 for item in flat(array))
    if any(item != item for item in items):
        raise LeftToPython("it takes the median of NaN")
    return (items[len(items) // 2] + items[(len(items) - 1) // 2]) / 2


def _extreme(array: Any, beats: Any) -> Any:
    """The first place and its item. NaN beats all."""
    if array.size == 0:
        raise ValueError
    best, record = -1, array.dtype.type(0)
    for place, item in enumerate(flat(array)):
        if best < 0 or beats(item, record) or (item != item and record == record):
            best, record = place, item
    return np.int64(best), record


@stands_for(np.linalg.norm)
def _norm(x: Any, *, axis: Any = None, keepdims: bool = False) -> Any:
    floats = np.asarray(x) * 1.0
    return np.sqrt(np.sum(floats * floats, axis, keepdims=keepdims))


@stands_for(np.average)
def _average(a: Any, axis: Any = None, weights: Any = None) -> Any:
    if weights is None:
        return np.mean(a, axis)
    if depth_of(weights) != 1 or depth_of(a) > 2 or (axis is None and depth_of(a) == 2):
        return NotImplemented
    array, shares = np.asarray(a), np.asarray(weights)
    if axis is not None and not -array.ndim <= axis < array.ndim:
        raise LeftToPython("it averages along an axis that the array lacks")
    weighed = (array if array.ndim == 1 or axis & 1 else array.T) @ shares
    if shares.sum() == 0:
        raise ZeroDivisionError
    return weighed / shares.sum()


_reduction(np.std)(lambda array: _root(_variance(array)))
_reduction(np.prod)(lambda array: _fold(array, 1, operator.mul))
_reduction(np.max, np.amax)(lambda array: _extreme(array, operator.gt)[1])
_reduction(np.min, np.amin)(lambda array: _extreme(array, operator.lt)[1])
_reduction(np.argmax)(lambda array: _extreme(array, operator.gt)[0])
_reduction(np.argmin)(lambda array: _extreme(array, operator.lt)[0])
_reduction(np.any)(lambda array: np.bool_(any(flat(array))))
_reduction(np.all)(lambda array: np.bool_(all(flat(array))))
