"""Says in Python's terms what does not compile, and what to write instead."""

import operator
from collections.abc import Iterator, Sequence
from types import FunctionType, GeneratorType
from typing import Any

import numpy as np

from simkit.jit.compiler import kinds
from simkit.jit.compiler.graph import Source
from simkit.jit.failures import USE_MEMORY

_BINARY = dict(
    zip(
        "add sub mul truediv floordiv mod pow lshift rshift and or xor matmul".split(),
        "+ - * / // % ** << >> & | ^ @".split(),
        strict=True,
    )
)
_COMPARISONS = dict(zip("eq ne lt le gt ge".split(), "== != < <= > >=".split(), strict=True))
SYMBOLS: dict[Any, str] = {
    **{getattr(operator, f"__{name}__"): text for name, text in (_BINARY | _COMPARISONS).items()},
    **{getattr(operator, f"__i{name}__"): f"{text}=" for name, text in _BINARY.items()},
}

_BEFORE = "work it out beforehand, outside `choose`, or write it with loops, lists and `math`"
_CHANCE = (
    "take chance from `rng`: rng.random(), rng.below(n), rng.choice(items), rng.shuffle(items)"
)
_ADVICE = {
    "random": _CHANCE,
    "_random": _CHANCE,
    "secrets": _CHANCE,
    "numpy.random": _CHANCE,
    "time": "count work, such as samples, and not seconds",
    "datetime": "count work, such as samples, and not seconds",
    "fractions": "use floats, or compare whole numbers crosswise",
    "decimal": "use floats",
    "copy": "copy with list(items), dict(table), array.copy() or state.copy()",
    "contextlib": "write `try` and `except` in place of `with`",
    "logging": "set logging up outside the game, and call only `debug`, `info` and their like",
    "re": "work with numbers in place of text",
    "pandas": "turn the table into a NumPy array or a dict beforehand, outside `choose`",
}
_STATEMENTS = {
    "BEFORE_WITH": "`with` does not compile; do that work outside `choose`",
    "LOAD_SPECIAL": "`with` does not compile; do that work outside `choose`",
    "LOAD_BUILD_CLASS": "a class inside a function does not compile; define it at the top level",
    "DELETE_ATTR": "`del` of an attribute does not compile; set it to None",
    "GET_AWAITABLE": "`async` does not compile; write an ordinary function",
}


def class_of(kind: kinds.Kind) -> type:
    """The class that Python would give for a value."""
    match kind:
        case kinds.Constant():
            return type(kind.value)
        case kinds.Number():
            return kind.cls
        case kinds.HeapObject() if kind.cls is Iterator:
            return GeneratorType
        case kinds.HeapObject() | kinds.Pointer():
            return vars(kind.cls).get("_stands_for", kind.cls)
        case kinds.ValueRow() if isinstance(kind.tag, type):
            return kind.tag
        case kinds.ValueRow():
            return {"UnstartedGenerator": GeneratorType, "Keywords": dict}.get(
                type(kind.tag).__name__, FunctionType
            )
        case kinds.Array():
            return np.ndarray
    return str if kind is kinds.TEXT else list


def describe(kind: kinds.Kind) -> str:
    if isinstance(kind, kinds.OneOf):
        return " or ".join(dict.fromkeys(map(describe, kind.members)))
    if kind == kinds.NONE:
        return "None"
    name = {"Keys": "dict_keys", "Items": "dict_items"}.get(n := class_of(kind).__name__, n)
    if isinstance(
        array := kind.value if isinstance(kind, kinds.Constant) else kind,
        (kinds.Array, np.ndarray),
    ):
        name = f"{array.ndim}-D array of {array.dtype}"
    return f"{'an' if name[0].lower() in 'aeio' else 'a'} {name}"


def instruction(name: str, value: Any) -> str:
    if name in ("STORE_GLOBAL", "DELETE_GLOBAL"):
        return f"it assigns to '{value}', which all games share; {USE_MEMORY}"
    return _STATEMENTS.get(name, "this statement does not compile; write it in a simpler way")


def constant_changed(kind: kinds.Kind) -> kinds.Refusal:
    what = "a list, dict or set" if class_of(kind) is list else describe(kind)  # all are lists here
    return kinds.Refusal(f"it changes {what} that outlives the decision; {USE_MEMORY}", firm=True)


def arguments(source: Source) -> str:
    if source.is_library:
        name = source.code.co_name.strip("_<>").replace("along", "lambda")
        what = "this call" if name == "lambda" else f"{name}()"
        return f"{what} does not compile with these arguments; leave out the less usual ones"
    return f"the arguments do not fit {source.code.co_name}()"


def attribute(kind: kinds.Kind, name: str) -> str:
    if not hasattr(class_of(kind), name):
        return f"{describe(kind)} has no attribute '{name}'"
    return f"`.{name}` of {describe(kind)} does not compile; {_advice(class_of(kind).__module__)}"


def call(function: Any, args: Sequence[kinds.Kind], names: Sequence[str]) -> str:
    given = [describe(kind) for kind in args]
    for kind in args:
        if (
            isinstance(kind, kinds.Constant)
            and (module := type(kind.value).__module__) != "builtins"
        ):
            if kinds.general(kind) == kind and _package(module) in _ADVICE:
                return f"{describe(kind)} from {module} does not compile; {_advice(module)}"
    name = getattr(function, "__name__", type(function).__name__)
    if isinstance(ufunc := getattr(function, "__self__", None), np.ufunc):
        name = f"{ufunc.__name__}.{name}"
    if any(function is symbol for symbol in SYMBOLS):
        return f"`{SYMBOLS[function]}` does not compile between {' and '.join(given)}; convert one"
    if any(function is f for f in (operator.getitem, operator.setitem, operator.delitem)):
        return f"{given[0]} cannot be indexed with {given[1]}; loop over ints, slices or keys"
    if sign := {"pos": "+", "neg": "-", "invert": "~"}.get(name):
        return f"`{sign}` does not compile before {', '.join(given)}; write it with a loop"
    owner = getattr(function, "__self__", None)
    module = getattr(function, "__module__", None) or type(owner or function).__module__
    if module == "simkit.jit.compiler.special_forms":
        return f"{name} does not compile with {', '.join(given)}; use a list or a tuple"
    cut = len(given) - len(names)
    given[cut:] = (f"{name}=" for name in names)
    prefix = "" if module in ("builtins", "_operator") else f"{_package(module).lstrip('_')}."
    if _package(module) in _ADVICE or not given:
        return f"{prefix}{name}() does not compile; {_advice(module)}"
    return f"{prefix}{name}() does not compile for {', '.join(given)}; {_advice(module)}"


def _package(module: str) -> str:
    return "numpy.random" if module.startswith("numpy.random") else module.partition(".")[0]


def _advice(module: str) -> str:
    return _ADVICE.get(_package(module), _BEFORE)
