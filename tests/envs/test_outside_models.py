"""Models from other libraries: vector environments, batches of decisions, and arrays of weights."""

import copy
import inspect
import pickle
from pathlib import Path

import numpy as np
import pytest
from example_games import Auction, Cheapest, TicTacToe
from helpers import cli, match, transcript, write

import simkit
from simkit import petir
from simkit.engine.observations import observer_of

GAMES = ["petir", "pig", "oh_hell", "liars_dice", Auction]


class Last(simkit.Game.Strategy):
    def choose(self, view, rng):
        return view.legal_moves()[-1]


class LastOfMany(simkit.BatchStrategy):
    def choose_many(self, observations, masks):
        return masks.shape[1] - 1 - masks[:, ::-1].argmax(axis=1)


@pytest.mark.parametrize("game", GAMES)
@pytest.mark.long
def test_a_vector_env_plays_the_games_that_tables_do(game):
    env, rng = simkit.vector_env(game, 3, seed=5, reward="score"), np.random.default_rng(0)
    tables, dealt, totals = [simkit.Table(game, seed=5, deal=deal) for deal in range(3)], 3, 0
    observer = observer_of(tables[0]._game, tables[0].rules, tables[0].players)
    while dealt < 8:
        for table, numbers, mask, seat in zip(
            tables, env.observations, env.masks, env.seats, strict=True
        ):
            assert (table.seat, table.legal) == (seat, np.flatnonzero(mask).tolist())
            assert (observer.one(table.view())[0] == numbers).all()
        moves = [rng.choice(table.legal) for table in tables]
        rewards, done = env.step(moves)
        totals += rewards
        for index, table in enumerate(tables):
            table.play(moves[index])
            assert table.over == done[index] and (
                not table.over or table.scores == totals[index].tolist()
            )
            if table.over:
                tables[index], dealt, totals[index] = (
                    simkit.Table(game, seed=5, deal=dealt),
                    dealt + 1,
                    0,
                )


def test_petirs_observations_are_the_released_ones():
    env, table = simkit.vector_env("petir", 1, seed=3, players=3), simkit.Table("petir", 3, seed=3)
    for _ in range(40):
        assert (env.observations[0] == petir.observation(table.view())).all()
        table.play(move := table.legal[0]), env.step([move])
    planes, view = env.observations[0, :840].reshape(21, 40), table.view()
    assert np.flatnonzero(planes[6]).tolist() == petir.cards(view.unseen)
    assert np.flatnonzero(planes[12]).tolist() == petir.cards(view.played[(view.seat + 1) % 3])


def test_a_bad_step_changes_nothing_and_wins_add_up():
    env = simkit.vector_env(TicTacToe, 50, seed=1)
    env.step(np.zeros(50, int))
    for moves, words in (
        ([1] * 49 + [0], "Table 49 played 'a1'"),
        ([1], "50 whole numbers"),
        ([99] * 50, "not a move"),
    ):
        with pytest.raises(simkit.InputError, match=words):
            env.step(moves)
    twins = copy.deepcopy(env), pickle.loads(pickle.dumps(simkit.vector_env("pig", 2, seed=1)))
    for _ in range(12):
        rewards, done = env.step(moves := env.masks.argmax(axis=1))
        assert (rewards.sum(axis=1) == done).all() and (twins[0].step(moves)[0] == rewards).all()
        twins[1].step([1, 1])


def test_one_learner_among_opponents_as_a_gymnasium_environment():
    env, wins, games = simkit.gym_env("pig", 200, "steady"), 0, 0
    seen, info = env.reset(seed=1)
    assert seen in env.observation_space and (seen == env.reset(seed=1)[0]).all()
    while games < 4000:
        views = map(env._tables._batch.state, range(200))
        moves = [int(view.pot < min(20, 100 - view.scores[view.seat])) for view in views]
        seen, reward, ended, cut, info = env.step(moves)
        wins, games = wins + reward.sum(), games + ended.sum()
        assert not cut.any() and info["action_mask"][:, 1].all() and not reward[~ended].any()
        assert all(
            info["final_obs"][i] in env.single_observation_space for i in np.flatnonzero(ended)
        )
    assert wins / games == pytest.approx(0.5, abs=0.03)


