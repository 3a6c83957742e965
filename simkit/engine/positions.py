"""Writes into a transcript what each position looks like, to be shown without the game's code."""

from simkit.core.text import Record
from simkit.engine.hidden_moves import forced, hidden_from
from simkit.engine.plain_table import PlainTable
from simkit.game import board, phrases, printing
from simkit.game.base import Game
from simkit.game.layout import Layout

MOST_PICTURES = 3000
"""Moves in a transcript after which no more positions are stored."""


class _Pictures:
    def __init__(self, layout: Layout, table: PlainTable) -> None:
        self._layout, self._table = layout, table
        self._viewers = [None, *range(table.players)] if layout.has_secrets else [None]
        self._last: dict[int, list[board.Shown]] = {}

    def of(self, state: Game) -> Record:
        """`changes` has the places that differ from the last picture, by their numbers.

        Each has what is there, and then what each seat sees of it, unless they all see that.
        """
        layout, viewers = self._layout, self._viewers
        drawn = viewers if layout.overrides("__str__") else [None]
        whole, *views = self._table._ruled(lambda: [printing.text(layout, state, v) for v in drawn])
        seen = self._table._ruled(lambda: [board.position(layout, state, v) for v in viewers])
        changes = {}
        for number, (*looks,) in enumerate(zip(*seen, strict=True)):
            looks = looks if any(look != looks[0] for look in looks) else looks[:1]
            if self._last.get(number) != looks:
                self._last[number] = changes[str(number)] = looks
        turn, totals = None if state.over else state.seat, state.scores.tolist()
        found = {"text": whole, "views": views, "turn": turn, "totals": totals, "changes": changes}
        then = list(forced(layout, self._table, state.round))
        return found | ({"then": then} if then else {})

    def words(self, move: int) -> Record:
        """Before the move is made. `said_to` has the seats that get other words."""
        layout, table = self._layout, self._table
        said, *told = table._ruled(
            lambda: [phrases.phrased(layout, table._state, move, v) for v in self._viewers]
        )
        others = {str(seat): words for seat, words in enumerate(told) if words != said}
        unseen = hidden_from(layout, table, move)
        return {"said": said, "hidden_from": unseen} | ({"said_to": others} if others else {})


def add_to(layout: Layout, table: PlainTable, record: Record) -> None:
    """Play a transcript's moves at a fresh table, and write in what each position looks like."""
    record["board"] = {
        "about": " ".join((layout.cls.__doc__ or "").split()),
        "places": board.places(layout, table.players),
        "cards": board.cards(layout, table._state),
        "is_drawn": layout.overrides("__str__"),
    }
    count, pictures = 0, _Pictures(layout, table)
    for played in (played for played in record["rounds"] if played["moves"]):
        played["start"] = pictures.of(table._state)
        for made in played["moves"]:
            if (count := count + 1) > MOST_PICTURES:
                return
            made |= pictures.words(made["move"])
            table.play(made["move"])
            made |= pictures.of(table._after)
