"""Reads a game's or a strategy's source, to learn which expressions are sure to be whole numbers.

It follows variables, helpers' arguments and what they return, but not the order of lines. Whatever
may be two different things is `UNKNOWN`, so what it does know holds wherever the code goes.
"""

import ast
import enum
import inspect
from collections.abc import Iterable, Iterator, Mapping, Sequence
from types import FunctionType, ModuleType
from typing import Any, NamedTuple

from simkit.core.strategy import BaseStrategy
from simkit.game.base import questions_of
from simkit.game.declarations import FieldOrPile
from simkit.jit import fingerprints, source
from simkit.jit.ownership import is_internal

MOVE, NUMBER = "#move", "#number"
"""Sources, beside the names of fields and piles, and `IntEnum` classes."""

NOTHING, UNKNOWN, STATE, STRATEGY = "nothing", "unknown", "state", "strategy"
_PASSES = 4


class Integers(NamedTuple):
    """Whole numbers, within so many sequences."""

    depth: int
    sources: frozenset[Any]


class Constants(NamedTuple):
    """One of some constants that are not whole numbers."""

    values: tuple[Any, ...]


class Rows(NamedTuple):
    """What `zip` and `enumerate` give."""

    columns: tuple[Any, ...]


Meaning = Integers | Constants | Rows | str


def whole(origin: Any = NUMBER, depth: int = 0) -> Integers:
    return Integers(depth, frozenset([origin]))


def either(*meanings: Meaning) -> Meaning:
    first, *others = [each for each in meanings if each is not NOTHING] or [NOTHING]
    for other in others:
        if (
            isinstance(first, Integers)
            and isinstance(other, Integers)
            and first.depth == other.depth
        ):
            first = Integers(first.depth, first.sources | other.sources)
        elif isinstance(first, Constants) and isinstance(other, Constants):
            first = Constants(tuple({id(v): v for v in (*first.values, *other.values)}.values()))
        elif isinstance(first, Constants) or isinstance(other, Constants) or first != other:
            return UNKNOWN
    return first


def listed(item: Meaning) -> Meaning:
    if isinstance(item, Constants):
        return Constants((item.values,))
    return item._replace(depth=item.depth + 1) if isinstance(item, Integers) else _vague(item)


def item_of(sequence: Meaning) -> Meaning:
    if isinstance(sequence, Constants):
        if all(
            isinstance(v, (tuple, list, set, frozenset, dict, enum.EnumType))
            for v in sequence.values
        ):
            return either(*(of_value(item) for value in sequence.values for item in value))
    if isinstance(sequence, Integers) and sequence.depth:
        return sequence._replace(depth=sequence.depth - 1)
    return _vague(sequence)


def _vague(meaning: Meaning) -> Meaning:
    return NOTHING if meaning is NOTHING else UNKNOWN


def of_value(value: Any) -> Meaning:
    if isinstance(value, int):
        return whole(type(value) if isinstance(value, enum.IntEnum) else NUMBER)
    if isinstance(value, (tuple, list, range)) and 0 < len(value) < 5000:
        item = either(*map(of_value, value))
        return listed(item) if isinstance(item, Integers) else Constants((value,))
    return Constants((value,))


def _constant(value: Any) -> Meaning:
    """Of a class. An empty container is there to be filled."""
    is_filled = isinstance(value, (str, tuple, list, dict, set)) and value
    return of_value(value) if is_filled else UNKNOWN


def _columns(rows: Meaning, count: int) -> Sequence[Meaning]:
    """What unpacking gives to so many names."""
    if isinstance(rows, Rows) and len(rows.columns) == count:
        return rows.columns
    if isinstance(rows, Constants) and all(
        type(v) is tuple and len(v) == count for v in rows.values
    ):
        return [either(*(of_value(row[n]) for row in rows.values)) for n in range(count)]
    return [item_of(rows)] * count


class Function:
    def __init__(self, function: FunctionType, tree: source.Definition) -> None:
        self.function, self.tree, self.outside = function, tree, fingerprints.scope(function)
        self.parameters = [arg.arg for arg in (*tree.args.posonlyargs, *tree.args.args)]
        self.locals: dict[str, Meaning] = {
            node.id if isinstance(node, ast.Name) else node.arg: NOTHING
            for node in ast.walk(tree)
            if isinstance(node, ast.arg)
            or (isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store))
        }
        self.result: Meaning = NOTHING

    def bind(self, name: str, meaning: Meaning) -> None:
        self.locals[name] = either(self.locals.get(name, UNKNOWN), meaning)


