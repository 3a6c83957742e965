from typing import NamedTuple

import numpy as np

import simkit
from simkit import petir
from simkit.strategies.petir.counter import strike_chance
from simkit.strategies.petir.greedy import NEARNESS, exposed

# By disc and number: roughly how often a card draws the lightning.
DRAW = NEARNESS * NEARNESS

# By disc and by the numbers held in one colour (8 bits): the least and the most that they can draw.
_HELD = np.array([[held >> n & 1 for n in range(8)] for held in range(256)], bool)
LEAST = np.where(_HELD, DRAW[:, None, :], 1.0).min(axis=2) * _HELD.any(axis=1)
MOST = np.where(_HELD, DRAW[:, None, :], 0.0).max(axis=2)


def card_size(view: petir.View) -> float:
    """The size of a typical card's points, so that weights suit any scoring."""
    return sum(abs(view.face_up[index]) + abs(view.face_down[index]) for index in range(8)) / 16


class Weights(NamedTuple):
    """The defaults are what `simkit tune` found; the docs give the command."""

    care: float = 0.857
    shed: float = 0.159
    cover: float = 0.117
    decay: float = 0.865
    short: float = 0.115
    lead: float = 0.84
    own: float = 0.223


TUNED = Weights()


class Planner(petir.Strategy):
    """Count cards for this trick, and weigh what each card risks under the coming discs."""

    care: float = simkit.parameter(TUNED.care, 0, 1, help="how surely opponents play for the stake")
    shed: float = simkit.parameter(TUNED.shed, -1, 1, help="weight of a card's own later risk")
    cover: float = simkit.parameter(
        TUNED.cover, -1, 1, help="weight of keeping an answer in its colour"
    )
    decay: float = simkit.parameter(TUNED.decay, 0, 1, help="how much less each later trick counts")
    short: float = simkit.parameter(
        TUNED.short, -2, 2, help="bonus for playing from a short colour"
    )
    lead: float = simkit.parameter(TUNED.lead, -2, 2, help="what leading the next trick is worth")
    own: float = simkit.parameter(
        TUNED.own, 0, 5, help="weight of later own-card tricks against piles"
    )

    def choose(self, view: petir.View, rng: simkit.Rng) -> int:
        weights = Weights(
            self.care, self.shed, self.cover, self.decay, self.short, self.lead, self.own
        )
        return best_card(view, weights)


def best_card(view: petir.View, weights: Weights) -> int:
    if petir.count(view.legal) == 1:
        return petir.cards(view.legal)[0]
    unit = card_size(view)
    at_risk = exposed(view)
    piles = view.points(view.cat_pile), view.points(view.dog_pile)
    growth = (
        view.points(view.deck & ~view.dogs) / petir.TRICKS,
        view.points(view.deck & view.dogs) / petir.TRICKS,
    )

    def worth(card: int) -> float:
        value = later(view, weights, card, piles, growth)
        value += weights.short * unit / petir.count(view.hand & petir.colour_mask(card >> 3))
        if at_risk >> card & 1:
            stake = view.stake(card)
            value += (stake + weights.lead * unit) * strike_chance(view, card, stake, weights.care)
        return value

    return max(petir.cards(view.legal), key=worth)


def later(
    view: petir.View,
    weights: Weights,
    card: int,
    piles: tuple[int, int],
    growth: tuple[float, float],
) -> float:
    """What the coming tricks gain if `card` leaves the hand now."""
    index = petir.number(card) - 1
    before = view.hand >> 8 * petir.colour(card) & 255
    after = before ^ 1 << index
    cats, dogs, weight, gain = float(piles[0]), float(piles[1]), 1.0, 0.0
    for trick in range(view.trick, petir.TRICKS):
        icon, disc = view.icon_at(trick), view.disc_at(trick) - 1
        if icon == petir.CAT:
            stake, cats = cats, 0.0
        elif icon == petir.DOG:
            stake, dogs = dogs, 0.0
        else:
            stake = weights.own * view.face_up[index]
        cats, dogs = cats + growth[0], dogs + growth[1]
        if trick > view.trick:
            answer = MOST if stake > 0 else LEAST
            change = weights.cover * (answer[disc, after] - answer[disc, before])
            gain += weight * stake * (change - weights.shed * DRAW[disc, index])
            weight *= weights.decay
    return gain
