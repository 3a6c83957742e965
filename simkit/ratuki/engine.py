"""Plays batches of Ratuki games as discrete events in whole milliseconds, by the `clock`."""

import numpy as np
from numpy.typing import NDArray

from simkit.core.seat import (
    MOVES,
    Batch,
    Status,
    ask,
    deal_number,
    is_legal,
    open_stream,
    seat_at,
    take_seats,
)
from simkit.jit.primitives import popcount, select
from simkit.jit.rng import Rng
from simkit.jit.streams import DEAL, TIMING, WEATHER
from simkit.jit.struct import Ints
from simkit.ratuki import clock, mechanics
from simkit.ratuki.move import FIRST_DISCARD, WAIT, card_of, stack_of, value_of
from simkit.ratuki.reflexes import DRAW, REACH
from simkit.ratuki.state import State

OUT, STUCK, TIMEOUT, _GOING, _FAULTED = range(5)
ENDS = ("out", "stuck", "timeout")

FIGURES = (
    "rounds",
    "duration_ms",
    "decisions",
    "misses",
    "captures",
    "rounds_out",
    "rounds_stuck",
    "rounds_timeout",
    "unfinished",
)
SCORE, ROUNDS, DURATION, DECISIONS, MISSES, CAPTURES, FIRST_END = range(7)
UNFINISHED = len(FIGURES)

# Rows of the trace, after their kind and their game:
#   PLAY, DISCARD, MISS   ms, seen_ms, seat, card, value, stack, drawn
#   DECK                  seat, card (a row for each card, in draw order)
#   END                   end, ms, the five seats' round scores
PLAY, DISCARD, MISS, DECK, END = range(5)
TRACE_WIDTH = 9

# The parts of each move, which are quicker to look up than to divide out. A discard has stack 0.
_CARDS = np.array([card_of(move) for move in range(WAIT)], np.uint8)
_STACKS = np.array([stack_of(move) % 5 for move in range(WAIT)], np.uint8)
_VALUES = np.array([value_of(move) for move in range(WAIT)], np.uint8)


def _record(batch: Batch, trace: Ints, kind: int, values: tuple[int, ...]) -> None:
    if batch.traced < len(trace):
        row = trace[batch.traced]
        row[0], row[1] = kind, batch.game
        for index in range(len(values)):
            row[2 + index] = values[index]
    batch.traced += 1


def _schedule(state: State, seat: int, move: int, traits: Ints, timing: Rng) -> None:
    """Work out when the move that a seat has just chosen will land."""
    decided = state.ms + clock.decision_time(traits, popcount(state.plays), timing._bits())
    if move == WAIT:
        state._due[seat] = clock.look_at(decided, seat)
        return
    slot, stack = mechanics.slot_of(state, seat, int(_CARDS[move])), int(_STACKS[move])
    style, top_style = state._hands[4 * seat + slot] >> 3, state._top_styles[stack]
    covers_a_card = (move < FIRST_DISCARD) & (state.tops[stack] > 0)
    state._due[seat] = clock.landing_after(
        decided, seat, traits, style, top_style, covers_a_card, timing._bits()
    )
    state._moves[seat], state._slots[seat] = move, slot
    state._seen_ms[seat], state._seen_empty[seat] = state.ms, state._empty


def _land(
    state: State,
    seat: int,
    traits: Ints,
    batch: Batch,
    results: NDArray[np.int32],
    trace: Ints,
    recycling: Rng,
) -> None:
    """The card arrives, at `state.ms`."""
    ms = state.ms
    # The masks change nothing, but show the compiler that no index counts from the end.
    move, slot, drawn = state._moves[seat] & 63, state._slots[seat] & 3, mechanics.NO_CARD
    if move >= FIRST_DISCARD:
        kind = DISCARD
        mechanics.throw_away(state, seat, slot)
    else:
        landed = mechanics.landing(state, move, state._seen_empty[seat])
        kind = MISS if landed < 0 else PLAY
        if kind == PLAY:
            move, state._changed_ms = landed, ms
            mechanics.place(state, seat, slot, int(_STACKS[move]), int(_VALUES[move]))
            results[CAPTURES, batch.game, seat] += _VALUES[move] == 5
    if kind == MISS:
        results[MISSES, batch.game, seat] += 1
        pause = traits[REACH]
    else:
        drawn = mechanics.refill(state, seat, slot, recycling)
        pause = select(drawn == mechanics.NO_CARD, 0, traits[DRAW])
    state._due[seat] = clock.look_at(ms + pause, seat)
    if batch.detail == MOVES:
        event = ms, state._seen_ms[seat], seat, card_of(move), value_of(move), stack_of(move), drawn
        _record(batch, trace, kind, event)


