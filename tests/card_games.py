"""Small games with cards and questions, for the tests."""

import enum

import simkit

ROWS = [
    {"name": "Coin", "count": 30, "coins": 1},
    {"name": "Gem", "count": 12, "cost": 3, "coins": 2, "weight": 0.5},
    {"name": "Field", "count": 4, "cost": 4, "points": 3},
    {"name": "Runner", "count": 5, "cost": 2, "effect": "draw", "is_action": True},
    {"name": "Raider", "count": 5, "cost": 3, "effect": "raid", "is_action": True},
    {"name": "Echo", "count": 5, "cost": 3, "effect": "twice", "is_action": True},
]
CSV = """name,count,cost,coins,points,weight,effect,is action
Coin,30,,1,,,,
Gem,12,3,2,,0.5,,
Field,4,4,,3,,,
Runner,5,2,,,,draw,yes
Raider,5,3,,,,raid,yes
Echo,5,3,,,,twice,yes
"""


class Village(simkit.Game):
    """A deck-builder that asks from helpers, loops, recursion and a generator."""

    seats = (2, 3)
    cards = simkit.cards(ROWS)
    supply = simkit.field(per=cards)
    deck = simkit.pile(of=cards, per_seat=True, seen_by="nobody")
    hand = simkit.pile(of=cards, per_seat=True, seen_by="owner")
    used = simkit.pile(of=cards, per_seat=True)
    last = simkit.field(of=cards)
    load = simkit.field(of=float, per_seat=True)

    play = simkit.question(cards, optional=True, help="Play an action")
    drop = simkit.question(cards)
    buy = simkit.question(cards, optional=True, help="Buy a card")
    object = simkit.question(bool)

    def begin_round(self, rng):
        for card in self.cards:
            self.supply[card] = card.count
        for seat in range(self.players):
            self.used[seat].extend([self.cards["Coin"]] * 6 + [self.cards["Echo"], "Raider"])
            self.draw(seat, 4, rng)

    def take_turn(self, rng):
        me, hand = self.seat, self.hand[self.seat]
        self.act(1, rng)
        coins = sum(card.coins for card in hand)
        wares = [card for card in self.cards if self.supply[card] and card.cost <= coins]
        if card := self.buy.ask(me, wares):
            self.supply[card] -= 1
            self.used[me].append(card)
            self.scores[me] += card.points
            self.load[me] += card.weight
            self.last = card
        self.used[me] += hand
        hand.clear()
        self.draw(me, 4, rng)
        self.seat = (me + 1) % self.players
        if not self.supply["Field"] or list(self.supply).count(0) > 2:
            self.end_round()

    def act(self, times, rng):
        me, hand = self.seat, self.hand[self.seat]
        if card := self.play.ask(me, [card for card in hand if card.is_action]):
            hand.remove(card)
            self.used[me].append(card)
            for _ in range(times):
                if card.effect == "twice":
                    self.act(2, rng)
                elif card == "Runner":
                    self.draw(me, 2, rng)
                elif not any(self.object.ask(s) for s in range(self.players) if s != me):
                    victim = (me + 1) % self.players
                    if lost := self.drop.ask(victim, self.hand[victim]):
                        self.hand[victim].remove(lost)
                        self.used[victim].append(lost)

    def draw(self, seat, count, rng):
        for _ in range(count):
            if not self.deck[seat]:
                self.deck[seat], self.used[seat] = self.used[seat], []
                rng.shuffle(self.deck[seat])
            if self.deck[seat]:
                self.hand[seat].append(self.deck[seat].pop())


class Spender(Village.Strategy):
    most: int = simkit.parameter(9, 0, 9)

    def buy(self, view, options, rng):
        wanted = (card for card in options if card and 0 < card.cost <= self.most)
        return max(wanted, key=lambda card: card.cost, default=None)

    def play(self, view, options, rng):
        return options[0]

    def drop(self, view, options, rng):
        return min(options, key=lambda card: card.coins)

    def object(self, view, options, rng):
        return view.play.answer is None and view.last == "Field"


class Throw(enum.Enum):
    ROCK, PAPER, SHEARS = range(3)


class Guessing(simkit.Game):
    """Seat 0 comes by a secret of three values, and seat 1 wins if it names it."""

    seats = 2
    cards = simkit.cards([{"name": name, "value": n} for n, name in enumerate("ABC")])
    deck = simkit.pile(of=cards, seen_by="nobody")
    guess = simkit.question(range(3))
    hide = simkit.question(range(3), secret=True)
    pick = simkit.question(cards)
    throw = simkit.question(Throw)

    def begin_round(self, rng):
        self.deck = self.cards.all()
        rng.shuffle(self.deck)

    def take_turn(self, rng):
        secret = self.secret(rng)
        value = secret.value if isinstance(secret, (simkit.Card, Throw)) else secret
        self.scores[int(self.guess.ask(1) == value)] += 1
        self.end_round()
