"""A stronger player checks the verdicts that may be only the default player's weakness."""

from collections.abc import Sequence

from simkit.commands.impact.experiment import DEAD, MUST_HAVE, TRAP, TRAP_GAIN, Experiment, Row

SURPRISING = MUST_HAVE, TRAP, DEAD
MOST_SEARCHED = 6  # options that a search checks
_SURVEYED = 2000  # games


def check(stronger: Experiment, rows: Sequence[Row], most: int, alpha: float) -> dict[int, Row]:
    """By move, its own rows for the first of these. What it also leaves alone needs no ban."""
    offered = {row.move: row for row in stronger.offered(_SURVEYED)}
    pairs = [(row, offered[row.move]) for row in rows if row.move in offered]
    unused = [own for row, own in pairs if own.verdict == DEAD and row.verdict != MUST_HAVE]
    tested = [own for row, own in pairs if own.verdict != DEAD or row.verdict == MUST_HAVE][:most]
    stronger.test(tested, alpha, is_shown=True)
    return {row.move: row for row in (*unused, *tested)}


def overturns(second: Row, first: Row, margin: float, is_search: bool) -> bool:
    """A short search takes any option now and then, so it must show that a dead one is of use."""
    if not second.games or second.fault:
        return False
    if first.verdict == DEAD:
        return second.ci_low > 0 or not is_search
    return second.ci_high < margin if first.verdict == MUST_HAVE else second.ci_low > -TRAP_GAIN
