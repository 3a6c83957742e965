"""Which option is too strong, which is a trap, and which is dead? And what should a card cost?"""

import base64
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any, Unpack

from simkit.commands.impact import journal, options, prices
from simkit.commands.impact.players import FOLDER as PLAYER
from simkit.commands.impact.result import Impact
from simkit.commands.impact.study import NothingToMeasure, Study
from simkit.core import text
from simkit.core.adapter import GameAdapter
from simkit.core.entrant import Entrant
from simkit.core.options import RulesLike
from simkit.engine.playable_game import PlayableGame
from simkit.errors import InputError
from simkit.game.cards import editing
from simkit.lookup import catalogue, entries
from simkit.runs import manifests
from simkit.runs.code_changes import SAMPLE, Replayed
from simkit.runs.run import Execution, NewResultsFolder, Run
from simkit.runs.store import PathName, write_file

DEFAULT_MARGIN = 0.1
_MOST_GAMES = 10**7


def impact(
    strategy: entries.Entries | None = None,
    *,
    game: catalogue.Choice = None,
    players: int | None = None,
    games: int | float | str | None = None,
    margin: float | str | None = None,
    adjust: str | None = None,
    question: str | None = None,
    keep: str | Iterable[str] = (),
    seed: int | None = None,
    rules: RulesLike = None,
    out: PathName | NewResultsFolder | None = None,
    resume: bool = False,
    progress: bool = True,
    **execution: Unpack[Execution],
) -> Impact:
    """Bar one seat from each option in turn, on the same deals, and count what that costs it.

    All seats play `strategy`; by default a player is trained. An option is a must-have if its ban
    surely costs over `margin` of the games. `games` is the most for an option. `adjust` names a
    column of the card table, in which to find new numbers for the broken cards of `question`,
    apart from those in `keep`.

    >>> impact("trader", game="tideport", seed=1).options
    """
    own: dict[str, Any] = {
        "players": players,
        "games": None if games is None else text.count("games", games, _MOST_GAMES),
        "margin": None if margin is None else text.rate("margin", margin, 1, "0.1 or 10%"),
    }
    if resume:
        run = _ImpactRun.reopen(out, [game], strategy, seed=seed, rules=rules, **own)
        manifests.refuse_changes(run.setup, **_chosen(run.game, adjust, question, keep))
        return run.execute(progress, execution)
    played = catalogue.turn_based(entries.choose_game(game, strategy), "no move can be barred")
    named = entries.resolve(played, strategy)
    if len(named) > 1:
        raise InputError(f"All seats play one strategy. Pick one, as in -s {named[0].name}.")
    entries.refuse_handicaps(named, "all seats play alike")
    own |= _chosen(played, adjust, question, keep) | {
        "players": played.players(players),
        "margin": DEFAULT_MARGIN if margin is None else own["margin"],
        "is_named": bool(named),
        "tables": _as_they_are(played) if adjust else [],
    }
    run = _ImpactRun.begin(out, played, played.rules(rules), seed, named or _ready(played), **own)
    return run.execute(progress, execution)


def _chosen(
    game: GameAdapter, adjust: str | None, question: str | None, keep: str | Iterable[str]
) -> dict[str, Any]:
    """As the game spells them."""
    offered = options.of(catalogue.turn_based(game)).values()
    asked = None if question is None else options.question_named(question, offered)
    tables = {id(o.table): o.table for o in offered if o.table and asked in (None, o.question)}
    column = None if adjust is None else prices.column_named(adjust, list(tables.values()))
    cards = dict.fromkeys(option.name for option in offered if option.table)
    kept = [
        text.choice("card", name, cards) for name in ([keep] if isinstance(keep, str) else keep)
    ]
    if kept and not column:
        raise InputError("--keep names cards that --adjust is to leave alone. Add --adjust COLUMN.")
    return {"adjust": column, "question": asked, "keep": sorted(set(kept)) or None}


def _as_they_are(game: PlayableGame) -> list[str]:
    """The card tables, whose files may be edited before the run is resumed."""
    return [base64.b64encode(editing.as_csv(table)).decode() for table in game.layout.tables]


def _ready(game: GameAdapter) -> list[Entrant]:
    """The game's own strategies that do not search, and `random`."""
    found = entries.resolve(game, game.study().skills)
    return entries.distinct(e for e in found if not (e.is_slow or e.looks_ahead or e.is_batched))


class _ImpactRun(Run[Impact]):
    kind, folder = "impact", journal.FOLDER

    def result(self) -> Impact:
        return Impact(self.store)

    @cached_property
    def _study(self) -> Study:
        return Study(self)

    def execute(self, progress: bool, execution: Execution) -> Impact:
        """What only the first games can show to be bad input leaves no run behind."""
        is_new = not self.store.parts
        try:
            return super().execute(progress, execution)
        except NothingToMeasure:
            if is_new:
                self.store.discard(self.folder, PLAYER)
            raise

    def play(self) -> None:
        if "found" not in self.setup:
            found, tables = self._study.findings()
            for name, data in tables.items():
                write_file(self.store.path / name, data)
            self.setup["found"] = found

    def replay(self, doubted: Sequence[int]) -> Iterator[Replayed]:
        """The first games without a ban."""
        done, played = self._study.journal.done, 0
        for job in self._study.main.unbarred_jobs(range(1, 3)) if "budget" in self.setup else ():
            if job.name in done and played < SAMPLE:
                again, played = job.make()(), played + job.games
                yield job.games, all(again[k] == done[job.name][k] for k in ("results", "counts"))
