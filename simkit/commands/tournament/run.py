"""Round robins."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, Unpack

from simkit.commands.tournament.result import SUMMARIES, Result, read_tally
from simkit.core import text
from simkit.core.options import GameRules
from simkit.core.results import Results
from simkit.errors import InputError
from simkit.lookup import entries
from simkit.lookup.catalogue import Choice
from simkit.replay import rerun
from simkit.report.progress import Progress
from simkit.runs import manifests, pace, parquet
from simkit.runs.code_changes import Replayed
from simkit.runs.run import Destination, Execution, NewResultsFolder, Run
from simkit.runs.schedule import LINEUP, MIXED, ROUND_ROBIN
from simkit.runs.store import PathName

_UNFITTED = "unfitted"
"""In a manifest, until its first game: which of its budgets are defaults, to be fitted."""


def run_tournament(
    strategies: entries.Entries | None = None,
    *,
    game: Choice = None,
    players: int | None = None,
    games: int | float | str | None = None,
    seed: int | None = None,
    rules: Any = None,
    lineup: bool = False,
    schedule: str | None = None,
    objective: str | None = None,
    out: PathName | NewResultsFolder | None = None,
    resume: bool = False,
    report: bool = True,
    progress: bool = True,
    **execution: Unpack[Execution],
) -> Result:
    """Play a balanced round robin.

    `strategies` are names as for `-s`, strategy objects or classes, or a dict of those by label;
    by default, the game's own. `game` is a bundled name, a file or a class. `rules` is a `Rules`
    object, a dict or a TOML file. With `lineup` the strategies are the one table to play;
    `schedule="mixed"` also plays tables with repeated entrants. `objective="score"` ranks by mean
    score. `out` is the run directory; without it the games are kept only as long as the result.
    `resume` continues the run in `out`, or extends it to a larger `games`.

    >>> run_tournament(["duck", "random"], games=1000, seed=1).standings
    """
    wanted = None if games is None else text.count("games", games, manifests.MAX_GAMES)
    kind = _schedule_kind(lineup, schedule)
    if resume:
        given = {"players": players, "seed": seed, "rules": rules, "schedule": kind}
        run = _TournamentRun.reopen(out, [game], strategies, objective=objective, **given)
    else:
        with Progress(progress):  # to choose the entrants, it may compile and probe the game
            settings = players, seed, rules, kind or ROUND_ROBIN, objective, out
            run = _begin(strategies, game, *settings, execution.get("compiled", True))
    run.report = report
    if not resume:
        run.setup[_UNFITTED] = {"games": True, "search": strategies is None}
    if wanted and _UNFITTED in run.setup:
        run.setup[_UNFITTED]["games"] = False
    default = run.game.default_games(any(entrant.is_slow for entrant in run.entrants))
    block = rerun.schedule_of(run.store).block
    run.aim_for(wanted, default, block)
    return run.execute(progress, execution)


def _schedule_kind(lineup: bool, schedule: str | None) -> str | None:
    if lineup and schedule is not None:
        raise InputError("--lineup plays one table, so it cannot go with --schedule.")
    if schedule is None:
        return LINEUP if lineup else None
    return text.choice("schedule", schedule, (ROUND_ROBIN, MIXED))


def _begin(
    strategies: entries.Entries | None,
    name: Choice,
    players: int | None,
    seed: int | None,
    rules: GameRules,
    kind: str,
    objective: str | None,
    out: Destination,
    compiles: bool,
) -> "_TournamentRun":
    game = entries.choose_game(name, strategies)
    options = game.rules(rules)
    if strategies is None:
        usual = game.default_field(options, game.players(players))
        strategies = [e for e in usual or entries.fast_bundled(game) if compiles or e != "mcts"]
    named = entries.resolve(game, strategies)
    if not named:
        raise InputError("Name at least one strategy, or pass None for the bundled ones.")
    table: tuple[int, ...] = ()
    if kind == LINEUP:
        if len(named) not in (game.player_counts if players is None else [game.players(players)]):
            seats = players or " or ".join(map(str, game.player_counts))
            raise InputError(f"--lineup needs one -s for each of {seats} seats, not {len(named)}.")
        players, (entrants, table) = len(named), entries.lineup(named)
    else:
        entrants = entries.distinct(named)
    sides = game.sides(options, players := game.players(players))
    if kind == MIXED and not sides.has_opponents:
        raise InputError(f"{game.title} has no opponents to mix. Leave out --schedule.")
    own = {"players": players, "schedule": kind, "lineup": table}
    return _TournamentRun.begin(
        out, game, options, seed, entrants, objective=sides.objective(objective), **own
    )


class _TournamentRun(Run[Result]):
    kind, folder, outdated = "tournament", parquet.FOLDER, SUMMARIES

    def replay(self, doubted: Sequence[int]) -> Iterator[Replayed]:
        return rerun.sample(self.store, self.pool, self.match, range(len(self.entrants)), doubted)

    def games_cut(self) -> int:
        return read_tally(self.store).unfinished

    def reproduction(self, game_id: int) -> str:
        return rerun.replay_command(self.store, game_id)

    def result(self) -> Result:
        return Result(self.store, self._tally, self.entrants, self.game)

    def play(self) -> None:
        """Parts are stored in order, so a run that stops is a balanced prefix of the schedule."""
        seconds = self._fit_defaults()
        self._tally = tally = read_tally(self.store)
        block = tally.schedule.block
        job = partial(parquet.play, self.match, tally.schedule, self.setup["seed"])
        tally.add(0, job(0, 0)[1])  # an empty batch compiles the rest before the clock starts
        wanted, done = self.setup["progress"]["games_wanted"], tally.blocks * block
        self.bar.expect((wanted - done) * seconds / self.pool.workers)
        self.bar.start(wanted, done)
        for gap in list(self._gaps(block)):
            spans = self.pool.spans(job, *gap, parquet.LARGEST // block)
            for first, count, (data, results) in spans:
                if data is None:
                    self.store.hold((first, results), self._pack, len(results) / parquet.small())
                else:
                    self.store.flush()
                    self._add(first, len(results), data)
                tally.add(first, results)
                self.bar.advance(count * block)
            self.store.flush()

    def _fit_defaults(self) -> float:
        """What is chosen is stored, as if it had been asked for. Gives the seconds for a game."""
        unfitted = self.setup.get(_UNFITTED, {})
        is_default = [bool(unfitted.get("search")) and e.name == "mcts" for e in self.entrants]
        progress, workers = self.setup["progress"], self.pool.workers
        if any(is_default):
            (iterations, games), seconds = pace.fitted(self.match, workers, is_default)
            self._give_search(is_default.index(True), iterations)
        else:
            seconds = pace.seconds_a_game(self.match)
            games = pace.affordable_games(seconds, workers)
        block = rerun.schedule_of(self.store).block
        is_cut = games < min(pace.STEPS[0].games, progress["games_wanted"] - block)
        if unfitted.get("games") and is_cut:
            progress["games_wanted"] = games = -(-games // block) * block
            self.bar.say(
                f"Searching this game is slow, so {games:,} are played. --games sets more."
            )
        self.setup.pop(_UNFITTED, None)
        return seconds

    def _give_search(self, index: int, iterations: int) -> None:
        """Its label stays `mcts`, and its entry has the number."""
        if iterations < pace.STEPS[0].iterations:
            self.bar.say(f"mcts gets {iterations} iterations here. For more: -s mcts:iterations=N")
        named, seated = list(self.entrants), list(self.match.entrants)
        for entrants in named, seated:
            entrants[index] = entrants[index].with_budget(iterations)
        self.entrants, self.match = named, replace(self.match, entrants=tuple(seated))
        self.setup["entrants"][index] |= manifests.describe_entrant(named[index])

    def _pack(self, pieces: list[tuple[int, Results]]) -> None:
        first, results = pieces[0][0], Results.joined([piece for _, piece in pieces])
        data = parquet.encode(self.match, self._tally.schedule, first, results)
        self._add(first, len(results), data)

    def _add(self, first: int, games: int, data: bytes) -> None:
        first_game = first * self._tally.schedule.block
        self.store.add(parquet.file_name(first), data, first_game=first_game, games=games)

    def _gaps(self, block: int) -> Iterator[tuple[int, int]]:
        """The stretches of blocks that are still to be played."""
        stored = [(p["first_game"] // block, p["games"] // block) for p in self.store.parts]
        start = 0
        for first, count in [*stored, (self.setup["progress"]["games_wanted"] // block, 0)]:
            if start < first:
                yield start, first
            start = first + count
