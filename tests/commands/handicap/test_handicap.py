from collections import Counter

import naive_ratuki as naive
import numpy as np
import pandas as pd
import pytest
from helpers import cli, match, transcript

import simkit

NOVICE, EXPERT = "greedy:reflexes=novice", "greedy:reflexes=expert"


def test_a_head_start_counts_in_the_total_and_is_stored():
    plain, helped = (
        simkit.run_tournament({"a": a, "b": "planner"}, games=400, seed=1, out=out)
        for a, out in (("duck", None), ("duck: Handicap.Points = 30", "run"))
    )
    assert (helped.games.score - plain.games.score == 30 * (plain.games.strategy == "a")).all()
    replayed = simkit.load("run").replay(3)
    assert replayed["rounds"] == plain.replay(3)["rounds"] and "head starts" in str(replayed)
    assert "a=duck:handicap.points=30" in helped.report()[0].read_text()
    longer = simkit.run_tournament(out="run", resume=True, games=800).games
    whole = simkit.run_tournament({"a": "duck", "b": "planner"}, games=800, seed=1).games
    assert (longer.score - whole.score == 30 * (whole.strategy == "a")).all()


@pytest.mark.parametrize("fewer, wilds", [(10, 0), (0, 6), (32, 0), (5, 33)])
def test_ratukis_handicaps_change_one_deck_and_no_rule(fewer, wilds):
    helped = f"greedy:handicap.fewer_cards={fewer},reflexes=novice,handicap.wilds={wilds}"
    played, plain = (match([a, "planner"], "ratuki", 2, max_rounds=3) for a in (helped, NOVICE))
    for number in range(30):
        record = transcript(played, 1, number)
        for one in record["rounds"]:
            naive.follow_round(one, record["rules"], helped=1)
            assert len(one["decks"][0]) == 35 - fewer
            assert fewer or Counter(one["decks"][0])[0] == 2 + wilds
        assert (
            record["rounds"][0]["decks"][1] == transcript(plain, 1, number)["rounds"][0]["decks"][1]
        )


def test_the_amount_that_is_found_makes_them_even():
    found = simkit.handicap("planner", "greedy", players=4, games=4000, seed=1, out="run")
    (row,) = found.amounts.itertuples()
    assert found.weaker == "greedy" and row.ci_low <= row.amount <= row.ci_high < row.ci_low + 8
    table = {"it": f"greedy:handicap.points={row.amount:.0f}"} | dict.fromkeys("abc", "planner")
    rates = simkit.run_tournament(table, lineup=True, games=20_000, seed=2).standings
    assert rates.set_index("strategy").win_rate["it"] == pytest.approx(0.25, abs=0.025)
    max((found.path / "trials").iterdir()).unlink()
    assert " even (95%" in cli("handicap", "--resume", "--out", "run").stdout
    pd.testing.assert_frame_equal(simkit.load("run").amounts, found.amounts)


def test_it_says_where_nothing_is_enough_and_that_reflexes_are_a_model():
    found = simkit.handicap(EXPERT, NOVICE, game="ratuki", games=200, seed=1, rules={"speed": True})
    amounts = found.amounts.set_index("handicap").amount
    assert amounts["points"] > 20 and np.isnan(amounts["wilds"])
    assert "wilds is not enough" in str(found) and "reflexes are a model" in str(found)
    assert found.plot("wilds")


def test_equals_need_no_help():
    found = simkit.handicap("duck", "duck", games=500, seed=1)
    assert found.amounts.empty and "Neither is shown to need" in str(found)


@pytest.mark.parametrize(
    "line, said",
    [
        ("tournament -s duck:handicap.wilds=1 -s random", "Choose from: points"),
        ("tournament -s duck:handicap.points=-1 -s random", "handicap.points"),
        ("tournament --game ratuki -s greedy:handicap.fewer_cards=33 -s random", "32"),
        ("handicap duck:handicap.points=1 random", "finds the amount itself"),
        ("play -s duck:handicap.points=1", "counts only in runs"),
        ("handicap duck", "Name the two players"),
    ],
)
def test_refusals(line, said):
    assert said in cli(*line.split(), status=2).stderr


class Sprint(simkit.Game):
    """A point for each move, and the first to ten wins."""

    seats, moves = 2, 1

    def legal_moves(self):
        return [0]

    def play(self, move, rng):
        self.score(self.seat)
        self.seat = 1 - self.seat
        if max(self.scores) >= 10:
            self.end_round()

    def score(self, seat):
        self.scores[seat] += 1


class Counted(Sprint):
    steps = simkit.field(per_seat=True)

    def score(self, seat):
        self.steps[seat] += 1
        self.scores[:] = self.steps


class Judged(Counted):
    @simkit.outcome
    def is_clear(self, seat):
        return self.scores[seat] > self.scores[1 - seat] + 1


@pytest.mark.parametrize("game, totals", [(Sprint, [10, 6]), (Counted, [13, 9]), (Judged, [13, 9])])
def test_a_head_start_is_on_the_sheet_unless_the_game_overwrites_that(game, totals):
    field = {"helped": "random:handicap.points=3", "other": "random"}
    result = simkit.run_tournament(field, game=game, games=2, seed=1)
    first = result.games.query("seat == 0 and strategy == 'helped'").game_id.item()
    assert result.games.query(f"game_id == {first}").score.tolist() == totals
    assert result.replay(first)["scores"] == totals
    assert ("added to the final score" in repr(result)) == (game is not Sprint)
    assert result.games.query("strategy == 'helped'").win.tolist() == [1, 1]


def test_a_bust_takes_a_head_start_and_an_outcome_that_cannot_see_one_is_refused():
    class Wheel(Sprint):
        spins = simkit.field()

        def play(self, move, rng):
            self.scores[self.seat] = self.scores[self.seat] + 1 if rng.below(4) else 0
            self.seat, self.spins = 1 - self.seat, self.spins + 1
            if self.spins == 4:
                self.end_round()

    class Blind(Counted):
        @simkit.outcome
        def is_further(self, seat):
            return self.steps[seat] == 10

    field = {"helped": "random:handicap.points=100", "other": "random"}
    games = simkit.run_tournament(field, game=Wheel, games=4000, seed=1).games
    assert (games.score >= 100).mean() == pytest.approx(0.75**2 / 2, abs=0.02)
    with pytest.raises(simkit.InputError, match="is_further does not read them"):
        simkit.run_tournament(field, game=Blind, games=2)
