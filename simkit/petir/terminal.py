"""A person at the table."""

from collections.abc import Sequence

from rich.console import Console
from rich.text import Text

from simkit.core.entrant import Entrant
from simkit.core.game import Hosted
from simkit.core.seat import is_legal
from simkit.core.wins import winners
from simkit.errors import InputError
from simkit.jit.primitives import members
from simkit.petir import rules, transcript
from simkit.petir.bots import Bots
from simkit.petir.deck import card_name, cards, colour, parse_card
from simkit.petir.options import Rules
from simkit.petir.state import ICON_WORDS, OWN, View
from simkit.petir.table import Table

_STYLES = ("red", "blue", "yellow", "magenta", "green")
_HELP = "Type a card (r5, R5 or red 5), hint, help or quit."
_RULES = (
    "Follow the led colour if you can. Lightning strikes the number closest to the disc, whatever "
    "its colour: the lower at equal distance, the later at equal number. The struck player gets "
    "what the icon shows, and leads. The highest total wins."
)


def _cards(played: Sequence[int]) -> Text:
    names = [Text(card_name(card), f"bold {_STYLES[colour(card)]}") for card in played]
    return Text(" ").join(names) if names else Text("none")


class _Screen:
    def __init__(self, names: list[str]) -> None:
        self.names = names
        self.console = Console(markup=False, highlight=False, emoji=False)

    def say(self, *parts: str | Text) -> None:
        self.console.print(Text.assemble(*parts))

    def scores(self, scores: Sequence[int]) -> str:
        return ", ".join(f"{name} {score}" for name, score in zip(self.names, scores, strict=True))

    def trick(self, view: View, played: Sequence[int]) -> Text:
        names = [self.names[(view.leader + place) % view.players] for place in range(len(played))]
        moves = [Text.assemble(f"{n} ", _cards([c])) for n, c in zip(names, played, strict=True)]
        return Text(", ").join(moves)

    def position(self, view: View) -> None:
        weather = [
            f"{place} {ICON_WORDS[icon].split()[0]}" for place, icon in enumerate(view.layout, 1)
        ]
        weather[view.disc - 1] = f"[⚡{weather[view.disc - 1]}]"
        prize = "their own card" if view.icon == OWN else f"the {ICON_WORDS[view.icon]}"
        played = view.history[view.trick * view.players :].tolist()
        self.say()
        self.say(
            Text(f"Round {view.round + 1} of {view.rounds}, trick {view.trick + 1} of 10", "bold")
        )
        self.say("  Scores   ", self.scores(view.scores.tolist()))
        self.say("  Weather  ", "  ".join(weather))
        self.say("  Cats     ", _cards(cards(view.cat_pile)), f" ({view.points(view.cat_pile):+d})")
        self.say("  Dogs     ", _cards(cards(view.dog_pile)), f" ({view.points(view.dog_pile):+d})")
        self.say("  Stake    ", f"whoever is closest to {view.disc} gets {prize}")
        self.say("  Trick    ", self.trick(view, played) if played else "you lead")
        self.say("  Hand     ", _cards(cards(view.hand)))
        self.say("  Legal    ", _cards(cards(view.legal)))

    def hint(self, view: View) -> None:
        from simkit.petir.review import estimates

        chances = estimates(view, 1000)[0].mean(axis=0)
        ranked = sorted(cards(view.legal), key=lambda card: -chances[card])
        each = ", ".join(f"{card_name(card)} {chances[card]:.1%}" for card in ranked)
        self.say("Hint: play ", _cards(ranked[:1]), f". Rough chances to win the game: {each}.")

    def ask(self, view: View) -> int:
        """A legal card. Raises `EOFError` when the player leaves."""
        self.position(view)
        while True:
            typed = input("Your card: ").strip().lower()
            if typed in ("q", "quit", "exit"):
                raise EOFError
            if typed in ("h", "hint"):
                self.hint(view)
            elif typed in ("", "?", "help"):
                self.say(_HELP, " ", _RULES if typed else "")
            elif (card := self._legal_card(view, typed)) is not None:
                return card

    def _legal_card(self, view: View, typed: str) -> int | None:
        try:
            card = parse_card(typed)
        except InputError as error:
            self.say(f"{error} Or type hint, help or quit.")
            return None
        if is_legal(view.legal, card):
            return card
        self.say(f"You chose {rules.objection(view, card)}. Legal: ", _cards(cards(view.legal)))
        return None

    def outcome(self, table: Table, before: View, card: int) -> None:
        played = [*before.history[before.trick * before.players :].tolist(), card]
        seat, reason, received = transcript.trick_outcome(before, card)
        self.say(self.trick(before, played))
        self.say(f"  ⚡ {self.names[seat]}: {reason}. Received {received}")
        if len(table.rounds) > before.round:
            self.say(f"End of round {before.round + 1}: {self.scores(table.rounds[-1]['scores'])}")


def host(options: Rules, seed: int, opponents: Sequence[Entrant | None]) -> Hosted:
    table = Table(len(opponents), options, seed)
    bots, screen = Bots(table, opponents), _Screen([e.label if e else "you" for e in opponents])
    view = table.view()
    screen.say(_RULES)
    screen.say(
        f"Points for the numbers 1 to 8: own card {view.face_up.tolist()}, "
        f"from a pile {view.face_down.tolist()}."
    )
    screen.say(_HELP)
    try:
        while not table.over:
            view = table.view()
            if (card := bots.move()) is None:
                table.play(card := screen.ask(view))
            if view.position == table.players - 1:
                screen.outcome(table, view, card)
    except (EOFError, KeyboardInterrupt) as left:
        screen.say("\nYou left the game.")
        return Hosted([*table.rounds, transcript.write_round(table._state)], table.scores, left)
    best = [screen.names[seat] for seat in members(winners(table.scores, table.players))]
    screen.say(f"\nFinal scores: {screen.scores(table.scores)}. Winner: {' and '.join(best)}.")
    return Hosted(table.rounds, table.scores)
