"""Round robins."""

import functools
from collections.abc import Iterator
from typing import Any, Unpack

from simkit.analysis.tally import Tally
from simkit.api import running
from simkit.api.result import Result, read_tally, remove_summaries, replay_command, schedule_of
from simkit.api.running import Execution, InResults
from simkit.core import entries, text
from simkit.core.entrant import Entrant
from simkit.core.entries import Entries
from simkit.core.match import Match
from simkit.errors import InputError
from simkit.reporting.progress import Progress
from simkit.runner import parts, records
from simkit.runner.pool import Pool
from simkit.runner.schedule import LINEUP, MIXED, ROUND_ROBIN
from simkit.runner.store import Place, Store

_KIND = "tournament"


def run_tournament(
    strategies: Entries | None = None,
    *,
    game: str | None = None,
    players: int | None = None,
    games: int | float | str | None = None,
    seed: int | None = None,
    rules: Any = None,
    lineup: bool = False,
    schedule: str | None = None,
    out: Place | InResults | None = None,
    resume: bool = False,
    report: bool = True,
    progress: bool = True,
    **execution: Unpack[Execution],
) -> Result:
    """Play a balanced round robin.

    `strategies` are names as for `-s`, strategy objects or classes, or a dict of those by label;
    by default, the fast bundled ones. `rules` is a `Rules` object, a dict or a TOML file. With
    `lineup` the strategies are the one table to play; `schedule="mixed"` also plays tables with
    repeated entrants. `out` is the run directory; without it the games are kept only as long as
    the result. `resume` continues the run in `out`, or extends it to a larger `games`.

    >>> run_tournament(["duck", "random"], games=1000, seed=1).standings
    """
    wanted = None if games is None else text.count("games", games, records.MAX_GAMES)
    kind = _schedule_kind(lineup, schedule)
    if resume:
        run = running.earlier_run(out, _KIND)
        given = {"game": game and game.lower(), "players": players, "seed": seed, "schedule": kind}
        records.refuse_changes(run.manifest, rules=rules, **given)
        setup = run.manifest
        entrants = records.restore(setup, strategies, running.resume_command(run))
        wanted = wanted or setup["progress"]["games_wanted"]
        if wanted <= setup["progress"]["games_done"] - setup["players"]:
            done = setup["progress"]["games_done"]
            raise InputError(f"This run already has {done:,} games; --games can only extend it.")
    else:
        setup, entrants = _plan(strategies, game, players, seed, rules, kind or ROUND_ROBIN)
        running.check_out(out)
    played, options = records.game_and_rules(setup)
    players, wanted = setup["players"], wanted or played.default_games
    total = -(-wanted // players) * players

    with Progress(progress) as bar, Pool(**execution) as pool:
        if total != wanted:
            bar.say(f"Rounded up to {total:,} games, so that each deal is played from every seat.")
        if not resume:
            run = running.new_run(out, _KIND, setup | {"progress": {"games_wanted": total}})
            if seed is None:
                bar.say(f"Seed {setup['seed']}")
        with running.recording(run), running.reproduced_by(lambda n: replay_command(run, n)):
            run.manifest["progress"]["games_wanted"] = total
            run.drop_damaged(parts.FOLDER)
            remove_summaries(run)
            match = pool.match(played, options, players, pool.prepare(played, entrants))
            tally = read_tally(run)
            _play(run, match, tally, pool, bar)
            result = Result(run, tally, entrants)
            if out is not None:
                result._write_summaries(report)
    if out is None:
        running.discard_with(result, run)
    return result


def _schedule_kind(lineup: bool, schedule: str | None) -> str | None:
    if lineup and schedule is not None:
        raise InputError("--lineup plays one table, so it cannot go with --schedule.")
    if schedule is None:
        return LINEUP if lineup else None
    return text.choice("schedule", schedule, (ROUND_ROBIN, MIXED))


def _plan(
    strategies: Entries | None, name: str | None, players: Any, seed: Any, rules: Any, kind: str
) -> tuple[dict[str, Any], list[Entrant]]:
    game = entries.choose_game(name, strategies)
    options = game.rules_type._from(rules)
    named = entries.resolve(game, entries.fast_bundled(game) if strategies is None else strategies)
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
    setup = records.describe(game, options, records.choose_seed(seed), entrants)
    return setup | {"players": game.players(players), "schedule": kind, "lineup": table}, entrants


def _gaps(run: Store) -> Iterator[tuple[int, int]]:
    """The stretches of blocks that are still to be played."""
    players, start = run.manifest["players"], 0
    stored = [(part["first_game"] // players, part["games"] // players) for part in run.parts]
    for first, count in [*stored, (run.manifest["progress"]["games_wanted"] // players, 0)]:
        if start < first:
            yield start, first
        start = first + count


def _play(run: Store, match: Match, tally: Tally, pool: Pool, bar: Progress) -> None:
    """Parts are stored in order, so a run that stops is a prefix of the schedule, and balanced."""
    players = match.players
    job = functools.partial(parts.play, match, schedule_of(run), run.manifest["seed"])
    tally.add(0, job(0, 0)[1])  # an empty batch compiles the rest before the clock starts
    bar.start(run.manifest["progress"]["games_wanted"], tally.blocks * players)
    for start, stop in list(_gaps(run)):
        for first, count, (data, results) in pool.spans(job, start, stop, parts.LARGEST // players):
            run.add(parts.file_name(first), data, first_game=first * players, games=count * players)
            tally.add(first, results)
            bar.advance(count * players)
