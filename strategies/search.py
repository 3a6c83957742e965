"""A searcher for any game that has look-ahead. It knows nothing but the rules."""

import math
from typing import Any

import simkit

MOST_MOVES, MOST_ROUNDS = 10_000, 1000  # after which a game is cut
STALLED = -1.0  # in wins. Nobody wins a game that is cut, and no points make up for that
CHANCES = 1 << 62
WIN = 2  # in typical gains of points
FINALISTS = 2  # moves that get every deal; after a third of the deals, three times as many are left


class Search(simkit.Game.Strategy):
    """Imagine many deals, play each move out at random on them, and pick the likeliest to win."""

    samples: int = simkit.parameter(100, 1, 100_000, help="deals for a decision", tune=False)
    slow = True

    def choose(self, view: Any, rng: simkit.Rng) -> int:
        moves = list(view.legal_moves())
        rng.shuffle(moves)  # so that ties favour no move
        wins, leads = [0.0] * len(moves), [0.0] * len(moves)
        alive, squares, tries = list(range(len(moves))), 0.0, 0
        for done in range(1, self.samples + 1 if len(moves) > 1 else 0):
            try:
                deal, chance = view.sample(rng), rng.below(CHANCES)
            except simkit.NoSampleFound:
                break
            for index in alive:
                state, luck = deal.copy(), simkit.Rng.seeded(chance)  # the same dice for each move
                state.step(moves[index], luck)
                wins[index] += play_out(state, view.seat, luck)
                gain = lead(state, view.seat) - lead(view, view.seat)
                leads[index] += gain
                squares, tries = squares + gain * gain, tries + 1
            # Points count beside wins, which tell little while a seat is far ahead or behind.
            unit = WIN * math.sqrt(squares / tries) or 1.0
            worth = [win + points / unit for win, points in zip(wins, leads, strict=True)]
            alive.sort(key=worth.__getitem__, reverse=True)
            # Ever fewer stay in the race.
            del alive[max(FINALISTS, FINALISTS * self.samples // done) :]
        return int(moves[alive[0]])


def lead(state: Any, seat: int) -> float:
    """Where the game declares its outcome, more points may as well be worse."""
    return 0.0 if simkit.has_outcome(state) else float(simkit.lead_of(state, seat))


def play_out(state: Any, seat: int, rng: simkit.Rng) -> float:
    """Finish the round at random, and give the seat's or its team's share of first place.

    Where the game declares its outcome, only its end can tell, so it is played that far.
    """
    while state.round < MOST_ROUNDS:
        if not simkit.play_randomly(state, rng, MOST_MOVES):
            break
        if not (simkit.has_outcome(state) and simkit.next_round(state, rng)):
            return simkit.win_of(state, seat)
    return STALLED
