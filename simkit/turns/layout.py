"""Reads a game's declarations, and makes the classes that hold its state.

All three lie over the same words, so a view costs nothing to make and compiled code copies nothing:

    state     what `self` is in the game's own methods
    sampled   a state in look-ahead, whose `legal_moves` is a list in rising order
    view      the same, but read-only, and without what the seat cannot see
"""

import collections
import inspect
import itertools
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from simkit.core import text
from simkit.core.seat import MAX_SEATS
from simkit.errors import InputError
from simkit.jit.primitives import part
from simkit.jit.reach import is_own
from simkit.jit.struct import Field, Ints, set_unless_frozen
from simkit.turns import options, piles
from simkit.turns.base import Game
from simkit.turns.declaring import (
    ALL,
    FEATURE,
    MAX_MOVES,
    MAX_NUMBERS,
    METRIC,
    NOBODY,
    OUTCOME,
    OWNER,
    ROLE,
    TEAM,
    Place,
    Rule,
    marks_of,
)
from simkit.turns.mistakes import UnseenError
from simkit.turns.sampling import NO_OWNER


class Spot(NamedTuple):
    """A field or pile, or one seat's part of it."""

    name: str
    place: Place
    start: int
    owner: int

    def is_seen_by(self, viewer: int) -> bool:
        return self.place.seen_by == ALL or (self.place.seen_by == OWNER and self.owner == viewer)

    def read(self, raw: Ints) -> Ints:
        if self.place.is_pile:
            return raw[self.start + 1 :][: raw[self.start]]
        return raw[self.start :][: self.place.words].reshape(self.place.shape)


