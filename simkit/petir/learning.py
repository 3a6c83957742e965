"""The way in to the PettingZoo environment, which needs an optional package."""

import importlib.util
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from simkit.core import text
from simkit.errors import InputError
from simkit.petir.table import Table


def env(
    players: int = 4,
    rules: Any = None,
    *,
    opponents: Mapping[int, Any] | None = None,
    reward: str = "win",
    render_mode: str | None = None,
) -> Any:
    """A PettingZoo AEC environment. Actions are cards; observations come with an action mask.

    `opponents` puts strategies in seats, as in `{1: "planner", 2: MyBot()}`; every other seat `n`
    is the agent `player_n`. `reward` is "win", the share of the win at the end of the game, or
    "score", points as they are received.
    """
    if importlib.util.find_spec("pettingzoo") is None:
        raise InputError(
            'petir.env needs PettingZoo. In the simkit checkout: pip install ".[pettingzoo]"'
        )
    from simkit.core import modes
    from simkit.core.entries import resolve_one
    from simkit.core.match import Match
    from simkit.petir.environment import PetirEnv
    from simkit.petir.game import Petir

    table, seated = Table(players, rules), {}
    if not isinstance(opponents, Mapping | None):
        raise InputError('Give opponents by seat, as in opponents={1: "planner", 2: "greedy"}.')
    for seat, entry in (opponents or {}).items():
        entrant = resolve_one(Petir(), entry)
        verdict = modes.decide(Match(Petir(), table.rules, table.players, (entrant,)))
        verdict.warn()
        entrant = replace(entrant, plain=verdict.plain)
        seated[text.whole("An opponent's seat", seat, 0, table.players - 1)] = entrant
    return PetirEnv(table, seated, reward, render_mode)
