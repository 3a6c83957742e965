"""Plays the stages of a balance study."""

import contextlib
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial

from simkit.commands.balance import ladders, timing, trained_trials, trials
from simkit.commands.balance.answers import Answers
from simkit.commands.balance.metrics import NOISE, SEAT_POINTS
from simkit.commands.balance.plan import HANDICAP, LADDER, MAIN, SWEEP, StudyPlan, Trial, TrialKey
from simkit.commands.balance.result import Balance
from simkit.commands.balance.tables import StudyTables
from simkit.commands.balance.trial_run import Job, TrialRun
from simkit.core import bundled
from simkit.core.entrant import Entrant
from simkit.core.features import Features
from simkit.core.match import Match
from simkit.core.study import Sums
from simkit.errors import InputError, Interrupted, NotEnoughData
from simkit.learning import network, player
from simkit.lookup import entries
from simkit.report.wording import duration
from simkit.runs.code_changes import Replayed
from simkit.runs.result import REPORT
from simkit.runs.run import Execution
from simkit.runs.store import Store

_STAGE = 100_000  # trial numbers for each stage after those of simkit 0.1
_TIMED_DECISIONS = 4000
_FOR_RACES = (
    *("games", "rounds", "round_score", "place_", "lone", "among", "unfinished"),
    *("seat_", "half_"),
)
"""The totals that a sweep or a later heat keeps start so."""


def _for_races(call: Callable[[], Sums]) -> Sums:
    return {name: values for name, values in call().items() if name.startswith(_FOR_RACES)}


def _as_begun(call: Callable[[], Sums]) -> Sums:
    """A study of simkit 0.1 pools the seats' scores, in its later trials too."""
    return {name: values for name, values in call().items() if name not in SEAT_POINTS}


