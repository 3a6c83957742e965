"""Plays stored games again, and stops at each of their decisions."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from simkit.core.match import Match
from simkit.core.seat import MOVES, Status
from simkit.engine.table_batch import TableBatch
from simkit.jit.struct import Ints
from simkit.lookup import catalogue

_TRACE_WORDS, _TABLE_WORDS, _MOST_TABLES = 1 << 21, 1 << 22, 1024


class StoredGames(NamedTuple):
    """Some games of a tournament, in order: their numbers, entrants by seat and stored scores."""

    numbers: Ints
    tables: Ints
    scores: np.ndarray
    per_deal: int

    def only(self, rows: np.ndarray | slice) -> "StoredGames":
        return StoredGames(self.numbers[rows], self.tables[rows], self.scores[rows], self.per_deal)


class ReplayDiffers(Exception):
    """A game's number, the scores that it has now, and those that were stored."""


class ReplayedGames:
    """Raises `ReplayDiffers`."""

    def __init__(self, match: Match, seed: int, games: StoredGames) -> None:
        self._match, self._seed, self._games = match, seed, games
        self.games: Ints
        """By decision, the index of its game."""
        self.moves: Ints
        self.games, self.moves = map(np.concatenate, zip(*self._played(), strict=True))

    def _played(self) -> Iterator[tuple[Ints, Ints]]:
        match, (numbers, tables, stored, per_deal) = self._match, self._games
        game = catalogue.turn_based(match.game)
        ends = np.append(np.flatnonzero(np.diff(numbers) != 1) + 1, len(numbers))
        start, size, room = 0, 8, _TRACE_WORDS // game.trace_width
        while start < len(numbers):
            rows = slice(start, min(start + size, ends[np.searchsorted(ends, start, "right")]))
            given = int(numbers[start]), tables[rows], per_deal, MOVES, room
            again = match.play(self._seed, *given)
            for row in np.flatnonzero((again.scores != stored[rows]).any(axis=1))[:1]:
                scores = again.scores[row].tolist(), stored[start + row].tolist()
                raise ReplayDiffers(int(numbers[start + row]), *scores)
            played, moves = game.moves_in(again.trace, match.players)
            yield start + played, moves
            start, size = rows.stop, max(1, room * len(again) // (2 * len(again.trace)))

    def decisions(self) -> Iterator[tuple[TableBatch, Ints, Ints]]:
        """Again and again: a batch, those of its tables that await a move, and which decisions."""
        match, (numbers, lineups, _, per_deal) = self._match, self._games
        words = TableBatch(match, 1, 1, is_manual=True).rows.size
        size = max(1, min(len(numbers), _MOST_TABLES, _TABLE_WORDS // words))
        batch = TableBatch(match, size, per_deal, is_manual=True)
        for start in range(0, len(numbers), size):
            tables = np.arange(len(numbers[start : start + size]))
            rows = np.searchsorted(self.games, start + tables)
            batch.deal(tables, self._seed, 0, numbers[start + tables], lineups[start + tables])
            while (going := batch.column("status")[tables] == Status.GOING).any():
                tables, rows = tables[going], rows[going]
                yield batch, tables, rows
                batch.play(tables, self.moves[rows])
                rows = rows + 1
