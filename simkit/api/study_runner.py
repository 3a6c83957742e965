"""Plays and stores the trials of a balance study."""

import functools
import gzip
import itertools
import json
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from simkit.analysis.balance import Tables
from simkit.api.running import R, Run
from simkit.core import entries
from simkit.core.entrant import Entrant
from simkit.core.match import Match
from simkit.core.metrics import NOISE
from simkit.core.study import Sums
from simkit.runner import trials
from simkit.runner.recheck import SAMPLE, Replayed
from simkit.runner.store import Store
from simkit.runner.study_plan import HANDICAP, Key, Plan, Trial


def read_totals(run: Store) -> dict[Key, Sums]:
    stored = (item for part in run.parts for item in json.loads(gzip.decompress(run.read(part))))
    return {Key(*key): {name: np.array(row) for name, row in sums.items()} for key, sums in stored}


class StudyRunner(Run[R]):
    kind, folder = "balance", "trials"

    @functools.cached_property
    def _ready(self) -> tuple[Entrant, ...]:
        """The skills, then whoever makes their careless moves."""
        careless = replace(entries.resolve_one(self.game, "random@1"), name="random")
        ready = *self.entrants, careless
        for game in self.games:
            ready = self.pool.prepare(game, ready)
        self.keep_modes(ready)
        return ready

    @functools.cached_property
    def _totals(self) -> dict[Key, Sums]:
        return read_totals(self.store)

    def play(self) -> None:
        """The second stage looks closer at what the first found."""
        plan = Plan(self.setup)
        first = list(plan.first_stage())
        self.setup["progress"]["complete"] = False
        self._play(first, 0)
        found = Tables(self.setup, {trial.key: self._totals[trial.key] for trial in first})
        extremes = [(row.iloc[0], int(row.players)) for _, row in found._podiums()]
        self._play([*plan.fresh(extremes), *plan.handicaps(found._finer_handicaps())], len(first))
        self.setup["progress"]["complete"] = True

    def replay(self, doubted: Sequence[int]) -> Iterator[Replayed]:
        """Only totals are stored, by group of games, so whole groups are played again."""
        stored = [t for t in Plan(self.setup).first_stage() if t.key in self._totals]
        for skill in doubted:
            own = [t for t in stored if t.skill == skill] or [t for t in stored if t.below == skill]
            # Groups come in turn from each trial, so that the sample spans the variants.
            played = 0
            for group, trial in itertools.product(range(trials.GROUPS), own):
                if played >= SAMPLE:
                    break
                match, games = self._match(trial), trial.games.one_by_one(group)
                jobs = (functools.partial(trials.play, match, self.setup["seed"], g) for g in games)
                again, totals = trials.total(self.pool.map(jobs)), self._totals[trial.key]
                names = again.keys() & totals.keys()
                played += len(games)
                yield (
                    len(games),
                    all(np.isclose(again[n][group], totals[n][group], 1e-9) for n in names),
                )

    def _match(self, trial: Trial) -> Match:
        skill, handicap = self._ready[trial.skill], self.game.study().handicap
        if trial.key.role == HANDICAP and handicap:
            skill = skill.with_values(handicap.apply(skill.strategy, int(trial.key.detail)))
        seated = skill, self._ready[trial.below], self._noisy[trial.skill]
        rules = (game := self.games[trial.game]).rules_type(**trial.rules)
        return self.pool.match(game, rules, trial.key.players, seated, self._ready[-1])

    @functools.cached_property
    def _noisy(self) -> list[Entrant]:
        return [replace(skill, noise=NOISE) for skill in self._ready]

    def _cost(self, trial: Trial) -> float:
        """Roughly the seconds that one game takes, for the time left."""
        match, games, seconds = self._match(trial), 1, 0.0
        trials.play(match, 0, trials.Games(range(1)))  # compiles the metrics
        while seconds < 0.01:
            games, began = 4 * games, time.perf_counter()
            trials.play(match, 0, trials.Games(range(games)))
            seconds = time.perf_counter() - began
        return seconds / games

    def _play(self, planned: Sequence[Trial], first_number: int) -> None:
        setup = self.setup
        missing = [(n, t) for n, t in enumerate(planned, first_number) if t.key not in self._totals]
        pieces = {
            n: list(t.games.split(20 if setup["slow"][t.skill] else 20_000)) for n, t in missing
        }
        jobs = [
            functools.partial(trials.play, match, setup["seed"], games)
            for number, trial in missing
            for match in [self._match(trial)]
            for games in pieces[number]
        ]
        costs = {
            skill: self._cost(trial) for skill, trial in {t.skill: t for _, t in missing}.items()
        }
        work = sum(len(trial.games) * costs[trial.skill] for _, trial in missing)
        self.bar.start(sum(len(trial.games) for _, trial in missing), work=work)
        results = self.pool.map(jobs)
        for number, trial in missing:
            found = []
            for games in pieces[number]:
                found.append(next(results))
                self.bar.advance(len(games), len(games) * costs[trial.skill])
            self._totals[trial.key] = trials.total(found)
            self.store.hold((number, trial), self._store)
            if number + 1 not in pieces:
                self.store.flush()

    def _store(self, numbered: Sequence[tuple[int, Trial]]) -> None:
        number, finished = numbered[0][0], [trial for _, trial in numbered]
        items = [
            (trial.key, {name: row.tolist() for name, row in self._totals[trial.key].items()})
            for trial in finished
        ]
        data, games = (
            gzip.compress(json.dumps(items).encode(), 1),
            sum(len(t.games) for t in finished),
        )
        self.store.add(f"{self.folder}/part-{number:06d}.json.gz", data, games=games)
