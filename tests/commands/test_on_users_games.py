"""Every command works for a user's game, with no more code than its rules."""

import json
import shutil
from pathlib import Path

import nbclient
import nbformat
import numpy as np
import pandas as pd
import pytest
from example_games import Auction, Cheapest, TicTacToe
from helpers import ROOT, cli, write
from pettingzoo.test import api_test

import simkit
from simkit.engine.hidden_moves import hidden_from

HIGH = """

class High(Auction.Strategy):
    worth: int = simkit.parameter(45, 0, 50)

    def choose(self, view, rng):
        return view.legal_moves()[-1 if view.prize >= self.worth else 0]
"""
GAME = "--game", "mine.py::Auction"


@pytest.fixture(autouse=True)
def _game_file(_in_an_empty_folder):
    write("mine.py", (ROOT / "tests/example_games.py").read_text() + HIGH)


@pytest.mark.long
def test_a_run_loads_and_reports_without_the_file_but_replays_only_with_it():
    cli("tournament", *GAME, "--games", 30, "--seed", 1, "--set", "deals=1", "--out", "run")
    page = cli("replay", "run", 4, *GAME, "--review", "--samples", 50, "--json").stdout
    write("game.json", page)
    shutil.move("mine.py", "moved.txt")
    result = simkit.load("run")
    assert set(result.standings.strategy) == {"High", "random", "mcts"} and result.rules.deals == 1
    assert "rounds in a game" in result.report()[0].read_text()
    assert "Review: mistakes in" in cli("replay", "game.json").stdout
    for words in ("replay", "run", 4), ("tournament", "--resume", "--out", "run"):
        assert "--game mine.py::Auction" in cli(*words, status=2).stderr
    assert json.loads(page)["scores"] == result.games.query("game_id == 4").score.tolist()


def test_a_run_resumes_after_a_harmless_edit_and_not_after_another():
    field = "-s", "mine.py::High", "-s", "random"
    cli("tournament", *GAME, *field, "--games", 300, "--seed", 1, "--out", "run")
    source = Path("mine.py").read_text()
    write(
        "mine.py",
        source.replace("self.prizes = [10, 20, 30, 40]", "self.prizes = [10, 20, 30, 41]"),
    )
    again = "tournament", "--resume", "--out", "run", *GAME, "--games", 600
    assert "The source of Auction has changed" in cli(*again, status=2).stderr
    write(
        "mine.py",
        source.replace("if not self.hands[0]:", "if not (self.hands[0]):  # all are empty"),
    )
    cli(*again)
    whole = simkit.run_tournament(["mine.py::High", "random"], game=GAME[1], games=600, seed=1)
    pd.testing.assert_frame_equal(simkit.load("run").games, whole.games)


def test_compare_and_tune():
    tuning = simkit.tune("mine.py::High", game=GAME[1], games=60_000, generations=10, seed=1)
    assert tuning.improved and 10 < tuning.parameters["worth"] <= 40
    assert simkit.compare(tuning.entry, "mine.py::High", game=GAME[1], seed=2).verdict == "a"


@pytest.mark.long
def test_a_strategy_for_the_parent_plays_a_house_rule_but_not_another_game():
    cli("tournament", "--game", "mine.py::Cheapest", "-s", "mine.py::High", "--games", 3)
    said = cli("tournament", "--game", "pig", "-s", "mine.py::High", status=2).stderr
    assert "High is a strategy for Auction, but the game is Pig" in said


@pytest.mark.long
def test_balance_varies_rules_and_compares_classes(without_ladders):
    both = *GAME, "--game", "mine.py::Cheapest", "-s", "random", "--games", 2000, "--seed", 1
    cli("balance", *both, "--vary", "double=false,true", "--out", "study")
    Path("mine.py").unlink()
    study = simkit.load("study")
    means = study.metrics.query("metric == 'mean_score'").set_index("variant").value
    for title in "Auction", "Cheapest":
        assert means[f"{title} double=true"] == pytest.approx(2 * means[f"{title} double=false"])
    assert means["Auction double=true"] != means["Cheapest double=true"]
    assert "--game mine.py::Cheapest" in study.report()[0].read_text()


