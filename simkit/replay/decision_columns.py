"""The single numbers of a view, as the columns of a table of decisions."""

import contextlib
import functools
import itertools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from simkit.core import text
from simkit.core.match import Match
from simkit.engine.loop import GameProgress
from simkit.engine.observations import observer_of
from simkit.engine.situations import QUESTION, column_name, declared_columns
from simkit.engine.table_batch import TableBatch
from simkit.game.base import Game
from simkit.game.card_state import blocks
from simkit.game.cards.card import KIND
from simkit.jit.failures import CompileError, GaveUp
from simkit.jit.kernel import Kernel
from simkit.jit.primitives import address, at
from simkit.jit.struct import Ints
from simkit.lookup import catalogue
from simkit.replay.stored_games import ReplayedGames, StoredGames

_STATE = GameProgress._size  # in a table's row. A state begins with the seat to move
_LENGTH, _ASKED = -1, -2


class Columns:
    def __init__(self, match: Match) -> None:
        game = catalogue.turn_based(match.game)
        self._match, self._game, layout = match, game, game.layout
        fields = layout.view._fields
        words = {name: (fields[name].offset, 0) for name in ("round", "seat")}
        for name, field in fields.items():
            if not (name[0] == "_" or field.shape or name in layout.places | layout.options):
                words[name] = field.offset, 0
        words["scores[seat]"] = fields["scores"].offset, 1
        self._regions, slots = dict(declared_columns(layout)), dict[str, tuple[int, int, int]]()
        for column, (name, place, start, _, reader) in self._regions.items():
            if reader:
                first = _LENGTH if place.is_pile else layout.held(name).first
                slots[column] = start, place.per_seat, first
            else:
                words[column] = start, place.words if place.per_seat else 0
        slots |= {QUESTION: (0, 0, _ASKED)} if layout.questions else {}
        self._slots = np.array([*slots.values()], np.int64).reshape(-1, 3)
        progress = [(GameProgress._fields[name].offset, 0) for name in ("choices", "moves")]
        self._places = np.array(progress + [(_STATE + word, step) for word, step in words.values()])
        self.names = ["choices", "step", *words, *slots, *game.derived]

    def read(self, batch: TableBatch, tables: Ints) -> Ints:
        """A row for each table."""
        found = np.empty((len(self.names), len(tables)), np.int64)
        self.fill(found, np.arange(len(tables)), batch, tables)
        return found.T

    def fill(self, found: Ints, rows: Ints, batch: TableBatch, tables: Ints) -> None:
        """`found` is by column, as pandas keeps it, and `rows` says where each table goes."""
        _GATHER(self._places, batch.rows, tables, found, rows)
        if len(self._slots):
            like, own = self._game.view_type(), found[len(self._places) :]
            _GATHER_CARDS(like, self._slots, batch.rows, tables, own, rows)
        if self._game.derived:
            self._derive(found, rows, batch, tables)

    def named(self, columns: dict[str, Any]) -> dict[str, Any]:
        """With cards, questions and the like in place of their numbers."""
        found, questions = dict(columns), [*self._game.layout.questions]
        if questions:
            found[QUESTION] = pd.Categorical.from_codes(columns[QUESTION], questions)
        for column, (_, place, *_) in self._regions.items():
            if place.of in (bool, float) and not place.is_pile:
                found[column] = (
                    columns[column] != 0 if place.of is bool else columns[column].view(float)
                )
            elif place.of and not place.is_pile:
                found[column] = pd.Categorical.from_codes(columns[column] - 1, place.names[1:])
        return found

    def _derive(self, found: Ints, rows: Ints, batch: TableBatch, tables: Ints) -> None:
        kind: type = self._game.view_type
        names = self._game.derived
        if not self._match.plain_rules:
            with contextlib.suppress(CompileError, GaveUp):
                _deriving(kind, names)(kind(), batch.rows, tables, found, rows)
                return
        for row, table in zip(rows, tables, strict=True):
            view = self._game.view_of(batch.state(table))
            found[-len(names) :, row] = [getattr(view, name) for name in names]


def _gather(places: Ints, words: Ints, tables: Ints, found: Ints, rows: Ints) -> int:
    for index in range(len(tables)):
        table, row = tables[index], rows[index]
        seat = words[table, _STATE]
        for column in range(len(places)):
            found[column, row] = words[table, places[column, 0] + places[column, 1] * seat]
    return 0


