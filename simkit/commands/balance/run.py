"""Balance studies: one variant of the rules against another."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, Unpack

from simkit.commands.balance import ladders
from simkit.commands.balance.plan import EFFORTS
from simkit.commands.balance.result import Balance
from simkit.commands.balance.stages import BalanceRun
from simkit.commands.balance.tables import metrics_of
from simkit.commands.balance.trials import MIN_GAMES
from simkit.core import text
from simkit.core.adapter import GameAdapter
from simkit.core.entrant import Entrant
from simkit.core.options import GameRules, RulesLike, option_key, read_rules
from simkit.core.text import Record
from simkit.errors import InputError
from simkit.lookup import catalogue, entries
from simkit.runs import command_lines, manifests
from simkit.runs import variants as grids
from simkit.runs.run import Execution, NewResultsFolder
from simkit.runs.store import PathName
from simkit.stats.estimates import check_thresholds


def balance(
    vary: Mapping[str, Any] | None = None,
    *,
    variants: Mapping[str, Any] | None = None,
    strategies: entries.Entries | None = None,
    game: catalogue.Choice | Sequence[catalogue.Choice] = None,
    players: int | None = None,
    effort: str | None = None,
    games: int | float | str | None = None,
    metrics: str | Sequence[str] | None = None,
    thresholds: Mapping[str, float | str] | None = None,
    independent: bool = False,
    seed: int | None = None,
    rules: RulesLike = None,
    out: PathName | NewResultsFolder | None = None,
    resume: bool = False,
    progress: bool = True,
    **execution: Unpack[Execution],
) -> Balance:
    """Ask which variant of the rules is fairer, rewards skill more, and is swingier.

    Without `vary` or `variants` this is the game's own study. `vary` gives values for rule options
    or "players", and all combinations are played; `variants` gives whole rules by label, and
    `game` may be a list of games, such as a class and its house rules.
    `strategies` are the skill levels, weakest first. `effort` is "quick", "normal" or "thorough",
    and `games` sets the games for each variant and skill directly. `thresholds` says by metric how
    big a difference must be to matter. With `independent` each variant gets its own deals.
    With `metrics`, the study only compares those, which takes seconds.

    >>> balance({"start": [5, 1]}, effort="quick", seed=1).answers
    """
    chosen: list[Any] = list(game) if isinstance(game, (list, tuple)) else [game]
    request = {
        "players": players,
        "effort": effort and text.choice("effort", effort, EFFORTS),
        "games": None if games is None else text.count("games", games, manifests.MAX_GAMES),
        "independent": independent or None,
    }
    if resume:
        run = BalanceRun.reopen(out, chosen, strategies, seed=seed, rules=rules, **request)
        setup, played = run.setup, run.game_list
        bases = _bases(played, setup.get("given_rules", setup["rules"]), variants)
        listed = _variants(bases, vary, setup["players"]) if vary or variants else None
        limits = thresholds and check_thresholds(thresholds, metrics_of(played))
        limits = limits and {k: v for k, v in limits.items() if k in setup["thresholds"]}
        only = _metrics(played, metrics) or None
        manifests.refuse_changes(
            {"metrics": [], **setup}, variants=listed, thresholds=limits, metrics=only
        )
    else:
        played = (
            catalogue.get_all(chosen)
            if chosen[1:]
            else [entries.choose_game(chosen[0], strategies)]
        )
        entrants = _skills(played, strategies, request["effort"])
        listed = _variants(_bases(played, rules, variants), vary, players)
        counts = _player_counts(played, players)
        settings = list(_settings(played, listed, counts))
        searchers = [e for e in entrants if e.bundled and e.looks_ahead and not strategies]
        only = _metrics(played, metrics)
        if searchers and (only or not all(each.offers_search(r, n) for _, each, r, n in settings)):
            entrants = [entrant for entrant in entrants if entrant not in searchers]
        elif searchers and searchers[0].name == "mcts":
            moves = settings[0][1].length(*settings[0][2:])
            fitting = f"mcts:iterations={ladders.skill_iterations(moves)}"
            entrants[entrants.index(searchers[0])] = entries.resolve_one(played[0], fitting)
        own: dict[str, Any] = _settle(played, request, entrants) | {
            "player_counts": counts,
            "other_partners": _other_guesses(settings),
            "standard": not (vary or variants or played[1:]),
            "variants": listed,
            "thresholds": check_thresholds(thresholds or {}, metrics_of(played)),
            "progress": {"complete": False},
            "ladders": None,
            "metrics": only,
        }
        if played[1:]:
            own |= {"other_games": [g.describe() for g in played[1:]], "given_rules": _given(rules)}
        if own["variants"][0]["players"]:
            own["player_counts"] = [own["variants"][0]["players"]]
        first = own["variants"][0]
        own["sides"] = played[0].sides(played[0].rules(first["rules"]), own["player_counts"][0])
        run = BalanceRun.begin(
            out, played[0], _bases(played, rules, None)[0].rules, seed, entrants, **own
        )
        run.game_list = played
        run.setup["flags"] = _flags(
            run.setup, vary or {}, variants or {}, thresholds or {}, bool(strategies)
        )
    return run.execute(progress, execution)


def _metrics(played: Sequence[GameAdapter], given: str | Sequence[str] | None) -> list[str]:
    """Those that need players of unequal skill belong to the whole study."""
    known = metrics_of(played)
    typed = text.split_commas(given if isinstance(given, str) else ",".join(given or ()))
    ours = sorted(known, key=lambda name: not known[name].is_own)
    names = [text.choice("metric", name, ours) for name in typed if name.strip()]
    for name in {"skill_edge", "luck_share"}.intersection(names):
        raise InputError(f"{name} needs the whole study, so leave out --metric.")
    return list(dict.fromkeys(names))


def _skills(
    game_list: Sequence[GameAdapter], strategies: entries.Entries | None, effort: object
) -> list[Entrant]:
    """By default the first game's ladder, as far as it can play the others."""
    study = game_list[0].study()
    ladder = [*study.skills, *(study.thorough_skills if effort == "thorough" else ())]
    entrants = entries.resolve(game_list[0], strategies or ladder)
    for game in game_list[1:]:
        for entrant in entrants if strategies else entrants[:1]:
            entries.require_suited(game, entrant)
        suited = (entrant for entrant in entrants if game.suits(type(entrant.strategy)))
        entrants = [entrant for entrant in suited if entrant.name not in game.unavailable]
    return entries.distinct(entrants)


