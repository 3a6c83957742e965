"""The results of a run's jobs, by name. A resumed run asks for the same, and plays the rest."""

import gzip
import json
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from simkit.report.progress import Progress
from simkit.runs.pool import Pool
from simkit.runs.store import Store

FOLDER = "jobs"


class Job(NamedTuple):
    name: str
    games: int
    make: Callable[[], Callable[[], Any]]
    """Gives the worker's call, whose result is JSON. It may first have to train or compile."""


class Journal:
    def __init__(self, store: Store, pool: Pool, bar: Progress) -> None:
        self._store, self._pool, self.bar = store, pool, bar
        self.done: dict[str, Any] = {}
        for part in store.parts:
            self.done |= json.loads(gzip.decompress(store.read(part)))

    def results(self, jobs: Sequence[Job]) -> list[Any]:
        missing = [job for job in jobs if job.name not in self.done]
        calls = [job.make() for job in missing]
        for job, result in zip(missing, self._pool.map(calls), strict=True):
            self.done[job.name] = result
            self._store.hold(job, self._pack)
            self.bar.advance(job.games)
        return [self.done[job.name] for job in jobs]

    def _pack(self, jobs: list[Job]) -> None:
        data = json.dumps({job.name: self.done[job.name] for job in jobs}).encode()
        number = max((part["number"] for part in self._store.parts), default=-1) + 1
        file, games = f"{FOLDER}/part-{number:06d}.json.gz", sum(job.games for job in jobs)
        self._store.add(file, gzip.compress(data, 1), number=number, games=games)
