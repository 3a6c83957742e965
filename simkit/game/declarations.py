"""What a game's class can declare: rules, fields, piles, and methods with a mark."""

import enum
import inspect
import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from simkit.core import text
from simkit.errors import InputError
from simkit.game import choices
from simkit.game.cards.table import Cards
from simkit.game.visibility import ALL, NOBODY, SEEN_BY

F = TypeVar("F", bound=Callable[..., Any])

MAX_MOVES = MAX_CAPACITY = 1 << 16
MAX_NUMBERS = 1 << 20
"""In all of a game's fields and piles together."""

METRIC, FEATURE, OUTCOME, TEAM, ROLE = "metric", "feature", "outcome", "team", "role"
PHRASE = "phrase"


@dataclass(frozen=True)
class Rule:
    default: Any
    low: float | None
    high: float | None
    help: str
    choices: tuple[str, ...]


@dataclass(frozen=True)
class FieldOrPile:
    """A field, or with a `deck` a pile, whose shape is then its capacity."""

    shape: tuple[int, ...]
    per_seat: bool
    seen_by: str
    values: range | None
    names: tuple[str, ...]
    deck: str | None = None
    kind: type[enum.IntEnum] | None = None
    """The `IntEnum` that its `names` are."""
    of: Any = None
    per: Any = None

    @property
    def is_typed(self) -> bool:
        """Whether it is more than whole numbers that are indexed by whole numbers."""
        return self.of is not None or self.per is not None

    @property
    def is_pile(self) -> bool:
        return self.deck is not None

    @property
    def depth(self) -> int:
        """How often it is indexed to get one number."""
        return len(self.shape) + self.per_seat

    @property
    def words(self) -> int:
        """For one seat. A pile starts with its length."""
        return math.prod(self.shape) + self.is_pile


@dataclass(frozen=True)
class Question:
    of: Any
    optional: bool
    secret: bool
    help: str
    says: str


def rule(
    default: object,
    low: float | None = None,
    high: float | None = None,
    help: str = "",
    *,
    choices: Iterable[str] = (),
) -> Any:
    """An option of a game, as in `goal: int = simkit.rule(100, 10, 1000, help="...")`.

    It is an int, a float, a bool, or a str among `choices`. A new value never causes a recompile.
    """
    return Rule(default, low, high, help, tuple(choices))


def field(
    shape: int | tuple[int, ...] | None = None,
    per_seat: bool = False,
    seen_by: str = ALL,
    values: range | None = None,
    *,
    names: Iterable[str] = (),
    of: Any = None,
    per: Any = None,
) -> Any:
    """A whole number of a game's state, or an array of them. It is zero when a game starts.

    With `of`, it holds a card, a member of an enum or one of a tuple of strings, and starts as
    None; or it holds a `bool` or a `float`. With `per=cards` there is one for each kind of card.
    `per_seat` puts the seat first, as in `self.dice[seat]`. `seen_by` is "all", "owner", "others",
    "team" or "nobody". `values` says what numbers it can hold, and `names` how to show them.
    """
    extents = () if shape is None else shape if isinstance(shape, (tuple, list)) else (shape,)
    sizes = text.integers("A field's shape", extents, 1, MAX_NUMBERS)
    if not (per is None or isinstance(per, Cards)):
        raise InputError(f"per must be the game's cards, not {text.brief(per)}.")
    of = None if of is int else of if of is None or of is float else choices.checked("of", of)
    return replace(_place(sizes, per_seat, seen_by, values, names, None), of=of, per=per)


def pile(
    capacity: int | None = None,
    per_seat: bool = False,
    seen_by: str = ALL,
    values: range | None = None,
    *,
    deck: str = "",
    names: Iterable[str] = (),
    of: Any = None,
) -> Any:
    """A list that is empty when a game starts, as in `hand = simkit.pile(of=cards, per_seat=True)`.

    `of` is the game's cards, an enum, a range or a tuple of strings. Without it, the pile holds
    whole numbers and needs a `capacity`, and look-ahead deals unseen ones anew among the piles of
    one `deck`. Its length is always public. The other arguments are those of `field`.
    """
    if capacity is None and of is None:
        raise InputError("Say what a pile holds, as in of=cards, or give its capacity.")
    if isinstance(capacity, (Cards, enum.EnumType)):
        raise InputError("Write what a pile holds with of=, as in simkit.pile(of=cards).")
    size = 0 if capacity is None else text.integer("A pile's capacity", capacity, 1, MAX_CAPACITY)
    place = _place((size,), per_seat, seen_by, values, names, str(deck))
    return replace(place, of=None if of is None else choices.checked("of", of))


