"""Petir and its house rules behind the `Game` interface: what differs from any turn-based game."""

import functools
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from simkit.core.features import Features
from simkit.core.sides import Sides
from simkit.core.study import Study
from simkit.engine.adapter import TurnBasedGame
from simkit.engine.loop import TraceRow
from simkit.engine.observations import Observer
from simkit.engine.plain_table import Table
from simkit.engine.situations import Situations, shared
from simkit.engine.stored_game import round_ends
from simkit.errors import InputError
from simkit.game import printing
from simkit.game.layout import Layout
from simkit.jit.kernel import Constant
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
from simkit.petir.terminal import Screen
from simkit.petir.view import View

_FOR_OWN_TOTAL = "search", "ismcts"


class Petir(TurnBasedGame):
    move_noun = "card"
    base_rules = Rules
    screen_type = Screen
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

    def __init__(self, name: str, definition: Mapping[str, Any], layout: Layout | None) -> None:
        super().__init__(name, definition, layout)
        if layout and (layout.moves != game.Game.moves or not {*layout.seats} <= {3, 4}):
            raise InputError(f"{name} extends Petir, so it has Petir's cards, and 3 or 4 players.")
        if self.is_bundled:
            self.figures, self.player_counts = (), (3, 4)

    @property
    def strategy_modules(self) -> Sequence[str]:
        return ["simkit.strategies.petir"]

    def describe(self) -> dict[str, Any]:
        return {"game": self.name} if self.is_bundled else super().describe()

    def default_games(self, is_slow: bool) -> int:
        return 600 if is_slow and not self.is_bundled else 1_000_000

    def default_field(self, rules: Any, players: int) -> Sequence[Any] | None:
        if self.is_bundled:
            return None
        searcher = "search" if self.sides(rules, players).is_usual else "sampler"
        searchers = [searcher] if "search" in self._offered(rules, players) else []
        return [*self.own_entries, "random", *searchers]

    def require_fit(self, match: Any) -> None:
        super().require_fit(match)
        for entrant in match.entrants if not match.sides.is_usual else ():
            if entrant.bundled and entrant.name.partition("@")[0] in _FOR_OWN_TOTAL:
                raise InputError(
                    f"`{entrant.name}` plays for its own total, which is not what wins "
                    f"{self.title}. Enter `sampler` instead."
                )

    def searcher(self, sides: Sides) -> str | None:
        return "search" if sides.is_usual else None

    def blank_state(self, rules: Any, players: int) -> Any:
        mechanics.set_up(state := super().blank_state(rules, players), rules)
        return state

    def _seat_count(self, players: int) -> int:
        return Constant(players) if self.is_bundled else players

    def view_of(self, state: Any, seat: int | None = None) -> Any:
        if seat is None and self.is_bundled and state.legal:  # someone's turn
            return View(state._raw[: View._size].copy())
        view = super().view_of(state, seat)
        view._raw[View._size : game.Game._fields["_leaders"].offset] = 0  # the hands
        return view

    def view_maker(self, state: Any) -> Callable[[], Any]:
        if not self.is_bundled:
            return super().view_maker(state)
        public = state._raw[: View._size]
        words, legal, disc = public.data, *(View._fields[name].offset for name in ("legal", "disc"))

        def look() -> View:
            """`View(public.copy())`, with the two fields that nearly every player reads."""
            known = (view := View.__new__(View)).__dict__
            known["_raw"], known["legal"], known["disc"] = public.copy(), words[legal], words[disc]
            return view

        return look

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

    def transcribe(self, trace: Ints, players: int) -> list[dict[str, Any]]:
        return [transcript.write_round(row, not self.is_bundled) for row in round_ends(trace)]

    def add_positions(self, record: dict[str, Any], deal: int) -> None:
        record |= {} if self.is_bundled else {"deal": deal}
        record |= {"ending": self._ending} if self.layout.overrides("finished") else {}

    def complete_typed(self, record: dict[str, Any]) -> dict[str, Any]:
        return typed_games.completed(record) if self.is_bundled else record

    def ending(self, record: Mapping[str, Any]) -> str:
        rounds = record["rules"]["rounds"]
        length = "a round for each player" if rounds == "players" else f"round {rounds - 1}"
        return str(record.get("ending", f"The game ends after {length}."))

    def moves_in(self, trace: Ints, players: int) -> tuple[Ints, Ints]:
        ends, first = round_ends(trace), TraceRow._size + View._fields["_history"].offset
        return np.repeat(ends[:, 0], TRICKS * players), ends[:, first:][
            :, : TRICKS * players
        ].ravel()

    def situations(self, decisions: Any) -> Situations:
        yield from situations.of(decisions)
        yield from shared(self.layout, decisions)

    def costly_points(self, view: View) -> float:
        """Three by the default scoring, in which the average card is worth two and a half."""
        return float(1.2 * np.abs([view.face_up, view.face_down]).mean())

    def next_view(self, record: Mapping[str, Any]) -> Any:
        if not self.is_bundled:
            table = self._table(record)
            for _, card, _ in transcript.moves(record):
                table.play(card)
            return None if table.over else table.view()
        state = transcript.last_state(record)
        if state and not _is_known(state):
            raise InputError(
                f"Seat {state.seat} ({record['seats'][state.seat]}) is to play, but only "
                f"{count(state._dealt[state.seat])} of its {TRICKS} cards are known. For advice, "
                "give your whole hand, and the cards that were played up to your own turn."
            )
        return state and self.view_of(state)

    def decisions(self, record: Mapping[str, Any]) -> Iterator[tuple[Any, int, dict[str, int]]]:
        """Only a house rule's own code knows all of its state, so that is played from the seed."""
        table = None if self.is_bundled else self._table(record)
        for state, card, _ in transcript.moves(record):
            view = table.view() if table else self.view_of(state)
            if _is_known(state):
                yield view, card, {"round": view.round, "trick": view.trick}
            if table:
                table.play(card)

    def narrate(self, record: Mapping[str, Any]) -> str:
        return transcript.narrate(record)

    def storyboard(self, record: Mapping[str, Any]) -> Any:
        return storyboard.storyboard(record)

    @functools.cached_property
    def _study(self) -> Study:
        return study.of(self.definition["metrics"], "sampler" * ("search" in self._defaults()))

    def describe_features(self, settings: Sequence[tuple[Any, int]]) -> dict[str, Any]:
        is_more = self.layout.places or self.layout.options or self.layout.features
        house = super().describe_features(settings) if is_more else None
        return {"version": features.VERSION, "house": house}

    def features(self, described: Mapping[str, Any]) -> Features:
        if described["version"] != features.VERSION:
            raise InputError("a newer simkit chose its inputs")
        return features.with_house(described["house"] and super().features(described["house"]))

    def _observer(self, table: Table) -> Observer:
        declared = self._observed(table) if self.layout.places else []
        return Observer(self, declared, encoding.write, encoding.SIZE, encoding.LARGEST)


def _is_known(state: mechanics.State) -> bool:
    """Whether the mover's hand is. A typed game may have only the cards that it played."""
    return count(state._dealt[state.seat]) == TRICKS


def bundled() -> TurnBasedGame:
    return Petir.of(game.Game, None, {})
