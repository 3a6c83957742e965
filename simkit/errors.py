"""What simkit raises and warns about."""

import difflib
from collections.abc import Iterable
from pathlib import Path


class SimkitError(Exception):
    """The base of simkit's errors. The message names the cause and the remedy."""


class InputError(SimkitError, ValueError):
    """Bad input, found before anything was played or written."""


class NoSampleFound(SimkitError):
    """In a long turn, `view.sample` found no cards that lead to all that the seat has seen."""


class WrongAnswer(BaseException):
    """What a strategy answered to a question, to follow its name."""


class RunError(SimkitError):
    """A run that could not go on. What it had finished is kept."""


class StrategyError(RunError):
    """A strategy raised, made an illegal move or never answered."""

    strategy: str
    """Its label."""
    game_id: int


class GameError(RunError):
    """A game's own code raised, broke a promise such as having a legal move, or never returned."""

    game_id: int


class Miscompiled(RunError):
    """Machine code played what plain Python does not. A run that meets this starts again."""

    part = ""
    """The name of the entrant, or of the rules, unless the fault is known already."""


class NotEnoughData(SimkitError):
    """A run is too small or too sparse for an analysis."""


class Interrupted(KeyboardInterrupt):
    """Ctrl-C or SIGTERM ended a run. What it had finished is in the folder `path`."""

    path: Path


class SlowStrategyWarning(UserWarning):
    """A strategy or a game could not be compiled and plays in plain Python."""


def unknown(kind: str, name: object, known: Iterable[str]) -> InputError:
    """The error for a name that is not among `known`, with the closest one if any is close."""
    names = list(known)
    close = difflib.get_close_matches(str(name).lower(), names, n=1, cutoff=0.55)
    hint = f"; did you mean '{close[0]}'?" if close else "."
    choices = f"Choose from: {', '.join(names)}." if names else "There are none to choose from."
    return InputError(f"Unknown {kind} {str(name)[:80]!r}{hint} {choices}")
