"""What LLVM is told of a loop. Left alone, it prepares each for many turns, and a hand has few."""

from typing import Any

from simkit.jit.compiler import special_forms
from simkit.jit.compiler.inference import TypedFunction, kind_of
from simkit.jit.compiler.kinds import Array, Constant, ValueRow
from simkit.jit.compiler.layout import STATUS

_FEW_ITEMS, _FEW_STEPS = 8, 100


def of(routine: TypedFunction, head: int) -> list[list[Any]]:
    if routine.source.has_long_loops:
        return []
    if routine.source.is_users and _is_over_a_few_constants(routine, head):
        return [["llvm.loop.unroll.full"]]
    may_vectorise = routine.source.is_users and _may_be_long(routine, head)
    width = "llvm.loop.interleave.count" if may_vectorise else "llvm.loop.isvectorized"
    return [["llvm.loop.unroll.runtime.disable"], [width, STATUS(1)]]


def _may_be_long(routine: TypedFunction, head: int) -> bool:
    """One over a range or an array may. Lists and piles are taken to be hands."""
    for step, _, args, scope, *_ in routine.blocks[head].steps:
        cursor = kind_of(args[0], scope) if step.calls(special_forms.take) else None
        if isinstance(cursor, ValueRow) and cursor.tag != "steps":
            return cursor.tag == "index" and isinstance(cursor.items[0], Array)
    return True


def _is_over_a_few_constants(routine: TypedFunction, head: int) -> bool:
    """Such as a cell's neighbours, with a short body that calls nothing of the user's."""
    ways_in = [label for label, typed in routine.blocks.items() if head in typed.exits]
    body = [
        s for at, typed in routine.blocks.items() if head <= at <= max(ways_in) for s in typed.steps
    ]
    called = (each for step in body for each in step.made if isinstance(each, TypedFunction))
    if len(body) > _FEW_STEPS or any(each.source.is_users for each in called):
        return False
    for step, _, args, scope, *_ in routine.blocks[min(ways_in)].steps:
        if step.calls(special_forms.cursor) and isinstance(
            items := kind_of(args[0], scope), Constant
        ):
            return type(items.value) in (tuple, list) and len(items.value) <= _FEW_ITEMS
    return False
