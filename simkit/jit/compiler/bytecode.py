"""Reads CPython's bytecode into a `Graph`. All that differs between its versions is here.

Bytecode is what Python itself runs, and it exists for code that has no file.
"""

import builtins
import dis
import inspect
import itertools
import operator
import sys
from collections.abc import Sequence
from types import CodeType
from typing import Any

from simkit.jit.compiler import branchless, messages, refusals, shortcuts, special_forms
from simkit.jit.compiler.graph import CAUGHT, SEALED, Block, End, Graph, Operand, Source, Step
from simkit.jit.compiler.kinds import NONE, Constant, Refusal
from simkit.jit.library import syntax, text

_VERSION = sys.version_info[:2]
_NULL, _UNSET = Constant(special_forms.SpecialForm("null")), Constant(special_forms.UNSET)
_ITERATOR = 2 if _VERSION >= (3, 15) else 1  # places that it takes on the stack

_IGNORED = """NOP RESUME PRECALL EXTENDED_ARG COPY_FREE_VARS NOT_TAKEN TO_BOOL END_FOR
    GET_YIELD_FROM_ITER""".split()
_SYMBOLS = {sign: function for function, sign in refusals.SYMBOLS.items()} | {
    "[]": operator.getitem
}
_CALLS: dict[str, tuple[Any, int]] = {
    "UNARY_NEGATIVE": (operator.neg, 1),
    "UNARY_POSITIVE": (operator.pos, 1),
    "UNARY_INVERT": (operator.invert, 1),
    "UNARY_NOT": (operator.not_, 1),
    "BINARY_SUBSCR": (operator.getitem, 2),
    "FORMAT_SIMPLE": (format, 1),
    "FORMAT_WITH_SPEC": (format, 2),
}


def parameters(code: CodeType) -> tuple[str, ...]:
    starred = (inspect.CO_VARARGS, inspect.CO_VARKEYWORDS)
    count = (
        code.co_argcount + code.co_kwonlyargcount + sum(bool(code.co_flags & f) for f in starred)
    )
    return code.co_varnames[:count]


def assigned_inside(code: CodeType) -> set[str]:
    """The names that the functions nested in some code declare `nonlocal` and assign to."""
    found = set()
    for inner in (constant for constant in code.co_consts if isinstance(constant, CodeType)):
        stored = {i.argval for i in dis.get_instructions(inner) if i.opname == "STORE_DEREF"}
        found |= (stored | assigned_inside(inner)) & set(inner.co_freevars)
    return found


def read(source: Source, boxed: frozenset[str]) -> Graph:
    """`boxed` variables live in a `Box` that closures share. Others are copied into closures."""
    return _Reader(source, boxed).graph


