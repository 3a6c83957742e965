import simkit


class Climb(simkit.Game):
    """The party wins if its six steps reach 20. A bold step is a die, and a safe one is 3."""

    seats = (1, 2)
    moves = ("safe", "bold")
    height = simkit.field()
    steps = simkit.field()

    def legal_moves(self):
        return [0, 1]

    def play(self, move, rng):
        self.height += rng.randint(1, 6) if move else 3
        self.steps += 1
        self.seat = (self.seat + 1) % self.players
        if self.steps == 6:
            self.end_round()

    @simkit.team
    def party(self, seat):
        return 0

    @simkit.outcome
    def has_arrived(self, seat):
        return self.height >= 20
