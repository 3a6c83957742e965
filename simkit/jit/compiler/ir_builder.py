"""What a plan writes its code with: values, failures and references.

Every function takes a context and a place for its result, and returns a status. That is 0, or the
number of a `Failure` times 256 plus the number of the exception, if an `except` may catch it.
"""

import builtins
import contextlib
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from llvmlite import ir

from simkit.errors import NoSampleFound, WrongAnswer
from simkit.jit import backend
from simkit.jit.compiler import heap, kinds, layout, references, rows
from simkit.jit.compiler.kinds import NEVER, Constant, HeapObject, Kind, OneOf, ValueRow
from simkit.jit.compiler.layout import BIT, BYTE, EMPTY, POINTER, STATUS, WORD, llvm, zero
from simkit.jit.compiler.plans import Plan, Where
from simkit.jit.failures import Failure, Suspend
from simkit.jit.links import Link

CATCHABLE: list[Any] = [None] + [
    cls for cls in vars(builtins).values() if isinstance(cls, type) and issubclass(cls, Exception)
]
CATCHABLE += Suspend, NoSampleFound, WrongAnswer

_INLINE_READILY = '"function-inline-threshold"="400"'


class IRModule:
    """One LLVM module in the making."""

    def __init__(self, function_of: Callable[[Any], Any], uses_numba: bool) -> None:
        self.module, self.function_of, self.uses_numba = ir.Module(), function_of, uses_numba
        self.constants = layout.Constants(self.module)
        self.failures: dict[Failure, int] = {}
        self.helpers: dict[Any, Any] = {}
        self.callees: dict[backend.Compiled, None] = {}
        """What numba made for it, to be linked in."""
        self.links: dict[Link, int] = {}
        self.link_table = ir.GlobalVariable(self.module, WORD, backend.LINKS_NAME)
        self.memos: dict[Constant, tuple[int, kinds.HeapObject]] = {}
        """By cached function, its word in the context and what that holds."""
        self.shared: dict[Constant, int] = {}
        """By key of `primitives.share`, its word in the context."""
        self.is_inexact = self.has_cycles = False
        self.has_scratch = False
        self.context_size, self.zeroed = len(heap.FIRST_WORDS), list(heap.FIRST_WORDS)
        self.cells: dict[int, str] = {}
        """Names for the regions of lists."""
        self.spares: list[tuple[int, kinds.HeapObject]] = []
        """The lists that lie in the context; see `rows`."""

    def reserve(self, words: int) -> int:
        """Room in the context, whose first word starts as zero."""
        self.zeroed.append(self.context_size)
        self.context_size += words
        return self.zeroed[-1]

    def declare(self, name: str, result: Any, *args: Any) -> Any:
        if name not in self.module.globals:
            ir.Function(self.module, ir.FunctionType(result, args), name).attributes.add("nounwind")
        return self.module.globals[name]

    def loop(self, hints: list[list[Any]]) -> Any:
        loop = ir.MDValue(self.module, [], str(len(self.module.metadata)))
        loop.operands = (loop, *map(self.module.add_metadata, hints))
        return loop

    def define(self, name: str, result: Any, *args: Any) -> Any:
        function = self.declare(self.module.get_unique_name(f"simkit.{name}"), result, *args)
        set.add(function.attributes, _INLINE_READILY)  # llvmlite's `add` knows only the flags
        return function


class _Builder(ir.IRBuilder):
    """Tells LLVM of each place's `layout.region`."""

    def load(self, place: Any, **options: Any) -> Any:
        return self.tagged(super().load(place, **options), getattr(place, "region", ()))

    def store(self, value: Any, place: Any) -> Any:
        return self.tagged(super().store(value, place), getattr(place, "region", ()))

    def tagged(self, access: Any, names: Sequence[str]) -> Any:
        """An instruction, or a call, that touches only this region and its parts."""
        node, region = self.module.add_metadata, self.module.add_metadata(["simkit"])
        for name in names:
            region = node([name, region, WORD(0)])
        if names:
            access.set_metadata("tbaa", node([region, region, WORD(0)]))
        return access


