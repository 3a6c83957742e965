"""Finds the lists that can lie on the stack and count no references, which LLVM can see through.

Such a list is only ever in variables, and is gone before the place that made it is reached again.
Its home is the last function that it is returned to, which lends the room to those that it calls.
Lists that meet in a variable share a cell, and so the verdict.
"""

from collections.abc import Iterable, Iterator

from simkit.jit.compiler import kinds, layout
from simkit.jit.compiler.inference import TypedFunction
from simkit.jit.compiler.kinds import ITEM, HeapObject, Kind

_MOST = 12  # lists that one function borrows room for


def assign(root: TypedFunction) -> None:
    """Marks the cells as `layout.FRAMED`, and gives each function its `borrows`."""
    search, program = _Search(), root.program
    search.visit(root)
    stored = (kind for cell in program.cells.values() for kind in cell.fields.values())
    counted = search.counted | _cells([*stored, *program.shared])
    for row in search.rows:
        if _key(row) not in counted and not layout.owners(row.cell[ITEM]):
            row.cell.widen(layout.FRAMED, kinds.NONE)
    for routine, returned in search.returned.items():
        routine.borrows = list(filter(layout.is_framed, returned or ()))
    layout.forget()


def _key(row: HeapObject) -> int:
    return id(row.cell.root)


def _cells(among: Iterable[Kind]) -> set[int]:
    seen: set[int] = set()
    parts = (part for kind in among for part in kinds.reachable(kind, seen))
    return {_key(part) for part in parts if isinstance(part, HeapObject)}


class _Search:
    def __init__(self) -> None:
        self.rows: list[HeapObject] = []
        self.counted: set[int] = set()
        self.returned: dict[TypedFunction, list[HeapObject] | None] = {}
        """The new lists that each function may return. None while it is being visited."""

    def visit(self, routine: TypedFunction) -> list[HeapObject]:
        if routine in self.returned:
            if (known := self.returned[routine]) is None:
                self.counted |= _cells([routine.result])
            return known or []
        self.returned[routine], given = None, _cells([routine.result])
        made = list(self._made(routine))
        if made:
            alive = {label: _cells(scope.values()) for label, scope in routine.starts.items()}
            self.counted |= {_key(r) for at, r in made if _outlasts(routine, alive, at, _key(r))}
        found = [row for _, row in made if _key(row) in given]
        if routine.is_generator or len(found) > _MOST:
            self.counted |= set(map(_key, found))
        found = self.returned[routine] = [row for row in found if _key(row) not in self.counted]
        return found

    def _made(self, routine: TypedFunction) -> Iterator[tuple[int, HeapObject]]:
        for label, block in routine.blocks.items():
            for each in (each for step in block.steps for each in step.made):
                if isinstance(each, TypedFunction):
                    yield from ((label, row) for row in self.visit(each))
                else:
                    self.rows.append(each)
                    yield label, each


def _outlasts(routine: TypedFunction, alive: dict[int, set[int]], start: int, cell: int) -> bool:
    """Whether a list made in a block may still be needed after a `yield`, or in that block."""
    todo, seen = [start], set[int]()
    while todo:
        block = routine.graph.blocks[label := todo.pop()]
        for target in (*routine.blocks[label].exits, block.catcher):
            if target in alive and cell in alive[target]:
                if target == start or block.end.how == "yield":
                    return True
                todo += {target} - seen
                seen.add(target)
    return False
