"""How a tuning run spends its games, and the trial of one candidate."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from simkit.core.match import Match
from simkit.core.text import Record
from simkit.runs import manifests, versus_field

CHECK_GROUPS = 50
_CHECK_SHARE = 0.2  # of the games, for the two final runs on fresh deals
_CHUNK = 1 << 14


class TuningPlan:
    """Each generation has its own blocks, and the check has later ones."""

    def __init__(self, setup: Record, population: int) -> None:
        self._generations, sides = setup["generations"], manifests.sides_of(setup).count
        blocks = setup["games"] / sides
        searching = blocks * (1 - _CHECK_SHARE)
        self.per_candidate = max(1, int(searching / self._generations / population))
        self.per_group = max(1, int(blocks * _CHECK_SHARE / 2 / CHECK_GROUPS))
        self.generation_games = self.per_candidate * population * sides
        self.check_games = 2 * CHECK_GROUPS * self.per_group * sides
        self.games = self._generations * self.generation_games + self.check_games

    def generation(self, number: int) -> range:
        return range(number * self.per_candidate, (number + 1) * self.per_candidate)

    def check(self, group: int) -> range:
        first = self._generations * self.per_candidate + group * self.per_group
        return range(first, first + self.per_group)


class CandidateResult(NamedTuple):
    win_rate: float
    lead: float
    unfinished: int
    score: float


def try_candidate(
    match: Match, seed: int, values: Mapping[str, Any], blocks: range
) -> CandidateResult:
    """A worker's job: entrant 0, with these values, against the others."""
    trying = replace(match, entrants=(match.entrants[0].with_values(values), *match.entrants[1:]))
    wins, lead, score, unfinished = 0.0, 0.0, 0.0, 0
    for first in blocks[::_CHUNK]:
        count = min(_CHUNK, blocks.stop - first)
        played = versus_field.play(trying, seed, 0, range(1, len(match.entrants)), first, count)
        wins += played.win_rate.sum()
        lead += played.lead.sum()
        score += played.score.sum()
        unfinished += int(played.unfinished.sum())
    wins, lead, score = (total / len(blocks) for total in (wins, lead, score))
    return CandidateResult(float(wins), float(lead), unfinished, float(score))
