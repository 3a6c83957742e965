"""Any subclass of `simkit.Game` as the rest of simkit knows it, with all that is built on play."""

import inspect
import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from simkit.core import bundled
from simkit.core.adapter import GameAdapter, Hosted
from simkit.core.entrant import Entrant
from simkit.core.features import Features
from simkit.core.handicap import starting_scores
from simkit.core.sides import Sides
from simkit.core.strategy import BaseStrategy
from simkit.engine import batched_games, loop, situations, transcript
from simkit.engine.observations import Observer
from simkit.engine.plain_table import PlainTable, Table
from simkit.engine.playable_game import PlayableGame, fingerprint_of
from simkit.engine.probing import entrant_leaks
from simkit.engine.rollouts import Rollouts
from simkit.engine.stored_game import title_of
from simkit.errors import InputError
from simkit.game import base, printing
from simkit.game.layout import Layout
from simkit.game.proofreading import proofread_game
from simkit.jit.struct import Ints
from simkit.learning import declared_features, encoding
from simkit.learning.strategies import Learned, Learner
from simkit.learning.trained import TrainedPlayer
from simkit.lookup import catalogue
from simkit.replay import review, terminal


class TurnBasedGame(PlayableGame):
    screen_type: type[terminal.Screen] = terminal.Screen
    learners = Learned, Learner
    derived: tuple[str, ...] = ()
    """The properties of its view that a table of decisions has."""

    def __init__(self, name: str, definition: Mapping[str, Any], layout: Layout | None) -> None:
        super().__init__(name, definition, layout)
        self._judges: dict[str | None, Rollouts] = {}
        self._observers: dict[tuple[Any, int], Observer] = {}

    @classmethod
    def of(
        cls, game: type[base.Game], source: str | None, beside: Mapping[Any, type] | None
    ) -> "TurnBasedGame":
        """Raises `InputError` if the class is not a whole game."""
        for method in game._lacks_():
            raise InputError(
                f"{game.__name__} needs a method `{method}`, as in `simkit new NAME --kind game`."
            )
        name, family = _bundled_name(game), [*filter(None, map(_bundled_name, game.__mro__))]
        fingerprint = fingerprint_of(game)
        layout = Layout(game, fingerprint.functions)
        proofread_game(layout, game.__name__)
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
        adapter = cls(name or game.__name__, definition, layout)
        if beside is None:
            found = bundled.strategies_of(sys.modules.get(game.__module__))
            beside = {strategy: strategy for strategy in found.values()}
        adapter.own_entries = [entry for entry, kind in beside.items() if adapter.suits(kind)]
        return adapter

    @staticmethod
    def described(record: Mapping[str, Any]) -> GameAdapter:
        """From what a run stored. A bundled game comes with its code."""
        definition = record["definition"]
        if definition["bundled"] and record["game"] in catalogue.names():
            return catalogue.get(record["game"])
        packaged = [name for name in definition["family"] if name in catalogue.packaged()]
        kind: Any = type(catalogue.get(packaged[0])) if packaged else TurnBasedGame
        game: GameAdapter = kind(record["game"], definition, None)
        return game

    def require_fit(self, match: Any) -> None:
        super().require_fit(match)
        lookers = [entrant.label for entrant in match.entrants if entrant.looks_ahead]
        if lookers and self.layout.has_secrets and not self.is_bundled:
            for entrant in match.entrants:
                is_tried = not (entrant.is_batched or entrant.name.partition("@")[0] == "random")
                if why := is_tried and entrant_leaks.find(match, entrant):
                    raise InputError(
                        f"{lookers[0]} looks ahead, so it cannot play, since in the games of "
                        f"{entrant.label} {why}."
                    )

    def transcribe(self, trace: Ints, players: int) -> list[dict[str, Any]]:
        return transcript.transcribe(trace, players, self.layout.moves)

    def add_positions(self, record: dict[str, Any], deal: int) -> None:
        record["deal"], record["ending"] = deal, self._ending
        printing.add_positions(self.layout, self._table(record, False), record["rounds"])

    @property
    def _ending(self) -> str:
        """In its author's words, if there are any."""
        own = self.layout.overrides("finished") and self.layout.cls.finished.__doc__
        return " ".join((own or self.layout.cls.__doc__ or "").split())

    def _table(self, record: Mapping[str, Any], looks_ahead: bool = True) -> Table:
        setting = len(record["seats"]), record["rules"], record["seed"], record["deal"]
        return PlainTable(self, *setting, starting_scores(record), looks_ahead)

    def decisions(self, record: Mapping[str, Any]) -> Iterator[tuple[Any, int, dict[str, int]]]:
        """Each move of a transcript, with the mover's view and its place in the game."""
        table = self._table(record)
        for number, played in enumerate(record["rounds"]):
            for turn, made in enumerate(played["moves"]):
                yield table.view(), made["move"], {"round": number, "turn": turn}
                table.play(made["move"])

    def searcher(self, sides: Sides) -> str | None:
        """A bundled search that plays on well enough to judge by, and not at random."""
        return None

    def judge(self, rules: Any, players: int) -> Rollouts:
        """Raises `InputError` if there is no look-ahead."""
        if why := self.cannot_sample(rules, players):
            raise InputError(f"Moves cannot be judged, since {why}.")
        if (name := self.searcher(self.sides(rules, players))) not in self._judges:
            module = sys.modules[bundled.bundled(self, name).__module__] if name else None
            self._judges[name] = Rollouts(self, module)
        return self._judges[name]

    def _judge_of(self, record: Mapping[str, Any]) -> Rollouts:
        return self.judge(self.rules_type._from(record["rules"]), len(record["seats"]))

    def review(self, record: Mapping[str, Any], samples: int) -> list[dict[str, Any]]:
        judge, made = self._judge_of(record), self.decisions(record)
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
        moves = review.advice(judge := self._judge_of(record), view, samples)
        named = [each | {"move": self.layout.moves[each["move"]]} for each in moves]
        until = "round" if judge.has_own_rollouts else "game"
        return {"seat": view.seat, "moves": named, "until": until}

    def costly_points(self, view: Any) -> float | None:
        """The loss from which a move is a mistake, if the game knows."""
        return None

    def moves_in(self, trace: Ints, players: int) -> tuple[Ints, Ints]:
        """For each move of a `MOVES` trace, its game in the batch, and the move."""
        games, moves = (trace[:, loop.TraceRow._fields[name].offset] for name in ("game", "move"))
        return games[moves != loop.END], moves[moves != loop.END]

    def situations(self, decisions: Any) -> "situations.Situations":
        return situations.of(self.layout, decisions)

    def host(self, rules: Any, seed: int, opponents: Sequence[Entrant | None]) -> Hosted:
        return terminal.host(
            self, PlainTable(self, len(opponents), rules, seed, looks_ahead=True), opponents
        )

    @property
    def lineage(self) -> list[tuple[str, bool]]:
        games = (cls for cls in self.layout.cls.__mro__ if issubclass(cls, base.Game))
        return [
            (name or cls.__name__, bool(name)) for cls in games for name in [_bundled_name(cls)]
        ]

    def trained(self, folder: Path, name: str, **traits: Any) -> BaseStrategy:
        return TrainedPlayer.read(folder, name).fit(self.learners[0](**traits), self)

    def describe_features(self, settings: Sequence[tuple[Any, int]]) -> dict[str, Any]:
        tables = [PlainTable(self, players, rules, 0) for rules, players in settings]
        return declared_features.describe(self.layout, tables) | {"own": list(self.layout.features)}

    def features(self, described: Mapping[str, Any]) -> Features:
        if described["own"] != list(self.layout.features):
            raise InputError("it learnt from other methods marked @simkit.feature")
        return declared_features.of(self.layout, described)

    def observer(self, rules: Any, players: int) -> Observer:
        if (rules, players) not in self._observers:
            self._observers[rules, players] = self._observer(PlainTable(self, players, rules, 0))
        return self._observers[rules, players]

    def _observer(self, table: Table) -> Observer:
        return Observer(self, self._observed(table))

    def _observed(self, table: Table) -> list[encoding.EncodingStep]:
        return encoding.plan(self.layout, encoding.ranges_in(self.layout, [table]), table.players)

    def play_in_batches(self, match: Any, *given: Any) -> Any:
        return batched_games.play(match, *given)


def _bundled_name(cls: type) -> str | None:
    _, package, name, *_ = f"{cls.__module__}..".split(".")
    if not (cls.__module__.startswith("simkit.") and issubclass(cls, base.Game)):
        return None
    return name if package == "games" else package if package in catalogue.packaged() else None
