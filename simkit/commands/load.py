"""Opens whatever simkit stored."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from simkit.commands.balance.result import Balance
from simkit.commands.compare import result
from simkit.commands.handicap.result import Handicaps
from simkit.commands.impact.result import Impact
from simkit.commands.tournament.result import Result, read_tally
from simkit.commands.train.result import Training
from simkit.commands.tune.result import Tuning
from simkit.errors import InputError
from simkit.replay import transcript
from simkit.runs.store import PathName, Store

_KINDS: dict[str, Callable[[Store], Any]] = {
    "tournament": lambda run: Result(run, read_tally(run)),
    "compare": result.StoredComparison,
    "balance": Balance,
    "handicap": Handicaps,
    "impact": Impact,
    "tune": Tuning,
    "train": Training,
}


def load(path: PathName) -> Any:
    """Open a run directory or a saved transcript.

    A run gives what its call returned, such as a `Result` or a `Balance`. A JSON file gives a
    `Transcript`. Nothing that is stored is ever run as code.
    """
    place = Path(path).expanduser()
    if place.is_file():
        return transcript.read(place)
    if result.is_summary(place):
        return result.read_summary(place)
    run = Store.open(place)
    if (kind := run.manifest["kind"]) not in _KINDS:
        raise InputError(f"{place} holds a {kind} run, which needs a newer simkit.")
    return _KINDS[kind](run)
