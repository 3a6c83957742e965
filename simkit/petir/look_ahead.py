"""The forward model as functions: imagine the hidden hands, then play on under the rules."""

from collections.abc import Callable
from typing import Any

from simkit.jit.rng import Rng
from simkit.petir.mechanics import State
from simkit.petir.view import View


def sample(view: View, rng: Rng) -> State:
    """A full deal that fits the view, every such deal being equally likely."""
    state: State = view.sample(rng)
    return state


def step(state: State, card: int) -> None:
    """Play a card for the seat to move. It must be in `state.legal`."""
    state._step_(card)


def roll_out(state: State, policy: Callable[..., int], rng: Rng, *extra: Any) -> None:
    """Finish the round, with the function `policy(view, rng, *extra)` choosing for every seat."""
    while not state.over:
        step(state, policy(state, rng, *extra))
