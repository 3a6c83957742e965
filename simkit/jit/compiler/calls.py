"""Finds the plan for any call, by trying in turn each way in which Python could mean it."""

import enum
import functools
import inspect
import math
import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from types import FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

from simkit.jit import ownership
from simkit.jit.compiler import bytecode, kinds, refusals, special_forms
from simkit.jit.compiler.graph import Source
from simkit.jit.compiler.inference import Closure, UnstartedGenerator, is_unstarted
from simkit.jit.compiler.kinds import NEVER, Array, Constant, Kind, Mask, OneOf, Pointer, Refusal
from simkit.jit.compiler.plans import (
    CALL,
    LOWERINGS,
    CallSite,
    Plan,
    PlanBuilder,
    Value,
    known,
    raises,
)
from simkit.jit.library import functools_heapq_bisect
from simkit.jit.library.registry import FUNCTIONS

FALLBACKS: list[Callable[..., Plan | None]] = []
"""Tried in turn, as `fallback(site, function, args, names)`, when nothing more specific fits."""

_MAX_CASES = 5000
_PURE = {
    *(len, abs, min, max, sum, int, float, bool, str, round, pow, divmod, ord, chr, range, slice),
    *(tuple, format, repr, operator.getitem, operator.contains, operator.not_, operator.index),
    *(f for f in refusals.SYMBOLS if f.__name__[0] != "i" or f is operator.invert),
    *(operator.neg, operator.pos, operator.invert, np.dtype, np.result_type, np.iinfo, np.finfo),
    *(f for f in vars(math).values() if callable(f) and not isinstance(f, type)),
}
_OPERATORS = {"__index__", "__int__", "__hash__"} | {
    f"__{side}{f.__name__.strip('_')}__" for f in refusals.SYMBOLS for side in ("", "r")
}
_VALUES = (int, float, str, range, slice, np.generic, np.dtype, type, np.iinfo, np.finfo, enum.Enum)


@dataclass(frozen=True)
class Bound:
    """The tag of a method or a partial: the function, then arguments, the last with `names`."""

    names: tuple[str, ...] = ()
    method: Constant | None = None
    """Keeps the methods of different classes apart, so that each stays with its own object."""


@dataclass(frozen=True)
class Keywords:
    """The tag of what `**kwargs` holds."""

    names: tuple[str, ...]


def resolve(site: CallSite, function: Any, args: tuple[Kind, ...], names: tuple[str, ...]) -> Plan:
    if any(kind is NEVER for kind in args):
        return raises(None, "an earlier step failed")
    if function is CALL:
        return _call_value(site, args, names)
    found = LOWERINGS.get(function, ()) if _is_hashable(function) else ()
    if not found and _is_compiled(site, function) and not _is_library(function):
        return _call_function(site, function, args, names)
    if plan := _with_members_as_numbers(site, function, args, names):
        return plan
    is_whole = any(each.whole for each in found)
    if not is_whole and any(isinstance(kind, OneOf) for kind in args):
        return split(site, function, args, names)
    if plan := _fold(function, args, names):
        return plan
    for make, signature, _ in found:
        extra = {
            k: v for k, v in (("function", function), ("names", names)) if k in signature.parameters
        }
        if (not names or "names" in extra) and _fits(signature, len(args) + 1):
            if plan := make(site, *args, **extra):
                return plan
    return _call_object(site, function, args, names)


def _with_members_as_numbers(
    site: CallSite, function: Any, args: tuple[Kind, ...], names: tuple[str, ...]
) -> Plan | None:
    """Arithmetic on an `IntEnum` needs no case for each member, let alone each pair of them."""
    is_arithmetic = _is_hashable(function) and function in refusals.SYMBOLS
    if not any(isinstance(kind, OneOf) for kind in args):
        return None
    if not (is_arithmetic and all(map(_is_numeric, args)) or _is_row_index(function, args)):
        return None
    script = PlanBuilder(site, *args)
    for place, kind in enumerate(args):
        if len(kinds.members(kind)) > 2 and _is_numeric(kind) and (is_arithmetic or place):
            if all(
                isinstance(member, Constant) or member == kinds.INT
                for member in kinds.members(kind)
            ):
                given = [*script.args]
                given[place] = script.call(int, given[place])
                return script.finish(function, *given, names=names)
    return None


