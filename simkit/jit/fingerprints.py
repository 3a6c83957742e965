"""Finds everything that a function's behaviour depends on, and digests it.

So an edit to any callee, global or constant makes a new key for the compile cache.
"""

import array
import collections
import dataclasses
import dis
import enum
import functools
import hashlib
import importlib.util
import inspect
import itertools
import logging
import operator
import random
import re
import sys
import types
from collections.abc import Iterator
from pathlib import PurePath
from types import CodeType, FunctionType, MappingProxyType, MethodType, ModuleType, SimpleNamespace
from typing import Any

import numba.extending
import numpy as np

from simkit.jit import source
from simkit.jit.handle import Handle
from simkit.jit.ownership import is_followed, is_in_library, is_installed, is_internal
from simkit.jit.struct import Struct

Chain = tuple[str, ...]
"""A global or closure name and the attributes read from it: `math.sqrt` has two links."""

_COMMON = {type(None), bool, int, str}
_PLAIN = (type(None), bool, int, float, complex, str, bytes, range, enum.Enum, PurePath)
_SHOWN = (
    slice,
    np.dtype,
    type(Ellipsis),
    type(NotImplemented),
    operator.itemgetter,
    operator.attrgetter,
)
_EMPTY = (object, type(dataclasses.MISSING), type(vars(dataclasses)["_HAS_DEFAULT_FACTORY"]))
_STARRED = inspect.CO_VARARGS | inspect.CO_VARKEYWORDS
_NEVER_COMPILED = ("__annotate", "__repr__", "__replace__")


_PORTABLE = "2-"
"""The start of a portable digest. Raise the number if the same code comes to get another one."""


def is_comparable(stored: str) -> bool:
    """Whether a stored portable digest was made as today's are."""
    return stored.startswith(_PORTABLE)


def is_jitted(value: Any) -> bool:
    """Whether it has `numba.njit`."""
    return bool(numba.extending.is_jitted(value))


def attributes(value: Any) -> dict[str, Any]:
    """What an instance holds, in its dict and its slots."""
    slots = (name for cls in type(value).__mro__ for name in vars(cls).get("__slots__", ()))
    held = {n: getattr(value, n) for n in slots if not n.startswith("__") and hasattr(value, n)}
    return {**getattr(value, "__dict__", {}), **held}


@functools.cache
def _imports(code: CodeType) -> list[tuple[str, Any, int]]:
    """The name, the list after `import` and the level of each import statement."""
    found = []
    for part in source.nested(code):
        if dis.opmap["IMPORT_NAME"] not in part.co_code[::2]:  # most have none, and `dis` is slow
            continue
        steps = [step for step in dis.get_instructions(part) if step.opname != "EXTENDED_ARG"]
        for level, wanted, step in zip(steps, steps[1:], steps[2:], strict=False):
            if step.opname == "IMPORT_NAME":
                names = wanted.argval if isinstance(wanted.argval, tuple) else ()
                found.append((step.argval, names, level.argval))
    return found


@functools.cache
def _chains(code: CodeType) -> tuple[Chain, ...]:
    found: list[list[str]] = []
    extending = False
    for step in dis.get_instructions(code):
        if step.opname in ("LOAD_GLOBAL", "LOAD_NAME", "LOAD_DEREF"):
            found.append([step.argval])
            extending = True
        elif extending and step.opname in ("LOAD_ATTR", "LOAD_METHOD"):
            found[-1].append(step.argval)
        elif step.opname != "EXTENDED_ARG":
            extending = False
    inner = [chain for c in code.co_consts if isinstance(c, CodeType) for chain in _chains(c)]
    return tuple(sorted({*map(tuple, found), *inner}))


def scope(function: FunctionType) -> dict[str, Any]:
    """The globals and closure variables that a function can see."""
    names = dict(function.__globals__)
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        try:
            names[name] = cell.cell_contents
        except ValueError:  # not assigned yet
            names.pop(name, None)
    return names


