"""Training, and the players that it leaves."""

import json
import os
import shutil
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
import solved
from example_games import Auction, Cheapest, Craps, Kuhn, TicTacToe
from helpers import SIMKIT, cli, match, process, transcript, write

import simkit
from simkit import petir


def weights(folder):
    with np.load(Path(folder, "weights.npz")) as stored:
        return b"".join(stored[name].tobytes() for name in sorted(stored))


@pytest.fixture(scope="module")
def pig(tmp_path_factory):
    return simkit.train(
        "pig", games=20_000, seed=1, rules={"goal": 30}, out=tmp_path_factory.mktemp("pig")
    )


@pytest.mark.long
def test_it_learns_to_bluff():
    training = simkit.train(Kuhn, games=1_500_000, objective="score", seed=1)
    assert solved.kuhn_exploitability(solved.policy_of(Kuhn, training.entry)) < 0.03


def test_the_judge_of_bluffing_knows_an_equilibrium_from_honest_play():
    def judged(bluff, call):
        bets = {0b1: [0, 0, 0], 0b10: [bluff, 0, 1], 0b11: [0, call, 1], 0b101: [0, call, 1]}
        return solved.kuhn_exploitability(
            lambda view: {1: bets[view.said][view.cards[view.seat][0]]}
        )

    assert judged(1 / 3, 1 / 3) == pytest.approx(0, abs=1e-12) and judged(0, 0) > 0.05


@pytest.mark.long
def test_a_seed_and_a_number_of_games_fix_the_weights(pig):
    again = simkit.train("pig", games=20_000, seed=1, rules={"goal": 30}, workers=3)
    other = simkit.train("pig", games=20_000, seed=2, rules={"goal": 30})
    assert weights(again.entry) == weights(pig.entry) != weights(other.entry)
    assert again.history.equals(pig.history) and pig.games == 20_000
    assert pig.history.ci_high[0] < 0.3 and pig.ci_low > 0.42


@pytest.mark.long
def test_a_killed_training_resumes_to_the_same_weights():
    words = "train", "--game", "pig", "--games", 10_000, "--seed", 1
    child = subprocess.Popen(
        [*SIMKIT, *map(str, words), "--out", "killed"], stderr=subprocess.DEVNULL
    )
    while (
        not list(Path("killed").glob("checkpoint/part-*"))
        or not json.loads(Path("killed/manifest.json").read_text())["parts"]
    ):
        assert child.poll() is None
        time.sleep(0.05)
    child.send_signal(signal.SIGKILL if os.name == "posix" else signal.SIGTERM)
    child.wait()
    assert "holds no trained player" in cli("check", "killed", "--game", "pig", status=2).stderr
    assert "--resume --out killed" in cli("report", "killed", status=2).stderr
    cli("train", "--resume", "--out", "killed"), cli(*words, "--out", "whole")
    assert weights("killed") == weights("whole")
    assert simkit.load("killed").history.equals(simkit.load("whole").history)
    assert len(list(Path("killed/checkpoint").iterdir())) == 1


@pytest.mark.long
def test_resuming_refuses_a_game_that_now_plays_differently(monkeypatch):
    source = "from simkit.games.pig import Pig\nclass Mine(Pig):\n    def finished(self): return self.round == {}"
    write("mine.py", source.format(0))
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(
            "simkit.learning.ppo.Optimizer.update", lambda *_: exec("raise KeyboardInterrupt")
        )
        simkit.train("mine.py", games=500, out="run")
    write("mine.py", source.format(1))
    again = "train", "--resume", "--out", "run", "--game", "mine.py"
    assert "source of Mine has changed" in cli(*again, status=2).stderr
    write("mine.py", source.format("(0)  # as before"))
    assert "fresh deals" in cli(*again).stdout


@pytest.mark.long
def test_a_folder_enters_anywhere_with_the_same_moves(pig):
    shutil.copytree(pig.entry, "players/mine")
    game = "--game", "pig", "--set", "goal=30"
    words = "tournament", *game, "-s", "players/mine", "-s", "random", "--games", 400, "--seed", 1
    assert "mine is the strongest" in cli(*words, "--out", "here").stdout
    process(*words, "--out", "there", env=os.environ | {"SIMKIT_PORTABLE": "1"})
    assert simkit.load("here").games.equals(simkit.load("there").games)
    assert "-s players/mine" in cli("replay", "here", 1, status=2).stderr
    fast, slow = (
        cli("replay", "here", 1, "-s", "./players/mine/", *flags).stdout
        for flags in ((), ["--no-compile"])
    )
    assert fast == slow
    assert "WARN" not in cli("check", "players/mine", *game, "--games", 8).stdout


def test_other_games_are_refused_and_other_rules_warned_about(pig):
    assert (
        "trained for Pig, so it cannot play Petir"
        in cli("tournament", "-s", pig.entry, status=2).stderr
    )
    for given, words in (
        ({"rules": {"goal": 50}}, "goal=50"),
        ({"rules": {"goal": 30}, "players": 5}, "players=5"),
    ):
        with pytest.warns(UserWarning, match=f"trained for other rules than {words}"):
            simkit.run_tournament([pig.entry], game="pig", games=10, **given)


@pytest.mark.long
def test_a_player_reads_a_house_rules_state_where_that_has_it(without_ladders):
    class Shifted(Auction):
        unused: int = simkit.rule(7)

    player = simkit.train(Auction, games=1000, seed=1)
    with pytest.warns(UserWarning, match="trained for Auction, not for Shifted"):
        study = simkit.balance(
            game=[Auction, Shifted], strategies=[player.entry], games=300, seed=1
        )
    assert (study.differences.difference == 0).all()
    with pytest.raises(simkit.InputError, match="cannot play"):
        simkit.run_tournament([simkit.train(Cheapest, games=10).entry], game=Auction)