def _gather_cards(
    like: Any, slots: Ints, words: Ints, tables: Ints, found: Ints, rows: Ints
) -> int:
    """Each of the `slots` has a step for the seat, and its first kind or else what to give."""
    for index in range(len(tables)):
        view = at(type(like), address(words[tables[index]]) + 8 * _STATE)
        for column in range(len(slots)):
            block, first = (
                view._bound_[slots[column, 0] + slots[column, 1] * view.seat],
                slots[column, 2],
            )
            value = view._question_ - 1 if first == _ASKED else blocks.length(view, block)
            if first >= 0 and value:
                value = (blocks.cell_at(view, block, 0) & KIND) - first + 1
            found[column, rows[index]] = value
    return 0


_GATHER = Kernel(_gather, "the columns of decisions")
_GATHER_CARDS = Kernel(_gather_cards, "the cards of decisions")


@functools.cache
def _deriving(kind: type, names: Sequence[str]) -> Callable[..., int]:
    getters, start = tuple(getattr(kind, name).fget for name in names), 8 * _STATE

    def derive(like: Game, words: Ints, tables: Ints, found: Ints, rows: Ints) -> int:
        for index in range(len(tables)):
            view = at(type(like), address(words[tables[index]]) + start)
            column = len(found) - len(getters)
            for getter in getters:
                found[column, rows[index]], column = getter(view), column + 1
        return 0

    return Kernel(derive, "the table of decisions")


def _named_sets(masks: Ints, names: Sequence[str]) -> np.ndarray:
    """For each row of words, a tuple of the names whose bits are set. Equal rows share one."""
    codes = np.zeros(len(masks), np.int64)
    for words in masks.T:
        own, distinct = pd.factorize(words)
        codes = pd.factorize(codes * len(distinct) + own)[0]
    example = np.empty(codes.max(initial=-1) + 1, np.int64)
    example[codes] = np.arange(len(codes))
    rows, moves = np.nonzero(np.unpackbits(masks[example].view(np.uint8), 1, bitorder="little"))
    flat = tuple(np.array(names, object)[moves].tolist())
    ends = itertools.pairwise(np.searchsorted(rows, np.arange(len(example) + 1)).tolist())
    return np.fromiter((flat[first:last] for first, last in ends), object, len(example))[codes]


def table(match: Match, seed: int, games: StoredGames, observations: bool) -> pd.DataFrame:
    """A worker's job. Raises `ReplayDiffers`."""
    game = catalogue.turn_based(match.game)
    followed, columns = ReplayedGames(match, seed, games), Columns(match)
    count, moves = len(followed.moves), game.move_count
    size = observer_of(game, match.rules, match.players).size if observations else 0
    numbers = np.empty((len(columns.names), count), np.int64)
    seen = np.empty((count, size), np.float32)
    legal = game.layout.view._fields.get("_legal_") or game.layout.view._fields["legal"]
    first, offered = _STATE + legal.offset, np.empty((count, legal.size), np.int64)
    masks = np.empty((count, moves if observations else 0), bool)
    for batch, tables, rows in followed.decisions():
        columns.fill(numbers, rows, batch, tables)
        offered[rows] = batch.rows[tables, first : first + legal.size]
        if observations:
            seen[rows], masks[rows] = batch.observe(tables)
    own = columns.named(dict(zip(columns.names, numbers, strict=True)))
    labels = [entrant.label for entrant in match.entrants]
    found = {
        "game_id": games.numbers[followed.games],
        "round": own["round"],
        "seat": own["seat"],
        "strategy": pd.Categorical.from_codes(games.tables[followed.games, own["seat"]], labels),
        "move": followed.moves,
    }
    if game.layout.questions:
        found["answer"] = pd.Categorical([name.partition(" ")[2] for name in game.layout.moves])[
            followed.moves
        ]
    rules = {column_name(n): getattr(match.rules, text.key_name(n)) for n in game.layout.options}
    more = {"observation": list(seen), "mask": list(masks)} if observations else {}
    names = {
        "move_name": pd.Categorical(game.layout.moves)[followed.moves],
        "legal_moves": _named_sets(offered, game.layout.moves),
    }
    return pd.DataFrame(found | own | rules | names | more, copy=False)
