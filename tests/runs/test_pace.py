"""Default budgets fit the game, and are stored."""

import pytest

import simkit
from simkit.runs import pace

pytestmark = pytest.mark.long


def test_a_long_game_gets_a_smaller_search_that_is_stored(monkeypatch, capsys):
    monkeypatch.setattr(pace, "_MOST_WORK", 2e6)
    monkeypatch.setattr(pace, "_MOST_SECONDS", 1e9)
    result = simkit.run_tournament(game="pig", seed=1, out="run", report=False)
    (stored,) = (e for e in result._run.manifest["entrants"] if e["label"] == "mcts")
    iterations = stored["parameters"]["iterations"]
    assert iterations < 1000 and result.games_played < 1200
    assert f"mcts gets {iterations} iterations" in capsys.readouterr().err
    field = {"steady": "steady", "mcts": stored["entry"], "random": "random"}
    more = simkit.run_tournament(resume=True, out="run", games=2 * result.games_played)
    again = simkit.run_tournament(field, game="pig", seed=1, games=more.games_played)
    assert again.games.equals(more.games)


def test_named_searchers_keep_their_budget_and_get_fewer_games(monkeypatch):
    monkeypatch.setattr(pace, "_seconds_a_seat", lambda match, searcher: 3.0)
    field = ["mcts:iterations=2", "random"]
    result = simkit.run_tournament(field, game="pig", workers=1, report=False)
    assert result.games_played == 48 and field[0] in set(result.standings.strategy)
    assert simkit.run_tournament(field, game="pig", games=200, report=False).games_played == 200


def test_a_run_that_is_stopped_before_it_is_fitted_is_fitted_when_resumed(monkeypatch):
    monkeypatch.setattr(pace, "_MOST_WORK", 0)
    with monkeypatch.context() as stopped, pytest.raises(simkit.Interrupted):
        stopped.setattr(pace, "fitted", lambda *_: exec("raise KeyboardInterrupt"))
        simkit.run_tournament(game="pig", out="run")
    assert simkit.run_tournament(resume=True, out="run", report=False).games_played < 48
