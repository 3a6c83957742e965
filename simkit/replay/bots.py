"""Strategies in the seats of a `PlainTable`."""

import functools
from collections.abc import Sequence

import numpy as np

from simkit.core.entrant import Entrant
from simkit.core.python_player import PlayerFault, PythonPlayer
from simkit.core.seat import Seat
from simkit.engine import batch_strategies
from simkit.engine.observations import observer_of
from simkit.engine.plain_table import PlainTable
from simkit.jit.rng import Rng


class Bots:
    """They play as they would in the first game of the table's block. None leaves a seat free."""

    def __init__(self, table: PlainTable, entrants: Sequence[Entrant | None]) -> None:
        self._table, game = table, table._game
        self._seated = {
            seat: (PythonPlayer(e, game), e.row()) for seat, e in enumerate(entrants) if e
        }
        for seat, (_, row) in self._seated.items():
            Seat(row).rng = table._seat_stream(seat)

    def choose(self) -> int | None:
        """For the seat to move; None if that seat is free."""
        table = self._table
        if table.seat not in self._seated:
            return None
        (player, row), view = self._seated[table.seat], table.view()
        try:
            if player.entrant.is_batched:
                numbers, masks = observer_of(table._game, table.rules, table.players).one(view)
                lot = functools.partial(np.array, [Rng(row).random()])
                return int(batch_strategies.choose(player.entrant, numbers, masks, lot)[0])
            return player.move(view, row)
        except PlayerFault as fault:
            shown = table._game.show_view(view)
            raise fault.error(player.entrant.label, table._number, shown) from fault.__cause__
