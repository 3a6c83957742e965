"""An entrant that is asked for its moves from Python, and what is said when it goes wrong."""

import collections
import copy
import ctypes
import numbers
import pickle
import textwrap
import weakref
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from simkit.core import text
from simkit.core.adapter import GameAdapter
from simkit.core.entrant import Entrant
from simkit.core.seat import BaseView, Seat
from simkit.core.strategy import MAX_MEMORY_WORDS, BaseStrategy
from simkit.core.user_code import context, pickling
from simkit.core.user_code.tracebacks import users_traceback
from simkit.errors import StrategyError, WrongAnswer
from simkit.jit.failures import Failure
from simkit.jit.fingerprints import CodeFingerprint
from simkit.jit.primitives import ENTRY, RAISED, address, bound, call
from simkit.jit.rng import Rng
from simkit.jit.struct import Ints

_LARGE = 1 << 30
_FRESH = Seat._fields["fresh"].offset


class PlayerFault(Exception):
    """What a strategy did, to follow its name, and any more that there is to say."""

    def __init__(self, what: str, detail: str = "", row: int = 0) -> None:
        self.what, self.detail = what, detail
        self.row = row
        """Among several decisions, the one at fault."""

    @classmethod
    def of(cls, error: BaseException) -> "PlayerFault":
        return cls(f"raised {type(error).__name__}", users_traceback(error))

    def error(self, label: str, game_id: int, shown: str) -> StrategyError:
        position = textwrap.indent(shown, "  ")
        message = f"Strategy '{label}' in game {game_id} {self.what}.\n{position}\n{self.detail}"
        error = StrategyError(message.rstrip())
        error.strategy, error.game_id = label, game_id
        return error


class PythonPlayer:
    """A game's state is in the seat's row, or in `_selves`, so a deep copy plays on by itself."""

    def __init__(self, entrant: Entrant, game: GameAdapter) -> None:
        self.entrant, self._game = entrant, game
        self._selves: dict[int, BaseStrategy] = {}
        """By seat, what `self` is in plain Python."""
        self.failure: Failure | None = None
        """Why machine code last gave up."""

    def __deepcopy__(self, memo: object) -> "PythonPlayer":
        twin = PythonPlayer(self.entrant, self._game)
        twin._selves = {seat: self._own_copy(strategy) for seat, strategy in self._selves.items()}
        return twin

    def __reduce__(self) -> tuple[object, ...]:
        selves = pickling.pack(self._selves, self.entrant.modules, self.entrant.label)
        return PythonPlayer, (self.entrant, self._game), selves

    def __setstate__(self, selves: bytes) -> None:
        self._selves = pickle.loads(selves)

    def move(self, view: BaseView, row: Ints) -> int:
        """A legal move. Raises `PlayerFault`.

        Where machine code finds none, plain Python makes that decision again and plays out the
        game. So it has the last word, and an error comes with a traceback.
        """
        seat = view.seat
        if row.item(_FRESH):
            row[_FRESH] = 0
            self._selves.pop(seat, None)
        if seat not in self._selves:
            self.entrant.program.point(self.entrant.strategy, row)  # the row may have travelled
            before = row.copy()
            if not self.entrant.plain:
                code = self.entrant.program.code(self._game.view_type)
                if view._allows_(move := call(code.address, address(view), address(row))):
                    return move
                self.failure, row[:] = code.failure(move), before
            self._selves[seat] = self.self_from(before)
        return self.mover(self._selves[seat], row)(view)

    def self_from(self, row: Ints) -> BaseStrategy:
        """What `self` is in plain Python. Its memory arrays are views of the row."""
        strategy = self._own_copy(self.entrant.strategy)
        vars(strategy).update(self.entrant.program.memory(row))
        return strategy

    def mover(self, strategy: Any, row: Ints) -> Callable[[BaseView], int]:
        """Gives a legal move in plain Python, or raises `PlayerFault`."""
        rng, fingerprints = Rng(row), self._fingerprints
        is_surrounded = context.is_needed(strategy, *fingerprints)

        def move(view: BaseView) -> int:
            mark = view._enter_()
            try:
                if is_surrounded:
                    with context.entered(strategy, *fingerprints):
                        answer = strategy.choose(view, rng)
                else:
                    answer = strategy.choose(view, rng)
            except (Exception, SystemExit) as error:
                raise PlayerFault.of(error) from error
            except WrongAnswer as error:
                raise PlayerFault(str(error)) from None
            finally:
                view._leave_(mark)
            is_legal = type(answer) is int and view._allows_(answer)
            return answer if is_legal else self.checked(view, answer)

        return move

    def direct(self, seat: int, row: Ints) -> tuple[Callable[[BaseView, Rng], Any], Rng] | None:
        """Once plain Python has the seat: its `choose` and `rng`, if no more is needed."""
        strategy: Any = self._selves.get(seat)
        if (
            strategy is None
            or self._game.has_cards
            or context.is_needed(strategy, *self._fingerprints)
        ):
            return None
        return strategy.choose, Rng(row)

    @property
    def _fingerprints(self) -> tuple[CodeFingerprint, CodeFingerprint | None]:
        return self.entrant.fingerprint, self._game.fingerprint

    def checked(self, view: BaseView, answer: Any) -> int:
        is_whole = isinstance(answer, numbers.Integral) and not isinstance(answer, bool)
        if not (is_whole and 0 <= answer < self._game.move_count):
            raise PlayerFault(
                f"returned {text.brief(answer)}, which is not a {self._game.move_noun}"
            )
        if not (view._allows_(int(answer)) or view._is_barred_(int(answer))):
            raise PlayerFault(f"played {self._game.why_illegal(view, int(answer))}")
        return int(answer)

    def _own_copy(self, strategy: BaseStrategy) -> BaseStrategy:
        """Containers are copied so that games cannot leak into each other.

        A model is shared, and so is a random generator, or each game would draw the same numbers.
        """
        twin = copy.copy(strategy)
        for name, value in vars(strategy).items():
            if is_copied(value) and name not in strategy._arrays:
                vars(twin)[name] = copy.deepcopy(value, dict(self.entrant.generators))
        return twin


