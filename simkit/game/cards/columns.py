"""Turns the cells of a card table into columns of numbers, truth values or text."""

import enum
import keyword
import math
import numbers
import re
import unicodedata
from collections.abc import Collection, Iterable
from typing import Any

import numpy as np

from simkit.core import text
from simkit.core.options import option_key
from simkit.errors import InputError, unknown
from simkit.game.cards.files import Grid, is_empty

MAX_KINDS, MAX_CARDS, MAX_COLUMNS, MAX_LETTERS = 4096, 32_768, 100, 200

Columns = dict[str, list[Any]]
"""By attribute, a value for each kind. All in a column have one type. `name` comes first."""

_Cells = dict[int, Any]
_TRUTH = {"true": True, "yes": True, "false": False, "no": False}
_SUMS = "total", "totals", "grand total", "sum"
_NUMBER = re.compile(r"[+-]?(\d+([.,]\d*)?|[.,]\d+)(e[+-]?\d{1,3})?", re.IGNORECASE)
_MAY_BE_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")


def of(grid: Grid, as_text: Collection[str], as_floats: Collection[str]) -> Columns:
    """Errors begin with a verb, to follow the table's name."""
    if not 0 < len(grid.rows) <= MAX_KINDS:
        raise InputError(f"has {len(grid.rows):,} kinds of card, and needs 1 to {MAX_KINDS:,}.")
    places = _places(grid)
    wanted, floats = ({attribute(name) for name in names} for names in (as_text, as_floats))
    for name in (wanted | floats) - places.keys():
        naming = "text" if name in wanted else "floats"
        raise InputError(f"lacks a column that `{naming}` names. {unknown('column', name, places)}")
    found: Columns = {}
    for name, place in sorted(places.items(), key=lambda item: item[0] != "name"):
        cells = {n: row[place] if place < len(row) else None for n, row in grid.rows.items()}
        if name == "name":
            found[name] = _names(cells)
        elif name in wanted:
            found[name] = list(map(_written, cells.values()))
        else:
            found[name] = _values(name, cells, grid.separator)
    for name in floats:
        if type(found[name][0]) is str:
            raise InputError(f"has text in the column {name!r}. Leave it out of `floats`.")
        found[name] = list(map(float, found[name]))
    found["count"] = _counts(grid.rows, found.get("count", [1] * len(grid.rows)))
    return found


def attribute(heading: object) -> str:
    """ "Victory Points" is `victory_points`, and "Class" is `class_`."""
    name = re.sub(r"\W+", "_", unicodedata.normalize("NFKC", _written(heading)).lower()).strip("_")
    return f"{name}_" if keyword.iskeyword(name) else name


