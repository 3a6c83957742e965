"""Takes many games each to its next decision, compiled or in plain Python. `hall` drives it."""

from typing import Any

from simkit.core.seat import FAULT, FINISHED, STOPPED, Batch, seat_at, stream_of, take_seats
from simkit.jit.primitives import address, at, call, overwrite
from simkit.jit.rng import TIMING, Rng
from simkit.jit.struct import Ints, word
from simkit.turns import engine

DEAL, RESUME = -2, -1
"""In place of a move: start a game; let the strategies move."""

GOING, OVER, CUT = range(3)


class Progress(engine.Course):
    """Of one game."""

    rounds: int = word()
    choices: int = word()
    stage: int = word()


def step(
    state: Any,
    blank: Any,
    course: Progress,
    roster: Ints,
    lineup: Ints,
    seats: Ints,
    move: int,
    trace: Ints,
) -> int:
    """Make a legal move, and go on to the next that machine code does not answer."""
    if move == DEAL:
        take_seats(course, roster, lineup, seats, blank.players)
        overwrite(state, blank)
        course.rounds, course.stage = 0, GOING
        engine.open_round(state, course, 0, state.players)
    while True:
        if move >= 0:
            course.ruling, course.move, course.turns = 1, move, course.turns + 1
            engine.note_move(state, course, trace, course.choices)
            state.play(move, stream_of(course, TIMING))
        if move != RESUME:
            _settle(state, course, trace)
        if move == DEAL or course.stage != GOING:
            return FINISHED
        player, course.ruling = seat_at(seats, state.seat), 0
        entry = player.entry
        if not entry and player.noise and at(Rng, address(player)).random() < player.noise:
            entry = player.careless
        if not entry:
            return FINISHED
        if not state._allows_(move := call(entry, address(state), address(player))):
            return FAULT


def _settle(state: Any, course: Progress, trace: Ints) -> None:
    """Between two moves, as `engine.play_games` does."""
    while state.over or course.moves >= engine.MAX_TURNS:
        is_last, course.rounds = state.over and bool(state.finished()), course.rounds + 1
        if course.detail:
            engine.note_round(state, course, trace, state.players)
        if is_last or not state.over or course.rounds == engine.MAX_ROUNDS:
            course.stage = OVER if is_last else CUT
            state._stepped_()
            return engine.check_scores(state, state.players)
        engine.open_round(state, course, course.rounds, state.players)
    course.choices = state._turn_()
    return None


def step_all(
    blank: Any,
    desk: Batch,
    rows: Ints,
    saved: Ints,
    seats: Ints,
    saved_seats: Ints,
    roster: Ints,
    lineups: Ints,
    orders: Ints,
    trace: Ints,
) -> int:
    """A row is a table's `Progress` and state. Each of the `orders` is a table and its move.

    If this does not finish, `desk.game` is the order in hand, and its table is `saved` as it was.
    """
    for index in range(desk.game, desk.end):
        desk.game, table = index, orders[index, 0]
        if desk.stop:
            return STOPPED
        course, state = _parts(blank, rows[table])
        kept_course, kept_state = _parts(blank, saved)
        overwrite(kept_course, course)
        overwrite(kept_state, state)
        _copy(seats[table], saved_seats)
        course.traced, move = desk.traced, orders[index, 1]
        if status := step(state, blank, course, roster, lineups[table], seats[table], move, trace):
            return status
        desk.traced = course.traced
    return FINISHED


def _parts(blank: Any, row: Ints) -> tuple[Progress, Any]:
    return at(Progress, address(row)), at(type(blank), address(row) + 8 * Progress._size)


def _copy(source: Ints, target: Ints) -> None:
    for seat in range(len(source)):
        for cell in range(seat_at(source, seat).size):
            target[seat, cell] = source[seat, cell]
