"""The result of a comparison."""

import dataclasses
import functools
import io
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from simkit.commands.compare import report
from simkit.core.sides import BY_SCORE, BY_WIN
from simkit.errors import InputError
from simkit.report import document
from simkit.runs import manifests
from simkit.runs.command_lines import resume_command
from simkit.runs.result import RunResult, SingleChartResult
from simkit.runs.store import MANIFEST, Part, Store
from simkit.stats.intervals import require
from simkit.stats.sequential import ConfidenceSequence, ScoreSequence

SUMMARY, HISTORY, PLOT = "comparison.json", "comparison.csv", "comparison.png"
_HISTORY = ["games", "difference", "ci_low", "ci_high"]
_FACTS = "a b verdict difference ci_low ci_high games margin seed unfinished".split()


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
class Comparison(SingleChartResult):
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

    def __repr__(self) -> str:
        return report.sentence(self)

    @functools.cached_property
    def _document(self) -> document.Document:
        return report.short_page(self)

    @property
    def _facts(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in (*_FACTS, "objective")}

    def _summaries(self) -> Iterator[tuple[str, bytes]]:
        yield PLOT, self._document.charts[0].render("png")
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
        self.objective = setup.get("objective", BY_WIN)
        per_block = 2 * manifests.sides_of(setup).count
        self.games = blocks * per_block
        self.history = pd.DataFrame(evidence.looks, columns=_HISTORY)
        self.history["games"] *= per_block

    @functools.cached_property
    def _document(self) -> document.Document:
        return report.page(self)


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
