"""Which trials a balance study plays. A plan follows from the manifest, so a study can resume."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from simkit.runner import records
from simkit.runner.trials import GROUPS, Games

MAIN, READING, SWEEP, FRESH, HANDICAP = "main", "reading", "sweep", "fresh", "handicap"
EFFORTS = {"quick": 0.1, "normal": 1.0, "thorough": 4.0}
MIN_GAMES = 2 * GROUPS

_SLOW_SHARE = 1 / 50  # of the games, for a strategy that searches
_APART = 10**11  # game numbers between trials that must not share deals


class Key(NamedTuple):
    """Names a trial, in the run directory too."""

    role: str
    variant: str
    players: int
    skill: str
    detail: str | int = ""
    """The reading, or the amount of the handicap."""


@dataclass(frozen=True)
class Trial:
    key: Key
    rules: Mapping[str, Any]
    games: Games
    skill: int
    below: int
    """Both are indices into the run's entrants."""
    game: int = 0
    """An index into the run's games."""


class Plan:
    def __init__(self, setup: Mapping[str, Any]) -> None:
        game, self._base = records.game_and_rules(setup)
        self._setup, self._study, self._games = setup, game.study(), setup["games"]
        self.labels = [entrant["label"] for entrant in setup["entrants"]]
        self._top = setup["top_skill"]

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
        sizes = [max(MIN_GAMES, round(games * share)) if share else 0 for share in shares]
        sizes[1] *= below >= 0
        ranges = (range(deals * _APART, deals * _APART + size) for size in sizes)
        named = Key(*key[:3], self.labels[skill], *key[3:])  # type: ignore[call-arg]
        return Trial(named, rules, Games(*ranges), skill, max(below, 0))

    def _seatings(self) -> Iterator[tuple[int, Mapping[str, Any], int]]:
        """Each variant at each player count, with the number of its set of deals."""
        for players in self._setup["player_counts"]:
            for index, variant in enumerate(self._setup["variants"]):
                yield variant["players"] or players, variant, index * self._setup["independent"]

    def first_stage(self) -> Iterator[Trial]:
        for skill in range(len(self.labels)):
            for players, variant, deals in self._seatings():
                key = MAIN, variant["label"], players
                trial = self._trial(key, skill, variant["rules"], (1, 0.5, 0.1), deals)
                yield replace(trial, game=variant.get("game", 0))
        if self._setup["standard"]:
            yield from self._readings()
            yield from self._sweep()
            if handicap := self._study.handicap:
                yield from self.handicaps(handicap.steps)
                yield from self.handicaps(handicap.steps, skill=max(self._top - 1, 0))

    def _readings(self) -> Iterator[Trial]:
        for name, changes in self._study.readings.items():
            if self._base.replace(**changes) != self._base:
                for players, variant, deals in self._seatings():
                    key, rules = (
                        (READING, variant["label"], players, name),
                        variant["rules"] | changes,
                    )
                    yield self._trial(key, self._top, rules, (0.3, 0.3, 0), deals)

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
        """Values and player counts to measure again, on deals that had no part in choosing them."""
        for value, players in dict.fromkeys(chosen):
            yield self._swept(FRESH, value, players, 0.3, 99)

    def handicaps(self, amounts: Iterable[int], skill: int | None = None) -> Iterator[Trial]:
        """A skill, by default the best, slowed down among the second best."""
        variant, players = self._setup["variants"][0], self._setup["player_counts"][0]
        for amount in amounts if self._top else ():
            key = HANDICAP, variant["label"], players, int(amount)
            slowed = self._top if skill is None else skill
            yield self._trial(key, slowed, variant["rules"], (0, 0.5, 0), below=self._top - 1)
