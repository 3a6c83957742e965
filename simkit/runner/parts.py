"""A tournament's games as Parquet: a row for each seat of each game."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from simkit.core.game import UNFINISHED
from simkit.core.match import Match
from simkit.core.wins import WIN, share, winners
from simkit.jit.kernel import Constant, Kernel
from simkit.jit.style import Style
from simkit.runner.schedule import Schedule

FOLDER = "games"
LARGEST = 1 << 17
"""The most games in one part, which bounds a worker's memory."""

Results = NDArray[np.int32]


def _fill(
    first_game: int,
    scores: Any,
    game_ids: Any,
    blocks: Any,
    seats: Any,
    ranks: Any,
    wins: Any,
    players: int,
) -> int:
    """Tied seats share the best rank and split the win."""
    for game in range(len(scores)):
        top = winners(scores[game], players)
        for seat in range(players):
            rank = 1
            for other in range(players):
                rank += scores[game, other] > scores[game, seat]
            game_ids[game, seat], blocks[game, seat] = (
                first_game + game,
                (first_game + game) // players,
            )
            seats[game, seat], ranks[game, seat] = seat, rank
            wins[game, seat] = share(top, seat) / WIN
    return 0


_FILL = Kernel(_fill, "the results writer", Style.UNCHECKED)


def encode(match: Match, first_game: int, tables: Any, results: Results) -> bytes:
    labels, figures = [entrant.label for entrant in match.entrants], match.game.figures
    kinds = np.int64, np.int64, np.int8, np.int8, np.float64
    game_id, block, seat, rank, win = (np.empty(tables.shape, kind) for kind in kinds)
    _FILL(first_game, results[0], game_id, block, seat, rank, win, Constant(tables.shape[1]))
    who = pa.DictionaryArray.from_arrays(tables.astype(np.int8).ravel(), labels, safe=False)
    columns = {
        "game_id": game_id.ravel(),
        "block": block.ravel(),
        "seat": seat.ravel(),
        "strategy": who,
        "score": results[0].ravel(),
        "rank": rank.ravel(),
        "win": win.ravel(),
    }
    for name, plane in zip(figures, results[1:], strict=True):
        columns[name] = plane.ravel() != 0 if name == UNFINISHED else plane.ravel()
    counters = ("game_id", "block")
    table, sink = pa.table(columns), pa.BufferOutputStream()
    pq.write_table(
        table.cast(pa.schema([field.with_nullable(False) for field in table.schema])),
        sink,
        compression="zstd",
        use_dictionary=[name for name in columns if name not in (*counters, "seat")],
        column_encoding=dict.fromkeys(counters, "DELTA_BINARY_PACKED"),
        write_statistics=["game_id"],
    )
    return bytes(sink.getvalue())


def decode(data: bytes, figures: Sequence[str], players: int) -> Results:
    """The score and figures, as the engine gave them."""
    table = pq.ParquetFile(pa.BufferReader(data)).read(["score", *figures], use_threads=False)
    planes = [column.to_numpy() for column in table.columns]
    return np.array(planes, np.int32).reshape(len(planes), -1, players)


def file_name(first_block: int) -> str:
    return f"{FOLDER}/part-{first_block:012d}.parquet"


def small() -> int:
    """Fewer games than this share a file with their neighbours."""
    return LARGEST // 16


def play(
    match: Match, schedule: Schedule, seed: int, first: int, count: int
) -> tuple[bytes | None, Results]:
    """A worker's job: play `count` blocks, and encode them if they fill a file."""
    tables, first_game = schedule.tables(first, count), first * match.players
    results = match.play(seed, first_game, tables, per_deal=match.players).results
    return None if 0 < len(tables) < small() else encode(
        match, first_game, tables, results
    ), results
