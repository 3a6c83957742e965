"""Streamed aggregates of a tournament, from which every summary is made.

Games in a block share a deal, so errors are estimated from independent *groups* of whole blocks.
Strong entrants also win more at some tables than at others, which is part of the schedule and not
chance. To keep that out of the errors, a group collects whole cycles of the schedule where the run
has enough of them, else whole laps, else single blocks. All sums are integers, so they do not
depend on how the games were batched.
"""

import itertools
import math
from collections.abc import Sequence

import numpy as np

from simkit.commands.tournament.roles import RoleTally
from simkit.core.adapter import UNFINISHED
from simkit.core.results import Results
from simkit.core.sides import BY_SCORE, BY_WIN
from simkit.jit.kernel import CompiledIn, Kernel
from simkit.jit.struct import Ints
from simkit.jit.style import CompileStyle
from simkit.runs.schedule import LINEUP, MIXED, Schedule

MIN_GROUPS = 20
MAX_MIX_ENTRANTS = 10
_MOST_MIXED = 10**5  # different tables

# By entrant. Wins by seat follow.
BLOCKS, SEATS, WINS, SCORE, SEAT_WINS = range(5)
# By entrant and opponent: seats shared, half-points for finishing ahead, and wins; the same where
# the opponent sits just before; and where the entrant is alone among copies of the opponent.
MET, AHEAD, MET_WINS, AFTER, AFTER_WINS, ALONE, ALONE_WINS = range(7)