@pytest.mark.parametrize("game", ["petir", "liars_dice", Auction])
@pytest.mark.long
def test_a_batch_strategy_plays_the_games_of_its_compiled_twin(game):
    one, many = (
        simkit.run_tournament({"x": x, "random": "random"}, game=game, games=600, seed=1)
        for x in (Last, LastOfMany)
    )
    assert one.games.equals(many.games) and one.replay(7) == many.replay(7)


@pytest.mark.long
def test_a_batch_strategy_is_measured_as_its_twin_is(without_ladders):
    one, many = (
        simkit.balance(
            game=[Auction, Cheapest], strategies={"r": "random", "x": x}, games=300, seed=1
        )
        for x in (Last, LastOfMany)
    )
    assert (
        one.metrics.equals(many.metrics) and simkit.check(LastOfMany, game=TicTacToe, games=20).ok
    )


def test_it_gets_many_tables_at_once_and_mixes_by_weights():
    sizes = []

    class Biased(simkit.BatchStrategy):
        def choose_many(self, observations, masks):
            sizes.append(len(masks))
            return np.tile([3.0, 0, 0, 0, 1, 0, 0, 0, 0], (len(masks), 1)) + 1e-9

    played = match([Biased], TicTacToe, 2)
    trace = played.play(1, 0, np.zeros((2000, 2), int), 1, 2, 100).trace
    firsts = trace[np.unique(trace[:, 0], return_index=True)[1], 1]
    assert max(sizes) == 2000 and np.mean(firsts == 0) == pytest.approx(0.75, abs=0.04)
    assert transcript(played, 1, 1)["rounds"] == transcript(played, 1, 1)["rounds"]


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        ("np.zeros(len(masks), int)", "played 0, which is not legal"),
        ("masks.argmax(axis=0)", "returned int64 in the shape"),
        ("-1.0 * masks", "weights that no move can be drawn by"),
        ("1 / 0", "return 1 / 0"),
    ],
)
def test_a_batch_strategys_fault_is_explained(answer, words):
    write(
        "net.py",
        f"import numpy as np, simkit\nclass Net(simkit.BatchStrategy):\n    def choose_many(self, observations, masks):\n        return {answer}",
    )
    said = cli(
        "tournament", "--game", "pig", "-s", "net.py", "--games", 2, "--players", 3, status=1
    ).stderr
    assert words in said and "Strategy 'Net' in game" in said


def test_rules_that_give_up_or_go_wrong_do_so_in_a_vector_env_too():
    class Huge(TicTacToe):
        path = simkit.field()

        def play(self, move, rng):
            self.path = 10 * self.path + move
            self.scores[0] += (1 << 64 * (self.path == 87654)) % 7 + 0 // (self.path - 876543)
            super().play(move, rng)

    env = simkit.vector_env(Huge, 3, seed=1, reward="score")
    for move in 8, 7, 6, 5:
        env.step([move] * 3)
    assert env.step([0, 4, 1])[0][:, 0].tolist() == [1, 2**64 % 7, 1]
    with pytest.raises(simkit.GameError, match="(?s)in game 2.*ZeroDivisionError"):
        env.step([3, 3, 3])


class Linear(petir.Strategy):
    liking: np.ndarray = np.zeros((8, 8))

    def choose(self, view, rng):
        return max(petir.cards(view.legal), key=lambda card: self.liking[view.disc - 1, card % 8])


@pytest.mark.filterwarnings("error")
def test_other_weights_compile_nothing_anew(caplog):
    orders = np.array([[petir.strike_order(n, d) for n in range(1, 9)] for d in range(1, 9)], float)
    simkit.run_tournament([Linear(), "duck"], games=8)
    caplog.set_level("INFO", "simkit"), caplog.clear()
    ours, theirs = (
        simkit.run_tournament({"x": x}, games=40, seed=1) for x in (Linear(liking=orders), "duck")
    )
    assert ours.games.equals(theirs.games) and "Compiling" not in caplog.text


def test_weights_come_from_a_file_and_count_as_source():
    write("linear.py", f"import numpy as np\nfrom simkit import petir\n{inspect.getsource(Linear)}")
    np.save("w.npy", np.arange(64.0).reshape(8, 8))
    cli("tournament", "-s", "linear.py:liking=w.npy", "-s", "random", "--games", 40, "--out", "run")
    cli("replay", "run", 1, "-s", "linear.py")
    np.save("w.npy", -np.arange(64.0).reshape(8, 8))
    assert "has changed" in cli("replay", "run", 1, "-s", "linear.py", status=2).stderr
    Path("w.npy").write_text("no array")
    assert "Cannot read the array liking" in cli("check", "linear.py:liking=w.npy", status=2).stderr


