"""Decides whether an entrant plays compiled or in plain Python, and says why."""

import json
import os
import warnings
from dataclasses import asdict, dataclass, replace

from simkit.core import audit
from simkit.core.entrant import Entrant
from simkit.core.match import Match
from simkit.core.player import is_copied
from simkit.errors import SlowStrategyWarning
from simkit.jit import cache
from simkit.jit.machine import PRINTS, USE_MEMORY, CompileError
from simkit.jit.reach import Survey

_SLOWER = "so it plays in plain Python, typically a thousand times slower."
_SHARED = (
    "keeps state that is shared between seats and games. If that sways its moves, results depend "
    "on the order of play, and a resumed or replayed run will differ."
)


@dataclass(frozen=True)
class Verdict:
    plain: bool
    message: str = ""
    is_shared: bool = False
    outcome: audit.Outcome | None = None

    def warn(self) -> None:
        if self.message:
            category = UserWarning if self.is_shared else SlowStrategyWarning
            warnings.warn(self.message, category, stacklevel=4)


def decide(match: Match, afresh: bool = False) -> Verdict:
    """For the match's one entrant. `afresh` audits it even if that is not due."""
    (entrant,), program = match.entrants, match.entrants[0].program
    name = type(entrant.strategy).__name__
    if os.environ.get("NUMBA_DISABLE_JIT", "0") not in ("", "0"):
        return Verdict(True)
    if entrant.settled and entrant.plain:
        return Verdict(True, f"{name} plays in plain Python, as it has so far in this run.")
    try:
        code = program.code(match.game.view_type)
    except CompileError as error:
        place = program.point_at(error.reason, error.where)
        is_own = any(map(is_copied, vars(entrant.strategy).values()))  # each game has its copy
        if error.reason.endswith(USE_MEMORY) and not is_own:
            return Verdict(True, f"{name} {_SHARED} It also cannot be compiled.{place}", True)
        return Verdict(True, f"{name} cannot be compiled, {_SLOWER}{place}")
    if (entrant.bundled or entrant.settled) and not afresh:  # our tests audit the bundled ones
        return Verdict(False)
    key = code.key and Survey(code.key, entrant.row(), match.rules.to_dict(), match.players).digest
    if stored := key and not afresh and cache.read(key):
        outcome = audit.Outcome(**json.loads(stored))
    elif (outcome := audit.audit(match)).is_finished and key:
        cache.write(key, json.dumps(asdict(outcome)).encode())
    if outcome.difference:
        message = f"{name} cannot be compiled faithfully, {_SLOWER}\n{outcome.difference}"
        return Verdict(True, message, outcome=outcome)
    if failure := code.failure(outcome.failure):
        message = f"{name} cannot be compiled, {_SLOWER}{program.point_at(*failure)}"
        return Verdict(True, "" if failure.reason == PRINTS else message)
    return Verdict(False, outcome=outcome)


def warn_if_changed(entrant: Entrant) -> None:
    """After play, for state that the compiler did not get to see."""
    if replace(entrant).survey.digest != entrant.survey.digest:
        name = type(entrant.strategy).__name__
        warnings.warn(f"{name} {_SHARED} To mend that, {USE_MEMORY}.", stacklevel=4)
