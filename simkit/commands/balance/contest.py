"""One question at one size of table: which variants may be its answer, and how surely."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from simkit.commands.balance.metrics import HALF_TIME
from simkit.commands.balance.plan import SWEEP, TrialKey
from simkit.core.seat import MAX_SEATS
from simkit.core.study import Sums
from simkit.stats import estimates
from simkit.stats.intervals import ALPHA, Estimate, ratio
from simkit.stats.ranking import Race

FAIRNESS, SKILL, SWING = "fairness", "skill", "swing"
METRICS = {FAIRNESS: "leader_edge", SKILL: "skill_edge", SWING: HALF_TIME}
"""Fairness goes by its metric only where no seat does better than another over whole games."""
FIRST_METRICS = METRICS | {SWING: "round_score_sd"}
"""Those of studies before version 0.3, in which fairness always went by its metric."""

HEATS = 3
"""In a race, at most."""
_MOST_GAMES, _MOST_SWEPT = 3, 30  # in a later heat, as a multiple of those in the first


class MeanOfTrials(NamedTuple):
    """The mean of a figure over some trials. Their keys leave the variant and players blank."""

    keys: Sequence[TrialKey]
    value: Callable[[Sums], np.ndarray] | None
    """None stands for the `seat_edges` of a single trial."""
    among: str = ""
    """For a test of skill, who plays whom."""


def seat_edges(sums: Sums) -> dict[int, Estimate]:
    """How far each seat is above a fair share of whole games. Partners count once.

    Two sides mirror each other, so one of them is enough: that which is further off, or ahead.
    """
    names = (f"seat_{seat}_wins" for seat in range(MAX_SEATS))
    wins = [sums[name] for name in names if name in sums and "seat_fair" in sums]
    seats = [n for n, own in enumerate(wins) if not any(np.allclose(own, o) for o in wins[:n])]
    edges = {seat: ratio(wins[seat] - sums["seat_fair"], sums["games"]) for seat in seats}
    if len(edges) == 2:
        seat = _furthest(edges)
        return {seat: edges[seat]}
    return edges


def _furthest(edges: Mapping[int, Estimate]) -> int:
    return max(edges, key=lambda seat: abs(float(edges[seat].value) + estimates.TINY))


class Contest:
    def __init__(
        self,
        question: str,
        field: Mapping[str, int],
        measures: Sequence[MeanOfTrials],
        totals: Mapping[TrialKey, Sums],
        threshold: str,
        alpha: float,
        heats: int = 1,
    ) -> None:
        """`field` has the players of each variant."""
        self.question, self.field, self.measures = question, field, measures
        self._totals, self._threshold = totals, threshold
        self.race = race = Race(list(field), question == FAIRNESS, alpha, heats)
        self.wanted: list[dict[TrialKey, float]] = []
        """By heat, its trials, with their games as a multiple of those in the first."""
        self.ran: dict[str, int] = {}
        """By variant, its last heat."""
        is_open = bool(measures)
        while is_open and race.heats < heats:
            self.wanted.append(self._next_heat())
            figures = [self._figures(name) for name in race.running]
            if not all(figures):
                break
            is_open = len(race.running) > 1  # a last one left is measured once more
            self.ran |= dict.fromkeys(race.running, race.heats)
            race.add(figures)

    def __bool__(self) -> bool:
        """Whether its first heat has been played."""
        return bool(self.ran)

    def keys(self, measure: MeanOfTrials, variant: str, heat: int) -> list[TrialKey]:
        own = {"variant": variant, "players": self.field[variant], "heat": heat}
        return [key._replace(**own) for key in measure.keys]  # type: ignore[arg-type]

    def _next_heat(self) -> dict[TrialKey, float]:
        """A heat has about the games of the first, of which its leaders get plenty."""
        race = self.race
        most = _MOST_SWEPT if self.measures[0].keys[0].role == SWEEP else _MOST_GAMES
        each, budget = len(race.running), len(self.field)
        shares = dict.fromkeys(race.running, each) | dict.fromkeys(race.leaders, min(each, 6))
        return {
            key: min(most if each > 1 else most / 3, budget / share)
            for variant, share in shares.items()
            for measure in self.measures
            for key in self.keys(measure, variant, race.heats)
        }

    @property
    def is_by_seat(self) -> bool:
        return self.measures[0].value is None

    def _sums(self, variant: str, heat: int) -> Sums:
        return self._totals.get(self.keys(self.measures[0], variant, heat)[0], {})

    def _figures(self, variant: str) -> list[Estimate]:
        """In the next heat; none until that has been played."""
        if self.is_by_seat:
            return list(seat_edges(self._sums(variant, self.race.heats)).values())
        found = [self._figure(measure, variant) for measure in self.measures]
        return list(filter(None, found)) if all(found) else []

    def _figure(self, measure: MeanOfTrials, variant: str) -> Estimate | None:
        """An edge in skill is taken as a share of the most that it could be."""
        assert measure.value
        keys = self.keys(measure, variant, self.race.heats)
        found = [
            estimates.estimated(measure.value, estimates.LeftOut(self._totals.get(key, {})))
            for key in keys
        ]
        if len(parts := list(filter(None, found))) < len(keys):
            return None
        room = max(1 - self.fair_share(variant), estimates.TINY) if self.question == SKILL else 1
        return sum(parts[1:], parts[0]) / (len(parts) * room)

    def fair_share(self, variant: str) -> float:
        """What a side won on average in the first heat: of games, or of single rounds."""
        won, played = (
            ("seat_fair", "games") if self.is_by_seat else ("rounds_fair", "rounds_judged")
        )
        won, played = ("lone_fair", "lone_games") if self.question == SKILL else (won, played)
        sums = self._sums(variant, 0)
        if won not in sums or not sums[played].any():  # as in studies before version 0.3
            return 1 / self.field[variant]
        return float(sums[won].sum() / sums[played].sum())

    def seat(self, variant: str) -> int:
        """That which is furthest from a fair share."""
        return _furthest(seat_edges(self._sums(variant, self.ran[variant])))

    def _intervals(self, variant: str) -> np.ndarray:
        """Those of the seats hold together, since the furthest is picked from them."""
        latest = self.race.latest[variant]
        alpha = ALPHA / len(latest) if self.is_by_seat else ALPHA
        return np.array([(each.value, *each.interval(alpha)) for each in latest])

    def signed(self, variant: str) -> estimates.Interval:
        """From its last heat: the furthest seat's edge, or the mean of its measures."""
        rows = self._intervals(variant)
        furthest = rows[np.abs(rows[:, 0] + estimates.TINY).argmax()]
        return estimates.Interval(*(furthest if self.is_by_seat else rows.mean(axis=0)).tolist())

    def figure(self, variant: str) -> estimates.Interval:
        """For fairness, as a distance from zero."""
        if self.question != FAIRNESS:
            return self.signed(variant)
        value, low, high = self._intervals(variant).T
        least, most = max(*low, *-high, 0.0), max(*-low, *high)
        return estimates.Interval(float(np.abs(value).max()), float(least), float(most))

    @property
    def ranked(self) -> list[str]:
        """Best first: the contenders, then the rest by how long they lasted."""
        race = self.race
        return sorted(
            self.field, key=lambda v: (v not in race.running, -self.ran[v], -race.score(v))
        )

    @property
    def contenders(self) -> list[str]:
        return self.ranked[: len(self.race.running)]

    @property
    def winner(self) -> str | None:
        return self.race.running[0] if len(self.race.running) == 1 < len(self.field) else None

    @property
    def least(self) -> float:
        """The difference that matters."""
        return estimates.size_of(self._threshold, map(self.race.score, self.field))

    @property
    def lead(self) -> tuple[float, float]:
        """Bounds on the winner's lead over the next best."""
        low, high = np.min([b for v, b in self.race.behind.items() if v != self.winner], axis=0)
        return max(float(low), 2 * estimates.TINY), float(high)

    @property
    def spread(self) -> float:
        """The most by which any contender may trail another."""
        return max(self.race.behind[variant][1] for variant in self.contenders)

    @property
    def verdict(self) -> str:
        """On the winner's lead, or else on the gaps between the contenders."""
        if self.winner:
            return estimates.verdict_on(*self.lead, self.least)
        is_near = self.spread <= self.least + estimates.TINY
        return estimates.NEGLIGIBLE if is_near else estimates.UNCLEAR

    @property
    def effort_needed(self) -> float:
        """About how many times the games would show each contender to be behind, or near."""
        low, high = np.transpose([self.race.behind[variant] for variant in self.contenders[1:]])
        wanted = np.maximum(max(self.least, estimates.TINY) / 2, (low + high) / 3)
        return max(2.0, float(np.max(((high - low) / 2 / wanted) ** 2)))
