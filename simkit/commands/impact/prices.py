"""Looks for the nearest numbers that make broken cards ordinary, and proves them together."""

import itertools
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from simkit.commands.impact.experiment import DEAD, MUST_HAVE, ORDINARY, Row
from simkit.errors import InputError, unknown
from simkit.game.cards.columns import attribute
from simkit.game.cards.table import Cards

NOT_OFFERED = "not offered"
_ATTEMPTS = 3
_STEADY, _GROWTH = 4, 1.5  # steps of one, and then each step's distance over the last
_PRICES = "cost", "price", "mana"

Changes = dict[int, int]
"""By move, its card's new number."""
Judge = Callable[[Changes, int], str]
"""Gives a move's verdict under these changes."""
Prove = Callable[[Changes, int], list[Row]]
"""Gives all rows, on the deals of this attempt."""


def is_price(column: str) -> bool:
    return not set(_PRICES).isdisjoint(column.split("_"))


def column_named(given: str, tables: Sequence[Cards]) -> str:
    """It must hold numbers."""
    if not tables:
        raise InputError("--adjust needs a choice among the cards of a table, as in simkit.cards.")
    columns: dict[str, Any] = {n: c for table in tables for n, c in table._columns_.items()}
    written = {attribute(heading) for table in tables for heading in table._grid_.header}
    numbers = [n for n in columns if type(columns[n][0]) in (int, float) and n in written]
    if (name := attribute(given)) in written and name not in numbers:
        raise InputError(
            f"The column {name!r} holds no numbers. Adjust one of: {', '.join(numbers)}."
        )
    if name not in numbers:
        raise unknown("column", given, numbers)
    return name


class Card(NamedTuple):
    """One that is to be mended."""

    verdict: str
    value: float
    ways: list[range]
    """The whole numbers on each side of it that are worth a try, the nearest first."""

    @classmethod
    def of(cls, column: str, value: float, cells: Sequence[float], verdict: str) -> "Card":
        """`cells` are the numbers of all cards on offer."""
        reach = int(max(max(cells) - min(cells), 10))
        low, high = 0 if min(cells) >= 0 else int(min(cells)) - reach, int(max(cells)) + reach
        up, down = range(int(value // 1) + 1, high + 1), range(-int(-value // 1) - 1, low - 1, -1)
        ways = [up if verdict == MUST_HAVE else down] if is_price(column) else [up, down]
        return cls(verdict, value, ways)


def _places(count: int) -> Iterator[int]:
    place = 0
    while place < count - 1:
        yield place
        place = place + 1 if place < _STEADY else int(place * _GROWTH)
    yield from [count - 1] if count else []


def _search(way: range, is_past: Callable[[int], bool]) -> Iterator[int | None]:
    """None for each value that is not yet past the card's fault, and then the first that is."""
    before = -1
    for place in _places(len(way)):
        if is_past(way[place]):
            while place - before > 1:
                middle = (before + place) // 2
                before, place = (before, middle) if is_past(way[middle]) else (middle, place)
            yield way[place]
            return
        before = place
        yield None


def nearest(card: Card, judge: Callable[[int], str], failed: set[int]) -> int | None:
    """The two ways take turns. One ends at a value that is ordinary, or that goes too far."""
    ends = {ORDINARY, NOT_OFFERED, MUST_HAVE, DEAD} - {card.verdict}

    def is_past(value: int) -> bool:
        return value not in failed and judge(value) in ends

    for values in itertools.zip_longest(*(_search(way, is_past) for way in card.ways)):
        if found := [v for v in values if v is not None and judge(v) == ORDINARY]:
            return min(found, key=lambda value: abs(value - card.value))
    return None


def mend(cards: Mapping[int, Card], judge: Judge, prove: Prove) -> tuple[Changes, list[Row]]:
    """Changes that all hold in one proof, and its rows.

    Reviving a dead card can kill a mended must-have. Those matter more, so they get a try alone.
    """
    strong = {move: card for move, card in cards.items() if card.verdict == MUST_HAVE}
    found = _together(cards, judge, prove)
    if len(strong) == len(cards) or strong.keys() <= _ordinary(found[1]):
        return found
    alone = _together(strong, judge, prove)
    return max(found, alone, key=lambda each: len(strong.keys() & _ordinary(each[1])))


def _ordinary(rows: list[Row]) -> set[int]:
    return {row.move for row in rows if row.verdict == ORDINARY}


def _together(cards: Mapping[int, Card], judge: Judge, prove: Prove) -> tuple[Changes, list[Row]]:
    """Each card is tried beside the changes before it, which may have mended it already."""
    changes, failed = Changes(), {move: set[int]() for move in cards}
    due, attempt, passed_over = list(cards), 0, set[int]()
    while True:
        for move in due if attempt < _ATTEMPTS else ():
            if changes and not attempt and judge(changes, move) == ORDINARY:
                passed_over.add(move)
                continue

            def with_value(value: int, move: int = move) -> str:
                return judge(changes | {move: value}, move)

            if (value := nearest(cards[move], with_value, failed[move])) is not None:
                changes[move] = value
        proof, attempt = prove(changes, attempt) if changes else [], attempt + 1
        ordinary = _ordinary(proof)
        if not (due := [move for move in (*changes, *passed_over) if move not in ordinary]):
            return changes, proof
        passed_over -= set(due)
        for move in changes.keys() & due:
            failed[move].add(changes.pop(move))
