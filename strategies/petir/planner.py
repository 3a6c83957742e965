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
ANSWERS = np.array([LEAST, MOST])  # to a stake that is unwanted, and to one that is wanted

# By icon: factors in place of an `if`, whose outcome a CPU could not predict.
IS_OWN, IS_CAT, IS_DOG = np.eye(3, 4)


def card_size(view: petir.View) -> float:
    """The size of a typical card's points, so that weights suit any scoring."""
    total = 0.0
    for index in range(8):
        total += abs(float(view.face_up[index])) + abs(float(view.face_down[index]))
    return total / 16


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
    unit, at_risk, tricks = card_size(view), exposed(view), coming(view, weights)
    best, most = 0, -np.inf
    for card in petir.cards(view.legal):
        value = later(view, weights, tricks, card)
        value += weights.short * unit / petir.count(view.hand & petir.colour_mask(card >> 3))
        if at_risk >> card & 1:
            stake = view.stake(card)
            value += (stake + weights.lead * unit) * strike_chance(view, card, stake, weights.care)
        best, most = card if value > most else best, max(most, value)
    return best


class Trick(NamedTuple):
    """One that is to come. Its stake is `own` times the struck card's points, plus `pile`."""

    disc: int
    weight: float
    own: float
    pile: float


def coming(view: petir.View, weights: Weights) -> list[Trick]:
    """The tricks after this one, if the piles grow evenly."""
    more_cats = view.points(view.deck & ~view.dogs) / petir.TRICKS
    more_dogs = view.points(view.deck & view.dogs) / petir.TRICKS
    icon = view.icon_at(view.trick)
    cats = (icon != petir.CAT) * view.points(view.cat_pile) + more_cats
    dogs = (icon != petir.DOG) * view.points(view.dog_pile) + more_dogs
    tricks, weight = [], 1.0
    for trick in range(view.trick + 1, petir.TRICKS):
        icon, disc = view.icon_at(trick) & 3, view.disc_at(trick) - 1
        own, pile = IS_OWN[icon] * weights.own, IS_CAT[icon] * cats + IS_DOG[icon] * dogs
        tricks.append(Trick(disc, weight, own, pile))
        cats, dogs = (1 - IS_CAT[icon]) * cats + more_cats, (1 - IS_DOG[icon]) * dogs + more_dogs
        weight *= weights.decay
    return tricks


def later(view: petir.View, weights: Weights, tricks: list[Trick], card: int) -> float:
    """What the coming tricks gain if `card` leaves the hand now."""
    index, before = card & 7, view.hand >> (card & 56) & 255  # the hand's byte for its colour
    gain, face = 0.0, float(view.face_up[index])
    for disc, weight, own, pile in tricks:
        stake = own * face + pile
        answer = ANSWERS[int(stake > 0), disc & 7]
        change = weights.cover * (answer[before ^ 1 << index] - answer[before])
        gain += float(weight * stake * (change - weights.shed * DRAW[disc & 7, index]))
    return gain
