"""A strategy as machine code, and as the row of data that this code works on."""

import functools
import linecache
from collections.abc import Callable
from typing import Any

import numpy as np

from simkit.core.seat import HEADER, BaseView, Seat
from simkit.core.strategy import BaseStrategy, members, parameter_values, traits
from simkit.jit.kernel import compile_entry
from simkit.jit.machine import CompileError
from simkit.jit.primitives import as_move, at
from simkit.jit.rng import Rng
from simkit.jit.struct import Field, Ints, Struct


class Program:
    """Strategies that differ only in their numbers can share one."""

    def __init__(self, strategy: BaseStrategy, name: str) -> None:
        self._strategy, self._name = strategy, name
        self._entries: dict[type[BaseView], int] = {}

    @functools.cached_property
    def _self_type(self) -> type[Struct]:
        """What `self` is in compiled code: the strategy's methods over the seat's row."""
        strategy = self._strategy
        fields = {"_header": Field(int, (HEADER,))}
        for name, spec in strategy._parameters.items():
            if spec.kind is not str:
                fields[name] = Field(spec.kind, readonly=True)
        for name, slot in strategy._memory.items():
            fields[name] = Field(type(slot.initial.flat[0].item()), slot.initial.shape)
        body = members(strategy) | fields | {"__module__": type(strategy).__module__}
        return type(type(strategy).__name__, (Struct,), body)

    def row(self, strategy: BaseStrategy, noise: float) -> Ints:
        """The seat's row at the start of a game, apart from its entry and stream."""
        layout = self._self_type
        row = np.zeros(layout._size, np.int64)
        memory = {name: slot.initial for name, slot in strategy._memory.items()}
        for name, value in (parameter_values(strategy) | memory).items():
            if not isinstance(value, str):
                layout._fields[name].store(row, value)
        seat = Seat(row)
        seat.fresh, seat.size, seat.noise = 1, len(row), noise
        values = [value for trait in traits(strategy).values() for value in trait._words()]
        seat.traits[: len(values)] = values
        return row

    def memory(self, row: Ints) -> dict[str, Any]:
        """The memory fields in a row; arrays are views of it."""
        stored = self._self_type(row)
        return {name: getattr(stored, name) for name in self._strategy._memory}

    def entry(self, view_type: type[BaseView]) -> int:
        """The address of the machine code. Raises `CompileError`."""
        if view_type not in self._entries:
            self._entries[view_type] = compile_entry(_entry(self._self_type, view_type), self._name)
        return self._entries[view_type]

    def explain(self, error: CompileError) -> str:
        code = getattr(members(self._strategy)["choose"], "__code__", None)
        file, line = error.where or ((code.co_filename, code.co_firstlineno) if code else ("?", 0))
        source = linecache.getline(file, line).strip()
        return (
            f"{type(self._strategy).__name__} cannot be compiled, so it plays in plain Python, "
            f"typically a thousand times slower.\n  {file}, line {line}: {error.reason}"
            + (f"\n    {source}" if source else "")
        )


def _entry(self_type: Any, view_type: type[BaseView]) -> Callable[[int, int], int]:
    def entry(view_address: int, seat_address: int) -> int:
        view, rng = at(view_type, view_address), at(Rng, seat_address)
        return as_move(at(self_type, seat_address).choose(view, rng))

    return entry
