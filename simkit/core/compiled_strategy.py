"""A strategy as machine code, and as the row of data that this code works on."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from simkit.core.held import memory_fields, struct_for
from simkit.core.seat import HEADER, BaseView, Seat
from simkit.core.strategy import BaseStrategy, arrays, members, parameter_values, traits
from simkit.core.user_code import context, tracebacks
from simkit.jit.kernel import Code, compile_entry
from simkit.jit.primitives import as_move, at
from simkit.jit.rng import Rng
from simkit.jit.struct import Field, Ints, Struct
from simkit.jit.style import CompileStyle


class CompiledStrategy:
    """Strategies that differ only in their numbers can share one."""

    def __init__(self, strategy: BaseStrategy, name: str) -> None:
        self._strategy, self._name = strategy, name
        self._codes: dict[tuple[type[BaseView], CompileStyle], Code] = {}

    @functools.cached_property
    def _self_type(self) -> type[Struct]:
        """What `self` is in compiled code: the strategy's methods over the seat's row."""
        strategy = self._strategy
        fields = {"_header": Field(int, (HEADER,), readonly=True)}
        for name, spec in strategy._parameters.items():
            if spec.kind is not str:
                fields[name] = Field(spec.kind, readonly=True)
        fields |= memory_fields(strategy)
        for name, array in arrays(strategy).items():
            shape, is_fixed = (1,) * array.ndim, not strategy._writes_arrays
            fields[name] = Field(array.dtype.type, shape, readonly=is_fixed, is_elsewhere=True)
        return struct_for(strategy, fields)

    def row(self, strategy: BaseStrategy, noise: float) -> Ints:
        """The seat's row at the start of a game, apart from its entry and stream."""
        layout = self._self_type
        row = np.zeros(layout._size, np.int64)
        memory = {name: slot.initial for name, slot in strategy._memory.items()}
        for name, value in (parameter_values(strategy) | memory).items():
            if not isinstance(value, str):
                layout._fields[name].store(row, value)
        self.point(strategy, row)
        seat = Seat(row)
        seat.fresh, seat.size, seat.noise = 1, len(row), noise
        values = [value for trait in traits(strategy).values() for value in trait._words()]
        seat.traits[: len(values)] = values
        return row

    def point(self, strategy: BaseStrategy, row: Ints) -> None:
        """Tell a row where the strategy's arrays are in this process."""
        for name, array in arrays(strategy).items():
            self._self_type._fields[name].store(row, array)

    def memory(self, row: Ints) -> dict[str, Any]:
        """The memory fields in a row; arrays are views of it."""
        stored = self._self_type(row)
        return {name: getattr(stored, name) for name in self._strategy._memory}

    def code(self, view_type: type[BaseView], style: CompileStyle = CompileStyle.USUAL) -> Code:
        """Raises `CompileError`."""
        if (view_type, style) not in self._codes:
            with context.importing(self._strategy):
                entry = _entry(self._self_type, view_type)
                self._codes[view_type, style] = compile_entry(entry, self._name, style=style)
        self._codes[view_type, style].follow_logging()
        return self._codes[view_type, style]

    def point_at(self, reason: str, where: tuple[str, int] | None) -> str:
        own, names = members(self._strategy), (*self._strategy.__questions__, "choose")
        code = getattr(next(own[name] for name in names if name in own), "__code__", None)
        file, line = where or ((code.co_filename, code.co_firstlineno) if code else ("?", 0))
        return tracebacks.point_at(reason, file, line)


def _entry(self_type: Any, view_type: type[BaseView]) -> Callable[[int, int], int]:
    def entry(view_address: int, seat_address: int) -> int:
        view, rng = at(view_type, view_address), at(Rng, seat_address)
        view._enter_()
        return as_move(at(self_type, seat_address).choose(view, rng))

    return entry
