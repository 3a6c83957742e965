"""Is A better than B? Play until the answer is sure."""

import os
from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import Any, Unpack

import numpy as np
import pandas as pd

from simkit.commands.compare import result
from simkit.core import text
from simkit.core.match import Match
from simkit.core.sides import BY_SCORE, BY_WIN
from simkit.errors import InputError
from simkit.lookup import entries
from simkit.lookup.catalogue import Choice
from simkit.runs import manifests, versus_field
from simkit.runs.code_changes import Replayed
from simkit.runs.result import REPORT
from simkit.runs.run import Execution, NewResultsFolder, Run
from simkit.runs.store import PathName

DEFAULT_GAMES = 4_000_000
DEFAULT_MARGIN = 0.005


def _margin(margin: Any, objective: str) -> float | None:
    """By score, None leaves it to the first games."""
    if margin is None:
        return None if objective == BY_SCORE else DEFAULT_MARGIN
    if objective == BY_SCORE:
        return float(text.number("margin, in points,", margin, 0))
    return text.rate("margin", margin, 0.5, "half a point as 0.005 or 0.5%")


def compare(
    a: entries.Entry | None = None,
    b: entries.Entry | None = None,
    field: entries.Entries | None = None,
    *,
    game: Choice = None,
    players: int | None = None,
    games: int | float | str | None = None,
    margin: float | str | None = None,
    objective: str | None = None,
    seed: int | None = None,
    rules: Any = None,
    progress: bool = True,
    out: PathName | NewResultsFolder | None = None,
    resume: bool = False,
    **execution: Unpack[Execution],
) -> result.Comparison:
    """Give `a` and `b` the same seat on the same deals against the same opponents.

    Each opponent is drawn from `field`, by default from `a` and `b`. Play stops once one of them is
    better, their win rates are within `margin`, or `games` have been played. The interval holds
    whenever it stops. With `objective="score"` mean scores count instead, and `margin` is in
    points. `resume` continues the run in `out`, or extends it to a larger `games`.

    >>> compare("planner", "greedy", seed=1).verdict
    'a'
    """
    wanted = None if games is None else text.count("games", games, manifests.MAX_GAMES)
    if resume:
        if isinstance(out, (str, os.PathLike)) and result.is_summary(Path(out).expanduser()):
            raise InputError("simkit 0.1 kept no games of a comparison. Start a new one.")
        supplied = [*entries.listed(a), *entries.listed(b), *entries.listed(field)]
        given = {"players": players, "seed": seed, "rules": rules, "objective": objective}
        run = _ComparisonRun.reopen(out, [game], supplied, **given)
        if margin is not None:
            asked = _margin(margin, run.setup.get("objective", BY_WIN))
            manifests.refuse_changes(run.setup, margin=asked)
    else:
        if a is None or b is None:
            raise InputError("Name the two strategies, as in `simkit compare planner greedy`.")
        played = entries.choose_game(game, [a, b])
        pair = [entries.resolve_one(played, entry) for entry in (a, b)]
        entrants = [*entries.distinct(pair), *entries.resolve(played, field)]
        sides = played.sides(played.rules(rules), players := played.players(players))
        entries.refuse_opponents(played, sides, entrants[2:], "-s")
        objective = sides.objective(objective)
        own = {"players": players, "objective": objective, "margin": _margin(margin, objective)}
        run = _ComparisonRun.begin(out, played, rules, seed, entrants, **own)
    block = 2 * run.sides.count
    run.aim_for(wanted, -(-DEFAULT_GAMES // block) * block, block)
    return run.execute(progress, execution)


def _blocks(match: Match, seed: int, first: int, count: int) -> pd.DataFrame:
    """A worker's job."""
    opponents = range(2, len(match.entrants)) or range(2)
    a, b = (versus_field.play(match, seed, one, opponents, first, count) for one in (0, 1))
    rates = {"a_win_rate": a.win_rate, "b_win_rate": b.win_rate, "a_lead": a.lead, "b_lead": b.lead}
    numbers = np.arange(first, first + count)
    more = {"unfinished": a.unfinished + b.unfinished, "a_score": a.score, "b_score": b.score}
    return pd.DataFrame({"block": numbers, **rates, **more})


class _ComparisonRun(Run[result.Comparison]):
    kind, folder = "compare", "blocks"
    outdated = result.SUMMARY, result.HISTORY, result.PLOT, REPORT

    @cached_property
    def _job(self) -> "partial[pd.DataFrame]":
        return partial(_blocks, self.match, self.setup["seed"])

    def replay(self, doubted: Sequence[int]) -> Iterator[Replayed]:
        sides = self.sides.count
        wanted = -(-self.sample_size // sides)
        for part in self.store.parts:
            if not wanted:
                break
            stored = result.read_blocks(self.store, part)[:wanted]
            first, wanted = part["first_block"], wanted - len(stored)
            spans = self.pool.spans(self._job, first, first + len(stored), len(stored))
            again = pd.concat(blocks for *_, blocks in spans)
            yield 2 * sides * len(stored), np.allclose(again[stored.columns], stored, 0, 1e-9)

    def games_cut(self) -> int:
        return result.weigh(self.store)[1]

    def result(self) -> result.Comparison:
        return result.StoredComparison(self.store)

    def play(self) -> None:
        job, per_block, done = self._job, 2 * self.sides.count, 0
        for part in list(self.store.parts):  # evidence is weighed in order, so a gap ends it
            if part["first_block"] == done:
                done += part["games"] // per_block
            else:
                self.store.parts.remove(part)
        self.store.sweep(self.folder)
        evidence, _ = result.weigh(self.store)
        job(0, 0)  # compiles the rest before the clock starts
        self.expect((evidence.most - done) * per_block, "at most about")
        self.bar.start(evidence.most * per_block, done * per_block)
        spans = self.pool.spans(job, done, evidence.most, 1 << 13)
        while not evidence.verdict:
            first, count, blocks = next(spans)
            result.add(evidence, blocks)
            used = evidence.looks[-1][0] - first if evidence.verdict else count
            self.store.hold(blocks[:used], self._pack)
            self.bar.advance(used * per_block)
        self.pool.stop()

    def _pack(self, pieces: list[pd.DataFrame]) -> None:
        blocks = pd.concat(pieces)
        first, games = int(blocks.block.iloc[0]), 2 * self.sides.count * len(blocks)
        data = blocks.to_parquet(index=False, compression="zstd")
        file = f"{self.folder}/part-{first:012d}.parquet"
        self.store.add(file, data, first_block=first, games=games)
