"""Kinds of decision, named after the view's fields, by which a strategy's losses are sorted."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pandas as pd

from simkit.game.layout import Layout
from simkit.game.regions import Region
from simkit.game.visibility import NOBODY, OTHERS

Situations = Iterator[tuple[str, np.ndarray]]
"""Each with the decisions that are of it. They may overlap."""

QUESTION = "question"
AHEAD = "#ahead"
"""The column for the mover's total, less the best of the others."""

_MOST_VALUES, _MOST_NAMED, _RANGES = 13, 60, 5
_OURS = ("game_id", "strategy", "move", "choices", "observation", "mask")


def by_value(name: str, values: np.ndarray, words: Mapping[int, str] | None = None) -> Situations:
    for value in np.unique(values).tolist():
        said = f" ({words[value]})" if words and value in words else ""
        yield f"{name} = {value}{said}", values == value


def by_range(name: str, values: np.ndarray, count: int) -> Situations:
    """About equally common ones."""
    tops = np.unique(np.quantile(values, np.arange(1, count + 1) / count, method="lower"))
    part = np.searchsorted(tops, values)
    for index in range(len(tops)):
        low, high = values[part == index].min(), tops[index]
        yield f"{name} = {low}" + (f" to {high}" if low < high else ""), part == index


def _by_name(name: str, values: np.ndarray, names: Sequence[str]) -> Situations:
    if len(found := np.unique(values)) <= _MOST_NAMED:
        yield from ((f"{name} = {names[value]}", values == value) for value in found.tolist())


def _of_column(name: str, values: np.ndarray, names: Sequence[str] = ()) -> Situations:
    count = len(np.unique(values))
    if count <= (_MOST_NAMED if names else _MOST_VALUES):
        yield from by_value(name, values, dict(enumerate(names)))
    if count > 4 and not names:
        yield from by_range(name, values, 3)
    if count > _MOST_VALUES and not names:
        yield from by_range(name, values, _RANGES)


def shared(layout: Layout, decisions: pd.DataFrame) -> Situations:
    """From the declared fields and piles, the round and the scores."""
    if layout.questions:
        yield from _by_name(QUESTION, decisions[QUESTION].to_numpy(), [*layout.questions])
    for column, (_, place, *_) in declared_columns(layout):
        values = decisions[column].to_numpy()
        if place.is_pile or place.of is None:
            yield from _of_column(column, values, () if place.is_pile else place.names)
        elif place.of is not float:
            yield from _by_name(column, values, place.names)
    yield from _of_column("round", decisions["round"].to_numpy())
    ahead = np.sign(decisions[AHEAD].to_numpy())
    for sign, words in (-1, "behind"), (0, "level with the best"), (1, "ahead"):
        yield f"scores = {words}", ahead == sign


def of(layout: Layout, decisions: pd.DataFrame) -> Situations:
    yield from shared(layout, decisions)
    for column in "scores[seat]", "seat", "step", "choices":
        yield from _of_column(column, decisions[column].to_numpy())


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
