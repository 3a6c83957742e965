"""Faults in a game's code that no error would show, as far as a few random games bring them out."""

import itertools
from collections.abc import Iterator
from typing import Any

from simkit.core.user_code.global_state import unrepeatable
from simkit.engine.probing.random_games import Rehearsal
from simkit.game.pile_assignment import TwoNames

_GAMES, _MOVES = 4, 300  # in each game


def fault(rehearsal: Rehearsal) -> str:
    """Empty if there is none."""
    game = rehearsal.game
    before = game.fingerprint()
    try:
        apart = [list(_positions(rehearsal, seed)) for seed in range(_GAMES)]
        if not game.survey or game.fingerprint() == before or unrepeatable(game.survey):
            return ""
        in_turns = itertools.zip_longest(*(_positions(rehearsal, seed) for seed in range(_GAMES)))
        together = [list(filter(None, each)) for each in zip(*in_turns, strict=True)]
    except TwoNames as error:
        return str(error)
    if apart == together:  # such as a cache, or a log
        return ""
    return (
        "it keeps some of its state in a global or class variable, which all games and samples "
        "share. Declare that with simkit.field() or simkit.pile(), and take all chance from `rng`."
    )


def _positions(rehearsal: Rehearsal, seed: int) -> Iterator[Any]:
    state = rehearsal.blank.copy()
    try:
        for _ in itertools.islice(rehearsal.steps(state, seed), _MOVES):
            yield state._raw.tobytes()
        yield state._raw.tobytes()
    except TwoNames:
        raise
    except Exception as error:  # which the run itself will report
        yield type(error)