def test_balance_says_how_fair_the_first_move_is(without_ladders):
    study = simkit.balance(game=TicTacToe, strategies=["random"], games=20_000, seed=1)
    assert "moving first helps" in study.findings[0]
    edge = study.metrics.set_index("metric").loc["leader_edge"]
    assert edge.ci_low < 737 / 1260 + 4 / 63 - 0.5 < edge.ci_high


def test_a_person_plays_by_the_names_of_moves():
    typed = "\n".join(["HINT", "z9", *(f"{c} {r}" for r in "123" for c in "ABC")] * 5)
    game = "--game", "mine.py::TicTacToe"
    said = cli("play", *game, "-s", "random", "--seed", 1, "--out", "game.json", input=typed).stdout
    assert "Hint: play b2" in said and "Unknown move 'z9'" in said and "Winner" in said
    assert "X X" in cli("replay", "game.json").stdout
    assert "Review:" in cli("replay", "game.json", *game, "--review").stdout


@pytest.mark.long
def test_the_terminal_keeps_secrets():
    said = cli("play", *GAME, "-s", "random", "--seat", 2, "--seed", 1, input="quit").stdout
    assert said.count("a move that you do not see") == 2
    assert (said.count("hands: 2 unseen"), said.count("bids: ?"), said.count("bids: 0")) == (
        2,
        2,
        1,
    )


def test_the_page_shows_one_seats_view(visit):
    result = simkit.run_tournament({"<b>x</b>": "random"}, game=Cheapest, games=3, seed=1)
    page = visit(result.replay(0).save("game.html"))
    page.keyboard.press("ArrowRight")
    assert "<b>x</b> (seat 0) " in page.inner_text("#caption") and not page.locator(".back").count()
    page.select_option("#viewer", "1")
    assert page.locator(".mover .back").count() and not page.locator(".mover .gone").count()
    assert "a move that you do not see" in page.inner_text("#caption")


def test_an_author_phrases_moves_and_cannot_give_a_secret_away_by_it():
    class Draws(simkit.Game):
        seats, moves = 2, ("draw", "wait")
        secret = simkit.field(per_seat=True, seen_by="owner")
        draws = simkit.field()

        def legal_moves(self):
            return [self.draws % 2]

        def play(self, move, rng):
            self.draws += 1
            if self.draws == 2:
                self.end_round()

        @simkit.phrase
        def told(self, move):
            return None if move else f"draws to a {self.secret[self.seat]}"

    record = simkit.run_tournament(["random"], game=Draws, games=2, seed=1).replay(0)
    draw, wait = record["rounds"][0]["moves"]
    assert (draw["said"], draw["said_to"]) == ("draws to a 0", {"1": 'chooses "draw"'})
    assert wait["said"] == 'chooses "wait"' and "said_to" not in wait


def test_a_review_finds_a_blunder_of_a_few_points_and_says_what_it_cannot_judge():
    record = simkit.run_tournament(["random"], game="crazy_eights", games=4, seed=1).replay(0)
    close, rough = record.review(1000), record.review(50)
    assert close.query("points_low > 4 and cost > 0").mistake.all() and close.mistake.any()
    assert (close.verdict == "unclear").sum() < (unclear := (rough.verdict == "unclear").sum())
    assert f"and {unclear} too close to judge" in str(record) and "may be better than" in str(
        record
    )


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "game", ["pig", "oh_hell", "liars_dice", "crazy_eights", Auction, TicTacToe]
)
@pytest.mark.long
def test_the_environment_follows_pettingzoo(game):
    api_test(simkit.env(game), num_cycles=200)


@pytest.mark.long
def test_an_observation_has_all_that_the_seat_sees_and_nothing_else():
    env = simkit.env(Auction, opponents={0: "random"})
    env.reset(seed=1)
    state = env._batch.state(0)

    def changes_with(change):
        before = env.observe("player_1")["observation"]
        exec(change, {"state": state})
        return not np.array_equal(before, env.observe("player_1")["observation"])

    seen = (
        "prize += 10",
        "dice[1] = 3 - state.dice[1]",
        "hands[1][1] ^= 1",
        "scores[2] += 10**9",
        "hands[2].pop()",
    )
    unseen = "dice[0] += 1", "hands[2][0] ^= 1", "cards.reverse()", "bids[0] ^= 1"
    assert all(changes_with(f"state.{change}") for change in seen)
    assert not any(changes_with(f"state.{change}") for change in unseen)


