"""`@` and `np.dot`, as loops: for small arrays that beats a call to BLAS."""

from typing import Any

import numpy as np

from simkit.jit.compiler.special_forms import LeftToPython, inexact, loose_add

LONG_LOOPS = True
UNCHECKED = True
"""Shapes are compared first, and NumPy's integers wrap."""


def product(left: Any, right: Any) -> Any:
    dtype = np.result_type(left.dtype, right.dtype)
    if left.ndim > 2 or right.ndim > 2 or dtype not in (np.float64, np.float32, np.int64):
        return NotImplemented
    if left.shape[-1] != len(right):
        raise LeftToPython("`@` is given shapes that do not fit")
    result = _product(left, right, dtype)
    return inexact(result) if dtype.kind == "f" else result


def _product(left: Any, right: Any, dtype: Any) -> Any:
    if left.ndim == 2:
        rows = np.zeros((len(left), *right.shape[1:]), dtype)
        for index in range(len(left)):
            rows[index] = _product(left[index], right, dtype)
        return rows
    if right.ndim == 1:
        total = 0.0 if dtype.kind == "f" else 0
        for index in range(len(left)):
            term = dtype.type(left[index]) * dtype.type(right[index])
            total = loose_add(total, term) if dtype.kind == "f" else total + int(term)
        return dtype.type(total)
    row = np.zeros(right.shape[1], dtype)
    for index in range(len(left)):
        weight = dtype.type(left[index])
        for column in range(len(row)):
            row[column] += weight * dtype.type(right[index, column])
    return row
