"""Two-player Dominion with only treasures, victory cards and Smithy, written in both ways."""

from typing import Any

import simkit

COLUMNS = "name", "count", "cost", "coins", "points", "draw"
ROWS = [
    ("Copper", 46, 0, 1, 0, 0),
    ("Silver", 40, 3, 2, 0, 0),
    ("Gold", 30, 6, 3, 0, 0),
    ("Estate", 8, 2, 0, 1, 0),
    ("Duchy", 8, 5, 0, 3, 0),
    ("Province", 8, 8, 0, 6, 0),
    ("Smithy", 10, 4, 0, 0, 3),
]
NAMES, COUNT, COST, COINS, POINTS, DRAW = zip(*ROWS, strict=True)
COPPER, SILVER, GOLD, ESTATE, DUCHY, PROVINCE, SMITHY, PASS = range(8)


def table(kinds: int) -> Any:
    """With more kinds, that are for sale but that no bot wants."""
    more = [(f"Trinket {n}", 10, 1 + n % 9, 0, 0, 0) for n in range(kinds - len(ROWS))]
    return simkit.cards([dict(zip(COLUMNS, row, strict=True)) for row in ROWS + more])


class _Shared(simkit.Game):
    seats = 2
    deck: Any
    hand: Any
    used: Any
    supply: Any

    def draw(self, seat: int, count: int, rng: simkit.Rng) -> None:
        for _ in range(count):
            if not self.deck[seat]:
                self.deck[seat].extend(self.used[seat])
                self.used[seat].clear()
                rng.shuffle(self.deck[seat])
            if self.deck[seat]:
                self.hand[seat].append(self.deck[seat].pop())

    def clean_up(self, rng: simkit.Rng) -> None:
        self.used[self.seat].extend(self.hand[self.seat])
        self.hand[self.seat].clear()
        self.draw(self.seat, 5, rng)
        self.seat = 1 - self.seat
        if not self.supply[PROVINCE] or sum(not left for left in self.supply) >= 3:
            self.end_round()

    @simkit.outcome
    def has_won(self, seat: int) -> float:
        """Of equal scores, the one with fewer turns wins."""
        lead = self.scores[seat] - self.scores[1 - seat]
        return float(lead > 0) if lead else float(seat) if self.seat else 0.5


class Asking(_Shared):
    cards = table(len(ROWS))
    supply = simkit.field(per=cards)
    deck = simkit.pile(of=cards, per_seat=True, seen_by="nobody")
    hand = simkit.pile(of=cards, per_seat=True, seen_by="owner")
    used = simkit.pile(of=cards, per_seat=True)
    act = simkit.question(cards, optional=True)
    buy = simkit.question(cards, optional=True)

    def begin_round(self, rng: simkit.Rng) -> None:
        for card in self.cards:
            self.supply[card] = card.count
        for seat in range(2):
            self.used[seat].extend([self.cards["Copper"]] * 7 + [self.cards["Estate"]] * 3)
            self.scores[seat] += 3
            self.draw(seat, 5, rng)

    def take_turn(self, rng: simkit.Rng) -> None:
        me, hand = self.seat, self.hand[self.seat]
        if card := self.act.ask(me, [card for card in hand if card.draw]):
            self.draw(me, card.draw, rng)
        coins = sum(card.coins for card in hand)
        if card := self.buy.ask(me, [c for c in self.cards if c.cost <= coins and self.supply[c]]):
            self.supply[card] -= 1
            self.used[me].append(card)
            self.scores[me] += card.points
        self.clean_up(rng)


class Money(Asking.Strategy):
    smithy: bool = False

    def act(self, view: Asking, options: list[Any], rng: simkit.Rng) -> Any:
        return options[0]

    def buy(self, view: Asking, options: list[Any], rng: simkit.Rng) -> Any:
        if "Province" in options:
            return "Province"
        if "Gold" in options:
            return "Gold"
        if self.smithy and sum(card.coins for card in view.hand[view.seat]) == 4:
            if "Smithy" in options:
                return "Smithy"
        return "Silver" if "Silver" in options else None


class Moving(_Shared):
    """With numbers for cards, and a turn as a state machine."""

    moves = (*NAMES, "pass")
    supply = simkit.field(len(ROWS))
    deck = simkit.pile(160, per_seat=True, seen_by="nobody")
    hand = simkit.pile(8, per_seat=True, seen_by="owner")
    used = simkit.pile(160, per_seat=True)
    is_buying = simkit.field()

    def begin_round(self, rng: simkit.Rng) -> None:
        self.supply = COUNT
        for seat in range(2):
            self.used[seat].extend([COPPER] * 7 + [ESTATE] * 3)
            self.scores[seat] += 3
            self.draw(seat, 5, rng)
        self.is_buying = 1

    def coins(self) -> int:
        return sum(COINS[card] for card in self.hand[self.seat])

    def legal_moves(self) -> list[int]:
        if not self.is_buying:
            return [SMITHY, PASS]
        coins = self.coins()
        return [card for card in range(PASS) if COST[card] <= coins and self.supply[card]] + [PASS]

    def play(self, move: int, rng: simkit.Rng) -> None:
        if not self.is_buying:
            self.draw(self.seat, 0 if move == PASS else DRAW[move], rng)
            self.is_buying = 1
            return
        if move != PASS:
            self.supply[move] -= 1
            self.used[self.seat].append(move)
            self.scores[self.seat] += POINTS[move]
        self.clean_up(rng)
        self.is_buying = int(SMITHY not in self.hand[self.seat])


class MovingMoney(Moving.Strategy):
    smithy: bool = False

    def choose(self, view: Moving, rng: simkit.Rng) -> int:
        options = view.legal_moves()
        if not view.is_buying:
            return SMITHY
        if PROVINCE in options:
            return PROVINCE
        if GOLD in options:
            return GOLD
        if self.smithy and view.coins() == 4 and SMITHY in options:
            return SMITHY
        return SILVER if SILVER in options else PASS