def _is_row_index(function: Any, args: tuple[Kind, ...]) -> bool:
    rows = list, tuple, np.ndarray
    is_one = function is operator.getitem and not isinstance(args[0], OneOf)
    return is_one and refusals.class_of(args[0]) in rows


def _is_numeric(kind: Kind) -> bool:
    """Whether it is sure to be a number, or a member of an `IntEnum` with `int`'s operators."""

    def is_plain(value: Any) -> bool:
        classes = [c for c in type(value).__mro__ if not ownership.is_installed(c.__module__)]
        own = (name for cls in classes for name in vars(cls))
        is_number = isinstance(value, (int, float)) and not isinstance(value, enum.Flag)
        return is_number and _OPERATORS.isdisjoint(own)

    return all(
        isinstance(each, kinds.Number) or (isinstance(each, Constant) and is_plain(each.value))
        for each in kinds.members(kind)
    )


def _is_hashable(function: Any) -> bool:
    return type(function).__hash__ is not None and not kinds.is_users_class(type(function))


def _fits(signature: inspect.Signature, count: int) -> bool:
    given = [p for p in signature.parameters.values() if p.kind is not p.KEYWORD_ONLY]
    if given[-1].kind is given[-1].VAR_POSITIONAL:
        return count >= len(given) - 1
    return sum(p.default is p.empty for p in given) <= count <= len(given)


def _is_compiled(site: CallSite, function: Any) -> bool:
    """Whether this is a Python function of the user's or of ours, and not one of a library."""
    if not isinstance(function, FunctionType):
        return False
    code = function.__code__
    is_ordering = function.__module__ == "functools" and "_from_" in code.co_name  # total_ordering
    is_generated = code.co_filename.startswith("<") or is_ordering
    referrer = site.routine.source.names.get("__name__")
    return (
        is_generated
        or function.__module__ in site.routine.program.fingerprint.modules
        or ownership.is_followed(function.__module__, referrer)
    )


def _is_library(function: FunctionType) -> bool:
    return function.__module__.startswith("simkit.jit.library.")


def _call_object(site: CallSite, function: Any, args: tuple[Kind, ...], names: Any) -> Plan:
    script = PlanBuilder(site, *args)
    if isinstance(function, FunctionType) and _is_library(function):
        return _call_function(site, function, args, names)
    if isinstance(function, MethodType):
        return script.finish(function.__func__, function.__self__, *script.args, names=names)
    if isinstance(function, functools.partial):
        given = (*function.args, *script.args, *function.keywords.values())
        return script.finish(function.func, *given, names=(*names, *function.keywords))
    if type(function).__name__ == "_lru_cache_wrapper":
        return _call_cached(script, function.__wrapped__, names)
    refusal = None
    if _is_hashable(function) and function in FUNCTIONS:
        try:
            plan = script.finish(FUNCTIONS[function], *script.args, names=names)
            if plan.result != Constant(NotImplemented):
                return plan
        except Refusal as error:
            if error.firm:
                raise
            refusal = error
    for fallback in FALLBACKS:
        if found := fallback(site, function, args, names):
            return found
    raise refusal or Refusal(refusals.call(function, args, names))


