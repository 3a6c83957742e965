"""Writes a routine as an LLVM function.

A variable has a slot for each kind that it takes, and owns what is in it until it is no longer
needed. A generator keeps the slots that live across a `yield` in its frame, which is a `ValueRow`.
"""

from typing import Any

from simkit.jit.compiler import heap, inference, kinds, layout, loop_hints, special_forms
from simkit.jit.compiler.graph import CAUGHT, SEALED, Block, Operand
from simkit.jit.compiler.ir_builder import CATCHABLE, IRBuilder, IRModule
from simkit.jit.compiler.kinds import INT, Array, Constant, Kind, Pointer, ValueRow
from simkit.jit.compiler.layout import POINTER, STATUS, WORD, llvm, zero
from simkit.jit.failures import CompileError, Suspend

_DONE = -1
_UNSET = Constant(special_forms.UNSET)


def frame_slots(routine: inference.TypedFunction) -> list[tuple[str, Kind]]:
    scopes = (routine.starts[label].items() for label in _resumptions(routine))
    return list(dict.fromkeys(slot for scope in scopes for slot in scope))


def _resumptions(routine: inference.TypedFunction) -> list[int]:
    ends = (
        routine.graph.blocks[label].end for label, typed in routine.blocks.items() if typed.exits
    )
    return [0, *(end.targets[0] for end in ends if end.how == "yield")]


def frame(routine: inference.TypedFunction) -> ValueRow:
    """Its first item is the label to go on from."""
    return ValueRow(routine, (INT, *(kind for _, kind in frame_slots(routine))))


def produced(routine: inference.TypedFunction) -> Kind:
    if routine.is_generator:
        return kinds.join(routine.result, Constant(special_forms.END))
    return routine.result


def declare(unit: IRModule, routine: inference.TypedFunction) -> Any:
    args = [POINTER] if routine.is_generator else map(llvm, (*routine.args, *routine.borrows))
    function = unit.define(routine.source.code.co_name, STATUS, POINTER, POINTER, *args)
    for argument, kind in zip(function.args[2:], routine.args, strict=False):
        if isinstance(kind, (Array, Pointer)) and not routine.is_generator:
            argument.add_attribute("noundef")  # or LLVM may hide from itself that it has no owner
    if routine.is_generator and "cyclic" not in routine.memory.fields:
        function.attributes.add("alwaysinline")
    elif routine.source.is_seldom:
        function.attributes.add("noinline")
        function.attributes.add("cold")
    return function


