"""The move loop of every turn-based game, compiled or in plain Python. It checks every move."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simkit.core import roles
from simkit.core.seat import (
    MAX_SEATS,
    MOVES,
    ROUNDS,
    Batch,
    Status,
    ask,
    seat_at,
    stream_of,
    take_seats,
)
from simkit.engine.half_time import Leaders
from simkit.game import experiments, ledger, sampling
from simkit.game.base import Game
from simkit.game.errors import RuleError
from simkit.game.questions import turns
from simkit.jit.primitives import address, at, new, overwrite
from simkit.jit.rng import Rng
from simkit.jit.streams import TIMING
from simkit.jit.struct import Ints, Struct, word, words

MAX_TURNS, MAX_ROUNDS = 10_000, 1000
"""Moves in a round and rounds in a game, after which it is cut and has no winner."""

END = -1
"""In the trace, the move that stands for the end of a round."""


class GameProgress(Batch):
    """A batch, and how its game in play is going."""

    status: int = word()
    """`GOING`, and then `FINISHED` or `CUT`."""
    rounds: int = word()
    """That are over."""
    opener: int = word()
    """The seat that moved first in this round."""
    moves: int = word()
    forced: int = word()
    choices: int = word()
    """The legal moves of the seat that was asked last."""
    totals: Ints = words(MAX_SEATS)
    """As the round began."""
    outcomes: Ints = words(MAX_SEATS)
    """Once it is over, if the game declares them."""


class TraceRow(Struct):
    """A row of the trace. After a round, what the game keeps follows, and then its metrics."""

    game: int = word()
    move: int = word()
    seat: int = word()
    """The mover, or the round's first."""
    moves: int = word()
    forced: int = word()
    halfway: int = word()
    """In a `ROUNDS` trace, the seats that led after half of the round's moves, as a mask."""
    scores: Ints = words(MAX_SEATS)
    """The round's own."""


class _Figure(Struct):
    value: float = word(float)


def begin_game(
    state: Game,
    blank: Game,
    progress: GameProgress,
    roster: Ints,
    lineup: Ints,
    seats: Ints,
    players: int,
) -> None:
    """Each game starts from `blank`, so that none depends on the games before it."""
    blank._copy_to_(state)
    progress.status, progress.rounds, progress.turns = Status.GOING, 0, 0
    if progress.ban | progress.tally | progress.numbers:
        experiments.begin(state, progress)
    take_seats(progress, roster, lineup, seats, players)


def open_round(state: Game, progress: GameProgress, players: int) -> None:
    progress.ruling, progress.moves, progress.forced = 1, 0, 0
    scores, totals, head_starts = state.scores, progress.totals, progress.head_starts
    for seat in range(players):
        totals[seat] = scores[seat]
    before = sampling.snapshot(state) if state._is_followed_ else state
    state._open_(progress, progress.rounds)
    if state._is_followed_:
        sampling.follow(before, state, True)
    if progress.rounds == 0:  # after the deal, which may set the scores
        for seat in range(players):
            if points := head_starts[seat]:
                scores[seat], totals[seat] = scores[seat] + points, totals[seat] + points
        if progress.tally:
            experiments.count_hands(state, progress)
    progress.opener = state.seat


def make_move(state: Game, move: int, luck: Rng) -> None:
    """In a real game, where a seat that looks ahead keeps track of the cards."""
    before = sampling.snapshot(state) if state._is_followed_ else state
    state._make_(move, luck)
    if state._is_followed_:
        sampling.follow(before, state, False)


def play_round(
    state: Game, progress: GameProgress, choose: Callable[[], int], luck: Rng, trace: Ints | None
) -> Status:
    """Make the moves that `choose` gives. After a `FAULT`, the state is as the mover saw it."""
    state._advance_()
    for _ in range(moves_left(progress)):
        if state.over or progress.stop:
            return Status.FINISHED if state.over else Status.STOPPED
        if state._is_stalled_:
            break
        progress.choices = state._turn_()
        progress.ruling = 0
        move = progress.move = choose()
        if not state._allows_(move):
            if not state._is_barred_(move):
                return Status.FAULT
            move = experiments.instead(state, progress)
        take_turn(state, progress, move, luck, trace)
    return Status.FINISHED if state.over else Status.CUT


def moves_left(progress: GameProgress) -> int:
    return min(MAX_TURNS - progress.moves, progress.most_turns - progress.turns)


def play_turns(
    state: Any, progress: GameProgress, seats: Ints, trace: Ints, leaders: Leaders
) -> Status:
    """`play_round` for a game with questions, which calls the players itself as it asks them."""
    state._host_, state._host_limit_ = address(progress), moves_left(progress)
    state._host_seats_, state._host_step_ = address(seats), 8 * seats.shape[1]
    is_done, answers = True, state._answers_
    while is_done and not state.over:
        if progress.detail == ROUNDS:
            leaders.note(state, progress.moves)
        before, is_done = progress.turns, turns.play(state, True)
        if progress.detail:
            for row in range(state._used_[ledger.ANSWERS]):
                if answers[row, ledger.CHOICES] > 1 and answers[row, ledger.MOVE] != turns.OPEN:
                    _note_move(
                        progress, answers[row, ledger.SEAT], answers[row, ledger.MOVE], trace
                    )
                    progress.moves += 1
        else:
            progress.moves += progress.turns - before
    state._host_ = turns.NOBODY
    if is_done or progress.stop:
        return Status.FINISHED if is_done else Status.STOPPED
    return Status.CUT if progress.ruling else Status.FAULT


