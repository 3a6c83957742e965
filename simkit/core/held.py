"""A strategy that another one holds and asks for moves, as a search does its guide."""

import copy
from collections.abc import Mapping
from typing import Any

import numpy as np

from simkit.core.strategy import BaseStrategy, arrays, members, own_functions, parameter_values
from simkit.jit.primitives import new
from simkit.jit.struct import Field, Struct


def struct_for(strategy: BaseStrategy, data: Mapping[str, Any]) -> type[Struct]:
    """What `self` is in compiled code: the strategy's methods over these fields or constants."""
    cls, body = type(strategy), members(strategy)
    for name, item in vars(strategy).items():
        if isinstance(item, Held):
            body[name] = item.compiled_form()
        elif callable(item):
            body[name] = staticmethod(item)
    body = {name: item for name, item in body.items() if name not in data} | dict(data)
    return type(cls.__name__, (Struct,), body | {"__module__": cls.__module__, "_stands_for": cls})


def memory_fields(strategy: BaseStrategy) -> dict[str, Field]:
    return {
        name: Field(slot.initial.dtype.type if shape else type(slot.fresh()), shape)
        for name, slot in strategy._memory.items()
        for shape in [slot.initial.shape]
    }


class Held:
    """Its parameters and arrays are compiled in."""

    def __init__(self, strategy: BaseStrategy) -> None:
        self.strategy, self.remembers = strategy, bool(strategy._memory)

    def fresh(self) -> Any:
        """With its memory as a game begins."""
        twin = copy.copy(self.strategy)
        vars(twin).update({name: slot.fresh() for name, slot in twin._memory.items()})
        return twin

    @property
    def _constants(self) -> dict[str, Any]:
        return parameter_values(self.strategy) | arrays(self.strategy)

    def compiled_form(self) -> type[Struct]:
        fields = {"_header": Field(int), **memory_fields(self.strategy)}
        own = struct_for(self.strategy, self._constants | fields)
        start = np.zeros(own._size, np.int64)
        for name, slot in self.strategy._memory.items():
            own._fields[name].store(start, slot.initial)

        def fresh() -> Struct:
            made = new(own)
            for index in range(len(start)):
                made._raw[index] = start[index]
            return made

        return type("Held", (Struct,), {"fresh": staticmethod(fresh), "remembers": self.remembers})

    def _fingerprinted_(self) -> list[Any]:
        memory = {name: slot.initial for name, slot in self.strategy._memory.items()}
        fixed = sorted((members(self.strategy) | self._constants).items())
        return [*own_functions(self.strategy), fixed, memory]
