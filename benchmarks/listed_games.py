"""Games written with lists and no thought for speed, under the rules that OpenSpiel has."""
# ruff: noqa: C419

import simkit

RANKS, SUITS = "23456789TJQKA", "CDHS"
CARDS = [rank + suit for rank in RANKS for suit in SUITS]
HEARTS, TWO_OF_CLUBS, QUEEN = SUITS.index("H"), CARDS.index("2C"), CARDS.index("QS")


def suit(card: int) -> int:
    return card % 4


def penalty(card: int) -> int:
    return 13 if card == QUEEN else 1 if suit(card) == HEARTS else 0


class Hearts(simkit.Game):
    """One round, with a random direction of passing."""

    seats = 4
    moves = CARDS
    hands = simkit.pile(13, per_seat=True, seen_by="owner")
    trick = simkit.pile(4)
    won = simkit.pile(52, per_seat=True)
    passed = simkit.pile(3, per_seat=True, seen_by="owner")
    direction = simkit.field()  # 0 once no cards are left to pass
    broken = simkit.field()

    def begin_round(self, rng: simkit.Rng) -> None:
        deck = list(range(52))
        rng.shuffle(deck)
        for seat in range(4):
            self.hands[seat].extend(sorted(deck[13 * seat : 13 * seat + 13]))
        self.direction = rng.below(4)
        self.seat = 0 if self.direction else self.opener()

    def opener(self) -> int:
        return [TWO_OF_CLUBS in hand for hand in self.hands].index(True)

    def legal_moves(self) -> list[int]:
        hand = list(self.hands[self.seat])
        if self.direction:
            return hand
        if not self.trick:
            if len(hand) == 13:
                return [TWO_OF_CLUBS]
            return [card for card in hand if self.broken or suit(card) != HEARTS] or hand
        following = [card for card in hand if suit(card) == suit(self.trick[0])]
        harmless = [card for card in hand if not penalty(card)]
        return following or (harmless if len(hand) == 13 else []) or hand

    def play(self, move: int, rng: simkit.Rng) -> None:
        self.hands[self.seat].remove(move)
        if self.direction:
            return self.pass_on(move)
        self.trick.append(move)
        self.broken = self.broken or penalty(move) > 0
        self.seat = (self.seat + 1) % 4
        if len(self.trick) == 4:
            best = max([card for card in self.trick if suit(card) == suit(self.trick[0])])
            self.seat = (self.seat + self.trick.index(best)) % 4
            self.won[self.seat].extend(self.trick)
            self.trick.clear()
        if not any([len(hand) for hand in self.hands]):
            points = [sum([penalty(card) for card in cards]) for cards in self.won]
            for seat in range(4):
                self.scores[seat] = points[seat] if 26 in points else 26 - points[seat]
            self.end_round()
        return None

    def pass_on(self, card: int) -> None:
        self.passed[self.seat].append(card)
        if len(self.passed[3]) == 3:
            for seat in range(4):
                self.hands[(seat + self.direction) % 4].extend(self.passed[seat])
            self.direction, self.seat = 0, self.opener()
        elif len(self.passed[self.seat]) == 3:
            self.seat += 1


class ConnectFour(simkit.Game):
    seats = 2
    moves = 7
    board = simkit.field((6, 7))

    def legal_moves(self) -> list[int]:
        return [column for column in range(7) if self.board[5, column] == 0]

    def play(self, move: int, rng: simkit.Rng) -> None:
        row = min([row for row in range(6) if self.board[row, move] == 0])
        self.board[row, move] = self.seat + 1
        ways = [(0, 1), (1, 0), (1, 1), (1, -1)]
        if any([self.run(row, move, a, b) + self.run(row, move, -a, -b) >= 3 for a, b in ways]):
            self.scores[self.seat], self.scores[1 - self.seat] = 1, -1
            self.end_round()
        elif not self.legal_moves():
            self.end_round()
        self.seat = 1 - self.seat

    def run(self, row: int, column: int, up: int, right: int) -> int:
        cells = [(row + step * up, column + step * right) for step in (1, 2, 3)]
        own = [0 <= r < 6 and 0 <= c < 7 and self.board[r, c] == self.seat + 1 for r, c in cells]
        return [*own, False].index(False)