def references(function: FunctionType) -> dict[Chain, Any]:
    """What a function reads from outside itself, looking through modules and plain classes."""
    names = scope(function)
    found = {}
    for chain in _chains(function.__code__):
        if chain[0] in names:
            value, depth = names[chain[0]], 1
            while depth < len(chain) and _is_namespace(value) and hasattr(value, chain[depth]):
                value, depth = getattr(value, chain[depth]), depth + 1
            found[chain[:depth]] = value
    return found


def _is_namespace(value: Any) -> bool:
    is_class = isinstance(value, type) and not issubclass(value, (Struct, enum.Enum))
    return is_class or isinstance(value, ModuleType)


class CodeFingerprint:
    """One walk over all that `roots` reach.

    By default it digests bytecode, which is exact for the compile cache. With `portable` it digests
    syntax trees and stops at simkit's own code, which suits a hash stored with a run.
    """

    def __init__(self, *roots: Any, portable: bool = False) -> None:
        self.modules: set[str] = set()
        """The modules whose code was followed."""
        self.libraries: set[str] = set()
        """Dotted names of the library functions and classes that were met."""
        self.imported: dict[str, ModuleType] = {}
        """The users' modules that functions import as they run."""
        self.functions: list[FunctionType] = []
        self.enums: list[type] = []
        self.jitted: list[Any] = []
        """The users' `@njit` functions."""
        self.objects: list[Any] = []
        """Instances of library classes, such as random generators, whose state it cannot see."""
        self.is_complete = True
        """Whether it could look inside everything, so that any edit changes the digest."""
        self._portable = portable
        self._seen: dict[int, tuple[int, Any]] = {}
        self._tokens: list[str] = []
        for root in roots:
            self._visit(root, getattr(root, "__module__", None))
        digest = hashlib.sha256("".join(self._tokens).encode(errors="replace")).hexdigest()
        self.digest = _PORTABLE + digest if portable else digest
        self._tokens.clear()

    def mentions(self, name: str) -> bool:
        """Whether the code may use an attribute, or a function of simkit's, that has this name."""
        return any(_mentions(function, name) for function in self.functions)

    def place(self, where: tuple[str, int] | None) -> tuple[int, int] | None:
        """A file and line as a code object and an offset, which survive edits to comments."""
        for index, code in enumerate(self._codes()):
            for offset, _, line in code.co_lines():
                if (code.co_filename, line) == where:
                    return index, offset
        return None

    def where(self, place: tuple[int, int] | None) -> tuple[str, int] | None:
        if place is None:
            return None
        code = self._codes()[place[0]]
        lines = (line for start, end, line in code.co_lines() if start <= place[1] < end)
        return code.co_filename, next(lines) or code.co_firstlineno

    def _codes(self) -> list[CodeType]:
        users = (function for function in self.functions if not is_internal(function.__module__))
        return [code for function in users for code in source.nested(function.__code__)]

    def _note(self, token: str) -> None:
        self._tokens.append(f"{token}\0")

    def _visit(self, value: Any, referrer: str | None) -> None:
        kind = type(value)
        if kind in _COMMON:
            self._note(repr(value))
        elif kind is tuple:
            self._visit_tuple(value, referrer)
        elif kind is CodeType and not self._portable:
            self._note(_bytecode_digest(value))
        else:
            self._visit_object(value, referrer)

    def _visit_tuple(self, value: tuple[Any, ...], referrer: str | None) -> None:
        self._note(f"tuple {len(value)} {getattr(value, '_fields', '')}")
        for item in value:
            self._visit(item, referrer)

    def _visit_object(self, value: Any, referrer: str | None) -> None:
        if callable(value) and is_jitted(value):
            self._note_jitted(value)
            value = value.py_func
            referrer = value.__module__
        if _has_own_class(value):
            self._visit(type(value), referrer)
        if isinstance(value, _PLAIN + _SHOWN):
            self._note(repr(value))
        elif isinstance(value, (np.ndarray, np.generic)) and not value.dtype.hasobject:
            self._note(f"{value.dtype} {value.shape} {hashlib.sha256(value.tobytes()).hexdigest()}")
        elif isinstance(value, tuple):
            self._visit_tuple(value, referrer)
        elif id(value) in self._seen:
            self._note(f"again {self._seen[id(value)][0]}")
        else:
            self._seen[id(value)] = len(self._seen), value
            label, parts, module = self._open(value, referrer)
            self._note(f"{label} {len(parts)}")
            for part in parts:
                self._visit(part, module)

    def _note_jitted(self, dispatcher: Any) -> None:
        if not is_internal(dispatcher.py_func.__module__):
            self.jitted += [] if dispatcher in self.jitted else [dispatcher]
            options = sorted(name for name, value in dispatcher.targetoptions.items() if value)
            self._note(f"njit {options if self._portable else self.jitted.index(dispatcher)}")

    def _open(self, value: Any, referrer: str | None) -> tuple[str, list[Any], str | None]:
        """A label for a compound value, its parts, and the module that refers to them."""
        if isinstance(value, (FunctionType, type, ModuleType)) and "class_type" not in vars(value):
            return self._open_definition(value, referrer)
        parts: list[Any]
        if hasattr(type(value), "_fingerprinted_"):  # the rest of it is data that never compiles
            return "own", value._fingerprinted_(), referrer
        if isinstance(value, dict):
            parts = [*value.items(), getattr(value, "default_factory", None)]
        elif isinstance(value, (set, frozenset)):
            is_salted = self._portable or "'" in repr(value)  # text is hashed anew in each process
            parts = sorted(value, key=_in_order) if is_salted else [*value, value.__sizeof__()]
        elif isinstance(value, list):
            parts = value
        elif isinstance(value, CodeType):
            parts = _bytecode(value)
        elif isinstance(value, (property, types.DynamicClassAttribute)):
            parts = [value.fget, value.fset]
        elif isinstance(value, functools.cached_property):
            parts = [value.func]
        elif isinstance(value, functools.partial):
            parts = [value.func, value.args, value.keywords]
        elif isinstance(value, (staticmethod, classmethod)):
            parts = [value.__func__]
        elif type(value).__module__ == "functools" and hasattr(value, "__wrapped__"):
            parts = [value.__wrapped__]
        elif (contents := _library_contents(value)) is not None:
            parts = contents
        elif type(value) in (logging.Logger, logging.RootLogger) and not self._portable:
            parts = [value.name, value is logging.getLogger(value.name)]
        elif self._portable and _is_declaration(value):
            given = ((f, getattr(value, f.name)) for f in dataclasses.fields(value))
            return "declared", [(f.name, v) for f, v in given if v is not f.default], referrer
        elif is_followed(type(value).__module__, referrer):
            slots = [n for cls in type(value).__mro__ for n in vars(cls).get("__slots__", ())]
            held = [getattr(value, name, None) for name in slots if not name.startswith("__")]
            own = getattr(value, "__dict__", None)
            parts = [type(value), value.__getstate__() if isinstance(value, Struct) else own, *held]
            self.objects += [value] if isinstance(value, random.Random) else []
        else:
            name = getattr(value, "__name__", type(value).__name__)
            owner = getattr(value, "__module__", None) or _bound_to(value)
            bound = getattr(value, "__self__", None)
            parts = [] if isinstance(bound, (ModuleType, type(None))) else [bound]
            if not (hasattr(value, "__name__") or type(value) in _EMPTY):
                self.objects.append(value)
                self.is_complete = False
            return self._library(owner, name), parts, referrer
        return type(value).__name__, parts, referrer

    def _library(self, module: str, name: str) -> str:
        """A label for it. Libraries move things between their modules from version to version."""
        self.libraries.add(f"{module}.{name}")
        package = str(module).partition(".")[0].lstrip("_")
        return f"{package if self._portable else module}.{name}"

    def _open_definition(self, value: Any, referrer: str | None) -> tuple[str, list[Any], str]:
        module = value.__name__ if isinstance(value, ModuleType) else value.__module__
        is_struct = isinstance(value, type) and issubclass(value, Struct)
        if not (is_struct or is_followed(module, referrer)):
            return self._library(module, value.__name__), [], module
        if is_internal(module) and (self._portable or _is_opaque(value)):
            return "simkit" if self._portable else value.__name__, [], module
        self.modules.add(module)
        self.enums += [value] if isinstance(value, enum.EnumType) else []
        if isinstance(value, FunctionType):
            code = (self._portable and source.outline(value.__code__)) or value.__code__
            self.functions.append(value)
            outside = references(value)
            if self._portable:  # only some versions of Python load it for `super()`
                outside.pop(("__class__",), None)
            used = [*outside.items(), *self._follow_imports(value), *_by_name(value)]
            parts = [code, value.__defaults__, value.__kwdefaults__, *used, vars(value)]
            return "def", parts, module
        skip = ("_abc_", "__") if isinstance(value, ModuleType) else ("_abc_",)
        contents = [
            (name, item)
            for name, item in sorted(vars(value).items())
            if not name.startswith(skip) and self._counts(value, name, item)
        ]
        if isinstance(value, type) and issubclass(value, tuple):
            # The rest of a named tuple is generated, and differs between versions of Python.
            generated = (*getattr(value, "_fields", ()), "_make", "_replace", "_asdict")
            contents = [(name, item) for name, item in contents if name not in generated]
        declared = _declared(value) if self._portable else []
        return "namespace", [*getattr(value, "__bases__", ()), *contents, *declared], module

    def _counts(self, owner: Any, name: str, item: Any) -> bool:
        """Special names are mostly Python's own, and differ between its versions."""
        if self._portable and isinstance(owner, enum.EnumType):
            if name in owner.__members__:
                return False
            return (
                name[0] != "_" or name[-1] != "_" or _is_written_out(name, item, owner.__module__)
            )
        if name[:2] != "__":
            is_added = name in ("_fields", "_frozen") and Struct in getattr(owner, "__mro__", ())
            return not (self._portable and is_added)
        if self._portable:
            return _is_written_out(name, item, owner.__module__)
        is_method = isinstance(item, FunctionType) and not name.startswith(_NEVER_COMPILED)
        return is_method or name in ("__match_args__", "__new__")

    def _follow_imports(self, function: FunctionType) -> Iterator[Any]:
        for name, wanted, level in _imports(function.__code__):
            package = name.partition(".")[0]
            if is_internal(function.__module__) or (not level and not _is_users_package(package)):
                used = (n for code in source.nested(function.__code__) for n in code.co_names)
                self.libraries |= {f"{name}.{n}" for n in used if n in dir(sys.modules.get(name))}
                continue
            try:
                module = __import__(name, function.__globals__, None, wanted, level)
            except Exception:  # the function will say so itself, if it gets that far
                self.is_complete = False
                continue
            family = module.__name__.partition(".")[0]
            self.imported |= {n: m for n, m in sys.modules.items() if n.split(".")[0] == family}
            yield from (getattr(module, n, None) for n in wanted) if wanted else [module]


