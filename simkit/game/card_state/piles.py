"""A pile of cards as a game's code meets it. `card_layout` makes a subclass for each `Choices`."""

import operator
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, ClassVar

import numpy as np

from simkit.game.card_state import blocks
from simkit.game.card_state.state import CardState
from simkit.game.cards.card import KIND
from simkit.game.choices import Choices
from simkit.game.errors import RuleError, UnseenError
from simkit.game.knowledge import requests
from simkit.game.ledger import EVERYONE, LENGTH, SEERS, START
from simkit.game.pile_assignment import users_line
from simkit.jit.digests import mixed
from simkit.jit.handle import Handle
from simkit.jit.primitives import address
from simkit.jit.scratch import is_compiled

UNCHECKED = True
"""It tests the indices that it is given itself."""
SELDOM = "_watch_", "_let_go_", "_show_"

_UNSEEN = "a view cannot read the cards of '{name}'; see its known(), or take view.sample(rng)"
_READ_ONLY = "a view is read-only; change a copy, such as list(view.{name})"
_NOT_FOLLOWED = "what the seats know of the cards is not followed here; `simkit check` says why"
UNSURE = (
    "a card is put into an unseen pile by name after a secret pick, which it may give away. Move "
    "the picked card itself. If all are meant to know the new card, show it with pile.show([card])"
)


