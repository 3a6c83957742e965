"""`view.sample` and `state.step` as functions: imagine the hidden hands, then play on."""

from collections.abc import Callable

from simkit.jit.primitives import part
from simkit.jit.rng import Rng
from simkit.petir.mechanics import State
from simkit.petir.view import View

_LUCK = State._fields["_luck"].offset


def sample(view: View, rng: Rng) -> State:
    """A full deal that fits the view, every such deal being equally likely."""
    return view.sample(rng)


def step(state: State, card: int) -> None:
    """Play a card for the seat to move. It must be in `state.legal`."""
    state.step(card, part(Rng, state, _LUCK))


def roll_out(state: State, policy: Callable[..., int], rng: Rng, *extra: object) -> None:
    """Finish the round, with the function `policy(view, rng, *extra)` choosing for every seat."""
    while not state.over:
        step(state, policy(state, rng, *extra))
