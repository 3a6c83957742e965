"""Other processes on this machine: workers for plain Python, and a helper for a first run."""

import contextlib
import os
import signal
import threading
import time
from collections.abc import Iterator
from concurrent import futures
from dataclasses import replace

import loky
import psutil

from simkit.core.match import Match
from simkit.jit import cache
from simkit.jit.fingerprints import CodeFingerprint
from simkit.runs import worker_output


def start(count: int) -> loky.ProcessPoolExecutor:
    return loky.ProcessPoolExecutor(count, initializer=_follow_parent, initargs=(os.getpid(),))


def _follow_parent(parent: int) -> None:
    """A worker process leaves Ctrl-C to its parent, and ends if that is killed."""

    def follow() -> None:
        while psutil.Process().ppid() == parent and psutil.pid_exists(parent):
            time.sleep(0.5)
        os._exit(1)

    worker_output.listen()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=follow, daemon=True).start()


@contextlib.contextmanager
def compiling_engine(match: Match) -> Iterator[None]:
    """The first time, another core compiles it into the cache while this one is busy."""
    key = CodeFingerprint(match.game.rules_digest, match.players).digest
    if cache.read(key):
        yield
        return
    cache.write(key, b"begun")
    helper, plain = start(1), replace(match.entrants[0], plain=True)
    try:
        job = helper.submit(replace(match, entrants=(plain,)).warm_up)
        yield
        futures.wait([job])
    finally:
        helper.shutdown(kill_workers=True)
