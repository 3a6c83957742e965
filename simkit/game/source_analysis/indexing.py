"""How far plain lists and ints can stand in for a game's piles and fields.

An array that is only indexed by numbers and looped over needs no NumPy.
"""

import ast
from collections.abc import Iterable
from types import FunctionType
from typing import NamedTuple

import numpy as np

from simkit.game.declarations import PHRASE, marks_of
from simkit.game.source_analysis.aliases import looks_up_by_name
from simkit.game.source_analysis.meanings import SourceMeanings
from simkit.jit import fingerprints, ownership, source

AT_ONCE, BY_ROWS = "at once", "by rows"
"""As in `board[row, column]`, and as in `board[row][column]`."""

_READERS = set("enumerate zip len all any min max sum list tuple set sorted reversed".split())


class Indexing(NamedTuple):
    ways: dict[str, str]
    needs_ints: bool
    """Whether it matters that a field turns what it is given into an `int`.

    The arithmetic of NumPy's numbers is not Python's, and the text of a bool is not a number's.
    """
    asks_types: bool
    """Whether the code may tell a pile from a list."""


def of(reading: SourceMeanings, functions: Iterable[FunctionType]) -> Indexing:
    places = reading.places.items()
    depths = {name: p.depth for name, p in places if p.depth and not (p.is_pile or p.is_typed)}
    ways = {name: {AT_ONCE, BY_ROWS} for name in (*depths, "scores")}
    parents = {child: node for _, node in reading.nodes() for child in ast.iter_child_nodes(node)}
    for node in parents:
        if isinstance(node, ast.Attribute) and node.attr in ways:
            depth = depths.get(node.attr, 1)
            ways[node.attr] &= {
                way for way in (AT_ONCE, BY_ROWS) if _fits(node, depth, way, parents)
            }
    meets_numpy = False
    for function in (f for f in functions if not ownership.is_internal(f.__module__)):
        names = {name for code in source.nested(function.__code__) for name in code.co_names}
        is_by_name = "slice" in names or looks_up_by_name(reading, function)
        for name in ways if is_by_name else () if function in reading.functions else names:
            ways.get(name, set()).clear()
        meets_numpy |= any(map(_is_numpys, fingerprints.references(function).values()))
    found = {name: min(fitting) for name, fitting in ways.items() if fitting}
    ruling = [node for f, node in reading.nodes() if not _only_shows(f.function)]
    needs_ints = meets_numpy or len(found) < len(ways) or any(map(_makes_text, ruling))
    return Indexing(found, needs_ints, any(map(_asks_type, ruling)))


def _only_shows(function: FunctionType) -> bool:
    return function.__name__ == "__str__" or PHRASE in marks_of(function)


def _makes_text(node: ast.AST) -> bool:
    match node:
        case ast.Name(name) | ast.Attribute(_, name):
            return name in ("str", "repr", "format", "dumps")
        case ast.BinOp(ast.Constant(str()), ast.Mod()) | ast.JoinedStr():
            return True
    return False


def _asks_type(node: ast.AST) -> bool:
    match node:
        case ast.Call(ast.Name("isinstance"), [_, classes]) | ast.MatchClass(classes):
            names = (getattr(n, "id", "") or getattr(n, "attr", "") for n in ast.walk(classes))
            return not {"list", "List", "MutableSequence"}.isdisjoint(names)
        case ast.Call(ast.Name("type"), [value]) | ast.Attribute(value, "__class__"):
            return getattr(value, "id", "") != "self"
    return False


def _is_numpys(value: object) -> bool:
    return isinstance(value, np.ndarray) or str(getattr(value, "__module__", "")).startswith(
        "numpy"
    )


def _fits(node: ast.AST, depth: int, way: str, parents: dict[ast.AST, ast.AST]) -> bool:
    match parent := parents[node]:
        case ast.Subscript(value, index) if value is node:
            parts = index.elts if isinstance(index, ast.Tuple) else [index]
            if any(isinstance(part, (ast.Slice, ast.Starred)) for part in parts):
                return False
            if way == AT_ONCE:
                return len(parts) == depth
            return len(parts) == 1 and (depth == 1 or _fits(parent, depth - 1, way, parents))
        case ast.For(iter=each) | ast.comprehension(iter=each):
            return depth == 1 and each is node
        case ast.Call(ast.Name(name), args):
            is_alone = len(args) == 1 or name in ("enumerate", "zip")
            return depth == 1 and name in _READERS and is_alone and node in args
        case ast.Compare(_, [ast.In() | ast.NotIn()], [right]):
            return depth == 1 and right is node
        case ast.Attribute(_, "tolist"):
            return depth == 1 or way == AT_ONCE
    return False