def _settings(
    played: Sequence[GameAdapter], listed: Sequence[grids.Variant], counts: Sequence[int]
) -> Iterator[tuple[str, GameAdapter, GameRules, int]]:
    """Each variant's label, game and rules, at each player count."""
    for variant in listed:
        game = played[variant.get("game", 0)]
        for players in [variant["players"]] if variant["players"] else counts:
            yield variant["label"], game, game.rules(variant["rules"]), players


def _other_guesses(settings: Sequence[tuple[str, GameAdapter, GameRules, int]]) -> list[str]:
    """What is said of the partners in later variants, where it differs from the first."""
    said = {}
    for label, game, rules, players in reversed(settings):
        said[game.sides(rules, players).guess] = label
    first = settings[0][1].sides(*settings[0][2:]).guess
    return [f"With {label}: {guess}" for guess, label in said.items() if guess not in ("", first)]


def _player_counts(played: Sequence[GameAdapter], players: int | None) -> list[int]:
    first = played[0]
    shared = [n for n in first.player_counts if all(n in game.player_counts for game in played)]
    usual = [n for n in first.study().players if n in shared] or shared[:1]
    counts = usual if players is None else [first.players(players)]
    for game in played:
        game.players(counts[0] if counts else first.default_players)
    return counts


def _settle(
    played: Sequence[GameAdapter], request: dict[str, Any], entrants: Sequence[Entrant]
) -> dict[str, Any]:
    study, effort = played[0].study(), request["effort"] or "normal"
    games = request["games"] or round(study.games * EFFORTS[effort])
    if games < MIN_GAMES:
        raise InputError(f"A study needs --games of at least {MIN_GAMES}, to estimate its errors.")
    slow = [entrant.is_slow for entrant in entrants]
    players = None if request["players"] is None else played[0].players(request["players"])
    return {
        "players": players,
        "effort": effort,
        "games": games,
        "independent": bool(request["independent"]),
        "slow": slow,
        "top_skill": max((index for index in range(len(slow)) if not slow[index]), default=0),
    }


def _given(rules: RulesLike) -> dict[str, Any]:
    """Only the options that were named, since each game has its own defaults for the rest."""
    if isinstance(rules, (str, os.PathLike)):
        return text.by_key("The rules", read_rules(rules))
    return (
        rules._changes() if isinstance(rules, GameRules) else text.by_key("The rules", rules or {})
    )


def _bases(
    game_list: Sequence[GameAdapter], rules: RulesLike, named: Mapping[str, Any] | None
) -> list[grids.VariantBase]:
    """Each game under each set of rules. Among several, each takes the options that it has."""
    known, found = {key for game in game_list for key in game.rules_type._options}, []
    titles = [game.title for game in game_list]
    for number, game in enumerate(game_list):
        title = game.title if titles.count(game.title) == 1 else game.source
        for label, given in (named or {"": rules}).items():
            if game_list[1:]:
                others = set(map(option_key, known - game.rules_type._options.keys()))
                given = {
                    key: value
                    for key, value in _given(given).items()
                    if option_key(key) not in others
                }
            name = f"{title} {label}".strip() if game_list[1:] else str(label)
            found.append(grids.VariantBase(name, game, game.rules(given), number))
    return found


def _variants(
    bases: Sequence[grids.VariantBase], vary: Mapping[str, Any] | None, players: int | None
) -> list[grids.Variant]:
    (label, game, base, _), *more = bases
    if vary or label or more:
        return grids.grid(bases, vary or {})
    distinct: dict[str, grids.Variant] = {}
    for label, changes in game.study().variants.items():
        variant = grids.changed(game, base, label, changes)
        distinct.setdefault(
            str((variant["rules"], variant["players"] or game.players(players))), variant
        )
    return list(distinct.values())


def _flags(
    setup: Record,
    vary: Mapping[str, Any],
    named: Iterable[str],
    thresholds: Mapping[str, Any],
    own_skills: bool,
) -> list[str]:
    """What the command that repeats this study needs beyond the game, seed and base rules."""
    flags = ["--effort", setup["effort"], "--games", str(setup["games"])]
    flags += [
        w for k, v in setup.get("given_rules", {}).items() for w in ("--set", grids.typed(k, [v]))
    ]
    flags += [word for label in named for word in ("--rules", str(label))]
    flags += [word for key in vary for word in ("--vary", grids.typed(key, vary[key]))]
    flags += [word for name in setup["metrics"] for word in ("--metric", name)]
    flags += [word for key, size in thresholds.items() for word in ("--threshold", f"{key}={size}")]
    flags += command_lines.entry_flags(setup, range(len(setup["entrants"]) if own_skills else 0))
    return flags + (["--independent"] if setup["independent"] else [])
