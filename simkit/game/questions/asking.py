"""A question as the rules ask it, and as a strategy's method of the same name answers it."""

import operator
from collections.abc import Callable, Iterable, Sequence
from typing import Any, ClassVar, cast

from simkit.core import text
from simkit.errors import WrongAnswer
from simkit.game.base import listed_moves
from simkit.game.card_state import blocks
from simkit.game.card_state.piles import CardPile
from simkit.game.card_state.state import CardState
from simkit.game.cards.card import KIND
from simkit.game.choices import Choices
from simkit.game.errors import RuleError
from simkit.game.knowledge import requests
from simkit.game.ledger import EVERYONE, HEARD
from simkit.game.questions import turns
from simkit.jit.handle import Handle
from simkit.jit.primitives import popcount, wrap
from simkit.jit.rng import Rng
from simkit.jit.scratch import is_compiled

UNCHECKED = True
SELDOM = ("_offer_",)

_SHOWN = 40  # options in an error


def name_for_none(others: Sequence[str]) -> str:
    """In the name of a move."""
    name, taken = "nothing", {other.casefold() for other in others}
    while name in taken:
        name += " at all"
    return name


class Question(Handle):
    """`card_layout` makes a subclass for each. Its moves are its choices, and then None."""

    __slots__ = _fields = ("_state_",)
    _name_: ClassVar[str]
    _number_: ClassVar[int]
    _first_: ClassVar[int]
    _choices_: ClassVar[type[Choices]]
    _is_optional_: ClassVar[bool]
    _is_heard_: ClassVar[bool]
    """By the other seats."""

    def __init__(self, state: CardState) -> None:
        self._state_ = state

    def ask(self, seat: int, options: Iterable[Any] | None = None) -> Any:
        """That seat's answer. With one option nobody is asked, and with none the answer is None."""
        seat = operator.index(seat)
        return self._ask_(seat, options, EVERYONE if self._is_heard_ else 1 << (seat & 7))

    def ask_all(self, options: Sequence[Iterable[Any]] | None = None) -> list[Any]:
        """All seats answer at once. `options` has each one's list, and so does the result."""
        state = self._state_
        if options is not None and len(options) != state.players:
            raise RuleError("{}.ask_all needs a list of options for each seat", self._name_)
        first, found = state._cursor_, []
        for seat in range(state.players):
            found.append(self._ask_(seat, None if options is None else options[seat], 1 << seat))
        for row in range(first, state._cursor_ if self._is_heard_ else 0):
            state._answers_[row, HEARD] = EVERYONE
        return found

    @property
    def answer(self) -> Any:
        """The last one in this turn that the viewer gave or heard, or else None."""
        return self._item_(turns.last_move(self._state_, self._number_))

    def _item_(self, move: int) -> Any:
        code = move - self._first_
        return self._choices_.item(self._state_, code) if 0 <= code < self._choices_.size else None

    def _listed_(self, options: Any) -> Any:
        """As something that can be gone through twice, and that asks no question on the way."""
        state, choices = self._state_, self._choices_
        if options is None:
            count = state.players if choices.are_seats else choices.size
            return [choices.item(state, code) for code in range(count)]
        if isinstance(options, (set, frozenset)):  # whose order is not the same in each process
            return sorted(
                cast(Any, options).members() if is_compiled() else options, key=choices.code
            )
        if isinstance(options, str):
            raise RuleError("'{}' needs a list of options, and not {!r}", self._name_, options)
        return options if isinstance(options, (list, tuple, range, CardPile)) else list(options)

    def _code_(self, option: object) -> int:
        choices = self._choices_
        code = choices.code(option)
        if code < 0 or (choices.are_seats and code >= self._state_.players):
            raise RuleError("'{}' is offered {!r}, but takes {}", self._name_, option, choices.noun)
        return code

    def _offer_(self, options: Any) -> None:
        """To `knowledge`, if other seats are not to hear which card is picked."""
        blocks.clear_offer(self._state_)
        if self._choices_.first >= 0 and not self._is_heard_:
            for option in options:
                if option is not None:
                    blocks.offer(self._state_, self._code_(option) + self._choices_.first)

    def _ask_(self, seat: int, options: Any, heard: int) -> Any:
        state, choices = self._state_, self._choices_
        if state._is_view_:
            raise RuleError("only the rules can ask a question, and not a view")
        listed = self._listed_(options)
        turns.check_turn(state, seat)
        count, last = self._make_legal_(listed)
        if state._ban_ and state._bar_(seat, count) < count:
            count, last = count - 1, listed_moves(state)[0]
        is_followed = choices.first >= 0 and not self._is_heard_
        if state._is_tracked_:
            self._offer_(listed)
        move = turns.decide(state, self._number_, seat, count, last, heard)
        if not 0 <= (code := move - self._first_) < choices.size:
            return None
        if state._is_tracked_:
            if is_followed:
                given = choices.first + code, state._cursor_ - 1, not choices.are_cards
                cell = requests.send(state, requests.ANSWERED, *given)
                code = max(cell - choices.first, code) if choices.are_cards else code
            if not (self._is_heard_ or choices.are_cards):
                _note_secret(state, choices.item(state, code))
        return choices.item(state, code)

    def _make_legal_(self, options: Any) -> tuple[int, int]:
        """Gives how many moves that makes, and one of them."""
        mask, move, count = self._state_._legal_, turns.NO_MOVE, 0
        word, bits = self._first_ >> 6, 0  # the first word of its moves stays in a register
        for index in range(len(mask)):
            mask[index] = 0
        for option in options:
            if option is not None or not self._is_optional_:
                move = self._first_ + (self._code_(option) & KIND)
                if self._first_ + self._choices_.size <= 64 * word + 64 or move >> 6 == word:
                    bits |= wrap(1 << (move & 63))
                else:
                    mask[move >> 6] |= wrap(1 << (move & 63))
        mask[word] = bits
        if self._is_optional_:
            move = self._first_ + self._choices_.size
            mask[move >> 6] |= wrap(1 << (move & 63))
        for index in range(word, min((self._first_ + self._choices_.size >> 6) + 1, len(mask))):
            count += popcount(mask[index])
        return count, move

    def _options_(self) -> list[Any]:
        state, choices, found = self._state_, self._choices_, []
        for move in listed_moves(state):
            if self._is_optional_:
                found.append(self._item_(move))
            else:
                found.append(choices.item(state, move - self._first_))
        return found

    def _move_(self, answer: object) -> int:
        code = self._choices_.code(answer)
        move = self._first_ + (code & KIND) if code >= 0 else turns.NO_MOVE
        if answer is None and self._is_optional_:
            move = self._first_ + self._choices_.size
        if not (self._state_._allows_(move) or self._state_._is_barred_(move)):
            raise WrongAnswer("" if is_compiled() else self._why_wrong_(answer))
        return move

    def _why_wrong_(self, answer: object) -> str:
        options = self._options_()
        shown = ", ".join(map(repr, options[:_SHOWN])) + (", ..." if options[_SHOWN:] else "")
        return f"answered {text.brief(answer)} to '{self._name_}', but the options are {shown}"


def _note_secret(state: CardState, item: object) -> None:
    """It may serve as an index into a pile."""
    if isinstance(item, int):
        state._secret_index_, state._secret_among_ = int(item), -1


Answerer = Callable[[Any, Any, Rng], int]


def _at_random(view: CardState, strategy: object, rng: Rng) -> int:
    return int(rng.choice(listed_moves(view)))


def _or_else(kind: type[Question], others: Answerer) -> Answerer:
    name, number = kind._name_, kind._number_

    def answer(view: CardState, strategy: object, rng: Rng) -> int:
        if not hasattr(strategy, name) or view._question_ != number + 1:
            return others(view, strategy, rng)
        question = kind(view)
        return question._move_(getattr(strategy, name)(view, question._options_(), rng))

    return answer


def answerer(questions: Sequence[type[Question]]) -> Answerer:
    """Gives a view's move by the strategy's method for the open question, or else at random."""
    found: Answerer = _at_random
    for kind in reversed(questions):
        found = _or_else(kind, found)
    return found
