import simkit
from simkit import ratuki
from simkit.strategies.ratuki.blocker import can_follow_up
from simkit.strategies.ratuki.greedy import haul

JITTER = 0.1  # breaks ties, or all planners would reach for one stack
KEEP_WILD = 5.0  # more than a whole hand of one card makes up for, so a wild goes last


class Planner(ratuki.Strategy):
    """Weigh taking, shedding, holding back and blocking against each other."""

    take: float = simkit.parameter(2.122, 0, 3, help="worth of each card taken")
    shed: float = simkit.parameter(5.97, -5, 10, help="worth of getting rid of a card")
    hold_five: float = simkit.parameter(8.42, -10, 10, help="cost of spending a 5")
    hold_wild: float = simkit.parameter(-2.75, -10, 10, help="cost of spending a wild")
    gift: float = simkit.parameter(
        0.244, -2, 2, help="cost, per card, of a 4 that it cannot follow"
    )
    setup: float = simkit.parameter(
        -1.788, -2, 2, help="worth, per card, of a 4 that it can follow"
    )
    spoil: float = simkit.parameter(-0.331, -2, 2, help="worth, per card, of covering a 4 with a 3")
    crowd: float = simkit.parameter(-0.2, -5, 5, help="cost of a top that has lain there a while")
    keep_five: float = simkit.parameter(1.903, -3, 3, help="reluctance to discard a 5")
    patience_ms: int = simkit.parameter(3725, 0, 5000, help="how long it lets the table idle")

    tops = simkit.memory([0] * 5)  # the table at the last look

    def choose(self, view: ratuki.View, rng: simkit.Rng) -> int:
        rated = ((m, self.worth(view, m) + JITTER * rng.random()) for m in ratuki.moves(view.plays))
        best, most = max(rated, key=lambda pair: pair[1], default=(ratuki.WAIT, 0.0))
        for stack in range(view.players):
            self.tops[stack] = view.tops[stack]
        if view.plays and (most > 0 or view.idle_ms >= self.patience_ms):
            return best
        return self.spare(view, rng)

    def worth(self, view: ratuki.View, move: int) -> float:
        card, value, stack = ratuki.card_of(move), ratuki.value_of(move), ratuki.stack_of(move)
        height = view.heights[stack] + 1
        worth = self.shed + self.take * haul(view, move)
        if card == 5 or card == ratuki.WILD:
            worth -= self.hold_five if card == 5 else self.hold_wild
        if value == 4:
            worth += height * (self.setup if can_follow_up(view, move) else -self.gift)
        if value == 3 and view.tops[stack] == 4:
            worth += height * self.spoil
        if view.tops[stack] == self.tops[stack]:  # others may be reaching for it already
            worth -= self.crowd
        return worth

    def spare(self, view: ratuki.View, rng: simkit.Rng) -> int:
        """The discard that it will miss least, or `WAIT` if it may not discard."""

        def loss(move: int) -> float:
            card = ratuki.card_of(move)
            dear = self.keep_five if card == 5 else KEEP_WILD if card == ratuki.WILD else 0.0
            return rng.random() / 2 - view.holds(card) + dear  # chance only breaks ties

        return min(ratuki.moves(view.discards), key=loss, default=ratuki.WAIT)
