import simkit

# The bid "at least `count` dice show `face`" is the move 6 * (count - 1) + face, so a higher move
# is a higher bid.
LIAR, WILD, MOST_DICE, MOST_PLAYERS = 0, 6, 5, 6
BIDS = [(count, face) for count in range(1, MOST_DICE * MOST_PLAYERS + 1) for face in range(1, 7)]


class LiarsDice(simkit.Game):
    """Bid on everyone's hidden dice, ever higher, until someone calls "liar". Sixes are wild.

    Whoever was wrong loses a die, and bids first in the next round. The last with dice wins.
    """

    seats = range(2, MOST_PLAYERS + 1)
    moves = ("liar", *(f"{count}x{face}" for count, face in BIDS))
    dice: int = simkit.rule(5, 1, MOST_DICE, help="that each player starts with")
    one_round: bool = simkit.rule(False, help="whether the first call ends the game")

    cups = simkit.field(MOST_DICE, per_seat=True, seen_by="owner", values=range(7))  # 0 is no die
    lost = simkit.field(per_seat=True)
    bids = simkit.field(per_seat=True, names=("none", *moves[1:]))  # each seat's last
    bidder = simkit.field()

    def begin_round(self, rng: simkit.Rng) -> None:
        for seat in range(self.players):
            self.roll(seat, rng)
            self.bids[seat] = 0

    def resample(self, rng: simkit.Rng) -> None:
        for seat in range(self.players):
            if seat != self.seat:
                self.roll(seat, rng)

    def roll(self, seat: int, rng: simkit.Rng) -> None:
        for die in range(MOST_DICE):
            self.cups[seat, die] = 1 + rng.below(6) if die < self.left(seat) else 0

    def left(self, seat: int) -> int:
        return self.dice - self.lost[seat]

    def in_play(self) -> int:
        return self.dice * self.players - sum(self.lost)

    def legal_moves(self) -> list[int]:
        bid = self.bids[self.bidder]
        higher = range(bid + 1, 6 * self.in_play() + 1)
        return [LIAR, *higher] if bid else [*higher]

    def play(self, move: int, rng: simkit.Rng) -> None:
        if move != LIAR:
            self.bids[self.seat], self.bidder = move, self.seat
            self.seat = self.first_with_dice(self.seat + 1)
            return
        count, face = BIDS[self.bids[self.bidder] - 1]
        shown = sum(die in (face, WILD) for cup in self.cups for die in cup)
        loser = self.seat if shown >= count else self.bidder
        self.lost[loser] += 1
        self.scores[loser] -= 1
        self.seat = self.first_with_dice(loser)
        self.end_round()

    @simkit.phrase
    def told(self, move: int) -> str:
        if move == LIAR:
            return f"calls seat {self.bidder} a liar"
        return "bids that {} of all the dice show a {}".format(*BIDS[move - 1])

    def first_with_dice(self, seat: int) -> int:
        while self.left(seat % self.players) == 0:
            seat += 1
        return seat % self.players

    def finished(self) -> bool:
        """The game ends when only one player has dice left, unless it is played for one round."""
        return self.one_round or sum(self.left(seat) > 0 for seat in range(self.players)) == 1


class Odds(LiarsDice.Strategy):
    """Make the bid that its own dice back best, or call if the last one is beyond the odds."""

    doubt: float = simkit.parameter(0.5, -2, 4, help="dice beyond the expected at which it calls")

    def choose(self, view: LiarsDice, rng: simkit.Rng) -> int:
        unseen = view.in_play() - view.left(view.seat)

        def stretch(bid: int) -> float:
            """How many more dice a bid needs than can be expected."""
            count, face = BIDS[bid - 1]
            own = sum(die in (face, WILD) for die in view.cups[view.seat])
            return count - own - unseen / (6 if face == WILD else 3)

        last, raises = view.bids[view.bidder], [m for m in view.legal_moves() if m != LIAR][:6]
        if not raises or (last and stretch(last) > self.doubt):
            return LIAR
        return min(raises, key=stretch)
