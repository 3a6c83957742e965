"""Petir and its house rules as a `GameAdapter`: what differs from any turn-based game."""

import functools
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, cast

import numpy as np
import pandas as pd

from simkit.core.features import Encoding, Features
from simkit.core.match import Match
from simkit.core.options import GameRules
from simkit.core.seat import BaseView
from simkit.core.sides import Sides
from simkit.core.strategy import OwnEntry
from simkit.core.study import Study
from simkit.core.text import Record
from simkit.engine.adapter import TurnBasedGame
from simkit.engine.loop import TraceRow
from simkit.engine.situations import Situations, shared
from simkit.engine.stored_game import round_ends
from simkit.errors import InputError
from simkit.game import printing
from simkit.game.layout import Layout
from simkit.jit.kernel import CompiledIn
from simkit.jit.struct import Ints
from simkit.petir import (
    encoding,
    features,
    game,
    mechanics,
    situations,
    storyboard,
    study,
    transcript,
    typed_games,
)
from simkit.petir.deck import TRICKS, card_name, count, parse_card
from simkit.petir.options import Rules
from simkit.petir.terminal import HouseRulesScreen, Screen
from simkit.petir.view import View

_FOR_OWN_TOTAL = "search", "ismcts", "closer"


class HouseRules(TurnBasedGame):
    """Any subclass of `petir.Game`."""

    move_noun = "card"
    base_rules = Rules
    screen_type: type[Screen] = HouseRulesScreen
    own_observation, largest_observed = Encoding(encoding.write, encoding.SIZE), encoding.LARGEST
    derived = situations.DERIVED
    templates = Path(__file__).with_name("templates")
    readings = ("Strategies remember every card that they have seen, face-down ones included.",)
    variants = (
        {"side": "B", "scoring": "rescue"},
        {"scoring": "strike", "start": 8, "dogs": [1, 2, 3, 4]},
        {"scoring": "collect", "layout": "CDCDCDCD", "rounds": 1, "dogs": []},
        {"scoring": {"face_up": [0] * 8, "face_down": [5, -3, 0, 0, 1, 9, -9, 2]}, "start": 1},
        {"layout": "OOOOOOOO", "rounds": 6},
    )

    def __init__(self, name: str, definition: Record, layout: Layout | None) -> None:
        super().__init__(name, definition, layout)
        if layout and (layout.moves != game.Game.moves or not {*layout.seats} <= {3, 4}):
            raise InputError(f"{name} extends Petir, so it has Petir's cards, and 3 or 4 players.")

    @property
    def strategy_modules(self) -> Sequence[str]:
        return ["simkit.strategies.petir"]

    @property
    def dealt(self) -> Sequence[str]:
        return game.Game.moves

    def default_games(self, is_slow: bool) -> int:
        return 600 if is_slow else 1_000_000

    def default_field(self, rules: GameRules, players: int) -> Sequence[OwnEntry] | None:
        searcher = "search" if self.sides(rules, players).is_usual else "mcts"
        searchers = [searcher] if "mcts" in self._offered(rules, players) else []
        return [*self.own_entries, "random", *searchers]

    def require_fit(self, match: Match) -> None:
        super().require_fit(match)
        for entrant in match.entrants if not match.sides.is_usual else ():
            if entrant.bundled and entrant.name.partition("@")[0] in _FOR_OWN_TOTAL:
                raise InputError(
                    f"`{entrant.name}` plays for its own total, which is not what wins "
                    f"{self.title}. Enter `mcts` instead."
                )

    def searcher(self, sides: Sides) -> str | None:
        return "search" if sides.is_usual else None

    def blank_state(self, rules: Any, players: int) -> Any:
        mechanics.set_up(state := cast(mechanics.State, super().blank_state(rules, players)), rules)
        return state

    def view_of(self, state: Any, seat: int | None = None) -> Any:
        view = super().view_of(state, seat)
        view._raw[View._size : mechanics.State._fields["_leaders"].offset] = 0  # the hands
        return view

    def _clear_turn(self, view: Any, state: Any) -> None:
        View._fields["hand"].store(view._raw, state.hand_of(view.seat))
        View._fields["legal"].store(view._raw, 0)

    def show_state(self, state: Any, viewer: int | None = None) -> str:
        seen = state if viewer in (None, state.seat) else self.view_of(state, viewer)
        return "\n".join([View.__repr__(seen), *printing.lines(self.layout, state, viewer, False)])

    text = show_state

    def show_view(self, view: Any) -> str:
        return self.show_state(view, view.seat)

    def move_name(self, move: int) -> str:
        return card_name(move)

    def parse_move(self, written: str, legal: Sequence[int]) -> int:
        return parse_card(written)

    def why_illegal(self, view: View, move: int) -> str:
        return mechanics.why_illegal(view, move)

    def transcribe(self, trace: Ints, players: int) -> list[Record]:
        return [transcript.write_round(row, with_rulings=True) for row in round_ends(trace)]

    def add_positions(self, record: Record, deal: int) -> None:
        record["deal"] = deal
        if self.layout.overrides("finished"):
            record["ending"] = self._ending

    def moves_of(self, record: Record) -> Iterator[tuple[int, dict[str, int]]]:
        for state, card, _ in transcript.moves(record):
            yield card, {"round": state.round, "trick": state.trick}

    def ending(self, record: Record) -> str:
        rounds = record["rules"]["rounds"]
        length = "a round for each player" if rounds == "players" else f"round {rounds - 1}"
        return str(record.get("ending", f"The game ends after {length}."))

    def moves_in(self, trace: Ints, players: int) -> tuple[Ints, Ints]:
        ends, first = round_ends(trace), TraceRow._size + View._fields["_history"].offset
        return np.repeat(ends[:, 0], TRICKS * players), ends[:, first:][
            :, : TRICKS * players
        ].ravel()

    def situations(self, decisions: pd.DataFrame) -> Situations:
        yield from situations.of(decisions)
        yield from shared(self.layout, decisions)

    def costly_points(self, view: View) -> float:
        """Three by the default scoring, in which the average card is worth two and a half."""
        return float(1.2 * np.abs([view.face_up, view.face_down]).mean())

    def narrate(self, record: Record) -> str:
        return transcript.narrate(record)

    def storyboard(self, record: Record) -> Record:
        return storyboard.storyboard(record)

    @functools.cached_property
    def _study(self) -> Study:
        return study.of(self.definition["metrics"], "sampler" if "mcts" in self._defaults() else "")

    def describe_features(self, settings: Sequence[tuple[GameRules, int]]) -> Record:
        is_more = self.layout.places or self.layout.options or self.layout.features
        house = super().describe_features(settings) if is_more else None
        return {"version": features.VERSION, "house": house}

    def features(self, described: Record) -> Features:
        if described["version"] != features.VERSION:
            raise InputError("a newer simkit chose its inputs")
        return features.with_house(described["house"] and super().features(described["house"]))


