"""The compiled twins of `scratch`."""

from typing import Any

import numpy as np

from simkit.jit import scratch
from simkit.jit.compiler import heap
from simkit.jit.compiler.ir_builder import IRBuilder
from simkit.jit.compiler.kinds import INT, NONE, Array, Constant, Kind, Pointer
from simkit.jit.compiler.layout import DATA, OWNER, POINTER, WORD
from simkit.jit.compiler.plans import CallSite, Plan, known, lowers
from simkit.jit.lowering.arrays import make_array
from simkit.jit.lowering.numbers import word


@lowers(scratch.take)
def _take(site: CallSite, whole: Pointer, words: Kind) -> Plan:
    return Plan(INT, lambda out, _, count: heap.take_scratch(out, word(out, count, words)))


@lowers(scratch.mark)
def _mark(site: CallSite, whole: Pointer) -> Plan:
    return Plan(INT, lambda out, _: out.load(WORD, heap.context_word(out, heap.SCRATCH)))


@lowers(scratch.free)
def _free(site: CallSite, whole: Pointer, since: Kind) -> Plan:
    return Plan(NONE, lambda out, _, mark: heap.free_scratch(out, word(out, mark, since)))


@lowers(scratch.words_at)
def _words_at(site: CallSite, whole: Pointer, location: Kind, count: Kind) -> Plan:
    array = Array(np.dtype(np.int64), 1, plain=True)

    def emit(out: IRBuilder, struct: Any, at: Any, size: Any) -> Any:
        data = out.b.inttoptr(word(out, at, location), POINTER)
        owner = out.b.extract_value(struct, OWNER)
        return make_array(out, array, owner, data, [word(out, size, count)])

    return Plan(array, emit, lent=True)


@lowers(scratch.struct_at)
def _struct_at(site: CallSite, cls: Constant, whole: Pointer, location: Kind) -> Plan:
    def emit(out: IRBuilder, _: Any, struct: Any, at: Any) -> Any:
        data = out.b.inttoptr(word(out, at, location), POINTER)
        return out.hold(whole, out.b.insert_value(struct, data, DATA))

    return Plan(Pointer(cls.value), emit)


@lowers(scratch.is_compiled)
def _is_compiled(site: CallSite) -> Plan:
    return known(True)
