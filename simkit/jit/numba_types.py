"""Teaches numba three types: a pointer to a `Struct`, a function, and the members of a mask."""

import operator
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils, imputils
from numba.core.errors import TypingError
from numba.core.ir import SetAttr
from numba.core.registry import CPUDispatcher
from numba.core.rewrites import Rewrite, register_rewrite
from numba.core.typing.templates import AttributeTemplate
from numba.extending import (
    infer_getattr,
    intrinsic,
    lower_builtin,
    lower_getattr_generic,
    lower_setattr_generic,
    models,
    overload,
    register_model,
)
from numba.np.arrayobj import populate_array

from simkit.jit.struct import Field, Struct

WORD = ir.IntType(64)
_SCALARS = {int: types.int64, float: types.float64, bool: types.boolean}
_ACCEPTED = {
    int: (types.Integer, types.Boolean),
    float: (types.Float, types.Integer, types.Boolean),
    bool: (types.Boolean,),
}


class StructType(types.Type):
    """Each struct class gets a subclass of this, because numba attaches methods to classes."""

    def __init__(self, cls: type[Struct], name: str) -> None:
        self.cls = cls
        super().__init__(name)

    def field_type(self, field: Field) -> Any:
        if not field.shape:
            return _SCALARS[field.kind]
        return types.Array(_SCALARS[field.kind], len(field.shape), "C", readonly=self.cls._frozen)


class StructModel(models.StructModel):
    """`owner` is null for memory that the engine owns, and its reference counts then fold away."""

    def __init__(self, manager: Any, kind: StructType) -> None:
        owner, data = types.MemInfoPointer(types.voidptr), types.CPointer(types.int64)
        super().__init__(manager, kind, [("owner", owner), ("data", data)])


def make_struct(context: Any, builder: Any, kind: Any, data: Any, owner: Any = None) -> Any:
    struct = cgutils.create_struct_proxy(kind)(context, builder)
    struct.data = builder.bitcast(data, WORD.as_pointer())
    if owner is not None:
        struct.owner = owner
    return struct._getvalue()


def make_array(
    context: Any, builder: Any, kind: Any, data: Any, shape: list[Any], owner: Any = None
) -> Any:
    """A C-ordered array over existing memory."""
    element = context.get_data_type(kind.dtype)
    strides = [WORD(context.get_abi_sizeof(element))]
    for extent in reversed(shape[1:]):
        strides.insert(0, builder.mul(strides[0], extent))
    array = context.make_array(kind)(context, builder)
    data = builder.bitcast(data, element.as_pointer())
    populate_array(array, data, shape, strides, strides[-1], owner)
    return array._getvalue()


def struct_data(builder: Any, struct: Any) -> Any:
    return builder.extract_value(struct, 1)


def _cell(builder: Any, struct: Any, field: Field) -> Any:
    cell = builder.gep(struct_data(builder, struct), [WORD(field.offset)], inbounds=True)
    return builder.bitcast(cell, ir.DoubleType().as_pointer()) if field.kind is float else cell


@infer_getattr
class _FieldTypes(AttributeTemplate):
    key = StructType

    def generic_resolve(self, kind: StructType, name: str) -> Any:
        field = kind.cls._fields.get(name)
        return field and kind.field_type(field)


@lower_getattr_generic(StructType)
def _get_field(context: Any, builder: Any, kind: StructType, struct: Any, name: str) -> Any:
    field = kind.cls._fields[name]
    cell = _cell(builder, struct, field)
    if not field.shape:
        value = builder.load(cell)
        return cgutils.is_not_null(builder, value) if field.kind is bool else value
    shape = [WORD(extent) for extent in field.shape]
    if field.length:
        shape = [builder.load(_cell(builder, struct, kind.cls._fields[field.length]))]
    array_type = kind.field_type(field)
    array = make_array(context, builder, array_type, cell, shape, builder.extract_value(struct, 0))
    return imputils.impl_ret_borrowed(context, builder, array_type, array)


@register_rewrite("after-inference")
class _CheckAssignments(Rewrite):
    """Rewrites nothing. numba would silently turn `self.count += 0.5` into adding nothing."""

    def match(self, function: Any, block: Any, typemap: Any, calls: Any) -> bool:
        for step in block.find_insts(SetAttr):
            kind, given = typemap[step.target.name], typemap[step.value.name]
            if not isinstance(kind, StructType):
                continue
            field = kind.cls._fields.get(step.attr)
            if field is None or field.readonly or field.shape or kind.cls._frozen:
                problem = "cannot be assigned to; declare what changes with simkit.memory()"
            elif not isinstance(given, _ACCEPTED[field.kind]):
                problem = (
                    f"holds {field.kind.__name__}s but is given {given}; use simkit.memory(0.0)"
                )
            else:
                continue
            raise TypingError(f"'{step.attr}' {problem}", loc=step.loc)
        return False


@lower_setattr_generic(StructType)
def _set_field(context: Any, builder: Any, signature: Any, args: Any, name: str) -> None:
    field = signature.args[0].cls._fields[name]
    value = builder.zext(args[1], WORD) if field.kind is bool else args[1]
    builder.store(value, _cell(builder, args[0], field))


class FunctionValue(types.Dispatcher):
    """A function passed as an argument. numba's own type for that embeds an object's address."""


register_model(FunctionValue)(models.OpaqueModel)
imputils.lower_constant(FunctionValue)(lambda context, *_: context.get_dummy_value())


class Function(CPUDispatcher):
    @property
    def _numba_type_(self) -> FunctionValue:
        return FunctionValue(self)


class MembersType(types.SimpleIterableType):
    def __init__(self) -> None:
        super().__init__("members", MemberIterator("member_iterator", types.int64))


class MemberIterator(types.SimpleIteratorType):
    """A pointer to the bits that are still to come."""


@register_model(MembersType)
class _MembersModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, WORD)


@register_model(MemberIterator)
class _MemberIteratorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, WORD.as_pointer())


MEMBERS = MembersType()


@lower_builtin("getiter", MembersType)
def _iterate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return cgutils.alloca_once_value(builder, args[0])


@lower_builtin("iternext", MemberIterator)
@imputils.iternext_impl(imputils.RefType.UNTRACKED)
def _advance(context: Any, builder: Any, signature: Any, args: Any, result: Any) -> None:
    mask = builder.load(args[0])
    result.set_valid(cgutils.is_not_null(builder, mask))
    result.yield_(builder.cttz(mask, cgutils.false_bit))
    builder.store(builder.and_(mask, builder.sub(mask, WORD(1))), args[0])


@intrinsic
def _count(typing: Any, found: Any) -> Any:
    return types.int64(found), lambda context, builder, _, args: builder.ctpop(args[0])


@overload(len)
def _length(found: Any) -> Any:
    def length(found: Any) -> Any:
        return _count(found)

    return length if found == MEMBERS else None


@overload(operator.getitem)
def _item(found: Any, index: Any) -> Any:
    def item(found: Any, index: Any) -> Any:
        wanted = index + _count(found) if index < 0 else index
        for member in found:
            if wanted == 0:
                return member
            wanted -= 1
        raise IndexError("list index out of range")

    return item if found == MEMBERS and isinstance(index, types.Integer) else None


@overload(operator.contains)
def _contains(found: Any, wanted: Any) -> Any:
    def contains(found: Any, wanted: Any) -> Any:
        for member in found:
            if member == wanted:
                return True
        return False

    return contains if found == MEMBERS else None