class SourceMeanings:
    def __init__(
        self,
        game: type,
        places: Mapping[str, FieldOrPile],
        options: Mapping[str, Mapping[str, Any]],
        functions: Iterable[FunctionType],
        strategy: BaseStrategy | None = None,
    ) -> None:
        self.game, self.places, self.options, self._strategy = game, places, options, strategy
        self._asks = bool(questions_of(game))
        trees = (
            (f, source.tree_of(f.__code__)) for f in functions if not is_internal(f.__module__)
        )
        self.functions = {f: Function(f, tree) for f, tree in trees if tree}
        self.stored: dict[str, list[Meaning]] = {name: [] for name in places}
        """By field or pile, what is put into it."""
        self._set_out()
        for _ in range(_PASSES):
            self.stored = {name: [] for name in places}
            for function in self.functions.values():
                self._follow(function)

    def nodes(self) -> Iterator[tuple[Function, ast.AST]]:
        return ((f, node) for f in self.functions.values() for node in ast.walk(f.tree))

    def names_in(self, method: str) -> set[str]:
        """The attributes and globals that it uses, and that all which it calls use."""
        found = {method}
        for _ in self.functions:
            called = (function for function in self.functions if function.__name__ in found)
            codes = [code for function in called for code in source.nested(function.__code__)]
            found |= {name for code in codes for name in code.co_names}
        return found

    def _set_out(self) -> None:
        """What simkit passes is known. What a function gets is not, if it is passed around."""
        named = [getattr(n, "id", None) or getattr(n, "attr", None) for _, n in self.nodes()]
        callees = (node.func for _, node in self.nodes() if isinstance(node, ast.Call))
        called = [getattr(n, "id", None) or getattr(n, "attr", None) for n in callees]
        for function, each in self.functions.items():
            name, given = function.__name__, list[Meaning]()
            is_method = any(vars(cls).get(name) is function for cls in self.game.__mro__)
            if is_method:
                given = [STATE, whole(MOVE)] if name == "play" and not self._asks else [STATE]
            elif any(vars(cls).get(name) is function for cls in type(self._strategy).__mro__):
                given = [STRATEGY, STATE] if name == "choose" else [STRATEGY]
            elif name == "choose":
                given = [UNKNOWN, STATE]
            is_followed = 0 < called.count(name) == named.count(name)
            for index, parameter in enumerate(each.parameters):
                default = NOTHING if is_followed else UNKNOWN
                each.bind(parameter, given[index] if index < len(given) else default)
            for node in ast.walk(each.tree):
                if isinstance(node, ast.arguments):
                    is_inner = node is not each.tree.args and not self._is_key(each, node)
                    unfollowed = [*node.kwonlyargs, node.vararg, node.kwarg]
                    unfollowed += node.args if is_inner else ()
                    for arg in filter(None, unfollowed):
                        each.bind(arg.arg, UNKNOWN)

    @staticmethod
    def _is_key(function: Function, arguments: ast.arguments) -> bool:
        keywords = (node for node in ast.walk(function.tree) if isinstance(node, ast.keyword))
        keys = (node.value for node in keywords if node.arg == "key")
        return any(isinstance(key, ast.Lambda) and key.args is arguments for key in keys)

    def _follow(self, f: Function) -> None:
        for name, default in zip(
            reversed(f.parameters), reversed(f.tree.args.defaults), strict=False
        ):
            f.bind(name, self.meaning(f, default))
        for node in ast.walk(f.tree):
            match node:
                case ast.Assign(targets, value):
                    for target in targets:
                        self._assign(f, target, value)
                case ast.AnnAssign(target, _, ast.expr() as value) | ast.NamedExpr(target, value):
                    self._assign(f, target, value)
                case ast.AugAssign(target, operator, value):
                    self._store(f, target, self.meaning(f, ast.BinOp(target, operator, value)))
                case ast.For(target, items) | ast.comprehension(target, items):
                    each = self.meaning(f, items)
                    self._store(f, target, each if isinstance(each, Rows) else item_of(each))
                case ast.Call():
                    self._note_call(f, node)
                case ast.withitem(_, ast.expr() as target):
                    self._store(f, target, UNKNOWN)
                case ast.MatchAs(_, str(name)) | ast.MatchStar(str(name)) | ast.FunctionDef(name):
                    f.bind(name, UNKNOWN)
        f.result = self._result(f)

    def _result(self, f: Function) -> Meaning:
        if isinstance(f.tree, ast.Lambda):
            return self.meaning(f, f.tree.body)
        nodes = list(ast.walk(f.tree))[1:]
        is_plain = not any(
            isinstance(n, (ast.Yield, ast.YieldFrom, ast.FunctionDef)) for n in nodes
        )
        if not (is_plain and isinstance(f.tree.body[-1], ast.Return)):
            return UNKNOWN
        return either(*(self.meaning(f, n.value) for n in nodes if isinstance(n, ast.Return)))

    def _assign(self, f: Function, target: ast.expr, value: ast.expr) -> None:
        if isinstance(target, ast.Tuple) and len(target.elts) == len(getattr(value, "elts", ())):
            for pair in zip(target.elts, value.elts, strict=True):  # type: ignore[attr-defined]
                self._assign(f, *pair)
        else:
            self._store(f, target, self.meaning(f, value))

    def _store(self, f: Function, target: ast.expr, meaning: Meaning) -> None:
        match target:
            case ast.Name(name):
                f.bind(name, UNKNOWN if isinstance(meaning, Rows) else meaning)
            case ast.Tuple(parts) | ast.List(parts):
                is_starred = any(isinstance(part, ast.Starred) for part in parts)
                columns = _columns(meaning, len(parts))
                for part, column in zip(parts, columns, strict=True):
                    self._store(f, part, item_of(meaning) if is_starred else column)
            case ast.Starred(rest):
                self._store(f, rest, listed(meaning))
            case ast.Subscript(holder, index):
                self._put(f, holder, meaning if isinstance(index, ast.Slice) else listed(meaning))
            case ast.Attribute(_, name) if name in self.places:
                self.stored[name].append(meaning)

    def _put(self, f: Function, holder: ast.expr, items: Meaning) -> None:
        held = self.meaning(f, holder)
        places = self.places.keys() & held.sources if isinstance(held, Integers) else set()
        for name in places:
            self.stored[name].append(items)
        if isinstance(holder, ast.Name) and not places:
            f.bind(holder.id, items)
        elif isinstance(holder, ast.Subscript) and not places:
            self._put(f, holder.value, listed(items))

    def _note_call(self, f: Function, call: ast.Call) -> None:
        given = [self.meaning(f, arg) for arg in call.args]
        if (
            isinstance(call.func, ast.Attribute)
            and call.func.attr in ("append", "add", "insert", "extend")
            and given
        ):
            self._put(
                f, call.func.value, given[-1] if call.func.attr == "extend" else listed(given[-1])
            )
        for word in (word for word in call.keywords if word.arg == "key"):
            for arg in word.value.args.args if isinstance(word.value, ast.Lambda) else ():
                items = given[0] if len(given) == 1 else UNKNOWN
                f.bind(arg.arg, item_of(items))
        is_starred = any(isinstance(arg, ast.Starred) for arg in call.args) or any(
            not w.arg for w in call.keywords
        )
        for callee in self._callees(f, call):
            is_method = callee.parameters[:1] in (["self"], ["cls"])
            is_bound = is_method and isinstance(call.func, ast.Attribute)
            names = callee.parameters[is_bound:]
            named = [(word.arg or "", self.meaning(f, word.value)) for word in call.keywords]
            for name, meaning in (
                [(n, UNKNOWN) for n in names]
                if is_starred
                else [*zip(names, given, strict=False), *named]
            ):
                callee.bind(name, meaning)

    def _callees(self, f: Function, call: ast.Call) -> Sequence[Function]:
        """A method may be any of its name."""
        name = getattr(call.func, "id", None) or getattr(call.func, "attr", None)
        return [each for function, each in self.functions.items() if function.__name__ == name]

    def meaning(self, f: Function, node: ast.expr | None) -> Meaning:
        match node:
            case ast.Constant(value):
                return of_value(value)
            case ast.Name(name) if name in f.locals:
                return f.locals[name]
            case ast.Name(name) if name in f.outside:
                return of_value(f.outside[name])
            case ast.Attribute(owner, name):
                return self._attribute(self.meaning(f, owner), name)
            case ast.Subscript(holder, index):
                return self._indexed(self.meaning(f, holder), index)
            case ast.Tuple([_, *_]) | ast.Dict([_, *_]) if all(map(_is_literal, ast.walk(node))):
                return of_value(ast.literal_eval(node))
            case ast.List(items) | ast.Tuple(items) | ast.Set(items):
                return listed(either(*(self.meaning(f, item) for item in items)))
            case ast.Starred(items):
                return item_of(self.meaning(f, items))
            case ast.ListComp(item) | ast.GeneratorExp(item) | ast.SetComp(item):
                return listed(self.meaning(f, item))
            case ast.IfExp(_, a, b):
                return either(self.meaning(f, a), self.meaning(f, b))
            case ast.BoolOp(_, values):
                return either(*(self.meaning(f, value) for value in values))
            case ast.NamedExpr(_, value):
                return self.meaning(f, value)
            case ast.UnaryOp(ast.USub(), operand):
                return _combined(self.meaning(f, operand), ast.Sub(), whole())
            case ast.BinOp(a, operator, b):
                return _combined(self.meaning(f, a), operator, self.meaning(f, b))
            case ast.Call():
                return self._returned(f, node)
        return UNKNOWN

    def _attribute(self, owner: Meaning, name: str) -> Meaning:
        if isinstance(owner, Constants) and len(owner.values) == 1:
            is_namespace = isinstance(holder := owner.values[0], (type, ModuleType))
            is_held = is_namespace and hasattr(holder, name)
            return of_value(getattr(holder, name)) if is_held else UNKNOWN
        if owner is STRATEGY:
            return _constant(inspect.getattr_static(self._strategy, name, None))
        if owner is not STATE:
            return _vague(owner)
        if name in self.places:
            place = self.places[name]
            return UNKNOWN if place.is_typed else whole(name, place.depth)
        if name in self.options:
            choices = self.options[name]["choices"]
            return Constants(tuple(choices)) if choices else UNKNOWN
        if name in ("seat", "round", "players", "scores"):
            return whole(NUMBER, name == "scores")
        return _constant(inspect.getattr_static(self.game, name, None))

    @staticmethod
    def _indexed(holder: Meaning, index: ast.expr) -> Meaning:
        if isinstance(holder, Constants) and not all(
            isinstance(v, (tuple, list)) for v in holder.values
        ):
            return UNKNOWN
        for part in index.elts if isinstance(index, ast.Tuple) else [index]:
            holder = holder if isinstance(part, ast.Slice) else item_of(holder)
        return holder

    def _returned(self, f: Function, call: ast.Call) -> Meaning:
        given, callee = [self.meaning(f, arg) for arg in call.args], self.meaning(f, call.func)
        first = given[0] if given else UNKNOWN
        if callees := self._callees(f, call):
            if callees[0].function.__name__ != "legal_moves":
                return either(*(each.result for each in callees))
        function = callee.values[0] if isinstance(callee, Constants) else None
        if isinstance(function, type) and issubclass(function, enum.IntEnum):
            return whole(function)
        if is_internal(getattr(function, "__module__", None)):
            plain = getattr(function, "py_func", function)
            noted = getattr(plain, "__annotations__", {}).get("return")
            return whole() if noted is int else whole(depth=1) if noted == list[int] else UNKNOWN
        match call.func:
            case ast.Name(name) if name not in f.locals and name not in f.outside:
                default = [
                    self.meaning(f, word.value) for word in call.keywords if word.arg == "default"
                ]
                return _from_built_in(name, given, default)
            case ast.Attribute(_, "legal_moves"):
                return whole(MOVE, 1)
            case ast.Attribute(owner, "items") if isinstance(
                held := self.meaning(f, owner), Constants
            ):
                if len(held.values) == 1 and isinstance(held.values[0], dict):
                    return of_value(tuple(held.values[0].items()))
            case ast.Attribute(_, "below"):
                return whole()
            case ast.Attribute(_, "choice") if len(given) == 1:
                return item_of(first)
            case ast.Attribute(owner, "pop" | "copy" | "sample" | "tolist" as name):
                held = self.meaning(f, owner)
                if isinstance(held, Integers) and name in ("pop", "tolist"):
                    return item_of(held) if name == "pop" else whole(depth=held.depth)
                is_kept = held is STATE or (isinstance(held, Integers) and name == "copy")
                return held if is_kept else _vague(held)
        return UNKNOWN


