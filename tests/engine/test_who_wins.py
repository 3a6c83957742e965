"""Small games whose chances can be worked out by hand, in each tool."""

import numpy as np
import pandas as pd
import pytest
from helpers import cli, write

import simkit


class Relay(simkit.Game):
    """Each seat runs once, safely for 1 or boldly for a die's 0 to 5. Partners share the sum."""

    seats = 4
    moves = ("safe", "bold")

    def legal_moves(self):
        return [0, 1]

    def play(self, move, rng):
        gain = rng.below(6) if move else 1
        for seat in self.partners():
            self.scores[seat] += gain
        self.seat = (self.seat + 1) % self.players
        if self.seat == 0:
            self.end_round()

    def partners(self):
        return [self.seat, (self.seat + 2) % 4]


class Crew(Relay):
    """All are partners, though nothing declares it."""

    seats = 2

    def partners(self):
        return [0, 1]


class Voyage(Crew):
    """The crew wins with 7 or more."""

    @simkit.team
    def crew(self, seat):
        return "crew"

    @simkit.outcome
    def arrives(self, seat):
        return self.scores[0] >= 7


class Alone(Relay):
    seats = 1

    def partners(self):
        return [0]


class Golf(Relay):
    """The lower total wins."""

    seats = 2

    def partners(self):
        return [self.seat]

    @simkit.outcome
    def is_lower(self, seat):
        return (1 + np.sign(self.scores[1 - seat] - self.scores[seat])) / 2


class Siege(simkit.Game):
    """A coin says who is the knight, who wins four games in five."""

    seats, moves = 2, 2
    knight, roll = simkit.field(), simkit.field()

    def begin_round(self, rng):
        self.knight = rng.below(2)

    def legal_moves(self):
        return [0, 1]

    def play(self, move, rng):
        self.roll, self.seat = rng.below(5), 1 - self.seat
        if self.seat == 0:
            self.end_round()

    @simkit.role
    def side(self, seat):
        return "knight" if seat == self.knight else "=guard"

    @simkit.outcome
    def holds(self, seat):
        return (seat == self.knight) == (self.roll > 0)


class Safe(simkit.Game.Strategy):
    def choose(self, view, rng):
        return 0


class Bold(simkit.Game.Strategy):
    def choose(self, view, rng):
        return 1


class Daring(simkit.Game.Strategy):
    share: float = simkit.parameter(0.2, 0, 1)

    def choose(self, view, rng):
        return int(rng.random() < self.share)


TWO_DICE = np.convolve(np.ones(6), np.ones(6)) / 36
BOLD_PAIR_WINS = TWO_DICE[3:].sum() + TWO_DICE[2] / 2  # against the 2 of a safe pair
ARRIVES = TWO_DICE[7:].sum()


def standings(game, strategies=(Bold, Safe), **more):
    result = simkit.run_tournament(strategies, game=game, games=20_000, seed=1, **more)
    return result, result.standings.set_index("strategy")


def covers(row, truth):
    """With twice the interval, so that no seed has to be picked."""
    return abs((row.ci_low + row.ci_high) / 2 - truth) <= row.ci_high - row.ci_low < 0.06


def test_seats_that_score_alike_are_a_team_with_one_entrant_and_one_win():
    result, table = standings(Relay, out="run")
    assert covers(table.loc["Bold"], BOLD_PAIR_WINS) and (table.fair_share == 0.5).all()
    assert "Seats 0 and 2, and seats 1 and 3 always score alike" in repr(simkit.load("run"))
    rows = result.games.set_index(["seat", "game_id"])[["strategy", "win", "rank"]]
    assert rows.loc[0].equals(rows.loc[2]) and (rows.win[0] + rows.win[1] == 1).all()
    assert simkit.load("run").standings.equals(result.standings)
    assert result.replay(3)["wins"] == result.games.query("game_id == 3").win.tolist()


def test_a_lineup_may_mix_a_team():
    table = standings(Relay, [Bold, Safe, Safe, Safe], lineup=True)[1]
    assert covers(table.loc["Bold"], 4 / 6 + 1 / 12)  # a die and 1, against 2


def test_rivals_who_happen_to_tie_can_say_so():
    class Rivals(Relay):
        @simkit.team
        def own(self, seat):
            return seat

    result, table = standings(Rivals)
    assert (table.fair_share == 0.25).all() and "alike" not in repr(result)


@pytest.mark.parametrize("game, runs", [(Crew, 2), (Alone, 1)])
def test_without_opponents_or_an_outcome_entrants_are_ranked_by_score(game, runs):
    result, table = standings(game)
    assert result.objective == "score" and table.win_rate.isna().all()
    assert table.tier.to_dict() == {"Bold": 1, "Safe": 2} and table.mean_score["Safe"] == runs
    assert table.mean_score["Bold"] == pytest.approx(2.5 * runs, abs=0.1)
    duel = simkit.compare(Safe, Bold, game=game, seed=1)
    assert duel.verdict == "b" and duel.ci_low < -1.5 * runs < duel.ci_high
    with pytest.raises(simkit.InputError, match="nobody wins it"):
        standings(game, objective="win")


def test_a_co_operative_win_rate_is_the_teams():
    table = standings(Voyage, [Bold, Safe, "search"], workers=2)[1]
    assert covers(table.loc["Bold"], ARRIVES) and table.win_rate["Safe"] == 0
    assert table.fair_share.isna().all() and covers(table.loc["search"], ARRIVES)


