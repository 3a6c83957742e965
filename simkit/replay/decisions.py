"""Every decision of a tournament's stored games."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial

import pandas as pd
import psutil

from simkit.errors import RunError
from simkit.lookup import catalogue
from simkit.replay import decision_columns
from simkit.replay.rerun import StoredTournament, replay_command
from simkit.runs.pool import Pool
from simkit.runs.run import Execution

_FIRST_GAMES, _PIECE_BYTES = 8, 1 << 25


def _bytes(frame: pd.DataFrame) -> int:
    arrays = (frame[name].iloc[0].nbytes for name in ("observation", "mask") if name in frame)
    return len(frame) and len(frame) * (8 * frame.shape[1] + sum(arrays))


def frames(
    rerun: StoredTournament, wanted: int, observations: bool, execution: Execution
) -> Iterator[pd.DataFrame]:
    setup, pool, size = rerun.run.manifest, Pool(**execution), _FIRST_GAMES
    catalogue.turn_based(catalogue.of_record(setup), "there is no table of its decisions")

    def jobs(left: int) -> Iterator[Callable[[], pd.DataFrame]]:
        for games in rerun.games():
            while left and len(games.numbers):
                some = games.only(slice(min(size, left)))
                games, left = games.only(slice(len(some.numbers), None)), left - len(some.numbers)
                yield partial(decision_columns.table, match, setup["seed"], some, observations)
            if not left:
                return

    everyone = range(len(setup["entrants"]))
    with rerun.match(pool, everyone, replay_command(rerun.run, 0)) as match:
        first = next(jobs(wanted))()  # which compiles, on this thread
        size = max(1, _PIECE_BYTES * min(size, wanted) // max(_bytes(first), 1))
        size = min(size, max(_FIRST_GAMES, -(-wanted // pool.workers)))
        yield from pool.map(jobs(wanted))


def joined(pieces: Iterable[pd.DataFrame], games: int) -> pd.DataFrame:
    found: list[pd.DataFrame] = []
    for frame in pieces:
        needed = 0 if found else 2 * _bytes(frame) * games / max(frame.game_id.nunique(), 1)
        if needed > (free := psutil.virtual_memory().available):
            raise RunError(
                f"The decisions of {games:,} games take about {needed / 1e9:.0f} GB and "
                f"{free / 1e9:.1f} GB is free. Ask for fewer `games`, or go through them in "
                "pieces:\n  for frame in result.iter_decisions(): ..."
            )
        found.append(frame)
    return pd.concat(found, ignore_index=True)
