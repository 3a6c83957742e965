import simkit


class Bluff(simkit.Game):
    """Each sees one die, and stays in for a stake or folds. The highest die that is in wins."""

    seats = (2, 3)
    moves = ("fold", "stay")
    stake: int = simkit.rule(2, 1, 9, help="what staying in costs")
    die = simkit.field(per_seat=True, seen_by="owner", values=range(6))
    stayed = simkit.field(per_seat=True)

    def begin_round(self, rng):
        self.seat = 0
        for seat in range(self.players):
            self.die[seat], self.stayed[seat] = rng.below(6), 0

    def resample(self, rng):
        for seat in range(self.players):
            if seat != self.seat:
                self.die[seat] = rng.below(6)

    def legal_moves(self):
        return range(2)

    def play(self, move, rng):
        self.stayed[self.seat] = move
        self.scores[self.seat] -= 1 + move * self.stake
        self.seat = (self.seat + 1) % self.players
        if self.seat == 0:
            best = max(range(self.players), key=lambda seat: (self.stayed[seat], self.die[seat]))
            self.scores[best] += self.players + self.stake * sum(self.stayed)
            self.end_round()

    def finished(self):
        return self.round == 1

    @simkit.metric
    def staying(self):
        """How many stay in."""
        return sum(self.stayed)


class Bold(Bluff.Strategy):
    least: int = 2

    def choose(self, view, rng):
        return int(view.die[view.seat] >= self.least)
