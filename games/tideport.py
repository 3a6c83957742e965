import simkit
from simkit import Card, Rng

ALWAYS_SOLD = ("Shell", "Pearl", "Ingot", "Hut", "Farm", "Isle", "Wreck")


class Tideport(simkit.Game):
    """Build a deck: play actions, buy cards with your money, and draw a new hand.

    The game ends when the Isles or three other stacks are sold out. The most points win.
    """

    seats = (2, 3, 4)
    cards = simkit.cards("tideport.csv")
    stalls: int = simkit.rule(10, 1, 17, help="kinds in the random market, beside money and land")
    hand_size: int = simkit.rule(5, 3, 8, help="cards drawn after each turn")

    market = simkit.pile(of=cards)
    supply = simkit.field(per=cards)
    trash = simkit.pile(of=cards)
    deck = simkit.pile(of=cards, per_seat=True, seen_by="nobody")
    hand = simkit.pile(of=cards, per_seat=True, seen_by="owner")
    discards = simkit.pile(of=cards, per_seat=True)
    played = simkit.pile(of=cards)
    owned = simkit.field(per=cards, per_seat=True)
    actions = simkit.field()
    buys = simkit.field()
    coins = simkit.field()

    act = simkit.question(cards, optional=True, help="Play an action", says="plays {}")
    buy = simkit.question(cards, optional=True, help="Buy a card", says="buys {}")
    gain = simkit.question(cards, help="Gain a card", says="gains {}")
    scrap = simkit.question(cards, optional=True, help="Trash a card, or stop", says="trashes {}")
    refit = simkit.question(cards, help="Trash a card, to gain a dearer one", says="trashes {}")
    bail = simkit.question(cards, optional=True, help="Discard a card, or stop", says="discards {}")
    lose = simkit.question(
        cards, help="You are raided: discard a card", says="loses {} to the raid"
    )
    block = simkit.question(
        cards,
        optional=True,
        help="You are attacked: show a card to be spared",
        says="shows {} against the attack",
    )

    def begin_round(self, rng: Rng) -> None:
        extras = [card for card in self.cards if card not in ALWAYS_SOLD]
        rng.shuffle(extras)
        self.market = [card for card in self.cards if card in ALWAYS_SOLD] + extras[: self.stalls]
        for card in self.market:
            is_scarce = card.type in ("land", "junk")
            self.supply[card] = card.count * self.players // 2 if is_scarce else card.count
        for seat in range(self.players):
            for name, copies in ("Shell", 7), ("Hut", 3):
                self.discards[seat].extend([self.cards[name]] * copies)
                self.owned[seat][name] = copies
            self.draw(seat, self.hand_size, rng)

    def take_turn(self, rng: Rng) -> None:
        me, hand = self.seat, self.hand[self.seat]
        self.actions, self.buys, self.coins = 1, 1, 0
        while self.actions and (card := self.take_action()):
            self.actions -= 1
            self.perform(card, rng)
        for card in [card for card in hand if card.type == "money"]:
            self.lay_down(card)
            self.coins += card.coins
        while self.buys and (card := self.buy.ask(me, self.on_sale(self.coins))):
            self.buys, self.coins = self.buys - 1, self.coins - card.cost
            self.give(me, card)
        for pile in self.played, hand:
            self.discards[me].extend(pile)
            pile.clear()
        self.draw(me, self.hand_size, rng)
        self.seat = (me + 1) % self.players
        if not self.supply["Isle"] or self.sold_out() >= 3:
            for seat in range(self.players):
                self.scores[seat] += self.points(seat)
            self.end_round()

    def take_action(self) -> Card | None:
        actions = [card for card in self.hand[self.seat] if card.type == "action"]
        if card := self.act.ask(self.seat, actions):
            self.lay_down(card)
        return card

    def perform(self, card: Card, rng: Rng) -> None:
        me = self.seat
        self.actions += card.actions
        self.buys += card.buys
        self.coins += card.coins
        self.draw(me, card.draw, rng)
        match card.effect:
            case "raid" | "wreck":
                self.attack(card)
            case "scrap":
                for _ in range(card.amount):
                    if not (unwanted := self.scrap.ask(me, self.hand[me])):
                        break
                    self.throw_away(unwanted)
            case "build":
                self.give(me, self.gain.ask(me, self.on_sale(card.amount)))
            case "refit":
                if old := self.refit.ask(me, self.hand[me]):
                    self.throw_away(old)
                    self.give(me, self.gain.ask(me, self.on_sale(old.cost + card.amount)))
            case "assay":
                self.assay(card.amount)
            case "repeat":
                if other := self.take_action():
                    for _ in range(card.amount):
                        self.perform(other, rng)
            case "bail":
                count = 0
                while unwanted := self.bail.ask(me, self.hand[me]):
                    self.discard(me, unwanted)
                    count += 1
                self.draw(me, count, rng)
            case "scout":
                if self.refill(me, rng):
                    self.deck[me].show(self.deck[me][-1:], to=me)
                    if self.bail.ask(me, self.deck[me][-1:]):
                        self.discards[me].append(self.deck[me].pop())

    def attack(self, card: Card) -> None:
        for step in range(1, self.players):
            victim = (self.seat + step) % self.players
            hand = self.hand[victim]
            if wall := self.block.ask(victim, [each for each in hand if each.effect == "block"]):
                hand.show([wall])
            elif card.effect == "wreck":
                self.give(victim, self.cards["Wreck"] if self.supply["Wreck"] else None)
            else:
                while len(hand) > card.amount:
                    self.discard(victim, self.lose.ask(victim, hand))

    def assay(self, extra: int) -> None:
        me, hand = self.seat, self.hand[self.seat]
        if old := self.scrap.ask(me, [card for card in hand if card.type == "money"]):
            self.throw_away(old)
            money = [card for card in self.on_sale(old.cost + extra) if card.type == "money"]
            if new := self.gain.ask(me, money):
                self.give(me, new)
                hand.append(self.discards[me].pop())

    def on_sale(self, coins: int) -> list[Card]:
        return [card for card in self.market if card.cost <= coins and self.supply[card]]

    def give(self, seat: int, card: Card | None) -> None:
        if card:
            self.supply[card] -= 1
            self.owned[seat][card] += 1
            self.discards[seat].append(card)

    def lay_down(self, card: Card) -> None:
        self.hand[self.seat].remove(card)
        self.played.append(card)

    def discard(self, seat: int, card: Card) -> None:
        self.hand[seat].remove(card)
        self.discards[seat].append(card)

    def throw_away(self, card: Card) -> None:
        self.hand[self.seat].remove(card)
        self.owned[self.seat][card] -= 1
        self.trash.append(card)

    def refill(self, seat: int, rng: Rng) -> bool:
        """Whether there is a card to draw, if need be after a shuffle."""
        if not self.deck[seat]:
            self.deck[seat], self.discards[seat] = self.discards[seat], self.deck[seat]
            rng.shuffle(self.deck[seat])
        return bool(self.deck[seat])

    def draw(self, seat: int, count: int, rng: Rng) -> None:
        for _ in range(count):
            if self.refill(seat, rng):
                self.hand[seat].append(self.deck[seat].pop())

    def sold_out(self) -> int:
        return sum(not self.supply[card] for card in self.market)

    def points(self, seat: int) -> int:
        owned, total = self.owned[seat], 0
        for card in self.cards:
            bonus = sum(owned) // max(card.amount, 1) if card.effect == "hoard" else 0
            total += owned[card] * (card.points + bonus)
        return total


