"""A game that the user drives one move at a time, in machine code once that is worth the wait."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from simkit.core import compile_modes
from simkit.core.options import GameRules, RulesLike
from simkit.core.seat import BaseView
from simkit.core.user_code import context
from simkit.engine import stepping
from simkit.engine.plain_table import MOVE_WORD, SEAT_WORD, PlainTable
from simkit.engine.playable_game import PlayableGame
from simkit.jit.failures import CompileError
from simkit.jit.kernel import Kernel
from simkit.lookup import catalogue

PATIENCE = 20_000
"""Moves of a user's game in plain Python, which take about as long as compiling it does."""

_SLOWER = 5  # with questions, since each answer plays its turn again
_KEPT = 32  # games
_read: Any = functools.lru_cache(_KEPT)(catalogue.turn_based)


def _adapter_of(choice: catalogue.Choice) -> PlayableGame:
    """A class is read again only if it has changed."""
    if not isinstance(choice, type):
        return catalogue.turn_based(choice)
    if _read(choice).has_changed():
        _read.cache_clear()
    return _read(choice)


class TableCompiler:
    """What the tables of one game share, so that each starts at once."""

    def __init__(self, game: PlayableGame) -> None:
        self._game, self._kernel = game, Kernel(stepping.try_one, f"a table of {game.title}")
        self._compiles: bool | None = None
        self._patience = (
            0 if game.is_bundled else PATIENCE // (_SLOWER if game.layout.questions else 1)
        )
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

    def machine_code(
        self, rules: GameRules, state: BaseView, *others: object
    ) -> Callable[[], int] | None:
        """The call of `stepping.try_one`, if it is due and plays as plain Python does."""
        if self._compiles is None and self._patience <= 0:
            self._compiles = compile_modes.compiles_faithfully(self._game, rules, state.players)
        try:
            with context.importing(state):
                return self._kernel.bare(state, *others) if self._compiles else None
        except CompileError:
            self._compiles = False
            return None


compiler_of = functools.lru_cache(_KEPT)(TableCompiler)


class Table(PlainTable):
    """A whole game that you drive. Each round is dealt as the last one ends.

    With the same `seed`, `deal` number `n` has the cards and dice of a tournament's block `n`.

    >>> table = Table("pig", seed=1)
    >>> while not table.over:
    ...     table.play(table.legal[0])
    """

    def __init__(
        self,
        game: catalogue.Choice,
        players: int | None = None,
        rules: RulesLike = None,
        seed: int | None = None,
        deal: int = 0,
    ) -> None:
        super().__init__(_adapter_of(game), players, rules, seed, deal, looks_ahead=True)

    def _lay_out(self) -> None:
        super()._lay_out()
        self._saved = np.empty_like(self._row)
        self._compiled = self._machine_code()

    def _machine_code(self) -> Callable[[], int] | None:
        return compiler_of(self._game).machine_code(self.rules, *self._given, self._saved)

    def play(self, move: int | str) -> None:
        """Make the next move, by number or by name. An illegal one changes nothing."""
        if not (self._compiled and type(move) is int and move in self._legal):
            return super().play(move)
        self._made.append((move, self._words[SEAT_WORD]))  # the usual way, with no further calls
        self._before_deal, self._words[MOVE_WORD] = None, move
        if (count := self._compiled()) > 0:
            self._legal = self._listed[:count].tolist()
        elif not self._after_machine_code(count, move):
            self._end_round()
        return None

    def _after_machine_code(self, count: int, move: int) -> int:
        if count < 0:
            self._row[:] = self._saved
            return super()._step(move)
        self._legal = self._listed[:count].tolist()
        return count

    def _step(self, move: int) -> int:
        if self._compiled:
            self._words[MOVE_WORD] = move
            return self._after_machine_code(self._compiled(), move)
        count = super()._step(move)
        if compiler_of(self._game).note_move():
            self._compiled = self._machine_code()
        return count
