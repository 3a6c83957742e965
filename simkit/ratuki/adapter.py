"""Ratuki behind the `GameAdapter` interface."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from simkit.core.adapter import EngineArrays, GameAdapter
from simkit.core.features import Features
from simkit.core.handicap import HandicapKind
from simkit.core.options import GameRules
from simkit.core.seat import Batch
from simkit.core.study import Study
from simkit.core.text import Record
from simkit.errors import InputError
from simkit.jit.kernel import CompiledIn, Kernel
from simkit.jit.struct import Ints
from simkit.jit.style import CompileStyle
from simkit.ratuki import engine, features, mechanics, transcript
from simkit.ratuki.move import FIRST_DISCARD, WAIT, card_of, move_name, stack_of
from simkit.ratuki.options import Rules
from simkit.ratuki.state import State, View
from simkit.ratuki.storyboard import storyboard
from simkit.ratuki.strategy import Strategy
from simkit.ratuki.study import STUDY

_ENGINE = Kernel(engine.play_games, "the Ratuki engine", CompileStyle.UNCHECKED)


class Ratuki(GameAdapter):
    name = "ratuki"
    summary = "Race, with no turns, to build stacks from 1 to 5 and take them."
    player_counts = (2, 3, 4, 5)
    default_players = 4
    rules_type = Rules
    strategy_type = Strategy
    view_type = View
    learners = features.Learned, features.Learner
    templates = Path(__file__).with_name("templates")
    readings = (
        "A round is stuck when no card that anyone still owns fits anywhere.",
        "Reflexes are a model of timing, not measurements of Ratuki players.",
    )
    caveats = ("The reflexes are a model of timing, so try any handicap at a real table.",)
    variants = (
        {"wild": "capture", "recycle": "shuffle", "count_hand": True},
        {"discard": "any", "speed": True, "styles": ["dice"]},
        {"counts": [3, 9, 2, 4, 1], "wilds": 0, "target": 10, "max_rounds": 5},
        {"counts": [1, 1, 1, 0, 0], "wilds": 6, "target": 20, "max_rounds": 5},
    )
    figures = engine.FIGURES
    trace_width = engine.TRACE_WIDTH

    def default_games(self, is_slow: bool) -> int:
        return 100_000

    def handicaps(self, rules: Rules) -> dict[str, HandicapKind]:
        numbered = sum(rules.counts)
        return super().handicaps(rules) | {
            "fewer_cards": HandicapKind(
                "{} card{s} fewer in its deck", numbered + rules.wilds - mechanics.HAND
            ),
            "wilds": HandicapKind("{} numbered card{s} swapped for wilds", numbered),
        }

    def engine(
        self, state: State, batch: Batch, arrays: EngineArrays, plain: bool
    ) -> Callable[[], int]:
        if plain:
            return partial(engine.play_games, state, batch, *arrays, state.players)
        return _ENGINE.bind(state, batch, *arrays, CompiledIn(state.players))

    def new_state(self, rules: Rules, players: int, looks_ahead: bool = False) -> State:
        return mechanics.new_state(rules, players)

    def move_name(self, move: int) -> str:
        return f"'{move_name(move)}'"

    def why_illegal(self, view: View, move: int) -> str:
        if move > WAIT:
            return f"{move}, which is not a move"
        if not view.holds(card_of(move)):
            return f"'{move_name(move)}', but that card is not in the hand"
        if move >= FIRST_DISCARD:
            return f"'{move_name(move)}', but a card in the hand fits, so it must play or wait"
        if stack_of(move) >= view.players:
            return f"'{move_name(move)}', but the stacks are 0 to {view.players - 1}"
        return f"'{move_name(move)}', which does not fit the table as it saw it"

    def round_scores(self, trace: Ints, players: int) -> Ints:
        return np.ascontiguousarray(trace[:, [1, *range(4, 4 + players)]])

    def transcribe(self, trace: Ints, players: int) -> list[Record]:
        return transcript.transcribe(trace, players)

    def narrate(self, record: Record) -> str:
        return transcript.narrate(record)

    def ending(self, record: Record) -> str:
        if record["rules"]["speed"]:
            return "The speed game ends after one round."
        return (
            f"The game ends after the round in which a total reaches {record['rules']['target']}."
        )

    def storyboard(self, record: Record) -> Record:
        return storyboard(record)

    def describe_features(self, settings: Sequence[tuple[GameRules, int]]) -> Record:
        return {"version": features.VERSION, "patience_ms": features.PATIENCE_MS}

    def features(self, described: Record) -> Features:
        if described["version"] != features.VERSION:
            raise InputError("a newer simkit chose its inputs")
        return replace(features.FEATURES, patience_ms=described.get("patience_ms", 0))

    def study(self) -> Study:
        return STUDY


bundled = Ratuki
