"""The layout of a game that has cards, questions, or anything else beyond whole numbers.

All its piles are `blocks`, and so are the fields that hold a card or a secret name.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from types import FunctionType
from typing import Any

import numpy as np

from simkit.errors import InputError
from simkit.game import choices, declarations, ledger
from simkit.game.accessors import Accessors
from simkit.game.base import Game, listed_moves
from simkit.game.card_games import WithCards, WithQuestions
from simkit.game.card_state import fields, piles, segments
from simkit.game.card_state.chance import SALTS, Chance
from simkit.game.cards.card import KIND
from simkit.game.cards.table import Cards, numbers_of
from simkit.game.choices import Choices
from simkit.game.declarations import FieldOrPile
from simkit.game.knowledge import requests
from simkit.game.layout import ONLY_IN_STATES, Layout, declared
from simkit.game.questions import asking
from simkit.game.regions import NO_OWNER, Region
from simkit.game.visibility import ALL, NOBODY, OTHERS, OWNER, PARTNERS
from simkit.jit.ownership import is_internal
from simkit.jit.struct import Field, Ints

_WHOLE_NUMBERS = range(-4096, 4096)  # in a pile that does not say what it holds
_LEAST_CAPACITY = 1024
_MAX_SLOTS = 4096

_IN_HEAD = """_draws_ _secret_index_ _secret_among_ _cursor_ _question_ _asked_ _choices_
    _turn_seat_ _turn_count_ _is_stalled_ _is_rebound_"""
_LASTING = "_witnesses_ _chances_ _is_imagined_ _is_sample_"
_HOST = "_host_ _host_seats_ _host_limit_ _host_step_"


def layout_of(cls: type[Game], functions: Sequence[FunctionType]) -> Layout:
    def is_modern(member: object) -> bool:
        if isinstance(member, FieldOrPile):
            return member.is_typed or member.seen_by in (OTHERS, PARTNERS)
        return isinstance(member, (Cards, declarations.Question))

    is_needed = any(is_modern(member) for _, member in declared(cls))
    return CardLayout(cls, functions) if is_needed else Layout(cls, functions)


class CardLayout(Layout):
    def __init__(self, cls: type[Game], functions: Sequence[FunctionType]) -> None:
        if not is_internal(cls.__module__) and "scores" in cls._fields:
            raise InputError(
                f"{cls.__name__} extends a game with an engine of its own, so its fields and piles "
                "hold whole numbers, and it has no card table and no questions."
            )
        self._kinds: dict[Any, type[Choices]] = {}
        self.slot_regions: list[Region | None] = []
        """By slot, the part of a pile or field that it is, unless it is a spare one."""
        super().__init__(cls, functions)

    def _choices(self, given: Any) -> type[Choices]:
        given = self.kinds_of(given) if isinstance(given, Cards) else given
        if (key := given._card_ if isinstance(given, Cards) else given) not in self._kinds:
            self._kinds[key] = choices.of(given, max(self.seats))
            self.tables += [given] if isinstance(given, Cards) else []
        return self._kinds[key]

    def _moves(self) -> tuple[str, ...]:
        names: list[str] = []
        for name, member in declared(self.cls):
            if isinstance(member, Cards):
                self._choices(member)
            elif isinstance(member, declarations.Question):
                kind = self._choices(member.of)
                body = {"_name_": name, "_number_": len(self.questions), "_first_": len(names)}
                body |= {"_choices_": kind, "_is_optional_": member.optional, "__slots__": ()}
                body |= {
                    "_is_heard_": not (member.secret or kind.are_cards),
                    "__doc__": member.help,
                    "_says_": member.says,
                }
                self.questions[name] = type("Question", (asking.Question,), body)
                options = (
                    *kind.names,
                    *([asking.name_for_none(kind.names)] if member.optional else []),
                )
                names += (f"{name} {option}" for option in options)
        if len(names) > declarations.MAX_MOVES:
            raise InputError(
                f"{self.cls.__name__}'s questions have {len(names):,} answers in all, and the "
                f"limit is {declarations.MAX_MOVES:,}."
            )
        return tuple(names) if self.questions else super()._moves()

    def _place(self, name: str, place: FieldOrPile) -> FieldOrPile:
        if place.seen_by == PARTNERS and not self.team:
            raise InputError(f"'{name}' is seen by a team, so mark a method with @simkit.team.")
        if place.per is not None:
            self._choices(place.per)
            place = replace(place, shape=(len(self.kinds_of(place.per)), *place.shape))
        if place.of in (None, float) or (place.is_pile and isinstance(place.of, range)):
            return place
        names = self._choices(place.of).names
        return replace(place, names=names if place.is_pile or place.of is bool else ("-", *names))

    def held(self, name: str) -> type[Choices] | None:
        """What a pile or field holds, if it is kept in blocks."""
        place = self.places[name]
        if place.is_pile:
            members = [m for m in self.members.get(name, ()) if type(m) is not bool]
            return self._choices(place.of or (type(members[0]) if members else _WHOLE_NUMBERS))
        is_named = place.of not in (None, bool, float)
        if is_named and (place.seen_by != ALL or isinstance(place.of, Cards)):
            return self._choices(place.of)
        return None

    def _build(self) -> None:
        body = self._header() | dict(self._options())
        starts = self._lay_out_places()
        body |= self._head() | self._lasting()
        own, seen = dict[str, object](), dict[str, object]()
        for name, place in self.places.items():
            made = Accessors(name, place, starts[name], self.members.get(name, ()), body)
            is_plain = not (place.is_typed or place.is_pile)
            typed = self._accessor(name, starts[name])
            own[name] = made.field(max(self.seats), is_view=False) if is_plain else typed
            is_usual = is_plain and place.seen_by not in (OTHERS, PARTNERS)
            is_hidden = place.seen_by == NOBODY and not self.held(name)
            seen[name] = made.field(max(self.seats), True) if is_usual or is_hidden else typed
        body |= dict(self._cards_and_questions()) | self._for_sampling()
        in_state, in_sampled, in_view = self.cls._extras_(self.overrides)
        in_state |= {"legal_moves": listed_moves} if self.questions else {}
        in_state["_is_view_"], in_view["_is_view_"] = False, True
        self._mixin = WithQuestions if self.questions else WithCards
        self._make_classes(
            body | own | in_state | {"_is_lent_": True},
            body | own | in_state | in_sampled,
            body | seen | ONLY_IN_STATES | in_view | {"_is_lent_": True},
        )
        body["_chance_"]._game_type_ = self.state

    def _lay_out_places(self) -> dict[str, int]:
        """By name, its first word or its first slot."""
        starts, seats = {}, max(self.seats)
        for name, place in self.places.items():
            owners, kind = range(seats) if place.per_seat else [NO_OWNER], self.held(name)
            starts[name] = len(self.slot_regions) if kind else self._size
            for owner in owners:
                if kind:
                    start = len(self.slot_regions)
                    region = Region(name, place, start, owner, partial(self._read, name, start))
                    self.slot_regions += [region] * (1 if place.is_pile else place.words)
                else:
                    region = Region(name, place, self._take(place.words), owner)
                self.regions.append(region)
            self.slot_regions += [None] * (seats if place.is_pile and place.per_seat else 0)
        self._require_room(sum(r.place.words for r in self.regions if not r.reader))
        if len(self.slot_regions) > _MAX_SLOTS:
            raise InputError(
                f"{self.cls.__name__} has {len(self.slot_regions):,} piles and places for cards, "
                f"counting each seat's twice, and the limit is {_MAX_SLOTS:,}."
            )
        self.stored = list(dict.fromkeys(filter(None, map(self.held, self.places))))
        first = 0
        for kind in self.stored:
            kind.first, first = first, first + kind.size
        if first > KIND:
            raise InputError(
                f"{self.cls.__name__}'s piles can hold over {KIND:,} different things."
            )
        return starts

    def _read(self, name: str, first: int, raw: Ints) -> Ints:
        """As `Region.read`."""
        state, place, kind = self.state(raw), self.places[name], self.held(name)
        assert kind
        codes = []
        for slot in range(first, first + (1 if place.is_pile else place.words)):
            row = np.asarray(state._blocks_)[state._bound_[slot]]
            cells = np.asarray(state._cells_)[row[ledger.START] :][: row[ledger.LENGTH]]
            codes.append((cells.astype(np.int64) & KIND) - kind.first)
        if not place.is_pile:
            return np.reshape([c[0] + 1 if len(c) else 0 for c in codes], place.shape)
        is_number = isinstance(place.of, range) or place.of is None
        return (
            np.array([kind.item(state, c) for c in codes[0].tolist()], int)
            if is_number
            else codes[0]
        )

    @property
    def capacity(self) -> int:
        """Of a pile that declares none. It rises in steps, so few new counts compile anew."""
        total = sum(sum(table._columns_["count"]) for table in self.tables)
        kinds = max((kind.size for kind in self._kinds.values() if kind.are_cards), default=0)
        return max(_LEAST_CAPACITY, 1 << (2 * max(total, kinds) - 1).bit_length())

    def _capacity_of(self, region: Region | None) -> int:
        if region is None:
            return self.capacity
        return (region.place.shape[0] or self.capacity) if region.is_pile else 1

    def _words(self, names: str) -> dict[str, Field]:
        kinds = {name: bool if name.startswith("_is_") else int for name in names.split()}
        return {name: Field(kind, offset=self._take(1)) for name, kind in kinds.items()}

    def _head(self) -> dict[str, Any]:
        """What else a turn can change."""
        slots, luck = len(self.slot_regions) + 1, self._take(2)
        found: dict[str, Any] = {"_luck_": Field(int, offset=luck), "_luck_at_": luck}
        found |= self._words(_IN_HEAD) | {"_chance_": type("Rng", (Chance,), {"_is_lent_": True})}
        for name in "_bound_", "_extra_":
            found[name] = Field(np.int32, (slots,), offset=self._take(-(-slots // 2)))
        found["_glimpses_"] = Field(int, (max(self.seats),), offset=self._take(max(self.seats)))
        found["_reals_"] = Field(float, (self._size,), offset=0)
        return found | {"_head_words_": self._size, "_offered_": slots - 1, "_is_moved_": False}

    def _lasting(self) -> dict[str, Any]:
        """What no snapshot has, and the segments."""
        numbers = {table._card_: self._take(len(table._numbers_)) for table in self.tables}
        found: dict[str, Any] = {"_tables_": numbers, "_card_types_": tuple(numbers.items())}
        found |= self._words(_LASTING) | {"_salts_": Field(int, (SALTS,), offset=self._take(SALTS))}
        self._sizes = segments.Sizes(
            [self._capacity_of(region) for region in self.slot_regions if region],
            len(self.slot_regions),
            sum(not region.reader for region in self.regions),
            max(self.seats),
            self.capacity if self.stored else 0,
            bool(self.questions),
        )
        head, found["_stored_"] = self._size, tuple(self.stored)
        found |= segments.fixed_fields(self._sizes, self._take) | self._words(_HOST)
        found["_fixed_words_"] = self._size
        found |= segments.segment_fields(self._sizes, head, self._take)
        names = (region.name if region else "a spare pile" for region in self.slot_regions)
        found["_slot_names_"] = (*names, "the options")
        return found | {"_words_": Field(int, (self._size,), offset=0)}

    def _accessor(self, name: str, start: int) -> property:
        place, kind = self.places[name], self.held(name)
        if kind and place.is_pile:
            return _pile(self._pile_types(kind), start, place.per_seat)
        if kind:
            access = fields.card(self._pile_types(kind)[0])
        elif place.of in (None, bool, float):
            access = fields.number(name, place.of or int)
        else:
            access = fields.member(name, self._choices(place.of))
        for axis in reversed(range(len(place.shape))):
            kinds = self.kinds_of(place.per)._card_ if place.per is not None and not axis else None
            is_public = bool(kinds) and place.seen_by == ALL and self._kinds[kinds].first >= 0
            sizes = {"extent": place.shape[axis], "stride": math.prod(place.shape[axis + 1 :])}
            access = fields.parts(name, access, kinds=kinds, is_public=is_public, **sizes)
        if place.per_seat:
            seen_by = ALL if kind else place.seen_by
            access = fields.parts(
                name, access, stride=place.words, is_by_seat=True, seen_by=seen_by
            )
        return _field(access.read, access.write, start)

    def _pile_types(self, kind: type[Choices]) -> tuple[Any, Any]:
        made = vars(self).setdefault("_made", {})
        if kind not in made:
            one = type("Pile", (piles.CardPile,), {"__slots__": (), "_choices_": kind})
            body = {"__slots__": (), "_pile_": one, "_room_": 2 * max(self.seats)}
            made[kind] = one, type("Piles", (piles.CardPiles,), body)
        return made[kind]

    def _cards_and_questions(self) -> Iterator[tuple[str, Any]]:
        own = dict(declared(self.cls))
        for name, member in own.items():
            if isinstance(member, Cards):
                body = {
                    "__slots__": (),
                    "_card_": member._card_,
                    "_choices_": self._choices(member),
                }
                yield name, _made_of_state(type("Cards", (fields.PlayedKinds,), body))
        yield from ((name, _made_of_state(kind)) for name, kind in self.questions.items())
        if self.questions:
            yield "_answer_by_", asking.answerer(list(self.questions.values()))
            yield from [] if "moves" in own else [("moves", self.moves)]

    def _for_sampling(self) -> dict[str, Any]:
        words = (region for region in self.regions if not region.reader)
        return {"_cannot_sample_": self._why_no_samples(list(words))}

    def new_state(self, values: dict[str, Any], players: int) -> Game:
        state: Any = super().new_state(values, players)
        for table in self.tables:
            shape, names = table._card_._shape_, table._columns_["name"]
            given = {c: [values[f"{name}.{c}"] for name in names] for c, _ in shape.numbers}
            if (total := sum(given["count"])) > self.capacity:
                raise InputError(
                    f"These counts make {total:,} cards, and {self.cls.__name__}'s piles hold "
                    f"{self.capacity:,}. Raise the counts in its table instead."
                )
            numbers = numbers_of(shape, given)
            state._raw[state._tables_[table._card_] :][: len(numbers)] = numbers
        in_use = [bool(region and region.owner < players) for region in self.slot_regions]
        segments.set_up(state, self._sizes, [*map(self._capacity_of, self.slot_regions)], in_use)
        state._cursor_ = -1
        return state

    def set_sides(self, state: Any, of_seat: Sequence[int], count: int) -> None:
        super().set_sides(state, of_seat, count)

        def seers(region: Region) -> int:
            is_public = region.place.seen_by == ALL
            seats = (seat for seat in range(state.players) if region.is_seen_by(seat, state))
            return ledger.EVERYONE if is_public else sum(1 << seat for seat in seats)

        for slot, region in enumerate(self.slot_regions):
            if region:
                is_bag = region.is_pile and region.place.seen_by in (OWNER, PARTNERS)
                first = getattr(self.held(region.name), "first", 0)
                state._slot_table_[slot] = seers(region), is_bag, self._capacity_of(region), first
                state._blocks_[slot, : ledger.CAPACITY] = seers(region), is_bag
        rows = [(r.start, r.place.words, seers(r)) for r in self.regions if not r.reader]
        public = (state._fields[name] for name in ("scores", "round", "_turn_seat_"))
        state._regions_[:] = rows + [(each.offset, each.size, ledger.EVERYONE) for each in public]

    def follow(self, state: Any) -> None:
        """From the start of a game, what each seat knows."""
        requests.ENTRY.load()
        state._is_tracked_ = True

    def seen(self, state: Any, viewer: int) -> Any:
        """Samples need the hidden cards' tokens, so nothing is erased, as in compiled code."""
        raw = state._copy_as_(self.state)._raw
        self.view._fields["_viewer_"].store(raw, viewer if viewer >= 0 else state.players)
        return self.view(raw)


def _made_of_state(kind: Any) -> property:
    return property(lambda state: kind(state))


def _field(read: Callable[..., Any], write: Callable[..., None], start: int) -> property:
    return property(
        lambda state: read(state, start), lambda state, value: write(state, start, value)
    )


def _pile(kinds: tuple[Any, Any], slot: int, per_seat: bool) -> property:
    one, many = kinds
    if per_seat:
        return property(
            lambda state: many(state, slot), lambda state, new: many(state, slot)._become_(new)
        )
    return property(
        lambda state: one(state, state._bound_[slot]),
        lambda state, new: piles.assign(one, state, slot, new),
    )
