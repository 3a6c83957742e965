"""The class that turn-based games extend.

Its names belong to the game's author, so all that is ours and not in the manual is `_like_this_`.
`layout` makes the subclasses that have memory: for the rules, for look-ahead and for views.
"""

import enum
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, ClassVar, Self

import numpy as np

from simkit.core.roles import MAX_LETTERS
from simkit.core.seat import Batch, Status, deal_number, restart_stream
from simkit.core.wins import WIN
from simkit.errors import InputError
from simkit.game import hands, pile_assignment, sampling
from simkit.game.declarations import Question, is_declaration
from simkit.game.errors import RuleError
from simkit.game.state import BaseState
from simkit.game.strategy import Strategy
from simkit.jit import scratch
from simkit.jit.bits import kept_bits, members, members_in
from simkit.jit.digests import mixed
from simkit.jit.ownership import is_internal
from simkit.jit.primitives import new, overwrite, part, popcount, width, wrap
from simkit.jit.rng import Rng
from simkit.jit.streams import DEAL, TIMING, stream
from simkit.jit.struct import Field, Ints

_FEW_WORDS = 4  # of legal moves, which can be handed out without making a list
_OURS = "players seat round scores over end_round sample step copy Strategy _raw".split()


class Game(BaseState):
    """Subclass this: declare `seats`, `moves` and the state, and write `legal_moves` and `play`.

    A house rule is a subclass of a game. Strategies extend the game's `Strategy`.
    """

    __source__: ClassVar[str | None] = None
    __written__: ClassVar[tuple[str, ...]]
    """Its own names in order, which a class that is sent to another process would lose."""
    seats: ClassVar[int | Iterable[int]]
    """The player count, or several; the first is the default."""
    moves: ClassVar[int | Sequence[str]]
    """The moves' names, or only how many there are. A move is its index."""
    Strategy: ClassVar[Any] = Strategy

    def __init_subclass__(cls, frozen: bool = False, laid_out: bool = False) -> None:
        is_authored = not (laid_out or is_internal(cls.__module__))
        if is_authored:
            cls.__written__ = tuple(vars(cls))
            _refuse_reserved(cls)
        super().__init_subclass__(frozen)
        if is_authored:
            cls.__source__ = getattr(sys.modules.get(cls.__module__), "__file__", None)
            parents = tuple(base.Strategy for base in cls.__bases__ if issubclass(base, Game))
            names: dict[str, Any] = {
                "__module__": cls.__module__,
                "__qualname__": f"{cls.__qualname__}.Strategy",
            }
            names["__questions__"] = tuple(questions_of(cls))
            cls.Strategy = type("Strategy", parents, names | {"__game__": cls})

    def __init__(self, raw: Ints | None = None) -> None:
        if not vars(type(self)).get("_state_"):
            name = type(self).__name__
            raise InputError(
                f"Pass the class {name} itself, or start a game: simkit.Table({name})."
            )
        vars(self)["_raw"] = np.zeros(self._size, np.int64) if raw is None else raw

    def begin_round(self, rng: Rng) -> None:
        """Shuffle and deal. Fields and piles are as the last round left them."""

    def legal_moves(self) -> Iterable[int]:
        """Return or yield the moves of `self.seat`, in any order, and change nothing."""
        raise NotImplementedError

    def play(self, move: int, rng: Rng) -> None:
        """Apply a legal move, set `self.seat`, add to `self.scores`, and perhaps `end_round()`."""
        raise NotImplementedError

    def finished(self) -> bool:
        """Asked after each round: whether that was the last."""
        return True

    def resample(self, rng: Rng) -> None:
        """For look-ahead: invent the fields that `self.seat` cannot see, which are now zero."""

    def end_round(self) -> None:
        """The round is over once `play` returns."""
        self._over_ = True

    @property
    def over(self) -> bool:
        """Whether the round is."""
        return self._over_

    def sample(self, rng: Rng) -> Self:
        """A whole state that fits what the seat to move can see. The rest is invented."""
        if self._cannot_sample_:
            raise RuleError(self._cannot_sample_)
        state = new(self._sampled_)
        overwrite(state, part(self._sampled_, self, 0))
        if self._is_moved_:
            pile_assignment.settle(self, state)
        whole = part(self._state_, state, 0)
        whole._forget_(rng)
        mark = whole._mark_()
        whole.resample(rng)
        whole._settle_(mark)
        return state

    def step(self, move: int, rng: Rng) -> None:
        """Play a legal move in a sampled state. It never deals a new round."""
        whole = self._whole_()
        if whole.over or not (whole._allows_(move) or (whole._turn_() and whole._allows_(move))):
            raise ValueError("step needs one of state.legal_moves(), in a round that is not over")
        whole._step_(int(move), rng)
        whole._stepped_()

    def copy(self) -> Self:
        twin = new(type(self))
        overwrite(twin, self)
        if self._is_moved_:
            pile_assignment.settle(self, twin)
        return twin

    def _as_game_(self) -> Self:
        """A copy of a sample, with all that the rules need in order to play on."""
        return self.copy()

    @classmethod
    def _lacks_(cls) -> list[str]:
        """The methods that it needs before it can be played."""
        if questions_of(cls):
            return [] if hasattr(cls, "take_turn") else ["take_turn"]
        return [n for n in ("legal_moves", "play") if getattr(cls, n) is getattr(Game, n)]

    @classmethod
    def _extras_(cls, overrides: Callable[[str], bool]) -> tuple[dict[str, Any], ...]:
        """What `layout` adds to the rules, to sampled states beyond that, and to views."""
        unlimited = Field(int, offset=cls._fields["seat"].offset)  # `_turn_` checks it
        return {"seat": unlimited}, {"legal_moves": _listed_afresh}, {"legal_moves": listed_moves}

    def _open_(self, progress: Batch, number: int) -> None:
        """Begin a round. Its streams follow from the deal and the round alone."""
        key = stream(progress.seed, DEAL, deal_number(progress))
        restart_stream(progress, TIMING, stream(key, TIMING, number))
        self._round_, self._over_ = number, False
        self._deal_(restart_stream(progress, DEAL, stream(key, DEAL, number)))

    def _whole_(self) -> Self:
        """A sampled state as the rules have it."""
        if self._is_moved_:
            pile_assignment.finish(self)
        return part(self._state_, self, 0)

    def _mark_(self) -> int:
        """Before the game's own code runs. `_settle_` must follow it."""
        return scratch.mark(self) if self._assigns_piles_ else 0

    def _settle_(self, mark: int) -> None:
        if self._is_moved_:
            pile_assignment.finish(self)
            scratch.free(self, mark)

    def _deal_(self, rng: Rng) -> None:
        mark = self._mark_()
        self.begin_round(rng)
        self._settle_(mark)

    def _make_(self, move: int, rng: Rng) -> None:
        mark = self._mark_()
        self.play(move, rng)
        self._settle_(mark)

    def _step_(self, move: int, rng: Rng) -> None:
        """`_make_` in look-ahead, where `rng` must decide all chance from here on."""
        self._make_(move, rng)

    def _luck_used_(self, rng: Rng) -> int:
        """A number that changes whenever a step with this `rng` calls on chance."""
        return rng._state

    def _header_sight_(self) -> int:
        """A digest of what the seat to move sees beside the declared fields and piles."""
        digest = mixed(self.seat, self.round)
        for word in self.scores:
            digest = mixed(digest, word)
        for word in self._legal_:
            digest = mixed(digest, word)
        return digest

    def _advance_(self) -> None:
        """After a deal, play on to the first decision."""

    def _play_randomly_(self, rng: Rng, moves: int) -> None:
        """Only with questions."""
        raise NotImplementedError

    def _copy_to_(self, target: Any) -> None:
        overwrite(target, self)

    def _stop_following_(self) -> None:
        """What the seats have seen, since nobody will take a sample of it."""
        if self._is_followed_:
            self._is_followed_ = False

    def _add_to_scores_(self, points: int) -> None:
        """In plain Python, between two moves."""
        self.scores += points

    def _is_last_(self) -> bool:
        mark, is_last = self._mark_(), bool(self.finished())
        self._settle_(mark)
        return is_last

    def _deal_next_(self, rng: Rng) -> None:
        """In look-ahead."""
        self._round_, self._over_ = self._round_ + 1, False
        self._deal_(rng)

    def _outcome_(self, seat: int) -> int:
        """In units of `WIN`."""
        if not self._has_outcome_:
            return 0
        value = self._declared_outcome_(seat)
        if not (isinstance(value, (int, float, np.number, np.bool_)) and 0 <= value <= 1):
            raise RuleError("the outcome is {!r}, but must be a bool or from 0 to 1", value)
        return int(float(value) * WIN + 0.5)

    def _role_(self, seat: int) -> str:
        value = self._declared_role_(seat)
        if not isinstance(value, (str, int, enum.Enum)):
            raise RuleError("the role is {!r}, but must be a name", value)
        name = value.name if isinstance(value, enum.Enum) else str(value)
        if not 0 < len(name) <= MAX_LETTERS:
            raise RuleError("the role is {!r}, but must have 1 to {} letters", name, MAX_LETTERS)
        return name

    def _play_round_(self, batch: Any, seats: Ints, players: int, leaders: Any) -> Status:
        raise NotImplementedError

    def _turn_(self) -> int:
        """Get ready for the next decision, and count its moves."""
        if not 0 <= self.seat < self.players:
            raise RuleError(
                "it is seat {}'s turn, but there are {} players", self.seat, self.players
            )
        self._viewer_ = self.seat
        mark, count = self._mark_(), self._list_moves_()
        self._settle_(mark)
        if not count:
            raise RuleError("seat {} has no legal move, but the round is not over", self.seat)
        return count

    def _list_moves_(self) -> int:
        mask, count, words = self._legal_, 0, self._legal_words_
        if (kept := kept_bits(moves := self._given_moves_(), self._legal_words_)) is not None:
            stray = kept[0] >> 6 + width(words - 1)  # beyond 64, 128 or 256
            for index in range(len(kept) - 1):
                stray |= kept[1 + index] & _beyond(self._move_count_ - 64 * index)
            if stray:
                raise RuleError("legal_moves gives a number that is no move")
            for index in range(words):
                mask[index] = kept[1 + index]
        else:
            lowest = 0
            for index in range(1, words):
                mask[index] = 0
            for given in moves:
                if (move := self._checked_(given)) < 64:
                    lowest |= wrap(1 << move)
                else:
                    mask[move >> 6] |= wrap(1 << (move & 63))
            mask[0] = lowest
        for bits in mask:
            count += popcount(bits)
        return self._bar_(self.seat, count) if self._ban_ else count

    def _bar_(self, seat: int, count: int) -> int:
        """Take any barred move from so many legal ones, unless it is the last. Counts the rest."""
        if count < 2 or not self._allows_(move := self._barred_(seat)):
            return count
        self._legal_[move >> 6] ^= wrap(1 << (move & 63))
        return count - 1

    def _hand_(self, seat: int) -> list[int]:
        """The kinds that it holds, as `hands` numbers them."""
        found, table = [0] * 0, self._hands_
        for row in range(len(table)):
            if table[row, hands.SEAT] == seat:
                for code in self._codes_(table[row, hands.START]):
                    if 0 <= (kind := code - table[row, hands.LOW]) < table[row, hands.COUNT]:
                        found.append(int(table[row, hands.FIRST] + kind))
        return found

    def _codes_(self, start: int) -> list[int]:
        """What is in a pile."""
        return [int(self._words_[start + 1 + index]) for index in range(self._words_[start])]

    def _given_moves_(self) -> Iterable[int]:
        moves = self.legal_moves()
        if moves is None or isinstance(moves, int):
            raise RuleError("legal_moves returns {!r} in place of a list of moves", moves)
        return list(moves) if scratch.is_compiled() and isinstance(moves, range) else moves

    def _checked_(self, move: object) -> int:
        if not (isinstance(move, (int, np.integer)) and 0 <= move < self._move_count_):
            last = self._move_count_ - 1
            raise RuleError("legal_moves gives {!r}, but moves are numbered 0 to {}", move, last)
        return int(move)

    def _allows_(self, move: int) -> bool:
        return 0 <= move < self._move_count_ and self._legal_[move >> 6] >> (move & 63) & 1 == 1

    def _stepped_(self) -> None:
        """The legal moves are worked out when they are next needed."""
        for index in range(len(self._legal_)):
            self._legal_[index] = 0

    def _forget_(self, rng: Rng) -> None:
        sampling.forget(self, rng)


