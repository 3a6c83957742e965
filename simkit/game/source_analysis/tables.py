"""Finds lines that read a card's number from a table that a house rule has replaced."""

import ast
from collections.abc import Iterator, Sequence

from simkit.game.cards.card import Card
from simkit.game.cards.table import Cards
from simkit.game.source_analysis.comparisons import BadLine
from simkit.game.source_analysis.meanings import Constants, SourceMeanings

_WHY = "this is a number of the parent game's table; look the card up in self.cards or view.cards"


def replaced_numbers(reading: SourceMeanings, tables: Sequence[Cards]) -> Iterator[BadLine]:
    declared = (member for parent in reading.game.__mro__ for member in vars(parent).values())
    replaced = {table._card_ for table in declared if isinstance(table, Cards)}
    replaced -= {table._card_ for table in tables}
    for f, node in reading.nodes() if replaced else ():
        if isinstance(node, ast.Attribute):
            holder = node.value.value if isinstance(node.value, ast.Subscript) else node.value
            meaning = reading.meaning(f, holder)
            for value in meaning.values if isinstance(meaning, Constants) else ():
                kind = value._card_ if isinstance(value, Cards) else type(value)
                if issubclass(kind, Card) and kind in replaced:
                    if node.attr in dict(kind._shape_.numbers):
                        yield f, node, _WHY
