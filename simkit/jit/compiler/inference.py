"""Infers the kind of each variable in each block, for all functions that an entry reaches.

What a list holds, or a recursive function returns, may only be learnt after it was needed. So the
whole program is inferred again until nothing has widened.
"""

import heapq
import inspect
import operator
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from types import CodeType, FunctionType
from typing import Any, NamedTuple

from simkit.jit import fingerprints
from simkit.jit.compiler import bytecode, kinds, refusals, special_forms
from simkit.jit.compiler.graph import CAUGHT, Block, Graph, Operand, Source, Step
from simkit.jit.compiler.kinds import Cell, Constant, HeapObject, Kind, Mask, Refusal, ValueRow
from simkit.jit.compiler.plans import CALL, CallSite, Plan, Where, raises
from simkit.jit.library.syntax import Box
from simkit.jit.style import CompileStyle

Scope = dict[str, Kind]

ERROR = ValueRow(BaseException, (kinds.INT,))
_UNSET = Constant(special_forms.UNSET)
_MAX_PASSES, _MAX_NESTING, _MAX_VISITS = 100, 60, 40
_ONLY_LOOK = (special_forms.take, special_forms.require, isinstance, type, operator.is_)


@dataclass(frozen=True)
class Closure:
    """The tag of a nested function: its captured variables, defaults and keyword defaults."""

    source: Source


@dataclass(frozen=True)
class UnstartedGenerator:
    """The tag of a generator that is still only its arguments."""

    source: Source


class _NewBox(Exception):
    """A variable has been found to need a `Box`, so inference starts again."""


def is_unstarted(kind: Kind) -> bool:
    rows = (m for m in kinds.members(kind) if isinstance(m, ValueRow))
    return any(isinstance(row.tag, UnstartedGenerator) for row in rows)


class TypedStep(NamedTuple):
    step: Step
    plan: Plan
    args: tuple[Operand, ...]
    scope: Scope
    """Before the step."""
    where: Where
    made: Sequence["HeapObject | TypedFunction"] = ()
    """At least the lists that it makes and the functions that it calls."""


@dataclass
class TypedBlock:
    steps: list[TypedStep] = field(default_factory=list)
    scope: Scope = field(default_factory=dict)
    """At its end."""
    exits: dict[int, Scope] = field(default_factory=dict)
    is_cut: bool = False
    """Whether its last step never returns."""
    refusal: tuple[Refusal, Where] | None = None


def kind_of(operand: Operand, scope: Scope) -> Kind:
    return operand if isinstance(operand, Constant) else scope[operand]


