"""Where games are played: threads, local processes, or a Dask cluster."""

import collections
import concurrent.futures as futures
import contextlib
import pickle
import threading
import time
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, Self, TypeVar

import loky

from simkit.core import compile_modes, text
from simkit.core.adapter import GameAdapter
from simkit.core.entrant import Entrant
from simkit.core.match import DEFAULT_MOVE_TIMEOUT, Match
from simkit.core.options import GameRules
from simkit.core.spot_checks import SpotChecks
from simkit.core.watchdog import cancelled
from simkit.errors import InputError, RunError, unknown
from simkit.jit.ownership import is_internal
from simkit.runs import processes, worker_output

T = TypeVar("T")

MAX_WORKERS = 1024
_MANY_ENTRANTS = 5  # that take longer to compile than another process needs for an engine
_PROCESSES_AFTER = 1.5  # seconds; a shorter plain-Python run is done before they would have started


def _timed(job: Callable[[], T]) -> tuple[float, T]:
    began = time.perf_counter()
    result = job()
    return time.perf_counter() - began, result


class Pool:
    """Runs jobs and gives their results back in order, with a bounded number in flight."""

    def __init__(
        self,
        workers: int | None = None,
        scheduler: object = None,
        compiled: bool = True,
        move_timeout: float = DEFAULT_MOVE_TIMEOUT,
        **misspelt: object,
    ) -> None:
        for name in misspelt:
            raise unknown("keyword", name, ("workers", "scheduler", "compiled", "move_timeout"))
        cores = min(loky.cpu_count(), MAX_WORKERS)  # loky knows a container's quota
        self.workers = text.integer(
            "workers", cores if workers is None else workers, 1, MAX_WORKERS
        )
        self._move_timeout = text.number("move_timeout", move_timeout, 0.1)
        if scheduler is not None and not compiled:
            raise InputError("--no-compile plays in this process, so it cannot use --scheduler.")
        self._scheduler, self.compiles = scheduler, compiled
        self._cancel = threading.Event()
        self._threads = futures.ThreadPoolExecutor(
            self.workers, "simkit", cancelled.set, (self._cancel,)
        )
        self._cluster: Any = None
        self._elsewhere: Any = None
        """The cluster or local processes; False to stay on threads; None until that is decided."""
        self._state_digests: dict[Entrant | GameAdapter, str] = {}
        """Of what plays in plain Python, before it did."""
        self._plain: list[Entrant] = []
        self._watched: list[Entrant] = []
        """Those in plain Python that may yet turn out to keep state between games."""
        self._warned: set[str] = set()
        self._settings: dict[GameAdapter, Match] = {}
        """By game, a match in the mode that its own code needs."""
        self.spot_checks = SpotChecks()
        self.has_faulty_rules = False
        """Whether a game was miscompiled, here or when its run began."""
        self.has_faults = False
        """The same of any code that was prepared."""
        self.is_by_score = False
        self._has_frozen_globals = False
        """Whether numba compiled a user's function earlier, which another process would do anew."""
        self._began: float | None = None
        self._has_played = False
        self.meanwhile: Callable[[], None] = lambda: None
        """Called now and then while a job is awaited."""

    def __enter__(self) -> Self:
        if self._scheduler is not None:
            from simkit.runs.cluster import Cluster

            self._cluster = Cluster(self._scheduler)
        return self

    def stop(self) -> None:
        """End the jobs on this process's threads."""
        self._cancel.set()
        self._threads.shutdown(cancel_futures=True)

    def __exit__(self, *error: object) -> None:
        self.stop()
        if self._cluster:
            self._cluster.close()
        elif self._elsewhere:
            self._elsewhere.shutdown(kill_workers=True)
        for entrant in {type(e.strategy): e for e in self._watched if not any(error)}.values():
            compile_modes.warn_if_changed(entrant)

    def prepare(
        self,
        game: GameAdapter,
        entrants: Sequence[Entrant],
        rules: GameRules | None = None,
        players: int | None = None,
    ) -> tuple[Entrant, ...]:
        """Compile and audit the game and the entrants; any that fails will play in plain Python."""
        entrants = [entrant.fitted(game) for entrant in entrants]
        fingerprints = filter(
            None, (game.fingerprint, *(entrant.fingerprint for entrant in entrants))
        )
        self._has_frozen_globals |= any(f.signatures for each in fingerprints for f in each.jitted)
        for entrant in entrants:
            if entrant.unrepeatable:
                warnings.warn(
                    f"{entrant.label} uses {entrant.unrepeatable}. If that sways its moves, a seed "
                    "will not repeat its games. Take all chance from `rng`.",
                    stacklevel=3,
                )
        if not self.compiles:
            self._watched += entrants
            return tuple(replace(entrant, plain=True) for entrant in entrants)
        self._state_digests.setdefault(game, game.state_digest())
        given = rules or game.rules_type(), game.players(players), self._move_timeout
        self._settings[game] = setting = compile_modes.random_match(game, *given)
        if self.has_faulty_rules or setting.faulty_rules:
            self.has_faulty_rules = True
            self._settings[game] = replace(setting, plain_rules=True, faulty_rules=True)
        elif not setting.plain_rules:
            self.spot_checks.register(game.rules_name, game.rules_digest, not game.is_bundled)
        is_shared = game.is_bundled and len(entrants) >= _MANY_ENTRANTS and self.workers > 1
        with processes.compiling_engine(setting) if is_shared else contextlib.nullcontext():
            return tuple(self._in_its_mode(game, entrant) for entrant in entrants)

    def _in_its_mode(self, game: GameAdapter, entrant: Entrant) -> Entrant:
        verdict = compile_modes.decide(replace(self._settings[game], entrants=(entrant,)))
        self.has_faults |= verdict.is_miscompiled or self.has_faulty_rules
        if verdict.plain:
            is_new = not any(type(entrant.strategy) is type(e.strategy) for e in self._plain)
            if is_new:
                verdict.warn()
                self._watched += [] if verdict.is_shared else [entrant]
            self._plain.append(entrant := replace(entrant, plain=True))
            if is_new and not entrant.is_batched:
                self._state_digests[entrant] = entrant.state_digest()
        else:
            is_users = not (entrant.bundled or is_internal(type(entrant.strategy).__module__))
            digest = entrant.program.code(game.view_type).digest
            self.spot_checks.register(entrant.name, digest, is_users)
        return entrant

    def match(
        self,
        game: GameAdapter,
        rules: GameRules,
        players: int,
        entrants: Sequence[Entrant],
        careless: Entrant | None = None,
    ) -> Match:
        """A match of prepared entrants. For a debugger's sake, `compiled=False` is not timed."""
        timeout = self._move_timeout if self.compiles else None
        plain = self._settings[game].plain_rules if self.compiles else game.fingerprint is not None
        seated = tuple(entrant.fitted(game) for entrant in entrants)
        if self.is_by_score:
            seated = tuple(entrant.playing_for_score() for entrant in seated)
        for entrant in seated:
            if (
                caveat := entrant.caveat(game, rules, players)
            ) and entrant.name not in self._warned:
                self._warned.add(entrant.name)
                warnings.warn(caveat, stacklevel=3)
        checks = self.spot_checks if self.compiles else None
        match = Match(game, rules, players, seated, timeout, careless, plain, spot_checks=checks)
        match = replace(match, is_by_score=self.is_by_score)
        match.warm_up()
        game.require_fit(match)
        return match

    def map(self, jobs: Iterable[Callable[[], T]]) -> Iterator[T]:
        if not self.compiles:
            yield from (job() for job in jobs)
            return
        self._began = self._began or time.monotonic()
        flying: collections.deque[futures.Future[T]] = collections.deque()
        for job in jobs:
            flying.append(self._submit(job))
            while flying and (len(flying) >= self._room() or flying[0].done()):
                yield self._wait(flying.popleft())
        while flying:
            yield self._wait(flying.popleft())

    def spans(
        self, job: Callable[[int, int], T], first: int, stop: int, largest: int
    ) -> Iterator[tuple[int, int, T]]:
        """Cover `range(first, stop)` with calls of `job(start, count)`.

        Calls grow to about a quarter of a second (a second on a cluster), or to a hundredth of the
        time so far, up to half a minute. That is as much as an interruption loses.
        """
        began, size = time.monotonic(), 1
        issued: collections.deque[tuple[int, int]] = collections.deque()

        def jobs(start: int) -> Iterator[Callable[[], tuple[float, T]]]:
            while start < stop:
                share = -(-(stop - start) // self._room())  # shorter calls at the end even it out
                count = min(size, max(share, size // 8), stop - start)
                issued.append((start, count))
                yield partial(_timed, partial(job, start, count))
                start += count

        for seconds, result in self.map(jobs(first)):
            start, count = issued.popleft()
            aim = min(max(1.0 if self._cluster else 0.25, (time.monotonic() - began) / 100), 30)
            size = max(1, min(int(count * aim / max(seconds, 1e-6)), largest))
            yield start, count, result

    @property
    def _in_python(self) -> bool:
        return bool(self._plain) or any(match.plain_rules for match in self._settings.values())

    def _room(self) -> int:
        """Plain Python holds the GIL, so until it goes elsewhere it gets one job at a time."""
        if self._in_python and not self._elsewhere:
            return 1
        return 4 * int(self._cluster.threads()) if self._cluster else 2 * self.workers

    def _submit(self, job: Callable[[], object]) -> futures.Future[Any]:
        if self._elsewhere is None:
            self._elsewhere = self._destination()
        self._has_played = True
        if self._elsewhere:
            return self._elsewhere.submit(worker_output.relayed(job))
        return self._threads.submit(job)

    def _destination(self) -> Any:
        """Plain Python first plays here, which shows whether its games depend on each other."""
        has_model = any(entrant.is_batched for entrant in self._plain)
        if self._in_python and not (self._has_played or has_model):
            return None
        if self._cluster:
            if keeper := self._state_keeper():
                warnings.warn(
                    f"{keeper} changes a global or class variable as it plays, which workers "
                    "cannot share, so all games are played here. To use the cluster, keep that in "
                    "simkit.memory(...) or a field.",
                    stacklevel=2,
                )
                return False
            return self._cluster
        is_long = time.monotonic() - (self._began or 0) > _PROCESSES_AFTER
        if not (self._in_python and is_long and self.workers > 1):
            return None
        # A model may hold a GPU, or have threads of its own.
        if has_model or self._has_frozen_globals or self._state_keeper():
            return False
        return _start_processes(self.workers, [*self._plain, *self._settings])

    def _state_keeper(self) -> str:
        """The name of a game or strategy whose globals have changed in play, if any."""
        changed = (
            code for code, before in self._state_digests.items() if code.state_digest() != before
        )
        return next(
            (code.label if isinstance(code, Entrant) else code.title for code in changed), ""
        )

    def _wait(self, future: futures.Future[Any]) -> Any:
        while not futures.wait([future], 0.1).done:  # short waits let Ctrl-C in on every system
            self.meanwhile()
            if self._cluster and self._elsewhere:
                self._cluster.check()
        try:
            is_remote = self._cluster and self._elsewhere
            result = self._cluster.result(future) if is_remote else future.result()
        except futures.BrokenExecutor:
            raise RunError("A worker process died. Use --workers 1 to see why.") from None
        return result.deliver() if isinstance(result, worker_output.Reply) else result


def _start_processes(workers: int, code: Sequence[Entrant | GameAdapter]) -> Any:
    """Local processes, or False if a strategy or game cannot be sent to them."""
    try:
        pickle.dumps(code)
    except InputError:
        return False
    return processes.start(workers)
