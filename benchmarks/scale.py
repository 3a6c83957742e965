"""Long runs: memory, time and disk against the number of games, and Dask against threads.

python benchmarks/scale.py [growth] [flatness] [decisions] [cluster]

It takes about eight minutes and 600 MB of temporary disk.
"""

import statistics
import sys

import distributed
from measuring import ROOT, SIMKIT, process, seconds, versus

import simkit


def growth() -> None:
    command = [*SIMKIT, "tournament", *["-s", "random"] * 4, "--games"]
    process([*command, 4])
    start, short, long = (process([*command, games]) for games in (4, "10M", "100M"))
    memory = long.peak_megabytes / short.peak_megabytes
    print(
        f"peak memory: {short.peak_megabytes:.0f} MB at 10M games, "
        f"{long.peak_megabytes:.0f} MB at 100M: {memory:.2f}× [1.25, 1 GB]"
    )
    ratio = (long.seconds - start.seconds) / (short.seconds - start.seconds)
    print(
        f"time: {short.seconds:.1f} s and {long.seconds:.1f} s; {ratio:.1f}× without start-up [10]"
    )
    print(f"stored: {long.stored_bytes / 1e8:.1f} bytes a game")


def flatness() -> None:
    """Users' games, `impact`, a training and `decisions`, at a usual size and at ten times that."""
    hearts = f"{ROOT}/benchmarks/listed_games.py::Hearts"
    listing = "import simkit, sys\nrun = simkit.run_tournament(['random'], games=sys.argv[1])\n"
    listing += "for frame in run.iter_decisions(): pass"
    tideport = "--game", "tideport", "-s", "trader"
    sizes: dict[str, tuple[list[object], int]] = {
        "Hearts": ([*SIMKIT, "tournament", "--game", hearts, "-s", "random", "--games"], 120_000),
        "tideport": ([*SIMKIT, "tournament", *tideport, "-s", "money", "--games"], 120_000),
        "impact": ([*SIMKIT, "impact", *tideport, "--games"], 20_000),
        "training": ([*SIMKIT, "train", "--games"], 20_000),
        "iter_decisions": ([sys.executable, "-c", listing], 20_000),
    }
    for name, (command, games) in sizes.items():
        _, usual, large = (process([*command, n]).peak_megabytes for n in (400, games, 10 * games))
        print(f"{name}: {usual:.0f} MB at {games:,} games, {large:.0f} MB at ten times that [1.25]")


def decisions() -> None:
    run = simkit.run_tournament(["random"], games=20_000, seed=1, progress=False)
    rows = len(run.decisions())
    ways = {"one frame": run.decisions, "pieces": lambda: sum(map(len, run.iter_decisions()))}
    for name, way in ways.items():
        taken = statistics.median(seconds(way) for _ in range(5))
        print(f"decisions in {name}: {rows / taken:,.0f} rows a second [1,000,000]")


def cluster() -> None:
    def rate(games: int = 600, scheduler: object = None) -> float:
        field = ["search", "planner", "greedy", "duck"]
        return games / seconds(
            lambda: simkit.run_tournament(
                field, games=games, seed=1, workers=2, scheduler=scheduler, progress=False
            )
        )

    with distributed.Client(n_workers=2, threads_per_worker=1, dashboard_address=None) as client:
        rate(16)
        rate(16, client)
        versus(
            "search games/s, two Dask workers against two threads",
            lambda: rate(scheduler=client),
            rate,
            "0.8",
            3,
        )


if __name__ == "__main__":
    parts = {part.__name__: part for part in (growth, flatness, decisions, cluster)}
    for chosen in sys.argv[1:] or parts:
        parts[chosen]()
