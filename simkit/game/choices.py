"""What a pile, a field or an answer can be: cards, members of an enum, names or numbers."""

import enum
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from simkit.core import text
from simkit.errors import InputError
from simkit.game.cards.card import Card
from simkit.game.cards.table import Cards
from simkit.jit.handle import Handle
from simkit.jit.scratch import is_compiled

MAX_MEMBERS, MAX_VALUES = 100, 8192
"""Of an enum, and of a range or a tuple of names."""


@dataclass(frozen=True)
class _Seats:
    def __repr__(self) -> str:
        return "simkit.SEATS"


SEATS = _Seats()
"""For a question whose answer is a seat."""


class Choices(Handle):
    """Numbers them from 0. Its subclasses have no instances, and so are constants when compiled."""

    size: ClassVar[int]
    names: ClassVar[tuple[str, ...]]
    noun: ClassVar[str]
    """As in "this pile holds ..."."""
    are_cards: ClassVar[bool] = False
    are_seats: ClassVar[bool] = False
    first: ClassVar[int] = -1
    """Their first number among all that the game's piles hold; -1 if none holds them."""

    @classmethod
    def item(cls, state: Any, code: int) -> Any:
        raise NotImplementedError

    @classmethod
    def code(cls, item: object) -> int:
        """Below 0 if it is none of them."""
        raise NotImplementedError


class _OfCards(Choices):
    card: ClassVar[type[Card]]
    are_cards, noun = True, "cards of its table"

    @classmethod
    def item(cls, state: Any, code: int) -> Card:
        if is_compiled():
            return cls.card(code)
        return cls.card(code, state._raw[state._tables_[cls.card] :])

    @classmethod
    def code(cls, item: object) -> int:
        return item._code_ if isinstance(item, cls.card) else cls.card._kind_of_(item)


class _OfMembers(Choices):
    members: ClassVar[list[Any]]
    index: ClassVar[dict[Any, int]]
    types: ClassVar[tuple[type, ...]]

    @classmethod
    def item(cls, state: Any, code: int) -> Any:
        return cls.members[code]

    @classmethod
    def code(cls, item: object) -> int:
        return cls.index[item] if isinstance(item, cls.types) and item in cls.index else -1


class _OfRange(Choices):
    start: ClassVar[int]
    step: ClassVar[int]

    @classmethod
    def item(cls, state: Any, code: int) -> int:
        return cls.start + code * cls.step

    @classmethod
    def code(cls, item: object) -> int:
        if not isinstance(item, (int, np.integer)):
            return -1
        code, rest = divmod(int(item) - cls.start, cls.step)
        return code if 0 <= code < cls.size and not rest else -1


class _OfTruth(Choices):
    size, names, noun = 2, ("no", "yes"), "True or False"

    @classmethod
    def item(cls, state: Any, code: int) -> bool:
        return code != 0

    @classmethod
    def code(cls, item: object) -> int:
        return int(item) if isinstance(item, (int, np.integer, np.bool_)) and 0 <= item <= 1 else -1


def checked(name: str, given: object) -> Any:
    """In its one normal form, which can be hashed. Raises `InputError`."""
    if isinstance(given, (tuple, list)) and given and all(type(item) is str for item in given):
        if len(set(given)) < len(given):
            raise InputError(f"{name} has a name twice. Keep one.")
        given = tuple(given)
    elif isinstance(given, Cards) or given is bool or isinstance(given, _Seats):
        return given
    elif not isinstance(given, (range, enum.EnumType)):
        raise InputError(
            f"{name} must be the game's cards, an enum, a range, a tuple of strings, bool or "
            f"simkit.SEATS, not {text.brief(given)}."
        )
    most = MAX_MEMBERS if isinstance(given, enum.EnumType) else MAX_VALUES
    if not 0 < len(given[: most + 1] if isinstance(given, range) else given) <= most:
        raise InputError(f"{name} must have 1 to {most:,} values.")
    return given


def of(given: Any, seats: int) -> type[Choices]:
    """A new class, for what is `checked`."""
    parent: type[Choices]
    body: dict[str, Any]
    if isinstance(given, Cards):
        parent, body = _OfCards, {"card": given._card_, "names": tuple(given._card_._index_)}
    elif given is bool:
        return type("Choices", (_OfTruth,), {})
    elif isinstance(given, _Seats):
        names = tuple(f"seat {seat}" for seat in range(seats))
        parent, body = _OfRange, {"start": 0, "step": 1, "names": names, "are_seats": True}
        body["noun"] = "seats"
    elif isinstance(given, range):
        parent, body = _OfRange, {"start": given.start, "step": given.step}
        body |= {"names": tuple(map(str, given)), "noun": f"whole numbers in {given}"}
    else:
        members, is_enum = list(given), isinstance(given, enum.EnumType)
        mixed_in = (kind for kind in (int, str) if isinstance(members[0], kind))
        parent, body = _OfMembers, {"members": members, "types": (type(members[0]), *mixed_in)}
        body["index"] = {member: code for code, member in enumerate(members)}
        body["names"] = tuple(member.name for member in members) if is_enum else given
        body["noun"] = f"members of {given.__name__}" if is_enum else f"one of {text.brief(given)}"
    return type("Choices", (parent,), body | {"size": len(body["names"])})
