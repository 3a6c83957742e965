"""Finds where a game's code counts on a pile or an array being replaced, as a list would be.

Assignment copies into the state's own memory, so a name that was taken before sees the new items.
"""

import ast
import inspect
import textwrap
from collections.abc import Iterable, Iterator
from types import FunctionType

from simkit.core.tracing import point_at
from simkit.turns.layout import Layout


def doubts(layout: Layout, functions: Iterable[FunctionType]) -> Iterator[str]:
    for function in functions:
        try:
            lines, first = inspect.getsourcelines(function)
            tree = ast.parse(textwrap.dedent("".join(lines)))
        except (OSError, SyntaxError):
            continue
        for line, held in _stale(layout, tree):
            advice = f"this changes what was taken from {held} before; take {held}.copy() instead"
            yield point_at(advice, function.__code__.co_filename, first + line - 1)


def _is_window(layout: Layout, node: ast.expr) -> bool:
    """Whether it is a pile or an array of the state, and not one of their numbers or a copy."""
    depth = 0
    while isinstance(node, ast.Subscript) and not isinstance(node.slice, ast.Slice):
        depth, node = depth + len(getattr(node.slice, "elts", [0])), node.value
    if not (isinstance(node, ast.Attribute) and ast.unparse(node.value) == "self"):
        return False
    place = layout.places.get(node.attr)
    return depth < (len(place.shape) + place.per_seat if place else node.attr == "scores")


def _stale(layout: Layout, tree: ast.AST) -> Iterator[tuple[int, str]]:
    """It follows the lines from top to bottom, so it may err where they branch."""
    taken: dict[str, str] = {}
    replaced: dict[str, tuple[int, str]] = {}
    nodes = [node for node in ast.walk(tree) if isinstance(node, (ast.Assign, ast.Name))]
    for node in sorted(
        nodes, key=lambda n: (n.end_lineno, n.end_col_offset, type(n) is ast.Assign)
    ):
        if isinstance(node, ast.Name):
            found = replaced.pop(node.id, None)
            if isinstance(node.ctx, ast.Store):
                taken.pop(node.id, None)
            elif found:
                yield found
            continue
        sides = node.targets[0], node.value
        are_tuples = all(isinstance(side, ast.Tuple) for side in sides)
        targets, values = (getattr(side, "elts", []) if are_tuples else [side] for side in sides)
        sources = [ast.unparse(value) * _is_window(layout, value) for value in values]
        for index, (target, source) in enumerate(zip(targets, sources, strict=False)):
            written = ast.unparse(target)
            if isinstance(target, ast.Name) and source and len(targets) == len(values):
                taken[written] = source
            elif written in sources[index + 1 :]:
                yield node.lineno, written
            replaced |= {n: (node.lineno, written) for n, held in taken.items() if held == written}
