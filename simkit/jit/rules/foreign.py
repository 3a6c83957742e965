"""NumPy's functions and array arithmetic, and text, as numba compiles them.

Each call becomes a one-line function for numba. It is first tried in NumPy on sample values, and
refused if the two disagree about the type of the result.
"""

import functools
import operator
import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np

from simkit.jit.compiler import forms, kinds, refusals
from simkit.jit.compiler.calls import FALLBACKS
from simkit.jit.compiler.kinds import TEXT, Array, Group, Kind, Known, Number, Refusal
from simkit.jit.compiler.plans import Plan, Script, Site, Value
from simkit.jit.library import arrays as library
from simkit.jit.rules import tuples
from simkit.jit.rules.arrays import as_array
from simkit.jit.rules.lists import as_row
from simkit.jit.rules.numbers import number

_SINGLE = {operator.neg: "-{}", operator.pos: "+{}", operator.invert: "~{}", abs: "np.abs({})"}
_ON_TEXT = {len: "len({})", ord: "ord({})", operator.contains: "{1} in {0}"}
_UNLIKE_NUMPY = {"argpartition", "partition", "take", "put", "putmask", "place", "fill_diagonal"}
_EXACT = """add sub mul truediv floordiv mod neg pos abs absolute fabs sqrt where minimum maximum clip
    sort sign floor ceil rint square cumsum diff getitem astype reshape ravel flatten concatenate
    stack vstack hstack append repeat roll flip unique outer add subtract multiply divide""".split()


def _is_numpy(function: Any) -> bool:
    module = getattr(function, "__module__", None) or ""
    return isinstance(function, np.ufunc) or (
        module.split(".")[0] == "numpy"
        and "random" not in module
        and function.__name__ not in _UNLIKE_NUMPY
    )


def _template(function: Any, args: Sequence[Kind]) -> str | None:
    """How the call is written, with `{}` for single arguments and `{rest}` for all that follow."""
    has_array, has_text = any(map(as_array, args)), any(map(kinds.is_text, args))
    if getattr(function, "__objclass__", None) in (str, np.ndarray):
        name = function.__name__
        if function.__objclass__ is np.ndarray and name in _UNLIKE_NUMPY:
            return None
        return f"np.{name}({{all}})" if name in ("round", "nonzero") else f"{{}}.{name}({{rest}})"
    if _is_numpy(function):
        return "function({all})"
    if not isinstance(function, (type, type(len))):
        return None
    if function in (str, chr) and list(map(number, args)) == [kinds.INT]:
        return "function({all})"
    if function is operator.getitem and (as_array(args[0]) or kinds.is_text(args[0])):
        return "{}[{}]"
    if function in refusals.SYMBOLS and (has_array or has_text):
        return (
            None
            if refusals.SYMBOLS[function] == "%" and has_text
            else f"{{}} {refusals.SYMBOLS[function]} {{}}"
        )
    return _SINGLE.get(function) if has_array else _ON_TEXT.get(function) if has_text else None


def _call(site: Site, function: Any, args: tuple[Kind, ...], names: Any) -> Plan | None:
    if (template := _template(function, args)) is None:
        return None
    script, name = Script(site, *args), function.__name__.strip("_")
    is_elementwise = isinstance(function, np.ufunc) or function in refusals.SYMBOLS
    given = [_for_numba(script, value, is_elementwise) for value in script.args]
    if is_elementwise and len(given) == 2 and not any(kinds.is_text(v.kind) for v in given):
        given = _matched(script, name, given)
    if any(value.kind is kinds.NEVER for value in given):
        return script.done(Value(kinds.NEVER))
    if any(isinstance(value.kind, kinds.Either) for value in given):
        return script.finish(function, *given, names=names)
    leaves: list[Value] = []
    constants: dict[str, Any] = {"np": np, "function": function}
    words = [_spelled(script, value, leaves, constants) for value in given]
    cut = len(words) - len(names)
    words[cut:] = (f"{name}={word}" for name, word in zip(names, words[cut:], strict=True))
    line = template.format(*words, all=", ".join(words), rest=", ".join(words[1:]))
    from simkit.jit.rules import bridge

    built = bridge.build(line, tuple(constants.items()), tuple(leaf.kind for leaf in leaves))
    result = built and _agreed(built.result, _tried(line, constants, leaves), leaves)
    if not (built and result):
        return None
    site.routine.program.uses_numba = True
    reason = f"{name} fails, or is given shapes that do not fit"
    value = script.apply(Plan(result, functools.partial(built.emit, result, reason)), *leaves)
    is_float = (
        isinstance(result, Array)
        and result.dtype.kind == "f"
        or isinstance(result, Number)
        and result.letter == "f"
    )
    return (
        script.finish(forms.inexact, value)
        if is_float and name not in _EXACT
        else script.done(value)
    )


