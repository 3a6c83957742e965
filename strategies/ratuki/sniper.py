import simkit
from simkit import ratuki
from simkit.strategies.ratuki.greedy import haul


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
        best, most, plain = -1, 0, 0
        for move in ratuki.moves(view.plays):
            if haul(view, move) > most:
                best, most = move, haul(view, move)
            if 1 <= ratuki.card_of(move) <= 4:
                plain |= 1 << move
        if most >= self.fat:
            return best
        if plain:
            return ratuki.random_move(plain, rng)
        if view.plays and view.idle_ms >= self.patience_ms:
            return best if most else ratuki.random_move(view.plays, rng)
        return bide(view)
