"""Finds better values for a strategy's numeric parameters."""

import functools
import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np
import pandas as pd

from simkit.analysis.intervals import Estimate, ratio, require
from simkit.analysis.tally import lone_win_rates
from simkit.api import running
from simkit.api.running import Execution, InResults
from simkit.core import entries, text
from simkit.core.entrant import Entrant
from simkit.core.entries import Entries, Entry
from simkit.core.match import Match
from simkit.errors import InputError
from simkit.reporting import course_charts, document
from simkit.reporting import wording as w
from simkit.reporting.chart import Chart
from simkit.reporting.progress import Progress
from simkit.runner import duel, records
from simkit.runner.pool import Pool
from simkit.runner.schedule import first_place
from simkit.runner.search_space import SearchSpace
from simkit.runner.store import Place, Store

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_KIND, _FOLDER = "tune", "steps"
_CHECK_SHARE, _CHECK_GROUPS = 0.2, 50  # of the games, for the two final runs on fresh deals


class Tuning:
    """What `tune` returns. Rates are fractions, measured on deals that the search never saw."""

    def __init__(self, run: Store, entrant: Entrant | None = None) -> None:
        setup, steps = run.manifest, _steps(run)
        require(
            "check" in steps,
            f"This tuning run is unfinished. Resume it:\n  {running.resume_command(run)}",
        )
        check = steps.pop("check")
        start, tuned = (ratio(np.array(check[key]), np.ones(1)) for key in ("start", "tuned"))
        gain: Estimate = tuned - start
        self.path: Path = run.path.absolute()
        self.seed: int = setup["seed"]
        self.parameters: dict[str, Any] = check["parameters"]
        self.entry: str = check["entry"]
        """The tuned strategy, ready for `-s`."""
        self.strategy = entrant.with_values(self.parameters).strategy if entrant else None
        """The same as an object; None after `load`."""
        self.start_win_rate, self.win_rate = float(start.value), float(tuned.value)
        self.gain = float(gain.value)
        self.ci_low, self.ci_high = (float(bound) for bound in gain.interval())
        self.improved = self.ci_low > 0
        self.unfinished: int = check["unfinished"]
        """Games on the fresh deals that a limit of the simulation cut short."""
        rates = np.array([step["win_rates"] for step in steps.values()])
        columns = {
            "worst": rates.min(axis=1),
            "mean": rates.mean(axis=1),
            "best": rates.max(axis=1),
        }
        self.history = pd.DataFrame({"generation": np.arange(len(rates)) + 1} | columns)
        """The candidates' win rates in each generation."""
        self._fair = 1 / setup["players"]

    def __repr__(self) -> str:
        change = (
            f"from {w.percent(self.start_win_rate)} to {w.percent(self.win_rate)} on fresh deals: "
            f"{w.points(self.gain)} points "
            f"(95% interval {w.points_range(self.ci_low, self.ci_high)})."
        )
        cut = f" {self.unfinished:,} of those games were cut short." if self.unfinished else ""
        if self.improved:
            return f"Tuning raised the win rate {change}{cut}"
        return f"No gain was shown, so keep the starting values. The win rate went {change}{cut}"

    def _repr_html_(self) -> str:
        return document.snippet(repr(self), [self.entry])

    @property
    def _chart(self) -> Chart:
        title = (
            f"Tuning gained {100 * self.gain:.1f} points"
            if self.improved
            else "Tuning showed no gain"
        )
        return course_charts.tuning(
            self.history, self.start_win_rate, self.win_rate, self._fair, title
        )

    def plot(self, ax: "Axes | None" = None) -> "Figure":
        """The candidates' win rates, generation by generation."""
        return self._chart.figure(ax)


def tune(
    strategy: Entry | None = None,
    field: Entries | None = None,
    *,
    parameters: Iterable[str] | None = None,
    generations: int | None = None,
    game: str | None = None,
    players: int | None = None,
    games: int | float | str | None = None,
    seed: int | None = None,
    rules: Any = None,
    out: Place | InResults | None = None,
    resume: bool = False,
    progress: bool = True,
    **execution: Unpack[Execution],
) -> Tuning:
    """Maximise the win rate of `strategy` against `field` with CMA-ES.

    Opponents are drawn from `field`, by default the strategy as it starts. `parameters` names those
    to tune, each as "name" or "name=low:high"; by default all numeric ones. `games` is the whole
    budget, of which a fifth measures the gain on fresh deals.
    """
    budget = None if games is None else text.count("games", games, records.MAX_GAMES)
    names = (
        None
        if parameters is None
        else [parameters]
        if isinstance(parameters, str)
        else list(parameters)
    )
    if resume:
        run = running.earlier_run(out, _KIND)
        given = {"players": players, "seed": seed, "games": budget, "generations": generations}
        records.refuse_changes(
            run.manifest, game=game and game.lower(), rules=rules, tuned=names, **given
        )
        setup = run.manifest
        supplied = [*entries.listed(strategy), *entries.listed(field)]
        entrants = records.restore(setup, supplied, running.resume_command(run))
    else:
        if strategy is None:
            raise InputError("Name the strategy to tune, as in `simkit tune planner`.")
        played = entries.choose_game(game, [strategy])
        start = entries.resolve_one(played, strategy)
        entrants = [start, *(entries.resolve(played, field) or [start])]
        setup = records.describe(
            played, played.rules_type._from(rules), records.choose_seed(seed), entrants
        )
        setup |= {
            "players": played.players(players),
            "games": budget or 2 * played.default_games,
            "generations": text.whole(
                "generations", 30 if generations is None else generations, 1, 10_000
            ),
            "tuned": names,
        }
        running.check_out(out)
    space = SearchSpace(entrants[0].strategy, setup["tuned"])
    plan = _Plan(setup, space.population)
    played, options = records.game_and_rules(setup)
    with Progress(progress) as bar, Pool(**execution) as pool:
        if not resume:
            run = running.new_run(out, _KIND, setup | {"progress": {"games_wanted": plan.games}})
            if seed is None:
                bar.say(f"Seed {setup['seed']}")
        with running.recording(run), running.reproduced_by(lambda _: running.resume_command(run)):
            run.drop_damaged(_FOLDER)
            match = pool.match(played, options, setup["players"], pool.prepare(played, entrants))
            bar.start(plan.games, run.manifest["progress"]["games_done"])
            _check(run, plan, match, _search(run, plan, space, match, pool, bar), pool, bar)
            result = Tuning(run, entrants[0])
            if out is not None:
                running.write_file(run.path / "tuning.png", result._chart.render("png"))
    if out is None:
        running.discard_with(result, run)
    return result


