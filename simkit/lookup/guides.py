"""Finds the strategy that a search's `guide=` names."""

import copy
from typing import Any

from simkit.core import bundled
from simkit.core.adapter import GameAdapter
from simkit.core.entrant import Entrant
from simkit.core.held import Held
from simkit.core.strategy import is_playable
from simkit.errors import InputError, unknown
from simkit.game.strategy import Strategy
from simkit.jit.ownership import is_bundled
from simkit.lookup import entries


class TakesGuide(Strategy):
    """A subclass has a parameter `guide`. Once it is fitted to a game, `_guide` holds that."""

    _guide = None

    def _fitted(self: Any, game: GameAdapter) -> Strategy:
        wanted = game.source, self.guide
        if vars(self).get("_fits", (game.source, "")) == wanted:
            return self
        guide = Held(named(game, self.guide).strategy) if self.guide else None
        vars(twin := copy.copy(self)).update(_guide=guide, _fits=wanted)
        return twin


def named(game: GameAdapter, written: str) -> Entrant:
    """A run stores this text, so it cannot name a file: nothing in a run is ever run as code."""
    name, colon, values = (part.strip() for part in written.partition(":"))
    own: dict[str, Any] = _of_parents(game)
    for entry in game.own_entries:
        own[entry.rpartition("::")[2] if isinstance(entry, str) else entry.__name__] = entry
    guide: Entrant | None
    if name in own:
        cls = type(entries.resolve_one(game, own[name]).strategy)
        guide = Entrant(written, entries.make(cls, {}, values), name)
    elif name.lower() in bundled.strategy_names(game):
        guide = entries.resolve_one(game, name + colon + values)
    else:
        guide = entries.trained_player(game, written)
    if guide is None:
        raise InputError(
            f"{unknown('guide', name, [*own, *entries.fast_bundled(game)])} A guide is a bundled "
            "strategy, a class in the game's file, or a trained player's folder."
        )
    if guide.looks_ahead or guide.is_batched:
        raise InputError(f"{name} is too slow to play every rollout. Name another guide.")
    return guide


def _of_parents(game: GameAdapter) -> dict[str, type]:
    """The strategies in the files of the user's games that this one extends."""
    found: dict[str, type] = {}
    for parent in game.strategy_type.__mro__:
        known = parent.__subclasses__() if issubclass(parent, Strategy) else []
        for cls in known:
            if cls.__module__ == parent.__module__ and not is_bundled(cls.__module__):
                known += cls.__subclasses__()
                found |= {cls.__name__: cls} if is_playable(cls) and cls.__game__ else {}
    return found


def guided(game: GameAdapter, guide: Entrant, iterations: int) -> Entrant:
    """`mcts` with a guide that is at hand, and may have no name by which to find it."""
    found = entries.resolve_one(game, f"mcts:iterations={iterations}")
    if guide.name.partition("@")[0] == "random":
        return found
    found = found.with_values({"guide": "given"})
    vars(found.strategy).update(_guide=Held(guide.strategy), _fits=(game.source, "given"))
    return Entrant(f"mcts guided by {guide.label}", found.strategy, found.name)
