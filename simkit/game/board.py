"""A position as plain data, which the replay page and the terminal draw.

A *place* is a field or a pile, or one seat's part of it. What it shows is one of these:

    "3"                            a single value; "?" if it is unseen
    {"items": ["7H", "KS"]}        a pile, or a row of values
    {"unseen": 5, "known": [...]}  a pile that the viewer cannot see
    {"rows": [["x", "o"], ...]}    a grid
    {"counts": {"Farm": "8"}}      a value for each kind of card, without the zeros
"""

import itertools
from typing import Any

import numpy as np

from simkit.core.text import Record
from simkit.game.base import Game
from simkit.game.layout import Layout
from simkit.game.regions import NO_OWNER, Region

Shown = str | Record


def regions(layout: Layout, players: int) -> list[Region]:
    return [region for region in layout.regions if region.owner < players]


def places(layout: Layout, players: int) -> list[Record]:
    """`has_cards` is true of piles, and of fields that hold a card."""
    return [
        {
            "name": region.name.replace("_", " ").strip(),
            "seat": None if region.owner == NO_OWNER else region.owner,
            "seen_by": region.place.seen_by,
            "has_cards": region.is_pile or getattr(layout.held(region.name), "are_cards", False),
        }
        for region in regions(layout, players)
    ]


def cards(layout: Layout, state: Any) -> dict[str, dict[str, str]]:
    """By name, each card's other columns under the state's rules, without those that are empty."""
    found: dict[str, dict[str, str]] = {}
    for table in layout.tables:
        kind = table._card_
        for code in range(len(table)):
            card = kind(code, state._raw[state._tables_[kind] :])
            cells = ((column, getattr(card, column)) for column in table._columns_)
            found[card.name] = {
                c: _written(x) for c, x in cells if x and c not in ("name", "count")
            }
    return found


def _written(cell: object) -> str:
    return f"{cell:g}" if isinstance(cell, float) else str(cell)


def shown(layout: Layout, region: Region, state: Game, viewer: int | None) -> Shown:
    """With no viewer, all is seen."""
    values, place = region.read(state._raw), region.place
    if viewer is not None and not region.is_seen_by(viewer, state):
        if not region.is_pile:
            return "?"
        return {"unseen": len(values), "known": _known(layout, region, state, viewer, len(values))}
    kind = place.kind
    said: dict[int, str] = {m: m.name for m in kind} if kind else dict(enumerate(place.names))
    cells = [said.get(n, _written(n)) for n in values.ravel().tolist()]
    if place.per is not None and values.ndim == 1:
        names = (card.name for card in layout.kinds_of(place.per))
        return {"counts": dict(itertools.compress(zip(names, cells, strict=True), values.tolist()))}
    if values.ndim < 2:
        return {"items": cells} if values.ndim else cells[0]
    return {"rows": np.reshape(cells, (-1, values.shape[-1])).tolist()}


def _known(layout: Layout, region: Region, state: Any, viewer: int, count: int) -> list[str]:
    if not (count and region.reader and state._is_tracked_):
        return []
    pile = getattr(layout.seen(state, viewer), region.name)
    known = (pile[region.owner] if region.place.per_seat else pile).known()
    return [str(getattr(item, "name", item)) for item in known]


def position(layout: Layout, state: Game, viewer: int | None) -> list[Shown]:
    """For each of the `places`."""
    return [shown(layout, region, state, viewer) for region in regions(layout, state.players)]
