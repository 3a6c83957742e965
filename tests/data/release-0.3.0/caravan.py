import simkit


class Caravan(simkit.Game):
    """Draw a card, play one, and perhaps send your animals off with goods."""

    seats = (2, 3, 4)
    cards = simkit.cards("caravan.csv")

    deck = simkit.pile(of=cards, seen_by="nobody")
    hand = simkit.pile(of=cards, per_seat=True, seen_by="owner")
    stable = simkit.pile(of=cards, per_seat=True)
    discards = simkit.pile(of=cards)

    play = simkit.question(cards, optional=True, help="Hire an animal, or send a Bandit")
    victim = simkit.question(simkit.SEATS, help="Whom does the Bandit rob?", says="robs {}")
    defend = simkit.question(bool, help="Spend a Guard?")
    load = simkit.question(cards, optional=True, help="Load a card, or stop", says="loads {}")

    def begin_round(self, rng):
        self.deck = self.cards.all()
        rng.shuffle(self.deck)
        for hand in self.hand:
            hand.extend(self.deck.pop() for _ in range(4))

    def take_turn(self, rng):
        me, hand = self.seat, self.hand[self.seat]
        hand.append(self.deck.pop())
        if card := self.play.ask(me, [c for c in hand if c.carries or c.effect == "rob"]):
            hand.remove(card)
            if card.carries:
                self.scores[me] -= card.cost
                self.stable[me].append(card)
            else:
                self.discards.append(card)
                self.rob(self.victim.ask(me, [s for s in range(self.players) if s != me]), rng)
        self.travel(me)
        self.seat = (me + 1) % self.players
        if not self.deck:
            self.end_round()

    def rob(self, victim, rng):
        hand = self.hand[victim]
        if "Guard" in hand and self.defend.ask(victim):
            self.discard(hand, "Guard")
        elif hand:
            card = rng.choice(hand)
            hand.remove(card)
            self.hand[self.seat].append(card)

    def travel(self, me):
        hand, stable = self.hand[me], self.stable[me]
        room, loaded = sum(animal.carries for animal in stable), 0
        while loaded < room and (card := self.load.ask(me, [c for c in hand if c.worth])):
            self.discard(hand, card)
            self.scores[me] += 2 * card.worth
            loaded += 1
        if loaded:
            self.discards.extend(stable)
            stable.clear()

    def discard(self, hand, card):
        hand.remove(card)
        self.discards.append(card)


class Hasty(Caravan.Strategy):
    """Play whatever it can, and load its best goods at once."""

    def play(self, view, options, rng):
        return options[0]

    def victim(self, view, options, rng):
        return max(options, key=lambda seat: len(view.hand[seat]))

    def defend(self, view, options, rng):
        return True

    def load(self, view, options, rng):
        return max((card for card in options if card), key=lambda card: card.worth)


class Choosy(Hasty):
    """Hire only an animal that pays, and do not set off with cheap goods while there is time."""

    def play(self, view, options, rng):
        goods = sorted((card.worth for card in view.hand[view.seat]), reverse=True)
        paying = [c for c in options if c and c.cost < 2 * sum(goods[: c.carries]) or c == "Bandit"]
        return paying[0] if paying else None

    def load(self, view, options, rng):
        best = super().load(view, options, rng)
        has_begun = view.load.answer is not None
        return best if has_begun or best.worth > 1 or len(view.deck) < 12 else None
