"""One question at one size of table: which variants may be its answer, and how surely."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from simkit.commands.balance.plan import SWEEP, TrialKey
from simkit.core.study import Sums
from simkit.stats import estimates
from simkit.stats.intervals import Estimate
from simkit.stats.ranking import Race

FAIRNESS, SKILL, SWING = "fairness", "skill", "swing"
METRICS = {FAIRNESS: "leader_edge", SKILL: "skill_edge", SWING: "round_score_sd"}

HEATS = 3
"""In a race, at most."""
_MOST_GAMES, _MOST_SWEPT = 3, 30  # in a later heat, as a multiple of those in the first


class MeanOfTrials(NamedTuple):
    """The mean of a figure over some trials. Their keys leave the variant and players blank."""

    keys: Sequence[TrialKey]
    value: Callable[[Sums], np.ndarray]
    among: str = ""
    """For a ladder, who plays whom."""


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
            figures = [[self._figure(each, name) for each in measures] for name in race.running]
            if not all(map(all, figures)):
                break
            is_open = len(race.running) > 1  # a last one left is measured once more
            self.ran |= dict.fromkeys(race.running, race.heats)
            race.add([list(filter(None, each)) for each in figures])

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

    def _figure(self, measure: MeanOfTrials, variant: str) -> Estimate | None:
        """An edge in skill is taken as a share of the most that it could be."""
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
        """What a side won on average, of games or for fairness of rounds, in the first heat."""
        won = "lone_fair" if self.question == SKILL else "rounds_fair"
        played = "lone_games" if self.question == SKILL else "rounds_judged"
        sums = self._totals.get(self.keys(self.measures[0], variant, 0)[0], {})
        if won not in sums or not sums[played].any():  # as in studies before version 0.3
            return 1 / self.field[variant]
        return float(sums[won].sum() / sums[played].sum())

    def signed(self, variant: str) -> estimates.Interval:
        """From its last heat; with several measures, their mean."""
        figures = [(each.value, *each.interval()) for each in self.race.latest[variant]]
        return estimates.Interval(*np.mean(figures, axis=0).tolist())

    def figure(self, variant: str) -> estimates.Interval:
        """For fairness, as a distance from zero."""
        value, low, high = found = self.signed(variant)
        folded = estimates.Interval(abs(value), max(low, -high, 0.0), max(-low, high))
        return folded if self.question == FAIRNESS else found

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
    def verdict(self) -> str:
        """On the winner's lead, or else on the gaps between the contenders."""
        if self.winner:
            return estimates.verdict_on(*self.lead, self.least)
        gap = max(self.race.behind[variant][1] for variant in self.contenders)
        return estimates.NEGLIGIBLE if gap <= self.least + estimates.TINY else estimates.UNCLEAR

    @property
    def effort_needed(self) -> float:
        """About how many times the games would show each contender to be behind, or near."""
        low, high = np.transpose([self.race.behind[variant] for variant in self.contenders[1:]])
        wanted = np.maximum(max(self.least, estimates.TINY) / 2, (low + high) / 3)
        return max(2.0, float(np.max(((high - low) / 2 / wanted) ** 2)))
