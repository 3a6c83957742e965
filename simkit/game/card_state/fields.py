"""Fields that hold more than whole numbers, or are indexed by cards. And `self.cards` itself."""

import operator
from collections.abc import Callable, Iterator
from typing import Any, ClassVar, NamedTuple

from simkit.game.card_state import blocks
from simkit.game.card_state.piles import CardPile
from simkit.game.card_state.state import CardState
from simkit.game.cards.card import KIND, Card
from simkit.game.cards.table import Kinds
from simkit.game.choices import Choices
from simkit.game.errors import UnseenError
from simkit.game.knowledge import requests
from simkit.game.visibility import sees
from simkit.jit.handle import Handle
from simkit.jit.scratch import is_compiled

UNCHECKED = True
"""`Parts` tests each index itself."""
CHECKED = True
"""Its numbers come from users, and must not wrap."""


class Access(NamedTuple):
    """How a part of a field is read and written, given the state and its place."""

    read: Callable[[CardState, int], Any]
    write: Callable[[CardState, int, Any], None]


def _changing(state: CardState) -> CardState:
    if state._is_view_:
        raise TypeError("a view is read-only; take a state first, with view.sample(rng)")
    return state


def number(name: str, kind: type) -> Access:
    """In a word."""

    def read(state: CardState, place: int) -> Any:
        return state._reals_[place] if kind is float else kind(state._words_[place])

    def write(state: CardState, place: int, value: Any) -> None:
        if kind is float:
            _changing(state)._reals_[place] = value
        else:
            _changing(state)._words_[place] = bool(value) if kind is bool else value

    return Access(read, write)


def member(name: str, choices: type[Choices]) -> Access:
    """In a word, which is zero for None."""

    def read(state: CardState, place: int) -> Any:
        return choices.item(state, state._words_[place] - 1) if state._words_[place] else None

    def write(state: CardState, place: int, value: Any) -> None:
        if (code := choices.code(value)) < 0 and value is not None:
            words = (
                "" if is_compiled() else f"'{name}' holds {choices.noun}, but is given {value!r}"
            )
            raise TypeError(words)
        _changing(state)._words_[place] = code + 1

    return Access(read, write)


def card(kind: type[CardPile]) -> Access:
    """As a pile of at most one, so that it is followed as any card is."""

    def read(state: CardState, slot: int) -> Any:
        (pile := kind(state, slot))._look_()
        return pile._item_(0) if pile else None

    def write(state: CardState, slot: int, value: Any) -> None:
        (pile := kind(state, slot)).clear()
        if value is not None:
            pile.append(value)

    return Access(read, write)


