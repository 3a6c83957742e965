"""`simkit.cards`, and the list of kinds that it gives."""

import functools
import operator
import os
import sys
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from simkit.errors import InputError, unknown
from simkit.game.cards import columns, files
from simkit.game.cards.card import Card, Shape, card_type
from simkit.jit.handle import Handle
from simkit.jit.scratch import is_compiled
from simkit.jit.struct import Ints


class Kinds(Handle):
    """The kinds of a table, in its order. Index it by a name or a number."""

    _card_: ClassVar[type[Card]]

    def _at_(self, kind: int) -> Card:
        raise NotImplementedError

    def _picked_(self, kind: int) -> Card:
        return self._at_(kind)

    def _copy_(self, kind: int) -> Card:
        return self._at_(kind)

    def __len__(self) -> int:
        return self._card_._size_

    def __iter__(self) -> Iterator[Card]:
        for kind in range(self._card_._size_):
            yield self._at_(kind)

    def __reversed__(self) -> Iterator[Card]:
        return reversed(list(self))

    def __contains__(self, item: object) -> bool:
        return self._card_._kind_of_(item) >= 0

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, slice):
            return [self._at_(kind) for kind in range(len(self))[key]]
        if isinstance(key, (str, Card)):
            return self._at_(self.index(key))
        return self._picked_(range(len(self))[operator.index(key)])

    def index(self, item: object) -> int:
        """A card's row in the table, from 0."""
        if (kind := self._card_._kind_of_(item)) < 0:
            raise KeyError("" if is_compiled() else str(unknown("card", item, self._card_._index_)))
        return kind

    def all(self) -> list[Card]:
        """A new list with `count` copies of each kind."""
        return [
            self._copy_(kind) for kind in range(len(self)) for _ in range(self._at_(kind).count)
        ]

    def __repr__(self) -> str:
        return repr(list(self))


class Cards(Kinds):
    """As a game declares them."""

    _grid_: files.Grid
    """As it was written. It is not sent to other processes."""

    def __init__(self, table: columns.Columns) -> None:
        self._columns_, self._numbers_ = table, numbers_of(self._card_._shape_, table)

    def _at_(self, kind: int) -> Card:
        return self._card_(kind) if is_compiled() else self._card_(kind, self._numbers_, True)

    def __reduce__(self) -> tuple[Any, ...]:
        return _of_columns, (self._columns_,)

    def _fingerprinted_(self) -> list[Any]:
        return [type(self), *self._card_._shape_]

    def _repr_html_(self) -> str:
        import pandas as pd

        return str(pd.DataFrame(self._columns_).to_html(index=False, max_rows=60))


def numbers_of(shape: Shape, table: columns.Columns) -> Ints:
    """By kind and column, as a state holds them."""
    cells = [
        np.array(table[n], np.float64 if kind is float else np.int64) for n, kind in shape.numbers
    ]
    return np.stack([column.view(np.int64) for column in cells], axis=1).ravel()


@functools.cache
def _cards_type(shape: Shape) -> type[Cards]:
    return type("Cards", (Cards,), {"_card_": card_type(shape)})


def _of_columns(table: columns.Columns) -> Cards:
    texts = tuple((name, tuple(cells)) for name, cells in table.items() if type(cells[0]) is str)
    numbers = ((name, type(cells[0])) for name, cells in table.items() if type(cells[0]) is not str)
    return _cards_type(Shape(texts, tuple(numbers)))(table)


def cards(
    source: object,
    *,
    sheet: str | None = None,
    text: Collection[str] = (),
    floats: Collection[str] = (),
) -> Any:
    """A table with a row for each kind of card, as in `cards = simkit.cards("cards.csv")`.

    `source` is a CSV or Excel file beside the game's file, a DataFrame, or a list of dicts or
    dataclasses. It needs a column `name`; `count` is 1 if absent. Each column is an attribute of
    the cards, and each number a rule. `sheet` picks one of a workbook's, and `text` names columns
    that are text although most of their cells are numbers, such as ranks from 2 to K. `floats`
    names those that may get fractions although they have none now.
    """
    beside = Path(sys._getframe(1).f_globals.get("__file__", "notebook")).parent
    title = os.fspath(source) if isinstance(source, (str, os.PathLike)) else "The card table"
    try:
        grid = files.read(source, beside.absolute(), sheet)
        named = ([names] if isinstance(names, str) else names for names in (text, floats))
        (found := _of_columns(columns.of(grid, *named)))._grid_ = grid
        return found
    except InputError as error:
        raise InputError(f"{title} {error}") from None