class _Reader:
    def __init__(self, source: Source, boxed: frozenset[str]) -> None:
        self.source, self.code, self.boxed = source, source.code, boxed
        listing = list(dis.get_instructions(self.code))
        self.at = {step.offset: step for step in listing}
        self.after = {a.offset: b.offset for a, b in itertools.pairwise(listing)}
        self.ranges = dis.Bytecode(self.code).exception_entries  # type: ignore[attr-defined]
        self.jumps = {i.argval for i in listing if i.opcode in (*dis.hasjrel, *dis.hasjabs)}
        prefix = None
        for step in listing:  # a loop that never repeats needs a block of its own too
            if step.opname in ("FOR_ITER", "SEND"):
                self.jumps.add(step.offset if prefix is None else prefix)
            prefix = prefix or step.offset if step.opname == "EXTENDED_ARG" else None
        captured = self.code.co_freevars if source.free is None else ()
        self.graph = Graph([*captured, *parameters(self.code)], self.code.co_cellvars)
        self.serial, self.line = itertools.count(), self.code.co_firstlineno
        self.waiting: dict[int, list[Operand]] = {0: []}
        while todo := self.waiting.keys() - self.graph.blocks.keys():
            self.graph.blocks[min(todo)] = self.block(min(todo))
        messages.mark(self.graph)
        branchless.unbranch(self.graph)
        shortcuts.take(self.graph)
        self.graph.analyse()

    def block(self, offset: int) -> Block:
        self.stack, self.keywords = list(self.waiting[offset]), ()
        self.steps: list[Step] = []
        self.displays: dict[Operand, list[tuple[Operand, Operand]]] = {}
        self.set = {name for name in parameters(self.code) if name not in self.code.co_cellvars}
        handler, entry = self.handler(offset)
        if entry:
            below = self.stack[: entry.depth]
            self.waiting.setdefault(entry.target, [*below, *[NONE] * entry.lasti, CAUGHT])
        while True:
            self.now = now = self.at[offset]
            self.line = (now.positions and now.positions.lineno) or self.line
            try:
                end = self.instruction(now.opname, now.arg or 0, now.argval)
            except Refusal as refusal:
                end = End("refuse", Constant(refusal), (), self.line)
            offset = self.after.get(offset, 0)
            if not end and (offset in self.jumps or self.handler(offset)[0] != handler):
                end = self.jump(offset)
            if end:
                return Block(self.steps, end, handler)

    def handler(self, offset: int) -> tuple[int | None, Any]:
        """Python also adds handlers that only tidy up, which compiled code does not run."""
        entry = next((r for r in self.ranges if r.start <= offset < r.end), None)
        if entry is None:
            return None, None
        if self.at[entry.target].opname == "PUSH_EXC_INFO":
            return entry.target, entry
        return None if self.handler(entry.target)[0] is None else SEALED, None

    def pop(self, count: int) -> list[Operand]:
        return [self.stack.pop() for _ in range(count)][::-1]

    def call(self, callee: Any, *args: Operand, names: Sequence[str] = (), to: str = "") -> str:
        callee = callee if isinstance(callee, (str, Constant)) else Constant(callee)
        target = to or f"%{next(self.serial)}"
        self.steps.append(Step(target, callee, args, tuple(names), self.line))
        return target

    def push(self, callee: Any, *args: Operand, names: Sequence[str] = ()) -> None:
        self.stack.append(self.call(callee, *args, names=names))

    def method(self, owner: Operand, name: str, *args: Operand) -> None:
        self.call(self.call(getattr, owner, Constant(name)), *args)

    def assign(self, name: str, value: Operand) -> None:
        if name in self.stack:
            self.rename(name, self.call(special_forms.copy, name))
        self.call(special_forms.copy, value, to=name)
        if isinstance(value, str) and value[0] == "%":
            self.rename(value, name)

    def rename(self, old: str, new: str) -> None:
        self.stack = [new if item == old else item for item in self.stack]

    def spill(self) -> None:
        """Put the stack into variables that outlive this block."""
        for depth in range(len(self.stack)):
            if self.stack[depth] not in (_NULL, f"${depth}"):
                value, self.stack[depth] = self.stack[depth], NONE
                self.assign(f"${depth}", value)
                self.stack[depth] = f"${depth}"

    def edge(self, target: int, stack: list[Operand] | None = None) -> int:
        self.waiting.setdefault(target, list(self.stack if stack is None else stack))
        return target

    def jump(self, target: int) -> End:
        first = target
        while self.at[first].opname == "EXTENDED_ARG":
            first = self.after[first]
        if self.at[first].opname in ("FOR_ITER", "SEND") and target > self.now.offset:
            place = -_ITERATOR - (self.at[first].opname == "SEND")
            self.stack[place] = self.call(special_forms.cursor, self.stack[place])
        self.spill()
        return End("jump", NONE, (self.edge(target),), self.line)

    def branch(self, test: str, jump_if: bool, target: int, popped: int = 0) -> End:
        """`popped` is what the stack loses: where the jump is taken if positive, else where not."""
        test = self.call(special_forms.copy, test) if test[0] != "%" else test
        self.spill()
        size = len(self.stack)
        away = self.edge(target, self.stack[: size - max(popped, 0)])
        onward = self.edge(self.after[self.now.offset], self.stack[: size + min(popped, 0)])
        return End("branch", test, (away, onward) if jump_if else (onward, away), self.line)

    def instruction(self, name: str, arg: int, value: Any) -> End | None:
        name = name.replace("_BORROW", "").replace("_FORWARD", "").replace("_BACKWARD", "")
        if name in _CALLS:
            self.push(_CALLS[name][0], *self.pop(_CALLS[name][1]))
        elif name.startswith("POP_JUMP_IF_"):
            tested, wanted = self.stack.pop(), name.removeprefix("POP_JUMP_IF_")
            test = (operator.is_, tested, NONE) if "NONE" in wanted else (bool, tested)
            return self.branch(self.call(*test), wanted in ("TRUE", "NONE"), value)
        elif name.startswith("JUMP_IF_"):
            return self.branch(self.call(bool, self.stack[-1]), "TRUE" in name, value, -1)
        elif name.startswith("JUMP"):
            return self.jump(value)
        elif name.count("_FAST") == 2:
            first, second = name.split("_FAST")[:2]
            self.instruction(f"{first}_FAST", arg, value[0])
            self.instruction(f"{second[1:]}_FAST", arg, value[1])
        elif name not in _IGNORED:
            if not hasattr(self, f"_{name.lower()}"):
                raise Refusal(refusals.instruction(name, value), firm=True)
            return getattr(self, f"_{name.lower()}")(arg, value)
        return None

    # The stack.

    def _pop_top(self, *_: Any) -> None:
        self.stack.pop()

    _pop_except = _pop_top

    def _pop_iter(self, *_: Any) -> None:
        self.pop(_ITERATOR)

    def _push_null(self, *_: Any) -> None:
        self.stack.append(_NULL)

    def _copy(self, arg: int, _: Any) -> None:
        self.stack.append(self.stack[-arg])

    def _swap(self, arg: int, _: Any) -> None:
        self.stack[-1], self.stack[-arg] = self.stack[-arg], self.stack[-1]

    # Names.

    def _load_const(self, _: int, value: Any) -> None:
        self.stack.append(Constant(value))

    _load_small_int = _load_const

    def _load_common_constant(self, arg: int, _: Any) -> None:
        self.stack.append(Constant(dis._common_constants[arg]))  # type: ignore[attr-defined]

    def _load_assertion_error(self, *_: Any) -> None:
        self.stack.append(Constant(AssertionError))

    def _load_global(self, arg: int, name: str) -> None:
        if name not in self.source.names and not hasattr(builtins, name):
            raise Refusal(f"the name '{name}' is not defined")
        found = self.source.names[name] if name in self.source.names else getattr(builtins, name)
        self.stack += [_NULL, Constant(found)] if arg & 1 else [Constant(found)]  # in any order

    def _load_fast(self, arg: int, name: str) -> None:
        is_captured = name in (*self.code.co_cellvars, *self.code.co_freevars)
        if _VERSION >= (3, 13) and is_captured and self.builds_closure():
            return self._load_closure(arg, name)
        return self._load_fast_check(arg, name)

    def builds_closure(self) -> bool:
        """Whether this load is for a closure, which may take a variable that is not yet set."""
        offset = self.now.offset
        while self.at[offset].opname.startswith(("LOAD_FAST", "EXTENDED_ARG")):
            offset = self.after[offset]
        code = self.after[offset]
        while self.at[code].opname == "EXTENDED_ARG":
            code = self.after[code]
        return self.at[offset].opname == "BUILD_TUPLE" and isinstance(
            self.at[code].argval, CodeType
        )

    def _load_fast_check(self, _: int, name: str) -> None:
        if name not in self.set or self.now.opname == "LOAD_FAST_CHECK":
            self.call(special_forms.require, name, to=name)
            self.set.add(name)
        self.stack.append(name)

    def _load_fast_and_clear(self, _: int, name: str) -> None:
        self.stack.append(name)
        self._delete_fast(_, name)

    def _store_fast(self, _: int, name: str) -> None:
        self.assign(name, self.stack.pop())
        self.set.discard(name)

    def _delete_fast(self, _: int, name: str) -> None:
        self.assign(name, _UNSET)
        self.set.discard(name)

    def _make_cell(self, _: int, name: str) -> None:
        if name in self.boxed:
            self.assign(name, self.call(syntax.Box, name))

    def _load_closure(self, _: int, name: str) -> None:
        free = self.source.free
        is_constant = free is not None and name in self.code.co_freevars
        self.stack.append(
            Constant((free or {}).get(name, special_forms.UNSET)) if is_constant else name
        )

    def _load_deref(self, arg: int, name: str) -> None:
        self._load_closure(arg, name)
        if name in self.boxed:
            self.push(getattr, self.stack.pop(), Constant("value"))
        if self.stack[-1] == name:
            self.call(special_forms.require, name, to=name)
        elif self.stack[-1] == _UNSET or name in self.boxed:
            self.push(special_forms.require, self.stack.pop())

    def _store_deref(self, arg: int, name: str) -> None:
        if name in self.boxed:
            self.call(setattr, name, Constant("value"), self.stack.pop())
        elif name in self.code.co_freevars:
            raise Refusal(refusals.instruction("STORE_GLOBAL", name), firm=True)
        else:
            self._store_fast(arg, name)

    def _import_name(self, _: int, name: str) -> None:
        level, wanted = (item.value for item in self.pop(2) if isinstance(item, Constant))
        try:
            self.stack.append(
                Constant(__import__(name, self.source.names, None, wanted or (), level))
            )
        except Exception as error:
            raise Refusal(f"importing {name} raises {type(error).__name__}") from None

    def _import_from(self, _: int, name: str) -> None:
        self.push(getattr, self.stack[-1], Constant(name))

    # Operators, attributes and items.

    def _binary_op(self, *_: Any) -> None:
        symbol = self.now.argrepr.removeprefix("bool(").removesuffix(")")
        self.push(_SYMBOLS[symbol], *self.pop(2))

    _compare_op = _binary_op

    def _is_op(self, negated: int, _: Any) -> None:
        self.push(operator.is_, *self.pop(2))
        if negated:
            self.push(operator.not_, *self.pop(1))

    def _contains_op(self, negated: int, _: Any) -> None:
        self.push(operator.contains, *self.pop(2)[::-1])
        if negated:
            self.push(operator.not_, *self.pop(1))

    def _load_attr(self, arg: int, name: str) -> None:
        self.push(getattr, self.stack.pop(), Constant(name))
        if self.now.opname == "LOAD_METHOD" or (_VERSION >= (3, 12) and arg & 1):
            self.stack.append(_NULL)

    _load_method = _load_attr

    def _load_super_attr(self, arg: int, name: str) -> None:
        self.push(*self.pop(3))
        self._load_attr(arg, name)

    def _store_attr(self, _: int, name: str) -> None:
        value, owner = self.pop(2)
        self.call(setattr, owner, Constant(name), value)

    def _store_subscr(self, *_: Any) -> None:
        value, owner, key = self.pop(3)
        self.call(operator.setitem, owner, key, value)

    def _delete_subscr(self, *_: Any) -> None:
        self.call(operator.delitem, *self.pop(2))

    def _build_slice(self, count: int, _: Any) -> None:
        self.push(slice, *self.pop(count))

    def _binary_slice(self, *_: Any) -> None:
        self._build_slice(2, None)
        self.push(operator.getitem, *self.pop(2))

    def _store_slice(self, *_: Any) -> None:
        self._build_slice(2, None)
        self._store_subscr()

    def _unpack_sequence(self, count: int, _: Any) -> None:
        row = self.call(special_forms.unpack, self.stack.pop(), Constant(count))
        self.stack += [self.call(operator.getitem, row, Constant(i)) for i in range(count)][::-1]

    def _unpack_ex(self, arg: int, _: Any) -> None:
        before, after = arg & 255, arg >> 8
        row = self.call(syntax.at_least, self.stack.pop(), Constant(before + after))
        places = [*range(before), slice(before, -after or None), *range(-after, 0)]
        self.stack += [self.call(operator.getitem, row, Constant(place)) for place in places][::-1]

    # Displays.

    def _build_tuple(self, count: int, _: Any) -> None:
        self.push(special_forms.pack, *self.pop(count))

    def _build_list(self, count: int, _: Any) -> None:
        self.push(special_forms.new_list, *self.pop(count))

    def _build_set(self, count: int, _: Any) -> None:
        self.push(set, self.call(special_forms.pack, *self.pop(count)))

    def _build_map(self, count: int, _: Any) -> None:
        flat = self.pop(2 * count)
        self.display(list(zip(flat[::2], flat[1::2], strict=True)))

    def _build_const_key_map(self, count: int, _: Any) -> None:
        *values, keys = self.pop(count + 1)
        assert isinstance(keys, Constant)
        self.display(list(zip(map(Constant, keys.value), values, strict=True)))

    def display(self, pairs: list[tuple[Operand, Operand]]) -> None:
        packed = [self.call(special_forms.pack, *pair) for pair in pairs]
        self.push(dict, self.call(special_forms.pack, *packed))
        self.displays[self.stack[-1]] = pairs

    def as_keywords(self, display: Operand) -> Operand:
        """Take back a dict that turns out to hold keyword arguments."""
        if display not in self.displays:
            return display
        self.steps = [step for step in self.steps if step.target != display]
        pairs = self.displays[display]
        names = [key.value for key, _ in pairs if isinstance(key, Constant)]
        return self.call(special_forms.keywords, *(value for _, value in pairs), names=names)

    def _dict_merge(self, *_: Any) -> None:
        first, more = self.pop(2)
        if self.displays.get(first) != []:
            raise Refusal("`**` beside other keyword arguments does not compile; name them all")
        self.as_keywords(first)
        self.stack.append(more)

    def _list_append(self, depth: int, _: Any) -> None:
        self.call(special_forms.append, self.stack[-1 - depth], self.stack.pop())

    def _list_extend(self, depth: int, _: Any) -> None:
        self.call(syntax.extend, self.stack[-1 - depth], self.stack.pop())

    def _set_add(self, depth: int, _: Any) -> None:
        self.method(self.stack[-1 - depth], "add", self.stack.pop())

    def _set_update(self, depth: int, _: Any) -> None:
        self.method(self.stack[-1 - depth], "update", self.stack.pop())

    _dict_update = _set_update

    def _map_add(self, depth: int, _: Any) -> None:
        self.call(operator.setitem, self.stack[-2 - depth], *self.pop(2))

    def _list_to_tuple(self, *_: Any) -> None:
        """`(a, *b)` is built as a list. As a tuple from the start, its length stays known."""
        row = self.stack[-1]
        making = [step for step in self.steps if step.target == row or step.args[:1] == (row,)]
        if not (making and making[0].calls(special_forms.new_list)):
            return self.push(tuple, self.stack.pop())
        making[0].callee = Constant(special_forms.pack)
        for earlier, step in itertools.pairwise(making):
            is_starred = Constant(step.calls(syntax.extend))
            step.callee = Constant(special_forms.splice)
            step.args = (earlier.target, step.args[1], is_starred)
        self.stack[-1] = making[-1].target
        return None

    def _call_intrinsic_1(self, *_: Any) -> None:
        self.instruction(self.now.argrepr.removeprefix("INTRINSIC_"), 0, None)

    def _build_string(self, count: int, _: Any) -> None:
        self.push(text.concatenate, self.call(special_forms.pack, *self.pop(count)))

    def _convert_value(self, arg: int, _: Any) -> None:
        self.push((str, repr, ascii)[arg - 1], self.stack.pop())

    def _format_value(self, arg: int, _: Any) -> None:
        layout = self.pop(arg >> 2 & 1)
        if arg & 3:
            self._convert_value(arg & 3, None)
        self.push(format, self.stack.pop(), *layout)

    # Calls and functions.

    def _kw_names(self, arg: int, _: Any) -> None:
        self.keywords = self.code.co_consts[arg]

    def _call_kw(self, count: int, _: Any) -> None:
        names = self.stack.pop()
        assert isinstance(names, Constant)
        self.keywords = names.value
        self._call(count, None)

    def _call(self, count: int, _: Any) -> None:
        callee, *args = (item for item in self.pop(count + 2) if item != _NULL)
        if callee == Constant(super) and not args and "__class__" in self.code.co_freevars:
            self._load_deref(0, "__class__")
            self._load_deref(0, self.code.co_varnames[0])
            args = self.pop(2)
        self.push(callee, *args, names=self.keywords)
        self.keywords = ()

    def _call_function_ex(self, arg: int, _: Any) -> None:
        taken = self.pop(4 if arg & 1 or _VERSION >= (3, 14) else 3)
        callee, args, *named = (item for item in taken if item != _NULL)
        self.push(special_forms.spread, callee, args, *map(self.as_keywords, named))

    def _make_function(self, flags: int, _: Any) -> None:
        code = self.stack.pop()
        self.push(special_forms.closure, code, Constant(()), Constant(()), NONE)
        for flag in (8, 4, 2, 1):
            if flags & flag:
                self._set_function_attribute(flag, None)

    def _set_function_attribute(self, flag: int, _: Any) -> None:
        value, function = self.pop(2)
        step = self.steps.pop()
        if flag in (8, 1, 2):
            place = {8: 1, 1: 2, 2: 3}[flag]
            step.args = (*step.args[:place], self.as_keywords(value), *step.args[place + 1 :])
        self.steps.append(step)
        self.stack.append(function)

    def _return_value(self, *_: Any) -> End:
        return End("return", self.stack.pop(), (), self.line)

    def _return_const(self, _: int, value: Any) -> End:
        return End("return", Constant(value), (), self.line)

    # Loops and generators. A cursor is made on the way into a loop; see `jump`.

    def _get_iter(self, *_: Any) -> None:
        self.stack += [_NULL] * (_ITERATOR - 1)

    def _for_iter(self, _: int, target: int) -> End:
        self.spill()
        item = self.call(special_forms.take, self.stack[-_ITERATOR], to=f"${len(self.stack)}")
        self.stack.append(item)
        is_over = self.call(operator.is_, item, Constant(special_forms.END))
        if _VERSION >= (3, 13) and self.now.opname == "FOR_ITER":
            return self.branch(is_over, True, target, 1)  # what follows pops the iterator
        if self.now.opname == "SEND":
            return self.branch(is_over, True, target, _ITERATOR)
        return self.branch(is_over, True, target, 2)

    def _send(self, arg: int, target: int) -> End:
        """`yield from`. The iterator's place is left to stand for the result."""
        self.stack.pop()
        return self._for_iter(arg, target)

    def _end_send(self, *_: Any) -> None:
        self.stack[-1] = NONE

    def _return_generator(self, *_: Any) -> None:
        if not self.code.co_flags & inspect.CO_GENERATOR:
            raise Refusal(refusals.instruction("GET_AWAITABLE", None), firm=True)
        self.stack.append(NONE)

    def _yield_value(self, *_: Any) -> End:
        item = self.call(special_forms.copy, self.stack.pop())
        self.stack.append(NONE)
        self.spill()
        return End("yield", item, (self.edge(self.after[self.now.offset]),), self.line)

    # Errors and patterns.

    def _raise_varargs(self, count: int, _: Any) -> End:
        return End("raise", self.pop(count)[0] if count == 1 else NONE, (), self.line)

    def _reraise(self, *_: Any) -> End:
        return self._raise_varargs(0, None)

    def _push_exc_info(self, *_: Any) -> None:
        self.stack.insert(-1, NONE)

    def _check_exc_match(self, *_: Any) -> None:
        self.push(special_forms.matches, self.stack[-2], self.stack.pop())

    def _get_len(self, *_: Any) -> None:
        self.push(len, self.stack[-1])

    def _match_sequence(self, *_: Any) -> None:
        self.push(syntax.is_sequence, self.stack[-1])

    def _match_mapping(self, *_: Any) -> None:
        self.push(syntax.is_mapping, self.stack[-1])

    def _match_keys(self, *_: Any) -> None:
        self.push(syntax.values_at, *self.stack[-2:])

    def _match_class(self, count: int, _: Any) -> None:
        self.push(special_forms.match_class, *self.pop(3), Constant(count))
