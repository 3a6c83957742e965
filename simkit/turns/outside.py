"""The ways in to the environments. PettingZoo and Gymnasium are optional packages."""

import functools
import importlib.util
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from simkit.core import catalogue, entries, modes, text
from simkit.core.match import Match
from simkit.errors import InputError
from simkit.jit.struct import Ints
from simkit.turns.described import turn_based
from simkit.turns.vector import VectorEnv

Opponents = Mapping[int, entries.Entry] | None


def env(
    game: catalogue.Choice,
    players: int | None = None,
    rules: Any = None,
    *,
    opponents: Opponents = None,
    reward: str = "win",
    render_mode: str | None = None,
) -> Any:
    """A PettingZoo AEC environment. Actions are moves; observations come with an action mask.

    `opponents` puts strategies in seats, as in `{1: "random", 2: MyBot()}`; every other seat `n`
    is the agent `player_n`. `reward` is "win", the share of the win at the end of the game, or
    "score", points as they are received.
    """
    _require("env", "PettingZoo")
    from simkit.turns.environment import Environment

    return Environment(
        *_by_seat(game, players, rules, opponents), text.choose_seed(None), reward, render_mode
    )


def vector_env(
    game: catalogue.Choice,
    tables: int,
    *,
    players: int | None = None,
    rules: Any = None,
    seed: int | None = None,
    opponents: Opponents = None,
    reward: str = "win",
) -> VectorEnv:
    """Many games at once, compiled. You move for every seat that has no opponent; see `env`.

    >>> env = vector_env("pig", 1024, seed=1)
    >>> rewards, done = env.step(env.masks.argmax(axis=1))
    """
    match, lineup = _by_seat(game, players, rules, opponents)
    return VectorEnv(
        match, tables, text.choose_seed(seed), reward, functools.partial(_turned, lineup, 0)
    )


def gym_env(
    game: catalogue.Choice,
    tables: int,
    opponents: entries.Entries = "random",
    *,
    players: int | None = None,
    rules: Any = None,
    reward: str = "win",
) -> Any:
    """A Gymnasium vector environment for one learner. Its masks are in `info["action_mask"]`.

    The `opponents` repeat to fill the table, and all move on one seat with each deal.
    """
    _require("gym_env", "Gymnasium")
    from simkit.turns.gym import GymEnv

    match = _match(game, players, rules, entries.listed(opponents))
    if not 0 < (count := len(match.entrants)) < match.players:
        raise InputError(f"This table has room for 1 to {match.players - 1} opponents.")
    lineup = np.array([count, *(np.arange(match.players - 1) % count)])
    seating = functools.partial(_turned, lineup, 1)
    return GymEnv(VectorEnv(match, tables, text.choose_seed(None), reward, seating))


def _turned(lineup: Ints, steps: int, deals: Ints) -> Ints:
    return lineup[(np.arange(len(lineup)) - steps * deals[:, None]) % len(lineup)]


def _require(call: str, package: str) -> None:
    if importlib.util.find_spec(package.lower()) is None:
        remedy = 'In the simkit checkout: pip install ".[pettingzoo]"'
        raise InputError(f"{call} needs {package}. {remedy}")


def _by_seat(game: Any, players: Any, rules: Any, opponents: Opponents) -> tuple[Match, Ints]:
    if not isinstance(opponents, Mapping | None):
        raise InputError('Give opponents by seat, as in opponents={1: "random", 2: "search"}.')
    match = _match(game, players, rules, list((opponents or {}).values()))
    lineup = np.full(match.players, free := len(match.entrants))
    for index, seat in enumerate(opponents or ()):
        lineup[text.whole("An opponent's seat", seat, 0, match.players - 1)] = index
    if free not in lineup:
        raise InputError("Leave at least one seat without an opponent, for the learner.")
    return match, lineup


def _match(game: Any, players: Any, rules: Any, opponents: Sequence[entries.Entry]) -> Match:
    played, ready = turn_based(game), []
    setting = modes.setting(played, played.rules_type._from(rules), played.players(players))
    for entrant in (entries.resolve_one(played, entry) for entry in opponents):
        entries.refuse_handicaps([entrant], "it counts only in runs")
        (verdict := modes.decide(replace(setting, entrants=(entrant,)))).warn()
        if caveat := entrant.caveat(played, setting.rules, setting.players):
            warnings.warn(caveat, stacklevel=4)
        ready.append(replace(entrant, plain=verdict.plain))
    return replace(setting, entrants=tuple(ready))
