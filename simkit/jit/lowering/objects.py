"""Classes: making instances, asking what a value is, and operators as special methods."""

import copy
import dataclasses
import enum
import inspect
import operator
from typing import Any

from simkit.jit import ownership
from simkit.jit.compiler import heap, kinds, refusals, special_forms
from simkit.jit.compiler.calls import FALLBACKS, kept
from simkit.jit.compiler.ir_builder import IRBuilder
from simkit.jit.compiler.kinds import BOOL, INT, Constant, HeapObject, Kind, Refusal, ValueRow
from simkit.jit.compiler.layout import DATA, WORD
from simkit.jit.compiler.plans import CallSite, Plan, PlanBuilder, Value, known, lowers
from simkit.jit.failures import NEVER_THE_SAME
from simkit.jit.handle import Handle
from simkit.jit.library import syntax
from simkit.jit.lowering import tuples
from simkit.jit.lowering.arrays import as_array
from simkit.jit.lowering.attributes import MISSING, bind, is_instance, lookup
from simkit.jit.lowering.numbers import number

_MIRRORED = {"lt": "gt", "gt": "lt", "le": "ge", "ge": "le", "eq": "eq", "ne": "ne"}
_SINGLE = {
    function: function.__name__
    for function in (
        *(operator.getitem, operator.setitem, operator.delitem, operator.contains),
        *(operator.neg, operator.pos, operator.invert, len, abs, bool, int, float, reversed),
    )
}
_UNHEARD_OF = ("__new__", "__del__", "__getattribute__")


def special(script: PlanBuilder, owner: Value, name: str) -> Value | None:
    """A special method, bound."""
    found = lookup(owner.kind, name)
    return None if found is MISSING or found is None else bind(script, owner, found)


def _answer(
    site: CallSite, name: str, args: tuple[Kind, ...], swapped: bool = False
) -> Plan | None:
    script = PlanBuilder(site, *args)
    owner, *rest = script.args[::-1] if swapped else script.args
    if (method := special(script, owner, f"__{name}__")) is None:
        return None
    result = script.call(method, *rest)
    if result.kind == Constant(NotImplemented):
        return None
    may_decline = Constant(NotImplemented) in kinds.members(result.kind)
    return script.finish(syntax.answered, result) if may_decline else script.done(result)


def _operate(site: CallSite, function: Any, args: tuple[Kind, ...], names: Any) -> Plan | None:
    if names or not args or not isinstance(function, (type, type(len))):
        return None
    script = PlanBuilder(site, *args)
    if function in _SINGLE:
        plan = _answer(site, _SINGLE[function], args)
        if plan and function in (bool, operator.contains) and plan.result != BOOL:
            return script.finish(bool, script.apply(plan, *script.args))
        return plan or _by_default(script, function)
    if function not in refusals.SYMBOLS or len(args) != 2:
        return None
    name = function.__name__.rstrip("_")
    mirrored = _MIRRORED.get(name, f"r{name}")
    if _goes_first(*args, mirrored) and (plan := _answer(site, mirrored, args, swapped=True)):
        return plan
    if plan := _answer(site, name, args):
        return plan
    if name[0] == "i":
        return site.call(getattr(operator, f"__{name[1:]}__"), *args)
    if plan := _answer(site, mirrored, args, swapped=True):
        return plan
    if name not in ("eq", "ne") or any(map(as_array, args)):
        return None
    if name == "ne":
        return script.finish(operator.not_, script.call(operator.eq, *script.args))
    is_opaque = [isinstance(k, Constant) and not _compares_by_identity(k.value) for k in args]
    if any(is_opaque) or isinstance(args[0], kinds.Pointer):
        return None
    return site.call(operator.is_, *args) if not any(map(number, args)) else known(False)