class _Plan:
    """How the budget is spent. Each generation has its own deals, and the check has later ones."""

    def __init__(self, setup: dict[str, Any], population: int) -> None:
        self.seed, self.generations, players = setup["seed"], setup["generations"], setup["players"]
        blocks = setup["games"] / players
        self.per_candidate = max(
            1, int(blocks * (1 - _CHECK_SHARE) / self.generations / population)
        )
        self.per_group = max(1, int(blocks * _CHECK_SHARE / 2 / _CHECK_GROUPS))
        self.generation_games = self.per_candidate * population * players
        self.check_games = 2 * _CHECK_GROUPS * self.per_group * players
        self.games = self.generations * self.generation_games + self.check_games


def _steps(run: Store) -> dict[Any, Any]:
    return {part["step"]: json.loads(run.read(part)) for part in run.parts}


def _trial(
    match: Match, values: dict[str, Any], seed: int, first: int, count: int
) -> tuple[float, float, int]:
    """A candidate's win rate, its mean lead over the table, and its unfinished games."""
    trying = replace(match, entrants=(match.entrants[0].with_values(values), *match.entrants[1:]))
    wins = lead = unfinished = 0
    for start in range(first, first + count, 1 << 14):
        size = min(1 << 14, first + count - start)
        scores, cut = duel.scores(trying, seed, 0, range(1, len(match.entrants)), start, size)
        wins += lone_win_rates(scores).sum()
        lead += (first_place(scores).mean() - scores.mean()) * size
        unfinished += int(cut.sum())
    return float(wins / count), float(lead / count), unfinished


def _search(
    run: Store, plan: _Plan, space: SearchSpace, match: Match, pool: Pool, bar: Progress
) -> dict[str, Any]:
    """Stored generations are told to the optimiser again, which brings it to where it was."""
    optimiser, stored = space.optimiser(plan.seed), _steps(run)
    for generation in range(plan.generations):
        points = [optimiser.ask() for _ in range(space.population)]
        if generation not in stored:
            deals = plan.seed, generation * plan.per_candidate, plan.per_candidate
            jobs = (
                functools.partial(_trial, match, space.values(point), *deals) for point in points
            )
            wins, leads, _ = zip(*pool.map(jobs), strict=True)
            stored[generation] = {
                "points": np.array(points).tolist(),
                "win_rates": wins,
                "leads": leads,
            }
            file, data = (
                f"{_FOLDER}/part-{generation:05d}.json",
                json.dumps(stored[generation]).encode(),
            )
            run.add(file, data, step=generation, games=plan.generation_games)
            bar.advance(plan.generation_games)
        step = stored[generation]
        # The lead only breaks ties, which matters while no candidate wins at all.
        losses = -np.array(step["win_rates"]) - 1e-9 * np.array(step["leads"])
        optimiser.tell(list(zip(np.array(step["points"]), losses, strict=True)))
    return space.values(optimiser.mean)


def _check(
    run: Store, plan: _Plan, match: Match, best: dict[str, Any], pool: Pool, bar: Progress
) -> None:
    if "check" in _steps(run):
        return
    fresh = plan.generations * plan.per_candidate

    def jobs() -> Iterator[Any]:
        for group in range(_CHECK_GROUPS):
            deals = plan.seed, fresh + group * plan.per_group, plan.per_group
            yield from (functools.partial(_trial, match, values, *deals) for values in ({}, best))

    trials: list[Sequence[float]] = []
    for trial in pool.map(jobs()):
        trials.append(trial)
        bar.advance(plan.per_group * match.players)
    wins, _, unfinished = zip(*trials, strict=True)
    check = {
        "parameters": best,
        "entry": entries.typed(match.entrants[0].with_values(best)),
        "start": wins[::2],
        "tuned": wins[1::2],
        "unfinished": sum(unfinished),
    }
    run.add(
        f"{_FOLDER}/part-check.json",
        json.dumps(check).encode(),
        step="check",
        games=plan.check_games,
    )