class TypedFunction:
    """A function, for one row of argument kinds. A generator's `result` is what it yields."""

    def __init__(
        self, program: "TypedProgram", source: Source, args: tuple[Kind, ...], at: Any
    ) -> None:
        self.program, self.source, self.args = program, source, args
        self.path, self.where = (*at[0], source.code), at[1]
        self.memory = program.memories[self.path]
        self.result: Kind = self.memory["result"]
        self.is_open, self.is_recursive = True, False
        self.starts: dict[int, Scope] = {}
        self.blocks: dict[int, TypedBlock] = {}
        self.made: list[HeapObject | TypedFunction] = []
        """For the step that is being inferred."""
        self.borrows: list[HeapObject] = []
        """The lists for which its caller gives it room."""

    @property
    def is_generator(self) -> bool:
        return bool(self.source.code.co_flags & inspect.CO_GENERATOR)

    def infer(self) -> None:
        code = self.source.code
        captured = zip(
            code.co_freevars if self.source.free is None else (), self.args, strict=False
        )
        boxed = {
            name for name, kind in captured if isinstance(kind, HeapObject) and kind.cls is Box
        }
        self.graph = graph = self.program.graph(self.source, boxed)
        self._todo: list[int] = []
        self._enter(0, dict(zip(graph.parameters, self.args, strict=True)))
        result, visits = self.result, 0
        while self._todo:
            label, visits = heapq.heappop(self._todo), visits + 1
            if visits > _MAX_VISITS * len(graph.blocks):
                raise Refusal("a loop nests tuples or iterators ever deeper; use a list", True)
            typed = self.blocks[label] = self._block(label, graph.blocks[label])
            end = graph.blocks[label].end
            if not typed.is_cut and end.how == ("yield" if self.is_generator else "return"):
                result = kinds.join(result, kind_of(end.operand, typed.scope))
        if self.is_recursive:
            self.memory.widen("result", result)
            result = self.memory["result"]
        self.result, self.is_open = result, False
        if not self.source.is_users:  # let the users' call take the blame
            for typed in self.blocks.values():
                if typed.refusal:
                    raise typed.refusal[0]

    def _enter(self, label: int, scope: Scope) -> None:
        before = self.starts.get(label)
        after = {
            name: kinds.join((before or {}).get(name, kinds.NEVER), scope.get(name, _UNSET))
            for name in sorted(self.graph.blocks[label].live)
        }
        if after != before:
            self.starts[label] = after
            if label not in self._todo:
                heapq.heappush(self._todo, label)

    def where_is(self, line: int) -> Where:
        return (self.source.code.co_filename, line) if self.source.is_users else self.where

    def _block(self, label: int, block: Block) -> TypedBlock:
        typed = TypedBlock(scope=self.starts[label])
        line = block.end.line
        try:
            for index, step in enumerate(block.steps):
                line = step.line
                for part in (*self._sharing(step, typed.scope), step):
                    self._step(block, typed, part, (label, index, part is step))
                    if typed.is_cut:
                        return typed
            if block.end.how == "refuse":
                line = block.end.line
                raise Refusal(*_reason(block.end.operand))
            if block.end.how == "yield" and block.catcher is not None:
                raise Refusal("`yield` inside `try` does not compile; move it out", True)
            if block.end.how == "return" and self.is_generator:
                if kind_of(block.end.operand, typed.scope) != kinds.NONE:
                    raise Refusal("a generator's `return` cannot have a value; `yield` it")
        except Refusal as refusal:
            typed.is_cut, where = True, self.where_is(line)
            if block.doomed:
                stop = Step("%", Constant(None), (), (), line)
                typed.steps.append(TypedStep(stop, raises(None, refusal.reason), (), {}, where))
            else:
                typed.refusal = refusal, where
            return typed
        if block.catcher is not None and block.end.how == "raise":
            self._enter(block.catcher, typed.scope | {CAUGHT: ERROR})
        if block.end.how == "yield":
            self._protect(self.source.code.co_cellvars, [kind_of(block.end.operand, typed.scope)])
        typed.exits = dict(_exits(block, typed))
        for target, scope in typed.exits.items():
            self._enter(target, scope)
        return typed

    def _sharing(self, step: Step, scope: Scope) -> list[Step]:
        """A generator is copied like a number, so one that is used again must move to the heap."""
        reads = [] if step.calls(*_ONLY_LOOK) else step.reads
        again = {n for n in reads if (n in step.live and n != step.target) or reads.count(n) > 1}
        return [
            Step(name, Constant(special_forms.share), (name,), (), step.line, step.live | {*reads})
            for name in sorted(again)
            if is_unstarted(scope[name])
        ]

    def _step(self, block: Block, typed: TypedBlock, step: Step, place: Any) -> None:
        scope, where = typed.scope, self.where_is(step.line)
        if block.catcher is not None:
            self._enter(block.catcher, scope | {CAUGHT: ERROR})
        function, args = CALL, (step.callee, *step.args)
        if isinstance(step.callee, Constant):
            function, args = step.callee.value, step.args
        alive = tuple(kind for name, kind in scope.items() if name in step.live)
        site = CallSite(self, (*self.path, (*place, step.target)), where, alive)
        self.made = []
        plan = site.call(function, *(kind_of(arg, scope) for arg in args), names=step.names)
        typed.steps.append(TypedStep(step, plan, args, scope, where, self.made))
        after = scope | {step.target: plan.result}
        typed.scope = {name: kind for name, kind in after.items() if name in step.live}
        typed.is_cut = plan.result is kinds.NEVER
        if step.target in self.source.code.co_cellvars and step.calls(special_forms.copy):
            self._protect([step.target], [*typed.scope.values(), *self.args])

    def _protect(self, names: Any, alive: list[Kind]) -> None:
        """Box the variables that may change while a closure that has a copy is still alive."""
        boxed = self.program.boxed[self.source.code]
        for kind in (part for whole in alive for part in kinds.reachable(whole)):
            if isinstance(kind, ValueRow) and isinstance(
                kind.tag, (Closure, UnstartedGenerator, TypedFunction)
            ):
                source = kind.tag.source
                exposed = {*names} & {*source.code.co_freevars} if source.free is None else set()
            elif isinstance(kind, HeapObject) and "captures" in kind.cell.fields:
                exposed = {*names}
            else:
                continue
            if exposed - boxed:
                boxed |= exposed
                raise _NewBox


