"""Writes into a transcript what each position looks like, to be shown without the game's code."""

from collections.abc import Sequence

from simkit.core.text import Record
from simkit.engine.hidden_moves import hidden_from
from simkit.engine.plain_table import PlainTable
from simkit.game import printing
from simkit.game.base import Game
from simkit.game.layout import Layout

MOST_PICTURES = 3000
"""Moves in a transcript after which no more positions are stored."""


def add_to(layout: Layout, table: PlainTable, rounds: Sequence[Record]) -> None:
    """Play a transcript's moves at a fresh table, and write in what each position looks like."""

    def pictures(state: Game) -> Record:
        viewers = [None, *range(state.players)] if layout.has_secrets else [None]
        texts = table._ruled(lambda: [printing.text(layout, state, seat) for seat in viewers])
        whole, *views = texts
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