def is_copied(value: object) -> bool:
    is_small_array = isinstance(value, np.ndarray) and value.size <= MAX_MEMORY_WORDS
    return is_small_array or isinstance(value, (list, dict, set, collections.deque))


class Callback:
    """Puts a `PythonPlayer` behind an address, for an engine to call as it calls machine code."""

    def __init__(self, player: PythonPlayer, state: BaseView, seats: Ints) -> None:
        self._raised: BaseException | None = None
        self._player, self._look = player, player._game.view_maker(state)
        self._rows = {address(row): row for row in seats}
        self._words = {place: row.data for place, row in self._rows.items()}
        self._direct: dict[int, Any] = dict.fromkeys(self._rows)
        self._entry = ENTRY(self._choose)
        self.address = ctypes.cast(self._entry, ctypes.c_void_p).value or 0
        _callbacks[self.address] = self

    def problem(self, answer: int) -> BaseException:
        """Why the engine stopped at this answer."""
        try:
            if self._raised is None:
                self._player.checked(self._look(), answer)
        except PlayerFault as fault:
            return fault
        assert self._raised
        return self._raised

    def _choose(self, view_address: int, seat_address: int) -> int:
        """Most moves take the first way, in which each Python call would cost a thirtieth."""
        try:
            direct, view = self._direct[seat_address], self._look()
            if direct and not self._words[seat_address][_FRESH]:
                try:
                    answer = direct[0](view, direct[1])
                except (Exception, SystemExit) as error:
                    raise PlayerFault.of(error) from error
                is_move = type(answer) is int and 0 <= answer < _LARGE  # the engine checks more
                return answer if is_move else self._player.checked(view, answer)
            move = self._player.move(view, row := self._rows[seat_address])
            self._direct[seat_address] = self._player.direct(view.seat, row)
            return move
        except BaseException as error:  # ctypes would swallow it and answer 0, which is a move
            self._raised = error
            return RAISED


_callbacks = weakref.WeakValueDictionary[int, Callback]()


def caller(entry: int, view: int, seat: int) -> Callable[[], int]:
    """For an engine in Python, which can reach a player in Python without going through C."""
    callback = _callbacks.get(entry)
    return partial(callback._choose, view, seat) if callback else bound(entry, view, seat)
