import numpy as np

import simkit
from simkit import petir
from simkit.strategies.petir.greedy import RIVALS, exposed

CARDS = 40

# By two numbers of cards: the first as a share of the second.
SHARE = np.arange(CARDS + 1)[:, None] / np.maximum(1, np.arange(CARDS + 1))

# By the cards in a hand, the cards that it may hold, and a number of those: the chance that it
# has none of them, if each were dealt by itself.
LACKS = np.ones((petir.TRICKS + 1, CARDS + 1, 9))
LACKS[..., 1:] = np.cumprod((1 - SHARE[: petir.TRICKS + 1, :, None]).repeat(8, axis=2), axis=2)

CHOICES = 3  # roughly how many cards a player who cannot follow picks among


def takeover_chance(view: petir.View, seat: int, led: int, rivals: int, lean: float) -> float:
    """The chance that `seat` plays one of the `rivals`, judging by the cards it may hold.

    `lean` runs from -1, for a player who avoids them whenever possible, through 0, for one who does
    not care, to 1, for one who seeks them.
    """
    possible = view.unseen & ~view.voids[seat]
    size, in_led = petir.count(possible), petir.count(possible & led)
    led_rivals, other_rivals = (
        petir.count(possible & led & rivals),
        petir.count(possible & ~led & rivals),
    )
    lacks = LACKS[petir.TRICKS - view.trick, size]
    void, discarding = lacks[in_led], SHARE[other_rivals, size - in_led]
    careless = (1 - void) * SHARE[led_rivals, in_led] + void * discarding
    if lean > 0:
        keen = 1 - lacks[led_rivals] + void * min(1.0, CHOICES * discarding)
    else:
        keen = lacks[in_led - led_rivals] - void + void * discarding * discarding * discarding
    return float(careless + abs(lean) * (keen - careless))


def strike_chance(view: petir.View, card: int, stake: int, care: float) -> float:
    """The chance that an exposed card is still the nearest when the trick is complete."""
    led = view.led or petir.colour_mask(petir.colour(card))
    rivals = RIVALS[view.disc - 1, petir.number(card) - 1]
    chance, seat, lean = 1.0, view.seat, care * (int(stake > 0) - int(stake < 0))
    for _ in range(1, view.players - view.position):
        seat = seat + 1 if seat + 1 < view.players else 0
        chance *= 1 - takeover_chance(view, seat, led, rivals, lean)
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
