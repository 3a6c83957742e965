"""What a declared field or pile is on the class of a state, or on that of a view."""

from collections.abc import Iterable
from typing import Any

from simkit.game import pile_assignment, piles
from simkit.game.declarations import FieldOrPile
from simkit.game.errors import UnseenError
from simkit.game.visibility import ALL, NOBODY, OWNER
from simkit.jit.primitives import part
from simkit.jit.scratch import is_compiled
from simkit.jit.struct import Field, Struct

_BY_SEAT = "players _viewer_ _words_ _slots_ _surplus_ _is_moved_ _moved_at_".split()


class Accessors:
    """Of one declaration. `shared` has the fields that all three of a game's classes have."""

    def __init__(
        self,
        name: str,
        place: FieldOrPile,
        start: int,
        members: tuple[object, ...],
        shared: dict[str, Any],
    ) -> None:
        self._name, self._place, self._start, self._members = name, place, start, members
        self._by_seat = {key: shared[key] for key in _BY_SEAT if key in shared}
        self._by_seat["_no_seat_"] = f"'{name}' has one part for each player, counted from 0"
        whose = "the other seats' part of " if place.seen_by == OWNER else ""
        self._unseen = (
            f"a view cannot read {whose}'{name}'; view.sample(rng) invents what is unseen"
        )

    def field(self, seats: int, is_view: bool) -> Field | property:
        place, hidden = self._place, self._place.seen_by if is_view else ALL
        field = Field(int, place.shape, offset=self._start, members=self._members)
        if place.per_seat:
            field = Field(
                int, (seats, *place.shape), "players", offset=self._start, members=self._members
            )
        if hidden == OWNER:
            body = self._by_seat | {"_values_": field, "_unseen_": self._unseen}
            return _accessor(self._name, type("Private", (piles.Private,), body, frozen=True), 0)
        return refusing(self._unseen) if hidden == NOBODY else field

    def seen_pile(self) -> property:
        hidden = self._place.seen_by
        own = self._pile_type(self._unseen if hidden == NOBODY else "", True)
        if not self._place.per_seat:
            return _accessor(self._name, own, self._start)
        other = self._pile_type(self._unseen, True) if hidden == OWNER else own
        body = self._by_seat | {"_start_": self._start, "_own_": own, "_other_": other}
        return _accessor(self._name, type("Piles", (piles.SeenPiles,), body), 0)

    def fixed_pile(self) -> property:
        """One that the rules never assign."""
        own = self._pile_type("", False)
        if not self._place.per_seat:
            return _accessor(self._name, own, self._start)
        body = self._by_seat | {"_start_": self._start, "_own_": own, "_other_": own}
        return _accessor(self._name, type("Piles", (piles.SeenPiles,), body), 0)

    def pile(self, slots: range, number: int) -> property:
        """`number` counts the game's piles."""
        kind, home, slot = self._pile_type("", False), self._start, slots.start
        if self._place.per_seat:
            body = {"_start_": home, "_own_": kind, "_other_": kind, "_number_": number}
            body |= self._by_seat | {"_first_slot_": slot, "_room_": len(slots)}
            return _accessor(self._name, type("Piles", (piles.Piles,), body), 0)

        def read(self: Any) -> Any:
            return pile_assignment.pile_in(kind, self, slot, home)

        def assign(self: Any, items: Any) -> None:
            piles.assign(kind, self, slot, items)

        return property(read, assign)

    def _pile_type(self, unseen: str, is_view: bool) -> type[piles.Pile]:
        (capacity,), pile = self._place.shape, f"the pile '{self._name}'"
        read_only = f"a view is read-only; change a copy, such as list(view.{self._name})"
        body = {
            "_length_": Field(int, limits=range(capacity + 1)),
            "_items_": Field(int, (capacity,)),
            "_cards_": Field(int, (capacity,), offset=1, members=self._members),
            "_name_": self._name,
            "_capacity_": capacity,
            "_unseen_": unseen,
            "_read_only_": read_only if is_view else "",
            "_fixed_": read_only if is_view else f"{pile} cannot be assigned here; use pile[:] =",
            "_full_": f"{pile} is full: its capacity is {capacity}",
            "_empty_": f"{pile} is empty",
            "_beyond_": f"{pile} has no item at that index",
            "_lacking_": f"{pile} does not hold that item",
            "_not_whole_": f"{pile} holds whole numbers; number the cards, or use an IntEnum",
        }
        return type("Pile", (piles.Pile,), body)


def _accessor(name: str, kind: Any, start: int) -> property:
    def read(self: Struct) -> object:
        if not is_compiled() and self._frozen:  # a view's words never change
            if (kept := vars(self).get(name)) is None:
                kept = vars(self)[name] = part(kind, self, start)
            return kept
        return part(kind, self, start)

    def assign(self: Struct, items: Iterable[int]) -> None:
        part(kind, self, start)._become_(items)

    return property(read, assign)


def refusing(message: str) -> property:
    def read(self: Struct) -> object:
        raise UnseenError(message)

    return property(read)
