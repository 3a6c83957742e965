"""The one interface through which the rest of simkit knows a game."""

import abc
import warnings
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np

from simkit._version import __version__
from simkit.core import text
from simkit.core.features import Features
from simkit.core.handicap import HEAD_START, POINTS, HandicapKind
from simkit.core.options import GameRules, RulesLike
from simkit.core.seat import BaseView, Batch
from simkit.core.sides import Sides
from simkit.core.strategy import BaseStrategy, OwnEntry
from simkit.core.study import Study
from simkit.core.text import Record
from simkit.errors import InputError
from simkit.jit import backend
from simkit.jit.fingerprints import CodeFingerprint
from simkit.jit.kernel import Code
from simkit.jit.struct import Ints

UNFINISHED = "unfinished"
"""The figure that flags a game which a simulation limit cut short."""


class EngineArrays(NamedTuple):
    """What an engine works on, beside its state and its batch."""

    roster: Ints
    """A row for each entrant."""
    tables: Ints
    """By game and seat, the entrant."""
    seats: Ints
    results: np.ndarray
    """By plane, game and seat: the score, the game's `figures`, any outcome and any role."""
    trace: Ints
    roles: Ints
    """The names that the last plane refers to."""


class RulesFault(Exception):
    """What a game's own code did, with the position and the lines to look at."""


