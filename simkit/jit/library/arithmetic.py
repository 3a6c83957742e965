"""Functions of numbers, and `math`."""

import math
import operator
import statistics
from typing import Any

import numpy as np

from simkit.jit.compiler import special_forms
from simkit.jit.compiler.special_forms import LeftToPython, inexact, noise, round_down, round_even
from simkit.jit.library.registry import methods_of, stands_for
from simkit.jit.primitives import popcount, times, width


def whole_power(base: Any, exponent: Any) -> int:
    factor, rest, result = int(base), int(exponent), 1
    if rest < 0:
        raise LeftToPython("NumPy's integers take no negative power; use floats")
    while rest:
        if rest & 1:
            result *= factor
        rest >>= 1
        if rest:
            factor *= factor
    return result


def any_power(base: int, exponent: int) -> float:
    return math.pow(base, exponent) if exponent < 0 else whole_power(base, exponent)


def float_divmod(x: Any, y: Any) -> tuple[Any, Any]:
    cls = type(x)
    if y == 0:
        raise ZeroDivisionError if cls is float else LeftToPython("it divides by zero")
    rest = cls(math.fmod(x, y))
    quotient = (x - rest) / y
    if rest == 0:
        rest = cls(math.copysign(0.0, y))
    elif (y < 0) != (rest < 0):
        rest, quotient = rest + y, quotient - 1
    if quotient == 0:
        return cls(math.copysign(0.0, x / y)), rest
    whole = cls(round_down(quotient))
    return (whole + 1 if quotient - whole > 0.5 else whole), rest


def shaken(value: Any) -> Any:
    """For the audit: a float, or those of an array, with random last bits."""
    if not isinstance(value, np.ndarray):
        return type(value)(value * (1 + (1e-5 if type(value) is np.float32 else 1e-13) * noise()))
    twin = value.copy()
    for index in range(len(twin)):
        twin[index] = shaken(twin[index])
    return twin


def _is_whole(value: Any) -> bool:
    return isinstance(value, (int, np.integer))


