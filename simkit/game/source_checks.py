"""Refuses code that would run, but not do what it says."""

from collections.abc import Iterable

from simkit.core.entrant import Entrant
from simkit.core.user_code.tracebacks import point_at
from simkit.errors import InputError
from simkit.game.layout import Layout
from simkit.game.source_analysis.aliases import aliased
from simkit.game.source_analysis.comparisons import BadLine, never_true
from simkit.game.source_analysis.meanings import SourceMeanings
from simkit.game.source_analysis.tables import replaced_numbers

_SHOWN = 5


def check_game(layout: Layout, title: str) -> None:
    _refuse(
        title,
        [
            *never_true(layout.reading, layout.members),
            *aliased(layout.reading),
            *replaced_numbers(layout.reading, layout.tables),
        ],
    )


def check_strategy(layout: Layout, entrant: Entrant) -> None:
    functions, strategy = entrant.fingerprint.functions, entrant.strategy
    reading = SourceMeanings(layout.cls, layout.places, layout.options, functions, strategy)
    _refuse(
        type(strategy).__name__,
        [*never_true(reading, layout.members), *replaced_numbers(reading, layout.tables)],
    )


def _refuse(name: str, faults: Iterable[BadLine]) -> None:
    found = {
        (f.function.__code__.co_filename, getattr(node, "lineno", 0)): why
        for f, node, why in faults
    }
    if lines := [point_at(why, *place) for place, why in sorted(found.items())]:
        raise InputError(f"{name} would not do what it says.{''.join(lines[:_SHOWN])}")