def _by_name(function: FunctionType) -> list[Any]:
    """All the globals of a user's function that may look one up by a name that it works out."""
    names = (name for code in source.nested(function.__code__) for name in code.co_names)
    if is_internal(function.__module__) or {"globals", "eval", "exec"}.isdisjoint(names):
        return []
    return sorted(
        item for item in function.__globals__.items() if item[0][:1] != "_" or callable(item[1])
    )


def _mentions(function: FunctionType, name: str) -> bool:
    """The likes of `random.sample` and `rng.sample` do not count."""
    used = references(function)
    named = {chain: v for chain, v in used.items() if getattr(v, "__name__", None) == name}
    if any(is_internal(getattr(value, "__module__", None)) for value in named.values()):
        return True
    codes = source.nested(function.__code__)
    steps = (step for code in codes if name in code.co_names for step in dis.get_instructions(code))
    uses = (pair for pair in itertools.pairwise(steps) if pair[1].argval == name)
    return sum(not _is_of_rng(*pair) for pair in uses) > len(named)


def _is_of_rng(before: dis.Instruction, step: dis.Instruction) -> bool:
    """One instruction may load two variables."""
    is_attribute = step.opname in ("LOAD_ATTR", "LOAD_METHOD")
    return is_attribute and "LOAD" in before.opname and before.argrepr.split(", ")[-1] == "rng"


