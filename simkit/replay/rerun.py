"""Plays a tournament's games again from its seed, and checks them against what it stored."""

import contextlib
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from simkit.core import text
from simkit.core.entrant import Entrant
from simkit.core.match import Match
from simkit.core.results import Results
from simkit.errors import RunError
from simkit.lookup import catalogue
from simkit.lookup.entries import Entries
from simkit.replay.stored_games import ReplayDiffers, StoredGames
from simkit.replay.transcript import Transcript, transcribe
from simkit.runs import code_changes, command_lines, manifests, parquet, restoring
from simkit.runs.pool import Pool
from simkit.runs.run import reproduced_by
from simkit.runs.schedule import Schedule
from simkit.runs.store import Part, Store


def schedule_of(run: Store) -> Schedule:
    setup = run.manifest
    sides = manifests.sides_of(setup)
    return Schedule(setup["schedule"], len(setup["entrants"]), sides, (*setup["lineup"],))


def stored_results(run: Store, part: Part) -> Results:
    setup, figures = run.manifest, catalogue.of_record(run.manifest).figures
    return parquet.decode(
        run.read(part), figures, manifests.sides_of(setup), manifests.cuts_stand(setup)
    )


def replay_command(run: Store, game_id: int) -> str:
    return text.command("replay", run.path, game_id, *command_lines.own_code_flags(run.manifest))


def _play_block(match: Match, seed: int, block: int, tables: np.ndarray) -> Results:
    return match.play(seed, block * len(tables), tables, len(tables))


def sample(
    run: Store, pool: Pool, match: Match, present: Sequence[int], doubted: Sequence[int]
) -> Iterator[code_changes.Replayed]:
    """The first stored blocks of each doubted entrant. `match` seats those that are `present`."""
    schedule, job = schedule_of(run), partial(_play_block, match, run.manifest["seed"])
    size = schedule.block
    wanted = dict.fromkeys(doubted, -(-code_changes.SAMPLE // size))
    for part in run.parts:
        first = part["first_game"] // size
        lineups, chosen = schedule.lineups(first, part["games"] // size), set[int]()
        playable = np.isin(lineups, present).all(axis=1)
        for entrant, count in wanted.items():
            blocks = np.flatnonzero(playable & (lineups == entrant).any(axis=1))[:count].tolist()
            wanted[entrant] -= len(blocks)
            chosen.update(blocks)
        if blocks := sorted(chosen):
            stored = stored_results(run, part).planes
            seated = (schedule.seated(np.searchsorted(present, lineups[[b]])) for b in blocks)
            jobs = (partial(job, first + b, s) for b, s in zip(blocks, seated, strict=True))
            for block, again in zip(blocks, pool.map(jobs), strict=True):
                yield size, np.array_equal(again.planes, stored[:, block * size :][:, :size])
        if not any(wanted.values()):
            return


class StoredTournament(NamedTuple):
    """A stored tournament, with what is needed to play it again."""

    run: Store
    game: catalogue.Choice
    strategies: Entries | None
    known: Sequence[Entrant] | None = None
    """The entrants, if the run has just been played."""

    def games(self) -> Iterator[StoredGames]:
        """Those that are stored, a part at a time."""
        schedule = schedule_of(self.run)
        for part in self.run.parts:
            first, count, block = part["first_game"], part["games"], schedule.block
            tables = schedule.tables(first // block, count // block)
            scores = stored_results(self.run, part).scores
            yield StoredGames(first + np.arange(count), tables, scores, block)

    @contextlib.contextmanager
    def match(self, pool: Pool, seated: Sequence[int], again: str) -> Iterator[Match]:
        """Of those entrants. `again` is the command that supplies users' code."""
        run, setup, players = self.run, self.run.manifest, self.run.manifest["players"]
        (game,) = restoring.game_list(setup, [self.game], again)
        if self.known is not None and self.strategies is None:
            entrants = [self.known[index] for index in seated]
        else:
            entrants = restoring.restore(setup, game, self.strategies, again, seated)
        changes = code_changes.CodeChanges(setup, [game], dict(zip(seated, entrants, strict=True)))
        own = [index for index in changes.edited if not setup["entrants"][index]["bundled"]]
        rules, doubted = game.rules(setup["rules"]), seated if changes.edited_games else own
        with pool, reproduced_by(lambda number: f"{replay_command(run, number)} --no-compile"):
            pool.has_faulty_rules = setup.get("faulty_rules", False)
            pool.is_by_score = manifests.is_by_score(setup)
            match = pool.match(game, rules, players, pool.prepare(game, entrants, rules, players))
            changes.confirm(sample(run, pool, match, seated, doubted))
            try:
                yield match
            except ReplayDiffers as error:
                if changes:
                    raise changes.refusal() from None
                raise RunError(
                    "Game {} replays with the scores {}, but the run stored {}. A strategy or the "
                    "game depends on more than its state and `rng`; `simkit check` finds out on "
                    "what.".format(*error.args)
                ) from None

    def replay(self, game_id: int, pool: Pool) -> Transcript:
        run, setup, block = self.run, self.run.manifest, schedule_of(self.run).block
        number = text.integer("The game", game_id, 0, setup["progress"]["games_wanted"] - 1)
        table = schedule_of(run).tables(number // block, 1)[number % block]
        present, seats = np.unique(table, return_inverse=True)
        with self.match(pool, present.tolist(), replay_command(run, number)) as match:
            transcript = transcribe(match, setup["seed"], number, seats, block)
            for part in run.parts:
                if 0 <= (row := number - part["first_game"]) < part["games"]:
                    stored = stored_results(run, part).scores[row].tolist()
                    if stored != transcript["scores"]:
                        raise ReplayDiffers(number, transcript["scores"], stored)
        return transcript
