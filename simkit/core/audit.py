"""Does a sample of what a compiled strategy or game does again in plain Python, and compares.

The sample has a fixed seed, and its size is counted in lines of Python, so the outcome does not
depend on the machine's pace.
"""

import contextlib
import itertools
import os
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from types import FrameType
from typing import Any

import numpy as np

from simkit.core import spot_checks
from simkit.core.match import Match
from simkit.core.plain_twin import Decision, PlainTwin
from simkit.core.python_player import PythonPlayer
from simkit.core.seat import MOVES, BaseView
from simkit.core.user_code import context
from simkit.errors import GameError, Miscompiled, StrategyError
from simkit.jit import fingerprints, ownership
from simkit.jit.failures import Failure
from simkit.jit.kernel import Code
from simkit.jit.primitives import RAISED, address, call
from simkit.jit.rng import Rng
from simkit.jit.struct import Ints

SEED = 0
_GAMES, _POSITIONS = 6, 300  # at most; positions are for each game
_LINES = 60_000
_LINES_EACH = 10_000
_FEWEST, _LINES_IF_SLOW = 3, 3_000_000  # real choices, and what may be spent to see that many


@dataclass
class AuditResult:
    compared: int = 0
    near_ties: int = 0
    games: int = 0
    """That were spot-checked as well."""
    difference: str = ""
    """The first position in which the two disagree, with what each did."""
    failure: int = 0
    """What machine code answered, if it left more than one decision to plain Python."""
    is_finished: bool = True
    is_endless: bool = False
    """Whether a game's random trials were all cut at its limits."""


class _OutOfBudget(BaseException):
    """Not an `Exception`, so that a strategy's own `except` lets it pass."""


class _Recorder(PythonPlayer):
    """Every other seat plays at random, which leads to more varied positions."""

    def __init__(self, match: Match, number: int) -> None:
        super().__init__(match.entrants[0], match.game)
        self.positions: list[Decision] = []
        self._number, self._rng = number, Rng.seeded(number)

    def move(self, view: BaseView, row: Ints) -> int:
        if len(self.positions) == _POSITIONS:
            raise _OutOfBudget
        if (view.seat + self._number) % 2 == 0:
            before, code = row.copy(), self.entrant.program.code(type(view))
            answer = call(code.address, address(view), address(row))
            self.positions.append(Decision(view, before, answer, row.copy()))
            if view._allows_(answer):
                return answer
        return self._rng.choice(view.legal_moves())


def audit(match: Match) -> AuditResult:
    """Of the match's one entrant."""
    auditor = _Auditor(match)
    try:
        with context.silenced():
            auditor.run()
    except (StrategyError, GameError):  # which the run itself will report
        auditor.outcome.is_finished = False
    return auditor.outcome


def audit_rules(match: Match) -> AuditResult:
    """Play the first moves of a few games under the game's compiled rules, and under plain ones."""
    outcome, handed = AuditResult(), list[Failure]()
    sides = [replace(match, plain_rules=plain, most_turns=_POSITIONS) for plain in (False, True)]
    table = np.zeros((1, match.players), np.int64)
    for number in range(_GAMES):
        try:
            with context.silenced():
                # Plain Python goes first, as it can be stopped if the rules loop for ever.
                plain, compiled = (
                    side.play(SEED, number, table, 1, MOVES, 2 * _POSITIONS) for side in sides[::-1]
                )
        except (StrategyError, GameError) as error:  # which the run itself will report
            if hasattr(error, "is_loop"):  # but not after another wait
                raise
            outcome.is_finished = False
            break
        outcome.compared, handed = outcome.compared + len(plain.trace), handed + compiled.given_up
        stories = (match.game.transcribe(each.trace, match.players) for each in (compiled, plain))
        for index, (ours, theirs) in enumerate(itertools.zip_longest(*stories)):
            if ours != theirs and not outcome.difference:
                outcome.difference = _contrast(f"round {index} of game {number}", ours, theirs)
        if outcome.difference or outcome.compared >= 2 * _POSITIONS and number:
            break
    if len(handed) > 1:
        outcome.failure = RAISED + 1 + match.game.code().failures.index(handed[0])
    elif outcome.is_finished and plain.is_cut.all():
        with contextlib.suppress(StrategyError, GameError):
            whole = match.play(SEED, 0, table.repeat(_GAMES, axis=0))
            outcome.is_endless = bool(whole.is_cut.all())
    return outcome