class BalanceRun(TrialRun[Balance]):
    kind = "balance"
    _is_resumed = False

    def result(self) -> Balance:
        """Rows follow the order of the totals, which after a resumption only the store has."""
        return Balance(self.store, None if self._is_resumed else self.totals)

    def execute(self, progress: bool, execution: Execution) -> Balance:
        try:
            return super().execute(progress, execution)
        except Interrupted as stop:
            with contextlib.suppress(NotEnoughData, InputError):
                found = Balance(Store.open(stop.path))
                found._write_summaries(report=True)
                stop.args = (f"{found}\n\nThe report is {found.path / REPORT}\n{stop}",)
            raise

    @cached_property
    def _ready(self) -> tuple[Entrant, ...]:
        """The skills, then whoever makes their careless moves."""
        careless = bundled.random_entrant(self.game)
        ready = *self.entrants, careless
        for game in self.game_list:
            ready = self.pool.prepare(game, ready)
        self.keep_modes(ready)
        return ready

    @cached_property
    def _noisy(self) -> list[Entrant]:
        return [replace(skill, noise=NOISE) for skill in self._ready]

    @cached_property
    def _searchers(self) -> dict[int, Entrant]:
        """By budget."""
        own = ladders.Ladders.of(self.setup)
        ready = tuple(entries.resolve(self.game, own.searcher))
        for game in self.game_list:
            ready = self.pool.prepare(game, ready)
        return {0: self._ready[-1]} | {n: ready[0].with_budget(own.effort(n)) for n in own.budgets}

    def play(self) -> None:
        """Later stages look closer at what the first found."""
        self._is_resumed = bool(self.totals)
        self.setup["progress"]["complete"] = False
        if self.setup.get("ladders", ()) is None:
            self.setup["ladders"] = self._sized_ladders()._asdict()
        plan, self._costs = StudyPlan(self.setup), dict[Hashable, float]()
        levels = list(plan.levels())
        main = [trial for trial in levels if trial.key.role == MAIN]
        self._estimate(plan)
        self.play_trials(main, 0)
        self.play_trials(list(plan.ladders()), _STAGE)  # a study that is stopped has its answers
        self.play_trials(levels[len(main) :], len(main))
        found = Answers(StudyTables(self.setup, {t.key: self.totals[t.key] for t in levels}))
        podiums = plan.fresh((key.variant, key.players) for *_, key in found.podiums())
        self.play_trials([*podiums, *plan.slowed(found.tables.finer_handicaps())], len(levels))
        for heat in range(1, found.heats):
            wanted = Answers(StudyTables(self.setup, self.totals)).wanted(heat)
            again = [plan.again(key, *sizes) for key, sizes in wanted.items()]
            self.play_trials(again, (1 + heat) * _STAGE)
        self.setup["progress"]["complete"] = True

    @cached_property
    def _random_games(self) -> dict[tuple[str, int], tuple[Match, Sums]]:
        """A few for each variant and number of players; in plain Python, very few."""
        found = {}
        for trial in StudyPlan(self.setup).levels():
            if trial.key.role == MAIN and not trial.skill:
                match = replace(self.match_for(trial), entrants=self._ready[-1:])
                count = trials.GROUPS if self.pool.compiles and not match.plain_rules else 4
                sums = trials.play(match, self.setup["seed"], trials.GameRanges(range(count)))
                found[trial.key.variant, trial.key.players] = match, sums
        return found

    def _sized_ladders(self) -> ladders.Ladders:
        """Plain Python, or a game that never ends, would need hours for them, so it gets none."""
        matches, played = zip(*self._random_games.values(), strict=True)
        if (
            self.setup.get("metrics")
            or not self.pool.compiles
            or any(m.plain_rules for m in matches)
        ):
            return ladders.Ladders()
        sums = trials.total(played)
        if sums["unfinished"].sum() == sums["games"].sum():
            return ladders.Ladders()
        moves, rounds = (max(1, sums[n].sum() / sums["games"].sum()) for n in ("moves", "rounds"))
        searchers = {game.study().searcher for game in self.game_list}
        if any(match.game.cannot_sample(match.rules, match.players) for match in matches):
            searchers = {""}
        searcher = searchers.pop() if len(searchers) == 1 else ""
        sized, top = ladders.sized(self.setup, searcher, moves, rounds), self.setup["top_skill"]
        is_dear = self._ready[top].plain or self._ready[top].is_batched or self.setup["slow"][top]
        return sized._replace(top_times=1) if is_dear else sized

    def _estimate(self, plan: StudyPlan) -> None:
        """Each later heat of a race costs about as much as its first."""
        is_raced, work = len(self.setup["variants"]) > ladders.MANY, 0.0
        heats = Answers(StudyTables(self.setup, {})).heats
        for key, trial in plan.first_heat.items():
            is_repeated = key.role == SWEEP or (is_raced and key.role == LADDER)
            if key not in self.totals:
                work += (heats if is_repeated else 1) * sum(job.work for job in self.jobs(trial))
        if (seconds := timing.REPORT + work / self.pool.workers) > 2 * timing.REPORT:
            self.bar.say(f"This study will take about {duration(seconds)}.")
        self.bar.start(0, work=work, seconds=work / self.pool.workers)

    def replay(self, doubted: Sequence[int]) -> Iterator[Replayed]:
        stored = [trial for trial in StudyPlan(self.setup).levels() if trial.key in self.totals]
        for skill in doubted:
            own = [t for t in stored if t.skill == skill] or [t for t in stored if t.below == skill]
            yield from self.sample_of(own)

    def match_for(self, trial: Trial) -> Match:
        if (key := trial.key._replace(heat=0)) not in self._matches:
            self._matches[key] = self._new_match(trial)
        return self._matches[key]

    @cached_property
    def _matches(self) -> dict[TrialKey, Match]:
        return {}

    def _new_match(self, trial: Trial) -> Match:
        if trial.key.role == LADDER:
            return self._seated(trial, self._searchers[trial.skill], self._searchers[trial.below])
        skill, slowing = self._ready[trial.skill], self.game.study().slowing
        if trial.key.role == HANDICAP and slowing:
            skill = skill.with_values(slowing.apply(skill.strategy, int(trial.key.detail)))
        return self._seated(trial, skill, self._ready[trial.below], self._noisy[trial.skill])

    def _seated(self, trial: Trial, *seated: Entrant) -> Match:
        rules = (game := self.game_list[trial.game]).rules(trial.rules)
        return self.pool.match(game, rules, trial.key.players, seated, self._ready[-1])

    def jobs(self, trial: Trial) -> list[Job]:
        is_trained = trial.key.skill == ladders.Ladders.of(self.setup).trained
        jobs = self._trainings(trial) if is_trained else self._pieces(trial)
        if "ladders" in self.setup and not trial.key.heat and trial.key.role != SWEEP:
            return jobs
        thin = _for_races if "ladders" in self.setup else _as_begun
        return [job._replace(call=partial(thin, job.call)) for job in jobs]

    def _pieces(self, trial: Trial) -> list[Job]:
        """No clock has a say in how a trial is cut, since sums round by their order."""
        match, is_ladder = self.match_for(trial), trial.key.role == LADDER
        size = (
            2000 // trial.skill if is_ladder else 20 if self.setup["slow"][trial.skill] else 20_000
        )
        alike, lone = (self._cost(trial, match, kind) for kind in ("alike", "lone"))
        if match.is_all_ours and len(trial.games) * max(alike, lone) < timing.BRIEF:
            match = match.untimed()
        play = partial(trials.play, match, self.setup["seed"], is_swept=trial.key.role == SWEEP)
        return [
            Job(
                partial(play, g), len(g), timing.JOB + len(g) * alike + len(g.lone) * (lone - alike)
            )
            for g in trial.games.split(size)
        ]

    def _cost(self, trial: Trial, match: Match, kind: str) -> float:
        """Roughly the seconds that one game of this kind takes. One variant is timed for all."""
        if not getattr(trial.games, kind):
            return 0.0
        is_ladder = trial.key.role == LADDER
        searches = is_ladder or self.setup["slow"][trial.skill]
        cell = trial.key.variant, trial.key.players
        length = self._lengths.get(cell, 1.0) ** (2 if searches else 1)
        like = kind, is_ladder, trial.skill, trial.below, trial.key.players, trial.game

        def play(count: int) -> None:
            games = replace(trials.GameRanges(range(0)), **{kind: range(count)})
            trials.play(replace(match, spot_checks=None), 0, games)

        if like not in self._costs:
            self._costs[like] = timing.seconds_each(play) / length
        return self._costs[like] * length

    @cached_property
    def _lengths(self) -> dict[tuple[str, int], float]:
        """By variant and players, as a multiple of the first's, or of any value of a sweep."""
        moves = {
            cell: max(1.0, sums["moves"].sum() / sums["games"].sum())
            for cell, (_, sums) in self._random_games.items()
        }
        return {cell: count / next(iter(moves.values())) for cell, count in moves.items()}

    def note_time(self, trial: Trial, seconds: float) -> None:
        spent, stage = self.setup["progress"].setdefault("seconds", {}), timing.stage(trial)
        spent[stage] = round(spent.get(stage, 0.0) + seconds, 4)

    @cached_property
    def _classes(self) -> dict[tuple[str, int], tuple[Match, Features]]:
        return {}

    def _class(self, trial: Trial) -> tuple[Match, Features]:
        if (cell := (trial.key.variant, trial.key.players)) not in self._classes:
            game = self.game_list[trial.game]
            setting = game.rules(trial.rules), trial.key.players
            features = game.features(game.describe_features([setting]))
            blank = network.over(network.untrained(features, 0), network.shapes(features))
            learners = [player.entrant(cls, features, blank) for cls in game.learners]
            learner, recorder = self.pool.prepare(game, learners, *setting)
            seated = learner, self._ready[trial.below], recorder, self._ready[-1]
            self._classes[cell] = self._seated(trial, *seated), features
        return self._classes[cell]

    def _trainings(self, trial: Trial) -> list[Job]:
        play = partial(trained_trials.play, *self._class(trial), self.setup["seed"])
        decisions = ladders.Ladders.of(self.setup).decisions
        if "training" not in self._costs:
            short = partial(play, min(decisions, _TIMED_DECISIONS), 0, trials.GameRanges(range(0)))
            self._costs["training"] = min(map(timing.seconds, (short, short))) / _TIMED_DECISIONS
        work = decisions * self._costs["training"]
        return [
            Job(
                partial(play, decisions, index, games),
                len(games) + 2 * len(games.lone),
                work,
            )
            for index, games in enumerate(trial.games.pieces(trained_trials.PLAYERS))
        ]
