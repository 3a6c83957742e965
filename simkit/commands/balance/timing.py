"""How long a study takes: this one, from a few timed games, and a larger one, from this one."""

import collections
import time
from collections.abc import Callable

from simkit.commands.balance import ladders
from simkit.commands.balance.plan import LADDER, MAIN, StudyPlan, Trial
from simkit.core.text import Record

JOB = 0.006
"""Seconds that even a small job takes."""
BRIEF = 0.1
"""Seconds of play for which nobody minds if Ctrl-C has to wait."""
REPORT = 3.0
"""Seconds for the tables and plots."""
_ENOUGH, _LONG = 0.01, 0.3  # seconds of a timing
_JOB_GAMES = 200  # that cost as much as a job


def seconds(call: Callable[[], object]) -> float:
    began = time.perf_counter()
    call()
    return time.perf_counter() - began


def seconds_each(play: Callable[[int], object]) -> float:
    """Of `play(count)`, for each one, without what any call or the first one costs."""

    def least(count: int) -> float:
        first = seconds(lambda: play(count))
        return first if count > 1 and first > _LONG else min(first, seconds(lambda: play(count)))

    count, one = 1, least(1)
    taken = one
    while taken < max(_ENOUGH, min(3 * one, _LONG)):
        count *= 4
        taken = least(count)
    return (taken - one) / (count - 1) if count > 1 else one


def stage(trial: Trial) -> str:
    """Trials whose games cost alike."""
    return trial.key.skill if trial.key.role == MAIN else f"({trial.key.role})"


def _sizes(setup: Record) -> dict[str, float]:
    found: dict[str, float] = collections.defaultdict(float)
    own = ladders.Ladders.of(setup)
    for key, trial in StudyPlan(setup).first_heat.items():
        size = len(trial.games) + (0 if key.role in (MAIN, LADDER) else _JOB_GAMES)
        size *= trial.skill + (key.players - 1) * trial.below if key.role == LADDER else 1
        found[stage(trial)] += own.decisions if key.skill == own.trained else size
    return found


def seconds_with(setup: Record, games: int) -> float | None:
    """For the same study with so many games. None if this one did not note its times."""
    spent, own = setup["progress"].get("seconds"), ladders.Ladders.of(setup)
    if not (spent and setup["progress"]["complete"]):
        return None
    larger = setup | {"games": games}
    if own.length:
        resized = ladders.sized(larger, own.searcher, *own.length)
        larger["ladders"] = resized._replace(top_times=own.top_times)._asdict()
    now, then = _sizes(setup), _sizes(larger)
    return REPORT + sum(s * (then[n] / now[n] if now[n] else 1) for n, s in spent.items())
