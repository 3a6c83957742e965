"""`explain` finds weaknesses that are planted, and none where there are none."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from example_games import Farm, Farmer
from helpers import cli, write

import simkit
from simkit import petir
from simkit.commands.explain import run
from simkit.commands.explain.losses import Losses, standing_out
from simkit.strategies.petir.planner import Planner

GAME = '''
import simkit


class Weather(simkit.Game):
    """Five times, guess which of three doors pays. A sign shows it."""

    seats = 2
    moves = ("left", "middle", "right")
    sign = simkit.field()
    sky = simkit.field(names=("sun", "rain", "fog"))
    wind = simkit.field()
    turns = simkit.field()

    def begin_round(self, rng):
        self.sign, self.sky, self.wind = rng.below(3), rng.below(3), rng.below(100)

    def legal_moves(self):
        return range(3)

    def play(self, move, rng):
        self.scores[self.seat] += 6 * (move == self.sign) + rng.below(4)
        self.seat, self.turns = 1 - self.seat, self.turns + 1
        self.begin_round(rng)
        if self.turns == 10:
            self.end_round()


class Reader(Weather.Strategy):
    blind_in: int = -1
    blind_from: int = 100

    def choose(self, view, rng):
        is_blind = view.sky == self.blind_in or view.wind >= self.blind_from
        return rng.below(3) if is_blind else view.sign
'''


class Lapse(Planner):
    kind: int = 0

    def choose(self, view, rng):
        lapses = view.position == 3, view.position == 0, view.trick <= 2, view.icon == petir.DOG
        if lapses[self.kind]:
            return petir.random_card(view.legal, rng)
        return super().choose(view, rng)


@pytest.mark.parametrize(
    "kind, situation",
    list(enumerate(["position = 3 (last)", "position = 0", "trick = 0 to 2", "icon = 2 (dogs)"])),
)
@pytest.mark.long
def test_a_weakness_planted_in_petir_comes_first(kind, situation):
    table = {"it": Lapse(kind=kind), "a": "planner", "b": "planner", "c": "planner"}
    found = simkit.run_tournament(table, games=240, seed=1).explain("IT")
    top = found.situations.iloc[0]
    assert top.situation.startswith(situation) and top.ci_low > 0 and found.games == 240
    assert found.findings[0].startswith(f"it loses most when {top.words}.") and "=" not in str(
        found
    )
    places = found.situations[found.situations.situation.str.startswith("position")]
    assert places.cost.sum() == pytest.approx(0, abs=1e-9)
    assert places.total.sum() == pytest.approx(found.cost)


@pytest.mark.long
def test_the_judges_own_policy_has_about_nothing_to_explain():
    result = simkit.run_tournament(["search", "planner"], games=32, seed=1)
    own, other = result.explain("search"), result.explain("planner")
    assert abs(own.cost) < other.ci_low / 4 and own.findings[0].startswith("No kind of situation")


@pytest.mark.long
def test_a_users_game_gives_the_exact_cost_and_a_replay(visit, monkeypatch):
    write("weather.py", GAME)
    field = "foggy=weather.py:blind_in=2", "windy=weather.py:blind_from=80", "good=weather.py"
    flags = [word for entry in field for word in ("-s", entry)]
    cli("tournament", "--game", "weather.py", *flags, "--games", 1200, "--seed", 1, "--out", "run")
    assert "Name it again" in cli("explain", "run", "foggy", status=2).stderr
    own = "--game", "weather.py", "--json"
    found = json.loads(cli("explain", "run", "foggy", "--games", 600, *own).stdout)
    top = found["situations"][0]
    # It gives up 4 points in a third of its 5 moves, half of which the table's mean loses too.
    assert top["situation"] == "sky = 2 (fog)" and top["ci_low"] < 10 / 3 * 2 / 3 < top["ci_high"]
    assert found["ci_low"] < 10 / 3 < found["ci_high"] and found["games"] == 600
    page = visit(Path(found["out"]) / "report.html")
    page.locator("td a").first.click()
    first = found["positions"][0]
    assert f"{first['best']} was better than {first['played']}" in page.inner_text(".mistake")
    assert f"Move {first['turn']}: foggy" in page.inner_text("#caption")

    result = simkit.load("run")
    windy, good = (result.explain(name, 600, game="weather.py") for name in ("windy", "good"))
    assert windy.situations.situation[0].startswith(("wind = 7", "wind = 8"))
    assert good.cost == 0 and good.positions.empty and "No kind" in repr(good)
    again = result.explain("windy", 600, game="weather.py", workers=1)
    pd.testing.assert_frame_equal(again.situations, windy.situations)
    monkeypatch.setattr(run, "SECONDS", 0)
    fewest = 2 * run.MIN_DEALS - 1  # it plays each deal twice
    assert fewest <= result.explain("windy", game="weather.py", compiled=False).games < 600


def test_a_move_that_pays_in_a_later_round_gets_its_due():
    table = {"wise": Farmer(), "hungry": Farmer(sowings=0)}
    result = simkit.run_tournament(table, game=Farm, games=40, seed=1)
    wise, hungry = (result.explain(name) for name in table)
    assert wise.cost == 0 and hungry.cost == pytest.approx(3 * (10 - 2) / 2)
    assert set(hungry.positions.best) == {"sow"}


class Throw(simkit.Game):
    """Rock, paper, scissors."""

    seats, moves = 2, 3
    thrown = simkit.pile(1, per_seat=True, seen_by="owner")

    def legal_moves(self):
        return range(3)

    def play(self, move, rng):
        self.thrown[self.seat].append(move)
        self.seat = 1 - self.seat
        if self.seat == 0:
            if gap := (self.thrown[0][0] - self.thrown[1][0]) % 3:
                self.scores[gap - 1] += 10
            self.end_round()


class Always(Throw.Strategy):
    move: int = 0

    def choose(self, view, rng):
        return self.move


def test_a_player_is_not_blamed_for_not_knowing_whom_it_faces():
    bots = {f"bot{move}": Always(move=move) for move in range(3)}
    mixed = simkit.run_tournament({"it": "random", **bots}, game=Throw, games=1200, seed=1)
    alone = simkit.run_tournament({"it": "random", "rock": Always()}, game=Throw, games=400, seed=1)
    assert mixed.explain("it").ci_low < 0.1 and alone.explain("it").ci_low > 1.5


def test_a_trifle_does_not_stand_out():
    columns = {"cost": [0.01, 3.0], "ci_low": [0.005, -1.0], "total": [1.0, 5.0]}
    assert standing_out(pd.DataFrame(columns), 8.0).empty
    assert list(standing_out(pd.DataFrame(columns), 0.1).index) == [0]


def test_a_game_without_look_ahead_is_asked_for_resample():
    write(
        "blind.py", GAME.replace("turns = simkit.field()", "turns = simkit.field(seen_by='nobody')")
    )
    cli("tournament", "--game", "blind.py", "--games", 40, "--out", "run")
    assert "resample" in cli("explain", "run", "random", "--game", "blind.py", status=2).stderr
    assert "did you mean 'random'" in cli("explain", "run", "randon", status=2).stderr


def test_the_intervals_hold_together_though_a_deals_games_are_alike():
    rng, misses = np.random.default_rng(0), 0
    for _ in range(200):
        deals = np.repeat(np.arange(60), 40)
        kinds = rng.integers(6, size=len(deals))
        costs = rng.exponential(size=len(deals)) + rng.normal(size=(60, 6))[deals, kinds]
        situations = [(str(kind), kinds == kind) for kind in range(6)]
        frame = Losses(deals, np.repeat(np.arange(60), 4)).by_situation(costs, situations)
        misses += ((frame.ci_low > 0) | (frame.ci_high < 0)).any()
    assert 2 <= misses <= 17
