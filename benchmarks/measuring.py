"""What the benchmarks share. Machines are noisy, so rivals take turns and ratios are medians."""

import contextlib
import functools
import io
import os
import statistics
import subprocess
import sys
import tarfile
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

SIMKIT = [sys.executable, "-m", "simkit"]
ROOT = Path(__file__).parents[1]
SCRATCH = tempfile.TemporaryDirectory()
FIRST_RELEASE, LAST_RELEASE = "ced3bda", "6fa92a6"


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
            env=os.environ | {"PYTHONDONTWRITEBYTECODE": ""} | env,  # as in an installed copy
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


@functools.cache
def release(commit: str) -> Path:
    """A folder with its files from git, from which `simkit` can be imported."""
    folder = Path(SCRATCH.name, commit)
    archive = subprocess.check_output(["git", "archive", commit], cwd=ROOT)
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(folder, filter="data")
    for bundled in {"games", "strategies"} & {item.name for item in folder.iterdir()}:
        (folder / bundled).rename(folder / "simkit" / bundled)
    return folder


def first_release() -> Path:
    return release(FIRST_RELEASE)


@contextlib.contextmanager
def asked_in(tree: Path) -> Iterator[Callable[[str], float]]:
    """A process that works out expressions in the `speed.py` of this or another version."""
    loop = "import speed, sys\nfor line in sys.stdin: print(eval(line, vars(speed)), flush=True)"
    env = os.environ | {"PYTHONPATH": str(tree)}
    pipes: Any = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(
        [sys.executable, "-c", loop], cwd=tree / "benchmarks", env=env, **pipes
    ) as child:
        os.sched_setaffinity(child.pid, [min(os.sched_getaffinity(0))])  # cores differ in pace

        def ask(expression: str) -> float:
            assert child.stdin and child.stdout
            print(expression, file=child.stdin, flush=True)
            return float(child.stdout.readline())

        yield ask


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
