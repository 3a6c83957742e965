"""Petir at the terminal."""

from collections.abc import Sequence
from typing import cast

from rich.text import Text

from simkit.engine import screen
from simkit.game import printing
from simkit.petir import transcript
from simkit.petir.deck import card_name, cards, colour
from simkit.petir.mechanics import State
from simkit.petir.view import ICON_WORDS, OWN, View

_STYLES = ("red", "blue", "yellow", "magenta", "green")


def _cards(played: Sequence[int]) -> Text:
    names = [Text(card_name(card), f"bold {_STYLES[colour(card)]}") for card in played]
    return Text(" ").join(names) if names else Text("none")


class Screen(screen.Screen):
    help = "Type a card (r5, R5 or red 5), hint, help or quit."
    first_round = 1

    @property
    def rules(self) -> str:
        return transcript.RULES

    def moves(self, moves: Sequence[int]) -> Text:
        return _cards(moves)

    def welcome(self) -> None:
        view = self.table.view()
        self.say(self.rules)
        self.say(
            f"Points for the numbers 1 to 8: own card {view.face_up.tolist()}, "
            f"from a pile {view.face_down.tolist()}."
        )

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
        rounds = "" if self.game.layout.overrides("finished") else f" of {view.rounds}"
        self.say(Text(f"Round {view.round + 1}{rounds}, trick {view.trick + 1} of 10", "bold"))
        self.say("  Scores   ", self.scores(view.scores.tolist()))
        self.say("  Weather  ", "  ".join(weather))
        self.say("  Cats     ", _cards(cards(view.cat_pile)), f" ({view.points(view.cat_pile):+d})")
        self.say("  Dogs     ", _cards(cards(view.dog_pile)), f" ({view.points(view.dog_pile):+d})")
        self.say("  Stake    ", f"whoever is closest to {view.disc} gets {prize}")
        self.say("  Trick    ", self.trick(view, played) if played else "you lead")
        self.say("  Hand     ", _cards(cards(view.hand)))
        self.say("  Legal    ", _cards(cards(view.legal)))
        for line in printing.lines(self.game.layout, view, view.seat, False):
            self.say("  ", line)

    def play(self, move: int) -> None:
        before = self.table.view()
        self.table.play(move)
        if before.position == before.players - 1:
            played = [*before.history[before.trick * before.players :].tolist(), move]
            after = cast(State, self.table._after)
            seat, reason, received = transcript.trick_outcome(before, after)
            self.say(self.trick(before, played))
            self.say(f"  ⚡ {self.names[seat]}: {reason}. Received {received}")


class HouseRulesScreen(Screen):
    @property
    def rules(self) -> str:
        return f"{transcript.RULES} But in {self.game.title}: {self.game.description}"
