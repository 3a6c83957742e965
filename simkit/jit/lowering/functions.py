"""Variables, closures, starred calls, errors and patterns."""

import functools
import operator
from typing import Any

from simkit.jit.compiler import heap, kinds, refusals, rows, special_forms
from simkit.jit.compiler.calls import FALLBACKS, Bound, Keywords, kept
from simkit.jit.compiler.inference import Closure
from simkit.jit.compiler.ir_builder import CATCHABLE, IRBuilder
from simkit.jit.compiler.kinds import NONE, Constant, HeapObject, Kind, OneOf, Refusal, ValueRow
from simkit.jit.compiler.layout import BIT, BYTE, NULL, POINTER, WORD
from simkit.jit.compiler.plans import CallSite, Plan, PlanBuilder, Value, known, lowers, raises
from simkit.jit.failures import PRINTS
from simkit.jit.library import iterators
from simkit.jit.lowering import tuples

_UNSET = Constant(special_forms.UNSET)
_READERS = ("get", "items", "keys", "values", "copy")
_NOT_SET = "it reads a variable that has no value yet"


@lowers(special_forms.copy, whole=True)
def _copy(site: CallSite, kind: Kind) -> Plan:
    return Plan(kind, lambda out, value: value, lent=True)


@lowers(special_forms.require, whole=True)
def _require(site: CallSite, kind: Kind) -> Plan:
    if kind == _UNSET:
        return raises(None, _NOT_SET)
    if not (isinstance(kind, OneOf) and _UNSET in kind.members):
        return _copy(site, kind)
    result = kinds.without(kind, _UNSET)

    def emit(out: IRBuilder, value: Any) -> Any:
        which = out.b.extract_value(value, 0)
        out.fail(out.b.icmp_unsigned("==", which, BYTE(kind.members.index(_UNSET))), None, _NOT_SET)
        return out.cast(value, kind, result)

    return Plan(result, emit, lent=True)


@lowers(special_forms.closure, whole=True)
def _closure(site: CallSite, code: Constant, captured: Kind, defaults: Kind, by_name: Kind) -> Plan:
    script = PlanBuilder(site, code, captured, defaults, by_name)
    source = site.routine.program.nested(code.value, site.routine.source)
    return script.done(script.group(Closure(source), *script.args[1:]))


@lowers(special_forms.keywords, whole=True)
def _keywords(site: CallSite, *values: Kind, names: tuple[str, ...]) -> Plan:
    script = PlanBuilder(site, *values)
    return script.done(script.group(Keywords(names), *(kept(script, v) for v in script.args)))


@lowers(getattr, operator.getitem, operator.contains, operator.or_, len, bool, special_forms.cursor)
def _as_dict(site: CallSite, *args: Kind, function: Any) -> Plan | None:
    """`**kwargs` is read as a dict, but never changed."""
    script, is_found = PlanBuilder(site, *args), False
    given = list(script.args)
    for place, kind in enumerate(args):
        if isinstance(kind, ValueRow) and isinstance(kind.tag, Keywords):
            parts = zip(kind.tag.names, script.parts(given[place]), strict=True)
            pairs = script.call(
                special_forms.pack, *(script.call(special_forms.pack, *pair) for pair in parts)
            )
            given[place], is_found = script.call(dict, pairs), True
    if is_found and function is getattr and args[1] not in [*map(Constant, _READERS)]:
        raise Refusal("changing `**kwargs` does not compile; change dict(kwargs)", True)
    return script.finish(function, *given) if is_found else None


@lowers(functools.partial, whole=True)
def _partial(site: CallSite, *values: Kind, names: tuple[str, ...]) -> Plan:
    script = PlanBuilder(site, *values)
    return script.done(script.group(Bound(names), *(kept(script, v) for v in script.args)))


