"""Games that the compiler was not tuned on, written as they came, under OpenSpiel's rules."""

import logging

from listed_games import CARDS, SUITS, Hearts, suit

import simkit

log = logging.getLogger(__name__)

SPADES = SUITS.index("S")
AROUND = [(a, b) for a in (-1, 0, 1) for b in (-1, 0, 1) if a or b]


class Spades(simkit.Game):
    seats = 4
    moves = (*CARDS, *(f"bid {tricks}" for tricks in range(14)))
    hands = simkit.pile(13, per_seat=True, seen_by="owner")
    trick = simkit.pile(4)
    bids = simkit.pile(4)
    taken = simkit.field(per_seat=True)
    broken = simkit.field()

    def begin_round(self, rng: simkit.Rng) -> None:
        deck = list(range(52))
        rng.shuffle(deck)
        for seat in range(4):
            self.hands[seat] = deck[seat::4]

    def legal_moves(self) -> list[int]:
        if len(self.bids) < 4:
            partner = self.bids[self.seat - 2] if self.seat >= 2 else 0
            return [52 + tricks for tricks in range(14) if tricks + partner <= 13]
        hand = self.hands[self.seat]
        if self.trick:
            fitting = [card for card in hand if suit(card) == suit(self.trick[0])]
        else:
            fitting = [card for card in hand if self.broken or suit(card) != SPADES]
        return fitting if fitting else list(hand)

    def play(self, move: int, rng: simkit.Rng) -> None:
        if move >= 52:
            self.bids.append(move - 52)
        else:
            self.hands[self.seat].remove(move)
            self.trick.append(move)
            if suit(move) == SPADES:
                self.broken = 1
        self.seat = (self.seat + 1) % 4
        if len(self.trick) == 4:
            led = suit(self.trick[0])
            powers = [(suit(card) == SPADES, suit(card) == led, card) for card in self.trick]
            self.seat = (self.seat + powers.index(max(powers))) % 4
            self.taken[self.seat] += 1
            self.trick.clear()
            if all(len(hand) == 0 for hand in self.hands):
                for seat in range(4):
                    pair = [seat % 2, seat % 2 + 2]
                    bid, won = sum(self.bids[s] for s in pair), sum(self.taken[s] for s in pair)
                    self.scores[seat] = 10 * bid + won - bid if won >= bid else -10 * bid
                self.end_round()

    @simkit.team
    def pair(self, seat: int) -> int:
        return seat % 2


class Mancala(simkit.Game):
    """Each seat has six pits and then its store."""

    seats = 2
    moves = 6
    pits = simkit.field(14)

    def begin_round(self, rng: simkit.Rng) -> None:
        self.pits = ([4] * 6 + [0]) * 2

    def side(self, seat: int) -> list[int]:
        return [self.pits[7 * seat + pit] for pit in range(6)]

    def legal_moves(self) -> list[int]:
        return [pit for pit, seeds in enumerate(self.side(self.seat)) if seeds > 0]

    def play(self, move: int, rng: simkit.Rng) -> None:
        start, store = 7 * self.seat + move, 7 * self.seat + 6
        seeds, self.pits[start] = self.pits[start], 0
        path = [pit % 14 for pit in range(start + 1, start + 15) if pit % 14 != (store + 7) % 14]
        sown = [path[step % len(path)] for step in range(seeds)]
        for pit in sown:
            self.pits[pit] += 1
        last = sown[-1]
        if store - 6 <= last < store and self.pits[last] == 1 and self.pits[12 - last] > 0:
            self.pits[store] += 1 + self.pits[12 - last]
            self.pits[last] = self.pits[12 - last] = 0
        if last != store:
            self.seat = 1 - self.seat
        if min(sum(self.side(seat)) for seat in range(2)) == 0:
            for seat in range(2):
                self.scores[seat] = sum(self.side(seat)) + self.pits[7 * seat + 6]
            self.end_round()


class Othello(simkit.Game):
    seats = 2
    moves = 65  # the last is to pass
    board = simkit.field((8, 8))

    def begin_round(self, rng: simkit.Rng) -> None:
        self.board[3, 4] = self.board[4, 3] = 1
        self.board[3, 3] = self.board[4, 4] = 2

    def flips(self, cell: int, seat: int) -> list[tuple[int, int]]:
        found = []
        for down, right in AROUND:
            line, row, column = [], cell // 8 + down, cell % 8 + right
            while 0 <= row < 8 and 0 <= column < 8 and self.board[row, column] == 2 - seat:
                line.append((row, column))
                row, column = row + down, column + right
            if 0 <= row < 8 and 0 <= column < 8 and self.board[row, column] == 1 + seat:
                found += line
        return found

    def options(self, seat: int) -> list[int]:
        empty = [cell for cell in range(64) if self.board[cell // 8, cell % 8] == 0]
        return [cell for cell in empty if self.flips(cell, seat)]

    def legal_moves(self) -> list[int]:
        return self.options(self.seat) or [64]

    def play(self, move: int, rng: simkit.Rng) -> None:
        if move < 64:
            for row, column in [*self.flips(move, self.seat), divmod(move, 8)]:
                self.board[row, column] = 1 + self.seat
        self.seat = 1 - self.seat
        if not self.options(0) and not self.options(1):
            for seat in range(2):
                self.scores[seat] = (self.board == 1 + seat).sum()
            self.end_round()


class LoggedHearts(Hearts):
    def play(self, move: int, rng: simkit.Rng) -> None:
        log.info(f"seat {self.seat} plays {CARDS[move]} from {self.hands[self.seat]}")
        super().play(move, rng)