@pytest.mark.long
def test_changed_fields_and_damaged_files_are_refused():
    source = "import simkit\nfrom example_games import Kuhn\nclass Mine(Kuhn):\n    spare = simkit.field({})"
    write("mine.py", source.format(2))
    cli("train", "--game", "mine.py", "--games", 50, "--out", "bot")
    words = "tournament", "--game", "mine.py", "-s", "bot", "--games", 2
    write("mine.py", source.format(3))
    assert "do not fit this game's spare" in cli(*words, status=2).stderr
    write("mine.py", source.format(2))
    np.savez("bot/weights.npz", first=np.zeros((2, 2)), second=np.zeros(3), last=np.zeros(1))
    assert "other shapes" in cli(*words, status=2).stderr
    np.savez("bot/weights.npz", first=np.array([print], object))
    assert "Cannot read the player" in cli(*words, status=2).stderr
    cli("train", "--resume", "--out", "bot", "--game", "mine.py"), cli(*words)


@pytest.mark.long
def test_a_challenger_finds_a_weakness_and_no_more():
    class Honest(Kuhn.Strategy):
        def choose(self, view, rng):
            return int(view.cards[view.seat][0] == 2)

    challenger = simkit.train(against=Honest, games=100_000, objective="score", seed=1)
    best = solved.kuhn_exploitability(lambda view: {1: Honest().choose(view, None)})
    last = challenger.history.iloc[-1]
    assert best - 0.06 < last.lead_low < best and "Honest can be exploited" in repr(challenger)


@pytest.mark.long
def test_varied_rules_are_told_apart_and_own_features_are_used():
    class Guess(simkit.Game):
        seats, moves = 2, 50
        shift: int = simkit.rule(0, 0, 1)
        secret = simkit.field(values=range(10**6))

        def begin_round(self, rng):
            self.secret = rng.below(10**6)

        def legal_moves(self):
            return range(50)

        @simkit.feature
        def is_hinted(self, move):
            return move % 25 == self.secret % 25

        def play(self, move, rng):
            self.scores[self.seat] = move == self.secret % 25 + 25 * self.shift
            if self.seat == 1:
                self.end_round()
            self.seat = 1

    player = simkit.train(Guess, vary={"shift": [0, 1]}, games=60_000, seed=1)
    for shift in 0, 1:
        result = simkit.run_tournament(
            [player.entry], game=Guess, rules={"shift": shift}, games=500, seed=1
        )
        assert result.games.score.mean() > 0.8  # one that ignored the rule would score 0.5


@pytest.mark.long
def test_petir_and_ratuki_train_and_report():
    said = cli("train", "--games", 3000, "--seed", 1, "--out", "bot", "--json").stdout
    assert json.loads(said)["opponents"] == ["planner"] and Path("bot/training.png").exists()
    assert simkit.compare("bot", "greedy", seed=1).verdict == "a"
    cli("train", "--game", "ratuki", "--games", 300, "--seed", 1, "--out", "quick")
    assert simkit.compare("quick:reflexes=expert", "quick", game="ratuki", seed=1).verdict == "a"


@pytest.mark.long
def test_a_house_rule_of_petir_with_its_own_state_trains():
    class Marked(petir.Game):
        mark = simkit.field()

        def begin_round(self, rng):
            super().begin_round(rng)
            self.mark = rng.below(4)

    player = simkit.train(Marked, games=40, seed=1)
    assert (
        transcript(match([player.entry], Marked))["rounds"]
        == transcript(match([player.entry], Marked, compiled=False))["rounds"]
    )


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({"game": Craps}, "had a choice"),
        ({"games": 5, "minutes": 1}, "not both"),
        ({"objective": "fun"}, "win, score"),
        ({"game": TicTacToe, "against": "planner"}, "Unknown Tic Tac Toe strategy"),
    ],
)
def test_what_cannot_be_trained_is_refused(given, words):
    with pytest.raises(simkit.InputError, match=words):
        simkit.train(**given)


@pytest.mark.long
def test_a_batch_without_a_choice_teaches_nothing():
    class Late(TicTacToe):
        def legal_moves(self):
            return super().legal_moves()[: 1 if self.seat == 0 else 9]

    player = simkit.train(Late, against="random", games=1, seed=1)
    assert simkit.run_tournament([player.entry], game=Late, games=2).games_played == 2


def test_workers_change_nothing_against_a_batch_strategy_either():
    class Any(simkit.BatchStrategy):
        def choose_many(self, observations, masks):
            return masks

    one, two = (simkit.train("pig", against=Any, games=100, seed=1, workers=n) for n in (1, 2))
    assert weights(one.entry) == weights(two.entry)


def test_a_parameter_that_names_a_folder_is_a_parameter(pig):
    shutil.copytree(pig.entry, "3")
    result = simkit.run_tournament(["steady:enough=3"], game="pig", games=2)
    assert list(result.standings.strategy) == ["steady:enough=3"]


@pytest.mark.filterwarnings("error")
@pytest.mark.long
def test_learned_beats_planner_where_it_was_trained_and_stays_out_of_the_default_field():
    for players, rules in (4, {"side": "B"}), (3, {"scoring": "rescue"}):
        assert (
            simkit.compare(
                "learned", "planner", "planner", players=players, rules=rules, seed=1
            ).verdict
            == "a"
        )
    assert len(simkit.run_tournament(games=28).standings) == 7


@pytest.mark.long
def test_trained_ratuki_players_do_not_wait_for_each_other():
    games = simkit.run_tournament(["learned"], game="ratuki", games=200, seed=1).games
    assert not games.unfinished.any()
