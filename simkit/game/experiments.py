"""The engine's part in `simkit impact`: a ban, and a tally of what is dealt, offered and taken.

A tally has a row for each seat of each game:

    | times offered, by move | times taken, by move | copies in its first hand, by kind |
"""

from typing import Any

from simkit.core.seat import MAX_SEATS, Batch
from simkit.jit.digests import mixed
from simkit.jit.primitives import at, part
from simkit.jit.rng import Rng
from simkit.jit.struct import Struct, word

SELDOM = "begin", "count_hands", "count", "instead"


class _Cell(Struct):
    count: int = word()


def _cell(state: Any, batch: Batch, seat: int, column: int) -> _Cell:
    row = batch.game * state.players + seat
    return at(_Cell, batch.tally + 8 * (row * batch.tally_width + column))


def _legal(state: Any) -> Any:
    return part(state._view_, state, 0).legal_moves()


def begin(state: Any, batch: Batch) -> None:
    """The ban moves on a seat with each game. A game that is played again is counted afresh."""
    if batch.numbers:
        batch.first_game = at(_Cell, batch.numbers + 8 * batch.game).count - batch.game
    seat, batch.insisted = (batch.first_game + batch.game) % state.players, 0
    state._ban_ = MAX_SEATS * batch.ban + seat if batch.ban else 0
    for column in range(state.players * batch.tally_width if batch.tally else 0):
        _cell(state, batch, 0, column).count = 0


def count_hands(state: Any, batch: Batch) -> None:
    for seat in range(state.players):
        for kind in state._hand_(seat):
            _cell(state, batch, seat, 2 * state._move_count_ + kind).count += 1


def count(state: Any, batch: Batch, move: int) -> None:
    """A move that is about to be made, unless it is forced."""
    if len(moves := _legal(state)) > 1:
        for offered in moves:
            _cell(state, batch, state.seat, offered).count += 1
        _cell(state, batch, state.seat, state._move_count_ + move).count += 1


def instead(state: Any, batch: Batch) -> int:
    """A random move, for a strategy that makes the barred one without a look at its options."""
    batch.insisted, batch.has_insisted = batch.insisted + 1, 1
    key = mixed(mixed(batch.seed, batch.first_game + batch.game), batch.insisted)
    return int(Rng.seeded(key).choice(_legal(state)))