@lowers(special_forms.spread)
def _spread(site: CallSite, callee: Kind, row: Kind, *named: Kind) -> Plan:
    script = PlanBuilder(site, callee, row, *named)
    if callee == Constant(print):
        return _print(site, names=())
    given, names = list[Value](), tuple[str, ...]()
    for value in script.args[2:]:
        if not (isinstance(value.kind, ValueRow) and isinstance(value.kind.tag, Keywords)):
            raise Refusal("`**` before a dict in a call does not compile; name the arguments")
        given, names = script.parts(value), value.kind.tag.names
    if tuples.size(row) is None:
        if callee in (Constant(max), Constant(min)) and "default" not in names:
            return script.finish(iterators.of_starred, *script.args[:2], *given, names=names)
        if callee == Constant(zip) and not names:
            return script.finish(iterators.transposed, script.args[1])
        what = f"`*` before {refusals.describe(row)} in a call"
        raise Refusal(f"{what} does not compile; pass it whole, or name its items")
    args = script.parts(script.args[1]) + given
    return script.finish(script.args[0], *args, names=names)


@lowers(print, breakpoint, whole=True)
def _print(site: CallSite, *values: Kind, names: tuple[str, ...]) -> Plan:
    return raises(None, PRINTS)


@lowers(special_forms.attempt)
def _attempt(site: CallSite, callee: Constant, *args: Kind) -> Plan:
    script = PlanBuilder(site, callee, *args)
    try:
        return script.finish(*script.args)
    except Refusal as refusal:
        return raises(None, refusal.reason)


@lowers(special_forms.memo)
def _memo(site: CallSite, cached: Constant) -> Plan:
    """A list for the function that is the same throughout one call of the entry."""
    cells = site.routine.program.cells
    kind = HeapObject(list, cells.setdefault((cached,), kinds.Cell()))

    def emit(out: IRBuilder, _: Any) -> Any:
        if cached not in out.unit.memos:
            out.unit.memos[cached] = out.unit.reserve(1), kind
        place = heap.context_word(out, out.unit.memos[cached][0])
        with out.b.if_then(out.b.icmp_unsigned("==", out.load(POINTER, place), NULL)):
            out.b.store(rows.new_row(out, kind), place)
        return out.hold(kind, out.load(POINTER, place))

    return Plan(kind, emit)


@lowers(special_forms.matches)
def _matches(site: CallSite, error: Kind, wanted: Kind) -> Plan | None:
    classes: Any = wanted.items if isinstance(wanted, ValueRow) else [wanted]
    if not all(isinstance(cls, Constant) for cls in classes):
        return None
    caught = tuple(c.value for c in classes)
    codes = [n for n, cls in enumerate(CATCHABLE) if cls and issubclass(cls, caught)]

    def emit(out: IRBuilder, value: Any, _: Any) -> Any:
        tests = (out.b.icmp_signed("==", out.b.extract_value(value, 0), WORD(n)) for n in codes)
        return functools.reduce(out.b.or_, tests, BIT(0))

    return Plan(kinds.BOOL, emit)


@lowers(special_forms.match_class)
def _match_class(
    site: CallSite, subject: Kind, cls: Constant, named: Constant, count: Constant
) -> Plan:
    if not issubclass(refusals.class_of(subject), cls.value):
        return Plan(NONE)
    script = PlanBuilder(site, subject, cls, named, count)
    if count.value and cls.value.__module__ == "builtins":
        return script.finish(special_forms.pack, script.args[0])
    wanted = (*getattr(cls.value, "__match_args__", ())[: count.value], *named.value)
    return script.finish(
        special_forms.pack, *(script.call(getattr, script.args[0], n) for n in wanted)
    )


@lowers(operator.itemgetter, operator.attrgetter)
def _getter(site: CallSite, *keys: Kind, function: Any) -> Plan | None:
    """Made of constants, a getter is itself one, so that it can pick from a mixed tuple."""
    if not all(isinstance(key, Constant) for key in keys):
        return None
    getters = site.routine.program.constants
    return known(getters.setdefault((function, keys), function(*(key.value for key in keys))))  # type: ignore[attr-defined]


def call_getter(site: CallSite, getter: Any, args: tuple[Kind, ...], names: Any) -> Plan | None:
    if not isinstance(getter, (operator.itemgetter, operator.attrgetter)) or len(args) != 1:
        return None
    script, cls, keys = PlanBuilder(site, *args), type(getter), getter.__reduce__()[1]
    get = operator.getitem if cls is operator.itemgetter else getattr
    found = [script.call(get, script.args[0], key) for key in keys]
    return script.done(found[0]) if len(found) == 1 else script.finish(special_forms.pack, *found)


FALLBACKS.append(call_getter)
