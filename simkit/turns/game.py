"""Any subclass of `simkit.Game`, behind the interface that the rest of simkit knows games by."""

import functools
import inspect
import pickle
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from simkit.core import catalogue, loading, shipping, surroundings, text
from simkit.core.entrant import Entrant
from simkit.core.features import Features
from simkit.core.game import Arrays, Game, Hosted
from simkit.core.strategy import BaseStrategy
from simkit.errors import InputError, unknown
from simkit.jit import reach
from simkit.jit.kernel import Code, Kernel
from simkit.jit.machine import CompileError
from simkit.jit.struct import Ints
from simkit.learning.trained import Trained
from simkit.turns import (
    aliases,
    base,
    encoding,
    engine,
    features,
    options,
    picture,
    review,
    situations,
    stepping,
    terminal,
    transcript,
    waves,
)
from simkit.turns.described import Described, title_of
from simkit.turns.judge import Judge
from simkit.turns.layout import Layout
from simkit.turns.learners import Learned, Pupil
from simkit.turns.observing import Observer
from simkit.turns.referee import Referee
from simkit.turns.table import PlainTable, Table


class TurnGame(Described):
    screen_type: type[terminal.Screen] = terminal.Screen
    learners = Learned, Pupil
    derived: tuple[str, ...] = ()
    """The properties of its view that a table of decisions has."""
    has_own_rollouts = False
    """Whether its `search` plays on well enough to judge by, and not at random."""

    def __init__(self, name: str, definition: Mapping[str, Any], layout: Layout | None) -> None:
        super().__init__(name, definition)
        self._layout = layout
        self._kernel = Kernel(engine.play_games, f"the rules of {self.title}")
        self.stepper = Kernel(stepping.step_all, f"the steps of {self.title}")
        self._observers: dict[tuple[Any, int], Observer] = {}
        if layout:
            self.strategy_type, self.view_type = layout.cls.Strategy, layout.view
            self.summary = (inspect.getdoc(layout.cls) or "").partition("\n")[0]
            self.move_count = len(layout.moves)
            self.variants = (*getattr(self, "variants", ()), *options.extremes(layout.options))
            kept = layout.cls._kept_._size if layout.cls._kept_ else 0
            self.trace_width = engine.Entry._size + kept + len(layout.metrics)
            self.survey = None if reach.is_own(layout.cls.__module__) else _survey(layout.cls)

    @classmethod
    def of(
        cls, game: type[base.Game], source: str | None, beside: Mapping[Any, type] | None
    ) -> "TurnGame":
        """Raises `InputError` if the class is not a whole game."""
        for method in game._lacks_():
            raise InputError(
                f"{game.__name__} needs a method `{method}`, as in `simkit new NAME --kind game`."
            )
        layout, family = Layout(game), [*filter(None, map(_bundled_name, game.__mro__))]
        name = _bundled_name(game)
        is_filed = game.__source__ and "<locals>" not in game.__qualname__
        definition = {
            "title": name.title().replace("_", " ") if name else title_of(game.__name__),
            "source": name
            or source
            or f"{game.__source__ if is_filed else 'FILE.py'}::{game.__name__}",
            "source_hash": _survey(game).digest,
            "bundled": bool(name),
            "family": family,
            "seats": list(layout.seats),
            "rules": layout.options,
            "metrics": {n: inspect.getdoc(m) or "" for n, m in layout.metrics.items()},
            "cannot_sample": layout.rules._cannot_sample_,
        }
        adapter = cls(name or game.__name__, definition, layout)
        if beside is None:
            found = loading.strategies_of(sys.modules.get(game.__module__))
            beside = {strategy: strategy for strategy in found.values()}
        adapter.own_entries = [entry for entry, kind in beside.items() if adapter.suits(kind)]
        return adapter

    @staticmethod
    def described(record: Mapping[str, Any]) -> Game:
        """From what a run stored. A bundled game comes with its code."""
        definition = record["definition"]
        if definition["bundled"] and record["game"] in catalogue.names():
            return catalogue.get(record["game"])
        packaged = [name for name in definition["family"] if name in catalogue.packaged()]
        kind: Any = type(catalogue.get(packaged[0])) if packaged else TurnGame
        game: Game = kind(record["game"], definition, None)
        return game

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

    def __deepcopy__(self, memo: Any) -> "TurnGame":
        return self

    @functools.cached_property
    def _packed(self) -> bytes:
        modules = self.survey.modules if self.survey else set()
        return shipping.pack((self.layout.cls, self.source), modules, self.title)

    @functools.cached_property
    def stand_ins(self) -> list[surroundings.StandIn]:
        return surroundings.stand_ins(self.survey.functions if self.survey else ())

    def doubts(self) -> list[str]:
        return list(aliases.doubts(self.layout, self.survey.functions if self.survey else ()))

    def has_changed(self) -> bool:
        """Whether its globals or class variables have, since it was read."""
        return bool(_survey(self.layout.cls).digest != self.definition["source_hash"])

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

    def new_state(self, options: Any, players: int) -> Any:
        return self.layout.new_state(vars(options), players)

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
        state, table = self.layout.rules(), np.zeros((0, 0), np.int64)
        arrays = Arrays(table, table, table, np.zeros((0, 0, 0), np.int32), table)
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
        self.layout.rules(view._raw)._stepped_()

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

    def transcribe(self, trace: Ints, players: int) -> list[dict[str, Any]]:
        return transcript.transcribe(trace, players, self.layout.moves)

    def illustrate(self, record: dict[str, Any], deal: int) -> None:
        record["deal"], record["ending"] = deal, self._ending
        picture.illustrate(self.layout, self._table(record), record["rounds"])

    @property
    def _ending(self) -> str:
        """In its author's words, if there are any."""
        own = self.layout.overrides("finished") and self.layout.cls.finished.__doc__
        return " ".join((own or self.layout.cls.__doc__ or "").split())

    def _table(self, record: Mapping[str, Any]) -> Table:
        return PlainTable(
            self, len(record["seats"]), record["rules"], record["seed"], record["deal"]
        )

    def decisions(self, record: Mapping[str, Any]) -> Iterator[tuple[Any, int, dict[str, int]]]:
        """Each move of a transcript, with the mover's view and its place in the game."""
        table = self._table(record)
        for number, played in enumerate(record["rounds"]):
            for turn, made in enumerate(played["moves"]):
                yield table.view(), made["move"], {"round": number, "turn": turn}
                table.play(made["move"])

    @functools.cached_property
    def judge(self) -> Judge:
        if why := self.layout.rules._cannot_sample_:
            raise InputError(f"Moves cannot be judged, since {why}.")
        return Judge(self, sys.modules[loading.bundled(self, "search").__module__])

    def review(self, record: Mapping[str, Any], samples: int) -> list[dict[str, Any]]:
        judge, made = self.judge, self.decisions(record)
        rows = [(view, move, place) for view, move, place in made if len(view.legal_moves()) > 1]
        views, moves, places = zip(*rows, strict=True) if rows else ((), (), ())
        found = review.verdicts(judge, views, moves, samples, self.layout.moves)
        return [place | verdict for place, verdict in zip(places, found, strict=True)]

    def next_view(self, record: Mapping[str, Any]) -> Any:
        """Of the seat that is to move where a transcript stops."""
        table = self._table(record)
        for made in (made for played in record["rounds"] for made in played["moves"]):
            table.play(made["move"])
        return None if table.over else table.view()

    def advise(self, record: Mapping[str, Any], samples: int) -> dict[str, Any]:
        if (view := self.next_view(record)) is None:
            raise InputError("This game does not stop at anyone's turn, so there is no advice.")
        moves = review.advice(self.judge, view, samples)
        named = [each | {"move": self.layout.moves[each["move"]]} for each in moves]
        until = "round" if self.has_own_rollouts else "game"
        return {"seat": view.seat, "moves": named, "until": until}

    def costly_points(self, view: Any) -> float | None:
        """The loss from which a move is a mistake, if the game knows."""
        return None

    def moves_in(self, trace: Ints, players: int) -> tuple[Ints, Ints]:
        """For each move of a `MOVES` trace, its game in the batch, and the move."""
        games, moves = (trace[:, engine.Entry._fields[name].offset] for name in ("game", "move"))
        return games[moves != engine.END], moves[moves != engine.END]

    def situations(self, decisions: Any) -> "situations.Situations":
        return situations.of(self.layout, decisions)

    def host(self, options: Any, seed: int, opponents: Sequence[Entrant | None]) -> Hosted:
        return terminal.host(self, PlainTable(self, len(opponents), options, seed), opponents)

    @property
    def lineage(self) -> list[tuple[str, bool]]:
        games = (cls for cls in self.layout.cls.__mro__ if issubclass(cls, base.Game))
        return [
            (name or cls.__name__, bool(name)) for cls in games for name in [_bundled_name(cls)]
        ]

    def trained(self, folder: Path, name: str, **traits: Any) -> BaseStrategy:
        return Trained.read(folder, name).fit(self.learners[0](**traits), self)

    def describe_features(self, settings: Sequence[tuple[Any, int]]) -> dict[str, Any]:
        tables = [PlainTable(self, players, rules, 0) for rules, players in settings]
        return features.describe(self.layout, tables) | {"own": list(self.layout.features)}

    def features(self, described: Mapping[str, Any]) -> Features:
        if described["own"] != list(self.layout.features):
            raise InputError("it learnt from other methods marked @simkit.feature")
        return features.of(self.layout, described)

    def observer(self, rules: Any, players: int) -> Observer:
        if (rules, players) not in self._observers:
            self._observers[rules, players] = self._observer(PlainTable(self, players, rules, 0))
        return self._observers[rules, players]

    def _observer(self, table: Table) -> Observer:
        return Observer(self, self._observed(table))

    def _observed(self, table: Table) -> list[encoding.Step]:
        return encoding.plan(self.layout, encoding.survey(self.layout, [table]), table.players)

    def play_in_batches(self, match: Any, *given: Any) -> Any:
        return waves.play(match, *given)


def _survey(cls: type) -> reach.Survey:
    """Its `digest` is the game's source hash."""
    authored = [parent for parent in cls.__mro__[:-1] if not reach.is_own(parent.__module__)]
    return reach.Survey(*authored, portable=True)


def _bundled_name(cls: type) -> str | None:
    _, package, name, *_ = f"{cls.__module__}..".split(".")
    if not (cls.__module__.startswith("simkit.") and issubclass(cls, base.Game)):
        return None
    return name if package == "games" else package if package in catalogue.packaged() else None


@functools.lru_cache(maxsize=64)
def _unpack(data: bytes) -> Game:
    cls, source = pickle.loads(data)
    game: Game = cls._adapter_(source, {})
    return game
