"""NumPy arrays: making them, their shape, and indexing with numbers and slices."""

import operator
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from simkit.jit.compiler import heap, kinds, refusals, special_forms
from simkit.jit.compiler.ir_builder import IRBuilder
from simkit.jit.compiler.kinds import INT, NONE, Array, Constant, Kind, Number, Refusal, ValueRow
from simkit.jit.compiler.layout import BYTE, DATA, DOUBLE, OWNER, SHAPE, WORD, region, stored
from simkit.jit.compiler.plans import CallSite, Plan, PlanBuilder, Value, known, lowers
from simkit.jit.library import arrays as library
from simkit.jit.library import syntax
from simkit.jit.lowering import tuples
from simkit.jit.lowering.lists import as_row
from simkit.jit.lowering.numbers import convert, is_whole, narrowed, number
from simkit.jit.struct import as_member

_MAX_DIMENSIONS = 8
_IN_PLACE = {
    function: next(f for f, symbol in refusals.SYMBOLS.items() if symbol == text[:-1])
    for function, text in refusals.SYMBOLS.items()
    if function.__name__[0] == "i"
}


def as_array(kind: Kind) -> Array | None:
    is_constant = isinstance(kind, Constant) and isinstance(kind.value, np.ndarray)
    found = kinds.general(kind) if is_constant else kind
    return found if isinstance(found, Array) else None


def make_array(out: IRBuilder, kind: Array, owner: Any, data: Any, shape: Sequence[Any]) -> Any:
    strides = [WORD(kind.dtype.itemsize)]
    for extent in reversed(shape[1:]):
        strides.insert(0, out.b.mul(strides[0], extent))
    return out.group(kind, [owner, data, *shape, *strides])


def measures(out: IRBuilder, kind: Array, value: Any) -> tuple[list[Any], list[Any]]:
    """The shape and the strides."""
    if kind.packed:  # so that LLVM knows the strides
        shape = [out.b.extract_value(value, SHAPE + axis) for axis in range(kind.ndim)]
        value = make_array(out, kind, out.nothing, out.nothing, shape)
    words = [out.b.extract_value(value, SHAPE + axis) for axis in range(2 * kind.ndim)]
    return words[: kind.ndim], words[kind.ndim :]


@lowers(special_forms.new_array)
def _new(site: CallSite, shape: Kind, dtype: Kind) -> Plan:
    script = PlanBuilder(site, shape, dtype)
    if not isinstance(dtype, Constant) or not (is_whole(shape) or tuples.size(shape)):
        raise Refusal(
            "an array needs a fixed dtype, and an int or a tuple like (5, 8) as its shape"
        )
    extents = [script.args[0]] if is_whole(shape) else script.parts(script.args[0])
    kind = kinds.general(Constant(np.zeros([0] * len(extents), dtype.value)))
    if not isinstance(kind, Array):
        raise Refusal(f"arrays of {np.dtype(dtype.value)} do not compile; use int, float or bool")
    made = replace(kind, readonly=False)

    def emit(out: IRBuilder, *sizes: Any) -> Any:
        total = WORD(made.dtype.itemsize)
        for extent in sizes:
            is_odd = out.b.icmp_unsigned(">", out.b.or_(extent, total), WORD(1 << 31))
            out.fail(is_odd, None, "an array's size is negative or huge")
            total = out.b.mul(total, extent)
        return make_array(out, made, *heap.allocate_data(out, total), sizes)

    sizes = [script.call(operator.index, extent) for extent in extents]
    return script.done(script.apply(Plan(made, emit), *(script.cast(size, INT) for size in sizes)))


@lowers(special_forms.codes)
def _codes(site: CallSite, text: Kind) -> Plan:
    if not kinds.is_text(text):
        raise Refusal(f"{refusals.describe(text)} stands where text is needed; use str()")
    return Plan(kinds.CODES, lambda out, value: out.cast(value, text, kinds.TEXT), lent=True)


@lowers(special_forms.spell)
def _spell(site: CallSite, numbers: Array) -> Plan:
    return Plan(kinds.TEXT, lambda out, value: value, lent=True)


