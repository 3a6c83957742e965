import simkit
from simkit import ratuki


def haul(view: ratuki.View, move: int) -> int:
    """How many cards a play takes."""
    return view.heights[ratuki.stack_of(move)] + 1 if ratuki.value_of(move) == 5 else 0


class Greedy(ratuki.Strategy):
    """Take the biggest stack it can; otherwise play anything that fits."""

    def choose(self, view: ratuki.View, rng: simkit.Rng) -> int:
        best, most = ratuki.random_move(view.plays or view.discards, rng), 0
        for move in ratuki.moves(view.plays):
            if haul(view, move) > most:
                best, most = move, haul(view, move)
        return best
