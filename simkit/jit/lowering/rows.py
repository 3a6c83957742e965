"""Sums of scaled rows, in registers. Nothing is fused or reordered, so every CPU agrees."""

from typing import Any

from llvmlite import ir

from simkit.jit import primitives
from simkit.jit.compiler.kinds import NONE, Array, Kind
from simkit.jit.compiler.layout import DATA, SHAPE, STATUS, WORD, region, stored, zero
from simkit.jit.compiler.out import Out
from simkit.jit.compiler.plans import Plan, Site, lowers
from simkit.jit.lowering.numbers import word
from simkit.jit.primitives import BLOCK


def _item(out: Out, kind: Array, array: Any, index: Any) -> Any:
    assert kind.packed
    return region(out.offset(stored(kind.dtype), out.b.extract_value(array, DATA), index))


def _block(out: Out, kind: Array, array: Any, index: Any) -> Any:
    block = out.load(ir.VectorType(stored(kind.dtype), BLOCK), _item(out, kind, array, index))
    block.align = kind.dtype.itemsize
    return block


def _scaled(out: Out, block: Any, factor: Any) -> Any:
    first = out.b.insert_element(zero(block.type), factor, STATUS(0))
    return out.b.fmul(block, out.b.shuffle_vector(first, first, zero(ir.VectorType(STATUS, BLOCK))))


def _blocks(out: Out, total: Any) -> Any:
    return out.count(WORD(0), out.b.udiv(out.b.extract_value(total, SHAPE), WORD(BLOCK)))


@lowers(primitives.add_rows)
def _add_rows(site: Site, to: Array, rows: Array, at: Array, by: Array, *span: Kind) -> Plan:
    def emit(out: Out, total: Any, matrix: Any, places: Any, factors: Any, *ends: Any) -> None:
        b, width = out.b, out.b.extract_value(total, SHAPE)
        with _blocks(out, total) as block:
            first = _block(out, to, total, column := b.mul(block, WORD(BLOCK)))
            b.store(first, running := out.alloca(first.type))
            with out.count(*(word(out, *end) for end in zip(ends, span, strict=True))) as index:
                place = b.sext(out.load(stored(at.dtype), _item(out, at, places, index)), WORD)
                row = _block(out, rows, matrix, b.add(b.mul(place, width), column))
                factor = out.load(stored(by.dtype), _item(out, by, factors, index))
                b.store(b.fadd(b.load(running), _scaled(out, row, factor)), running)
            b.store(b.load(running), _item(out, to, total, column)).align = to.dtype.itemsize

    return Plan(NONE, emit)


@lowers(primitives.add_to_rows)
def _add_to_rows(site: Site, source: Array, rows: Array, at: Array, by: Array, *span: Kind) -> Plan:
    def emit(out: Out, row: Any, matrix: Any, places: Any, factors: Any, *ends: Any) -> None:
        b, width = out.b, out.b.extract_value(row, SHAPE)
        with _blocks(out, row) as block:
            given = _block(out, source, row, column := b.mul(block, WORD(BLOCK)))
            with out.count(*(word(out, *end) for end in zip(ends, span, strict=True))) as index:
                place = b.sext(out.load(stored(at.dtype), _item(out, at, places, index)), WORD)
                start = b.add(b.mul(place, width), column)
                factor = out.load(stored(by.dtype), _item(out, by, factors, index))
                total = b.fadd(_block(out, rows, matrix, start), _scaled(out, given, factor))
                b.store(total, _item(out, rows, matrix, start)).align = rows.dtype.itemsize

    return Plan(NONE, emit)
