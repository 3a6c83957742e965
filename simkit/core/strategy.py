"""The base of all strategies: a plain class whose annotated fields are its parameters."""

import abc
import copy
import inspect
import math
import os
from collections.abc import Mapping, Set
from dataclasses import dataclass, replace
from typing import Any, ClassVar, dataclass_transform

import numpy as np

from simkit.core import text
from simkit.core.options import Options
from simkit.errors import InputError, unknown
from simkit.jit.ownership import is_internal
from simkit.jit.struct import class_members

MAX_MEMORY_WORDS = 1 << 16
_KINDS = {"int": int, "float": float, "bool": bool, "str": str}
_BOOKKEEPING = (
    *("_parameters", "_memory", "_arrays", "_writes_arrays", "_trait_kinds", "_arguments"),
    *("_abc_impl", "_trained", "_fits", "_fitted"),
)
_REQUIRED: Any = inspect.Parameter.empty


@dataclass(frozen=True)
class Parameter:
    default: Any
    low: float = -math.inf
    high: float = math.inf
    help: str = ""
    tune: bool = True
    kind: type = float

    def check(self, name: str, value: object) -> Any:
        if value is _REQUIRED:
            raise InputError(f"{name} has no default, so it needs a value.")
        if self.kind is int:
            return text.integer(name, value, max(self.low, -(2**63)), min(self.high, 2**63 - 1))
        if self.kind is float:
            return text.number(name, value, self.low, self.high)
        return text.boolean(name, value) if self.kind is bool else str(value)


@dataclass(frozen=True)
class Memory:
    initial: np.ndarray

    def fresh(self) -> Any:
        return self.initial.copy() if self.initial.shape else self.initial.item()


def parameter(
    default: object,
    low: float = -math.inf,
    high: float = math.inf,
    *,
    help: str = "",
    tune: bool = True,
) -> Any:
    """A parameter's default with its limits, as in `slip: float = simkit.parameter(0.1, 0, 1)`.

    Values outside the limits are refused and `tune` stays within them. With `tune=False` it
    leaves the parameter alone unless it is named. The default may also be a NumPy array.
    """
    return Parameter(default, low, high, help, tune)


def memory(initial: object) -> Any:
    """A field that a strategy may change, as in `strikes = simkit.memory(0)`.

    `initial` is a number, a bool, or a list or array of numbers. Each seat gets its own copy at
    the start of each game. An array keeps its type, and one of whole numbers takes no fraction.
    """
    array = np.asarray(initial)
    if array.dtype.kind not in "biuf" or not 0 < array.size <= MAX_MEMORY_WORDS:
        raise InputError(
            f"simkit.memory takes a number or an array of 1 to {MAX_MEMORY_WORDS:,} numbers, "
            f"not {text.brief(initial)}."
        )
    is_usual = array.dtype.kind != "f" or array.dtype == np.float32
    if array.dtype.kind == "b" or (array.shape and is_usual):
        return Memory(array.astype(array.dtype.newbyteorder("=")))
    return Memory(array.astype(np.float64 if array.dtype.kind == "f" else np.int64))


def _init_parameters(cls: Any) -> list[inspect.Parameter]:
    own = cls.__init__ is not BaseStrategy.__init__
    return list(inspect.signature(cls.__init__).parameters.values())[1:] if own else []


def argument_names(cls: "type[BaseStrategy]") -> list[str]:
    """What the `__init__`s of a class and its parents take by keyword, beside parameters."""
    found = (p for parent in cls.__mro__[:-1] for p in _init_parameters(parent))
    named = (p.name for p in found if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY))
    return [name for name in dict.fromkeys([*named, *cls._arrays]) if name not in cls._parameters]


