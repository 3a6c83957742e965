"""Verdicts on the moves of one game, and advice on the next."""

from collections.abc import Iterator, Sequence

import numpy as np

from simkit.core.seat import BaseView
from simkit.core.text import Record
from simkit.engine import rollouts
from simkit.engine.adapter import TurnBasedGame
from simkit.engine.transcript import FINE, MISTAKE, SLIP, UNCLEAR
from simkit.errors import InputError
from simkit.jit.struct import Ints

_SURE = 3.0  # standard errors, since a game has many moves
_CLOSER = 3, 12  # times the samples, for each further look at what is in doubt
_SLIP = 1 / 3  # of a mistake


def _rollouts_of(game: TurnBasedGame, record: Record) -> rollouts.Rollouts:
    return rollouts.rollouts_for(game, game.rules(record["rules"]), len(record["seats"]))


def of_game(game: TurnBasedGame, record: Record, samples: int) -> list[Record]:
    """A verdict on each move that was a choice."""
    judge = _rollouts_of(game, record)
    rows = [row for row in game.decisions(record) if len(row[0].legal_moves()) > 1]
    if not rows:
        return []
    views, moves, places = zip(*rows, strict=True)
    found = _verdicts(judge, views, moves, samples, game.layout.moves)
    return [place | verdict for place, verdict in zip(places, found, strict=True)]


def next_move(game: TurnBasedGame, record: Record, samples: int) -> Record:
    """The `seat` that is to move where a transcript stops, and its `moves`, best first."""
    if (view := game.next_view(record)) is None:
        raise InputError("This game does not stop at anyone's turn, so there is no advice.")
    moves = advice(judge := _rollouts_of(game, record), view, samples)
    named = [each | {"move": game.layout.moves[each["move"]]} for each in moves]
    until = "round" if judge.has_own_rollouts else "game"
    return {"seat": view.seat, "moves": named, "until": until}


def _verdicts(
    judge: rollouts.Rollouts,
    views: Sequence[BaseView],
    made: Sequence[int],
    samples: int,
    names: Sequence[str],
) -> Iterator[Record]:
    """The best of several noisy moves looks better than it is, so it is valued on fresh deals."""
    positions = rollouts.Positions.of(views)
    moves = rollouts.choices([view.legal_moves() for view in views], made)
    costly = judge.costly_points(positions, moves) / (1 if judge.has_own_rollouts else 2)
    first = judge.tries(positions, moves, samples)
    rivals = _may_gain(first, _SLIP * rollouts.COSTLY, _SLIP * costly) & (moves != rollouts.NONE)
    doubted = np.where(rivals[:, 1:].any(axis=1, keepdims=True), moves, rollouts.NONE)
    first = rollouts.RolloutSums(first.sums + judge.tries(positions, doubted, samples, 1).sums)
    best = np.take_along_axis(moves, _best(first, moves, _SLIP * costly)[:, None], axis=1)
    pairs = np.hstack([moves[:, :1], best])
    open_pairs, sums = np.where(best == moves[:, :1], rollouts.NONE, pairs), np.zeros(1)
    for look, times in enumerate((1, *_CLOSER), 2):
        sums = sums + judge.tries(positions, open_pairs, times * samples, look).sums
        fresh = rollouts.RolloutSums(sums)
        is_mistake = np.array([each["mistake"] for each in losses(fresh, costly)])
        may_matter = _may_gain(fresh, _SLIP * rollouts.COSTLY, _SLIP * costly)[:, 1]
        open_pairs[is_mistake | ~may_matter] = rollouts.NONE
    for row, (view, costs) in enumerate(zip(views, losses(fresh, costly), strict=True)):
        chances = sorted(zip(moves[row], first.mean(chance=1)[row].tolist(), strict=True))
        named = {"seat": view.seat, "played": names[pairs[row, 0]], "best": names[pairs[row, 1]]}
        yield (
            named | costs | {"win_chances": {names[m]: x for m, x in chances if m != rollouts.NONE}}
        )


def _may_gain(tries: rollouts.RolloutSums, chance: float, points: float) -> np.ndarray:
    """By decision and move, whether it may be so much better than the first."""
    (gap, error), (points_gap, points_error) = tries.gap(chance=1), tries.gap(points=1)
    return np.asarray((gap + 2 * error >= chance) | (points_gap + 2 * points_error >= points))


def _best(tries: rollouts.RolloutSums, moves: Ints, costly: float) -> Ints:
    """By win chance. Where little of that is at stake, as when far behind, points decide."""
    (chance, error), points = tries.gap(chance=1), tries.gap(points=1)[0]
    chance[moves == rollouts.NONE] = -np.inf
    points[chance + error < 0] = -np.inf
    by_points = (chance.max(axis=1) < rollouts.COSTLY) & (points.max(axis=1) >= costly)
    return np.where(by_points, points.argmax(axis=1), chance.argmax(axis=1))


def losses(pairs: rollouts.RolloutSums, costly: float) -> Iterator[Record]:
    """Of each first move, against the second."""
    columns = (side[:, 1].tolist() for side in (*pairs.gap(chance=1), *pairs.gap(points=1)))
    for cost, error, points, points_error in zip(*columns, strict=True):
        sure_points = points if points > _SURE * points_error and cost + error >= 0 else 0
        size = max(sure_points / (costly or 1), (cost > _SURE * error) * cost / rollouts.COSTLY)
        is_open = cost + 1.96 * error >= rollouts.COSTLY
        is_open |= points + 1.96 * points_error >= costly and cost + 1.96 * error > 0
        verdict = MISTAKE if size >= 1 else SLIP if size >= _SLIP else UNCLEAR if is_open else FINE
        yield {
            "cost": cost,
            "ci_low": cost - 1.96 * error,
            "ci_high": cost + 1.96 * error,
            "round_points": points,
            "mistake": verdict == MISTAKE,
            "verdict": verdict,
            "points_low": points - 1.96 * points_error,
            "points_high": points + 1.96 * points_error,
        }


def advice(judge: rollouts.Rollouts, view: BaseView, samples: int) -> list[Record]:
    """The legal moves, best first. One is a `contender` unless it is surely worse than that."""
    positions, moves = rollouts.Positions.of([view]), np.array([view.legal_moves()])
    per_point = rollouts.COSTLY / judge.costly_points(positions, moves) / 10
    weights = {"chance": 1.0, "points": per_point}
    moves = moves[:, np.argsort(-judge.tries(positions, moves, samples).mean(**weights)[0])]
    fresh = judge.tries(positions, np.ascontiguousarray(moves), samples, 1)
    gap, error = fresh.gap(**weights)
    columns = moves, fresh.mean(chance=1), fresh.mean(points=1), gap >= -_SURE * error
    rows = zip(*(column[0, np.argsort(-gap[0], kind="stable")].tolist() for column in columns))  # noqa: B905
    names = "move", "win_chance", "round_points", "contender"
    return [dict(zip(names, row, strict=True)) for row in rows]
