"""A `simkit.Game` as the rest of simkit knows it, with what random games tell of it."""

import collections
import inspect
import pickle
import sys
import warnings
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property, lru_cache, partial
from typing import Any, Self

import numpy as np
import pandas as pd

from simkit.core import bundled
from simkit.core.adapter import GameAdapter
from simkit.core.entrant import Entrant
from simkit.core.features import Features
from simkit.core.handicap import starting_scores
from simkit.core.match import Match
from simkit.core.options import GameRules, option_key
from simkit.core.results import TracedResults
from simkit.core.seat import ROUNDS, BaseView
from simkit.core.sides import Sides
from simkit.core.text import Record
from simkit.core.user_code import context, files, global_state, pickling
from simkit.engine import batched_games, positions, situations
from simkit.engine.loop import TraceRow
from simkit.engine.plain_table import PlainTable, random_states
from simkit.engine.playable_game import PlayableGame, fingerprint_of
from simkit.engine.probing import (
    card_leaks,
    entrant_leaks,
    head_starts,
    leaks,
    partners,
    shared_state,
)
from simkit.engine.probing.random_games import Conclusions
from simkit.engine.screen import Screen
from simkit.engine.stored_game import title_of
from simkit.errors import GameError, InputError, StrategyError
from simkit.game import sampling, source_checks, strategy
from simkit.game.base import Game
from simkit.game.card_layout import layout_of
from simkit.game.layout import Layout
from simkit.jit import fingerprints, source
from simkit.jit.kernel import log
from simkit.jit.ownership import is_internal
from simkit.learning import declared_features
from simkit.learning.strategies import Learned, Learner

_LENGTHS, _LONGEST = 16, 20_000  # games that show how long one is; moves of each, at most


