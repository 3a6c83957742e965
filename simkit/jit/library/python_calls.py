"""Values on their way from machine code to Python, and a result on its way back.

A question is a count of words, and then each value as a tag and what that needs. `ask` is compiled,
and `read` and `write_result` are the Python side.
"""

import ctypes
from collections.abc import Iterator
from typing import Any

import numpy as np

from simkit.jit.compiler.special_forms import (
    LeftToPython,
    as_float,
    as_word,
    codes,
    is_field,
    spell,
)
from simkit.jit.primitives import address, call
from simkit.jit.struct import Numbers

NUMBERS = bool, int, float, np.bool_, np.int32, np.int64, np.float64
_NONE, _TEXT, _LIST, _TUPLE, _ARRAY, _FIELD = range(len(NUMBERS), len(NUMBERS) + 6)
_TAGS = {cls: tag for tag, cls in enumerate(NUMBERS)}
_LETTERS = 1000  # in a result


def ask(entry: int, values: Any, results: Any) -> Any:
    words = [0]
    _write(values, words)
    words[0] = len(words) - 1
    question, room = np.array(words), np.zeros(1 + _LETTERS * (str in results), np.int64)
    which = call(entry, address(question), address(room))
    if which < 0 or len(question) == 0:  # which keeps the question alive until here
        raise LeftToPython("a call that it hands to Python fails, or gives an unusual result")
    return _result(results, which, room)


def _result(results: Any, which: int, room: Any) -> Any:
    if len(results) > 1 and which:
        return _result(results[1:], which - 1, room)
    if (cls := results[0]) is str:
        return spell(room[1 : 1 + room[0]].astype(np.int32))
    return cls(as_float(int(room[0])) if cls is float or cls is np.float64 else room[0])


def _write(value: Any, words: list[int]) -> None:
    if value is None:
        words.append(_NONE)
    elif isinstance(value, str):
        words.extend((_TEXT, len(value)))
        words.extend(int(code) for code in codes(value))
    elif isinstance(value, np.ndarray):
        words.extend((_FIELD if is_field(value) else _ARRAY, _TAGS[value.dtype.type]))
        _write(value.shape, words)
        _write(value.ravel().tolist(), words)
    elif isinstance(value, (list, tuple)):
        words.extend((_LIST if isinstance(value, list) else _TUPLE, len(value)))
        for item in value:
            _write(item, words)
    else:
        word = as_word(float(value)) if isinstance(value, float) else int(value)
        words.extend((_TAGS[type(value)], word))


def read(question: int) -> list[Any]:
    count = ctypes.c_int64.from_address(question).value
    return list(_read(iter((ctypes.c_int64 * count).from_address(question + 8)[:])))


def _read(words: Iterator[int]) -> Any:
    if (tag := next(words)) == _NONE:
        return None
    word = next(words)
    if tag == _TEXT:
        return "".join([chr(next(words)) for _ in range(word)])
    if tag in (_ARRAY, _FIELD):
        shape = _read(words)
        array = np.array(_read(words), NUMBERS[word]).reshape(shape)
        array.flags.writeable = False  # it is a copy, so a call that would change it must fail
        return Numbers.over(array) if tag == _FIELD else array
    if tag in (_LIST, _TUPLE):
        items = [_read(words) for _ in range(word)]
        return items if tag == _LIST else tuple(items)
    cls = NUMBERS[tag]
    return cls(np.int64(word).view(np.float64) if issubclass(cls, float) else word)


def write_result(result: Any, room: int) -> None:
    """Raises if it does not fit."""
    if type(result) is str:
        if len(result) > _LETTERS:
            raise OverflowError
        words = [len(result), *map(ord, result)]
    else:
        word = np.float64(result).view(np.int64) if isinstance(result, float) else np.int64(result)
        words = [int(word)]
    (ctypes.c_int64 * len(words)).from_address(room)[:] = [*words]
