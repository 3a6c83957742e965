import simkit
from simkit import ratuki
from simkit.strategies.ratuki.greedy import best_haul
from simkit.strategies.ratuki.sniper import bide


def can_follow_up(view: ratuki.View, move: int) -> bool:
    """Whether the hand still has a 5 or a wild after this play."""
    spent = 1 if ratuki.card_of(move) == ratuki.WILD else 0
    return view.holds(5) + view.holds(ratuki.WILD) > spent


class Blocker(ratuki.Strategy):
    """Take what it can, and leave no 4 on top unless it can follow up with a 5."""

    patience_ms: int = simkit.parameter(1500, 0, 20_000, help="how long it lets the table idle")

    def choose(self, view: ratuki.View, rng: simkit.Rng) -> int:
        best, taken = best_haul(view)
        if taken:
            return best
        plays = ratuki.moves(view.plays)
        safe = sum(1 << m for m in plays if ratuki.value_of(m) != 4 or can_follow_up(view, m))
        if safe:
            return ratuki.random_move(safe, rng)
        if view.plays and view.idle_ms >= self.patience_ms:
            return ratuki.random_move(view.plays, rng)
        return bide(view)
