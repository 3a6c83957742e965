"""Python's own hashes of whole numbers and tuples, which decide the order of a set."""

import enum
from typing import Any

import numpy as np

from simkit.jit.compiler.special_forms import LeftToPython, defines, identity
from simkit.jit.handle import Handle
from simkit.jit.library.registry import stands_for
from simkit.jit.primitives import shift_right, times, wrap

_MODULUS = (1 << 61) - 1
_PRIME_1, _PRIME_2, _PRIME_5 = map(
    wrap, (11400714785074694791, 14029467366897019727, 2870177450012600261)
)
_WHOLE = (int, np.integer, np.bool_)


def hash_of(key: Any) -> int:
    """Equal for equal keys, and Python's if `is_exact`."""
    if isinstance(key, (*_WHOLE, float, np.floating)):
        if not isinstance(key, _WHOLE) and key != key:
            raise LeftToPython("it uses NaN as a key")
        if not isinstance(key, _WHOLE) and not is_exact(key):
            return int(min(abs(float(key)), 1e9) * 1e6)
        value = int(key) % _MODULUS if key >= 0 else -(-int(key) % _MODULUS)
        return -2 if value == -1 else value
    if isinstance(key, tuple):
        mixed = _PRIME_5
        for item in key:
            mixed = times(hash_of(item), _PRIME_2, mixed)
            mixed = times(times(mixed, 1 << 31, shift_right(mixed, 33)), _PRIME_1, 0)
        mixed = times(len(key) ^ _PRIME_5 ^ 3527539, 1, mixed)
        return 1546275796 if mixed == -1 else mixed
    if isinstance(key, str):
        return len(key) and 31 * ord(key[0]) + ord(key[-1])
    if isinstance(key, Handle):
        return hash_of(key._key_)
    if isinstance(key, frozenset):
        return len(key)
    if key is None or isinstance(key, enum.Enum) or callable(key):
        return 0
    return _of_instance(key)


def _of_instance(key: Any) -> Any:
    if isinstance(key, (list, dict, set, np.ndarray)) or type(key).__hash__ is None:
        raise LeftToPython("it uses a key that cannot be hashed")
    if defines(key, "__eq__"):
        return 0  # a hash of the user's may take in text, which Python hashes at random
    return identity(key) >> 4


def is_exact(key: Any) -> bool:
    if isinstance(key, tuple):
        return all(is_exact(item) for item in key)
    if isinstance(key, (float, np.floating)):
        return bool(abs(float(key)) < 2.0**62 and key == int(key))
    return isinstance(key, _WHOLE)


@stands_for(hash)
def _hash(key: Any) -> int:
    if not is_exact(key):
        raise LeftToPython("hash() is given more than whole numbers and tuples of them")
    return hash_of(key)
