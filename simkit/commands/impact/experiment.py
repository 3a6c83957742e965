"""Bars each option in turn, for one player under one set of rules, until its verdict is clear."""

import collections
import functools
import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from simkit.commands.impact import games
from simkit.commands.impact.journal import Job, Journal
from simkit.commands.train.practice import pieces
from simkit.core.match import Match
from simkit.stats.sequential import bounds

DEAD, MUST_HAVE, TRAP, ORDINARY, UNCLEAR = "never taken", "must have", "trap", "ordinary", "unclear"
SELDOM_TAKEN, TRAP_GAIN = 0.01, 0.01

_FIRST_LOOK, _GROWTH = 64, 1.7
_USUAL_SHARE = 1 / 4
"""Of the most games. Only an option that is rare, or may yet be a must-have, gets more."""
_ENOUGH_OFFERS = 300  # games in which the barred seat would have had the option
_WIDEST = 0.16  # of an interval at which to stop, so that the options can still be ranked
_ROWS_AT_ONCE = 32  # whose jobs are held in memory
_APART = 840 * 10**8  # game numbers between sets of deals; a multiple of each player count


@dataclass
class Row:
    """What is known of one option."""

    move: int
    offered: float
    taken: float
    games_offered: float
    """The share of a seat's games in which it is on offer at all."""
    ban_cost: float = np.nan
    ci_low: float = np.nan
    ci_high: float = np.nan
    verdict: str = UNCLEAR
    games: int = 0
    played: int = 0
    """Of those games, the ones that had to be played again."""
    cut: int = 0
    insisted: bool = False
    fault: str = ""
    losses: collections.Counter[float] = field(default_factory=collections.Counter)


class Limits(NamedTuple):
    margin: float
    most: int
    """Games for an option."""
    job: int
    """Games for one worker's call."""


def verdict(row: Row, margin: float) -> str:
    fits = {
        DEAD: row.taken < SELDOM_TAKEN,
        MUST_HAVE: row.ci_low > margin,
        TRAP: row.ci_high < -TRAP_GAIN,
        ORDINARY: row.ci_high < margin,
    }
    return next((name for name, holds in fits.items() if holds), UNCLEAR)


