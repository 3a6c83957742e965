"""The mirror of a game with cards or questions, as long as what the seats know is not followed."""

import functools
import operator
from collections.abc import Callable, MutableSequence, Sequence
from typing import Any

from simkit.game import ledger
from simkit.game.card_state import blocks
from simkit.game.card_state.fields import Parts
from simkit.game.cards.card import Card
from simkit.game.cards.table import Kinds
from simkit.game.choices import Choices
from simkit.game.mirror.lists import Pile, Unfit, pile_type
from simkit.game.mirror.numbers import Mirror, packer
from simkit.game.regions import Region
from simkit.jit.rng import Rng
from simkit.jit.struct import Ints


class _CardPile(Pile):
    __slots__ = ()
    cell: Any
    """Gives an item's number in `blocks`."""
    players: int

    def known(self) -> list[Any]:
        return list(self)

    def show(self, cards: Any = None, to: int | None = None) -> None:
        is_one = isinstance(cards, str) or not hasattr(cards, "__iter__")
        items = [] if cards is None else [cards] if is_one else list(cards)
        is_seat = to is None or 0 <= operator.index(to) < self.players
        if not is_seat or any(items.count(item) > self.count(item) for item in items):
            raise Unfit


class Chance(Rng):
    """As in `card_state.chance`, where nothing is followed: each call has a stream of its own."""

    def __init__(self, words: Ints) -> None:
        super().__init__(words)
        self._own = Rng()

    def _stream(self) -> Rng:
        self._own._raw[0] = self._bits()
        return self._own

    def random(self) -> float:
        return self._stream().random()

    def below(self, n: int) -> int:
        return self._stream().below(n)

    def choice(self, items: Sequence[Any]) -> Any:
        return self._stream().choice(items)

    def shuffle(self, items: MutableSequence[Any]) -> None:
        self._stream().shuffle(items)


class CardMirror(Mirror):
    """Each kind of card is one object, whose columns are ordinary attributes."""

    state: Any
    layout: Any

    def _lay_out(self) -> None:
        self._items: dict[Any, list[Any]] = {}
        self._blocks, self._cells = self.state._blocks_.data, self.state._cells_.data
        self.chance = Chance(self.state._raw[self.state._luck_at_ :])
        super()._lay_out()
        for name in dir(self.layout.cls):
            if isinstance(getattr(self.layout.cls, name, None), Kinds):
                self._add(name, self._kinds_of(getattr(self.state, name)), self.fail)

    def items(self, choices: type[Choices]) -> list[Any]:
        """By code."""
        if choices not in self._items:
            found = [choices.item(self.state, code) for code in range(choices.size)]
            self._items[choices] = (
                _plain_cards(found, choices.first) if choices.are_cards else found
            )
        return self._items[choices]

    def _kinds_of(self, played: Any) -> Kinds:
        cards = self.items(played._choices_)
        body = {"_at_": cards.__getitem__, "__iter__": cards.__iter__, "__slots__": ()}
        return type("Cards", (type(played),), body)(self.state)

    def _add_field(self, name: str) -> None:
        place, state = self.layout.places[name], self.state
        assign = functools.partial(setattr, state, name)
        if not place.is_typed:
            super()._add_field(name)
        elif place.depth:
            parts = getattr(state, name)
            self._add(name, parts if place.of else self._over_words(parts, place.depth), assign)
        else:
            self._body[name] = property(lambda _: getattr(state, name), lambda _, new: assign(new))

    def _over_words(self, parts: Any, depth: int) -> Parts:
        """The same, with a short way for a card or a number."""
        if depth > 1:
            cells: Any = tuple(self._over_words(part, depth - 1) for part in parts)
        else:
            cells = self.words[parts._place_ :][: len(parts)]
        kinds = (kind for kind in self.layout._kinds.values() if kind.are_cards)
        card = next((type(self.items(k)[0]) for k in kinds if k.card is parts._kinds_), None)

        def read(_: Parts, key: Any) -> Any:
            if type(key) is card:
                return cells[key._code_]
            return cells[key] if type(key) is int else parts[key]

        def write(_: Parts, key: Any, value: Any) -> None:
            if type(key) is card and type(value) is int and depth == 1:
                cells[key._code_] = value
            else:
                parts[key] = value

        body = {"__getitem__": read, "__setitem__": write, "__iter__": lambda _: iter(cells)}
        quick = type("Field", (type(parts),), body | {"__slots__": ()})
        return quick(self.state, parts._place_)

    def _pile_type(self, name: str) -> type[Pile]:
        if (choices := self.layout.held(name)) not in self._kinds:
            items, exact = self.items(choices), None
            cell: Callable[[Any], int] = operator.attrgetter("_cell_")
            if choices.are_cards:
                exact = type(items[0])
            else:
                cell = {item: choices.first + code for code, item in enumerate(items)}.__getitem__

            def convert(item: Any) -> Any:
                if type(item) is exact:
                    return item
                return items[code] if (code := choices.code(item)) >= 0 else self.fail()

            kind = self._kinds[choices] = pile_type(exact, convert, _CardPile)
            kind.cell, kind.players = staticmethod(cell), self.state.players
        return self._kinds[choices]

    def _capacity(self, name: str) -> int:
        return int(self.layout.places[name].shape[0] or self.layout.capacity)

    def _read(self, region: Region) -> list[Any]:
        if not (length := self._blocks[region.start, ledger.LENGTH]):
            return []
        start, choices = self._blocks[region.start, ledger.START], self.layout.held(region.name)
        return [self.items(choices)[cell - choices.first] for cell in self._cells[start:][:length]]

    def _write(self, place: int, items: list[Any]) -> None:
        block, table, size = self.regions[place].start, self._blocks, len(items)
        while size > table[block, ledger.ROOM]:
            table[block, ledger.LENGTH] = table[block, ledger.ROOM]
            blocks.grow(self.state, block)
        cells = map(self.piles[place].cell, items)  # type: ignore[attr-defined]
        packer(size, "i")(self._cells, 4 * table[block, ledger.START], *cells)
        table[block, ledger.LENGTH] = size


def _plain_cards(cards: list[Card], first: int) -> list[Card]:
    parent = type(cards[0])
    columns = [name for part in parent._shape_ for name, _ in part]

    def equals(card: Card, other: object) -> bool:
        if type(other) is kind:
            return card is other
        return card.name == other if type(other) is str else parent.__eq__(card, other)

    def refuse(card: Card, name: str, value: object) -> None:
        raise Unfit

    body = {"__slots__": (*columns, "_cell_"), "__eq__": equals, "__hash__": parent.__hash__}
    kind = type("Card", (parent,), body)
    found = []
    for card in cards:
        found.append(twin := kind(card._code_, card._numbers_))
        for name in columns:
            setattr(twin, name, getattr(card, name))
        twin._cell_ = first + card._code_
    kind.__setattr__ = refuse  # type: ignore[assignment]
    return found
