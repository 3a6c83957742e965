"""Which fields and piles hold the members of an `IntEnum`, which come out as they went in."""

import ast
import enum
from collections.abc import Iterator
from typing import Any

from simkit.game.source_analysis import meanings

_MOST = 100  # members that the compiler can tell apart


def by_place(reading: meanings.SourceMeanings) -> dict[str, tuple[Any, ...]]:
    """From `names=`, from what is put into each, and from what `is` compares its items with."""
    kinds = {name: {place.kind} - {None} for name, place in reading.places.items()}
    tested = list(identity_tests(reading))
    for _, _, operand, kind in tested:
        for name in kinds.keys() & getattr(operand, "sources", ()):
            kinds[name] |= {kind}
    for _ in reading.places:  # cards pass from one to the next
        for name, stored in reading.stored.items():
            for source in (
                s for each in stored if isinstance(each, meanings.Integers) for s in each.sources
            ):
                kinds[name] |= (
                    {source} if isinstance(source, type) else kinds.get(source, set()) - {bool}
                )
    unplaced = {
        kind for _, _, operand, kind in tested if operand is meanings.UNKNOWN and kind is not bool
    }
    found: dict[str, tuple[Any, ...]] = {}
    for name, place in reading.places.items():
        candidates: set[Any] = {place.kind} if place.kind else kinds[name]
        if not candidates and any(each is meanings.UNKNOWN for each in reading.stored[name]):
            candidates = unplaced  # which does no harm, as members equal their numbers
        if len(candidates) == 1 and not place.is_typed:
            (kind,) = candidates
            members = (False, True) if kind is bool else tuple(kind)
            found |= {name: members} if len(members) <= _MOST else {}
    return found


def identity_tests(
    reading: meanings.SourceMeanings,
) -> Iterator[tuple[meanings.Function, ast.expr, meanings.Meaning, type]]:
    """Each operand that `is` or `isinstance` sets against an `IntEnum` or a bool, and which."""
    for f, node in reading.nodes():
        for operand, other in _sides(node):
            if isinstance(other, ast.Constant) and isinstance(other.value, bool):
                yield f, operand, reading.meaning(f, operand), bool
            elif isinstance(other, (ast.Attribute, ast.Name)) and (
                kind := _enum_of(reading, f, other)
            ):
                yield f, operand, reading.meaning(f, operand), kind


def _sides(node: ast.AST) -> Iterator[tuple[ast.expr, ast.expr]]:
    match node:
        case ast.Compare(left, [ast.Is() | ast.IsNot()], [right]):
            yield from ((left, right), (right, left))
        case ast.Call(ast.Name("isinstance"), [operand, kind]):
            yield operand, kind
        case ast.Match(subject, cases):
            patterns = (each for case in cases for each in ast.walk(case.pattern))
            singletons = [p for p in patterns if isinstance(p, ast.MatchSingleton)]
            yield from ((subject, ast.Constant(p.value)) for p in singletons)


def _enum_of(reading: meanings.SourceMeanings, f: meanings.Function, node: ast.expr) -> type | None:
    """If this is an `IntEnum`, or is sure to be one of its members."""
    meaning = reading.meaning(f, node)
    if isinstance(meaning, meanings.Integers):
        kinds = list(meaning.sources) if not meaning.depth else []
    else:
        kinds = list(getattr(meaning, "values", ()))
    is_enum = (
        len(kinds) == 1
        and isinstance(kinds[0], enum.EnumType)
        and issubclass(kinds[0], enum.IntEnum)
    )
    return kinds[0] if is_enum else None