def _beyond(count: int) -> int:
    """The bits of a word from this one on."""
    return 0 if count >= 64 else wrap(-1 << max(count, 0))


def next_round(state: Game, rng: Rng) -> bool:
    """Deal the next round of a sample whose round is over. False if the game is over instead."""
    whole = state._whole_()
    if not whole.over:
        raise ValueError("next_round needs a state whose round is over")
    if whole._is_last_():
        return False
    whole._deal_next_(rng)
    whole._advance_()
    whole._stepped_()
    return True


def play_randomly(state: Game, rng: Rng, moves: int = 10_000) -> bool:
    """Finish a sample's round with random moves. False if it is not over after so many.

    In a game with questions, this is many times faster than a loop over `step`.
    """
    if state._has_own_playout_ and state._play_out_(rng, moves):
        return True
    if state._asks_:
        state._whole_()._play_randomly_(rng, moves)
    for _ in range(0 if state._asks_ else moves):
        if state.over:
            break
        state.step(rng.choice(list(state.legal_moves())), rng)
    return state.over


def members_of(cls: type) -> Iterator[tuple[str, Any]]:
    """In the order written, parents first."""
    for own in map(vars, reversed(cls.__mro__)):
        yield from (
            (name, own[name])
            for name in dict.fromkeys([*own.get("__written__", ()), *own])
            if name in own
        )


