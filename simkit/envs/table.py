"""What the `Table`s of one game share, so that each starts at once: above all, machine code."""

import functools
from collections.abc import Callable
from typing import Any

from simkit.core import compile_modes
from simkit.core.user_code import context
from simkit.engine import stepping
from simkit.engine.stored_game import turn_based
from simkit.jit.failures import CompileError
from simkit.jit.kernel import Kernel
from simkit.lookup import catalogue

PATIENCE = 20_000
"""Moves of a user's game in plain Python, which take about as long as compiling it does."""

_KEPT = 32  # games
_read: Any = functools.lru_cache(_KEPT)(turn_based)


def remembered(choice: catalogue.Choice) -> Any:
    """A class is read again only if it has changed."""
    if not isinstance(choice, type):
        return turn_based(choice)
    if _read(choice).has_changed():
        _read.cache_clear()
    return _read(choice)


class TableCompiler:
    def __init__(self, game: Any) -> None:
        self._game, self._kernel = game, Kernel(stepping.try_one, f"a table of {game.title}")
        self._compiles: bool | None = None
        self._patience = 0 if game.is_bundled else PATIENCE
        """Moves that are still to be made in plain Python."""

    def note_move(self) -> bool:
        """Counts one in plain Python, and says whether to ask for machine code."""
        self._patience -= 1
        if self._patience > 0 or self._compiles is False:
            return False
        if self._game.has_changed():  # the code is shared, so it must be of the game as it was read
            self._patience = PATIENCE
            return False
        return True

    def machine_code(self, rules: Any, state: Any, *others: Any) -> Callable[[], int] | None:
        """The call of `stepping.try_one`, if it is due and plays as plain Python does."""
        if self._compiles is None and self._patience <= 0:
            self._compiles = compile_modes.compiles_faithfully(self._game, rules, state.players)
        try:
            with context.importing(state):
                return self._kernel.bind(state, *others) if self._compiles else None
        except CompileError:
            self._compiles = False
            return None


compiler_of = functools.lru_cache(_KEPT)(TableCompiler)
