"""The cells of a card table, from a file or from Python's own tables."""

import csv
import dataclasses
import io
import json
import os
import sys
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from simkit.core import text
from simkit.errors import InputError, unknown

MAX_BYTES = 32 << 20
_SEPARATORS = ",;\t|"
_WORKBOOKS = ".xlsx", ".xlsm"
_TITLE_ROWS = 50  # above the header, at most
_NO_HEADER = 'has no column "name". Add one, with a row for each kind of card.'


class Grid(NamedTuple):
    """The header, and the rows below it that are not empty."""

    header: Sequence[Any]
    rows: dict[int, Sequence[Any]]
    """By their number in a spreadsheet, or from 1 in a list."""
    separator: str = ""
    data: bytes = b""
    """Both only for a text file."""


def is_empty(cell: object) -> bool:
    return cell is None or (isinstance(cell, str) and not cell.strip())


def read(source: object, folder: Path, sheet: str | None) -> Grid:
    """A relative path starts in `folder`. Errors begin with a verb, to follow the table's name."""
    if isinstance(source, (str, os.PathLike)):
        return _of_file(folder / Path(source).expanduser(), sheet)
    if "pandas" in sys.modules and isinstance(source, sys.modules["pandas"].DataFrame):
        frame = source.reset_index() if _is_name(source.index.name) else source
        return _listed(list(frame.columns), _cells(frame))
    rows = list(source) if isinstance(source, Iterable) else [source]
    records = [_record(row) for row in rows]
    header = list(dict.fromkeys(key for record in records for key in record))
    return _listed(header, [[record.get(key) for key in header] for record in records])


def _record(row: Any) -> Mapping[Any, Any]:
    if dataclasses.is_dataclass(row) and not isinstance(row, type):
        return {field.name: getattr(row, field.name) for field in dataclasses.fields(row)}
    if not isinstance(row, Mapping) and not hasattr(row, "_asdict"):
        raise InputError(
            f"has {text.brief(row)} in place of a card. Give a CSV or Excel file, a DataFrame, or "
            "a list of dicts or dataclasses."
        )
    return row if isinstance(row, Mapping) else row._asdict()


def _cells(frame: Any) -> list[list[Any]]:
    return frame.astype(object).where(frame.notna(), None).to_numpy().tolist()


def _is_name(cell: object) -> bool:
    return text.key_name(cell) == "name"


def _listed(header: Sequence[Any], rows: Iterable[Sequence[Any]], first: int = 1) -> Grid:
    if not any(map(_is_name, header)):
        raise InputError(_NO_HEADER)
    return Grid(header, {n: r for n, r in enumerate(rows, first) if not all(map(is_empty, r))})


def _below_title(rows: Sequence[Sequence[Any]]) -> Grid | None:
    for number, row in enumerate(rows[:_TITLE_ROWS], 1):
        if any(map(_is_name, row)):
            return _listed(row, rows[number:], number + 1)
    return None


def _of_file(path: Path, sheet: str | None) -> Grid:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"cannot be read from {path.parent} ({error.strerror}).") from None
    if len(data) > MAX_BYTES:
        raise InputError(f"is larger than {MAX_BYTES >> 20} MiB. Is it the right file?")
    if path.suffix.lower() in (".xls", ".ods", ".numbers"):
        raise InputError("is in a format that simkit cannot read. Save it as .xlsx or .csv.")
    return _of_workbook(data, sheet) if path.suffix.lower() in _WORKBOOKS else of_text(data)


def of_text(data: bytes) -> Grid:
    try:
        content = data.decode(json.detect_encoding(data))
    except UnicodeError:
        raise InputError('is not UTF-8 or UTF-16 text. Save it as "CSV UTF-8".') from None
    found, problem = [], _NO_HEADER
    for separator in _SEPARATORS:
        lines = io.StringIO(content, newline="")
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
        try:
            if grid := _below_title(list(reader)):
                found.append(grid._replace(separator=separator, data=data))
        except csv.Error as error:
            problem = f"cannot be read at line {reader.line_num}: {error}. Is a quote left open?"
    if not found:
        raise InputError(problem)
    return max(found, key=lambda grid: len(grid.header))


def _of_workbook(data: bytes, sheet: str | None) -> Grid:
    import pandas as pd

    options = {"header": None, "dtype": object, "keep_default_na": False, "engine": "openpyxl"}
    try:
        frames = pd.read_excel(io.BytesIO(data), sheet_name=None, **options)
    except Exception as error:
        raise InputError(f"is no Excel workbook ({error}). Save it as .xlsx or .csv.") from None
    if sheet is not None and sheet not in frames:
        raise InputError(f"lacks that sheet. {unknown('sheet', sheet, frames)}")
    grids = {name: _below_title(_cells(frames[name])) for name in frames if sheet in (None, name)}
    found = {name: grid for name, grid in grids.items() if grid}
    if len(found) > 1:
        names = ", ".join(map(repr, found))
        raise InputError(f"has cards on the sheets {names}. Pick one, as in sheet={[*found][0]!r}.")
    if not found:
        raise InputError(_NO_HEADER)
    return next(iter(found.values()))