class TurnBasedGame(PlayableGame):
    screen_type: type[Screen] = Screen
    learners = Learned, Learner
    derived: tuple[str, ...] = ()
    """The properties of its view that a table of decisions has."""

    def __init__(self, name: str, definition: Record, layout: Layout | None) -> None:
        super().__init__(name, definition, layout)
        self.conclusions = Conclusions(self)
        self._checked_classes: set[type] = set()
        self._sides: dict[tuple[GameRules, int], Sides] = {}

    @classmethod
    def of(cls, game: type[Game], source: str | None, beside: Mapping[Any, type] | None) -> Self:
        """Raises `InputError` if the class is not a whole game."""
        for method in game._lacks_():
            raise InputError(
                f"{game.__name__} needs a method `{method}`, as in `simkit new NAME --kind game`."
            )
        name = bundled.game_name(game)
        family = [*filter(None, map(bundled.game_name, game.__mro__))]
        fingerprint = fingerprint_of(game)
        layout = layout_of(game, fingerprint.functions)
        source_checks.check_game(layout, game.__name__)
        is_filed = game.__source__ and "<locals>" not in game.__qualname__
        definition = {
            "title": name.title().replace("_", " ") if name else title_of(game.__name__),
            "source": name
            or source
            or f"{game.__source__ if is_filed else 'FILE.py'}::{game.__name__}",
            "source_hash": fingerprint.digest,
            "bundled": bool(name),
            "family": family,
            "seats": list(layout.seats),
            "rules": layout.options,
            "metrics": {n: inspect.getdoc(m) or "" for n, m in layout.metrics.items()},
            "cannot_sample": layout.state._cannot_sample_,
        }
        if layout.questions:
            definition["asks"] = list(layout.questions)
        if layout.tables:
            definition["cards"] = _distinct([table._columns_ for table in layout.tables])
        adapter = cls(name or game.__name__, definition, layout)
        if beside is None:
            found = files.strategies_of(sys.modules.get(game.__module__))
            beside = {strategy: strategy for strategy in found.values()}
        adapter.own_entries = [entry for entry, kind in beside.items() if adapter.suits(kind)]
        return adapter

    def __reduce__(self) -> tuple[object, ...]:
        return _unpack, (self._packed,)

    def __deepcopy__(self, memo: object) -> Self:
        return self

    @cached_property
    def _packed(self) -> bytes:
        """With its text, from which a worker reads what this process did."""
        fingerprint = self.fingerprint or fingerprints.CodeFingerprint()
        texts = source.texts(function.__code__ for function in fingerprint.functions)
        return pickling.pack(
            (type(self), self.layout.cls, self.source, texts), fingerprint.modules, self.title
        )

    def sides(self, rules: GameRules, players: int) -> Sides:
        if (rules, players) not in self._sides:
            self._sides[rules, players] = partners.sides(self.conclusions, rules, players)
        return self._sides[rules, players]

    def keeps_head_starts(self, rules: GameRules, players: int) -> bool:
        ask = head_starts.are_kept
        return self.is_bundled or self.conclusions.conclude(ask, rules, players, True)

    def require_fit(self, match: Match) -> None:
        for entrant in match.entrants:
            self._check_source(entrant)
            if entrant.looks_ahead and (why := self.cannot_sample(match.rules, match.players)):
                raise InputError(f"{entrant.label} looks ahead, so it cannot play, since {why}.")
            if self.has_cards and entrant.fingerprint.mentions("known"):
                if why := self._hiding(match.rules, match.players)["refusal"]:
                    raise InputError(f"{entrant.label} cannot be told what is known, since {why}.")
        partners.require_clear_sides(self.conclusions, match)
        head_starts.require_to_count(match)
        lookers = [entrant.label for entrant in match.entrants if entrant.looks_ahead]
        if lookers and self.layout.has_secrets and not (self.is_bundled or self.has_cards):
            for entrant in match.entrants:
                if entrant.is_batched or entrant.name.partition("@")[0] == "random":
                    continue
                if why := entrant_leaks.find(self.conclusions, match, entrant):
                    raise InputError(
                        f"{lookers[0]} looks ahead, so it cannot play, since in the games of "
                        f"{entrant.label} {why}."
                    )

    def _check_source(self, entrant: Entrant) -> None:
        cls: Any = type(entrant.strategy)
        if not (entrant.bundled or is_internal(cls.__module__) or cls in self._checked_classes):
            source_checks.check_strategy(self.layout, entrant)
            self._require_same_enums(entrant)
            self._checked_classes.add(cls)
            unanswered = [name for name in self.layout.questions if not hasattr(cls, name)]
            if unanswered and cls.choose is strategy.Strategy.choose and not cls._is_batched:
                names = ", ".join(f"'{name}'" for name in unanswered)
                said = f"{cls.__name__} answers at random where it has no method: {names}."
                warnings.warn(said, stacklevel=2)

    def _require_same_enums(self, entrant: Entrant) -> None:
        """A file that was run twice has two of each, whose members are never the same."""
        own = self.fingerprint.enums if self.fingerprint and self.has_cards else []
        names = {kind.__qualname__ for kind in own}
        for kind in entrant.fingerprint.enums:
            if kind.__qualname__ in names and kind not in own:
                raise InputError(
                    f"{entrant.label} and {self.title} have two different enums called "
                    f"{kind.__name__}, as when a file or a cell is run twice. Put the enum into a "
                    "module that both import, or give both as classes from one import."
                )

    def is_informed(self, entrant: Entrant) -> bool:
        is_model = entrant.is_batched or isinstance(entrant.strategy, self.learners)
        return self.has_cards and (is_model or entrant.fingerprint.mentions("known"))

    def cannot_sample(self, rules: GameRules, players: int) -> str:
        return str(self.layout.state._cannot_sample_ or self._hiding(rules, players)["refusal"])

    def _hiding(self, rules: GameRules, players: int) -> Record:
        """As `leaks.tested`. Our tests see to the bundled games."""
        usual = {"groups": sampling.by_deck(self.layout.regions), "refusal": ""}
        is_needless = self.layout.state._cannot_sample_ and not self.has_cards
        if self.is_bundled or not self.layout.has_secrets or is_needless:
            return usual

        def find() -> Record:
            log.info("Finding out from random games what %s keeps secret", self.title)
            if self.has_cards:
                return usual | {"refusal": self._card_leak(rules, players, 1)}
            return self.conclusions.hold(leaks.tested, self.blank_state(rules, players), usual)

        return self.conclusions.remembered(find, rules, players, "hiding")

    def leak(self, rules: GameRules, players: int) -> str:
        """What a longer hunt finds than the one that comes before a run."""
        if self.has_cards:
            return self._card_leak(rules, players, leaks.THOROUGH)
        blank = self.new_state(rules, players, looks_ahead=True)
        return self.conclusions.hold(partial(leaks.hunt, effort=leaks.THOROUGH), blank, "")

    def _card_leak(self, rules: GameRules, players: int, effort: int) -> str:
        self.layout.follow(blank := self.new_state(rules, players))
        return self.conclusions.hold(partial(card_leaks.hunt, effort=effort), blank, "")

    def _offered(self, rules: GameRules, players: int) -> list[str]:
        return [n for n in self._defaults() if n != "mcts" or self.offers_search(rules, players)]

    def length(self, rules: GameRules, players: int) -> float:
        match = Match(self, rules, players, (bundled.random_entrant(self),), most_turns=_LONGEST)
        try:
            with context.silenced():
                played = match.play(0, 0, np.zeros((_LENGTHS, players), np.int64), 1, ROUNDS, 200)
        except (GameError, StrategyError):  # which the run itself will report
            return 1.0
        return max(float(played.trace[:, TraceRow._fields["moves"].offset].sum()) / _LENGTHS, 1.0)

    def new_state(self, rules: GameRules, players: int, looks_ahead: bool = False) -> Game:
        state = self.with_sides(self.blank_state(rules, players), self.sides(rules, players))
        if not self.is_bundled:
            if why := self.conclusions.conclude(shared_state.fault, rules, players, ""):
                raise InputError(f"{self.title} would not do what it says: {why}")
            can_sample = looks_ahead and not self.cannot_sample(rules, players)
            sampling.install(state, self._hiding(rules, players)["groups"] if can_sample else [])
        if self.has_cards and looks_ahead and not self._hiding(rules, players)["refusal"]:
            self.layout.follow(state)
        return state

    def add_positions(self, record: Record, deal: int) -> None:
        record["deal"], record["ending"] = deal, self._ending
        positions.add_to(self.layout, self._table(record, self.has_cards), record)

    @property
    def _ending(self) -> str:
        """In its author's words, if there are any."""
        own = self.layout.overrides("finished") and self.layout.cls.finished.__doc__
        return " ".join(own.split()) if own else self.description

    def _table(self, record: Record, looks_ahead: bool = True) -> PlainTable:
        setting = len(record["seats"]), record["rules"], record["seed"], record["deal"]
        return PlainTable(self, *setting, starting_scores(record), looks_ahead)

    def moves_of(self, record: Record) -> Iterator[tuple[int, dict[str, int]]]:
        """Each move of a transcript, with its place in the game."""
        for number, played in enumerate(record["rounds"]):
            for turn, made in enumerate(played["moves"]):
                yield made["move"], {"round": number, "turn": turn}

    def decisions(self, record: Record) -> Iterator[tuple[BaseView, int, dict[str, int]]]:
        """The same, each after the mover's view."""
        table = self._table(record)
        for move, place in self.moves_of(record):
            yield table.view(), move, place
            table.play(move)

    def next_view(self, record: Record) -> BaseView | None:
        """Of the seat that is to move where a transcript stops."""
        table = self._table(record)
        for move, _ in self.moves_of(record):
            table.play(move)
        return None if table.over else table.view()

    def situations(self, decisions: pd.DataFrame) -> "situations.Situations":
        return situations.of(self.layout, decisions)

    @property
    def lineage(self) -> list[tuple[str, bool]]:
        names = {cls: bundled.game_name(cls) for cls in self.layout.cls.__mro__}
        return [(name or cls.__name__, bool(name)) for cls, name in names.items()]

    def describe_features(self, settings: Sequence[tuple[GameRules, int]]) -> Record:
        blanks, states = (
            [self.blank_state(*each) for each in settings],
            random_states(self, settings),
        )
        return declared_features.describe(self.layout, blanks, states) | {
            "own": list(self.layout.features)
        }

    def features(self, described: Record) -> Features:
        if described["own"] != list(self.layout.features):
            raise InputError("it learnt from other methods marked @simkit.feature")
        return declared_features.of(self.layout, described)

    def play_in_batches(self, match: Match, *given: Any) -> TracedResults:
        return batched_games.play(match, *given)


@lru_cache(maxsize=64)
def _unpack(data: bytes) -> GameAdapter:
    adapter_type, cls, name, texts = pickle.loads(data)
    source.receive(texts)
    game: GameAdapter = adapter_type.of(cls, name, {})
    if game.fingerprint:
        global_state.reseed(game.fingerprint)
    return game


def _distinct(tables: list[Record]) -> list[Record]:
    """Their numbers are rules, which go by a card's name alone."""
    names = collections.Counter(option_key(name) for table in tables for name in table["name"])
    for name in (name for name, count in names.items() if count > 1):
        raise InputError(f"Two of the game's card tables have a card '{name}'. Rename one.")
    return tables
