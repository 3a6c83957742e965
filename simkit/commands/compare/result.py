"""The result of a comparison."""

import dataclasses
import functools
import io
import json
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from simkit.commands.compare import report
from simkit.core.sides import BY_SCORE, BY_WIN
from simkit.errors import InputError
from simkit.report import document
from simkit.report import wording as w
from simkit.report.chart import Chart
from simkit.runs import manifests
from simkit.runs.result import RunResult, resume_command
from simkit.runs.store import MANIFEST, Part, Store
from simkit.stats.intervals import require
from simkit.stats.sequential import ConfidenceSequence, ScoreSequence

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

SUMMARY, HISTORY, PLOT = "comparison.json", "comparison.csv", "comparison.png"
_FACTS = "a b verdict difference ci_low ci_high games margin seed unfinished".split()
_METHOD = (
    "The interval holds at every look at once, so it was fair to stop as soon as it gave an "
    "answer. A gap that is found early tends to be overstated: trust the interval."
)


def read_blocks(run: Store, part: Part) -> pd.DataFrame:
    return pd.read_parquet(io.BytesIO(run.read(part)))


def add(evidence: ConfidenceSequence, blocks: pd.DataFrame) -> None:
    if isinstance(evidence, ScoreSequence):
        evidence.add_scores(blocks.a_score.to_numpy(), blocks.b_score.to_numpy())
    else:
        evidence.add(np.asarray(np.round(blocks.a_win_rate - blocks.b_win_rate, 12)))


def weigh(run: Store) -> tuple[ConfidenceSequence, int]:
    """The evidence of the stored blocks, and how many of their games are unfinished."""
    setup, unfinished = run.manifest, 0
    kind = ScoreSequence if setup.get("objective") == BY_SCORE else ConfidenceSequence
    most = setup["progress"]["games_wanted"] // (2 * manifests.sides_of(setup).count)
    evidence = kind(np.nan if setup["margin"] is None else setup["margin"], most)
    for blocks in (read_blocks(run, part) for part in run.parts):
        add(evidence, blocks)
        unfinished += int(blocks.unfinished.sum())
    return evidence, unfinished


@dataclasses.dataclass(repr=False, eq=False)
class Comparison(RunResult):
    """What `compare` returns. It prints as one sentence. Rates are fractions."""

    a: str
    b: str
    verdict: str
    """"a", "b", "equivalent" or "undecided"."""
    difference: float
    """A's win rate less B's, or with the objective "score", their mean scores'."""
    ci_low: float
    ci_high: float
    games: int
    margin: float
    seed: int
    unfinished: int
    """Games played that a limit of the simulation cut short."""
    history: pd.DataFrame
    """The estimate and its interval at each look."""
    objective: str = BY_WIN

    def __post_init__(self) -> None:
        self.path = self._home = Path()
        self.complete = True

    def _headline(self, a: str, b: str) -> str:
        margin = f"{100 * self.margin:g} percentage points"
        if self.objective == BY_SCORE:
            margin = f"{self.margin:g} points"
        return {
            "a": f"{a} is better than {b}",
            "b": f"{b} is better than {a}",
            "equivalent": f"{a} and {b} are equivalent to within {margin}",
            "undecided": f"It is undecided whether {a} or {b} is better",
        }[self.verdict]

    def __repr__(self) -> str:
        sign = -1 if self.verdict == "b" else 1
        figures = sign * self.difference, *sorted((sign * self.ci_low, sign * self.ci_high))
        if self.objective == BY_SCORE:
            gap, low, high = (w.signed(x, self.ci_high - self.ci_low) for x in figures)
            size = f"mean score is {gap} points"
        else:
            digits = w.digits_for(abs(self.ci_low), abs(self.ci_high))
            gap, low, high = (w.points(x, digits) for x in figures)
            size = f"win rate is {gap} percentage points"
        cut = f", though {self.unfinished:,} games were cut short" if self.unfinished else ""
        return (
            f"{self._headline(self.a, self.b)}: the gap in {size} (95% interval {low} to {high}) "
            f"after {self.games:,} games{cut}."
        )

    def _repr_html_(self) -> str:
        return document.snippet(repr(self), self._document.warnings)

    @property
    def _chart(self) -> Chart:
        a, b = w.short_labels([self.a, self.b])
        title = self._headline(f"{a} (A)", f"{b} (B)")
        return report.narrowing(self.history, self.margin, title, self.objective)

    def plot(self, ax: "Axes | None" = None) -> "Figure":
        """The interval as it narrowed."""
        return self._chart.figure(ax)

    @functools.cached_property
    def _document(self) -> document.Document:
        sections = [document.Section("How the answer narrowed", _METHOD, [self._chart])]
        subtitle = f"{self.games:,} games, seed {self.seed}"
        return document.Document(f"{self.a} against {self.b}", subtitle, [repr(self)], sections)

    @property
    def _facts(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in (*_FACTS, "objective")}

    def _summaries(self) -> Iterator[tuple[str, bytes]]:
        yield PLOT, self._chart.render("png")
        yield HISTORY, document.csv_bytes(self.history)
        yield SUMMARY, json.dumps(self._facts, indent=1).encode()