def spot_check(match: Match, part: str, code: Code) -> tuple[int, str]:
    """Whole games, for as long as a run gives to new code: how many, and any difference."""
    checks, first = spot_checks.SpotChecks(), 0
    checks.register(part, code.digest, is_users=True, afresh=True)
    checks.is_on, end = True, time.monotonic() + 2 * spot_checks.FIRST_TIME
    watched = replace(match, spot_checks=checks, most_turns=10 * _POSITIONS)
    try:
        with context.silenced():
            while checks.can_afford(part) and time.monotonic() < end:
                watched.play(SEED, first, np.zeros((first + 1, match.players), np.int64))
                first += first + 1
    except Miscompiled as fault:
        if fault.part == part:
            return checks.games, str(fault)
    except (StrategyError, GameError):  # which later checks report
        pass
    return checks.games, ""


def _contrast(where: str, compiled: object, plain: object) -> str:
    ours, theirs = str(compiled), str(plain)
    start = max(0, len(os.path.commonprefix([ours, theirs])) - 60)
    return (
        f"With seed {SEED} and random players, {where} differs.\n"
        f"  compiled: ...{ours[start : start + 120]}\n  plain:    ...{theirs[start : start + 120]}"
    )


class _Auditor:
    def __init__(self, match: Match) -> None:
        self.match, self.outcome = match, AuditResult()
        self.twin = PlainTwin(match.entrants[0], match.game)
        self.code = self.twin.code
        self.users = match.entrants[0].modules | getattr(match.game.fingerprint, "modules", set())
        self.ours = {*filter(ownership.is_internal, sys.modules)}
        self.ours -= {fingerprints.__name__, context.__name__}
        self.lines = self.choices = self.given_up = self.handed = 0

    def run(self) -> None:
        positions: list[Decision] = []
        for number in range(_GAMES):
            recorder = _Recorder(self.match, number)
            with contextlib.suppress(_OutOfBudget):
                self.match.play_through(recorder, SEED, number)
            positions = recorder.positions
            failed = [p for p in positions if self.code.failure(p.answer)]
            mixed = sorted(enumerate(positions), key=lambda each: each[0] * 0.618034 % 1)
            for position in (
                *failed[:4],
                *(p for _, p in mixed if not self.code.failure(p.answer)),
            ):
                if self.lines < _LINES and not self.is_decided:
                    self.compare(position, _LINES_EACH)
            if self.lines >= _LINES or self.is_decided:
                break
        # A searcher has least to do towards the end.
        for position in (p for p in reversed(positions) if len(p.view.legal_moves()) > 1):
            is_short = self.choices < _FEWEST or self.given_up > self.choices
            if is_short and self.lines < _LINES_IF_SLOW and not self.is_decided:
                self.given_up = 0 if self.compare(position, _LINES_IF_SLOW - self.lines) else 1

    @property
    def is_decided(self) -> bool:
        return bool(self.outcome.difference or self.outcome.failure)

    @contextlib.contextmanager
    def counting(self, allowed: int) -> Iterator[None]:
        last, tracer, is_cut = self.lines + allowed, sys.gettrace(), False

        def count(*_: object) -> Any:
            nonlocal is_cut
            self.lines += 1
            if is_cut := self.lines > last:
                raise _OutOfBudget
            return count

        def enter(frame: FrameType, *_: object) -> Any:
            """A call into simkit is one line. Libraries are left out: first calls do more."""
            module = frame.f_globals.get("__name__")
            self.lines += module in self.ours
            return count if module in self.users else None

        sys.settrace(enter)
        try:
            yield
        finally:
            sys.settrace(tracer)
        if is_cut:  # a bare `except:` swallowed it
            raise _OutOfBudget

    def compare(self, position: Decision, allowed: int) -> bool:
        """False if plain Python needs more lines than it is allowed."""
        try:
            with self.counting(allowed):
                redone = self.twin.redo(position)
        except _OutOfBudget:
            self.given_up += 1
            return False
        if not position.view._allows_(position.answer) and (
            redone.move is None or self.code.failure(position.answer)
        ):
            self.handed += redone.move is not None
            self.outcome.failure = position.answer if self.handed > 1 else 0
            return True
        self.outcome.compared += 1
        self.choices += len(position.view.legal_moves()) > 1
        self.outcome.difference = self.twin.difference(position, redone)
        self.outcome.near_ties = self.twin.near_ties
        return True
