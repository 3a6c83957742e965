"""The `rng` that a card game's rules get. It lets `knowledge` follow what is shuffled or picked.

Each call has a stream of its own. So when a sample plays its turn again, any one of them can come
out otherwise, by a *salt*, and leave the rest as they were.
"""

from collections.abc import MutableSequence, Sequence
from typing import Any, ClassVar, TypeVar

from simkit.game.card_state import blocks
from simkit.game.card_state.piles import CardPile
from simkit.game.card_state.state import CardState
from simkit.game.cards.card import KIND, Card
from simkit.game.choices import Choices
from simkit.game.knowledge import requests
from simkit.game.ledger import START
from simkit.jit.primitives import address, at, part, times
from simkit.jit.rng import Rng
from simkit.jit.scratch import is_compiled
from simkit.jit.streams import next_below

T = TypeVar("T")

SALTS = 64
"""The first is for cards. The last serves all draws after those that have their own."""
UNCHECKED = True
SELDOM = "_shuffle_followed", "_pick_followed"

_SPREAD = 0x2545F4914F6CDD1D


class Chance(Rng):
    _game_type_: ClassVar[Any]

    @property
    def _game_(self) -> CardState:
        if is_compiled():
            return at(self._game_type_, address(self) - 8 * self._game_type_._luck_at_)
        return vars(self)["game"]

    def _stream_(self, is_for_cards: bool) -> Rng:
        state, bits = self._game_, self._bits()
        state._draws_, state._chances_ = state._draws_ + (not is_for_cards), state._chances_ + 1
        if state._is_guided_:
            salt = state._salts_[0 if is_for_cards else min(state._draws_, SALTS - 1)]
            count = state._shuffles_ if is_for_cards else state._draws_
            bits = times(count, _SPREAD, salt) if salt else bits
        own = part(Rng, state, state._luck_at_ + 1)
        own._state = bits
        return own

    def random(self) -> float:
        return self._stream_(False).random()

    def below(self, n: int) -> int:
        found, state = self._stream_(False).below(n), self._game_
        if n < 2**62:
            state._secret_index_, state._secret_among_ = found, int(n)
        return found

    def choice(self, items: Sequence[T]) -> T:
        state = self._game_
        for choices in state._stored_:
            if (state._is_tracked_ or state._is_guided_) and _are_all(choices, items):
                return _pick_followed(state, choices, items, self._stream_(True))
        return self._stream_(False).choice(items)

    def shuffle(self, items: MutableSequence[Any]) -> None:
        state = self._game_
        if isinstance(items, CardPile):
            _shuffle_block(items._changing_(), items._block_, self._stream_(True), False)
            return
        for choices in state._stored_:
            if (state._is_tracked_ or state._is_guided_) and _are_all(choices, items):
                _shuffle_followed(state, choices, items, self._stream_(True))
                return
        self._stream_(False).shuffle(items)


def of(state: CardState) -> Rng:
    chance = part(state._chance_, state, state._luck_at_)
    if not is_compiled():
        vars(chance)["game"] = state
    return chance


def _are_all(choices: type[Choices], items: Sequence[Any]) -> bool:
    """Names do not count as cards, since they cannot carry a token."""
    for item in items:
        if choices.code(item) < 0 or choices.are_cards != isinstance(item, Card):
            return False
    return len(items) > 0


def _offer(state: CardState, choices: type[Choices], items: Sequence[Any]) -> None:
    blocks.clear_offer(state)
    for item in items:
        blocks.offer(state, choices.code(item) + choices.first)


def _shuffle_block(state: CardState, block: int, rng: Rng, are_loose: bool) -> None:
    """As `Rng.shuffle` does."""
    if state._is_tracked_:
        requests.send(state, requests.BEFORE_SHUFFLE, block)
    cells, first = state._cells_, state._blocks_[block, START]
    for last in range(blocks.length(state, block) - 1, 0, -1):
        a, b = first + last, first + next_below(rng._raw, last + 1)
        cells[a], cells[b] = cells[b], cells[a]
    if state._is_tracked_:
        requests.send(state, requests.AFTER_SHUFFLE, block, are_loose)
    elif state._is_guided_:
        requests.send(state, requests.ARRANGE, block)


def _as_given(state: CardState, choices: type[Choices], cell: int, items: Sequence[T]) -> T:
    """One of the items, and if that is a card, with the cell's token."""
    for item in items:
        if (choices.code(item) + choices.first) & KIND == cell & KIND:
            is_card = choices.are_cards and isinstance(item, Card)
            return choices.item(state, cell - choices.first) if is_card else item
    raise LookupError


def _shuffle_followed(state: CardState, choices: type[Choices], items: Any, rng: Rng) -> None:
    _offer(state, choices, before := list(items))
    _shuffle_block(state, state._offered_, rng, not choices.are_cards)
    for index in range(len(before)):
        cell = blocks.cell_at(state, state._offered_, index)
        items[index] = _as_given(state, choices, cell, before)


def _pick_followed(state: CardState, choices: type[Choices], items: Any, rng: Rng) -> Any:
    _offer(state, choices, items)
    index = rng.below(len(items))
    cell = blocks.cell_at(state, state._offered_, index)
    if state._is_tracked_:
        cell = max(
            requests.send(state, requests.BY_CHANCE, index, not choices.are_cards), cell & KIND
        )
    else:
        state._cells_[state._blocks_[state._offered_, START] + index] = blocks.cell_at(
            state, state._offered_, 0
        )
        state._cells_[state._blocks_[state._offered_, START]] = cell
        requests.send(state, requests.ARRANGE, state._offered_)
        cell = blocks.cell_at(state, state._offered_, 0)
    return _as_given(state, choices, cell, items)