def _call_cached(script: PlanBuilder, function: Any, names: tuple[str, ...]) -> Plan:
    """Compiled, a cache lasts one decision, so it may hold nothing that can change."""
    recalled = (function,) if names else (functools_heapq_bisect.recall, function)
    plan = script.finish(*recalled, *script.args, names=names)
    if any(isinstance(arg.kind, Pointer) and arg.kind.cls._can_change() for arg in script.args):
        raise Refusal("a cached method of a class with memory cannot compile; drop the cache", True)
    for kind in kinds.reachable(plan.result):
        is_object = isinstance(kind, kinds.HeapObject) and kind.cls is not tuple and not kind.frozen
        if is_object or isinstance(kind, Mask) or (isinstance(kind, Array) and not kind.readonly):
            raise Refusal(
                f"a cached function returns {refusals.describe(kind)}, which all games would "
                "share; return a tuple, or drop the cache",
                True,
            )
    return plan


def _call_value(site: CallSite, args: tuple[Kind, ...], names: tuple[str, ...]) -> Plan:
    script = PlanBuilder(site, *args)
    callee, (head, *rest) = args[0], script.args
    if isinstance(callee, Constant):
        return script.finish(callee.value, *rest, names=names)
    if isinstance(callee, OneOf):
        return split(site, CALL, args, names)
    if isinstance(callee, kinds.ValueRow) and isinstance(callee.tag, Bound):
        inner, *fixed = script.parts(head)
        cut = len(fixed) - len(callee.tag.names)
        given = (*fixed[:cut], *rest, *fixed[cut:])
        return script.finish(inner, *given, names=(*names, *callee.tag.names))
    if isinstance(callee, kinds.ValueRow) and isinstance(callee.tag, Closure):
        captured, defaults, by_name = script.parts(head)
        named = getattr(getattr(by_name.kind, "tag", None), "names", ())
        fallback = dict(zip(named, script.parts(by_name), strict=True))
        bound = _bind(script, callee.tag.source, rest, names, script.parts(defaults), fallback)
        return _enter(script, callee.tag.source, [*script.parts(captured), *bound])
    if isinstance(callee, kinds.HeapObject):
        return script.finish(script.call(getattr, head, "__call__"), *rest, names=names)
    raise Refusal(f"{refusals.describe(callee)} cannot be called")


def _call_function(
    site: CallSite, function: FunctionType, args: Sequence[Kind], names: Any
) -> Plan:
    script, source = PlanBuilder(site, *args), site.routine.program.source(function)
    defaults = [Value(Constant(value)) for value in function.__defaults__ or ()]
    by_name = {k: Value(Constant(value)) for k, value in (function.__kwdefaults__ or {}).items()}
    return _enter(script, source, _bind(script, source, script.args, names, defaults, by_name))


def _bind(
    script: PlanBuilder,
    source: Source,
    given: Sequence[Value],
    names: Sequence[str],
    defaults: Sequence[Value],
    by_name: dict[str, Value],
) -> list[Value]:
    code, cut = source.code, len(given) - len(names)
    wanted = bytecode.parameters(code)[: code.co_argcount + code.co_kwonlyargcount]
    ordered, rest = wanted[: code.co_argcount], given[code.co_argcount : cut]
    found = dict(zip(ordered, given[:cut], strict=False))
    named = dict(zip(names, given[cut:], strict=True))
    extra = {name: value for name, value in named.items() if name not in wanted}
    fallback = dict(zip(reversed(ordered), reversed(defaults), strict=False)) | by_name
    values = fallback | found | named
    if (
        found.keys() & named.keys()
        or len(named) < len(names)
        or any(name not in values for name in wanted)
        or (rest and not code.co_flags & inspect.CO_VARARGS)
        or (extra and not code.co_flags & inspect.CO_VARKEYWORDS)
    ):
        raise Refusal(refusals.arguments(source))
    bound = [values[name] for name in wanted]
    if code.co_flags & inspect.CO_VARARGS:
        bound.append(script.call(special_forms.pack, *rest))
    if code.co_flags & inspect.CO_VARKEYWORDS:
        bound.append(script.call(special_forms.keywords, *extra.values(), names=tuple(extra)))
    return bound


