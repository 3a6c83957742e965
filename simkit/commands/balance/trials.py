"""The games behind one cell of a balance study, boiled down to totals.

A trial's match seats the skill under study as entrant 0, the level below it as entrant 1, and the
skill with some noise as entrant 2.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain

import numpy as np

from simkit.commands.balance import metrics
from simkit.commands.balance.roles import role_totals
from simkit.core.match import Match
from simkit.core.seat import ROUNDS
from simkit.core.study import Sums, by_group

GROUPS = 61
"""Errors come from this many groups of games. It is prime, so each group sees every seat."""

MIN_GAMES = 2 * GROUPS

_TRACE_ROWS = 4096  # at a time, so that a trace stays in the CPU's cache
_SWEPT_ROUNDS = 8  # in a game, as a guess: a sweep's trials are short, and room takes time to clear
_CHUNK = 1 << 14


@dataclass(frozen=True)
class GameRanges:
    """Ranges of game numbers. Each game has its own deal, the same under every variant."""

    alike: range
    """Played by copies of the skill."""
    lone: range = range(0)
    """Played by one of the skill among the level below."""
    replayed: range = range(0)
    """Deals that noisy copies of the skill play twice."""

    def __len__(self) -> int:
        return len(self.alike) + len(self.lone) + 2 * len(self.replayed)

    @property
    def first(self) -> int:
        return self.alike.start

    def one_by_one(self, group: int) -> list["GameRanges"]:
        """Each game of a group that is played alike or alone."""
        alike, lone = (r[(group - r.start) % GROUPS :: GROUPS] for r in (self.alike, self.lone))
        return [GameRanges(range(n, n + 1)) for n in alike] + [
            GameRanges(range(0), range(n, n + 1)) for n in lone
        ]

    def split(self, most: int) -> Iterator["GameRanges"]:
        return self.pieces(-(-len(self) // most))

    def pieces(self, pieces: int) -> Iterator["GameRanges"]:
        for piece in range(pieces):
            ranges = (self.alike, self.lone, self.replayed)
            yield GameRanges(
                *(r[len(r) * piece // pieces : len(r) * (piece + 1) // pieces] for r in ranges)
            )


def total(many: Iterable[Sums]) -> dict[str, np.ndarray]:
    found: dict[str, np.ndarray] = {}
    for sums in many:
        for name, values in sums.items():
            found[name] = found[name] + values if name in found else values
    return found


def play(match: Match, seed: int, games: GameRanges, is_swept: bool = False) -> Sums:
    """A worker's job."""
    alike = _alike(match, seed, games.alike, is_swept)
    return total(
        chain(alike, _lone(match, seed, games.lone), _replayed(match, seed, games.replayed))
    )


def _alike(match: Match, seed: int, numbers: range, is_swept: bool) -> Iterator[Sums]:
    game, players, size, study = match.game, match.players, MIN_GAMES, match.game.study()
    measure = study.sweep.measure if is_swept and study.sweep else study.measure
    room = _SWEPT_ROUNDS * size if is_swept else 2 * _TRACE_ROWS
    while numbers:
        first, tables = numbers[0], np.zeros((len(numbers[:size]), players), np.int64)
        played = match.play(seed, first, tables, 1, ROUNDS, room)
        yield metrics.measure(game, played, first, GROUPS)
        yield measure(played, first, GROUPS)
        yield by_group(first, GROUPS, unfinished=played.is_cut, **role_totals(played))
        numbers, size = numbers[size:], max(1, _TRACE_ROWS * len(tables) // len(played.trace))
        room = 2 * _TRACE_ROWS


def _lone(match: Match, seed: int, numbers: range) -> Iterator[Sums]:
    """Its edge is over what its table wins on average, as a game may have no winner, or many."""
    for first in numbers[::_CHUNK]:
        chunk = range(first, min(first + _CHUNK, numbers.stop))
        own, fair, cut = (_opposed if match.sides.has_opponents else _apart)(match, seed, chunk)
        yield by_group(first, GROUPS, unfinished_alone=cut, lone_fair=fair)
        yield by_group(first, GROUPS, lone_edge=own - fair, lone_games=np.ones(len(own)))


def _opposed(match: Match, seed: int, numbers: range) -> tuple[np.ndarray, ...]:
    count = match.sides.count
    others = (np.arange(numbers.start, numbers.stop) % count)[:, None] != np.arange(count)
    played = match.play(seed, numbers.start, match.sides.by_seat(others.astype(np.int64)))
    return played.win_rates[~others], played.win_rates.mean(axis=1), played.is_cut


def _apart(match: Match, seed: int, numbers: range) -> tuple[np.ndarray, ...]:
    """With no opponent, to win is to do better than the level below does on the same deal."""
    tables = np.tile(np.arange(2)[:, None], (len(numbers), match.players))
    played = match.play(seed, 2 * numbers.start, tables, per_deal=2)
    own, other = played.standing.reshape(-1, 2).T
    is_cut = played.is_cut[::2] | played.is_cut[1::2]
    return (own > other) + (own == other) / 2, np.full(len(own), 0.5), is_cut


def _replayed(match: Match, seed: int, numbers: range) -> Iterator[Sums]:
    for first in numbers[::_CHUNK]:
        tables = np.full((2 * min(_CHUNK, numbers.stop - first), match.players), 2)
        played = match.play(seed, 2 * first, tables, per_deal=2)
        x, y = played.scores[::2].astype(float), played.scores[1::2].astype(float)
        yield by_group(first, GROUPS, unfinished_twice=played.is_cut)
        seats = {f"replay_seat_{seat}": (x + y)[:, seat] / 2 for seat in range(match.players)}
        products = {"replay_xy": (x * y).sum(axis=1), "replay_xx": (x * x + y * y).sum(axis=1) / 2}
        yield by_group(first, GROUPS, replays=np.ones(len(x)), **products, **seats)
