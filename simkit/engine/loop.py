"""Plays batches of any turn-based game, compiled or in plain Python. It checks every move."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simkit.core import roles
from simkit.core.seat import (
    FAULT,
    FINISHED,
    MAX_SEATS,
    MOVES,
    ROUNDS,
    STOPPED,
    Batch,
    ask,
    seat_at,
    stream_of,
    take_seats,
)
from simkit.game import sampling
from simkit.game.errors import RuleViolation
from simkit.jit.primitives import address, at, overwrite
from simkit.jit.rng import Rng
from simkit.jit.streams import TIMING
from simkit.jit.struct import Ints, Struct, word, words

MAX_TURNS, MAX_ROUNDS = 10_000, 1000
"""Moves in a round and rounds in a game, after which it is cut and has no winner."""

CUT = -1
"""Beside `FINISHED`, `FAULT` and `STOPPED`, how a round ends."""
END = -1
"""In the trace, the move that stands for the end of a round."""


class RoundProgress(Batch):
    """A batch, and how its round is going."""

    opener: int = word()
    """The seat that moved first."""
    moves: int = word()
    forced: int = word()
    totals: Ints = words(MAX_SEATS)
    """As the round began."""


class TraceRow(Struct):
    """A row of the trace. After a round, what the game keeps follows, and then its metrics."""

    game: int = word()
    move: int = word()
    seat: int = word()
    """The mover, or the round's first."""
    moves: int = word()
    forced: int = word()
    scores: Ints = words(MAX_SEATS)
    """The round's own."""


class _Figure(Struct):
    value: float = word(float)


def open_round(state: Any, progress: RoundProgress, number: int, players: int) -> None:
    progress.ruling, progress.moves, progress.forced = 1, 0, 0
    for seat in range(players):
        progress.totals[seat] = state.scores[seat]
    before = sampling.snapshot(state) if state._is_followed_ else state
    state._open_(progress, number)
    if state._is_followed_:
        sampling.follow(before, state, True)
    for seat in range(players if number == 0 else 0):  # after the deal, which may set the scores
        state.scores[seat] += progress.head_starts[seat]
        progress.totals[seat] += progress.head_starts[seat]
    progress.opener = state.seat


def make_move(state: Any, move: int, luck: Rng) -> None:
    """In a real game, where a seat that looks ahead keeps track of the cards."""
    before = sampling.snapshot(state) if state._is_followed_ else state
    state._make_(move, luck)
    if state._is_followed_:
        sampling.follow(before, state, False)


def play_round(state: Any, progress: RoundProgress, seats: Ints, trace: Ints) -> int:
    """After a `FAULT`, the state is as the culprit saw it."""
    luck = stream_of(progress, TIMING)
    for _ in range(min(MAX_TURNS, progress.most_turns - progress.turns)):
        if state.over or progress.stop:
            return FINISHED if state.over else STOPPED
        choices = state._turn_()
        progress.ruling = 0
        move = progress.move = ask(state, seat_at(seats, state.seat))
        if not state._allows_(move):
            return FAULT
        progress.ruling, progress.turns = 1, progress.turns + 1
        if progress.detail:
            note_move(state, progress, trace, choices)
        make_move(state, move, luck)
    return FINISHED if state.over else CUT


def note_move(state: Any, progress: RoundProgress, trace: Ints, choices: int) -> None:
    if progress.moves == 0:
        progress.opener = state.seat
    progress.moves += 1
    progress.forced += choices == 1
    if progress.detail == MOVES:
        if progress.traced < len(trace):
            entry = at(TraceRow, address(trace[progress.traced]))
            entry.game, entry.move, entry.seat = progress.game, progress.move, state.seat
        progress.traced += 1


def note_round(state: Any, progress: RoundProgress, trace: Ints, players: int) -> None:
    if progress.traced < len(trace):
        row = address(trace[progress.traced])
        entry, place = at(TraceRow, row), row + 8 * TraceRow._size
        entry.game, entry.move, entry.seat = progress.game, END, progress.opener
        entry.moves, entry.forced = progress.moves, progress.forced
        for seat in range(players):
            entry.scores[seat] = state.scores[seat] - progress.totals[seat]
        if state._kept_ is not None:
            overwrite(at(state._kept_, place), state)
            place += 8 * state._kept_._size
        for metric in state._metrics_:
            value = metric(state) if progress.detail == ROUNDS and state.over else None
            if not (value is None or isinstance(value, (int, float, np.number, np.bool_))):
                raise RuleViolation("a metric gives {!r} in place of a number", value)
            at(_Figure, place).value = math.nan if value is None else float(value)
            place += 8
    progress.traced += 1


def check_scores(state: Any, players: int) -> None:
    for seat in range(players):
        if not -(2**31) <= (score := state.scores[seat]) < 2**31:
            raise RuleViolation(
                "seat {} has the score {:,}, which does not fit in 32 bits", seat, score
            )


def outcome(state: Any, progress: RoundProgress, seat: int) -> int:
    """With the head starts that are added to the final scores."""
    for each in range(state.players):
        state.scores[each] += progress.late_starts[each]
    found = state._outcome_(seat)
    for each in range(state.players):
        state.scores[each] -= progress.late_starts[each]
    return int(found)


def _role_row(name: str, names: Ints) -> int:
    if (row := roles.row_of(name, names)) < 0:
        raise RuleViolation("there are more than {} different roles", roles.MAX_ROLES)
    return row


def play_games(
    state: Any,
    blank: Any,
    progress: RoundProgress,
    roster: Ints,
    tables: Ints,
    seats: Ints,
    results: NDArray[np.int32],
    trace: Ints,
    role_names: Ints,
    players: int,
) -> int:
    """Each game starts from `blank`, so that none depends on the games before it."""
    for game in range(progress.game, progress.end):
        progress.game, progress.turns, is_cut = game, 0, True
        take_seats(progress, roster, tables[game], seats, players)
        overwrite(state, blank)
        for number in range(MAX_ROUNDS):
            if progress.stop:
                return STOPPED
            open_round(state, progress, number, players)
            status = state._play_round_(progress, seats, trace, players)
            if status != FINISHED and status != CUT:
                return int(status)
            is_last = status == CUT or state._is_last_()  # which may add to the scores
            if progress.detail:
                note_round(state, progress, trace, players)
            if is_last:
                is_cut = status == CUT
                break
        check_scores(state, players)
        for seat in range(players):
            results[0, game, seat] = state.scores[seat]
            if len(results) > 1:
                results[1, game, seat] = is_cut
            if state._has_outcome_:
                results[2, game, seat] = 0 if is_cut else outcome(state, progress, seat)
            if state._has_roles_:
                results[-1, game, seat] = _role_row(state._role_(seat), role_names)
    return FINISHED