class _TakesTraits(abc.ABCMeta):
    """Sets traits after `__init__` has run, so that no strategy can choose its own."""

    def __call__(cls, /, *args: object, **values: object) -> Any:
        kinds: dict[str, type[Options]] = cls._trait_kinds  # type: ignore[attr-defined]
        traits = {name: kind._from(values.pop(name, None)) for name, kind in kinds.items()}
        given = [_snapshot(value) for value in args], {k: _snapshot(v) for k, v in values.items()}
        strategy = super().__call__(*args, **values)
        args, values = tuple(given[0]), given[1]
        names = [
            p.name for p in _init_parameters(cls)[: len(args)] if p.kind is p.POSITIONAL_OR_KEYWORD
        ]
        if len(names) == len(args):
            args, values = (), dict(zip(names, args, strict=True)) | values
        vars(strategy).update(traits, _arguments=(args, values))
        return strategy


@dataclass_transform(kw_only_default=True, eq_default=False)
class BaseStrategy(metaclass=_TakesTraits):
    """Each game's `Strategy` extends this."""

    __game__: ClassVar[Any] = None
    """The game that it is written for, as a name or a class. None is any turn-based one."""
    __questions__: ClassVar[tuple[str, ...]] = ()
    """Of that game."""
    _parameters: ClassVar[dict[str, Parameter]] = {}
    _memory: ClassVar[dict[str, Memory]] = {}
    _arrays: ClassVar[dict[str, None]] = {}
    """Parameters too, but given and stored as the arguments of an `__init__` are."""
    _writes_arrays: ClassVar[bool] = False
    _is_batched: ClassVar[bool] = False
    _trait_kinds: ClassVar[dict[str, type[Options]]] = {}
    """Options of the player that the engine enforces and the policy has no say in."""

    def __init_subclass__(cls) -> None:
        declared = dict(vars(cls))
        annotations = inspect.get_annotations(cls)
        for name in cls._trait_kinds.keys() & (declared.keys() | annotations.keys()):
            raise InputError(
                f"{cls.__name__} cannot define '{name}': it is set for each entrant, "
                f"as in {cls.__name__}({name}=...)."
            )
        for name in {*cls.__questions__} & {*declared, *annotations}:
            if not (callable(value := declared.get(name)) or hasattr(value, "__get__")):
                raise InputError(
                    f"{cls.__name__}.{name} must be a method, since the game has a question of "
                    "that name. Choose another name for it."
                )
        parents = [base for base in reversed(cls.__bases__) if issubclass(base, BaseStrategy)]
        cls._parameters = {k: v for base in parents for k, v in base._parameters.items()}
        cls._memory = {k: v for base in parents for k, v in base._memory.items()}
        cls._arrays = {name: None for base in parents for name in base._arrays}
        for name in {**annotations, **declared}:
            cls._declare(name, annotations.get(name), declared.get(name, _REQUIRED))

    @classmethod
    def _declare(cls, name: str, annotation: object, value: object) -> None:
        kind = _KINDS.get(getattr(annotation, "__name__", str(annotation)))
        if isinstance(value, Memory):
            cls._memory[name] = Memory(value.initial.astype(float)) if kind is float else value
            setattr(cls, name, cls._memory[name].fresh())
            return
        inherited = cls._parameters.get(name)
        is_constant = "ClassVar" in str(annotation)
        is_array = isinstance(value, Parameter) and isinstance(value.default, np.ndarray)
        if is_array or ("ndarray" in str(annotation).lower() and not is_constant):
            cls._arrays[name] = None
            setattr(cls, name, value.default if isinstance(value, Parameter) else value)
            return
        if is_constant or not (annotation or inherited or isinstance(value, Parameter)):
            return
        if not isinstance(value, Parameter):
            value = replace(inherited, default=value) if inherited else Parameter(value)
        if annotation is None:
            kind = inherited.kind if inherited else _KINDS.get(type(value.default).__name__)
        if kind is None:
            raise InputError(
                f"{cls.__name__}.{name} is annotated, which makes it a parameter, so it must be an "
                "int, float, bool, str or NumPy array. Drop the annotation to make it a constant, "
                "or use simkit.memory(...) for something that changes in play."
            )
        cls._parameters[name] = replace(value, kind=kind)
        setattr(cls, name, value.default)

    def __init__(self, /, **values: object) -> None:
        for name in sorted(values.keys() - self._parameters.keys() - self._arrays.keys()):
            known = [*self._parameters, *self._arrays, *self._trait_kinds]
            raise unknown(f"{type(self).__name__} parameter", name, known)
        vars(self).update(values)
        vars(self).update(parameter_values(self))
        vars(self).update({n: _array(n, getattr(self, n)) for n in self._arrays.keys() & values})

    def _fitted(self, game: Any) -> "BaseStrategy":
        """Itself, or a copy with what it needs to play the game of this adapter."""
        own = vars(self)
        is_fit = own.get("_fits", game.source) == game.source
        return self if is_fit else own["_trained"].fit(self, game)

    def __repr__(self) -> str:
        values = parameter_values(self) | {name: vars(self)[name] for name in self._trait_kinds}
        return f"{type(self).__name__}({', '.join(f'{k}={v!r}' for k, v in values.items())})"


