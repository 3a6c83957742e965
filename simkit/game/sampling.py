"""Look-ahead cannot cheat: what the seat to move cannot see is erased before it is invented.

Secret piles fall into *groups* that trade cards, and probing finds how each is to be invented:

    KNOWN   a seat can work out which cards the group holds, so they are only shuffled
    DEALT   they come from a known deck, but some are left out unseen. A sample deals from that
            deck, less the cards that the seat sees or saw leave the game
    DRAWN   each is a secret choice or a roll of its own, drawn from what random games put there

The state carries this, with the decks and draws in its `_stock_`. Each word there is a card, and
below it a mask of the seats that know that card to be gone.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from simkit.game.errors import RuleError
from simkit.game.regions import Region
from simkit.game.state import BaseState
from simkit.game.visibility import ALL, OWNER
from simkit.jit.bits import members
from simkit.jit.primitives import wrap
from simkit.jit.rng import Rng, shuffle
from simkit.jit.struct import Field, Ints

SELDOM = "remembered", "follow"

KNOWN, DEALT, DRAWN, UNTRIED = range(4)
"""The last is for piles that random games always leave empty."""

STOCK = 256
"""Cards in all `DEALT` decks and `DRAWN` lists of a game together."""

_SEATS = 8
_EVERYONE = (1 << _SEATS) - 1
_START, _SIZE, _SEERS = range(3)
"""The columns of `_regions_`. A pile's size is 0."""
_KIND, _FIRST, _END, _SHOWS_LOSSES, _IS_REDEALT = _GROUP_COLUMNS = range(5)
_NO_GROUP = -1

_UNPREPARED = "this game cannot be sampled here; `simkit check` says why, and what to declare"
_UNTRIED = "a secret pile that random games never use cannot be sampled; keep its secret in a field"

Group = Mapping[str, Any]
"""Its `kind` and `regions`. Unless it is `KNOWN`, `cards`. If it is `DEALT`, the spots that have it
`in_sight`, whether it `shows_losses` to all, and whether it `is_redealt` in each round."""


def fields_for(regions: Sequence[Region], take: Callable[[int], int]) -> dict[str, Any]:
    """What a game's classes need. `take` makes room in the state."""

    def seers(region: Region) -> int:
        seen_by = region.place.seen_by
        return _EVERYONE if seen_by == ALL else 1 << region.owner if seen_by == OWNER else 0

    rows = [(s.start, 0 if s.is_pile else s.place.words, seers(s)) for s in regions]
    found: dict[str, Any] = {"_regions_": np.array(rows, np.int64).reshape(-1, 3)}
    if not (count := sum(region.is_secret_pile for region in regions)):
        return found
    shapes = {
        "_groups_": (count, len(_GROUP_COLUMNS)),
        "_group_of_": (len(regions),),
        "_stock_": (STOCK,),
    }
    found |= {n: Field(int, shape, offset=take(int(np.prod(shape)))) for n, shape in shapes.items()}
    return found | {
        "_has_secret_piles_": True,
        "_group_count_": Field(int, offset=take(1)),
        "_is_followed_": Field(bool, offset=take(1)),
    }


def by_deck(regions: Sequence[Region]) -> list[Group]:
    """The groups of a game that keeps all its cards in piles, and whose decks all trade."""
    decks: dict[str | None, list[int]] = {}
    for index, region in enumerate(regions):
        if region.is_secret_pile:
            decks.setdefault(region.place.deck, []).append(index)
    return [{"kind": KNOWN, "regions": indices} for indices in decks.values()]