def _goes_first(left: Kind, right: Kind, mirrored: str) -> bool:
    """A subclass on the right does: in a comparison always, and else if it has its own method."""
    parent, child = refusals.class_of(left), refusals.class_of(right)
    ours, theirs = (lookup(kind, f"__{mirrored}__") for kind in (left, right))
    is_users = not ownership.is_internal(getattr(theirs, "__module__", None))
    is_below = child is not parent and issubclass(child, parent)
    return is_below and is_users and (mirrored in _MIRRORED or theirs is not ours)


def _compares_by_identity(value: Any) -> bool:
    """Whether `==` with a value of another class is sure to be false."""
    is_data = kinds.general(Constant(value)) != Constant(value) or isinstance(
        value, (str, enum.Enum)
    )
    return is_data or value is None or type(value).__eq__ is object.__eq__


def _by_default(script: PlanBuilder, function: Any) -> Plan | None:
    first = script.args[0]
    if function is operator.contains:
        return script.finish(syntax.is_among, *script.args)
    if function is not bool or len(script.args) > 1:
        return None
    if (
        isinstance(first.kind, Constant)
        and not kinds.is_users_class(type(first.kind.value))
        and not as_array(first.kind)
    ):
        return known(bool(first.kind.value))
    if hasattr(refusals.class_of(first.kind), "__len__"):
        return script.finish(operator.ne, script.call(len, first), 0)
    return known(True)


def _construct(site: CallSite, cls: Any, args: tuple[Kind, ...], names: Any) -> Plan | None:
    if not isinstance(cls, type):
        return None
    script = PlanBuilder(site, *args)
    if issubclass(cls, BaseException):
        texts = [kind.value for kind in args if isinstance(kind, Constant)]
        return known(cls(*texts) if cls is special_forms.LeftToPython else cls)
    if issubclass(cls, enum.Enum) and not issubclass(cls, enum.Flag):
        return script.finish(syntax.member, site.routine.program.members_of(cls), *script.args)
    if issubclass(cls, tuple) and hasattr(cls, "_fields"):
        return _named_tuple(script, cls, script.args, names)
    if issubclass(cls, Handle):
        return script.done(script.group(cls, *(_as_data(script, arg) for arg in script.args)))
    is_library = cls.__module__.startswith("simkit.jit.library.")
    if not (is_library or kinds.is_users_class(cls)) or inspect.isabstract(cls):
        return None
    for name in _UNHEARD_OF:
        if any(name in vars(parent) for parent in cls.__mro__[:-1]):
            raise Refusal(f"a class with {name} does not compile; do its work in __init__")
    kind = HeapObject(cls, site.cell(cls))
    instance = script.apply(Plan(kind, lambda out: heap.new_instance(out, kind)))
    init = lookup(kind, "__init__")
    script.call(object.__init__ if init is MISSING else init, instance, *script.args, names=names)
    return script.done(instance)


def _as_data(script: PlanBuilder, value: Value) -> Value:
    return script.cast(value, kinds.general(value.kind))


def _named_tuple(script: PlanBuilder, cls: Any, given: list[Value], names: Any) -> Plan:
    cut = len(given) - len(names)
    try:
        made = cls(*given[:cut], **dict(zip(names, given[cut:], strict=True)))
    except TypeError:
        raise Refusal(f"the arguments do not fit {cls.__name__}()") from None
    items = [item if isinstance(item, Value) else Value(Constant(item)) for item in made]
    return script.done(script.group(cls, *(kept(script, item) for item in items)))


@lowers(special_forms.replace, dataclasses.replace)
def _replace(site: CallSite, kind: Kind, *changes: Kind, names: tuple[str, ...]) -> Plan | None:
    script, cls = PlanBuilder(site, kind, *changes), refusals.class_of(kind)
    if not (hasattr(cls, "_fields") or dataclasses.is_dataclass(cls)):
        return None
    fields = getattr(cls, "_fields", None) or [f.name for f in dataclasses.fields(cls) if f.init]
    values = {name: script.call(getattr, script.args[0], name) for name in fields}
    values |= dict(zip(names, script.args[1:], strict=True))
    return script.finish(cls, *values.values(), names=tuple(values))


