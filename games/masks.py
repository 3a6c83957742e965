import simkit
from simkit import Card, Rng


class Masks(simkit.Game):
    """Hold one secret card. In your turn draw another, and play one of the two on somebody.

    The last player in, or the highest card once the deck is empty, wins the round.
    """

    seats = (4, 2, 3)
    cards = simkit.cards("masks.csv")
    goal: int = simkit.rule(3, 1, 13, help="the rounds that win the game")

    deck = simkit.pile(of=cards, seen_by="nobody")
    aside = simkit.pile(of=cards, seen_by="nobody")
    hand = simkit.pile(of=cards, per_seat=True, seen_by="owner")
    shown = simkit.pile(of=cards)
    is_safe = simkit.field(of=bool, per_seat=True)

    play = simkit.question(cards, help="Play a card", says="plays {}")
    target = simkit.question(simkit.SEATS, help="Pick a player", says="aims it at {}")
    guess = simkit.question(cards, help="Guess their card", says="guesses that they hold {}")

    def begin_round(self, rng: Rng) -> None:
        self.deck = self.cards.all()
        rng.shuffle(self.deck)
        self.aside, self.shown = [self.deck.pop()], []
        for seat in range(self.players):
            self.hand[seat], self.is_safe[seat] = [self.deck.pop()], False

    def take_turn(self, rng: Rng) -> None:
        me, hand = self.seat, self.hand[self.seat]
        self.is_safe[me] = False
        self.draw(me)
        is_shy = "Dowager" in hand and ("Herald" in hand or "Juggler" in hand)
        card = self.play.ask(me, [c for c in hand if c == "Dowager" or not is_shy])
        self.discard(me, card)
        if card.effect == "shield":
            self.is_safe[me] = True
        elif card.effect in ("guess", "peek", "duel", "redraw", "swap"):
            seats = [s for s in self.players_in() if s != me or card.effect == "redraw"]
            other = self.target.ask(me, [seat for seat in seats if not self.is_safe[seat]])
            if other is not None:
                self.perform(card, me, other)
        if len(self.players_in()) == 1 or not self.deck:
            self.show_down()
        else:
            self.seat = min(self.players_in(), key=lambda seat: (seat - me - 1) % self.players)

    def perform(self, card: Card, me: int, other: int) -> None:
        mine, theirs = self.hand[me], self.hand[other]
        match card.effect:
            case "guess":
                named = self.guess.ask(me, [each for each in self.cards if each != card])
                if named in theirs:
                    self.knock_out(other)
            case "peek":
                theirs.show(to=me)
            case "duel":
                theirs.show(to=me)
                mine.show(to=other)
                if mine[0].rank != theirs[0].rank:
                    self.knock_out(me if mine[0].rank < theirs[0].rank else other)
            case "redraw":
                if self.discard(other, theirs[0]):
                    self.draw(other)
            case "swap":
                self.hand[me], self.hand[other] = theirs, mine

    def draw(self, seat: int) -> None:
        self.hand[seat].append((self.deck or self.aside).pop())

    def discard(self, seat: int, card: Card) -> bool:
        """Whether the seat is still in."""
        self.hand[seat].remove(card)
        self.shown.append(card)
        if card.effect == "fatal":
            self.knock_out(seat)
        return bool(card.effect != "fatal")

    def knock_out(self, seat: int) -> None:
        self.shown.extend(self.hand[seat])
        self.hand[seat].clear()

    def players_in(self) -> list[int]:
        return [seat for seat in range(self.players) if self.hand[seat]]

    def show_down(self) -> None:
        best = max(self.hand[seat][0].rank for seat in self.players_in())
        for seat in self.players_in():
            self.hand[seat].show()
            if self.hand[seat][0].rank == best:
                self.scores[seat] += 1
                self.seat = seat
        self.end_round()

    def finished(self) -> bool:
        """The game ends when someone has won enough rounds."""
        return bool(max(self.scores) >= self.goal)


class Counter(Masks.Strategy):
    """Keep the higher card, go for the leader, and guess the card of which most are left."""

    def play(self, view: Masks, options: list[Card], rng: Rng) -> Card:
        return min(options, key=lambda card: card.rank)

    def target(self, view: Masks, options: list[int], rng: Rng) -> int:
        rng.shuffle(options)
        return max(options, key=lambda seat: (seat != view.seat, view.scores[seat]))

    def guess(self, view: Masks, options: list[Card], rng: Rng) -> Card:
        seen = view.shown + view.hand[view.seat]
        return max(options, key=lambda card: (card.count - seen.count(card), card.rank))


class Sleuth(Counter):
    """As `counter`, but it remembers the cards that it has seen, and duels only from strength."""

    duel_from: int = simkit.parameter(5, 1, 8, help="the rank with which it duels a stranger")

    def prey(self, view: Masks, card: Card, kept: Card) -> list[int]:
        """The seats that this card is sure to knock out."""
        found = []
        for seat in view.players_in():
            if seat != view.seat and not view.is_safe[seat]:
                for held in view.hand[seat].known():
                    is_named = card.effect == "guess" and held != card
                    is_beaten = card.effect == "duel" and held.rank < kept.rank
                    if is_named or is_beaten or (card.effect, held.effect) == ("redraw", "fatal"):
                        found.append(seat)
        return found

    def play(self, view: Masks, options: list[Card], rng: Rng) -> Card:
        low, high = sorted(options, key=lambda card: card.rank)
        if self.prey(view, low, high):
            return low
        is_risky = low.effect == "duel" and high.rank < self.duel_from
        return high if self.prey(view, high, low) or is_risky else low

    def target(self, view: Masks, options: list[int], rng: Rng) -> int:
        prey = self.prey(view, view.shown[-1], view.hand[view.seat][0])
        strangers = [seat for seat in options if not view.hand[seat].known()]
        return super().target(view, prey or strangers or options, rng)

    def guess(self, view: Masks, options: list[Card], rng: Rng) -> Card:
        seat = view.target.answer
        known = [card for card in view.hand[seat].known() if card in options]
        return known[0] if known else super().guess(view, options, rng)
