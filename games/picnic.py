import simkit
from simkit import Card, Rng


class Picnic(simkit.Game):
    """All pick a card at once, lay it down, and pass their hands on. Sets score after each round.

    Cakes are kept, and score when the last round is over.
    """

    seats = (3, 2, 4, 5)
    cards = simkit.cards("picnic.csv")
    rounds: int = simkit.rule(3, 1, 3, help="in a game")

    deck = simkit.pile(of=cards, seen_by="nobody")
    hand = simkit.pile(of=cards, per_seat=True, seen_by="owner")
    plate = simkit.pile(of=cards, per_seat=True)
    kept = simkit.pile(of=cards, per_seat=True)
    eaten = simkit.pile(of=cards)

    pick = simkit.question(cards, help="Pick a card", says="picks {}")
    second = simkit.question(
        cards,
        optional=True,
        help="Use your Tongs for a second card",
        says="takes {} with the Tongs",
    )

    def begin_round(self, rng: Rng) -> None:
        if self.round == 0:
            self.deck = self.cards.all()
            rng.shuffle(self.deck)
        size = min(12 - self.players, len(self.deck) // self.players)
        for hand in self.hand:
            for _ in range(size):
                hand.append(self.deck.pop())

    def take_turn(self, rng: Rng) -> None:
        has_tongs = ["Tongs" in plate for plate in self.plate]
        for seat, card in enumerate(self.pick.ask_all(self.hand)):
            self.lay_down(seat, card)
        for seat in range(self.players):
            if has_tongs[seat] and (card := self.second.ask(seat, self.hand[seat])):
                self.lay_down(seat, card)
                self.plate[seat].remove("Tongs")
                self.hand[seat].append(self.cards["Tongs"])
        self.hand = self.hand[-1:] + self.hand[:-1]
        if not self.hand[0]:
            self.score_round()
            self.end_round()

    def lay_down(self, seat: int, card: Card | None) -> None:
        if card:
            self.hand[seat].remove(card)
            (self.kept if card.scoring == "last" else self.plate)[seat].append(card)

    def worth(self, plate: list[Card]) -> int:
        """Without the drinks, which depend on the other plates."""
        total, relishes = 0, []
        for index, card in enumerate(plate):
            if card.scoring == "set":
                is_complete = (plate[:index].count(card) + 1) % max(card.size, 1) == 0
                total += card.points if is_complete else 0
            elif card.scoring == "heap":
                place = plate[:index].count(card) + 1
                total += card.points * place if place <= card.size else 0
            elif card.scoring == "relish":
                relishes.append(card.points)
            elif card.scoring == "plain":
                total += card.points * (relishes.pop() if relishes else 1)
        return total

    def score_round(self) -> None:
        drinks = [sum(c.size for c in plate if c.scoring == "drink") for plate in self.plate]
        prize, most = self.cards["Jug"].points, max(drinks)
        second = max((amount for amount in drinks if amount < most), default=0)
        if most:
            self.share(prize, drinks, most)
        if second and drinks.count(most) == 1:
            self.share(prize // 2, drinks, second)
        for seat, plate in enumerate(self.plate):
            self.scores[seat] += self.worth(list(plate))
            self.eaten.extend(plate)
            plate.clear()
        cakes = [len(kept) for kept in self.kept]
        if self.finished() and min(cakes) < max(cakes):
            self.share(self.cards["Cake"].points, cakes, max(cakes))
            self.share(-self.cards["Cake"].points, cakes, min(cakes))

    def share(self, points: int, amounts: list[int], wanted: int) -> None:
        """Among the seats with this amount."""
        for seat, amount in enumerate(amounts):
            if amount == wanted:
                self.scores[seat] += int(points / amounts.count(wanted))

    def finished(self) -> bool:
        """The game ends after its last round, when the Cakes are scored."""
        return self.round + 1 == self.rounds


class Greedy(Picnic.Strategy):
    """Pick the card that adds most to its plate at once."""

    def value(self, view: Picnic, card: Card) -> float:
        plate = list(view.plate[view.seat])
        return view.worth([*plate, card]) - view.worth(plate)

    def pick(self, view: Picnic, options: list[Card], rng: Rng) -> Card:
        rng.shuffle(options)
        return max(options, key=lambda card: self.value(view, card))

    def second(self, view: Picnic, options: list[Card | None], rng: Rng) -> Card | None:
        wanted = [card for card in options if card and self.value(view, card) >= 2]
        return max(wanted, key=lambda card: self.value(view, card), default=None)


class Collector(Greedy):
    """Count on what a card may come to, with the cards that it knows are coming round."""

    cake: float = simkit.parameter(2.4, 0, 6, help="what a Cake is worth to it")
    drink: float = simkit.parameter(0.9, 0, 3, help="and each measure of drink")

    def value(self, view: Picnic, card: Card) -> float:
        now, picks_left = super().value(view, card), len(view.hand[view.seat]) - 1
        if card.scoring == "set" and not now:
            lacking = card.size - 1 - view.plate[view.seat].count(card) % card.size
            about = sum(hand.known().count(card) for hand in view.hand) - 1
            is_likely = about > lacking or picks_left >= 3 * lacking + 2
            return card.points / (lacking + 1) * (0.9 if is_likely else 0.3 * (about >= lacking))
        if card.scoring == "relish":
            return min(picks_left / 2, card.points)
        if card.scoring == "drink":
            return float(self.drink * card.size)
        if card.scoring == "heap":
            return now + picks_left / 8
        return self.cake if card.scoring == "last" else now
