import simkit


class Hunt(simkit.Game):
    """A fox picks one of five dens. Two hounds, who are partners, each search one."""

    seats = 3
    moves = 5
    dens = simkit.pile(1, per_seat=True, seen_by="owner")

    def legal_moves(self):
        return range(5)

    def play(self, move, rng):
        self.dens[self.seat].append(move)
        self.seat = (self.seat + 1) % 3
        if self.seat == 0:
            self.end_round()

    @simkit.team
    @simkit.role
    def animal(self, seat):
        return "hound" if seat else "fox"

    @simkit.outcome
    def has_won(self, seat):
        is_caught = self.dens[0][0] in (self.dens[1][0], self.dens[2][0])
        return is_caught if seat else not is_caught
