"""A card table as CSV, with some cells of one column changed and all else as it was written."""

import csv
import io
import json
import re
from collections.abc import Mapping, Sequence

from simkit.game.cards.columns import attribute
from simkit.game.cards.files import Grid, of_text
from simkit.game.cards.table import Cards

Cells = Mapping[tuple[int, int], int]
"""New values, by row number and place in the row."""


def as_csv(table: Cards) -> bytes:
    """Its file, if that is CSV. Otherwise its header and its cards' values."""
    if (grid := table._grid_).data:
        return grid.data
    csv.writer(output := io.StringIO()).writerows([grid.header, *grid.rows.values()])
    return output.getvalue().encode("utf-8" if output.getvalue().isascii() else "utf-8-sig")


def changed(data: bytes, names: Sequence[str], column: str, by_name: Mapping[str, int]) -> bytes:
    """`names` are those of its cards, in order."""
    grid = of_text(data)
    place = [attribute(heading) for heading in grid.header].index(column)
    rows = zip(grid.rows, names, strict=True)
    return _edited(grid, {(n, place): by_name[name] for n, name in rows if name in by_name})


def _edited(grid: Grid, cells: Cells) -> bytes:
    """It keeps the file's title, separator, quotes, line ends and encoding."""
    encoding, separator = json.detect_encoding(grid.data), re.escape(grid.separator)
    cell = re.compile(rf'( *)("(?:[^"]|"")*"|[^{separator}\r\n]*)({separator}|\r\n?|\n|\Z)')
    pieces, number, place = [], 1, 0
    for space, written, end in cell.findall(grid.data.decode(encoding)):
        pieces += [space, str(cells.get((number, place), written))]
        if end != grid.separator:  # a row may stop short of its last columns
            missing = ((i, value) for (n, i), value in cells.items() if n == number and i > place)
            pieces += [grid.separator * (i - place) + str(value) for i, value in missing]
        pieces.append(end)
        number, place = (number, place + 1) if end == grid.separator else (number + 1, 0)
    return "".join(pieces).encode(encoding)
