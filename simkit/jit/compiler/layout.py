"""How each kind lies in memory, and how constants are laid out in the same way.

    list       count of references | length | room | items | block grown into | `bits` | first items
    instance   count of references | link and function for `sweep` | (is set, value) for each field
    iterator   count of references | destroy | advance | cursor
    array, str owner | data | shape | strides
    struct     owner | data
    either     which member | a place for each, shared by members that are alike

All zeros is a valid value of every kind, and one that holds no references.
"""

import functools
from collections.abc import Iterator
from typing import Any

import numpy as np
from llvmlite import ir

from simkit.jit.compiler import kinds

BIT, BYTE, STATUS, WORD = (ir.IntType(bits) for bits in (1, 8, 32, 64))
DOUBLE, POINTER, EMPTY = ir.DoubleType(), ir.PointerType(), ir.LiteralStructType([])
NULL = ir.Constant(POINTER, None)

BIT_WORDS = 4
LENGTH, ROOM, ITEMS, GROWN, STRAY_BITS, FIRST_BITS = range(1, 7)
FIRST_ITEMS = FIRST_BITS + BIT_WORDS
LINK, CLEAR, FIELDS = range(1, 4)
DESTROY, ADVANCE, CURSOR = range(1, 4)
OWNER, DATA, SHAPE = range(3)
FIRST_ROOM = 12
FRAMED = "framed"
"""The field of a cell that says that its lists lie on the stack; see `homes`."""


def struct(*fields: Any) -> Any:
    return ir.LiteralStructType(fields)


def array(item: Any, count: int) -> Any:
    return ir.ArrayType(item, count)


def is_framed(kind: kinds.HeapObject) -> bool:
    return FRAMED in kind.cell.fields


def zero(llvm_type: Any) -> Any:
    return ir.Constant(llvm_type, None)


@functools.cache
def llvm(kind: kinds.Kind) -> Any:
    match kind:
        case kinds.Number():
            return {"b": BIT, "i": WORD, "f": DOUBLE}[kind.letter]
        case kinds.ValueRow():
            return struct(*map(llvm, kind.items))
        case kinds.OneOf():
            return struct(BYTE, *_places(kind)[0])
        case kinds.HeapObject():
            return POINTER
        case kinds.Mask():
            return WORD if kind.words == 1 else ir.ArrayType(WORD, kind.words)
        case kinds.Array():
            return struct(POINTER, POINTER, *[WORD] * 2 * kind.ndim)
        case kinds.Pointer():
            return struct(POINTER, POINTER)
    return llvm(kinds.CODES) if kind is kinds.TEXT else EMPTY


@functools.cache
def _places(kind: kinds.OneOf) -> tuple[list[Any], list[int]]:
    keys = [member if owners(member) else str(llvm(member)) for member in kind.members]
    types = {key: llvm(member) for key, member in zip(keys, kind.members, strict=True)}
    return list(types.values()), [1 + list(types).index(key) for key in keys]


def place(kind: kinds.OneOf, index: int) -> int:
    return _places(kind)[1][index]


def index_in(kind: kinds.OneOf, member: kinds.Kind) -> int | None:
    families = [kinds.family(each) for each in kind.members]
    is_text = kinds.is_text(member) and kinds.TEXT in families
    wanted = kinds.TEXT if is_text else kinds.family(kinds.general(member))
    return families.index(wanted) if wanted in families else None


@functools.cache
def owners(kind: kinds.Kind) -> list[tuple[kinds.HeapObject | None, tuple[int, ...]]]:
    """Where a value holds references: to a `HeapObject`, or to an array's or struct's memory."""
    match kind:
        case kinds.HeapObject():
            return [] if kind.frozen or is_framed(kind) else [(kind, ())]
        case kinds.Pointer() if kind.cls._is_lent_:
            return []
        case kinds.Array() | kinds.Pointer():
            return [(None, (OWNER,))]
        case kinds.ValueRow():
            parts = list(enumerate(kind.items))
        case kinds.OneOf():
            parts = [(place(kind, i), member) for i, member in enumerate(kind.members)]
        case _:
            return owners(kinds.CODES) if kind is kinds.TEXT else []
    return [(heap, (at, *path)) for at, part in parts for heap, path in owners(part)]


