"""The mirror of a game whose fields and piles hold whole numbers."""

import functools
import operator
import struct
from collections.abc import Callable, Iterable
from itertools import compress
from typing import Any

from simkit.game.base import Game
from simkit.game.layout import Layout
from simkit.game.mirror.lists import Pile, SeatPiles, Unfit, pile_type
from simkit.game.regions import Region
from simkit.game.source_analysis import indexing

Assign = Callable[[Any], None]


class _Assigned:
    """With no `__get__`, so that reading finds the instance's own value at Python's full speed."""

    def __init__(self, assign: Assign) -> None:
        self._assign = assign

    def __set__(self, game: Game, value: Any) -> None:
        self._assign(value)


class _Converted:
    """Likewise, for a number, which is assigned so often that each call counts."""

    def __init__(self, name: str, convert: Callable[[Any], Any]) -> None:
        self._name, self._convert = name, convert

    def __set__(self, game: Game, value: Any) -> None:
        game.__dict__[self._name] = self._convert(value)


@functools.cache
def packer(count: int, letter: str) -> Callable[..., None]:
    return struct.Struct(f"{count}{letter}").pack_into


class Mirror:
    """`game` is what `self` is in the rules. Its numbers and piles are Python's own.

    Players read the state's words, so `store` writes into them what has changed. Arrays lie over
    those words all along.
    """

    def __init__(self, layout: Layout, state: Game) -> None:
        self.layout, self.state, self.words = layout, state, state._raw.data
        self.is_moved = self.has_failed = False
        self._values: dict[str, Any] = {}
        self._body: dict[str, Any] = {"_raw": property(self.fail)}
        self._scalars: list[str] = []
        self._pile_names: list[str] = []
        self._kinds: dict[Any, type[Pile]] = {}
        self._owned: dict[int, Pile] = {}
        self._given: list[tuple[list[Any], list[Any]]] = []
        """Lists that became piles in this step, each with a copy."""
        self._lay_out()
        self.game = self._new_game()
        self._size = len(vars(self.game))
        self._offsets = [state._fields[name].offset for name in self._scalars]
        self._read_scalars = operator.attrgetter(*self._scalars)
        self.regions = [r for r in layout.regions if r.is_pile and r.owner < state.players]
        self._find_piles()
        self._stored: list[list[Any]] = [[] for _ in self.piles]
        self._places = range(len(self.piles))

    def _new_game(self) -> Any:
        """What needs no watching lies in slots, which Python reads most quickly."""
        cls, slots = self.layout.cls, tuple(self._values.keys() - self._body.keys())
        body = self._body | {"__slots__": slots, "__setattr__": object.__setattr__}
        kind = type(
            cls.__name__, (self.layout.state,), body | {"__module__": cls.__module__}, laid_out=True
        )
        game: Any = object.__new__(kind)
        for name in slots:
            setattr(game, name, self._values.pop(name))
        vars(game).update(self._values)
        self._values = vars(game)
        return game

    def fail(self, *_: object) -> Any:
        """It is noted, since the rules may have a bare `except:`."""
        self.has_failed = True
        raise Unfit

    def _lay_out(self) -> None:
        for name in "players", "round", *self.layout.options:
            self._add(name, getattr(self.state, name), self.fail)
        self._add_scalar("seat")
        self._add_scalar("_over_", is_converted=False)
        self._add_array("scores")
        for name, place in self.layout.places.items():
            if place.is_pile:
                self._add_pile(name)
            else:
                self._add_field(name)

    def _add(self, name: str, value: Any, assign: Assign | None = None) -> None:
        self._values[name] = value
        self._body |= {name: _Assigned(assign)} if assign else {}

    def _add_field(self, name: str) -> None:
        if self.layout.places[name].depth:
            self._add_array(name)
        else:
            self._add_scalar(name)

    def _add_scalar(self, name: str, is_converted: bool = True) -> None:
        members = self.state._fields[name].members
        if is_converted and (members or self.layout.indexing.needs_ints):
            self._body[name] = _Converted(name, _as_member(members))
        self._add(name, 0)
        self._scalars.append(name)

    def _add_array(self, name: str) -> None:
        array, way = getattr(self.state, name), self.layout.indexing.ways.get(name)
        if way and not self.state._fields[name].members:
            array = array.data if way == indexing.AT_ONCE else _rows(array)
        self._add(name, array, functools.partial(setattr, self.state, name))

    def _pile_type(self, name: str) -> type[Pile]:
        members = self.layout.members.get(name, ())
        if (key := type(members[0]) if members else int) not in self._kinds:
            self._kinds[key] = pile_type(key, _as_member(members))
        return self._kinds[key]

    def _capacity(self, name: str) -> int:
        return self.layout.places[name].shape[0]

    def _add_pile(self, name: str) -> None:
        adopt = functools.partial(self._adopt, self._pile_type(name), self._capacity(name))
        per_seat = self.layout.places[name].per_seat

        def adopt_each(piles: Iterable[Any]) -> list[Pile]:
            self.is_moved = True
            return [adopt(pile) for pile in piles]

        def for_seats(items: Iterable[Any]) -> SeatPiles:
            (piles := SeatPiles(adopt_each(items))).adopt = adopt_each
            return piles

        def assign(items: Any) -> None:
            self._values[name] = for_seats(items) if per_seat else adopt(items)

        self._add(name, for_seats([()] * self.state.players) if per_seat else adopt(()), assign)
        self._pile_names.append(name)

    def _adopt(self, kind: type[Pile], capacity: int, items: Iterable[Any]) -> Pile:
        """A pile of this game is only given another name. Anything else is copied."""
        self.is_moved = True
        if type(pile := self._owned.get(id(items))) is kind:
            assert pile is not None
            pile.capacity = capacity
            pile.extend(())
            return pile
        (pile := kind()).capacity = capacity
        pile.extend(items)
        self._owned[id(pile)] = pile
        if type(items) is list:
            self._given.append((items, items.copy()))
        return pile

    def _find_piles(self) -> None:
        self.piles: list[Pile] = []
        for name in self._pile_names:
            if not isinstance(held := self._values[name], SeatPiles):
                self.piles.append(held)
            elif len(held) == self.state.players:
                self.piles += held
            else:
                self.fail()

    def settle(self) -> None:
        """After a step in which a pile `is_moved`."""
        self._find_piles()
        self._owned = {id(pile): pile for pile in self.piles}
        if len(self._owned) < len(self.piles) or any(now != then for now, then in self._given):
            self.fail()
        self.is_moved, self._given = False, []

    def load(self) -> None:
        """From the words."""
        self._values["round"] = self.state.round
        for name in self._scalars:
            setattr(self.game, name, getattr(self.state, name))
        for place, pile in enumerate(self.piles):
            self._stored[place] = items = self._read(self.regions[place])
            if items:
                pile[:] = items
            else:
                pile.clear()

    def _read(self, region: Region) -> list[Any]:
        size = self.words[region.start]
        return self.words[region.start + 1 :][:size].tolist() if size else []

    def store(self) -> None:
        words, scalars = self.words, self._read_scalars(self.game)
        if type(sum(scalars)) is not int:  # NumPy's numbers have another arithmetic
            self.fail()
        for offset, value in zip(self._offsets, scalars):  # noqa: B905 (strict takes longer)
            words[offset] = value
        if self.is_moved:
            self._find_piles()
        piles, stored = self.piles, self._stored
        for place in compress(self._places, map(operator.ne, piles, stored)):
            stored[place] = pile = piles[place].copy()
            self._write(place, pile)

    def _write(self, place: int, items: list[Any]) -> None:
        packer(len(items) + 1, "q")(self.words, 8 * self.regions[place].start, len(items), *items)

    def finish(self) -> None:
        """Before code that works on the words has the state."""
        if self.is_moved:
            self.settle()
        if self.has_failed or len(self._values) != self._size:
            self.fail()
        self.store()


def _as_member(members: tuple[Any, ...]) -> Callable[[Any], Any]:
    by_number = {int(member): member for member in members}
    if not members:
        return operator.index
    return lambda item: by_number.get(number := operator.index(item), number)


def _rows(array: Any) -> Any:
    return array.data if array.ndim == 1 else tuple(map(_rows, array))
