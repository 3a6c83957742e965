"""Where a game's fields and piles lie among the words of its state."""

from typing import NamedTuple

from simkit.game.declarations import ALL, OWNER, FieldOrPile
from simkit.jit.struct import Ints

NO_OWNER = -1


class Region(NamedTuple):
    """A field or pile, or one seat's part of it."""

    name: str
    place: FieldOrPile
    start: int
    owner: int

    @property
    def is_pile(self) -> bool:
        return self.place.is_pile

    @property
    def is_secret_pile(self) -> bool:
        return self.place.is_pile and self.place.seen_by != ALL

    def is_seen_by(self, viewer: int) -> bool:
        return self.place.seen_by == ALL or (self.place.seen_by == OWNER and self.owner == viewer)

    def read(self, raw: Ints) -> Ints:
        if self.place.is_pile:
            return raw[self.start + 1 :][: raw[self.start]]
        return raw[self.start :][: self.place.words].reshape(self.place.shape)
