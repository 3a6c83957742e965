"""Why does a strategy lose? Reviews its choices over many stored games."""

import itertools
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from simkit.commands.explain.losses import MIN_DEALS, Losses, standing_out
from simkit.commands.explain.move_costs import BETTER, COST, NUMBER, REAL_COST, MoveReviewer
from simkit.commands.explain.result import Explanation, ReviewedChoices
from simkit.core import text
from simkit.engine.rollouts import NONE
from simkit.jit.struct import Ints
from simkit.lookup import catalogue
from simkit.replay.rerun import StoredTournament
from simkit.replay.stored_games import StoredGames
from simkit.replay.transcript import Transcript, transcribe
from simkit.report.progress import Progress
from simkit.runs import command_lines
from simkit.runs.pool import Pool
from simkit.runs.run import Execution
from simkit.stats.intervals import require

SECONDS, MOST_GAMES = 25.0, 20_000
"""Unless the games are given."""

_LARGEST_JOB, _TABLES = 512, 2048  # games
_SUSPECTS, _SHOWN = 20, 5  # positions
_USUAL = 0.4  # of a situation's cost, from which one wrong move is named


def explain(
    rerun: StoredTournament,
    label: str,
    wanted: int | None,
    home: Path,
    progress: bool,
    execution: Execution,
) -> Explanation:
    setup = rerun.run.manifest
    catalogue.turn_based(catalogue.of_record(setup), "its moves cannot be judged")
    labels = [entrant["label"] for entrant in setup["entrants"]]
    entrant = labels.index(label if label in labels else text.choice("label", label, labels))
    games = _games_of(rerun, entrant, wanted or MOST_GAMES)
    too_few = (
        f"To be explained, {labels[entrant]} needs {MIN_DEALS * games.per_deal} games or more."
    )
    require(_deals(games) >= MIN_DEALS, too_few)
    words = ["explain", rerun.run.path, labels[entrant], *command_lines.own_code_flags(setup)]
    pool, everyone = Pool(**execution), range(len(labels))
    with Progress(progress) as bar, rerun.match(pool, everyone, text.command(*words)) as match:
        game = catalogue.turn_based(match.game)
        reviewer = MoveReviewer(
            replace(match, is_judged=True), setup["seed"], entrant, _tables(games, entrant)
        )
        reviewer = _calibrated(reviewer, games)
        games, frames = _reviewed(reviewer, games, pool, bar, wanted is None)
        require(len(frames), f"{labels[entrant]} never had a choice in these games.")
        frame = pd.concat(frames, ignore_index=True)
        seats = np.repeat(games.numbers, match.sides.best(games.tables == entrant).sum(axis=1))
        losses = Losses(frame.game_id.to_numpy() // games.per_deal, seats // games.per_deal)
        costs, real = frame[COST].to_numpy(), frame[REAL_COST].to_numpy()
        kinds = {each.name: each for each in game.situations(frame)}
        table = losses.by_situation(costs, ((name, each.is_in) for name, each in kinds.items()))
        table["words"] = [kinds[name].words for name in table.situation]
        clear = standing_out(table, losses.a_game(costs).value).situation
        top = frame[kinds[clear.iloc[0]].is_in] if len(clear) else frame
        found = ReviewedChoices(
            labels[entrant],
            len(games.numbers),
            len(frame),
            losses.a_game(costs),
            losses.a_game(real),
            losses.a_game(real - costs),
            table,
            _habit(top, game.layout.moves),
            list(_spotlights(reviewer, games, top)),
            _method(reviewer),
        )
    return Explanation(found, setup, home, text.command(*words, "--games", found.games))


def _games_of(rerun: StoredTournament, entrant: int, wanted: int) -> StoredGames:
    found = []
    for games in rerun.games():
        found.append(games.only(np.flatnonzero((games.tables == entrant).any(axis=1))[:wanted]))
        if not (wanted := wanted - len(found[-1].numbers)):
            break
    numbers, tables, scores = map(np.concatenate, zip(*(g[:-1] for g in found), strict=True))
    return StoredGames(numbers, tables, scores, found[0].per_deal)


def _tables(games: StoredGames, entrant: int) -> Ints:
    """Some that it sat at, each turned so that it comes first."""
    rows, seats = np.nonzero(games.tables[:_TABLES] == entrant)
    return np.array([np.roll(games.tables[r], -s) for r, s in zip(rows, seats, strict=True)])


def _deals(games: StoredGames) -> int:
    return len(np.unique(games.numbers // games.per_deal))


def _calibrated(reviewer: MoveReviewer, games: StoredGames) -> MoveReviewer:
    """This also compiles all that is needed."""
    match = reviewer.match
    judge, chosen = reviewer.judge, reviewer.chosen(games.only(slice(match.players)))
    if chosen is None:
        return reviewer
    some = slice(None, None, -(-len(chosen.moves) // 40))
    positions, moves = chosen.positions.only(np.arange(len(chosen.moves))[some]), chosen.moves[some]
    judge.tries(positions, np.full((len(moves), 1), NONE), 0, plain=match.plain_rules)
    return replace(reviewer, costly=judge.costly_points(positions, moves, match.plain_rules))


def _reviewed(
    reviewer: MoveReviewer, games: StoredGames, pool: Pool, bar: Progress, is_timed: bool
) -> tuple[StoredGames, list[pd.DataFrame]]:
    began = last = time.monotonic()
    total, frames = len(games.numbers), []
    bar.start(0 if is_timed else total, work=SECONDS if is_timed else None)
    job = partial(reviewer.costs, games)
    for start, count, frame in pool.spans(job, 0, total, _LARGEST_JOB):
        frames += [] if frame is None else [frame]
        done, now = games.only(slice(start + count)), time.monotonic()
        bar.advance(count, max(now - last, 1e-6) if is_timed else None)
        if is_timed and (last := now) - began > SECONDS and _deals(done) >= MIN_DEALS:
            break
    return done, frames


def _method(reviewer: MoveReviewer) -> str:
    if reviewer.judge.has_own_rollouts:
        return "the game's search played the round out"
    is_seated = reviewer.stand_ins[reviewer.entrant] != NONE
    return (
        "the run's strategies played on, as it cannot know which it faces"
        if is_seated
        else "all played on at random"
    )


def _habit(choices: pd.DataFrame, names: Sequence[str]) -> tuple[str, str] | None:
    """A move that it makes in place of a better one, if that is much of the cost."""
    costs = choices[choices[BETTER] != NONE].groupby(["move", BETTER])[COST].sum()
    if not (len(costs) and costs.max() > _USUAL * costs.clip(lower=0).sum()):
        return None
    made, better = costs.idxmax()
    return names[made], names[better]


def _spotlights(
    reviewer: MoveReviewer, games: StoredGames, choices: pd.DataFrame
) -> Iterator[Transcript]:
    """Games whose review is of one costly move alone."""
    match, suspects = reviewer.match, choices[choices[COST] > 0].nlargest(_SUSPECTS, COST)
    game = catalogue.turn_based(match.game)
    for loss in reviewer.costliest(games, suspects, _SHOWN):
        row, names = loss.pop("row"), game.layout.moves
        table = games.tables[np.searchsorted(games.numbers, row["game_id"])]
        record = transcribe(match, reviewer.seed, row["game_id"], table, games.per_deal)
        *_, place = next(itertools.islice(game.decisions(record), row[NUMBER], None))
        moves = {"seat": row["seat"], "played": names[row["move"]], "best": names[row[BETTER]]}
        record |= {
            "review": [place | moves | loss | {"mistake": True, "verdict": "mistake"}],
            "spotlight": row["seat"],
        }
        yield record
