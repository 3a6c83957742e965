"""Petir's options: what the rulebook lets players choose, and what it leaves unsaid."""

import re
from collections.abc import Mapping
from typing import Any

from simkit.core import text
from simkit.core.options import GameRules, option
from simkit.errors import InputError, unknown
from simkit.petir.deck import COLOURS, LIGHTNING

ICON_LETTERS = "OCD"
MAX_ROUNDS = 1000
MAX_POINTS = 10_000  # so that 40 cards in each of MAX_ROUNDS rounds fit a 32-bit score

_MINUS = tuple(-icons for icons in LIGHTNING)
PRESETS: dict[str, dict[str, tuple[int, ...]]] = {
    "penalty": {"face_up": _MINUS, "face_down": _MINUS},
    "rescue": {"face_up": _MINUS, "face_down": (1,) * 8},
    "strike": {"face_up": LIGHTNING, "face_down": (-1,) * 8},
    "collect": {"face_up": LIGHTNING, "face_down": LIGHTNING},
}


def _icons(name: str, value: object) -> str:
    written = "".join(map(str, value)) if isinstance(value, (list, tuple)) else str(value)
    letters = re.sub(r"[\s,-]", "", written).upper()
    if not re.fullmatch(f"[{ICON_LETTERS}]{{8}}", letters):
        raise InputError(
            f"{name} must be 8 letters, each O (own card), C (cats) or D (dogs), "
            f"not {text.brief(value)}."
        )
    return letters


def _table(name: str, table: dict[str, Any], keys: tuple[str, ...]) -> dict[str, Any]:
    for key in sorted(table.keys() - keys):
        raise unknown(f"{name} key", key, keys)
    if missing := [key for key in keys if key not in table]:
        raise InputError(f"A {name} table also needs a list for: {', '.join(missing)}.")
    return {key: table[key] for key in keys}


def _dogs(name: str, value: object) -> object:
    if not isinstance(value, Mapping):
        numbers = text.integers(name, [value] if isinstance(value, int) else value, 1, 8)
        if len(set(numbers)) < len(numbers):
            raise InputError(f"{name} lists a number twice: {list(numbers)}.")
        return tuple(sorted(numbers))
    initials = {colour[0]: colour for colour in COLOURS}
    table = {initials.get(key, key): item for key, item in text.by_key(name, value).items()}
    lists = {
        k: text.integers(f"{name}.{k}", v, 1, 8) for k, v in _table(name, table, COLOURS).items()
    }
    return {colour: _dogs(f"{name}.{colour}", numbers) for colour, numbers in lists.items()}


def _scoring(name: str, value: object) -> object:
    if not isinstance(value, Mapping):
        return text.choice(name, value, PRESETS)
    table = _table(name, text.by_key(name, value), ("face_up", "face_down"))
    return {
        k: text.integers(f"{name}.{k}", v, -MAX_POINTS, MAX_POINTS, 8) for k, v in table.items()
    }


def _rounds(name: str, value: object) -> object:
    if value is None or text.key_name(value) == "players":
        return "players"
    return text.integer(name, value, 1, MAX_ROUNDS)


class Rules(GameRules):
    """Petir's options, as in `petir.Rules(side="B", scoring="rescue")`."""

    side: str = option(
        "A",
        lambda name, value: text.choice(name, value, "AB"),
        'The side of the weather card: "A" uses layout; "B" shuffles bag for each round.',
    )
    start: int = option(
        5,
        lambda name, value: text.integer(name, value, 1, 8),
        "The lightning disc's first position, 1 to 8.",
    )
    layout: str = option(
        "OCODOCOD",
        _icons,
        "Side A's icons at positions 1 to 8: O own card, C cats, D dogs.",
        "the rulebook's text does not include the picture of side A.",
    )
    bag: str = option(
        "OOOOCCDD",
        _icons,
        "Side B's eight weather discs.",
        "the counts are stated, but not that a white disc means the player's own card.",
    )
    dogs: Any = option(
        (1, 3, 5, 7),
        _dogs,
        "The numbers that are dogs; the rest are cats. Or a table with a list for each of "
        "red, blue, yellow, purple and green.",
        "the rulebook does not say which cards show which animal.",
    )
    scoring: Any = option(
        "penalty",
        _scoring,
        'Points for received cards: "penalty", "rescue", "strike" or "collect". Or a table '
        "of face_up and face_down, each with the points for the numbers 1 to 8.",
        "the rulebook's text has no scoring formula.",
    )
    rounds: Any = option(
        "players",
        _rounds,
        'Rounds in a game: a number, or "players" for one each. The first lead moves on one '
        "seat each round. The highest total wins, and ties share the win.",
        "the rulebook describes a single round.",
    )