class IRBuilder:
    nothing = zero(EMPTY)

    def __init__(self, unit: IRModule, function: Any) -> None:
        self.unit, self.function, self.context = unit, function, function.args[0]
        self._top = ir.IRBuilder(function.append_basic_block())
        self.b = _Builder(function.append_basic_block())
        self._top.position_before(self._top.branch(self.b.block))
        self.exit = self.landing = self.gather()
        """A block and the phi of its status. Failures go to `landing`."""
        self.where: Where = None
        self.owned: list[tuple[Kind, Any]] = []
        """Every slot that may hold references. All are released on the way out."""
        self.temporaries: list[tuple[Kind, Any]] = []
        self.framed: list[tuple[HeapObject, Any]] = []
        """The lists that lie on its stack."""
        self.borrowed: dict[kinds.Cell, list[Any]] = {}
        """Room from its caller, for lists that it returns."""
        self.may_recurse = False

    def gather(self) -> tuple[Any, Any]:
        block = self.function.append_basic_block()
        return block, ir.IRBuilder(block).phi(STATUS)

    def leave(self, condition: Any, status: Any, to: tuple[Any, Any] | None = None) -> None:
        block, phi = to or self.landing
        phi.add_incoming(status, self.b.block)
        onward = self.function.append_basic_block()
        if condition is True:
            self.b.branch(block)
        else:
            self.b.cbranch(condition, block, onward).set_weights([1, 4000])
        self.b.position_at_end(onward)

    def fail(self, condition: Any, error: type[BaseException] | None, reason: str) -> None:
        """Raise `error`, or with None hand the decision to plain Python."""
        failures = self.unit.failures
        number = failures.setdefault(Failure(reason, self.where), len(failures) + 1)
        code = CATCHABLE.index(error) if error in CATCHABLE else 0
        self.leave(condition, STATUS(number << 8 | code), None if code else self.exit)

    def invoke(self, function: Any, result: Any, *args: Any) -> Any:
        place = self.alloca(result)
        status = self.b.call(function, [self.context, place, *args])
        self.leave(self.b.icmp_unsigned("!=", status, STATUS(0)), status)
        return self.b.load(place)

    def call(self, routine: Any, *args: Any) -> Any:
        homes = map(self.home, routine.borrows)
        return self.invoke(self.unit.function_of(routine), llvm(routine.result), *args, *homes)

    def home(self, row: HeapObject) -> Any:
        lent = self.borrowed.get(row.cell)
        return rows.in_frame(self, row) if lent is None else lent.pop()

    def native(self, name: str, result: Any, *args: Any) -> Any:
        """Call an LLVM intrinsic or a C function."""
        return self.b.call(self.unit.declare(name, result, *(arg.type for arg in args)), args)

    def linked(self, link: Link) -> Any:
        """A word that each process fills in. `build` gives the array its length."""
        index = self.unit.links.setdefault(link, len(self.unit.links))
        return self.load(WORD, self.offset(WORD, self.unit.link_table, WORD(index)))

    def run(self, plan: Plan, *args: Any) -> Any:
        value = plan.emit(self, *args)
        if plan.result is NEVER:
            self.fail(True, None, "an earlier step failed")
        return zero(llvm(plan.result)) if value is None or plan.result is NEVER else value

    def within(self, limits: range) -> Any:
        """As the "range" of a word that is loaded."""
        return self.unit.module.add_metadata([WORD(limits.start), WORD(limits.stop)])

    def alloca(self, llvm_type: Any) -> Any:
        return self._top.alloca(llvm_type)

    def start_with(self, value: Any, place: Any, offset: int) -> None:
        """Store it so many bytes into an `alloca`, as the function begins."""
        (part := self._top.gep(place, [WORD(offset)], source_etype=BYTE)).type = POINTER
        self._top.store(value, part)

    def slot(self, kind: Kind) -> Any:
        place = self.alloca(llvm(kind))
        if layout.owners(kind):
            self._top.store(zero(llvm(kind)), place)
            self.owned.append((kind, place))
        return place

    def temporary(self, kind: Kind, value: Any) -> None:
        """Release a value when the step is over."""
        if layout.owners(kind):
            self.temporaries.append((kind, place := self.slot(kind)))
            self.put(kind, place, value)

    def load(self, llvm_type: Any, place: Any) -> Any:
        return self.b.load(place, typ=llvm_type)

    def field(self, llvm_type: Any, place: Any, *path: int) -> Any:
        steps = [STATUS(0), *map(STATUS, path)]
        found = self.b.gep(place, steps, inbounds=True, source_etype=llvm_type)
        found.type = POINTER
        return found

    def offset(self, llvm_type: Any, place: Any, count: Any) -> Any:
        found = self.b.gep(place, [count], inbounds=True, source_etype=llvm_type)
        found.type = POINTER
        return found

    def put(self, kind: Kind, place: Any, value: Any) -> None:
        """Store an owned value, and release what was there."""
        old = self.load(llvm(kind), place) if layout.owners(kind) else None
        self.b.store(value, place)
        self.drop(kind, old)

    def clear(self, kind: Kind, place: Any) -> None:
        if layout.owners(kind):
            self.put(kind, place, zero(llvm(kind)))

    def hold(self, kind: Kind, value: Any) -> Any:
        for _, path in layout.owners(kind):
            self.b.call(
                references.holder(self), [self.b.extract_value(value, path) if path else value]
            )
        return value

    def drop(self, kind: Kind, value: Any) -> None:
        for owner, path in layout.owners(kind):
            pointer = self.b.extract_value(value, path) if path else value
            self.b.call(references.dropper(self, owner), [pointer])

    def group(self, kind: Kind, values: Sequence[Any]) -> Any:
        whole = zero(llvm(kind))
        for index, value in enumerate(values):
            if value.type != EMPTY:
                whole = self.b.insert_value(whole, value, index)
        return whole

    def member(self, kind: OneOf, value: Any, index: int) -> Any:
        return self.b.extract_value(value, layout.place(kind, index))

    def cast(self, value: Any, kind: Kind, to: Kind) -> Any:
        """Repack a value. A member of an `OneOf` that `to` lacks must be known not to occur."""
        if kind == to:
            return value
        if kind is NEVER or llvm(to) == EMPTY:
            return zero(llvm(to))
        if isinstance(kind, Constant):
            return self.unit.constants.value(to, kind.value)
        if isinstance(to, OneOf):
            return self._to_either(value, kind, to)
        if isinstance(kind, OneOf):
            if to is kinds.TEXT or (index := layout.index_in(kind, to)) is None:
                pair = OneOf((to, kinds.NONE))
                return self.member(pair, self._to_either(value, kind, pair), 0)
            return self.cast(self.member(kind, value, index), kind.members[index], to)
        if isinstance(kind, ValueRow) and isinstance(to, ValueRow):
            parts = [self.b.extract_value(value, index) for index in range(len(kind.items))]
            return self.group(to, list(map(self.cast, parts, kind.items, to.items)))
        return value

    def _to_either(self, value: Any, kind: Kind, to: OneOf) -> Any:
        found: dict[int, Any] = {}
        for number, member in enumerate(kinds.members(kind)):
            if (index := layout.index_in(to, member)) is None:
                continue
            part = self.member(kind, value, number) if isinstance(kind, OneOf) else value
            converted = self.cast(part, member, to.members[index])
            parts = {0: BYTE(index), layout.place(to, index): converted}
            is_this = found and self.b.icmp_unsigned(
                "==", self.b.extract_value(value, 0), BYTE(number)
            )
            for at, new in parts.items():
                is_rival = at in found and new.type != EMPTY
                found[at] = self.b.select(is_this, new, found[at]) if is_rival else new
        return self.group(to, [found.get(at, self.nothing) for at in range(len(llvm(to).elements))])

    def switch(self, number: Any, count: int, case: Callable[[int], Any], result: Kind) -> Any:
        """The value of `case(number)`, for a number below `count`."""
        place = self.alloca(llvm(result))
        blocks = [self.function.append_basic_block() for _ in range(count + 1)]
        jump = self.b.switch(number, blocks[count - 1])
        for index in range(count):
            if index < count - 1:
                jump.add_case(number.type(index), blocks[index])
            self.b.position_at_end(blocks[index])
            self.b.store(case(index), place)
            self.b.branch(blocks[count])
        self.b.position_at_end(blocks[count])
        return self.b.load(place)

    def choose(
        self, condition: Any, yes: Callable[[], Any], no: Callable[[], Any], result: Kind
    ) -> Any:
        assert condition.type == BIT
        return self.switch(condition, 2, lambda index: yes() if index else no(), result)

    @contextlib.contextmanager
    def count(self, start: Any, stop: Any) -> Iterator[Any]:
        """A loop over a range of words."""
        place = self.alloca(WORD)
        (head, body, end) = [self.function.append_basic_block() for _ in range(3)]
        self.b.store(start, place)
        self.b.branch(head)
        self.b.position_at_end(head)
        self.b.cbranch(self.b.icmp_signed("<", index := self.b.load(place), stop), body, end)
        self.b.position_at_end(body)
        yield index
        self.b.store(self.b.add(index, WORD(1)), place)
        self.b.branch(head)
        self.b.position_at_end(end)

    def helper(self, key: Any, result: Any, args: Sequence[Any], write: Callable[..., Any]) -> Any:
        """A function that is written once, by `write(out, *arguments)`."""
        if key not in self.unit.helpers:
            function = self.unit.helpers[key] = self.unit.define(str(key[0]), result, *args)
            out = IRBuilder(self.unit, function)
            out.where = self.where
            write(out, *function.args)
            out.finish()
        return self.unit.helpers[key]

    def finish(self, last: Callable[[Any], Any] = lambda status: status) -> None:
        self.leave(True, STATUS(0), self.exit)
        self.b.unreachable()
        block, status = self.exit
        self.b.position_at_end(block)
        for kind, place in self.owned:
            self.drop(kind, self.b.load(place))
        for row, place in self.framed:
            rows.free_items(self, row, place)
        status, returned = last(status), self.function.function_type.return_type
        if returned == ir.VoidType():
            self.b.ret_void()
        else:
            self.b.ret(layout.NULL if returned == POINTER else status)
