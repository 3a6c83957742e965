import simkit
from simkit import ratuki


def haul(view: ratuki.View, move: int) -> int:
    """How many cards a play takes."""
    return view.heights[ratuki.stack_of(move)] + 1 if ratuki.value_of(move) == 5 else 0


def best_haul(view: ratuki.View) -> tuple[int, int]:
    """The first play that takes the most cards, and how many."""
    hauls = ((move, haul(view, move)) for move in ratuki.moves(view.plays))
    return max(hauls, key=lambda pair: pair[1], default=(ratuki.WAIT, 0))


class Greedy(ratuki.Strategy):
    """Take the biggest stack it can; otherwise play anything that fits."""

    def choose(self, view: ratuki.View, rng: simkit.Rng) -> int:
        anything = ratuki.random_move(view.plays or view.discards, rng)
        best, taken = best_haul(view)
        return best if taken else anything