@dataclass
class Experiment:
    name: str
    journal: Journal
    make_match: Callable[[], Match]
    seed: int
    players: int
    limits: Limits
    deals: int = 0
    """The number of its set of deals. Only set 0 is looked at for what a dealt card is worth."""

    @functools.cached_property
    def match(self) -> Match:
        return self.make_match()

    @functools.cached_property
    def _looks(self) -> list[int]:
        """The games after which it looks. The ban has then been in each seat equally often."""
        sizes = (int(_FIRST_LOOK * _GROWTH**step) for step in itertools.count())
        wanted = [
            *itertools.takewhile(lambda n: 1.2 * n < self.limits.most, sizes),
            self.limits.most,
        ]
        return [0, *sorted({-(-n // self.players) * self.players for n in wanted})]

    def _pieces(self, look: int) -> list[range]:
        whole = range(*(self.deals * _APART + n for n in self._looks[look - 1 : look + 1]))
        return pieces(whole, -(-len(whole) // self.limits.job))

    def _call(self, job: Callable[..., Any], *given: object) -> Callable[[], Any]:
        return partial(job, self.match, self.seed, *given)

    def unbarred_jobs(self, looks: Sequence[int]) -> list[Job]:
        call = partial(self._call, games.unbarred)
        return [
            Job(f"{self.name}, from {n.start}", len(n), partial(call, n, not self.deals))
            for look in looks
            for n in self._pieces(look)
        ]

    def survey(self, least: int) -> list[Any]:
        """The results of at least so many games with no ban, or of all."""
        last = int(np.searchsorted(self._looks[:-1], least))
        return self.journal.results(self.unbarred_jobs(range(1, max(last, 1) + 1)))

    def offered(self, least: int) -> list[Row]:
        """A row for each option that such a `survey` meets."""
        found = self.survey(least)
        seats = self.players * sum(len(piece["results"]) for piece in found)
        offers, taken, present = np.sum([piece["counts"] for piece in found], axis=0)
        rows = [
            Row(move, offers[move] / seats, taken[move] / offers[move], present[move] / seats)
            for move in np.flatnonzero(offers).tolist()
        ]
        return [replace(row, verdict=verdict(row, self.limits.margin)) for row in rows]

    def test(self, rows: Sequence[Row], alpha: float, is_shown: bool = False) -> None:
        """Fill them in. Each interval misses with a chance of `alpha`, however often it looks."""
        bar = self.journal.bar
        hoped = {
            row.move: min(self._usual, row.offered * row.taken * self.limits.most) for row in rows
        }
        if is_shown:
            bar.start(0, bar.done, work=sum(hoped.values()))
        for look in range(1, len(self._looks)):
            if not rows:
                break
            self._look(rows, look, alpha)
            settled = [row for row in rows if self._is_settled(row)]
            bar.skip(sum(max(hoped[r.move] - r.played, 0) for r in settled) if is_shown else 0)
            rows = [row for row in rows if not self._is_settled(row)]

    @property
    def _usual(self) -> float:
        return _USUAL_SHARE * self.limits.most

    def _look(self, rows: Sequence[Row], look: int, alpha: float) -> None:
        found = self.journal.results(self.unbarred_jobs([look]))
        before = np.concatenate([piece["results"] for piece in found])
        marks = [(games.marks_in(piece), len(piece["results"])) for piece in found]
        first = self._pieces(look)[0].start

        def places(move: int) -> np.ndarray:
            bits = [np.unpackbits(packed[move], count=count) for packed, count in marks]
            return np.flatnonzero(np.concatenate(bits))

        def jobs(move: int) -> Iterator[Job]:
            for piece in pieces(
                range(len(own := places(move))), -(-len(own) // self.limits.job) or 1
            ):
                due = own[piece.start : piece.stop]
                call = partial(self._call, games.barred, first + due, move, before[due])
                yield Job(f"{self.name}, without {move}, from {first + due[0]}", len(due), call)

        for start in range(0, len(rows), _ROWS_AT_ONCE):
            planned = [(row, list(jobs(row.move))) for row in rows[start : start + _ROWS_AT_ONCE]]
            results = iter(self.journal.results([job for _, own in planned for job in own]))
            for row, own in planned:
                row.played += (played := sum(job.games for job in own))
                row.losses[0.0] += len(before) - played
                self._add(row, list(itertools.islice(results, len(own))), alpha)

    def _add(self, row: Row, found: Sequence[Any], alpha: float) -> None:
        row.fault = next((piece["fault"] for piece in found if "fault" in piece), "")
        if row.fault:
            row.ban_cost = row.ci_low = row.ci_high = np.nan
        else:
            for piece in found:
                row.losses.update(dict(zip(piece["losses"], piece["counts"], strict=True)))
                row.cut, row.insisted = row.cut + piece["cut"], row.insisted or piece["insisted"]
            values, counts = np.array(sorted((+row.losses).items())).T
            row.games, row.ban_cost = int(counts.sum()), float(values @ counts / counts.sum())
            row.ci_low, row.ci_high = bounds(values, counts, alpha)
        row.verdict = verdict(row, self.limits.margin)

    def _is_settled(self, row: Row) -> bool:
        if row.fault:
            return True
        is_rare = row.games * row.games_offered < _ENOUGH_OFFERS
        if is_rare or row.ci_low <= self.limits.margin <= row.ci_high:
            return False
        may_be_trap = row.verdict == ORDINARY and row.ci_low <= -TRAP_GAIN
        is_vague = may_be_trap or row.ci_high - row.ci_low > _WIDEST
        return not is_vague or row.played >= self._usual
