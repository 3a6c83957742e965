"""Finds lines that give a pile or an array two names, where it would not do what a list does.

An array is changed in place when it is assigned, and a pile copies a list that it is given. The
search follows a function's lines from top to bottom.
"""

import ast
from collections.abc import Iterable, Iterator, Mapping
from types import FunctionType

from simkit.game.declarations import FieldOrPile
from simkit.game.source_analysis.comparisons import BadLine
from simkit.game.source_analysis.meanings import Function, SourceMeanings
from simkit.jit import ownership, source

_CHANGES = {"append", "extend", "insert", "pop", "remove", "clear", "sort", "reverse"}
_READERS = {"enumerate", "zip", "map", "len", "all", "any", "min", "max", "list", "reversed"}
_BY_NAME = {"setattr", "getattr", "attrgetter", "__setattr__", "exec", "eval"}
_SCORES = FieldOrPile((), True, "all", None, ())


def aliased(reading: SourceMeanings) -> Iterator[BadLine]:
    places = {"scores": _SCORES, **reading.places}
    for f in reading.functions.values():
        assignments = [node for node in ast.walk(f.tree) if isinstance(node, ast.Assign)]
        pairs = [(node, *pair) for node in assignments for pair in _pairs(node)]
        for node, why in (*_arrays(f, places, pairs), *_lists(f, places, pairs)):
            yield f, node, why


Pairs = list[tuple[ast.Assign, ast.expr, ast.expr]]


def _pairs(node: ast.Assign) -> Iterator[tuple[ast.expr, ast.expr]]:
    """Each target, with what it is given."""
    for target in node.targets:
        targets, values = (getattr(side, "elts", ()) for side in (target, node.value))
        is_parallel = isinstance(target, ast.Tuple) and len(targets) == len(values)
        yield from zip(targets, values, strict=True) if is_parallel else [(target, node.value)]


def _end(node: ast.AST) -> tuple[int, int]:
    return getattr(node, "end_lineno", 0), getattr(node, "end_col_offset", 0)


def _root(node: ast.AST) -> tuple[str, int]:
    """The variable or attribute that is indexed, and by how many numbers."""
    depth = 0
    while isinstance(node, ast.Subscript):
        parts = getattr(node.slice, "elts", [node.slice])
        depth, node = depth + sum(not isinstance(part, ast.Slice) for part in parts), node.value
    return ast.unparse(node), depth


def _left(places: Mapping[str, FieldOrPile], node: ast.AST) -> tuple[FieldOrPile | None, int]:
    """If it is part of the state: its declaration, and how often it can still be indexed."""
    root, depth = _root(node)
    place = places.get(root.removeprefix("self.")) if root.startswith("self.") else None
    return place, place.depth - depth if place else 0


def _uses(f: Function, name: str, after: ast.AST) -> list[ast.Name]:
    """Up to where the name is bound anew."""
    names = (n for n in ast.walk(f.tree) if isinstance(n, ast.Name))
    nodes = [n for n in names if n.id == name and _end(n) > _end(after)]
    added_to = [n.target for n in ast.walk(f.tree) if isinstance(n, ast.AugAssign)]
    anew = [_end(n) for n in nodes if isinstance(n.ctx, ast.Store) and n not in added_to]
    return sorted((n for n in nodes if not anew or _end(n) < min(anew)), key=_end)


def _arrays(
    f: Function, places: Mapping[str, FieldOrPile], pairs: Pairs
) -> Iterator[tuple[ast.AST, str]]:
    for index, (node, target, value) in enumerate(pairs):
        place, left = _left(places, target)
        is_array = bool(place and left and not place.is_pile)
        later = (ast.unparse(v) for n, _, v in pairs[index + 1 :] if n is node)
        if is_array and ast.unparse(target) in later:
            why = f"this overwrites {ast.unparse(target)} before it is read; swap a .copy() of it"
            yield node, why
        if is_array and isinstance(value, ast.BinOp) and isinstance(value.op, ast.Add):
            sides = value.left, value.right
            if all(_is_slice(side) and _root(side) == _root(target) for side in sides):
                yield node, "+ adds arrays up, and does not join them; take list(...) of each part"
        if isinstance(target, ast.Name) and (stale := _overwritten(f, places, pairs, index)):
            shown = ast.unparse(value)
            is_pile = (_left(places, value)[0] or _SCORES).is_pile
            copy = f"list({shown})" if is_pile else f"{_root(_unwrapped(value))[0]}.copy()"
            yield stale, f"this also changes `{target.id}`, which is no copy; take it from {copy}"


def _is_slice(node: ast.expr) -> bool:
    return isinstance(node, ast.Subscript) and isinstance(node.slice, ast.Slice)


def _unwrapped(node: ast.expr) -> ast.expr:
    match node:
        case ast.Call(ast.Name("list" | "tuple"), [inner]):
            return inner
    return node