def _is_users_package(name: str) -> bool:
    if name in sys.modules:
        return not is_installed(name) and name != "simkit"
    spec = importlib.util.find_spec(name)
    return name not in sys.stdlib_module_names and not (spec and is_in_library(spec.origin or ""))


def _is_declaration(value: Any) -> bool:
    """Such as a field or a parameter. A later simkit may rename its class, or give it defaults."""
    return dataclasses.is_dataclass(value) and is_internal(type(value).__module__)


def _has_own_class(value: Any) -> bool:
    """Whether a value's methods would be missed if only its contents were looked at."""
    is_data = isinstance(value, (enum.Enum, tuple, list, dict, set, int, float, str))
    return is_data and type(value).__module__ != "builtins"


def _library_contents(value: Any) -> list[Any] | None:
    """What is inside the library objects that people keep constants and helpers in."""
    package = type(value).__module__.partition(".")[0]
    if isinstance(value, (SimpleNamespace, MappingProxyType)):
        return [dict(value) if isinstance(value, MappingProxyType) else vars(value)]
    if isinstance(value, (collections.deque, array.array, bytearray)):
        return list(value)
    if isinstance(value, np.ndarray):
        return [value.tolist()]
    if isinstance(value, MethodType) and not is_installed(value.__func__.__module__):
        return [value.__func__, value.__self__]
    if isinstance(value, re.Pattern):
        return [value.pattern, value.flags]
    if package in ("fractions", "decimal"):
        return [repr(value)]
    if package == "pandas" and hasattr(value, "to_dict"):
        return [value.to_dict()]
    if package == "numba":  # vectorize, cfunc, jitclass
        methods = getattr(getattr(value, "class_type", None), "jit_methods", None)
        wrapped = (getattr(value, name, None) for name in ("_dispatcher", "_pyfunc", "py_func"))
        inner = (*wrapped, methods)
        return list(inner) if any(inner) else None
    return None


