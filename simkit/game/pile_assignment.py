"""Assigning to a pile rebinds its name, as it would a list's, so older names keep the old cards.

Each pile has a *slot*, which is zero while its cards are at home in the state, and otherwise has
their address: another pile's home, or a scratch block. After each step of the game, `settle` takes
all cards home again. So between steps, a state is nothing but its words. The rules look at the
slots of only those piles that they may assign; a sample, which any strategy may change, at all.
"""

import sys
import traceback
from typing import Any

from simkit.core.user_code.tracebacks import point_at
from simkit.game.errors import RuleError
from simkit.game.state import BaseState
from simkit.jit import ownership, scratch
from simkit.jit.primitives import address, part

SELDOM = "settle", "finish"

NO_HOME = -1
"""Of a slot that is used only while a seat's piles are being moved about."""

_OWNER, _ORIGIN, _HEADER = range(3)
"""The words before a block's pile: its state's address, and that of any pile that it copies."""

_CHANGED = "a list is changed after it became a pile; change the pile, or assign list(cards)"
_SHARED = "two piles are left as one and the same list; assign a copy, as in list(other)"

_lines: dict[tuple[str, int], int] = {}


class AliasedPile(RuleError):
    """Its first value is the number of a line."""

    def __str__(self) -> str:
        what, line, *names = self.args
        said = what.format(*names).rstrip(".")
        return said + (point_at("look here", *list(_lines)[line - 1]) if line else "")


def users_line() -> int:
    frames = traceback.walk_stack(sys._getframe())
    for frame, line in frames:
        if not ownership.is_internal(frame.f_globals.get("__name__")):
            return _lines.setdefault((frame.f_code.co_filename, line), len(_lines) + 1)
    return 0


def pile_in(kind: Any, whole: Any, slot: int, home: int) -> Any:
    """`whole` lies over the entire state."""
    if location := whole._slots_[slot]:
        return scratch.struct_at(kind, whole, location)
    return part(kind, whole, home)


def location_for(kind: Any, whole: BaseState, items: Any, is_pile: bool) -> int:
    """What a slot holds once it is given `items`. Piles of one state and size are not copied."""
    whole._is_moved_ = True
    if is_pile:
        if not scratch.is_compiled():
            whole._moved_at_ = users_line()
        if items._capacity_ == kind._capacity_ and _belongs(whole, items):
            return address(items)
    location = scratch.take(whole, _HEADER + kind._size)
    header = scratch.words_at(whole, location, _HEADER)
    header[_OWNER], header[_ORIGIN] = address(whole), address(items) if is_pile else 0
    pile = scratch.struct_at(kind, whole, location + 8 * _HEADER)
    pile._length_ = 0
    pile.extend(items)
    if not scratch.is_compiled() and isinstance(items, list):  # to see if it changes
        scratch.notes(whole).append((items, items.copy(), users_line()))
    return location + 8 * _HEADER


def _is_home(whole: BaseState, location: int) -> bool:
    return bool(0 <= location - address(whole) < 8 * len(whole._words_))


def _belongs(whole: BaseState, pile: Any) -> bool:
    """A pile of any state has at least a header's words before it."""
    if _is_home(whole, address(pile)):
        return True
    try:
        header = scratch.words_at(whole, address(pile) - 8 * _HEADER, _HEADER)
    except LookupError:
        return False
    return bool(header[_OWNER] == address(whole))


def settle(source: BaseState, target: BaseState) -> None:
    """Write the piles of `source` into their homes in `target`, which is itself or a copy of it."""
    homes, cards = source._homes_, [0] * 0
    for slot in range(len(homes)):
        if (location := source._slots_[slot]) and homes[slot] != NO_HOME:
            size = scratch.words_at(source, location, 1)[0]
            cards.extend(scratch.words_at(source, location, 1 + size))
    taken, words = 0, target._words_
    for slot in range(len(homes)):
        if source._slots_[slot] and homes[slot] != NO_HOME:
            for index in range(1 + cards[taken]):
                words[homes[slot] + index] = cards[taken + index]
            taken += 1 + cards[taken]
        target._slots_[slot] = 0
    for place in range(len(target._surplus_)):
        target._surplus_[place] = 0
    target._is_moved_, target._moved_at_ = False, 0


def require_unchanged(given: list[tuple[Any, Any, int]]) -> None:
    """Of lists that became piles, each with its copy and its line. They are then forgotten."""
    while given:
        items, before, line = given.pop()
        if items != before:
            raise AliasedPile(_CHANGED, line)


def finish(state: BaseState) -> None:
    """`settle`, once it is sure that no pile is left with two names."""
    if not scratch.is_compiled():
        require_unchanged(scratch.notes(state))
    if any(state._surplus_):
        raise AliasedPile(
            "the piles of the seats must end as one for each player", state._moved_at_
        )
    for slot in range(len(state._homes_)):
        if location := state._slots_[slot]:
            origin = 0
            if not _is_home(state, location):
                origin = scratch.words_at(state, location - 8 * _HEADER, _HEADER)[_ORIGIN]
            for other in range(len(state._homes_)):
                if other != slot and _location(state, other) in (location, origin):
                    raise AliasedPile(_SHARED, state._moved_at_)
    settle(state, state)


def _location(state: BaseState, slot: int) -> int:
    if location := state._slots_[slot]:
        return int(location)
    return int(address(state) + 8 * state._homes_[slot]) if state._homes_[slot] != NO_HOME else -1
