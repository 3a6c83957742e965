"""Strings, as arrays of their characters' numbers."""

import operator
from typing import Any

import numpy as np

from simkit.jit.compiler.special_forms import LeftToPython, attempt, codes, spell, text_by_python
from simkit.jit.library.registry import methods_of, stands_for

_ZERO, _MINUS, _CASE = ord("0"), ord("-"), ord("a") - ord("A")


def _made(numbers: Any) -> Any:
    return spell(np.array(list(numbers), np.int32))


def _ascii(text: Any) -> Any:
    if any(code > 127 for code in codes(text)):
        raise LeftToPython("it asks about the letters of text that is not ASCII")
    return codes(text)


def _is_space(code: int) -> bool:
    return code == 32 or 9 <= code <= 13 or 28 <= code <= 31


def _order(a: Any, b: Any) -> int:
    """Negative if `a` comes first, and zero if they are equal."""
    for x, y in zip(codes(a), codes(b), strict=False):
        if x != y:
            return int(x - y)
    return len(a) - len(b)


def _comparison(test: Any) -> Any:
    return lambda a, b: test(_order(a, b), 0) if isinstance(b, str) else NotImplemented


def concatenate(parts: Any) -> Any:
    return "".join(parts)


@stands_for(str)
def _text(value: Any) -> Any:
    if type(value) is str:
        return value
    if type(value) is not int and not isinstance(value, np.integer):
        return attempt(text_by_python, str, value)
    rest = abs(int(value))
    digits: list[int] = []
    while rest or not digits:
        rest, digit = divmod(rest, 10)
        digits.append(_ZERO + digit)
    return _made(reversed([*digits, _MINUS] if value < 0 else digits))


@stands_for(bin)
def _binary(value: Any) -> Any:
    size = abs(operator.index(value))
    places = range(max(size.bit_length(), 1) - 1, -1, -1)
    start = [_MINUS, _ZERO, ord("b")] if value < 0 else [_ZERO, ord("b")]
    return _made(start + [_ZERO + (size >> place & 1) for place in places])


@stands_for(format)
def _format(value: Any, layout: str = "") -> str:
    return str(value) if layout == "" else attempt(text_by_python, format, value, layout)


stands_for(repr)(lambda value: attempt(text_by_python, repr, value))
stands_for(ascii)(lambda value: attempt(text_by_python, ascii, value))


@stands_for(ord)
def _code(letter: Any) -> Any:
    if len(letter) != 1:
        raise TypeError
    return codes(letter)[0]


@stands_for(chr)
def _letter(code: Any) -> Any:
    if not 0 <= operator.index(code) <= 0x10FFFF:
        raise ValueError
    return _made((code,))


@methods_of(str)
class Text:
    __lt__, __le__ = _comparison(operator.lt), _comparison(operator.le)
    __gt__, __ge__ = _comparison(operator.gt), _comparison(operator.ge)

    def __eq__(self, other: Any) -> Any:
        if not isinstance(other, str):
            return NotImplemented
        return len(self) == len(other) and _order(self, other) == 0

    def __len__(self) -> int:
        return len(codes(self))

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return _made(codes(self)[index])
        place = range(len(self))[index]
        return spell(codes(self)[place : place + 1])

    def __reversed__(self) -> Any:
        return iter(self[::-1])

    def __add__(self, other: Any) -> Any:
        return _made([*codes(self), *codes(other)]) if isinstance(other, str) else NotImplemented

    def __mul__(self, times: Any) -> Any:
        return _made(list(codes(self)) * operator.index(times))

    __rmul__ = __mul__

    def __mod__(self, values: Any) -> Any:
        return text_by_python(operator.mod, self, values)

    def __contains__(self, part: Any) -> bool:
        return self.find(part) >= 0

    def __int__(self) -> int:
        value = 0 if self else -1
        for code in codes(self):
            value = 10 * value + code - _ZERO if value >= 0 and 0 <= code - _ZERO <= 9 else -1
        if value < 0:
            raise LeftToPython("int() is given text that is more than digits")
        return value

    def _has_at(self, part: Any, place: int) -> bool:
        return place >= 0 and bool(spell(codes(self)[place : place + len(part)]) == part)

    def _find_from(self, part: Any, start: int) -> int:
        return next((at for at in range(start, len(self) + 1) if self._has_at(part, at)), -1)

    def find(self, part: Any) -> int:
        return self._find_from(part, 0)

    def index(self, part: Any) -> int:
        if part not in self:
            raise ValueError
        return self.find(part)

    def count(self, part: Any) -> int:
        if len(part) == 1:
            return sum(1 for code in codes(self) if code == ord(part))
        return len(self.split(part)) - 1 if part else len(self) + 1

    def startswith(self, start: Any) -> bool:
        starts = start if isinstance(start, tuple) else (start,)
        return any(self._has_at(each, 0) for each in starts)

    def endswith(self, end: Any) -> bool:
        ends = end if isinstance(end, tuple) else (end,)
        return any(self._has_at(each, len(self) - len(each)) for each in ends)

    def split(self, sep: Any = None) -> Any:
        if sep is None:
            spaced = _made(32 if _is_space(code) else code for code in _ascii(self))
            return [word for word in spaced.split(" ") if word]
        if not sep:
            raise ValueError
        parts, start = [], 0
        while (place := self._find_from(sep, start)) >= 0:
            parts.append(self[start:place])
            start = place + len(sep)
        return [*parts, self[start:]]

    def join(self, parts: Any) -> Any:
        numbers: list[int] = []
        for index, part in enumerate(list(parts)):
            numbers += codes(self)[: len(self) if index else 0].tolist() + codes(part).tolist()
        return _made(numbers)

    def replace(self, old: Any, new: Any) -> Any:
        if not old:
            raise LeftToPython("it replaces empty text")
        return new.join(self.split(old))

    def _kept(self, chars: Any) -> Any:
        if chars is None:
            return [place for place, code in enumerate(_ascii(self)) if not _is_space(code)]
        return [place for place, code in enumerate(codes(self)) if code not in codes(chars)]

    def lstrip(self, chars: Any = None) -> Any:
        kept = self._kept(chars)
        return self[kept[0] if kept else len(self) :]

    def rstrip(self, chars: Any = None) -> Any:
        kept = self._kept(chars)
        return self[: kept[-1] + 1 if kept else 0]

    def strip(self, chars: Any = None) -> Any:
        return self.lstrip(chars).rstrip(chars)

    def zfill(self: Any, width: int) -> Any:
        signs = int(self.startswith(("+", "-")))
        return self[:signs] + "0" * (width - len(self)) + self[signs:]

    def isalpha(self) -> bool:
        return len(self) > 0 and all(ord("a") <= code <= ord("z") for code in codes(self.lower()))

    def lower(self) -> Any:
        return _made(code + _CASE * (ord("A") <= code <= ord("Z")) for code in _ascii(self))

    def upper(self) -> Any:
        return _made(code - _CASE * (ord("a") <= code <= ord("z")) for code in _ascii(self))

    def isdigit(self) -> bool:
        return len(self) > 0 and all(0 <= code - _ZERO <= 9 for code in _ascii(self))
