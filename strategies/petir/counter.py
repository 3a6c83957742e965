import numpy as np

import simkit
from simkit import petir
from simkit.strategies.petir.greedy import RIVALS, exposed


def takeover_chance(view: petir.View, seat: int, led: int, rivals: int, lean: float) -> float:
    """The chance that `seat` plays one of the `rivals`, judging by the cards it may hold.

    `lean` runs from -1, for a player who avoids them whenever possible, through 0, for one who does
    not care, to 1, for one who seeks them.
    """
    possible = view.unseen & ~view.voids[seat]
    held = (petir.TRICKS - view.trick) / petir.count(possible)
    void = no_rival = no_other = 1.0
    for card in petir.cards(possible & led):
        void *= 1 - held
        if rivals >> card & 1:
            no_rival *= 1 - held
        else:
            no_other *= 1 - held
    following = petir.count(possible & led & rivals) / max(1, petir.count(possible & led))
    discarding = petir.count(possible & ~led & rivals) / max(1, petir.count(possible & ~led))
    careless = (1 - void) * following + void * discarding
    avoiding = no_other - void + void * discarding * discarding * discarding
    seeking = 1 - no_rival + void * min(1.0, 3 * discarding)
    return careless + abs(lean) * ((seeking if lean > 0 else avoiding) - careless)


def strike_chance(view: petir.View, card: int, stake: int, care: float) -> float:
    """The chance that an exposed card is still the nearest when the trick is complete."""
    led = view.led or petir.colour_mask(petir.colour(card))
    rivals = RIVALS[view.disc - 1, petir.number(card) - 1]
    chance = 1.0
    for steps in range(1, view.players - view.position):
        seat = (view.seat + steps) % view.players
        chance *= 1 - takeover_chance(view, seat, led, rivals, care * np.sign(stake))
    return chance


class Counter(petir.Strategy):
    """Track unseen cards and voids to estimate each card's chance of being struck."""

    care: float = simkit.parameter(0.8, 0, 1, help="how surely opponents play for the stake")

    def choose(self, view: petir.View, rng: simkit.Rng) -> int:
        if petir.count(view.legal) == 1:
            return petir.cards(view.legal)[0]
        at_risk = exposed(view)

        def worth(card: int) -> float:
            stake = view.stake(card) if at_risk >> card & 1 else 0
            return stake * strike_chance(view, card, stake, self.care) if stake else 0.0

        return max(petir.cards(view.legal), key=worth)
