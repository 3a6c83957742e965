"""Decides whether an entrant or a game plays compiled or in plain Python, and says why."""

import json
import warnings
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace

from simkit.core import audit, bundled, text
from simkit.core.adapter import GameAdapter
from simkit.core.entrant import Entrant
from simkit.core.match import DEFAULT_MOVE_TIMEOUT, Match
from simkit.core.options import GameRules
from simkit.core.python_player import is_copied
from simkit.core.spot_checks import known_fault, remember_fault
from simkit.core.strategy import parameter_values, traits
from simkit.core.user_code.global_state import unrepeatable
from simkit.core.user_code.tracebacks import point_at
from simkit.errors import InputError, SlowStrategyWarning
from simkit.jit import cache
from simkit.jit.failures import NEVER_THE_SAME, PRINTS, USE_MEMORY, CompileError
from simkit.jit.fingerprints import CodeFingerprint
from simkit.jit.kernel import Code

_SLOWER = "so it plays in plain Python, typically hundreds of times slower."
_SHARED = (
    "keeps state that is shared between seats and games. If that sways its moves, results depend "
    "on the order of play, and a resumed or replayed run will differ."
)


@dataclass(frozen=True)
class CompileMode:
    plain: bool
    message: str = ""
    is_shared: bool = False
    outcome: audit.AuditResult | None = None
    is_miscompiled: bool = False

    def warn(self) -> None:
        if self.message:
            category = UserWarning if self.is_shared else SlowStrategyWarning
            warnings.warn(self.message, category, stacklevel=4)


def random_match(
    game: GameAdapter, rules: GameRules, players: int, timeout: float = DEFAULT_MOVE_TIMEOUT
) -> Match:
    """A match of random players, in the mode that the game needs. It warns if that is plain."""
    match = _at_random(game, rules, players, timeout)
    if game.fingerprint and (what := unrepeatable(game.fingerprint)):
        problem = f"{game.title} uses {what}, so a seed will not repeat its games."
        warnings.warn(f"{problem} Take all chance from `rng`.", stacklevel=4)
    (verdict := decide_rules(match)).warn()
    if verdict.outcome and verdict.outcome.is_endless:
        check = text.command("check", game.source)
        warnings.warn(f"Random games of {game.title} never end. See `{check}`.", stacklevel=4)
    return replace(match, plain_rules=verdict.plain, faulty_rules=verdict.is_miscompiled)


def compiles_faithfully(game: GameAdapter, rules: GameRules, players: int) -> bool:
    """Whether the game's own code may run compiled. It does not warn."""
    if game.is_bundled:
        return True
    return not decide_rules(_at_random(game, rules, players, DEFAULT_MOVE_TIMEOUT)).plain


def _at_random(game: GameAdapter, rules: GameRules, players: int, timeout: float) -> Match:
    return Match(game, rules, players, (bundled.random_entrant(game),), timeout)


def _refuse_if_wrong(name: str, error: CompileError) -> None:
    """Such a line would run in plain Python, but not do what it says."""
    if error.reason == NEVER_THE_SAME and error.where:
        raise InputError(f"{name} would not do what it says.{point_at(error.reason, *error.where)}")


def decide_rules(match: Match, afresh: bool = False) -> CompileMode:
    """For the game's own code. The match's one entrant plays at random."""
    game = match.game

    def refusal(reason: str, where: tuple[str, int] | None) -> str:
        reason = reason.replace(USE_MEMORY, "keep what changes in a simkit.field() or a pile")
        place = point_at(reason, *where) if where else f"\n  {reason}"
        return f"{game.title} cannot be compiled, {_SLOWER}{place}"

    try:
        fault = known_fault(game.rules_digest)
    except CompileError as error:
        _refuse_if_wrong(game.title, error)
        return CompileMode(True, refusal(error.reason, error.where))
    if fault:
        return _miscompiled(game.title, fault)
    if game.fingerprint is None or (game.is_bundled and not afresh):
        return CompileMode(False)
    outcome = _audited(match, game.rules_name, code := game.code(), afresh, audit.audit_rules)
    return _after(outcome, code, game.title, refusal)


def _miscompiled(
    name: str, difference: str, outcome: audit.AuditResult | None = None
) -> CompileMode:
    message = f"{name} cannot be compiled faithfully, {_SLOWER}\n{difference}"
    outcome = outcome or audit.AuditResult(difference=difference)
    return CompileMode(True, message, outcome=outcome, is_miscompiled=True)


def _after(
    outcome: audit.AuditResult, code: Code, name: str, refusal: Callable[..., str]
) -> CompileMode:
    if outcome.difference:
        return _miscompiled(name, outcome.difference, outcome)
    if failure := code.failure(outcome.failure):
        return CompileMode(True, "" if failure.reason == PRINTS else refusal(*failure))
    return CompileMode(False, outcome=outcome)


def _audited(
    match: Match, part: str, code: Code, afresh: bool, run: Callable[[Match], audit.AuditResult]
) -> audit.AuditResult:
    strategy = match.entrants[0].strategy
    values = parameter_values(strategy), [vars(trait) for trait in traits(strategy).values()]
    given = match.entrants[0].fingerprint.digest, values, vars(match.rules), match.players
    key = code.is_cached and CodeFingerprint(code.digest, code.follow_logging(), *given).digest
    if stored := key and not afresh and cache.read(key):
        return audit.AuditResult(**json.loads(stored))
    outcome = run(match)
    if afresh and outcome.is_finished and not (outcome.difference or outcome.failure):
        outcome.games, outcome.difference = audit.spot_check(match, part, code)
        if outcome.difference:
            remember_fault(code.digest, outcome.difference)
    if outcome.is_finished and key:
        cache.write(key, json.dumps(asdict(outcome)).encode())
    return outcome


def decide(match: Match, afresh: bool = False) -> CompileMode:
    """For the match's one entrant. `afresh` audits it even if that is not due."""
    (entrant,), program = match.entrants, match.entrants[0].program
    name = type(entrant.strategy).__name__

    def refusal(reason: str, where: tuple[str, int] | None) -> str:
        return f"{name} cannot be compiled, {_SLOWER}{program.point_at(reason, where)}"

    if entrant.is_batched or match.faulty_rules:
        return CompileMode(True)
    if entrant.settled and entrant.plain:
        return CompileMode(True, f"{name} plays in plain Python, as it has so far in this run.")
    try:
        code = program.code(match.game.view_type)
    except CompileError as error:
        _refuse_if_wrong(name, error)
        place = program.point_at(error.reason, error.where)
        is_own = any(map(is_copied, vars(entrant.strategy).values()))  # each game has its copy
        if error.reason.endswith(USE_MEMORY) and not is_own:
            return CompileMode(True, f"{name} {_SHARED} It also cannot be compiled.{place}", True)
        return CompileMode(True, refusal(error.reason, error.where))
    if fault := known_fault(code.digest):
        return _miscompiled(name, fault)
    if (entrant.bundled or entrant.settled) and not afresh:  # our tests audit the bundled ones
        return CompileMode(False)
    return _after(_audited(match, entrant.name, code, afresh, audit.audit), code, name, refusal)


def warn_if_changed(entrant: Entrant) -> None:
    """After play, for state that the compiler did not get to see."""
    if replace(entrant).fingerprint.digest != entrant.fingerprint.digest:
        name = type(entrant.strategy).__name__
        warnings.warn(f"{name} {_SHARED} To mend that, {USE_MEMORY}.", stacklevel=4)
