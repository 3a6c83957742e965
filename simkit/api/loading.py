"""Opens whatever simkit stored."""

from pathlib import Path
from typing import Any

from simkit.api import transcript
from simkit.api.result import Result, read_tally
from simkit.runner.store import Place, Store


def load(path: Place) -> Any:
    """Open a run directory or a saved transcript.

    A tournament gives a `Result`, a study a `Balance`, a tuning run a `Tuning`, and a JSON file a
    `Transcript`. Nothing that is stored is ever run as code.
    """
    place = Path(path).expanduser()
    if place.is_file():
        return transcript.read(place)
    run = Store.open(place)
    if run.manifest["kind"] == "balance":
        from simkit.api.balance import Balance

        return Balance(run)
    if run.manifest["kind"] == "tune":
        from simkit.api.tune import Tuning

        return Tuning(run)
    return Result(run, read_tally(run))
