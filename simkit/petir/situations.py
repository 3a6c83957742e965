"""The kinds of decision in Petir."""

import pandas as pd

from simkit.engine.situations import Situations, by_value
from simkit.petir.view import ICON_WORDS

DERIVED = ("icon", "led", "table", "target", "cat_pile", "dog_pile", "unseen")
"""The properties of a view that are single numbers."""

_STAGES = ((0, 2, "early"), (3, 5, "midway"), (6, 9, "late"))


def of(decisions: pd.DataFrame) -> Situations:
    column = {name: values.to_numpy() for name, values in decisions.items()}
    places = {0: "leading", 1: "second", 2: "third"} | {column["players"][0] - 1: "last"}
    yield from by_value("position", column["position"], places)
    yield from by_value("icon", column["icon"], dict(enumerate(ICON_WORDS)))
    trick, can_follow = column["trick"], column["hand"] & column["led"] != 0
    yield "led = in the hand (following)", can_follow
    yield "led = not in the hand (discarding)", (column["position"] > 0) & ~can_follow
    for first, last, stage in _STAGES:
        yield f"trick = {first} to {last} ({stage})", (first <= trick) & (trick <= last)
    yield from by_value("trick", trick)
