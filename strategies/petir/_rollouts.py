"""What `search` and `ismcts` share: a quick policy for rollouts, and what to play for.

All of it is plain arithmetic, because `exp` and `log` may round differently from CPU to CPU.
A mask on an index, such as `& 3`, changes nothing but lets the compiler drop the bounds check.
"""

import math

import numpy as np

import simkit
from simkit import petir
from simkit.strategies.petir.greedy import NEARNESS, YES, exposed
from simkit.strategies.petir.planner import DRAW, IS_OWN, card_size

# These stand in for the planner's weights. Like all numbers here, they are part of how the
# searchers play, so other values need a new version of both.
_SHED_WEIGHT, _SHORT_WEIGHT = 0.17, 1.4
_LEAST_RISK, _RISK_BY_NEARNESS, _FADES = 0.48, 0.77, (1, 0.88, 0.77)

# A total's spread comes from about so many cards a round, face down and face up.
_CARDS_DOWN, _CARDS_UP = 5, 1.5
_THIS_ROUND, _LATER_ROUND = 0.03, 0.5  # their weights in its variance
_LEAD = 3.5  # spreads, at which a lead is worth odds of about 14 to 1

# By players still to come, disc and number: how much the stake counts for an exposed card.
RISK = np.array(
    [np.ones((8, 8)), *((_LEAST_RISK + _RISK_BY_NEARNESS * NEARNESS) * f for f in _FADES)]
)

SHORT = petir.TRICKS
_OWN_WEIGHT = 0.5  # of a stake that is the struck card itself, taken to be the disc's number
_STEPS = 1024  # in a point: a value is rounded to these, and shares one integer with its card


def make_plan(view: petir.View) -> np.ndarray:
    """The planner's outlook on the round, worked out once for all rollouts.

    By trick and number: the gain in later tricks from playing such a card then. Row `SHORT` is the
    bonus by the length of the card's colour, and starts with the size of a typical card.
    """
    plan = np.zeros((petir.TRICKS + 1, 8))
    cats, dogs = float(view.points(view.cat_pile)), float(view.points(view.dog_pile))
    for trick in range(view.trick, petir.TRICKS):
        icon, disc = view.icon_at(trick), view.disc_at(trick) - 1
        own = _OWN_WEIGHT * view.face_up[disc]
        stake = cats if icon == petir.CAT else dogs if icon == petir.DOG else own
        for earlier in range(view.trick, trick):
            for index in range(8):
                plan[earlier, index] -= _SHED_WEIGHT * stake * DRAW[disc, index]
        cats = (0 if icon == petir.CAT else cats) + view.points(
            view.deck & ~view.dogs
        ) / petir.TRICKS
        dogs = (0 if icon == petir.DOG else dogs) + view.points(
            view.deck & view.dogs
        ) / petir.TRICKS
    for index in range(8):
        plan[SHORT, index] = card_size(view) / (index + 1)
    return plan


def quick_card(view: petir.View, rng: simkit.Rng, plan: np.ndarray) -> int:
    """The rollout policy: a planner that looks things up. The lead is worth about a card."""
    at_risk, own = exposed(view), IS_OWN[view.icon & 3]
    pile, now, short = float(view.points(view.pile(view.icon))), plan[view.trick], plan[SHORT]
    to_come, disc = (view.players - 1 - view.position) & 3, (view.disc - 1) & 7
    best = -(1 << 62)
    for card in petir.cards(view.legal):
        index, length = card & 7, petir.count(view.hand & petir.colour_mask(petir.colour(card)))
        stake = own * view.face_up[index] + pile + short[0]
        value = YES[at_risk >> card & 1] * RISK[to_come, disc, index] * stake
        value += now[index] + _SHORT_WEIGHT * short[(length - 1) & 7]
        best = max(best, int(value * _STEPS) << 6 | card)  # no branch for the CPU to mispredict
    return best & 63


def uncertainty(view: petir.View) -> float:
    """Roughly how far a total may yet move after this round, plus a little for this round."""
    typical = 0.0
    for index in range(8):
        typical += (
            _CARDS_DOWN * abs(view.face_down[index]) + _CARDS_UP * abs(view.face_up[index])
        ) / 8
    return max(typical, 1.0) * math.sqrt(
        _THIS_ROUND + _LATER_ROUND * (view.rounds - 1 - view.round)
    )


def win_chance(state: petir.State, seat: int, spread: float) -> float:
    """An estimate of the seat's chance to win the game, from the totals after a round."""
    odds = 0.0
    for other in range(state.players):
        gap = (state.scores[other] - state.scores[seat]) / (_LEAD * spread)
        root = gap + math.sqrt(1 + gap * gap)
        odds += root * root * root  # rises much as exp(3 * gap) does
    return 1 / odds
