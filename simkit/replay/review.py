"""Verdicts on the moves of one game, and advice on the next."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from simkit.engine.rollouts import COSTLY, NONE, Positions, Rollouts, RolloutSums, choices
from simkit.jit.struct import Ints

_SURE = 3.0  # standard errors, since a game has many moves


def verdicts(
    judge: Rollouts, views: Sequence[Any], made: Sequence[int], samples: int, names: Sequence[str]
) -> Iterator[dict[str, Any]]:
    """The best of several noisy moves looks better than it is, so it is valued on fresh deals."""
    if not views:
        return
    positions = Positions.of(views)
    moves = choices([view.legal_moves() for view in views], made)
    first, costly = judge.tries(positions, moves, samples), judge.costly_points(positions, moves)
    best = np.take_along_axis(moves, _best(first, moves, costly)[:, None], axis=1)
    pairs = np.hstack([moves[:, :1], best])
    fresh = judge.tries(positions, np.where(best == moves[:, :1], NONE, pairs), samples, 1)
    for row, (view, costs) in enumerate(zip(views, losses(fresh, costly), strict=True)):
        chances = sorted(zip(moves[row], first.mean(chance=1)[row].tolist(), strict=True))
        named = {"seat": view.seat, "played": names[pairs[row, 0]], "best": names[pairs[row, 1]]}
        yield named | costs | {"win_chances": {names[m]: x for m, x in chances if m != NONE}}


def _best(tries: RolloutSums, moves: Ints, costly: float) -> Ints:
    """By win chance. Where little of that is at stake, as when far behind, points decide."""
    chance, points = tries.gap(chance=1)[0], tries.gap(points=1)[0]
    chance[moves == NONE] = -np.inf
    points[chance < 0] = -np.inf
    by_points = (chance.max(axis=1) < COSTLY) & (points.max(axis=1) >= costly)
    return np.where(by_points, points.argmax(axis=1), chance.argmax(axis=1))


def losses(pairs: RolloutSums, costly: float) -> Iterator[dict[str, Any]]:
    """Of each first move, against the second."""
    columns = (side[:, 1].tolist() for side in (*pairs.gap(chance=1), *pairs.gap(points=1)))
    for cost, error, points, points_error in zip(*columns, strict=True):
        is_dear = points >= costly and points > _SURE * points_error and cost >= 0
        yield {
            "cost": cost,
            "ci_low": cost - 1.96 * error,
            "ci_high": cost + 1.96 * error,
            "round_points": points,
            "mistake": is_dear or (cost >= COSTLY and cost > _SURE * error),
            "points_low": points - 1.96 * points_error,
            "points_high": points + 1.96 * points_error,
        }


def advice(judge: Rollouts, view: Any, samples: int) -> list[dict[str, Any]]:
    """The legal moves, best first. One is a `contender` unless it is surely worse than that."""
    positions, moves = Positions.of([view]), np.array([view.legal_moves()])
    weights = {"chance": 1.0, "points": COSTLY / judge.costly_points(positions, moves) / 10}
    moves = moves[:, np.argsort(-judge.tries(positions, moves, samples).mean(**weights)[0])]
    fresh = judge.tries(positions, np.ascontiguousarray(moves), samples, 1)
    gap, error = fresh.gap(**weights)
    columns = moves, fresh.mean(chance=1), fresh.mean(points=1), gap >= -_SURE * error
    rows = zip(*(column[0, np.argsort(-gap[0], kind="stable")].tolist() for column in columns))  # noqa: B905
    names = "move", "win_chance", "round_points", "contender"
    return [dict(zip(names, row, strict=True)) for row in rows]
