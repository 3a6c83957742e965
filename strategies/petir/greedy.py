import numpy as np

import simkit
from simkit import petir


def _later_numbers(number: int, disc: int) -> list[int]:
    order = petir.strike_order(number, disc)
    return [other for other in range(1, 9) if petir.strike_order(other, disc) > order]


# By disc and number, both from 0: the share of the other numbers that are struck after this one.
NEARNESS = np.array([[len(_later_numbers(n, d)) / 7 for n in range(1, 9)] for d in range(1, 9)])


def _rivals(number: int, disc: int) -> int:
    return sum(petir.number_mask(n) for n in range(1, 9) if n not in _later_numbers(number, disc))


# By disc and number: the cards that take the lightning from this one if they are played after it.
RIVALS = np.array([[_rivals(n, d) for n in range(1, 9)] for d in range(1, 9)])


def exposed(view: petir.View) -> int:
    """The cards that would draw the lightning away from everything on the table."""
    target = view.target
    return view.deck if target < 0 else RIVALS[view.disc - 1, petir.number(target) - 1]


# By disc and number: the chance that a player with any number at all leaves the lightning on it.
# Of eight numbers, those struck later do: 7/8 of its nearness. That is blurred a little.
_SPARED = 0.05 + 0.825 * NEARNESS

# The same for all the players still to come, by their number.
_STRUCK = np.cumprod([np.ones((8, 8)), _SPARED, _SPARED, _SPARED], axis=0)


YES = np.array([0.0, 1.0])
"""A factor in place of an `if`, whose outcome a CPU could not predict."""


def rough_chance(view: petir.View, card: int) -> float:
    """The chance that an exposed card is struck, if later players play any number at all."""
    to_come = (view.players - 1 - view.position) & 3  # the mask spares a bounds check
    return float(_STRUCK[to_come, view.disc - 1, petir.number(card) - 1])


def rough_points(view: petir.View, at_risk: int, card: int) -> float:
    """What a card can expect in this trick, given those that are `exposed`."""
    return float(YES[at_risk >> card & 1] * rough_chance(view, card) * view.stake(card))


class Greedy(petir.Strategy):
    """Play for the best expected points in this trick, with no thought for later ones."""

    def choose(self, view: petir.View, rng: simkit.Rng) -> int:
        at_risk = exposed(view)
        return max(petir.cards(view.legal), key=lambda card: rough_points(view, at_risk, card))
