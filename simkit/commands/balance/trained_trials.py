"""A trial among players that are trained for it. Each job trains one, and is one of its groups.

So the trial's errors include the luck of the training.
"""

from dataclasses import replace

import numpy as np

from simkit.commands.balance import trials
from simkit.commands.train import practice, quick
from simkit.core.features import Features
from simkit.core.match import Match
from simkit.core.study import Sums
from simkit.learning import network
from simkit.learning.network import Network

PLAYERS = 6
YOUNG = 8
"""A player is also set against itself as it was after one part in so many of its training."""

AMONG_RANDOM, AMONG_YOUNG = "among_random", "among_young"


def _train(match: Match, features: Features, seed: int, decisions: int) -> tuple[Network, Network]:
    """The young player and the grown one. The match seats a learner."""
    grown = network.over(network.untrained(features, seed), network.shapes(features))
    young, done = grown, 0
    for step in quick.train(match, seed, decisions, grown):
        young = Network(*map(np.copy, step.weights)) if done < decisions / YOUNG else young
        grown, done = step.weights, done + step.decisions
    return young, grown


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
