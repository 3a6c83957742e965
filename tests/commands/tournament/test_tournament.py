import gc
import json
from pathlib import Path

import naive_petir as naive
import pandas as pd
import pytest
from helpers import cli, strategy_file

import simkit


def test_every_summary_equals_a_naive_one_from_the_rows():
    result = simkit.run_tournament(
        ["duck", "random", "greedy"],
        games=1000,
        seed=1,
        players=3,
        schedule="mixed",
        rules={"rounds": 1},
        out="run",
    )
    games = result.games.astype({"strategy": str})
    assert list(games) == ["game_id", "block", "seat", "strategy", "score", "rank", "win"]
    assert len(games) == 3 * 1002 and (games.block == games.game_id // 3).all()
    assert (
        games["rank"] == games.groupby("game_id").score.rank(method="min", ascending=False)
    ).all()
    first = games["rank"] == 1
    assert (games.win == first / first.groupby(games.game_id).transform("sum")).all() and (
        games.win == 0.5
    ).any()

    naive = games.groupby("strategy").agg(
        games=("win", "size"), win_rate=("win", "mean"), mean_score=("score", "mean")
    )
    pd.testing.assert_frame_equal(
        result.standings.set_index("strategy")[list(naive)], naive, check_like=True
    )
    by_seat = games.groupby(["strategy", "seat"]).win.mean().to_dict()
    assert result.seats.set_index(["strategy", "seat"]).win_rate.to_dict() == pytest.approx(by_seat)
    pairs = games.merge(games, on="game_id").query("strategy_x != strategy_y")
    ahead = (pairs.score_x > pairs.score_y) + (pairs.score_x == pairs.score_y) / 2
    expected = ahead.groupby([pairs.strategy_x, pairs.strategy_y]).mean().to_dict()
    assert result.head_to_head.set_index(["strategy", "opponent"]).ahead.to_dict() == pytest.approx(
        expected
    )

    pd.testing.assert_frame_equal(pd.read_parquet("run/games"), result.games)
    pd.testing.assert_frame_equal(simkit.load("run").standings, result.standings)
    assert {
        "manifest.json",
        "standings.csv",
        "win_rates.png",
        "head_to_head.png",
        "report.html",
    } <= {f.name for f in Path("run").iterdir()}


def test_repeats_ceilings_and_playing_alone():
    def standings(field, **options):
        return simkit.run_tournament(field, games=400, seed=1, **options).standings.set_index(
            "strategy"
        )

    assert standings(["duck", "duck"]).ceiling.to_dict() == {"duck": 0.5, "duck#2": 0.5}
    table = standings(["duck", "random", "random", "random"], lineup=True)
    assert (
        table.games.to_dict() == {"duck": 400, "random": 1200} and table.ceiling["random"] == 1 / 3
    )
    assert standings("duck").loc["duck", ["win_rate", "ci_low", "ci_high"]].tolist() == [0.25] * 3
    assert list(standings({"mine": "duck"}).index) == ["mine"]


@pytest.mark.parametrize("opponent, least", [("random", 0.9), ("duck", 0.7)])
def test_planner_is_strong(opponent, least):
    best = simkit.run_tournament(
        ["planner", *[opponent] * 3], lineup=True, games=8000, seed=1
    ).standings.iloc[0]
    assert best.strategy == "planner" and best.ci_low > least


@pytest.mark.parametrize("scoring", ["penalty", "rescue", "strike", "collect"])
def test_the_ladder_plays_for_the_scoring_in_force(scoring):
    for name in (
        "greedy",
        "counter",
        "voider",
        "daredevil",
        "planner",
        "search:samples=30",
        "ismcts:iterations=100",
    ):
        assert (
            simkit.compare(
                name, "random", "random", rules={"scoring": scoring, "rounds": 2}, seed=1
            ).verdict
            == "a"
        )


def test_a_temporary_run_goes_with_its_result_unless_saved():
    result = simkit.run_tournament(["duck"], games=8, seed=1)
    path, games = result.path, result.games
    result.save("kept")
    assert result.report() == [Path("report.html")]
    del result
    gc.collect()
    assert not path.exists() and not Path("results").exists()
    pd.testing.assert_frame_equal(simkit.load("kept").games, games)


def test_replays_give_the_stored_games():
    result = simkit.run_tournament(
        ["duck", "random", "greedy", "voider", "counter"], games=40, seed=2, out="run"
    )
    for number, rows in result.games.groupby("game_id"):
        record = result.replay(number)
        naive.follow_game(record)
        assert (record["seats"], record["scores"]) == (list(rows.strategy), list(rows.score))
    assert json.loads(cli("replay", "run", 39, "--json").stdout) == record
    assert cli("replay", "run", 39).stdout.count("is struck") == 40
    assert "from 0 to 39" in cli("replay", "run", 40, status=2).stderr


@pytest.mark.filterwarnings("ignore:.*unseeded randomness")
def test_a_replay_that_differs_is_refused():
    file = strategy_file(
        "return petir.cards(view.legal)[np.random.randint(petir.count(view.legal))]"
    )
    simkit.run_tournament([file], games=4, out="run")
    assert "but the run stored" in cli("replay", "run", 0, "-s", file, status=1).stderr


def test_finding_games_worth_watching():
    result = simkit.run_tournament(
        ["planner", "duck", "random", "greedy"], games=2000, seed=1, out="run"
    )
    scores = result.games.groupby("game_id").score
    margins = scores.apply(lambda s: s.max() - s.nlargest(2).iloc[1])
    assert margins[result.find("closest")] == 0 and margins[result.find("blowout")] == margins.max()
    upset = json.loads(cli("replay", "run", "--find", "upset", "--json").stdout)
    assert upset["seats"][upset["scores"].index(max(upset["scores"]))] == "random"
