"""Calls of `@njit` functions, which mean what numba makes of them.

simkit's own are linked in, to be inlined. A user's is called through a `NjitLink`.
"""

import inspect
import itertools
from typing import Any

import numpy as np
from numba import NumbaError, types

from simkit.jit import backend, fingerprints, njit_links, ownership
from simkit.jit.compiler import calls, kinds, refusals
from simkit.jit.compiler.kinds import BOOL, FLOAT, INT, ITEM, Constant, Kind, Mask, Refusal
from simkit.jit.compiler.plans import CallSite, Plan, PlanBuilder, Value
from simkit.jit.lowering import numba_values, tuples
from simkit.jit.lowering.arrays import as_array
from simkit.jit.lowering.lists import as_row
from simkit.jit.lowering.numbers import number

_ADVICE = "pass it numbers, arrays, tuples of those or `rng`, or take @njit off"


def _call(site: CallSite, function: Any, args: tuple[Kind, ...], names: Any) -> Plan | None:
    if not fingerprints.is_jitted(function):
        return None
    script = PlanBuilder(site, *args)
    if ownership.is_internal(function.py_func.__module__):
        return _call_ours(script, function, names)
    return _UsersCall(script, function, names).plan()


def _as_data(script: PlanBuilder, value: Value) -> Value | None:
    held = number(value.kind) or as_array(value.kind) or value.kind
    return script.cast(value, held) if numba_values.numba_type(held) else None


def _rejected(script: PlanBuilder, function: Any) -> Refusal:
    given = ", ".join(refusals.describe(arg.kind) for arg in script.args) or "no arguments"
    return Refusal(f"numba cannot compile {function.__name__}() for {given}")


def _call_ours(script: PlanBuilder, function: Any, names: tuple[str, ...]) -> Plan:
    cut = len(script.args) - len(names)
    named = dict(zip(names, script.args[cut:], strict=True))
    try:
        bound = inspect.signature(function.py_func).bind(*script.args[:cut], **named).args
    except TypeError:
        raise Refusal(f"the arguments do not fit {function.__name__}()") from None
    given = [data for value in bound if (data := _as_data(script, value))]
    args = [value.kind for value in given]
    if len(given) < len(bound):
        raise _rejected(script, function)
    try:
        callee = backend.Compiled(function, [*map(numba_values.numba_type, args)])
    except NumbaError:
        raise _rejected(script, function) from None
    result = numba_values.result_kind(callee.returns, boxed=True)
    if result is None:
        raise _rejected(script, function)
    plan = numba_values.plan(script.site, callee, args, result, f"{function.__name__}() raises")
    return script.done(script.apply(plan, *given))


class _UsersCall:
    """Writes a function that makes the call, with `x0`, `x1` and so on for what varies.

    A list travels as a copy. So the call is left to plain Python if the function changes or returns
    it, if it may be given twice, or if it is empty, which numba cannot type.
    """

    def __init__(self, script: PlanBuilder, function: Any, names: tuple[str, ...]) -> None:
        self.script, self.function = script, function
        self.jitted = tuple(script.site.routine.program.fingerprint.jitted)
        self.leaves: list[Value] = []
        self.lists: list[str] = []
        words = [self._spelled(value) for value in script.args]
        cut = len(words) - len(names)
        words[cut:] = (f"{name}={word}" for name, word in zip(names, words[cut:], strict=True))
        self.call = f"{self._spelled(Value(Constant(function)))}({', '.join(words)})"

    def _spelled(self, value: Value) -> str:
        kind, name = value.kind, f"x{len(self.leaves)}"
        cls = refusals.class_of(kind)
        if cls is tuple and tuples.size(kind) is not None:
            return f"({''.join(f'{self._spelled(part)}, ' for part in self.script.parts(value))})"
        if isinstance(kind, Constant) and (cls is str or kind.value is None):
            return repr(kind.value)
        if isinstance(kind, Constant) and any(kind.value is each for each in self.jitted):
            return f"f{self.jitted.index(kind.value)}"
        row = as_row(kind)
        if cls is list and (isinstance(kind, Mask) or row and row.cell[ITEM] in (BOOL, INT, FLOAT)):
            self.leaves.append(self.script.call(np.array, value))
            self.lists.append(name)
            return f"listed_{name}"
        is_enum = isinstance(kind, Constant) and kinds.general(kind) == kind
        if is_enum or not (data := _as_data(self.script, value)):
            what = f"{self.function.__name__}() has @njit, and is given {refusals.describe(kind)}"
            raise Refusal(f"{what}; {_ADVICE}")
        self.leaves.append(data)
        return name

    def _source(self, result: str) -> str:
        lines = [f"def call({', '.join(f'x{index}' for index in range(len(self.leaves)))}):"]
        for name in self.lists:
            lines += [f"if len({name}) == 0: raise ValueError", f"listed_{name} = list({name})"]
        for one, other in itertools.combinations(self.lists, 2):
            lines += [f"if listed_{one} == listed_{other}: raise ValueError"]
        lines += [f"result = {self.call}"]
        lines += [f"if result is listed_{name}: raise ValueError" for name in self.lists]
        lines += [f"if listed_{name} != list({name}): raise ValueError" for name in self.lists]
        return "\n    ".join([*lines, f"return {result}"])

    def plan(self) -> Plan:
        script, args = self.script, [leaf.kind for leaf in self.leaves]
        if kinds.NEVER in args:
            return script.done(Value(kinds.NEVER))
        given = tuple(map(numba_values.numba_type, args))
        callee = njit_links.compiled(source := self._source("result"), given, self.jitted)
        if is_list := callee and isinstance(callee.returns, types.List):
            callee = njit_links.compiled(
                source := self._source("np.array(result)"), given, self.jitted
            )
        if callee is None:
            raise _rejected(script, self.function)
        name = self.function.__name__
        if (result := numba_values.result_kind(callee.returns, boxed=True)) is None:
            raise Refusal(
                f"{name}() has @njit, and returns {callee.returns}; "
                "return numbers, arrays or tuples of those, or take @njit off"
            )
        reason = f"{name}() raises"
        if self.lists:
            reason += ", or changes or returns its list; pass it an array"
        link = njit_links.NjitLink(source, given, callee.returns)
        plan = numba_values.plan(script.site, callee, args, result, reason, link)
        value = script.apply(plan, *self.leaves)
        if is_list:
            return script.finish(script.call(getattr, value, "tolist"))
        return script.done(value)


calls.FALLBACKS.append(_call)