def install(state: BaseState, groups: Sequence[Group]) -> None:
    """With none, the state cannot be sampled."""
    if not state._has_secret_piles_:
        return
    state._group_of_[:], state._group_count_ = _NO_GROUP, len(groups)
    state._is_followed_ = any(group["kind"] == DEALT for group in groups)
    shared, end = dict[tuple[int, ...], int](), 0
    for number, group in enumerate(groups):
        cards, first = tuple(group.get("cards", ())), end
        if group["kind"] == DRAWN:
            first = shared.setdefault(cards, end)
        state._stock_[first : first + len(cards)] = np.array(cards, int) << _SEATS
        end = max(end, first + len(cards))
        flags = group.get("shows_losses", False), group.get("is_redealt", False)
        state._groups_[number] = group["kind"], first, first + len(cards), *flags
        state._group_of_[[*group["regions"], *group.get("in_sight", ())]] = number


def drawn(state: BaseState) -> list[int]:
    """The spots that are `DRAWN`."""
    groups = enumerate(state._group_of_.tolist() if state._has_secret_piles_ else ())
    return [
        i for i, group in groups if group != _NO_GROUP and state._groups_[group, _KIND] == DRAWN
    ]


def untried(regions: Mapping[int, Region], state: BaseState) -> str:
    """The name of a secret pile that is in use but cannot be invented, if there is one."""
    in_use = (index for index, region in regions.items() if state._raw[region.start])
    found = (i for i in in_use if state._groups_[state._group_of_[i], _KIND] == UNTRIED)
    return next((regions[index].name for index in found), "")


class Eraser:
    """In plain Python, makes a copy of a state hold nothing that one viewer cannot know."""

    def __init__(self, regions: Sequence[Region], viewer: int) -> None:
        places, starts, self._unseen = list[int](), list[int](), list[tuple[int, int]]()
        self._fields = np.zeros(0, int)
        for index, region in enumerate(regions):
            own = np.arange(region.start, region.start + region.place.words)
            if region.is_pile:
                places += own[1:].tolist()
                starts += [region.start] * (len(own) - 1)
                self._unseen += [] if region.is_seen_by(viewer) else [(index, region.start)]
            elif not region.is_seen_by(viewer):
                self._fields = np.append(self._fields, own)
        self._places, self._starts = np.array(places, int), np.array(starts, int)
        self._depths, self._viewer = self._places - self._starts, viewer

    def erase(self, state: BaseState) -> None:
        """The unseen cards of a `KNOWN` group are sorted, and all others zeroed."""
        raw, words, pools = state._raw, state._raw.data, dict[int, list[int]]()
        raw[self._places[self._depths > raw[self._starts]]] = 0
        raw[self._fields] = 0
        group_of = state._group_of_.tolist() if self._unseen else []
        for index, start in self._unseen:
            if size := words[start]:
                pools.setdefault(group_of[index], []).extend(range(start + 1, start + 1 + size))
        for group, listed in pools.items():
            places = np.array(listed)
            is_known = group != _NO_GROUP and state._groups_[group, _KIND] == KNOWN
            raw[places] = np.sort(raw[places]) if is_known else 0
        if state._is_followed_:
            state._stock_ &= ~_EVERYONE | (1 << self._viewer if self._viewer >= 0 else 0)


def forget(state: BaseState, rng: Rng) -> None:
    """Zero the unseen fields, and invent the cards of the unseen piles."""
    words, regions, seat = state._words_, state._regions_, state.seat
    for row in range(len(regions)):
        if not regions[row, _SEERS] >> seat & 1:
            for index in range(regions[row, _SIZE]):
                words[regions[row, _START] + index] = 0
    if state._has_secret_piles_:
        if not state._group_count_:
            raise RuleError(_UNPREPARED)
        for group in range(state._group_count_):
            _invent(state, group, rng)


def _invent(state: BaseState, group: int, rng: Rng) -> None:
    words, regions, kind = state._words_, state._regions_, state._groups_[group, _KIND]
    starts = [
        int(regions[row, _START])
        for row in range(len(regions))
        if state._group_of_[row] == group
        and not (regions[row, _SIZE] or regions[row, _SEERS] >> state.seat & 1)
    ]
    if kind == KNOWN:
        cards = _in_order([words[at + 1 + index] for at in starts for index in range(words[at])])
    else:
        cards = _from_stock(state, group, sum(words[at] for at in starts), rng)
    shuffle(cards, len(cards), rng)
    for at in starts:
        for index in range(words[at]):
            words[at + 1 + index] = cards.pop()


