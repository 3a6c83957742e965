import math

import numpy as np

import simkit
from simkit import petir
from simkit.strategies.petir.greedy import NEARNESS, exposed


def quick_card(view: petir.View, rng: simkit.Rng) -> int:
    """The rollout policy: greedy for this trick, with an eye on the next pile."""
    legal = view.legal
    if legal & (legal - 1) == 0:
        return petir.cards(legal)[0]
    at_risk, own = exposed(view), view.icon == petir.OWN
    pile = 0 if own else view.points(view.pile(view.icon))
    coming = view.trick + (2 if view.icon_at(view.trick + 1) == petir.OWN else 1)
    ahead = 0.0 if coming >= petir.TRICKS else -0.5 * (view.face_down[0] + view.face_down[3])
    now, then = NEARNESS[view.disc - 1], NEARNESS[view.disc_at(coming) - 1]
    last = view.position == view.players - 1
    best, most = -1, -np.inf
    for card in petir.cards(legal):
        index = card & 7
        chance = (at_risk >> card & 1) * (1.0 if last else 0.2 + 0.8 * now[index])
        stake = view.face_up[index] if own else pile
        value = chance * stake + ahead * (0.6 * then[index] + 0.3 * rng.random())
        if value > most:
            best, most = card, value
    return best


def uncertainty(view: petir.View) -> float:
    """Roughly how far a total may yet move after this round, plus a little for this round."""
    typical = (5 * np.abs(view.face_down).sum() + 1.5 * np.abs(view.face_up).sum()) / 8
    return max(typical, 1.0) * math.sqrt(0.05 + 0.5 * (view.rounds - 1 - view.round))


def win_chance(state: petir.State, seat: int, spread: float) -> float:
    """An estimate of the seat's chance to win the game, from the totals after a round.

    It uses arithmetic alone, because `exp` may round differently from one CPU to the next.
    """
    odds = 0.0
    for other in range(state.players):
        gap = (state.scores[other] - state.scores[seat]) / (2.5 * spread)
        root = gap + math.sqrt(1 + gap * gap)
        odds += root * root * root
    return 1 / odds


class Search(petir.Strategy):
    """Imagine many deals, play each card out on all of them, and pick the likeliest to win."""

    samples: int = simkit.parameter(300, 1, 100_000, help="deals for each decision", tune=False)
    slow = True

    def choose(self, view: petir.View, rng: simkit.Rng) -> int:
        if petir.count(view.legal) == 1:
            return petir.cards(view.legal)[0]
        spread, totals = uncertainty(view), np.zeros(40)
        state = petir.sample(view, rng)
        for _ in range(self.samples):
            deal = petir.sample(view, rng)
            for card in petir.cards(view.legal):
                state.restore(deal)
                petir.step(state, card)
                petir.roll_out(state, quick_card, rng)
                totals[card] += win_chance(state, view.seat, spread)
        best = -1
        for card in petir.cards(view.legal):
            if best < 0 or totals[card] > totals[best]:
                best = card
        return best