class Parts(Handle):
    """A field, or a row of one, that is indexed by a seat, a card or a number."""

    __slots__ = _fields = ("_state_", "_place_")
    _name_: ClassVar[str]
    _extent_: ClassVar[int]
    _stride_: ClassVar[int]
    _read_: ClassVar[Any]
    _write_: ClassVar[Any]
    _is_by_seat_: ClassVar[bool] = False
    _seen_by_: ClassVar[str] = "all"
    _kinds_: ClassVar[Any] = None
    """The class of the cards that index it."""
    _is_public_: ClassVar[bool] = False

    def __init__(self, state: CardState, place: int) -> None:
        self._state_, self._place_ = state, place

    def __len__(self) -> int:
        return self._state_.players if self._is_by_seat_ else self._extent_

    def _at_(self, key: Any) -> int:
        if self._kinds_ is not None and isinstance(key, (str, Card)):
            if (index := self._kinds_._kind_of_(key)) < 0:
                raise KeyError("" if is_compiled() else f"'{self._name_}' has no card {key!r}")
        else:
            index = operator.index(key)
            index += len(self) if index < 0 else 0
        if not 0 <= index < len(self):
            raise IndexError("" if is_compiled() else f"'{self._name_}' has no part {key!r}")
        state = self._state_
        if self._is_by_seat_ and state._is_view_ and not sees(self._seen_by_, index, state):
            words = "" if is_compiled() else f"seat {index}'s part of '{self._name_}'"
            raise UnseenError(
                f"a view cannot read {words}; view.sample(rng) invents what is unseen"
            )
        return self._place_ + index * self._stride_

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, slice):
            return [self._read_(self._state_, self._at_(index)) for index in range(len(self))[key]]
        if isinstance(key, tuple):
            return self[key[0]][key[1] if len(key) == 2 else key[1:]]
        return self._read_(self._state_, self._at_(key))

    def __setitem__(self, key: Any, value: Any) -> None:
        if isinstance(key, slice):
            self._fill_(range(len(self))[key], value)
        elif isinstance(key, tuple):
            self[key[0]][key[1] if len(key) == 2 else key[1:]] = value
        else:
            self._write_(self._state_, self._at_(key), value)
            if self._is_public_ and isinstance(key, self._kinds_) and self._state_._is_tracked_:
                _announce(self._state_, key)

    def _fill_(self, indices: range, values: Any) -> None:
        """With one value for all, or with one for each."""
        if isinstance(values, dict):
            raise TypeError(
                "a field takes a list in the table's order; or set field[card] in a loop"
            )
        if isinstance(values, str) or not hasattr(values, "__iter__"):
            for index in indices:
                self._write_(self._state_, self._at_(index), values)
            return
        listed = [part.tolist() if isinstance(part, Parts) else part for part in values]
        if len(listed) != len(indices):
            raise ValueError("a field is given too few or too many values")
        for index, value in zip(indices, listed, strict=True):
            self._write_(self._state_, self._at_(index), value)

    def __iter__(self) -> Iterator[Any]:
        for index in range(len(self)):
            yield self._read_(self._state_, self._at_(index))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, (list, Parts)) and list(self) == list(other)

    def __repr__(self) -> str:
        return repr(self.tolist())

    def tolist(self) -> list[Any]:
        return [part.tolist() if isinstance(part, Parts) else part for part in self]

    copy = __copy__ = tolist

    def __deepcopy__(self, memo: object) -> list[Any]:
        return self.tolist()

    def __contains__(self, value: object) -> bool:
        if self._kinds_ is not None and isinstance(value, (str, Card)):
            raise TypeError("a field holds a number for each card; test field[card] instead")
        return self.count(value) > 0

    def count(self, value: object) -> int:
        return sum(1 for part in self if part == value)

    def index(self, value: object) -> int:
        return list(self).index(value)

    def sum(self) -> Any:
        return sum(part.sum() if isinstance(part, Parts) else part for part in self)


def _announce(state: CardState, card: Card) -> None:
    """A public number changes for this card, so everyone can tell what it is."""
    if card._code_ > KIND:
        requests.send(state, requests.ANNOUNCE, card._code_)


def parts(name: str, inner: Access, **constants: Any) -> Access:
    body = {f"_{key}_": value for key, value in constants.items()} | {
        "__slots__": (),
        "_name_": name,
    }
    body |= {"_read_": staticmethod(inner.read), "_write_": staticmethod(inner.write)}
    kind = type("Field", (Parts,), body)

    def write(state: CardState, place: int, values: Any) -> None:
        (row := kind(state, place))._fill_(range(len(row)), values)

    return Access(lambda state, place: kind(state, place), write)


class PlayedKinds(Kinds):
    """`self.cards`, whose numbers are the state's."""

    __slots__ = _fields = ("_state_",)
    _choices_: ClassVar[type[Choices]]

    def __init__(self, state: CardState) -> None:
        self._state_ = state

    def _at_(self, kind: int) -> Card:
        return self._choices_.item(self._state_, kind)

    def _is_followed_(self) -> bool:
        state = self._state_
        return not state._is_view_ and self._choices_.first >= 0 and state._is_tracked_

    def _picked_(self, kind: int) -> Card:
        """By a number that was just drawn, it is any of them to those who do not see it."""
        state, first = self._state_, self._choices_.first
        if self._is_followed_() and (kind, len(self)) == (
            state._secret_index_,
            state._secret_among_,
        ):
            blocks.clear_offer(state)
            for each in range(len(self)):
                blocks.offer(state, first + each)
            kind = max(requests.send(state, requests.BY_CHANCE, kind, False) - first, kind)
        return self._at_(kind)

    def _copy_(self, kind: int) -> Card:
        if self._is_followed_():
            first = self._choices_.first
            kind = max(requests.send(self._state_, requests.ISSUE, first + kind) - first, kind)
        return self._at_(kind)
