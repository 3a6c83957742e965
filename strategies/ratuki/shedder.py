import simkit
from simkit import ratuki


class Shedder(ratuki.Strategy):
    """Race to go out: play the card it has most of, and leave a top that it can follow."""

    def choose(self, view: ratuki.View, rng: simkit.Rng) -> int:
        best, most = ratuki.WAIT, -1.0
        for move in ratuki.moves(view.plays or view.discards):
            card = ratuki.card_of(move)
            if view.plays:
                value = ratuki.value_of(move)
                above = value % 5 + 1  # a 5 leaves an empty place, which wants a 1
                follows = view.holds(above) or (1 < value < 5 and view.holds(value - 1))
                worth = view.unplayed(view.seat, card) + (4.0 if follows else 0.0)
            else:
                worth = float(view.holds(card))  # a varied hand fits more often
            worth += rng.random()
            if worth > most:
                best, most = move, worth
        return best
