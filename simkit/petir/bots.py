"""Strategies in the seats of a `Table`."""

from collections.abc import Sequence
from dataclasses import replace

from simkit.core.entrant import Entrant
from simkit.errors import InputError, StrategyError
from simkit.jit.primitives import RAISED
from simkit.petir.state import View
from simkit.petir.table import Table


class Bots:
    """They play as they would in the first game of the table's block. None leaves a seat free."""

    def __init__(self, table: Table, entrants: Sequence[Entrant | None]) -> None:
        self._table, self._entrants = table, entrants
        self._players = [e and e.sit(View, table._seat_stream(s)) for s, e in enumerate(entrants)]

    def move(self) -> int | None:
        """Play for the seat to move and return the card; None if that seat is free."""
        table = self._table
        entrant, player, view = self._entrants[table.seat], self._players[table.seat], table.view()
        if not (entrant and player):
            return None
        try:
            if (card := player(view)) == RAISED:  # again in Python, for the exception
                replace(entrant, plain=True).sit(View, table._seat_stream(table.seat))(view)
                raise RuntimeError("it raised in compiled code")
            table.play(card)
        except Exception as error:
            cause = str(error) if isinstance(error, InputError) else repr(error)
            fault = StrategyError(
                f"Strategy '{entrant.label}' failed: {cause}\n{view!r}\n"
                f"`simkit check {entrant.name}` finds out more."
            )
            fault.strategy, fault.game_id = entrant.label, table._deal * table.players
            raise fault from error
        return card
