"""A turn-based game with its code: enough to play, and to show a position or a move."""

import inspect
import warnings
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import Any

import numpy as np

from simkit.core import text
from simkit.core.adapter import EngineArrays, GameAdapter
from simkit.core.features import Encoding
from simkit.core.options import GameRules
from simkit.core.seat import BaseView, Status
from simkit.core.sides import Sides
from simkit.core.strategy import BaseStrategy
from simkit.core.text import Record
from simkit.core.user_code import context, global_state
from simkit.engine import loop, mirrored_loop, stepping, transcript
from simkit.engine.referee import Referee
from simkit.engine.stored_game import StoredGame
from simkit.errors import InputError, unknown
from simkit.game import printing, rule_options, sampling, strategy
from simkit.game.base import Game
from simkit.game.layout import Layout
from simkit.jit import fingerprints
from simkit.jit.failures import CompileError
from simkit.jit.kernel import Code, CompiledIn, Kernel
from simkit.jit.ownership import is_internal
from simkit.jit.struct import Ints
from simkit.jit.style import CompileStyle
from simkit.learning.encoding import LARGEST


class PlayableGame(StoredGame):
    own_observation: Encoding | None = None
    """What outside models get ahead of the declared fields and piles."""
    largest_observed = LARGEST

    _has_mirror = True
    """Until a game shows that real lists cannot stand in for its piles."""

    def __init__(self, name: str, definition: Record, layout: Layout | None) -> None:
        super().__init__(name, definition)
        self._layout = layout
        self.stepper = Kernel(stepping.step_all, f"the steps of {self.title}")
        if layout:
            self.strategy_type, self.view_type = layout.cls.Strategy, layout.view
            self.summary = (inspect.getdoc(layout.cls) or "").partition("\n")[0]
            self.move_count = len(layout.moves)
            self.variants = (*getattr(self, "variants", ()), *rule_options.extremes(layout.options))
            kept = layout.cls._kept_._size if layout.cls._kept_ else 0
            self.trace_width = loop.TraceRow._size + kept + len(layout.metrics)
            self.fingerprint = (
                None if is_internal(layout.cls.__module__) else fingerprint_of(layout.cls)
            )
            self.has_roles = bool(layout.role)
            self.has_cards = layout.state._has_blocks_
            calls = ("sample", "known") if self.has_cards else ("sample",)
            self.looks_ahead = bool(self.fingerprint and any(map(self.fingerprint.mentions, calls)))
        style = CompileStyle.USUAL if self.fingerprint else CompileStyle.UNCHECKED
        self._kernel = Kernel(loop.play_games, self.rules_name, style)

    @property
    def layout(self) -> Layout:
        if self._layout is None:
            raise InputError(
                f"{self.title} is your own game, and its code is never stored. Name it again with "
                f"--game {text.quoted(self.source)} (in Python, game=...)."
            )
        return self._layout

    @property
    def dealt(self) -> Sequence[str]:
        return self.layout.dealt

    @property
    def description(self) -> str:
        return " ".join((self.layout.cls.__doc__ or "").split())

    @cached_property
    def any_view(self) -> BaseView:
        """For a kernel that needs only its class."""
        return self.view_type()

    def state_digest(self) -> str:
        return (
            global_state.state_digest(fingerprint_of(self.layout.cls)) if self.fingerprint else ""
        )

    def has_changed(self) -> bool:
        """Whether its globals or class variables have, since it was read."""
        return bool(fingerprint_of(self.layout.cls).digest != self.definition["source_hash"])

    def _defaults(self) -> list[str]:
        """In plain Python, a search would take hours."""
        try:
            is_fast = self.is_bundled or self._layout is None or bool(self.code())
        except CompileError:
            is_fast = False
        return [name for name in super()._defaults() if is_fast or name != "mcts"]

    def suits(self, cls: type[BaseStrategy]) -> bool:
        """Classes are told by name, since a file is run anew wherever it is named or imported."""

        def mark(game: type) -> tuple[str, bool]:
            return game.__name__, is_internal(game.__module__)

        if not issubclass(cls, strategy.Strategy):
            return False
        return cls.__game__ is None or mark(cls.__game__) in map(mark, self.layout.cls.__mro__)

    def searcher(self, sides: Sides) -> str | None:
        """A bundled search that plays on well enough to judge by, and not at random."""
        return None

    def costly_points(self, view: Any) -> float | None:
        """The loss from which a move is a mistake, if the game knows."""
        return None

    def moves_in(self, trace: Ints, players: int) -> tuple[Ints, Ints]:
        """For each move of a `MOVES` trace, its game in the batch, and the move."""
        games, moves = (trace[:, loop.TraceRow._fields[name].offset] for name in ("game", "move"))
        return games[moves != loop.END], moves[moves != loop.END]

    def transcribe(self, trace: Ints, players: int) -> list[Record]:
        return transcript.transcribe(trace, players, self.layout.moves)

    def referee(self, state: Game) -> Referee:
        return Referee(self, self.layout, state)

    def blank_state(self, rules: GameRules, players: int) -> Game:
        """Without what random games tell, so that each seat plays for itself."""
        state = self.layout.new_state(vars(rules), players)
        sampling.install(state, sampling.by_deck(self.layout.regions))
        return self.with_sides(state, Sides.each_alone(players))

    def with_sides(self, state: Game, sides: Sides) -> Game:
        self.layout.set_sides(state, sides.of_seat, sides.count)
        return state

    def engine(
        self, state: Any, batch: Any, arrays: EngineArrays, plain: bool
    ) -> Callable[[], int]:
        arguments = state, state.copy(), batch, *arrays, self._seat_count(state.players)
        if plain:
            return partial(self.referee(state).run, loop.play_games, *arguments)
        with context.importing(state):
            return self._kernel.bind(*arguments)

    def uncompiled_engine(
        self, state: Any, batch: Any, arrays: EngineArrays, blind: set[int]
    ) -> Callable[[], int]:
        """The state's own piles refuse more mistakes than lists do, so they get the first game."""
        careful, blank = self.engine(state, batch, arrays, True), state.copy()

        def play() -> int:
            if not (self._has_mirror and mirrored_loop.suits(self.layout, state, batch)):
                return careful()
            if batch.first_game + batch.game == 0:
                end, batch.end = batch.end, 1
                status, batch.end = careful(), end
                if status != Status.FINISHED or end == 1:
                    return status
                batch.game = 1
            quick = mirrored_loop.MirroredLoop(self.layout, state._raw, batch, arrays, blind)
            if isinstance(ending := self.referee(state).run(quick.play, blank), int):
                return ending
            number, batch.traced = batch.first_game + batch.game, batch.traced_before
            self._has_mirror = False
            status = careful()
            if ending and self.fingerprint and global_state.unrepeatable(self.fingerprint):
                again = "but not when it was played again. Take all chance from `rng`"
                warnings.warn(f"Game {number} raised {ending!r}, {again}.", stacklevel=2)
            return status

        return play

    def _seat_count(self, players: int) -> int:
        """As the engine gets it. One compilation serves every count."""
        return CompiledIn(players) if len(self.layout.seats) == 1 else players

    def code(self) -> Code:
        state, table = self.layout.state(), np.zeros((0, 0), np.int64)
        arrays = EngineArrays(table, table, table, np.zeros((0, 0, 0), np.int32), table, table)
        with context.importing(state):
            players = self._seat_count(self.default_players)
            return self._kernel.code(state, state, loop.GameProgress(), *arrays, players)

    def progress(self, state: Any, batch: Any) -> object:
        """Not the state, which rules in an endless loop may go on changing."""
        return (batch.game, batch.turns) if self.fingerprint else super().progress(state, batch)

    def view_of(self, state: Any, seat: int | None = None) -> Any:
        """Any seat but the one to move has no legal move."""
        viewer = state.seat % state.players if seat is None else seat
        view = self.layout.seen(state, viewer)
        if state.over or viewer != state.seat:
            view._fields["seat"].store(view._raw, viewer)
            self._clear_turn(view, state)
        return view

    def _clear_turn(self, view: Any, state: Any) -> None:
        Game._stepped_(self.layout.state(view._raw))

    def text(self, state: Game, viewer: int | None) -> str:
        """For people. It runs the game's `__str__`."""
        return printing.text(self.layout, state, viewer)

    def show_view(self, view: BaseView) -> str:
        moves = ", ".join(self.layout.moves[move] for move in view.legal_moves()[:40])
        return f"{self.show_state(view, view.seat)}\nlegal: {moves}"

    def show_state(self, state: Any, viewer: int | None = None) -> str:
        """All that the state holds, or that a seat sees of it, without running the game's code."""
        return printing.listing(self.layout, state, viewer)

    def move_name(self, move: int) -> str:
        return f"'{self.layout.moves[move]}'"

    def parse_move(self, written: str, legal: Sequence[int]) -> int:
        """By name, in any case and with or without spaces."""

        def squeezed(name: str) -> str:
            return "".join(name.split()).casefold()

        names = self.layout.moves
        for matches in (lambda n: n == written.strip(), lambda n: squeezed(n) == squeezed(written)):
            for move in (*legal, *range(len(names))):
                if matches(names[move]):
                    return move
        for move in legal if self.layout.questions else ():
            if squeezed(names[move].partition(" ")[2]) == squeezed(written):
                return move
        raise unknown("move", written, [names[move] for move in legal[:60]])

    def legal_move(self, state: Game, move: int | str) -> int:
        """As a user gives it, by number or by name. Raises `InputError`."""
        if isinstance(move, str):
            number = self.parse_move(move, self.view_of(state).legal_moves())
        else:
            number = move if type(move) is int else text.integer(f"A {self.move_noun}", move)
        if not state._allows_(number):
            why_illegal = self.why_illegal(self.view_of(state), number)
            raise InputError(f"Seat {state.seat} played {why_illegal}.")
        return number

    def why_illegal(self, view: Any, move: int) -> str:
        if not 0 <= move < self.move_count:
            return f"{move}, which is not a move"
        return f"{self.move_name(move)}, which is not legal now"


def fingerprint_of(cls: type) -> fingerprints.CodeFingerprint:
    """Its `digest` is the game's source hash."""
    authored = [parent for parent in cls.__mro__[:-1] if not is_internal(parent.__module__)]
    with context.importing(cls):
        return fingerprints.CodeFingerprint(*authored, portable=True)


def playable(game: GameAdapter) -> PlayableGame:
    """For code that only turn-based games reach."""
    assert isinstance(game, PlayableGame)
    return game
