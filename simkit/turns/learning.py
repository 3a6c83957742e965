"""The way in to the PettingZoo environment, which needs an optional package."""

import importlib.util
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from simkit.core import catalogue, modes, text
from simkit.core.entries import resolve_one
from simkit.errors import InputError
from simkit.turns.table import Table


def env(
    game: catalogue.Choice,
    players: int | None = None,
    rules: Any = None,
    *,
    opponents: Mapping[int, Any] | None = None,
    reward: str = "win",
    render_mode: str | None = None,
) -> Any:
    """A PettingZoo AEC environment. Actions are moves; observations come with an action mask.

    `opponents` puts strategies in seats, as in `{1: "random", 2: MyBot()}`; every other seat `n`
    is the agent `player_n`. `reward` is "win", the share of the win at the end of the game, or
    "score", points as they are received.
    """
    if importlib.util.find_spec("pettingzoo") is None:
        raise InputError(
            'env needs PettingZoo. In the simkit checkout: pip install ".[pettingzoo]"'
        )
    from simkit.turns.environment import Environment

    table, seated = Table(game, players, rules), {}
    if not isinstance(opponents, Mapping | None):
        raise InputError('Give opponents by seat, as in opponents={1: "random", 2: "search"}.')
    if opponents:
        setting = modes.setting(table._game, table.rules, table.players)
    for seat, entry in (opponents or {}).items():
        entrant = resolve_one(table._game, entry)
        verdict = modes.decide(replace(setting, entrants=(entrant,)))
        verdict.warn()
        entrant = replace(entrant, plain=verdict.plain)
        seated[text.whole("An opponent's seat", seat, 0, table.players - 1)] = entrant
    return Environment(table, seated, reward, render_mode)
