"""What `search` and `ismcts` share: a quick policy for rollouts, and what to play for.

All of it is plain arithmetic, because `exp` and `log` may round differently from CPU to CPU.
"""

import math

import numpy as np

import simkit
from simkit import petir
from simkit.strategies.petir.greedy import NEARNESS, exposed
from simkit.strategies.petir.planner import DRAW, card_size

# By players still to come, disc and number: how much the stake counts for an exposed card.
RISK = np.array([np.ones((8, 8)), *((0.48 + 0.77 * NEARNESS) * fade for fade in (1, 0.88, 0.77))])

SHORT = petir.TRICKS


def make_plan(view: petir.View) -> np.ndarray:
    """The planner's outlook on the round, worked out once for all rollouts.

    By trick and number: the gain in later tricks from playing such a card then. Row `SHORT` is the
    bonus by the length of the card's colour, and starts with the size of a typical card.
    """
    plan = np.zeros((petir.TRICKS + 1, 8))
    cats, dogs = float(view.points(view.cat_pile)), float(view.points(view.dog_pile))
    for trick in range(view.trick, petir.TRICKS):
        icon, disc = view.icon_at(trick), view.disc_at(trick) - 1
        stake = cats if icon == petir.CAT else dogs if icon == petir.DOG else view.face_up[disc] / 2
        for earlier in range(view.trick, trick):
            for index in range(8):
                plan[earlier, index] -= 0.17 * stake * DRAW[disc, index]
        cats = (0 if icon == petir.CAT else cats) + view.points(view.deck & ~view.dogs) / 10
        dogs = (0 if icon == petir.DOG else dogs) + view.points(view.deck & view.dogs) / 10
    for index in range(8):
        plan[SHORT, index] = card_size(view) / (index + 1)
    return plan


def quick_card(view: petir.View, rng: simkit.Rng, plan: np.ndarray) -> int:
    """The rollout policy: a planner that looks things up. The lead is worth about a card."""
    at_risk, own = exposed(view), view.icon == petir.OWN
    pile = 0 if own else view.points(view.pile(view.icon))
    to_come, disc = (view.players - 1 - view.position) & 3, (view.disc - 1) & 7
    best = -(1 << 62)
    for card in petir.cards(view.legal):
        index, length = card & 7, petir.count(view.hand & petir.colour_mask(petir.colour(card)))
        stake = (view.face_up[index] if own else pile) + plan[SHORT, 0]
        value = (at_risk >> card & 1) * RISK[to_come, disc, index] * stake
        value += plan[view.trick, index] + 1.4 * plan[SHORT, (length - 1) & 7]
        best = max(best, int(value * 1024) << 6 | card)  # no branch for the CPU to mispredict
    return best & 63


def uncertainty(view: petir.View) -> float:
    """Roughly how far a total may yet move after this round, plus a little for this round."""
    typical = 0.0
    for index in range(8):
        typical += (5 * abs(view.face_down[index]) + 1.5 * abs(view.face_up[index])) / 8
    return max(typical, 1.0) * math.sqrt(0.03 + 0.5 * (view.rounds - 1 - view.round))


def win_chance(state: petir.State, seat: int, spread: float) -> float:
    """An estimate of the seat's chance to win the game, from the totals after a round."""
    odds = 0.0
    for other in range(state.players):
        gap = (state.scores[other] - state.scores[seat]) / (3.5 * spread)
        root = gap + math.sqrt(1 + gap * gap)
        odds += root * root * root
    return 1 / odds
