"""A turn-based game as far as a run describes it: enough to load and report, but not to play."""

import functools
import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from simkit.core import bundled
from simkit.core.adapter import UNFINISHED, GameAdapter
from simkit.core.options import GameRules
from simkit.core.strategy import OwnEntry
from simkit.core.study import Study
from simkit.core.text import Record
from simkit.engine import study, transcript
from simkit.engine.loop import END, GameProgress, TraceRow
from simkit.game import rule_options
from simkit.jit.struct import Ints

SEARCHERS = "search", "mcts"


class StoredGame(GameAdapter):
    batch_type = GameProgress
    templates = Path(__file__).with_name("templates")
    figures: tuple[str, ...] = (UNFINISHED,)
    base_rules: type[GameRules] = GameRules
    """The options that the declared rules add to."""

    def __init__(self, name: str, definition: Record) -> None:
        self.name, self.definition = name, definition
        self.is_bundled = definition["bundled"]
        self.player_counts = tuple(definition["seats"])
        self.default_players = self.player_counts[0]
        self.rules_type = rule_options.rules_type(
            self.base_rules, definition["rules"], definition.get("cards", ())
        )
        if why := definition["cannot_sample"]:
            self.unavailable = {name: f"`{name}` cannot play, since {why}." for name in SEARCHERS}

    @property
    def title(self) -> str:
        return str(self.definition["title"])

    @property
    def source(self) -> str:
        return str(self.definition["source"])

    @property
    def strategy_modules(self) -> Sequence[str]:
        family = [name for name in self.definition["family"] if name in bundled.game_names()]
        return [*(f"{bundled.GAMES}.{name}" for name in family), bundled.STRATEGIES]

    def describe(self) -> Record:
        return {"game": self.name, "definition": self.definition}

    def default_games(self, is_slow: bool) -> int:
        return 1200 if is_slow else 120_000

    def default_field(self, rules: GameRules, players: int) -> Sequence[OwnEntry] | None:
        return [*self.own_entries, *self._offered(rules, players)]

    def _offered(self, rules: GameRules, players: int) -> list[str]:
        """Of the `_defaults`, those that can play this setting."""
        return self._defaults()

    def _defaults(self) -> list[str]:
        return [name for name in bundled.strategy_names(self) if name != "search"]

    def round_scores(self, trace: Ints, players: int) -> Ints:
        first = TraceRow._fields["scores"].offset
        columns = [TraceRow._fields["game"].offset, *range(first, first + players)]
        return np.ascontiguousarray(trace[:, columns])

    def halfway_leaders(self, trace: Ints) -> Ints:
        return np.ascontiguousarray(trace[:, TraceRow._fields["halfway"].offset])

    def narrate(self, record: Record) -> str:
        return transcript.narrate(record)

    def storyboard(self, record: Record) -> Record:
        return transcript.storyboard(record)

    def study(self) -> Study:
        return self._study

    @functools.cached_property
    def _study(self) -> Study:
        bundled = self._defaults()
        heuristics = [name for name in bundled if name not in ("random", "mcts")]
        searchers = ["mcts:iterations=150"] if "mcts" in bundled else []
        skills = ["random", *heuristics, *self.own_entries, *searchers]
        metrics = self.definition["metrics"]
        return study.of(metrics, self.default_players, skills, "mcts" if searchers else "")


def round_ends(trace: Ints) -> Ints:
    return trace[trace[:, TraceRow._fields["move"].offset] == END]


def title_of(name: str) -> str:
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])|_", " ", name).strip()
