"""Which of a game's piles are the hands that it deals, and the names of what they can hold."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from simkit.game.regions import Region
from simkit.game.visibility import NOBODY
from simkit.jit.struct import Ints

SEAT, START, LOW, COUNT, FIRST = range(5)
"""The columns of the table: `COUNT` codes from `LOW` on are the kinds from `FIRST` on."""

_PLAIN_NUMBERS = range(256)  # that are looked for in a pile which does not say what it holds


def find(regions: Sequence[Region], held: Callable[[str], Any]) -> tuple[Ints, list[str]]:
    """The seats' own piles and cards. Those that lie face down count only if all do."""
    own = [r for r in regions if r.place.per_seat and (r.is_pile or _is_card(r, held(r.name)))]
    rows, names, firsts = [], list[str](), dict[tuple[str, ...], int]()
    for region in [r for r in own if r.place.seen_by != NOBODY] or own:
        low, kinds = _kinds(region, held(region.name))
        if kinds not in firsts:
            firsts[kinds] = len(names)
            names += kinds
        rows.append((region.owner, region.start, low, len(kinds), firsts[kinds]))
    return np.array(rows, np.int64).reshape(-1, FIRST + 1), names


def _is_card(region: Region, choices: Any) -> bool:
    return bool(choices) and region.place.words == 1


def _kinds(region: Region, choices: Any) -> tuple[int, tuple[str, ...]]:
    place = region.place
    if choices and place.of is not None:
        return choices.first, choices.names
    values = range(len(place.names)) or place.values or _PLAIN_NUMBERS
    values = range(min(values[0], values[-1]), max(values[0], values[-1]) + 1)[:4096]
    names = tuple(place.names or map(str, values))
    return (choices.first + max(choices.code(values[0]), 0) if choices else values[0]), names
