"""The kinds of decision in Petir."""

import pandas as pd

from simkit.engine.situations import Situation, Situations
from simkit.petir.deck import TRICKS
from simkit.petir.view import ICON_WORDS

DERIVED = ("icon", "led", "table", "target", "cat_pile", "dog_pile", "unseen")
"""The properties of a view that are single numbers."""

_STAGES = ((0, 2, "early"), (3, 5, "midway"), (6, 9, "late"))
_AT_STAKE = ("the struck player's own card", "the cat pile", "the dog pile")


def of(decisions: pd.DataFrame) -> Situations:
    column = {name: values.to_numpy() for name, values in decisions.items()}
    places = {0: "leading", 1: "second", 2: "third"} | {column["players"][0] - 1: "last"}
    for place, word in places.items():
        said = f"it plays {word} in a trick" if place else "it leads a trick"
        yield Situation(f"position = {place} ({word})", said, column["position"] == place)
    for icon, (word, stake) in enumerate(zip(ICON_WORDS, _AT_STAKE, strict=True)):
        yield Situation(f"icon = {icon} ({word})", f"{stake} is at stake", column["icon"] == icon)
    trick, can_follow = column["trick"], column["hand"] & column["led"] != 0
    yield Situation("led = in the hand (following)", "it follows the colour", can_follow)
    cannot = (column["position"] > 0) & ~can_follow
    yield Situation("led = not in the hand (discarding)", "it cannot follow the colour", cannot)
    for first, last, stage in _STAGES:
        said, is_in = f"it is {stage} in the round", (first <= trick) & (trick <= last)
        yield Situation(f"trick = {first} to {last} ({stage})", said, is_in)
    for number in range(TRICKS):
        said = f"it holds {TRICKS - number} cards (trick {number})"
        yield Situation(f"trick = {number}", said, trick == number)
