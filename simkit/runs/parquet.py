"""A tournament's games as Parquet: a row for each seat of each game."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from simkit.core.adapter import UNFINISHED
from simkit.core.match import Match
from simkit.core.results import Results
from simkit.core.sides import Sides
from simkit.core.wins import WIN
from simkit.jit.kernel import CompiledIn, Kernel
from simkit.jit.style import CompileStyle
from simkit.runs.schedule import Schedule

FOLDER = "games"
LARGEST = 1 << 17
"""The most games in one part, which bounds a worker's memory."""


def _fill(
    first_game: int,
    block: int,
    standing: np.ndarray,
    sides: np.ndarray,
    numbers: np.ndarray,
    seats: np.ndarray,
    ranks: np.ndarray,
    players: int,
) -> int:
    """`standing` is by side. Tied sides share the best rank."""
    for game in range(len(standing)):
        number = first_game + game
        for seat in range(players):
            rank, own = 1, standing[game, sides[seat]]
            for other in range(standing.shape[1]):
                rank += standing[game, other] > own
            numbers[0, game, seat], numbers[1, game, seat] = number, number // block
            seats[game, seat], ranks[game, seat] = seat, rank
    return 0


_FILL = Kernel(_fill, "the results writer", CompileStyle.UNCHECKED)


def encode(match: Match, schedule: Schedule, first: int, results: Results) -> bytes:
    """Of the blocks from `first` on."""
    labels, figures = [entrant.label for entrant in match.entrants], match.game.figures
    tables, sides = schedule.tables(first, len(results) // schedule.block), results.sides
    numbers = np.empty((2, *tables.shape), np.int64)
    seat, rank = np.empty((2, *tables.shape), np.int8)
    given = results.standing, np.array(sides.of_seat), numbers, seat, rank
    _FILL(first * schedule.block, schedule.block, *given, CompiledIn(match.players))
    rank[results.is_cut] = sides.count
    who = pa.DictionaryArray.from_arrays(tables.astype(np.int8).ravel(), labels, safe=False)
    columns = {
        "game_id": numbers[0].ravel(),
        "block": numbers[1].ravel(),
        "seat": seat.ravel(),
        "strategy": who,
        "score": results.scores.ravel(),
        "rank": rank.ravel(),
        "win": results.seats_wins.ravel(),
    }
    for name, plane in zip(figures, results.planes[1:], strict=True):
        columns[name] = plane.ravel() != 0 if name == UNFINISHED else plane.ravel()
    if results.roles is not None:
        columns["role"] = pa.array(results.roles.ravel(), pa.string()).dictionary_encode()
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


def decode(data: bytes, figures: Sequence[str], sides: Sides, cuts_stand: bool) -> Results:
    """With `cuts_stand`, a game that was cut counts as it stood, as it did before version 0.3."""
    file, players = pq.ParquetFile(pa.BufferReader(data)), len(sides.of_seat)
    more = (["win"] if sides.has_outcome else []) + (
        ["role"] if "role" in file.schema_arrow.names else []
    )
    table = file.read(["score", *figures, *more], use_threads=False)
    columns = {name: table[name].to_numpy().reshape(-1, players) for name in table.column_names}
    planes = np.array([columns[name] for name in ("score", *figures)], np.int32)
    is_cut = np.zeros(planes.shape[1], bool)
    if UNFINISHED in figures and not cuts_stand:
        is_cut = columns[UNFINISHED][:, 0].copy()
    outcomes = np.rint(columns["win"] * WIN).astype(np.int32) if sides.has_outcome else None
    return Results(planes, sides, is_cut, outcomes, columns.get("role"))


def file_name(first_block: int) -> str:
    return f"{FOLDER}/part-{first_block:012d}.parquet"


def small() -> int:
    """Fewer games than this share a file with their neighbours."""
    return LARGEST // 16


def play(
    match: Match, schedule: Schedule, seed: int, first: int, count: int
) -> tuple[bytes | None, Results]:
    """A worker's job: play `count` blocks, and encode them if they fill a file."""
    results = match.play(
        seed, first * schedule.block, schedule.tables(first, count), schedule.block
    )
    is_small = 0 < len(results) < small()
    return None if is_small else encode(match, schedule, first, results), results