@stands_for(divmod)
def _divmod(x: Any, y: Any) -> Any:
    if type(x) is int and type(y) is int:  # the product may wrap, but the remainder always fits
        return (quotient := x // y), times(quotient, times(y, -1, 0), x)
    return x // y, x % y


@stands_for(pow)
def _modular_power(base: Any, exponent: Any, modulus: Any = None) -> Any:
    if modulus is None:
        return NotImplemented
    if exponent < 0 or modulus == 0:
        raise LeftToPython("pow() is asked for an inverse")
    result, base = 1 % modulus, operator.index(base) % modulus
    while exponent:
        result = result * base % modulus if exponent & 1 else result
        base, exponent = base * base % modulus, exponent >> 1
    return result


@stands_for(round)
def _round(number: Any, ndigits: Any = None) -> Any:
    if ndigits is None:
        return int(number) if _is_whole(number) else int(round_even(number))
    if not 0 <= ndigits <= 18:
        raise LeftToPython("round() is given a negative or huge number of digits")
    if _is_whole(number):
        return +number
    scale = type(number)(10**ndigits)
    scaled = number * scale
    if not math.isfinite(number):
        return number
    if abs(scaled) >= 2.0**52:
        raise LeftToPython("round() is given more digits than a float has")
    nearest = round_even(scaled)
    if type(number) is float and abs(scaled - nearest) == 0.5:  # only the product may be a tie
        lost = special_forms.multiply_add(number, scale, -scaled)
        nearest = math.copysign(scaled + math.copysign(0.5, lost), scaled) if lost else nearest
    return type(number)(nearest) / scale


@methods_of(int)
class Int:
    def bit_length(self: Any) -> int:
        return width(abs(self))

    def bit_count(self: Any) -> int:
        return popcount(abs(self))


@methods_of(float)
class Float:
    def is_integer(self: Any) -> bool:
        return bool(math.isfinite(self) and round_down(self) == self)


@methods_of(np.generic)
class Scalar:
    def item(self: Any) -> Any:
        if isinstance(self, np.floating):
            return float(self)
        return int(self) if _is_whole(self) else bool(self)


@stands_for(math.floor)
def _floor(x: Any) -> int:
    return int(x) if _is_whole(x) else int(round_down(x))


@stands_for(math.ceil)
def _ceil(x: Any) -> int:
    return int(x) if _is_whole(x) else -int(round_down(-x))


@stands_for(math.trunc)
def _trunc(x: Any) -> int:
    return int(x + 0)


@stands_for(math.isnan)
def _isnan(x: Any) -> bool:
    return bool(x != x)


@stands_for(math.isinf)
def _isinf(x: Any) -> bool:
    return math.fabs(x) == math.inf


@stands_for(math.isfinite)
def _isfinite(x: Any) -> bool:
    return math.fabs(x) < math.inf


@stands_for(math.isclose)
def _isclose(a: Any, b: Any, *, rel_tol: float = 1e-9, abs_tol: float = 0.0) -> bool:
    x, y = float(a), float(b)
    if x == y or math.isinf(x) or math.isinf(y):
        return x == y
    return bool(abs(x - y) <= max(rel_tol * max(abs(x), abs(y)), abs_tol))


@stands_for(math.log)
def _log(x: Any, base: Any = None) -> Any:
    return NotImplemented if base is None else math.log(x) / math.log(base)


@stands_for(math.hypot)
def _hypot(*sides: Any) -> Any:
    return inexact(math.sqrt(sum(float(side) * side for side in sides)))


@stands_for(math.radians)
def _radians(x: float) -> float:
    return float(x) * (math.pi / 180)


@stands_for(math.degrees)
def _degrees(x: float) -> float:
    return float(x) * (180 / math.pi)


def _count(value: Any) -> int:
    if operator.index(value) < 0:
        raise ValueError
    return int(value)


@stands_for(math.comb)
def _comb(n: int, k: int) -> int:
    n, k, ways = _count(n), _count(k), 1
    for index in range(1, min(k, n - k) + 1):
        ways = ways * (n + 1 - index) // index
    return ways if k <= n else 0


@stands_for(math.perm, math.factorial)
def _perm(n: int, k: Any = None) -> int:
    n, k = _count(n), _count(n if k is None else k)
    return math.prod(range(n - k + 1, n + 1)) if k <= n else 0


@stands_for(math.gcd)
def _gcd(*numbers: int) -> int:
    common = 0
    for number in numbers:
        rest = abs(operator.index(number))
        while rest:
            common, rest = rest, common % rest
    return common


@stands_for(math.lcm)
def _lcm(*numbers: int) -> int:
    common = 1
    for number in numbers:
        common = common and common // math.gcd(common, number) * abs(int(number))
    return common


@stands_for(math.isqrt)
def _isqrt(n: int) -> int:
    root = int(math.sqrt(_count(n)))
    return root - 1 if root * root > n else root


@stands_for(math.prod)
def _prod(items: Any, *, start: Any = 1) -> Any:
    for item in items:
        start = start * item
    return start


@stands_for(math.fsum)
def _fsum(items: Any) -> Any:
    total = lost = 0.0
    for item in items:
        total, lost = compensated(total, lost, float(item))
    return inexact(total + lost if math.isfinite(lost) else total)


def compensated(total: float, lost: float, item: float) -> tuple[float, float]:
    """One step of Neumaier's sum."""
    new = total + item
    return new, lost + (total - new + item if abs(total) >= abs(item) else item - new + total)


def _data(items: Any, fewest: int = 1) -> list[Any]:
    data = list(items)
    if len(data) < fewest:
        raise LeftToPython("`statistics` is given too few numbers")
    return data


@stands_for(statistics.mean)
def _mean(items: Any) -> Any:
    data = _data(items)
    if any(isinstance(item, np.integer) for item in data):
        raise LeftToPython("statistics.mean cuts NumPy's integers off; use np.mean")
    if not all(isinstance(item, int) for item in data):
        return float(data[0]) if min(data) == max(data) else statistics.fmean(data)
    total = sum(int(item) for item in data)
    return total / len(data) if total % len(data) else total // len(data)


@stands_for(statistics.fmean)
def _float_mean(items: Any) -> Any:
    data = _data(items)
    return inexact(math.fsum(data) / len(data))


@stands_for(statistics.median)
def _median(items: Any) -> Any:
    data = sorted(_data(items))
    half = len(data) // 2
    return data[half] if len(data) % 2 else (data[half - 1] + data[half]) / 2


@stands_for(statistics.median_low)
def _median_low(items: Any) -> Any:
    data = sorted(_data(items))
    return data[(len(data) - 1) // 2]


@stands_for(statistics.median_high)
def _median_high(items: Any) -> Any:
    data = sorted(_data(items))
    return data[len(data) // 2]


def _variance(items: Any, spent: int) -> Any:
    data = _data(items, 1 + spent)
    if all(type(item) is int for item in data):  # Python works in fractions, which are exact
        whole = [int(item) for item in data]
        above = len(whole) * sum(x * x for x in whole) - sum(whole) ** 2
        below = len(whole) * (len(whole) - spent)
        return above / below if above % below else above // below
    mean = statistics.mean(data)
    return inexact(math.fsum((x - mean) * (x - mean) for x in data) / (len(data) - spent))


stands_for(statistics.pvariance)(lambda items: _variance(items, 0))
stands_for(statistics.variance)(lambda items: _variance(items, 1))
stands_for(statistics.pstdev)(lambda items: inexact(math.sqrt(_variance(items, 0))))
stands_for(statistics.stdev)(lambda items: inexact(math.sqrt(_variance(items, 1))))
