"""Balance studies: one variant of the rules against another."""

import functools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Unpack

from simkit.analysis.balance import Tables, metrics_of
from simkit.analysis.intervals import require
from simkit.analysis.metrics import check_thresholds
from simkit.api.running import Execution, InResults
from simkit.api.stored import Stored, resume_command
from simkit.api.study_runner import StudyRunner, read_totals
from simkit.core import entries, text
from simkit.core.entrant import Entrant
from simkit.core.entries import Entries
from simkit.core.game import Game
from simkit.core.options import GameRules
from simkit.errors import InputError
from simkit.reporting import balance_charts, balance_findings, balance_report, document
from simkit.runner import records
from simkit.runner import variants as grids
from simkit.runner.store import Place, Store
from simkit.runner.study_plan import EFFORTS, MIN_GAMES

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


class Balance(Tables, Stored):
    """What `balance` returns. It prints as its findings."""

    def __init__(self, run: Store) -> None:
        Tables.__init__(self, run.manifest, read_totals(run))
        Stored.__init__(self, run, run.manifest["progress"]["complete"])

    @property
    def findings(self) -> list[str]:
        """What the study found, in plain words."""
        return list(self._document.findings)

    def plot(self, kind: str | None = None, ax: "Axes | None" = None) -> "Figure":
        """Draw a figure of the report by its name, or any metric; by default the headline."""
        charts = {chart.name: chart for chart in self._document.charts}
        known = [*charts, *self.metrics.metric.unique()]
        name = text.choice("plot", kind or known[0], known)
        return (charts.get(name) or balance_charts.by_variant(self, name)).figure(ax)

    @functools.cached_property
    def _document(self) -> document.Document:
        setup, resume = self._setup, resume_command(self._run)
        require(
            len(self.differences), f"This study has no finished comparison yet. Run:\n  {resume}"
        )
        cut = [sums["unfinished"].sum() for sums in self._totals.values() if "unfinished" in sums]
        # The skills are written anew, as a bundled one may have been retired since.
        words = setup["flags"]
        own = [word for i, word in enumerate(words) if "-s" not in words[max(i - 1, 0) : i + 1]]
        skills = records.entry_flags(setup, range(len(setup["entrants"]) * (own != words)))
        return self._page(
            f": {self._study.title if setup['standard'] else 'rule variants'}",
            f"{setup['progress']['games_done']:,} games, seed {self.seed}",
            balance_findings.findings(self),
            balance_report.sections(self),
            [*own, *skills],
            int(sum(cut)),
        )

    def _summaries(self) -> Iterator[tuple[str, bytes]]:
        for name in ("metrics", "differences", "readings", "layouts", "extremes", "handicaps"):
            if len(frame := getattr(self, name)):
                yield f"{name}.csv", document.csv_bytes(frame)

    def __repr__(self) -> str:
        report = self._document
        return "\n".join(
            [report.title, *report.warnings, *(f"- {line}" for line in report.findings)]
        )

    def _repr_html_(self) -> str:
        return document.snippet(self._document.title, [*self._document.warnings, *self.findings])


