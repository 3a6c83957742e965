"""A balance study's three answers, in games where they are known."""

import re
import shutil

import pandas as pd
import pytest
from example_games import Farm, Farmer
from helpers import ROOT, cli

import simkit
from simkit.commands.balance import answers, ladders


class Tilt(simkit.Game):
    """Each rolls twice. The one good move wins a prize, and moving first gives a bonus."""

    seats = (2, 3)
    moves = 4
    bonus: int = simkit.rule(0, -20, 20)
    prize: int = simkit.rule(4, 0, 50)
    die: int = simkit.rule(20, 1, 100)
    late: int = simkit.rule(1, 1, 9, help="what second rolls are multiplied by")
    stake: int = simkit.rule(1, 1, 100)
    colour: int = simkit.rule(0, 0, 9)
    good = simkit.field()
    turns = simkit.field()

    def begin_round(self, rng):
        self.good, self.scores[0] = rng.below(4), self.bonus

    def legal_moves(self):
        return range(4)

    def play(self, move, rng):
        roll = rng.below(self.die) * (self.late if self.turns >= self.players else 1)
        self.scores[self.seat] += self.stake * (roll + self.prize * (move == self.good))
        self.good, self.turns = rng.below(4), self.turns + 1
        self.seat = (self.seat + 1) % self.players
        if self.turns == 2 * self.players:
            self.end_round()


class Blind(Tilt):
    """It has no look-ahead."""

    secret = simkit.field(seen_by="nobody")


class Rigged(simkit.Game):
    """The first seat wins its third, and the second all the rest."""

    seats, moves = 3, 2
    even: bool = simkit.rule(False)

    def legal_moves(self):
        return range(2)

    def play(self, move, rng):
        self.scores[min(rng.below(3), 1 + self.even)] += 1
        self.end_round()


class Sharp(Tilt.Strategy):
    wrong: bool = False

    def choose(self, view, rng):
        return (view.good + self.wrong) % 4


class Spiteful(Tilt.Strategy):
    """Whoever moves first throws the prize away."""

    def choose(self, view, rng):
        return (view.good + (view.seat == 0)) % 4


def study(vary, strategies=("random", Sharp), game=Tilt, games=20_000, **more):
    return simkit.balance(vary, game=game, strategies=strategies, games=games, seed=1, **more)


def left(found, question):
    rows = found.answers.query("question == @question and contender")
    return rows.variant.tolist()


def test_each_question_finds_its_planted_answer():
    variants = {"plain": {}, "tilted": {"bonus": 3, "prize": 12}, "wild": {"bonus": -3, "late": 3}}
    found = study(None, variants=variants, out="run")
    assert [left(found, q) for q in ("fairness", "skill", "swing")] == [
        ["plain"],
        ["tilted"],
        ["wild"],
    ]
    assert [line.split(". ")[0] for line in found.findings[:3]] == [
        "Which is fairest? Plain is fairest",
        "Which rewards skill most? Tilted rewards skill most",
        "Which is swingiest? Wild is swingiest",
    ]
    assert found.findings[3].startswith("Which should you choose? Plain, for fairness.")
    assert "The price is that tilted rewards skill most" in found.findings[3]
    assert "comebacks, wild has more" in found.findings[3]
    for answer in found._document.answers[:3]:  # the plot shows the sentence's figures
        drawn = [text.get_text() for text in answer.chart.figure().axes[0].texts]
        assert len(drawn) == 3 and all(f"{figure} " in answer.detail for figure in drawn)
    table = pd.read_csv("run/answers.csv").set_index(["question", "variant"])
    assert list(table) == ["players", "value", "ci_low", "ci_high", "contender"]
    metrics = found.metrics.query("skill == 'Sharp'").set_index(["metric", "variant"]).value
    assert table.value["fairness", "wild"] == pytest.approx(-metrics["leader_edge", "wild"])
    assert table.value["swing", "wild"] == pytest.approx(metrics["half_time_losses", "wild"])
    assert not any("luck" in line or "sloppy" in line for line in found.findings)


def test_skill_does_not_depend_on_the_strategies_that_are_named():
    ladders = ["random", Sharp], [Sharp, Sharp(wrong=True)]
    up, down = (study({"prize": [2, 9]}, strategies) for strategies in ladders)
    pd.testing.assert_frame_equal(*(s.answers.query("question == 'skill'") for s in (up, down)))
    assert left(down, "skill") == ["prize=9"] and any("loses to Sharp" in f for f in down.findings)
    assert "Among 2 Sharp players" in down.findings[0]


