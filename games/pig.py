import simkit

HOLD, ROLL = range(2)


class Pig(simkit.Game):
    """Roll as often as you dare: a 1 loses the pot.

    The game ends when someone holds, and has reached the goal.
    """

    seats = range(2, 7)
    moves = ("hold", "roll")
    goal: int = simkit.rule(100, 10, 1000, help="the score that wins")

    pot = simkit.field()

    def legal_moves(self) -> list[int]:
        return [HOLD, ROLL] if self.pot else [ROLL]

    def play(self, move: int, rng: simkit.Rng) -> None:
        if move == ROLL:
            die = 1 + rng.below(6)
            if die > 1:
                self.pot += die
                return
        else:
            self.scores[self.seat] += self.pot
            if self.scores[self.seat] >= self.goal:
                self.end_round()
        self.pot = 0
        self.seat = (self.seat + 1) % self.players

    @simkit.phrase
    def told(self, move: int) -> str:
        return f"holds, and banks {self.pot}" if move == HOLD else "rolls"

    def __str__(self) -> str:
        return f"pot {self.pot}, scores {self.scores.tolist()}"


class Steady(Pig.Strategy):
    """Hold once the pot is big enough, or wins the game."""

    enough: int = simkit.parameter(20, 1, 100, help="the pot at which it holds")

    def choose(self, view: Pig, rng: simkit.Rng) -> int:
        needed = view.goal - view.scores[view.seat]
        return HOLD if view.pot >= min(self.enough, needed) else ROLL
