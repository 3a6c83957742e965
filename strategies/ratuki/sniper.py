import simkit
from simkit import ratuki
from simkit.strategies.ratuki.greedy import best_haul


def bide(view: ratuki.View) -> int:
    """Discard a card other than a 5 or a wild if that is allowed; otherwise wait."""
    for move in ratuki.moves(view.discards):
        if 1 <= ratuki.card_of(move) <= 4:
            return move
    return ratuki.WAIT if view.plays else ratuki.moves(view.discards)[0]


class Sniper(ratuki.Strategy):
    """Hold a 5 or a wild until a fat stack can be taken with it."""

    fat: int = simkit.parameter(7, 1, 30, help="the fewest cards worth a 5 or a wild")
    patience_ms: int = simkit.parameter(1500, 0, 20_000, help="how long it lets the table idle")

    def choose(self, view: ratuki.View, rng: simkit.Rng) -> int:
        best, taken = best_haul(view)
        if taken >= self.fat:
            return best
        plain = sum(1 << m for m in ratuki.moves(view.plays) if 1 <= ratuki.card_of(m) <= 4)
        if plain:
            return ratuki.random_move(plain, rng)
        if view.plays and view.idle_ms >= self.patience_ms:
            return best if taken else ratuki.random_move(view.plays, rng)
        return bide(view)
