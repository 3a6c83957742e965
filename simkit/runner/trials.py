"""The games behind one cell of a balance study, boiled down to totals.

A trial's match seats the skill under study as entrant 0, the level below it as entrant 1, and the
skill with some noise as entrant 2.
"""

import collections
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from simkit.core import metrics
from simkit.core.match import Match
from simkit.core.seat import ROUNDS
from simkit.core.study import Sums, by_group
from simkit.core.wins import WIN, win_shares

GROUPS = 61
"""Errors come from this many groups of games. It is prime, so each group sees every seat."""

MIN_GAMES = 2 * GROUPS

_TRACE_ROWS = 4096  # at a time, so that a trace stays in the CPU's cache
_CHUNK = 1 << 14


@dataclass(frozen=True)
class Deals:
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

    def one_by_one(self, group: int) -> list["Deals"]:
        """Each game of a group that is played alike or alone."""
        alike, lone = (r[(group - r.start) % GROUPS :: GROUPS] for r in (self.alike, self.lone))
        return [Deals(range(n, n + 1)) for n in alike] + [
            Deals(range(0), range(n, n + 1)) for n in lone
        ]

    def split(self, most: int) -> Iterator["Deals"]:
        return self.pieces(-(-len(self) // most))

    def pieces(self, pieces: int) -> Iterator["Deals"]:
        for piece in range(pieces):
            ranges = (self.alike, self.lone, self.replayed)
            yield Deals(
                *(r[len(r) * piece // pieces : len(r) * (piece + 1) // pieces] for r in ranges)
            )


def total(many: Iterable[Sums]) -> dict[str, np.ndarray]:
    found: dict[str, np.ndarray] = collections.defaultdict(lambda: np.zeros(1))
    for sums in many:
        for name, values in sums.items():
            found[name] = found[name] + values
    return dict(found)


def play(match: Match, seed: int, games: Deals) -> Sums:
    """A worker's job."""
    kinds = (_alike, games.alike), (_lone, games.lone), (_replayed, games.replayed)
    return total(sums for kind, numbers in kinds for sums in kind(match, seed, numbers))


def _alike(match: Match, seed: int, numbers: range) -> Iterator[Sums]:
    game, players, size = match.game, match.players, 8
    while numbers:
        first, tables = numbers[0], np.zeros((len(numbers[:size]), players), np.int64)
        results, trace, _ = match.play(seed, first, tables, 1, ROUNDS, 2 * _TRACE_ROWS)
        yield metrics.measure(game.round_scores(trace, players), first, GROUPS)
        yield game.study().measure(trace, results, first, GROUPS)
        yield by_group(first, GROUPS, unfinished=game.unfinished(results))
        numbers, size = numbers[size:], max(1, _TRACE_ROWS * len(tables) // len(trace))


def _lone(match: Match, seed: int, numbers: range) -> Iterator[Sums]:
    for first in numbers[::_CHUNK]:
        seats = np.arange(first, min(first + _CHUNK, numbers.stop)) % match.players
        others = seats[:, None] != np.arange(match.players)
        results = match.play(seed, first, others.astype(np.int64)).results
        edge = win_shares(results[0])[~others] / WIN - 1 / match.players
        yield by_group(first, GROUPS, unfinished_alone=match.game.unfinished(results))
        yield by_group(first, GROUPS, lone_edge=edge, lone_games=np.ones(len(edge)))


def _replayed(match: Match, seed: int, numbers: range) -> Iterator[Sums]:
    for first in numbers[::_CHUNK]:
        tables = np.full((2 * min(_CHUNK, numbers.stop - first), match.players), 2)
        results = match.play(seed, 2 * first, tables, per_deal=2).results
        x, y = results[0, ::2].astype(float), results[0, 1::2].astype(float)
        yield by_group(first, GROUPS, unfinished_twice=match.game.unfinished(results))
        seats = {f"replay_seat_{seat}": (x + y)[:, seat] / 2 for seat in range(match.players)}
        products = {"replay_xy": (x * y).sum(axis=1), "replay_xx": (x * x + y * y).sum(axis=1) / 2}
        yield by_group(first, GROUPS, replays=np.ones(len(x)), **products, **seats)
