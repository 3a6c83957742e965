"""NumPy's functions and array arithmetic, as numba compiles them.

Each call becomes a one-line function for numba. It is first tried in NumPy on sample values, and
refused if the two disagree about the type of the result.
"""

import functools
import operator
import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np

from simkit.jit import backend
from simkit.jit.compiler import kinds, refusals, special_forms
from simkit.jit.compiler.calls import FALLBACKS
from simkit.jit.compiler.kinds import Array, Constant, Kind, Number, Refusal, ValueRow
from simkit.jit.compiler.plans import CallSite, Plan, PlanBuilder, Value
from simkit.jit.library import arrays as library
from simkit.jit.lowering import numba_values, tuples
from simkit.jit.lowering.arrays import as_array
from simkit.jit.lowering.lists import as_row
from simkit.jit.lowering.numbers import number

_SINGLE: dict[Any, str] = {
    operator.neg: "-{}",
    operator.pos: "+{}",
    operator.invert: "~{}",
    abs: "np.abs({})",
}
_UNLIKE_NUMPY = {"argpartition", "partition", "take", "put", "putmask", "place", "fill_diagonal"}
_EXACT = """add sub mul truediv floordiv mod neg pos abs absolute fabs sqrt where minimum maximum
    clip sort sign floor ceil rint square cumsum diff getitem reshape ravel flatten append repeat
    roll flip unique outer subtract multiply divide delete eye transpose expand_dims""".split()


def _is_numpy(function: Any) -> bool:
    module = getattr(function, "__module__", None) or ""
    return isinstance(function, np.ufunc) or (
        module.split(".")[0] == "numpy"
        and "random" not in module
        and function.__name__ not in _UNLIKE_NUMPY
    )


def _template(function: Any, args: Sequence[Kind]) -> str | None:
    """How the call is written, with `{}` for single arguments and `{rest}` for all that follow."""
    if getattr(function, "__objclass__", None) is np.ndarray:
        if (name := function.__name__) in _UNLIKE_NUMPY:
            return None
        return f"np.{name}({{all}})" if name in ("round", "nonzero") else f"{{}}.{name}({{rest}})"
    if _is_numpy(function):
        return "function({all})"
    if not (isinstance(function, (type, type(len))) and any(map(as_array, args))):
        return None
    if function is operator.getitem and as_array(args[0]):
        return "{}[{}]"
    if function in refusals.SYMBOLS:
        return f"{{}} {refusals.SYMBOLS[function]} {{}}"
    return _SINGLE.get(function)


def _call(site: CallSite, function: Any, args: tuple[Kind, ...], names: Any) -> Plan | None:
    if (template := _template(function, args)) is None:
        return None
    script, name = PlanBuilder(site, *args), function.__name__.strip("_")
    is_elementwise = isinstance(function, np.ufunc) or function in refusals.SYMBOLS
    given = [_for_numba(script, value, is_elementwise) for value in script.args]
    if function is np.bincount and given:  # numba does not look at the first
        script.call(library.check_not_negative, given[0])
    if is_elementwise and len(given) == 2:
        given = _matched(script, name, given)
    if any(value.kind is kinds.NEVER for value in given):
        return script.done(Value(kinds.NEVER))
    if any(isinstance(value.kind, kinds.OneOf) for value in given):
        return script.finish(function, *given, names=names)
    leaves: list[Value] = []
    constants: dict[str, Any] = {"np": np, "function": function}
    words = [_spelled(script, value, leaves, constants) for value in given]
    cut = len(words) - len(names)
    words[cut:] = (f"{name}={word}" for name, word in zip(names, words[cut:], strict=True))
    line = template.format(*words, all=", ".join(words), rest=", ".join(words[1:]))
    passed = tuple(leaf.kind for leaf in leaves)
    built = _build(
        line, tuple((name, Constant(value)) for name, value in constants.items()), passed
    )
    theirs = built and numba_values.result_kind(built.returns, boxed=False)
    result = theirs and _agreed(theirs, _tried(line, constants, leaves), leaves)
    if not (built and result):
        return None
    reason = f"{name} fails, or is given shapes that do not fit"
    value = script.apply(numba_values.plan(site, built, passed, result, reason), *leaves)
    if _is_float(result) and name not in _EXACT:
        return script.finish(special_forms.inexact, value)
    return script.done(value)


