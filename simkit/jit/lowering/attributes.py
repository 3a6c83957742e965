"""Reading and assigning attributes: of constants, structs, instances and named tuples."""

import functools
import inspect
import operator
from dataclasses import dataclass
from types import FunctionType, MemberDescriptorType, MethodDescriptorType, ModuleType
from typing import Any

import numpy as np

from simkit.jit import fingerprints, ownership
from simkit.jit.compiler import heap, kinds, refusals, special_forms
from simkit.jit.compiler.calls import Bound, kept
from simkit.jit.compiler.inference import is_unstarted
from simkit.jit.compiler.ir_builder import IRBuilder
from simkit.jit.compiler.kinds import Array, Constant, HeapObject, Kind, Pointer, Refusal, ValueRow
from simkit.jit.compiler.layout import BIT, DATA, NULL, OWNER, POINTER, WORD, llvm, region
from simkit.jit.compiler.plans import CallSite, Plan, PlanBuilder, Value, known, lowers, raises
from simkit.jit.library import arrays as library
from simkit.jit.library.registry import METHODS
from simkit.jit.lowering.arrays import make_array
from simkit.jit.lowering.numbers import convert, number
from simkit.jit.struct import Field, Struct, as_member

MISSING = object()
_OPERATORS = {
    "__getitem__": operator.getitem,
    "__setitem__": operator.setitem,
    "__contains__": operator.contains,
    "__len__": len,
}


@dataclass(frozen=True)
class Super:
    """The tag of what `super()` gives."""

    cls: type
    real: type
    """The object's own class, which keeps those of different classes apart."""


def is_instance(kind: Kind) -> bool:
    return isinstance(kind, HeapObject) and not kind.is_row and kind.cls is not refusals.Iterator


def lookup(kind: Kind, name: str, after: type | None = None) -> Any:
    """What the classes of a value define under a name, in Python code or as a constant."""
    real = refusals.class_of(kind)
    own = kind.cls if isinstance(kind, Pointer) or is_instance(kind) else real  # type: ignore[attr-defined]
    classes = real.__mro__[real.__mro__.index(after) + 1 :] if after else own.__mro__
    for cls in classes:
        if cls in METHODS:
            for twin in METHODS[cls].__mro__[:-1]:
                if name in vars(twin):
                    return vars(twin)[name]
        elif name in vars(cls) and (
            issubclass(cls, Struct)
            or not ownership.is_installed(cls.__module__)
            or (cls is own and own is not real)
        ):
            return vars(cls)[name]
    return MISSING


def _can_change(kind: Kind) -> bool:
    if isinstance(kind, Pointer):
        return kind.cls._can_change()
    is_fixed = getattr(
        getattr(refusals.class_of(kind), "__dataclass_params__", None), "frozen", False
    )
    return isinstance(kind, HeapObject) and not (kind.frozen or is_fixed)


def _is_method(found: Any) -> bool:
    is_wrapped = hasattr(found, "cache_info") or fingerprints.is_jitted(found)
    return is_wrapped or isinstance(found, (FunctionType, MethodDescriptorType))


def bind(script: PlanBuilder, owner: Value, found: Any) -> Value:
    """What a class's attribute is when read from an instance."""
    if isinstance(found, functools.cached_property) and _can_change(owner.kind):
        raise Refusal("a cached_property of what can change does not compile; use @property", True)
    if isinstance(found, (property, functools.cached_property)):
        return script.call(found.fget if isinstance(found, property) else found.func, owner)
    if isinstance(found, staticmethod):
        return Value(Constant(found.__func__))
    if isinstance(found, classmethod):
        found, owner = found.__func__, Value(Constant(refusals.class_of(owner.kind)))
    elif not _is_method(found):
        if hasattr(type(found), "__get__"):
            raise Refusal(f"a {type(found).__name__} does not compile; use a method or a property")
        return Value(Constant(found))
    return script.group(Bound(method=Constant(found)), Value(Constant(found)), owner)


