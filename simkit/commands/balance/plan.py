"""Which trials a balance study plays. A plan follows from the manifest, so a study can resume."""

import functools
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from simkit.commands.balance.ladders import SEARCHING_LEVELS, Ladders
from simkit.commands.balance.trials import MIN_GAMES, GameRanges
from simkit.core.text import Record
from simkit.runs import manifests

MAIN, READING, SWEEP, FRESH, HANDICAP = "main", "reading", "sweep", "fresh", "handicap"
LADDER = "ladder"
EFFORTS = {"quick": 0.1, "normal": 1.0, "thorough": 4.0}
READING_BUDGET = 8
"""Of the one rung of each search ladder that is played under other readings."""

_SLOW_SHARE = 1 / 50  # of the games, for a strategy that searches
_APART = 10**11  # game numbers between trials that must not share deals
_HEAT = 10**4  # sets of deals between one heat and the next


class TrialKey(NamedTuple):
    """Names a trial, in the run directory too."""

    role: str
    variant: str
    players: int
    skill: str
    detail: str | int = ""
    """The reading, or the amount of the handicap."""
    among: str = ""
    """On a search ladder, the opponents."""
    heat: int = 0
    """Of a race. Each after the first has fresh deals."""


@dataclass(frozen=True)
class Trial:
    key: TrialKey
    rules: Mapping[str, Any]
    games: GameRanges
    skill: int
    below: int
    """Both are indices into the run's entrants, or on a search ladder, budgets."""
    game: int = 0
    """An index into the run's games."""


def sized(deals: int, *sizes: float) -> GameRanges:
    """So many games of each kind, from the set of deals with this number."""
    counts = (max(MIN_GAMES, round(size)) if size else 0 for size in sizes)
    return GameRanges(*(range(deals * _APART, deals * _APART + count) for count in counts))


class StudyPlan:
    def __init__(self, setup: Record) -> None:
        game, self._base = manifests.game_and_rules(setup)
        self._setup, self._study, self._games = setup, game.study(), setup["games"]
        self.labels = [entrant["label"] for entrant in setup["entrants"]]
        self._top, self._ladders = setup["top_skill"], Ladders.of(setup)
        self._is_whole = not setup.get("metrics")
        self._is_standard = setup["standard"] and self._is_whole

    def _trial(
        self,
        key: tuple[Any, ...],
        skill: int,
        rules: Mapping[str, Any],
        shares: tuple[float, float, float],
        deals: int = 0,
        below: int | None = None,
    ) -> Trial:
        """`shares` scales the games that are played alike, alone and twice."""
        games = self._games * (_SLOW_SHARE if self._setup["slow"][skill] else 1)
        below = skill - 1 if below is None else below
        alike, lone, twice = (games * share for share in shares)
        named = TrialKey(*key[:3], self.labels[skill], *key[3:])  # type: ignore[call-arg]
        played = sized(deals, alike, lone if below >= 0 else 0, twice)
        return Trial(named, rules, played, skill, max(below, 0))

    def _seatings(self) -> Iterator[tuple[int, Mapping[str, Any], int]]:
        """Each variant at each player count, with the number of its set of deals."""
        for players in self._setup["player_counts"]:
            for index, variant in enumerate(self._setup["variants"]):
                stream = index if self._setup["independent"] else 0
                yield variant["players"] or players, variant, stream

    def levels(self) -> Iterator[Trial]:
        """All that the study's own strategies play before any result is known."""
        for skill in range(len(self.labels)):
            times = self._ladders.top_times if skill == self._top else 1
            if self.labels[skill] in SEARCHING_LEVELS:
                times = max(1, self._ladders.slow_games / (self._games * _SLOW_SHARE))
            shares = (times, 0.5, 0.1) if self._is_whole else (1, 0, 0)
            for players, variant, deals in self._seatings():
                key = MAIN, variant["label"], players
                trial = self._trial(key, skill, variant["rules"], shares, deals)
                yield replace(trial, game=variant.get("game", 0))
        for name, changes in self._readings():
            for players, variant, deals in self._seatings():
                read, rules = (READING, variant["label"], players, name), variant["rules"] | changes
                yield self._trial(read, self._top, rules, (0.3, 0.3, 0), deals)
        if self._is_standard:
            yield from self._sweep()
            if slowing := self._study.slowing:
                yield from self.slowed(slowing.steps)
                yield from self.slowed(slowing.steps, skill=max(self._top - 1, 0))

    def ladders(self) -> Iterator[Trial]:
        ladders, most = self._ladders, max(self._setup["player_counts"])
        for players, variant, deals in self._seatings():
            key, rules = TrialKey(LADDER, variant["label"], players, ""), variant["rules"]
            game, games = variant.get("game", 0), sized(deals, 0, ladders.search_games)
            for weak, budgets in ladders.rungs.items():
                for budget in budgets:
                    rung = key._replace(skill=ladders.label(budget), among=ladders.label(weak))
                    yield Trial(rung, rules, games, budget, weak, game)
                    is_read = budget == READING_BUDGET and players == most
                    for name, changes in self._readings() if is_read else ():
                        yield Trial(
                            rung._replace(detail=name), rules | changes, games, budget, weak
                        )
            if ladders.trained:
                games = sized(deals, ladders.trained_games, ladders.trained_games / 3)
                key = key._replace(role=MAIN, skill=ladders.trained)
                yield Trial(key, rules, games, self._top, self._top, game)

    @functools.cached_property
    def first_heat(self) -> dict[TrialKey, Trial]:
        return {trial.key: trial for trial in (*self.levels(), *self.ladders())}

    def again(self, key: TrialKey, alike: float, lone: float) -> Trial:
        """For a later heat: so many times the games of the first, on fresh deals."""
        first = self.first_heat[key._replace(heat=0)]
        is_apart = self._setup["independent"] and key.role != SWEEP
        deals = key.heat * _HEAT + (first.games.first // _APART if is_apart else 0)
        games = sized(deals, alike * len(first.games.alike), lone * len(first.games.lone))
        return replace(first, key=key, games=games)

    def _readings(self) -> Iterator[tuple[str, Mapping[str, Any]]]:
        for name, changes in self._study.readings.items() if self._is_standard else ():
            if self._base.replace(**changes) != self._base:
                yield name, changes

    def _swept(self, role: str, value: str, players: int, share: float, deals: int) -> Trial:
        assert self._study.sweep
        rules = {**self._base.to_dict(), **self._study.sweep.fixed, self._study.sweep.option: value}
        return self._trial((role, value, players), self._top, rules, (share, share, 0), deals)

    def _sweep(self) -> Iterator[Trial]:
        """Each value has its own deals, so that the mean over all of them is precise."""
        values = self._study.sweep.values(self._base) if self._study.sweep else ()
        for players in self._setup["player_counts"]:
            for index, value in enumerate(values):
                yield self._swept(SWEEP, value, players, 0.02, 100 + index)

    def fresh(self, chosen: Iterable[tuple[str, int]]) -> Iterator[Trial]:
        """In a study without races: values and player counts to measure again."""
        for value, players in dict.fromkeys(chosen):
            yield self._swept(FRESH, value, players, 0.3, 99)

    def slowed(self, amounts: Iterable[int], skill: int | None = None) -> Iterator[Trial]:
        """A skill, by default the best, slowed down among the second best."""
        variant, players = self._setup["variants"][0], self._setup["player_counts"][0]
        for amount in amounts if self._top else ():
            key = HANDICAP, variant["label"], players, int(amount)
            slowed = self._top if skill is None else skill
            yield self._trial(key, slowed, variant["rules"], (0, 0.5, 0), below=self._top - 1)
