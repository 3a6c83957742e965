"""Has `np.empty` give zeros in plain Python, as it does in machine code.

NumPy lets each context choose its allocator (NEP 49), so no other thread sees a change.
"""

import contextlib
import ctypes
from collections.abc import Iterator
from functools import cache, partial
from typing import Any

from numpy._core import multiarray

from simkit.jit.fingerprints import CodeFingerprint

_SET_HANDLER, _DEFAULT_HANDLER = 304, 306  # places in NumPy's C API, which never move
_NAME = b"mem_handler"
_ADDRESS, _SIZE, _OBJECT = ctypes.c_void_p, ctypes.c_size_t, ctypes.py_object


class _Handler(ctypes.Structure):
    _fields_ = [
        ("name", ctypes.c_char * 127),
        ("version", ctypes.c_uint8),
        *((name, _ADDRESS) for name in ("context", "malloc", "calloc", "realloc", "free")),
    ]


def is_needed(fingerprint: CodeFingerprint | None) -> bool:
    return bool(fingerprint and fingerprint.libraries & {"numpy.empty", "numpy.empty_like"})


@contextlib.contextmanager
def zeroed() -> Iterator[None]:
    set_handler, handler = _allocator()
    before = set_handler(handler)
    try:
        yield
    finally:
        set_handler(before)


@cache
def _allocator() -> tuple[Any, Any]:
    """NumPy's own, except that `malloc(1, size)` is `calloc(1, size)`."""
    opened = _python("PyCapsule_GetPointer", _ADDRESS, _OBJECT, ctypes.c_char_p)
    api = ctypes.cast(opened(vars(multiarray)["_ARRAY_API"], None), ctypes.POINTER(_ADDRESS))
    usual = _OBJECT.from_address(api[_DEFAULT_HANDLER]).value
    ours = _Handler.from_buffer_copy(_Handler.from_address(opened(usual, _NAME)))
    calloc = ctypes.PYFUNCTYPE(_ADDRESS, _ADDRESS, _SIZE, _SIZE)(ours.calloc)
    malloc = ctypes.CFUNCTYPE(_ADDRESS, _SIZE, _SIZE)(partial(calloc, None))
    ours.context, ours.malloc = 1, ctypes.cast(malloc, _ADDRESS)
    _python("Py_IncRef", None, _OBJECT)((ours, malloc, _NAME))  # arrays may outlive this module
    wrapped = _python("PyCapsule_New", _OBJECT, _ADDRESS, ctypes.c_char_p, _ADDRESS)
    set_handler = ctypes.PYFUNCTYPE(_OBJECT, _OBJECT)(api[_SET_HANDLER])
    return set_handler, wrapped(ctypes.addressof(ours), _NAME, None)


def _python(name: str, result: Any, *args: Any) -> Any:
    return ctypes.PYFUNCTYPE(result, *args)((name, ctypes.pythonapi))
