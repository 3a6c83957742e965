"""A turn-based game with its code: enough to play, and to show a position or a move."""

import functools
import inspect
import pickle
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Self

import numpy as np

from simkit.core import text
from simkit.core.adapter import EngineArrays, GameAdapter
from simkit.core.entrant import Entrant
from simkit.core.sides import Sides
from simkit.core.strategy import BaseStrategy
from simkit.core.user_code import context, global_state, pickling
from simkit.engine import loop, stepping
from simkit.engine.probing import leaks, partners, shared_state
from simkit.engine.probing.random_games import Conclusions
from simkit.engine.referee import Referee
from simkit.engine.stored_game import StoredGame
from simkit.errors import InputError, unknown
from simkit.game import base, printing, proofreading, rule_options, sampling
from simkit.game.layout import Layout
from simkit.jit import fingerprints, ownership, source
from simkit.jit.failures import CompileError
from simkit.jit.kernel import Code, Kernel, log
from simkit.jit.style import CompileStyle
from simkit.lookup import catalogue


class PlayableGame(StoredGame):
    def __init__(self, name: str, definition: Mapping[str, Any], layout: Layout | None) -> None:
        super().__init__(name, definition)
        self._layout, self.conclusions = layout, Conclusions(self)
        self._proofread_classes: set[type] = set()
        self._sides: dict[tuple[Any, int], Sides] = {}
        self.stepper = Kernel(stepping.step_all, f"the steps of {self.title}")
        if layout:
            self.strategy_type, self.view_type = layout.cls.Strategy, layout.view
            self.summary = (inspect.getdoc(layout.cls) or "").partition("\n")[0]
            self.move_count = len(layout.moves)
            self.variants = (*getattr(self, "variants", ()), *rule_options.extremes(layout.options))
            kept = layout.cls._kept_._size if layout.cls._kept_ else 0
            self.trace_width = loop.TraceRow._size + kept + len(layout.metrics)
            self.fingerprint = (
                None if ownership.is_internal(layout.cls.__module__) else fingerprint_of(layout.cls)
            )
            self.has_roles = bool(layout.role)
            self.looks_ahead = bool(self.fingerprint and self.fingerprint.mentions("sample"))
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

    def __reduce__(self) -> tuple[Any, ...]:
        if self.is_bundled:
            return catalogue.get, (self.name,)
        return _unpack, (self._packed,)

    def __deepcopy__(self, memo: Any) -> Self:
        return self

    @functools.cached_property
    def _packed(self) -> bytes:
        """With its text, from which a worker reads what this process did."""
        fingerprint = self.fingerprint or fingerprints.CodeFingerprint()
        texts = source.texts(function.__code__ for function in fingerprint.functions)
        return pickling.pack((self.layout.cls, self.source, texts), fingerprint.modules, self.title)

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
        return [name for name in super()._defaults() if is_fast or name != "search"]

    def suits(self, cls: type[BaseStrategy]) -> bool:
        """Classes are told by name, since a file is run anew wherever it is named or imported."""

        def mark(game: type) -> tuple[str, bool]:
            return game.__name__, ownership.is_internal(game.__module__)

        if not issubclass(cls, base.Strategy):
            return False
        return cls.__game__ is None or mark(cls.__game__) in map(mark, self.layout.cls.__mro__)

    def sides(self, rules: Any, players: int) -> Sides:
        if (rules, players) not in self._sides:
            self._sides[rules, players] = partners.sides(self, rules, players)
        return self._sides[rules, players]

    def keeps_head_starts(self, rules: Any, players: int) -> bool:
        ask = partners.keeps_head_starts
        return self.is_bundled or self.conclusions.conclude(ask, rules, players, True)

    def require_fit(self, match: Any) -> None:
        for entrant in match.entrants:
            self._proofread(entrant)
            if entrant.looks_ahead and (why := self.cannot_sample(match.rules, match.players)):
                raise InputError(f"{entrant.label} looks ahead, so it cannot play, since {why}.")
        partners.require_clear_sides(match)
        partners.require_head_starts_to_count(match)

    def _proofread(self, entrant: Entrant) -> None:
        cls = type(entrant.strategy)
        if not (
            entrant.bundled
            or ownership.is_internal(cls.__module__)
            or cls in self._proofread_classes
        ):
            proofreading.proofread_strategy(self.layout, entrant)
            self._proofread_classes.add(cls)

    def cannot_sample(self, rules: Any, players: int) -> str:
        return str(self.layout.state._cannot_sample_ or self._hiding(rules, players)["refusal"])

    def _hiding(self, rules: Any, players: int) -> dict[str, Any]:
        """As `leaks.tested`. Our tests see to the bundled games."""
        usual = {"groups": sampling.by_deck(self.layout.regions), "refusal": ""}
        if self.is_bundled or not self.layout.has_secrets or self.layout.state._cannot_sample_:
            return usual

        def find() -> dict[str, Any]:
            log.info("Finding out from random games what %s keeps secret", self.title)
            return self.conclusions.hold(leaks.tested, self.blank_state(rules, players), usual)

        return self.conclusions.remembered(find, rules, players, "hiding")

    def leak(self, rules: Any, players: int) -> str:
        """What a longer hunt finds than the one that comes before a run."""
        blank = self.new_state(rules, players, looks_ahead=True)
        return self.conclusions.hold(
            functools.partial(leaks.hunt, effort=leaks.THOROUGH), blank, ""
        )

    def _offered(self, rules: Any, players: int) -> list[str]:
        return [n for n in self._defaults() if n != "search" or self.offers_search(rules, players)]

    def blank_state(self, rules: Any, players: int) -> Any:
        """Without what rehearsals tell, so that each seat plays for itself."""
        state = self.layout.new_state(vars(rules), players)
        sampling.install(state, sampling.by_deck(self.layout.regions))
        return _with_sides(state, Sides.each_alone(players))

    def new_state(self, rules: Any, players: int, looks_ahead: bool = False) -> Any:
        state = _with_sides(self.blank_state(rules, players), self.sides(rules, players))
        if not self.is_bundled:
            if why := self.conclusions.conclude(shared_state.fault, rules, players, ""):
                raise InputError(f"{self.title} would not do what it says: {why}")
            can_sample = looks_ahead and not self.cannot_sample(rules, players)
            sampling.install(state, self._hiding(rules, players)["groups"] if can_sample else [])
        return state

    def engine(
        self, state: Any, batch: Any, arrays: EngineArrays, plain: bool
    ) -> Callable[[], int]:
        arguments = state, state.copy(), batch, *arrays, self._seat_count(state.players)
        if plain:
            return functools.partial(Referee(self, state).run, loop.play_games, *arguments)
        with context.importing(state):
            return self._kernel.bind(*arguments)

    def _seat_count(self, players: int) -> int:
        """As the engine gets it. One compilation serves every count."""
        return players

    def code(self) -> Code:
        state, table = self.layout.state(), np.zeros((0, 0), np.int64)
        arrays = EngineArrays(table, table, table, np.zeros((0, 0, 0), np.int32), table, table)
        with context.importing(state):
            return self._kernel.code(state, state, loop.RoundProgress(), *arrays, 0)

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
        self.layout.state(view._raw)._stepped_()

    def text(self, state: Any, viewer: int | None) -> str:
        """For people. It runs the game's `__str__`."""
        return printing.text(self.layout, state, viewer)

    def show_view(self, view: Any) -> str:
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
        raise unknown("move", written, [names[move] for move in legal[:60]])

    def legal_move(self, state: Any, move: int | str) -> int:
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


def _with_sides(state: Any, sides: Sides) -> Any:
    if state._has_sides_:
        state._sides_[: state.players], state._side_count_ = sides.of_seat, sides.count
    return state


def fingerprint_of(cls: type) -> fingerprints.CodeFingerprint:
    """Its `digest` is the game's source hash."""
    authored = [
        parent for parent in cls.__mro__[:-1] if not ownership.is_internal(parent.__module__)
    ]
    with context.importing(cls):
        return fingerprints.CodeFingerprint(*authored, portable=True)


@functools.lru_cache(maxsize=64)
def _unpack(data: bytes) -> GameAdapter:
    cls, name, texts = pickle.loads(data)
    source.receive(texts)
    game: GameAdapter = cls._adapter_(name, {})
    if game.fingerprint:
        global_state.reseed(game.fingerprint)
    return game
