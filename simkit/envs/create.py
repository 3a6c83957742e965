"""The ways in to the environments. PettingZoo and Gymnasium are optional packages."""

import importlib.util
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from simkit.core import compile_modes, text
from simkit.core.match import Match
from simkit.core.options import RulesLike
from simkit.envs.vector import VectorEnv
from simkit.errors import InputError
from simkit.jit.struct import Ints
from simkit.lookup import catalogue, entries

Opponents = Mapping[int, entries.Entry] | None


def env(
    game: catalogue.Choice,
    players: int | None = None,
    rules: RulesLike = None,
    *,
    opponents: Opponents = None,
    reward: str | None = None,
    render_mode: str | None = None,
) -> Any:
    """A PettingZoo AEC environment. Actions are moves; observations come with an action mask.

    `opponents` puts strategies in seats, as in `{1: "random", 2: MyBot()}`; every other seat `n`
    is the agent `player_n`. `reward` is "win", the share of the win at the end of the game, or
    "score", points as they are received; by default the first, if the game has winners.
    """
    _require("env", "PettingZoo")
    from simkit.envs.pettingzoo_env import PettingZooEnv

    return PettingZooEnv(
        *_by_seat(game, players, rules, opponents), text.choose_seed(None), reward, render_mode
    )


def vector_env(
    game: catalogue.Choice,
    tables: int,
    *,
    players: int | None = None,
    rules: RulesLike = None,
    seed: int | None = None,
    opponents: Opponents = None,
    reward: str | None = None,
) -> VectorEnv:
    """Many games at once, compiled. You move for every seat that has no opponent; see `env`.

    >>> env = vector_env("pig", 1024, seed=1)
    >>> rewards, done = env.step(env.masks.argmax(axis=1))
    """
    match, lineup = _by_seat(game, players, rules, opponents)
    return VectorEnv(match, tables, text.choose_seed(seed), reward, lineup)


def gym_env(
    game: catalogue.Choice,
    tables: int,
    opponents: entries.Entries | None = None,
    *,
    players: int | None = None,
    rules: RulesLike = None,
    reward: str | None = None,
    autoreset_mode: Any = "SameStep",
) -> Any:
    """A Gymnasium vector environment for one learner. Its masks are in `info["action_mask"]`.

    The learner fills all the seats of its team. The `opponents`, by default "random", repeat to
    fill the table, and all move on with each deal. `autoreset_mode` is any of Gymnasium's.
    """
    _require("gym_env", "Gymnasium")
    from simkit.envs.gymnasium_env import GymEnv, SeededTables

    played = catalogue.turn_based(game)
    sides = played.sides(played.rules(rules), played.players(players))
    named = entries.listed("random" if opponents is None and sides.has_opponents else opponents)
    entries.refuse_opponents(played, sides, named, "them")
    if sides.has_opponents and not 0 < len(named) < sides.count:
        raise InputError(f"This table has room for 1 to {sides.count - 1} opponents.")
    lineup = np.array([len(named), *(side % len(named) for side in range(sides.count - 1))])
    own = SeededTables(
        _match(played, players, rules, named), tables, text.choose_seed(None), reward, lineup
    )
    return GymEnv(own, autoreset_mode)


def _require(call: str, package: str) -> None:
    if importlib.util.find_spec(package.lower()) is None:
        remedy = 'In the simkit checkout: pip install ".[pettingzoo]"'
        raise InputError(f"{call} needs {package}. {remedy}")


def _by_seat(
    game: catalogue.Choice, players: int | None, rules: RulesLike, opponents: Opponents
) -> tuple[Match, Ints]:
    if not isinstance(opponents, Mapping | None):
        raise InputError('Give opponents by seat, as in opponents={1: "random", 2: "search"}.')
    match = _match(game, players, rules, list((opponents or {}).values()))
    lineup = np.full(match.players, free := len(match.entrants))
    for index, seat in enumerate(opponents or ()):
        lineup[text.integer("An opponent's seat", seat, 0, match.players - 1)] = index
    if free not in lineup:
        raise InputError("Leave at least one seat without an opponent, for the learner.")
    return match, lineup


def _match(
    game: catalogue.Choice,
    players: int | None,
    rules: RulesLike,
    opponents: Sequence[entries.Entry],
) -> Match:
    played, ready = catalogue.turn_based(game), []
    setting = compile_modes.random_match(played, played.rules(rules), played.players(players))
    for entrant in (entries.resolve_one(played, entry) for entry in opponents):
        entries.refuse_handicaps([entrant], "it counts only in runs")
        (verdict := compile_modes.decide(replace(setting, entrants=(entrant,)))).warn()
        if caveat := entrant.caveat(played, setting.rules, setting.players):
            warnings.warn(caveat, stacklevel=4)
        ready.append(replace(entrant, plain=verdict.plain))
    played.require_fit(match := replace(setting, entrants=tuple(ready)))
    if match.sides.guess:
        warnings.warn(match.sides.guess, stacklevel=4)
    return match
