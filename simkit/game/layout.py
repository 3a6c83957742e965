"""Reads a game's declarations, and makes the classes that hold its state.

All three lie over the same words, so a view costs nothing to make and compiled code copies nothing:

    state     what `self` is in the game's own methods
    sampled   a state in look-ahead, whose `legal_moves` is a list in rising order
    view      the same, but read-only, and without what the seat cannot see
"""

import inspect
import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from types import FunctionType
from typing import Any

import numpy as np

from simkit.core import text
from simkit.core.seat import MAX_SEATS
from simkit.errors import InputError
from simkit.game import declarations, hands, pile_assignment, rule_options, sampling
from simkit.game.accessors import Accessors, refusing
from simkit.game.base import Game, members_of
from simkit.game.cards.table import Cards
from simkit.game.declarations import MAX_NUMBERS, ROLE, TEAM, FieldOrPile, Rule, marks_of
from simkit.game.regions import NO_OWNER, Region
from simkit.game.source_analysis import aliases, enums, indexing
from simkit.game.source_analysis.meanings import SourceMeanings
from simkit.game.visibility import ALL
from simkit.jit.ownership import is_internal
from simkit.jit.struct import Field, set_unless_frozen


class Layout:
    _mixin: type[Game] | None = None

    def __init__(self, cls: type[Game], functions: Sequence[FunctionType]) -> None:
        """`functions` are all of its author's that it reaches."""
        self.cls, self._size = cls, cls._size
        self.seats = _seats(cls)
        self.tables: list[Cards] = []
        self.questions: dict[str, Any] = {}
        self.moves = self._moves()
        self.options = {
            n: rule_options.describe(cls, n, r) for n, r in declared(cls) if isinstance(r, Rule)
        }
        self.metrics = _with_mark(cls, declarations.METRIC)
        self.features = _with_mark(cls, declarations.FEATURE)
        self.outcome, self.team, self.role = (
            _only(cls, mark) for mark in (declarations.OUTCOME, TEAM, ROLE)
        )
        self.phrase = _only(cls, declarations.PHRASE)
        if self.phrase and self.questions:
            raise InputError(
                f"{cls.__name__} asks questions, so in place of @simkit.phrase give each its "
                'words, as in simkit.question(cards, says="buys {}").'
            )
        places = ((n, place) for n, place in declared(cls) if isinstance(place, FieldOrPile))
        self.places = {name: self._place(name, place) for name, place in places}
        self.reading = SourceMeanings(cls, self.places, self.options, functions)
        self.members = enums.by_place(self.reading)
        self._assigned = aliases.assigned_piles(self.reading, functions)
        self.indexing = indexing.of(self.reading, functions)
        self.regions: list[Region] = []
        self._erasers: dict[int, sampling.Eraser] = {}
        self.dealt: Sequence[str] = ()
        """The names of what its hands can hold."""
        self.state: Any
        self.sampled: Any
        self.view: Any
        if is_internal(cls.__module__):  # a packaged game is its own struct
            self.state, self.sampled, self.view = cls, cls._sampled_, vars(cls)["_view_"]
        else:
            self._build()

    def _moves(self) -> tuple[str, ...]:
        return _declared_moves(self.cls)

    def _place(self, name: str, place: FieldOrPile) -> FieldOrPile:
        return place

    def kinds_of(self, table: Cards) -> Cards:
        """A house rule's table takes the place of its parent's."""
        held = itertools.chain(*(vars(parent).items() for parent in self.cls.__mro__))
        now = getattr(self.cls, next((name for name, member in held if member is table), ""), None)
        return now if isinstance(now, Cards) else table

    def overrides(self, name: str) -> bool:
        return not is_internal(getattr(getattr(self.cls, name), "__module__", "simkit"))

    @property
    def has_secrets(self) -> bool:
        is_unheard = any(not question._is_heard_ for question in self.questions.values())
        return is_unheard or any(place.seen_by != ALL for place in self.places.values())

    def new_state(self, values: dict[str, Any], players: int) -> Game:
        state = self.state()
        self._set(state, "players", players)
        for name, spec in self.options.items():
            value = values[text.key_name(name)]
            if spec["kind"] == "str":
                self._set(state, f"_{name}_index_", spec["choices"].index(value))
            else:
                self._set(state, name, value)
        return state

    def _set(self, state: Game, name: str, value: Any) -> None:
        field = state._fields[name]
        assert not field.limits or value in field.limits, "machine code relies on the limits"
        field.store(state._raw, value)

    def without_state(self, state: Game, why: str) -> Game:
        """A copy in which only the players and the rules can be read."""
        fields = (n for n, f in self.state._fields.items() if n[0] != "_" and n != "players")
        hidden = {*self.places, *fields} - self.options.keys()
        refused = {name: refusing(why.format(name)) for name in hidden}
        body = refused | {"__module__": self.cls.__module__, "_state_": self.state}
        return type(self.cls.__name__, (self.state,), body, laid_out=True)(state._raw.copy())

    def set_sides(self, state: Game, of_seat: Sequence[int], count: int) -> None:
        if state._has_sides_:
            state._sides_[: state.players], state._side_count_ = of_seat, count

    def held(self, name: str) -> Any:
        """The `Choices` of a pile or field that is kept in blocks; otherwise None."""
        return None

    def follow(self, state: Game) -> None:
        """In a game with cards: from its start, what each seat knows."""
        raise NotImplementedError

    def seen(self, state: Game, viewer: int) -> Any:
        """A view of its own. Of what is unseen, it keeps only what `sample` may use."""
        raw = state._raw[: self.view._size].copy()
        if self.regions:
            if viewer not in self._erasers:
                self._erasers[viewer] = sampling.Eraser(self.regions, viewer)
            self._erasers[viewer].erase(self.state(raw))
        if "_viewer_" in self.view._fields:
            raw[self.view._fields["_viewer_"].offset] = viewer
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
            self.regions += [Region(name, place, self._take(place.words), seat) for seat in owners]
        self._require_room(sum(region.place.words for region in self.regions))
        slots = self._slots()
        shared |= self._for_sampling() | (self._for_rebinding(slots) if slots else {})
        shared["_words_"] = Field(int, (self._size,), offset=0)
        own, seen, fixed = dict[str, object](), dict[str, object](), dict[str, object]()
        for name, place in self.places.items():
            made = Accessors(name, place, starts[name], self.members.get(name, ()), shared)
            if place.is_pile:
                own[name] = made.pile(slots[name], [*slots].index(name))
                seen[name] = made.seen_pile()
                fixed |= {} if name in self._assigned else {name: made.fixed_pile()}
            else:
                own[name] = made.field(max(self.seats), is_view=False)
                seen[name] = made.field(max(self.seats), is_view=True)
        fixed |= {"_assigns_piles_": True} if self._assigned else {"_is_moved_": False}
        in_state, in_sampled, in_view = self.cls._extras_(self.overrides)
        self._make_classes(
            shared | own | fixed | in_state,
            shared | own | in_state | in_sampled,
            shared | seen | ONLY_IN_STATES | in_view,
        )

    def _require_room(self, numbers: int) -> None:
        if numbers > MAX_NUMBERS:
            raise InputError(
                f"{self.cls.__name__}'s fields and piles hold {numbers:,} numbers, and the limit "
                f"is {MAX_NUMBERS:,}. Make them smaller."
            )

    def _make_classes(
        self, state: dict[str, Any], sampled: dict[str, Any], view: dict[str, Any]
    ) -> None:
        table, self.dealt = hands.find(self.regions, self.held)
        self.state = self._subclass(state | {"_hands_": table})
        self.sampled = self._subclass(sampled)
        self.view = self._subclass(view, frozen=True)
        for cls in (self.state, self.sampled, self.view):
            cls._state_, cls._sampled_, cls._view_ = self.state, self.sampled, self.view

    def _subclass(self, body: dict[str, Any], frozen: bool = False) -> Any:
        body = body | {"__module__": self.cls.__module__, "__setattr__": _set_declared}
        parents = (self.cls, self._mixin) if self._mixin else (self.cls,)
        return type(self.cls.__name__, parents, body, frozen=frozen, laid_out=True)

    def _header(self) -> dict[str, Any]:
        """What every game has, unless the one that it extends has laid that out already."""
        counts = range(min(self.seats), max(self.seats) + 1)
        found: dict[str, Any] = {
            "players": replace(self.cls._fields["players"], readonly=True, limits=counts),
            "_viewer_": self.cls._fields.get("_viewer_") or Field(int, offset=self._take(1)),
            "_move_count_": len(self.moves),
            "_has_sides_": True,
            "_sides_": Field(int, (max(self.seats),), offset=self._take(max(self.seats))),
            "_side_count_": Field(int, offset=self._take(1)),
            "_has_outcome_": bool(self.outcome),
            "_has_secrets_": self.has_secrets or self.cls._kept_ is not None,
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
            "scores": Field(int, (max(self.seats),), "players", offset=self._take(max(self.seats))),
        }

    def _options(self) -> Iterator[tuple[str, Any]]:
        for name, spec in self.options.items():
            field = Field(int, readonly=True, offset=self._take(1))
            if spec["kind"] == "str":
                yield f"_{name}_index_", replace(field, limits=range(len(spec["choices"])))
                yield name, _chosen(f"_{name}_index_", tuple(spec["choices"]))
            else:
                kind, limits = rule_options.KINDS[spec["kind"]], rule_options.limits(spec)
                yield name, replace(field, kind=kind, limits=limits)

    def _for_rebinding(self, slots: dict[str, range]) -> dict[str, Any]:
        homes = np.full(sum(map(len, slots.values())), pile_assignment.NO_HOME)
        for region in (region for region in self.regions if region.is_pile):
            homes[slots[region.name][max(region.owner, 0)]] = region.start
        return {
            "_homes_": homes,
            "_slots_": Field(int, homes.shape, offset=self._take(len(homes))),
            "_surplus_": Field(int, (len(slots),), offset=self._take(len(slots))),
            "_is_moved_": Field(bool, offset=self._take(1)),
            "_moved_at_": Field(int, offset=self._take(1)),
        }

    def _slots(self) -> dict[str, range]:
        """By pile. Those of the seats have room for twice as many, as they are moved about."""
        found, first = {}, 0
        for name, place in self.places.items():
            if place.is_pile:
                found[name] = range(
                    first, first := first + (2 * max(self.seats) if place.per_seat else 1)
                )
        return found

    def _for_sampling(self) -> dict[str, Any]:
        why = self._why_no_samples(self.regions)
        return sampling.fields_for(self.regions, self._take) | {"_cannot_sample_": why}

    def _why_no_samples(self, regions: Sequence[Region]) -> str:
        unseen = [r.name for r in regions if r.place.seen_by != ALL and not r.is_pile]
        if not unseen or self.overrides("resample"):
            return ""
        return (
            f"{self.cls.__name__} has no look-ahead: give it a method resample(self, rng) "
            f"that invents the unseen field '{unseen[0]}'"
        )