def question(
    of: Any, optional: bool = False, secret: bool = False, help: str = "", says: str = ""
) -> Any:
    """Something that `take_turn` can ask a seat, as in `buy = simkit.question(cards)`.

    `of` is what an answer can be: the game's cards, an enum, a range, a tuple of strings, `bool` or
    `simkit.SEATS`. If it is `optional`, None is always on offer. Other seats hear the answer,
    unless that is a card or `secret`. A strategy answers with a method of the question's name.
    `says` tells an answer in replays, after the player's name: "buys {}".
    """
    flags = text.boolean("optional", optional), text.boolean("secret", secret)
    return Question(choices.checked("What a question asks for", of), *flags, str(help), str(says))


def _place(
    shape: tuple[int, ...],
    per_seat: object,
    seen_by: object,
    values: object,
    names: Iterable[str],
    deck: str | None,
) -> FieldOrPile:
    per_seat = text.boolean("per_seat", per_seat)
    seen_by = text.choice("seen_by", seen_by, SEEN_BY)
    if seen_by not in (ALL, NOBODY) and not per_seat:
        raise InputError(f'seen_by="{seen_by}" needs per_seat=True, so that it has an owner.')
    if values is not None and not (isinstance(values, range) and values):
        raise InputError(f"values must be a range, such as range(52), not {text.brief(values)}.")
    kind = names if isinstance(names, type) and issubclass(names, enum.IntEnum) else None
    return FieldOrPile(shape, per_seat, seen_by, values, tuple(map(str, names)), deck, kind)


def metric(method: F) -> F:
    """Marks a method that gives a number at the end of each round, for balance studies.

    They report its mean under the method's name. A round for which it gives None is left out.
    """
    return _marked(method, METRIC)


def feature(method: F) -> F:
    """Marks a method of a view that gives `simkit train` a number to learn from, best near -1 to 1.

    It describes the position, or if it takes a move, that move.
    """
    return _marked(method, FEATURE)


def outcome(method: F) -> F:
    """Marks a method of `(self, seat)` that says, once the game is over, whether that seat has won.

    It gives a bool, or a number from 0 to 1. All may win, or none.
    """
    return _marked(method, OUTCOME)


def team(method: F) -> F:
    """Marks a method of `(self, seat)` that gives that seat's team, as a number or a name.

    It may read `players` and the rules, but no state. Partners each get their team's whole win.
    """
    return _marked(method, TEAM)


def role(method: F) -> F:
    """Marks a method of `(self, seat)` that names, once the game is over, that seat's faction."""
    return _marked(method, ROLE)


def phrase(method: F) -> F:
    """Marks a method of `(self, move)` that tells a move about to be made, for replays and play.

    Its words follow the player's name, as in "draws a card". With None, the move's name is used.
    """
    if not (callable(method) and len(inspect.signature(method).parameters) == 2):
        raise InputError("Write @simkit.phrase above a method that takes (self, move).")
    return _marked(method, PHRASE)


def _marked(method: F, mark: str) -> F:
    takes_seat = callable(method) and len(inspect.signature(method).parameters) == 2
    if mark in (OUTCOME, TEAM, ROLE) and not takes_seat:
        raise InputError(f"Write @simkit.{mark} above a method that takes (self, seat).")
    vars(method)["simkit_marks"] = (*marks_of(method), mark)
    return method


def marks_of(member: object) -> tuple[str, ...]:
    return tuple(vars(member).get("simkit_marks", ())) if hasattr(member, "__dict__") else ()


def is_declaration(member: object) -> bool:
    return isinstance(member, (Rule, FieldOrPile, Question, Cards)) or bool(marks_of(member))
