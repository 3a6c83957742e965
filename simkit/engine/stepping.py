"""Runs the move loop until a move must come from outside, at one table or at many."""

from collections.abc import Callable

import numpy as np

from simkit.core.results import Results
from simkit.core.seat import BaseView, Batch, Status, seat_at, stream_of
from simkit.core.sides import Sides
from simkit.engine import loop
from simkit.engine.loop import GameProgress
from simkit.game.base import Game
from simkit.jit.primitives import address, at, call, overwrite, part
from simkit.jit.rng import Rng
from simkit.jit.streams import TIMING
from simkit.jit.struct import Ints

NEW_GAME, NEW_ROUND = -2, -1
"""In place of a move."""
_NO_ANSWER = -(1 << 62)


def results_of(rows: Ints, scores: Ints, sides: Sides) -> Results:
    """Of tables whose rows begin with their `GameProgress`."""
    is_cut = rows[:, GameProgress._fields["status"].offset] == Status.CUT
    first = GameProgress._fields["outcomes"]
    planes = np.array([scores, np.broadcast_to(is_cut[:, None], scores.shape)], np.int32)
    outcomes = rows[:, first.offset :][:, : scores.shape[1]].astype(np.int32)
    return Results(planes, sides, is_cut, outcomes if sides.has_outcome else None)


def step(
    state: Game,
    blank: Game,
    progress: GameProgress,
    roster: Ints,
    lineup: Ints,
    seats: Ints,
    move: int,
    trace: Ints,
) -> Status:
    """Make a legal move, and go on to the next that machine code does not answer."""

    def choose() -> int:
        player = seat_at(seats, state.seat)
        entry = player.entry
        if not entry and player.noise and at(Rng, address(player)).random() < player.noise:
            entry = player.careless
        return call(entry, address(state), address(player)) if entry else _NO_ANSWER

    if move == NEW_GAME:
        loop.begin_game(state, blank, progress, roster, lineup, seats, blank.players)
        return Status.FINISHED
    while not _advance(state, progress, move, choose, trace):
        if progress.status != Status.GOING:
            return Status.FINISHED
        move = NEW_ROUND
    return Status.FINISHED if progress.move == _NO_ANSWER else Status.FAULT


def _advance(
    state: Game, progress: GameProgress, move: int, choose: Callable[[], int], trace: Ints
) -> bool:
    """Play on from a move or a `NEW_ROUND`. True if `choose` gives no legal move."""
    luck = stream_of(progress, TIMING)
    if move == NEW_ROUND:
        loop.open_round(state, progress, state.players)
    else:
        loop.take_turn(state, progress, move, luck, trace)
    if loop.play_round(state, progress, choose, luck, trace) == Status.FAULT:
        return True
    loop.close_round(state, progress, trace, state.players)
    state._stepped_()
    return False


def step_one(state: Game, progress: GameProgress, trace: Ints, legal: Ints, like: BaseView) -> int:
    """Make `progress.move`, and list and count the legal moves. `like` is any view of the game."""
    progress.traced = 0
    if not _advance(state, progress, progress.move, lambda: _NO_ANSWER, trace):
        return 0
    for index, move in enumerate(part(type(like), state, 0).legal_moves()):
        legal[index] = move
    return progress.choices


def try_one(
    state: Game, progress: GameProgress, trace: Ints, legal: Ints, like: BaseView, saved: Ints
) -> int:
    """`step_one`, for machine code. If that gives up, `saved` has the table as it was."""
    _save(state, progress, saved)
    return step_one(state, progress, trace, legal, like)


def step_all(
    blank: Game,
    control: Batch,
    rows: Ints,
    saved: Ints,
    seats: Ints,
    saved_seats: Ints,
    roster: Ints,
    lineups: Ints,
    orders: Ints,
    trace: Ints,
) -> int:
    """A row is a table's `GameProgress` and state. Each of the `orders` is a table and its move.

    If this does not finish, `control.game` is the order in hand, whose table was `saved`.
    """
    for index in range(control.game, control.end):
        control.game, table = index, orders[index, 0]
        if control.stop:
            return int(Status.STOPPED)
        progress, state = _parts(blank, rows[table])
        _save(state, progress, saved)
        _copy(seats[table], saved_seats)
        progress.traced, move = control.traced, orders[index, 1]
        if status := step(
            state, blank, progress, roster, lineups[table], seats[table], move, trace
        ):
            return int(status)
        control.traced = progress.traced
    return int(Status.FINISHED)


def _parts(blank: Game, row: Ints) -> tuple[GameProgress, Game]:
    return at(GameProgress, address(row)), at(type(blank), address(row) + 8 * GameProgress._size)


def _save(state: Game, progress: GameProgress, row: Ints) -> None:
    kept_progress, kept_state = _parts(state, row)
    overwrite(kept_progress, progress)
    state._copy_to_(kept_state)


def _copy(source: Ints, target: Ints) -> None:
    for seat in range(len(source)):
        for cell in range(seat_at(source, seat).size):
            target[seat, cell] = source[seat, cell]
