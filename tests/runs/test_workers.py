"""Plain Python in other processes: their games are their own, and what they say arrives."""

import logging
import os

import distributed
import pytest
from helpers import write

import simkit
from simkit.runs import pool

pytestmark = pytest.mark.filterwarnings("ignore:.*(in plain Python|a seed will not repeat)")

LOTTERY = """
import itertools, logging, os, random, sys
import numpy as np
import simkit
{top}

class Lottery(simkit.Game):
    seats, moves = 2, 1000

    def legal_moves(self):
        return range(1000)

    def play(self, move, rng):
        self.scores[self.seat] = 1000 * self.scores[self.seat] + move + int({draw})
        self.seat = 1 - self.seat
        if self.scores[1] >= 10**6 or self.scores[0] >= 10**7:
            self.end_round()

class Picker(Lottery.Strategy):
    def __init__(self):
        self.own = [random.Random(1)]

    def choose(self, view, rng):
        return int({pick})
"""


@pytest.fixture(autouse=True)
def _in_processes_at_once(monkeypatch):
    monkeypatch.setattr(pool, "_PROCESSES_AFTER", -1)


def lottery(top="", draw="0", pick="999", **more):
    file = write("lottery.py", LOTTERY.format(top=top, draw=draw, pick=pick))
    return simkit.run_tournament([file], game=file, **{"games": 200, "workers": 2} | more)


def repeats(result):
    return result.games.groupby("game_id").score.apply(tuple).duplicated().sum()


@pytest.mark.parametrize(
    "code",
    [
        {"top": "DICE = np.random.default_rng(1)", "draw": "DICE.integers(1000)"},
        {"top": "from random import random as roll; random.seed(1)", "draw": "1000 * roll()"},
        {"top": "DICE = {'red': np.random.RandomState(1)}", "pick": "DICE['red'].randint(1000)"},
        {"pick": "self.own[0].randrange(1000)"},
    ],
)
@pytest.mark.long
def test_neither_workers_nor_a_resumed_run_repeat_games(code):
    assert repeats(lottery(**code, out="run")) == 0
    assert repeats(lottery(**code, out="run", resume=True, games=400, workers=1)) == 0


@pytest.mark.filterwarnings("ignore:.*shared between seats")
@pytest.mark.parametrize(
    "top, number",
    [("TURNS = itertools.count()", "next(TURNS)"), ("SEEN = []", "SEEN.append(0) or len(SEEN)")],
)
def test_a_strategy_that_keeps_state_plays_as_with_one_worker(top, number):
    one, two = (lottery(top, pick=f"({number}) % 997", workers=n, seed=1) for n in (1, 2))
    assert one.games.equals(two.games)


TALK = "print('out', os.getpid()) or print('err', file=sys.stderr) or LOG.debug('%s', view.seat) or 999"


def talk(capfd, caplog, **more):
    with caplog.at_level(logging.DEBUG, "lottery"):
        lottery("LOG = logging.getLogger('lottery')", pick=TALK, games=20, **more)
    out, err = capfd.readouterr()
    logged = [record.getMessage() for record in caplog.records if record.name == "lottery"]
    assert out.count("out") == err.count("err\n") == 20 * 5 and logged == [*"01010"] * 20
    assert set(out.split()) - {"out", str(os.getpid())}


def test_what_a_worker_prints_or_logs_arrives(capfd, caplog):
    talk(capfd, caplog)


def test_what_was_printed_before_an_error_arrives(capsys):
    with pytest.raises(simkit.StrategyError, match="ZeroDivisionError"):
        lottery(pick=f"999 if os.getpid() == {os.getpid()} else print('last words') or 1 / 0")
    assert "last words" in capsys.readouterr().out


@pytest.mark.long
def test_on_a_cluster_games_differ_and_what_is_said_arrives(capfd, caplog):
    local = {"host": "127.0.0.1", "dashboard_address": None, "set_as_default": False}
    with distributed.Client(n_workers=2, threads_per_worker=2, **local) as client:
        talk(capfd, caplog, scheduler=client)
        dice = "DICE = np.random.default_rng(1)"
        assert repeats(lottery(dice, "DICE.integers(1000)", scheduler=client)) == 0
        with pytest.warns(UserWarning, match="all games are played here"):
            lottery("TURNS = itertools.count()", pick="next(TURNS) % 997", scheduler=client)
