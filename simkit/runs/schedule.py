"""Who plays whom: one endless sequence of line-ups that does not depend on a run's length.

A *block* is one line-up playing one deal in each of its rotations. A *lap* is a pattern such as
(0, 2, 5, 3) shifted through all entrants, so that each plays equally often. A *cycle* is a lap for
every pattern, which makes every company, seat and neighbour order equally frequent. Patterns come
in a scattered order, so any prefix is nearly balanced.

A line-up has a place for each side, which is a seat or a team. Where there is only one side, it has
a place for each entrant, and each plays the block's deal by itself.

The sequence is part of the stored format: replays depend on it.
"""

import functools
import itertools
import math
from dataclasses import dataclass

import numpy as np

from simkit.core.sides import Sides
from simkit.jit.kernel import Kernel
from simkit.jit.primitives import multiply_high
from simkit.jit.streams import FIELD, stream
from simkit.jit.struct import Ints
from simkit.jit.style import CompileStyle

ROUND_ROBIN, MIXED, LINEUP = "round-robin", "mixed", "lineup"


@dataclass(frozen=True)
class Schedule:
    kind: str
    entrants: int
    sides: Sides
    lineup: tuple[int, ...] = ()
    """For `LINEUP`, the entrant in each seat."""

    @property
    def is_apart(self) -> bool:
        """Whether entrants never meet, but only play the same deals."""
        return self.kind != LINEUP and not self.sides.has_opponents

    @property
    def places(self) -> int:
        return len(self.lineup) or (self.entrants if self.is_apart else self.sides.count)

    @functools.cached_property
    def turns(self) -> int:
        """Rotations of a line-up. One that is given by seat moves on only as teams stay whole."""
        if self.kind != LINEUP:
            return 1 if self.is_apart else self.places
        of_seat = np.array(self.sides.of_seat)
        turned = (np.roll(of_seat, shift).tolist() for shift in range(self.places))
        return sum(
            Sides.named(names, False, False).of_seat == self.sides.of_seat for names in turned
        )

    @property
    def block(self) -> int:
        """Games in a block."""
        return self.places if self.is_apart else self.turns

    @property
    def lap(self) -> int:
        """Blocks in a lap."""
        return 1 if self._is_fixed else self.entrants

    @property
    def _is_fixed(self) -> bool:
        return self.kind == LINEUP or self.is_apart

    @property
    def cycle(self) -> int:
        """Blocks in a cycle."""
        return self.lap * self._patterns * (2 if self.kind == MIXED else 1)

    def lineups(self, first: int, count: int) -> Ints:
        """The entrants of `count` blocks, in their order round the table."""
        if count > self.cycle:
            return _repeated(self._worked_out(first, self.cycle), count)
        return self._worked_out(first, count)

    def _worked_out(self, first: int, count: int) -> Ints:
        if self._is_fixed:
            return np.tile(np.array(self.lineup or range(self.entrants), np.int64), (count, 1))
        laps = np.arange(first // self.lap, (first + count - 1) // self.lap + 1)
        patterns = self._mixed(laps) if self.kind == MIXED else self._even(laps)
        shifted = (patterns[:, None, :] + np.arange(self.lap)[:, None]) % self.entrants
        return shifted.reshape(-1, self.places)[first % self.lap :][:count]

    def tables(self, first: int, count: int) -> Ints:
        """The entrant in each seat of each game of `count` blocks."""
        return _repeated(
            self.seated(self.lineups(first, min(count, self.cycle))), count * self.block
        )

    def seated(self, lineups: Ints) -> Ints:
        """The same, for the blocks of these line-ups."""
        if self.kind == LINEUP:
            return rotations(lineups, self.turns)
        return self.sides.by_seat(lineups.reshape(-1, 1) if self.is_apart else rotations(lineups))

    def by_place(self, by_side: np.ndarray) -> np.ndarray:
        """From values by game and side, those by rotation and by where in it a place sits."""
        return self.sides.by_seat(by_side) if self.lineup else by_side.reshape(-1, self.places)

    @functools.cached_property
    def _patterns(self) -> int:
        if self._is_fixed:
            return 1
        if self.kind == MIXED:
            return int(self.entrants ** (self.places - 1))
        if self.entrants < self.places:
            return len(self._repeating)
        return math.perm(self.entrants - 1, self.places - 1)

    @functools.cached_property
    def _repeating(self) -> Ints:
        """With fewer entrants than seats: the patterns that repeat them as evenly as possible."""
        others = itertools.product(range(self.entrants), repeat=self.places - 1)
        rows = np.array([(0, *rest) for rest in others])
        counts = (rows[:, :, None] == np.arange(self.entrants)).sum(axis=1)
        return rows[np.ptp(counts, axis=1) <= 1]

    def _scatter(self, laps: Ints) -> Ints:
        """Visit every pattern once a cycle, in steps of about the golden ratio."""
        total = self._patterns
        steps = itertools.count(total * 618_034 // 1_000_000)
        step = next(s for s in steps if math.gcd(s, total) == 1)
        exact = laps.astype(object) if total >= 1 << 31 else laps  # a product could overflow
        return np.asarray(exact % total * step % total, np.int64)

    def _even(self, laps: Ints) -> Ints:
        index = self._scatter(laps)
        if self.entrants < self.places:
            return self._repeating[index]
        patterns = np.zeros((len(laps), self.places), np.int64)
        for place in range(1, self.places):
            index, pick = np.divmod(index, self.entrants - place)
            for taken in np.sort(patterns[:, :place], axis=1).T:
                pick += pick >= taken
            patterns[:, place] = pick
        return patterns

    def _mixed(self, laps: Ints) -> Ints:
        """Laps alternate: any table at all, then one entrant among copies of another."""
        index = self._scatter(laps // 2)
        patterns = np.zeros((len(laps), self.places), np.int64)
        for place in range(1, self.places):
            index, patterns[:, place] = np.divmod(index, self.entrants)
        invasions = laps % 2 == 1
        patterns[invasions, 1:] = ((laps[invasions] // 2 + 1) % self.entrants)[:, None]
        return patterns


def _repeated(rows: Ints, count: int) -> Ints:
    return rows if count == len(rows) else np.tile(rows, (-(-count // len(rows)), 1))[:count]


def rotations(lineups: Ints, turns: int = 0) -> Ints:
    """In game `r` of a block, seat `s` holds place `(s + r) % places`, unless `turns` are fewer."""
    count = lineups.shape[1]
    shifts = np.arange(0, count, count // (turns or count))
    places = (shifts[:, None] + np.arange(count)).ravel() % count
    return np.take(lineups, places, axis=1).reshape(-1, count)


def _draw_field(seed: int, first: int, field: Ints, lineups: Ints) -> int:
    blocks, players = lineups.shape
    for block in range(blocks):
        for place in range(players):
            bits = stream(seed, FIELD, 8 * (first + block) + place)
            lineups[block, place] = field[multiply_high(bits, len(field))]
    return 0


_DRAW_FIELD = Kernel(_draw_field, "the draw of opponents", CompileStyle.UNCHECKED)


def against_field(seed: int, first: int, count: int, sides: int, one: int, field: Ints) -> Ints:
    """By game and side, for blocks in which `one` meets opponents drawn from `field`."""
    lineups = np.empty((count, sides), np.int64)
    if sides > 1:
        _DRAW_FIELD(seed, first, field, lineups)
    lineups[:, 0] = one
    return rotations(lineups)


def first_place(values: np.ndarray) -> np.ndarray:
    """From values by game and side, those of the line-up's first place, by block and rotation."""
    players = values.shape[1]
    games = np.arange(players)
    return values.reshape(-1, players, players)[:, games, -games]
