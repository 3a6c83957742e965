import simkit

# A card is 4 * rank + suit, so the ace of spades is 51. The other moves follow the cards.
SUITS = ("clubs", "diamonds", "hearts", "spades")
CARDS = [rank + suit for rank in "23456789TJQKA" for suit in "CDHS"]
DRAW, PASS, NAME = 52, 53, 54
EIGHT = 6
PENALTIES = (2, 3, 4, 5, 6, 7, 50, 9, 10, 10, 10, 10, 1)  # by rank


def rank(card: int) -> int:
    return card // 4


def suit(card: int) -> int:
    return card % 4


class CrazyEights(simkit.Game):
    """Shed your cards by matching the top one's rank or suit. An eight names any suit.

    You may draw instead, and pass once you can draw no more. Cards left in a hand count against it.
    """

    seats = (4, 2, 3, 5, 6, 7)
    moves = (*CARDS, "draw", "pass", *SUITS)
    draws: int = simkit.rule(5, 1, 52, help="the most cards that you may draw in a turn")
    reshuffle: bool = simkit.rule(False, help="whether the discards refill an empty stock")
    turns: int = simkit.rule(100, 10, 150, help="after which the game ends as it stands")

    stock = simkit.pile(52, seen_by="nobody", names=CARDS)
    hands = simkit.pile(52, per_seat=True, seen_by="owner", values=range(52), names=CARDS)
    discards = simkit.pile(52, values=range(52), names=CARDS)
    wanted = simkit.field(values=range(4), names=SUITS)
    naming = simkit.field()  # 1 while the player of an eight has yet to name a suit
    drawn = simkit.field()
    passes = simkit.field()  # in a row
    turn = simkit.field()

    def begin_round(self, rng: simkit.Rng) -> None:
        self.stock.extend(range(52))
        rng.shuffle(self.stock)
        for hand in self.hands:
            hand.extend(self.stock.pop() for _ in range(7 if self.players == 2 else 5))
        while rank(self.stock[-1]) == EIGHT:
            rng.shuffle(self.stock)
        self.discards.append(self.stock.pop())
        self.wanted = suit(self.discards[-1])

    def legal_moves(self) -> list[int]:
        if self.naming:
            return [NAME + kind for kind in range(4)]
        hand, wanted, top = self.hands[self.seat], self.wanted, rank(self.discards[-1])
        moves = [card for card in hand if suit(card) == wanted or rank(card) in (top, EIGHT)]
        moves.append(DRAW if self.stock and self.drawn < self.draws else PASS)
        return moves

    def play(self, move: int, rng: simkit.Rng) -> None:
        hand = self.hands[self.seat]
        self.passes = self.passes + 1 if move == PASS and not self.stock else 0
        if move == DRAW:
            hand.append(self.stock.pop())
            self.drawn += 1
        elif move >= NAME:
            self.wanted, self.naming = move - NAME, False
        elif move != PASS:
            hand.remove(move)
            self.discards.append(move)
            self.wanted, self.naming = suit(move), rank(move) == EIGHT
        if self.reshuffle and not self.stock:
            self.stock.extend(self.discards[:-1])
            del self.discards[:-1]
            rng.shuffle(self.stock)
        if move != DRAW and not self.naming:
            self.seat, self.drawn, self.turn = (self.seat + 1) % self.players, 0, self.turn + 1
        if not hand or self.passes > self.players or self.turn == self.turns:
            for seat, left in enumerate(self.hands):
                self.scores[seat] = -sum(PENALTIES[rank(card)] for card in left)
            self.end_round()

    @simkit.phrase
    def told(self, move: int) -> str | None:
        if move >= NAME:
            return f"names {SUITS[move - NAME]} as the suit to follow"
        return {DRAW: "draws a card", PASS: "passes"}.get(move)

    @simkit.metric
    def went_out(self) -> bool:
        """Whether someone got rid of all their cards."""
        return not all(self.hands)


class Saver(CrazyEights.Strategy):
    """Play dear cards from its longest suit, and keep eights until nothing else fits."""

    length: float = simkit.parameter(3.0, 0, 20, help="points for each card of a suit in its hand")

    def choose(self, view: CrazyEights, rng: simkit.Rng) -> int:
        def held(kind: int) -> int:
            return sum(suit(card) == kind and rank(card) != EIGHT for card in view.hands[view.seat])

        def worth(move: int) -> float:
            if move >= DRAW:
                return held(move - NAME) if move >= NAME else -1
            return (
                0 if rank(move) == EIGHT else PENALTIES[rank(move)] + self.length * held(suit(move))
            )

        return max(view.legal_moves(), key=worth)