def _play_round(
    state: State,
    batch: Batch,
    seats: Ints,
    results: NDArray[np.int32],
    trace: Ints,
    timing: Rng,
    recycling: Rng,
    players: int,
) -> int:
    """Returns how the round ended, with `state.ms` at that moment."""
    game, end = batch.game, _GOING
    for seat in range(players):
        mechanics.take_hand(state, seat)
        state._due[seat] = clock.look_at(0, seat)
    while end == _GOING:
        seat, ms, is_look = clock.next_event(state._due, players)
        player = seat_at(seats, seat)
        if ms > state._max_ms:
            state.ms, end = state._max_ms, TIMEOUT
        elif is_look:
            mechanics.look(state, seat, ms)
            move = ask(state, player)
            if not is_legal(state.legal, move):
                batch.move = move
                return _FAULTED
            results[DECISIONS, game, seat] += 1
            _schedule(state, seat, move, player.traits, timing)
        else:
            state.ms = ms
            _land(state, seat, player.traits, batch, results, trace, recycling)
            end = (
                OUT if state.hand_sizes[seat] == 0 else STUCK if mechanics.is_stuck(state) else end
            )
    return end


def _trace_decks(state: State, batch: Batch, trace: Ints) -> None:
    for seat in range(state.players):
        for depth in range(state.deck_sizes[seat]):
            card = state._rings[mechanics.ring_index(state, seat, depth)] & 7
            _record(batch, trace, DECK, (seat, card))


def _score_round(
    state: State, end: int, batch: Batch, results: NDArray[np.int32], trace: Ints
) -> None:
    game = batch.game
    if batch.detail:
        _record(batch, trace, END, (end, state.ms))
    for seat in range(state.players):
        points = mechanics.round_score(state, seat)
        state.scores[seat] += points
        results[SCORE, game, seat] += points
        results[ROUNDS, game, seat] += 1
        results[DURATION, game, seat] += state.ms
        results[FIRST_END + end, game, seat] += 1
        if batch.detail and batch.traced <= len(trace):
            trace[batch.traced - 1, 4 + seat] = points


def play_games(
    state: State,
    batch: Batch,
    roster: Ints,
    tables: Ints,
    seats: Ints,
    results: NDArray[np.int32],
    trace: Ints,
    roles: Ints,
    players: int,
) -> int:
    for game in range(batch.game, batch.end):
        batch.game = game
        take_seats(batch, roster, tables[game], seats, players)
        cards = open_stream(batch, DEAL, deal_number(batch))
        recycling = open_stream(batch, WEATHER, deal_number(batch))
        timing = open_stream(batch, TIMING, batch.first_game + game)
        results[:, game] = 0
        for seat in range(players):
            state.scores[seat] = results[SCORE, game, seat] = batch.head_starts[seat]
        end, finished = _GOING, False
        for number in range(state._max_rounds):
            if batch.stop:
                return int(Status.STOPPED)
            state.round = number
            mechanics.shuffle_decks(state, cards, players)
            for seat in range(players):
                fewer, wilds = seat_at(seats, seat).handicap[0], seat_at(seats, seat).handicap[1]
                if fewer or wilds:
                    mechanics.lighten(state, seat, fewer, wilds, recycling)
            if batch.detail == MOVES:
                _trace_decks(state, batch, trace)
            end = _play_round(state, batch, seats, results, trace, timing, recycling, players)
            if end == _FAULTED:
                return int(Status.FAULT)
            _score_round(state, end, batch, results, trace)
            finished = mechanics.is_over(state)
            if finished or end == TIMEOUT:
                break
        results[UNFINISHED, game] = end == TIMEOUT or not finished
    return int(Status.FINISHED)
