"""Petir behind the `Game` interface."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from simkit.core.entrant import Entrant
from simkit.core.game import Game, Hosted
from simkit.core.study import Study
from simkit.jit.kernel import Kernel
from simkit.jit.struct import Ints
from simkit.petir import engine, rules, transcript
from simkit.petir.deck import card_name
from simkit.petir.options import Rules
from simkit.petir.state import State, View
from simkit.petir.strategy import Strategy


class Petir(Game):
    name = "petir"
    rules_version = 1
    player_counts = rules.PLAYER_COUNTS
    default_players = 4
    default_games = 1_000_000
    move_noun = "card"
    rules_type = Rules
    strategy_type = Strategy
    view_type = View
    templates = Path(__file__).with_name("templates")
    readings = ("Strategies remember every card that they have seen, face-down ones included.",)
    variants = (
        {"side": "B", "scoring": "rescue"},
        {"scoring": "strike", "start": 8, "dogs": [1, 2, 3, 4]},
        {"scoring": "collect", "layout": "CDCDCDCD", "rounds": 1, "dogs": []},
        {"scoring": {"face_up": [0] * 8, "face_down": [5, -3, 0, 0, 1, 9, -9, 2]}, "start": 1},
        {"layout": "OOOOOOOO", "rounds": 6},
    )
    engine = Kernel(engine.play_games, "the Petir engine")
    trace_width = State._size

    def new_state(self, options: Rules, players: int) -> State:
        return rules.new_state(options, players)

    def move_name(self, move: int) -> str:
        return card_name(move)

    def objection(self, view: View, move: int) -> str:
        return rules.objection(view, move)

    def round_scores(self, trace: Ints, players: int) -> Ints:
        first = State._fields["round_scores"].offset
        columns = [State._fields["_game"].offset, *range(first, first + players)]
        return np.ascontiguousarray(trace[:, columns])

    def transcribe(self, trace: Ints, players: int) -> list[dict[str, Any]]:
        return [transcript.write_round(State(row)) for row in trace]

    def narrate(self, record: Mapping[str, Any]) -> str:
        return transcript.narrate(record)

    def storyboard(self, record: Mapping[str, Any]) -> Any:
        from simkit.petir.storyboard import storyboard

        return storyboard(record)

    def study(self) -> Study:
        from simkit.petir.study import STUDY

        return STUDY

    def review(self, record: Mapping[str, Any], samples: int) -> list[dict[str, Any]]:
        from simkit.petir.review import review

        return review(record, samples)

    def host(self, options: Rules, seed: int, opponents: Sequence[Entrant | None]) -> Hosted:
        from simkit.petir.terminal import host

        return host(options, seed, opponents)