@lowers(special_forms.leaves)
def _leaves(site: CallSite, nest: Kind) -> Plan:
    found = _numbers(nest, 0)
    dtypes = [np.dtype(dtype) for dtype, _ in found if dtype] or [np.dtype(float)]
    whole = [dtype for dtype in dtypes if dtype.kind != "f"] or dtypes
    return known(
        (np.result_type(*whole), np.result_type(*dtypes), max(depth for _, depth in found))
    )


def _numbers(kind: Kind, depth: int) -> list[tuple[Any, int]]:
    if scalar := number(kind):
        return [(scalar.cls, depth)]
    if array := as_array(kind):
        return [(array.dtype.type, depth + array.ndim)]
    if kind is kinds.NEVER or kind == NONE and depth:
        return [(None, depth)]
    if isinstance(kind, kinds.OneOf):
        return [found for member in kind.members for found in _numbers(member, depth)]
    if isinstance(kind, kinds.Mask) or refusals.class_of(kind) is range:
        return [(int, depth + 1)]
    if (row := as_row(kind := kinds.general(kind))) and depth < _MAX_DIMENSIONS:
        return _numbers(row.cell[kinds.ITEM], depth + 1)
    if isinstance(kind, ValueRow) and kind.is_tuple:
        return _numbers(kinds.either(kind.items), depth + 1)
    raise Refusal(f"NumPy is given {refusals.describe(kind)} here; pass numbers, or lists of them")


@lowers(getattr)
def _attribute(site: CallSite, kind: Kind, name: Kind) -> Plan | None:
    if not ((array := as_array(kind)) and isinstance(name, Constant)):
        return None
    if name.value in ("dtype", "ndim"):
        return known(getattr(array, name.value))
    if name.value not in ("shape", "T"):
        return None
    turned = replace(array, packed=array.packed and array.ndim == 1, plain=False, members=None)
    result = ValueRow(tuple, (INT,) * array.ndim) if name.value == "shape" else turned

    def emit(out: IRBuilder, value: Any, _: Any) -> Any:
        shape, strides = measures(out, array, value := out.cast(value, kind, array))
        if result is not turned:
            return out.group(result, shape)
        start = [out.b.extract_value(value, OWNER), out.b.extract_value(value, DATA)]
        return out.group(result, [*start, *shape[::-1], *strides[::-1]])

    return Plan(result, emit, lent=True)


@lowers(len)
def _length(site: CallSite, kind: Kind) -> Plan | None:
    if not (array := as_array(kind)):
        return None
    return Plan(INT, lambda out, v: out.b.extract_value(out.cast(v, kind, array), SHAPE))


def _axes(script: PlanBuilder, array: Array) -> list[Value] | None:
    """For each axis that is indexed, an int, or a slice as (start, step, count)."""
    index = script.args[1]
    given = [index] if tuples.size(index.kind) is None else script.parts(index)
    is_slice = [refusals.class_of(each.kind) is slice for each in given]
    mask = None if array.plain else kinds.BOOL  # which it is to NumPy
    is_number = [
        all(is_whole(m) and number(m) != mask for m in kinds.members(each.kind)) for each in given
    ]
    if len(given) > array.ndim or not all(map(operator.or_, is_slice, is_number)):
        return None
    shape = script.parts(script.call(getattr, script.args[0], "shape")) if any(is_slice) else []
    return [
        script.cast(script.call(syntax.bounds, each, shape[axis]), ValueRow(tuple, (INT,) * 3))
        if is_slice[axis]
        else script.cast(script.call(int, each), INT)
        for axis, each in enumerate(given)
    ]


def _locate(out: IRBuilder, array: Array, value: Any, axes: Sequence[Any], site: CallSite) -> Any:
    """The data, shape and strides of what the axes pick out."""
    b, data = out.b, out.b.extract_value(value, DATA)
    shape, strides = measures(out, array, value)
    kept = []
    for axis, extent, stride in zip(axes, shape, strides, strict=False):
        if axis.type == WORD and not site.routine.source.checks_indices:
            start = axis
        elif axis.type == WORD:
            start = tuples.position(out, axis, extent, site.checks_indices)
        else:
            start, step, count = (b.extract_value(axis, part) for part in range(3))
            kept.append((count, b.mul(stride, step)))
        data = out.offset(BYTE, data, b.mul(start, stride))
    kept += zip(shape[len(axes) :], strides[len(axes) :], strict=True)
    return region(data), [extent for extent, _ in kept], [stride for _, stride in kept]


