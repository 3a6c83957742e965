"""The life of every long run: folder, lock, manifest, resuming, interruption and progress."""

import abc
import contextlib
import copy
import functools
import tempfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, ClassVar, Generic, Self, TypedDict, TypeVar

from simkit.core import text
from simkit.core.adapter import GameAdapter
from simkit.core.entrant import Entrant
from simkit.core.handicap import POINTS
from simkit.core.match import Match
from simkit.core.options import GameRules
from simkit.core.sides import Sides
from simkit.core.user_code import global_state
from simkit.core.watchdog import left_spinning
from simkit.errors import GameError, InputError, Interrupted, Miscompiled, RunError, StrategyError
from simkit.lookup.catalogue import Choice
from simkit.lookup.entries import Entries
from simkit.report.progress import Progress, in_notebook
from simkit.runs import code_changes, manifests, pace, restoring, set_aside, store
from simkit.runs.command_lines import resume_command
from simkit.runs.pool import Pool
from simkit.runs.result import RunResult

R = TypeVar("R", bound=RunResult)


class Execution(TypedDict, total=False):
    """Keywords of every long call. They change how fast results come, never what they are."""

    workers: int | None
    """Threads, or processes for plain-Python strategies. By default, one for each core."""
    scheduler: object
    """The address of a Dask scheduler, or a `distributed.Client`."""
    compiled: bool
    """False runs all of your code in plain Python on the calling thread, for a debugger."""
    move_timeout: float
    """Seconds after which a strategy that has not moved ends the run. By default 60."""


class NewResultsFolder:
    """As `out`: a new folder under results/, which is where the commands write."""


Destination = store.PathName | NewResultsFolder | None