@pytest.mark.filterwarnings("error")
def test_half_floats_are_read_as_what_they_are():
    liking = np.random.default_rng(0).normal(size=(8, 8)).astype(np.float16)
    halves, doubles = (
        transcript(match([Linear(liking=liking.astype(kind))]))["rounds"] for kind in ("f2", "f8")
    )
    assert halves == doubles


def test_a_step_that_was_interrupted_is_not_gone_on_from():
    class Stops(simkit.BatchStrategy):
        def choose_many(self, observations, masks):
            raise KeyboardInterrupt

    env = simkit.vector_env(TicTacToe, 2, opponents={1: Stops})
    with pytest.raises(KeyboardInterrupt):
        env.step([0, 0])
    with pytest.raises(simkit.InputError, match="half done"):
        env.step([1, 1])


class Sudden(simkit.Game):
    """Each throw scores 1, and one in two wins 10 more and ends the game."""

    seats, moves = 2, 2

    def legal_moves(self):
        return [1]

    def play(self, move, rng):
        self.scores[self.seat] += 1
        if rng.below(2):
            self.scores[self.seat] += 10
            self.end_round()
        self.seat = 1 - self.seat


SECOND_SEATS = {"win": 1 / 3, "score": 2 / 3 + 10 / 3}


@pytest.mark.parametrize("reward", SECOND_SEATS)
def test_games_that_end_before_the_agent_moves_count_in_its_rewards(reward):
    env = simkit.vector_env(Sudden, 500, opponents={0: "random"}, seed=1, reward=reward)
    total = games = 0
    for _ in range(100):
        rewards, done = env.step(env.masks.argmax(axis=1))
        total, games = total + rewards[:, 1].sum(), games + done.sum()
    assert total / games == pytest.approx(SECOND_SEATS[reward], rel=0.03)
    assert env.skipped / games == pytest.approx(0.5, abs=0.02)

    env, total = simkit.env(Sudden, opponents={0: "random"}, reward=reward), 0
    for seed in range(3000):
        env.reset(seed=seed)
        for _ in env.agent_iter():
            seen, gain, is_over, is_cut, _ = env.last()
            total += gain
            env.step(None if is_over or is_cut else seen["action_mask"].argmax())
    assert total / 3000 == pytest.approx(SECOND_SEATS[reward], rel=0.08)


@pytest.mark.parametrize("mode", ["SameStep", "NextStep", "Disabled"])
def test_gymnasiums_own_statistics_agree_with_a_tournament_in_each_mode(mode):
    from gymnasium.wrappers.vector import RecordEpisodeStatistics

    env = simkit.gym_env(Sudden, 200, autoreset_mode=mode)
    env = RecordEpisodeStatistics(env, 10**6) if mode == "NextStep" else env
    info, wins = env.reset(seed=1)[1], []
    for _ in range(200):
        moves = info["action_mask"].argmax(axis=1)
        _, rewards, done, _, info = env.step(moves)
        wins += rewards[done].tolist()
        if mode == "Disabled" and done.any():
            info = env.reset(options={"reset_mask": done})[1]
    assert np.mean(wins) == pytest.approx(0.5, abs=0.015)
    assert mode != "NextStep" or np.mean(env.return_queue) == pytest.approx(np.mean(wins))


@pytest.mark.long
def test_each_table_takes_a_seed_of_its_own_and_masks_suit_gymnasiums_sampling():
    env = simkit.gym_env("oh_hell", 3)
    (seen, info), (other, _) = env.reset(seed=[5, 9, 5]), env.reset(seed=8)
    assert (seen[0] == seen[2]).all() and (seen[1] == other[1]).all() and (seen[0] != seen[1]).any()
    assert info["action_mask"][0, env.single_action_space.sample(info["action_mask"][0])]
    kept = env.reset(options={"reset_mask": np.array([True, False, False])})[0]
    assert (kept[1:] == other[1:]).all() and (kept[0] != other[0]).any()