def _block_totals(
    wins: np.ndarray,
    scores: np.ndarray,
    standing: np.ndarray,
    block: int,
    totals: Ints,
    ahead: Ints,
    turns: int,
    places: int,
) -> None:
    """Sum a block's games by place in the line-up."""
    for place in range(places):
        for column in range(WINS, SEAT_WINS + places):
            totals[place, column] = 0
        for other in range(places):
            ahead[place, other] = 0
    for turn in range(turns):
        game, shift = block * turns + turn, turn * (places // turns)
        for seat in range(places):
            place, own = (seat + shift) % places, standing[game, seat]
            totals[place, WINS] += wins[game, seat]
            totals[place, SCORE] += scores[game, seat]
            totals[place, SEAT_WINS + seat] = wins[game, seat]
            for other in range(places):
                beaten = (own > standing[game, other]) + (own >= standing[game, other])
                ahead[place, (other + shift) % places] += beaten


def _add_block(
    lineup: Ints, totals: Ints, ahead: Ints, own: Ints, pairs: Ints, turns: int, places: int
) -> None:
    for place in range(places):
        who, wins, before = lineup[place], totals[place, WINS], lineup[(place - 1) % places]
        own[who, SEATS] += turns
        for column in range(WINS, SEAT_WINS + places):
            own[who, column] += totals[place, column]
        first, alike = True, 0
        for other in range(places):
            if other != place:
                first &= (other > place) | (lineup[other] != who)
                alike += lineup[other] == before
                pairs[who, lineup[other], MET] += turns
                pairs[who, lineup[other], AHEAD] += ahead[place, other]
                pairs[who, lineup[other], MET_WINS] += wins
        own[who, BLOCKS] += first
        pairs[who, before, AFTER] += turns
        pairs[who, before, AFTER_WINS] += wins
        if alike == places - 1:
            pairs[who, before, ALONE] += turns
            pairs[who, before, ALONE_WINS] += wins


def _add_company(lineup: Ints, totals: Ints, companies: Ints, mix: Ints, places: int) -> None:
    """`companies` maps the entrants in a seat's other chairs, in any order, to one index."""
    for place in range(places):
        code = 0
        for step in range(1, places):
            code = code * len(mix) + lineup[(place + step) % places]
        mix[lineup[place], companies[code], 0] += places
        mix[lineup[place], companies[code], 1] += totals[place, WINS]


def _add(
    first: int,
    unit: int,
    lineups: Ints,
    wins: np.ndarray,
    scores: np.ndarray,
    standing: np.ndarray,
    sums: Ints,
    pairs: Ints,
    companies: Ints,
    mix: Ints,
    totals: Ints,
    ahead: Ints,
    turns: int,
    places: int,
) -> int:
    for block in range(len(lineups)):
        group = (first + block) // unit % len(sums)
        _block_totals(wins, scores, standing, block, totals, ahead, turns, places)
        _add_block(lineups[block], totals, ahead, sums[group], pairs[group], turns, places)
        if len(companies):
            _add_company(lineups[block], totals, companies, mix[group], places)
    return 0


_ADD = Kernel(_add, "the statistics", CompileStyle.UNCHECKED)


class Tally:
    def __init__(
        self,
        labels: Sequence[str],
        schedule: Schedule,
        figures: Sequence[str],
        objective: str = BY_WIN,
    ) -> None:
        self.labels, self.schedule, self.figure_names = list(labels), schedule, list(figures)
        self.sides, self.is_by_score = schedule.sides, objective == BY_SCORE
        self.places, self.turns = schedule.places, schedule.turns
        self.blocks = self._end = self.unfinished = 0
        size, self.roles = len(labels), RoleTally(len(labels))
        self.figures = np.zeros((len(figures), size), np.int64)
        self.companies: list[tuple[int, ...]] = []
        """Every multiset of opponents, if the mix of surviving strategies can be worked out."""
        self._company_index = np.zeros(0, np.int64)
        if schedule.kind == MIXED and size <= MAX_MIX_ENTRANTS and size**self.places <= _MOST_MIXED:
            self._list_companies(size, self.places - 1)
        shapes = (size, SEAT_WINS + self.places), (size, size, 7), (size, len(self.companies), 2)
        cells = sum(map(math.prod, shapes))
        # A prime above the most entrants never falls in step with the schedule.
        groups = next((prime for prime in (1021, 509, 251) if prime * cells < 2e6), 101)
        self._levels = {
            unit: [np.zeros((groups, *shape), np.int64) for shape in shapes]
            for unit in sorted({1, schedule.lap, schedule.cycle})
        }

    def _list_companies(self, size: int, others: int) -> None:
        self.companies = list(itertools.combinations_with_replacement(range(size), others))
        index = {company: number for number, company in enumerate(self.companies)}
        orders = itertools.product(range(size), repeat=others)
        self._company_index = np.array([index[tuple(sorted(order))] for order in orders])

    def add(self, first: int, results: Results) -> None:
        """Count the blocks from `first` on."""
        schedule, places = self.schedule, self.places
        count = len(results) // schedule.block
        lineups = np.ascontiguousarray(schedule.lineups(first, count))
        self.blocks, self._end = self.blocks + count, max(self._end, first + count)
        for unit in [unit for unit in self._levels if unit < self._unit]:
            del self._levels[unit]
        standing = results.totals if self.is_by_score else results.standing
        games = [schedule.by_place(each) for each in (results.wins, results.totals, standing)]
        scratch = np.zeros((places, SEAT_WINS + places), int), np.zeros((places, places), int)
        for unit, (sums, pairs, mix) in self._levels.items():
            arrays = lineups, *games, sums, pairs, self._company_index, mix, *scratch
            _ADD(first, unit, *arrays, CompiledIn(self.turns), CompiledIn(places))
        if self.figure_names:
            self._add_figures(schedule.tables(first, count), results)
        if results.roles is not None:
            blocks = first + np.arange(len(results)) // schedule.block
            self.roles.add(blocks, schedule.tables(first, count), results)

    def _add_figures(self, tables: Ints, results: Results) -> None:
        """A team counts once, as its first seat."""
        seats = slice(None) if self.is_lineup else [team[0] for team in self.sides.members]
        who = tables[:, seats].ravel()
        planes = results.planes[1:]
        for name, total, plane in zip(self.figure_names, self.figures, planes, strict=True):
            total += np.bincount(who, plane[:, seats].ravel(), len(self.labels)).astype(np.int64)
            self.unfinished += int(plane[:, 0].sum()) if name == UNFINISHED else 0

    @property
    def _unit(self) -> int:
        """The largest stretch of the schedule that the run holds enough of."""
        return max(unit for unit in self._levels if unit == 1 or self.blocks >= MIN_GROUPS * unit)

    def _filled(self, which: int) -> np.ndarray:
        return self._levels[self._unit][which][: -(-self._end // self._unit) or 1]

    @property
    def own(self) -> np.ndarray:
        """By group, entrant and column."""
        return self._filled(0)

    @property
    def pairs(self) -> np.ndarray:
        """By group, entrant, opponent and column."""
        return self._filled(1)

    @property
    def mix(self) -> np.ndarray:
        """By group, entrant and company: seats, then wins."""
        return self._filled(2)

    @property
    def is_lineup(self) -> bool:
        return self.schedule.kind == LINEUP

    @property
    def has_figures(self) -> bool:
        """Whether the game counts more than scores."""
        return bool(set(self.figure_names) - {UNFINISHED})
