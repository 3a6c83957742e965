"""Strategies that get many tables' decisions in one call."""

from collections.abc import Callable
from typing import Any

import numpy as np

from simkit.core.entrant import Entrant
from simkit.core.python_player import PlayerFault
from simkit.core.text import brief
from simkit.core.user_code import context
from simkit.jit.kernel import Kernel
from simkit.jit.primitives import address, at
from simkit.jit.rng import Rng
from simkit.jit.struct import Ints


def choose(
    entrant: Entrant, observations: np.ndarray, masks: np.ndarray, draw: Callable[[], np.ndarray]
) -> Ints:
    """Raises `PlayerFault`. `draw` gives each row a number from 0 to 1, from its seat's stream."""
    strategy: Any = entrant.strategy
    try:
        with context.entered(strategy, entrant.fingerprint):
            answer = np.asarray(strategy.choose_many(observations, masks.copy()))
    except (Exception, SystemExit) as error:
        raise PlayerFault.of(error) from error
    if answer.shape == masks.shape and answer.dtype.kind in "biuf":
        return _drawn(np.where(masks, answer, 0).astype(float), draw())
    if answer.shape != (len(masks),) or answer.dtype.kind not in "iu":
        raise PlayerFault(
            f"returned {answer.dtype} in the shape {answer.shape}",
            f"Return {len(masks)} whole numbers, or weights in the shape {masks.shape}.",
        )
    for row in illegal(answer, masks)[:1]:
        raise PlayerFault(f"played {brief(answer[row].item())}, which is not legal", row=row)
    return answer.astype(np.int64)


def illegal(moves: np.ndarray, masks: np.ndarray) -> Ints:
    """The rows whose move is."""
    within = np.clip(moves, 0, masks.shape[1] - 1)
    return np.flatnonzero((within != moves) | ~masks[np.arange(len(masks)), within])


def _drawn(weights: np.ndarray, lots: np.ndarray) -> Ints:
    running = weights.cumsum(axis=1)
    is_fine = (weights >= 0).all(axis=1) & (running[:, -1] > 0) & np.isfinite(running[:, -1])
    for row in np.flatnonzero(~is_fine)[:1]:
        remedy = "None may be negative, and some legal move needs more than 0."
        raise PlayerFault("returned weights that no move can be drawn by", remedy, row)
    return np.asarray((running / running[:, -1:] > lots[:, None]).argmax(axis=1))


def _draw_lots(seats: Ints, tables: Ints, movers: Ints, found: np.ndarray) -> int:
    for row in range(len(found)):
        found[row] = at(Rng, address(seats[tables[row], movers[row]])).random()
    return 0


_DRAW_LOTS = Kernel(_draw_lots, "the draws of a BatchStrategy")


def lots(seats: Ints, tables: Ints, movers: Ints) -> np.ndarray:
    _DRAW_LOTS(seats, tables, movers, found := np.empty(len(tables)))
    return found