def _is_literal(node: ast.AST) -> bool:
    return isinstance(node, (ast.Tuple, ast.Dict, ast.Constant, ast.Load))


def _from_built_in(name: str, given: list[Meaning], default: list[Meaning]) -> Meaning:
    if name in ("int", "len", "range"):
        return whole(depth=name == "range")
    if name == "divmod" and len(given) == 2:
        return listed(_combined(given[0], ast.Mod(), given[1]))
    if name in ("list", "tuple", "set", "sorted", "reversed") and len(given) == 1:
        return listed(item_of(given[0]))
    if name == "next" and given:
        return either(item_of(given[0]), *given[1:])
    if name in ("max", "min") and given:
        return either(*(given if given[1:] else [item_of(given[0])]), *default)
    if name in ("zip", "enumerate") and given:
        items = list(map(item_of, given))
        return Rows(tuple(items) if name == "zip" else (whole(), items[0]))
    return UNKNOWN


def _combined(a: Meaning, operator: ast.operator, b: Meaning) -> Meaning:
    if isinstance(operator, ast.Add) and any(isinstance(x, Integers) and x.depth for x in (a, b)):
        return either(a, b)
    if a is NOTHING or b is NOTHING:
        return NOTHING
    if not (isinstance(a, Integers) and isinstance(b, Integers)):
        is_repeated = isinstance(operator, ast.Mult) and isinstance(a, Integers) and a.depth
        return a if is_repeated else UNKNOWN
    if a.depth or b.depth:
        return max(a, b, key=lambda x: x.depth) if isinstance(operator, ast.Mult) else UNKNOWN
    return UNKNOWN if isinstance(operator, (ast.Div, ast.Pow)) else whole()
