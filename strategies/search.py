"""A searcher for any game that has look-ahead. It knows nothing but the rules."""

import math
from typing import Any

import simkit

HORIZON = 1000  # moves, after which a round that is being played out counts as it stands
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
            deal, chance = view.sample(rng), rng.below(CHANCES)
            for index in alive:
                state, luck = deal.copy(), simkit.Rng.seeded(chance)  # the same dice for each move
                state.step(moves[index], luck)
                wins[index] += play_out(state, view.seat, luck, None)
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
    """Over the mean of the others."""
    return float(
        state.scores[seat] - (sum(state.scores) - state.scores[seat]) / (state.players - 1)
    )


def outlook(view: Any) -> None:
    """What the move review works out once for `play_out`. This one needs nothing."""


def play_out(state: Any, seat: int, rng: simkit.Rng, outlook: None) -> float:
    """Finish the round at random, and give the seat's share of first place."""
    for _ in range(HORIZON):
        if state.over:
            break
        state.step(rng.choice(state.legal_moves()), rng)
    best = max(state.scores)
    return (state.scores[seat] == best) / sum(1 for score in state.scores if score == best)