OwnEntry = str | type[BaseStrategy]
"""A strategy as a game names it."""


def parameter_values(strategy: BaseStrategy) -> dict[str, Any]:
    """Every parameter's value, checked."""
    return {
        name: spec.check(f"{type(strategy).__name__}'s {name}", getattr(strategy, name))
        for name, spec in strategy._parameters.items()
    }


def _array(name: str, value: Any) -> np.ndarray:
    """A copy that cannot change, of an array or of the one in a .npy file."""
    if value is _REQUIRED:
        raise InputError(f"{name} has no default, so it needs an array, or a file such as w.npy.")
    try:
        is_file = isinstance(value, (str, os.PathLike))
        array = np.array(np.load(value) if is_file else value, order="C")
    except (OSError, ValueError, EOFError) as error:
        raise InputError(
            f"Cannot read the array {name} from {text.brief(value)}: {error}"
        ) from None
    if array.dtype.kind not in "biuf" or not array.ndim:
        raise InputError(f"{name} must be an array of numbers, not {text.brief(value)}.")
    array = array.astype(_usable(array.dtype), copy=False)
    array.flags.writeable = False
    return array


def _usable(dtype: np.dtype) -> np.dtype:
    """Machine code knows floats of two sizes."""
    is_float = dtype.kind == "f"
    return np.dtype(f"f{4 if dtype.itemsize <= 4 else 8}") if is_float else dtype.newbyteorder("=")


def arrays(strategy: BaseStrategy) -> dict[str, np.ndarray]:
    """Its array parameters. Compiled code is given their addresses."""
    for name in strategy._arrays:
        held: Any = vars(strategy).get(name)
        is_whole = isinstance(held, np.ndarray) and held.flags.c_contiguous and held.ndim
        if not (is_whole and held.dtype.kind in "biuf" and held.dtype == _usable(held.dtype)):
            vars(strategy)[name] = _array(name, getattr(strategy, name))
    return {name: vars(strategy)[name] for name in strategy._arrays}


def traits(strategy: BaseStrategy) -> dict[str, Options]:
    kinds = strategy._trait_kinds
    return {name: kind._from(vars(strategy).get(name)) for name, kind in kinds.items()}


def members(strategy: BaseStrategy) -> dict[str, Any]:
    """The methods and constants: all that is not data in the seat's row."""
    texts = {k: v for k, v in parameter_values(strategy).items() if isinstance(v, str)}
    data = {*strategy._parameters, *strategy._memory, *strategy._trait_kinds, *_BOOKKEEPING}
    data.update(strategy._arrays)
    found = class_members(type(strategy), BaseStrategy) | vars(strategy)
    return {name: member for name, member in found.items() if name not in data} | texts


