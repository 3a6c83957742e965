"""Help for one player, as it could be printed on a box. It is typed `NAME:handicap.points=5`."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from simkit.core import text
from simkit.core.text import Record
from simkit.errors import InputError

POINTS = "points"


class HandicapKind(NamedTuple):
    """A kind of handicap."""

    words: str
    """What an amount of it is, with `{}` for the number and `{s}` for a plural."""
    most: int

    def of(self, amount: int) -> str:
        return self.words.format(f"{amount:,}", s="s" if amount != 1 else "")


HEAD_START = HandicapKind("{} point{s} of head start", 10**9)
"""It is on the score sheet before the first move, unless the game would overwrite it."""

AT_THE_END = HEAD_START._replace(words="{} point{s} added to its final score")
ADDED_AT_THE_END = (
    "This game overwrites its scores, so a head start is added to the final score. The rules and "
    "the players do not see it."
)

_TYPED = re.compile(r"(?<=[:,])\s*handicap\.([\w-]+)\s*=([^,]*),?", re.IGNORECASE)


def split(entry: str) -> tuple[str, dict[str, int]]:
    """An entry without its handicap, and that."""
    found: dict[str, int] = {}
    for written, amount in _TYPED.findall(entry):
        if (kind := text.key_name(written)) in found:
            raise InputError(f"handicap.{kind} is given twice. Keep one.")
        found[kind] = text.integer(f"handicap.{kind}", amount, 0, HEAD_START.most)
    return _TYPED.sub("", entry).rstrip(":, ") if found else entry, found


def typed(handicap: Mapping[str, int]) -> list[str]:
    return [f"handicap.{kind}={amount}" for kind, amount in handicap.items()]


def starting_scores(transcript: Record) -> list[int]:
    is_seen = transcript.get("head_starts_seen")
    return list(transcript["head_starts"]) if is_seen else [0] * len(transcript["seats"])