def _for_numba(script: Script, value: Value, is_elementwise: bool) -> Value:
    """NumPy takes a list for an array."""
    cls = refusals.class_of(value.kind)
    is_long = cls is tuple and (is_elementwise or as_row(kinds.general(value.kind)))
    return script.call(np.array, value) if cls in (list, range) or is_long else value


def _matched(script: Script, name: str, pair: list[Value]) -> list[Value]:
    """Give Python's numbers the other side's type, as NumPy does, and guard what numba gets wrong."""
    for side in (0, 1):
        scalar, other = number(pair[side].kind), as_array(pair[1 - side].kind)
        if scalar and other and not scalar.is_numpy:
            pair[side] = script.call(np.result_type(other.dtype, scalar.cls(1)).type, pair[side])
    is_float = any(
        np.dtype(
            getattr(as_array(v.kind), "dtype", None) or getattr(number(v.kind), "cls", float)
        ).kind
        == "f"
        for v in pair
    )
    if name.endswith("shift") or (name in ("pow", "power") and not is_float):
        script.call(library.check_counts, pair[1])
    return pair


def _spelled(script: Script, value: Value, leaves: list[Value], constants: dict[str, Any]) -> str:
    kind = value.kind
    if refusals.class_of(kind) is slice or tuples.size(kind) is not None:
        parts = [_spelled(script, part, leaves, constants) for part in script.parts(value)]
        return f"{'slice' * (tuples.size(kind) is None)}({''.join(f'{part}, ' for part in parts)})"
    held = number(kind) or as_array(kind) or kind
    if isinstance(held, Known):
        is_class = isinstance(held.value, type) and held.value in (int, float, bool)
        constants[f"c{len(constants)}"] = np.dtype(held.value).type if is_class else held.value
        return f"c{len(constants) - 1}"
    if not (isinstance(held, (Number, Array)) or held is TEXT):
        raise Refusal(f"NumPy is given {refusals.describe(kind)} here; pass numbers or arrays")
    leaves.append(script.cast(value, held))
    return f"x{len(leaves) - 1}"


def _tried(line: str, constants: dict[str, Any], leaves: list[Value]) -> Any:
    """What NumPy makes of ones; `Ellipsis` if they happen not to fit."""

    def sample(kind: Kind) -> Any:
        return (
            np.ones((1,) * kind.ndim, kind.dtype)
            if isinstance(kind, Array)
            else kind.cls(1)
            if isinstance(kind, Number)
            else "11"
        )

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
    if isinstance(kind, Group) and isinstance(sample, tuple) and len(sample) == len(kind.items):
        items = [
            found
            for pair in zip(kind.items, sample, strict=True)
            if (found := _agreed(*pair, leaves))
        ]
        return Group(tuple, tuple(items)) if len(items) == len(sample) else None
    if isinstance(sample, np.ndarray) and not sample.ndim:
        sample = sample[()]
    real = TEXT if isinstance(sample, str) else kinds.general(Known(sample))
    if isinstance(kind, Number) and isinstance(real, Number):
        return real if np.dtype(kind.cls) == np.dtype(real.cls) else None
    if isinstance(kind, Array) and isinstance(real, Array):
        return kind if (kind.dtype, kind.ndim) == (real.dtype, real.ndim) else None
    return kind if kind == real else None


FALLBACKS.append(_call)
