import numpy as np
import pytest
from helpers import match, transcript
from pettingzoo.test import api_test, seed_test

import simkit
from simkit import petir

SETUPS = [
    {},
    {"players": 3, "rules": {"side": "B"}, "reward": "score"},
    {"opponents": {0: "random", 2: "duck"}},
]


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("setup", SETUPS)
def test_pettingzoos_own_tests(setup):
    api_test(petir.env(**setup), num_cycles=100)
    seed_test(lambda: petir.env(**setup), num_cycles=50)


@pytest.mark.parametrize("reward", ["win", "score"])
def test_a_game_among_bots_is_the_engines_game(reward):
    record = transcript(match(["random", "duck", "random", "greedy"]), seed=7)
    env, total = petir.env(opponents={0: "random", 2: "random", 3: "greedy"}, reward=reward), 0
    env.reset(seed=7)
    duck = match(["duck"]).entrants[0].strategy
    for _ in env.agent_iter():
        _, gained, done, _, _ = env.last()
        total += gained
        env.step(None if done else duck.choose(env._table.view(), None))
    scores = np.array(record["scores"])
    assert env._table.rounds == record["rounds"]
    assert total == (
        scores[1]
        if reward == "score"
        else (scores[1] == scores.max()) / (scores == scores.max()).sum()
    )


def test_observations_hold_no_hidden_cards():
    env, rng = petir.env(), simkit.Rng.seeded(0)
    env.reset(seed=1)
    for _ in range(35):
        table = env._table
        for seat, agent in enumerate(env.agents):
            real, seen = table._state._dealt.copy(), env.observe(agent)
            hidden = petir.sample(table.view(seat), rng)._dealt
            table._state._dealt[:] = hidden
            assert all((seen[key] == value).all() for key, value in env.observe(agent).items())
            table._state._dealt[:] = real
            assert np.flatnonzero(seen["observation"][:40]).tolist() == petir.cards(
                table.view(seat).hand
            )
        env.step(table.legal[0])


def test_an_illegal_action_raises():
    env = petir.env()
    env.reset(seed=1)
    with pytest.raises(simkit.InputError, match="not in the hand"):
        env.step(env.last()[0]["action_mask"].argmin())
