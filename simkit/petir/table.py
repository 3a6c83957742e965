"""Petir one move at a time, and as a PettingZoo environment."""

from typing import Any

from simkit.core.options import RulesLike
from simkit.envs import create, table


class Table(table.Table):
    """`simkit.Table` for Petir. A move is a card, or its name.

    With the same `seed`, `deal` number `n` has the cards and weather of a tournament's block `n`.

    >>> table = Table(seed=1)
    >>> while not table.over:
    ...     table.play(table.legal[0])
    """

    def __init__(
        self, players: int = 4, rules: RulesLike = None, seed: int | None = None, deal: int = 0
    ) -> None:
        super().__init__("petir", players, rules, seed, deal)


def env(
    players: int = 4,
    rules: RulesLike = None,
    *,
    opponents: create.Opponents = None,
    reward: str = "win",
    render_mode: str | None = None,
) -> Any:
    """`simkit.env` for Petir. Actions are cards, and observations are those of `observation`."""
    return create.env(
        "petir", players, rules, opponents=opponents, reward=reward, render_mode=render_mode
    )
