"""A game whose broken cards are known, for `simkit impact`."""

import simkit

COLUMNS = "name", "cost", "points", "upkeep"
FAIR = [("Hut", 1, 1, 0), ("Mill", 2, 2, 0), ("Inn", 3, 3, 0), ("Hall", 4, 4, 0), ("Keep", 5, 5, 0)]
FAIR += [("Barn", 2, 2, 0), ("Forge", 4, 4, 0), ("Tower", 6, 6, 0)]
PLANTED = [("Bargain", 2, 6, 0), ("Ruin", 6, 2, 0), ("Lure", 3, 4, 4), ("Trophy", 2, 0, 0)]


def bazaar(rows):
    """From rows, or from a file."""
    table = [dict(zip(COLUMNS, r, strict=True)) for r in rows] if type(rows) is list else rows

    class Bazaar(simkit.Game):
        """Roll for coins, and buy one card from a stall. A clear leader may add a Trophy."""

        seats = (2, 3)
        cards = simkit.cards(table)
        stall = simkit.pile(of=cards)
        turns = simkit.field()
        buy = simkit.question(cards, optional=True)

        def take_turn(self, rng):
            me, coins = self.seat, 1 + rng.below(6)
            self.stall = [card for card in self.cards if card.points and rng.below(2)]
            if card := self.buy.ask(me, [card for card in self.stall if card.cost <= coins]):
                self.scores[me] += card.points - card.upkeep
            lead = self.scores[me] - max(self.scores[(me + 1) % self.players], 0)
            self.buy.ask(me, [c for c in self.cards if not c.points and 3 * c.cost <= lead])
            self.seat, self.turns = (me + 1) % self.players, self.turns + 1
            if self.turns == 5 * self.players:
                self.end_round()

    class Shopper(Bazaar.Strategy):
        """Buy the most points, with no thought for upkeep, but never pay double for them."""

        def buy(self, view, options, rng):
            wanted = [c for c in options if c and (not c.points or c.cost < 2 * c.points)]
            rng.shuffle(wanted)
            return max(wanted, key=lambda card: card.points, default=None)

    return Bazaar, Shopper


def equal(count):
    return bazaar([(f"Card {number}", 2, 3, 0) for number in range(count)])


Bazaar, Shopper = bazaar(FAIR + PLANTED)
