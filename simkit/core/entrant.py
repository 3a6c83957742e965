"""A labelled strategy, and what identifies it."""

import functools
import pickle
from collections.abc import Mapping, Set
from dataclasses import dataclass, field, fields, replace
from typing import TYPE_CHECKING, Any

from simkit.core.compiled_strategy import CompiledStrategy
from simkit.core.options import GameRules
from simkit.core.strategy import BaseStrategy, arrays, members, own_functions, varied
from simkit.core.user_code import context, global_state, pickling
from simkit.jit import ownership
from simkit.jit.fingerprints import CodeFingerprint
from simkit.jit.struct import Ints

if TYPE_CHECKING:
    from simkit.core.adapter import GameAdapter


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
    settled: bool = False
    """Whether a stored run has fixed `plain`."""
    handicap: Mapping[str, int] = field(default_factory=dict)

    @property
    def bundled(self) -> bool:
        return ownership.is_bundled(type(self.strategy).__module__)

    @property
    def is_slow(self) -> bool:
        return bool(getattr(self.strategy, "slow", False))

    @property
    def is_batched(self) -> bool:
        return self.strategy._is_batched

    @functools.cached_property
    def fingerprint(self) -> CodeFingerprint:
        """Its `digest` is the source hash: the code and constants that decide how it plays."""
        strategy = self.strategy
        fixed = {k: m for k, m in members(strategy).items() if k not in strategy._parameters}
        fixed |= arrays(strategy)
        memory = {name: slot.initial for name, slot in strategy._memory.items()}
        with context.importing(strategy):
            return CodeFingerprint(
                *own_functions(strategy), sorted(fixed.items()), memory, portable=True
            )

    @property
    def modules(self) -> set[str]:
        return self.fingerprint.modules | {type(self.strategy).__module__}

    @functools.cached_property
    def looks_ahead(self) -> bool:
        """Whether it may call `view.sample`."""
        return self.fingerprint.mentions("sample")

    @property
    def unrepeatable(self) -> str:
        return global_state.unrepeatable(self.fingerprint)

    @functools.cached_property
    def generators(self) -> dict[int, object]:
        return global_state.generators(self.fingerprint)

    def state_digest(self) -> str:
        """It changes if the strategy keeps anything from game to game."""
        return global_state.state_digest(replace(self).fingerprint)

    @functools.cached_property
    def program(self) -> CompiledStrategy:
        return CompiledStrategy(self.strategy, self.name)

    def fitted(self, game: "GameAdapter") -> "Entrant":
        """A trained player reads each game's views in another way, and a guide is the game's."""
        strategy = self.strategy._fitted(game)
        return self if strategy is self.strategy else replace(self, strategy=strategy)

    @property
    def budget(self) -> int:
        """The iterations or samples of a bundled searcher. For any other entrant, 0."""
        return getattr(self.strategy, self._budget_name, 0) if self.bundled and self.is_slow else 0

    @property
    def _budget_name(self) -> str:
        return "iterations" if "iterations" in self.strategy._parameters else "samples"

    def with_budget(self, budget: int) -> "Entrant":
        return self.with_values({self._budget_name: budget})

    def playing_for_score(self) -> "Entrant":
        """If it is a bundled one that can."""
        is_able = self.bundled and "for_score" in self.strategy._parameters
        return self.with_values({"for_score": True}) if is_able else self

    def caveat(self, game: "GameAdapter", rules: GameRules, players: int) -> str:
        """If it was trained for something else."""
        trained = vars(self.strategy).get("_trained")
        return str(trained.caveat(game, rules, players)) if trained else ""

    def row(self) -> Ints:
        return self.program.row(self.strategy, self.noise)

    def with_values(self, values: Mapping[str, Any], dropped: Set[str] = frozenset()) -> "Entrant":
        """The same code, `varied`. A new number for a parameter never causes a recompile."""
        twin = replace(self, strategy=varied(self.strategy, values, dropped))
        before, after = members(self.strategy), members(twin.strategy)
        is_alike = before.keys() == after.keys() and all(before[k] is after[k] for k in before)
        if is_alike and "looks_ahead" in vars(self):
            vars(twin)["looks_ahead"] = self.looks_ahead
        if is_alike and not self.strategy._arrays:
            vars(twin)["program"] = self.program
        return twin

    @functools.cached_property
    def packed(self) -> bytes:
        """Raises `InputError` if the strategy cannot leave this process."""
        values = [getattr(self, each.name) for each in fields(self)]
        return pickling.pack(values, self.modules, self.label)

    def __reduce__(self) -> tuple[object, ...]:
        return _unpack, (self.packed,)

    def __deepcopy__(self, memo: object) -> "Entrant":
        return self


@functools.lru_cache(maxsize=256)
def _unpack(data: bytes) -> Entrant:
    entrant = Entrant(*pickle.loads(data))
    if entrant.plain:
        global_state.reseed(entrant.fingerprint)
    # Its game's class came along, and unpickling has given that class's methods new globals.
    parents = getattr(entrant.strategy.__game__, "__mro__", ())[:-1]
    if authored := [cls for cls in parents if not cls.__module__.startswith("simkit.")]:
        global_state.reseed(CodeFingerprint(*authored, portable=True))
    return entrant
