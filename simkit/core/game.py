"""The one interface through which the rest of simkit knows a game."""

import abc
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

import numpy as np

from simkit.core import text
from simkit.core.entrant import Entrant
from simkit.core.options import GameRules
from simkit.core.seat import BaseView
from simkit.core.strategy import BaseStrategy
from simkit.core.study import Study
from simkit.errors import InputError
from simkit.jit.kernel import Kernel
from simkit.jit.struct import Ints

UNFINISHED = "unfinished"
"""The figure that flags a game which a simulation limit cut short."""


class Hosted(NamedTuple):
    """A game at the terminal, as far as it went."""

    rounds: list[dict[str, Any]]
    scores: list[int]
    left: BaseException | None = None
    """If the player left early, the `EOFError` or `KeyboardInterrupt` with which they did."""


class Game(abc.ABC):
    name: ClassVar[str]
    rules_version: ClassVar[int]
    """Raised whenever the same seed, options and moves would give another game."""
    player_counts: ClassVar[tuple[int, ...]]
    default_players: ClassVar[int]
    default_games: ClassVar[int]
    move_noun: ClassVar[str]
    rules_type: ClassVar[type[GameRules]]
    strategy_type: ClassVar[type[BaseStrategy]]
    view_type: ClassVar[type[BaseView]]
    templates: ClassVar[Path]
    """The folder with the game's `strategy.py.txt`, `replay.js` and `replay.css`."""
    readings: ClassVar[tuple[str, ...]] = ()
    """Assumptions that no option changes."""
    variants: ClassVar[tuple[Mapping[str, Any], ...]]
    """Changes to the rules that together try every option."""

    engine: ClassVar[Kernel]
    """Plays a batch: `(state, batch, roster, tables, seats, results, trace, players)`.

    `results[0, game, seat]` is the score, and further planes are the `figures`.
    """
    figures: ClassVar[tuple[str, ...]] = ()
    trace_width: ClassVar[int]

    @property
    def title(self) -> str:
        return self.name.capitalize()

    def players(self, players: Any) -> int:
        """`players` checked, or the default for None."""
        count = self.default_players if players is None else text.whole("players", players)
        if count not in self.player_counts:
            *some, last = self.player_counts
            allowed = f"{', '.join(map(str, some))} or {last}"
            raise InputError(f"{self.title} is for {allowed} players, not {count}.")
        return count

    def unfinished(self, results: np.ndarray) -> np.ndarray:
        """By game, 1 if a limit of the simulation cut it short."""
        if UNFINISHED not in self.figures:
            return np.zeros(results.shape[1], int)
        return results[1 + self.figures.index(UNFINISHED), :, 0]

    @abc.abstractmethod
    def new_state(self, options: Any, players: int) -> BaseView:
        """The engine's state, set up for these rules."""

    @abc.abstractmethod
    def move_name(self, move: int) -> str:
        """A move as it is said."""

    @abc.abstractmethod
    def objection(self, view: Any, move: int) -> str:
        """What an illegal move is and why it is illegal, to follow "it played"."""

    @abc.abstractmethod
    def round_scores(self, trace: Ints, players: int) -> Ints:
        """From a `ROUNDS` trace, a row for each round: its game in the batch, then the scores."""

    @abc.abstractmethod
    def transcribe(self, trace: Ints, players: int) -> list[dict[str, Any]]:
        """A transcript's rounds, from one game's `MOVES` trace."""

    @abc.abstractmethod
    def narrate(self, record: Mapping[str, Any]) -> str:
        """A transcript as readable text."""

    @abc.abstractmethod
    def storyboard(self, record: Mapping[str, Any]) -> Any:
        """What the game's `replay.js` draws."""

    @abc.abstractmethod
    def study(self) -> Study:
        """What a balance study measures and varies."""

    def review(self, record: Mapping[str, Any], samples: int) -> list[dict[str, Any]]:
        """A verdict on each move that was a choice."""
        raise InputError(f"{self.title} has no move review.")

    def host(self, options: Any, seed: int, opponents: Sequence[Entrant | None]) -> Hosted:
        """Play at the terminal, with the user in the seat that is None."""
        raise InputError(f"{self.title} cannot be played at the terminal.")
