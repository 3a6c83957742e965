"""How a game looks to a person at the terminal."""

import textwrap
from collections.abc import Sequence
from typing import Any

from rich.console import Console
from rich.text import Text

from simkit.engine import hidden_moves
from simkit.engine.plain_table import PlainTable
from simkit.engine.playable_game import PlayableGame


class Screen:
    """A game may draw its own `welcome`, `position`, `moves` and `play`."""

    help = "Type the name of a move, hint, help or quit."
    first_round = 0

    def __init__(self, game: PlayableGame, table: PlainTable, names: list[str], seat: int) -> None:
        self.game, self.table, self.names, self.seat = game, table, names, seat
        self.console = Console(markup=False, highlight=False, emoji=False)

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

    def position(self, view: Any) -> None:
        self.say("\n", textwrap.indent(self.table._seen_by(self.seat), "  "))
        if questions := [*self.game.layout.questions.values()]:
            asked = questions[view._question_ - 1]
            names = (self.game.layout.moves[move] for move in view.legal_moves())
            options = ", ".join(name.partition(" ")[2] for name in names)
            self.say(f"  {asked.__doc__ or asked._name_}: {options}")
        else:
            self.say("  Legal: ", self.moves(view.legal_moves()))

    def play(self, move: int) -> None:
        """Make the move, and say what the person sees of it."""
        table, ended = self.table, len(self.table.rounds)
        name = f"{self.names[table.seat]} (seat {table.seat})"
        is_unseen = self.seat in hidden_moves.hidden_from(self.game.layout, table, move)
        table.play(move)
        if not is_unseen:
            self.say(f"{name}: ", self.moves([move]))
        elif not self.game.layout.questions:  # that a seat is asked at all may be a secret
            self.say(f"{name}: a move that you do not see")
        if len(table.rounds) > ended:
            last = table._ruled(lambda: self.game.text(table._after, self.seat))
            self.say("\n", textwrap.indent(last, "  "))
