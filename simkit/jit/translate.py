"""Hands plain functions and structs to numba, as copies whose references are translated too."""

import inspect
import itertools
import re
import warnings
from collections.abc import Callable
from types import CellType, FunctionType, ModuleType
from typing import Any

import numba
from numba import types
from numba.core import cgutils
from numba.core.registry import cpu_target
from numba.extending import intrinsic, overload_attribute, overload_method, register_model

from simkit.jit import intrinsics, reach
from simkit.jit.machine import CompileError, Lowered
from simkit.jit.numba_types import WORD, Function, StructModel, StructType, make_array, make_struct
from simkit.jit.struct import Struct, class_members

_serial = itertools.count()
_own: dict[int, tuple[Any, Any]] = {}
"""simkit's own code never changes, so all compilations share its translations."""


def _options(function: Callable[..., Any]) -> dict[str, bool]:
    own = reach.is_own(function.__module__)
    lean = {"nopython": True, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return lean | {"boundscheck": not own}


class Translator:
    """Users' code is copied afresh by each translator, so numba can hold on to nothing stale."""

    def __init__(self) -> None:
        self._done: dict[int, tuple[Any, Any]] = {}
        self.files: set[str] = set()
        """Where the users' code came from."""

    def value(self, value: Any, referrer: str | None) -> Any:
        plain = reach.undecorated(value)
        if isinstance(plain, FunctionType):
            if plain.__module__ == "simkit.jit.primitives":
                return getattr(intrinsics, plain.__name__)
            if plain is not value or reach.is_followed(plain.__module__, referrer):
                return self._function(plain)
        if isinstance(value, type) and issubclass(value, Struct):
            return self._struct(value)
        if type(value) is list and value:
            is_mixed = {type(item) for item in value} == {int, float}
            return tuple(float(item) if is_mixed else self.value(item, referrer) for item in value)
        return value

    def _memo(self, definition: Any) -> dict[int, tuple[Any, Any]]:
        shared = reach.is_own(definition.__module__) and "<locals>" not in definition.__qualname__
        return _own if shared else self._done

    def _function(self, function: FunctionType) -> Any:
        memo = self._memo(function)
        if id(function) not in memo:
            copy = self._blank_copy(function)
            memo[id(function)] = function, Function(copy, {}, _options(function))
            self._bind(copy, function)  # after the memo, so that recursion ends
        return memo[id(function)][1]

    def _blank_copy(self, function: FunctionType) -> FunctionType:
        if not reach.is_own(function.__module__):
            self.files.add(function.__code__.co_filename)
        cells = tuple(CellType() for _ in function.__code__.co_freevars)
        names = {"__name__": "simkit.jit", "__builtins__": __builtins__}
        copy = FunctionType(function.__code__, names, None, function.__defaults__, cells)
        copy.__kwdefaults__ = function.__kwdefaults__
        return copy

    def _bind(self, copy: FunctionType, function: FunctionType) -> None:
        found = reach.references(function)
        translated = {chain: self.value(item, function.__module__) for chain, item in found.items()}
        changed = {chain[0] for chain in found if translated[chain] is not found[chain]}
        original, names = reach.scope(function), copy.__globals__
        for chain, item in translated.items():
            if chain[0] not in changed and isinstance(original[chain[0]], ModuleType):
                names[chain[0]] = original[chain[0]]
                continue
            space = names
            for link in chain[:-1]:
                if not isinstance(space.get(link), ModuleType):
                    space[link] = ModuleType(link)
                space = vars(space[link])
            space.setdefault(chain[-1], item)
        for name, cell in zip(copy.__code__.co_freevars, copy.__closure__ or (), strict=True):
            cell.cell_contents = names.get(name)

    def _struct(self, cls: type[Struct]) -> StructType:
        memo = self._memo(cls)
        if id(cls) not in memo:
            family = type(cls.__name__, (StructType,), {})
            register_model(family)(StructModel)
            memo[id(cls)] = cls, family(cls, f"{cls.__name__}#{next(_serial)}")
            for name, member in class_members(cls, Struct).items():
                self._attach(family, name, member, cls.__module__)
        return memo[id(cls)][1]

    def _attach(self, family: type, name: str, member: Any, module: str) -> None:
        declare = overload_method
        if isinstance(member, property):
            declare, function = overload_attribute, member.fget
        elif isinstance(member, staticmethod):
            function = _without_self(member.__func__)
        elif isinstance(member, FunctionType):
            function = member
        else:
            declare, function = overload_attribute, _constant(self.value(member, module))
        assert isinstance(function, FunctionType)
        copy = self._blank_copy(function)
        self._bind(copy, function)
        typer: Any = lambda *_, **__: copy  # noqa: E731
        typer.__signature__ = inspect.signature(copy)
        declare(family, name, strict=False, jit_options=_options(function))(typer)


def _without_self(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda self, *args: function(*args)


def _constant(value: Any) -> Callable[[Any], Any]:
    return lambda self: value


def _unpacker(kinds: tuple[Any, ...], translator: Translator) -> Any:
    """An intrinsic that reads the arguments that `kernel.Kernel` packed."""

    def numba_type(kind: Any) -> Any:
        if isinstance(kind, tuple):
            return types.Array(getattr(types, kind[0]), kind[1], "C")
        if isinstance(kind, type):
            return translator.value(kind, None)
        return types.int64 if kind is None else types.IntegerLiteral(kind)

    result = types.Tuple([numba_type(kind) for kind in kinds])

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        block = builder.inttoptr(args[0], WORD.as_pointer())
        packed = (builder.load(cgutils.gep(builder, block, i)) for i in itertools.count())
        values = []
        for kind, member in zip(kinds, result, strict=True):
            value = next(packed)
            data = builder.inttoptr(value, WORD.as_pointer())
            if isinstance(member, types.Array):
                shape = [next(packed) for _ in range(member.ndim)]
                value = make_array(context, builder, member, data, shape)
            elif isinstance(member, StructType):
                value = make_struct(context, builder, member, data)
            elif kind is not None:
                value = WORD(kind)
            values.append(value)
        return context.make_tuple(builder, result, values)

    return intrinsic(lambda typing, block: (result(types.int64), emit))


def lower(function: Callable[..., int], kinds: tuple[Any, ...] | None) -> Lowered:
    """Compile `function(a, b)`, or with `kinds` a function whose arguments are packed at `a`."""
    translator = Translator()
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", numba.NumbaWarning)
            entry = inner = translator.value(function, function.__module__)
            if kinds is not None:
                unpack = _unpacker(kinds, translator)
                entry = Function(lambda a, b: inner(*unpack(a)), {}, _options(function))
            entry.compile((types.int64, types.int64))
    except Exception as error:  # numba has no common base class for what it rejects
        raise _explain(error, translator.files) from error
    (result,) = entry.overloads.values()
    assert types.unliteral(result.signature.return_type) == types.int64
    code, symbol = result.library.get_llvm_str(), result.fndesc.llvm_func_name
    # Large global arrays and print() tie code to objects of this process.
    tied = result.library.has_dynamic_globals or "missing Environment" in code
    address = result.library.get_pointer_to_function(symbol) if tied else None
    return Lowered(code, symbol, address, keep_alive=entry)


def load_runtime() -> None:
    """Make numba's allocator and helpers visible to machine code from the cache."""
    cpu_target.target_context.refresh()


_NOISE = (
    "Failed in",
    "No implementation",
    "No match",
    ">>> <lambda>",  # our own wrapper of a method; the cause comes further down
    "During:",
    "There are",
    "- Of which",
    "Overload",
    "With argument",
    "Rejected as",
    "- Resolution failure",
    "Internal error",
    "Enable logging",
)


def _explain(error: Exception, files: set[str]) -> CompileError:
    """Boil numba's pages down to the innermost line of users' code and the first real reason."""
    text = re.sub(r"\x1b\[[0-9;]*m", "", str(error))
    places = re.findall(r'File "([^"\n]+)", line (\d+)| (?:at|from) (\S[^\n]*?) \((\d+)\)', text)
    names = {file.replace("\\", "/").rpartition("/")[2]: file for file in files}
    where = None
    for quoted, line, bare, other_line in places:
        name = (quoted or bare).replace("\\", "/").rpartition("/")[2]
        if name in names:
            where = names[name], int(line or other_line)
            break
    lines = [re.sub(r"^\w+Error: ", "", line.strip()) for line in text.splitlines()]
    reasons = [line for line in lines if line and not line.startswith(_NOISE)]
    reason = reasons[0] if reasons else type(error).__name__
    reason = reason.replace(">>> ", "numba has no version of ").partition(" Raised from")[0]
    if "'super'" in reason or "LOAD_SUPER_ATTR" in reason:
        reason = "numba has no super(); write Parent.choose(self, view, rng)"
    return CompileError(re.sub(r"#\d+", "", reason)[:300].rstrip(":. "), where)