def _enter(script: PlanBuilder, source: Source, values: Sequence[Value]) -> Plan:
    site = script.site
    args = tuple(_parameter(source, value.kind) for value in values)
    if NEVER in args:
        return script.done(Value(NEVER))
    if source.code.co_flags & inspect.CO_GENERATOR:
        return script.done(
            script.group(UnstartedGenerator(source), *map(script.cast, values, args))
        )
    routine = site.routine.program.routine(source, args, site.path, site.where)
    call = Plan(routine.result, lambda out, *values: out.call(routine, *values))
    return script.done(script.apply(call, *map(script.cast, values, routine.args)))


def _parameter(source: Source, kind: Kind) -> Kind:
    is_flag = isinstance(kind, Constant) and isinstance(kind.value, bool)
    return kinds.general(kind) if source.is_library and not is_flag else kinds.loosened(kind)


def kept(script: PlanBuilder, value: Value) -> Value:
    """A value as it can be stored inside another."""
    return script.call(special_forms.share, value) if is_unstarted(value.kind) else value


def split(site: CallSite, function: Any, args: tuple[Kind, ...], names: tuple[str, ...]) -> Plan:
    """A plan for each member of the first `OneOf`. Plain Python takes those that have none."""
    if math.prod(len(kinds.members(kind)) for kind in args) > _MAX_CASES and function is not CALL:
        raise Refusal("the values here can be too many different things at once")
    place, either = next((i, kind) for i, kind in enumerate(args) if isinstance(kind, OneOf))
    plans, refused = [], []
    for member in either.members:
        try:
            plans.append(
                site.call(function, *args[:place], member, *args[place + 1 :], names=names)
            )
        except Refusal as refusal:
            refused.append(refusal)
            plans.append(raises(None, refusal.reason))
    if len(refused) == len(plans) or any(refusal.firm for refusal in refused):
        raise max(refused, key=lambda refusal: (refusal.firm, "None" not in refusal.reason))
    result = kinds.either(plan.result for plan in plans)

    def emit(out: Any, *values: Any) -> Any:
        def case(index: int) -> Any:
            plan, member = plans[index], out.member(either, values[place], index)
            value = out.run(plan, *values[:place], member, *values[place + 1 :])
            return out.cast(
                out.hold(plan.result, value) if plan.lent else value, plan.result, result
            )

        return out.switch(out.b.extract_value(values[place], 0), len(plans), case, result)

    return Plan(result, emit)


def _fold(function: Any, args: tuple[Kind, ...], names: tuple[str, ...]) -> Plan | None:
    """Let Python itself work out a call on constants."""
    values = [kind.value for kind in args if isinstance(kind, Constant)]
    if len(values) < len(args) or not _is_hashable(function):
        return None
    is_part = function in (operator.getitem, operator.contains, len, bool)
    if is_part and values and type(values[0]) in (list, dict, tuple, set, frozenset):
        is_foldable = all(map(_is_value, values[1:])) and (
            len(values) < 2 or function is operator.getitem or all(map(_is_value, values[0]))
        )
        is_new = isinstance(values[-1], slice) and isinstance(values[0], list)
    else:
        owner = getattr(function, "__objclass__", None)
        is_pure = function in _PURE or owner is str or isinstance(function, enum.EnumType)
        is_foldable, is_part, is_new = is_pure and all(map(_is_value, values)), False, False
    if not is_foldable or is_new:
        return None
    cut = len(values) - len(names)
    try:
        with np.errstate(all="raise"):
            result = function(*values[:cut], **dict(zip(names, values[cut:], strict=True)))
    except (ArithmeticError, LookupError, ValueError, TypeError) as error:
        return raises(type(error), str(error))
    return known(result) if is_part or _is_value(result) else None


def _is_value(value: Any) -> bool:
    """Whether a constant can never change, and runs no code of the user's."""
    if isinstance(value, tuple):
        return type(value) is tuple and all(map(_is_value, value))
    return value is None or isinstance(value, (*_VALUES, FunctionType, ModuleType))