def _in_order(cards: list[int]) -> list[int]:
    """Most decks are distinct small numbers, which a mask sorts in one pass."""
    mask = 0
    for card in cards:
        if not 0 <= card < 64 or mask >> card & 1:
            return sorted(cards)
        mask |= wrap(1 << card)
    return [card for card in members(mask)]  # noqa: C416 (a real list, which can be shuffled)


def _from_stock(state: BaseState, group: int, count: int, rng: Rng) -> list[int]:
    """At least so many cards."""
    kind, stock, seat = state._groups_[group, _KIND], state._stock_, state.seat
    first, end = state._groups_[group, _FIRST], state._groups_[group, _END]
    if kind == UNTRIED and count:
        raise RuleError(_UNTRIED)
    cards = [0] * 0
    if kind == DEALT:
        for index in range(first, end):
            stock[index] &= ~_EVERYONE | 1 << seat
            if not stock[index] & _EVERYONE:
                cards.append(stock[index] >> _SEATS)
        for row in range(len(state._regions_)):
            if state._group_of_[row] == group and state._regions_[row, _SEERS] >> seat & 1:
                for card in _held(state, row):
                    if card in cards:
                        cards.remove(card)
    while len(cards) < count:
        cards.append(stock[first + rng.below(end - first)] >> _SEATS)
    return cards


def _held(state: BaseState, row: int) -> Ints:
    start, size = state._regions_[row, _START], state._regions_[row, _SIZE]
    words: Ints = state._words_
    return words[start : start + size] if size else words[start + 1 : start + 1 + words[start]]


def snapshot(state: Any) -> BaseState:
    """For `follow`."""
    return state.copy()


def follow(before: BaseState, state: BaseState, is_deal: bool) -> None:
    """After a step, note which seats saw cards of a `DEALT` group leave the game."""
    for group in range(state._group_count_):
        if state._groups_[group, _KIND] == DEALT:
            first, end = state._groups_[group, _FIRST], state._groups_[group, _END]
            deck = state._stock_[first:end]
            is_shown = not is_deal and state._groups_[group, _SHOWS_LOSSES] != 0
            lost, has_gained = _lost(before, state, group, deck)
            if has_gained or (is_deal and state._groups_[group, _IS_REDEALT]):
                for index in range(len(deck)):
                    deck[index] &= ~_EVERYONE
            else:
                for seers, card in lost:
                    _note_gone(deck, card, _EVERYONE if is_shown else seers)


def _lost(
    before: BaseState, state: BaseState, group: int, deck: Ints
) -> tuple[list[tuple[int, int]], bool]:
    """The cards that left the group, each after who saw it; and whether any of the deck joined."""
    left, came = [(0, 0)] * 0, [0] * 0
    for row in range(len(state._regions_)):
        if state._group_of_[row] == group:
            old = list(_held(before, row))
            for card in _held(state, row):
                if card in old:
                    old.remove(card)
                else:
                    came.append(card)
            left += [(int(state._regions_[row, _SEERS]), card) for card in old]
    lost = [(0, 0)] * 0
    for seers, card in sorted(left):  # of equal cards, the least seen is taken to have moved
        if card in came:
            came.remove(card)
        else:
            lost.append((seers, card))
    return lost, any(word >> _SEATS == card for card in came for word in deck)


def _note_gone(deck: Ints, card: int, seers: int) -> None:
    """For each seat, one more of its copies."""
    for index in range(len(deck)):
        if deck[index] >> _SEATS == card:
            deck[index], seers = deck[index] | seers, seers & deck[index]
