"""Plays batches of Petir games. It knows no strategy, and checks every move."""

import numpy as np
from numpy.typing import NDArray

from simkit.core.seat import (
    FAULT,
    FINISHED,
    STOPPED,
    Batch,
    ask,
    deal_number,
    is_legal,
    open_stream,
    seat_at,
    take_seats,
)
from simkit.jit.primitives import address, at, overwrite
from simkit.jit.rng import DEAL, WEATHER
from simkit.jit.struct import Ints
from simkit.petir import rules
from simkit.petir.state import TRICKS, State


def play_round(state: State, batch: Batch, seats: Ints, players: int) -> bool:
    """Returns False at a fault, with the state as the culprit saw it."""
    for _ in range(TRICKS):
        for position in range(players):
            rules.begin_turn(state, position, players)
            legal = state.legal
            card = ask(state, seat_at(seats, state.seat))
            if not is_legal(legal, card):
                batch.move = card
                return False
            rules.lay(state, card, position, players)
        rules.end_trick(state, players)
    return True


def play_games(
    state: State,
    batch: Batch,
    roster: Ints,
    tables: Ints,
    seats: Ints,
    results: NDArray[np.int32],
    trace: Ints,
    players: int,
) -> int:
    """The trace gets the `State` at the end of each round, which holds all of its moves."""
    for game in range(batch.game, batch.end):
        batch.game = state._game = game
        take_seats(batch, roster, tables, seats, players)
        deal = deal_number(batch)
        cards, weather = open_stream(batch, DEAL, deal), open_stream(batch, WEATHER, deal)
        for seat in range(players):
            state.scores[seat] = 0
        for number in range(state.rounds):
            if batch.stop:
                return STOPPED
            rules.draw_weather(state, weather)
            rules.deal(state, cards, players)
            rules.begin_round(state, number, players)
            if not play_round(state, batch, seats, players):
                return FAULT
            if batch.detail:
                if batch.traced < len(trace):
                    overwrite(at(State, address(trace[batch.traced])), state)
                batch.traced += 1
        for seat in range(players):
            results[0, game, seat] = state.scores[seat]
    return FINISHED
