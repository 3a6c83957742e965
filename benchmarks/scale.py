"""Long runs: memory, time and disk against the number of games, and Dask against threads.

python benchmarks/scale.py      about four minutes and 600 MB of temporary disk
"""

import distributed
from measuring import SIMKIT, process, seconds, versus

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
    growth()
    cluster()