class Run(abc.ABC, Generic[R]):
    """A kind of run says how to `play` what its store lacks, and to `replay` some that it has."""

    kind: ClassVar[str]
    folder: ClassVar[str]
    """Of its parts."""
    outdated: ClassVar[Sequence[str]] = ()
    """Summary files that one more game would make untrue."""
    report = True
    pool: Pool
    bar: Progress

    def __init__(
        self,
        run: store.Store,
        game_list: list[GameAdapter],
        entrants: Sequence[Entrant],
        out: Destination,
        *news: str,
    ) -> None:
        self.store, self.entrants, self._out, self._news = run, entrants, out, list(news)
        self.game_list, self.game = game_list, game_list[0]
        self._wanted: dict[str, int] = {}

    @classmethod
    def begin(
        cls,
        out: Destination,
        game: GameAdapter,
        rules: GameRules,
        seed: int | None,
        entrants: Sequence[Entrant],
        **own: Any,
    ) -> Self:
        """Nothing is written until `execute`. `own` is the rest of the manifest."""
        chosen = text.choose_seed(seed)
        options = game.rules(rules)
        setup = manifests.describe(game, options, chosen, entrants)
        sides = own.pop("sides", None) or game.sides(options, own["players"])
        setup["sides"] = sides.to_dict()
        if any(entrant.handicap.get(POINTS) for entrant in entrants) or cls.kind == "handicap":
            players = len(sides.of_seat)
            setup["head_starts_seen"] = game.keeps_head_starts(options, players)
        path = Path()
        if not (out is None or isinstance(out, NewResultsFolder)):
            store.refuse_existing(path := Path(out).expanduser())
        run = store.Store.new(path, cls.kind, {**setup, "progress": {"games_done": 0}, **own})
        return cls(run, [game], entrants, out, *[f"Seed {chosen}"] if seed is None else [])

    @classmethod
    def reopen(
        cls,
        out: Destination,
        game_list: Sequence[Choice],
        supplied: Entries | None,
        /,
        **given: object,
    ) -> Self:
        """`given` holds settings that must be the run's own, unless they are None."""
        if out is None or isinstance(out, NewResultsFolder):
            raise InputError("To resume, name the run: --resume --out RUN.")
        run = store.Store.open(out, cls.kind)
        again = resume_command(run)
        played = restoring.game_list(run.manifest, game_list, again)
        manifests.refuse_changes(run.manifest, **given)
        return cls(run, played, restoring.restore(run.manifest, played[0], supplied, again), out)

    @property
    def setup(self) -> dict[str, Any]:
        return self.store.manifest

    @functools.cached_property
    def sides(self) -> Sides:
        return manifests.sides_of(self.setup)

    def aim_for(self, games: int | None, default: int, block: int) -> None:
        """Set the length of a run that can be extended, in whole blocks of games."""
        progress = self.setup["progress"]
        games = games or progress.get("games_wanted", default)
        if games <= (done := progress["games_done"]) - block:
            raise InputError(f"This run already has {done:,} games; --games can only extend it.")
        total = -(-games // block) * block
        if total != games:
            how = "from every seat" if self.sides.has_opponents else "by every entrant"
            self._news.append(f"Rounded up to {total:,} games, so that each deal is played {how}.")
        self._wanted = {"games_wanted": total}
        progress.setdefault("games_wanted", total)

    @functools.cached_property
    def match(self) -> Match:
        game, rules = self.game, self.game.rules(self.setup["rules"])
        ready = self.pool.prepare(game, self.entrants, rules, self.setup["players"])
        self.keep_modes(ready)
        return self.pool.match(game, rules, self.setup["players"], ready)

    def keep_modes(self, ready: Sequence[Entrant]) -> None:
        """So that a resumed or replayed run plays each entrant as it was played."""
        for stored, entrant in zip(
            self.setup["entrants"], ready if self.pool.compiles else (), strict=False
        ):
            was_compiled = self.store.parts and stored.get("mode") == "compiled"
            if was_compiled and entrant.plain and self.pool.has_faults:
                raise Miscompiled(
                    "Its compiled code has since been found to differ from plain Python."
                )
            stored["mode"] = "plain" if entrant.plain else "compiled"
        if self.pool.has_faulty_rules:
            self.setup["faulty_rules"] = True

    @property
    def sample_size(self) -> int:
        """Games in which each opponent, drawn at random, sits about `code_changes.SAMPLE` times."""
        return code_changes.SAMPLE * max(1, len(self.entrants) // self.match.players)

    @abc.abstractmethod
    def play(self) -> None: ...

    @abc.abstractmethod
    def result(self) -> R: ...

    @abc.abstractmethod
    def replay(self, doubted: Sequence[int]) -> Iterator[code_changes.Replayed]:
        """Play about `code_changes.SAMPLE` stored games of each of these entrants again."""

    def games_cut(self) -> int:
        """Among those stored, and on which its result will rest."""
        return 0

    def reproduction(self, game_id: int) -> str:
        """The command that meets a fault in users' code again."""
        return resume_command(self.store)

    def execute(self, progress: bool, execution: Execution) -> R:
        with Progress(progress) as self.bar, contextlib.ExitStack() as pools:
            self.pool = pools.enter_context(Pool(**execution))
            if self._out is None:
                self.store.path = Path(tempfile.mkdtemp(prefix="simkit-"))
            elif isinstance(self._out, NewResultsFolder):
                self.store.path = store.fresh_path(f"{self.setup['game']}-{self.kind}")
            for line in self._news:
                self.bar.say(line)
            with self._recording(), reproduced_by(self.reproduction):
                while not self._is_played_faithfully():
                    pools.close()
                    self.pool = pools.enter_context(Pool(**execution))
                result = self.result()
                if self._out is None:
                    result._make_temporary()
                else:
                    result._write_summaries(self.report)
        return result

    def _is_played_faithfully(self) -> bool:
        """If not, the run is as it was before its first game, and the fault is remembered."""
        attributes, setup = dict(vars(self)), copy.deepcopy(self.setup)
        try:
            self._play_what_is_missing()
        except Miscompiled as fault:
            self.pool.stop()
            self.pool.spot_checks.mark_faulty(fault)
            self.bar.say(set_aside.start_again(self.store, self.folder, setup, str(fault)))
            vars(self).clear()
            vars(self).update(attributes)
            return False
        return True

    def _play_what_is_missing(self) -> None:
        self.pool.meanwhile = self._while_waiting
        self.bar.aside = lambda: self.pool.spot_checks.seconds
        self.pool.has_faulty_rules = self.setup.get("faulty_rules", False)
        self.store.forget_damaged()
        self.pool.is_by_score = manifests.is_by_score(self.setup)
        self._recheck()
        for name in self.outdated:
            (self.store.path / name).unlink(missing_ok=True)
        self.setup["progress"] |= self._wanted
        self.store.sweep(self.folder)
        self.pool.spot_checks.is_on = True
        self.play()
        self.store.flush()
        self.store.commit()
        self.pool.spot_checks.close(self.setup["progress"]["games_done"])

    def _while_waiting(self) -> None:
        self.store.catch_up()
        self.bar.wait()

    def expect(self, games: int, how: str = "about") -> None:
        """Say how long so many games will take, if searchers make that long."""
        self.bar.expect(games * pace.seconds_a_game(self.match) / self.pool.workers, how)

    def _recheck(self) -> None:
        changes = code_changes.CodeChanges(
            self.setup, self.game_list, dict(enumerate(self.entrants))
        )
        if self.store.parts:
            changes.refuse_edits()
        code_changes.refuse_other_winners(self.setup, self.game, self.games_cut)
        if changes and self.store.parts:
            self.bar.say("Replaying a sample of this run's games, to see that they are the same.")
            changes.accept(changes.confirm(self.replay(changes.doubted)))
        else:
            changes.accept(0)
        if self.store.parts:
            for fingerprint in changes.fingerprints:
                global_state.reseed(fingerprint)

    @contextlib.contextmanager
    def _recording(self) -> Iterator[None]:
        """If the run ends early, the error says what was kept and how to go on."""
        try:
            with self.store.writing():
                yield
        except KeyboardInterrupt:
            self.pool.stop()
            note = left_spinning() if in_notebook() else ""
            stop = Interrupted(f"Stopped. {self._kept()}\n{note}".rstrip())
            stop.path = self.store.path
            raise stop from None
        except RunError as error:
            if not isinstance(error, (StrategyError, GameError)):
                error.args = (f"{error}\n{self._kept()}".rstrip(),)
            raise

    def _kept(self) -> str:
        path = self.store.path
        if not (path / store.MANIFEST).exists():
            return ""
        games = store.Store.open(path).manifest["progress"]["games_done"]
        again = resume_command(self.store)
        return f"{games:,} finished games are kept in {path}. To go on:\n  {again}"


@contextlib.contextmanager
def reproduced_by(command: Callable[[int], str]) -> Iterator[None]:
    """Add to a fault in users' code the command that meets it again, given the game's number."""
    try:
        yield
    except (StrategyError, GameError) as error:
        error.args = (f"{error}\nTo reproduce it:\n  {command(error.game_id)}",)
        raise