def test_skill_is_compared_across_tables_as_a_share_of_its_ceiling():
    found = study({"players": [2, 3]}, rules={"prize": 50, "die": 1}, games=4000)
    curves = found.curves.query("among == 'random'").groupby("players").value.mean()
    assert curves[3] > curves[2] + 0.1 and "skill_edge" not in set(found.differences.metric)
    assert left(found, "skill") != ["players=3"]


def test_it_says_what_reverses_an_answer():
    first = study({"bonus": [0, 8]}, [Spiteful, "random", Sharp]).findings[0]
    assert first.startswith("Which is fairer? bonus=0 is fairer.")
    assert "It depends on who plays: among 2 Spiteful players, bonus=8 is fairer." in first


def test_a_close_call_names_an_effort_that_settles_it(without_ladders):
    setup = {"independent": True, "thresholds": {"leader_edge": 0.03}}
    close = study({"die": [20, 21]}, games=500, **setup).findings[0]
    said = re.search(r"([\d,]+) games for each variant, in place of 500, .* in about \d+ s:", close)
    assert "shows a gap" not in close
    assert "Too close to call" in close and f"--games {said[1].replace(',', '')} --vary" in close
    games = int(said[1].replace(",", ""))
    assert (
        "No difference that matters" in study({"die": [20, 21]}, games=games, **setup).findings[0]
    )


def test_a_rule_that_changes_no_game_has_no_effect(without_ladders):
    mixed = study({"colour": [1, 2], "bonus": [0, 5]}, games=500)
    assert "Changing colour had no effect on any game." in mixed.findings
    bags = simkit.balance(
        {"bag": ["OOOOCCDD", "CCCCDDDD"]}, strategies="duck", games=200, players=4
    )
    assert "bag had no effect on any game: side A has a fixed layout" in bags.findings[0]
    assert bags.answers.contender.all()


@pytest.mark.long
def test_a_sweep_races_and_resumes():
    found = study({"bonus": [-6, -4, -2, 0, 1, 3, 5, 7]}, games=4000, out="run")
    assert left(found, "fairness") == ["bonus=0"] and "bonus=0 is fairest" in found.findings[0]
    fair = found.answers.query("question == 'fairness'").set_index("variant").value
    first = found.metrics.query("metric == 'leader_edge' and skill == 'Sharp'").set_index("variant")
    is_screened = (fair - first.value.abs()).abs() < 1e-12
    assert is_screened["bonus=7"] and not is_screened["bonus=0"]
    last = max((found.path / "trials").iterdir())
    last.unlink()
    again = simkit.balance(game=Tilt, strategies=[Sharp], out="run", resume=True)
    pd.testing.assert_frame_equal(again.answers, found.answers)


@pytest.mark.long
def test_a_game_without_look_ahead_gets_trained_players():
    found = study({"prize": [7, 20]}, "random", Blind, games=3000)
    assert left(found, "skill") == ["prize=20"] and found.curves.empty
    assert "trained players" in found.findings[0]
    again = study({"prize": [7, 20]}, "random", Blind, games=3000, workers=1)
    pd.testing.assert_frame_equal(again.answers, found.answers)


@pytest.mark.parametrize(
    "rules, fair, skill",
    [({"bonus": 5}, "No: moving first helps", "Yes"), ({"prize": 0}, "Yes", "Hardly")],
)
def test_a_single_variant_is_judged_by_itself(rules, fair, skill):
    found = study(None, rules=rules, games=30_000, thresholds={"skill_edge": 0.03}).findings
    assert found[0].startswith(f"Is it fair? {fair}")
    assert found[1].startswith(f"Does it reward skill? {skill}")


def test_bigger_numbers_are_no_bigger_swings(without_ladders):
    found = study({"stake": [1, 50]})
    swings = found.answers.query("question == 'swing'")
    assert swings.value.iloc[0] == swings.value.iloc[1] > 0.1 and swings.contender.all()
    assert "Whichever you like" in found.findings[3]


class Walk(simkit.Game):
    """Both roll in each of many turns. The dice are kept, so that a test can follow them."""

    seats, moves = 2, 1
    length: int = simkit.rule(10, 2, 5000)
    is_told: bool = simkit.rule(True)
    turns = simkit.field()
    banked = simkit.field(per_seat=True)

    def legal_moves(self):
        return [0]

    def play(self, move, rng):
        for seat in range(2):
            self.banked[seat] += rng.below(1000)
        self.turns += 1
        if self.is_told or self.turns == self.length:
            self.scores = self.banked
        if self.turns == self.length:
            self.end_round()


def test_the_leader_of_a_random_walk_at_half_time_loses_one_game_in_four(without_ladders):
    found = study(
        {"length": [20, 256, 700, 3000]}, ["random"], Walk, 4000, metrics="half_time_losses"
    )
    rows = found.metrics.query("metric == 'half_time_losses'")
    assert len(rows) == 4 and (abs(rows.value - 0.25) < 2 * (rows.ci_high - rows.value)).all()
    untold = study(None, ["random"], Walk, 200, rules={"is_told": False})
    assert "swing" not in set(untold.answers.question) and "cannot be told" in untold.findings[2]


