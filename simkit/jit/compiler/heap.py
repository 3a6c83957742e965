"""Memory: objects count their references, and those that can form a cycle are swept at the end.

Nothing on the heap outlives a call of the entry or is seen by another thread.
"""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

from llvmlite import ir

from simkit.jit.compiler import kinds, layout
from simkit.jit.compiler.kinds import HeapObject
from simkit.jit.compiler.layout import BYTE, NULL, POINTER, WORD, body, zero

if TYPE_CHECKING:
    from simkit.jit.compiler.ir_builder import IRBuilder

VOID = ir.VoidType()
DEPTH, CYCLIC, NESTED, SCRATCH = FIRST_WORDS = range(4)
"""The first words of the context."""

_MAX_DEPTH = 800  # of recursion; beyond it Python decides, with a limit of its own
_MAX_NESTED = 20_000

_HEADER = 16  # bytes before an array's data: the count of references, and `OURS`
OURS = 1  # where numba's own blocks have a destructor
MAX_BYTES = 1 << 32  # a runaway goes to plain Python, which can be stopped


def context_word(out: "IRBuilder", index: int) -> Any:
    return out.offset(WORD, out.context, WORD(index))


def go_deeper(out: "IRBuilder") -> Callable[[], Any]:
    """Count a call that may recurse. What this returns writes the way back."""
    depth = out.load(WORD, counter := context_word(out, DEPTH))
    out.b.store(out.b.add(depth, WORD(1)), counter)
    is_deep = out.b.icmp_signed(">", depth, WORD(_MAX_DEPTH))
    out.fail(is_deep, None, f"it recurses more than {_MAX_DEPTH} calls deep")
    return lambda: out.b.store(depth, counter)


def set_aside(function: Any) -> None:
    """For one that is seldom called. It saves the registers, so that a loop around it keeps all."""
    function.attributes.add("noinline")
    function.attributes.add("cold")
    function.calling_convention = "preserve_mostcc"


def size_of(out: "IRBuilder", llvm_type: Any) -> Any:
    return out.b.ptrtoint(out.b.gep(NULL, [WORD(1)], source_etype=llvm_type), WORD)


def allocate(out: "IRBuilder", size: Any, zeroed: bool = False) -> Any:
    """A block whose count of references is 1."""
    block = (
        out.native("calloc", POINTER, size, WORD(1))
        if zeroed
        else out.native("malloc", POINTER, size)
    )
    out.fail(out.b.icmp_unsigned("==", block, NULL), None, "it runs out of memory")
    out.b.store(WORD(1), block)
    return block


def allocate_data(out: "IRBuilder", size: Any, zeroed: bool = True) -> tuple[Any, Any]:
    """The owner and the data of an array or a struct."""
    out.fail(out.b.icmp_unsigned(">", size, WORD(MAX_BYTES)), None, "it runs out of memory")
    owner = allocate(out, out.b.add(size, WORD(_HEADER)))
    out.b.store(WORD(OURS), out.offset(WORD, owner, WORD(1)))
    data = out.offset(BYTE, owner, WORD(_HEADER))
    if zeroed:
        out.native("llvm.memset.p0.i64", VOID, data, BYTE(0), size, layout.BIT(0))
    return owner, data


def take_scratch(out: "IRBuilder", words: Any) -> Any:
    """The address of so many words. The word before them has that of the block before."""
    out.unit.has_scratch, head = True, context_word(out, SCRATCH)
    block = allocate(out, out.b.mul(out.b.add(words, WORD(1)), WORD(8)))
    out.b.store(out.load(WORD, head), block)
    out.b.store(location := out.b.ptrtoint(block, WORD), head)
    return out.b.add(location, WORD(8))


