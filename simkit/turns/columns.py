"""The single numbers of a view, as the columns of a table of decisions."""

import contextlib
import functools
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from simkit.core import text
from simkit.core.match import Match
from simkit.jit.kernel import GaveUp, Kernel
from simkit.jit.machine import CompileError
from simkit.jit.primitives import address, at
from simkit.jit.struct import Ints
from simkit.turns.declaring import NOBODY
from simkit.turns.following import Followed, Games
from simkit.turns.hall import Hall
from simkit.turns.layout import Layout
from simkit.turns.stepping import Progress

_OURS = ("game_id", "strategy", "move", "choices", "observation", "mask")


def _column(name: str) -> str:
    return f"view.{name}" if name in _OURS else name


def declared(layout: Layout) -> Iterator[tuple[str, str, int, int]]:
    """Of fields and piles: the column, the declared name, its word, and the words between seats.

    A pile gives its length, and what is by seat gives the mover's part.
    """
    for name, place in layout.places.items():
        start = min(spot.start for spot in layout.spots if spot.name == name)
        column = f"{name}[seat]" if place.per_seat else name
        if place.is_pile or not (place.shape or place.seen_by == NOBODY):
            column = f"len({column})" if place.is_pile else _column(column)
            yield column, name, start, place.words * place.per_seat


class Columns:
    def __init__(self, match: Match) -> None:
        game: Any = match.game
        self._match, self._game, layout = match, game, game.layout
        fields = layout.view._fields
        words = {name: (fields[name].offset, 0) for name in ("round", "seat")}
        for name, field in fields.items():
            if not (name[0] == "_" or field.shape or name in layout.places | layout.options):
                words[name] = field.offset, 0
        words["scores[seat]"] = fields["scores"].offset, 1
        words |= {column: (start, stride) for column, _, start, stride in declared(layout)}
        self._starts, self._strides = np.array(list(words.values())).T
        self.names = ["choices", "step", *words, *game.derived]

    def read(self, hall: Hall, tables: Ints) -> Ints:
        places = self._starts + Progress._size + self._strides * hall.movers[tables, None]
        found = np.empty((len(tables), len(self.names)), np.int64)
        found[:, 0], found[:, 1] = hall.column("choices")[tables], hall.column("moves")[tables]
        found[:, 2:][:, : len(self._starts)] = hall.rows.take(
            places + tables[:, None] * hall.rows.shape[1]
        )
        if self._game.derived:
            self._derive(hall, tables, found)
        return found

    def _derive(self, hall: Hall, tables: Ints, found: Ints) -> None:
        kind, names = self._game.view_type, self._game.derived
        if not self._match.plain_rules:
            with contextlib.suppress(CompileError, GaveUp):
                _deriving(kind, names)(kind(), hall.rows, tables, found)
                return
        for row, table in zip(found, tables, strict=True):
            view = self._game.view_of(hall.state(table))
            row[-len(names) :] = [getattr(view, name) for name in names]


@functools.cache
def _deriving(kind: type, names: Sequence[str]) -> Callable[..., int]:
    getters, start = tuple(getattr(kind, name).fget for name in names), 8 * Progress._size

    def derive(like: Any, rows: Ints, tables: Ints, found: Ints) -> int:
        for row in range(len(tables)):
            view = at(type(like), address(rows[tables[row]]) + start)
            column = found.shape[1] - len(getters)
            for getter in getters:
                found[row, column], column = getter(view), column + 1
        return 0

    return Kernel(derive, "the table of decisions")


def table(match: Match, seed: int, games: Games, observations: bool) -> pd.DataFrame:
    """A worker's job. Raises `Differs`."""
    game: Any = match.game
    followed, columns = Followed(match, seed, games), Columns(match)
    count, moves = len(followed.moves), game.move_count
    size = game.observer(match.rules, match.players).size if observations else 0
    numbers = np.empty((count, len(columns.names)), np.int64)
    seen, masks = np.empty((count, size), np.float32), np.empty((count, moves * observations), bool)
    for hall, tables, rows in followed.decisions():
        numbers[rows] = columns.read(hall, tables)
        if observations:
            seen[rows], masks[rows] = hall.observe(tables)
    own = dict(zip(columns.names, numbers.T, strict=True))
    labels = [entrant.label for entrant in match.entrants]
    found = {
        "game_id": games.numbers[followed.games],
        "round": own["round"],
        "seat": own["seat"],
        "strategy": pd.Categorical.from_codes(games.tables[followed.games, own["seat"]], labels),
        "move": followed.moves,
    }
    rules = {_column(n): getattr(match.rules, text.key_name(n)) for n in game.layout.options}
    more = {"observation": list(seen), "mask": list(masks)} if observations else {}
    return pd.DataFrame(found | own | rules | more, copy=False)