ONLY_IN_STATES = {
    name: refusing(f"a view has no `{name}`; take a state first, with view.sample(rng)")
    for name in ("step", "copy")
}


def _chosen(index: str, choices: tuple[str, ...]) -> property:
    return property(lambda self: choices[getattr(self, index)])


def _set_declared(self: Game, name: str, value: object) -> None:
    if name not in self._fields and not hasattr(getattr(type(self), name, None), "__set__"):
        raise AttributeError(
            f"'{name}' is not part of the game's state; declare it, as in {name} = simkit.field()"
        )
    set_unless_frozen(self, name, value)


def declared(cls: type) -> list[tuple[str, Any]]:
    """In the order written, parents first. A plain value in a subclass is a rule's new default."""
    found: dict[str, Any] = {}
    for name, member in members_of(cls):
        had = found.get(name)
        if isinstance(had, Rule) and isinstance(member, (int, float, str)):
            member = replace(had, default=member)
        is_override = marks_of(had) and inspect.isfunction(member) and not marks_of(member)
        found[name] = had if is_override else member
    return list(found.items())


def _with_mark(cls: type, mark: str) -> dict[str, Any]:
    return {n: getattr(cls, n) for n, member in declared(cls) if mark in marks_of(member)}


def _only(cls: type, mark: str) -> Any:
    """The method with this mark, if any. A house rule's takes the place of its parent's."""
    found = _with_mark(cls, mark)
    for parent in cls.__mro__:
        if len(own := [name for name in found if name in vars(parent)]) > 1:
            raise InputError(f"{cls.__name__} has @simkit.{mark} on {' and '.join(own)}. Keep one.")
        if own:
            return found[own[0]]
    return None


