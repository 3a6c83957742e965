import simkit
from simkit import ratuki
from simkit.strategies.ratuki.greedy import haul
from simkit.strategies.ratuki.sniper import bide


def can_follow_up(view: ratuki.View, move: int) -> bool:
    """Whether the hand still has a 5 or a wild after this play."""
    spent = 1 if ratuki.card_of(move) == ratuki.WILD else 0
    return view.holds(5) + view.holds(ratuki.WILD) > spent


class Blocker(ratuki.Strategy):
    """Take what it can, and leave no 4 on top unless it can follow up with a 5."""

    patience_ms: int = simkit.parameter(1500, 0, 20_000, help="how long it lets the table idle")

    def choose(self, view: ratuki.View, rng: simkit.Rng) -> int:
        best, most, safe = -1, 0, 0
        for move in ratuki.moves(view.plays):
            if haul(view, move) > most:
                best, most = move, haul(view, move)
            if ratuki.value_of(move) != 4 or can_follow_up(view, move):
                safe |= 1 << move
        if most:
            return best
        if safe:
            return ratuki.random_move(safe, rng)
        if view.plays and view.idle_ms >= self.patience_ms:
            return ratuki.random_move(view.plays, rng)
        return bide(view)
