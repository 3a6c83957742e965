"""A game one move at a time, on the engine's own steps."""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from simkit.core import catalogue, text
from simkit.core.seat import MOVES, stream_of
from simkit.errors import InputError
from simkit.jit.rng import SEAT, TIMING, stream
from simkit.jit.struct import Ints
from simkit.turns import engine
from simkit.turns.referee import Referee

T = TypeVar("T")


def turn_based(choice: catalogue.Choice, so: str = "it cannot be stepped through") -> Any:
    if not hasattr(type(game := catalogue.get(choice)), "layout"):
        raise InputError(f"{game.title} has no turns, so {so}.")
    return game


class Table:
    """A whole game that you drive. Each round is dealt as the last one ends.

    With the same `seed`, `deal` number `n` has the cards and dice of a tournament's block `n`.

    >>> table = Table("pig", seed=1)
    >>> while not table.over:
    ...     table.play(table.legal[0])
    """

    def __init__(
        self,
        game: catalogue.Choice,
        players: int | None = None,
        rules: Any = None,
        seed: int | None = None,
        deal: int = 0,
    ) -> None:
        self._game = turn_based(game)
        self.players: int = self._game.players(players)
        self.rules = self._game.rules_type._from(rules)
        self.seed = text.choose_seed(seed)
        self._deal = text.whole("deal", deal, 0, 2**59)
        self._state: Any = self._game.new_state(self.rules, self.players)
        self._course = course = engine.Course()
        course.seed, course.first_game = self.seed, self._deal
        course.per_deal, course.detail = 1, MOVES
        self.rounds: list[dict[str, Any]] = []
        """The finished rounds, as a transcript has them."""
        self.unfinished = False
        """Whether the game was cut, at the limit of moves or rounds."""
        self._is_over, self._choices = False, 0
        self._after: Any = self._state
        """As the last move left it, before any new deal."""
        self._rows: list[Ints] = []
        """The trace of the round in play."""
        self._ruled(self._begin)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_state": self._state._raw, "_after": None}

    def __setstate__(self, stored: dict[str, Any]) -> None:
        vars(self).update(stored, _state=stored["_game"].layout.rules(stored["_state"].copy()))

    def __str__(self) -> str:
        return self._seen_by(None)

    def _seen_by(self, seat: int | None) -> str:
        """As text. With None, all is shown."""
        return self._ruled(lambda: self._game.text(self._state, seat))

    @property
    def over(self) -> bool:
        """Whether the whole game is."""
        return self._is_over

    @property
    def seat(self) -> int:
        """The seat to move."""
        return int(self._state.seat)

    @property
    def legal(self) -> list[int]:
        """The moves that it may make."""
        return [] if self.over else self.view().legal_moves()

    @property
    def scores(self) -> list[int]:
        """The totals so far."""
        return list(self._state.scores.tolist())

    def view(self, seat: int | None = None) -> Any:
        """What a seat knows; by default the one to move. Any other seat has no legal move."""
        viewer = None if seat is None else text.whole("seat", seat, 0, self.players - 1)
        return self._game.view_of(self._state, viewer)

    def play(self, move: int | str) -> None:
        """Make the next move, by number or by name. An illegal one changes nothing."""
        if self.over:
            raise InputError("The game is over.")
        self._course.move = self._game.legal_move(self._state, move)
        self._rows.append(self._noted(engine.note_move, self._choices))
        self._ruled(self._make_move)

    def _begin(self) -> None:
        engine.open_round(self._state, self._course, 0, self.players)
        self._go_on()

    def _make_move(self) -> None:
        self._state.play(self._course.move, stream_of(self._course, TIMING))
        self._go_on()

    def _ruled(self, action: Callable[[], T]) -> T:
        return Referee(self._game, self._state).blaming(self._number, action)

    def _go_on(self) -> None:
        """To the next decision, as `engine.play_games` does."""
        state, course = self._state, self._course
        self._after = state
        while state.over or course.moves >= engine.MAX_TURNS:
            state._stepped_()
            is_last = state.over and bool(state.finished())
            self._after = state.copy() if self._after is state else self._after
            self.rounds.append(self._round())
            self.unfinished = not is_last and (
                not state.over or len(self.rounds) == engine.MAX_ROUNDS
            )
            if is_last or self.unfinished:
                self._is_over = True
                return engine.check_scores(state, self.players)
            self._rows = []
            engine.open_round(state, course, len(self.rounds), self.players)
        self._choices = state._turn_()
        return None

    def _noted(self, note: Callable[..., None], detail: int) -> Ints:
        row, self._course.traced = np.zeros((1, self._game.trace_width), np.int64), 0
        note(self._state, self._course, row, detail)
        return row

    def _round(self) -> dict[str, Any]:
        """The record of the round in play, as far as it has gone."""
        rows = np.concatenate([*self._rows, self._noted(engine.note_round, self.players)])
        found: dict[str, Any] = self._game.transcribe(rows, self.players)[0]
        return found

    @property
    def _number(self) -> int:
        """Of the first game of the tournament's block."""
        return self._deal * self.players

    def _seat_stream(self, seat: int) -> int:
        return stream(self.seed, SEAT + seat, self._number)
