"""The syntax tree of a function, with the line numbers of its file."""

import __future__

import ast
import contextlib
import functools
import linecache
import warnings
from collections.abc import Iterable, Iterator, Mapping
from types import CodeType
from typing import Any

Definition = ast.FunctionDef | ast.Lambda


def nested(code: CodeType) -> Iterator[CodeType]:
    """It, and all that is defined within it."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from nested(constant)


def tree_of(code: CodeType) -> Definition | None:
    """None for code that was typed on stdin, or generated. The tree is shared: do not change it."""
    if not _is_as_written(code):  # its module may have been reloaded
        linecache.checkcache(code.co_filename)
    found = _definitions(_text(code)).get((code.co_firstlineno, code.co_name), [])
    if len(found) > 1:  # several lambdas on a line
        spans = [(a or 0, c or 0, b or 0, d or 0) for a, b, c, d in code.co_positions() if c or d]
        found = [node for node in found if all(_contains(node, *span) for span in spans)]
    return found[-1] if found else None


def outline(code: CodeType) -> str | None:
    """What it says, without comments, docstrings and layout, the same on every Python.

    None if it has no source, or if that has been edited since it was run.
    """
    tree = tree_of(code)
    return repr(_stripped(tree)) if tree and _is_as_written(code) else None


def texts(codes: Iterable[CodeType]) -> dict[str, str]:
    """By file, for a process that gets the code but may not have the files."""
    return {code.co_filename: _text(code) for code in codes}


def receive(files: Mapping[str, str]) -> None:
    for file, text in files.items():
        if "".join(linecache.getlines(file)) != text:
            linecache.cache[file] = len(text), None, text.splitlines(keepends=True), file


def _text(code: CodeType) -> str:
    return "".join(linecache.getlines(code.co_filename))


@functools.lru_cache(maxsize=64)
def _statements(text: str) -> list[ast.stmt]:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(text).body
    except (SyntaxError, ValueError, RecursionError):
        return []


@functools.lru_cache(maxsize=64)
def _definitions(text: str) -> dict[tuple[int, str], list[Definition]]:
    """By first line and name."""
    found: dict[tuple[int, str], list[Definition]] = {}
    for node in (node for statement in _statements(text) for node in ast.walk(statement)):
        if isinstance(node, ast.Lambda):
            found.setdefault((node.lineno, "<lambda>"), []).append(node)
        elif isinstance(node, ast.FunctionDef):
            first = min([node.lineno, *(each.lineno for each in node.decorator_list)])
            found[first, node.name] = [node]
    return found


def _is_as_written(code: CodeType) -> bool:
    """A file is compiled as a whole, and a notebook's cell statement by statement."""
    flags = code.co_flags & __future__.annotations.compiler_flag
    return any(code in _compiled(_text(code), flags, is_cell) for is_cell in (False, True))


@functools.lru_cache(maxsize=64)
def _compiled(text: str, flags: int, is_cell: bool) -> set[CodeType]:
    found: set[CodeType] = set()
    flags |= ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
    for body in [[each] for each in _statements(text)] if is_cell else [_statements(text)]:
        with warnings.catch_warnings(action="ignore"), contextlib.suppress(SyntaxError):
            found.update(nested(compile(ast.Module(body, []), "", "exec", flags, True)))
    return found


def _stripped(node: Any) -> Any:
    """Empty fields are left out, since each version of Python has others."""
    if isinstance(node, ast.Constant):
        return repr(node.value)
    if isinstance(node, ast.AST):
        fields = ((name, _stripped(value)) for name, value in ast.iter_fields(node))
        return [type(node).__name__, *(field for field in fields if field[1] not in (None, []))]
    if isinstance(node, list):
        return [_stripped(each) for each in node if not _does_nothing(each)]
    return node


def _does_nothing(node: Any) -> bool:
    is_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    return is_docstring or isinstance(node, ast.Pass)


def _contains(node: Definition, line: int, column: int, last_line: int, last_column: int) -> bool:
    ends = node.end_lineno or 0, node.end_col_offset or 0
    return (node.lineno, node.col_offset) <= (line, column) and (last_line, last_column) <= ends