class Layout:
    def __init__(self, cls: type[Game]) -> None:
        self.cls, self._size = cls, cls._size
        self.seats, self.moves = _seats(cls), _moves(cls)
        declared = _declarations(cls)
        self.options = {n: options.describe(cls, n, r) for n, r in declared if isinstance(r, Rule)}
        self.metrics, self.features = _with_mark(cls, METRIC), _with_mark(cls, FEATURE)
        self.outcome, self.team, self.role = (_only(cls, mark) for mark in (OUTCOME, TEAM, ROLE))
        self.places = {name: place for name, place in declared if isinstance(place, Place)}
        self.spots: list[Spot] = []
        self.state: Any
        self.sampled: Any
        self.view: Any
        if is_own(cls.__module__):  # a packaged game is its own struct
            self.state, self.sampled, self.view = cls, cls._sampled_, vars(cls)["_view_"]
        else:
            self._build()

    def overrides(self, name: str) -> bool:
        return not is_own(getattr(getattr(self.cls, name), "__module__", "simkit"))

    @property
    def has_secrets(self) -> bool:
        return any(place.seen_by != ALL for place in self.places.values())

    def new_state(self, values: dict[str, Any], players: int) -> Any:
        state = self.state()
        state._fields["players"].store(state._raw, players)
        for name, spec in self.options.items():
            value = values[text.key_name(name)]
            is_text = spec["kind"] == "str"
            field = state._fields[f"_{name}_index_" if is_text else name]
            field.store(state._raw, spec["choices"].index(value) if is_text else value)
        return state

    def without_state(self, state: Any, why: str) -> Any:
        """A copy in which only the players and the rules can be read."""
        fields = (n for n, f in self.state._fields.items() if n[0] != "_" and n != "players")
        hidden = {*self.places, *fields} - self.options.keys()
        refused = {name: refusing(why.format(name)) for name in hidden}
        body = refused | {"__module__": self.cls.__module__}
        return type(self.cls.__name__, (self.state,), body, laid_out=True)(state._raw.copy())

    def seen(self, state: Any, viewer: int) -> Any:
        """A view of its own. Of the unseen cards it keeps only which there are, for `sample`."""
        raw = state._raw[: self.view._size].copy()
        decks = collections.defaultdict[str | None, list[int]](list)
        for spot in self.spots:
            is_seen, end = spot.is_seen_by(viewer), spot.start + spot.place.words
            if spot.place.is_pile:
                first, size = spot.start + 1, raw[spot.start]
                raw[first + size : end] = 0
                decks[spot.place.deck] += range(first, first + size * (not is_seen))
            elif not is_seen:
                raw[spot.start : end] = 0
        for places in decks.values():
            raw[places] = np.sort(raw[places])
        if "_viewer_" in self.view._fields:
            self.view._fields["_viewer_"].store(raw, viewer)
        return self.view(raw)

    def _take(self, words: int) -> int:
        self._size += words
        return self._size - words

    def _build(self) -> None:
        shared = self._header() | dict(self._options())
        starts = {}
        for name, place in self.places.items():
            owners = range(max(self.seats)) if place.per_seat else [NO_OWNER]
            starts[name] = self._size
            self.spots += [Spot(name, place, self._take(place.words), seat) for seat in owners]
        if (numbers := sum(spot.place.words for spot in self.spots)) > MAX_NUMBERS:
            raise InputError(
                f"{self.cls.__name__}'s fields and piles hold {numbers:,} numbers, and the limit "
                f"is {MAX_NUMBERS:,}. Make them smaller."
            )
        shared |= self._for_sampling() | {"_words_": Field(int, (self._size,), offset=0)}
        own, seen = (
            {n: self._member(n, p, starts[n], shared, is_view) for n, p in self.places.items()}
            for is_view in (False, True)
        )
        in_state, in_sampled, in_view = self.cls._extras_(self.overrides)
        self.state = self._subclass(shared | own | in_state)
        self.sampled = self._subclass(shared | own | in_state | in_sampled)
        self.view = self._subclass(shared | seen | _ONLY_IN_STATES | in_view, frozen=True)
        for cls in (self.state, self.sampled, self.view):
            cls._state_, cls._sampled_, cls._view_ = self.state, self.sampled, self.view

    def _subclass(self, body: dict[str, Any], frozen: bool = False) -> Any:
        body = body | {"__module__": self.cls.__module__, "__setattr__": _set_declared}
        return type(self.cls.__name__, (self.cls,), body, frozen=frozen, laid_out=True)

    def _header(self) -> dict[str, Any]:
        """What every game has, unless the one that it extends has laid that out already."""
        found: dict[str, Any] = {
            "players": replace(self.cls._fields["players"], readonly=True),
            "_viewer_": self.cls._fields.get("_viewer_") or Field(int, offset=self._take(1)),
            "_move_count_": len(self.moves),
            "_has_sides_": True,
            "_sides_": Field(int, (max(self.seats),), offset=self._take(max(self.seats))),
            "_side_count_": Field(int, offset=self._take(1)),
            "_has_outcome_": bool(self.outcome),
            "_has_roles_": bool(self.role),
            "_declared_outcome_": self.outcome,
            "_declared_role_": self.role,
            "_metrics_": tuple(self.metrics.values()),
            "_features_": tuple(f for f in self.features.values() if not _takes_move(f)),
            "_move_features_": tuple(filter(_takes_move, self.features.values())),
        }
        if "scores" in self.cls._fields:
            return found
        words, number = -(-len(self.moves) // 64), self._take(1)
        return found | {
            "round": Field(int, readonly=True, offset=number),
            "_round_": Field(int, offset=number),
            "_over_": Field(bool, offset=self._take(1)),
            "_legal_": Field(int, (words,), offset=self._take(words)),
            "_legal_words_": words,
            "scores": self._by_seat(()),
        }

    def _by_seat(self, shape: tuple[int, ...], start: int | None = None) -> Field:
        field = Field(int, (max(self.seats), *shape), length="players")
        return replace(field, offset=self._take(field.size) if start is None else start)

    def _options(self) -> Iterator[tuple[str, Any]]:
        for name, spec in self.options.items():
            field = Field(int, readonly=True, offset=self._take(1))
            if spec["kind"] == "str":
                yield f"_{name}_index_", replace(field, limits=range(len(spec["choices"])))
                yield name, _chosen(f"_{name}_index_", tuple(spec["choices"]))
            else:
                yield name, replace(field, kind=options.KINDS[spec["kind"]])

    def _for_sampling(self) -> dict[str, Any]:
        unseen = [spot for spot in self.spots if spot.place.seen_by != ALL]
        decks = list(dict.fromkeys(spot.place.deck for spot in unseen if spot.place.is_pile))
        tables: dict[bool, list[tuple[int, int, int]]] = {False: [], True: []}
        for _, place, start, owner in unseen:
            detail = decks.index(place.deck) if place.is_pile else place.words
            seer = owner if place.seen_by == OWNER else NO_OWNER
            tables[place.is_pile].append((start, detail, seer))
        lacking = [s.name for s in unseen if not (s.place.is_pile or self.overrides("resample"))]
        return {
            "_unseen_fields_": np.array(tables[False], np.int64).reshape(-1, 3),
            "_unseen_piles_": np.array(tables[True], np.int64).reshape(-1, 3),
            "_deck_count_": len(decks),
            "_cannot_sample_": "".join(
                f"{self.cls.__name__} has no look-ahead: give it a method resample(self, rng) "
                f"that invents the unseen field '{name}'"
                for name in lacking[:1]
            ),
        }

    def _member(
        self, name: str, place: Place, start: int, shared: dict[str, Any], is_view: bool
    ) -> Any:
        """What a field or pile is in a state, or in a view."""
        hidden = place.seen_by if is_view else ALL
        whose = "the other seats' part of " * (hidden == OWNER)
        unseen = f"a view cannot read {whose}'{name}'; view.sample(rng) invents what is unseen"
        by_seat = {key: shared[key] for key in ("players", "_viewer_", "_words_")}
        by_seat["_no_seat_"] = f"'{name}' has one part for each player, counted from 0"
        if place.is_pile:
            own = _pile_type(name, place, unseen * (hidden == NOBODY), is_view)
            if not place.per_seat:
                return _window(own, start)
            other = _pile_type(name, place, unseen, is_view) if hidden == OWNER else own
            body = by_seat | {"_start_": start, "_own_": own, "_other_": other}
            return _window(type("Piles", (piles.Piles,), body), 0)
        field = Field(int, place.shape, offset=start)
        field = self._by_seat(place.shape, start) if place.per_seat else field
        if hidden == OWNER:
            body = by_seat | {"_values_": field, "_unseen_": unseen}
            return _window(type("Private", (piles.Private,), body, frozen=True), 0)
        return refusing(unseen) if hidden == NOBODY else field


def _pile_type(name: str, place: Place, unseen: str, is_view: bool) -> Any:
    (capacity,), pile = place.shape, f"the pile '{name}'"
    body = {
        "_length_": Field(int, limits=range(capacity + 1)),
        "_items_": Field(int, (capacity,)),
        "_capacity_": capacity,
        "_unseen_": unseen,
        "_read_only_": f"a view is read-only; change a copy, such as list(view.{name})" * is_view,
        "_full_": f"{pile} is full: its capacity is {capacity}",
        "_empty_": f"{pile} is empty",
        "_beyond_": f"{pile} has no item at that index",
        "_lacking_": f"{pile} does not hold that item",
        "_not_whole_": f"{pile} holds whole numbers; number the cards, as in 13 * suit + rank",
        "_shared_": f"{pile} cannot become another pile; assign a copy, as in list(other)",
    }
    return type("Pile", (piles.Pile,), body)


def _window(kind: Any, start: int) -> property:
    def read(self: Any) -> Any:
        return part(kind, self, start)

    def assign(self: Any, items: Any) -> None:
        part(kind, self, start)._become_(items)

    return property(read, assign)


def refusing(message: str) -> property:
    def read(self: Any) -> Any:
        raise UnseenError(message)

    return property(read)


_ONLY_IN_STATES = {
    name: refusing(f"a view has no `{name}`; take a state first, with view.sample(rng)")
    for name in ("step", "copy")
}


def _chosen(index: str, choices: tuple[str, ...]) -> property:
    return property(lambda self: choices[getattr(self, index)])


def _set_declared(self: Any, name: str, value: Any) -> None:
    if name not in self._fields and not hasattr(getattr(type(self), name, None), "__set__"):
        raise AttributeError(
            f"'{name}' is not part of the game's state; declare it, as in {name} = simkit.field()"
        )
    set_unless_frozen(self, name, value)


def _declarations(cls: type) -> list[tuple[str, Any]]:
    """In the order written, parents first. A plain value in a subclass is a rule's new default."""
    found: dict[str, Any] = {}
    for name, member in itertools.chain(*(vars(p).items() for p in reversed(cls.__mro__))):
        had = found.get(name)
        if isinstance(had, Rule) and isinstance(member, (int, float, str)):
            member = replace(had, default=member)
        is_override = marks_of(had) and inspect.isfunction(member) and not marks_of(member)
        found[name] = had if is_override else member
    return list(found.items())


def _with_mark(cls: type, mark: str) -> dict[str, Any]:
    return {n: getattr(cls, n) for n, member in _declarations(cls) if mark in marks_of(member)}


def _only(cls: type, mark: str) -> Any:
    """The method with this mark, if any. A house rule's takes the place of its parent's."""
    found = _with_mark(cls, mark)
    for parent in cls.__mro__:
        if len(own := [name for name in found if name in vars(parent)]) > 1:
            raise InputError(f"{cls.__name__} has @simkit.{mark} on {' and '.join(own)}. Keep one.")
        if own:
            return found[own[0]]
    return None


def _takes_move(method: Any) -> bool:
    return len(inspect.signature(method).parameters) > 1


def _seats(cls: type[Game]) -> tuple[int, ...]:
    if not hasattr(cls, "seats"):
        raise InputError(f"{cls.__name__} needs its player counts, as in `seats = range(2, 5)`.")
    given: Any = cls.seats
    many = isinstance(given, (range, tuple, list, set, frozenset)) and 0 < len(given) < 100
    name = f"{cls.__name__}'s player count (`seats`)"
    return tuple(
        dict.fromkeys(text.whole(name, n, 1, MAX_SEATS) for n in (given if many else [given]))
    )


def _moves(cls: type[Game]) -> tuple[str, ...]:
    given: Any = getattr(cls, "moves", None)
    if given is None or isinstance(given, str) or inspect.isroutine(given):
        raise InputError(
            f'{cls.__name__} needs the names of its moves, as in `moves = ("hold", "roll")`, '
            "or their number."
        )
    is_listed = hasattr(given, "__len__")
    count = len(given) if is_listed else given
    count = text.whole(f"The number of {cls.__name__}'s moves", count, 1, MAX_MOVES)
    listed = given if is_listed else range(count)
    return tuple(str(getattr(move, "name", move)) for move in listed)
