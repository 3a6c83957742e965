"""Makes a compiled entrant's decision again in plain Python, and says how the two differ."""

import textwrap
from typing import NamedTuple

import numpy as np

from simkit.core.adapter import GameAdapter
from simkit.core.entrant import Entrant
from simkit.core.python_player import PlayerFault, PythonPlayer
from simkit.core.seat import BaseView, Seat
from simkit.core.strategy import BaseStrategy
from simkit.jit.primitives import address, call
from simkit.jit.struct import Ints
from simkit.jit.style import CompileStyle

_SHAKES = 64
_RNG = Seat._fields["rng"].offset


class Decision(NamedTuple):
    """One of machine code's, with the seat's row before and after."""

    view: BaseView
    before: Ints
    answer: int
    after: Ints


class PlainDecision(NamedTuple):
    """The same in plain Python."""

    move: int | None
    fault: str
    """What it did in place of a move."""
    row: Ints
    strategy: BaseStrategy


class PlainTwin:
    def __init__(self, entrant: Entrant, game: GameAdapter) -> None:
        self._player, self._program, self._game = PythonPlayer(entrant, game), entrant.program, game
        self.code = entrant.program.code(game.view_type)
        self.near_ties = 0

    def redo(self, decision: Decision) -> PlainDecision:
        row = decision.before.copy()
        strategy = self._player.self_from(row)
        try:
            move = self._player.mover(strategy, row)(decision.view)
            return PlainDecision(move, "", row, strategy)
        except PlayerFault as fault:
            return PlainDecision(None, fault.what, row, strategy)

    def difference(self, decision: Decision, redone: PlainDecision) -> str:
        """With the position; empty if they agree, or if rounding alone parts them."""
        game, said = self._game, redone.fault
        if redone.move is not None:
            if not (unlike := self._unlike(decision, redone)):
                return ""
            if self.code.is_inexact and self._is_near_tie(decision, redone):
                self.near_ties += 1
                return ""
            said = f"plays {game.move_name(redone.move)}"
            said += unlike if redone.move == decision.answer else ""
        is_move = decision.view._allows_(decision.answer)
        name = game.move_name(decision.answer) if is_move else "no legal move"
        shown = textwrap.indent(game.show_view(decision.view), "  ")
        return f"Compiled, it plays {name}; in plain Python it {said}.\n{shown}"

    def _unlike(self, decision: Decision, redone: PlainDecision) -> str:
        if redone.move != decision.answer:
            return ", another move"
        if redone.row.item(_RNG) != decision.after.item(_RNG):
            return " too, but draws other random numbers"
        for name, value in self._program.memory(decision.after).items():
            theirs = np.asarray(getattr(redone.strategy, name))
            slack = 1e-4 if self.code.is_inexact else 0
            is_alike = theirs.shape == np.shape(value) and theirs.dtype.kind in "biuf"
            is_equal = is_alike and (theirs == np.asarray(value)).all()
            if not (is_equal or is_alike and np.allclose(theirs, value, slack, slack, True)):
                return f" too, but leaves something else in '{name}'"
        return ""

    def _is_near_tie(self, decision: Decision, redone: PlainDecision) -> bool:
        """Whether other last bits in its inexact floats can make machine code agree."""
        shaken = self._program.code(type(decision.view), CompileStyle.SHAKEN)
        for _ in range(_SHAKES):
            after = decision.before.copy()
            answer = call(shaken.address, address(decision.view), address(after))
            if not self._unlike(decision._replace(answer=answer, after=after), redone):
                return True
        return False
