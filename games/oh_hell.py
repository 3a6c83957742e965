import simkit

# A card is 4 * rank + suit, so the ace of spades is 51. Bids follow the cards among the moves.
CARDS = [rank + suit for rank in "23456789TJQKA" for suit in "CDHS"]
BID, MOST_TRICKS = len(CARDS), 17
NOT_YET = -1
RULES_OF_PLAY = "begin_round", "legal_moves", "play", "after", "power", "best"


def suit(card: int) -> int:
    return card % 4


class OhHell(simkit.Game):
    """Bid how many tricks you will take, then take exactly that many.

    Follow suit if you can; trumps beat the led suit. The last bidder may not make the bids add up.
    """

    seats = (4, 3, 5, 6, 7)
    moves = (*CARDS, *(f"bid {tricks}" for tricks in range(MOST_TRICKS + 1)))
    tricks: int = simkit.rule(10, 1, MOST_TRICKS, help="cards in a hand, if the deck has enough")
    rounds: int = simkit.rule(1, 1, 100, help="deals in a game; the first bid moves on each time")
    bonus: int = simkit.rule(10, 0, 100, help="for making your bid, beside a point for each trick")

    stock = simkit.pile(52, seen_by="nobody", names=CARDS)
    hands = simkit.pile(MOST_TRICKS, per_seat=True, seen_by="owner", values=range(52), names=CARDS)
    turned = simkit.field(values=range(52), names=CARDS)  # its suit is trumps
    trick = simkit.pile(7, values=range(52), names=CARDS)
    played = simkit.pile(52, values=range(52), names=CARDS)
    bids = simkit.field(per_seat=True)
    taken = simkit.field(per_seat=True)

    def begin_round(self, rng: simkit.Rng) -> None:
        self.stock.clear()
        self.stock.extend(range(52))
        rng.shuffle(self.stock)
        self.turned = self.stock.pop()
        for seat, hand in enumerate(self.hands):
            for _ in range(min(self.tricks, 51 // self.players)):
                hand.append(self.stock.pop())
            self.bids[seat], self.taken[seat] = NOT_YET, 0
        self.played.clear()
        self.seat = self.round % self.players

    def legal_moves(self) -> list[int]:
        hand = self.hands[self.seat]
        if self.bids[self.seat] == NOT_YET:
            is_last = self.bids[self.after(self.seat)] != NOT_YET
            hook = len(hand) - (sum(self.bids) - NOT_YET) if is_last else None
            return [BID + tricks for tricks in range(len(hand) + 1) if tricks != hook]
        following = [card for card in hand if self.trick and suit(card) == suit(self.trick[0])]
        return following or list(hand)

    def play(self, move: int, rng: simkit.Rng) -> None:
        if move >= BID:
            self.bids[self.seat] = move - BID
        else:
            self.hands[self.seat].remove(move)
            self.trick.append(move)
        self.seat = self.after(self.seat)
        if len(self.trick) == self.players:
            self.seat = (self.seat + self.trick.index(self.best())) % self.players
            self.taken[self.seat] += 1
            self.played.extend(self.trick)
            self.trick.clear()
            if not self.hands[self.seat]:
                for seat, taken in enumerate(self.taken):
                    self.scores[seat] += taken + self.bonus * (taken == self.bids[seat])
                self.end_round()

    def finished(self) -> bool:
        """The game ends after a set number of rounds."""
        return self.round + 1 == self.rounds

    def resample(self, rng: simkit.Rng) -> None:
        """Trade unseen cards until no seat holds a suit that it has failed to follow."""
        voids = self.voids()
        others = [seat for seat in range(self.players) if seat != self.seat]
        if not any(voids[seat] for seat in others):
            return
        cards = [*self.stock, *(card for seat in others for card in self.hands[seat])]
        barred = [0] * len(self.stock) + [voids[seat] for seat in others for _ in self.hands[seat]]

        def fits(card: int, place: int) -> bool:
            return not barred[place] >> suit(cards[card]) & 1

        while misfits := [place for place in range(len(cards)) if not fits(place, place)]:
            for a in misfits:  # the true deal fits, so there is always such a card
                b = rng.choice([card for card in range(len(cards)) if fits(card, a)])
                cards[a], cards[b] = cards[b], cards[a]
        for _ in range(3 * len(cards)):  # so that each deal that fits is about as likely
            a, b = rng.below(len(cards)), rng.below(len(cards))
            if fits(a, b) and fits(b, a):
                cards[a], cards[b] = cards[b], cards[a]
        for pile in [*(self.hands[seat] for seat in reversed(others)), self.stock]:
            for place in range(len(pile)):
                pile[place] = cards.pop()

    def voids(self) -> list[int]:
        """By seat, a mask of the suits that it did not follow. A house rule may let it choose."""
        voids, leader = [0] * self.players, self.round % self.players
        if any(getattr(type(self), name) is not getattr(OhHell, name) for name in RULES_OF_PLAY):
            return voids
        cards = self.played + self.trick
        for first in range(0, len(cards), self.players):
            led, best = suit(cards[first]), first
            for place in range(first, min(first + self.players, len(cards))):
                if suit(cards[place]) != led:
                    voids[(leader + place - first) % self.players] |= 1 << led
                if self.power_after(led, cards[place]) > self.power_after(led, cards[best]):
                    best = place
            leader = (leader + best - first) % self.players
        return voids

    def after(self, seat: int) -> int:
        return (seat + 1) % self.players

    def power(self, card: int) -> int:
        """In this trick, the card with the most wins."""
        return self.power_after(suit(self.trick[0] if self.trick else card), card)

    def power_after(self, led: int, card: int) -> int:
        return card + 200 * (suit(card) == suit(self.turned)) + 100 * (suit(card) == led)

    def best(self) -> int:
        return max(self.trick, key=self.power)

    @simkit.phrase
    def told(self, move: int) -> str | None:
        return f"bids {move - BID} of the tricks" if move >= BID else None

    @simkit.metric
    def bids_made(self) -> float:
        """The share of players who take what they bid."""
        return (
            sum(bid == taken for bid, taken in zip(self.bids, self.taken, strict=True))
            / self.players
        )


class Bidder(OhHell.Strategy):
    """Bid its trumps and high cards, then win tricks cheaply until it has enough, and duck."""

    trump: float = simkit.parameter(0.5, 0, 1, help="tricks that it expects from a trump")
    high: float = simkit.parameter(0.45, 0, 1, help="tricks that it expects from a king or an ace")

    def choose(self, view: OhHell, rng: simkit.Rng) -> int:
        moves, hand = view.legal_moves(), view.hands[view.seat]
        if moves[0] >= BID:
            trumps = sum(suit(card) == suit(view.turned) for card in hand)
            expected = self.trump * trumps + self.high * sum(card >= 44 for card in hand)
            return min(moves, key=lambda move: abs(move - BID - expected))
        to_beat = view.power(view.best()) if view.trick else 0
        winning = [card for card in moves if view.power(card) > to_beat]
        if view.taken[view.seat] == view.bids[view.seat]:
            losing = [card for card in moves if card not in winning]
            return max(losing, key=view.power) if losing else min(moves, key=view.power)
        is_last = len(view.trick) == view.players - 1
        if winning and not is_last:
            return max(winning, key=view.power)
        return min(winning or moves, key=view.power)
