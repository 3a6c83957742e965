"""A trial among players that are trained for it. Each job trains one, and is one of its groups.

So the trial's errors include the luck of the training.
"""

from dataclasses import replace

import numpy as np

from simkit.commands.balance import trials
from simkit.commands.train import practice
from simkit.core.features import Features
from simkit.core.match import Match
from simkit.core.sides import BY_WIN
from simkit.core.study import Sums
from simkit.learning import experience, network, ppo
from simkit.learning.network import Network

PLAYERS = 6
YOUNG = 8
"""A player is also set against itself as it was after one part in so many of its training."""

AMONG_RANDOM, AMONG_YOUNG = "among_random", "among_young"
_FIRST_GAMES, _BATCHES, _LEAST_BATCH = 16, 200, 1024


def _train(match: Match, features: Features, seed: int, decisions: int) -> tuple[Network, Network]:
    """The young player and the grown one. The match seats a learner."""
    sizes, weights = network.shapes(features), network.untrained(features, seed)
    optimizer = ppo.Optimizer(weights, weights.copy(), 0 * weights, 0 * weights)
    grown, young = network.over(optimizer.weights, sizes), weights
    first = 100 * _FIRST_GAMES, range(_FIRST_GAMES)
    warm_up = practice.practise(match, seed, grown, 1.0, ppo.USUAL.fade, *first)
    recipe = ppo.FOR_LATE_POINTS if ppo.has_late_points(warm_up.tape) else ppo.USUAL
    objective, steps, games = match.sides.objective(None), len(warm_up.tape.steps), _FIRST_GAMES
    scale = experience.typical_lead([warm_up.results], objective == BY_WIN)
    batch, done = min(max(decisions // _BATCHES, _LEAST_BATCH), recipe.batch), 0
    rng = np.random.default_rng(seed)
    while steps and done < decisions:
        numbers = range(games, games + max(1, batch * games // (steps + done)))
        tape = practice.practise(match, seed, grown, scale, recipe.fade, batch, numbers).tape
        optimizer.update(
            sizes, [tape], ppo.settings_at(done / decisions, objective, recipe), rng, map
        )
        young = optimizer.weights.copy() if done < decisions / YOUNG else young
        games, done = numbers.stop, done + max(len(tape.steps), len(numbers))
    return network.over(young, sizes), grown


def play(
    match: Match,
    features: Features,
    seed: int,
    decisions: int,
    player: int,
    games: trials.GameRanges,
) -> Sums:
    """A worker's job. The match seats a trained player, the level below, a learner and `random`."""
    learner, below, recorder, careless = match.entrants
    own_seed = int(np.random.SeedSequence([seed, player, games.first]).generate_state(1)[0])
    both = _train(replace(match, entrants=(recorder,)), features, own_seed, decisions)
    young, grown = (practice.with_arrays(learner, weights._asdict()) for weights in both)
    sums = dict(trials.play(replace(match, entrants=(grown, below)), seed, games))
    for name, rival in ((AMONG_RANDOM, careless), (AMONG_YOUNG, young)) if games.lone else ():
        alone = trials.GameRanges(range(0), games.lone)
        found = trials.play(replace(match, entrants=(grown, rival)), seed, alone)
        sums[f"{name}_edge"] = found["lone_edge"]
        sums[f"unfinished_{name}"] = found["unfinished_alone"]
    return {name: values.sum() * (np.arange(PLAYERS) == player) for name, values in sums.items()}