class FunctionWriter:
    def __init__(self, unit: IRModule, routine: inference.TypedFunction, function: Any) -> None:
        self.out, self.routine, self.graph = IRBuilder(unit, function), routine, routine.graph
        self.b = self.out.b
        self.slots: dict[tuple[str, Kind], Any] = {}
        self.labels: dict[int, Any] = {}
        self.ways_back: dict[int, Any] = {}
        self.todo: list[int] = []
        self.now = -1
        self.values: dict[str, Any] = {}
        """The variables of this block that own nothing, and so need no slot."""
        steps = (each for typed in routine.blocks.values() for each in typed.steps)
        assigned = {each.step.target for each in steps if not _is_void(each)}
        self.borrowed = set() if routine.is_generator else {*self.graph.parameters} - assigned

    def write(self) -> None:
        out, routine = self.out, self.routine
        out.where = routine.where_is(routine.source.code.co_firstlineno)
        out.may_recurse = "cyclic" in routine.memory.fields
        leave = heap.go_deeper(out) if out.may_recurse else None
        self._resume() if routine.is_generator else self._begin()
        while self.todo:
            label = self.now = self.todo.pop()
            self.b.position_at_end(self.labels[label])
            self._block(self.graph.blocks[label], routine.blocks[label])
            self.b.unreachable()
        self.b.position_at_end(out.function.append_basic_block())

        def last(status: Any) -> Any:
            if leave:
                leave()
            if routine.is_generator:  # after an error, only Python knows the generator's state
                code, suspend = self.b.and_(status, STATUS(255)), CATCHABLE.index(Suspend)
                is_suspended = self.b.icmp_unsigned("==", code, STATUS(suspend))
                return self.b.select(is_suspended, status, self.b.and_(status, STATUS(~255)))
            return status

        out.finish(last)

    def _label(self, label: int) -> Any:
        if label not in self.labels:
            self.labels[label] = self.out.function.append_basic_block()
            self.todo.append(label)
        return self.labels[label]

    def _begin(self) -> None:
        scope = dict(zip(self.graph.parameters, self.routine.args, strict=True))
        given = self.out.function.args[2:]
        for row, home in zip(self.routine.borrows, given[len(scope) :], strict=True):
            self.out.borrowed.setdefault(row.cell, []).append(home)
        for (name, kind), value in zip(scope.items(), given, strict=False):
            if name in self.routine.starts[0]:
                self._set(
                    name, kind, value if name in self.borrowed else self.out.hold(kind, value)
                )
        self._edge(0, scope, {})

    def _resume(self) -> None:
        out, kind, place = self.out, llvm(frame(self.routine)), self.out.function.args[2]
        self.state = out.field(kind, place, 0)
        for index, slot in enumerate(frame_slots(self.routine), 1):
            self.slots[slot] = out.field(kind, place, index)
        done = out.function.append_basic_block()
        jump = self.b.switch(out.load(WORD, self.state), done)
        for label in _resumptions(self.routine):
            jump.add_case(WORD(label), self._label(label))
        self.b.position_at_end(done)
        self._give(Constant(special_forms.END), {})
        self.b.unreachable()

    def _slot(self, name: str, kind: Kind) -> Any:
        if (name, kind) not in self.slots:
            is_owner = name not in self.borrowed
            self.slots[name, kind] = (
                self.out.slot(kind) if is_owner else self.out.alloca(llvm(kind))
            )
        return self.slots[name, kind]

    def _get(self, operand: Operand, scope: inference.Scope) -> Any:
        if isinstance(operand, Constant) or llvm(scope[operand]) == layout.EMPTY:
            return self.out.nothing
        if operand in self.values:
            return self.values[operand]
        return self.out.load(llvm(scope[operand]), self._slot(operand, scope[operand]))

    def _set(self, name: str, kind: Kind, value: Any) -> None:
        if name[0] == "%" and not layout.owners(kind):
            self.values[name] = value
        elif llvm(kind) != layout.EMPTY:
            self.b.store(value, self._slot(name, kind))

    def _owns(self, name: Operand, scope: inference.Scope) -> bool:
        if not isinstance(name, str) or name in self.borrowed or name in self.values:
            return False
        return name in scope and bool(layout.owners(scope[name]))

    def _release(self, name: str, scope: inference.Scope) -> None:
        if self._owns(name, scope):
            self.out.clear(scope[name], self._slot(name, scope[name]))

    def _move(self, name: str, scope: inference.Scope) -> Any:
        value = self._get(name, scope)
        if self._owns(name, scope):
            self.b.store(zero(llvm(scope[name])), self._slot(name, scope[name]))
        return value

    def _block(self, block: Block, typed: inference.TypedBlock) -> None:
        if typed.refusal:
            raise CompileError(typed.refusal[0].reason, typed.refusal[1])
        self.values = {}
        for each in typed.steps:
            if not _is_void(each):
                self.out.where = each.where
                self._guarded(block, each.scope, lambda each=each: self._step(each, block, typed))
        if typed.is_cut:
            return
        end, scope = block.end, typed.scope
        self.out.where = self.routine.where_is(end.line)
        if end.how == "raise":
            self._guarded(block, scope, lambda: self._raise(inference.kind_of(end.operand, scope)))
        elif end.how == "return":
            if self.routine.is_generator:
                self.b.store(WORD(_DONE), self.state)
            self._give(
                Constant(special_forms.END) if self.routine.is_generator else end.operand, scope
            )
        elif end.how == "yield":
            ((target, after),) = typed.exits.items()
            self._repack(target, scope, after, keep=end.operand)
            self.b.store(WORD(target), self.state)
            self._give(end.operand, scope)
        elif len(typed.exits) == 1:
            ((target, after),) = typed.exits.items()
            self._edge(target, scope, after)
            self.b.position_at_end(self.out.function.append_basic_block())
        else:
            sides = [self.out.function.append_basic_block() for _ in range(3)]
            fork = self.b.cbranch(self._get(end.operand, scope), *sides[:2])
            is_loop = any(step.calls(special_forms.take) for step in block.steps)
            if self.routine.source.is_users and not is_loop:
                # LLVM takes branches for cheap, but a CPU cannot guess those on random cards.
                fork.set_metadata("unpredictable", self.out.unit.module.add_metadata([]))
            for side, target in zip(sides, end.targets, strict=False):
                self.b.position_at_end(side)
                self._edge(target, scope, typed.exits[target])
            self.b.position_at_end(sides[2])

    def _guarded(self, block: Block, scope: inference.Scope, write: Any) -> None:
        """Within a `try`, send what can be caught to its handler."""
        out, b = self.out, self.b
        if block.handler is None:
            return write()
        landing, status = out.landing = out.gather()
        write()
        out.landing = out.exit
        if not status.incomings:
            out.function.blocks.remove(landing)
            return None
        onward = b.block
        b.position_at_end(landing)
        if block.catcher is None:
            assert block.handler == SEALED
            out.leave(True, b.and_(status, STATUS(~255)))
            b.unreachable()
        else:
            code = b.and_(status, STATUS(255))
            out.leave(b.icmp_unsigned("==", code, STATUS(0)), status)
            self._set(CAUGHT, inference.ERROR, out.group(inference.ERROR, [b.zext(code, WORD)]))
            self._edge(block.catcher, scope | {CAUGHT: inference.ERROR}, {})
        b.position_at_end(onward)
        return None

    def _step(self, typed: inference.TypedStep, block: Block, whole: inference.TypedBlock) -> None:
        out, (step, plan, args, scope, *_) = self.out, typed
        first = args[0] if args else Constant(None)
        dying = {name for name in (*step.reads, step.target) if name not in step.live} | {
            step.target
        }
        if step.calls(special_forms.copy) and first in dying and self._owns(first, scope):
            assert isinstance(first, str)
            value, is_owned = self._move(first, scope), True
        else:
            values = [self._get(arg, scope) for arg in args]
            if plan.in_place:
                assert isinstance(first, str)
                values[0] = self._slot(first, scope[first])
            value, is_owned = out.run(plan, *values), not plan.lent
        is_borrowed = (
            not is_owned and step.target[0] == "%" and self._lasts(first, scope, block, whole)
        )
        if not (is_owned or is_borrowed):
            out.hold(plan.result, value)
        for name in sorted(dying):
            if name in step.reads or name in scope:
                self._release(name, scope)
        while out.temporaries:
            out.clear(*out.temporaries.pop())
        if is_borrowed:
            self.values[step.target] = value
        elif step.target in step.live:
            self.values.pop(step.target, None)
            self._set(step.target, plan.result, value)
        else:
            out.drop(plan.result, value)

    def _lasts(
        self, name: Operand, scope: inference.Scope, block: Block, typed: inference.TypedBlock
    ) -> bool:
        """Whether what a variable holds now is sure to be there until the end of the block."""
        if not self._owns(name, scope):
            return True
        is_assigned = any(each.step.target == name and not _is_void(each) for each in typed.steps)
        return (
            block.end.how in ("jump", "branch") and not is_assigned and name in block.steps[-1].live
        )

    def _give(self, operand: Operand, scope: inference.Scope) -> None:
        out, kind = self.out, inference.kind_of(operand, scope)
        value = out.hold(kind, self._get(operand, scope))
        self.b.store(out.cast(value, kind, produced(self.routine)), out.function.args[1])
        if isinstance(operand, str):
            self._release(operand, scope)
        out.leave(True, STATUS(0), out.exit)

    def _raise(self, kind: Kind) -> None:
        error = kind.value if isinstance(kind, Constant) else None
        cls = error if isinstance(error, type) else type(error)
        reason = str(error) if cls is special_forms.LeftToPython else f"it raises {cls.__name__}"
        self.out.fail(True, cls if cls in CATCHABLE else None, reason if error else "it raises")

    def _edge(self, target: int, scope: inference.Scope, narrowed: inference.Scope) -> None:
        self._repack(target, scope, narrowed)
        self.b.branch(self._way_back(target) if target <= self.now else self._label(target))

    def _way_back(self, head: int) -> Any:
        """One for all of a loop's, or LLVM would make a loop of each."""
        if head not in self.ways_back:
            self.ways_back[head] = block = self.out.function.append_basic_block()
            with self.b.goto_block(block):
                jump = self.b.branch(self._label(head))
            jump.set_metadata("llvm.loop", self.out.unit.loop(loop_hints.of(self.routine, head)))
        return self.ways_back[head]

    def _repack(
        self, target: int, scope: inference.Scope, narrowed: inference.Scope, keep: Any = None
    ) -> None:
        wanted = self.routine.starts[target]
        for name in scope:
            if name not in wanted and name != keep and (name, scope[name]) in self.slots:
                self._release(name, scope)
        for name, kind in wanted.items():
            if (had := scope.get(name, _UNSET)) != kind:
                value = self._move(name, scope) if name in scope else self.out.nothing
                through = narrowed.get(name, had)
                self._set(
                    name, kind, self.out.cast(self.out.cast(value, had, through), through, kind)
                )


def _is_void(typed: inference.TypedStep) -> bool:
    """Whether a step only checks that a variable is set, which it is sure to be."""
    step = typed.step
    is_required = step.calls(special_forms.require) and step.target in step.live
    return is_required and typed.scope.get(step.target) == typed.plan.result