def _is_opaque(value: Any) -> bool:
    """simkit code that the digest of the `jit` package covers, or that never compiles.

    A plain class of simkit's compiles only if it has `_compiles`.
    """
    if isinstance(value, FunctionType):
        return value.__module__ in ("simkit.jit.primitives", "simkit.jit.scratch")
    is_laid_out = isinstance(value, type) and issubclass(value, (Struct, Handle))
    return value is Struct or not (is_laid_out or "_compiles" in vars(value))


def _is_written_out(name: str, special: Any, module: str) -> bool:
    """Whether a special method was written by hand, not generated (as dataclasses do)."""
    function = getattr(special, "__func__", special)
    return (
        isinstance(function, FunctionType)
        and function.__code__.co_filename != "<string>"
        and is_followed(function.__globals__.get("__name__"), module)
        and not name.startswith("__annotate")
    )


def _declared(cls: Any) -> list[Any]:
    """What an enum or a dataclass was made from."""
    if isinstance(cls, enum.EnumType):
        return list(cls.__members__.items())
    if not dataclasses.is_dataclass(cls):
        return []
    fields = dataclasses.fields(cls)
    factories = [f.default_factory for f in fields if f.default_factory is not dataclasses.MISSING]
    options = vars(cls).get("__dataclass_params__")
    compares = options and (options.eq, options.order)
    return [[(f.name, f.init, f.compare) for f in fields], factories, compares]


def _in_order(item: Any) -> str:
    """Sorts a set alike in every process."""
    return re.sub(r" at 0x\w+|simkit_user_\d+", "", repr((item, getattr(item, "__dict__", None))))


def _bound_to(method: Any) -> str:
    return type(getattr(method, "__self__", method)).__module__


def _bytecode(code: CodeType) -> list[Any]:
    counts = code.co_argcount, code.co_kwonlyargcount, code.co_flags & _STARRED
    names = code.co_names, code.co_varnames, code.co_freevars
    return [code.co_code, code.co_exceptiontable, code.co_consts, names, counts]


@functools.cache
def _bytecode_digest(code: CodeType) -> str:
    return CodeFingerprint(*_bytecode(code)).digest
