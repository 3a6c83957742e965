"""What a game offers: each move as a question and an option, and which of those are cards."""

import collections
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from simkit.commands.impact.experiment import Row
from simkit.core import text
from simkit.engine.playable_game import PlayableGame
from simkit.game.cards.table import Cards

MOVE = "move"
"""The question, in a game that asks none."""


class Option(NamedTuple):
    question: str
    name: str
    table: Cards | None
    """Of which it is a card."""


def of(game: PlayableGame) -> dict[int, Option]:
    """By move. None is no option."""
    layout = game.layout
    tables = {name: table for table in layout.tables for name in table._columns_["name"]}
    if not layout.questions:
        return {
            move: Option(MOVE, name, tables.get(name)) for move, name in enumerate(layout.moves)
        }
    return {
        kind._first_ + code: Option(question, name, tables.get(name))
        for question, kind in layout.questions.items()
        for code, name in enumerate(kind._choices_.names)
    }


def question_named(given: str, options: Iterable[Option]) -> str:
    return text.choice("question", given, list(dict.fromkeys(each.question for each in options)))


def chief_question(rows: Sequence[Row], options: dict[int, Option]) -> str:
    """The one with most cards on offer; among equals, with most options, and then most offers."""
    sizes: dict[str, list[float]] = collections.defaultdict(lambda: [0, 0, 0])
    for row in rows:
        size = sizes[options[row.move].question]
        size[:] = (
            size[0] + (options[row.move].table is not None),
            size[1] + 1,
            size[2] + row.offered,
        )
    return max(sizes, key=sizes.__getitem__)
