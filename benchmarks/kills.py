"""Kills runs of every kind at random moments, and checks that each resumes to the unbroken result.

python benchmarks/kills.py [KILLS]
"""

import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd
from measuring import SIMKIT

import simkit

RUNS = {
    "tournament": "-s greedy -s duck -s random --games 1.5M",
    "compare": "greedy voider:zeal=0 --margin 0 --games 600k",
    "tune": "voider --games 500k --generations 12",
    "balance": "--vary start=1,3,5,7 -s random -s greedy --games 40k",
}


def answer(path: Path) -> list[pd.DataFrame]:
    """All that a run found."""
    result = simkit.load(path)
    tables = [getattr(result, name, None) for name in ("games", "metrics", "history")]
    said = pd.DataFrame([repr(result), getattr(result, "entry", "")])
    return [said, *(table for table in tables if isinstance(table, pd.DataFrame))]


def start(kind: str, path: Path) -> tuple["subprocess.Popen[bytes]", float]:
    """Start or resume a run. Waits for its lock, as a kill before that tests nothing."""
    is_begun = (path / "manifest.json").exists()
    words = ["--resume"] if is_begun else [*RUNS[kind].split(), "--seed", "1"]
    (path / ".lock").unlink(missing_ok=True)
    child = subprocess.Popen([*SIMKIT, kind, *words, "--out", path], stdout=subprocess.DEVNULL)
    while not (path / ".lock").exists() and child.poll() is None:
        time.sleep(0.002)
    return child, time.monotonic()


def trial(kind: str, kills: int, folder: Path, rng: random.Random) -> bool:
    for name in ("compiling", "whole"):
        child, began = start(kind, folder / name)
        child.wait()
    seconds, whole = time.monotonic() - began, answer(folder / "whole")
    done = runs = wrong = 0
    while done < kills:
        path, status = folder / str(runs), None
        while status != 0:
            child, _ = start(kind, path)
            try:
                status = child.wait(rng.uniform(0, 0.7 * seconds) if done < kills else None)
            except subprocess.TimeoutExpired:
                child.kill()
                done += child.wait() != 0
            if status:
                sys.exit(f"A {kind} run failed to resume.")
        runs += 1
        wrong += not all(a.equals(b) for a, b in zip(answer(path), whole, strict=True))
    print(f"{kind:<10} {done} kills in {runs} runs; {wrong} differ from the unbroken", flush=True)
    return wrong == 0


if __name__ == "__main__":
    each, rng, passed = int((sys.argv[1:] or ["200"])[0]) // len(RUNS), random.Random(0), []
    for kind in RUNS:
        with tempfile.TemporaryDirectory() as folder:
            passed.append(trial(kind, each, Path(folder), rng))
    sys.exit(not all(passed))
