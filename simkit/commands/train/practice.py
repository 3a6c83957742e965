"""The games of a training: batches for the learner to learn from, and tests of its strength."""

import copy
import itertools
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from simkit.core.entrant import Entrant
from simkit.core.match import Match
from simkit.core.results import Results
from simkit.learning import experience
from simkit.learning.network import Network
from simkit.runs import versus_field
from simkit.runs.schedule import against_field

TESTED = 10**11
"""Tests play the blocks from here on, which no batch reaches."""

_ROWS, _NOTES = 8, 150  # to a step, as a first guess at the room that a tape needs


class Practice(NamedTuple):
    tape: experience.Experience
    results: Results


def with_arrays(learner: Entrant, arrays: dict[str, np.ndarray]) -> Entrant:
    """Its code stays the same."""
    vars(strategy := copy.copy(learner.strategy)).update(arrays)
    known = {"program": learner.program, "looks_ahead": learner.looks_ahead}
    vars(twin := replace(learner, strategy=strategy)).update(known)
    return twin


def _with(match: Match, arrays: dict[str, np.ndarray]) -> Match:
    """The first entrant is the learner."""
    return replace(match, entrants=(with_arrays(match.entrants[0], arrays), *match.entrants[1:]))


def practise(
    match: Match, seed: int, weights: Network, scale: float, fade: float, steps: int, games: range
) -> Practice:
    """A worker's job, of about so many `steps`. With other entrants, the learner has one side."""
    count, sides = len(games), match.sides.count
    tables = np.zeros((count, match.players), np.int64)
    if others := range(1, len(match.entrants)):
        blocks = against_field(seed, games.start, count, sides, 0, np.array(others))
        tables = match.sides.by_seat(blocks[np.arange(count) * sides + np.array(games) % sides])
    least = match.game.move_count + 2, int(vars(match.entrants[0].strategy)["limits"][0]) + 1
    while True:
        steps = 2 * steps + 64
        tape = experience.blank(steps, _ROWS * steps + least[0], _NOTES * steps + least[1])
        played = _with(match, weights._asdict() | tape._asdict()).play(seed, games.start, tables)
        if judged := experience.with_advantages(tape, played, scale, fade):
            return Practice(judged, played)


def test(
    match: Match, seed: int, weights: Network, blocks: Sequence[int]
) -> versus_field.BlockResults:
    """A worker's job: the learner alone among the others."""
    return versus_field.measure(_with(match, weights._asdict()), seed, blocks[0], len(blocks))


def pieces(whole: range, count: int) -> list[range]:
    ends = [len(whole) * piece // count for piece in range(count + 1)]
    return [whole[a:b] for a, b in itertools.pairwise(ends) if a < b]