def _takes_move(method: Callable[..., object]) -> bool:
    return len(inspect.signature(method).parameters) > 1


def _seats(cls: type[Game]) -> tuple[int, ...]:
    if not hasattr(cls, "seats"):
        raise InputError(f"{cls.__name__} needs its player counts, as in `seats = range(2, 5)`.")
    given: Any = cls.seats
    many = isinstance(given, (range, tuple, list, set, frozenset)) and 0 < len(given) < 100
    name = f"{cls.__name__}'s player count (`seats`)"
    return tuple(
        dict.fromkeys(text.integer(name, n, 1, MAX_SEATS) for n in (given if many else [given]))
    )


def _declared_moves(cls: type[Game]) -> tuple[str, ...]:
    given: Any = getattr(cls, "moves", None)
    if given is None or isinstance(given, str) or inspect.isroutine(given):
        raise InputError(
            f'{cls.__name__} needs the names of its moves, as in `moves = ("hold", "roll")`, '
            "or their number."
        )
    is_listed = hasattr(given, "__len__")
    count = len(given) if is_listed else given
    count = text.integer(f"The number of {cls.__name__}'s moves", count, 1, declarations.MAX_MOVES)
    listed = given if is_listed else range(count)
    return tuple(str(getattr(move, "name", move)) for move in listed)