def forget() -> None:
    for function in (llvm, _places, owners):
        function.cache_clear()


def body(kind: kinds.HeapObject) -> Any:
    if kind.is_row:
        first_items = ir.ArrayType(llvm(kind.cell[kinds.ITEM]), FIRST_ROOM)
        return struct(WORD, WORD, WORD, POINTER, POINTER, WORD, *[WORD] * BIT_WORDS, first_items)
    if kind.cls is Iterator:
        return struct(WORD, POINTER, POINTER)
    fields = (struct(BIT, llvm(kind.cell[name])) for name in sorted(kind.cell.fields))
    return struct(WORD, POINTER, POINTER, *fields)


def stored(dtype: np.dtype) -> Any:
    """An array's item, as it lies in memory."""
    if dtype.kind == "f":
        return DOUBLE if dtype.itemsize == 8 else ir.FloatType()
    return ir.IntType(8 * dtype.itemsize)


class Constants:
    """The read-only data of a module."""

    def __init__(self, module: Any) -> None:
        self._module = module
        self._made: dict[Any, tuple[Any, Any]] = {}

    def value(self, kind: kinds.Kind, value: Any) -> Any:
        match kind:
            case kinds.Number():
                return llvm(kind)(float(value) if kind.letter == "f" else int(value))
            case kinds.ValueRow():
                return llvm(kind)(list(map(self.value, kind.items, kinds.fixed_items(value) or ())))
            case kinds.OneOf():
                index = index_in(kind, kinds.Constant(value))
                assert index is not None
                parts = [BYTE(index), *map(zero, llvm(kind).elements[1:])]
                parts[place(kind, index)] = self.value(kind.members[index], value)
                return llvm(kind)(parts)
            case kinds.HeapObject():
                return self._table(kind, value)
            case kinds.Array():
                array = np.ascontiguousarray(value)
                numbers = map(WORD, (*array.shape, *_strides(array)))
                return llvm(kind)([NULL, self._bytes(value, array.tobytes()), *numbers])
        if kind is kinds.TEXT:
            return self.value(kinds.CODES, np.array([*map(ord, value)], kinds.CODES.dtype))
        return zero(EMPTY)

    def variable(self, llvm_type: Any, value: Any = None) -> Any:
        variable = ir.GlobalVariable(self._module, llvm_type, self._module.get_unique_name("table"))
        variable.global_constant, variable.initializer, variable.align = True, value, 16
        return variable

    def _bytes(self, owner: Any, data: bytes) -> Any:
        if id(owner) not in self._made:
            content = ir.ArrayType(BYTE, len(data))(bytearray(data))
            self._made[id(owner)] = owner, self.variable(content.type, content)
        return self._made[id(owner)][1]

    def _table(self, kind: kinds.HeapObject, value: Any) -> Any:
        if id(value) not in self._made:
            layout = struct(*body(kind).elements[:GROWN]) if kind.is_row else body(kind)
            self._made[id(value)] = value, (variable := self.variable(layout))
            kinds.table(value)
            found = [(name, self.value(kind.cell[name], v)) for name, v in kinds.contents(value)]
            if kind.is_row:
                items = ir.ArrayType(llvm(kind.cell[kinds.ITEM]), len(found))([v for _, v in found])
                parts = [WORD(len(found)), WORD(len(found)), self.variable(items.type, items)]
            else:
                parts, given = [NULL, NULL], dict(found)
                for name, field in zip(
                    sorted(kind.cell.fields), layout.elements[FIELDS:], strict=True
                ):
                    parts.append(field([BIT(1), given[name]]) if name in given else zero(field))
            variable.initializer = layout([WORD(1), *parts])
        return self._made[id(value)][1]


def _strides(array: np.ndarray) -> list[int]:
    return [array.itemsize * int(np.prod(array.shape[axis + 1 :])) for axis in range(array.ndim)]


def region(place: Any, *names: str) -> Any:
    """Note what lies at a place, so that LLVM knows that no place of another name overlaps it.

    Further names are of parts of the first.
    """
    place.region = names or ("the numbers of an array or a struct",)
    return place