@pytest.mark.long
def test_a_new_game_file_passes_its_own_next_steps(without_ladders):
    for line in cli("new", "my_game", "--kind", "game").stdout.splitlines()[1:]:
        cli(*line.split()[1:], "--games", 200)
    for line in cli("new", "bot", "--game", "my_game.py").stdout.splitlines()[1:]:
        cli(*line.split()[1:], "--games", 200)


@pytest.mark.long
def test_a_game_in_a_notebook_cell_is_read_anew_when_the_cell_is():
    source = (ROOT / "games/pig.py").read_text()
    play = "simkit.run_tournament(game=Pig, games=20, seed=1)"
    cells = (
        "import warnings; warnings.simplefilter('error')",
        source,
        f"first = {play}\nassert set(first.standings.strategy) == {{'Steady', 'random', 'mcts'}}",
        source.replace("+= self.pot", "+= 1000"),
        f"assert {play}.games.score.max() == 1000 > first.games.score.max()\nfirst.replay(0)",
    )
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)))
    nbclient.execute(notebook, cwd=str(Path.cwd()), timeout=280)
    assert "iframe" in notebook.cells[-1].outputs[-1].data["text/html"]


def test_points_given_in_finished_count_and_metrics_keep_apart(without_ladders):
    class Bonus(TicTacToe):
        def finished(self):
            self.scores[1] += 10
            return True

        @simkit.metric
        def bust(self):
            return 7

        @simkit.metric
        def bust_rounds(self):
            return 1

    found = (
        simkit.balance(game=Bonus, strategies="random", games=200).metrics.set_index("metric").value
    )
    assert (found["seat_1_win_rate"], found["bust"], found["bust_rounds"]) == (1, 7, 1)
    game = simkit.run_tournament("random", game=Bonus, games=2).replay(0)
    assert game["rounds"][0]["scores"] == game["scores"]


def test_one_game_played_over_and_over_is_not_taken_for_many():
    class First(TicTacToe.Strategy):
        def choose(self, view, rng):
            return view.legal_moves()[0]

    assert "went the same way" in simkit.balance(strategies=[First], games=200).findings[0]


def test_a_study_of_namesakes_needs_both_files_again(without_ladders):
    shutil.copy("mine.py", "other.py")
    cli(
        "balance",
        *GAME,
        "--game",
        "other.py::Auction",
        "-s",
        "random",
        "--games",
        200,
        "--out",
        "run",
    )
    assert (
        "--game other.py::Auction"
        in cli("balance", "--resume", "--out", "run", *GAME, status=2).stderr
    )


def test_which_moves_a_seat_is_told():
    class Mixed(simkit.Game):
        seats, moves = 2, 40
        hands = simkit.pile(1, per_seat=True, seen_by="owner")
        spent = simkit.pile(1, per_seat=True, seen_by="owner")
        bid = simkit.field(per_seat=True, seen_by="owner")
        shown = simkit.field()

        def begin_round(self, rng):
            self.hands[0].append(7)

        def legal_moves(self):
            return range(40)

        def play(self, move, rng):
            self.shown += 1 + move * (move < 30)
            self.bid[0] = move * (35 < move < 39)
            if move == 39:
                self.spent[0].append(self.hands[0].pop())

        def __str__(self):
            return f"may play {self.legal_moves()}"

    table = simkit.Table(Mixed)
    assert [m for m in range(40) if hidden_from(table._game.layout, table, m) and m > 35] == [
        36,
        37,
        38,
        39,
    ]
    assert not any(hidden_from(table._game.layout, table, move) for move in range(1, 30))
    assert "may play" in table._seen_by(0) and "may play" not in table._seen_by(1)
