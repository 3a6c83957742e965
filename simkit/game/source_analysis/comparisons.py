"""Finds comparisons that can never be true, such as of a move with its name."""

import ast
import enum
from collections.abc import Iterator, Mapping
from typing import Any

from simkit.errors import unknown
from simkit.game.source_analysis import meanings
from simkit.game.source_analysis.enums import identity_tests

BadLine = tuple[meanings.Function, ast.AST, str]


def never_true(
    reading: meanings.SourceMeanings, members: Mapping[str, tuple[Any, ...]]
) -> Iterator[BadLine]:
    """`members` says what the game's fields and piles give back."""
    for f, node in reading.nodes():
        for operand, a, b in _compared(reading, f, node):
            for why in filter(None, (_unlike(reading, a, b), _unlike(reading, b, a))):
                yield f, operand, why
    for f, operand, meaning, kind in identity_tests(reading):
        if (
            isinstance(meaning, meanings.Integers)
            and not meaning.depth
            and kind not in meaning.sources
        ):
            kinds = {type(each) for source in meaning.sources for each in members.get(source, ())}
            is_ours = meaning.sources & {meanings.MOVE, *reading.places}
            if kind not in kinds and (is_ours or kind is not bool):
                what = "a move" if meanings.MOVE in meaning.sources else "this"
                yield f, operand, f"{what} is a plain number, and never a {kind.__name__}; write =="


def _compared(
    reading: meanings.SourceMeanings, f: meanings.Function, node: ast.AST
) -> Iterator[tuple[ast.AST, meanings.Meaning, meanings.Meaning]]:
    match node:
        case ast.Compare(first, operators, others):
            for operator, left, right in zip(operators, [first, *others], others, strict=False):
                a, b = reading.meaning(f, left), reading.meaning(f, right)
                if isinstance(operator, (ast.In, ast.NotIn)):
                    yield node, a, meanings.item_of(b)
                elif isinstance(operator, (ast.Eq, ast.NotEq, ast.Is, ast.IsNot)):
                    yield node, a, b
        case ast.Match(subject, cases):
            for pattern in (
                each for case in cases for each in getattr(case.pattern, "patterns", [case.pattern])
            ):
                if isinstance(pattern, ast.MatchValue) and not isinstance(
                    subject, (ast.Tuple, ast.List)
                ):
                    yield pattern, reading.meaning(f, subject), reading.meaning(f, pattern.value)
        case ast.Call(ast.Attribute(holder, "count" | "get"), [wanted, *_]):
            yield node, reading.meaning(f, wanted), meanings.item_of(reading.meaning(f, holder))


def _unlike(reading: meanings.SourceMeanings, a: meanings.Meaning, b: meanings.Meaning) -> str:
    """Why `a` never equals the constant `b`."""
    if not (isinstance(b, meanings.Constants) and b.values):
        return ""
    constant = b.values[0]
    if isinstance(a, meanings.Constants):
        choices = (spec["choices"] for spec in reading.options.values())
        if list(a.values) in choices and all(
            isinstance(v, str) and v not in a.values for v in b.values
        ):
            return f"this rule is one of {', '.join(a.values)}, and never {constant!r}"
        names = [vars(cls).get("moves") for cls in reading.game.__mro__]
        listed = [list(each) for each in names if isinstance(each, (tuple, list))]
        is_unknown = all(isinstance(v, str) and not any(v in n for n in listed) for v in b.values)
        if list(a.values) in listed and is_unknown and len(b.values) == 1:
            return str(unknown("move", constant, map(str, a.values[:60])))
    if (
        isinstance(a, meanings.Integers)
        and a.depth
        and all(type(v) in (tuple, list) and v for v in b.values)
    ):
        return _unlike(reading, meanings.item_of(a), meanings.item_of(b))
    if not isinstance(a, meanings.Integers) or a.depth:
        return ""
    fields = [s for s in a.sources if s in reading.places and not reading.places[s].is_pile]
    if all(value is None for value in b.values) and len(fields) == len(a.sources):
        return f"'{fields[0]}' is a number, and starts as 0, never None; let -1 stand for none"
    if not all(map(_is_no_number, b.values)):
        return ""
    what = "a move" if meanings.MOVE in a.sources else f"'{fields[0]}'" if fields else "this"
    remedy = "compare with the number that stands for it"
    if not isinstance(constant, str):
        remedy = f"make {type(constant).__name__} an enum.IntEnum"
    elif meanings.MOVE in a.sources:
        remedy = f"write self.moves[move] == {constant!r}, or name the numbers"
    return f"{what} is a number, and never equals {constant!r}; {remedy}"


def _is_no_number(value: object) -> bool:
    is_plain = type(value).__eq__ in (object.__eq__, str.__eq__)
    return isinstance(value, (str, enum.Enum)) and is_plain