class Series(simkit.Game):
    """Whoever opens a round gets a bonus. In turns it is larger, but evens out."""

    seats, moves = 2, 1
    rotate: bool = simkit.rule(False)
    bonus: int = simkit.rule(2, 0, 9)
    turn = simkit.field()

    def begin_round(self, rng):
        self.seat, self.turn = self.round % 2 * self.rotate, 0

    def legal_moves(self):
        return [0]

    def play(self, move, rng):
        bonus = self.bonus if self.rotate else 1
        self.scores[self.seat] += rng.below(10) + bonus * (self.turn == 0)
        self.seat, self.turn = 1 - self.seat, self.turn + 1
        if self.turn == 2:
            self.end_round()

    def finished(self):
        return self.round == 23


def test_fairness_is_of_whole_games_unless_no_seat_does_better(without_ladders):
    found = study({"rotate": [False, True]}, ["random"], Series, 4000)
    assert left(found, "fairness") == ["rotate=true"]
    assert found.answers.value[0] == pytest.approx(0.38, abs=0.02)
    assert (
        "with rotate=false (seat 0)" in found.findings[0]
        and "choose? rotate=true" in found.findings[3]
    )
    even = study({"bonus": [1, 4]}, ["random"], Series, 4000, rules={"rotate": True})
    assert left(even, "fairness") == ["bonus=1"]
    assert "so moving first is judged" in even.findings[0] and "single rounds" in even.findings[0]


def test_a_seat_that_never_wins_is_not_called_fair(without_ladders):
    alone, both = (study(vary, ["random"], Rigged) for vary in (None, {"even": [0, 1]}))
    assert re.match(
        r"Is it fair\? No: seat (1 wins too often|2 wins too seldom)", alone.findings[0]
    )
    assert "same way" not in alone.findings[0] and left(both, "fairness") == ["even=true"]
    assert both.answers.value[0] == pytest.approx(1 / 3, abs=0.01)


def test_one_metric_is_measured_alone_and_comes_first(visit):
    words = "--game crazy_eights --vary draws=1,5 -s saver --games 500 --seed 1 --out run".split()
    said = cli("balance", *words, "--metric", "Went_Out").stdout
    found = simkit.load("run")
    rates = found.metrics.query("metric == 'went_out'").value
    assert f"Went out: {rates.iloc[0]:.2f} with draws=1 and {rates.iloc[1]:.2f} with" in said
    assert found.answers.empty and found._run.manifest["progress"]["games_done"] == 1000
    page = visit("run/report.html", 320, "dark")
    assert page.inner_text(".answer").startswith("Went out")
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    assert (
        "did you mean 'went_out'"
        in cli("balance", *words[:4], "--metric", "wentout", status=2).stderr
    )
    assert (
        "metrics was"
        in cli("balance", "--resume", *words[-2:], "--metric", "moves", status=2).stderr
    )


def test_a_search_that_loses_says_nothing_about_skill(monkeypatch):
    sized = ladders.sized  # `search` stops at the end of the round, and so never sows
    monkeypatch.setattr(ladders, "sized", lambda setup, _, *more: sized(setup, "search", *more))
    found = study(None, ["random", Farmer], Farm, 2000).findings
    assert found[1].startswith("Does it reward skill? Yes. With 2 players, for Farmer among random")


def test_a_study_of_the_first_release_gets_answers_and_keeps_its_extremes():
    shutil.copytree(ROOT / "tests/data/release-0.1.0/petir-balance", "run")
    said = cli("report", "run").stdout
    assert "Which is fairer?" in said and "keeps the meanings of that time" in said
    assert "a round's score typically strays" in said
    found = simkit.load("run")
    assert set(found.answers.question) == {"fairness", "skill", "swing"}
    assert "may suit one set of rules better" in found.findings[1]


def test_an_open_verdict_over_a_plot_with_a_gap_says_why(without_ladders, monkeypatch):
    def fairness():
        found = study({"bonus": [1, 2]}, ["random"], games=4000, independent=True)
        rows = found.answers.query("question == 'fairness'")
        assert rows.ci_low.max() > rows.ci_high.min()
        return found.findings[0]

    assert "bonus=1 is fairer" in (said := fairness()) and "shows a gap" not in said
    monkeypatch.setattr(answers, "ALPHA", 1e-12)  # as if it asked very many questions
    assert "Too close to call" in (said := fairness()) and "The plot shows a gap" in said
