"""What the benchmarks share. Machines are noisy, so rivals take turns and ratios are medians."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from typing import NamedTuple

SIMKIT = [sys.executable, "-m", "simkit"]


class Usage(NamedTuple):
    seconds: float
    peak_megabytes: float
    stored_bytes: int


def seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def process(command: Sequence[object], one_core: bool = False, **env: str) -> Usage:
    """Run a command in an empty folder. With `one_core`, all its threads share one CPU."""
    cores = sorted(os.sched_getaffinity(0))[: 1 if one_core else None]
    with tempfile.TemporaryDirectory() as folder:
        began = time.perf_counter()
        child = subprocess.Popen(
            list(map(str, command)),
            cwd=folder,
            env=os.environ | env,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            preexec_fn=lambda: os.sched_setaffinity(0, cores),
        )
        _, status, usage = os.wait4(child.pid, 0)
        elapsed = time.perf_counter() - began
        if status:
            raise RuntimeError(f"{command} failed")
        files = (f"{root}/{name}" for root, _, names in os.walk(folder) for name in names)
        return Usage(elapsed, usage.ru_maxrss / 1024, sum(map(os.path.getsize, files)))


def versus(
    name: str, ours: Callable[[], float], theirs: Callable[[], float], targets: str, turns: int = 5
) -> None:
    """Print the median ratio of two measurements, with its range and both medians."""
    pairs = [(ours(), theirs()) for _ in range(turns)]
    ratios = sorted(a / b for a, b in pairs)
    medians = " against ".join(
        f"{statistics.median(side):,.4g}" for side in zip(*pairs, strict=True)
    )
    spread = f"{statistics.median(ratios):6.2f}× ({ratios[0]:.2f} to {ratios[-1]:.2f})"
    print(f"{name:<52} {spread}  {medians}  [{targets}]", flush=True)