def _overwritten(
    f: Function, places: Mapping[str, FieldOrPile], pairs: Pairs, index: int
) -> ast.AST | None:
    """The line that changes what a name took of the state, where that name is taken to keep it."""
    taking, name, value = pairs[index]
    taken, is_wrapped = _unwrapped(value), _unwrapped(value) is not value
    place, left = _left(places, taken)
    looks_copied = is_wrapped or ast.unparse(taken).endswith("[:]")
    if (
        not place
        or left <= (is_wrapped or place.is_pile)
        or (place.is_pile and (looks_copied or _is_slice(taken)))
    ):
        return None
    uses = _uses(f, ast.unparse(name), taking)
    for node, target, given in pairs:
        if _end(node) > _end(taking) and _root(target)[0] == _root(taken)[0]:
            is_same = ast.unparse(target) == ast.unparse(taken)
            is_in_loop = _is_in_loop(f, node, taking)
            later = [use for use in uses if _end(use) > _end(node) or is_in_loop]
            is_put_back = not place.is_pile and _left(places, target)[1] and given in uses[is_same:]
            is_first = not any(
                _end(taking) < _end(n) < _end(node) and _root(t)[0] == _root(taken)[0]
                for n, t, _ in pairs
            )
            if (later and (is_same or looks_copied)) or (is_put_back and not is_first):
                return node
    return None


def _is_in_loop(f: Function, node: ast.AST, outside: ast.AST) -> bool:
    loops = (list(ast.walk(n)) for n in ast.walk(f.tree) if isinstance(n, (ast.For, ast.While)))
    return any(node in inside and outside not in inside for inside in loops)


def _changed(f: Function) -> Iterator[ast.expr]:
    """Each list that a line changes in place."""
    for node in ast.walk(f.tree):
        match node:
            case ast.Call(ast.Attribute(_, "shuffle"), [items]):
                yield items
            case ast.Call(ast.Attribute(items, method)) if method in _CHANGES:
                yield items
            case ast.Subscript(items, _, ast.Store() | ast.Del()):
                yield items
            case ast.AugAssign(ast.Name() as items):
                yield items


def _lists(
    f: Function, places: Mapping[str, FieldOrPile], pairs: Pairs
) -> Iterator[tuple[ast.AST, str]]:
    made = ast.List, ast.ListComp, ast.BinOp
    lists = {
        ast.unparse(target)
        for _, target, value in pairs
        if isinstance(value, made)
        or _is_slice(value)
        or (isinstance(value, ast.Call) and ast.unparse(value.func) in ("list", "sorted"))
        or ast.unparse(value).endswith(".all()")
    }
    changes, given = list(_changed(f)), [value for _, _, value in pairs]
    for node, target, value in pairs:
        place, left = _left(places, target)
        if not (place and place.is_pile and left) or _is_slice(target):
            continue
        for name in (
            ast.unparse(n)
            for n in (value, *node.targets)
            if isinstance(n, ast.Name) and n.id in lists
        ):
            uses = _uses(f, name, node)
            is_changed = any(
                use in ast.walk(each) and _root(each)[0] == name for each in changes for use in uses
            )
            of_target = [each for each in changes if _root(each)[0] == _root(target)[0]]
            piles = [_end(each) for each in of_target if _left(places, each)[1] == 1]
            reads = [_end(use) for use in uses if use not in given]
            is_outdated = any(_end(node) < change < read for change in piles for read in reads)
            if is_changed or is_outdated:
                yield (
                    node,
                    f"`{name}` is used again, but the pile is a copy; use only the pile from "
                    f"here on, or assign list({name})",
                )


def assigned_piles(reading: SourceMeanings, functions: Iterable[FunctionType]) -> set[str]:
    """All that the code may assign, as a whole or for a seat. In doubt, a pile is among them."""
    piles, found = {name for name, place in reading.places.items() if place.is_pile}, set[str]()
    for function in (f for f in functions if not ownership.is_internal(f.__module__)):
        names = {name for code in source.nested(function.__code__) for name in code.co_names}
        if looks_up_by_name(reading, function):
            return piles
        if function not in reading.functions:
            found |= names
    for _, parent in reading.nodes():
        for node in ast.iter_child_nodes(parent):
            if isinstance(node, ast.Attribute) and node.attr in piles:
                is_handed_on = reading.places[node.attr].per_seat and not _only_reads(parent, node)
                if is_handed_on or not isinstance(node.ctx, ast.Load):
                    found.add(node.attr)
    return found & piles


def looks_up_by_name(reading: SourceMeanings, function: FunctionType) -> bool:
    """Whether it may reach a field or a pile so. A class has none."""
    names = (name for code in source.nested(function.__code__) for name in code.co_names)
    if (f := reading.functions.get(function)) is None:
        return not _BY_NAME.isdisjoint(names)
    harmless = []
    for node in ast.walk(f.tree):
        match node:
            case ast.Call(ast.Name("getattr") as name, [ast.Call(ast.Name("type")), *_]):
                harmless.append(name)
            case ast.Call(ast.Name("getattr") as name, [ast.Name(owner), *_]):
                harmless += [name] * (
                    isinstance(f.outside.get(owner), type) and owner not in f.locals
                )
    others = (node for node in ast.walk(f.tree) if node not in harmless)
    return any({getattr(n, "id", ""), getattr(n, "attr", "")} & _BY_NAME for n in others)


def _only_reads(parent: ast.AST, items: ast.AST) -> bool:
    match parent:
        case ast.Subscript(_, _, ast.Load()) | ast.Starred() | ast.Compare():
            return True
        case ast.For(iter=each) | ast.comprehension(iter=each):
            return each is items
        case ast.Call(ast.Name(name)):
            return name in _READERS
    return False