def test_an_outcome_overrules_the_scores_for_search_and_review_too():
    result, table = standings(Golf, [Bold, Safe])
    assert covers(table.loc["Safe"], 4 / 6 + 1 / 12) and table.index[0] == "Safe"
    by_score = standings(Golf, objective="score")[1]
    assert by_score.index[0] == "Bold" and by_score.tier.tolist() == [1, 2]
    searched = simkit.run_tournament(["search", Bold], game=Golf, games=2000, seed=1)
    assert searched.standings.set_index("strategy").win_rate["search"] > 0.7
    assert result.explain("Bold", games=100).ci_low > result.explain("Safe", games=100).ci_high


@pytest.mark.long
def test_tuning_and_training_go_by_the_teams_score():
    tuned = simkit.tune(Daring, game=Crew, games=20_000, seed=1)
    assert tuned.parameters["share"] > 0.9 and tuned.gain == pytest.approx(2.4, abs=0.4)
    trained = simkit.train(Crew, games=60_000, seed=1)
    assert trained.objective == "score" and trained.score > 4.7


def test_roles_have_win_rates_in_tournaments_and_studies(without_ladders):
    result, _ = standings(Siege, ["random"], out="run")
    roles = simkit.load("run").roles.set_index("role")
    assert covers(roles.loc["knight"], 0.8) and covers(roles.loc["=guard"], 0.2)
    assert result.games.groupby("role", observed=True).win.mean().equals(roles.win_rate)
    study = simkit.balance(game=Siege, strategies="random", games=5000, seed=1, out="study")
    written = pd.read_csv("study/roles.csv").fillna("").set_index(["role", "against"])
    assert covers(written.loc["knight", ""], 0.8) and covers(written.loc["'=guard", "knight"], 0.2)
    assert "The roles are uneven" in repr(study)


def test_a_study_of_teams_finds_no_ties_and_no_unfair_seats(without_ladders):
    study = simkit.balance(game=Relay, strategies=[Safe, Bold], games=8000, seed=1)
    bold = study.metrics.query("skill == 'Bold'").set_index("metric")
    assert covers(bold.loc["leader_edge"], 0) and covers(bold.loc["tie_rate"], (TWO_DICE**2).sum())
    assert covers(bold.loc["skill_edge"], BOLD_PAIR_WINS - 0.5)


def test_a_co_operative_study_says_how_hard_the_game_is(without_ladders):
    study = simkit.balance(game=Voyage, strategies=[Bold, Safe], games=8000, seed=1)
    rates = study.metrics.query("metric == 'win_rate'").set_index("skill")
    assert covers(rates.loc["Bold"], ARRIVES) and "How hard is it? " in repr(study)


@pytest.mark.parametrize(
    "method, words",
    [
        ("@simkit.team\n    def m(self, seat): return self.scores[seat]", "@simkit.outcome"),
        ("@simkit.team\n    def m(self, seat): return", "gives None"),
        ("@simkit.outcome\n    def m(self, seat): return 2", "0 to 1"),
        ("@simkit.outcome\n    def m(self, seat): return", "0 to 1"),
    ],
)
def test_a_wrong_declaration_is_explained(method, words):
    lines = "import simkit", "from simkit.games.pig import Pig", f"class G(Pig):\n    {method}"
    with pytest.raises(simkit.SimkitError, match=words):
        simkit.run_tournament(["random"], game=write("g.py", "\n".join(lines)), games=4)


DAWDLE = """
import simkit

class Dawdle(simkit.Game):
    seats, moves = 2, ("roll", "wait")
    rolls = simkit.field()

    def legal_moves(self):
        return [0, 1]

    def play(self, move, rng):
        if move == 0:
            self.scores[self.seat] += rng.below(1000)
            self.rolls, self.seat = self.rolls + 1, 1 - self.seat
        if self.rolls == 4:
            self.end_round()

class Brisk(Dawdle.Strategy):
    def choose(self, view, rng):
        return 0

class Slow(Dawdle.Strategy):
    def choose(self, view, rng):
        return int(view.rolls > 1 and view.scores[view.seat] > view.scores[1 - view.seat])
"""


def test_stalling_while_ahead_wins_nothing():
    flags = "--game", write("dawdle.py", DAWDLE), "-s", "dawdle.py"
    said = cli("tournament", *flags, "--games", 1000, "--seed", 1, "--out", "run").output
    games = (result := simkit.load("run")).games
    cut = games[games.unfinished]
    assert len(games) == 2000 and len(cut) > 400 and not cut.win.any()
    assert result.standings.strategy[0] == "Brisk" and "have no winner" in said
    assert result.standings.win_rate.sum() == pytest.approx(1 - len(cut) / 2000)
    assert "Slow" in next(line for line in said.splitlines() if "have no winner" in line)


def test_a_game_of_ratuki_that_is_cut_has_no_winner():
    result = simkit.run_tournament(["greedy"], game="ratuki", rules={"max_rounds": 1}, games=40)
    assert result.games.unfinished.all() and not result.games.win.any()


def test_stalling_does_not_pay_by_score_either():
    file = write("dawdle.py", DAWDLE)
    games = simkit.run_tournament(file, game=file, games=200, objective="score").games
    cut = games[games.unfinished].groupby("game_id").score
    assert len(cut) and (cut.nunique() == 1).all() and cut.max().max() < 500

    class Loan(Alone):
        def begin_round(self, rng):
            self.scores[0] = 10

        def play(self, move, rng):
            if move == 0:
                self.scores[0] -= 8
                self.end_round()

    result = simkit.run_tournament([Bold, Safe], game=Loan, games=100, out="run")
    assert result.standings.set_index("strategy").mean_score.to_dict() == {"Safe": 2, "Bold": 1}
    assert simkit.load("run").replay(0, [Bold, Safe], game=Loan)["scores"] == [1]