@functools.cache
def _build(
    line: str, constants: tuple[tuple[str, Constant], ...], args: tuple[Kind, ...]
) -> backend.Compiled | None:
    names = {name: known.value for name, known in constants} | {"__name__": __name__}
    function = eval(f"lambda {', '.join(f'x{index}' for index in range(len(args)))}: {line}", names)
    try:
        with backend.own_settings(boundscheck=True), warnings.catch_warnings(action="ignore"):
            built = backend.Compiled.of(function, [*map(numba_values.numba_type, args)])
    except Exception:  # numba has no common base class for what it rejects
        return None
    return None if built.is_tied else built


def _dtype(kind: Kind) -> np.dtype | None:
    if array := as_array(kind):
        return array.dtype
    return np.dtype(scalar.cls) if (scalar := number(kind)) else None


def _is_float(kind: Kind) -> bool:
    return (dtype := _dtype(kind)) is not None and dtype.kind == "f"


def _for_numba(script: PlanBuilder, value: Value, is_elementwise: bool) -> Value:
    """NumPy takes a list for an array."""
    cls = refusals.class_of(value.kind)
    is_long = cls is tuple and (is_elementwise or as_row(kinds.general(value.kind)))
    return script.call(np.array, value) if cls in (list, range) or is_long else value


def _matched(script: PlanBuilder, name: str, pair: list[Value]) -> list[Value]:
    """Give both sides the type that NumPy would, and guard what numba gets wrong."""
    if any(_dtype(value.kind) is None for value in pair):
        return pair
    scalars = [number(value.kind) for value in pair]
    samples = (s.cls(1) if s else _dtype(v.kind) for s, v in zip(scalars, pair, strict=True))
    common = np.result_type(*samples)
    pair = [
        script.call(common.type, value) if scalar else script.call(np.asarray, value, common)
        for scalar, value in zip(scalars, pair, strict=True)
    ]
    if name.endswith("shift") or (name in ("pow", "power") and common.kind != "f"):
        script.call(library.check_counts, pair[1])
    return pair


def _spelled(
    script: PlanBuilder, value: Value, leaves: list[Value], constants: dict[str, Any]
) -> str:
    kind = value.kind
    if refusals.class_of(kind) is slice or tuples.size(kind) is not None:
        parts = [_spelled(script, part, leaves, constants) for part in script.parts(value)]
        maker = "slice" if tuples.size(kind) is None else ""
        return f"{maker}({''.join(f'{part}, ' for part in parts)})"
    held = number(kind) or as_array(kind) or kind
    if isinstance(held, Constant):
        is_class = isinstance(held.value, type) and held.value in (int, float, bool)
        constants[f"c{len(constants)}"] = np.dtype(held.value).type if is_class else held.value
        return f"c{len(constants) - 1}"
    if not isinstance(held, (Number, Array)):
        raise Refusal(f"NumPy is given {refusals.describe(kind)} here; pass numbers or arrays")
    leaves.append(script.cast(value, held))
    return f"x{len(leaves) - 1}"


def _tried(line: str, constants: dict[str, Any], leaves: list[Value]) -> Any:
    """What NumPy makes of ones; `Ellipsis` if they happen not to fit."""

    def sample(kind: Any) -> Any:
        return np.ones((1,) * kind.ndim, kind.dtype) if isinstance(kind, Array) else kind.cls(1)

    try:
        with warnings.catch_warnings(action="ignore"):
            return eval(
                line, constants | {f"x{i}": sample(leaf.kind) for i, leaf in enumerate(leaves)}
            )
    except TypeError:
        return TypeError
    except Exception:
        return Ellipsis


def _agreed(kind: Kind, sample: Any, leaves: list[Value]) -> Kind | None:
    if sample is Ellipsis:
        return kind
    if isinstance(kind, ValueRow) and isinstance(sample, tuple) and len(sample) == len(kind.items):
        pairs = zip(kind.items, sample, strict=True)
        items = [found for pair in pairs if (found := _agreed(*pair, leaves))]
        return ValueRow(tuple, tuple(items)) if len(items) == len(sample) else None
    if isinstance(sample, np.ndarray) and not sample.ndim:
        sample = sample[()]
    real = kinds.general(Constant(sample))
    if isinstance(kind, Number) and isinstance(real, Number):
        return real if np.dtype(kind.cls) == np.dtype(real.cls) else None
    if isinstance(kind, Array) and isinstance(real, Array):
        return kind if (kind.dtype, kind.ndim) == (real.dtype, real.ndim) else None
    return kind if kind == real else None


FALLBACKS.append(_call)
