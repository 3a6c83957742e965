"""Opens whatever simkit stored."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from simkit.api import comparison, transcript
from simkit.api.handicaps import Handicaps
from simkit.api.result import Result, read_tally
from simkit.api.study import Balance
from simkit.api.training import Training
from simkit.api.tuning import Tuning
from simkit.errors import InputError
from simkit.runner.store import Place, Store

_KINDS: dict[str, Callable[[Store], Any]] = {
    "tournament": lambda run: Result(run, read_tally(run)),
    "compare": comparison.Played,
    "balance": Balance,
    "handicap": Handicaps,
    "tune": Tuning,
    "train": Training,
}


def load(path: Place) -> Any:
    """Open a run directory or a saved transcript.

    A run gives what its call returned, such as a `Result` or a `Balance`. A JSON file gives a
    `Transcript`. Nothing that is stored is ever run as code.
    """
    place = Path(path).expanduser()
    if place.is_file():
        return transcript.read(place)
    if comparison.is_summary(place):
        return comparison.read_summary(place)
    run = Store.open(place)
    if (kind := run.manifest["kind"]) not in _KINDS:
        raise InputError(f"{place} holds a {kind} run, which needs a newer simkit.")
    return _KINDS[kind](run)
