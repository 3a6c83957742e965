"""Code that builds small lists, each beside loops that play the same games without any."""

from listed_games import HEARTS, TWO_OF_CLUBS, ConnectFour, Hearts, penalty, suit

import simkit
from simkit import petir


class Indexing(petir.Strategy):
    """The card that is farthest from the disc, as in all the strategies here."""

    def choose(self, view: petir.View, rng: simkit.Rng) -> int:
        legal = list(petir.cards(view.legal))
        gaps = [abs(petir.number(card) - view.disc) for card in legal]
        return legal[gaps.index(max(gaps))]


class Filtering(petir.Strategy):
    def choose(self, view: petir.View, rng: simkit.Rng) -> int:
        legal = petir.cards(view.legal)
        limit = abs(petir.number(view.target) - view.disc) if view.position else 8
        safe = [card for card in legal if abs(petir.number(card) - view.disc) > limit] or legal
        return max(safe, key=lambda card: abs(petir.number(card) - view.disc))


class Listing(petir.Strategy):
    """Both at once."""

    def choose(self, view: petir.View, rng: simkit.Rng) -> int:
        legal = list(petir.cards(view.legal))
        limit = abs(petir.number(view.target) - view.disc) if view.position else 8
        safe = [card for card in legal if abs(petir.number(card) - view.disc) > limit] or legal
        gaps = [abs(petir.number(card) - view.disc) for card in safe]
        return safe[gaps.index(max(gaps))]


class Sorting(petir.Strategy):
    def choose(self, view: petir.View, rng: simkit.Rng) -> int:
        pairs = [(-abs(petir.number(card) - view.disc), card) for card in petir.cards(view.legal)]
        return sorted(pairs)[0][1]


class Looping(petir.Strategy):
    def choose(self, view: petir.View, rng: simkit.Rng) -> int:
        best, farthest = -1, -1
        for card in petir.cards(view.legal):
            if abs(petir.number(card) - view.disc) > farthest:
                best, farthest = card, abs(petir.number(card) - view.disc)
        return best


class HeartsByLoops(Hearts):
    def opener(self) -> int:
        seat = 0
        while TWO_OF_CLUBS not in self.hands[seat]:
            seat += 1
        return seat

    def legal_moves(self):  # type: ignore[no-untyped-def]
        hand, held, fitting, harmless = self.hands[self.seat], 0, 0, 0
        led = suit(self.trick[0]) if self.trick else -1
        for card in hand:
            held |= 1 << card
            fitting |= (
                suit(card) == led if led >= 0 else self.broken or suit(card) != HEARTS
            ) << card
            harmless |= (not penalty(card)) << card
        if self.direction:
            return petir.cards(held)
        if len(hand) == 13:
            return petir.cards((fitting or harmless or held) if self.trick else 1 << TWO_OF_CLUBS)
        return petir.cards(fitting or held)

    def play(self, move: int, rng: simkit.Rng) -> None:
        self.hands[self.seat].remove(move)
        if self.direction:
            return self.pass_on(move)
        self.trick.append(move)
        self.broken = self.broken or penalty(move) > 0
        self.seat = (self.seat + 1) % 4
        if len(self.trick) == 4:
            best = 0
            for place in range(1, 4):
                if (
                    suit(self.trick[place]) == suit(self.trick[0])
                    and self.trick[place] > self.trick[best]
                ):
                    best = place
            self.seat = (self.seat + best) % 4
            self.won[self.seat].extend(self.trick)
            self.trick.clear()
            if not self.hands[0]:
                self.score()
        return None

    def score(self) -> None:
        is_moon = False
        for seat in range(4):
            for card in self.won[seat]:
                self.scores[seat] += penalty(card)
            is_moon = is_moon or self.scores[seat] == 26
        for seat in range(4):
            self.scores[seat] = self.scores[seat] if is_moon else 26 - self.scores[seat]
        self.end_round()


class ConnectFourByLoops(ConnectFour):
    def legal_moves(self):  # type: ignore[no-untyped-def]
        for column in range(7):
            if self.board[5, column] == 0:
                yield column

    def play(self, move: int, rng: simkit.Rng) -> None:
        row, is_won, is_full = 0, False, True
        while self.board[row, move]:
            row += 1
        self.board[row, move] = self.seat + 1
        for up, right in ((0, 1), (1, 0), (1, 1), (1, -1)):
            is_won = (
                is_won or self.run(row, move, up, right) + self.run(row, move, -up, -right) >= 3
            )
        for column in range(7):
            is_full = is_full and self.board[5, column] != 0
        if is_won:
            self.scores[self.seat], self.scores[1 - self.seat] = 1, -1
        if is_won or is_full:
            self.end_round()
        self.seat = 1 - self.seat

    def run(self, row: int, column: int, up: int, right: int) -> int:
        for length in range(3):
            row, column = row + up, column + right
            if not (0 <= row < 6 and 0 <= column < 7 and self.board[row, column] == self.seat + 1):
                return length
        return 3


PAIRS = {
    "a strategy that indexes": (("petir", Indexing), ("petir", Looping)),
    "a strategy that filters": (("petir", Filtering), ("petir", Looping)),
    "a strategy that does both": (("petir", Listing), ("petir", Looping)),
    "a strategy that sorts": (("petir", Sorting), ("petir", Looping)),
    "Hearts": ((Hearts, "random"), (HeartsByLoops, "random")),
    "Connect Four": ((ConnectFour, "random"), (ConnectFourByLoops, "random")),
}