Options = list[Card | None]


def use_in_hand(card: Card) -> int:
    """Roughly, in coins."""
    return int(card.coins + card.draw + (card.type == "action"))


class Money(Tideport.Strategy):
    """Buy the best money, an Isle whenever it can, and lesser land towards the end."""

    farms_from: int = simkit.parameter(4, 0, 16, help="the Isles left at which it buys Farms")
    huts_from: int = simkit.parameter(2, 0, 16, help="the same for Huts")

    def buy(self, view: Tideport, options: Options, rng: Rng) -> Card | None:
        wanted = [card for card in options if card and self.liking(view, card) > 0]
        return max(wanted, key=lambda card: self.liking(view, card), default=None)

    def gain(self, view: Tideport, options: list[Card], rng: Rng) -> Card:
        return max(options, key=lambda card: self.liking(view, card))

    def liking(self, view: Tideport, card: Card) -> float:
        isles = view.supply["Isle"]
        if card == "Isle" or (card == "Farm" and isles <= self.farms_from):
            return float(card.cost + 2)
        if card == "Hut" and isles <= self.huts_from:
            return card.cost + 1.5
        return card.cost if card.type == "money" else min(card.points, 0)

    def act(self, view: Tideport, options: Options, rng: Rng) -> Card | None:
        cards = [card for card in options if card]
        return max(cards, key=lambda card: (card.actions, card.cost))

    def scrap(self, view: Tideport, options: Options, rng: Rng) -> Card | None:
        return next((card for card in options if card and card.type == "junk"), None)

    def refit(self, view: Tideport, options: list[Card], rng: Rng) -> Card:
        return min(options, key=lambda card: card.cost + card.points)

    def bail(self, view: Tideport, options: Options, rng: Rng) -> Card | None:
        return next((card for card in options if card and not use_in_hand(card)), None)

    def lose(self, view: Tideport, options: list[Card], rng: Rng) -> Card:
        return min(options, key=use_in_hand)

    def block(self, view: Tideport, options: Options, rng: Rng) -> Card | None:
        return options[0]


class Trader(Money):
    """As `money`, with a few cards that draw or attack."""

    cards_each: int = simkit.parameter(11, 5, 40, help="in its deck, for each such action")

    def liking(self, view: Tideport, card: Card) -> float:
        if card.actions and card.draw >= 2:
            return card.cost - 0.5
        if card.draw >= 3 or card.effect in ("raid", "wreck"):
            owned = view.owned[view.seat]
            actions = sum(owned[c] for c in view.market if c.type == "action" and not c.actions)
            if actions < max(sum(owned) // self.cards_each, 1):
                return card.cost + (1.5 if card.effect == "wreck" else 0.5)
        return super().liking(view, card)
