import simkit
from simkit import ratuki

FOLLOW_UP = 4.0  # copies of a card, which count as much as a top that it can play on next


class Shedder(ratuki.Strategy):
    """Race to go out: play the card it has most of, and leave a top that it can follow."""

    def choose(self, view: ratuki.View, rng: simkit.Rng) -> int:
        def worth(move: int) -> float:
            card = ratuki.card_of(move)
            if not view.plays:
                return view.holds(card) + rng.random()  # a varied hand fits more often
            value = ratuki.value_of(move)
            above = value % 5 + 1  # a 5 leaves an empty place, which wants a 1
            follows = view.holds(above) or (1 < value < 5 and view.holds(value - 1))
            return view.unplayed(view.seat, card) + (FOLLOW_UP if follows else 0.0) + rng.random()

        return max(ratuki.moves(view.plays or view.discards), key=worth, default=ratuki.WAIT)
