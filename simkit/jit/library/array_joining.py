"""NumPy's functions that make one array out of several."""

from typing import Any

import numpy as np

from simkit.jit.compiler.special_forms import LeftToPython, leaves
from simkit.jit.library.arrays import depth_of
from simkit.jit.library.registry import stands_for


def _end_to_end(parts: Any) -> Any:
    return np.array([item for part in parts for item in part], leaves(parts)[1])


def _as_rows(part: Any) -> Any:
    return np.asarray(part) if depth_of(part) == 2 else np.array([part])


@stands_for(np.concatenate)
def _concatenate(arrays: Any, axis: Any = None) -> Any:
    parts = [np.asarray(part) for part in arrays]
    if depth_of(parts) > 3:
        return NotImplemented
    if any(part.ndim != depth_of(parts) - 1 for part in parts):
        raise LeftToPython("it joins arrays of different dimensions")
    if axis is not None and not -parts[0].ndim <= axis < parts[0].ndim:
        raise LeftToPython("it joins arrays along an axis that they lack")
    if depth_of(parts) == 3 and axis is not None and axis & 1:
        return _end_to_end([part.T for part in parts]).T.copy()
    return _end_to_end(parts)


@stands_for(np.stack)
def _stack(arrays: Any, axis: int = 0) -> Any:
    if depth_of(arrays) != 2:
        return NotImplemented
    if not -2 <= axis < 2:
        raise LeftToPython("it stacks arrays along an axis that they lack")
    return np.array(arrays).T.copy() if axis & 1 else np.array(arrays)


@stands_for(np.vstack)
def _vstack(tup: Any) -> Any:
    return np.concatenate([_as_rows(part) for part in tup])


@stands_for(np.hstack)
def _hstack(tup: Any) -> Any:
    return np.concatenate([part if depth_of(part) else np.array([part]) for part in tup], -1)


@stands_for(np.column_stack)
def _column_stack(tup: Any) -> Any:
    return np.concatenate(
        [_as_rows(part) if depth_of(part) == 2 else _as_rows(part).T for part in tup], 1
    )


@stands_for(np.tile)
def _tile(a: Any, reps: Any) -> Any:
    if depth_of(a) != 1 or (isinstance(reps, tuple) and len(reps) != 2):
        return NotImplemented
    if isinstance(reps, tuple):
        return np.array([np.tile(a, reps[1])] * reps[0])
    return np.concatenate([a] * reps)


@stands_for(np.select)
def _select(condlist: Any, choicelist: Any, default: Any = 0) -> Any:
    if depth_of(condlist) != 2:
        return NotImplemented
    found = np.full(len(condlist[0]), default)
    for condition, choice in reversed(list(zip(condlist, choicelist, strict=True))):
        found = np.where(condition, choice, found)
    return found


def _outer(ufunc: Any) -> None:
    @stands_for(ufunc.outer)
    def table(a: Any, b: Any) -> Any:
        if depth_of(a) != 1 or depth_of(b) != 1:
            return NotImplemented
        return np.array([ufunc(item, np.asarray(b)) for item in np.asarray(a).T])


for _ufunc in (np.add, np.subtract, np.multiply, np.minimum, np.maximum, np.equal):
    _outer(_ufunc)