def _reason(operand: Operand) -> tuple[str, bool]:
    assert isinstance(operand, Constant)
    return operand.value.reason, operand.value.firm


def _exits(block: Block, typed: TypedBlock) -> Any:
    """The targets that can be reached. After `is` or `isinstance`, each side knows more."""
    end, scope = block.end, typed.scope
    if end.how != "branch":
        yield from ((target, scope) for target in end.targets)
        return
    test, sides = kind_of(end.operand, scope), _sides(end.operand, typed)
    for target, taken in zip(end.targets, (True, False), strict=True):
        if not isinstance(test, Constant) or test.value == taken:
            is_fork = end.targets[0] != end.targets[1]
            yield target, scope | sides.get(taken, {}) if is_fork else scope


def _sides(wanted: Operand, typed: TypedBlock) -> dict[bool, Scope]:
    """What a variable can be where a test of its kind is true, and where it is false."""
    positive, changed = True, set[Operand]()
    for step, _, args, scope, *_ in reversed(typed.steps):
        if step.target == wanted and step.calls(operator.is_, isinstance):
            name, other = args[0], kind_of(args[1], scope)
            if not isinstance(name, str) or name in changed or name not in typed.scope:
                break
            members = kinds.members(typed.scope[name])
            if (passed := _passing(step, members, other)) is None:
                break
            failed = (kind for kind in members if kind not in passed)
            yes, no = kinds.either(passed), kinds.either(failed)
            return {positive: {name: yes}, not positive: {name: no}}
        if step.target == wanted:
            if not step.calls(bool, operator.not_):
                break
            wanted, positive = args[0], positive == step.calls(bool)
        changed.add(step.target)
    return {}


def _passing(test: Step, members: tuple[Kind, ...], other: Kind) -> list[Kind] | None:
    if test.calls(operator.is_):
        is_unique = isinstance(other, Constant) and kinds.general(other) == other
        return [other] if is_unique and not kinds.is_text(other) else None
    given = other.items if isinstance(other, ValueRow) else (other,)
    classes = tuple(kind.value for kind in given if isinstance(kind, Constant))
    passed = [kind for kind in members if issubclass(refusals.class_of(kind), classes)]
    return passed if len(classes) == len(given) else None