def _letter(place: int) -> str:
    """As a spreadsheet names its columns."""
    return (_letter(place // 26 - 1) if place >= 26 else "") + chr(ord("A") + place % 26)


def _places(grid: Grid) -> dict[str, int]:
    found: dict[str, int] = {}
    headings = {place: cell for place, cell in enumerate(grid.header) if not is_empty(cell)}
    if len(headings) > MAX_COLUMNS:
        raise InputError(f"has {len(headings):,} columns, and the limit is {MAX_COLUMNS}.")
    for place, heading in headings.items():
        shown = f"column {_letter(place)}, {text.brief(heading)}"
        if not (name := attribute(heading)).isidentifier():
            raise InputError(f"has a {shown}, that is no attribute. Begin it with a letter.")
        if name in found:
            other = f"column {_letter(found[name])}, {text.brief(headings[found[name]])}"
            raise InputError(f"has `{name}` twice in its header: {other}, and {shown}. Rename one.")
        found[name] = place
    for number, row in grid.rows.items():
        for place, cell in enumerate(row):
            if place not in headings and not is_empty(cell):
                quote = (
                    ', or put "quotes" round a cell with a comma' if grid.separator == "," else ""
                )
                raise InputError(
                    f"has {text.brief(cell)} in row {number}, column {_letter(place)}, which has "
                    f"no heading. Give it one{quote}."
                )
    return found


def _written(cell: object) -> str:
    if isinstance(cell, enum.Enum):
        return cell.name
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return "" if is_empty(cell) else str(cell).strip()


def _names(cells: _Cells) -> list[str]:
    names, rows = [], dict[str, int]()
    for number, cell in cells.items():
        name, where = " ".join(_written(cell).split()), f"in row {number}, column 'name'"
        if not 0 < len(name) <= MAX_LETTERS:
            raise InputError(f"needs a name of 1 to {MAX_LETTERS} letters {where}.")
        if (first := rows.setdefault(option_key(name), number)) != number:
            raise InputError(
                f"has {text.brief(name)} {where}, and in row {first} too. Keep one row for each "
                "kind of card, with its copies in a column 'count'."
            )
        names.append(name)
    if names[1:] and names[-1].lower().rstrip(": ") in _SUMS:
        raise InputError(
            f"ends with {text.brief(names[-1])} {where}, which looks like a row of sums. Delete "
            "that row or, if it is a card, move it up."
        )
    return names


def _counts(rows: Iterable[int], counts: list[Any]) -> list[int]:
    for number, count in zip(rows, counts, strict=True):
        if type(count) is str and count or count and (count < 0 or count != int(count)):
            raise InputError(
                f"has {text.brief(count)} in row {number}, column 'count'. Write how many copies "
                "there are, as a whole number."
            )
    if (total := sum(count or 0 for count in counts)) > MAX_CARDS:
        raise InputError(f"has {int(total):,} cards in all, and the limit is {MAX_CARDS:,}.")
    return [int(count or 0) for count in counts]


def _is_truth(cell: object) -> bool:
    return isinstance(cell, (bool, np.bool_)) or _written(cell).lower() in _TRUTH


def _digits(cell: str) -> str:
    return cell.strip().replace("\N{MINUS SIGN}", "-")


def _is_number(cell: object) -> bool:
    if isinstance(cell, str):
        return bool(_NUMBER.fullmatch(_digits(cell)))
    return isinstance(cell, numbers.Real) and not _is_truth(cell)


def _values(name: str, cells: _Cells, separator: str) -> list[Any]:
    """A column holds numbers if half of its filled cells do, and likewise truth values."""
    filled = {number: cell for number, cell in cells.items() if not is_empty(cell)}
    for fits, kind in (_is_number, "numbers"), (_is_truth, "yes or no"):
        strays = [number for number, cell in filled.items() if not fits(cell)]
        if 2 * len(strays) > len(filled):
            continue
        if strays:
            raise InputError(
                f"has {text.brief(filled[strays[0]])} in row {strays[0]}, column {name!r}, which "
                f"otherwise holds {kind}. Mend that cell, or read the column with text=[{name!r}]."
            )
        if fits is _is_truth:
            return [_TRUTH.get(_written(cell).lower(), False) for cell in cells.values()]
        found = _numbers(name, filled, separator)
        cast = int if all(value == int(value) for value in found.values()) else float
        return [cast(found.get(number, 0)) for number in cells]
    return list(map(_written, cells.values()))


def _numbers(name: str, cells: _Cells, separator: str) -> dict[int, Any]:
    typed = [_digits(cell) for cell in cells.values() if isinstance(cell, str)]
    clear = "".join(cell for cell in typed if not _MAY_BE_THOUSANDS.fullmatch(cell))
    marks = {mark for mark in ".," if mark in clear} or {"" if separator == ";" else "."}
    found = {}
    for number, cell in cells.items():
        value, where = cell, f"has {text.brief(cell)} in row {number}, column {name!r}"
        if isinstance(cell, str):
            digits = _digits(cell)
            if _MAY_BE_THOUSANDS.fullmatch(digits) and marks != {digits[-4]}:
                whole, part = digits[:-4], digits[-3:]
                raise InputError(
                    f"{where}, which may mean two things. Write {whole}{part} or {whole}.{part}0."
                )
            is_whole = digits.lstrip("+-").isdigit() and len(digits) < 20
            value = int(digits) if is_whole else float(digits.replace(",", "."))
        if not (abs(value) < 2**53 and math.isfinite(value)):
            raise InputError(f"{where}. Write a number of at most 15 digits.")
        found[number] = value
    return found
