"""A labelled strategy, and the two ways it takes a seat: compiled, or in plain Python."""

import collections
import copy
import functools
import linecache
import numbers
import sys
import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import cloudpickle
import numpy as np

from simkit.core.seat import HEADER, BaseView, Seat
from simkit.core.strategy import MAX_MEMORY_WORDS, BaseStrategy, parameter_values, traits
from simkit.errors import InputError, SlowStrategyWarning
from simkit.jit import reach
from simkit.jit.kernel import compile_entry
from simkit.jit.machine import CompileError
from simkit.jit.primitives import ENTRY, RAISED, address, as_move, at
from simkit.jit.rng import Rng
from simkit.jit.struct import Field, Ints, Struct, class_members

_BOOKKEEPING = ("_parameters", "_memory", "_trait_kinds", "_arguments", "_abc_impl")

_UNSEEDED = ("random.", "_random.", "numpy.random.", "secrets.", "uuid.", "posix.urandom")
_SEEDABLE = (".default_rng", ".Random")  # fine if seeded from `rng`
_CLOCKS = ("time.", "datetime.")


@dataclass(frozen=True, eq=False)
class Entrant:
    label: str
    strategy: BaseStrategy
    name: str
    """The bundled name, `FILE.py::Class`, or the name of a class that has no file."""
    plain: bool = False
    """Whether it plays in plain Python."""
    noise: float = 0.0
    """The share of its moves that are made at random instead."""

    @property
    def bundled(self) -> bool:
        return type(self.strategy).__module__.startswith("simkit.strategies.")

    @functools.cached_property
    def _members(self) -> dict[str, Any]:
        """The methods and constants: all that is not data in the seat's row."""
        strategy = self.strategy
        texts = {k: v for k, v in parameter_values(strategy).items() if isinstance(v, str)}
        data = {*strategy._parameters, *strategy._memory, *strategy._trait_kinds, *_BOOKKEEPING}
        found = class_members(type(strategy), BaseStrategy) | vars(strategy)
        return {name: member for name, member in found.items() if name not in data} | texts

    @functools.cached_property
    def survey(self) -> reach.Survey:
        """Its `digest` is the source hash: the code and constants that decide how it plays."""
        strategy, cls = self.strategy, type(self.strategy)
        parents = [p for p in cls.__mro__ if issubclass(p, BaseStrategy)]
        overridden = [m for p in parents for m in vars(p).values() if _is_users_function(m)]
        members = {k: m for k, m in self._members.items() if k not in strategy._parameters}
        memory = {name: slot.initial for name, slot in strategy._memory.items()}
        return reach.Survey(*overridden, sorted(members.items()), memory, portable=True)

    @property
    def unrepeatable(self) -> str:
        """What it uses that a seed cannot repeat; empty if nothing."""
        for name in sorted(self.survey.libraries):
            if name.startswith(_UNSEEDED + _CLOCKS) and not name.endswith(_SEEDABLE):
                what = "the clock" if name.startswith(_CLOCKS) else "unseeded randomness"
                return f"{what} ({name.lstrip('_')})"
        return ""

    @functools.cached_property
    def _self_type(self) -> type[Struct]:
        """What `self` is in compiled code: the strategy's methods over the seat's row."""
        strategy = self.strategy
        fields = {"_header": Field(int, (HEADER,))}
        for name, spec in strategy._parameters.items():
            if spec.kind is not str:
                fields[name] = Field(spec.kind, readonly=True)
        for name, slot in strategy._memory.items():
            fields[name] = Field(type(slot.initial.flat[0].item()), slot.initial.shape)
        body = self._members | fields | {"__module__": type(strategy).__module__}
        return type(type(strategy).__name__, (Struct,), body)

    def with_values(self, values: Mapping[str, Any]) -> "Entrant":
        """The same code with other parameters or traits. Numbers never cause a recompile."""
        strategy, cls = copy.copy(self.strategy), type(self.strategy)
        changed = {
            k: v for k, v in values.items() if k in cls._parameters and v != getattr(strategy, k)
        }
        rebuilt = changed and (_is_users_function(cls.__init__) or hasattr(cls, "__post_init__"))
        if rebuilt:  # it may derive other attributes from its parameters
            args, keywords = vars(strategy)["_arguments"]
            try:
                strategy = cls(*args, **keywords | changed, **traits(strategy))
            except TypeError as error:
                raise InputError(f"Give {cls.__name__} its values by keyword: {error}") from None
        vars(strategy).update(values)
        vars(strategy).update(parameter_values(strategy) | traits(strategy))
        twin = replace(self, strategy=strategy)
        if not rebuilt and twin._members.keys().isdisjoint(values):
            vars(twin).update(
                {k: v for k, v in vars(self).items() if k in ("_entry", "_self_type")}
            )
        return twin

    def row(self) -> Ints:
        """The seat's row at the start of a game, apart from its entry and stream."""
        strategy, layout = self.strategy, self._self_type
        row = np.zeros(layout._size, np.int64)
        memory = {name: slot.initial for name, slot in strategy._memory.items()}
        for name, value in (parameter_values(strategy) | memory).items():
            if not isinstance(value, str):
                layout._fields[name].store(row, value)
        seat = Seat(row)
        seat.fresh, seat.size, seat.noise = 1, len(row), self.noise
        values = [value for trait in traits(strategy).values() for value in trait._words()]
        seat.traits[: len(values)] = values
        return row

    def compile(self, view_type: type[BaseView]) -> int:
        """The address of its compiled entry. Raises `CompileError`."""
        if "_entry" not in vars(self):
            vars(self)["_entry"] = compile_entry(_entry(self._self_type, view_type), self.name)
        return int(vars(self)["_entry"])

    def compiled_if_possible(self, view_type: type[BaseView]) -> "Entrant":
        try:
            self.compile(view_type)
        except CompileError as error:
            warnings.warn(self.explain(error), SlowStrategyWarning, stacklevel=2)
            return replace(self, plain=True)
        return self

    def sit(self, view_type: type[BaseView], stream: Rng) -> Callable[[Any], int]:
        """For games driven from Python: a function from view to move, with one game's memory."""
        seat = Seat(self.row())
        seat.rng = stream._state
        if self.plain:
            player, rng = _at_start_of_game(self.strategy), Rng(seat._raw)
            return lambda view: player.choose(view, rng)
        entry = ENTRY(self.compile(view_type))
        return lambda view: int(entry(address(view), address(seat)))

    def explain(self, error: CompileError) -> str:
        code = getattr(self._members["choose"], "__code__", None)
        file, line = error.where or ((code.co_filename, code.co_firstlineno) if code else ("?", 0))
        source = linecache.getline(file, line).strip()
        return (
            f"{type(self.strategy).__name__} cannot be compiled, so it plays in plain Python, "
            f"typically a thousand times slower.\n  {file}, line {line}: {error.reason}"
            + (f"\n    {source}" if source else "")
        )

    def __reduce__(self) -> tuple[Any, ...]:
        if "_pickled" not in vars(self):
            vars(self)["_pickled"] = self._pickle()
        return _unpickle, (vars(self)["_pickled"],)

    def _pickle(self) -> bytes:
        """Users' code travels by value, since a worker may share no disk with the client."""
        names = self.survey.modules | {type(self.strategy).__module__}
        ours = cloudpickle.list_registry_pickle_by_value() | {"__main__"}
        modules = [
            sys.modules[name]
            for name in names & sys.modules.keys() - ours
            if not name.startswith("simkit.") and not reach.is_installed(name)
        ]
        for module in modules:
            cloudpickle.register_pickle_by_value(module)
        try:
            return bytes(
                cloudpickle.dumps((self.label, self.strategy, self.name, self.plain, self.noise))
            )
        except Exception as error:
            raise InputError(f"{self.label} cannot be sent to another process: {error}") from None
        finally:
            for module in modules:
                cloudpickle.unregister_pickle_by_value(module)