@lowers(getattr)
def _get(site: CallSite, kind: Kind, name: Kind) -> Plan | None:
    if not isinstance(name, Constant):
        raise Refusal("getattr() needs a name that is fixed; use a dict or `if` instead")
    script, text = PlanBuilder(site, kind, name), name.value
    owner, cls = script.args[0], refusals.class_of(kind)
    if isinstance(kind, ValueRow) and isinstance(kind.tag, Super):
        (owner,) = script.parts(owner)
        found = lookup(owner.kind, text, kind.tag.cls)
        if found is MISSING and text in ("__init__", "__setattr__"):
            return script.done(script.group(Bound(), Value(Constant(getattr(object, text))), owner))
    elif text == "__class__":
        return known(cls)
    elif text.startswith("__") and cls in METHODS and site.routine.source.is_users:
        if text not in _OPERATORS:  # the library's own may decline, which only the operators know
            raise Refusal(f"`.{text}` of {refusals.describe(kind)} does not compile; use a lambda")
        return script.done(script.group(Bound(), Value(Constant(_OPERATORS[text])), owner))
    elif isinstance(kind, Constant):
        return _of_constant(script, kind.value, text)
    elif isinstance(kind, Pointer) and text in kind.cls._fields:
        field = kind.cls._fields[text]
        if field.members and not field.shape:
            return script.finish(
                as_member, field.members, script.apply(_field(kind, field), *script.args)
            )
        return _field(kind, field)
    elif isinstance(kind, Pointer) and text == "_raw" and not site.routine.source.is_users:
        return _field(kind, Field(int, (kind.cls._size,), offset=0))
    elif isinstance(kind, ValueRow) and text in (fields := _field_names(cls)):
        return script.done(script.parts(owner)[fields.index(text)])
    elif isinstance(kind, ValueRow) and text == "_replace" and kind.is_tuple:
        return script.done(script.group(Bound(), Value(Constant(special_forms.replace)), owner))
    else:
        found = lookup(kind, text)
        if isinstance(kind, HeapObject) and is_instance(kind) and not isinstance(found, property):
            if text in kind.cell.fields:
                return _of_instance(kind, text)
            if isinstance(found, MemberDescriptorType):
                found = MISSING
    if found is MISSING and cls in (np.ndarray, str):
        found = vars(cls).get(text, MISSING)
    if found is MISSING or hasattr(found, "__set__") and not isinstance(found, property):
        raise Refusal(refusals.attribute(owner.kind, text))
    return script.done(bind(script, owner, found))


def _field_names(cls: type) -> tuple[str, ...]:
    return ("start", "stop", "step") if cls in (range, slice) else getattr(cls, "_fields", ())


def _of_constant(script: PlanBuilder, value: Any, name: str) -> Plan:
    owner = script.args[0]
    if isinstance(value, type) and value in METHODS and name in vars(METHODS[value]):
        found = vars(METHODS[value])[name]
        return known(found.__func__ if isinstance(found, staticmethod) else found)
    if not isinstance(value, (type, ModuleType, super)) and name not in fingerprints.attributes(
        value
    ):
        found = lookup(owner.kind, name)
        if found is MISSING and isinstance(value, (str, np.ndarray)):
            found = inspect.getattr_static(value, name, None)
        if isinstance(
            found, (FunctionType, property, functools.cached_property, MethodDescriptorType)
        ):
            if name not in ("_replace", "_asdict"):
                return script.done(bind(script, owner, found))
    if not hasattr(value, name):
        is_named = isinstance(value, (type, ModuleType))
        whose = value.__name__ if is_named else refusals.describe(owner.kind)
        raise Refusal(f"{whose} has no attribute '{name}'")
    if name == "_replace" and isinstance(value, tuple):
        return script.done(script.group(Bound(), Value(Constant(special_forms.replace)), owner))
    return known(getattr(value, name))


def _cell(out: IRBuilder, struct: Any, field: Field) -> Any:
    return region(out.offset(WORD, out.b.extract_value(struct, DATA), WORD(field.offset)))


def _elsewhere(field: Field) -> Plan:
    array = Array(np.dtype(field.kind), len(field.shape), field.readonly)

    def emit(out: IRBuilder, struct: Any, _: Any) -> Any:
        places = (out.offset(WORD, _cell(out, struct, field), WORD(n)) for n in range(field.size))
        data, *shape = (out.load(WORD, region(place, "an array's address")) for place in places)
        return make_array(out, array, NULL, out.b.inttoptr(data, POINTER), shape)

    return Plan(array, emit, lent=True)


def _field(kind: Pointer, field: Field) -> Plan:
    def scalar(out: IRBuilder, struct: Any, _: Any) -> Any:
        value = out.load(
            llvm(kinds.FLOAT) if field.kind is float else WORD, _cell(out, struct, field)
        )
        if field.limits:
            value.set_metadata("range", out.within(field.limits))
        return out.b.icmp_signed("!=", value, WORD(0)) if field.kind is bool else value

    if not field.shape:
        return Plan(kinds.Number(field.kind), scalar, lent=True)
    if field.is_elsewhere:
        return _elsewhere(field)
    members = Constant(field.members) if field.members else None
    array = Array(np.dtype(field.kind), len(field.shape), kind.cls._frozen, True, members=members)

    def emit(out: IRBuilder, struct: Any, _: Any) -> Any:
        shape = list(map(WORD, field.shape))
        if field.length:
            used = out.load(WORD, _cell(out, struct, length := kind.cls._fields[field.length]))
            if length.limits:
                used.set_metadata("range", out.within(length.limits))
            shape[0] = out.native("llvm.umin.i64", WORD, used, shape[0])
        owner = NULL if kind.cls._is_lent_ else out.b.extract_value(struct, OWNER)
        return make_array(out, array, owner, _cell(out, struct, field), shape)

    return Plan(array, emit, lent=True)


