"""Help for one player, as it could be printed on a box. It is typed `NAME:handicap.points=5`."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from simkit.core import text
from simkit.errors import InputError

POINTS = "points"


class Help(NamedTuple):
    """A kind of handicap."""

    words: str
    """What an amount of it is, with `{}` for the number and `{s}` for a plural."""
    most: int

    def of(self, amount: int) -> str:
        return self.words.format(f"{amount:,}", s="s" * (amount != 1))


HEAD_START = Help("{} point{s} added to its final score", 10**9)
"""The rules and the players never see it, so it does not bring a race's end nearer."""

_TYPED = re.compile(r"(?<=[:,])\s*handicap\.([\w-]+)\s*=([^,]*),?", re.IGNORECASE)


def split(entry: str) -> tuple[str, dict[str, int]]:
    """An entry without its handicap, and that."""
    found: dict[str, int] = {}
    for written, amount in _TYPED.findall(entry):
        if (kind := text.key_name(written)) in found:
            raise InputError(f"handicap.{kind} is given twice. Keep one.")
        found[kind] = text.whole(f"handicap.{kind}", amount, 0, HEAD_START.most)
    return (_TYPED.sub("", entry).rstrip(":, ") if found else entry), found


def typed(handicap: Mapping[str, int]) -> list[str]:
    return [f"handicap.{kind}={amount}" for kind, amount in handicap.items()]