@functools.lru_cache(maxsize=256)
def _unpickle(data: bytes) -> Entrant:
    return Entrant(*cloudpickle.loads(data))


def _is_users_function(member: Any) -> bool:
    generated = getattr(getattr(member, "__code__", None), "co_filename", "<string>") == "<string>"
    if generated or member.__name__ == "__annotate__":  # Python 3.14 adds one to annotated classes
        return False
    return not reach.is_own(member.__module__)


def _entry(self_type: Any, view_type: type[BaseView]) -> Callable[[int, int], int]:
    def entry(view_address: int, seat_address: int) -> int:
        view, rng = at(view_type, view_address), at(Rng, seat_address)
        return as_move(at(self_type, seat_address).choose(view, rng))

    return entry


def _at_start_of_game(strategy: BaseStrategy) -> Any:
    """Containers are copied so that games cannot leak into each other; a model, say, is shared."""
    player = copy.copy(strategy)
    for name, value in vars(strategy).items():
        is_small_array = isinstance(value, np.ndarray) and value.size <= MAX_MEMORY_WORDS
        if is_small_array or isinstance(value, (list, dict, set, collections.deque)):
            vars(player)[name] = copy.deepcopy(value)
    vars(player).update({name: slot.fresh() for name, slot in player._memory.items()})
    return player


class PlainPlayer:
    """Puts a strategy that runs in Python behind the same kind of address as a compiled one."""

    def __init__(self, strategy: BaseStrategy, view_type: type[BaseView], state: Struct) -> None:
        self.raised: BaseException | None = None
        self.answer: Any = None
        self._strategy, self._view_type = strategy, view_type
        self._public = state._raw[: view_type._size]
        self._seated: dict[int, tuple[Seat, Rng, Any]] = {}
        self.entry = ENTRY(self._choose)

    def _choose(self, view_address: int, seat_address: int) -> int:
        try:
            if seat_address not in self._seated or self._seated[seat_address][0].fresh:
                self._sit(seat_address)
            _, rng, player = self._seated[seat_address]
            self.answer = move = player.choose(self._view_type(self._public.copy()), rng)
        except BaseException as error:  # ctypes would swallow it and answer 0, which is a move
            self.raised = error
            return RAISED
        is_whole = isinstance(move, numbers.Integral) and not isinstance(move, bool)
        return int(move) if is_whole and 0 <= move < 63 else -1

    def _sit(self, seat_address: int) -> None:
        seat, player = at(Seat, seat_address), _at_start_of_game(self._strategy)
        seat.fresh = 0
        self._seated[seat_address] = seat, at(Rng, seat_address), player