class TypedProgram:
    """One compilation."""

    def __init__(
        self,
        resolve: Callable[..., Plan],
        fingerprint: fingerprints.CodeFingerprint,
        style: CompileStyle,
    ) -> None:
        self.resolve, self.fingerprint, self.style = resolve, fingerprint, style
        self.uses_numba = False
        """Whether arrays may come from numba's allocator."""
        self.constants: dict[Any, Any] = {}
        """Objects that were made while compiling, and must be the same in each pass."""
        self.cells: dict[tuple[Any, ...], Cell] = {}
        self.memories: dict[tuple[Any, ...], Cell] = defaultdict(Cell)
        """By path, what earlier passes learnt about a recursive function."""
        self.boxed: dict[CodeType, set[str]] = defaultdict(set)
        self.shared: list[Kind] = []
        """The generators that move to the heap."""
        self._sources: dict[Any, Source] = {}
        self._graphs: dict[Any, Graph] = {}
        self._routines: dict[Any, TypedFunction | Refusal] = {}
        self._open: list[TypedFunction] = []

    def settle(self, function: FunctionType, args: tuple[Kind, ...]) -> TypedFunction:
        for _ in range(_MAX_PASSES):
            before, self._routines, self.shared = Cell.changes, {}, []
            try:
                root = self.routine(self.source(function), args, (), None)
            except _NewBox:  # what was learnt holds closures with copies of the variable
                self.cells, self.memories = {}, defaultdict(Cell)
                continue
            except Refusal:
                if Cell.changes == before:
                    raise
            if Cell.changes == before:
                return root
        raise Refusal("its types keep changing; give each variable one kind of value", True)

    def members_of(self, enumeration: Any) -> list[Any]:
        return self.constants.setdefault(enumeration, list(enumeration))

    def source(self, function: FunctionType) -> Source:
        if function not in self._sources:
            names = fingerprints.scope(function)
            free = {name: names[name] for name in function.__code__.co_freevars if name in names}
            self._sources[function] = Source(function.__code__, function.__globals__, free)
        return self._sources[function]

    def nested(self, code: CodeType, outer: Source) -> Source:
        return self._sources.setdefault(
            (id(code), id(outer.names)), Source(code, outer.names, None)
        )

    def graph(self, source: Source, boxed_outside: set[str]) -> Graph:
        code = source.code
        if code not in self.boxed:
            self.boxed[code] = bytecode.assigned_inside(code) & {*code.co_cellvars}
        key = source, frozenset(self.boxed[code] | boxed_outside)
        if key not in self._graphs:
            self._graphs[key] = bytecode.read(*key)
        return self._graphs[key]

    def routine(
        self, source: Source, args: tuple[Kind, ...], path: Any, where: Where
    ) -> TypedFunction:
        """Its `args` may be wider than those asked for."""
        for depth, routine in enumerate(self._open):
            if routine.source is source and (source.is_users or routine.args == args):
                self._open[-1].made.append(routine)
                return self._reenter(depth, args)
        found = self._routines.get((source, args)) or self._routines.get((source, args, path))
        if found is None:
            found = self._infer(source, args, path, where)
        if isinstance(found, Refusal):
            raise found
        if self._open:
            self._open[-1].made.append(found)
        return found

    def _reenter(self, depth: int, args: tuple[Kind, ...]) -> TypedFunction:
        routine = self._open[depth]
        routine.is_recursive = True
        for inner in self._open[depth:]:
            inner.memory.widen("cyclic", kinds.NONE)
        for index, (kind, had) in enumerate(zip(args, routine.args, strict=True)):
            if kinds.join(had, kind) != had:
                routine.memory.widen(str(index), kinds.join(had, kind))
        return routine

    def _infer(self, source: Source, args: tuple[Kind, ...], path: Any, where: Where) -> Any:
        if len(self._open) > _MAX_NESTING:
            raise Refusal("calls or values are nested too deeply here", True)
        memory = self.memories[(*path, source.code)]
        wider = tuple(kinds.join(kind, memory[str(index)]) for index, kind in enumerate(args))
        routine = TypedFunction(self, source, wider, (path, where))
        self._open.append(routine)
        try:
            routine.infer()
        except Refusal as refusal:
            return self._routines.setdefault((source, args), refusal)
        finally:
            self._open.pop()
        # What a function builds and returns belongs to its caller, apart from other callers'.
        made = [
            k.cell for k in kinds.reachable(routine.result) if isinstance(k, (HeapObject, Mask))
        ]
        is_own = any(cell.origin[: len(routine.path)] == routine.path for cell in made)
        self._routines[(source, args, path) if is_own else (source, args)] = routine
        return routine
