"""A call of a library's that does not compile goes to Python alone, if that can mean the same.

The function must depend on its arguments alone and change nothing, since games are played in any
order, and some twice. It gets copies of them, and gives a number or text. Trial calls tell which.
"""

import contextlib
import pickle
import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np

from simkit.jit.compiler import kinds, refusals, special_forms
from simkit.jit.compiler.calls import FALLBACKS
from simkit.jit.compiler.kinds import FLOAT, INT, ITEM, Constant, Kind, Refusal
from simkit.jit.compiler.layout import DOUBLE, WORD
from simkit.jit.compiler.plans import CallSite, Plan, PlanBuilder, Value, known, lowers
from simkit.jit.library import python_calls
from simkit.jit.library.python_calls import NUMBERS
from simkit.jit.links import PythonLink
from simkit.jit.struct import Numbers

_PURE = """math statistics re json string textwrap unicodedata scipy.special
    scipy.stats._distn_infrastructure""".split()
_BY_CHANCE = "rvs", "samples"
_MOST_RESULTS = 4  # classes, in a tuple whose length the compiler still knows
_TRIALS = (2, 0.5, "a"), (1, 0.25, "1"), (7, 3.0, "a 1")


def _is_pure(function: Any) -> bool:
    name, owner = getattr(function, "__name__", ""), getattr(function, "__self__", None)
    if isinstance(function, np.ufunc) or getattr(function, "__objclass__", None) is str:
        return True
    if isinstance(function, type(np.sum)):
        return not (name.startswith("save") or name.endswith("_memory"))
    module = getattr(function, "__module__", None) or type(owner).__module__
    return name not in _BY_CHANCE and any(f"{module}.".startswith(f"{each}.") for each in _PURE)


def _call(site: CallSite, function: Any, args: tuple[Kind, ...], names: Any) -> Plan | None:
    if not _is_pure(function):
        return None
    is_text = function is str.format
    what = "" if is_text else function.__name__
    return _in_python(PlanBuilder(site, *args), what, function, 0, names, is_text)


FALLBACKS.append(_call)


@lowers(special_forms.text_by_python)
def _text(site: CallSite, maker: Constant, *args: Kind) -> Plan:
    if plan := _in_python(PlanBuilder(site, maker, *args), "", maker.value, 1, (), True):
        return plan
    what = " and ".join(refusals.describe(kind) for kind in args if not kinds.is_text(kind))
    raise Refusal(f"it makes text of {what}; use numbers or tuples as keys")


def _in_python(
    script: PlanBuilder, what: str, function: Any, first: int, names: Any, is_text: bool
) -> Plan | None:
    args = [_as_list(script, value) for value in script.args[first:]]
    constants = {n: v.kind.value for n, v in enumerate(args) if isinstance(v.kind, Constant)}
    varying = [value for place, value in enumerate(args) if place not in constants]
    if not all(_can_travel(v.kind) for v in varying) or not all(map(_is_data, constants.values())):
        return None
    try:
        packed = pickle.dumps(function), pickle.dumps(constants)
    except Exception:  # pickle raises what the object's own code does
        return None
    results = (str,) if is_text else _results(function, [value.kind for value in args], names)
    if not results:
        return None
    link = PythonLink(what, *packed, tuple(names), results)
    entry = script.apply(Plan(INT, lambda out: out.linked(link)))
    given = script.call(special_forms.pack, *varying)
    return script.finish(python_calls.ask, entry, given, results)


def _as_list(script: PlanBuilder, value: Value) -> Value:
    """A pile acts as a list does."""
    is_pile = isinstance(value.kind, kinds.Pointer) and "_cards_" in value.kind.cls._fields
    return script.call(list, value) if is_pile else value


def _can_travel(kind: Kind) -> bool:
    match kind:
        case kinds.Number():
            return kind.cls in NUMBERS
        case kinds.Array():
            return kind.dtype.type in NUMBERS and not kind.members
        case kinds.OneOf():
            return all(map(_can_travel, kind.members))
        case kinds.ValueRow():
            return kind.tag is tuple and all(map(_can_travel, map(kinds.general, kind.items)))
        case kinds.HeapObject():
            is_nested = kind in kinds.reachable(kind.cell[ITEM])
            return kind.is_row and not is_nested and _can_travel(kind.cell[ITEM])
    return kinds.is_text(kind) or kind in (kinds.NONE, kinds.NEVER) or isinstance(kind, kinds.Mask)


def _is_data(value: Any) -> bool:
    """Whether it runs no code of the user's, and is not used up."""
    if type(value) in (list, tuple, set, frozenset, dict):
        return all(map(_is_data, value.items() if type(value) is dict else value))
    is_array = type(value) is np.ndarray and not value.dtype.hasobject
    is_tool = f"{type(value).__module__}.".startswith(("re.", "scipy.stats."))
    return is_array or type(value) in (*NUMBERS, str, range, type(None)) or is_tool


def _results(function: Any, args: list[Kind], names: tuple[str, ...]) -> tuple[type, ...]:
    """Empty if they are not all numbers or text."""
    found = set(_tried(function, args, names))
    found |= {int, float} if found & {int, float} else set()
    is_simple = found <= {*NUMBERS, str} and len(found) <= _MOST_RESULTS
    return tuple(cls for cls in (*NUMBERS, str) if cls in found and is_simple)


def _tried(function: Any, args: list[Kind], names: tuple[str, ...]) -> Iterator[type]:
    cut = len(args) - len(names)
    for trial in _TRIALS:
        given = [_sample(kind, trial) for kind in args]
        with contextlib.suppress(Exception), warnings.catch_warnings(action="ignore"):
            yield type(function(*given[:cut], **dict(zip(names, given[cut:], strict=True))))


def _sample(kind: Kind, trial: tuple[int, float, str]) -> Any:
    match kind:
        case Constant():
            return pickle.loads(pickle.dumps(kind.value))
        case kinds.Number():
            return kind.cls(trial[kind.letter == "f"])
        case kinds.Array():
            squares = 1 + np.arange(3**kind.ndim).reshape((3,) * kind.ndim) ** 2
            array = squares.astype(kind.dtype)
            return Numbers.over(array) if kind.plain else array
        case kinds.OneOf():
            return _sample(kinds.members(kinds.without(kind, kinds.NONE))[0], trial)
        case kinds.ValueRow():
            return tuple(_sample(item, trial) for item in kind.items)
        case kinds.HeapObject():
            return kind.cls(_sample(kind.cell[ITEM], each) for each in _TRIALS)
        case kinds.Mask():
            return [1, 2, 7]
    return trial[2 * (kind is kinds.TEXT)]


@lowers(special_forms.is_field)
def _is_field(site: CallSite, kind: Kind) -> Plan:
    return known(isinstance(kind, kinds.Array) and kind.plain)


@lowers(special_forms.as_word)
def _as_word(site: CallSite, kind: Kind) -> Plan:
    return Plan(INT, lambda out, value: out.b.bitcast(out.cast(value, kind, FLOAT), WORD))


@lowers(special_forms.as_float)
def _as_float(site: CallSite, kind: Kind) -> Plan:
    return Plan(FLOAT, lambda out, value: out.b.bitcast(out.cast(value, kind, INT), DOUBLE))
