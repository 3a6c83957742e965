"""Finds better values for a strategy's numeric parameters."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, partial
from typing import Any, Unpack

import numpy as np

from simkit.commands.tune.plan import CHECK_GROUPS, CandidateResult, TuningPlan, try_candidate
from simkit.commands.tune.result import Tuning, read_steps
from simkit.commands.tune.search_space import SearchSpace
from simkit.core import text
from simkit.core.sides import BY_SCORE
from simkit.core.text import Record
from simkit.errors import InputError
from simkit.lookup import entries
from simkit.lookup.catalogue import Choice
from simkit.runs import manifests, versus_field
from simkit.runs.code_changes import Replayed
from simkit.runs.run import Execution, NewResultsFolder, Run
from simkit.runs.store import PathName


def tune(
    strategy: entries.Entry | None = None,
    field: entries.Entries | None = None,
    *,
    parameters: Iterable[str] | None = None,
    generations: int | None = None,
    objective: str | None = None,
    game: Choice = None,
    players: int | None = None,
    games: int | float | str | None = None,
    seed: int | None = None,
    rules: Any = None,
    out: PathName | NewResultsFolder | None = None,
    resume: bool = False,
    progress: bool = True,
    **execution: Unpack[Execution],
) -> Tuning:
    """Maximise the win rate of `strategy` against `field`, or its score, with CMA-ES.

    Opponents are drawn from `field`, by default the strategy as it starts. `parameters` names those
    to tune, each as "name" or "name=low:high"; by default all numeric ones. `games` is the whole
    budget, of which a fifth measures the gain on fresh deals.
    """
    budget = None if games is None else text.count("games", games, manifests.MAX_GAMES)
    parameters = [parameters] if isinstance(parameters, str) else parameters
    names = None if parameters is None else [*parameters]
    own: dict[str, Any] = {
        "players": players,
        "games": budget,
        "generations": generations,
        "tuned": names,
        "objective": objective,
    }
    if resume:
        supplied = [*entries.listed(strategy), *entries.listed(field)]
        run = _TuningRun.reopen(out, [game], supplied, seed=seed, rules=rules, **own)
    else:
        if strategy is None:
            raise InputError("Name the strategy to tune, as in `simkit tune planner`.")
        played = entries.choose_game(game, [strategy])
        start = entries.resolve_one(played, strategy)
        sides = played.sides(played.rules(rules), played.players(players))
        entries.refuse_opponents(played, sides, opponents := entries.resolve(played, field), "-s")
        entrants = [start, *(opponents or [start])]
        own |= {
            "players": played.players(players),
            "objective": sides.objective(objective),
            "games": budget or 2 * played.default_games(any(e.is_slow for e in entrants)),
            "generations": text.integer(
                "generations", 30 if generations is None else generations, 1, 10_000
            ),
        }
        run = _TuningRun.begin(out, played, rules, seed, entrants, **own)
    run.refuse_other_ranges()
    run.setup["ranges"], run.setup["progress"]["games_wanted"] = str(run.space), run.plan.games
    return run.execute(progress, execution)


class _TuningRun(Run[Tuning]):
    kind, folder = "tune", "steps"

    @cached_property
    def space(self) -> SearchSpace:
        return SearchSpace(self.entrants[0].strategy, self.setup["tuned"])

    @cached_property
    def plan(self) -> TuningPlan:
        return TuningPlan(self.setup, self.space.population)

    def refuse_other_ranges(self) -> None:
        """No source hash covers them. simkit 0.1 did not store them, but its points show some."""
        self.store.forget_damaged()
        steps, now = read_steps(self.store).values(), str(self.space)
        shapes = {np.shape(step["points"]) for step in steps if "points" in step}
        then = self.setup.get("ranges", now if shapes <= {self.space.shape} else "others")
        if then != now:
            raise InputError(
                f"The tuned parameters have changed: they are now {now}, and were {then}. "
                "Restore them, or start a new run."
            )

    def _job(self, values: dict[str, Any], blocks: range) -> Callable[[], CandidateResult]:
        return partial(try_candidate, self.match, self.setup["seed"], values, blocks)

    def _try(self, generation: int, points: Iterable[Any]) -> Iterator[CandidateResult]:
        blocks = self.plan.generation(generation)
        return self.pool.map(self._job(self.space.values(np.array(p)), blocks) for p in points)

    def replay(self, doubted: Sequence[int]) -> Iterator[Replayed]:
        """Only each candidate's totals are stored, so whole candidates play again."""
        games = self.plan.per_candidate * self.sides.count
        wanted = -(-self.sample_size // games)
        for generation, step in read_steps(self.store).items():
            points = step.get("points", [])[:wanted]
            for index, again in enumerate(self._try(generation, points) if points else ()):
                stored = step["win_rates"][index], step["leads"][index]
                yield games, np.allclose(again[:2], stored, 0, 1e-9)
            wanted -= len(points)

    def result(self) -> Tuning:
        return Tuning(self.store, self.entrants[0])

    def play(self) -> None:
        versus_field.play(self.match, 0, 0, [1], 0, 0)  # compiles the rest before the clock starts
        self.expect(self.plan.games - self.setup["progress"]["games_done"])
        self.bar.start(self.plan.games, self.setup["progress"]["games_done"])
        stored = read_steps(self.store)
        best = self._search(stored)
        if "check" not in stored:
            self._add("check", self._check(best), self.plan.check_games)

    def _add(self, step: int | str, facts: Record, games: int) -> None:
        file = f"{self.folder}/part-{step:0>5}.json"
        self.store.add(file, json.dumps(facts).encode(), step=step, games=games)

    def _search(self, stored: dict[Any, dict[str, Any]]) -> dict[str, Any]:
        """Stored generations are told to the optimiser again, which brings it to where it was."""
        optimiser = self.space.optimiser(self.setup["seed"])
        for generation in range(self.setup["generations"]):
            points = [optimiser.ask() for _ in range(self.space.population)]
            if (step := stored.get(generation)) is None:
                wins, leads, _, scores = zip(*self._try(generation, points), strict=True)
                step = {"points": np.array(points).tolist(), "win_rates": wins, "leads": leads}
                step["scores"] = scores
                self._add(generation, step, self.plan.generation_games)
                self.bar.advance(self.plan.generation_games)
            losses = -self._merits(step)
            optimiser.tell(list(zip(np.array(step["points"]), losses, strict=True)))
        return self.space.values(optimiser.mean)

    def _merits(self, step: Record) -> np.ndarray:
        if self.setup.get("objective") == BY_SCORE:
            return np.array(step["scores"])
        # Points only break ties, which matters while no candidate wins at all.
        points = step["leads" if self.sides.has_opponents else "scores"]
        return np.asarray(np.array(step["win_rates"]) + 1e-9 * np.array(points))

    def _check(self, best: dict[str, Any]) -> dict[str, Any]:
        groups = map(self.plan.check, range(CHECK_GROUPS))
        trials = []
        for done in self.pool.map(self._job(v, blocks) for blocks in groups for v in ({}, best)):
            trials.append(done)
            self.bar.advance(self.plan.per_group * self.sides.count)
        wins, _, unfinished, scores = zip(*trials, strict=True)
        return {
            "parameters": best,
            "entry": entries.typed(self.entrants[0].with_values(best)),
            "start": wins[::2],
            "tuned": wins[1::2],
            "start_scores": scores[::2],
            "tuned_scores": scores[1::2],
            "unfinished": sum(unfinished),
        }
