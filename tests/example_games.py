"""Small games of different kinds, written as users would."""

import simkit

LINES = [(0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6)]


class TicTacToe(simkit.Game):
    seats = 2
    moves = [f"{column}{row}" for row in "123" for column in "abc"]
    board = simkit.field((3, 3), names=".XO")

    def legal_moves(self):
        return [cell for cell in range(9) if not self.board[divmod(cell, 3)]]

    def play(self, move, rng):
        self.board[move // 3, move % 3] = mark = self.seat + 1
        if any(all(self.board[cell // 3][cell % 3] == mark for cell in line) for line in LINES):
            self.scores[self.seat] = 1
            self.end_round()
        elif self.board.all():
            self.end_round()
        self.seat = 1 - self.seat


class Craps(simkit.Game):
    """Seat 0 shoots against the bank."""

    seats = 2
    moves = ("roll",)
    point = simkit.field()
    rolls = simkit.field()

    def legal_moves(self):
        yield 0

    def play(self, move, rng):
        total = 2 + rng.below(6) + rng.below(6)
        self.rolls += 1
        wins = total == self.point if self.point else total in (7, 11)
        if wins or (total == 7 if self.point else total in (2, 3, 12)):
            self.scores[0 if wins else 1] = 1
            self.end_round()
        self.point = self.point or total

    @simkit.metric
    def rolls_taken(self):
        return self.rolls


class Kuhn(simkit.Game):
    """Three cards and one bet. Its equilibria have to bluff."""

    seats = 2
    moves = ("pass", "bet")
    deck = simkit.pile(3, seen_by="nobody")
    cards = simkit.pile(1, per_seat=True, seen_by="owner")
    said = simkit.field()  # the moves so far, as the digits after a leading 1 in binary

    def begin_round(self, rng):
        self.deck, self.said = [0, 1, 2], 1
        rng.shuffle(self.deck)
        for hand in self.cards:
            hand.append(self.deck.pop())

    def legal_moves(self):
        return [0, 1]

    def play(self, move, rng):
        self.said, self.seat = 2 * self.said + move, 1 - self.seat
        if self.said in (0b10, 0b11, 0b101):
            return
        has_folded = self.said in (0b110, 0b1010)
        winner = self.seat if has_folded else int(self.cards[1][0] > self.cards[0][0])
        self.scores[winner], self.scores[1 - winner] = 1 + move, -1 - move
        self.end_round()


class Auction(simkit.Game):
    """All bid a card at once for the top prize, and a secret die adds to each bid."""

    seats = (3, 2, 8)
    moves = ("one", "two", "three", "four")
    deals: int = simkit.rule(2, 1, 5, help="rounds in a game")
    tie: str = simkit.rule("nobody", choices=("nobody", "all"), help="who scores in a tie")
    double: bool = simkit.rule(False)
    share: float = simkit.rule(1.0, 0.5, 2)

    cards = simkit.pile(32, seen_by="nobody")
    hands = simkit.pile(3, per_seat=True, seen_by="owner")
    prizes = simkit.pile(4, seen_by="nobody", deck="prizes")
    prize = simkit.field()
    bids = simkit.field(per_seat=True, seen_by="owner")
    dice = simkit.field(per_seat=True, seen_by="owner")

    def begin_round(self, rng):
        self.cards = [0, 1, 2, 3] * 8
        self.prizes = [10, 20, 30, 40]
        rng.shuffle(self.cards)
        rng.shuffle(self.prizes)
        for seat in range(self.players):
            self.hands[seat].extend(self.cards.pop() for _ in range(3))
            self.dice[seat] = 1 + rng.below(2)
        self.prize = self.prizes.pop()

    def resample(self, rng):
        for seat in range(self.players):
            if seat != self.seat:
                self.dice[seat] = 1 + rng.below(2)
                self.bids[seat] = rng.below(4)

    def legal_moves(self):
        return self.hands[self.seat]

    def play(self, move, rng):
        self.hands[self.seat].remove(move)
        self.bids[self.seat] = move
        self.seat = (self.seat + 1) % self.players
        if self.seat == 0:
            self.award([bid + die for bid, die in zip(self.bids, self.dice, strict=True)])
            self.prize = self.prizes.pop()
            if not self.hands[0]:
                self.end_round()

    def award(self, offers):
        for seat, offer in enumerate(offers):
            if offer == max(offers) and (self.tie == "all" or offers.count(offer) == 1):
                self.scores[seat] += int(self.prize * self.share) * (1 + self.double)

    def finished(self):
        return self.round + 1 == self.deals


class Cheapest(Auction):
    """The lowest offer wins."""

    def award(self, offers):
        super().award([-offer for offer in offers])


class Farm(simkit.Game):
    """Eat for 2 points now, or sow for 10 in the next of four rounds."""

    seats = 2
    moves = ("eat", "sow")
    sown = simkit.field(per_seat=True)

    def begin_round(self, rng):
        self.seat = 0
        for seat in range(2):
            self.scores[seat] += 10 * self.sown[seat] + rng.below(3)

    def legal_moves(self):
        return range(2)

    def play(self, move, rng):
        self.scores[self.seat] += 2 * (1 - move)
        self.sown[self.seat], self.seat = move, 1 - self.seat
        if self.seat == 0:
            self.end_round()

    def finished(self):
        return self.round == 3


class Farmer(Farm.Strategy):
    sowings: int = 3

    def choose(self, view, rng):
        return int(view.round < self.sowings)
