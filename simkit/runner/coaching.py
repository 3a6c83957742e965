"""The games of a training: batches for the pupil to learn from, and tests of its strength."""

import copy
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from simkit.core.entrant import Entrant
from simkit.core.match import Match
from simkit.learning import experience
from simkit.learning.experience import Tape
from simkit.learning.network import Network
from simkit.runner import duel
from simkit.runner.schedule import against_field

BATCH = 16_384
"""Decisions between updates of the players."""

TESTED = 10**11
"""Tests play the blocks from here on, which no batch reaches."""

_ROWS, _NOTES = 8, 150  # to a step, as a first guess at the room that a tape needs


class Practice(NamedTuple):
    tape: Tape
    scores: np.ndarray


def with_arrays(learner: Entrant, arrays: dict[str, np.ndarray]) -> Entrant:
    """Its code stays the same."""
    vars(strategy := copy.copy(learner.strategy)).update(arrays)
    vars(twin := replace(learner, strategy=strategy))["program"] = learner.program
    return twin


def _with(match: Match, arrays: dict[str, np.ndarray]) -> Match:
    """The first entrant is the learner."""
    return replace(match, entrants=(with_arrays(match.entrants[0], arrays), *match.entrants[1:]))


def practise(
    match: Match, seed: int, weights: Network, scale: float, steps: int, games: range
) -> Practice:
    """A worker's job, of about so many `steps`. With other entrants, the pupil has one seat."""
    count, players = len(games), match.players
    tables = np.zeros((count, players), np.int64)
    if others := range(1, len(match.entrants)):
        blocks = against_field(seed, games.start, count, players, 0, np.array(others))
        tables = blocks[np.arange(count) * players + np.array(games) % players]
    least = match.game.move_count + 2, int(vars(match.entrants[0].strategy)["limits"][0]) + 1
    while True:
        steps = 2 * steps + 64
        tape = experience.blank(steps, _ROWS * steps + least[0], _NOTES * steps + least[1])
        played = _with(match, weights._asdict() | tape._asdict()).play(seed, games.start, tables)
        if judged := experience.judged(tape, played.results[0], scale):
            return Practice(judged, played.results[0])


def test(match: Match, seed: int, weights: Network, blocks: Sequence[int]) -> duel.Blocks:
    """A worker's job: the learner alone among the others."""
    others = range(1, len(match.entrants))
    return duel.play(_with(match, weights._asdict()), seed, 0, others, blocks[0], len(blocks))
