"""Self-play for other commands, which need a player and keep no checkpoint of its training."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from simkit.commands.train import practice
from simkit.core.match import Match
from simkit.core.sides import BY_WIN
from simkit.learning import experience, network, ppo
from simkit.learning.network import Network

_FIRST_GAMES, _BATCHES, _LEAST_BATCH = 16, 200, 1024
_REJOINED = 0.3  # of the schedule, where a player that is trained already begins


class Step(NamedTuple):
    games: int
    decisions: int
    weights: Network
    """The next step changes them."""


def _here(jobs: Iterable[Callable[[], Any]]) -> Iterator[Any]:
    return (job() for job in jobs)


def train(
    match: Match,
    seed: int,
    decisions: int,
    start: Network,
    is_new: bool = True,
    run: Callable[[Iterable[Callable[[], Any]]], Iterator[Any]] = _here,
    workers: int = 1,
) -> Iterator[Step]:
    """The match seats a learner. How many `workers` share a batch changes nothing."""
    sizes, weights = [layer.shape for layer in start], np.concatenate(start, axis=None)
    optimizer = ppo.Optimizer(weights, weights.copy(), 0 * weights, 0 * weights)
    now, first = network.over(optimizer.weights, sizes), (100 * _FIRST_GAMES, range(_FIRST_GAMES))
    warm_up = practice.practise(match, seed, now, 1.0, ppo.USUAL.fade, *first)
    recipe = ppo.FOR_LATE_POINTS if ppo.has_late_points(warm_up.tape) else ppo.USUAL
    objective, steps, games = match.sides.objective(None), len(warm_up.tape.steps), _FIRST_GAMES
    scale = experience.typical_lead([warm_up.results], objective == BY_WIN)
    batch, done = min(max(decisions // _BATCHES, _LEAST_BATCH), recipe.batch), 0
    rng, begun = np.random.default_rng(seed), 0 if is_new else _REJOINED
    play = partial(practice.practise, match, seed, now, scale, recipe.fade, batch)
    while steps and done < decisions:
        numbers = range(games, games + max(1, batch * games // (steps + done)))
        jobs = (partial(play, piece) for piece in practice.pieces(numbers, workers))
        tapes = [played.tape for played in run(jobs)]
        pace = ppo.settings_at(begun + (1 - begun) * done / decisions, objective, recipe)
        optimizer.update(sizes, tapes, pace, rng, map)
        made = max(sum(len(tape.steps) for tape in tapes), len(numbers))
        games, done = numbers.stop, done + made
        yield Step(len(numbers), made, now)
