"""Passes values to functions that numba compiled, and takes their results back."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from llvmlite import ir
from numba import from_dtype, types

from simkit.jit import backend
from simkit.jit.compiler import kinds
from simkit.jit.compiler.ir_builder import IRBuilder
from simkit.jit.compiler.layout import DATA, DOUBLE, OWNER, WORD, stored
from simkit.jit.compiler.plans import CallSite, Plan
from simkit.jit.lowering.arrays import measures
from simkit.jit.lowering.numbers import narrowed
from simkit.jit.njit_links import NjitLink
from simkit.jit.rng import RNG, Rng

_NUMBERS = (types.Integer, types.Float, types.Boolean)


def numba_type(kind: kinds.Kind) -> Any:
    """None if numba has none for it."""
    if isinstance(kind, kinds.Array):
        layout = "C" if kind.packed else "A"
        return types.Array(from_dtype(kind.dtype), kind.ndim, layout, readonly=kind.readonly)
    if isinstance(kind, kinds.Number):
        return from_dtype(np.dtype(kind.cls))
    return RNG if isinstance(kind, kinds.Pointer) and issubclass(kind.cls, Rng) else None


def result_kind(theirs: Any, boxed: bool) -> kinds.Kind | None:
    """With `boxed`, numbers are Python's, as when Python calls numba; otherwise NumPy's."""
    theirs = types.unliteral(theirs)
    if isinstance(theirs, types.Array):
        if theirs.ndim and isinstance(theirs.dtype, _NUMBERS):
            dtype = np.dtype(str(theirs.dtype))
            return kinds.Array(dtype, theirs.ndim, not theirs.mutable, packed=theirs.layout == "C")
    elif isinstance(theirs, _NUMBERS):
        cls = np.dtype(str(theirs)).type
        return kinds.Number(type(cls(0).item()) if boxed else cls)
    elif isinstance(theirs, types.BaseTuple):
        items = tuple(kind for item in theirs if (kind := result_kind(item, boxed)))
        tag = getattr(theirs, "instance_class", tuple)
        return kinds.ValueRow(tag, items) if len(items) == len(theirs) else None
    elif isinstance(theirs, types.Optional):
        return (inner := result_kind(theirs.type, boxed)) and kinds.join(inner, kinds.NONE)
    return kinds.NONE if theirs == types.none else None


def plan(
    site: CallSite,
    callee: backend.Compiled,
    args: Sequence[kinds.Kind],
    result: kinds.Kind,
    reason: str,
    link: NjitLink | None = None,
) -> Plan:
    """If the callee raises, plain Python meets the error again. `link` is for a user's."""
    site.routine.program.uses_numba |= link is not None or callee.allocates

    def emit(out: IRBuilder, *values: Any) -> Any:
        given = [_to_numba(out, *each) for each in zip(args, values, strict=True)]
        if link is None:
            out.unit.callees[callee] = None
        has_raised, value = callee.call(out.b, given, link and out.linked(link))
        out.fail(has_raised, None, reason)
        return _from_numba(out, result, callee.returns, value)

    return Plan(result, emit)


def _to_numba(out: IRBuilder, kind: Any, value: Any) -> Any:
    b = out.b
    if isinstance(kind, kinds.Number):
        fit = b.fptrunc if kind.letter == "f" else b.trunc
        return value if kind.letter == "b" else fit(value, stored(np.dtype(kind.cls)))
    owner, data = b.extract_value(value, OWNER), b.extract_value(value, DATA)
    if isinstance(kind, kinds.Array):
        return backend.pack_array(b, numba_type(kind), owner, data, *measures(out, kind, value))
    state = backend.pack_array(b, RNG.state, owner, data, [WORD(1)], [WORD(8)])
    return b.insert_value(ir.LiteralStructType([state.type])(ir.Undefined), state, 0)


def _from_numba(out: IRBuilder, kind: kinds.Kind, theirs: Any, value: Any) -> Any:
    b, theirs = out.b, types.unliteral(theirs)
    if isinstance(theirs, types.Optional):
        inner = kinds.without(kind, kinds.NONE)
        return out.choose(
            b.extract_value(value, 1),
            lambda: out.cast(
                _from_numba(out, inner, theirs.type, b.extract_value(value, 0)), inner, kind
            ),
            lambda: out.cast(out.nothing, kinds.NONE, kind),
            kind,
        )
    if isinstance(kind, kinds.Number):
        if kind.letter != "i":
            return value if kind.letter == "b" else b.fpext(value, DOUBLE)
        word = (b.sext if theirs.signed else b.zext)(value, WORD)
        return narrowed(out, word, kinds.Number(np.uint64), theirs == types.uint64)
    if isinstance(kind, kinds.Array):
        return out.group(kind, backend.unpack_array(b, theirs, value))
    if isinstance(kind, kinds.ValueRow):
        parts = enumerate(zip(kind.items, theirs, strict=True))
        return out.group(
            kind, [_from_numba(out, *part, b.extract_value(value, i)) for i, part in parts]
        )
    return out.nothing
