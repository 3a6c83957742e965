"""Faults in a game's code that no error would show, as far as a few random games bring them out."""

import itertools
from collections.abc import Iterator

from simkit.core.user_code.global_state import unrepeatable
from simkit.engine.probing.random_games import RandomGames
from simkit.game.pile_assignment import AliasedPile

_GAMES, _MOVES = 4, 300  # in each game


def fault(probe: RandomGames) -> str:
    """Empty if there is none."""
    game = probe.game
    before = game.state_digest()
    try:
        apart = [list(_positions(probe, seed)) for seed in range(_GAMES)]
        if not game.fingerprint or game.state_digest() == before or unrepeatable(game.fingerprint):
            return ""
        in_turns = itertools.zip_longest(*(_positions(probe, seed) for seed in range(_GAMES)))
        together = [list(filter(None, each)) for each in zip(*in_turns, strict=True)]
    except AliasedPile as error:
        return str(error)
    if apart == together:  # such as a cache, or a log
        return ""
    return (
        "it keeps some of its state in a global or class variable, which all games and samples "
        "share. Declare that with simkit.field() or simkit.pile(), and take all chance from `rng`."
    )


def _positions(probe: RandomGames, seed: int) -> Iterator[bytes | type]:
    state = probe.blank.copy()
    try:
        for _ in itertools.islice(probe.steps(state, seed), _MOVES // (4 if state._asks_ else 1)):
            yield state._packed_().tobytes()
        yield state._packed_().tobytes()
    except AliasedPile:
        raise
    except Exception as error:  # which the run itself will report
        yield type(error)
