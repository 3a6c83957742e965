"""A game at the terminal."""

import itertools
from pathlib import Path

from simkit.core import text
from simkit.core.adapter import GameAdapter
from simkit.core.entrant import Entrant
from simkit.core.options import GameRules, RulesLike
from simkit.errors import InputError
from simkit.lookup import entries
from simkit.lookup.catalogue import Choice, turn_based
from simkit.replay import terminal
from simkit.replay.transcript import Transcript
from simkit.report.progress import Progress
from simkit.runs import command_lines, store
from simkit.runs.pool import Pool
from simkit.runs.run import NewResultsFolder


def play(
    opponents: entries.Entries | None = None,
    *,
    game: Choice = None,
    players: int | None = None,
    seat: int = 0,
    seed: int | None = None,
    rules: RulesLike = None,
    out: store.PathName | NewResultsFolder | None = None,
) -> Transcript:
    """Play one game yourself. `opponents` repeat to fill the table; `out` is a file to save."""
    played = turn_based(entries.choose_game(game, opponents), "it cannot be played at the terminal")
    options, players = played.rules(rules), played.players(players)
    seat, seed = text.integer("seat", seat, 0, players - 1), text.choose_seed(seed)
    named = entries.resolve(played, opponents) if opponents else _best(played, options, players)
    entries.refuse_handicaps(named, "it counts only in runs")
    if len(named) >= players:
        raise InputError(
            f"A table of {players} has room for {players - 1} opponents, not {len(named)}."
        )
    if not (out is None or isinstance(out, NewResultsFolder)) and Path(out).expanduser().exists():
        raise InputError(f"{out} already exists. Choose another --out.")
    with Progress(True):
        others = entries.distinct(itertools.islice(itertools.cycle(named), players - 1))
        ready = Pool().prepare(played, others, options, players)
        if guess := played.sides(options, players).guess:
            print(guess)
        seated = [*ready[:seat], None, *ready[seat:]]
        transcript, left = terminal.play(played, options, seed, seated)
    if isinstance(out, NewResultsFolder):
        out = store.fresh_path(f"{played.name}-play") / "game.json"
    if out is not None:
        file = Path(out).expanduser()
        transcript.save(file)
        own = command_lines.game_flags([] if played.is_bundled else [played])
        print(f"Saved. To look back:\n  {text.command('replay', file, *own, '--review', '--html')}")
    if isinstance(left, KeyboardInterrupt):
        raise left
    return transcript


def _best(game: GameAdapter, rules: GameRules, players: int) -> list[Entrant]:
    """The default opponent, if there is a seat for one."""
    skills = entries.resolve(game, game.study().skills if players > 1 else [])
    return [e for e in skills if not e.looks_ahead or game.offers_search(rules, players)][-1:]
