"""Kinds of decision, named after the view's fields, by which a strategy's losses are sorted."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from simkit.game.layout import Layout
from simkit.game.regions import Region
from simkit.game.visibility import NOBODY, OTHERS


class Situation(NamedTuple):
    name: str
    """As a strategy's code would test for it."""
    words: str
    """To follow "when"."""
    is_in: np.ndarray
    """By decision."""


Situations = Iterator[Situation]
"""They may overlap."""
Wording = Callable[[str], str]
"""From a value, or a range of them, to a situation's words."""

QUESTION = "question"
AHEAD = "#ahead"
"""The column for the mover's total, less the best of the others."""

_MOST_VALUES, _MOST_NAMED, _RANGES = 13, 60, 5
_OURS = "game_id strategy move move_name choices legal_moves observation mask".split()
_OF_ALL: dict[str, Wording] = {
    "scores[seat]": "its score is {}".format,
    "seat": "it has seat {}".format,
    "step": "it is move {} of the round".format,
    "choices": "it has {} moves to choose from".format,
}


def _wording(region: Region) -> Wording:
    """A name that ends in s is taken for a plural."""
    name, place = region.name.replace("_", " ").strip(), region.place
    subject, is_plural = f"{'its' if place.per_seat else 'the'} {name}", name.endswith("s")
    if place.is_pile:
        return lambda value: f"there {'is' if value == '1' else 'are'} {value} in {subject}"
    if place.of is bool:
        subject = f"it {name}" if place.per_seat and name.startswith(("is ", "has ")) else name
        return lambda value: subject if value == "yes" else f"it is not so that {subject}"
    return lambda value: f"{subject} {'are' if is_plural else 'is'} {value}"


def _by_range(name: str, say: Wording, values: np.ndarray, count: int) -> Situations:
    """About equally common ones."""
    tops = np.unique(np.quantile(values, np.arange(1, count + 1) / count, method="lower"))
    part = np.searchsorted(tops, values)
    for index in range(len(tops)):
        low, high = values[part == index].min(), tops[index]
        span = f"{low} to {high}" if low < high else f"{low}"
        yield Situation(f"{name} = {span}", say(span), part == index)


def _by_name(name: str, say: Wording, values: np.ndarray, names: Sequence[str]) -> Situations:
    for value in found.tolist() if len(found := np.unique(values)) <= _MOST_NAMED else ():
        yield Situation(f"{name} = {names[value]}", say(names[value]), values == value)


def _of_column(
    name: str, say: Wording, values: np.ndarray, names: Sequence[str] = ()
) -> Situations:
    found, words = np.unique(values).tolist(), dict(enumerate(names))
    for value in found if len(found) <= (_MOST_NAMED if names else _MOST_VALUES) else ():
        code = f"{name} = {value}" + (f" ({words[value]})" if value in words else "")
        yield Situation(code, say(words.get(value, str(value))), values == value)
    if len(found) > 4 and not names:
        yield from _by_range(name, say, values, 3)
    if len(found) > _MOST_VALUES and not names:
        yield from _by_range(name, say, values, _RANGES)


def shared(layout: Layout, decisions: pd.DataFrame) -> Situations:
    """From the declared fields and piles, the round and the scores."""

    def asked(name: str) -> str:
        return f'it is asked "{layout.questions[name].__doc__ or name}"'

    if layout.questions:
        yield from _by_name(QUESTION, asked, decisions[QUESTION].to_numpy(), [*layout.questions])
    for column, region in declared_columns(layout):
        values, place, say = decisions[column].to_numpy(), region.place, _wording(region)
        if place.is_pile or place.of is None:
            yield from _of_column(column, say, values, () if place.is_pile else place.names)
        elif place.of is not float:
            yield from _by_name(column, say, values, place.names)
    yield from _of_column("round", "it is round {}".format, decisions["round"].to_numpy())
    ahead = np.sign(decisions[AHEAD].to_numpy())
    for sign, words in (-1, "behind"), (0, "level with the best"), (1, "ahead"):
        yield Situation(f"scores = {words}", f"it is {words}", ahead == sign)


def of(layout: Layout, decisions: pd.DataFrame) -> Situations:
    yield from shared(layout, decisions)
    for column, say in _OF_ALL.items():
        yield from _of_column(column, say, decisions[column].to_numpy())


def column_name(name: str) -> str:
    return f"view.{name}" if name in _OURS else name


def declared_columns(layout: Layout) -> Iterator[tuple[str, Region]]:
    """Of fields and piles: the column, and the first seat's part.

    A pile gives its length, and what is by seat gives the mover's part.
    """
    for name, place in layout.places.items():
        column = f"{name}[seat]" if place.per_seat else name
        if place.is_pile or not (place.shape or place.seen_by in (NOBODY, OTHERS)):
            column = f"len({column})" if place.is_pile else column_name(column)
            yield column, next(region for region in layout.regions if region.name == name)