def _has_no_step(index: Kind) -> bool:
    """Whether the last part of an index is a slice such as `a:b`."""
    index = kinds.general(index)
    last = index.items[-1] if isinstance(index, ValueRow) and index.is_tuple else index
    return isinstance(last, ValueRow) and last.tag is slice and last.items[2] == NONE


@lowers(operator.getitem)
def _item(site: CallSite, kind: Kind, index: Kind) -> Plan | None:
    script = PlanBuilder(site, kind, index)
    if not (array := as_array(kind)) or (axes := _axes(script, array)) is None:
        return None
    picked = sum(axis.kind == INT for axis in axes)
    is_run = picked == len(axes) - 1 and _has_no_step(script.args[1].kind)
    is_packed = array.packed and (picked == len(axes) or is_run)
    view = replace(array, ndim=array.ndim - picked, packed=is_packed)

    def emit(out: IRBuilder, value: Any, *given: Any) -> Any:
        data, shape, strides = _locate(out, array, value, given, site)
        if view.ndim:
            return out.group(view, [out.b.extract_value(value, OWNER), data, *shape, *strides])
        item, b = out.load(stored(array.dtype), data), out.b
        if array.dtype.kind == "b":
            return b.icmp_unsigned("!=", item, BYTE(0))
        if array.dtype.kind == "f":
            return b.fpext(item, DOUBLE)
        item = (b.sext if array.dtype.kind == "i" else b.zext)(item, WORD)
        return narrowed(
            out, item, Number(array.dtype.type), site.checked and array.dtype == np.uint64
        )

    plan = Plan(view if view.ndim else array.item, emit, lent=True)
    found = script.apply(plan, script.cast(script.args[0], array), *axes)
    if array.members and not view.ndim:
        return script.finish(as_member, array.members.value, found)
    return script.done(found)


def writable(array: Array) -> None:
    if array.readonly:
        raise (
            Refusal("a view is read-only; change a copy", True)
            if array.plain
            else refusals.constant_changed(array)
        )


@lowers(operator.setitem)
def _set_item(site: CallSite, kind: Kind, index: Kind, item: Kind) -> Plan | None:
    script = PlanBuilder(site, kind, index, item)
    if not (array := as_array(kind)):
        return None
    writable(array)
    if (axes := _axes(script, array)) is None:
        return None
    if sum(axis.kind == INT for axis in axes) < array.ndim:
        return script.finish(
            library.assign, script.call(operator.getitem, *script.args[:2]), script.args[2]
        )
    if not (source := number(item)):
        return None

    def emit(out: IRBuilder, value: Any, new: Any, *given: Any) -> None:
        b, data = out.b, _locate(out, array, value, given, site)[0]
        cut = convert(out, new, item, Number(array.dtype.type), site.checked)
        if array.plain and source.letter == "f" and array.dtype.kind != "f":
            back = convert(out, cut, Number(array.dtype.type), kinds.FLOAT)
            is_cut = b.fcmp_unordered("!=", back, out.cast(new, item, source))
            out.fail(is_cut, None, "it stores a fraction in an array of whole numbers")
        fit = (
            b.zext if array.dtype.kind == "b" else b.fptrunc if array.dtype.kind == "f" else b.trunc
        )
        b.store(fit(cut, stored(array.dtype)), data)

    return script.done(script.apply(Plan(NONE, emit), script.args[0], script.args[2], *axes))


@lowers(*_IN_PLACE)
def _in_place(site: CallSite, kind: Kind, other: Kind, *, function: Any) -> Plan | None:
    if not (array := as_array(kind)):
        return None
    writable(array)
    script = PlanBuilder(site, kind, other)
    result = script.call(_IN_PLACE[function], *script.args)
    if isinstance(made := result.kind, Array) and not np.can_cast(
        made.dtype, array.dtype, "same_kind"
    ):
        raise Refusal(
            f"NumPy cannot put {made.dtype} into an array of {array.dtype}; make it of floats"
        )
    script.call(library.assign, script.args[0], result)
    return script.done(script.args[0])
