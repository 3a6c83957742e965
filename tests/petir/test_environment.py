import copy
import pickle

import numpy as np
import pytest
from helpers import match, strategy_file, transcript
from pettingzoo.test import api_test, seed_test

import simkit
from simkit import petir

SETUPS = [
    {},
    {"players": 3, "rules": {"side": "B"}, "reward": "score"},
    {"opponents": {0: "random", 2: "duck"}},
]


@pytest.mark.filterwarnings("ignore::UserWarning")
def view_of(env, seat=None):
    return env._batch.game.view_of(env._batch.state(0), seat)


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
        env.step(None if done else duck.choose(view_of(env), None))
    scores = np.array(record["scores"])
    assert env._batch.scores[0].tolist() == record["scores"]
    assert total == (
        scores[1]
        if reward == "score"
        else (scores[1] == scores.max()) / (scores == scores.max()).sum()
    )


def test_observations_hold_no_hidden_cards():
    env, rng = petir.env(), simkit.Rng.seeded(0)
    env.reset(seed=1)
    for _ in range(35):
        state = env._batch.state(0)
        for seat, agent in enumerate(env.agents):
            real, seen = state._dealt.copy(), env.observe(agent)
            hidden = petir.sample(view_of(env, seat), rng)._dealt
            state._dealt[:] = hidden
            assert all((seen[key] == value).all() for key, value in env.observe(agent).items())
            state._dealt[:] = real
            assert np.flatnonzero(seen["observation"][:40]).tolist() == petir.cards(
                view_of(env, seat).hand
            )
        env.step(view_of(env).legal_moves()[0])


def test_an_illegal_action_raises():
    env = petir.env()
    env.reset(seed=1)
    with pytest.raises(simkit.InputError, match="not in the hand"):
        env.step(env.last()[0]["action_mask"].argmin())


def finish(env):
    seen = []
    while not env.last()[2]:
        seen.append(env.last()[0]["observation"].tolist())
        env.step(view_of(env).legal_moves()[0])
    return seen


@pytest.mark.filterwarnings("ignore::simkit.SlowStrategyWarning")
@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_plays_on_by_itself(clone):
    body = "self.moves += 1\nreturn petir.cards(view.legal)[(self.moves + rng.below(3)) % petir.count(view.legal)]"
    memory = "moves = simkit.memory(0)"
    compiled = strategy_file(body, fields=memory)
    plain = strategy_file(f"open\n{body}", "plain.py", fields=memory)

    def halfway():
        env = petir.env(opponents={1: "random", 2: compiled, 3: plain})
        env.reset(seed=1)
        for _ in range(15):
            env.step(view_of(env).legal_moves()[0])
        return env

    original = halfway()
    assert finish(clone(original)) == finish(original) == finish(halfway())


def test_a_bots_fault_reads_as_in_a_tournament():
    file = strategy_file(
        "self.moves += 1\nreturn petir.cards(view.legal)[0] + 0 // (self.moves - 7)",
        fields="moves = simkit.memory(0)",
    )
    with pytest.raises(simkit.StrategyError, match="(?s)'Bot' in game 0 raised ZeroDiv.*line 9"):
        (env := petir.env(opponents={1: file})).reset(seed=1)
        finish(env)