@Sequence.register  # for `match`
class CardPile(Handle):
    """Behaves as a list."""

    __slots__ = _fields = ("_state_", "_block_")
    _choices_: ClassVar[type[Choices]]

    def __init__(self, state: CardState, block: int) -> None:
        self._state_, self._block_ = state, block

    def _say_(self, words: str) -> str:
        return blocks.say(self._state_, self._block_, words)

    def _is_seen_(self) -> bool:
        state = self._state_
        return not state._is_view_ or state._blocks_[self._block_, SEERS] >> state._viewer_ & 1 == 1

    def _look_(self) -> None:
        if not self._is_seen_():
            raise UnseenError(self._say_(_UNSEEN))

    def _changing_(self) -> CardState:
        if self._state_._is_view_:
            raise TypeError(self._say_(_READ_ONLY))
        return self._state_

    def _item_(self, index: int) -> Any:
        cell = blocks.cell_at(self._state_, self._block_, index)
        is_bare = self._state_._is_view_ or not self._choices_.are_cards
        return self._choices_.item(
            self._state_, (cell & KIND if is_bare else cell) - self._choices_.first
        )

    def _cell_(self, item: object) -> int:
        if (code := self._choices_.code(item)) < 0:
            words = "" if is_compiled() else f" holds {self._choices_.noun}, but is given {item!r}"
            raise TypeError(self._say_("'{name}'") + words)
        return code + self._choices_.first

    def _find_(self, item: object, start: int) -> int:
        """-1 if it is not there."""
        if (code := self._choices_.code(item)) >= 0:
            kind = (code + self._choices_.first) & KIND
            for index in range(start, len(self)):
                if blocks.cell_at(self._state_, self._block_, index) & KIND == kind:
                    return index
        return -1

    def _place_(self, index: int) -> int:
        place = operator.index(index)
        place += len(self) if place < 0 else 0
        if not 0 <= place < len(self):
            if not self:
                raise IndexError(self._say_("the pile '{name}' is empty"))
            raise IndexError(self._say_("the pile '{name}' has no item at that index"))
        return place

    def _watch_(self, index: int, among: int) -> None:
        """Others cannot follow an index that was just drawn by chance, or given in secret."""
        state = self._state_
        if index == state._secret_index_ and state._secret_among_ in (among, -1):
            requests.send(state, requests.STIR, self._block_)

    def _let_go_(self) -> None:
        """All its cards are about to leave."""
        requests.send(self._state_, requests.TIDY, self._block_)
        for index in range(0 if self._choices_.are_cards else len(self)):
            if self._state_._is_tracked_:
                requests.send(self._state_, requests.LET_GO, self._block_, index, True)

    def _refill_(self, items: list[Any]) -> None:
        self.clear()
        for item in items:
            self.append(item)

    def _lose_order_(self) -> None:
        if self._state_._is_tracked_:
            requests.send(self._state_, requests.STIR, self._block_)

    def __len__(self) -> int:
        return blocks.length(self._state_, self._block_)

    def __iter__(self) -> Iterator[Any]:
        self._look_()
        index = 0
        while index < len(self):
            yield self._item_(index)
            index += 1

    def __reversed__(self) -> Iterator[Any]:
        return reversed(list(self))

    def __getitem__(self, index: int | slice) -> Any:
        self._look_()
        if isinstance(index, slice):
            return [self._item_(place) for place in range(len(self))[index]]
        place = self._place_(index)
        if not self._state_._is_view_ and self._state_._is_tracked_:
            self._watch_(place, len(self))
        return self._item_(place)

    def __setitem__(self, index: Any, item: Any) -> None:
        if isinstance(index, slice):
            items = list(self)
            items[index] = item
            self._refill_(items)
        else:
            place = self._place_(index)
            self.pop(place)
            self.insert(place, item)

    def __delitem__(self, index: int | slice) -> None:
        state = self._changing_()
        places = (
            list(range(len(self))[index]) if isinstance(index, slice) else [self._place_(index)]
        )
        if state._is_tracked_:
            requests.send(state, requests.TIDY, self._block_)
        is_kept = [True] * len(self)
        for place in places:
            is_kept[place] = False
            if state._is_tracked_ and not self._choices_.are_cards:
                requests.send(state, requests.LET_GO, self._block_, place, True)
        self._reorder_(state, [place for place in range(len(self)) if is_kept[place]])
        state._blocks_[self._block_, LENGTH] -= len(places)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, (list, CardPile)) and list(self) == list(other)

    def __add__(self, other: Iterable[Any]) -> list[Any]:
        return [*self, *other]

    def __radd__(self, other: Iterable[Any]) -> list[Any]:
        return [*other, *self]

    def __mul__(self, times: int) -> list[Any]:
        return list(self) * times

    __rmul__ = __mul__

    def __lt__(self, other: Iterable[Any]) -> bool:
        return list(self) < list(other)

    def __iadd__(self, more: Iterable[Any]) -> "CardPile":
        self.extend(more)
        return self

    def __repr__(self) -> str:
        return repr(list(self))

    def append(self, item: Any) -> None:
        blocks.put(self._changing_(), self._block_, self._cell_(item))

    def extend(self, more: Iterable[Any]) -> None:
        state = self._changing_()
        if isinstance(more, type(self)) and more._belongs_(state):
            blocks.put_all(state, self._block_, more._block_)
        else:
            for item in more:
                self.append(item)

    def _belongs_(self, state: CardState) -> bool:
        if not is_compiled() and self._state_ is state:
            return True
        return not self._state_._is_view_ and address(self._state_) == address(state)

    def insert(self, index: int, item: Any) -> None:
        state, size = self._changing_(), len(self)
        place = max(operator.index(index) + size, 0) if index < 0 else min(index, size)
        self.append(item)
        if state._is_tracked_:
            requests.send(state, requests.TIDY, self._block_)
            self._watch_(place, size + 1)
        cells, first = state._cells_, state._blocks_[self._block_, START]
        for later in range(first + size, first + place, -1):
            cells[later], cells[later - 1] = cells[later - 1], cells[later]

    def pop(self, index: int = -1) -> Any:
        state, place = self._changing_(), self._place_(index)
        if state._is_tracked_:
            self._watch_(index, len(self))
            request = requests.TIDY if self._choices_.are_cards else requests.LET_GO
            requests.send(state, request, self._block_, place)
        item = self._item_(place)
        blocks.delete(state, self._block_, place)
        return item

    def remove(self, item: Any) -> None:
        state = self._changing_()
        place = self.index(item)
        if state._is_tracked_:
            requests.send(state, requests.REMOVE, self._block_, place, self._cell_(item))
        blocks.delete(state, self._block_, place)

    def clear(self) -> None:
        state = self._changing_()
        if state._is_tracked_:
            self._let_go_()
        state._blocks_[self._block_, LENGTH] = 0

    def __contains__(self, wanted: object) -> bool:
        self._look_()
        return self._find_(wanted, 0) >= 0

    def count(self, wanted: object) -> int:
        self._look_()
        code, found = self._choices_.code(wanted), 0
        kind = (code + self._choices_.first) & KIND if code >= 0 else -1
        for index in range(len(self)):
            found += blocks.cell_at(self._state_, self._block_, index) & KIND == kind
        return found

    def index(self, wanted: object, start: int = 0, stop: int = 1 << 30) -> int:
        self._look_()
        place = self._find_(wanted, max(start + len(self), 0) if start < 0 else start)
        if not 0 <= place < (stop + len(self) if stop < 0 else stop):
            words = "" if is_compiled() else f" does not hold {wanted!r}"
            raise ValueError(self._say_("the pile '{name}'") + words)
        return place

    def copy(self) -> list[Any]:
        return list(self)

    __copy__ = copy

    def __deepcopy__(self, memo: object) -> list[Any]:
        return list(self)

    def sort(self, *, key: Any = None, reverse: bool = False) -> None:
        state, items = self._changing_(), list(self)
        self._lose_order_()
        keys = [item if key is None else key(item) for item in items]
        self._reorder_(state, sorted(range(len(keys)), key=lambda at: keys[at], reverse=reverse))

    def reverse(self) -> None:
        self._reorder_(self._changing_(), list(range(len(self) - 1, -1, -1)))

    def _reorder_(self, state: CardState, order: list[int]) -> None:
        cells = [blocks.cell_at(state, self._block_, index) for index in order]
        for index in range(min(len(cells), len(self))):
            state._cells_[state._blocks_[self._block_, START] + index] = cells[index]

    def show(self, cards: Any = None, to: int | None = None) -> None:
        """Show some of its cards, or all, to a seat or to everyone. They go on knowing them."""
        state = self._changing_()
        if not (to is None or 0 <= operator.index(to) < state.players):
            raise RuleError(
                "cards are shown to seat {}, but there are {} players", to, state.players
            )
        if cards is None:
            items = list(self)
        else:
            is_one = isinstance(cards, str) or not hasattr(cards, "__iter__")
            items = [cards] if is_one else list(cards)
            for item in items:
                if items.count(item) > self.count(item):
                    raise ValueError(
                        self._say_(
                            "the pile '{name}' does not hold what it shows; for a seat, write to="
                        )
                    )
        if state._is_tracked_:
            self._show_(items, EVERYONE if to is None else 1 << to)
        elif state._is_sample_:
            for seat in range(state.players) if to is None else range(to, to + 1):
                for item in items:
                    state._glimpses_[seat] = mixed(state._glimpses_[seat], self._cell_(item) & KIND)

    def _show_(self, items: list[Any], viewers: int) -> None:
        blocks.clear_offer(self._state_)
        for item in items:
            blocks.offer(self._state_, self._cell_(item))
        requests.send(self._state_, requests.SHOW, self._block_, viewers)

    def known(self) -> list[Any]:
        """The cards that the viewer knows to be in it; in the table's order, if unseen."""
        state = self._state_
        if self._is_seen_():
            return list(self)
        if not (state._is_tracked_ or state._is_sample_):
            raise RuleError(UNSURE if state._is_unsure_ else _NOT_FOLLOWED)
        return [
            self._choices_.item(state, kind - self._choices_.first)
            for kind in known_kinds(state, self._block_)
        ]


