"""A position as text, for everyone or for one seat."""

import collections
from collections.abc import Iterator
from typing import Any

from simkit.game import board
from simkit.game.base import Game
from simkit.game.errors import UnseenError
from simkit.game.layout import Layout
from simkit.game.regions import Region
from simkit.game.visibility import ALL

_NOBODY = -2


def text(layout: Layout, state: Game, viewer: int | None) -> str:
    """The game's own `__str__` if it shows nothing unseen, and otherwise the `listing`.

    If that text needs no private field, those that the viewer sees are listed below it.
    """
    if not layout.overrides("__str__"):
        return listing(layout, state, viewer)
    if not layout.has_secrets:
        return str(state)

    def seen_by(seat: int) -> str:
        view = layout.seen(state, seat)
        if seat != state.seat:
            vars(view)["legal_moves"] = _unseen_moves
        return str(view)

    try:
        return "\n".join([seen_by(_NOBODY), *lines(layout, state, viewer, True)])
    except UnseenError:
        try:
            return str(state) if viewer is None else seen_by(viewer)
        except UnseenError:
            return listing(layout, state, viewer)


def _unseen_moves() -> None:
    raise UnseenError("only the seat to move sees its legal moves")


def listing(layout: Layout, state: Game, viewer: int | None) -> str:
    turn = " is over" if state.over else f", seat {state.seat} to move"
    if state._asks_ and (asked := getattr(state, "_question_", 0)):
        question, whose = [*layout.questions][asked - 1], getattr(state, "_turn_seat_", 0)
        turn = f", seat {whose}'s turn, seat {getattr(state, '_asked_', 0)} to answer '{question}'"
    head = f"round {state.round}{turn}, scores {state.scores.tolist()}"
    return "\n".join([head, *lines(layout, state, viewer, False)])


def lines(layout: Layout, state: Any, viewer: int | None, private: bool) -> Iterator[str]:
    for name, place in layout.places.items():
        if private and place.seen_by == ALL:
            continue
        regions = [r for r in layout.regions if r.name == name and r.owner < state.players]
        shown = [_shown(layout, region, state, viewer) for region in regions]
        if place.per_seat and not place.shape:
            yield f"{name}: [{', '.join(shown)}]"
        else:
            labels = (f"{name}[{region.owner}]" if place.per_seat else name for region in regions)
            yield from (f"{label}: {each}" for label, each in zip(labels, shown, strict=True))


def _shown(layout: Layout, region: Region, state: Game, viewer: int | None) -> str:
    shown = board.shown(layout, region, state, viewer)
    if isinstance(shown, str):
        return shown
    if "unseen" in shown:
        tally = collections.Counter[str](shown["known"])
        names = ", ".join(f"{n} {name}" if n > 1 else name for name, n in tally.items())
        return f"({shown['unseen']} unseen{', among them ' if names else ''}{names})"
    if "rows" in shown:
        width = max(len(cell) for row in shown["rows"] for cell in row)
        return "".join("\n  " + " ".join(c.rjust(width) for c in row) for row in shown["rows"])
    cells = shown.get("items") or [f"{card} {n}" for card, n in shown.get("counts", {}).items()]
    return (", " if region.place.is_typed else " ").join(cells) or "(empty)"