def _of_instance(kind: HeapObject, name: str) -> Plan:
    held = kind.cell[name]

    def emit(out: IRBuilder, instance: Any, _: Any) -> Any:
        flag, place = heap.attribute_places(out, kind, instance, name)
        if not ownership.is_internal(kind.cls.__module__):
            is_unset = out.b.not_(out.load(BIT, flag))
            out.fail(is_unset, None, f"it reads '{name}' before it is set; set it in __init__")
        return out.hold(held, out.load(llvm(held), place))

    return Plan(held, emit)


@lowers(setattr, object.__setattr__)
def _set(site: CallSite, kind: Kind, name: Kind, value: Kind, *, function: Any) -> Plan | None:
    if not isinstance(name, Constant):
        return None
    script, text = PlanBuilder(site, kind, name, value), name.value
    if isinstance(found := lookup(kind, text), property):
        if not found.fset:
            return raises(None, "a property has no setter")
        return script.finish(found.fset, *script.args[::2])
    if isinstance(kind, Pointer):
        return _set_field(script, kind, text)
    if isinstance(kind, Constant) or (isinstance(kind, HeapObject) and kind.frozen):
        raise refusals.constant_changed(kind)
    if not (isinstance(kind, HeapObject) and is_instance(kind)):
        return None
    if function is setattr and (found := lookup(kind, "__setattr__")) is not MISSING:
        return script.finish(found, *script.args)
    if is_unstarted(value):
        return script.finish(function, *script.args[:2], kept(script, script.args[2]))
    kind.cell.widen(text, value)

    def emit(out: IRBuilder, instance: Any, _: Any, new: Any) -> None:
        (flag, place), held = heap.attribute_places(out, kind, instance, text), kind.cell[text]
        out.b.store(BIT(1), flag)
        out.put(held, place, out.hold(held, out.cast(new, value, held)))

    return Plan(kinds.NONE, emit)


def _set_field(script: PlanBuilder, kind: Pointer, name: str) -> Plan:
    (owner, _, value), field = script.args, kind.cls._fields.get(name)
    is_strategy = "_stands_for" in vars(kind.cls)  # in plain Python, that is an ordinary object
    if field is None or field.readonly or kind.cls._frozen:
        remedy = "simkit.memory()" if is_strategy else "simkit.field(), and change no view"
        raise Refusal(f"'{name}' cannot be assigned to; declare what changes with {remedy}", True)
    if field.shape:
        array = script.call(getattr, owner, name)
        assert isinstance(array.kind, Array)
        if not is_strategy:
            return script.finish(library.assign, array, value)
        alive = (part for each in script.site.alive for part in kinds.reachable(each))
        is_aliased = any(part in (array.kind, value.kind) for part in alive)
        return script.finish(library.rebind, array, value, is_aliased)
    given, wanted = number(value.kind), kinds.Number(field.kind)
    if given is None or "bif".index(given.letter) > "bif".index(wanted.letter):
        remedy = "use simkit.memory(0.0)" if is_strategy else "use // or round()"
        remedy = remedy if given else "let a number such as -1 stand for it"
        held, new = field.kind.__name__, refusals.describe(value.kind)
        raise Refusal(f"'{name}' holds {held}s but is given {new}; {remedy}")

    def emit(out: IRBuilder, struct: Any, _: Any, new: Any) -> None:
        held = kinds.INT if field.kind is bool else wanted
        new = convert(out, new, value.kind, held)
        if (limits := field.limits) and script.site.checks_indices:
            above = out.b.sub(new, WORD(limits.start))
            is_beyond = out.b.icmp_unsigned(">=", above, WORD(len(limits)))
            out.fail(is_beyond, None, f"it sets '{name}' to a number that is out of range")
        out.b.store(new, _cell(out, struct, field))

    return Plan(kinds.NONE, emit)


@lowers(super)
def _super(site: CallSite, cls: Constant, instance: Kind) -> Plan:
    script = PlanBuilder(site, cls, instance)
    if isinstance(instance, Constant) and isinstance(instance.value, type):
        made = site.routine.program.constants
        return known(made.setdefault((cls, instance), super(cls.value, instance.value)))
    if not issubclass(real := refusals.class_of(instance), cls.value):
        return raises(None, "super() is given an object of another class")
    return script.done(script.group(Super(cls.value, real), script.args[1]))


@lowers(object.__init__)
def _no_init(site: CallSite, instance: Kind) -> Plan:
    return Plan(kinds.NONE)


@lowers(hasattr)
def _has(site: CallSite, kind: Kind, name: Constant) -> Plan | None:
    if isinstance(kind, Constant):
        return known(hasattr(kind.value, name.value))
    if isinstance(kind, Pointer):
        return known(hasattr(kind.cls, name.value))
    return None if is_instance(kind) else known(hasattr(refusals.class_of(kind), name.value))
