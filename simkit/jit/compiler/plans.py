"""A plan says what a call returns and how to write its code. A script strings plans together."""

import inspect
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from simkit.jit.compiler.kinds import NEVER, Cell, Constant, Kind, ValueRow, fixed_items
from simkit.jit.style import CompileStyle

if TYPE_CHECKING:
    from simkit.jit.compiler.inference import TypedFunction

F = TypeVar("F", bound=Callable[..., Any])

Where = tuple[str, int] | None
"""A file and line in users' code."""


@dataclass
class Plan:
    """`emit(out, *arguments)` borrows its arguments. Its result is owned, unless it is `lent`."""

    result: Kind
    emit: Callable[..., Any] = lambda out, *values: None  # noqa: E731
    lent: bool = False
    """The result is a part of the first argument, and lasts as long."""
    in_place: bool = False
    """The first argument is a pointer to its variable."""


def known(value: Any) -> Plan:
    return Plan(Constant(value), lent=True)


def raises(error: type[BaseException] | None, reason: str) -> Plan:
    """With no `error`, the decision is handed to plain Python."""
    return Plan(NEVER, lambda out, *values: out.fail(True, error, reason))


@dataclass(frozen=True)
class CallSite:
    """Where a call is made. `path` holds the calls that led there."""

    routine: "TypedFunction"
    path: tuple[Any, ...]
    where: Where
    alive: tuple[Kind, ...] = ()
    """The kinds of the variables that are needed after it."""

    @property
    def checked(self) -> bool:
        return self.routine.source.is_checked

    @property
    def checks_indices(self) -> bool:
        routine = self.routine
        return routine.source.checks_indices and routine.program.style is not CompileStyle.UNCHECKED

    def cell(self, purpose: Any) -> Cell:
        origin, cells = (*self.path, purpose), self.routine.program.cells
        return cells[origin] if origin in cells else cells.setdefault(origin, Cell(origin))

    def call(self, function: Any, *args: Kind, names: Sequence[str] = ()) -> Plan:
        """The plan for calling a Python object."""
        return self.routine.program.resolve(self, function, args, tuple(names))


class Lowering(NamedTuple):
    make: Callable[..., Plan | None]
    signature: inspect.Signature
    whole: bool


LOWERINGS: dict[Any, list[Lowering]] = defaultdict(list)


def lowers(*functions: Any, whole: bool = False) -> Callable[[F], F]:
    """Register `make(site, *kinds)`, which gives a plan or else None.

    It gets `function` and the keywords' `names` too if it asks for them. An `OneOf` is split into
    its members first, unless the lowering takes it `whole`.
    """

    def register(make: F) -> F:
        for function in functions:
            LOWERINGS[function].append(Lowering(make, inspect.signature(make), whole))
        return make

    return register


class Value(NamedTuple):
    kind: Kind
    place: int = -1


class PlanBuilder:
    """Makes one plan out of several."""

    def __init__(self, site: CallSite, *args: Kind) -> None:
        self.site, self.args = site, [Value(kind, place) for place, kind in enumerate(args)]
        self._steps: list[tuple[Plan, Sequence[Value]]] = []

    def apply(self, plan: Plan, *args: Value) -> Value:
        if self._steps and self._steps[-1][0].result is NEVER:
            return Value(NEVER)
        self._steps.append((plan, args))
        return Value(plan.result, len(self.args) + len(self._steps) - 1)

    def call(self, function: Any, *args: Any, names: Sequence[str] = ()) -> Value:
        """Arguments that are no `Value` are constants. So is the function."""
        if isinstance(function, Value):
            function, args = CALL, (function, *args)
        values = [arg if isinstance(arg, Value) else Value(Constant(arg)) for arg in args]
        site = replace(self.site, path=(*self.site.path, len(self._steps)))
        return self.apply(site.call(function, *(v.kind for v in values), names=names), *values)

    def cast(self, value: Value, kind: Kind) -> Value:
        if value.kind == kind:
            return value
        return self.apply(Plan(kind, lambda out, v: out.cast(v, value.kind, kind), True), value)

    def group(self, tag: Any, *items: Value) -> Value:
        kind = ValueRow(tag, tuple(item.kind for item in items))
        return self.apply(Plan(kind, lambda out, *values: out.group(kind, values), True), *items)

    def parts(self, value: Value) -> list[Value]:
        """Of a `ValueRow`, or of a constant that could be one."""
        if isinstance(value.kind, Constant):
            return [Value(Constant(item)) for item in fixed_items(value.kind.value) or ()]
        assert isinstance(value.kind, ValueRow)
        return [
            self.apply(Plan(kind, lambda out, v, i=i: out.b.extract_value(v, i), True), value)
            for i, kind in enumerate(value.kind.items)
        ]

    def done(self, result: Value) -> Plan:
        is_alone = all(isinstance(arg.kind, Constant) for arg in self.args[1:])
        lent = is_alone and all(plan.lent for plan, _ in self._steps)
        if self._steps and self._steps[-1][0].result is NEVER:
            result = Value(NEVER)

        def emit(out: Any, *given: Any) -> Any:
            values, is_owned = [*given], False
            for plan, args in self._steps:
                value = out.run(
                    plan, *(values[a.place] if a.place >= 0 else out.nothing for a in args)
                )
                is_last = len(values) == result.place == len(given) + len(self._steps) - 1
                is_owned = is_last and not plan.lent
                if not (plan.lent or is_last):
                    out.temporary(plan.result, value)
                values.append(value)
            if result.place < 0:
                return None
            found = values[result.place]
            return found if lent or is_owned else out.hold(result.kind, found)

        return Plan(result.kind, emit, lent)

    def finish(self, function: Any, *args: Any, names: Sequence[str] = ()) -> Plan:
        return self.done(self.call(function, *args, names=names))


def CALL(function: Any, *args: Any) -> Any:
    """Stands for calling a value whose identity is not known, or not yet looked at."""
