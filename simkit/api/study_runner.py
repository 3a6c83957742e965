"""Plays and stores the trials of a balance study."""

import functools
import gzip
import json
import time
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from simkit.analysis.balance import Tables
from simkit.core import entries
from simkit.core.entrant import Entrant
from simkit.core.match import Match
from simkit.core.metrics import NOISE
from simkit.core.study import Sums
from simkit.reporting.progress import Progress
from simkit.runner import records, trials
from simkit.runner.pool import Pool
from simkit.runner.store import Store
from simkit.runner.study_plan import HANDICAP, Key, Plan, Trial

FOLDER = "trials"


def read_totals(run: Store) -> dict[Key, Sums]:
    stored = (item for part in run.parts for item in json.loads(gzip.decompress(run.read(part))))
    return {Key(*key): {name: np.array(row) for name, row in sums.items()} for key, sums in stored}


class StudyRunner:
    """Plays the trials that a run lacks, and stores them about once a second."""

    def __init__(self, run: Store, pool: Pool, bar: Progress, entrants: Sequence[Entrant]) -> None:
        self._run, self._pool, self._bar = run, pool, bar
        self._game, _ = records.game_and_rules(run.manifest)
        *self._skills, self._careless = pool.prepare(
            self._game, [*entrants, entries.resolve_one(self._game, "random")]
        )
        self._totals = read_totals(run)

    def finish(self) -> None:
        """The second stage looks closer at what the first found."""
        setup, plan = self._run.manifest, Plan(self._run.manifest)
        first = list(plan.first_stage())
        self._play(first, 0)
        found = Tables(setup, {trial.key: self._totals[trial.key] for trial in first})
        extremes = [(row.iloc[0], int(row.players)) for _, row in found._podiums()]
        self._play([*plan.fresh(extremes), *plan.handicaps(found._finer_handicaps())], len(first))
        setup["progress"]["complete"] = True
        self._run.commit()

    def _match(self, trial: Trial) -> Match:
        skill, handicap = self._skills[trial.skill], self._game.study().handicap
        if trial.key.role == HANDICAP and handicap:
            skill = skill.with_values(handicap.apply(skill.strategy, int(trial.key.detail)))
        seated = skill, self._skills[trial.below], self._noisy[trial.skill]
        rules = self._game.rules_type(**trial.rules)
        return self._pool.match(self._game, rules, trial.key.players, seated, self._careless)

    @functools.cached_property
    def _noisy(self) -> list[Entrant]:
        return [replace(skill, noise=NOISE) for skill in self._skills]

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
        setup = self._run.manifest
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
        self._bar.start(sum(len(trial.games) for _, trial in missing), work=work)
        results, stored = self._pool.map(jobs), time.monotonic()
        pending: list[tuple[int, Trial]] = []
        try:
            for number, trial in missing:
                found = []
                for games in pieces[number]:
                    found.append(next(results))
                    self._bar.advance(len(games), len(games) * costs[trial.skill])
                self._totals[trial.key] = trials.total(found)
                pending.append((number, trial))
                if time.monotonic() - stored > 1 or number + 1 not in pieces:
                    finished, pending, stored = pending, [], time.monotonic()
                    self._store(finished)
        except KeyboardInterrupt:
            if pending:
                self._store(pending)
            raise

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
        self._run.add(f"{FOLDER}/part-{number:06d}.json.gz", data, games=games)
