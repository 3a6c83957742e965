"""Runs a game's own code in plain Python, and says where it went wrong."""

from collections.abc import Callable
from typing import TypeVar

from simkit.core.adapter import GameAdapter, RulesFault
from simkit.core.batch_player import rules_error
from simkit.core.user_code import context
from simkit.core.user_code.tracebacks import point_at
from simkit.game import errors
from simkit.game.base import Game
from simkit.game.layout import Layout
from simkit.jit.rng import Rng

T = TypeVar("T")


class Referee:
    def __init__(self, game: GameAdapter, layout: Layout, state: Game) -> None:
        self._game, self._layout, self._state = game, layout, state
        self._before: Game | None = None
        self._last = ""

    def run(self, function: Callable[..., T], *arguments: object) -> T:
        """Raises `RulesFault`."""
        game, state = self._game, self._state
        vars(state).update({} if state._asks_ else {"play": self._play})
        mark = state._enter_()
        try:
            with context.entered(state, game.fingerprint):
                return function(*arguments)
        except (Exception, SystemExit) as error:
            when, shown = ("after", state) if self._before is None else ("before", self._before)
            moment = f"The position {when} {self._last}:" if self._last else "The position:"
            position = game.show_state(shown)
            raise errors.explain(error, moment, position, self._suspects(error)) from error
        finally:
            vars(state).pop("play", None)
            state._leave_(mark)

    def blaming(self, number: int, function: Callable[..., T], *arguments: object) -> T:
        """Raises `GameError`, for the game with this number."""
        try:
            return self.run(function, *arguments)
        except RulesFault as fault:
            raise rules_error(self._game, number, str(fault)) from fault.__cause__

    def _play(self, move: int, rng: Rng) -> None:
        state = self._state
        self._before = state.copy()
        self._last = f"seat {state.seat} plays {self._game.move_name(move)}"
        play = vars(state).pop("play")  # the game may call it too, as on a state of its own
        try:
            state.play(move, rng)
        finally:
            vars(state)["play"] = play
        self._before = None

    def _suspects(self, error: BaseException) -> list[str]:
        """The method that a `RuleError` is likeliest to come from."""
        words, layout = str(error), self._layout
        by_word = {"legal": ["legal_moves"], "metric": [*layout.metrics]}
        for word, method in ("outcome", layout.outcome), ("role", layout.role):
            by_word[word] = [method.__name__] if method else []
        mover = "play" if self._last else "begin_round"
        if layout.questions:
            mover = "take_turn" if getattr(self._state, "_cursor_", 0) >= 0 else "begin_round"
            del by_word["legal"]
        names = next((found for word, found in by_word.items() if word in words), [mover])
        codes = (getattr(layout.cls, name).__code__ for name in names if layout.overrides(name))
        return [point_at("look here", c.co_filename, c.co_firstlineno).lstrip("\n") for c in codes]