class StoredComparison(Comparison):
    """One whose games are stored."""

    def __init__(self, run: Store) -> None:
        setup, (evidence, self.unfinished) = run.manifest, weigh(run)
        require(
            len(evidence.looks), f"This comparison has no result yet. Run:\n  {resume_command(run)}"
        )
        RunResult.__init__(self, run, complete=evidence.verdict is not None)
        self.a, self.b = (entrant["label"] for entrant in setup["entrants"][:2])
        self.verdict, self.margin = evidence.verdict or "undecided", evidence.margin
        blocks, self.difference, self.ci_low, self.ci_high = evidence.looks[-1]
        self.objective, per_block = (
            setup.get("objective", BY_WIN),
            2 * manifests.sides_of(setup).count,
        )
        self.games = blocks * per_block
        self.history = pd.DataFrame(
            evidence.looks, columns=["games", "difference", "ci_low", "ci_high"]
        )
        self.history["games"] *= per_block

    @functools.cached_property
    def _document(self) -> document.Document:
        setup = self._run.manifest
        field = manifests.entry_flags(setup, range(2, len(setup["entrants"])))
        limits = "--margin", self.margin, "--games", setup["progress"]["games_wanted"]
        opponents = [entrant["label"] for entrant in setup["entrants"][2:] or setup["entrants"]]
        method = (
            "A and B took the same seat on the same deals, against the same opponents, drawn from "
            f"{w.listed(opponents)}. {_METHOD}"
        )
        if not manifests.sides_of(setup).has_opponents:
            method = f"There is no opponent, so A and B each played the same deals. {_METHOD}"
        return self._page(
            f": {self.a} against {self.b}",
            f"{w.players(setup['players'])}, {self.games:,} games, seed {self.seed}",
            [repr(self)],
            [document.Section("How the answer narrowed", method, [self._chart])],
            [
                manifests.entry(setup, 0),
                manifests.entry(setup, 1),
                *field,
                *manifests.objective_flags(setup),
                *limits,
            ],
            unfinished=0,  # the finding counts them
        )


def is_summary(path: Path) -> bool:
    """simkit 0.1 kept a comparison's answer, but not its games, nor what game they were of."""
    return (path / SUMMARY).exists() and not (path / MANIFEST).exists()


def read_summary(path: Path) -> Comparison:
    try:
        stored = json.loads((path / SUMMARY).read_bytes())
        facts = {name: stored[name] for name in _FACTS}
        result = Comparison(**facts, history=pd.read_csv(path / HISTORY))
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(f"The comparison in {path} is damaged ({error!r}).") from None
    result.path = result._home = path.absolute()
    return result