def balance(
    vary: Mapping[str, Any] | None = None,
    *,
    variants: Mapping[str, Any] | None = None,
    strategies: Entries | None = None,
    game: str | None = None,
    players: int | None = None,
    effort: str | None = None,
    games: int | float | str | None = None,
    thresholds: Mapping[str, float | str] | None = None,
    independent: bool = False,
    seed: int | None = None,
    rules: Any = None,
    out: Place | InResults | None = None,
    resume: bool = False,
    progress: bool = True,
    **execution: Unpack[Execution],
) -> Balance:
    """Compare the first variant of the rules with each of the others, on the same deals.

    Without `vary` or `variants` this is the game's own study. `vary` gives values for rule options
    or "players", and all combinations are played; `variants` gives whole rules by label.
    `strategies` are the skill levels, weakest first. `effort` is "quick", "normal" or "thorough",
    and `games` sets the games for each variant and skill directly. `thresholds` says by metric how
    big a difference must be to matter. With `independent` each variant gets its own deals.

    >>> balance({"start": [5, 1]}, effort="quick", seed=1).differences
    """
    played = entries.choose_game(game, strategies)
    request = {
        "players": players,
        "effort": effort and text.choice("effort", effort, EFFORTS),
        "games": None if games is None else text.count("games", games, records.MAX_GAMES),
        "independent": independent or None,
    }
    if resume:
        run = _Study.reopen(out, strategies, game=game, seed=seed, rules=rules, **request)
        setup, (played, base) = run.setup, records.game_and_rules(run.setup)
        listed = (
            _variants(played, base, vary, variants, setup["players"]) if vary or variants else None
        )
        limits = thresholds and check_thresholds(thresholds, metrics_of(played.study()))
        records.refuse_changes(setup, variants=listed, thresholds=limits)
    else:
        base, study = played.rules_type._from(rules), played.study()
        ladder = [
            *study.skills,
            *(study.thorough_skills if request["effort"] == "thorough" else ()),
        ]
        entrants = entries.distinct(entries.resolve(played, strategies or ladder))
        own: dict[str, Any] = _settle(played, request, entrants) | {
            "standard": not (vary or variants),
            "variants": _variants(played, base, vary, variants, players),
            "thresholds": check_thresholds(thresholds or {}, metrics_of(study)),
            "progress": {"complete": False},
        }
        if own["variants"][0]["players"]:
            own["player_counts"] = [own["variants"][0]["players"]]
        run = _Study.begin(out, played, base, seed, entrants, **own)
        run.setup["flags"] = _flags(
            run.setup, vary or {}, variants or {}, thresholds or {}, bool(strategies)
        )
    return run.conduct(progress, execution)


class _Study(StudyRunner[Balance]):
    def result(self) -> Balance:
        return Balance(self.store)


def _settle(game: Game, request: dict[str, Any], entrants: Sequence[Entrant]) -> dict[str, Any]:
    study, effort = game.study(), request["effort"] or "normal"
    games = request["games"] or round(study.games * EFFORTS[effort])
    if games < MIN_GAMES:
        raise InputError(f"A study needs --games of at least {MIN_GAMES}, to estimate its errors.")
    slow = [bool(getattr(entrant.strategy, "slow", False)) for entrant in entrants]
    players = None if request["players"] is None else game.players(request["players"])
    return {
        "players": players,
        "player_counts": [players] if players else study.players,
        "effort": effort,
        "games": games,
        "independent": bool(request["independent"]),
        "slow": slow,
        "top_skill": max((index for index in range(len(slow)) if not slow[index]), default=0),
    }


def _variants(
    game: Game,
    base: GameRules,
    vary: Mapping[str, Any] | None,
    named: Mapping[str, Any] | None,
    players: int | None,
) -> list[grids.Variant]:
    if vary or named:
        bases = {
            str(label): game.rules_type._from(rules)
            for label, rules in (named or {"": base}).items()
        }
        return grids.grid(game, bases, vary or {})
    distinct: dict[str, grids.Variant] = {}
    for label, changes in game.study().variants.items():
        variant = grids.changed(game, base, label, changes)
        distinct.setdefault(
            str((variant["rules"], variant["players"] or game.players(players))), variant
        )
    return list(distinct.values())


def _flags(
    setup: Mapping[str, Any],
    vary: Mapping[str, Any],
    named: Iterable[str],
    thresholds: Mapping[str, Any],
    own_skills: bool,
) -> list[str]:
    """What the command that repeats this study needs beyond the game, seed and base rules."""
    flags = ["--effort", setup["effort"], "--games", str(setup["games"])]
    flags += [word for label in named for word in ("--rules", str(label))]
    flags += [word for key in vary for word in ("--vary", grids.typed(key, vary[key]))]
    flags += [word for key, size in thresholds.items() for word in ("--threshold", f"{key}={size}")]
    flags += records.entry_flags(setup, range(len(setup["entrants"]) * own_skills))
    return flags + ["--independent"] * setup["independent"]
