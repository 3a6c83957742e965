"""A turn-based game with its code: enough to play, and to show a position or a move."""

import functools
import inspect
import pickle
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Self

import numpy as np

from simkit.core import catalogue, shipping, surroundings, text
from simkit.core.game import Arrays, Game
from simkit.core.sides import Sides
from simkit.core.strategy import BaseStrategy
from simkit.errors import InputError, unknown
from simkit.jit import reach
from simkit.jit.failures import CompileError
from simkit.jit.kernel import Code, Kernel
from simkit.jit.style import Style
from simkit.turns import (
    aliases,
    base,
    engine,
    options,
    picture,
    scoring,
    stepping,
)
from simkit.turns.described import Described
from simkit.turns.layout import Layout
from simkit.turns.referee import Referee
from simkit.turns.rehearsal import Rehearsals


class Coded(Described):
    def __init__(self, name: str, definition: Mapping[str, Any], layout: Layout | None) -> None:
        super().__init__(name, definition)
        self._layout, self.rehearsals = layout, Rehearsals(self)
        self._sides: dict[tuple[Any, int], Sides] = {}
        self.stepper = Kernel(stepping.step_all, f"the steps of {self.title}")
        if layout:
            self.strategy_type, self.view_type = layout.cls.Strategy, layout.view
            self.summary = (inspect.getdoc(layout.cls) or "").partition("\n")[0]
            self.move_count = len(layout.moves)
            self.variants = (*getattr(self, "variants", ()), *options.extremes(layout.options))
            kept = layout.cls._kept_._size if layout.cls._kept_ else 0
            self.trace_width = engine.Entry._size + kept + len(layout.metrics)
            self.survey = None if reach.is_own(layout.cls.__module__) else survey_of(layout.cls)
            self.has_roles = bool(layout.role)
            self.looks_ahead = bool(self.survey and self.survey.mentions("sample"))
        style = Style.USUAL if self.survey else Style.UNCHECKED
        self._kernel = Kernel(engine.play_games, self.rules_name, style)

    @property
    def layout(self) -> Layout:
        if self._layout is None:
            raise InputError(
                f"{self.title} is your own game, and its code is never stored. Name it again with "
                f"--game {text.quoted(self.source)} (in Python, game=...)."
            )
        return self._layout

    def __reduce__(self) -> tuple[Any, ...]:
        if self.is_bundled:
            return catalogue.get, (self.name,)
        return _unpack, (self._packed,)

    def __deepcopy__(self, memo: Any) -> Self:
        return self

    @functools.cached_property
    def _packed(self) -> bytes:
        modules = self.survey.modules if self.survey else set()
        return shipping.pack((self.layout.cls, self.source), modules, self.title)

    def doubts(self) -> list[str]:
        return list(aliases.doubts(self.layout, self.survey.functions if self.survey else ()))

    def has_changed(self) -> bool:
        """Whether its globals or class variables have, since it was read."""
        return bool(survey_of(self.layout.cls).digest != self.definition["source_hash"])

    def _defaults(self) -> list[str]:
        """In plain Python, a search would take hours."""
        try:
            is_fast = self.is_bundled or self._layout is None or bool(self.code())
        except CompileError:
            is_fast = False
        return [name for name in super()._defaults() if is_fast or name != "search"]

    def suits(self, cls: type[BaseStrategy]) -> bool:
        """Classes are told by name, since a file is run anew wherever it is named or imported."""

        def mark(game: type) -> tuple[str, bool]:
            return game.__name__, reach.is_own(game.__module__)

        if not issubclass(cls, base.Strategy):
            return False
        return cls.__game__ is None or mark(cls.__game__) in map(mark, self.layout.cls.__mro__)

    def sides(self, rules: Any, players: int) -> Sides:
        if (rules, players) not in self._sides:
            self._sides[rules, players] = scoring.sides(self, rules, players)
        return self._sides[rules, players]

    def keeps_head_starts(self, rules: Any, players: int) -> bool:
        ask = scoring.keeps_head_starts
        return self.is_bundled or self.rehearsals.conclude(ask, rules, players, True)

    def require_fit(self, match: Any) -> None:
        scoring.require_clear_sides(match)

    def cannot_sample(self, rules: Any, players: int) -> str:
        """Why there is no look-ahead, if there is none."""
        return str(self.layout.state._cannot_sample_)

    def blank_state(self, rules: Any, players: int) -> Any:
        """Without what rehearsals tell, so that each seat plays for itself."""
        return _with_sides(self.layout.new_state(vars(rules), players), Sides.each_alone(players))

    def new_state(self, rules: Any, players: int, looks_ahead: bool = False) -> Any:
        return _with_sides(self.blank_state(rules, players), self.sides(rules, players))

    def engine(self, state: Any, batch: Any, arrays: Arrays, plain: bool) -> Callable[[], int]:
        arguments = state, state.copy(), batch, *arrays, self._seat_count(state.players)
        if plain:
            return functools.partial(Referee(self, state).run, engine.play_games, *arguments)
        with surroundings.importing(state):
            return self._kernel.bind(*arguments)

    def _seat_count(self, players: int) -> int:
        """As the engine gets it. One compilation serves every count."""
        return players

    def code(self) -> Code:
        state, table = self.layout.state(), np.zeros((0, 0), np.int64)
        arrays = Arrays(table, table, table, np.zeros((0, 0, 0), np.int32), table, table)
        with surroundings.importing(state):
            return self._kernel.code(state, state, engine.Course(), *arrays, 0)

    def progress(self, state: Any, batch: Any) -> object:
        """Not the state, which rules in an endless loop may go on changing."""
        return (batch.game, batch.turns) if self.survey else super().progress(state, batch)

    def view_of(self, state: Any, seat: int | None = None) -> Any:
        """Any seat but the one to move has no legal move."""
        viewer = state.seat % state.players if seat is None else seat
        view = self.layout.seen(state, viewer)
        if state.over or viewer != state.seat:
            view._fields["seat"].store(view._raw, viewer)
            self._clear_turn(view, state)
        return view

    def _clear_turn(self, view: Any, state: Any) -> None:
        self.layout.state(view._raw)._stepped_()

    def text(self, state: Any, viewer: int | None) -> str:
        """For people. It runs the game's `__str__`."""
        return picture.text(self.layout, state, viewer)

    def shown(self, view: Any) -> str:
        moves = ", ".join(self.layout.moves[move] for move in view.legal_moves()[:40])
        return f"{self.pictured(view, view.seat)}\nlegal: {moves}"

    def pictured(self, state: Any, viewer: int | None = None) -> str:
        """All that the state holds, or that a seat sees of it, without running the game's code."""
        return picture.listing(self.layout, state, viewer)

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
        raise unknown("move", written, [names[move] for move in legal[:60]])

    def legal_move(self, state: Any, move: int | str) -> int:
        """As a user gives it, by number or by name. Raises `InputError`."""
        if isinstance(move, str):
            number = self.parse_move(move, self.view_of(state).legal_moves())
        else:
            number = move if type(move) is int else text.whole(f"A {self.move_noun}", move)
        if not state._allows_(number):
            objection = self.objection(self.view_of(state), number)
            raise InputError(f"Seat {state.seat} played {objection}.")
        return number

    def objection(self, view: Any, move: int) -> str:
        if not 0 <= move < self.move_count:
            return f"{move}, which is not a move"
        return f"{self.move_name(move)}, which is not legal now"


def _with_sides(state: Any, sides: Sides) -> Any:
    if state._has_sides_:
        state._sides_[: state.players], state._side_count_ = sides.of_seat, sides.count
    return state


def survey_of(cls: type) -> reach.Survey:
    """Its `digest` is the game's source hash."""
    authored = [parent for parent in cls.__mro__[:-1] if not reach.is_own(parent.__module__)]
    return reach.Survey(*authored, portable=True)


@functools.lru_cache(maxsize=64)
def _unpack(data: bytes) -> Game:
    cls, source = pickle.loads(data)
    game: Game = cls._adapter_(source, {})
    return game
