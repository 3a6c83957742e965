"""Is A better than B? Play until the answer is sure."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np
import pandas as pd

from simkit.analysis.sequential import Evidence
from simkit.analysis.tally import lone_win_rates
from simkit.api import running
from simkit.api.running import Execution
from simkit.core import entries, text
from simkit.core.entries import Entries, Entry
from simkit.core.match import Match
from simkit.errors import InputError
from simkit.reporting import course_charts, document
from simkit.reporting import wording as w
from simkit.reporting.chart import Chart
from simkit.reporting.progress import Progress
from simkit.runner import duel, records
from simkit.runner.pool import Pool

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

DEFAULT_GAMES = 4_000_000


@dataclass(frozen=True, repr=False, eq=False)
class Comparison:
    """What `compare` returns. It prints as one sentence. Rates are fractions."""

    a: str
    b: str
    verdict: str
    """"a", "b", "equivalent" or "undecided"."""
    difference: float
    """A's win rate less B's."""
    ci_low: float
    ci_high: float
    games: int
    margin: float
    seed: int
    unfinished: int
    """Games played that a limit of the simulation cut short."""
    history: pd.DataFrame = field(repr=False)
    """The estimate and its interval at each look."""

    def _headline(self, a: str, b: str) -> str:
        return {
            "a": f"{a} is better than {b}",
            "b": f"{b} is better than {a}",
            "equivalent": f"{a} and {b} are equivalent to within {100 * self.margin:g} points",
            "undecided": f"It is undecided whether {a} or {b} is better",
        }[self.verdict]

    def __repr__(self) -> str:
        sign, digits = (
            -1 if self.verdict == "b" else 1,
            w.digits_for(abs(self.ci_low), abs(self.ci_high)),
        )
        low, high = sorted((sign * self.ci_low, sign * self.ci_high))
        cut = f", though {self.unfinished:,} games were cut short" if self.unfinished else ""
        return (
            f"{self._headline(self.a, self.b)}: the gap in win rate is "
            f"{w.points(sign * self.difference, digits)} points (95% interval "
            f"{w.points_range(low, high, digits)}) after {self.games:,} games{cut}."
        )

    def _repr_html_(self) -> str:
        return document.snippet(repr(self), [])

    @property
    def _chart(self) -> Chart:
        title = self._headline(f"{w.shortened(self.a)} (A)", f"{w.shortened(self.b)} (B)")
        return course_charts.narrowing(self.history, self.margin, title)

    def plot(self, ax: "Axes | None" = None) -> "Figure":
        """The interval as it narrowed."""
        return self._chart.figure(ax)


def _differences(
    match: Match, seed: int, opponents: Sequence[int], first: int, count: int
) -> tuple[np.ndarray, np.ndarray]:
    (a, cut_a), (b, cut_b) = (duel.scores(match, seed, i, opponents, first, count) for i in (0, 1))
    return np.round(lone_win_rates(a) - lone_win_rates(b), 12), cut_a + cut_b


def _margin(margin: Any) -> float:
    in_points = isinstance(margin, str) and margin.strip().endswith("%")
    value = (
        text.number("margin", margin.strip()[:-1]) / 100
        if in_points
        else text.number("margin", margin)
    )
    if not 0 <= value < 0.5:
        raise InputError(
            f"margin must be a win rate from 0 to under 0.5, not {text.shown(margin)}. "
            "Write half a point as 0.005 or 0.5%."
        )
    return value


def compare(
    a: Entry,
    b: Entry,
    field: Entries | None = None,
    *,
    game: str | None = None,
    players: int | None = None,
    games: int | float | str | None = None,
    margin: float | str = 0.005,
    seed: int | None = None,
    rules: Any = None,
    progress: bool = True,
    **execution: Unpack[Execution],
) -> Comparison:
    """Give `a` and `b` the same seat on the same deals against the same opponents.

    Each opponent is drawn from `field`, by default from `a` and `b`. Play stops once one of them is
    better, their win rates are within `margin`, or `games` have been played. The interval holds
    whenever it stops.

    >>> compare("planner", "greedy", seed=1).verdict
    'a'
    """
    played = entries.choose_game(game, [a, b])
    options, players = played.rules_type._from(rules), played.players(players)
    pair = [entries.resolve_one(played, entry) for entry in (a, b)]
    entrants = [*entries.distinct(pair), *entries.resolve(played, field)]
    opponents = range(2, len(entrants)) or range(2)
    per_block = 2 * players
    most = -(
        -text.count("games", DEFAULT_GAMES if games is None else games, records.MAX_GAMES)
        // per_block
    )
    evidence = Evidence(_margin(margin), most)
    setup = records.describe(played, options, records.choose_seed(seed), entrants)
    command = text.command(
        "compare",
        *(records.entry(stored) for stored in setup["entrants"][:2]),
        *records.entry_flags(setup, range(2, len(entrants))),
        *records.setup_flags(setup | {"players": players}),
        *("--margin", evidence.margin, "--games", most * per_block),
    )
    unfinished = 0
    with (
        Progress(progress) as bar,
        Pool(**execution) as pool,
        running.reproduced_by(lambda _: command),
    ):
        if seed is None:
            bar.say(f"Seed {setup['seed']}")
        match = pool.match(played, options, players, pool.prepare(played, entrants))
        bar.start(most * per_block)
        job = functools.partial(_differences, match, setup["seed"], opponents)
        for first, count, (differences, cut) in pool.spans(job, 0, most, 1 << 13):
            evidence.add(differences)
            used = evidence.looks[-1][0] - first if evidence.verdict else count
            unfinished += int(cut[: used * players].sum())
            if evidence.verdict:
                break
            bar.advance(count * per_block)
    history = pd.DataFrame(evidence.looks, columns=["games", "difference", "ci_low", "ci_high"])
    history["games"] *= per_block
    blocks, difference, low, high = evidence.looks[-1]
    return Comparison(
        entrants[0].label,
        entrants[1].label,
        str(evidence.verdict),
        difference,
        low,
        high,
        blocks * per_block,
        evidence.margin,
        setup["seed"],
        unfinished,
        history,
    )