@lowers(copy.copy)
def _copy(site: CallSite, kind: Kind) -> Plan | None:
    script = PlanBuilder(site, kind)
    if kinds.is_users_class(refusals.class_of(kind)) or isinstance(kind, kinds.Pointer):
        return None
    method = special(script, script.args[0], "copy")
    return method and script.finish(method)


@lowers(isinstance)
def _is_a(site: CallSite, kind: Kind, classes: Kind) -> Plan | None:
    wanted = classes.items if isinstance(classes, ValueRow) else [classes]
    values = tuple(each.value for each in wanted if isinstance(each, Constant))
    return (
        known(issubclass(refusals.class_of(kind), values)) if len(values) == len(wanted) else None
    )


@lowers(type)
def _type(site: CallSite, kind: Kind) -> Plan:
    return known(refusals.class_of(kind))


@lowers(callable)
def _callable(site: CallSite, kind: Kind) -> Plan:
    return known(any("__call__" in vars(cls) for cls in refusals.class_of(kind).__mro__))


@lowers(operator.not_)
def _not(site: CallSite, kind: Kind) -> Plan:
    script = PlanBuilder(site, kind)
    truth = script.call(bool, *script.args)
    if isinstance(truth.kind, Constant):
        return script.done(Value(Constant(not truth.kind.value)))
    return script.done(script.apply(Plan(BOOL, lambda out, value: out.b.not_(value)), truth))


@lowers(operator.is_, whole=True)
def _is(site: CallSite, left: Kind, right: Kind) -> Plan | None:
    if (
        isinstance(left, kinds.OneOf)
        and isinstance(right, Constant)
        and kinds.general(right) == right
    ):
        if right not in left.members:
            return known(False)
        which = left.members.index(right)
        return Plan(
            BOOL,
            lambda out, v, _: out.b.icmp_unsigned(
                "==", tag := out.b.extract_value(v, 0), tag.type(which)
            ),
        )
    return site.call(special_forms.same, left, right)


@lowers(special_forms.same)
def _same(site: CallSite, left: Kind, right: Kind) -> Plan:
    if isinstance(left, Constant) and isinstance(right, Constant):
        return known(left.value is right.value)
    a, b = kinds.general(left), kinds.general(right)
    if refusals.class_of(a) is not refusals.class_of(b):
        return known(False)
    script = PlanBuilder(site, left, right)
    if a == b == BOOL:
        return script.finish(operator.eq, *script.args)
    if issubclass(refusals.class_of(a), Handle):
        raise Refusal(NEVER_THE_SAME, firm=True)
    if not all(isinstance(kind, (HeapObject, kinds.Pointer)) for kind in (a, b)):
        raise Refusal(f"`is` does not compile for {refusals.describe(a)}; write ==")
    return script.finish(
        operator.eq, *(script.call(special_forms.identity, each) for each in script.args)
    )


@lowers(special_forms.identity)
def _identity(site: CallSite, kind: Kind) -> Plan:
    if not isinstance(held := kinds.general(kind), (HeapObject, kinds.Pointer)):
        return known(0)

    def emit(out: IRBuilder, value: Any) -> Any:
        pointer = out.cast(value, kind, held)
        return out.b.ptrtoint(
            pointer if isinstance(held, HeapObject) else out.b.extract_value(pointer, DATA), WORD
        )

    return Plan(INT, emit)


@lowers(special_forms.fixed)
def _is_fixed(site: CallSite, kind: Kind) -> Plan:
    return known(tuples.size(kind) is not None)


@lowers(special_forms.defines)
def _defines(site: CallSite, kind: Kind, name: Constant) -> Plan:
    is_ours = ownership.is_internal(getattr(found := lookup(kind, name.value), "__module__", None))
    return known(found is not MISSING and found is not None and (is_instance(kind) or not is_ours))


FALLBACKS += [_operate, _construct]
