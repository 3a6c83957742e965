"""Compiles a function to a module with one C entry, `int64 simkit_entry(int64, int64)`."""

import itertools
import sys
from collections.abc import Iterator
from types import FunctionType
from typing import Any

import numpy as np
from llvmlite import ir

from simkit.jit import backend, library, lowering
from simkit.jit.compiler import calls, emit, heap, homes, kinds, layout, references, rows
from simkit.jit.compiler.inference import TypedFunction, TypedProgram
from simkit.jit.compiler.ir_builder import IRBuilder, IRModule
from simkit.jit.compiler.layout import NULL, POINTER, STATUS, WORD, llvm
from simkit.jit.failures import CompileError
from simkit.jit.fingerprints import CodeFingerprint
from simkit.jit.lowering.arrays import make_array
from simkit.jit.primitives import RAISED
from simkit.jit.style import CompileStyle

_FRAMES = 6000  # inference nests a dozen Python calls for each call in the code

library.load()
lowering.load()


def lower(
    function: FunctionType,
    packed: tuple[Any, ...] | None,
    fingerprint: CodeFingerprint,
    style: CompileStyle,
) -> IRModule:
    """Compile `function(a, b)`, or with `packed` a function whose arguments lie at `a`."""
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(max(limit, _FRAMES))
    try:
        program = TypedProgram(calls.resolve, fingerprint, style)
        args = (kinds.INT, kinds.INT) if packed is None else tuple(map(_kind, packed))
        homes.assign(root := program.settle(function, args))
        return _write(root, packed)
    except kinds.Refusal as refusal:
        raise CompileError(refusal.reason) from None
    finally:
        sys.setrecursionlimit(limit)
        kinds.forget()
        layout.forget()


def _kind(packed: Any) -> kinds.Kind:
    if isinstance(packed, tuple):
        return kinds.Array(np.dtype(packed[0]), packed[1], plain=True)
    return kinds.Pointer(packed) if isinstance(packed, type) else kinds.INT


def _write(root: TypedFunction, packed: tuple[Any, ...] | None) -> IRModule:
    functions: dict[TypedFunction, Any] = {}
    todo: list[TypedFunction] = []

    def function_of(routine: TypedFunction) -> Any:
        if routine not in functions:
            functions[routine] = emit.declare(unit, routine)
            todo.append(routine)
        return functions[routine]

    unit = IRModule(function_of, root.program.uses_numba)
    if "cyclic" not in root.memory.fields:  # so that LLVM sees that no argument has an owner
        function_of(root).attributes.add("alwaysinline")
    function_of(root)
    while todo:
        routine = todo.pop()
        emit.FunctionWriter(unit, routine, functions[routine]).write()
    _write_entry(unit, root, packed)
    unit.link_table.value_type = ir.ArrayType(WORD, len(unit.links))
    unit.link_table.initializer = layout.zero(unit.link_table.value_type)
    return unit


def _write_entry(unit: IRModule, root: TypedFunction, packed: tuple[Any, ...] | None) -> None:
    out = IRBuilder(unit, unit.declare(backend.ENTRY_NAME, WORD, WORD, WORD))
    b, args = out.b, out.function.args
    context = out.alloca(ir.ArrayType(WORD, unit.context_size))
    out.context, result = context, out.alloca(llvm(root.result))
    for index in unit.zeroed:
        b.store(WORD(0), heap.context_word(out, index))
    if packed is not None:
        args = list(_unpack(out, b.inttoptr(args[0], POINTER), packed))
    status = b.call(unit.function_of(root), [context, result, *args])
    for index, kind in unit.memos.values():
        out.drop(kind, out.load(POINTER, heap.context_word(out, index)))
    if unit.has_cycles:
        heap.sweep(out)
    if unit.has_scratch:
        heap.free_scratch(out, WORD(0))
    rows.free_spares(out)
    references.count_for_numba(out)
    out.leave(b.icmp_unsigned("!=", status, STATUS(0)), status)
    assert not isinstance(root.result, kinds.OneOf), "an entry must return a plain int, not an enum"
    b.ret(out.cast(b.load(result), root.result, kinds.INT))
    b.position_at_end(out.function.append_basic_block())
    out.finish(lambda status: b.add(b.lshr(b.zext(status, WORD), WORD(8)), WORD(RAISED)))


def _unpack(out: IRBuilder, block: Any, packed: tuple[Any, ...]) -> Iterator[Any]:
    """Read what `kernel.Kernel` wrote."""
    words = (out.load(WORD, out.offset(WORD, block, WORD(index))) for index in itertools.count())
    for each in packed:
        word, kind = next(words), _kind(each)
        if isinstance(kind, kinds.Array):
            shape = [next(words) for _ in range(kind.ndim)]
            for extent in shape:
                extent.set_metadata("range", out.within(range(1 << 48)))
            yield make_array(out, kind, NULL, out.b.inttoptr(word, POINTER), shape)
        elif isinstance(kind, kinds.Pointer):
            yield out.group(kind, [NULL, out.b.inttoptr(word, POINTER)])
        else:
            yield word if each is None else WORD(each)
