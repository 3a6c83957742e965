"""Has numba compile one line, and calls the result. Nothing else imports numba's compiler."""

import contextlib
import functools
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numba
import numpy as np
from numba import types
from numba.core import cgutils
from numba.np import numpy_support
from numba.np.arrayobj import populate_array

from simkit.jit.compiler.kinds import NONE, Array, Group, Kind, Known, Number
from simkit.jit.compiler.layout import DATA, DOUBLE, OWNER, WORD, stored
from simkit.jit.compiler.out import Out
from simkit.jit.lowering.arrays import measures
from simkit.jit.lowering.numbers import narrowed


@dataclass(frozen=True)
class Built:
    compiled: Any
    args: tuple[Kind, ...]
    result: Kind

    def emit(self, result: Kind, reason: str, out: Out, *values: Any) -> Any:
        context, signature = self.compiled.target_context, self.compiled.signature
        function = context.declare_function(out.unit.module, self.compiled.fndesc)
        out.unit.foreign[function.name] = self.compiled.library.get_llvm_str()
        given = [_to_numba(out, context, *each) for each in zip(self.args, values, strict=True)]
        status, value = context.call_conv.call_function(
            out.b, function, signature.return_type, signature.args, given
        )
        out.fail(status.is_error, None, reason)
        return _from_numba(out, context, result, signature.return_type, value)


def build(
    line: str, constants: tuple[tuple[str, Any], ...], args: tuple[Kind, ...]
) -> Built | None:
    return _build(line, tuple((name, Known(value)) for name, value in constants), args)


@functools.cache
def _build(
    line: str, constants: tuple[tuple[str, Known], ...], args: tuple[Kind, ...]
) -> Built | None:
    names = {name: known.value for name, known in constants} | {"__name__": __name__}
    function = eval(f"lambda {', '.join(f'x{index}' for index in range(len(args)))}: {line}", names)
    lean = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    try:
        with _fixed_settings():
            dispatcher = numba.njit([tuple(map(_numba_type, args))], **lean)(function)
    except Exception:  # numba has no common base class for what it rejects
        return None
    (compiled,) = dispatcher.overloads.values()
    result, code = _kind(compiled.signature.return_type), compiled.library.get_llvm_str()
    is_tied = (
        compiled.library.has_dynamic_globals or "missing Environment" in code
    )  # to this process
    return None if is_tied or result is None else Built(compiled, args, result)


@contextlib.contextmanager
def _fixed_settings() -> Iterator[None]:
    """What is cached must not depend on numba's environment variables."""
    numba.config.reload_config()
    before = numba.config.BOUNDSCHECK, numba.config.DISABLE_JIT
    numba.config.BOUNDSCHECK, numba.config.DISABLE_JIT = 1, 0
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        numba.config.BOUNDSCHECK, numba.config.DISABLE_JIT = before


def _numba_type(kind: Kind) -> Any:
    if isinstance(kind, Array):
        dtype = numpy_support.from_dtype(kind.dtype)
        return types.Array(dtype, kind.ndim, "C" if kind.packed else "A", readonly=kind.readonly)
    assert isinstance(kind, Number)
    return numpy_support.from_dtype(np.dtype(kind.cls))


def _kind(theirs: Any) -> Kind | None:
    theirs = types.unliteral(theirs)
    if isinstance(theirs, types.Array):
        if theirs.ndim and isinstance(theirs.dtype, (types.Integer, types.Float, types.Boolean)):
            dtype = numpy_support.as_dtype(theirs.dtype)
            return Array(dtype, theirs.ndim, not theirs.mutable, packed=theirs.layout == "C")
    elif isinstance(theirs, (types.Integer, types.Float, types.Boolean)):
        return Number(numpy_support.as_dtype(theirs).type)
    elif isinstance(theirs, types.BaseTuple):
        items = tuple(kind for item in theirs if (kind := _kind(item)))
        return Group(tuple, items) if len(items) == len(theirs) else None
    return NONE if theirs == types.none else None


def _to_numba(out: Out, context: Any, kind: Any, value: Any) -> Any:
    b = out.b
    if isinstance(kind, Number):
        fit = b.fptrunc if kind.letter == "f" else b.trunc
        return value if kind.letter == "b" else fit(value, stored(np.dtype(kind.cls)))
    array = context.make_array(_numba_type(kind))(context, b)
    data = b.bitcast(b.extract_value(value, DATA), array.data.type)
    owner = b.bitcast(b.extract_value(value, OWNER), array.meminfo.type)
    populate_array(array, data, *measures(out, kind, value), WORD(kind.dtype.itemsize), owner)
    return array._getvalue()


def _from_numba(out: Out, context: Any, kind: Kind, theirs: Any, value: Any) -> Any:
    b = out.b
    if isinstance(kind, Number):
        if kind.letter != "i":
            return value if kind.letter == "b" else b.fpext(value, DOUBLE)
        return narrowed(out, (b.sext if theirs.signed else b.zext)(value, WORD), kind, True)
    if isinstance(kind, Array):
        array = context.make_array(theirs)(context, b, value)
        sizes = *cgutils.unpack_tuple(b, array.shape), *cgutils.unpack_tuple(b, array.strides)
        return out.group(kind, [array.meminfo, array.data, *sizes])
    if isinstance(kind, Group):
        parts = zip(kind.items, theirs, cgutils.unpack_tuple(b, value, len(theirs)), strict=True)
        return out.group(kind, [_from_numba(out, context, *part) for part in parts])
    return out.nothing
