"""Where a game's fields and piles lie among the words of its state."""

from collections.abc import Callable
from typing import NamedTuple

from simkit.game.declarations import FieldOrPile
from simkit.game.visibility import ALL, OTHERS, OWNER, PARTNERS, is_seen
from simkit.jit.struct import Ints

NO_OWNER = -1


class Region(NamedTuple):
    """A field or pile, or one seat's part of it."""

    name: str
    place: FieldOrPile
    start: int
    owner: int
    reader: Callable[[Ints], Ints] | None = None
    """If it is kept in `blocks`. `start` is then its first slot."""

    @property
    def is_pile(self) -> bool:
        return self.place.is_pile

    @property
    def is_secret_pile(self) -> bool:
        return self.place.is_pile and self.place.seen_by != ALL

    def is_seen_by(self, viewer: int, state: object = None) -> bool:
        """The state is needed only for what is seen by others, or by a team."""
        if self.place.seen_by in (OTHERS, PARTNERS):
            return is_seen(self.place.seen_by, self.owner, viewer, state)
        return self.place.seen_by == ALL or (self.place.seen_by == OWNER and self.owner == viewer)

    def read(self, raw: Ints) -> Ints:
        if self.reader:
            return self.reader(raw)
        raw = raw.view(float) if self.place.of is float else raw
        if self.place.is_pile:
            return raw[self.start + 1 :][: raw[self.start]]
        return raw[self.start :][: self.place.words].reshape(self.place.shape)
