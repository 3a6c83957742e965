"""Figures from the literature, which the whole chain from rules to intervals has to give."""

import numpy as np
import pytest
from example_games import Craps, TicTacToe
from helpers import match

import simkit


def first_seats_results(game, strategies, games, players=2, **rules):
    """The shares of games in which seat 0 is ahead of, level with and behind seat 1."""
    played = match(strategies, game, players, **rules)
    tables = np.tile(np.arange(players) % len(strategies), (games, 1))
    scores = played.play(1, 0, tables).scores
    return [np.mean(np.sign(scores[:, 0] - scores[:, 1]) == sign) for sign in (1, 0, -1)]


def test_random_noughts_and_crosses():
    found = first_seats_results(TicTacToe, ["random"], 400_000)
    assert found == pytest.approx([737 / 1260, 8 / 63, 121 / 420], abs=0.003)


def test_the_shooter_wins_244_of_495_games_of_craps(without_ladders):
    study = simkit.balance(game=Craps, strategies=["random"], games=400_000, seed=1)
    found = study.metrics.set_index("metric")
    for metric, known in ("seat_0_win_rate", 244 / 495), ("rolls_taken", 557 / 165):
        assert found.ci_low[metric] < known < found.ci_high[metric]
        assert found.ci_high[metric] - found.ci_low[metric] < 0.01 * known


def test_holding_at_twenty_in_pig():
    """Neller and Presser: between two who hold at 20 or the goal, the first wins 53.47%."""
    assert first_seats_results("pig", ["steady"], 400_000)[0] == pytest.approx(0.5347, abs=0.003)


def test_search_never_loses_noughts_and_crosses_from_the_first_move_to_a_random_player():
    assert first_seats_results(TicTacToe, ["search:samples=400", "random"], 200)[2] <= 0.01


@pytest.mark.parametrize(
    ("game", "heuristic"),
    [
        ("pig", "steady"),
        ("oh_hell", "bidder"),
        ("liars_dice", "odds"),
        ("crazy_eights", "saver"),
        ("picnic", "collector"),
        ("masks", "sleuth"),
    ],
)
@pytest.mark.long
def test_a_bundled_game_is_sound_and_both_its_heuristic_and_search_beat_random(game, heuristic):
    findings = simkit.check(game).findings
    assert set(findings.status) == {"pass", "info"}, findings
    for better in heuristic, "search:samples=30":
        assert simkit.compare(better, "random", "random", game=game, seed=1).verdict == "a"