class GameAdapter(abc.ABC):
    name: str
    summary: str
    rules_version = 1
    """Raised whenever the same seed, options and moves would give another game."""
    player_counts: tuple[int, ...]
    default_players: int
    move_noun = "move"
    move_count = 63
    rules_type: type[GameRules]
    strategy_type: type[BaseStrategy]
    view_type: type[BaseView]
    batch_type: type[Batch] = Batch
    templates: Path
    """The folder with the game's `strategy.py.txt`, `replay.js` and `replay.css`."""
    readings: tuple[str, ...] = ()
    """Assumptions that no option changes."""
    caveats: tuple[str, ...] = ()
    """What is said beside any handicap."""
    variants: tuple[Record, ...]
    """Changes to the rules that together try every option."""
    figures: tuple[str, ...] = ()
    has_roles = False
    has_cards = False
    """Or questions, or anything else for which it follows what each seat knows."""
    looks_ahead = False
    """Whether its own methods may take samples."""
    trace_width: int

    fingerprint: CodeFingerprint | None = None
    """Of its code, if that is compiled as a user's is, and so may have to play in plain Python."""
    is_bundled = True
    module: ModuleType | None = None
    """Its file as it was run, if it was named by that."""
    own_entries: Sequence[OwnEntry] = ()
    """The strategies in its file."""
    learners: tuple[type[BaseStrategy], type[BaseStrategy]]
    """Its `NetworkPlayer` and its `RecordingPlayer`."""
    unavailable: Mapping[str, str] = {}
    """Bundled strategies that cannot play it, and why."""

    @property
    def title(self) -> str:
        return self.name.capitalize()

    @property
    def rules_name(self) -> str:
        """Of its code, where that stands beside entrants."""
        return f"the rules of {self.title}"

    @property
    def rules_digest(self) -> str:
        """Of its machine code. Raises `CompileError`."""
        if self.fingerprint:
            return self.code().digest
        return CodeFingerprint(backend.toolchain(), __version__, self.name).digest

    @property
    def source(self) -> str:
        """As it is typed after --game."""
        return self.name

    @property
    def strategy_modules(self) -> Sequence[str]:
        """The modules and packages that hold its bundled strategies."""
        return [f"simkit.strategies.{self.name}"]

    @property
    def lineage(self) -> list[tuple[str, bool]]:
        """It and the games that it extends, by name and by whether they are bundled."""
        return [(self.name, self.is_bundled)]

    @property
    def dealt(self) -> Sequence[str]:
        """The kinds of card that a seat's hand can hold."""
        return ()

    def describe(self) -> Record:
        """What a run or a transcript stores of it."""
        return {"game": self.name}

    def state_digest(self) -> str:
        """It changes if the game's code keeps anything from game to game."""
        return ""

    def suits(self, cls: type[BaseStrategy]) -> bool:
        return issubclass(cls, self.strategy_type)

    def default_field(self, rules: GameRules, players: int) -> Sequence[OwnEntry] | None:
        """The entries of a tournament that names none. None is the fast bundled strategies."""
        return None

    def is_informed(self, entrant: Any) -> bool:
        """Whether it may use what a seat knows of unseen cards."""
        return False

    def cannot_sample(self, rules: GameRules, players: int) -> str:
        """Why there is no look-ahead, if there is none."""
        return ""

    def offers_search(self, rules: GameRules, players: int) -> bool:
        """Whether it may be among the default entrants. If not, a warning says why."""
        if why := self.cannot_sample(rules, players):
            warnings.warn(f"The searcher is left out, since {why}.", stacklevel=2)
        return not why

    def length(self, rules: GameRules, players: int) -> float:
        """If it has turns: the mean moves in a game among random players, with a fixed seed."""
        raise NotImplementedError

    def rules(self, given: RulesLike) -> GameRules:
        """Checked, with defaults for the rest."""
        return self.rules_type._from(given)

    def players(self, players: int | None) -> int:
        """`players` checked, or the default for None."""
        count = self.default_players if players is None else text.integer("players", players)
        if count not in self.player_counts:
            *some, last = sorted(self.player_counts)
            allowed = f"{', '.join(map(str, some))} or {last}" if some else last
            raise InputError(f"{self.title} is for {allowed} players, not {count}.")
        return count

    def handicaps(self, rules: Any) -> dict[str, HandicapKind]:
        """The head start, and then those that its engine reads from a seat."""
        return {POINTS: HEAD_START}

    def sides(self, rules: GameRules, players: int) -> Sides:
        return Sides.each_alone(players)

    def keeps_head_starts(self, rules: GameRules, players: int) -> bool:
        """False if it overwrites its scores."""
        return True

    def require_fit(self, match: Any) -> None:
        """Raises `InputError` if the match would give wrong results."""
        return

    def is_cut(self, planes: np.ndarray) -> np.ndarray:
        """By game, whether a limit of the simulation cut it short."""
        if UNFINISHED not in self.figures:
            return np.zeros(planes.shape[1], bool)
        return np.asarray(planes[1 + self.figures.index(UNFINISHED), :, 0] != 0)

    @abc.abstractmethod
    def new_state(self, rules: Any, players: int, looks_ahead: bool = False) -> BaseView:
        """The engine's state, set up for these rules, and if need be for views to be sampled."""

    @abc.abstractmethod
    def default_games(self, is_slow: bool) -> int:
        """For a tournament, given whether any entrant searches."""

    @abc.abstractmethod
    def engine(
        self, state: Any, batch: Any, arrays: EngineArrays, plain: bool
    ) -> Callable[[], int]:
        """The call that plays the batch, in machine code or with `plain` in Python.

        It may raise `RulesFault`, and if it is compiled, `GaveUp`.
        """

    def uncompiled_engine(
        self, state: Any, batch: Any, arrays: EngineArrays, blind: set[int]
    ) -> Callable[[], int]:
        """As `engine` in plain Python, for whole runs. The `blind` entrants play at random."""
        return self.engine(state, batch, arrays, True)

    def code(self) -> Code:
        """Of the engine of a game that has a `fingerprint`. Raises `CompileError`."""
        raise NotImplementedError

    def view_of(self, state: BaseView) -> BaseView:
        """A copy of what the seat to move can see."""
        return self.view_type(state._raw[: self.view_type._size].copy())

    def view_maker(self, state: BaseView) -> Callable[[], BaseView]:
        """`view_of`, for a state that a player in Python looks at on each of its turns."""
        return partial(self.view_of, state)

    def show_view(self, view: BaseView) -> str:
        """A position, for an error message."""
        return repr(view)

    def show_state(self, state: Any) -> str:
        """A whole state, for an error message."""
        return repr(state)

    def progress(self, state: BaseView, batch: Batch) -> object:
        """Something that changes with every move."""
        return batch._raw.tobytes() + state._raw.tobytes()

    @abc.abstractmethod
    def move_name(self, move: int) -> str:
        """A move as it is said."""

    @abc.abstractmethod
    def why_illegal(self, view: Any, move: int) -> str:
        """What an illegal move is and why it is illegal, to follow "it played"."""

    @abc.abstractmethod
    def round_scores(self, trace: Ints, players: int) -> Ints:
        """From a `ROUNDS` trace, a row for each round: its game in the batch, then the scores."""

    def halfway_leaders(self, trace: Ints) -> Ints:
        """For each of those rounds, the seats that led halfway, as a mask; 0 if it is not known."""
        return np.zeros(len(trace), np.int64)

    @abc.abstractmethod
    def transcribe(self, trace: Ints, players: int) -> list[Record]:
        """A transcript's rounds, from one game's `MOVES` trace."""

    def add_positions(self, record: Record, deal: int) -> None:
        """Add to a new transcript what it needs to be shown without the game's code."""
        return

    def complete_typed(self, record: Record) -> Record:
        """A transcript from a file, checked and completed, if people can type this game's."""
        return record

    def ending(self, record: Record) -> str:
        """What ends a game, in a sentence or a few."""
        return str(record.get("ending", ""))

    @abc.abstractmethod
    def narrate(self, record: Record) -> str:
        """A transcript as readable text."""

    @abc.abstractmethod
    def storyboard(self, record: Record) -> Record:
        """What the game's `replay.js` draws."""

    @abc.abstractmethod
    def study(self) -> Study:
        """What a balance study measures and varies."""

    @abc.abstractmethod
    def describe_features(self, settings: Sequence[tuple[GameRules, int]]) -> Record:
        """As JSON, what fixes the `features` of a player for these rules and player counts."""

    @abc.abstractmethod
    def features(self, described: Record) -> Features:
        """Raises `InputError` with a clause that says why they no longer fit."""

    def play_in_batches(self, match: Any, *given: object) -> Any:
        """`Match.play`, for a match with a `BatchStrategy`, if any suits this game."""
        raise NotImplementedError
