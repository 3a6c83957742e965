"""A person at the table."""

import textwrap
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from rich.console import Console
from rich.text import Text

from simkit.core.adapter import Hosted
from simkit.core.entrant import Entrant
from simkit.engine import hidden_moves
from simkit.engine.plain_table import Table
from simkit.errors import InputError
from simkit.replay import review
from simkit.replay.bots import Bots
from simkit.replay.endings import verdict

if TYPE_CHECKING:
    from simkit.engine.adapter import TurnBasedGame

_HINTED = 8  # moves


class Screen:
    """A game may draw its own `welcome`, `position`, `moves` and `play`."""

    help = "Type the name of a move, hint, help or quit."
    first_round = 0

    def __init__(self, game: "TurnBasedGame", table: Table, names: list[str], seat: int) -> None:
        self.game, self.table, self.names, self.seat = game, table, names, seat
        self.console = Console(markup=False, highlight=False, emoji=False)

    @property
    def rules(self) -> str:
        return " ".join((self.game.layout.cls.__doc__ or "").split())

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
        self.say("  Legal: ", self.moves(view.legal_moves()))

    def play(self, move: int) -> None:
        """Make the move, and say what the person sees of it."""
        table, ended = self.table, len(self.table.rounds)
        name = f"{self.names[table.seat]} (seat {table.seat})"
        is_unseen = self.seat in hidden_moves.hidden_from(self.game.layout, table, move)
        table.play(move)
        self.say(f"{name}: ", "a move that you do not see" if is_unseen else self.moves([move]))
        if len(table.rounds) > ended:
            last = table._ruled(lambda: self.game.text(table._after, self.seat))
            self.say("\n", textwrap.indent(last, "  "))

    def hint(self, view: Any) -> None:
        advice = review.advice(self.game.judge(self.table.rules, view.players), view, 1000)
        if not self.table._results.sides.has_winners:
            points = (
                f"{self.moves([m['move']])} {m['round_points']:.1f}" for m in advice[:_HINTED]
            )
            best = self.moves([advice[0]["move"]])
            self.say("Hint: play ", best, f". Rough points to come: {', '.join(points)}.")
            return
        ranked = list(chances := {each["move"]: each["win_chance"] for each in advice})
        each = ", ".join(f"{self.moves([move])} {chances[move]:.1%}" for move in ranked[:_HINTED])
        self.say("Hint: play ", self.moves(ranked[:1]), f". Rough chances to win: {each}.")

    def ask(self, view: Any) -> int:
        """A legal move. Raises `EOFError` when the player leaves."""
        self.position(view)
        while True:
            typed = input(f"Your {self.game.move_noun}: ").strip()
            try:
                if (move := self._understand(view, typed)) is not None:
                    return move
            except InputError as error:
                self.say(f"{error} Or type hint, help or quit.")

    def _understand(self, view: Any, typed: str) -> int | None:
        """A legal move that is called "quit" or "h" comes before the command."""
        legal = view.legal_moves()
        is_move = typed.lower() in (self.game.layout.moves[move].lower() for move in legal)
        command = None if is_move else typed.lower()
        if command in ("q", "quit", "exit"):
            raise EOFError
        if command in ("h", "hint"):
            self.hint(view)
        elif command in ("", "?", "help"):
            self.say(self.help, " ", self.rules if typed else "")
        elif (move := self.game.parse_move(typed, legal)) in legal:
            return move
        else:
            self.say(f"You chose {self.game.why_illegal(view, move)}. Legal: ", self.moves(legal))
        return None


def host(game: "TurnBasedGame", table: Table, opponents: Sequence[Entrant | None]) -> Hosted:
    names = [entrant.label if entrant else "you" for entrant in opponents]
    bots, screen = (
        Bots(table, opponents),
        game.screen_type(game, table, names, opponents.index(None)),
    )
    screen.welcome()
    screen.say(screen.help)
    try:
        while not table.over:
            move, ended = bots.choose(), len(table.rounds)
            screen.play(screen.ask(table.view()) if move is None else move)
            for number, played in enumerate(table.rounds[ended:], ended + screen.first_round):
                screen.say(f"End of round {number}: {screen.scores(played['scores'])}")
    except (EOFError, KeyboardInterrupt) as left:
        screen.say("\nYou left the game.")
        return Hosted(
            [*table.rounds, table._round()], table.scores, True, table._results.ending(), left
        )
    ending = table._results.ending()
    if game.has_roles:
        seats = range(table.players)
        ending["roles"] = table._ruled(lambda: [table._state._role_(seat) for seat in seats])
    record = {"seats": names, "scores": table.scores, "unfinished": table.unfinished} | ending
    screen.say(f"\nFinal scores: {screen.scores(table.scores)}. {verdict(record)}")
    return Hosted(table.rounds, table.scores, table.unfinished, ending)