def is_users_function(member: Any) -> bool:
    generated = getattr(getattr(member, "__code__", None), "co_filename", "<string>") == "<string>"
    if generated or member.__name__ == "__annotate__":  # Python 3.14 adds one to annotated classes
        return False
    return not is_internal(member.__module__)


def own_functions(strategy: BaseStrategy) -> list[Any]:
    """Of its class and of its parents, with those that are overridden."""
    parents = (parent for parent in type(strategy).__mro__ if issubclass(parent, BaseStrategy))
    return [each for parent in parents for each in vars(parent).values() if is_users_function(each)]


def arguments(strategy: BaseStrategy) -> dict[str, Any]:
    """What its own `__init__` was given, beside parameters. Those with no name are `*0`, `*1`."""
    args, keywords = vars(strategy)["_arguments"]
    named = {name: value for name, value in keywords.items() if name not in strategy._parameters}
    return {f"*{index}": value for index, value in enumerate(args)} | named


def plain_arguments(strategy: BaseStrategy) -> dict[str, Any]:
    """Those `arguments` that can be stored and typed."""
    named = vars(strategy)["_arguments"][1]
    return {k: v for k, v in arguments(strategy).items() if k in named and _is_plain(v)}


def _snapshot(value: object) -> Any:
    """A plain argument as it is now: its owner or an `__init__` may go on to change it."""
    return copy.deepcopy(value) if _is_plain(value) else value


def _is_plain(value: Any) -> bool:
    if type(value) in (list, tuple):
        return len(value) <= 1000 and all(map(_is_plain, value))
    if type(value) is dict:
        return all(type(key) is str for key in value) and _is_plain([*value.values()])
    if isinstance(value, float):
        return math.isfinite(value)
    return type(value) in (type(None), bool, int, str)


def varied(strategy: BaseStrategy, values: Mapping[str, Any], dropped: Set[str]) -> BaseStrategy:
    """A copy with other parameters, traits or arguments, and without the `dropped` arguments."""
    twin, cls = copy.copy(strategy), type(strategy)
    now = parameter_values(strategy) | plain_arguments(strategy)
    changed = {
        name: value
        for name, value in values.items()
        if name not in cls._trait_kinds and (name not in now or now[name] != value)
    }
    # Its own set-up may derive other attributes from what it is given.
    derives = is_users_function(cls.__init__) or hasattr(cls, "__post_init__")
    if dropped or changed.keys() - cls._parameters.keys() or (changed and derives):
        args, keywords = vars(strategy)["_arguments"]
        kept = {name: value for name, value in keywords.items() if name not in dropped}
        twin = build(cls, *args, **kept | changed, **traits(strategy))
    vars(twin).update(
        {k: v for k, v in values.items() if k in cls._parameters or k in cls._trait_kinds}
    )
    vars(twin).update(parameter_values(twin) | traits(twin))
    shared = {n: a for n, a in arrays(twin).items() if a.flags.writeable}  # with whoever set them
    vars(twin).update({name: _array(name, array) for name, array in shared.items()})
    return twin


def build(cls: type[BaseStrategy], /, *args: object, **values: object) -> BaseStrategy:
    try:
        return cls(*map(_snapshot, args), **{k: _snapshot(v) for k, v in values.items()})
    except InputError:
        raise
    except Exception as error:
        raise InputError(f"Cannot make a {cls.__name__}: {type(error).__name__}: {error}") from None


def is_playable(cls: object) -> bool:
    """Whether this is a strategy class with a `choose` of its own, or for a game with questions."""
    if not (isinstance(cls, type) and issubclass(cls, BaseStrategy) and hasattr(cls, "choose")):
        return False
    if cls.__questions__:
        return "__game__" not in vars(cls) and not inspect.isabstract(cls)
    method = "choose_many" if cls._is_batched else "choose"
    author = next(parent for parent in cls.__mro__ if method in vars(parent))
    return not (is_internal(author.__module__) or inspect.isabstract(cls))