def known_kinds(state: CardState, block: int) -> list[int]:
    """Those that the viewer knows an unseen block to hold, in rising order."""
    room = np.empty(blocks.length(state, block) + 2, np.int32)
    room[0], room[1] = block, state._viewer_
    count = requests.known(state, room) if state._is_tracked_ else 0
    return [int(room[index]) for index in range(count)]


def assign(kind: type[CardPile], state: CardState, slot: int, items: Any) -> None:
    """Bind a slot to a pile of this state, or to a new one with these items."""
    old = kind(state, state._bound_[slot])
    old._changing_()
    if isinstance(items, kind) and items._belongs_(state):
        block = items._block_
    else:
        kind(state, block := blocks.add(state, slot)).extend(items)
        if not is_compiled() and isinstance(items, list):
            blocks.given_lists(state).append((items, items.copy(), users_line()))
    if state._is_tracked_ and block != old._block_:
        old._let_go_()
    blocks.bind(state, slot, block)


@Sequence.register
class CardPiles(Handle):
    """One for each seat, as a list of lists. For a moment there may be more, or fewer."""

    __slots__ = _fields = ("_state_", "_first_")
    _pile_: ClassVar[type[CardPile]]
    _room_: ClassVar[int]

    def __init__(self, state: CardState, first: int) -> None:
        self._state_, self._first_ = state, first

    def __len__(self) -> int:
        return int(self._state_.players + self._state_._extra_[self._first_])

    def _seat_(self, index: int) -> int:
        if 0 <= (seat := operator.index(index)) < len(self):
            return seat
        if not -len(self) <= seat < 0:
            raise IndexError(self._no_seat_())
        return seat + len(self)

    def _no_seat_(self) -> str:
        name = "" if is_compiled() else self._state_._slot_names_[self._first_]
        return "" if is_compiled() else f"'{name}' has one part for each player, counted from 0"

    def _of_(self, seat: int) -> CardPile:
        return self._pile_(self._state_, self._state_._bound_[self._first_ + seat])

    def __getitem__(self, index: int | slice) -> Any:
        if isinstance(index, slice):
            return [self._of_(seat) for seat in range(len(self))[index]]
        return self._of_(self._seat_(index))

    def __setitem__(self, index: Any, items: Any) -> None:
        if isinstance(index, slice):
            piles = list(self)
            piles[index] = items
            self._rebind_(piles)
        else:
            assign(self._pile_, self._state_, self._first_ + self._seat_(index), items)

    def _become_(self, piles: Iterable[Any]) -> None:
        if len(listed := list(piles)) != self._state_.players:
            raise IndexError(self._no_seat_())
        self._rebind_(listed)

    def _rebind_(self, piles: list[Any]) -> None:
        state = self._of_(0)._changing_()
        if len(piles) > self._room_:
            raise IndexError(self._no_seat_())
        for seat in range(len(piles)):
            assign(self._pile_, state, self._first_ + seat, piles[seat])
        for seat in range(len(piles), len(self)):
            blocks.bind(state, self._first_ + seat, blocks.add(state, self._first_ + seat))
        state._extra_[self._first_], state._is_rebound_ = len(piles) - state.players, True

    def __iter__(self) -> Iterator[CardPile]:
        seat = 0
        while seat < len(self):
            yield self._of_(seat)
            seat += 1

    def __reversed__(self) -> Iterator[CardPile]:
        return reversed(list(self))

    def __eq__(self, other: Any) -> bool:
        return list(self) == list(other)

    def __add__(self, other: Iterable[Any]) -> list[Any]:
        return [*self, *other]

    def __radd__(self, other: Iterable[Any]) -> list[Any]:
        return [*other, *self]

    def __repr__(self) -> str:
        return repr(list(self))

    def __delitem__(self, index: int | slice) -> None:
        piles = list(self)
        del piles[index]
        self._rebind_(piles)

    def copy(self) -> list[CardPile]:
        return list(self)

    __copy__ = copy

    def __deepcopy__(self, memo: object) -> list[list[Any]]:
        return [list(pile) for pile in self]

    def index(self, pile: Any) -> int:
        return list(self).index(pile)

    def sort(self, *, key: Any = None, reverse: bool = False) -> None:
        self._rebind_(sorted(self, key=key, reverse=reverse))

    def pop(self, index: int = -1) -> Any:
        pile = self[index]
        del self[index]
        return pile

    def insert(self, index: int, pile: Iterable[Any]) -> None:
        self._rebind_([*self[:index], pile, *self[index:]])

    def append(self, pile: Iterable[Any]) -> None:
        self._rebind_([*self, pile])

    def extend(self, piles: Iterable[Iterable[Any]]) -> None:
        self._rebind_([*self, *piles])

    def clear(self) -> None:
        del self[:]

    def reverse(self) -> None:
        self._rebind_(self[::-1])