def take_turn(
    state: Game, progress: GameProgress, move: int, luck: Rng, trace: Ints | None
) -> None:
    if trace is not None and progress.detail:
        progress.forced += progress.choices == 1
        _note_move(progress, state.seat, move, trace)
    if progress.tally:
        experiments.count(state, progress, move)
    progress.ruling, progress.turns, progress.moves = 1, progress.turns + 1, progress.moves + 1
    make_move(state, move, luck)


def close_round(state: Game, progress: GameProgress, trace: Ints, players: int) -> None:
    """And the game, if that was its last round or the round was cut."""
    is_last = state.over and state._is_last_()  # which may add to the scores
    mark = state._mark_()
    if progress.detail:
        note_round(state, progress, trace, players)
    progress.rounds += 1
    if is_last or not state.over or progress.rounds == MAX_ROUNDS:
        progress.status = Status.FINISHED if is_last else Status.CUT
        _check_scores(state, players)
        if state._has_outcome_:
            for seat in range(players):
                progress.outcomes[seat] = _outcome(state, progress, seat) if is_last else 0
    state._settle_(mark)  # no address may outlast this call


def _note_move(progress: GameProgress, seat: int, move: int, trace: Ints) -> None:
    if progress.moves == 0:
        progress.opener = seat
    if progress.detail == MOVES:
        if progress.traced < len(trace):
            entry = at(TraceRow, address(trace[progress.traced]))
            entry.game, entry.move, entry.seat = progress.game, move, seat
        progress.traced += 1


def note_round(state: Game, progress: GameProgress, trace: Ints, players: int) -> None:
    if progress.traced < len(trace):
        row = address(trace[progress.traced])
        entry, place = at(TraceRow, row), row + 8 * TraceRow._size
        entry.game, entry.move, entry.seat = progress.game, END, progress.opener
        entry.moves, entry.forced, entry.halfway = progress.moves, progress.forced, 0
        for seat in range(players):
            entry.scores[seat] = state.scores[seat] - progress.totals[seat]
        if state._kept_ is not None:
            overwrite(at(state._kept_, place), state)
            place += 8 * state._kept_._size
        for metric in state._metrics_:
            value = metric(state) if progress.detail == ROUNDS and state.over else None
            if not (value is None or isinstance(value, (int, float, np.number, np.bool_))):
                raise RuleError("a metric gives {!r} in place of a number", value)
            at(_Figure, place).value = math.nan if value is None else float(value)
            place += 8
    progress.traced += 1


def _check_scores(state: Game, players: int) -> None:
    scores = state.scores
    for seat in range(players):
        if not -(2**31) <= (score := scores[seat]) < 2**31:
            raise RuleError(
                "seat {} has the score {:,}, which does not fit in 32 bits", seat, score
            )


def _outcome(state: Game, progress: GameProgress, seat: int) -> int:
    """With the head starts that are added to the final scores."""
    for each in range(state.players):
        state.scores[each] += progress.late_starts[each]
    found = state._outcome_(seat)
    for each in range(state.players):
        state.scores[each] -= progress.late_starts[each]
    return int(found)


def _role_row(name: str, names: Ints) -> int:
    if (row := roles.row_of(name, names)) < 0:
        raise RuleError("there are more than {} different roles", roles.MAX_ROLES)
    return row


def play_games(
    state: Game,
    blank: Game,
    progress: GameProgress,
    roster: Ints,
    tables: Ints,
    seats: Ints,
    results: NDArray[np.int32],
    trace: Ints,
    role_names: Ints,
    players: int,
) -> int:
    leaders = new(Leaders)

    def choose() -> int:
        if progress.detail == ROUNDS:
            leaders.note(state, progress.moves)
        return ask(state, seat_at(seats, state.seat))

    for game in range(progress.game, progress.end):
        progress.game = game
        begin_game(state, blank, progress, roster, tables[game], seats, players)
        while progress.status == Status.GOING:
            if progress.stop:
                return int(Status.STOPPED)
            open_round(state, progress, players)
            leaders.clear()
            if state._has_own_loop_:
                status = state._play_round_(progress, seats, players, leaders)
            elif state._asks_:
                status = play_turns(state, progress, seats, trace, leaders)
            else:
                status = play_round(state, progress, choose, stream_of(progress, TIMING), trace)
            if status == Status.FAULT or status == Status.STOPPED:
                return int(status)
            close_round(state, progress, trace, players)
            if progress.detail == ROUNDS and progress.traced <= len(trace):
                entry = at(TraceRow, address(trace[progress.traced - 1]))
                entry.halfway = leaders.halfway(progress.moves)
        scores, is_cut = state.scores, progress.status == Status.CUT
        for seat in range(players):
            results[0, game, seat] = scores[seat]
            if len(results) > 1:
                results[1, game, seat] = is_cut
            if state._has_outcome_:
                results[2, game, seat] = progress.outcomes[seat]
            if state._has_roles_:
                results[-1, game, seat] = _role_row(state._role_(seat), role_names)
    return int(Status.FINISHED)