def free_scratch(out: "IRBuilder", mark: Any) -> None:
    head = context_word(out, SCRATCH)
    test, turn, end = (out.function.append_basic_block() for _ in range(3))
    out.b.branch(test)
    out.b.position_at_end(test)
    out.b.cbranch(out.b.icmp_unsigned("!=", last := out.load(WORD, head), mark), turn, end)
    out.b.position_at_end(turn)
    out.b.store(out.load(WORD, block := out.b.inttoptr(last, POINTER)), head)
    out.native("free", VOID, block)
    out.b.branch(test)
    out.b.position_at_end(end)


def callable_as(pointer: Any, result: Any, *args: Any) -> Any:
    pointer.type = ir.FunctionType(result, args).as_pointer()
    return pointer


def call_pointer(out: "IRBuilder", pointer: Any, result: Any, *args: Any) -> Any:
    return out.b.call(callable_as(pointer, result, *(arg.type for arg in args)), args)


def count_place(out: "IRBuilder", block: Any) -> Any:
    return layout.region(out.offset(WORD, block, WORD(0)), "a count of references")


def count_nested(out: "IRBuilder") -> None:
    """What can hold its like is freed by recursion, which must not run out of stack."""
    made = out.b.add(out.load(WORD, place := context_word(out, NESTED)), WORD(1))
    out.b.store(made, place)
    is_too_deep = out.b.icmp_signed(">", made, WORD(_MAX_NESTED))
    out.fail(is_too_deep, None, "it nests very many lists or generators")


def attribute_places(
    out: "IRBuilder", kind: HeapObject, instance: Any, name: str
) -> tuple[Any, Any]:
    """Of the flag that says whether it is set, and of its value."""
    index = layout.FIELDS + sorted(kind.cell.fields).index(name)
    flag, value = (out.field(body(kind), instance, index, part) for part in (0, 1))
    return layout.region(flag, f"whether {name} is set"), layout.region(value, f"some {name}")


def new_instance(out: "IRBuilder", kind: HeapObject) -> Any:
    instance = allocate(out, size_of(out, body(kind)))
    for index, field in enumerate(body(kind).elements[layout.FIELDS :], layout.FIELDS):
        out.b.store(zero(field), out.field(body(kind), instance, index))
    inside = [part for field in kind.cell.fields.values() for part in kinds.reachable(field)]
    if any(isinstance(k, HeapObject) and (k == kind or k.cls is Iterator) for k in inside):
        out.unit.has_cycles, head = True, context_word(out, CYCLIC)
        out.b.store(WORD(2), instance)
        out.b.store(out.load(POINTER, head), out.field(body(kind), instance, layout.LINK))
        out.b.store(clearer(out, kind), out.field(body(kind), instance, layout.CLEAR))
        out.b.store(instance, head)
    return instance


def clearer(out: "IRBuilder", kind: HeapObject) -> Any:
    def write(out: "IRBuilder", instance: Any) -> None:
        for name, field in kind.cell.fields.items():
            out.clear(field, attribute_places(out, kind, instance, name)[1])

    return out.helper(("clear", kind), VOID, [POINTER], write)


def sweep(out: "IRBuilder") -> None:
    """Empty all instances that can form a cycle, and only then free them."""
    header, place = layout.struct(WORD, POINTER, POINTER), out.alloca(POINTER)
    for is_freeing in (False, True):
        out.b.store(out.load(POINTER, context_word(out, CYCLIC)), place)
        head, turn, end = (out.function.append_basic_block() for _ in range(3))
        out.b.branch(head)
        out.b.position_at_end(head)
        out.b.cbranch(out.b.icmp_unsigned("!=", instance := out.b.load(place), NULL), turn, end)
        out.b.position_at_end(turn)
        out.b.store(out.load(POINTER, out.field(header, instance, layout.LINK)), place)
        if is_freeing:
            out.native("free", VOID, instance)
        else:
            clear = out.load(POINTER, out.field(header, instance, layout.CLEAR))
            call_pointer(out, clear, VOID, instance)
        out.b.branch(head)
        out.b.position_at_end(end)
