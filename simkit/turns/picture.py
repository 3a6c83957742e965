"""A position as text, for everyone or for one seat, and which moves a seat gets to see."""

import copy
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from simkit.jit.primitives import part
from simkit.jit.rng import TIMING, Rng
from simkit.turns.declaring import ALL
from simkit.turns.layout import Layout, Spot
from simkit.turns.mistakes import UnseenError

MOST_PICTURES = 3000
"""Moves in a transcript after which no more positions are stored."""

_NOBODY = -2
_RIVALS = 8  # other moves that are tried, to see whether a seat could tell them apart


def text(layout: Layout, state: Any, viewer: int | None) -> str:
    """The game's own `__str__` if it shows nothing unseen, and otherwise the `listing`.

    If that text needs no private field, those that the viewer sees are listed below it.
    """
    if not layout.overrides("__str__"):
        return listing(layout, state, viewer)
    try:
        return "\n".join([str(layout.seen(state, _NOBODY)), *lines(layout, state, viewer, True)])
    except UnseenError:
        try:
            return str(state if viewer is None else layout.seen(state, viewer))
        except UnseenError:
            return listing(layout, state, viewer)


def listing(layout: Layout, state: Any, viewer: int | None) -> str:
    turn = "is over" if state.over else f"seat {state.seat} to move"
    head = (
        f"round {state.round}{', ' * (not state.over) or ' '}{turn}, scores {state.scores.tolist()}"
    )
    return "\n".join([head, *lines(layout, state, viewer, False)])


def lines(layout: Layout, state: Any, viewer: int | None, private: bool) -> Iterator[str]:
    for name, place in layout.places.items():
        if private and place.seen_by == ALL:
            continue
        spots = [spot for spot in layout.spots if spot.name == name and spot.owner < state.players]
        shown = [_shown(spot, state, viewer) for spot in spots]
        if place.per_seat and not place.shape:
            yield f"{name}: [{', '.join(shown)}]"
        else:
            labels = (f"{name}[{spot.owner}]" if place.per_seat else name for spot in spots)
            yield from (f"{label}: {each}" for label, each in zip(labels, shown, strict=True))


def _shown(spot: Spot, state: Any, viewer: int | None) -> str:
    values, names = spot.read(state._raw), spot.place.names
    if viewer is not None and not spot.is_seen_by(viewer):
        return f"({len(values)} unseen)" if spot.place.is_pile else "?"
    cells = [names[n] if 0 <= n < len(names) else str(n) for n in values.ravel().tolist()]
    if values.ndim < 2:
        return " ".join(cells) or "(empty)"
    width, rows = max(map(len, cells)), np.reshape(cells, (-1, values.shape[-1]))
    return "".join("\n  " + " ".join(cell.rjust(width) for cell in row) for row in rows)


def hidden_from(layout: Layout, table: Any, move: int) -> list[int]:
    """The seats that cannot tell that this is the move that is about to be made, as when a card is
    passed face down: another would look the same to them, or it shows nothing but sizes."""
    if not layout.has_secrets:
        return []
    before, others = table._state, [other for other in table.legal if other != move]
    luck = part(Rng, table._course, table._course._fields["streams"].offset + TIMING)

    def after(tried: int) -> Any:
        state = before.copy()
        state.play(tried, copy.deepcopy(luck))
        return state

    made, *rivals = table._ruled(lambda: [after(each) for each in (move, *others[:_RIVALS])])
    return [
        seat
        for seat in range(before.players)
        if seat != before.seat
        and (
            any(_looks(layout, rival, seat) == _looks(layout, made, seat) for rival in rivals)
            or _seen_values(layout, before, seat) == _seen_values(layout, made, seat)
            and _seen_values(layout, before, before.seat) != _seen_values(layout, made, before.seat)
        )
    ]


def _seen_values(layout: Layout, state: Any, viewer: int) -> list[Any]:
    seen = (spot.read(state._raw).tolist() for spot in layout.spots if spot.is_seen_by(viewer))
    return [state.scores.tolist(), state.over, *seen]


def _looks(layout: Layout, state: Any, viewer: int) -> list[Any]:
    sizes = [len(spot.read(state._raw)) for spot in layout.spots if spot.place.is_pile]
    return [state.seat, sizes, *_seen_values(layout, state, viewer)]


def illustrate(layout: Layout, table: Any, rounds: Sequence[dict[str, Any]]) -> None:
    """Play a transcript's moves at a fresh table, and write in what each position looks like."""

    def pictures(state: Any) -> dict[str, Any]:
        viewers = [None, *range(state.players * layout.has_secrets)]
        whole, *views = table._ruled(lambda: [text(layout, state, seat) for seat in viewers])
        turn = None if state.over else state.seat
        return {"text": whole, "views": views, "turn": turn, "totals": state.scores.tolist()}

    count = 0
    for played in (played for played in rounds if played["moves"]):
        played["start"] = pictures(table._state)
        for made in played["moves"]:
            if (count := count + 1) > MOST_PICTURES:
                return
            made["hidden_from"] = hidden_from(layout, table, made["move"])
            table.play(made["move"])
            made |= pictures(table._after)