def questions_of(cls: type) -> list[str]:
    return [name for name, member in dict(members_of(cls)).items() if isinstance(member, Question)]


def listed_moves(self: Game) -> list[int]:
    """The legal moves, in rising order."""
    if self._legal_words_ <= _FEW_WORDS:
        return members_in(self._legal_, self._legal_words_)
    return [64 * index + bit for index, bits in enumerate(self._legal_) for bit in members(bits)]


def _listed_afresh(self: Game) -> list[int]:
    """The legal moves, in rising order; none once the round is over."""
    whole = self._whole_()
    if whole.over:
        whole._stepped_()
    else:
        whole._turn_()
    return listed_moves(self)


def _refuse_reserved(cls: type) -> None:
    ours = next(c for c in cls.__mro__ if issubclass(c, Game) and is_internal(c.__module__))
    for name, member in vars(cls).items():
        if name == "__init__":
            raise InputError(
                f"{cls.__name__} cannot have an __init__. Declare its state with simkit.field() "
                "and simkit.pile(), and set it up in begin_round."
            )
        if name.startswith("__") or (name in ("seats", "moves") and not is_declaration(member)):
            continue
        if name in ("play", "moves") and questions_of(cls):
            continue
        if name in ("choose", "slow") and isinstance(member, Question):
            raise InputError(f"A strategy has its own '{name}', so name the question otherwise.")
        if name == "legal_moves" and questions_of(cls):
            raise InputError(f"{cls.__name__} asks questions, so it has no legal_moves. Remove it.")
        had = getattr(ours, name, None)
        is_hook = name[0] != "_" and type(member) is type(had) and not is_declaration(member)
        is_taken = hasattr(ours, name) or name in BaseState.__annotations__
        if name in _OURS or (is_taken and not is_hook):
            raise InputError(
                f"{cls.__name__} cannot define '{name}', which simkit uses. Choose another name."
            )
