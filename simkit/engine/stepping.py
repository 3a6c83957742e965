"""Takes games to their next decision, compiled or in plain Python, for `batch` and `table`."""

from typing import Any

import numpy as np

from simkit.core.results import Results
from simkit.core.seat import (
    FAULT,
    FINISHED,
    MAX_SEATS,
    STOPPED,
    Batch,
    seat_at,
    stream_of,
    take_seats,
)
from simkit.core.sides import Sides
from simkit.engine import loop
from simkit.jit.primitives import address, at, call, overwrite, part
from simkit.jit.rng import Rng
from simkit.jit.streams import TIMING
from simkit.jit.struct import Ints, word, words

DEAL, RESUME = -2, -1
"""In place of a move: start a game or a round; let the strategies move."""

GOING, OVER, CUT = range(3)


class GameProgress(loop.RoundProgress):
    """Of one game."""

    rounds: int = word()
    choices: int = word()
    stage: int = word()
    outcomes: Ints = words(MAX_SEATS)
    """Once it is over, if the game declares them."""


def results_of(rows: Ints, scores: Ints, sides: Sides) -> Results:
    """Of tables whose rows begin with their `GameProgress`."""
    is_cut, first = (
        rows[:, GameProgress._fields["stage"].offset] == CUT,
        GameProgress._fields["outcomes"],
    )
    planes = np.array([scores, np.broadcast_to(is_cut[:, None], scores.shape)], np.int32)
    outcomes = rows[:, first.offset :][:, : scores.shape[1]].astype(np.int32)
    return Results(planes, sides, is_cut, outcomes if sides.has_outcome else None)


def step(
    state: Any,
    blank: Any,
    progress: GameProgress,
    roster: Ints,
    lineup: Ints,
    seats: Ints,
    move: int,
    trace: Ints,
) -> int:
    """Make a legal move, and go on to the next that machine code does not answer."""
    if move == DEAL:
        take_seats(progress, roster, lineup, seats, blank.players)
        overwrite(state, blank)
        progress.rounds, progress.stage = 0, GOING
    while True:
        due = move
        while (
            due != RESUME and not _advance(state, progress, due, trace) and progress.stage == GOING
        ):
            due = DEAL
        if move == DEAL or progress.stage != GOING:
            return FINISHED
        player, progress.ruling = seat_at(seats, state.seat), 0
        entry = player.entry
        if not entry and player.noise and at(Rng, address(player)).random() < player.noise:
            entry = player.careless
        if not entry:
            return FINISHED
        if not state._allows_(move := call(entry, address(state), address(player))):
            return FAULT


def _advance(state: Any, progress: GameProgress, move: int, trace: Ints) -> int:
    """Make a move or `DEAL` the next round, and go on as `engine.play_games` does.

    Returns how many moves are then legal, which is none if the round has ended.
    """
    if move == DEAL:
        loop.open_round(state, progress, progress.rounds, state.players)
    else:
        progress.ruling, progress.move, progress.turns = 1, move, progress.turns + 1
        loop.note_move(state, progress, trace, progress.choices)
        loop.make_move(state, move, stream_of(progress, TIMING))
    if not state.over and progress.moves < loop.MAX_TURNS:
        progress.choices = state._turn_()
        return progress.choices
    is_last, progress.rounds = state.over and state._is_last_(), progress.rounds + 1
    mark = state._mark_()
    if progress.detail:
        loop.note_round(state, progress, trace, state.players)
    state._stepped_()
    if is_last or not state.over or progress.rounds == loop.MAX_ROUNDS:
        progress.stage = OVER if is_last else CUT
        loop.check_scores(state, state.players)
        for seat in range(state.players if state._has_outcome_ else 0):
            progress.outcomes[seat] = loop.outcome(state, progress, seat) if is_last else 0
    state._settle_(mark)  # no address may outlast this call
    return 0


def step_one(state: Any, progress: GameProgress, trace: Ints, legal: Ints, like: Any) -> int:
    """`_advance` by `progress.move`, and list the legal moves. `like` is any view of the game."""
    progress.traced = 0
    if count := _advance(state, progress, progress.move, trace):
        for index, move in enumerate(part(type(like), state, 0).legal_moves()):
            legal[index] = move
    return count


def try_one(
    state: Any, progress: GameProgress, trace: Ints, legal: Ints, like: Any, saved: Ints
) -> int:
    """`step_one`, for machine code. If that gives up, `saved` has the table as it was."""
    _save(state, progress, saved)
    return step_one(state, progress, trace, legal, like)


def step_all(
    blank: Any,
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

    If this does not finish, `control.game` is the order in hand, and its table is `saved` as it was.
    """
    for index in range(control.game, control.end):
        control.game, table = index, orders[index, 0]
        if control.stop:
            return STOPPED
        progress, state = _parts(blank, rows[table])
        _save(state, progress, saved)
        _copy(seats[table], saved_seats)
        progress.traced, move = control.traced, orders[index, 1]
        if status := step(
            state, blank, progress, roster, lineups[table], seats[table], move, trace
        ):
            return status
        control.traced = progress.traced
    return FINISHED


def _parts(blank: Any, row: Ints) -> tuple[GameProgress, Any]:
    return at(GameProgress, address(row)), at(type(blank), address(row) + 8 * GameProgress._size)


def _save(state: Any, progress: GameProgress, row: Ints) -> None:
    kept_progress, kept_state = _parts(state, row)
    overwrite(kept_progress, progress)
    overwrite(kept_state, state)


def _copy(source: Ints, target: Ints) -> None:
    for seat in range(len(source)):
        for cell in range(seat_at(source, seat).size):
            target[seat, cell] = source[seat, cell]