class Standard(HouseRules):
    """Petir itself. Its transcripts can be followed without a seed, so people can type them."""

    screen_type, figures = Screen, ()

    def __init__(self, name: str, definition: Record, layout: Layout | None) -> None:
        super().__init__(name, definition, layout)
        self.player_counts = 3, 4

    def describe(self) -> Record:
        return {"game": self.name}

    def default_games(self, is_slow: bool) -> int:
        return 1_000_000

    def default_field(self, rules: GameRules, players: int) -> None:
        return None

    def _seat_count(self, players: int) -> int:
        return CompiledIn(players)

    def view_of(self, state: Any, seat: int | None = None) -> Any:
        if seat is None and state.legal:  # someone's turn
            return View(state._raw[: View._size].copy())
        return super().view_of(state, seat)

    def view_maker(self, state: BaseView) -> Callable[[], View]:
        public = state._raw[: View._size]
        words, legal, disc = public.data, *(View._fields[name].offset for name in ("legal", "disc"))

        def look() -> View:
            """`View(public.copy())`, with the two fields that nearly every player reads."""
            known = (view := View.__new__(View)).__dict__
            known["_raw"], known["legal"], known["disc"] = public.copy(), words[legal], words[disc]
            return view

        return look

    def transcribe(self, trace: Ints, players: int) -> list[Record]:
        return [transcript.write_round(row, with_rulings=False) for row in round_ends(trace)]

    def add_positions(self, record: Record, deal: int) -> None:
        """They follow from the cards."""

    def complete_typed(self, record: Record) -> Record:
        return typed_games.completed(record)

    def decisions(self, record: Record) -> Iterator[tuple[BaseView, int, dict[str, int]]]:
        for state, card, _ in transcript.moves(record):
            if _is_known(state):
                yield self.view_of(state), card, {"round": state.round, "trick": state.trick}

    def next_view(self, record: Record) -> BaseView | None:
        state = transcript.last_state(record)
        if state and not _is_known(state):
            raise InputError(
                f"Seat {state.seat} ({record['seats'][state.seat]}) is to play, but only "
                f"{count(state._dealt[state.seat])} of its {TRICKS} cards are known. For advice, "
                "give your whole hand, and the cards that were played up to your own turn."
            )
        return state and self.view_of(state)


def _is_known(state: mechanics.State) -> bool:
    """Whether the mover's hand is. A typed game may have only the cards that it played."""
    return count(state._dealt[state.seat]) == TRICKS


def bundled() -> TurnBasedGame:
    return Standard.of(game.Game, None, {})
