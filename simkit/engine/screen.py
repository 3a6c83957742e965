"""How a game looks to a person at the terminal."""

import textwrap
from collections.abc import Sequence
from typing import Any

from rich.console import Console
from rich.text import Text

from simkit.engine import hidden_moves, screen_board
from simkit.engine.plain_table import PlainTable
from simkit.engine.playable_game import PlayableGame
from simkit.game import board, phrases
from simkit.game.base import Game


class Screen:
    """A game may draw its own `welcome`, `position`, `moves` and `play`."""

    help = "Type the name of a move, hint, help or quit."
    first_round = 0

    def __init__(self, game: PlayableGame, table: PlainTable, names: list[str], seat: int) -> None:
        self.game, self.table, self.names, self.seat = game, table, names, seat
        self.console = Console(markup=False, highlight=False, emoji=False)
        self._last: list[board.Shown] | None = None

    @property
    def rules(self) -> str:
        return self.game.description

    def say(self, *parts: str | Text) -> None:
        self.console.print(Text.assemble(*parts))

    def scores(self, scores: Sequence[int]) -> str:
        return ", ".join(f"{name} {score}" for name, score in zip(self.names, scores, strict=True))

    def moves(self, moves: Sequence[int]) -> Text:
        return Text(", ".join(self.game.layout.moves[move] for move in moves))

    def welcome(self) -> None:
        self.say(f"{self.game.title}. {self.rules} You are seat {self.seat}.")

    def _show(self, state: Game) -> None:
        """With what has changed since it was last shown."""
        layout, table = self.game.layout, self.table
        self.say()
        if layout.overrides("__str__"):
            self.say(textwrap.indent(table._ruled(lambda: self.game.text(state, self.seat)), "  "))
            return
        now = table._ruled(lambda: board.position(layout, state, self.seat))
        titles = [f"{n} (seat {s}), score {state.scores[s]}" for s, n in enumerate(self.names)]
        places = board.places(layout, table.players)
        for line in screen_board.lines(places, now, self._last or now, titles):
            self.say(line)
        self._last = now

    def _name(self, seat: int) -> str:
        return "Your seat" if seat == self.seat else f"{self.names[seat]} (seat {seat})"

    def _tell_forced(self, state: Game) -> None:
        for each in hidden_moves.forced(self.game.layout, self.table, state.round):
            if self.seat not in each["hidden_from"]:
                self.say(f"{self._name(each['seat'])} {each['said']}, having no choice.")

    def position(self, view: Any) -> None:
        layout = self.game.layout
        self._tell_forced(self.table._state)
        self._show(self.table._state)
        if questions := [*layout.questions.values()]:
            asked, cards = questions[view._question_ - 1], board.cards(layout, self.table._state)
            options = [layout.moves[move].partition(" ")[2] for move in view.legal_moves()]
            self.say(f"  {asked.__doc__ or asked._name_}: {', '.join(options)}")
            for name in options if asked._choices_.are_cards else ():
                if cards.get(name):
                    self.say(f"    {screen_board.described(name, cards[name])}")
        else:
            self.say("  Legal: ", self.moves(view.legal_moves()))

    def play(self, move: int) -> None:
        """Make the move, and say what the person sees of it."""
        table, layout, ended = self.table, self.game.layout, len(self.table.rounds)
        name = self._name(table.seat)
        self._tell_forced(table._state)
        is_unseen = self.seat in hidden_moves.hidden_from(layout, table, move)
        said = table._ruled(lambda: phrases.phrased(layout, table._state, move, self.seat))
        table.play(move)
        if not is_unseen:
            self.say(f"{name} {said}.")
        elif not layout.questions:  # that a seat is asked at all may be a secret
            self.say(f"{name} makes a move that you do not see.")
        self._tell_forced(table._after)
        if len(table.rounds) > ended:
            self._show(table._after)
            self._last = None
