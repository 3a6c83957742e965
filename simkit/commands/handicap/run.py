"""What help makes two entrants even?"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, Unpack

import numpy as np

from simkit.commands.balance import trials
from simkit.commands.balance.plan import HANDICAP, Trial, TrialKey, sized
from simkit.commands.balance.trial_run import Job, TrialRun
from simkit.commands.handicap import break_even
from simkit.commands.handicap.break_even import CHECK, LAST_LOOK
from simkit.commands.handicap.result import Handicaps, curve
from simkit.core import text
from simkit.core.handicap import POINTS
from simkit.core.match import Match
from simkit.errors import InputError
from simkit.lookup import entries
from simkit.lookup.catalogue import Choice
from simkit.runs import manifests
from simkit.runs.code_changes import Replayed
from simkit.runs.run import Execution, NewResultsFolder
from simkit.runs.store import PathName

DEFAULT_GAMES, DEFAULT_SLOW_GAMES = 20_000, 1000
_SCOUTING = 1 / 8  # of the games, for an amount before the last look
_FIRST_STEPS, _STEPS = 13, 9
_NUMBERS = 1000  # for the trials of one look


def handicap(
    a: entries.Entry | None = None,
    b: entries.Entry | None = None,
    *,
    game: Choice = None,
    players: int | None = None,
    games: int | float | str | None = None,
    seed: int | None = None,
    rules: Any = None,
    out: PathName | NewResultsFolder | None = None,
    resume: bool = False,
    progress: bool = True,
    **execution: Unpack[Execution],
) -> Handicaps:
    """Find how much of each handicap the weaker of two needs, to win its fair share.

    It sits alone among copies of the other, by default at the smallest table that the game has.
    `games` are played for each amount near the answer.

    >>> handicap("greedy", "planner", seed=1).amounts
    """
    wanted = None if games is None else text.count("games", games, manifests.MAX_GAMES)
    if resume:
        supplied = [*entries.listed(a), *entries.listed(b)]
        given = {"players": players, "seed": seed, "rules": rules, "games": wanted}
        return _HandicapRun.reopen(out, [game], supplied, **given).execute(progress, execution)
    if a is None or b is None:
        raise InputError("Name the two players, as in `simkit handicap greedy planner`.")
    if wanted and wanted < trials.MIN_GAMES:
        raise InputError(f"Give --games of at least {trials.MIN_GAMES}, to estimate the errors.")
    played = entries.choose_game(game, [a, b])
    pair = entries.distinct(entries.resolve_one(played, entry) for entry in (a, b))
    entries.refuse_handicaps(pair, "`handicap` finds the amount itself")
    is_slow = any(entrant.is_slow for entrant in pair)
    own: dict[str, Any] = {
        "players": played.players(min(played.player_counts) if players is None else players),
        "games": wanted or (DEFAULT_SLOW_GAMES if is_slow else DEFAULT_GAMES),
        "progress": {"complete": False},
    }
    return _HandicapRun.begin(out, played, rules, seed, pair, **own).execute(progress, execution)


def _spread(low: int, high: int, steps: int) -> list[int]:
    return sorted(set(np.linspace(low, high, steps).round().astype(int).tolist()))


class _HandicapRun(TrialRun[Handicaps]):
    kind = "handicap"

    def result(self) -> Handicaps:
        return Handicaps(self.store)

    def play(self) -> None:
        """Each look has deals of its own."""
        self.setup["progress"]["complete"] = False
        self.bar.start(0, work=0)
        self._looks = 0
        for self._weak in range(2):
            if self._look("", 0, [0])[0].ci_high < 0:
                for kind, help in self.game.handicaps(self.match.rules).items():
                    self._find(kind, help.most)
                break
        self.setup["progress"]["complete"] = True

    def _find(self, kind: str, most: int) -> None:
        if kind == POINTS:
            first = self._look(kind, 0, [0, 1])
            while first[top := max(first)].ci_low <= 0 and 2 * top <= most:
                first = self._look(kind, 0, [2 * top])
        else:
            first = self._look(kind, 0, _spread(0, most, _FIRST_STEPS))
        second = self._look(kind, 1, _spread(*break_even.bracket(first), _STEPS))
        last = self._look(kind, LAST_LOOK, _spread(*break_even.bracket(second), _STEPS))
        if np.isfinite(amount := break_even.even_at(last).value):
            self._look(kind, CHECK, [round(amount)])

    def _look(self, kind: str, look: int, amounts: Iterable[int]) -> break_even.Curve:
        """Gives the curve of this look up to the largest of the amounts."""
        planned = [self._trial(self._weak, kind, look, amount) for amount in amounts]
        self.play_trials(planned, self._looks * _NUMBERS)
        self._looks += 1
        found = curve(self.totals, planned[0].key)
        return {n: figure for n, figure in found.items() if n <= int(planned[-1].key.detail)}

    def _trial(self, weak: int, kind: str, look: int, amount: int) -> Trial:
        setup, is_scouting = self.setup, kind and look < LAST_LOOK
        label = self.entrants[weak].label
        key = TrialKey(HANDICAP, kind, setup["players"], label, amount, heat=look)
        games = sized(look, 0, setup["games"] * (_SCOUTING if is_scouting else 1))
        return Trial(key, setup["rules"], games, weak, 1 - weak)

    def match_for(self, trial: Trial) -> Match:
        weak, strong = (self.match.entrants[index] for index in (trial.skill, trial.below))
        given = {trial.key.variant: int(trial.key.detail)} if trial.key.variant else {}
        vars(helped := replace(weak, handicap=given))["program"] = weak.program
        return replace(self.match, entrants=(helped, strong))

    def jobs(self, trial: Trial) -> list[Job]:
        play = partial(trials.play, self.match_for(trial), self.setup["seed"])
        size = 20 if any(entrant.is_slow for entrant in self.entrants) else 1000
        return [Job(partial(play, g), len(g), 0) for g in trial.games.split(size)]

    def replay(self, doubted: Sequence[int]) -> Iterator[Replayed]:
        labels = [entrant.label for entrant in self.entrants]
        stored = [
            self._trial(labels.index(k.skill), k.variant, k.heat, int(k.detail))
            for k in self.totals
        ]
        return self.sample_of(stored)
