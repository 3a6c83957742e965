"""Runs whose parts are the totals of trials."""

import abc
import gzip
import json
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property, partial
from itertools import chain
from typing import NamedTuple

import numpy as np

from simkit.commands.balance import trials
from simkit.commands.balance.plan import Trial, TrialKey
from simkit.core.match import Match
from simkit.core.study import Sums
from simkit.runs.code_changes import SAMPLE, Replayed
from simkit.runs.run import R, Run
from simkit.runs.store import Store

_BUNDLE = 0.2  # seconds


class Job(NamedTuple):
    call: Callable[[], Sums]
    games: int
    work: float
    """Roughly the seconds that it takes; 0 if that is not known."""


def _bundled(jobs: Iterable[Job]) -> Iterator[list[Callable[[], Sums]]]:
    """Short ones go to a worker together, so that it has work while results are stored."""
    calls, work = list[Callable[[], Sums]](), 0.0
    for job in jobs:
        if calls and work + (job.work or _BUNDLE) > _BUNDLE:
            yield calls
            calls, work = [], 0.0
        calls.append(job.call)
        work += job.work or _BUNDLE
    if calls:
        yield calls


def _each(calls: Iterable[Callable[[], Sums]]) -> list[Sums]:
    return [call() for call in calls]


def read_totals(run: Store) -> dict[TrialKey, Sums]:
    stored = (item for part in run.parts for item in json.loads(gzip.decompress(run.read(part))))
    return {
        TrialKey(*key): {name: np.array(row) for name, row in sums.items()} for key, sums in stored
    }


def count_cuts(totals: Mapping[TrialKey, Sums]) -> int:
    rows = (item for sums in totals.values() for item in sums.items())
    return int(sum(row.sum() for name, row in rows if name.startswith("unfinished")))


class TrialRun(Run[R]):
    folder = "trials"

    @cached_property
    def totals(self) -> dict[TrialKey, Sums]:
        return read_totals(self.store)

    def games_cut(self) -> int:
        return count_cuts(self.totals)

    @abc.abstractmethod
    def match_for(self, trial: Trial) -> Match: ...

    @abc.abstractmethod
    def jobs(self, trial: Trial) -> list[Job]: ...

    def note_time(self, trial: Trial, seconds: float) -> None:
        """That went by from the end of the trial before."""

    def play_trials(self, planned: Sequence[Trial], first_number: int) -> None:
        """Those that are not stored yet. A part is named by the number of its first trial."""
        missing = {n: t for n, t in enumerate(planned, first_number) if t.key not in self.totals}
        jobs = {number: self.jobs(trial) for number, trial in missing.items()}
        bundles = _bundled(chain.from_iterable(jobs.values()))
        results = chain.from_iterable(self.pool.map(partial(_each, calls) for calls in bundles))
        for number, trial in missing.items():
            found, began = [], time.perf_counter()
            for job in jobs[number]:
                found.append(next(results))
                self.bar.advance(job.games, job.work)
            self.note_time(trial, time.perf_counter() - began)
            self.totals[trial.key] = trials.total(found)
            games = sum(job.games for job in jobs[number])
            self.store.hold((number, trial.key, games), self._store)
            if number + 1 not in missing:
                self.store.flush()

    def _store(self, held: Sequence[tuple[int, TrialKey, int]]) -> None:
        numbers, keys, games = zip(*held, strict=True)
        items = [(key, {n: row.tolist() for n, row in self.totals[key].items()}) for key in keys]
        data = gzip.compress(json.dumps(items).encode(), 1)
        self.store.add(f"{self.folder}/part-{numbers[0]:06d}.json.gz", data, games=sum(games))

    def sample_of(self, stored: Sequence[Trial]) -> Iterator[Replayed]:
        """Only totals are stored, so whole groups are played again, in turn from each trial."""
        played = 0
        for group, trial in ((g, t) for g in range(trials.GROUPS) for t in stored):
            if played >= SAMPLE:
                break
            match, games = self.match_for(trial), trial.games.one_by_one(group)
            jobs = (partial(trials.play, match, self.setup["seed"], g) for g in games)
            again, totals = trials.total(self.pool.map(jobs)), self.totals[trial.key]
            played, names = played + len(games), again.keys() & totals.keys()
            is_same = all(np.isclose(again[n][group], totals[n][group], 1e-9) for n in names)
            yield len(games), is_same
