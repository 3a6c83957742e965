import math

import numpy as np

import simkit
from simkit import petir
from simkit.strategies.petir._rollouts import (
    make_plan,
    quick_card,
    uncertainty,
    win_chance,
)
from simkit.strategies.petir.counter import CARDS
from simkit.strategies.petir.planner import TUNED, best_card

CAREFUL_TRICKS = 2  # a rollout starts with the full planner, where a mistake matters most
CHECK_EVERY = 32  # deals
CLEARLY = 1.8  # standard errors behind the best card, at which a card is dropped


def outlook(view: petir.View) -> tuple[float, np.ndarray]:
    """What the move review works out once for `play_out`."""
    return uncertainty(view), make_plan(view)


def play_out(
    state: petir.State, seat: int, rng: simkit.Rng, outlook: tuple[float, np.ndarray]
) -> float:
    """Finish the round quickly, and estimate the seat's chance to win the game."""
    petir.roll_out(state, quick_card, rng, outlook[1])
    return win_chance(state, seat, outlook[0])


class Search(petir.Strategy):
    """Imagine many deals, play each card out on all of them, and pick the likeliest to win."""

    samples: int = simkit.parameter(300, 1, 100_000, help="deals for a decision", tune=False)
    slow = True

    def choose(self, view: petir.View, rng: simkit.Rng) -> int:
        alive, best = view.legal, petir.cards(view.legal)[0]
        if petir.count(alive) == 1:
            return best
        seen = outlook(view)
        totals, latest, squares = np.zeros(CARDS), np.zeros(CARDS), np.zeros((CARDS, CARDS))
        for done in range(1, self.samples + 1):
            deal = petir.sample(view, rng)
            state = deal.copy()
            for card in petir.cards(alive):
                state.restore(deal)
                petir.step(state, card)
                while not state.over and state.trick < view.trick + CAREFUL_TRICKS:
                    petir.step(state, best_card(state, TUNED))
                latest[card] = play_out(state, view.seat, rng, seen)
                totals[card] += latest[card]
            for card in petir.cards(alive):
                best = card if totals[card] > totals[best] else best
                for other in petir.cards(alive):
                    gap = latest[card] - latest[other]
                    squares[card, other] += gap * gap
            for card in petir.cards(alive if done % CHECK_EVERY == 0 else 0):
                if totals[best] - totals[card] > CLEARLY * math.sqrt(squares[best, card]):
                    alive ^= 1 << card
            if petir.count(alive) == 1:
                break
        return best
