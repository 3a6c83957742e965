"""Jobs on a Dask cluster whose workers may share no disk with the client."""

import contextlib
import functools
import hashlib
import importlib.metadata
import logging
import os
import platform
import sys
import time
from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path
from typing import Any

import cloudpickle

from simkit._version import __version__
from simkit.errors import InputError, RunError, SimkitError
from simkit.runs import worker_output

CONNECT_SECONDS = 5
WORKERLESS_SECONDS = 60

log = logging.getLogger("simkit")


@functools.cache
def build() -> str:
    """What must be the same on both sides for results to be the same."""
    import simkit.games
    import simkit.strategies

    hasher = hashlib.sha256()
    bundled = [Path(package.__path__[0]) for package in (simkit.strategies, simkit.games)]
    files = Path(__file__).parents[1].rglob("*.py")
    own = sorted(file for file in files if not set(bundled) & set(file.parents))
    for file in (*own, *(file for folder in bundled for file in sorted(folder.rglob("*.py")))):
        hasher.update(file.read_text("utf-8").encode())
    python, numba = "{}.{}".format(*sys.version_info), importlib.metadata.version("numba")
    return f"simkit {__version__} ({hasher.hexdigest()[:8]}), Python {python}, numba {numba}"


def _refuse_mismatch(client: str, worker: str) -> None:
    if client != worker:
        raise InputError(
            f"Version mismatch: this client has {client}, but a worker has {worker}. "
            "Install the same on both."
        )


def _run(client: str, process: tuple[str, int], job: bytes) -> worker_output.Reply:
    """On a worker. The check comes first, as a worker may have joined after the run began."""
    try:
        _refuse_mismatch(client, build())
        if process != _this_process():
            worker_output.listen()
        reply: worker_output.Reply = cloudpickle.loads(job)()
    except SimkitError as error:
        return worker_output.Reply(error=error)
    return reply


def _this_process() -> tuple[str, int]:
    return platform.node(), os.getpid()


class Cluster:
    def __init__(self, scheduler: Any) -> None:
        try:
            import distributed
        except ImportError:
            raise InputError(
                '--scheduler needs Dask. In the simkit checkout, run: pip install ".[dask]"'
            ) from None
        self._distributed = distributed
        self._owned = not isinstance(scheduler, distributed.Client)
        self._client = self._connect(scheduler) if self._owned else scheduler
        self._executor = self._client.get_executor(pure=False)
        self._threads, self._counted, self._staffed = 1, -1.0, time.monotonic()
        try:
            builds = self._client.run(build, on_error="return")
            for found in builds.values():
                _refuse_mismatch(build(), found if isinstance(found, str) else "no working simkit")
        except BaseException:
            self.close()
            raise

    def _connect(self, address: object) -> Any:
        try:
            return self._distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError, TypeError, RuntimeError) as error:
            raise InputError(
                f"Cannot reach a Dask scheduler at {address} ({str(error).partition(chr(10))[0]}). "
                "Start one with `dask scheduler` and pass the address that it prints."
            ) from None

    def threads(self) -> int:
        if time.monotonic() - self._counted > 2:
            self._threads, self._counted = sum(self._client.nthreads().values()), time.monotonic()
        return max(1, self._threads)

    def submit(self, job: Callable[[], object]) -> Future[Any]:
        """It is done once the result has been downloaded, however long that takes."""
        return self._executor.submit(_run, build(), _this_process(), cloudpickle.dumps(job))

    def result(self, future: Future[Any]) -> Any:
        """Dask gives the jobs of a worker that dies to another."""
        self._staffed = time.monotonic()
        try:
            return future.result()
        except Exception as error:
            self.check()
            raise RunError(f"The cluster failed: {type(error).__name__}: {error}") from None

    def check(self) -> None:
        """Raise if waiting is hopeless."""
        if self._client.status != "running":
            raise RunError("The connection to the Dask scheduler was lost.")
        self.threads()
        if self._threads:
            self._staffed = time.monotonic()
            return
        log.warning("The cluster has no worker. Waiting for `dask worker ADDRESS`.")
        if time.monotonic() - self._staffed > WORKERLESS_SECONDS:
            raise RunError(f"The cluster has had no worker for {WORKERLESS_SECONDS} seconds.")

    def close(self) -> None:
        with contextlib.suppress(Exception):  # the scheduler may be gone
            self._executor.shutdown(wait=False)
        if self._owned:
            self._client.close(timeout=1)
